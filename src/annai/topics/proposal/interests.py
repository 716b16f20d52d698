"""What a user is interested in: weighted words that fade with time."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from heapq import nlargest
from typing import Self

import orjson

from annai.errors import StoreError
from annai.topics.words import content_words

FORMAT_VERSION = 1
HALF_LIFE_S = 60 * 86_400
MOST_WORDS = 300
MOST_TOLD = 1000
MOST_BANNED = 200
_LEAST_WEIGHT = 0.01
_FEELINGS = frozenset({"好き", "大好き", "嫌い", "大嫌い", "苦手", "興味", "趣味", "話", "love", "favorite"})


def words_of(text: str) -> list[str]:
    """Each once. Interests and candidates are both made of these."""
    return [word for word in dict.fromkeys(content_words(text, predicates=True)) if word not in _FEELINGS]


@dataclass
class Interests:
    words: dict[str, float] = field(default_factory=dict)
    """A dislike is negative."""
    time: float = 0
    """When the weights were as they are, in seconds since 1970."""
    told: list[str] = field(default_factory=list)
    """The keys of the topics that the user has heard, oldest first."""
    banned: list[str] = field(default_factory=list)
    """Words that the user wants to hear no more of."""
    is_quiet: bool = False
    """Whether topics are raised only on request."""

    def learn(self, words: Iterable[str], weight: float, time: float) -> None:
        """In any order of time."""
        if time > self.time:
            if (kept := 0.5 ** ((time - self.time) / HALF_LIFE_S)) > 0.999:
                time = self.time  # too soon to be worth a pass over the words
            else:
                self.words, self.time = {word: held * kept for word, held in self.words.items()}, time
        weight *= 0.5 ** ((self.time - time) / HALF_LIFE_S)
        for word in words:
            self.words[word] = self.words.get(word, 0) + weight

    def strongest(self, count: int) -> list[str]:
        return [word for word in nlargest(count, self.words, self.words.__getitem__) if self.words[word] > 0]

    def to_json(self) -> str:
        """Bounded: the weakest words and the oldest topics go."""
        held = [
            (word, round(weight, 3)) for word, weight in self.words.items() if abs(weight) >= _LEAST_WEIGHT
        ]
        if len(held) > MOST_WORDS:  # of equals, the newer stays
            held = sorted(held, key=lambda pair: abs(pair[1]))[-MOST_WORDS:]
        bounded = {"words": dict(held), "told": self.told[-MOST_TOLD:], "banned": self.banned[-MOST_BANNED:]}
        return orjson.dumps({"format": FORMAT_VERSION, **vars(self), **bounded}).decode()

    @classmethod
    def from_json(cls, text: str) -> Self:
        """An empty text is a user of whom nothing is known."""
        try:
            fields = orjson.loads(text) if text else {"format": FORMAT_VERSION}
            if (version := fields.pop("format")) != FORMAT_VERSION:
                raise StoreError(
                    f"the profile has format {version}, and this annai reads {FORMAT_VERSION}; upgrade annai"
                )
            return cls(**fields)
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise StoreError(
                f"the profile is damaged ({error}); erase it with annai topics profile erase"
            ) from error
