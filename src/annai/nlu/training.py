"""Training a `Model` from examples and dictionary entries."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from annai.corpora import Entry, Example
from annai.errors import ModelError
from annai.nlu.augment import Augmenter
from annai.nlu.background import without_claimed
from annai.nlu.dictionary import Dictionary
from annai.nlu.discourse import final_predicate, is_prohibition
from annai.nlu.extractor import Extractor
from annai.nlu.features import FeatureSettings, Featurizer, lemmatized
from annai.nlu.model import Model, Rejection, Usage
from annai.nlu.parallel import meanwhile
from annai.nlu.preprocess import Utterance, preprocess

Analysed = tuple[Example, Utterance]

STEPS = (
    "Building the dictionaries",
    "Analysing the examples",
    "Counting features",
    "Fitting the SVM and the CRF",
)


@dataclass(frozen=True, kw_only=True)
class Settings:
    features: FeatureSettings = field(default_factory=FeatureSettings)
    rejection: Rejection = field(default_factory=Rejection)
    max_features: int = 80_000
    """The judge keeps this many features, by F-score."""
    augment: bool = True
    """Add copies of the examples in kana, with fillers and with other names, and babble to reject."""
    open_entities: tuple[str, ...] = ("place",)
    """Entities whose names no dictionary can list in full. Their copies also get made-up names."""
    seed: int = 0


def train(
    examples: Iterable[Example],
    entries: Iterable[Entry] = (),
    *,
    word_classes: Mapping[str, str] | None = None,
    settings: Settings | None = None,
    on_step: Callable[[str], None] = lambda step: None,
) -> Model:
    """Train a model. `on_step` is told the name of each of the `STEPS` as it starts."""
    settings = settings or Settings()
    examples = list(examples)
    if len({example.intent for example in examples}) < 2:
        raise ModelError("training needs examples of at least two intents")

    on_step(STEPS[0])
    built_dictionary = meanwhile(lambda: Dictionary.build(entries))
    from annai.nlu.judge_training import FeatureTable, fit_judge

    background = settings.rejection.background
    examples = without_claimed(examples, background)
    augmenter = Augmenter(examples, settings.open_entities, settings.seed)
    copies = [*augmenter.copies(examples, background), *augmenter.babble()] if settings.augment else []
    dictionary = built_dictionary()

    on_step(STEPS[1])
    rows = _analysed([*examples, *copies], dictionary)
    usage = _usage(rows[: len(examples)])

    def fit_extractor() -> Extractor | None:
        renamed = [augmenter.copy(example) for example in examples if example.spans and settings.augment]
        with_queries = [row for row in rows if row[0].intent in usage and usage[row[0].intent].entities]
        return Extractor.fit(with_queries + _analysed(renamed, dictionary)) if with_queries else None

    on_step(STEPS[2])
    fitted_extractor = meanwhile(fit_extractor)
    featurizer = Featurizer(settings.features, lemmatized(word_classes or {}))
    table = FeatureTable(featurizer(utterance) for _, utterance in rows)

    on_step(STEPS[3])
    intents = [example.intent for example, _ in rows]
    return Model(
        dictionary=dictionary,
        featurizer=featurizer,
        judge=fit_judge(table, intents, len(examples), settings.max_features, settings.seed),
        extractor=fitted_extractor(),
        usage=usage,
        rejection=settings.rejection,
    )


def _analysed(examples: Iterable[Example], dictionary: Dictionary) -> list[Analysed]:
    return [(example, preprocess(example.text, dictionary)) for example in examples]


def _usage(originals: Sequence[Analysed]) -> dict[str, Usage]:
    entities: dict[str, set[str]] = defaultdict(set)
    endings: dict[tuple[str, bool], set[str]] = defaultdict(set)
    for example, utterance in originals:
        entities[example.intent].update(span.entity for span in example.spans)
        endings[example.intent, is_prohibition(utterance)].add(final_predicate(utterance))
    return {
        intent: Usage(
            tuple(sorted(names)), frozenset(endings[intent, False]), frozenset(endings[intent, True])
        )
        for intent, names in entities.items()
    }
