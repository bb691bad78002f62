"""Approximate, centred and incremental decompositions. Arguments: matrix, job, dtype."""
import sys

import bench

path, job, *dtype = sys.argv[1:]
a = bench.load_matrix(path, *(dtype or ["float32"]))

if job == "randomized_svd":
    from sklearn.utils.extmath import randomized_svd

    _, values, _ = bench.timed(lambda: randomized_svd(a, 300, n_oversamples=10, n_iter=5, random_state=1))
elif job == "PCA":
    from sklearn.decomposition import PCA

    pca = PCA(100, svd_solver="arpack", tol=1e-2, random_state=1)  # svds squares the tolerance
    bench.timed(lambda: pca.fit_transform(a))
    values = pca.singular_values_
else:
    import numpy as np
    import scipy.sparse
    from gensim.models import LsiModel

    # A CSC matrix with documents as columns is the input that gensim is fastest on.
    old = a.shape[0] * 10 // 11
    first, more = (scipy.sparse.csc_matrix(part.T) for part in (a[:old], a[old:]))
    lsi = LsiModel(first, num_topics=300, id2word={i: str(i) for i in range(a.shape[1])}, dtype=np.float32, random_seed=1)
    bench.timed(lambda: lsi.add_documents(more))
    values = lsi.projection.s
bench.save(values=values)
