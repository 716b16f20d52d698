"""`annai topics browse` as functions: sessions in; profiles, recommendations and a report out."""

import json
from collections.abc import Callable, Iterator
from dataclasses import asdict
from datetime import datetime, tzinfo
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from annai.corpora.user_attributes import Attributes
from annai.errors import InputError
from annai.reports import write_page
from annai.storage import private_file, write_json_lines
from annai.topics.browsing.directory import Directory
from annai.topics.browsing.drawing import draw
from annai.topics.browsing.evaluation import CROSS, PATH, PLAIN, Evaluation, Matches, choose_weights, evaluate
from annai.topics.browsing.interests import interests_of
from annai.topics.browsing.profiles import Profiles, fit_profiles
from annai.topics.browsing.recommending import POPULARITY, Blend, Weights, row_tops, same_topic
from annai.topics.browsing.sessions import Sessions
from annai.topics.browsing.settings import BrowseSettings
from annai.topics.browsing.user_map import UserMap, attribute_map, topic_map
from annai.topics.lda.compiling import Array

RESULTS = ("users.jsonl", "topics.jsonl", "summary.json")

_BATCH = 1000
_TOPIC_PAGES = 10
_MINOR_WORD = 0.1
_MOST_LISTED = 1000


class Analysis(NamedTuple):
    users: list[dict[str, Any]]
    """The rows of users.jsonl."""
    topics: list[dict[str, Any]]
    sessions: Sessions
    evaluation: Evaluation | None
    weights: Weights | None
    """None where the log is too short to choose them."""
    plane: UserMap
    settings: BrowseSettings
    abstracted_share: float
    """Of the sessions' matches, those that a broader match stood for."""


def analyse(
    sessions: Sessions,
    directory: Directory,
    settings: BrowseSettings = BrowseSettings(),  # noqa: B008 - it is frozen
    attributes: Attributes | None = None,
    on_progress: Callable[[str, int], None] = lambda stage, count: None,
) -> Analysis:
    if not sessions.pages.nnz:
        raise InputError(
            f"none of the {sessions.tally.requests:,} requests lies under a URL of the directory; "
            "list the sites that the log holds, and give a web server's log its host with --site"
        )
    pages, matches = _matches(sessions, directory, settings.top)
    everything = np.ones(len(sessions.users), bool)
    on_progress("Finding the topics", 0)
    profiles = fit_profiles(matches.counts(CROSS, everything), settings)
    if attributes:
        plane = attribute_map(profiles, sessions.names, attributes, settings.seed)
    else:
        plane = topic_map(profiles, settings.seed)
    on_progress("Comparing the recommenders", 0)
    weights = choose_weights(matches, settings)
    evaluation = evaluate(matches, weights or Weights(), settings)
    on_progress("Recommending", 0)
    visits = matches.counts(PLAIN, everything)
    urls = directory.urls.gather(pages).to_list()
    columns = {
        "user": sessions.names,
        "topics": profiles.mixtures.astype(float).round(6).tolist(),
        "recommended": [
            [urls[page] for page in own if page >= 0]
            for own in _recommended(visits, profiles, weights or Weights(), settings)
        ],
        "interests": interests_of(visits, pages, directory),
        "topic": profiles.main_topics.tolist(),
        "sessions": np.bincount(sessions.users).tolist(),
    }
    users = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    topics = _described(profiles, pages, urls, directory)
    abstracted = 1 - matches.pages[CROSS].nnz / sessions.pages.nnz
    return Analysis(users, topics, sessions, evaluation, weights, plane, settings, abstracted)


def write_results(analysis: Analysis, folder: Path, zone: tzinfo) -> None:
    sessions, evaluation = analysis.sessions, analysis.evaluation
    write_json_lines(folder / "users.jsonl", analysis.users)
    write_json_lines(folder / "topics.jsonl", analysis.topics)
    summary = asdict(sessions.tally) | {
        "samples": [each._asdict() for each in sessions.tally.samples],
        "users": len(sessions.names),
        "sessions": len(sessions.users),
        "session_hit_rate": sessions.hit_rate,
        "weights": analysis.weights and analysis.weights._asdict(),
        "held_out": evaluation and {"users": evaluation.users, "sessions": evaluation.sessions},
        "scores": evaluation and {name: score._asdict() for name, score in evaluation.scores.items()},
        "axes": {axis.name: axis.explained for axis in analysis.plane.axes},
    }
    with private_file(folder / "summary.json") as draft:
        draft.write_text(json.dumps(summary, indent=2, default=str) + "\n", "utf-8")
    matched = np.flatnonzero([user["topic"] >= 0 for user in analysis.users])
    values = analysis._asdict() | {
        "drawing": draw(analysis.plane, matched),
        "listed": sorted(analysis.users, key=lambda user: -user["sessions"])[:_MOST_LISTED],
        "falls_back": analysis.weights == POPULARITY,
        "day": lambda ms: datetime.fromtimestamp(ms / 1000, zone).date().isoformat(),
    }
    write_page(folder / "report.html", Path(__file__).with_name("report.html"), values)


def _matches(sessions: Sessions, directory: Directory, top: int) -> tuple[Array, Matches]:
    """The visited pages, with others if they are too few to recommend, and the matches over those."""
    found = sessions.pages
    is_used = np.zeros(len(directory), bool)
    is_used[found.indices] = True
    is_used[np.flatnonzero(~is_used)[: max(0, top - is_used.sum())]] = True
    pages, columns = np.flatnonzero(is_used), np.cumsum(is_used, dtype=np.int32) - 1
    plain = sparse.csr_matrix(
        (found.data, columns[found.indices], found.indptr), (found.shape[0], len(pages))
    )
    by_method = {
        PLAIN: plain,
        CROSS: directory.by_category.of_pages(pages).abstracted(plain),
        PATH: directory.by_path.of_pages(pages).abstracted(plain),
    }
    return pages, Matches(sessions.users, sessions.starts, len(sessions.names), by_method)


def _recommended(
    visits: sparse.csr_matrix, profiles: Profiles, weights: Weights, settings: BrowseSettings
) -> Iterator[list[int]]:
    if settings.published:
        yield from same_topic(profiles, settings.top).tolist()
        return
    blend, users = Blend(visits, profiles, settings.top), np.arange(visits.shape[0])
    for batch in np.array_split(users, len(users) * settings.top // (10 * _BATCH) + 1):
        yield from blend.candidates(batch).best(weights, settings.top).tolist()


def _described(
    profiles: Profiles, pages: Array, urls: list[str], directory: Directory
) -> list[dict[str, Any]]:
    main = profiles.main_topics
    sizes = np.bincount(main[main >= 0], minlength=len(profiles.topics))
    # A page marks a topic by how much likelier it is there than in the topic that has least of it.
    floor = profiles.topics.min(0 if len(profiles.topics) > 1 else 1)
    lowest = (np.maximum(floor, row.min()) for row in profiles.topics)
    rows = (sparse.csr_matrix(row - low) for row, low in zip(profiles.topics, lowest, strict=True))
    own = sparse.vstack(list(rows), "csr")
    described = zip(row_tops(own, _TOPIC_PAGES), interests_of(own, pages, directory), strict=True)
    return [
        {
            "topic": topic,
            "users": int(sizes[topic]),
            "words": [word for word in words if words[word] >= _MINOR_WORD * max(words.values())],
            "urls": [urls[page] for page in best if page >= 0],
        }
        for topic, (best, words) in enumerate(described)
    ]
