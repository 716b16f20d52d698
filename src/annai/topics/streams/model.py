"""Smoothed dynamic LDA with a growing vocabulary: one step for each period."""

import io
import sqlite3
from typing import Any, NamedTuple

import numpy as np
import orjson
from scipy import sparse

from annai.cores import available_cores
from annai.topics.counting import Counts
from annai.topics.lda.compiling import Array
from annai.topics.lda.sampling import sample
from annai.topics.streams import heat
from annai.topics.streams.fading import FadingTable
from annai.topics.streams.filtering import PARTICLES, filtered
from annai.topics.streams.forecast import Forecast, Trial, unknown_share_after
from annai.topics.streams.settings import StreamSettings
from annai.topics.trends import Trends, trends_of

SWEEPS = 30
_FIRST_SWEEPS = 100
_ALPHA = _ETA = 0.01
_BASE_COUNT, _BASE_SHARE = 100, 0.05
"""A topic takes so many pseudo-counts from the words' usual frequencies, and this share of a mean topic's."""
_NEW_WORD_COUNT = 0.02
_LASTING_SHARE = 0.2
"""Of what a period sets aside, so much is forgotten for good. A topic thus outlives a break."""
_USUAL_HALF_LIFE_DAYS = 120
_LABEL_WORDS = 4


class Outcome(NamedTuple):
    perplexity: float | None
    rho: float
    hot_words: list[str]
    hot_topics: list[dict[str, Any]]
    vocabulary: int
    topics: list[tuple[int, dict[str, int]]]
    """Each topic's tokens in the period, and its most frequent words."""


