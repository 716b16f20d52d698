"""`annai topics suggest` as a function."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import tzinfo
from pathlib import Path
from typing import NamedTuple

import numpy as np

from annai.corpora.documents import read_documents
from annai.corpora.files import faults_at
from annai.corpora.tables import cell
from annai.corpora.times import time_of
from annai.errors import InputError
from annai.topics.proposal import crowd
from annai.topics.proposal.candidates import Candidate
from annai.topics.proposal.expansion import Expansion
from annai.topics.proposal.interests import HALF_LIFE_S, Interests, words_of
from annai.topics.proposal.pool import Pool

MAX_PAIRS = 50_000_000
"""Users times candidates."""
_USER_COLUMNS = (
    "user",
    "user_id",
    "userid",
    "user id",
    "username",
    "ユーザー",
    "ユーザーid",
    "ユーザ",
    "利用者",
)
_TIME_COLUMNS = ("time", "date", "created_at", "timestamp", "日時", "日付")
_TREND_DEVIATIONS = 10
User = str | int | None


class Like(NamedTuple):
    text: str
    user: User = None
    time: float | None = None
    """Seconds since 1970. A like with no time is as fresh as the latest."""


class Suggestion(NamedTuple):
    user: User
    id: str | int
    score: float
    interests: list[str]
    """The user's words that led to it."""
    trends: list[str]


def read_likes(path: Path, zone: tzinfo) -> Iterator[Like]:
    for each in read_documents([path]):
        written, user = cell(each.row, _TIME_COLUMNS), cell(each.row, _USER_COLUMNS)
        with faults_at(path, each.line):
            time = time_of(str(written), zone).timestamp() if written else None
        yield Like(each.whole, user if isinstance(user, int) else str(user or "") or None, time)


def suggest(
    likes: Iterable[Like],
    candidates: Sequence[Candidate],
    *,
    expansions: Iterable[Expansion] = (),
    trends: Mapping[str, float] | None = None,
    top: int | None = None,
) -> Iterator[Suggestion]:
    """Each user's candidates, best first."""
    likes = list(likes)
    now = max((like.time or 0 for like in likes), default=0)
    users = {like.user: Interests(time=now) for like in likes}
    if len(users) * len(candidates) > MAX_PAIRS:
        raise InputError(f"users times candidates is over {MAX_PAIRS:,}; give fewer users at a time")
    for like in likes:
        users[like.user].learn(words_of(like.text), 1, like.time or now)
    if not any(each.words for each in users.values()) and not trends:
        raise InputError("the likes have no words to take an interest from; check their text column")
    pool = Pool(candidates, expansions, trends)
    scores = np.array([pool.scores(each.words) for each in users.values()]).reshape(
        len(users), len(candidates)
    )
    if len(users) >= crowd.LEAST_USERS:
        numbers = {user: number for number, user in enumerate(users)}
        faded = [
            (numbers[user], text, 0.5 ** ((now - (time or now)) / HALF_LIFE_S)) for text, user, time in likes
        ]
        texts = [f"{each.title}\n{each.opener}\n{each.text}".strip() for each in candidates]
        scores = crowd.crowd_scores(scores, faded, texts) + _TREND_DEVIATIONS * pool.trend_scores
    else:
        scores += pool.trend_scores
    for (user, interests), own in zip(users.items(), scores.round(5), strict=True):
        rows = np.argsort(-own, kind="stable")[:top].tolist()
        for row, score, reasons in zip(
            rows, own[rows].tolist(), pool.reasons(interests.words, rows), strict=True
        ):
            yield Suggestion(user, candidates[row].id, score, *reasons)
