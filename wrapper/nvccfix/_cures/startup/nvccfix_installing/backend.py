"""Runs in a build backend: lends it the user's packages, and notes which wheel it makes with which PyTorch."""

import os
import sys
from importlib.machinery import PathFinder

from . import channel

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from importlib.machinery import ModuleSpec
    from types import FrameType
    from typing import Any


class _Lender:
    """An import finder that lends the user's packages to a build.

    It is the last finder, and so is asked only for what the build's own environment lacks.
    """

    def __init__(self, modules: "list[str]", folders: "list[str]") -> None:
        self._modules = modules
        self._folders = folders

    def find_spec(self, name: str, path: object = None, target: object = None) -> "ModuleSpec | None":
        if name not in self._modules:
            return None
        sys.path += [folder for folder in self._folders if folder not in sys.path]  # what it needs comes along
        return PathFinder.find_spec(name)

    def find_distributions(self, context: "Any" = None) -> "Iterable[Any]":
        """Answers `importlib.metadata.version("torch")`."""
        name = getattr(context, "name", None)
        if name not in self._modules or sys.version_info < (3, 8):
            return ()
        from importlib.metadata import DistributionFinder, MetadataPathFinder

        return MetadataPathFinder.find_distributions(DistributionFinder.Context(name=name, path=self._folders))


def _note_wheels(event: str, arguments: "tuple[Any, ...]") -> None:
    """Sees a wheel being written or given its name, whichever backend does that."""
    if event == "os.rename":
        path = arguments[1]
    elif event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR):
        path = arguments[0]
    else:
        return
    name = os.path.basename(str(path))
    if name.endswith(".whl") and name.count("-") >= 4:
        file = getattr(sys.modules.get("torch"), "__file__", None)
        torch = channel.torch_version(os.path.dirname(os.path.dirname(file))) if file else ""
        folders = [*sys.path, *os.environ.get(channel.LENDERS, "").split(os.pathsep)]
        in_reach = next(filter(None, map(channel.torch_version, filter(None, folders))), "")
        pyproject = channel.text_of("pyproject.toml") if torch or in_reach else ""
        setup = channel.text_of("setup.py") if torch else ""
        channel.note(built=name, torch=torch, torch_in_reach=in_reach, pyproject=pyproject, setup=setup)


def _hide_settings(start: str) -> None:
    """Takes nvccfix's config settings out of uv's call of the backend. Some backends refuse one that is not theirs."""

    def on_event(frame: "FrameType", event: str, argument: object) -> None:
        code = frame.f_code
        if event == "call" and "config_settings" in code.co_varnames[: code.co_argcount]:
            settings = frame.f_locals["config_settings"]
            for name in [name for name in settings if str(name).startswith(start)] if type(settings) is dict else ():
                del settings[name]
                sys.setprofile(None)

    sys.setprofile(on_event)


def start() -> None:
    modules, folders = os.environ.get(channel.LENT), os.environ.get(channel.LENDERS)
    if modules and folders:
        sys.meta_path.append(_Lender(modules.split(","), folders.split(os.pathsep)))
    program = getattr(sys, "argv", [""])[0]
    if program == "-c":  # as uv starts a backend
        if channel.RESTORED in os.environ:
            _restore(os.environ.pop(channel.RESTORED))
        if channel.UV_SETTING in os.environ:
            _hide_settings(os.environ.pop(channel.UV_SETTING))
    is_backend = program == "-c" or program.endswith("_in_process.py")
    if is_backend and channel.NOTES in os.environ and hasattr(sys, "addaudithook"):
        sys.addaudithook(_note_wheels)


def _restore(variables: str) -> None:
    import json

    for name, value in json.loads(variables).items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value
