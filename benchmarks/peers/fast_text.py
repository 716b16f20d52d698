"""Supervised fastText on fugashi words. It finds intents only."""

import random
from tempfile import NamedTemporaryFile

import fasttext
from protocol import main
from segmenter import words

LABEL = "__label__"
# Chosen on the dev split of MASSIVE ja-JP. A small set needs as many updates as a large one, so more epochs.
SETTINGS = {"loss": "ova", "lr": 0.5, "dim": 50, "wordNgrams": 2, "minn": 1, "maxn": 3, "bucket": 200_000}
MIN_EPOCHS, UPDATES = 25, 300_000


def train(rows, folder, epochs):
    epochs = epochs or max(MIN_EPOCHS, UPDATES // len(rows))
    # fastText reads in file order, and rows that come grouped cost it points. One thread makes it repeatable.
    rows = random.Random(1).sample(rows, len(rows))
    with NamedTemporaryFile("w", encoding="utf-8") as lines:
        lines.writelines(f"{LABEL}{row['intent']} {' '.join(words(row['text']))}\n" for row in rows)
        lines.flush()
        model = fasttext.train_supervised(lines.name, epoch=epochs, thread=1, verbose=0, **SETTINGS)
    model.save_model(str(folder / "model.bin"))


def load(folder):
    model = fasttext.load_model(str(folder / "model.bin"))

    def parse(text):
        (label,), (probability,) = model.predict(" ".join(words(text)))
        return label.removeprefix(LABEL), min(probability, 1), []

    return parse


if __name__ == "__main__":
    main(train, load)
