"""Sparse algebra in SciPy: algebra.py MATRIX... JOB DTYPE."""
import sys

import numpy as np

import bench
import sketch

*paths, job, dtype = sys.argv[1:]
a, *others = (bench.load_matrix(path, dtype) for path in paths)
rows, cols = (np.arange(0, n, 2) for n in a.shape)
sample = a[::100]

# A product is left with unsorted columns, which spares SciPy work that we do.
jobs = {
    "transpose": lambda: a.T.tocsr(),
    "add": lambda: a + others[0],
    "subset": lambda: a[rows][:, cols],
    "gram": lambda: a.T.tocsr() @ a,
    "second-order": lambda: sample @ a,
}
sketch.save(bench.timed(jobs[job]))
