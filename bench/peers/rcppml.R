# Run 20 iterations of RcppML's NMF at rank 100, on all cores.
source(file.path(Sys.getenv("SEMSPACE_BENCH_SCRIPTS"), "bench.R"))
suppressMessages({
  library(Matrix)
  library(RcppML)
})
path <- commandArgs(trailingOnly = TRUE)[1]

# Reads n elements of an array in the .npz file.
member <- function(name, what, size, n) {
  file <- unz(path, paste0(name, ".npy"), "rb")
  on.exit(close(file))
  readBin(file, "raw", 8)
  readBin(file, "raw", readBin(file, "integer", size = 2, endian = "little"))
  readBin(file, what, n, size, endian = "little")
}

# Compressed rows are the compressed columns of the transpose, so that is what it factorizes.
shape <- member("shape", "integer", 8, 2)
offsets <- member("indptr", "integer", 8, shape[1] + 1)
cells <- offsets[length(offsets)]
at <- new("dgCMatrix", Dim = rev(shape), p = offsets,
          i = member("indices", "integer", 4, cells), x = member("data", "double", 8, cells))

setRcppMLthreads(parallel::detectCores())
fit <- timed(function() nmf(at, 100, tol = 0, maxit = 20, seed = 1, verbose = FALSE))

w <- t(fit$h * fit$d)
ht <- fit$w
excess <- sum(crossprod(w) * crossprod(ht)) - 2 * sum(as.matrix(at %*% w) * ht)
save_answer(w = w, ht = ht, loss = sqrt(1 + excess / sum(at@x^2)), iterations = fit$iter)
