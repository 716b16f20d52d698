"""A trained model: text in, `Understanding` out."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path

from annai.errors import InputError, ModelError, TooLongError
from annai.nlu.dictionary import Dictionary
from annai.nlu.discourse import final_predicate, is_prohibition
from annai.nlu.entities import bare_run, entity_of, matched_runs, with_measures
from annai.nlu.extractor import Extractor
from annai.nlu.features import FeatureSettings, Featurizer
from annai.nlu.judge import Judge
from annai.nlu.preprocess import Utterance, preprocess
from annai.nlu.understanding import FALLBACK, Entity, Intent, Understanding
from annai.storage import staged

FORMAT_VERSION = 1
MAX_TEXT_LENGTH = 2000
_RANKED = 10


@dataclass(frozen=True, kw_only=True)
class Rejection:
    """When the best intent gives way to `nlu_fallback`."""

    threshold: float = 0.3
    """The lowest confidence that is accepted."""
    background: tuple[str, ...] = ()
    """Intents that stand for everything else, such as small talk and unsupported requests."""
    caution: float = 3.0
    """Any other intent must be this many times as likely as noise and the background together."""


@dataclass(frozen=True)
class Usage:
    """What an intent's examples hold."""

    entities: tuple[str, ...]
    requested: frozenset[str]
    """The words that its plain examples end on."""
    forbidden: frozenset[str]
    """The words that its prohibitions end on: しゃべらないで can ask for silence."""

    def is_contradicted_by_forbidding(self, predicate: str) -> bool:
        return predicate not in self.forbidden and (predicate in self.requested or not self.forbidden)


