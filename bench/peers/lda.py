"""Fit LDA by variational Bayes, with each library's defaults and ten passes over the documents."""
import os
import sys

import numpy as np

import bench

path, _, _, _, library, topics = sys.argv[1:]
a = bench.load_matrix(path, np.float32)

if library == "gensim":
    from gensim.matutils import Sparse2Corpus
    from gensim.models import LdaMulticore

    documents = list(Sparse2Corpus(a, documents_columns=False))
    words = {j: str(j) for j in range(a.shape[1])}
    options = {"workers": os.cpu_count(), "passes": 10, "eval_every": None, "random_state": 1}
    model = bench.timed(lambda: LdaMulticore(documents, int(topics), words, **options))
    bench.save(topics=model.get_topics())
else:
    from sklearn.decomposition import LatentDirichletAllocation

    model = bench.timed(lambda: LatentDirichletAllocation(int(topics), n_jobs=os.cpu_count(), random_state=1).fit(a))
    bench.save(topics=model.components_)
