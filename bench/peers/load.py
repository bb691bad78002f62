"""Load a matrix or vectors that semspace has saved: load.py INPUT TOOL."""
import sys

import numpy as np
import scipy.sparse

import bench

path, tool = sys.argv[1:]
a = bench.timed(lambda: scipy.sparse.load_npz(path) if tool == "SciPy" else np.load(path)["vectors"])
bench.save(sketch=a @ (2 + np.sin(np.arange(a.shape[1]))))
