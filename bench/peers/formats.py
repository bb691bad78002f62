"""Read or write a file in another tool's format: formats.py INPUT... JOB FORMAT."""
import sys

import numpy as np
import scipy.io
import scipy.sparse

import bench


def read_triplets(path):
    import pandas

    kinds = {0: "category", 1: "category"}
    cells = pandas.read_csv(path, sep="\t", header=None, dtype=kinds, na_filter=False)
    rows, cols = cells[0].cat, cells[1].cat
    return scipy.sparse.csr_array((cells[2], (rows.codes, cols.codes))), rows.categories, cols.categories


def in_order(a, rows, cols):
    """Undo the alphabetical order of labels such as w17."""
    order = lambda labels: np.argsort([int(label[1:]) for label in labels])
    return a[order(rows)][:, order(cols)]


def read(path, form):
    match form:
        case "mtx":
            finish = np.asarray if scipy.io.mminfo(path)[3] == "array" else lambda a: a.tocsr()
            return bench.timed(lambda: finish(scipy.io.mmread(path)))
        case "svmlight":
            from sklearn.datasets import load_svmlight_file

            return bench.timed(lambda: load_svmlight_file(path))[0]
        case "triplets":
            import pandas  # noqa: F401 (loaded before the clock starts)

            return in_order(*bench.timed(lambda: read_triplets(path)))
        case "table":
            import pandas

            return bench.timed(lambda: pandas.read_csv(path, sep="\t", index_col=0, na_filter=False)).to_numpy()
        case _:
            from gensim.models import KeyedVectors

            return bench.timed(lambda: KeyedVectors.load_word2vec_format(path, binary=form == "word2vec-bin")).vectors


def write(path, form):
    match form:
        case "mtx":
            a = bench.load_matrix(path)
            with open("written", "wb") as f:
                bench.timed(lambda: scipy.io.mmwrite(f, a, symmetry="general"))
        case "svmlight":
            from sklearn.datasets import dump_svmlight_file

            a = bench.load_matrix(path)
            bench.timed(lambda: dump_svmlight_file(a, np.zeros(a.shape[0]), "written", zero_based=False))
        case _:
            from gensim.models import KeyedVectors

            vectors = KeyedVectors.load_word2vec_format(path, binary=True)
            bench.timed(lambda: vectors.save_word2vec_format("written", binary=form == "word2vec-bin"))


path, *_, job, form = sys.argv[1:]
if job == "write":
    write(path, form)
else:
    a = read(path, form)
    bench.save(sketch=a @ (2 + np.sin(np.arange(a.shape[1]))))
