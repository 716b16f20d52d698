"""Language understanding: text in, intent and entities out."""

from annai.nlu.evaluation import Evaluation, cross_validate, evaluate
from annai.nlu.features import FeatureSettings
from annai.nlu.model import MAX_TEXT_LENGTH, Model
from annai.nlu.rejection import Rejection
from annai.nlu.settings import PUBLISHED, NetworkSettings, Settings
from annai.nlu.training import retrain, train
from annai.nlu.understanding import FALLBACK, Entity, Intent, Understanding

__all__ = [
    "FALLBACK",
    "MAX_TEXT_LENGTH",
    "PUBLISHED",
    "Entity",
    "Evaluation",
    "FeatureSettings",
    "Intent",
    "Model",
    "NetworkSettings",
    "Rejection",
    "Settings",
    "Understanding",
    "cross_validate",
    "evaluate",
    "retrain",
    "train",
]
