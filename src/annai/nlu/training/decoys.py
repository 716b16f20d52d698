"""Requests about other things, made from the examples, for data that has none of its own.

Without them 天気を教えて goes to whichever intent says を教えて most.
"""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence

from annai.corpora import Example
from annai.corpora.thesaurus import classified_words
from annai.nlu.normalize import normalize
from annai.nlu.preprocess import tokenize
from annai.nlu.understanding import FALLBACK

_DECOYS = 24
# More examples than this cover too many subjects for a random one to be foreign.
_MOST_EXAMPLES = 2000
_NO_SUBJECTS = ("grammar.", "question.", "social.", "degree.", "time.", "number.")


def decoys(examples: Sequence[Example], seed: int) -> Iterator[Example]:
    """Examples whose nouns, outside their spans, are swapped for words of classes that no example uses."""
    if len(examples) > _MOST_EXAMPLES:
        return
    classes = defaultdict(list)
    for member, name in classified_words():
        classes[name].append(member)
    fixed = {word for name, words in classes.items() if name.startswith(_NO_SUBJECTS) for word in words}
    used, frames = set(fixed), []
    for example in examples:
        text, starts, _ = normalize(example.text)
        pieces, position = [], 0
        for start, end, word, _ in tokenize(text, 0, len(text)):
            used.update((word.surface, word.lemma))
            is_labelled = any(span.start <= starts[start] < span.end for span in example.spans)
            if word.kind == "普通名詞" and not is_labelled and fixed.isdisjoint((word.surface, word.lemma)):
                pieces.append(text[position:start])
                position = end
        if pieces and example.intent and any([*pieces, text[position:]]):
            frames.append((text.isascii(), [*pieces, text[position:]]))
    foreign = [words for words in classes.values() if used.isdisjoint(words)]
    chance = random.Random(seed)
    for is_english, pieces in chance.choices(frames, k=_DECOYS) if frames else ():
        if subjects := [words for words in foreign if words[0].isascii() == is_english]:
            swapped = "".join(piece + chance.choice(chance.choice(subjects)) for piece in pieces[:-1])
            yield Example(swapped + pieces[-1], FALLBACK)
