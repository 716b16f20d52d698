"""Scoring recommenders on later sessions, and choosing the default's weights on earlier ones."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy import sparse

from annai.topics.browsing import recommending
from annai.topics.browsing.profiles import Profiles, fit_profiles, totals, user_counts
from annai.topics.browsing.recommending import POPULARITY, Blend, Weights
from annai.topics.browsing.settings import CUTOFF, BrowseSettings
from annai.topics.lda.compiling import Array

CROSS, PLAIN, PATH = "cross-hierarchical", "plain matching", "path abstraction"
BLEND, POPULAR, OWN = "blend", "popularity", "own history"

_HELD_OUT = 0.25
_MOST_USERS = 2000
_MOST_TARGETS = 100_000
_FEWEST_TO_TUNE = 30
_GRID = [
    Weights(strength, topics, peers)
    for strength in (1, 4, 16, 64, 256, 1024)
    for topics, peers in [(0, 0), (0, 0.5), (0, 1), (0.25, 0.25), (0.5, 0.5), (1, 0)]
]


class Matches(NamedTuple):
    users: Array
    starts: Array
    user_count: int
    pages: Mapping[str, sparse.csr_matrix]
    """Sessions × pages, by each way of abstracting them."""

    def counts(self, method: str, chosen: Array) -> sparse.csr_matrix:
        return user_counts(self.pages[method], self.users, chosen, self.user_count)

    @property
    def has_match(self) -> Array:
        return np.asarray(np.diff(self.pages[PLAIN].indptr) > 0)


class Score(NamedTuple):
    hit_rate: float
    """Of ten recommendations, on the pages of a held-out session, weighted by rarity; mean of sessions."""
    margin: float
    """The 95% margin of its difference from popularity's, with users as the independent units."""
    abstracted_hit_rate: float
    """On the pages that cross-hierarchical matching keeps of those sessions."""
    perplexity: float | None
    abstracted_perplexity: float | None


class Evaluation(NamedTuple):
    scores: dict[str, Score]
    users: int
    sessions: int
    first_held_out_ms: int


class _Split(NamedTuple):
    earlier: Array
    """Whether each session may be learnt from."""
    later: Array
    """The sessions to predict: those of `users`, in their order."""
    users: Array


class _Targets:
    def __init__(self, matches: Matches, method: str, split: _Split, known: Array) -> None:
        holding = np.bincount(
            matches.pages[PLAIN][np.flatnonzero(known)].indices, minlength=matches.pages[PLAIN].shape[1]
        )
        # The hair above zero keeps a page that is in every session from dividing by zero.
        rarity = np.log(known.sum() / np.maximum(holding, 1)) + 1e-9
        held = matches.pages[method][split.later].astype(float)
        held.data = rarity[held.indices]
        held.data /= np.repeat(np.add.reduceat(held.data, held.indptr[:-1]), np.diff(held.indptr))
        owners = np.searchsorted(split.users, matches.users[split.later])
        self._shares = user_counts(held, owners, np.ones(len(owners), bool), len(split.users))
        self._sessions = np.bincount(owners)
        pairs = held.tocoo()
        step = held.nnz // _MOST_TARGETS + 1
        self._pairs = split.users[owners[pairs.row[::step]]], pairs.col[::step]

    def hits(self, lists: Array) -> Array:
        """Each user's part of the mean hit rate."""
        return np.asarray(recommending.cells(self._shares, lists).sum(1) / self._sessions.sum())

    def margin(self, differences: Array) -> float:
        residuals = differences - differences.sum() * self._sessions / self._sessions.sum()
        users = len(residuals)
        return float(1.96 * np.sqrt((residuals**2).sum() * users / (users - 1))) if users > 1 else 1.0

    def perplexity(self, profiles: Profiles | None, is_seen: Array) -> float | None:
        users, pages = (each[is_seen[self._pairs[1]]] for each in self._pairs)
        if profiles is None or not len(pages):
            return None
        chances = np.einsum("nk,nk->n", profiles.mixtures[users], profiles.topics.T[pages])
        return float(np.exp(-np.log(chances).mean(dtype=float)))


