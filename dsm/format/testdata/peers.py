"""Read the files in the working directory with other tools, and write SciPy's layouts."""
import csv

import numpy as np
import scipy.io
import scipy.sparse as sp
from gensim.corpora import UciCorpus
from gensim.matutils import corpus2dense
from gensim.models import KeyedVectors
from sklearn.datasets import load_svmlight_file

want = np.array([[1.5, 0, -2, 0], [0, 0, 0, 0], [0.125, 2**-14, 7, 0]])
rows, cols = ["cat", "café", '"a",'], ["w0", "w1", "w2", "w3"]
same = np.testing.assert_array_equal

same(scipy.io.mmread("m.mtx.gz").toarray(), want)
same(sp.load_npz("m.npz").toarray(), want)
same(np.load("m.npy"), want)
same(load_svmlight_file("m.svm")[0].toarray(), want)
for name, options in {"m.vec": {}, "m.bin": {"binary": True}, "m.glove": {"no_header": True}}.items():
    vectors = KeyedVectors.load_word2vec_format(name, **options)
    same(vectors.vectors, want.astype(np.float32))
    same(vectors.index_to_key, rows)
corpus = UciCorpus("m.uci")
same(corpus2dense(corpus, 4, dtype=np.float64).T, want)
same([corpus.id2word[j].decode() for j in range(4)], cols)
with open("m.csv", newline="", encoding="utf-8") as f:
    table = np.array(list(csv.reader(f)))
same(table[0, 1:], cols)
same(table[1:, 0], rows)
same(table[1:, 1:].astype(float), want)

for layout in ("csr", "csc", "coo", "dia"):
    sp.save_npz(f"peer-{layout}.npz", sp.coo_array(want).asformat(layout))
sp.save_npz("peer-bsr.npz", sp.bsr_array(want, blocksize=(3, 2)))
np.savez_compressed("peer-dense.npz", np.asfortranarray(want))
scipy.io.mmwrite("peer-array.mtx", want)
