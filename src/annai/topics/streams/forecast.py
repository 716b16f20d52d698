"""What the past says about the words of a new period, for any ρ."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from annai.topics.lda import scores
from annai.topics.lda.compiling import Array
from annai.topics.lda.inference import infer, probabilities_of

UNSEEN_WORDS = 100_000
"""The chance of an unknown word is shared among so many, so that every token is scored."""

_MOST_SCORED_POSTS = 50_000
_MOST_WEIGHED_CELLS = 4000
_ALPHA = 0.03
_TOKENS_REMEMBERED = 500


@dataclass(frozen=True)
class Forecast:
    """A topic is `(1 - ρ) older + gain(ρ) latest + base`. Rows are the new period's words."""

    older: sparse.csr_matrix
    older_totals: Array
    latest: sparse.csr_matrix
    latest_totals: Array
    base: Array
    """Each word's pseudo-count in every topic, and zero for an unknown one."""
    base_total: float
    published: bool

    def gain(self, rho: Array | float) -> Array | float:
        """As published the prior is a moving average. A sum lets small periods build up their topics."""
        return rho if self.published else 1 + 0 * rho

    def table(self, rho: float) -> tuple[Array, Array]:
        """Words × topics, and each topic's total over all words."""
        table = ((1 - rho) * self.older + self.gain(rho) * self.latest).astype(np.float32).toarray()
        table += self.base[:, None].astype(np.float32)
        return table, (1 - rho) * self.older_totals + self.gain(rho) * self.latest_totals + self.base_total


class Trial:
    """Half of each post's words, to be foretold from the other half."""

    def __init__(self, counts: sparse.csr_matrix, forecast: Forecast, rho: float, workers: int) -> None:
        self._forecast = forecast
        table, totals = forecast.table(rho)
        is_known = np.asarray(table.any(1))
        seen, self._scored = scores.halves(counts[:_MOST_SCORED_POSTS])
        self.tokens = int(self._scored.sum())
        for half in (seen, self._scored):
            half.data *= is_known[half.indices]
            half.eliminate_zeros()
        self.unknown = self.tokens - int(self._scored.sum())
        probabilities = probabilities_of(table, 1e-9, totals)
        self._mixtures = infer(seen, probabilities, _ALPHA * len(totals) * totals / totals.sum(), workers)
        self._chances = scores.chances(self._scored, self._mixtures, probabilities)

    def perplexity(self, unknown_share: float) -> float | None:
        known = (self._scored.data * np.log(self._chances * (1 - unknown_share))).sum()
        unknown = self.unknown * np.log(unknown_share / UNSEEN_WORDS)
        return float(np.exp(-(known + unknown) / self.tokens)) if self.tokens else None

    def log_likelihoods(self, rhos: Array) -> Array:
        forecast, cells = self._forecast, self._scored.tocoo()
        posts, words, counts = (each[:_MOST_WEIGHED_CELLS] for each in (cells.row, cells.col, cells.data))
        mixtures, kept, gain = self._mixtures[posts].astype(float), 1 - rhos, forecast.gain(rhos)
        inverses = 1 / (
            np.outer(forecast.older_totals, kept)
            + np.outer(forecast.latest_totals, gain)
            + forecast.base_total
        )
        chances = (
            forecast.older[words].multiply(mixtures) @ (inverses * kept)
            + forecast.latest[words].multiply(mixtures) @ (inverses * gain)
            + forecast.base[words, None] * (mixtures @ inverses)
        )
        return np.asarray((counts[:, None] * np.log(chances + 1e-12)).sum(0).round(6))


def unknown_share_after(share: float, unknown: int, tokens: int) -> float:
    """The share of unknown words to expect in the next period."""
    return (share * _TOKENS_REMEMBERED + unknown + 0.5) / (_TOKENS_REMEMBERED + tokens + 1)
