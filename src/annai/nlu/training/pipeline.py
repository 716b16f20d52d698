"""Training a `Model` from examples and dictionary entries."""

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING

from annai.corpora import Dataset, Entry, Example
from annai.errors import ModelError
from annai.nlu.cuts import Cuts, cut, learn_cuts
from annai.nlu.dictionary import Dictionary
from annai.nlu.encoder import Encoder
from annai.nlu.extractor import Extractor
from annai.nlu.features import Featurizer, lemmatized
from annai.nlu.model import Model
from annai.nlu.normalize import key_of
from annai.nlu.preprocess import Utterance, preprocess
from annai.nlu.rejection import OUT_OF_SCOPE, learn_endings
from annai.nlu.settings import Settings
from annai.nlu.slots import Slots
from annai.nlu.training.augment import FEW_EXAMPLES, Augmenter
from annai.nlu.training.background import without_claimed
from annai.nlu.training.parallel import meanwhile
from annai.nlu.traits import Traits, thesaurus_traits
from annai.nlu.understanding import FALLBACK
from annai.nlu.values import Values

if TYPE_CHECKING:
    from annai.nlu.training.networks import Fitted

Analysed = tuple[Example, Utterance]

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
    on_step: Callable[[str], None] = lambda step: None,
) -> Model:
    """Train a model. `on_step` is told the name of each of the `STEPS` as it starts."""
    dataset = data if isinstance(data, Dataset) else Dataset(list(data))
    settings = settings or Settings()
    named = {example.intent for example in dataset.examples} - {""}
    if len(named) < 2 and not any(example.spans for example in dataset.examples):
        raise ModelError("training needs examples of at least two intents, or with labelled spans")
    background = (*settings.rejection.background, *sorted(named.intersection(OUT_OF_SCOPE)))

    on_step(STEPS[0])
    built_dictionary = meanwhile(
        lambda: Dictionary.build(chain(dataset.entries, entries, _synonym_entries(dataset)))
    )
    from annai.nlu.training.svm import FeatureTable, fit_judge

    traits = traits_for(settings)
    originals = without_claimed(dataset.examples, settings.rejection.background)
    augmenter = Augmenter(originals, settings.open_entities, settings.seed)
    originals += augmenter.babble()
    copies = list(augmenter.copies(originals, background, noise=settings.noise))
    dictionary = built_dictionary()

    on_step(STEPS[1])
    regexes = [
        (name, re.compile(pattern, re.IGNORECASE))
        for name, patterns in dataset.regexes.items()
        for pattern in patterns
        if name not in named
    ]
    rows = [(example, preprocess(example.text, dictionary, regexes)) for example in originals + copies]
    given = rows[: len(originals)]
    slots, cuts = Slots.learn(given, measures=settings.measures), learn_cuts(given)
    sizes = Counter(example.intent for example in originals)
    intents = sorted(sizes.keys() - {""})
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
    featurizer = Featurizer(
        settings.features, lemmatized({**dataset.word_classes, **(word_classes or {})}), traits
    )
    judged = [(example.intent, utterance) for example, utterance in rows if example.intent]
    table = FeatureTable(featurizer(utterance) for _, utterance in judged)
    values = Values.learn(originals, dataset.synonyms, built_in=settings.measures)
    endings = learn_endings(given)

    on_step(STEPS[3])
    with_network = fit_judge(table, [intent for intent, _ in judged], len(originals) - sizes[""], settings)
    fitted = fitted_networks()
    judge = with_network(fitted.intent_output)
    digest = hashlib.sha256(repr((settings.rejection, values, slots, regexes)).encode())
    for part in (judge.table.data, fitted.table.data, dictionary.to_bytes()):
        digest.update(part)
    return Model(
        id=digest.hexdigest()[:12],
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
        rejection=replace(settings.rejection, background=tuple(dict.fromkeys(background))),
    )


def traits_for(settings: Settings) -> Traits:
    traits = list(thesaurus_traits()) if settings.thesaurus else []
    if settings.vectors:
        from annai.nlu.training.vectors import vector_traits

        traits += vector_traits(settings.vectors, settings.seed)
    return Traits.build(traits)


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


def _synonym_entries(dataset: Dataset) -> Iterator[Entry]:
    """A synonym is a name for each entity that its value, or another of its spellings, is a name for."""
    if not dataset.synonyms:
        return
    values = {
        key_of(name): value for spelling, value in dataset.synonyms.items() for name in (value, spelling)
    }
    names = chain(
        ((entry.category, entry.name) for entry in dataset.entries),
        (
            (span.entity, span.value or example.text[span.start : span.end])
            for example in dataset.examples
            for span in example.spans
        ),
    )
    categories: dict[str, dict[str, None]] = {value: {} for value in values.values()}
    for category, name in names:
        if value := values.get(key_of(name)):
            categories[value][category] = None
    for spelling, value in dataset.synonyms.items():
        # A value such as "2" or "yes" is a code, which users say with other meanings.
        for name in (spelling,) if value.isascii() else (spelling, value):
            yield from (Entry(category, name) for category in categories[value])
