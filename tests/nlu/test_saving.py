import json
import shutil

import numpy as np
import pytest

from annai import nlu
from annai.errors import ModelError

TEXTS = ["明日の札幌の天気", "関空へ行く", "タイマーをさんぷん", "ぬぽげらむ", "予約しないで"]


@pytest.fixture
def saved(model, tmp_path):
    model.save(tmp_path / "model")
    return tmp_path / "model"


def parses(model):
    return [model.parse(text) for text in TEXTS]


def test_a_loaded_model_parses_as_the_trained_one(model, saved):
    assert parses(nlu.Model.load(saved)) == parses(model)


def test_training_again_gives_the_same_model(model, examples, entries):
    assert parses(nlu.train(examples, entries)) == parses(model)


def test_saving_replaces_a_model_and_leaves_nothing_beside_it(model, saved):
    (saved / "annai.stale.npy").touch()
    model.save(saved)
    assert not (saved / "annai.stale.npy").exists()
    assert list(saved.parent.iterdir()) == [saved]
    assert parses(nlu.Model.load(saved)) == parses(model)


def test_saving_spares_a_folder_of_other_files(model, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(ModelError, match="something other than a model"):
        model.save(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


def test_a_folder_without_a_model_is_named(tmp_path):
    with pytest.raises(ModelError, match="not a model") as refusal:
        nlu.Model.load(tmp_path)
    assert str(tmp_path) in str(refusal.value)


@pytest.mark.parametrize(
    "damage",
    [
        pytest.param(lambda path: path.unlink(), id="missing"),
        pytest.param(lambda path: path.write_bytes(b""), id="empty"),
        pytest.param(lambda path: path.write_bytes(path.read_bytes()[: path.stat().st_size // 2]), id="cut"),
        pytest.param(lambda path: path.write_bytes(b"\xff" * 500), id="overwritten"),
    ],
)
def test_damage_to_any_file_is_refused(saved, tmp_path, damage):
    files = [path.relative_to(saved) for path in saved.rglob("*") if path.is_file() and path.stat().st_size]
    assert files
    for number, file in enumerate(files):
        copy = shutil.copytree(saved, tmp_path / f"copy{number}")
        damage(copy / file)
        with pytest.raises(ModelError):
            nlu.Model.load(copy)


def test_a_pickled_array_is_refused(saved):
    arrays = list(saved.rglob("*.npy"))
    assert arrays
    for path in arrays:
        np.save(path, np.load(path).astype(object), allow_pickle=True)
    with pytest.raises(ModelError):
        nlu.Model.load(saved)


def test_a_newer_format_asks_for_an_upgrade(saved):
    for path in saved.glob("*.json"):
        fields = json.loads(path.read_bytes())
        if "format" in fields:
            path.write_text(json.dumps(fields | {"format": 999}))
    with pytest.raises(ModelError, match=r"format 999.*upgrade"):
        nlu.Model.load(saved)
