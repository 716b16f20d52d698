"""The examples that were accepted in service. They are the user's data, and no cache."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from annai import storage
from annai.corpora import Example, Span
from annai.corpora.tables import read_rows
from annai.errors import DataError
from annai.nlu.normalize import key_of

FORMAT_VERSION = 1
# An example that the model got wrong in service has to outweigh the ones that misled it.
_COPIES = 3


class Round(NamedTuple):
    """What one run of `annai learn` added, with the ids of the models before and after."""

    examples: tuple[Example, ...]
    before: str
    after: str


@dataclass(frozen=True)
class Ledger:
    """The rounds in one JSON Lines file, which `annai train` also reads."""

    folder: Path

    @classmethod
    def of_agent(cls, project: Path | str | None) -> "Ledger":
        return cls((storage.home() if project is None else Path(project)) / "learned")

    @classmethod
    def of_model(cls, model: Path) -> "Ledger":
        """Beside the model's folder, which training replaces whole."""
        model = model.resolve()
        return cls(model.with_name(f"{model.name}.learned"))

    @property
    def path(self) -> Path:
        return self.folder / "examples.jsonl"

    @property
    def undone_path(self) -> Path:
        return self.folder / "undone.jsonl"

    def examples(self) -> tuple[Example, ...]:
        return latest(example for each in self.rounds() for example in each.examples)

    def rounds(self) -> list[Round]:
        rows = [self._read(*row) for row in read_rows(self.path, "text")] if self.path.exists() else []
        return [
            Round(tuple(example for _, example in members), before, after)
            for (_, before, after), members in groupby(rows, key=lambda row: row[0])
        ]

    def write(self, rounds: Sequence[Round]) -> None:
        rows = [
            {
                "text": example.text,
                "intent": example.intent,
                "entities": [
                    {name: value for name, value in asdict(span).items() if value is not None}
                    for span in example.spans
                ],
                "learned": {"format": FORMAT_VERSION, "round": number, "before": before, "after": after},
            }
            for number, (examples, before, after) in enumerate(rounds, 1)
            for example in examples
        ]
        with storage.private_file(self.path) as draft:
            lines = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
            draft.write_text(lines, "utf-8", "backslashreplace")

    def _read(self, line: int, row: dict[str, Any]) -> tuple[tuple[int, str, str], Example]:
        try:
            stamp = row["learned"]
            if stamp["format"] != FORMAT_VERSION:
                problem = (
                    f"has format {stamp['format']}, and this annai reads {FORMAT_VERSION}; upgrade annai"
                )
                raise DataError(self.path, problem, line)
            spans = tuple(Span(**span) for span in row["entities"])
            example = Example(str(row["text"]), str(row["intent"]), spans)
            return (stamp["round"], stamp["before"], stamp["after"]), example
        except (KeyError, TypeError) as error:
            problem = f"is not a learned example ({error!r}); remove the line, and add it with annai learn"
            raise DataError(self.path, problem, line) from error


def latest(examples: Iterable[Example]) -> tuple[Example, ...]:
    """Each text with its last label."""
    return tuple({key_of(example.text): example for example in examples}.values())


def with_learned(written: Iterable[Example], learned: Sequence[Example]) -> list[Example]:
    """The examples to train on. A learned one counts several times, and replaces any with its text."""
    relabelled = {key_of(example.text) for example in learned}
    kept = [example for example in written if not relabelled or key_of(example.text) not in relabelled]
    return kept + list(learned) * _COPIES
