# Fit LDA with text2vec's WarpLDA: the priors of its tutorial, and its default stopping rule.
source(file.path(Sys.getenv("SEMSPACE_BENCH_SCRIPTS"), "bench.R"))
suppressMessages({
  library(text2vec)
  library(Matrix)
})
lgr::get_logger("text2vec")$set_threshold("warn")
arguments <- commandArgs(trailingOnly = TRUE)
a <- as(readMM(arguments[2]), "RsparseMatrix")
dimnames(a) <- list(seq_len(nrow(a)), seq_len(ncol(a)))
eta <- 0.01

set.seed(1)
model <- LDA$new(n_topics = as.integer(arguments[5]), doc_topic_prior = 0.1, topic_word_prior = eta)
mixtures <- timed(function() model$fit_transform(a, progressbar = FALSE))
save_answer(topics = model$components + eta)
