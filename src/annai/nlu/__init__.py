"""Language understanding: text in, intent and entities out."""

from annai.nlu.features import FeatureSettings
from annai.nlu.model import MAX_TEXT_LENGTH, Model, Rejection
from annai.nlu.training import Settings, train
from annai.nlu.understanding import FALLBACK, Entity, Intent, Understanding

__all__ = [
    "FALLBACK",
    "MAX_TEXT_LENGTH",
    "Entity",
    "FeatureSettings",
    "Intent",
    "Model",
    "Rejection",
    "Settings",
    "Understanding",
    "train",
]