class StreamModel:
    """Its tables live in the database, and its caller decides what is committed."""

    def __init__(
        self, database: sqlite3.Connection, settings: StreamSettings, workers: int | None = None
    ) -> None:
        self._database, self._settings, self._workers = database, settings, workers or available_cores()
        database.execute("CREATE TABLE IF NOT EXISTS model (id INTEGER PRIMARY KEY, state BLOB, latest BLOB)")
        state, latest = database.execute("SELECT state, latest FROM model").fetchone() or (b"{}", None)
        saved = orjson.loads(state)
        self._topics = FadingTable(database, "topic_words", settings.topics, saved.get("topics"))
        self._usual = FadingTable(database, "usual_words", 1, saved.get("usual"))
        self._particles = np.array(saved.get("particles", [1.0 if settings.published else 0.1] * PARTICLES))
        self._rho: float = saved.get("rho", settings.rho or float(self._particles[0]))
        self._unknown_share: float = saved.get("unknown_share", 0.5)
        self._period: int | None = saved.get("period")
        # The last period is mixed into the table only when the next has shown which ρ suits it.
        matrix = sparse.load_npz(io.BytesIO(latest)) if latest else sparse.csr_matrix((settings.topics, 0))
        self._latest = Counts(matrix, saved.get("latest_words", []))
        self._risen: list[dict[str, tuple[int, float, bool]]] = saved.get("risen", [])

    def save(self) -> None:
        state = {
            "topics": self._topics.saved(),
            "usual": self._usual.saved(),
            "particles": self._particles.tolist(),
            "rho": self._rho,
            "unknown_share": self._unknown_share,
            "period": self._period,
            "risen": self._risen,
            "latest_words": self._latest.words,
        }
        sparse.save_npz(latest := io.BytesIO(), self._latest.matrix, compressed=False)
        self._database.execute(
            "REPLACE INTO model VALUES (1, ?, ?)", [orjson.dumps(state), latest.getvalue()]
        )

    def step(self, period: int, counts: Counts, timely: Array | None = None) -> Outcome:
        """Learn a period's posts. Only the `timely` ones, by default all, are scored or make a word hot."""
        settings, words, posts = self._settings, counts.words, counts.matrix.sign()
        if not posts.nnz:
            return self.idle()
        random = np.random.default_rng([settings.seed, period])
        current = posts if timely is None else posts[timely]
        usual = self._usual.rows(words)
        forecast, perplexity = self._forecast(words, usual), None
        if self._period is not None:
            perplexity = self._try(current, forecast, random)
        shares = usual.toarray().ravel() / max(self._usual.totals[0], 1)
        used, expected = current.getnnz(0), shares * current.nnz
        if self._period is not None:
            self._risen = [*self._risen[-1:], heat.risen(current, expected, words)]
        if settings.vocabulary is not None:
            posts = posts @ sparse.diags(np.isin(words, settings.vocabulary), dtype=posts.dtype)
            posts.eliminate_zeros()
            posts.sort_indices()
        prior, totals = self._prior(forecast)
        drawn = self._sample(posts, prior, totals, random)
        hot_topics = heat.hot_topics(drawn, prior, totals, words, by_volume=not settings.published)
        self._move_on(period, Counts(drawn.T.tocsr(), words), usual)
        hot_words = heat.hot_words(used, expected, words)
        return Outcome(perplexity, self._rho, hot_words, hot_topics, self._vocabulary(), self._labels())

    def trends(self) -> Trends:
        """Of the last two periods, since the last may only just have begun."""
        pooled: dict[str, tuple[float, float]] = {}
        for period in self._risen:
            for word, (count, expected, _) in period.items():
                before = pooled.get(word, (0, 0))
                pooled[word] = before[0] + count, before[1] + expected
        grave = {word for period in self._risen for word, (_, _, is_grave) in period.items() if is_grave}
        found = trends_of(pooled, self._settings.first_day(self._period or 12), self._settings.days)
        return found._replace(grave=tuple(sorted(grave)))

    def idle(self) -> Outcome:
        """A period with no words changes nothing."""
        return Outcome(None, self._rho, [], [], self._vocabulary(), [])

    def _forecast(self, words: list[str], usual: sparse.csr_matrix) -> Forecast:
        older, latest = self._topics.rows(words), self._latest.under(words, len(words)).T.tocsr()
        latest_totals = self._latest.matrix.sum(1).A1
        if self._settings.published:
            base = _ETA * (older.getnnz(1) + latest.getnnz(1) > 0)
            base_total = _ETA * max(
                self._topics.size, len(self._latest.words), int(np.count_nonzero(base)), 1
            )
        else:
            base_total = _BASE_COUNT + _BASE_SHARE * (self._topics.totals + latest_totals).mean()
            base = usual.toarray().ravel() * base_total / max(self._usual.totals[0], 1)
        return Forecast(
            older,
            self._topics.totals.copy(),
            latest,
            latest_totals,
            base,
            base_total,
            self._settings.published,
        )

    def _try(self, posts: sparse.csr_matrix, forecast: Forecast, random: np.random.Generator) -> float | None:
        """The perplexity under the ρ that was known before the period. Then the period gets its say on ρ."""
        trial = Trial(posts, forecast, self._rho, self._workers)
        perplexity = trial.perplexity(self._unknown_share)
        self._unknown_share = unknown_share_after(self._unknown_share, trial.unknown, trial.tokens)
        if self._settings.rho is None:
            published = self._settings.published
            self._rho, self._particles = filtered(
                self._particles, trial.log_likelihoods, random, published=published
            )
        return perplexity

    def _prior(self, forecast: Forecast) -> tuple[Array, Array]:
        prior, totals = forecast.table(self._rho)
        is_new = ~prior.any(1)
        # As published, a new word enters with its topic's mean.
        entry = (
            totals / max(self._vocabulary(), len(prior))
            if self._settings.published
            else np.full(len(totals), _NEW_WORD_COUNT)
        )
        prior[is_new] = entry
        prior += np.float32(1e-6)
        return prior, totals + is_new.sum() * entry + len(prior) * 1e-6

    def _sample(
        self, posts: sparse.csr_matrix, prior: Array, totals: Array, random: np.random.Generator
    ) -> sparse.csr_matrix:
        """Words × topics. A last row stands for all the words that the period lacks."""
        if not posts.nnz:
            return sparse.csr_matrix(prior.shape)
        is_first = self._period is None
        widened = sparse.csr_matrix(
            (posts.data, posts.indices, posts.indptr), shape=(posts.shape[0], len(prior) + 1)
        )
        drawn = sample(
            widened,
            self._settings.topics,
            _ALPHA,
            _ETA if is_first else 1e-4,
            None
            if is_first
            else np.vstack([prior, (totals - prior.sum(0, dtype=float)).clip(0).astype(np.float32)]),
            sweeps=_FIRST_SWEEPS if is_first else SWEEPS,
            seed=int(random.integers(2**63)),
            workers=self._workers,
        )
        return drawn.words[:-1]

    def _move_on(self, period: int, drawn: Counts, usual: sparse.csr_matrix) -> None:
        self._topics.fade(1 - self._rho * (1 if self._settings.published else _LASTING_SHARE))
        held, latest = self._topics.rows(self._latest.words), self._latest.matrix.T.tocsr().astype(float)
        if self._settings.published:
            latest = sparse.diags(np.where(held.getnnz(1), self._rho, 1.0)) @ latest
        self._topics.add(self._latest.words, latest, held)
        days = (period - (self._period or period)) * self._settings.days
        self._usual.fade(kept := 0.5 ** (days / _USUAL_HALF_LIFE_DAYS))
        is_used = drawn.matrix.getnnz(0) > 0
        self._latest, self._period = drawn.only(is_used), period
        self._usual.add(
            self._latest.words, sparse.csr_matrix(self._latest.matrix.sum(0).T), usual[is_used] * kept
        )

    def _vocabulary(self) -> int:
        return max(self._topics.size, len(self._latest.words))

    def _labels(self) -> list[tuple[int, dict[str, int]]]:
        matrix, labels = self._latest.matrix, []
        for start, end in zip(matrix.indptr[:-1], matrix.indptr[1:], strict=True):
            counts = matrix.data[start:end]
            best = np.argsort(-counts, kind="stable")[:_LABEL_WORDS]
            words = {self._latest.words[matrix.indices[start + at]]: int(counts[at]) for at in best}
            labels.append((int(counts.sum()), words))
        return labels
