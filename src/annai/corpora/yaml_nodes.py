"""YAML as nodes, which know their line and leave every scalar a string."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import yaml

from annai.errors import DataError

_MAX_DEPTH = 64
_MAX_ALIASED_LENGTH = 1_000_000
_LOADER = yaml.CBaseLoader if yaml.__with_libyaml__ else yaml.BaseLoader
_CONSTANTS = {"": None, "~": None, "null": None, "true": True, "false": False}
_INTEGER = re.compile(r"[-+]?[0-9]{1,18}")
_FLOAT = re.compile(r"[-+]?(?:[0-9]+\.[0-9]*|\.[0-9]+|[0-9]+(?=[eE]))(?:[eE][-+]?[0-9]+)?")


def compose(path: Path, text: str) -> list[yaml.Node]:
    """The root of each document."""
    try:
        _check_limits(path, yaml.parse(text, _LOADER))
        return list(yaml.compose_all(text, _LOADER))
    except yaml.MarkedYAMLError as error:
        problem = f"is not valid YAML ({error.problem}); indent with spaces, and put | after examples:"
        raise DataError(path, problem, error.problem_mark.line + 1 if error.problem_mark else None) from error
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, text.find(chr(error.character))) + 1
        raise DataError(
            path, f"holds the control character U+{error.character:04X}; remove it", line
        ) from error


def line_of(node: yaml.Node) -> int:
    return int(node.start_mark.line) + 1


def fields_of(path: Path, node: yaml.Node) -> dict[str, yaml.Node]:
    """A mapping's values under their keys in lower case; nothing for any other node."""
    fields = {}
    for key, value in node.value if isinstance(node, yaml.MappingNode) else ():
        name = text_of(path, key).lower()
        if name in fields:
            problem = f"the key {name} is given twice; merge the two, or start a new item with -"
            raise DataError(path, problem, line_of(key))
        fields[name] = value
    return fields


def text_of(path: Path, node: yaml.Node) -> str:
    if not isinstance(node, yaml.ScalarNode):
        raise DataError(path, "a list or mapping stands where text belongs; put it in quotes", line_of(node))
    return str(node.value).strip()


def value_of(path: Path, node: yaml.Node) -> Any:
    """Typed as in YAML 1.2, which Rasa reads: yes, no, on and 19:00 are text."""
    if isinstance(node, yaml.SequenceNode):
        return [value_of(path, item) for item in node.value]
    if isinstance(node, yaml.MappingNode):
        fields: dict[str, Any] = {}
        for key, value in node.value:
            if (name := text_of(path, key)) in fields:
                raise DataError(path, f"the key {name} is given twice; merge the two", line_of(key))
            fields[name] = value_of(path, value)
        merged = fields.pop("<<", [])
        for defaults in merged if isinstance(merged, list) else [merged]:
            fields = {**defaults, **fields} if isinstance(defaults, dict) else fields
        return fields
    text = node.value
    if isinstance(node, yaml.ScalarNode) and node.style:
        return text
    if _INTEGER.fullmatch(text):
        return int(text)
    return float(text) if _FLOAT.fullmatch(text) else _CONSTANTS.get(text.lower(), text)


def line_at(root: yaml.Node, steps: Iterable[str | int]) -> int:
    """The line that these keys and indices lead to. A step that leads nowhere is passed over."""
    node, line = root, line_of(root)
    for step in steps:
        if isinstance(node, yaml.SequenceNode) and isinstance(step, int) and step < len(node.value):
            node = node.value[step]
            line = line_of(node)
        elif isinstance(node, yaml.MappingNode):
            for key, value in node.value:
                if key.value == step:
                    node, line = value, line_of(key)
    return line


def _check_limits(path: Path, events: Iterable[yaml.Event]) -> None:
    """Runs before composing, which recurses in C and shares what aliases repeat."""
    length = aliased = 0
    anchored: dict[str | None, int] = {}
    unclosed: list[tuple[str | None, int]] = []
    for event in events:
        length += 1
        if isinstance(event, yaml.ScalarEvent):
            anchored[event.anchor] = len(event.value)
            length += len(event.value)
        elif isinstance(event, yaml.CollectionStartEvent):
            unclosed.append((event.anchor, length))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = unclosed.pop()
            anchored[anchor] = length - start
        elif isinstance(event, yaml.AliasEvent):
            is_endless = any(anchor == event.anchor for anchor, _ in unclosed)
            aliased += _MAX_ALIASED_LENGTH + 1 if is_endless else anchored.get(event.anchor, 0)
            length += anchored.get(event.anchor, 0)
        line = event.start_mark.line + 1 if event.start_mark else None
        if len(unclosed) > _MAX_DEPTH:
            raise DataError(path, f"is nested more than {_MAX_DEPTH} levels deep; flatten it", line)
        if aliased > _MAX_ALIASED_LENGTH:
            problem = f"its aliases repeat over {_MAX_ALIASED_LENGTH:,} characters; write the data out"
            raise DataError(path, problem, line)
