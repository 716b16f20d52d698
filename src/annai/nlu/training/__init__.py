"""Fitting a model. scikit-learn and numba are imported only once training starts."""

from annai.nlu.training.pipeline import STEPS, OnStep, retrain, train

__all__ = ["STEPS", "OnStep", "retrain", "train"]
