"""The `nlu` section of Rasa's YAML training data."""

import re
from collections.abc import Iterator
from pathlib import Path

from yaml import MappingNode, Node, ScalarNode, SequenceNode

from annai.corpora.dataset import Dataset
from annai.corpora.entries import Entry
from annai.corpora.examples import Example
from annai.corpora.files import faults_at, read_text
from annai.corpora.markup import parse_markup
from annai.corpora.yaml_nodes import compose, fields_of, line_of, text_of
from annai.errors import DataError, InputError

_KINDS = ("intent", "synonym", "regex", "lookup")
_ITEM = re.compile(rf"(?m)^ *- +(?:{'|'.join(_KINDS)}):.*\n *examples:")


def add_rasa_yaml(dataset: Dataset, path: Path) -> None:
    """Add what the file holds under `nlu`. Stories, rules, a domain or a config add nothing."""
    text = read_text(path)
    roots = [fields_of(path, root) for root in compose(path, text)]
    sections = [root["nlu"] for root in roots if "nlu" in root]
    if not sections and (stray := _ITEM.search(text)):
        line = text.count("\n", 0, stray.start()) + 1
        raise DataError(path, "the examples are not under the top-level key nlu:; put them there", line)
    for section in sections:
        if section.value and not isinstance(section, SequenceNode):
            raise DataError(path, "nlu is not a list; start each item with -", line_of(section))
        for item in section.value:
            _add_item(dataset, path, item)


def _add_item(dataset: Dataset, path: Path, item: Node) -> None:
    fields = fields_of(path, item)
    kinds = [kind for kind in _KINDS if kind in fields]
    if len(kinds) != 1:
        problem = f"an item needs exactly one of the keys {', '.join(_KINDS)}; check its spelling and indent"
        raise DataError(path, problem, line_of(item))
    kind = kinds[0]
    if not (name := text_of(path, fields[kind])):
        raise DataError(path, f"the {kind} has no name; give it one", line_of(item))
    if unknown := sorted(fields.keys() - {kind, "examples", "metadata"}):
        problem = f"the key {unknown[0]} is unknown; an item has {kind}, examples and metadata"
        raise DataError(path, problem, line_of(fields[unknown[0]]))
    for line, text in _listed(path, fields["examples"]) if "examples" in fields else ():
        with faults_at(path, line) as source:
            if not text:
                raise InputError("the text is empty; fill it in or remove the line")
            if kind == "intent":
                dataset.examples.append(Example.checked(*parse_markup(text), name, source))
            elif kind == "synonym":
                dataset.add_synonym(text, name)
            elif kind == "regex":
                dataset.add_regex(name, text)
            else:
                dataset.entries.append(Entry(name, text))


def _listed(path: Path, examples: Node) -> Iterator[tuple[int, str]]:
    """Each example with its line."""
    if isinstance(examples, ScalarNode):
        yield from _block_lines(path, examples)
    elif isinstance(examples, SequenceNode):
        for example in examples.value:
            node = fields_of(path, example).get("text") if isinstance(example, MappingNode) else example
            if node is None:
                problem = "the example has no key text; add it, or put | after examples:"
                raise DataError(path, problem, line_of(example))
            yield _first_line(node), text_of(path, node)
    else:
        raise DataError(path, "the examples are not a list; start each with -", line_of(examples))


def _block_lines(path: Path, block: ScalarNode) -> Iterator[tuple[int, str]]:
    if block.style == ">":
        raise DataError(path, "> joins the examples into one line; write | instead", line_of(block))
    for index, written in enumerate(block.value.split("\n")):
        line = _first_line(block) + (index if block.style == "|" else 0)
        text = written.strip()
        if text.startswith("-"):
            yield line, text[1:].strip()
        elif text and not text.startswith("#"):
            raise DataError(path, "the example does not start with -; put - and a space before it", line)


def _first_line(node: Node) -> int:
    """A block's text starts on the line after its | or >."""
    return line_of(node) + (isinstance(node, ScalarNode) and node.style in ("|", ">"))
