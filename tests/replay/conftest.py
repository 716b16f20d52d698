import json

import pytest

from annai import nlu
from annai.agent.replay import Source, replay


@pytest.fixture
def write_log(tmp_path):
    """Saves rows as JSON Lines, or text or bytes as they are."""

    def write(content, name="log.jsonl"):
        if isinstance(content, list):
            content = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in content)
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture(scope="session")
def car(agent):
    return Source()


@pytest.fixture
def replayed(write_log, car):
    """The summary of a log that goes through the car agent."""
    return lambda content, name="log.jsonl", **options: replay(write_log(content, name), car, **options)


@pytest.fixture(scope="session")
def small_model(model, tmp_path_factory):
    model.save(folder := tmp_path_factory.mktemp("small") / "model")
    return folder


@pytest.fixture(scope="session")
def model_without_lights(examples, entries, tmp_path_factory):
    kept = [example for example in examples if example.intent != "lights"]
    nlu.train(kept, entries).save(folder := tmp_path_factory.mktemp("smaller") / "model")
    return folder
