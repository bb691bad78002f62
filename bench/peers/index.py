"""Build or query an LSA index of the lines of a file: index.py INPUT TOOL JOB."""
import sys

import numpy as np

import bench

RANK, QUERIES, TOP = 300, 1000, 10
path, tool, job = sys.argv[1:]
with open(path, encoding="utf-8") as file:
    lines = file.readlines()
rarest = max(2, len(lines) // 10_000)  # dropping the rarest words saves the peers time
wanted = [i * len(lines) // QUERIES for i in range(QUERIES)]
queries = [" ".join(lines[i].split()[::2]) for i in wanted]

if tool == "gensim":
    from gensim import corpora, models, similarities

    def build():
        texts = [line.split() for line in lines]
        words = corpora.Dictionary(texts)
        words.filter_extremes(no_below=rarest, no_above=1, keep_n=None)
        bags = [words.doc2bow(text) for text in texts]
        weights = models.LogEntropyModel(bags)
        weighted = list(weights[bags])
        lsi = models.LsiModel(weighted, RANK, words, dtype=np.float32, random_seed=1)
        index = similarities.MatrixSimilarity(lsi[weighted], num_features=RANK, corpus_len=len(lines))
        return lambda query: index[lsi[weights[words.doc2bow(query.split())]]]

else:
    from sklearn.decomposition import TruncatedSVD
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.preprocessing import normalize

    def build():
        tfidf = TfidfVectorizer(analyzer=str.split, min_df=rarest, sublinear_tf=True, dtype=np.float32)
        svd = TruncatedSVD(RANK, random_state=1)
        vectors = normalize(svd.fit_transform(tfidf.fit_transform(lines)), copy=False)
        terms = np.ascontiguousarray(svd.components_.T)  # svd.transform would copy this for each query
        return lambda query: vectors @ (tfidf.transform([query]) @ terms)[0]


def search(scores):
    return [i in np.argpartition(scores(query), -TOP)[-TOP:] for i, query in zip(wanted, queries)]


if job == "build":
    bench.save(found=search(bench.timed(build)))
else:
    built = build()
    bench.save(found=bench.timed(lambda: search(built)))
