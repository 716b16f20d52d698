"""The choices that training takes."""

from dataclasses import dataclass, field
from pathlib import Path

from annai.nlu.features import FeatureSettings
from annai.nlu.rejection import Rejection


@dataclass(frozen=True, kw_only=True)
class NetworkSettings:
    intent_units: int = 64
    """The width of each network that judges beside the SVM. With 0 there is none."""
    span_units: int = 48
    """The width of each of the CRF's networks."""
    members: int = 2
    """How many of each kind are trained, from different seeds, and averaged."""
    epochs: int = 7
    """Passes over the examples. A small set gets more."""


@dataclass(frozen=True, kw_only=True)
class Settings:
    features: FeatureSettings = field(default_factory=FeatureSettings)
    network: NetworkSettings = field(default_factory=NetworkSettings)
    rejection: Rejection = field(default_factory=Rejection)
    max_features: int = 80_000
    """The SVM keeps this many features, by F-score."""
    cost: float = 1.0
    """The SVM's penalty for an example on the wrong side."""
    bayes: float = 0.1
    """The weight of naive Bayes, whose log-probabilities are added to the SVM's weights."""
    thesaurus: bool = True
    """Use the bundled classes of everyday words."""
    vectors: Path | None = None
    """A file of word vectors that gensim can read."""
    measures: bool = False
    """Report dates, times, numbers and quantities as entities even where no example labels them."""
    noise: bool = False
    """Add copies of the examples as a speech recogniser might print them: in kana, with fillers."""
    open_entities: tuple[str, ...] = ()
    """Entities whose names no dictionary can list in full. Their examples get copies with made-up names."""
    seed: int = 0


PUBLISHED = Settings(
    features=FeatureSettings(decay=0.9, names=False, classes=False, characters=False, discourse=False),
    network=NetworkSettings(intent_units=0),
    rejection=Rejection(threshold=0, caution=0),
    bayes=0,
    thesaurus=False,
)
"""The task judge as it was published: word features alone, an SVM alone, and no rejection."""
