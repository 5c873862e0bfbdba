"""Gives a compile the compatibility headers of the cures that are enabled.

A cure's folder under `_cures/headers` holds some of these:

- `first/` and `first-LIBRARY/`, searched before the real headers that theirs wrap under the same names.
- `include/`, searched after every other folder. Its headers stand in for ones that are gone.
- `force.h`, included before the source.
- `lib/`, searched last when nvcc links a library that is in it.

`_shim_fit.py` chooses among them for one compile.
"""

from __future__ import annotations

import os

from nvccfix._base.paths import headers_folder
from nvccfix._command.model import Argument
from nvccfix._command.quoting import read_items, spell_path
from nvccfix._rules.finding import Finding

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator

    from nvccfix._base.settings import Settings
    from nvccfix._command.model import Command
    from nvccfix._rules._shim_fit import Compile, Given
    from nvccfix._rules.finding import Context

# Its headers are not nvccfix's own. The variable names their folder, which is searched before all others.
PYBIND11_CURE, PYBIND11_VARIABLE = "old-pybind11", "NVCCFIX_RUN_PYBIND11"


class Shim:
    """What one cure adds. A path is empty if the cure has no such piece."""

    def __init__(self, cure: str, variable: Callable[[str], str | None]) -> None:
        self.cure = cure
        paths = (os.path.join(headers_folder(cure), name) for name in ("include", "force.h"))
        self.last, self.forced = (path if os.path.exists(path) else "" for path in paths)
        self.defines = _defines(parts_variable(cure), variable(parts_variable(cure)))
        names = sorted(name for name in os.listdir(headers_folder(cure)) if name.startswith("first"))
        is_left_out = self.defines and "NVCCFIX_PART_CUDNN" not in self.defines  # its wrapper has no other use
        self.wrappers = [
            os.path.join(headers_folder(cure), name) for name in names if name != "first-cudnn" or not is_left_out
        ]

    def claim(self, finding: Finding) -> Finding:
        finding.rule = self.cure
        return finding

    def given_to(self, compile: Compile) -> Given:
        from nvccfix._rules._shim_fit import Given, fit

        return fit(self.cure, Given(dict.fromkeys(self.wrappers, 0), self.last, self.forced, self.defines), compile)

    def before_cl(self) -> list[str]:
        """Lists the flags that go before cl.exe's own, as text for `CL`."""
        return [f'/I"{folder}"' for folder in self.wrappers]

    def for_cl(self) -> list[str]:
        """Lists the flags that follow cl.exe's own, as text for `_CL_`."""
        paths = [f'{option}"{path}"' for option, path in (("/FI", self.forced), ("/I", self.last)) if path]
        return [*paths, *(f"/D{define}" for define in self.defines)]


def parts_variable(cure: str) -> str:
    """Names the variable that lists, with commas, the parts of a cure's headers that a build needs.

    Without it the build gets them all.
    """
    return "NVCCFIX_PARTS_" + cure.upper().replace("-", "_")


def _defines(variable: str, parts: str | None) -> list[str]:
    if parts is None:
        return []
    names = (part for part in parts.split(",") if part.isascii() and part.isidentifier())
    return [variable, *(f"NVCCFIX_PART_{name.upper()}" for name in names)]


def enabled_shims(settings: Settings, variable: Callable[[str], str | None]) -> list[Shim]:
    return [Shim(cure, variable) for cure in sorted(settings.enabled) if os.path.isdir(headers_folder(cure))]


def reaches_host_compiler(settings: Settings) -> bool:
    """Tells whether the C and C++ compilers must go through nvccfix too."""
    others = ("cxx-standard", "fatal-warning", PYBIND11_CURE)
    return any(name in others or os.path.isdir(headers_folder(name)) for name in settings.enabled)


def identifies_compiler(sources: Iterable[str]) -> bool:
    """Tells whether a compile is one by which CMake identifies the compiler.

    CMake stores what these compiles show, such as the folders searched, as facts about the compiler.
    """
    names = (source.replace("\\", "/").rpartition("/")[2] for source in sources)
    return any(name.startswith("CMake") and ("CompilerId." in name or "CompilerABI." in name) for name in names)


def supply(command: Command, context: Context) -> list[Finding]:
    """Adds the enabled cures' compatibility headers to a command.

    One finding for each cure that the command lacks. They are applied together.
    """
    shims = enabled_shims(context.settings, command.variable)
    findings = [*_without_cl_flags(command, shims), *_libraries(command, shims)]
    if not shims or not command.sources() or identifies_compiler(command.sources()):
        return findings
    from nvccfix._rules._shim_fit import in_search_order, nvcc_compile

    compile = nvcc_compile(command, context.toolchain)
    present = {*command.paths("-I", "-isystem", "-include"), *command.host_words(), *command.macros(), ""}
    anchor = next(each for each in command.arguments if not each.origin or each.option in ("-I", "-include"))
    wrappers: dict[str, int] = {}
    forced: list[Argument] = []
    for shim in shims:
        given = shim.given_to(compile).without(present)  # an outer nvccfix may have added them already
        if given.is_empty:
            continue
        wrappers.update(given.wrappers)
        forced += [Argument.of("-include", spell_path(given.forced))] if given.forced else []
        leading = [Argument.of("-I", spell_path(folder)) for folder in in_search_order(wrappers, compile)]
        after = [*(Argument.of("-D", define) for define in given.defines), *_searched_last(given.last, command)]
        # Each finding replaces the same argument and the last one counts, so each holds all that came before.
        edits = {anchor: [*leading, *forced, anchor]}
        findings.append(shim.claim(Finding("added the compatibility headers", edits, after)))
        if given.caveat:
            findings.append(shim.claim(Finding(given.caveat, changes_result=True)))
    return findings


def newer_pybind11(command: Command, context: Context) -> list[Finding]:
    """Puts the folder of a newer pybind11 before the command's own."""
    folder, sources = command.variable(PYBIND11_VARIABLE), command.sources()
    if not folder or folder in command.paths("-I") or not sources or identifies_compiler(sources):
        return []
    anchor = next(each for each in command.arguments if not each.origin or each.option == "-I")
    finding = Finding("put a newer pybind11 first", {anchor: [Argument.of("-I", spell_path(folder)), anchor]})
    finding.rule = PYBIND11_CURE
    return [finding]


def _searched_last(folder: str, command: Command) -> list[Argument]:
    if not folder:
        return []
    if command.windows:
        return [Argument.of("-isystem", spell_path(folder))]
    return [Argument.for_host(["-idirafter", folder], command.windows)]


def _libraries(command: Command, shims: list[Shim]) -> Iterator[Finding]:
    names = [name for each in command.find("-l") for name in read_items(each.value)]
    for shim in shims if command.links and not command.windows else []:
        folder = os.path.join(headers_folder(shim.cure), "lib")
        if folder not in command.paths("-L") and any(os.path.exists(f"{folder}/lib{name}.a") for name in names):
            yield shim.claim(Finding("added the compatibility library", added=[Argument.of("-L", spell_path(folder))]))


def _without_cl_flags(command: Command, shims: list[Shim]) -> Iterator[Finding]:
    """Takes the cures' forced headers out of `_CL_` for this call.

    nvcc also runs cl.exe on text that it has preprocessed, where a forced header would define everything twice.
    """
    flags = (command.variable("_CL_") or "") if command.windows else ""
    for shim in shims:
        if shim.forced and (flag := shim.for_cl()[0]) in flags:
            flags = flags.replace(flag, "").strip()
            yield shim.claim(Finding("kept the forced header out of nvcc's own steps", environment={"_CL_": flags}))
