"""gensim's side of the rows that need people's judgements.

Arguments: vectors and "analogies"; "lee"; or a text, "skip-gram" and the number of epochs.
"""
import os
import sys
from pathlib import Path

from gensim import corpora, matutils, models, utils

import bench

data = Path(os.environ["SEMSPACE_BENCH_DATA"])


def lee(rank: int = 200):
    def read(name: str) -> list[list[str]]:
        lines = (data / "documents" / name).read_text("latin-1").splitlines()
        return [list(utils.tokenize(line, lower=True)) for line in lines]

    background = read("lee_background.cor")
    words = corpora.Dictionary(background)
    counts = [words.doc2bow(text) for text in background]
    weights = models.LogEntropyModel(counts)
    lsi = models.LsiModel(weights[counts], id2word=words, num_topics=rank, random_seed=1)
    return matutils.corpus2dense(lsi[weights[[words.doc2bow(text) for text in read("lee.cor")]]], rank).T


def skip_gram(path: str, epochs: int) -> None:
    # corpus_file is the mode that keeps every core busy.
    model = models.Word2Vec(corpus_file=path, sg=1, vector_size=300, window=5, min_count=5, epochs=epochs,
                            workers=os.process_cpu_count())
    model.wv.save_word2vec_format("vectors.bin", binary=True)


match sys.argv[1:]:
    case [path, "analogies"]:
        vectors = models.KeyedVectors.load_word2vec_format(path, binary=True)
        _, sections = bench.timed(lambda: vectors.evaluate_word_analogies(str(data / "analogy/questions-words.txt")))
        sections = sections[:-1]  # the last is the total
        bench.save(correct=[len(s["correct"]) for s in sections],
                   scored=[len(s["correct"]) + len(s["incorrect"]) for s in sections])
    case ["lee"]:
        bench.save(vectors=bench.timed(lee))
    case [path, "skip-gram", epochs]:
        bench.timed(lambda: skip_gram(path, int(epochs)))
