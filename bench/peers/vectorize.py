"""Count the terms of each line with scikit-learn, by its word pattern or at spaces alone."""
import sys

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer

import bench

path, split = sys.argv[1:]
options = {"analyzer": str.split} if split == "split" else {"token_pattern": r"\w+"}


def count():
    with open(path, encoding="utf-8") as lines:
        return CountVectorizer(min_df=5, dtype=np.int32, **options).fit_transform(lines)


a = bench.timed(count)  # its columns are in the order of the alphabet
bench.save(sketch=a @ (2 + np.sin(np.arange(a.shape[1]))), cells=[a.nnz])
