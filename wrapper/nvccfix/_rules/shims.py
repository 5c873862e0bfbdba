"""Gives a compile the compatibility headers of the cures that are enabled.

A cure's folder under `_cures/headers` holds some of these:

- `first/`, searched before every other folder. Its headers wrap real ones of the same name.
- `include/`, searched after every other folder. Its headers stand in for ones that are gone.
- `force.h`, included before the source.
- `lib/`, searched last when nvcc links a library that is in it.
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
    from nvccfix._rules.finding import Context


class Shim:
    """What one cure adds. A path is empty if the cure has no such piece."""

    def __init__(self, cure: str, variable: Callable[[str], str | None]) -> None:
        self.cure = cure
        paths = (os.path.join(headers_folder(cure), name) for name in ("first", "include", "force.h"))
        self.first, self.last, self.forced = (path if os.path.exists(path) else "" for path in paths)
        self.defines = _defines(parts_variable(cure), variable(parts_variable(cure)))

    def claim(self, finding: Finding) -> Finding:
        finding.rule = self.cure
        return finding

    def before_cl(self) -> list[str]:
        """The flags that go before cl.exe's own, as text for `CL`."""
        return [f'/I"{self.first}"'] if self.first else []

    def for_cl(self) -> list[str]:
        """The flags that follow cl.exe's own, as text for `_CL_`."""
        paths = [f'{option}"{path}"' for option, path in (("/FI", self.forced), ("/I", self.last)) if path]
        return [*paths, *(f"/D{define}" for define in self.defines)]


def parts_variable(cure: str) -> str:
    """Names, with commas, the parts of a cure's headers that a build needs. Without it the build gets them all."""
    return "NVCCFIX_PARTS_" + cure.upper().replace("-", "_")


def _defines(variable: str, parts: str | None) -> list[str]:
    if parts is None:
        return []
    names = (part for part in parts.split(",") if part.isascii() and part.isidentifier())
    return [variable, *(f"NVCCFIX_PART_{name.upper()}" for name in names)]


def enabled_shims(settings: Settings, variable: Callable[[str], str | None]) -> list[Shim]:
    return [Shim(cure, variable) for cure in sorted(settings.enabled) if os.path.isdir(headers_folder(cure))]


def reaches_host_compiler(settings: Settings) -> bool:
    """Whether the C and C++ compilers must go through nvccfix too."""
    return any(name == "cxx-standard" or os.path.isdir(headers_folder(name)) for name in settings.enabled)


def identifies_compiler(sources: Iterable[str]) -> bool:
    """CMake stores what these compiles show, such as the folders searched, as facts about the compiler."""
    names = (source.replace("\\", "/").rpartition("/")[2] for source in sources)
    return any(name.startswith("CMake") and ("CompilerId." in name or "CompilerABI." in name) for name in names)


def supply(command: Command, context: Context) -> list[Finding]:
    """One finding for each cure that the command lacks. They are applied together."""
    shims = enabled_shims(context.settings, command.variable)
    findings = [*_without_cl_flags(command, shims), *_libraries(command, shims)]
    if not command.sources() or identifies_compiler(command.sources()):
        return findings
    # Each finding replaces the same argument and the last one counts, so each holds all that came before.
    anchor = next(each for each in command.arguments if not each.origin or each.option in ("-I", "-include"))
    leading: list[Argument] = []
    for shim in shims:
        before, after = _arguments(shim, command)
        if before or after:
            leading = [*leading, *before]
            findings.append(shim.claim(Finding("added the compatibility headers", {anchor: [*leading, anchor]}, after)))
    return findings


def _arguments(shim: Shim, command: Command) -> tuple[list[Argument], list[Argument]]:
    """Those that go before the command's own, and those after. An outer nvccfix may have added them already."""
    present = {*command.paths("-I", "-isystem", "-include"), *command.host_words(), *command.macros(), ""}
    pieces = (("-I", shim.first), ("-include", shim.forced))
    before = [Argument.of(option, spell_path(path)) for option, path in pieces if path not in present]
    after = [Argument.of("-D", define) for define in shim.defines if define not in present]
    if shim.last not in present:
        if command.windows:
            after.append(Argument.of("-isystem", spell_path(shim.last)))
        else:
            after.append(Argument.for_host(["-idirafter", shim.last], command.windows))
    return before, after


def _libraries(command: Command, shims: list[Shim]) -> Iterator[Finding]:
    names = [name for each in command.find("-l") for name in read_items(each.value)]
    for shim in shims if command.links and not command.windows else []:
        folder = os.path.join(headers_folder(shim.cure), "lib")
        if folder not in command.paths("-L") and any(os.path.exists(f"{folder}/lib{name}.a") for name in names):
            yield shim.claim(Finding("added the compatibility library", added=[Argument.of("-L", spell_path(folder))]))


def _without_cl_flags(command: Command, shims: list[Shim]) -> Iterator[Finding]:
    """nvcc also runs cl.exe on text that it has preprocessed, where a forced header would define everything twice."""
    flags = (command.variable("_CL_") or "") if command.windows else ""
    for shim in shims:
        if shim.forced and (flag := shim.for_cl()[0]) in flags:
            flags = flags.replace(flag, "").strip()
            yield shim.claim(Finding("kept the forced header out of nvcc's own steps", environment={"_CL_": flags}))
