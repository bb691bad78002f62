"""scikit-learn's random projections in float32.

Arguments: the input, its width if it is dense or else 0, the dimensions, "gaussian"
or a density, the step between the rows to save, and "dense" or "sparse" for the output.
"""
import sys

import numpy as np
from sklearn import config_context
from sklearn.random_projection import GaussianRandomProjection, SparseRandomProjection

import bench

path, width, dims, density, step, output = sys.argv[1:]
a = np.fromfile(path, "<f4").reshape(-1, int(width)) if int(width) else bench.load_matrix(path, np.float32)
if density == "gaussian":
    projection = GaussianRandomProjection(int(dims), random_state=0)
else:
    projection = SparseRandomProjection(int(dims), density=float(density), dense_output=output == "dense", random_state=0)
with config_context(assume_finite=True):
    vectors = bench.timed(lambda: projection.fit_transform(a))
sample = vectors[::int(step)]
bench.save(sample=sample if output == "dense" else sample.toarray())
