"""A model as a folder of JSON, arrays and tries. Loading one runs no code."""

import json
import re
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from annai.model_folders import DESCRIPTION, loading, saving, write_json
from annai.nlu.dictionary import Dictionary
from annai.nlu.encoder import Encoder
from annai.nlu.entities import Tag
from annai.nlu.extractor import Extractor, Weights
from annai.nlu.features import FeatureSettings, Featurizer
from annai.nlu.judge import Judge
from annai.nlu.model import Model
from annai.nlu.rejection import Endings, Rejection
from annai.nlu.settings import NetworkSettings, Settings
from annai.nlu.shapes import Shape, Shapes
from annai.nlu.slots import Slots
from annai.nlu.traits import Traits
from annai.nlu.values import Values

FORMAT_VERSION = 1


def save(model: Model, folder: Path) -> None:
    with saving(folder) as draft:
        _write(model, draft)


def load(folder: Path) -> Model:
    with loading(folder, FORMAT_VERSION) as description:
        return _read(folder, description)


def _write(model: Model, folder: Path) -> None:
    model.dictionary.save(folder / "annai.dictionary.marisa")
    model.featurizer.traits.save(folder / "annai.traits.marisa")
    arrays = {
        "svm": model.judge.table,
        "bias": model.judge.bias,
        "network": model.judge.network,
        "encoder": model.encoder.table,
        "steps": model.encoder.steps,
        **{f"crf_{name}": array for name, array in model.extractor.weights._asdict().items()},
    }
    for name, array in arrays.items():
        np.save(folder / f"annai.{name}.npy", array, allow_pickle=False)
    description = {
        "format": FORMAT_VERSION,
        "id": model.id,
        "intents": model.judge.intents,
        "settings": asdict(model.settings),
        "regexes": [(name, regex.pattern) for name, regex in model.regexes],
        "slots": asdict(model.slots),
        "extracting": model.extractor.extracting,
        "values": asdict(model.values),
        "cuts": model.cuts,
        "endings": model.endings,
        "word_classes": model.featurizer.word_classes,
    }
    names = {"features": list(model.judge.rows), "attributes": list(model.encoder.rows)}
    write_json(folder / DESCRIPTION, description)
    write_json(folder / "annai.names.json", names)


def _read(folder: Path, description: dict[str, Any]) -> Model:
    def array(name: str) -> NDArray[Any]:
        return np.asarray(np.load(folder / f"annai.{name}.npy", mmap_mode="r", allow_pickle=False))

    names = json.loads((folder / "annai.names.json").read_text("utf-8"))
    traits = Traits.load(folder / "annai.traits.marisa")
    settings = _settings(description["settings"])
    return Model(
        id=description["id"],
        dictionary=Dictionary.load(folder / "annai.dictionary.marisa"),
        regexes=[(name, re.compile(pattern, re.IGNORECASE)) for name, pattern in description["regexes"]],
        cuts=description["cuts"],
        featurizer=Featurizer(settings.features, description["word_classes"], traits),
        encoder=Encoder(names["attributes"], array("encoder"), array("steps"), traits),
        judge=Judge(description["intents"], names["features"], array("svm"), array("bias"), array("network")),
        extractor=Extractor(
            Weights(*(array(f"crf_{name}") for name in Weights._fields)), description["extracting"]
        ),
        slots=_slots(description["slots"]),
        values=Values(**description["values"]),
        endings={intent: Endings(*words) for intent, words in description["endings"].items()},
        settings=settings,
    )


def _slots(fields: dict[str, Any]) -> Slots:
    def label(tags: list[list[Any]]) -> tuple[Tag, ...]:
        return tuple(Tag(*tag) for tag in tags)

    shapes = Shapes(
        {entity: Shape(*shape) for entity, shape in fields["shapes"]["entities"].items()},
        {
            intent: {kind: label(tags) for kind, tags in own.items()}
            for intent, own in fields["shapes"]["takers"].items()
        },
    )
    fields.update(labels=list(map(label, fields["labels"])), shapes=shapes)
    return Slots(**fields)


def _settings(fields: dict[str, Any]) -> Settings:
    def restored(own: dict[str, Any]) -> dict[str, Any]:
        return {name: tuple(value) if isinstance(value, list) else value for name, value in own.items()}

    parts = {"features": FeatureSettings, "network": NetworkSettings, "rejection": Rejection}
    return Settings(
        **restored(fields) | {name: part(**restored(fields[name])) for name, part in parts.items()}
    )
