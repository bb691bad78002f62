"""The left singular vectors of a very wide matrix. Arguments: matrix, rank.

This is the iteration inside svds with ARPACK, less the final step that forms V.
"""
import sys

import numpy as np
from scipy.sparse.linalg import LinearOperator, eigsh

import bench

path, rank = sys.argv[1:]
a = bench.load_matrix(path, np.float32).tocsc()  # both products then index the short side
at = a.T
gram = LinearOperator((a.shape[0],) * 2, matvec=lambda x: a @ (at @ x), dtype=a.dtype)
squares, u = bench.timed(lambda: eigsh(gram, int(rank), tol=1e-4, rng=np.random.default_rng(1)))
order = np.argsort(-squares)
bench.save(values=np.sqrt(squares[order]), u=u[:, order])
