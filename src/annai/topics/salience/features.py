"""What a memory says about each of its words. A mention in the latest utterance is at distance 1."""

from math import log

from annai.topics.salience.mentions import PART

Memory = tuple[tuple[tuple[str, str, str], ...], ...]
"""The latest utterances, newest first. Each is its mentions, as word, role and kind."""
Features = dict[str, float]

_OPENING_UTTERANCES = 8
_WORDS_IN_PROSE = 3.5
_NUMERALS = frozenset("0123456789０１２３４５６７８９〇一二三四五六七八九十")


def published_features(memory: Memory) -> dict[str, Features]:
    """Frequency, role and part of speech, with each mention weighted by 1/distance."""
    words: dict[str, Features] = {}
    for distance, utterance in enumerate(memory, 1):
        for word, role, kind in utterance:
            features = words.setdefault(word, {})
            for name in ("frequency", f"role:{role}", f"kind:{kind}"):
                features[name] = features.get(name, 0.0) + 1 / distance
    return words


def features_of(memory: Memory) -> dict[str, Features]:
    """Each word's recency, frequency, roles and form, and how many others compete with it."""
    words: dict[str, Features] = {}
    latest: dict[str, int] = {}
    phrases_since, competition, words_per_utterance = 0, 0.0, 0
    for distance, utterance in enumerate(memory, 1):
        if not utterance:
            continue
        weight, log_distance = distance**-0.5, log(distance)
        is_opening = distance == len(memory) <= _OPENING_UTTERANCES
        competition += len(utterance) / distance
        words_per_utterance += len({mention[0] for mention in utterance})
        for word, role, kind in reversed(utterance):
            features = words.get(word)
            if features is None:
                latest[word] = distance
                features = words[word] = _form(word, kind)
                features["distance"] = log_distance
                features["phrases_since"] = log(1 + phrases_since)
            features["frequency"] += weight
            if latest[word] == distance:
                features[f"role:{role}"] = weight
            if is_opening:
                features["opening"] = features[f"opening:{role}"] = 1.0
            if role != PART:
                features["whole"] = 1.0
                phrases_since += 1
    if words:
        competition = log(competition)
        repetition = log((words_per_utterance - len(words) + 1) / (len(memory) + 2))
        for features in words.values():
            features["frequency"] = log(features["frequency"])
            features["competition"] = competition
            features["repetition"] = repetition
    return words


def opens_prose(memory: Memory, words: int) -> bool:
    """Whether these are the first sentences of a text that is dense with nouns, as talk is not."""
    return len(memory) <= _OPENING_UTTERANCES and words > _WORDS_IN_PROSE * len(memory)


def _form(word: str, kind: str) -> Features:
    features = {"frequency": 0.0, "length": log(len(word) or 1)}
    if kind == "action":
        features["action"] = 1.0
    if len(word) == 1:
        features["one_character"] = 1.0
    if word[:1] in _NUMERALS:
        features["numeral"] = 1.0
    if "ぁ" <= word[-1:] <= "ー":
        features["hiragana" if word[-1] <= "ゖ" else "katakana"] = 1.0
    return features
