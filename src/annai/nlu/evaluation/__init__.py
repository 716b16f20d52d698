"""Scoring models, cross-validation, and the search for the task judge's settings."""

from annai.nlu.evaluation.scores import Evaluation, evaluate

__all__ = ["Evaluation", "evaluate"]
