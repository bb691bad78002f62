"""The ten nearest neighbours of evenly spaced rows.

Arguments: the vectors, the tool, the measure, the number of queries (0 for every row), and "true" to ask one
query at a time of an index that is ready.
"""
import os
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

import bench

path, tool, measure, count, singly = sys.argv[1:]
measure, _, power = measure.partition(":")
K = 11  # a row finds itself too
x = bench.load_matrix(path, np.float32) if path.endswith(".npz") else np.fromfile(path, "<f4").reshape(-1, 300)
if measure == "jensen-shannon":
    x = np.abs(x)
n = int(count) or x.shape[0]
asked = np.arange(n) * (x.shape[0] // n)

type Search = Callable[[np.ndarray], np.ndarray]


def largest(scores: np.ndarray) -> np.ndarray:
    top = np.argpartition(scores, -K, axis=1)[:, -K:]
    return np.take_along_axis(top, np.argsort(-np.take_along_axis(scores, top, 1), axis=1), 1)


def threaded(search: Search, size: int) -> Search:
    """Spread a search that releases the interpreter's lock over all cores."""
    def run(rows: np.ndarray) -> np.ndarray:
        with ThreadPoolExecutor(os.process_cpu_count()) as pool:
            return np.vstack(list(pool.map(search, np.array_split(rows, -(-len(rows) // size)))))
    return run


def with_faiss() -> Search:
    if measure == "cosine":
        faiss.normalize_L2(x)
    elif measure == "jensen-shannon":
        x[:] = np.maximum(x / np.maximum(x.sum(1, keepdims=True), 1e-30), 1e-30)  # it takes the logarithm of 0
    index = faiss.IndexFlat(x.shape[1], {
        "cosine": faiss.METRIC_INNER_PRODUCT, "euclidean": faiss.METRIC_L2, "manhattan": faiss.METRIC_L1,
        "maximum": faiss.METRIC_Linf, "canberra": faiss.METRIC_Canberra, "minkowski": faiss.METRIC_Lp,
        "jensen-shannon": faiss.METRIC_JensenShannon}[measure])
    index.metric_arg = float(power or 0)
    index.add(x)
    return lambda rows: index.search(x[rows], K)[1]


def with_numpy() -> Search:
    x[:] /= np.maximum(np.linalg.norm(x, axis=1, keepdims=True), 1e-30)
    return lambda rows: largest((x @ x[rows[0]])[None])


def with_scipy() -> Search:
    lengths = np.sqrt(x.power(2).sum(1))
    x.data /= np.repeat(lengths, np.diff(x.indptr))
    inverted = x.T.tocsr()
    return threaded(lambda rows: largest((x[rows] @ inverted).toarray()), 50)


def with_cdist() -> Search:
    name = {"manhattan": "cityblock", "maximum": "chebyshev", "jensen-shannon": "jensenshannon"}.get(measure, measure)
    options = {"p": float(power)} if power else {}
    wide = x.astype(np.float64)  # which it would otherwise do for every call
    return threaded(lambda rows: largest(-np.nan_to_num(cdist(wide[rows], wide, name, **options), nan=np.inf)), 12)


def with_scikit_learn() -> Search:
    model = NearestNeighbors(n_neighbors=K, algorithm="brute", metric=measure, n_jobs=-1).fit(x)
    return lambda rows: model.kneighbors(x[rows], return_distance=False)


match tool:
    case "FAISS":
        import faiss
    case "cdist":
        from scipy.spatial.distance import cdist
    case "scikit-learn":
        from sklearn.neighbors import NearestNeighbors
build = {"FAISS": with_faiss, "NumPy": with_numpy, "SciPy": with_scipy, "cdist": with_cdist, "scikit-learn": with_scikit_learn}[tool]
if singly == "true":
    search = build()
    found = bench.timed(lambda: np.vstack([search(asked[i:i + 1]) for i in range(n)]))
else:
    found = bench.timed(lambda: build()(asked))
bench.save(neighbors=[row[row != own][:K - 1] for own, row in zip(asked, found)])
