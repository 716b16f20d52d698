"""Training a `Model` from examples and dictionary entries."""

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from annai.corpora import Dataset, Entry, Example
from annai.errors import InputError, ModelError
from annai.nlu.cuts import Cuts, cut, learn_cuts
from annai.nlu.encoder import Encoder
from annai.nlu.extractor import Extractor
from annai.nlu.features import Featurizer, lemmatized
from annai.nlu.model import Model
from annai.nlu.preprocess import Utterance, preprocess
from annai.nlu.rejection import OUT_OF_SCOPE, learn_endings
from annai.nlu.settings import Settings
from annai.nlu.slots import Slots
from annai.nlu.training.augment import FEW_EXAMPLES, Augmenter
from annai.nlu.training.background import without_claimed
from annai.nlu.training.decoys import decoys
from annai.nlu.training.lexicon import Lexicon
from annai.nlu.training.parallel import meanwhile, without_collection
from annai.nlu.traits import Traits
from annai.nlu.understanding import FALLBACK
from annai.nlu.values import Values

if TYPE_CHECKING:
    from annai.nlu.training.networks import Fitted

Analysed = tuple[Example, Utterance]
OnStep = Callable[[str], None]

STEPS = (
    "Building the dictionaries",
    "Analysing the examples",
    "Counting features",
    "Fitting the SVM and the CRF",
)


def train(
    data: Dataset | Iterable[Example],
    entries: Iterable[Entry] = (),
    *,
    word_classes: Mapping[str, str] | None = None,
    settings: Settings | None = None,
    on_step: OnStep = lambda step: None,
) -> Model:
    """Train a model. `on_step` is told the name of each of the `STEPS` as it starts."""
    dataset, settings = Dataset.of(data), settings or Settings()
    dataset = replace(dataset, word_classes={**dataset.word_classes, **(word_classes or {})})
    check_trainable(dataset.examples)
    on_step(STEPS[0])
    return fit(dataset, Lexicon.build(dataset, settings, entries), settings, on_step)


def retrain(model: Model, data: Dataset | Iterable[Example], on_step: OnStep = lambda step: None) -> Model:
    """A new model from these examples, with the old one's settings, lookups, regexes and word vectors."""
    dataset = Dataset.of(data)
    regexes: dict[str, list[str]] = {}
    for name, regex in model.regexes:
        regexes.setdefault(name, []).append(regex.pattern)
    dataset = replace(
        dataset,
        synonyms={**model.values.synonyms[""], **dataset.synonyms},
        regexes=regexes | dataset.regexes,
        word_classes=dataset.word_classes or dict(model.featurizer.word_classes),
    )
    check_trainable(dataset.examples)
    return fit(dataset, Lexicon(model.dictionary, model.featurizer.traits), model.settings, on_step)


@without_collection()
def fit(dataset: Dataset, lexicon: Lexicon, settings: Settings, on_step: OnStep = lambda step: None) -> Model:
    from annai.nlu.training.svm import FeatureTable, fit_judge

    on_step(STEPS[1])
    dictionary, traits = lexicon
    originals = without_claimed(dataset.examples, settings.rejection.background)
    augmenter = Augmenter(originals, settings.open_entities, settings.seed)
    named = {example.intent for example in originals}
    background = tuple(
        dict.fromkeys([*settings.rejection.background, *sorted(named.intersection(OUT_OF_SCOPE))])
    )
    if settings.thesaurus and not background:
        originals += list(decoys(originals, settings.seed))
    originals += augmenter.babble()
    sizes = Counter(example.intent for example in originals)
    intents = sorted(sizes.keys() - {""})
    copies = list(augmenter.copies(originals, background, noise=settings.noise))
    regexes = entity_regexes(dataset)
    rows = [(example, preprocess(example.text, dictionary, regexes)) for example in originals + copies]
    given = rows[: len(originals)]
    slots, cuts = Slots.learn(given, measures=settings.measures), learn_cuts(given)
    # An intent with few examples may take entities that none of them happens to hold.
    extracting = [
        bool(slots.labels)
        and (name in slots.entities or sizes[name] < FEW_EXAMPLES or (name == FALLBACK and "" in sizes))
        for name in intents
    ]

    on_step(STEPS[2])
    fitted_networks = meanwhile(
        lambda: _fit_networks(rows, intents, extracting, slots, cuts, traits, settings)
    )
    featurizer = Featurizer(settings.features, lemmatized(dataset.word_classes), traits)
    judged = [(example.intent, utterance) for example, utterance in rows if example.intent]
    table = FeatureTable(featurizer(utterance) for _, utterance in judged)
    values = Values.learn(originals, dataset.synonyms, built_in=settings.measures)
    endings = learn_endings(given)

    on_step(STEPS[3])
    with_network = fit_judge(table, [intent for intent, _ in judged], len(originals) - sizes[""], settings)
    fitted = fitted_networks()
    judge = with_network(fitted.intent_output)
    # The vectors live on as traits, and their path is private to this computer.
    settings = replace(settings, rejection=replace(settings.rejection, background=background), vectors=None)
    digest = hashlib.sha256(repr((intents, settings, values, slots, regexes)).encode())
    for part in (judge.table.data, fitted.table.data, dictionary.to_bytes()):
        digest.update(part)
    return Model(
        id=digest.hexdigest()[:12],
        settings=settings,
        dictionary=dictionary,
        regexes=regexes,
        cuts=cuts,
        featurizer=featurizer,
        encoder=Encoder(fitted.attributes, fitted.table, fitted.steps, traits),
        judge=judge,
        extractor=Extractor(fitted.span_weights, extracting),
        slots=slots,
        values=values,
        endings=endings,
    )


def entity_regexes(dataset: Dataset) -> list[tuple[str, re.Pattern[str]]]:
    """Rasa also names regexes after intents, as hints to its classifier. Those match no entity."""
    intents = {example.intent for example in dataset.examples}
    return [
        (name, re.compile(pattern, re.IGNORECASE))
        for name, patterns in dataset.regexes.items()
        for pattern in patterns
        if name not in intents
    ]


def check_trainable(examples: Sequence[Example]) -> None:
    if len({example.intent for example in examples} - {""}) < 2 and not any(each.spans for each in examples):
        raise ModelError("training needs examples of at least two intents, or with labelled spans")
    for example in examples:
        try:
            Example.checked(example.text, list(example.spans), example.intent)
        except InputError as error:
            raise InputError(f"the example {example.text[:40]!r}: {error}") from error


def _fit_networks(
    rows: Sequence[Analysed],
    intents: Sequence[str],
    extracting: Sequence[bool],
    slots: Slots,
    cuts: Cuts,
    traits: Traits,
    settings: Settings,
) -> "Fitted":
    from annai.nlu.training.networks import Labelled, fit_networks

    indices = {intent: index for index, intent in enumerate(intents)}
    labelled = []
    for example, utterance in rows:
        intent = indices[example.intent or FALLBACK]
        if utterance.tokens and (settings.network.intent_units or extracting[intent]):
            pieces = cut(utterance, cuts)
            spans = list(slots.found_in(example, pieces))
            labelled.append(Labelled(pieces, intent, spans, bool(example.intent), extracting[intent]))
    return fit_networks(labelled, len(intents), len(slots.labels), traits, settings)
