"""Rasa's default NLU pipeline, ending in DIET, on fugashi words and with no pretrained model."""

import asyncio
import json
import os
from pathlib import Path
from tempfile import TemporaryDirectory

# Before Rasa is imported. A cache size of 0 turns the training cache off, so every run really trains.
os.environ.update(RASA_TELEMETRY_ENABLED="false", RASA_MAX_CACHE_SIZE="0", TF_CPP_MIN_LOG_LEVEL="2")

from protocol import main
from rasa.core.agent import Agent
from rasa.model_training import train_nlu
from rasa.utils.log_utils import configure_structlog

EPOCHS = 100


def pipeline(epochs):
    # Rasa's default lexical features are mostly about letter case, so parts of speech are added to them.
    neighbour = ["low", "title", "upper", "pos", "pos2"]
    return [
        {"name": "rasa_tokenizer.FugashiTokenizer"},
        {"name": "RegexFeaturizer", "use_word_boundaries": False},
        {
            "name": "LexicalSyntacticFeaturizer",
            "features": [neighbour, [*neighbour, "BOS", "EOS", "digit"], neighbour],
        },
        {"name": "CountVectorsFeaturizer"},
        {"name": "CountVectorsFeaturizer", "analyzer": "char_wb", "min_ngram": 1, "max_ngram": 4},
        {"name": "DIETClassifier", "epochs": epochs, "constrain_similarities": True, "random_seed": 1},
    ]


def example(row):
    entities = [{**span, "value": row["text"][span["start"] : span["end"]]} for span in row["entities"]]
    return {"text": row["text"], "intent": row["intent"], "entities": entities}


def train(rows, folder, epochs):
    with TemporaryDirectory() as scratch:
        config, data = Path(scratch, "config.yml"), Path(scratch, "nlu.json")
        config.write_text(
            json.dumps({"recipe": "default.v1", "language": "ja", "pipeline": pipeline(epochs or EPOCHS)})
        )
        # Rasa's JSON format takes offsets as they are, where its YAML would need brackets in the text.
        data.write_text(json.dumps({"rasa_nlu_data": {"common_examples": [example(row) for row in rows]}}))
        if not train_nlu(str(config), str(data), str(folder), fixed_model_name="model"):
            raise SystemExit("Rasa trained no model.")


def load(folder):
    agent = Agent.load(folder / "model.tar.gz")
    loop = asyncio.new_event_loop()

    def parse(text):
        result = loop.run_until_complete(agent.parse_message(text))
        shift = len(text) - len(text.lstrip())  # Rasa counts from the start of the stripped text.
        spans = [(span["start"] + shift, span["end"] + shift, span["entity"]) for span in result["entities"]]
        return result["intent"]["name"], result["intent"]["confidence"], spans

    return parse


if __name__ == "__main__":
    # As Rasa's own command does. Left unconfigured, it prints a debug line inside every timed parse.
    configure_structlog()
    main(train, load)
