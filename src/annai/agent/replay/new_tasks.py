"""Grouping the requests that the agent turned down into candidates for new tasks."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from annai.agent.replay.counting import Tally
from annai.agent.replay.judging import Type
from annai.agent.replay.steps import Step
from annai.agent.replay.subject import Subject
from annai.nlu import FALLBACK
from annai.nlu.discourse import CONTENT
from annai.nlu.morphemes import morphemes
from annai.nlu.rejection import OUT_OF_SCOPE

_CLUSTERED = 1500
_FARTHEST = 0.82
"""The mean cosine distance up to which groups merge."""
_GROUPS, _EXAMPLES, _LABEL_WORDS = 30, 8, 3
_INTENT_WEIGHT = 0.5
_UNINFORMATIVE_KINDS = frozenset({"数詞", "地名", "人名", "副詞可能", "助動詞語幹"})
_UNINFORMATIVE_WORDS = frozenset({
    "為る", "居る", "有る", "成る", "下さる", "呉れる", "貰う", "頂く", "致す", "願う", "願い",
    "欲しい", "良い", "無い", "出来る", "来る", "見る", "言う", "遣る", "つく", "教える", "知る", "思う",
    "事", "物", "為", "所", "方", "時", "分", "日", "中", "どんな", "そんな", "こんな",
})  # fmt: skip


class Request(NamedTuple):
    text: str
    intent: str
    words: tuple[str, ...]


def request_words(step: Step, subject: Subject, kind: Type | None) -> tuple[str, ...] | None:
    """The content words of a message that was rejected or is unsupported. None for any other."""
    intent, understanding = step.turn.intent, step.turn.understanding
    is_unsupported = intent not in subject.in_scope and (
        intent in (FALLBACK, *OUT_OF_SCOPE) or intent.startswith("unsupported") or intent not in subject.tasks
    )
    if understanding is None or not is_unsupported or kind not in (None, Type.NO_SUCH_TASK):
        return None
    return tuple(
        dict.fromkeys(
            word.surface if word.pos == "名詞" else word.lemma
            for word in morphemes(understanding.utterance.normalized.text)
            if word.pos in CONTENT
            and word.kind not in _UNINFORMATIVE_KINDS
            and word.lemma not in _UNINFORMATIVE_WORDS
        )
    )


@dataclass
class _Group:
    rows: int = 0
    distinct: int = 0
    examples: list[tuple[float, str, int]] = field(default_factory=list)
    intents: Counter[str] = field(default_factory=Counter)

    def add(self, request: Request, count: int, likeness: float) -> None:
        """The examples are the most typical and frequent requests."""
        self.rows, self.distinct = self.rows + count, self.distinct + 1
        self.intents[request.intent] += count
        push = heapq.heappush if len(self.examples) < _EXAMPLES else heapq.heappushpop
        push(self.examples, (likeness * math.log1p(count), request.text, count))


def candidate_tasks(requests: Tally[Request]) -> list[dict[str, Any]]:
    """The largest groups. The most frequent requests are clustered, and the rest join the nearest."""
    frequent = [request for request, _ in requests.ranked(_CLUSTERED)]
    weigh = _Weigher(frequent)
    vectors = list(map(weigh, frequent))
    clusters = _clusters(vectors)
    centres = _centres(vectors, clusters)
    centres_with: dict[str, list[tuple[int, float]]] = defaultdict(list)
    for cluster, centre in centres.items():
        for term, weight in centre.items():
            centres_with[term].append((cluster, weight))

    groups: dict[int, _Group] = defaultdict(_Group)
    for rank, (request, count) in enumerate(requests.ranked()):
        vector = weigh(request)
        nearest = clusters[rank] if rank < len(clusters) else _nearest(vector, centres_with)
        if nearest is not None:
            likeness = sum(weight * centres[nearest].get(term, 0) for term, weight in vector.items())
            groups[nearest].add(request, count, likeness)
    largest = sorted(groups.items(), key=lambda item: -item[1].rows)[:_GROUPS]
    return [
        {
            "words": _label(centres[cluster]),
            "rows": group.rows,
            "distinct": group.distinct,
            "understood_as": group.intents.most_common(1)[0][0],
            "examples": [
                {"text": text, "rows": rows} for _, text, rows in sorted(group.examples, reverse=True)
            ],
        }
        for cluster, group in largest
        if group.rows > 1
    ]


class _Weigher:
    """Unit vectors of words by their rarity. What the model took a request for is a weak extra term."""

    def __init__(self, requests: Sequence[Request]) -> None:
        self._total = len(requests)
        self._uses = Counter(word for request in requests for word in request.words)

    def __call__(self, request: Request) -> dict[str, float]:
        # Rarity has a ceiling: a word that hardly recurs says little about which requests belong together.
        floor = max(2.0, self._total / 50)
        vector = {word: math.log(1 + self._total / max(self._uses[word], floor)) for word in request.words}
        if request.intent != FALLBACK:
            vector[f" {request.intent}"] = _INTENT_WEIGHT * math.log(1 + self._total / floor)
        length = math.hypot(*vector.values())
        return {term: weight / length for term, weight in vector.items()}


def _clusters(vectors: Sequence[dict[str, float]]) -> list[int]:
    if len(vectors) < 2:
        return [0] * len(vectors)
    import numpy as np
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.spatial.distance import squareform

    holders = defaultdict(list)
    for index, vector in enumerate(vectors):
        for term, weight in vector.items():
            holders[term].append((index, weight))
    distances = np.ones((len(vectors), len(vectors)), np.float32)
    for pairs in holders.values():
        indices, weights = zip(*pairs, strict=True)
        distances[np.ix_(indices, indices)] -= np.outer(weights, weights)
    tree = linkage(squareform(distances, checks=False).clip(0), "average")
    return [int(cluster) for cluster in fcluster(tree, _FARTHEST, "distance")]


def _centres(vectors: Sequence[dict[str, float]], clusters: Sequence[int]) -> dict[int, dict[str, float]]:
    sizes = Counter(clusters)
    centres: dict[int, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for vector, cluster in zip(vectors, clusters, strict=True):
        for term, weight in vector.items():
            centres[cluster][term] += weight / sizes[cluster]
    return centres


def _nearest(vector: dict[str, float], centres_with: dict[str, list[tuple[int, float]]]) -> int | None:
    likeness: dict[int, float] = defaultdict(float)
    for term, weight in vector.items():
        for cluster, centre_weight in centres_with.get(term, ()):
            likeness[cluster] += weight * centre_weight
    best = max(likeness, key=likeness.__getitem__, default=None)
    return best if best is not None and likeness[best] >= 1 - _FARTHEST else None


def _label(centre: dict[str, float]) -> list[str]:
    words = sorted((term for term in centre if not term.startswith(" ")), key=lambda term: -centre[term])
    return [word for word in words[:_LABEL_WORDS] if centre[word] >= centre[words[0]] / 4]
