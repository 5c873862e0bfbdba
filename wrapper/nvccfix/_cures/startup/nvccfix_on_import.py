"""Runs in a program that builds with PyTorch as it goes. Where PyTorch has raised, it asks nvccfix for a cure.

Each hook first lets the real function fail, so a program that works is never changed. `_build/asked.py` answers.
"""

import ast
import json
import linecache
import os
import subprocess
import sys
import traceback
from functools import wraps
from importlib.machinery import ModuleSpec

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_ARCHITECTURES = "TORCH_CUDA_ARCH_LIST"
_answers: "dict[str, str]" = {}


def _ask(variable: str) -> str:
    """Gives the value that cures the lack of a variable, or nothing."""
    if variable not in _answers:
        try:
            words = [*json.loads(os.environ["NVCCFIX_RUN_ASK"]), variable, *(["caught"] if _is_caught() else [])]
            _answers[variable] = json.loads(subprocess.check_output(words))
        except (OSError, KeyError, ValueError, subprocess.CalledProcessError):  # the run may be over
            _answers[variable] = ""
    return _answers[variable]


def _is_caught() -> bool:
    """Tells whether the program would swallow the error at hand. A framework that only started it does not count."""
    kind, packages = sys.exc_info()[0], []
    for frame, line in traceback.walk_stack(sys._getframe()):
        package, file = frame.f_globals.get("__name__", "").partition(".")[0], frame.f_code.co_filename
        if package in ("torch", "importlib", "_frozen_importlib", "_frozen_importlib_external", __name__):
            continue
        packages.append(package)
        if not kind or (package != packages[0] and "-packages" in file):
            return False
        if _is_in_try("".join(linecache.getlines(file)), line, {each.__name__ for each in kind.__mro__}):
            return True
    return False


def _is_in_try(source: str, line: int, kinds: "set[str]") -> bool:
    try:
        blocks = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Try) and node.handlers]
    except (SyntaxError, ValueError):
        return False
    return any(
        not handler.type or any(getattr(name, "id", "") in kinds for name in ast.walk(handler.type))
        for block in blocks
        for handler in block.handlers
        if block.lineno <= line < block.handlers[0].lineno and not isinstance(handler.body[-1], ast.Raise)
    )


def _retry(module: "Any", name: str, cure: "Callable[[Any], bool]") -> None:
    """Has one of PyTorch's functions, none of which changes anything, called again after a cure."""
    real: "Any" = getattr(module, name, None)  # noqa: UP037

    def call(*arguments: object, **keywords: object) -> object:
        try:
            return real(*arguments, **keywords)
        except Exception:
            if not cure(module):
                raise
        return real(*arguments, **keywords)

    if real:
        setattr(module, name, wraps(real)(call))


def _give_toolkit(cpp_extension: "Any") -> bool:
    if cpp_extension.CUDA_HOME is None and cpp_extension.torch.version.cuda:
        cpp_extension.CUDA_HOME = _ask("CUDA_HOME") or None
    return cpp_extension.CUDA_HOME is not None


def _give_architectures(cpp_extension: "Any") -> bool:
    return os.environ.get(_ARCHITECTURES, "") in ("", "native") and _set(_ARCHITECTURES)


def _set(variable: str) -> bool:
    value = _ask(variable)
    if value:
        os.environ[variable] = value
    return bool(value)


class _BuiltModules:
    """The last of Python's finders. It has the extensions that `load` has returned, which nothing else would find."""

    def __init__(self, cpp_extension: "Any") -> None:
        self._modules: "dict[str, Any]" = {}  # noqa: UP037
        real = cpp_extension._import_module_from_library

        def note(name: str, *arguments: object, **keywords: object) -> object:
            module = real(name, *arguments, **keywords)
            if isinstance(module, type(sys)):
                self._modules[name] = module
            return module

        cpp_extension._import_module_from_library = note

    def find_spec(self, name: str, path: object = None, target: object = None) -> "ModuleSpec | None":
        is_given = name in self._modules and (os.environ.get("NVCCFIX_JIT_IMPORT") or _ask("NVCCFIX_JIT_IMPORT"))
        return ModuleSpec(name, self) if is_given else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> object:
        return self._modules[spec.name]

    def exec_module(self, module: object) -> None:
        pass


def adjust(cpp_extension: "Any") -> None:
    os.environ["NVCCFIX_RUN_PYTHON"] = sys.executable or ""  # whose packages the steps may take CUDA's libraries from
    _retry(cpp_extension, "_join_cuda_home", _give_toolkit)
    _retry(cpp_extension, "_get_cuda_arch_flags", _give_architectures)
    _retry(cpp_extension, "verify_ninja_availability", lambda _: _set("PATH"))
    if hasattr(cpp_extension, "_import_module_from_library"):
        sys.meta_path.append(_BuiltModules(cpp_extension))
