"""What many users' texts say about each of them: how one differs from the rest, and who is like whom."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from annai.nlu.normalize import normalize_prose
from annai.topics.counting import count_words
from annai.topics.proposal.interests import words_of

LEAST_USERS = 10
_RARITY_POWER = 0.3
_WORDS_WEIGHT = 0.3
_PEERS_WEIGHT = 0.5
_DOUBT = 0.2
_MOST_TEXT = 2000
_JAPANESE = re.compile("[ぁ-ヿ一-鿿]")

Scores = NDArray[np.float64]


def crowd_scores(by_words: Scores, likes: Sequence[tuple[int, str, float]], texts: Sequence[str]) -> Scores:
    """Users × candidates. A like is a user's number, a text and its weight.

    Runs of characters carry a person's manner as well as their subjects, but only beside other people's.
    """
    owners, liked, weights = zip(*likes, strict=True)
    counts = (
        count_words(_pieces(text[:_MOST_TEXT]) for text in (*liked, *texts)).matrix.sign().astype(np.float32)
    )
    owned = sparse.csr_matrix((weights, (owners, range(len(liked)))), (len(by_words), len(liked)), np.float32)
    users = (owned @ counts[: len(liked)]).sqrt()
    rarity = sparse.diags(np.log((len(by_words) + 1) / (users.getnnz(0) + 0.5)) ** _RARITY_POWER)
    users, candidates = _unit(users @ rarity), _unit(counts[len(liked) :] @ rarity)
    own = _standard((users @ candidates.T).toarray()) + _WORDS_WEIGHT * _standard(by_words)
    # The cosines between users, less their mean, times `own`; the table of cosines itself is never made.
    offsets = users @ users.mean(0).A1
    lengths = np.sqrt(np.maximum(1 - 2 * offsets + offsets.mean(), 1e-9))[:, None]
    peers = np.empty_like(own)
    for start in range(0, own.shape[1], 64):
        block = own[:, start : start + 64] / lengths
        products = users @ (users.T @ (block - block.mean(0)))
        peers[:, start : start + 64] = (products - products.mean(0)) / lengths
    return np.asarray(own + _PEERS_WEIGHT * own.std() * (peers - own) / ((peers - own).std() + 1e-9))


def _pieces(text: str) -> list[str]:
    if not _JAPANESE.search(text := normalize_prose(text)):
        return words_of(text)
    return [text[start : start + length] for length in (1, 2, 3) for start in range(len(text) - length + 1)]


def _unit(rows: sparse.csr_matrix) -> sparse.csr_matrix:
    return sparse.diags(1 / np.sqrt(rows.power(2).sum(1).A1 + 1e-12)) @ rows


def _standard(scores: Scores) -> Scores:
    """Each candidate's scores in deviations from its mean. Where all are alike, they stay near zero."""
    return np.asarray((scores - scores.mean(0)) / (scores.std(0) + _DOUBT * abs(scores.mean(0)) + 1e-9))
