"""Models that are trained on first use and kept."""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from annai import storage
from annai.agent.recipe import Recipe
from annai.errors import ModelError
from annai.nlu import Model

_MODELS_KEPT = 8


def cache_folder(recipe: Recipe) -> Path:
    return storage.home() / "cache" / "models" / recipe.fingerprint()


def cached_model(recipe: Recipe, on_step: Callable[[str], None]) -> Model:
    """The recipe's model. A missing or damaged one is trained, by one process at a time."""
    folder = cache_folder(recipe)
    cache = folder.parent
    with suppress(ModelError, OSError):
        return Model.load(folder)

    from filelock import FileLock  # slow to import, and only needed here

    try:
        cache.mkdir(parents=True, exist_ok=True)
        with FileLock(cache.with_suffix(".lock")):
            with suppress(ModelError):
                return Model.load(folder)
            shutil.rmtree(folder, ignore_errors=True)
            _train(recipe, folder, on_step)
            for old in sorted(cache.iterdir(), key=lambda path: path.stat().st_mtime)[:-_MODELS_KEPT]:
                shutil.rmtree(old, ignore_errors=True)
            return Model.load(folder)
    except OSError as error:
        raise ModelError(
            f"cannot write to {cache} ({error.strerror}); set ANNAI_HOME to a writable folder"
        ) from error


def _train(recipe: Recipe, folder: Path, on_step: Callable[[str], None]) -> None:
    """In a process of its own, so that this one never holds scikit-learn or the training data."""
    command = [sys.executable, "-P", "-X", "utf8", "-m", "annai.agent.trainer", str(folder)]
    with tempfile.TemporaryFile() as request, tempfile.TemporaryFile() as messages:
        request.write(recipe.to_json().encode())
        request.seek(0)
        with subprocess.Popen(
            command, stdin=request, stdout=subprocess.PIPE, stderr=messages, text=True
        ) as trainer:
            for step in trainer.stdout or ():
                on_step(step.strip())
        if trainer.returncode:
            messages.seek(0)
            reason = messages.read().decode(errors="replace").strip()
            raise ModelError(
                reason or f"training stopped with status {trainer.returncode}; run the command again"
            )
