"""NumPy's float32 matrix product, which is OpenBLAS's. Arguments: A, B, their inner dimension."""
import sys

import numpy as np

import bench

inner = int(sys.argv[3])
a = np.fromfile(sys.argv[1], "<f4").reshape(-1, inner)
b = np.fromfile(sys.argv[2], "<f4").reshape(inner, -1)
c = np.empty((a.shape[0], b.shape[1]), np.float32)
bench.save(product=bench.timed(lambda: np.matmul(a, b, out=c)))
