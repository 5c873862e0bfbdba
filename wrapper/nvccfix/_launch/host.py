"""One call of gcc or clang: a compile that a cure reaches, or a link whose inputs are checked."""

from __future__ import annotations

import os
from itertools import takewhile

from nvccfix._base.programs import program_name, which, without_version
from nvccfix._base.settings import GXX_VARIABLE, RUN_VARIABLE
from nvccfix._command.host_command import HostCommand
from nvccfix._command.model import macro_name
from nvccfix._command.standards import year_of
from nvccfix._launch.finish import finish_host
from nvccfix._launch.report import report
from nvccfix._launch.watched import note_host_call
from nvccfix._rules.engine import Call, Plan
from nvccfix._rules.finding import Finding
from nvccfix._rules.shims import PYBIND11_CURE, PYBIND11_VARIABLE, enabled_shims, identifies_compiler
from nvccfix._toolchain.cache import remember
from nvccfix._toolchain.machine import LocalToolchain

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from nvccfix._base.settings import Settings
    from nvccfix._rules.shims import Shim

_COMPILERS = ("gcc", "g++", "cc", "c++", "clang", "clang++")


def launch_host(program: str, argv: list[str], settings: Settings) -> int:
    """Runs one call of the host compiler under the cures.

    `argv` starts with the compiler, or with a cache and then the compiler.
    """
    plan = plan_host(argv, settings, os.environ)
    journal = os.environ.get(RUN_VARIABLE, "")
    entry = note_host_call(journal, plan) if journal else ""
    if plan.findings or plan.warning:
        report(plan, settings, is_noted=bool(entry))
    return finish_host(program if plan.argv[0] == argv[0] else plan.argv[0], plan, settings, entry)


def plan_host(argv: Sequence[str], settings: Settings, environment: Mapping[str, str]) -> Plan:
    """Plans what the cures add to a command of gcc or clang.

    Never raises. A compiler with another grammar, such as cl.exe, gets its command as it is.
    """
    programs = takewhile(lambda word: not word.startswith("-"), argv)
    names = (without_version(program_name(word)).rpartition("-")[2] for word in programs)
    position = next((position for position, name in enumerate(names) if name in _COMPILERS), None)
    start = position or 0
    call = Call(argv[:start], argv[start], argv[start + 1 :], False, environment)
    if position is None:
        return Plan(call)
    try:
        return _plan(call, settings)
    except Exception as error:
        return Plan(call, f"cannot read the host compiler's command ({type(error).__name__}: {error})")


def _plan(call: Call, settings: Settings) -> Plan:
    plan = Plan(call)
    command = HostCommand(call.nvcc, call.words)
    if command.is_from_nvcc or identifies_compiler(command.sources()):
        return plan
    shims = enabled_shims(settings, call.environment.get) if command.sources() else []
    leading, trailing = _shim_flags(shims, command, plan) if shims else ([], [])
    pybind11 = call.environment.get(PYBIND11_VARIABLE)
    if pybind11 and command.sources() and pybind11 not in command.values("-I"):
        leading = ["-I", pybind11, *leading]
        _note(plan, PYBIND11_CURE, Finding("put a newer pybind11 first"))
    if "cxx-standard" in settings.enabled and command.is_cxx:
        trailing += _standard_flags(command, plan)
    if "fatal-warning" in settings.enabled and command.sources():
        trailing += _warning_flags(plan)
    if "removed-cuda-api" in settings.enabled and _lacks_cxx_runtime(call, command):
        trailing.append("-lstdc++")
        _note(plan, "removed-cuda-api", Finding("linked the C++ runtime, which CUDA 13's launch code needs"))
    plan.argv = [*call.launchers, _compiler(call, command), *leading, *call.words, *trailing]
    return plan


def _compiler(call: Call, command: HostCommand) -> str:
    """Gives the compiler to run: the one that a cure has chosen, unless the command names clang or a cross compiler."""
    name, chosen = without_version(program_name(call.nvcc)), call.environment.get(GXX_VARIABLE)
    if not chosen or name not in ("gcc", "g++", "cc", "c++") or not command.values("-c"):
        return call.nvcc
    folder, gxx = os.path.split(chosen)
    return which(chosen if "++" in name else os.path.join(folder, gxx.replace("g++", "gcc"))) or call.nvcc


