"""Running logged conversations through the runtime, and what can be learned from them."""

from annai.agent.replay.changes import is_regression
from annai.agent.replay.subject import Source
from annai.agent.replay.summary import Outputs, replay

__all__ = ["Outputs", "Source", "is_regression", "replay"]
