# What every R peer needs: a timer and a place for its answer.

# Runs job() as the timed span and returns its result, or quits if no answer is wanted.
timed <- function(job) {
  warm <- nzchar(Sys.getenv("SEMSPACE_BENCH_WARM"))
  since <- function(start) as.numeric(Sys.time() - start, units = "secs")
  gc()
  seconds <- numeric()
  begin <- Sys.time()
  for (i in 1:100000) {
    result <- NULL # two results at once would count towards peak memory
    start <- Sys.time()
    result <- job()
    seconds[i] <- since(start)
    if (!warm || i >= 3 && since(begin) >= 1) break
  }
  cat(sprintf("bench-timed %g\n", median(seconds)))
  flush(stdout())
  if (length(readLines(file("stdin"), n = 1)) == 0) quit(save = "no")
  result
}

# Stores named arrays as the answer, matrices row by row.
save_answer <- function(...) {
  arrays <- list(...)
  for (name in names(arrays)) {
    writeBin(as.double(t(arrays[[name]])), paste0(name, ".f64"), endian = "little")
  }
}
