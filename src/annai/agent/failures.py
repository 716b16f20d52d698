"""A turn's error in one line, for whoever runs the agent."""

import traceback
from pathlib import Path

from annai import storage
from annai.errors import ActionError, InputError

_PACKAGE = Path(storage.__file__).parent
_LIBRARIES = ("rasa_sdk", "asyncio", "concurrent", "urllib3")


def describe(error: BaseException, intent: str) -> str:
    """Names the line of the project's code that it came from."""
    if isinstance(error, InputError) or (isinstance(error, ActionError) and not error.__cause__):
        return str(error)
    subject = f"the task {intent} failed"
    if isinstance(error, ActionError) and error.__cause__:
        subject, error = str(error), error.__cause__
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if _PACKAGE not in (path := Path(frame.filename)).parents and set(path.parts).isdisjoint(_LIBRARIES)
    ]
    where = f" at {frames[0].filename}:{frames[0].lineno}" if frames else ""
    return f"{subject}{where}: {type(error).__name__}: {error}"
