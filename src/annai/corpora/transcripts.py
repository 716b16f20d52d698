"""The sentences of a transcript: plain text, speaker tables, subtitles or conversation logs."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from annai.corpora.documents import TEXT_COLUMNS
from annai.corpora.files import decode, plain_name, read_blocks, split_lines
from annai.corpora.tables import JSON_SUFFIXES, ZIP_SIGNATURE, Rows, cell, column_name, read_rows
from annai.errors import DataError

MAX_SENTENCES = 60_000
MAX_CHARACTERS = 5_000_000
LONGEST_SENTENCE = 1000
"""A longer one is cut into several."""

_TEXT_COLUMNS = (*TEXT_COLUMNS, "utterance", "発言", "発言内容", "発話", "発話内容", "speech")
_SPEAKER_COLUMNS = ("speaker", "話者", "発言者", "発話者", "name", "名前", "role")
_TIME_COLUMNS = ("time", "start", "timestamp", "時刻", "時間")
_TABLE_SUFFIXES = (*JSON_SUFFIXES, ".csv", ".tsv", ".xlsx", ".xlsm", ".xls")
_SUBTITLES = re.compile(r"\s*(?:WEBVTT|\d+\s+[\d:,.]+ --> )")
_JSON = re.compile(r'\s*(?:\[\s*)?\{\s*"')
_SEPARATOR = re.compile("[\t,;|，]")
_LAST_HEADER_LINE = 10
_LABEL = re.compile(r"(?![\d\s]+[:：])([^:：。、「」]{1,30}?)\s?(?:：|:(?!//|\d))\s*(?=\S)")
_VOICE = re.compile(r"(?=<v[ .])")
_RUBY = re.compile(r"<r[tp]>[^<]*(?:</r[tp]>)?")
_FINISHED = re.compile(r"[。．.！？!?][」』）)\"”]?$")
# Short quotations and asides are matched so that the stops inside them are passed over.
_SENTENCE_END = re.compile(
    r"""「[^「」]{0,200}」 | 『[^『』]{0,200}』 | （[^（）]{0,200}）
    | \b(?:Mrs?|Ms|Dr|Prof|St|vs|e\.g|i\.e|[A-Z])\.
    | (?P<end> (?: [。｡！？] | (?<!\d)． | [!?](?![!-~]) | \.(?=["”)]?\s+["“(]?[A-Z]) )
               [。｡！？!?」』）)"”]* (?:\W{1,20}$)? )""",
    re.VERBOSE,
)
_PIECE = re.compile(
    rf".{{1,{LONGEST_SENTENCE}}}$|.{{1,{LONGEST_SENTENCE - 1}}}[、，,\s]|.{{{LONGEST_SENTENCE}}}"
)
_LAST_EPOCH_SECOND = 4e9
_FIRST_EPOCH_SECOND = 1e9


class Utterance(NamedTuple):
    text: str
    speaker: str = ""
    time: str = ""
    conversation: str = ""


def read_transcript(path: Path, text_column: str | None = None) -> list[Utterance]:
    """An utterance for each sentence. Those of one conversation come together."""
    suffix = plain_name(path).suffix
    is_table = suffix in _TABLE_SUFFIXES or next(read_blocks(path), b"").startswith(ZIP_SIGNATURE)
    start = "" if is_table else next(decode(path, read_blocks(path)), "")
    if suffix in (".vtt", ".srt") or _SUBTITLES.match(start):
        return _sentences(path, _joined(_with_labels(list(_cues(path)))))
    if is_table or text_column or _JSON.match(start) or _has_header(start):
        columns = (column_name(text_column),) if text_column else _TEXT_COLUMNS
        return transcript_of_rows(path, read_rows(path, columns), columns)
    if "\0" in start:
        raise DataError(path, "is not text; save the transcript as plain text, a table or subtitles")
    lines = map(Utterance, filter(None, map(str.strip, _lines(path, MAX_CHARACTERS))))
    return _sentences(path, _with_labels(list(islice(lines, MAX_SENTENCES + 1))))


def transcript_of_rows(path: Path, rows: Rows, columns: tuple[str, ...] = _TEXT_COLUMNS) -> list[Utterance]:
    return _sentences(path, (turn for line, row in rows for turn in _turns(path, line, row, columns)))


def split_sentences(text: str) -> Iterator[str]:
    """At stops and line ends. Nothing is lost but the space around a sentence."""
    for line in text.splitlines():
        ends = (match.end() for match in _SENTENCE_END.finditer(line) if match["end"])
        start = 0
        for end in (*ends, len(line)):
            yield from filter(None, map(str.strip, _PIECE.findall(line, start, end)))
            start = end


def _sentences(path: Path, turns: Iterable[Utterance]) -> list[Utterance]:
    conversations: dict[str, list[Utterance]] = {}
    count = characters = 0
    for turn in turns:
        characters += len(turn.text)
        if characters > MAX_CHARACTERS:
            raise _too_long(path)
        for sentence in split_sentences(turn.text):
            conversations.setdefault(turn.conversation, []).append(turn._replace(text=sentence))
            count += 1
            if count > MAX_SENTENCES:
                raise _too_long(path)
    if not count:
        raise DataError(path, "holds no sentences; give plain text, subtitles, or rows of speaker and text")
    return [sentence for sentences in conversations.values() for sentence in sentences]


def _too_long(path: Path) -> DataError:
    limits = f"{MAX_SENTENCES:,} sentences or {MAX_CHARACTERS:,} characters"
    return DataError(path, f"is over the limit of {limits}; split it, for example by meeting")


def _lines(path: Path, characters: int) -> Iterator[str]:
    for line in split_lines(path, decode(path, read_blocks(path))):
        characters -= len(line)
        if characters < 0:
            raise _too_long(path)
        yield line


def _has_header(start: str) -> bool:
    """Excel saves a table as .txt too. A line of prose that says 内容 is no header without a speaker."""
    for number, line in enumerate(start.splitlines()[:_LAST_HEADER_LINE]):
        names = {column_name(name).strip('"') for name in _SEPARATOR.split(line)}
        if names.isdisjoint(_TEXT_COLUMNS):
            continue
        if not names.isdisjoint(_SPEAKER_COLUMNS) or (
            number == 0 and names <= {"text", "id", *_TIME_COLUMNS}
        ):
            return True
    return False


def _turns(path: Path, line: int, row: dict[str, Any], columns: tuple[str, ...]) -> Iterator[Utterance]:
    conversation = _string(row.get("conversation"))
    if isinstance(inner := row.get("utterances"), list):
        name = conversation or _string(row.get("id")) or f"{_string(row.get('title'))} (line {line})".strip()
        for each in inner:
            fields = each if isinstance(each, dict) else {columns[0]: each}
            yield from _turns(path, line, fields | {"conversation": name, "utterances": None}, columns)
        return
    if row.keys().isdisjoint(columns):
        if {"state", "turns"} <= row.keys():  # the heading of an exported conversation
            return
        raise DataError(path, f"has no {columns[0]}; name the field that holds it with --text-column", line)
    if isinstance(text := cell(row, columns), dict | list):
        raise DataError(path, f"the {columns[0]} must be a string", line)
    time, replies = _time(cell(row, _TIME_COLUMNS)), _replies(row)
    speaker = _string(cell(row, _SPEAKER_COLUMNS)) or ("" if replies is None else "user")
    if not row.get("triggered"):
        yield Utterance(_string(text), speaker, time, conversation)
    yield from (Utterance(_string(reply), "agent", time, conversation) for reply in replies or ())


def _replies(row: dict[str, Any]) -> list[Any] | None:
    """What the agent said, in a turn log, a `chat --json` line or an exported turn."""
    result = row.get("result")
    replies = cell(result if isinstance(result, dict) else row, ("replies", "messages"))
    if not isinstance(replies, list):
        return None
    return [reply.get("text") if isinstance(reply, dict) else reply for reply in replies]


def _time(value: Any) -> str:
    if isinstance(value, int | float) and _FIRST_EPOCH_SECOND < value < _LAST_EPOCH_SECOND:
        return datetime.fromtimestamp(value, UTC).isoformat(timespec="seconds")
    return _string(value)


def _string(value: Any) -> str:
    return "" if value is None else str(value).strip()


def _cues(path: Path) -> Iterator[Utterance]:
    import webvtt

    text = "".join(_lines(path, 2 * MAX_CHARACTERS))  # the timings take as much room as the words
    if text.count("-->") > MAX_SENTENCES:
        raise _too_long(path)
    is_vtt = text.lstrip().startswith("WEBVTT") or plain_name(path).suffix == ".vtt"
    name = "WebVTT" if is_vtt else "SRT"
    try:
        cues = webvtt.from_string(text, format="vtt" if is_vtt else "srt")
    except webvtt.WebVTTError as error:
        raise DataError(path, f"is not valid {name} ({error}); check its first line and its times") from error
    for issue in cues.parse_issues:
        problem = f"is not a cue of {name}; it needs a line of times, start --> end, and no blank line inside"
        raise DataError(path, problem, issue.line)
    for cue in cues.captions:
        for part in filter(str.strip, _VOICE.split(_RUBY.sub("", cue.raw_text))):
            voiced = webvtt.Caption(text=part.strip().splitlines())
            if words := voiced.text.strip():
                yield Utterance(words, voiced.voice or "", cue.start.partition(".")[0])


def _with_labels(turns: list[Utterance]) -> list[Utterance]:
    """Takes `name:` for the speaker, if most turns start with a name and some name recurs."""
    labels = [None if turn.speaker else _LABEL.match(turn.text) for turn in turns]
    names = Counter(label[1] for label in labels if label)
    if 2 * names.total() <= len(turns) or len(names) == names.total():
        return turns
    labelled, speaker = [], ""
    for turn, label in zip(turns, labels, strict=True):
        speaker = label[1].strip() if label else turn.speaker or speaker
        labelled.append(turn._replace(speaker=speaker, text=turn.text[label.end() if label else 0 :]))
    return labelled


def _joined(cues: list[Utterance]) -> Iterator[Utterance]:
    """In punctuated subtitles a sentence may run over several cues. In others each cue is a sentence."""
    is_punctuated = 4 * sum(bool(_FINISHED.search(cue.text)) for cue in cues) >= len(cues)
    started = None
    for cue in cues:
        if started and started.speaker != cue.speaker:
            yield started
            started = None
        text = _unwrapped(f"{started.text}\n{cue.text}" if started else cue.text)
        started = (started or cue)._replace(text=text)
        if not is_punctuated or _FINISHED.search(cue.text) or len(text) > LONGEST_SENTENCE:
            yield started
            started = None
    if started:
        yield started


def _unwrapped(text: str) -> str:
    """A line break is a space only between Latin words."""
    lines = "\n".join(map(str.strip, text.splitlines()))
    return re.sub(r"(?<=[!-~])\n(?=[!-~])", " ", lines).replace("\n", "")
