# Count words in a flat window of 5 with text2vec, in one process or one for each core.
source(file.path(Sys.getenv("SEMSPACE_BENCH_SCRIPTS"), "bench.R"))
suppressMessages({
  library(text2vec)
  library(Matrix)
})
arguments <- commandArgs(trailingOnly = TRUE)
cores <- parallel::detectCores()
options(text2vec.mc.cores = cores)

upper <- timed(function() {
  tokens <- space_tokenizer(readLines(arguments[1]))
  lines <- if (arguments[2] == "parallel") {
    itoken_parallel(tokens, n_chunks = cores)
  } else {
    itoken(tokens, progressbar = FALSE)
  }
  vocabulary <- prune_vocabulary(create_vocabulary(lines), term_count_min = 5)
  create_tcm(lines, vocab_vectorizer(vocabulary), skip_grams_window = 5, weights = rep(1, 5))
})

# text2vec keeps one triangle. Completing it is left out of its time.
alphabet <- order(rownames(upper), method = "radix")
a <- as(upper + t(upper), "CsparseMatrix")[alphabet, alphabet]
save_answer(sketch = as.vector(a %*% (2 + sin(seq_len(ncol(a)) - 1))), cells = nnzero(a))
