"""Finds the installed packages that a new build would mend: those for another PyTorch, another GPU or no GPU."""

import mmap
import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Protocol

from packaging.utils import canonicalize_name

from nvccfix._checks.gave_up import without_a_gpu
from nvccfix._checks.problem import Problem, Severity
from nvccfix._cures import gpu_required
from nvccfix._cures.cure import Build
from nvccfix._faults.facts import Facts
from nvccfix._recipe.needs import FreshBuild, PretendedGpu
from nvccfix._toolchain.python import installed_torch
from nvccfix._tools._installed import BuiltWheel, DistInfo, Notes
from nvccfix._tools._pyproject import accepts, parse_toml, torch_to_build_with

_CXX_SYMBOLS = (b"_ZN3c10", b"_ZN2at", b"_ZNK2at", b"@c10@@", b"@at@@")
_GPU_CODE = (b".nv_fatb",)
_STABLE_SYMBOLS = (b"aoti_torch_",)


class FinishedInstall(Protocol):
    """The part of an installer that this module uses."""

    python: str

    @property
    def fills_its_python(self) -> bool: ...

    def installed(self) -> dict[str, DistInfo]: ...

    def notes(self) -> Notes: ...

    def extensions_in(self, folder: str) -> list[str]: ...


def misfits(tool: FinishedInstall, found: Sequence[Problem], started: int) -> Iterator[Problem]:
    """Yields a problem for each installed package that was built for another PyTorch or GPU.

    `found` is what the look at the result has shown.
    """
    notes, faults = tool.notes(), [each for each in found if each.fault in ("torch-abi", "no-kernel-image")]
    if not tool.fills_its_python or not (faults or notes.built):
        return
    installed, torch = tool.installed(), installed_torch(tool.python)
    version, settled = torch.version if torch else "", set[str]()
    for name, built in notes.built.items():
        is_for_another = version and (built.torch or built.torch_in_reach) not in ("", version)
        is_new = name in installed and installed[name].is_newer(started)
        if is_for_another and is_new and (built.torch or _uses_cxx(installed[name])):
            settled.add(name)
            yield from _built_for_another(installed[name], built, version)
    for fault in faults:
        package = installed.get(canonicalize_name(fault.finding.package)) if fault.finding else None
        if not package or package.name in settled or not (package.is_from_source or package.name in notes.cached):
            continue
        settled.add(package.name)
        wheel = notes.built.get(package.name)
        left_over = any(os.stat(path).st_mtime_ns < started for path in tool.extensions_in(package.folder))
        if wheel and not left_over and (fault.fault == "no-kernel-image" or wheel.torch == version):
            continue  # it would come out the same
        # What a cache or a build folder has handed over is not what the command asked for.
        is_handed_over = package.is_newer(started) and (left_over or not wheel or fault.fault == "torch-abi")
        severity = "fatal" if is_handed_over and fault.severity == "unsound" else fault.severity
        why = f"{package.name} was built for another GPU"
        needs = (FreshBuild((package.name,), why=why),) if fault.fault == "no-kernel-image" else ()
        yield Problem(fault.fault, "files", Facts(module=package.name), severity=severity, needs=needs)


def built_for_no_gpu(tool: FinishedInstall, build: Build) -> Iterator[Problem]:
    """Finds a package from elsewhere whose setup.py has left its CUDA code out. Only its build could read that file."""
    notes = tool.notes() if tool.fills_its_python and not build.recipe.find(PretendedGpu) else Notes()
    for name, built in notes.built.items():
        its_build = replace(build, setup_script=built.setup.encode())
        package = tool.installed().get(name) if its_build.wants_a_gpu else None
        if not package or package.folder or any(_holds(path, _GPU_CODE) for path in package.package.binaries):
            continue
        for problem in without_a_gpu(build.command, build.environment, bool(build.settings.arch), bool(build.nvcc)):
            needs = gpu_required.CURE.after(problem, its_build)
            message = problem.message.replace("no CUDA file was compiled", f"{name} was built without its CUDA code")
            message = message.replace("to build them,", "to build that, uninstall it, and")
            yield replace(problem, message=message, needs=(*needs, FreshBuild((name,))) if needs else ())


def _built_for_another(package: DistInfo, built: BuiltWheel, version: str) -> Iterator[Problem]:
    """Yields the problem of a package built against another PyTorch, unless it uses only the stable interface.

    Goes by what the backend imported, since symbols that resolve do not show that the types behind them fit.
    """
    uses_cxx, other = _uses_cxx(package), built.torch or built.torch_in_reach
    if not uses_cxx and any(_holds(path, _STABLE_SYMBOLS) for path in package.package.binaries):
        return
    message = f"torch-abi: {package.name} was built against PyTorch {other}, and {version} is installed"
    required = torch_to_build_with(parse_toml(built.pyproject))
    if not accepts(required, version):
        advice = "Install that PyTorch, or add --no-build-isolation to build against yours."
        message += f". Its build requires {', '.join(map(str, required))}. {advice}"
        yield Problem("torch-abi", "files", severity="unsound", message=message)
    else:
        severity: Severity = "fatal" if uses_cxx else "unsound"
        yield Problem("torch-abi", "files", Facts(module=package.name), severity=severity, message=message)


def _uses_cxx(package: DistInfo) -> bool:
    return any(_holds(path, _CXX_SYMBOLS) for path in package.package.binaries)


def _holds(path: str, texts: Sequence[bytes]) -> bool:
    try:
        with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
            return any(content.find(text) >= 0 for text in texts)
    except (OSError, ValueError):
        return False
