from dataclasses import replace

import pytest

from annai.agent import Agent, Message
from annai.nlu import Intent


class Chat:
    """One conversation. Calling it says each text, and gives the last turn."""

    def __init__(self, agent, position=None, **states):
        self.agent = agent
        self.position = position
        self.conversation = agent.start(**states)

    def __call__(self, *texts):
        for text in texts:
            turn = self.agent.turn(self.conversation, Message(text, self.position))
            self.conversation = turn.conversation
        return turn

    @property
    def state(self):
        """The first plugin's."""
        return self.conversation.states[self.agent.plugins[0].name]


class Torn:
    """A model that ranks one text as told, so that a test of a close call does not rest on the weights."""

    def __init__(self, model, text, ranking):
        self._model, self._text = model, text
        self._ranking = tuple(Intent(*pair) for pair in ranking.items())

    def __getattr__(self, name):
        return getattr(self._model, name)

    def parse(self, text, now=None):
        understanding = self._model.parse(text, now=now)
        if text != self._text:
            return understanding
        return replace(understanding, intent=self._ranking[0], ranking=self._ranking)


@pytest.fixture(scope="session")
def chat_with():
    return Chat


@pytest.fixture
def drive(agent):
    """A conversation with the car agent, which does not know where the car is."""
    return Chat(agent)


@pytest.fixture
def torn(agent):
    """Starts a conversation with a car agent that gives one text these confidences."""
    return lambda text, **ranking: Chat(Agent(Torn(agent.model, text, ranking), agent.plugins))
