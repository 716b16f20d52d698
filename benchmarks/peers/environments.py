"""Give each peer a virtual environment of its own, installed on first use."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent


def python_of(peer):
    """Return the peer's interpreter, installing `<peer>.txt` under ANNAI_PEERS if need be."""
    requirements = HERE / f"{peer}.txt"
    wanted = requirements.read_text(encoding="utf-8")
    folder = Path(os.environ.get("ANNAI_PEERS") or HERE.parents[1] / ".peers").expanduser().resolve() / peer
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    # Written last, so an interrupted install or a changed pin starts afresh.
    receipt = folder / "installed.txt"
    if not receipt.exists() or receipt.read_text(encoding="utf-8") != wanted:
        base = python310() if peer == "rasa_diet" else sys.executable
        print(f"Installing {peer} in {folder}", file=sys.stderr)
        subprocess.run([base, "-m", "venv", "--clear", folder], check=True)
        (folder / ".gitignore").write_text("*\n", encoding="utf-8")
        subprocess.run([python, "-m", "pip", "install", "--quiet", "-r", requirements], check=True)
        receipt.write_text(wanted, encoding="utf-8")
    return python


def python310():
    name = os.environ.get("PYTHON310") or "python3.10"
    python = shutil.which(Path(name).expanduser())
    # Being on PATH is not enough: pyenv has shims for versions that are not active.
    if python and subprocess.run([python, "-V"], capture_output=True).stdout.startswith(b"Python 3.10."):
        return python
    raise SystemExit(f"Rasa needs Python 3.10, and {name} does not start it. Set PYTHON310 to its path.")
