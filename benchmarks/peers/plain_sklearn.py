"""TF-IDF into a linear SVM for the intent, then an averaged-perceptron CRF for the entities."""

import pickle

import pycrfsuite
from protocol import main
from scipy.special import softmax
from segmenter import tokens, words
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline, make_union
from sklearn.svm import LinearSVC

EPOCHS = 20  # Of the CRF; the SVM runs until it converges.


def features(sentence, intent):
    padded = ["<s>", "<s>", *(token.text.lower() for token in sentence), "</s>", "</s>"]
    pos = ["<s>", *(token.pos for token in sentence), "</s>"]
    for i in range(len(sentence)):
        window = padded[i : i + 5]
        before, word, after = window[1:4]
        yield [
            *(f"word{place}={text}" for place, text in enumerate(window)),
            *(f"pos{place}={tag}" for place, tag in enumerate(pos[i : i + 3])),
            f"left={before}|{word}",
            f"right={word}|{after}",
            f"prefix={word[0]}",
            f"suffix={word[-1]}",
            f"intent={intent}",
            f"intent+word={intent}|{word}",
        ]


def to_tags(sentence, entities):
    tags = ["O"] * len(sentence)
    for span in entities:
        inside = [
            i for i, token in enumerate(sentence) if token.start < span["end"] and span["start"] < token.end
        ]
        for i in inside:
            tags[i] = ("B-" if i == inside[0] else "I-") + span["entity"]
    return tags


def to_spans(sentence, tags):
    spans, previous = [], "O"
    for token, tag in zip(sentence, tags, strict=True):
        if tag == f"I-{previous[2:]}":
            spans[-1] = (spans[-1][0], token.end, tag[2:])
        elif tag != "O":
            spans.append((token.start, token.end, tag[2:]))
        previous = tag
    return spans


def train(rows, folder, epochs):
    classifier = make_pipeline(
        make_union(
            TfidfVectorizer(tokenizer=words, token_pattern=None, ngram_range=(1, 2), sublinear_tf=True),
            TfidfVectorizer(analyzer="char", ngram_range=(1, 3), sublinear_tf=True),
        ),
        LinearSVC(random_state=1),
    )
    classifier.fit([row["text"] for row in rows], [row["intent"] for row in rows])
    (folder / "intents.pickle").write_bytes(pickle.dumps(classifier))

    trainer = pycrfsuite.Trainer("ap", {"max_iterations": epochs or EPOCHS}, verbose=False)
    for row in rows:
        sentence = tokens(row["text"])
        trainer.append(list(features(sentence, row["intent"])), to_tags(sentence, row["entities"]))
    trainer.train(str(folder / "entities.crfsuite"))


def load(folder):
    classifier = pickle.loads((folder / "intents.pickle").read_bytes())
    crf = pycrfsuite.Tagger()
    crf.open(str(folder / "entities.crfsuite"))

    def parse(text):
        (margins,) = classifier.decision_function([text])
        # With two intents there is a single margin. The softmax is a score, not a calibrated probability.
        scores = softmax(margins if margins.ndim else [-margins, margins])
        intent = str(classifier.classes_[scores.argmax()])
        sentence = tokens(text)
        return intent, scores.max(), to_spans(sentence, crf.tag(list(features(sentence, intent))))

    return parse


if __name__ == "__main__":
    main(train, load)
