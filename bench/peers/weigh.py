"""Weight a matrix of counts: weigh.py MATRIX METHOD DTYPE."""
import sys

import numpy as np
from scipy.sparse import csr_array

import bench
import sketch

path, method, dtype = sys.argv[1:]
a = bench.load_matrix(path, dtype)
rows, cols = a.shape


def ppmi() -> csr_array:
    """Smooth by 0.75. Products with ones are SciPy's fastest sums, and the rest works in place."""
    contexts = (np.ones(rows, dtype) @ a) ** 0.75
    totals = a @ np.ones(cols, dtype)
    with np.errstate(divide="ignore"):
        values = (contexts.sum() / contexts)[a.indices]
        values *= np.repeat(1 / totals, np.diff(a.indptr))
    values *= a.data
    np.log(values, out=values)
    np.maximum(values, 0, out=values)
    result = csr_array((values, a.indices.copy(), a.indptr.copy()), a.shape)
    result.eliminate_zeros()
    return result


def tfidf() -> csr_array:
    """The default of scikit-learn. The result shares the indices of a."""
    idf = np.log((rows + 1) / (np.bincount(a.indices, minlength=cols) + 1)) + 1
    values = idf.astype(dtype)[a.indices]
    values *= a.data
    lengths = np.sqrt(csr_array((values * values, a.indices, a.indptr), a.shape) @ np.ones(cols, dtype))
    values /= np.repeat(lengths, np.diff(a.indptr))
    return csr_array((values, a.indices, a.indptr), a.shape)


if method == "sklearn":
    from sklearn.feature_extraction.text import TfidfTransformer

    sketch.save(bench.timed(lambda: TfidfTransformer().fit_transform(a)))
elif method == "gensim":
    from gensim.matutils import Sparse2Corpus, corpus2csc
    from gensim.models import TfidfModel

    def idf(df: int, documents: int) -> float:
        return np.log((documents + 1) / (df + 1)) + 1

    corpus = list(Sparse2Corpus(a, documents_columns=False))
    sketch.save(corpus2csc(bench.timed(lambda: list(TfidfModel(corpus, wglobal=idf)[corpus])), cols).T)
else:
    sketch.save(bench.timed({"ppmi": ppmi, "tfidf": tfidf}[method]))
