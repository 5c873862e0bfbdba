"""Runs at the start of the build's Python, which may be old and has no nvccfix. It adjusts PyTorch once imported."""

import os
import re
import sys
from fnmatch import fnmatch
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import module_from_spec
from types import SimpleNamespace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import FrameType
    from typing import Any


def _is_under_setup_py() -> bool:
    frame: "FrameType | None" = sys._getframe()  # noqa: UP037
    while frame and not fnmatch(os.path.basename(str(frame.f_globals.get("__file__"))), "*setup*.py"):
        frame = frame.f_back
    return frame is not None


def _show_a_gpu(torch: "Any") -> None:
    """Has `torch.cuda` tell the project's setup.py that there is a GPU.

    PyTorch itself, and programs that the build runs, still learn the truth.
    """
    if not _is_under_setup_py() or torch.cuda.is_available():
        return

    def answer(name: str, value: object) -> None:
        real = getattr(torch.cuda, name)

        def pretend(*arguments: object, **keywords: object) -> object:
            caller = sys._getframe(1).f_globals.get("__name__", "")
            return real(*arguments, **keywords) if caller.partition(".")[0] == "torch" else value

        setattr(torch.cuda, name, pretend)

    answer("is_available", True)
    answer("device_count", 1)
    answer("current_device", 0)
    major, minor = _first_architecture()
    answer("get_device_capability", (major, minor))
    answer("get_device_properties", SimpleNamespace(major=major, minor=minor))


def _first_architecture() -> "tuple[int, int]":
    """Gives the first architecture that the build is for, or else the oldest that every toolkit from CUDA 10 on has."""
    listed = " ".join(os.environ.get(name, "") for name in ("NVCCFIX_ARCH", "TORCH_CUDA_ARCH_LIST"))
    first = re.search(r"\d{2,}", listed.replace(".", ""))
    return divmod(int(first.group()), 10) if first else (7, 5)


def _register_built_modules(cpp_extension: "Any") -> None:
    real = cpp_extension._import_module_from_library

    def register(name: str, *arguments: object, **keywords: object) -> object:
        module = real(name, *arguments, **keywords)
        if isinstance(module, type(sys)):
            sys.modules.setdefault(name, module)
        return module

    cpp_extension._import_module_from_library = register


def _anchor_includes(cpp_extension: "Any") -> None:
    """Adds the full path of each relative include folder of an extension, since Ninja compiles somewhere else."""
    real = cpp_extension.BuildExtension.build_extensions

    def anchored(words: "list[str]", flag: str) -> "list[str]":
        folders = (str(word)[len(flag) :] for word in words if str(word).startswith(flag))
        relative = (folder for folder in folders if os.path.isdir(folder) and not os.path.isabs(folder))
        return [*words, *(flag + os.path.abspath(folder) for folder in relative)]

    def build_extensions(self: "Any") -> object:
        for extension in self.extensions:
            extension.include_dirs = anchored(extension.include_dirs, "")
            flags = extension.extra_compile_args
            if isinstance(flags, dict):
                extension.extra_compile_args = {name: anchored(words, "-I") for name, words in flags.items()}
            else:
                extension.extra_compile_args = anchored(flags, "-I")
        return real(self)

    cpp_extension.BuildExtension.build_extensions = build_extensions


def _adjust_extensions(cpp_extension: "Any") -> None:
    if os.environ.get("NVCCFIX_RUN_ASK"):
        _ask_on_failure(cpp_extension)
    elif os.environ.get("NVCCFIX_JIT_IMPORT"):
        _register_built_modules(cpp_extension)
    if os.environ.get("NVCCFIX_ANCHORED_INCLUDES"):
        _anchor_includes(cpp_extension)


def _ask_on_failure(cpp_extension: "Any") -> None:
    spec: "Any" = PathFinder.find_spec("nvccfix_on_import", [os.path.dirname(os.path.abspath(__file__))])  # noqa: UP037
    module = module_from_spec(spec)  # the program may have changed sys.path
    spec.loader.exec_module(module)
    module.adjust(cpp_extension)


class _AfterImport:
    def __init__(self, name: str, adjust: "Callable[[Any], None]") -> None:
        self._name = name
        self._adjust = adjust

    def find_spec(self, name: str, path: "Any" = None, target: object = None) -> "ModuleSpec | None":
        spec: "Any" = PathFinder.find_spec(name, path) if name == self._name else None  # noqa: UP037
        if not (spec and spec.origin):
            return None
        execute = spec.loader.exec_module

        def execute_and_adjust(module: object) -> None:
            execute(module)
            self._adjust(module)

        spec.loader.exec_module = execute_and_adjust
        return spec  # type: ignore[no-any-return]


def _run_the_hidden_one() -> None:
    """Runs the Python's own sitecustomize, if it has one, since this file has taken its place."""
    here = os.path.dirname(os.path.abspath(__file__))
    spec = PathFinder.find_spec(__name__, [folder for folder in sys.path if os.path.abspath(folder) != here])
    if spec and spec.loader:
        sys.modules[__name__] = module = module_from_spec(spec)
        spec.loader.exec_module(module)


if os.environ.get("NVCCFIX_PRETENDED_GPU"):
    sys.meta_path.insert(0, _AfterImport("torch", _show_a_gpu))
if any(name.startswith("_NVCCFIX_INSTALLING_") for name in os.environ):
    __import__("nvccfix_installing").start()
if hasattr(os, "add_dll_directory"):
    for _folder in filter(os.path.isdir, os.environ.get("NVCCFIX_DLL_FOLDERS", "").split(os.pathsep)):
        os.add_dll_directory(_folder)
if any(map(os.environ.get, ("NVCCFIX_RUN_ASK", "NVCCFIX_JIT_IMPORT", "NVCCFIX_ANCHORED_INCLUDES"))):
    sys.meta_path.insert(0, _AfterImport("torch.utils.cpp_extension", _adjust_extensions))
_run_the_hidden_one()
