import itertools
import math
import os
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest
from gensim.corpora import Dictionary
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from annai.errors import InputError, ModelError
from annai.topics import LDA, content_words
from annai.topics.counting import count_words


@pytest.fixture(scope="module")
def texts(articles):
    return [row["text"].removesuffix("編集者より") for row in articles]


@pytest.fixture(scope="module")
def fitted(texts):
    return LDA(3).fit(texts)


def test_it_finds_planted_topics_and_places_new_documents(fitted, subjects):
    assert sorted(map(sorted, fitted.top_words())) == sorted(map(sorted, subjects.values()))
    train, unknown = fitted.predict(["電車の切符と、まだ知らない宇宙", "宇宙"])
    assert "電車" in fitted.top_words()[train]
    assert unknown == -1
    assert fitted.transform(["電車と線路と野菜と包丁"])[0].round(1).tolist().count(0.5) == 2


def test_draws_follow_the_exact_posterior():
    """Two documents are small enough to list every assignment. Checked: how many topics are in use."""
    documents, topics, alpha, eta = [[0, 0, 1], [1, 2]], 3, 0.5, 0.3
    tokens = [(row, word) for row, words in enumerate(documents) for word in words]

    def rising(start, counts):
        return math.prod(math.gamma(start + count) / math.gamma(start) for count in counts.values())

    exact = Counter()
    for drawn in itertools.product(range(topics), repeat=len(tokens)):
        rows, words = zip(
            *(((row, z), (word, z)) for (row, word), z in zip(tokens, drawn, strict=True)), strict=True
        )
        by_topic = rising(4 * eta + 6, Counter(drawn))
        exact[len(set(drawn))] += rising(alpha, Counter(rows)) * rising(eta, Counter(words)) / by_topic
    counts, prior = np.array([[2, 1, 0, 0], [0, 1, 1, 0]]), np.array([[0, 0, 0, 6]] * topics)
    models = (LDA(topics, alpha=alpha, eta=eta, sweeps=12, seed=seed) for seed in range(600))
    fits = (model.fit(counts, prior=prior) for model in models)
    seen = Counter(np.count_nonzero(each.document_counts_.sum(0)) for each in fits)
    for used, weight in exact.items():
        assert seen[used] / 600 == pytest.approx(weight / exact.total(), abs=0.06)


FINGERPRINT = """
import hashlib, sys, numpy as np
from annai.topics import LDA
counts = np.random.default_rng(0).poisson(0.3, (1500, 400))
model = LDA(21, sweeps=8, workers=int(sys.argv[1])).fit(counts)
print(hashlib.sha256(model.topic_words_.tobytes() + model.transform(counts).tobytes()).hexdigest())
"""


def test_a_seed_gives_the_same_topics_on_any_workers_and_processor(tmp_path):
    def fingerprint(workers, **variables):
        command = [sys.executable, "-c", FINGERPRINT, str(workers)]
        return subprocess.run(command, env=os.environ | variables, capture_output=True, check=True).stdout

    plainest = {"NUMBA_CPU_NAME": "generic", "NUMBA_CACHE_DIR": str(tmp_path), "PYTHONHASHSEED": "7"}
    assert fingerprint(1) == fingerprint(4) == fingerprint(3, **plainest)


@given(
    st.integers(1, 40),
    st.lists(st.lists(st.integers(0, 9), max_size=12), min_size=1, max_size=9),
    st.integers(0, 99),
)
def test_every_token_is_counted_once(topics, documents, seed):
    counts = np.array([np.bincount(words, minlength=10) for words in [*documents, [3]]])
    model = LDA(topics, sweeps=3, seed=seed).fit(counts)
    assert model.topic_words_.min() >= 0
    assert model.topic_words_.sum(0).tolist() == counts.sum(0).tolist()
    assert model.document_counts_.sum(1).A1.tolist() == counts.sum(1).tolist()
    assert model.document_counts_.sum(0).A1.tolist() == model.topic_words_.sum(1).tolist()
    mixtures = model.transform(counts)
    assert np.allclose(mixtures.sum(1), 1)
    assert np.array_equal(mixtures[-1], model.transform(counts[-1:])[0])


def test_threads_that_must_share_a_table_give_the_same_topics(monkeypatch):
    counts = np.random.default_rng(0).poisson(0.3, (1500, 400))
    alone = LDA(5, sweeps=4, workers=1).fit(counts)
    monkeypatch.setattr("annai.topics.lda.sampling._MOST_COPIED_CELLS", 4000)
    assert np.array_equal(LDA(5, sweeps=4, workers=3).fit(counts).topic_words_, alone.topic_words_)


