"""The two things that can learn: an agent, whose model follows its recipe, and a saved model."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Protocol

from annai import nlu
from annai.agent.learned import Ledger, Round, with_learned
from annai.agent.loading import recipe_for
from annai.agent.model_cache import cache_folder, cached_model
from annai.agent.replay import Source
from annai.corpora import Dataset, Example, read_dataset
from annai.errors import InputError
from annai.nlu import Model
from annai.nlu.training import OnStep
from annai.storage import staged


class Learner(Protocol):
    ledger: Ledger
    new_intent_advice: str

    def source(self) -> Source:
        """What is in service now."""

    def written_examples(self) -> Sequence[Example]:
        """The training data, without what was learned."""

    def has_learned_all(self) -> bool:
        """Whether the model in service was trained with everything in the ledger."""

    def trial(self, learned: tuple[Example, ...], on_step: OnStep) -> AbstractContextManager[Source]:
        """A model trained with these examples, which is not in service."""

    def adopt(self, trial: Source, rounds: Sequence[Round]) -> None: ...

    def restore(self, undone: Round) -> bool:
        """Put back the model from before a round, if that is still possible."""


class AgentLearner:
    """The built-in agent, or a project's. Writing the ledger is the swap: the model is then found cached."""

    new_intent_advice = "a new task needs a plugin"

    def __init__(self, project: Path | None = None) -> None:
        self._project = project
        self._recipe = recipe_for(project)
        self.ledger = Ledger.of_agent(project)

    def source(self) -> Source:
        return Source(project=self._project)

    def written_examples(self) -> Sequence[Example]:
        return list(self._recipe.written_examples())

    def has_learned_all(self) -> bool:
        return True

    @contextmanager
    def trial(self, learned: tuple[Example, ...], on_step: OnStep) -> Iterator[Source]:
        recipe = replace(self._recipe, learned=learned)
        cached_model(recipe, on_step)
        yield Source(project=self._project, model=cache_folder(recipe))

    def adopt(self, trial: Source, rounds: Sequence[Round]) -> None:
        self.ledger.write(rounds)

    def restore(self, undone: Round) -> bool:
        return True


class ModelLearner:
    """A model that `annai train` saved, with the data that it was trained on."""

    new_intent_advice = "a new intent needs examples in the training data"

    def __init__(self, folder: Path, data: Sequence[Path] = ()) -> None:
        Model.load(folder)  # so that nothing is written beside a folder that is no model
        self._folder, self._data = folder.resolve(), data
        self.ledger = Ledger.of_model(folder)

    @cached_property
    def _dataset(self) -> Dataset:
        if not self._data:
            raise InputError("retraining needs the model's training data; name it with --data")
        dataset = read_dataset(*self._data)
        intents = {example.intent for example in (*dataset.examples, *self.ledger.examples())}
        if missing := sorted(set(Model.load(self._folder).intents) - intents):
            raise InputError(
                f"--data has no examples of {', '.join(missing[:5])}, which the model knows; "
                "name every file that the model was trained on"
            )
        return dataset

    def source(self) -> Source:
        return Source(model=self._folder)

    def written_examples(self) -> Sequence[Example]:
        return self._dataset.examples

    def has_learned_all(self) -> bool:
        return all(last.after == Model.load(self._folder).id for last in self.ledger.rounds()[-1:])

    @contextmanager
    def trial(self, learned: tuple[Example, ...], on_step: OnStep) -> Iterator[Source]:
        dataset = replace(self._dataset, examples=with_learned(self._dataset.examples, learned))
        model = nlu.retrain(Model.load(self._folder), dataset, on_step)
        with TemporaryDirectory(prefix="annai-trial-") as scratch:
            model.save(folder := Path(scratch, "model"))
            yield Source(model=folder)

    def adopt(self, trial: Source, rounds: Sequence[Round]) -> None:
        """The old model is kept first and replaced last, so that a run killed between can be run again."""
        _copy(self._folder, self.ledger.folder / rounds[-1].before)
        self.ledger.write(rounds)
        _copy(trial.model or self._folder, self._folder)

    def restore(self, undone: Round) -> bool:
        kept, current = self.ledger.folder / undone.before, Model.load(self._folder).id
        if current == undone.after and kept.is_dir():
            _copy(kept, self._folder)
            return True
        return current == undone.before


def _copy(model: Path, target: Path) -> None:
    with staged(target) as draft:
        shutil.copytree(model, draft)
