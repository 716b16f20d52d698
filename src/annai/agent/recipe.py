"""Everything that an agent's model is trained from."""

import hashlib
import json
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any

from annai import corpora, nlu
from annai.agent.learned import with_learned
from annai.corpora import Corpus, Example, Span, read_dataset, thesaurus

SETTINGS = nlu.Settings(
    network=nlu.NetworkSettings(members=1, epochs=5),
    max_features=50_000,
    measures=True,
    noise=True,
    open_entities=("place",),
)
"""An agent hears recognised speech, and place names that no dictionary holds. It must also train quickly."""


@dataclass(frozen=True)
class Recipe:
    corpora: tuple[Corpus, ...]
    examples: tuple[Example, ...]
    background: tuple[str, ...]
    learned: tuple[Example, ...] = ()
    """Accepted in service."""
    data: tuple[Path, ...] = ()
    """A Rasa project's files. They take the place of the corpora, and are trained as `annai train` does."""

    def fingerprint(self) -> str:
        """Changes with the recipe, its files and the code that reads them. No large file is opened."""
        code = [
            path for package in (corpora, nlu) for path in sorted(Path(package.__path__[0]).rglob("*.py"))
        ]
        files = [
            *code,
            *thesaurus.FILES,
            Path(__file__),
            *self.data,
            *(path for corpus in self.corpora for path in corpus.files()),
        ]
        stamps = [
            (str(path), status.st_size, status.st_mtime_ns) for path in files for status in [path.stat()]
        ]
        return hashlib.sha256(f"{self.to_json()}{stamps!a}".encode()).hexdigest()[:20]

    def to_json(self) -> str:
        """Without the examples' sources, which have no bearing on the model."""
        fields = asdict(
            self, dict_factory=lambda pairs: {name: value for name, value in pairs if name != "source"}
        )
        return json.dumps(fields, default=str)

    @classmethod
    def from_json(cls, text: str) -> "Recipe":
        fields = json.loads(text)
        return cls(
            tuple(Corpus(Path(corpus["folder"]), corpus["addresses"]) for corpus in fields["corpora"]),
            tuple(map(_example, fields["examples"])),
            tuple(fields["background"]),
            tuple(map(_example, fields["learned"])),
            tuple(map(Path, fields["data"])),
        )

    def written_examples(self) -> Iterator[Example]:
        """All but the learned ones."""
        if self.data:
            return iter(read_dataset(*self.data).examples)
        return chain(*(corpus.examples() for corpus in self.corpora), self.examples)

    def train(self, on_step: Callable[[str], None], settings: nlu.Settings = SETTINGS) -> nlu.Model:
        if self.data:
            dataset = read_dataset(*self.data)
            return nlu.train(
                replace(dataset, examples=with_learned(dataset.examples, self.learned)), on_step=on_step
            )
        return nlu.train(
            with_learned(self.written_examples(), self.learned),
            chain(*(corpus.entries() for corpus in self.corpora)),
            word_classes={
                word: name for corpus in self.corpora for word, name in corpus.word_classes().items()
            },
            settings=replace(settings, rejection=replace(settings.rejection, background=self.background)),
            on_step=on_step,
        )


def _example(fields: dict[str, Any]) -> Example:
    return Example(fields["text"], fields["intent"], tuple(Span(**span) for span in fields["spans"]))