def choose_weights(matches: Matches, settings: BrowseSettings) -> Weights | None:
    """On a validation split of what comes before the test split. None if that is too small to tell."""
    test = _split(matches, np.ones(len(matches.users), bool), settings)
    split = _split(matches, test.earlier, settings)
    if len(split.later) < _FEWEST_TO_TUNE:
        return None
    profiles = fit_profiles(matches.counts(CROSS, split.earlier), settings)
    candidates = Blend(matches.counts(PLAIN, split.earlier), profiles, CUTOFF).candidates(split.users)
    targets = _Targets(matches, PLAIN, split, test.earlier)
    hits = {weights: targets.hits(candidates.best(weights, CUTOFF)) for weights in [POPULARITY, *_GRID]}
    best = max(hits, key=lambda weights: hits[weights].sum())
    # The best of many gains a little by luck, so it must lead popularity by a standard error.
    gains = hits[best] - hits[POPULARITY]
    return best if len(gains) == 1 or gains.sum() > targets.margin(gains) / 2 else POPULARITY


def evaluate(matches: Matches, weights: Weights, settings: BrowseSettings) -> Evaluation | None:
    """Every method predicts the same sessions from the same earlier ones. None if no user has both."""
    everything = np.ones(len(matches.users), bool)
    split = _split(matches, everything, settings)
    if not len(split.later):
        return None
    models: dict[str, Profiles] = {}
    for method in (CROSS, PLAIN, PATH):
        counts = matches.counts(method, split.earlier)
        same = (each for each in models.values() if not (each.counts != counts).nnz)
        models[method] = next(same, None) or fit_profiles(counts, settings)
    visits = models[PLAIN].counts
    popular = recommending.most_popular(visits, CUTOFF)
    lists = {
        BLEND: Blend(visits, models[CROSS], CUTOFF).candidates(split.users).best(weights, CUTOFF),
        **{name: recommending.same_topic(model, CUTOFF)[split.users] for name, model in models.items()},
        OWN: recommending.padded(recommending.row_tops(visits[split.users], CUTOFF), popular),
        POPULAR: np.tile(popular, (len(split.users), 1)),
    }
    plain, abstracted = (_Targets(matches, method, split, everything) for method in (PLAIN, CROSS))
    is_seen = totals(visits) > 0
    scores = {
        name: Score(
            float(plain.hits(pages).sum()),
            plain.margin(plain.hits(pages) - plain.hits(lists[POPULAR])),
            float(abstracted.hits(pages).sum()),
            plain.perplexity(models.get(name), is_seen),
            abstracted.perplexity(models.get(name), is_seen),
        )
        for name, pages in lists.items()
    }
    return Evaluation(scores, len(split.users), len(split.later), int(matches.starts[split.later].min()))


def _split(matches: Matches, known: Array, settings: BrowseSettings) -> _Split:
    """Of the `known` sessions. Only users with a match on both sides are scored."""
    rows = np.flatnonzero(known & matches.has_match)
    users = matches.users[rows]
    if settings.holdout == "last-session":
        is_later = np.zeros_like(known)
        is_later[rows[(np.diff(users, append=-1) != 0) & (np.diff(users, prepend=-1) == 0)]] = True
    else:
        is_later = matches.starts > (np.quantile(matches.starts[rows], 1 - _HELD_OUT) if len(rows) else 0)
    scored = np.intersect1d(users[is_later[rows]], users[~is_later[rows]])
    if len(scored) > _MOST_USERS and matches.pages[PLAIN].nnz > 10 * _MOST_TARGETS:
        scored = np.sort(np.random.default_rng(settings.seed).choice(scored, _MOST_USERS, replace=False))
    return _Split(known & ~is_later, rows[is_later[rows] & np.isin(users, scored)], scored)
