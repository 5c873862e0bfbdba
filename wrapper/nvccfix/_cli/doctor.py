"""`nvccfix doctor`: can this machine compile CUDA, and will real builds and their results work on it?"""

import json
import os
import sys
from dataclasses import asdict, replace

import click

from nvccfix._base.components import COMPONENTS, install_command
from nvccfix._base.messages import FETCH, RUN, MissingCompiler
from nvccfix._base.programs import WINDOWS, numbers_in, which
from nvccfix._base.releases import dotted
from nvccfix._base.settings import Settings
from nvccfix._checks.destination import Destination
from nvccfix._cli.doctor_compilers import examine_compilers
from nvccfix._cli.doctor_packages import audit_packages
from nvccfix._cli.doctor_report import DoctorReport, describe
from nvccfix._cli.doctor_runtime import examine_asked_gpus, examine_gpus, examine_pytorch
from nvccfix._cli.toolchains import active_python
from nvccfix._rules.finding import Context
from nvccfix._toolchain import conda
from nvccfix._toolchain.choice import ReleaseRange, best_toolkit, found_toolkits
from nvccfix._toolchain.gpus import local_driver
from nvccfix._toolchain.machine import LocalToolchain
from nvccfix._toolchain.probe import probe
from nvccfix._toolchain.python import installed_torch
from nvccfix._toolchain.search import choose_nvcc
from nvccfix._toolchain.supplies import real_toolkit, survey
from nvccfix._toolchain.toolkit import InstalledToolkit

# Builds take these for granted, since NVIDIA's installer brings them all.
_EXPECTED = ("cccl", "cublas", "curand", "cusparse", "cusolver", "cufft", "npp", "nvrtc", "nvtx", "nvml", "profiler")
_OPTIONAL = ("cudnn", "nccl")


def examine_machine(settings: Settings, as_json: bool) -> int:
    report, context, python = DoctorReport(), Context(settings, LocalToolchain()), active_python()
    if toolkit := _toolkits(report, settings, python):
        examine_compilers(report, toolkit, context)
    driver, gpus = local_driver(), context.toolchain.gpus()
    examine_gpus(report, toolkit, driver, gpus)
    if toolkit:
        examine_asked_gpus(report, toolkit, settings.arch)
    _cmake(report)
    report.add("Python", None, python)
    for owner in dict.fromkeys((python, sys.executable)):
        if torch := installed_torch(owner):
            examine_pytorch(report, torch, owner, toolkit, driver, gpus)
            break
    audit_packages(report, replace(Destination.here(python, settings.arch), gpus_are_asked=False, driver=driver))
    if toolkit and toolkit.root:
        _libraries(report, toolkit, python)
    click.echo(json.dumps(asdict(report)) if as_json else describe(report))
    return 0 if report.can_compile else 1


def _toolkits(report: DoctorReport, settings: Settings, python: str) -> InstalledToolkit | None:
    """Reports the machine's toolkits, and gives the one that `run` starts with."""
    try:
        winner = InstalledToolkit(choose_nvcc(settings, python))
    except MissingCompiler as error:
        report.add("toolkit", False, "none found")
        advice = f"Install the CUDA toolkit from NVIDIA, or let `{FETCH}` download one."
        report.complain("wrong-toolkit", str(error).partition(";")[0], advice)
        return None
    wanted = ReleaseRange.named(numbers_in(settings.cuda), winner.version()) if settings.cuda else None
    if wanted and winner.version() not in wanted:
        if not settings.nvcc and (fitting := best_toolkit(wanted, python)):
            winner = InstalledToolkit(fitting.nvcc)
        else:
            advice = "Leave out --nvcc." if settings.nvcc else f"Install it, or let `{FETCH}` download it."
            report.complain("wrong-toolkit", f"--cuda asks for {wanted}, not {winner}", advice, f"not with {wanted}")
    found = [(winner.nvcc, "--nvcc")] if settings.nvcc else []
    found += [(each.nvcc, each.source) for each in found_toolkits(python)]
    listed = set()
    for nvcc, source in found:
        if (identity := _identity(nvcc)) not in listed:
            listed.add(identity)
            wins = identity == _identity(winner.nvcc)
            note = f"{source}, wins" if wins else source
            report.add("toolkit", wins or None, f"{InstalledToolkit(nvcc)}: {nvcc} ({note})")
    on_path = which("nvcc")
    if on_path and not wanted and InstalledToolkit(on_path).version() != winner.version():
        message = f"CMake and Make find {InstalledToolkit(on_path)} on PATH, while nvccfix takes {winner}"
        advice = f"If a build mixes them, choose one with `nvccfix run --nvcc {winner.nvcc} -- BUILD COMMAND`."
        report.complain("wrong-toolkit", message, advice, "build tools disagree on the toolkit")
    return winner


def _identity(nvcc: str) -> str:
    return os.path.realpath(real_toolkit(nvcc).binary)


def _libraries(report: DoctorReport, toolkit: InstalledToolkit, python: str) -> None:
    found = survey(toolkit.nvcc, python)
    names = [*_EXPECTED, *filter(found.has, _OPTIONAL)]
    if own := [name for name in names if name in found.own]:
        report.add("libraries", True, " ".join(own))
    borrowed: dict[str, list[str]] = {}
    for name in names:
        if name in found.elsewhere:
            borrowed.setdefault(found.elsewhere[name].place.source, []).append(name)
    for source, lent in borrowed.items():
        report.add("libraries", None, f"{' '.join(lent)}: not in the toolkit, but in {source}")
    if unsearched := [name for name in _EXPECTED if name in found.elsewhere]:
        message = f"{toolkit} lacks {_titles(unsearched)}, which this machine has elsewhere"
        report.complain("cuda-search-path", message, f"Build with `{RUN}`, which adds what a build asks for.")
    if missing := [name for name in names if not found.has(name)]:
        report.add("libraries", False, f"{' '.join(missing)}: not installed")
        manager = "conda" if conda.is_environment(toolkit.root or "") else "pip"
        command = install_command(COMPONENTS[missing[0]], found.version, manager)
        by_hand = f" By hand, for example: `{command}`." if command else ""
        if WINDOWS and manager == "pip":  # the wheels have no import libraries
            by_hand = " NVIDIA's installer brings them all."
        advice = f"If a build needs one, `{FETCH}` downloads it.{by_hand}"
        report.complain("missing-cuda-library", f"{toolkit} lacks {_titles(missing)}", advice, "libraries are missing")


def _titles(names: list[str]) -> str:
    return ", ".join(COMPONENTS[name].title for name in names)


def _cmake(report: DoctorReport) -> None:
    reply = probe([cmake, "--version"]) if (cmake := which("cmake")) else None
    version = numbers_in(reply.output)[:3] if reply and not reply.status else ()
    is_old = bool(version) and version < (3, 20)
    text = dotted(version) or "none found"
    report.add("CMake", not is_old if version else None, f"{text}; include(NvccFix) needs 3.20" if is_old else text)