def test_every_form_of_a_corpus_gives_the_same_model(texts, fitted):
    documents = list(map(content_words, texts))
    matrix, words = count_words(documents)
    dictionary = Dictionary()
    dictionary.token2id = {word: column for column, word in enumerate(words)}
    for corpus, names in [
        (iter(documents), None),
        (map(dictionary.doc2bow, documents), dictionary),
        (sparse.coo_array(matrix), words),
        (matrix.toarray().astype(float), words),
    ]:
        model = LDA(3).fit(corpus, words=names)
        assert np.array_equal(model.components_, fitted.components_)
        assert model.top_words() == fitted.top_words()


def test_it_works_in_a_grid_search(texts):
    pipeline = make_pipeline(CountVectorizer(analyzer=content_words), clone(LDA(sweeps=40)))
    search = GridSearchCV(pipeline, {"lda__n_topics": [1, 3]}, cv=2).fit(texts)
    assert search.best_params_ == {"lda__n_topics": 3}
    assert search.transform(texts[:2]).shape == (2, 3)


def test_a_prior_decides_which_topic_is_which(texts, fitted, subjects):
    prior = np.array([[5.0 * (word == each[0]) for word in fitted.words_] for each in subjects.values()])
    model = LDA(3).fit(texts, words=fitted.words_, prior=prior * 20)
    assert [set(words) for words in model.top_words()] == [set(words) for words in subjects.values()]


def test_perplexity_is_of_words_that_were_not_used_to_infer(texts, fitted):
    assert LDA(1).fit(texts).perplexity(texts) == pytest.approx(30, rel=0.05)
    assert 10 < fitted.perplexity(texts) < 12
    assert fitted.perplexity(["電車と野菜"]) > 100


def test_coherence_is_finite_when_a_top_word_is_missing(texts, fitted):
    coherence = fitted.coherence([text.replace("電車", "") for text in texts])
    assert coherence.missing == ["電車"]
    assert all(0.3 < score < 1 for score in coherence.by_topic)
    assert fitted.coherence(["宇宙"]).mean == 0


def test_a_saved_model_is_the_same_and_a_damaged_one_is_refused(fitted, texts, tmp_path, model):
    fitted.save(tmp_path / "topics")
    assert np.array_equal(LDA.load(tmp_path / "topics").transform(texts), fitted.transform(texts))
    for table in (np.array([{}], object), np.zeros((3, 2)), np.full(fitted.topic_words_.shape, np.nan)):
        np.save(tmp_path / "topics" / "annai.topic_words.npy", table)
        with pytest.raises(ModelError, match="damaged"):
            LDA.load(tmp_path / "topics")
    model.save(tmp_path / "other")
    with pytest.raises(ModelError, match="name a model of topics"):
        LDA.load(tmp_path / "other")


@pytest.mark.parametrize(
    ("settings", "corpus", "message"),
    [
        ({}, np.array([[0.5, 1.0]]), "TF-IDF"),
        ({}, np.array([[-1, 1]]), "negative"),
        ({}, np.array([[1e12]]), "tokens"),
        ({}, "電車の話", "in a list"),
        ({}, ["。", ""], "no words"),
        ({}, [], "no words"),
        ({}, ["電車", None], "each document"),
        ({"n_topics": 0}, ["電車"], "n_topics"),
        ({"alpha": 0}, ["電車"], "alpha"),
    ],
)
def test_bad_input_is_named(settings, corpus, message):
    with pytest.raises(InputError, match=message):
        LDA(**settings).fit(corpus)


def test_another_vocabulary_or_no_fit_is_named(fitted):
    with pytest.raises(InputError, match="one vocabulary"):
        fitted.transform(np.ones((1, 500)))
    with pytest.raises(ModelError, match="fit first"):
        LDA().transform(["電車"])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("今日は雨で電車が遅れた", ["雨", "電車"]),
        ("田中さんの携帯電話", ["田中", "携帯", "電話", "携帯電話"]),
        ("東京　大阪\x00京都\ud83d", ["東京", "大阪", "京都"]),
        ("ﾊﾞｽとｉＰｈｏｎｅ https://example.com/a @someone", ["バス", "iphone"]),
        ("The viruses don't kill Bob's 3 studies", ["virus", "kill", "bob", "study"]),
    ],
)
def test_content_words(text, words):
    assert content_words(text) == words


@given(st.text("あア亜電車。 \n\x00aＡ1\ud83d🍣゙ﾞ", max_size=30), st.booleans())
def test_any_text_gives_clean_words(text, predicates):
    assert all(
        word.isprintable() and word == word.strip() != ""
        for word in content_words(text, predicates=predicates)
    )


def test_counting_on_several_cores_gives_the_same_counts(texts):
    many = [f"{text * 40} word{number}" for number, text in enumerate(texts * 12)]
    alone, together = count_words(many, workers=1), count_words(many, workers=2)
    assert alone.words == together.words
    assert (alone.matrix != together.matrix).nnz == 0
