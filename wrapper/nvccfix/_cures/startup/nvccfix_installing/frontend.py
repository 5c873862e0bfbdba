"""Runs in pip and `python -m build`: reaches the backends that they start, and keeps pip's built wheels apart."""

import os
import sys
from importlib.machinery import PathFinder

from . import channel

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from typing import Any

_PIPS_CACHE, _PIPS_ISOLATION, _BUILDS_ISOLATION = "pip._internal.cache", "pip._internal.build_env", "build.env"


class _Frontend:
    """A finder that waits for one of the two to be imported. `folders` hold the packages of this Python."""

    def __init__(self, folders: "list[str]") -> None:
        self._folders = folders
        self._stand_ins = ""

    def find_spec(self, name: str, path: "Any" = None, target: object = None) -> "ModuleSpec | None":
        spec = PathFinder.find_spec(name, path) if name in (_PIPS_CACHE, _PIPS_ISOLATION, _BUILDS_ISOLATION) else None
        loader: "Any" = spec and spec.loader  # noqa: UP037
        if not hasattr(loader, "exec_module"):
            return None
        execute = loader.exec_module

        def execute_and_adjust(module: "Any") -> None:
            execute(module)
            if module.__name__ != name:  # a zip file has one loader for all its modules
                return
            if name == _PIPS_ISOLATION:
                self._reach_inner_installer(getattr(module, "InprocessBuildEnvironmentInstaller", None))
            else:
                self._reach_children()
            if name == _PIPS_CACHE:
                self._keep_wheels_apart(getattr(module, "SimpleWheelCache", None))

        loader.exec_module = execute_and_adjust
        return spec

    def _reach_children(self) -> None:
        """Puts the start-up folder back on the PYTHONPATH that isolation has replaced."""
        import subprocess

        popen: "Any" = subprocess.Popen  # noqa: UP037
        real = popen.__init__

        def initialise(process: object, args: "Any", *others: object, **options: "Any") -> None:
            given = options.get("env")
            environment = options["env"] = dict(os.environ if given is None else given)
            path = environment.get("PYTHONPATH", "")
            if channel.STARTUP not in path.split(os.pathsep):
                environment["PYTHONPATH"] = channel.STARTUP + (path and os.pathsep + path)
            environment[channel.LENDERS] = os.pathsep.join(self._folders)
            real(process, self._with_stand_ins(args), *others, **options)

        popen.__init__ = initialise

    def _with_stand_ins(self, words: "Any") -> "Any":
        """Edits the command by which pip fills a build's environment, and leaves any other as it is."""
        fills = isinstance(words, list) and all(word in words for word in ("install", "--prefix", "--no-user", "--"))
        start = words.index("--") + 1 if fills else 0
        return words[:start] + [self._stand_in(word) for word in words[start:]] if fills else words

    def _reach_inner_installer(self, installer: "Any") -> None:
        """Swaps in the stand-ins for a pip that fills a build's environment without a command."""
        real = getattr(installer, "install", None)
        if real:
            installer.install = lambda instance, requirements, *others, **options: real(
                instance, [self._stand_in(text) for text in requirements], *others, **options
            )

    def _stand_in(self, text: str) -> str:
        """Gives a requirement back as it is, unless an installed PyTorch is to meet it."""
        if "torch" not in text.lower() or channel.STANDS_IN not in os.environ or sys.version_info < (3, 8):
            return text
        import atexit
        import shutil
        import tempfile
        from importlib import import_module, metadata

        from .stand_in import TORCHS, write_stand_in

        try:
            wanted = import_module("pip._vendor.packaging.requirements").Requirement(text)
            name = wanted.name.lower()
            version = next(iter(metadata.distributions(name=name, path=self._folders))).version
            fits = wanted.specifier.contains(version, prereleases=True)
            if name not in TORCHS or wanted.url or not fits or (wanted.marker and not wanted.marker.evaluate()):
                return text
            if not self._stand_ins:
                self._stand_ins = tempfile.mkdtemp(prefix="nvccfix-")
                atexit.register(shutil.rmtree, self._stand_ins, True)
            requirement = write_stand_in(name, version, self._folders, self._stand_ins)
        except Exception:  # such as a package that is not installed; pip then does as it always does
            return text
        channel.note(stood_in=f"{name} {version}")
        return requirement

    def _keep_wheels_apart(self, cache: "Any") -> None:
        """Gives each source one more folder in pip's cache for each key and PyTorch. A plain pip never looks there."""
        from hashlib import sha256

        key, real = os.environ.get(channel.WHEEL_KEY, ""), getattr(cache, "get_path_for_link", None)
        if not real:
            channel.note(shared_cache="")
            return
        torch = next(filter(None, map(channel.torch_version, self._folders)), "")
        ending = "-" + sha256(f"{key} {torch}".encode()).hexdigest()[:12]

        def path_for_link(instance: object, link: object) -> str:
            path: str = real(instance, link)
            # With no key, only what a stand-in may have shaped goes apart. pip has made all of those before it builds.
            if key or _wheels_in(path + ending) or (self._stand_ins and not _wheels_in(path)):
                path += ending
            for name in _wheels_in(path):
                channel.note(cached=name)
            return path

        cache.get_path_for_link = path_for_link


def _wheels_in(folder: str) -> "list[str]":
    try:
        return [name for name in os.listdir(folder) if name.endswith(".whl")]
    except OSError:
        return []


def start() -> None:
    """Installs the finder that waits for pip or `build` to be imported.

    An installer that runs inside a build lends what that build was lent, and not its temporary environment.
    """
    inherited = os.environ.get(channel.LENDERS)
    own = [folder for folder in sys.path if os.path.isabs(folder) and folder != channel.STARTUP]
    sys.meta_path.insert(0, _Frontend(inherited.split(os.pathsep) if inherited else own))
