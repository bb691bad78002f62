"""What every Python peer needs: its inputs, a timer and a place for its answer."""
import gc
import os
import statistics
import sys
import time
from collections.abc import Callable

import numpy as np
import numpy.typing as npt
import scipy.sparse


def load_matrix(path: str, dtype: npt.DTypeLike = np.float64) -> scipy.sparse.csr_array:
    """Read a sparse input, with the 32-bit indices that SciPy is fastest on."""
    a = scipy.sparse.load_npz(path)
    indices, offsets = (x.astype(np.int32, copy=False) for x in (a.indices, a.indptr))
    return scipy.sparse.csr_array((a.data.astype(dtype, copy=False), indices, offsets), a.shape)


def timed[T](job: Callable[[], T]) -> T:
    """Run job as the timed span and return its result, or exit if no answer is wanted."""
    warm = "SEMSPACE_BENCH_WARM" in os.environ
    gc.collect()
    seconds: list[float] = []
    begin = time.perf_counter()
    for _ in range(100_000):
        result = None  # two results at once would count towards peak memory
        start = time.perf_counter()
        result = job()
        seconds.append(time.perf_counter() - start)
        if not warm or len(seconds) >= 3 and time.perf_counter() - begin >= 1:
            break
    print("bench-timed", statistics.median(seconds), flush=True)
    if not sys.stdin.readline():
        sys.exit()
    return result


def save(**arrays: npt.ArrayLike) -> None:
    """Store arrays as the answer, matrices row by row."""
    for name, array in arrays.items():
        np.ascontiguousarray(array, "<f8").tofile(name + ".f64")
