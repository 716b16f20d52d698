"""A log's rows, from annai's own log, a table or Rasa's events."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from annai.agent import turn_log
from annai.agent.replay import cells
from annai.agent.replay.counting import Earliest
from annai.agent.replay.rasa import is_rasa, rasa_rows
from annai.agent.replay.rows import Label, Logged, Row
from annai.agent.replay.times import seconds_of
from annai.corpora.example_rows import INTENT_COLUMNS, TEXT_COLUMNS
from annai.corpora.tables import read_rows
from annai.errors import DataError, InputError

_ALIASES = {
    "text": tuple(name for name in TEXT_COLUMNS if name not in ("text", "query", "markup")),
    "conversation": ("conversation_id", "session", "session_id", "sender_id", "会話", "会話id"),
    "time": ("timestamp", "datetime", "日時", "時刻"),
    "intent": tuple(name for name in INTENT_COLUMNS if name != "intent"),
    "queries": ("query", "クエリ"),
    "asr_error": ("asr error", "asr-error", "認識誤り"),
}
_COLUMNS = {alias: column for column, aliases in _ALIASES.items() for alias in aliases}
_LINES_NAMED = 5
_READABLE_VERSIONS = (turn_log.FORMAT_VERSION, str(turn_log.FORMAT_VERSION))


def records(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """A table's rows, with each column under its usual name."""
    for line, record in read_rows(path, ("text", *_ALIASES["text"])):
        if not _COLUMNS.keys().isdisjoint(record):
            record = {_COLUMNS[name]: record[name] for name in reversed(_COLUMNS) if name in record} | record
        yield line, record


class IntentNames:
    """Finds an intent that was typed in another case or width."""

    def __init__(self, intents: Collection[str]) -> None:
        self._names = {cells.plain(intent).lower(): intent for intent in sorted(intents)}
        self._exact = frozenset(intents)

    def of(self, value: object) -> str:
        """Empty where no intent is given."""
        if isinstance(value, dict | list):
            raise InputError("the intent is a JSON list or object; give the right intent's name, or none")
        if value in self._exact or value is None:
            return str(value or "")
        name = cells.plain(value)
        return self._names.get(name.lower(), "" if name.lower() in ("-", "nan", "null") else name)


@dataclass
class Log:
    """Iterates over a file's rows. Afterwards, `notes` says what was left out."""

    path: Path
    intents: IntentNames
    _torn: Earliest[int] = field(default_factory=lambda: Earliest(_LINES_NAMED), init=False)
    _empty: Earliest[int] = field(default_factory=lambda: Earliest(1), init=False)
    _unspoken: Earliest[int] = field(default_factory=lambda: Earliest(1), init=False)

    def __iter__(self) -> Iterator[Row]:
        is_ours = turn_log.is_turn_log(self.path)
        found = (
            turn_log.logged_turns(self.path, lambda line: self._torn.add(line, line))
            if is_ours
            else records(self.path)
        )
        for line, record in found:
            try:
                if is_rasa(record):
                    yield from rasa_rows(line, record, lambda line: self._unspoken.add(line, line))
                    continue
                row = self._row(line, record)
                if not (row.text or is_ours):
                    self._empty.add(line, line)
                if row.text or row.conversation or row.label:
                    yield row
            except InputError as error:
                raise DataError(self.path, str(error), line) from error

    def notes(self) -> Iterator[str]:
        if self._torn.total:
            lines = ", ".join(map(str, self._torn.items())) + ", …" * (self._torn.total > _LINES_NAMED)
            yield f"{self.path.name}: left out line {lines}, cut short while it was being written."
        for line in self._empty.items():
            yield f"Rows with no text: {self._empty.total:,}. The first is on line {line}."
        if self._unspoken.total:
            yield f"Did not score {self._unspoken.total:,} of Rasa's button payloads and triggered intents."

    def _row(self, line: int, record: Mapping[str, Any]) -> Row:
        if (version := record.get(turn_log.FORMAT_FIELD)) not in (None, *_READABLE_VERSIONS):
            raise InputError(
                f"has format {version}, and this annai reads {turn_log.FORMAT_VERSION}; upgrade annai"
            )
        if "text" not in record:
            raise InputError('the row has no "text"; give what the user said under that name')
        text = cells.text_of(record["text"]) if version is None else str(record["text"])
        conversation = cells.plain(record.get("conversation"))
        result = record.get("result") if version else None
        return Row(
            line,
            text,
            conversation,
            seconds_of(record.get("time")) if conversation else None,
            self._label(record, text),
            cells.position_of(record),
            cells.home_of(record.get("home")),
            Logged(str(record.get("model", "")), result) if isinstance(result, dict) else None,
        )

    def _label(self, record: Mapping[str, Any], text: str) -> Label | None:
        intent = self.intents.of(record.get("intent"))
        asr_error = bool(mark := record.get("asr_error")) and cells.flag_of("asr_error", mark)
        return Label(intent, cells.queries_of(record, text), asr_error) if intent or asr_error else None
