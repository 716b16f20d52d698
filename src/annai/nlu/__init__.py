"""Language understanding: text in, intent and entities out."""

from annai.nlu.features import FeatureSettings
from annai.nlu.model import MAX_TEXT_LENGTH, Model
from annai.nlu.rejection import Rejection
from annai.nlu.settings import NetworkSettings, Settings
from annai.nlu.training import train
from annai.nlu.understanding import FALLBACK, Entity, Intent, Understanding

__all__ = [
    "FALLBACK",
    "MAX_TEXT_LENGTH",
    "Entity",
    "FeatureSettings",
    "Intent",
    "Model",
    "NetworkSettings",
    "Rejection",
    "Settings",
    "Understanding",
    "train",
]