def _lacks_cxx_runtime(call: Call, command: HostCommand) -> bool:
    """Tells whether a C compiler links CUDA code."""
    if "++" in program_name(call.nvcc) or command.values("-c", "-E", "-S", "-M", "-MM", "-r", "-nostdlib"):
        return False
    libraries = [*command.values("-l"), *(os.path.basename(path).removeprefix("lib") for path in command.linked)]
    return any(name.startswith("cudart") for name in libraries) and "stdc++" not in libraries


def _note(plan: Plan, rule: str, finding: Finding, is_fixed: bool = True) -> None:
    finding.rule, finding.fixed = rule, is_fixed
    plan.findings.append(finding)


def _shim_flags(shims: list[Shim], command: HostCommand, plan: Plan) -> tuple[list[str], list[str]]:
    """Gives the flags for the compatibility headers: those that go before the command's own, and those after.

    Behind a cache, a command comes by twice, so what it has already is left out.
    """
    from nvccfix._rules._shim_fit import host_compile, in_search_order
    from nvccfix._toolchain.host_search import TRIAL_MACRO

    if TRIAL_MACRO in command.values("-D"):
        return [], []
    compile = host_compile(command, [plan.call.nvcc, *plan.call.words], plan.call.environment)
    present = {*command.values("-I", "-idirafter", "-D", "-include"), ""}
    wrappers: dict[str, int] = {}
    forced, after = [], []
    for shim in shims:
        given = shim.given_to(compile).without(present)
        if given.is_empty:
            continue
        wrappers.update(given.wrappers)
        after += ["-idirafter", given.last] if given.last else []
        after += [word for define in given.defines for word in ("-D", define)]
        if given.forced and "assembler-with-cpp" not in command.inputs.values():
            forced += ["-include", given.forced]
        _note(plan, shim.cure, Finding("added the compatibility headers"))
        if given.caveat:
            _note(plan, shim.cure, Finding(given.caveat, changes_result=True), is_fixed=False)
    before = [word for folder in in_search_order(wrappers, compile) for word in ("-I", folder)]
    return (before, [*after, *forced]) if command.uses_precompiled_header else ([*before, *forced], after)


def _warning_flags(plan: Plan) -> list[str]:
    from nvccfix._rules._warnings import CURE, VARIABLE, finding_for, tolerating_flags

    call = plan.call
    if flags := tolerating_flags(call.environment.get(VARIABLE), call.nvcc, call.words):
        _note(plan, CURE, finding_for(flags))
    return flags


def _standard_flags(command: HostCommand, plan: Plan) -> list[str]:
    """Gives the flags that raise a compile's C++ standard, if it needs that.

    Of two standards the compiler takes the last, so one in a response file needs no editing.
    """
    from nvccfix._rules._standards import VARIABLE, find_need

    chosen = (value or "c++98" for name, value in command.options if name in ("-std", "-ansi"))
    named = [each for each in chosen if "++" in each]
    standard = named[-1] if named else _default_standard(plan.call.nvcc)
    if (year := year_of(standard)) is None:
        return []
    sources = [source for source in command.sources() if command.inputs[source] not in ("c", "c-header")]
    folders = [*command.values("-iquote"), *command.values("-I"), *command.values("-isystem")]
    macros = {"__cplusplus", *map(macro_name, command.values("-D"))} - set(command.values("-U"))
    variable = plan.call.environment.get
    need = find_need(year, variable(VARIABLE), sources, folders, macros, LocalToolchain(), variable)
    if not need:
        return []
    if need.is_safe:
        _note(plan, "cxx-standard", Finding(need.message(year), changes_result=True))
        return [f"-std={standard.partition('++')[0]}++{need.year}"]
    if command.values("-Wfatal-errors"):
        return []
    _note(plan, "cxx-standard", Finding(need.refusal(), is_fatal=True), is_fixed=False)
    return ["-Wfatal-errors"]  # or g++ goes on for minutes after PyTorch's #error


def _default_standard(compiler: str) -> str:
    """Asks which C++ standard a compiler takes by default. Empty if it does not tell."""
    path = which(compiler) or compiler

    def ask() -> str | None:
        from nvccfix._toolchain.probe import probe

        reply = probe([path, "-x", "c++", "-E", "-dM", os.devnull])
        date = (reply.output if reply else "").partition("#define __cplusplus ")[2]
        return f"gnu++{date[2:4].replace('97', '98')}" if date else None

    return remember(("default_standard", path), (path,), ask) or ""
