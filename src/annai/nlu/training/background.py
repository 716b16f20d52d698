"""Making room for a new intent among the examples of everything else."""

from collections import Counter
from collections.abc import Container, Sequence

from annai.corpora import Example
from annai.nlu.morphemes import morphemes
from annai.nlu.normalize import normalize
from annai.nlu.training.augment import FEW_EXAMPLES

_KEY_WORD_SHARE = 0.3
_KEY_WORD_RARITY = 0.005


def without_claimed(examples: Sequence[Example], background: Container[str]) -> list[Example]:
    """Drop the background examples that hold a key word of an intent with few examples.

    A weather plugin with ten examples would otherwise lose to hundreds that call weather unsupported.
    A key word is a noun that is frequent in that intent and rare in the large ones.
    """
    sizes = Counter(example.intent for example in examples)
    foreground = [example for example in examples if example.intent not in background]
    large = [example.text for example in foreground if sizes[example.intent] >= FEW_EXAMPLES]
    uses = Counter(
        (example.intent, noun)
        for example in foreground
        if sizes[example.intent] < FEW_EXAMPLES
        for noun in _nouns(example.text)
    )
    claimed = {
        noun
        for (intent, noun), count in uses.items()
        if count >= max(2, _KEY_WORD_SHARE * sizes[intent])
        and sum(noun in text for text in large) <= _KEY_WORD_RARITY * len(large)
    }
    return [
        example
        for example in examples
        if example.intent not in background or not claimed or claimed.isdisjoint(_nouns(example.text))
    ]


def _nouns(text: str) -> set[str]:
    return {word.surface for word in morphemes(normalize(text).text) if word.kind == "普通名詞"}
