"""SciPy's exact truncated SVD. Arguments: matrix, rank, solver, dtype, tolerance."""
import math
import sys

import numpy as np
from scipy.sparse.linalg import LinearOperator, svds

import bench

path, rank, solver, dtype, tolerance = sys.argv[1:]
k = int(rank)
a = bench.load_matrix(path, dtype)
if a.shape[0] > a.shape[1]:
    a = a.tocsc()  # SciPy's products are faster along the longer side

# Given the matrix itself, svds would copy it to conjugate the transpose.
at = a.T
operator = LinearOperator(a.shape, matvec=a.dot, rmatvec=at.dot, matmat=a.dot, rmatmat=at.dot, dtype=a.dtype)

u, s, vt = bench.timed(lambda: svds(
    operator, k, solver=solver.lower(), rng=np.random.default_rng(1),
    tol=math.sqrt(float(tolerance)),  # svds squares it for either solver
))
order = np.argsort(-s)
bench.save(values=s[order], u=u[:, order], v=vt[order].T)
