"""Run 20 iterations of scikit-learn's NMF at rank 100, from its default start."""
import sys
import warnings

import numpy as np
from sklearn.decomposition import non_negative_factorization
from sklearn.exceptions import ConvergenceWarning

import bench

path, solver, loss = sys.argv[1:]
a = bench.load_matrix(path, np.float32)
warnings.simplefilter("ignore", ConvergenceWarning)
# A tolerance of zero spares it from computing the loss along the way.
w, h, iterations = bench.timed(lambda: non_negative_factorization(
    a, n_components=100, solver=solver, beta_loss=loss, max_iter=20, tol=0, random_state=0))

a, w, ht = a.astype(float), w.astype(float), np.ascontiguousarray(h.T, float)
if loss == "frobenius":
    square = a.data @ a.data
    reached = np.sqrt(1 + (np.vdot(w.T @ w, ht.T @ ht) - 2 * np.vdot(a @ ht, w)) / square)
else:
    parts = zip(*(np.array_split(x, 256) for x in a.tocoo().coords))
    estimates = np.concatenate([np.einsum("ck,ck->c", w[i], ht[j]) for i, j in parts]).clip(2.0**-23)
    reached = (a.data @ np.log(a.data / estimates) + w.sum(0) @ ht.sum(0)) / a.data.sum() - 1
bench.save(w=w, ht=ht, loss=[reached], iterations=[iterations])
