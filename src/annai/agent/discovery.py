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
    # Changed files get a new name, under which a reload imports them afresh.
    stamps = tuple((path, path.stat().st_mtime_ns) for path in sorted(folder.glob("[!.]*.py")))
    package = f"annai_project_{abs(hash((folder, stamps)))}"
    specification = importlib.machinery.ModuleSpec(package, None, is_package=True)
    specification.submodule_search_locations = [str(folder)]
    sys.modules[package] = importlib.util.module_from_spec(specification)
    plugins: list[Plugin[Any]] = []
    for path in sorted(folder.glob("[!._]*.py")):
        try:
            module = importlib.import_module(f"{package}.{path.stem}")
        except (Exception, SystemExit) as error:
            raise import_failure(error, path) from error
        plugins += [value for value in vars(module).values() if isinstance(value, Plugin)]
    return list(dict.fromkeys(plugins))


def import_failure(error: BaseException, path: Path) -> PluginError:
    """Names the last line that ran in a module, or in a package's folder."""
    frames = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    if isinstance(error, SyntaxError):
        frames.append((error.filename or "", error.lineno))
    inside = [f"{file}:{line}" for file, line in frames if Path(file).is_relative_to(path)]
    return PluginError(f"{inside[-1] if inside else f'{path}:1'}: {type(error).__name__}: {error}")
