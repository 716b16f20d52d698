"""Rasa's YAML files, checked against a schema, with faults and notes that name their line."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, TypeVar

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator

from annai.agent.conversation import Json
from annai.corpora.files import read_text
from annai.corpora.yaml_nodes import compose, line_at, value_of
from annai.errors import DataError

Steps = tuple[str | int, ...]
Names = Annotated[list[str], BeforeValidator(lambda value: value if isinstance(value, list) else [value])]
"""One name, or a list."""

_VARIABLE = re.compile(r"\$\{(\w+)\}")


class Section(BaseModel):
    """A mapping in a file. Keys that it does not declare are kept, to be listed."""

    model_config = ConfigDict(extra="allow", coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, fields: Any) -> Any:
        """A key with nothing after it takes its default, unless that is what None means."""
        if not isinstance(fields, dict):
            return {} if fields is None else fields
        declared = cls.model_fields
        return {
            name: value
            for name, value in fields.items()
            if value is not None or name not in declared or declared[name].default is None
        }


S = TypeVar("S", bound=Section)


@dataclass
class Document:
    path: Path
    data: Json
    root: yaml.Node | None
    notes: list[str]
    """Shared by all the documents of a project."""

    @classmethod
    def read(cls, path: Path, notes: list[str]) -> "Document":
        """A missing file is an empty one."""
        root = next(iter(compose(path, read_text(path))), None) if path.exists() else None
        data = (root and value_of(path, root)) or {}
        if not isinstance(data, dict):
            raise DataError(path, "is not a mapping; start with keys such as version:", 1)
        return cls(path, data, root, notes)

    def parse(self, schema: type[S], value: object, *steps: str | int) -> S:
        """The value at these steps."""
        try:
            section = schema.model_validate(value)
        except ValidationError as error:
            fault = max(error.errors(), key=lambda each: len(each["loc"]))
            where = (*steps, *fault["loc"])
            name = ".".join(step for step in where if isinstance(step, str))
            raise self.fault(f"{name}: {fault['msg']}", *where) from None
        self._note_unknown(section, steps)
        return section

    def expanded(self, key: str) -> Any:
        """A key's value, with each ${NAME} taken from the environment."""

        def variable(found: re.Match[str]) -> str:
            if found[1] not in os.environ:
                raise self.fault(f"the environment variable {found[1]} is not set; set it", key)
            return os.environ[found[1]]

        def expand(value: object) -> Any:
            if isinstance(value, dict):
                return {name: expand(part) for name, part in value.items()}
            return _VARIABLE.sub(variable, value) if isinstance(value, str) else value

        return expand(self.data.get(key))

    def note(self, text: str, *steps: str | int) -> None:
        self.notes.append(str(self.fault(text, *steps)))

    def fault(self, problem: str, *steps: str | int) -> DataError:
        return DataError(self.path, problem, line_at(self.root, steps) if self.root and steps else None)

    def _note_unknown(self, value: object, steps: Steps) -> None:
        if isinstance(value, Section):
            for key in value.model_extra or ():
                self.note(f"the key {key} has no effect", *steps, key)
            value = vars(value)
        parts = (
            value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
        )
        for step, part in parts:
            self._note_unknown(part, (*steps, step))


def yaml_file(folder: Path, stem: str) -> Path:
    return path if (path := folder / f"{stem}.yaml").exists() else folder / f"{stem}.yml"
