"""tomotopy and gensim. Usage: topic_peers.py JOB JSON_ARGUMENTS; prints the result as JSON."""

import gzip
import json
import sys
import time
import unicodedata
import warnings


def documents_of(path):
    """A scipy matrix of counts, as lists of words."""
    import numpy as np
    from scipy import sparse

    counts = sparse.load_npz(path)
    words = np.repeat(counts.indices, counts.data).astype(str).tolist()
    ends = np.cumsum(counts.sum(1).A1).tolist()
    return [words[start:end] for start, end in zip([0, *ends], ends, strict=False)]


def trained_tomotopy(documents, topics, workers, sweeps=200, alpha=0.1, **options):
    import tomotopy

    model = tomotopy.LDAModel(k=topics, alpha=alpha, eta=0.01, seed=1, **options)
    model.optim_interval = 0
    for words in filter(None, documents):
        model.add_doc(words)
    start = time.perf_counter()
    with warnings.catch_warnings(action="ignore"):  # that several workers are not repeatable
        model.train(sweeps, workers=workers)
    return model, time.perf_counter() - start


def tomotopy_speed(counts, **options):
    model, seconds = trained_tomotopy(documents_of(counts), **options)
    return {"seconds": seconds, "log_likelihood": model.ll_per_word}


def tomotopy_script(path, topics):
    """What a user would write for a Japanese corpus: fugashi's nouns, and then tomotopy on all cores."""
    import fugashi

    tagger = fugashi.Tagger()
    with gzip.open(path) as lines:
        texts = (
            unicodedata.normalize("NFKC", f"{row['title']}\n{row['text']}") for row in map(json.loads, lines)
        )
        documents = [
            [word.surface for word in tagger(text) if word.feature_raw.startswith("名詞")] for text in texts
        ]
    model, _ = trained_tomotopy(documents, topics, workers=0, min_df=5)
    return [int(document.get_topic_dist().argmax()) for document in model.docs]


def gensim_topics(counts, topics):
    from gensim import matutils, models
    from scipy import sparse

    corpus = list(matutils.Sparse2Corpus(sparse.load_npz(counts), documents_columns=False))
    start = time.perf_counter()
    model = models.LdaModel(corpus, num_topics=topics, passes=5, random_state=0)
    return {"topics": model.inference(corpus)[0].argmax(1).tolist(), "seconds": time.perf_counter() - start}


def gensim_sequence(counts, topics, slices):
    from gensim import matutils, models
    from scipy import sparse

    corpus = list(matutils.Sparse2Corpus(sparse.load_npz(counts), documents_columns=False))
    start = time.perf_counter()
    with warnings.catch_warnings(action="ignore"):
        models.LdaSeqModel(corpus, slices, num_topics=topics, random_state=0)
    return time.perf_counter() - start


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](**json.loads(sys.argv[2]))))
