import json
import shutil
from pathlib import Path

import orjson
import pytest

from annai.agent import Message, load_agent

EXAMPLE = Path(__file__).parents[2] / "examples" / "travel"


class Talk:
    """One conversation, which goes through JSON after every turn. Calling it gives the last replies."""

    def __init__(self, agent):
        self.agent, self.conversation = agent, agent.start()

    def __call__(self, *texts, **fields):
        for text in texts:
            self.turn = self.agent.turn(self.conversation, Message(text, **fields))
            restored = self.agent.restore(orjson.loads(orjson.dumps(self.agent.dump(self.turn.conversation))))
            self.conversation = self.turn.conversation._replace(tracker=restored.tracker)
        return list(self.turn.replies)

    @property
    def slots(self):
        return self.conversation.state_as_json()["slots"]


@pytest.fixture(scope="session")
def travel_agent():
    return load_agent(EXAMPLE)


@pytest.fixture(scope="session")
def talk_with():
    return Talk


@pytest.fixture
def travel(travel_agent):
    return Talk(travel_agent)


@pytest.fixture(scope="session")
def travel_model(travel_agent, tmp_path_factory):
    travel_agent.model.save(folder := tmp_path_factory.mktemp("travel") / "model")
    return folder


@pytest.fixture
def project(tmp_path, travel_model):
    """Loads a copy of the example with these files added or replaced. Nothing is trained."""

    def load(files, **options):
        folder = tmp_path / "project"
        shutil.copytree(EXAMPLE, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("__pycache__"))
        for name, content in files.items():
            (folder / name).parent.mkdir(exist_ok=True)
            text = content if isinstance(content, str | bytes) else json.dumps(content, indent=1)
            (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return Talk(load_agent(folder, **{"model": travel_model} | options))

    load.folder = tmp_path / "project"
    return load
