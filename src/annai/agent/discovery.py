"""Finding plugins in installed packages and in a project folder."""

import importlib.machinery
import importlib.util
import sys
import traceback
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

from annai.agent.plugin import Plugin
from annai.errors import PluginError

ENTRY_POINT_GROUP = "annai.plugins"


def installed_plugins() -> list[Plugin[Any]]:
    plugins = []
    for entry_point in sorted(entry_points(group=ENTRY_POINT_GROUP), key=lambda each: each.name):
        try:
            plugin = entry_point.load()
        except Exception as error:
            raise PluginError(
                f"plugin {entry_point.value} failed to load ({error!r}); fix or uninstall it"
            ) from error
        if not isinstance(plugin, Plugin):
            raise PluginError(f"the entry point {entry_point.value} must name a Plugin")
        plugins.append(plugin)
    return plugins


def project_plugins(folder: Path) -> list[Plugin[Any]]:
    """The plugins that the folder's `*.py` files define. The files can import each other relatively."""
    package = f"annai_project_{abs(hash(folder))}"
    specification = importlib.machinery.ModuleSpec(package, None, is_package=True)
    specification.submodule_search_locations = [str(folder)]
    sys.modules[package] = importlib.util.module_from_spec(specification)
    plugins: list[Plugin[Any]] = []
    for path in sorted(folder.glob("[!._]*.py")):
        try:
            module = importlib.import_module(f"{package}.{path.stem}")
        except (Exception, SystemExit) as error:
            lines = [
                frame.lineno
                for frame in traceback.extract_tb(error.__traceback__)
                if frame.filename == str(path)
            ]
            line = error.lineno if isinstance(error, SyntaxError) else lines[-1] if lines else 1
            raise PluginError(f"{path}:{line}: {type(error).__name__}: {error}") from error
        plugins += [value for value in vars(module).values() if isinstance(value, Plugin)]
    return list(dict.fromkeys(plugins))
