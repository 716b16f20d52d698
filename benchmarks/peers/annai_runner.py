"""annai with its default settings. The intent is the top one, before rejection."""

from protocol import main

from annai import nlu
from annai.corpora import Example, Span


def train(rows, folder, epochs):
    examples = [
        Example(
            row["text"],
            row["intent"],
            tuple(Span(span["start"], span["end"], span["entity"]) for span in row["entities"]),
        )
        for row in rows
    ]
    nlu.train(examples).save(folder)


def load(folder):
    model = nlu.Model.load(folder)

    def parse(text):
        result = model.parse(text)
        intent = result.ranking[0] if result.ranking else result.intent
        return *intent, [(entity.start, entity.end, entity.entity) for entity in result.entities]

    return parse


if __name__ == "__main__":
    main(train, load)
