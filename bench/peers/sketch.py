"""Save a sparse answer as sketch.go checks it."""
import numpy as np
import scipy.sparse

import bench


def save(answer: scipy.sparse.sparray) -> None:
    """Store the number of cells, and the product with the probe vector."""
    bench.save(sketch=answer @ (2 + np.sin(np.arange(answer.shape[1]))), cells=[answer.nnz])
