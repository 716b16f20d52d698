"""Scoring models. The feature search is in `search`, which imports scikit-learn."""

from annai.nlu.evaluation.folds import cross_validate
from annai.nlu.evaluation.scores import Evaluation, evaluate

__all__ = ["Evaluation", "cross_validate", "evaluate"]
