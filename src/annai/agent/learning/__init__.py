"""Learning in service: accepted examples go into the model, unless that makes it worse."""

from annai.agent.learning.learners import AgentLearner, Learner, ModelLearner
from annai.agent.learning.rounds import Lesson, Undone, learn, undo

__all__ = ["AgentLearner", "Learner", "Lesson", "ModelLearner", "Undone", "learn", "undo"]
