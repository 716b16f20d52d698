"""Examples from the rows of a table, of JSON Lines or of MASSIVE."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from annai.corpora.examples import Example
from annai.corpora.files import faults_at
from annai.corpora.markup import massive_spans, parse_markup
from annai.corpora.partitions import Partition
from annai.corpora.spans import Span, label_of, span_from_json
from annai.corpora.tables import Rows, cell
from annai.errors import DataError, InputError

TEXT_COLUMNS = (
    *("text", "utterance", "発話", "utt", "markup", "sentence", "example", "phrase", "query", "question"),
    *("message", "発話文", "発話例", "発話内容", "テキスト", "例文", "文", "文章", "質問"),
)
INTENT_COLUMNS = ("intent", "意図", "インテント", "intent_name", "label_text", "label", "ラベル")
# A lookup may have these too, so they do not mark a table of examples.
_ANY_INTENT_COLUMNS = (*INTENT_COLUMNS, "category", "class", "カテゴリ", "カテゴリー", "分類")
_ENTITIES_COLUMNS = ("entities", "エンティティ")


def examples_of(path: Path, rows: Rows, partition: Partition) -> Iterator[Example]:
    """The rows as examples. Either all have an intent, or those without one label spans."""
    first_without_intent = None
    has_intents = has_spans = False
    for line, row in rows:
        with faults_at(path, line) as source:
            if not partition.holds_row(label_of(row.get("partition"), "partition")):
                continue
            example = _example(row, source)
        is_spans_only = row.get("intent", "") is None and isinstance(row.get("entities"), list)
        if not example.intent and not is_spans_only:
            first_without_intent = first_without_intent or line
        has_intents = has_intents or bool(example.intent)
        has_spans = has_spans or bool(example.spans)
        if first_without_intent and has_intents:
            problem = "the intent is missing, though other rows have one; fill it in or remove the row"
            raise DataError(path, problem, first_without_intent)
        yield example
    if first_without_intent and not has_spans:
        problem = "no row has an intent or an entity; put the intents in a column called intent"
        raise DataError(path, problem, first_without_intent)


def _example(row: dict[str, Any], source: str) -> Example:
    written = cell(row, TEXT_COLUMNS)
    if written is None:
        raise InputError("the text is missing; put the utterance in a field called text")
    text = label_of(written, "text")
    entities = cell(row, _ENTITIES_COLUMNS)
    if annotated := label_of(row.get("annot_utt"), "annot_utt"):
        spans = massive_spans(text, annotated)
    elif isinstance(entities, list) or label_of(entities, "list of entities"):
        text, spans = str(written), _spans(entities)  # offsets count the text's leading spaces
        if not spans and isinstance(entities, str):
            text = text.strip()
    else:
        text, spans = parse_markup(text)
    return Example.checked(text, spans, label_of(cell(row, _ANY_INTENT_COLUMNS), "intent"), source)


def _spans(entities: object) -> list[Span]:
    problem = 'the entities are not a JSON list; write [{"start": 0, "end": 2, "entity": "place"}]'
    try:
        listed = json.loads(entities) if isinstance(entities, str) else entities
    except (ValueError, RecursionError) as error:
        raise InputError(problem) from error
    if not isinstance(listed, list):
        raise InputError(problem)
    return [span_from_json(fields) for fields in listed]
