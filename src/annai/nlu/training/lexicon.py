"""What a model knows about words before it sees an example."""

from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

from annai.corpora import Dataset, Entry
from annai.nlu.dictionary import Dictionary
from annai.nlu.settings import Settings
from annai.nlu.synonyms import synonym_entries
from annai.nlu.training.parallel import meanwhile
from annai.nlu.traits import Traits, thesaurus_traits


class Lexicon(NamedTuple):
    dictionary: Dictionary
    traits: Traits

    @classmethod
    def build(cls, dataset: Dataset, settings: Settings, entries: Iterable[Entry] = ()) -> "Lexicon":
        dictionary = meanwhile(
            lambda: Dictionary.build(chain(dataset.entries, entries, synonym_entries(dataset)))
        )
        import annai.nlu.training.svm  # noqa: F401 - slow to import, so it is done while a core builds the trie

        traits = list(thesaurus_traits()) if settings.thesaurus else []
        if settings.vectors:
            from annai.nlu.training.vectors import vector_traits

            traits += vector_traits(settings.vectors, settings.seed)
        built = Traits.build(traits)
        return cls(dictionary(), built)