@dataclass(frozen=True, kw_only=True)
class Model:
    dictionary: Dictionary
    featurizer: Featurizer
    judge: Judge
    extractor: Extractor | None
    usage: Mapping[str, Usage]
    rejection: Rejection

    @property
    def intents(self) -> tuple[str, ...]:
        return tuple(intent for intent in self.judge.intents if intent != FALLBACK)

    @cached_property
    def id(self) -> str:
        """A short hash of what was learned, which tells one model from another in logs."""
        return hashlib.sha256(self.judge.probabilities({"$": 1.0}).tobytes()).hexdigest()[:12]

    def parse(self, text: str) -> Understanding:
        if not isinstance(text, str):
            raise InputError(f"expected text, not {type(text).__name__}; decode or convert it first")
        if len(text) > MAX_TEXT_LENGTH:
            raise TooLongError(MAX_TEXT_LENGTH)
        utterance = preprocess(text, self.dictionary)
        if all(token.word.pos == "記号" for token in utterance.tokens):
            return Understanding(text, Intent(FALLBACK, 0.0), (), (), False, utterance)
        negated = is_prohibition(utterance)
        intent, ranking = self._judge(utterance, negated)
        entities = self.extract(utterance, ranking[0].name if ranking else FALLBACK)
        return Understanding(text, intent, ranking, entities, negated, utterance)

    def extract(self, utterance: Utterance, intent: str) -> tuple[Entity, ...]:
        """The entities of an utterance, supposing that it has this intent."""
        entities = self.usage[intent].entities if intent in self.usage else ()
        if entities and self.extractor:
            runs = [run for run in self.extractor.runs(utterance, intent) if run.entity in entities]
            runs = with_measures(utterance, runs or list(matched_runs(utterance, entities)))
        else:
            runs = list(matched_runs(utterance))
        return tuple([entity_of(utterance, run, self.dictionary) for run in runs])

    def answer(self, understanding: Understanding, entities: Sequence[str]) -> Entity | None:
        """The utterance as the value of one of these entities, if it is a bare name or quantity."""
        run = bare_run(understanding, entities)
        return run and entity_of(understanding.utterance, run, self.dictionary)

    def _judge(self, utterance: Utterance, negated: bool) -> tuple[Intent, tuple[Intent, ...]]:
        names, rejection = self.judge.intents, self.rejection
        array = self.judge.probabilities(self.featurizer(utterance))
        order, probabilities = array.argsort()[: -_RANKED - 2 : -1].tolist(), array.tolist()
        ranking = [Intent(names[index], probabilities[index]) for index in order if names[index] != FALLBACK]
        best = ranking[0]
        accepted = best.confidence >= rejection.threshold and names[order[0]] != FALLBACK
        if accepted and best.name not in rejection.background:
            if negated and self.usage[best.name].is_contradicted_by_forbidding(final_predicate(utterance)):
                return Intent(FALLBACK, 0.0), ()
            rest = sum([probabilities[index] for index in self._background])
            accepted = best.confidence >= rejection.caution * rest
        return best if accepted else Intent(FALLBACK, best.confidence), tuple(ranking[:_RANKED])

    @cached_property
    def _background(self) -> list[int]:
        others = {FALLBACK, *self.rejection.background}
        return [index for index, name in enumerate(self.judge.intents) if name in others]

    def save(self, folder: Path | str) -> None:
        """Write the model as a whole or not at all. A model already in the folder is replaced."""
        folder = Path(folder)
        if (
            folder.exists()
            and not (folder / "model.json").is_file()
            and (folder.is_file() or any(folder.iterdir()))
        ):
            raise ModelError(f"{folder} holds something other than a model; choose a new or empty folder")
        try:
            with staged(folder) as draft:
                draft.mkdir()
                self._write(draft)
        except (OSError, RuntimeError) as error:
            raise ModelError(f"the model could not be saved in {folder} ({error})") from error

    def _write(self, folder: Path) -> None:
        self.dictionary.save(folder / "dictionary.marisa")
        self.judge.save(folder)
        crfsuite_model = self.extractor.crfsuite_model if self.extractor else b""
        (folder / "extractor.crfsuite").write_bytes(crfsuite_model)
        description = {
            "format": FORMAT_VERSION,
            "features": asdict(self.featurizer.settings),
            "word_classes": self.featurizer.word_classes,
            "rejection": asdict(self.rejection),
            "usage": {intent: asdict(usage) for intent, usage in self.usage.items()},
            "extractor_sha256": hashlib.sha256(crfsuite_model).hexdigest(),
        }
        (folder / "model.json").write_text(
            json.dumps(description, ensure_ascii=False, default=sorted), "utf-8"
        )

    @classmethod
    def load(cls, folder: Path | str) -> "Model":
        folder = Path(folder)
        if not (folder / "model.json").is_file():
            raise ModelError(
                f"{folder} is not a model: it has no model.json; name a folder that a model was saved in"
            )
        try:
            return cls._read(folder)
        except (OSError, EOFError, ValueError, KeyError, TypeError, RuntimeError) as error:
            raise ModelError(f"the model in {folder} is damaged ({error}); train it again") from error

    @classmethod
    def _read(cls, folder: Path) -> "Model":
        description = json.loads((folder / "model.json").read_text("utf-8"))
        if description["format"] != FORMAT_VERSION:
            raise ModelError(
                f"the model in {folder} has format {description['format']}, and this annai reads "
                f"{FORMAT_VERSION}; upgrade annai"
            )
        crfsuite_model = (folder / "extractor.crfsuite").read_bytes()
        # CRFsuite crashes the process on a damaged file.
        if hashlib.sha256(crfsuite_model).hexdigest() != description["extractor_sha256"]:
            raise ValueError("extractor.crfsuite has changed")
        return cls(
            dictionary=Dictionary.load(folder / "dictionary.marisa"),
            featurizer=Featurizer(FeatureSettings(**description["features"]), description["word_classes"]),
            judge=Judge.load(folder),
            extractor=Extractor(crfsuite_model) if crfsuite_model else None,
            usage={
                intent: Usage(
                    tuple(usage["entities"]), frozenset(usage["requested"]), frozenset(usage["forbidden"])
                )
                for intent, usage in description["usage"].items()
            },
            rejection=Rejection(**description["rejection"]),
        )
