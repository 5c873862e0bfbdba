r"""Hands gcc's and clang's flags to the host compiler or linker, with their effect intact.

**Symptom.** `Unknown option '-fPIC'`, `'s': expected a number`, or `Value '-Wall' is not defined for option 'Werror'`.

**Cause.** The build passes its C++ flags to nvcc. Even `-forward-unknown-to-host-compiler` does not rescue `-Os`,
`-Werror`, `-Werror=x` or a flag with a separate value, and `-Xcompiler` splits a flag at its commas.

    nvcc -Os -Wl,-rpath,/opt/lib -Xcompiler -fsanitize=address,undefined k.cu
    nvcc -Xcompiler -Os -Xlinker -rpath,/opt/lib -Xcompiler '-fsanitize=address\,undefined' k.cu

nvcc reorders a link line. So where a flag such as `--whole-archive`, `-Bstatic` or `--as-needed` acts on what follows
it, the libraries move to `-Xlinker` too, in their order. `$ORIGIN` reaches the linker as written.

**Holds back** for what forwarding handles, nvcc's own `-Werror KIND`, `-MD` and `-MT`, and a word that looks like a
mistyped nvcc option, for which it suggests the right one. It also leaves an `-Xcompiler` list to fail if that can be
read in two ways, as with `-static` after `-Wl,...`.
"""

from __future__ import annotations

from nvccfix._command.model import Argument, Command
from nvccfix._command.options import HOST_VALUE_OPTIONS, NVCC_WARNINGS, SHORT_NAMES
from nvccfix._rules._cut_flags import AmbiguousFlag, rejoined
from nvccfix._rules._link_line import is_linker_flag, relink
from nvccfix._rules.finding import Context, Finding
from nvccfix._rules.registry import host_flags

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator


_HOST_LEVELS = ("", "s", "g", "z", "fast")
_HOST_SWITCHES = ("-s", "-pie", "-no-pie", "-pipe", "-ansi", "-rdynamic", "--coverage", "-H", "-P", "-C", "-undef")
_HOST_PREFIXES = (
    *("-W", "-f", "-m", "-g", "-pthread", "-pedantic", "-static", "-shared-", "-nostd", "-nodefault", "-no-canonical"),
    *(
        "-stdlib=",
        "-rtlib=",
        "-specs=",
        "--specs=",
        "--target=",
        "--gcc-toolchain=",
        "-Qunused",
        "-isystem",
        "-include",
    ),
    *("-trigraphs", "-traditional", *(option for option in HOST_VALUE_OPTIONS if len(option) > 2), "-B"),
)


def repair(command: Command, context: Context) -> Iterator[Finding]:
    try:
        yield from _findings(command, context)
    except AmbiguousFlag as error:
        message = f"cannot tell how {error} is meant in -Xcompiler; give the linker its flags with -Xlinker"
        yield Finding(message, is_fatal=True)


def _findings(command: Command, context: Context) -> list[Finding]:
    findings, for_linker = [], []
    for argument in host_flags(command):
        if is_linker_flag(argument):
            for_linker.append(argument)
        elif finding := _host_flag(argument, command, context):
            if argument.option == "-Xcompiler" and "-Wl," in argument.value:
                for_linker.append(argument)
            else:
                findings.append(finding)
    # A command that needs this rule was written for g++, so its other linker flags are meant as g++ takes them too.
    if for_linker or (command.links and any(finding.fixed for finding in findings)):
        edits, added = relink(command, has_cut_flags=bool(for_linker))
        if edits:
            first = (for_linker or list(edits))[0]
            reason = "holds flags of the linker" if for_linker else "must keep its place among the linker's flags"
            findings.append(Finding(f"{first} {reason}", edits, added))
    return findings


def _host_flag(argument: Argument, command: Command, context: Context) -> Finding | None:
    if argument.option == "-Xcompiler":
        value = ",".join(rejoined(argument.value))
        message = f"nvcc would split a flag in {argument} at its commas"
        return Finding(message, {argument: [argument.with_value(value)]}) if value != argument.value else None
    if argument.option == "-Werror":
        return _werror(argument, command, context)
    if argument.option == "-O":
        return _optimisation(argument, command)
    return _bare(argument, command, context)


def _to_host(argument: Argument, *words: str) -> Finding:
    return Finding(f"{argument} is a flag of the host compiler", {argument: [Argument.for_host(words, windows=False)]})


def _optimisation(argument: Argument, command: Command) -> Finding | None:
    if argument.value not in _HOST_LEVELS or argument.before_value.endswith("="):
        return None
    finding = _to_host(argument, "-O" + argument.value)
    finding.edits = {**finding.edits, **command.levels_overridden_by(argument)}
    return finding


def _werror(argument: Argument, command: Command, context: Context) -> Finding | None:
    if argument.words == ("-Werror",):
        return _to_host(argument, "-Werror")
    kinds = [kind.strip() for kind in argument.value.split(",") if kind.strip()]
    foreign = [kind for kind in kinds if kind not in NVCC_WARNINGS]
    foreign = [kind for kind in foreign if context.toolchain.toolkit(command.nvcc).refusal("-Werror", kind) != ""]
    if not foreign:
        return None
    if meant := _nearest(foreign[0], list(NVCC_WARNINGS)):
        return Finding(f"nvcc has no -Werror {foreign[0]}; did you mean {meant}?", is_fatal=True)
    own = ",".join(kind for kind in kinds if kind not in foreign)
    for_host = Argument.for_host([f"-Werror={kind}" for kind in foreign], windows=False)
    replacement = [argument.with_value(own), for_host] if own else [for_host]
    return Finding(f"-Werror={foreign[0]} is a flag of the host compiler", {argument: replacement})


def _bare(argument: Argument, command: Command, context: Context) -> Finding | None:
    word = argument.words[0]
    if context.toolchain.toolkit(command.nvcc).refusal(*argument.words) == "":
        return None
    name = word.partition("=")[0]
    if not name.startswith(("-isystem", "-include", *HOST_VALUE_OPTIONS)) and (
        meant := _nearest(name, list(SHORT_NAMES))
    ):
        return Finding(f"nvcc has no option {name}; did you mean {meant}?", is_fatal=True)
    if word == "-m32":
        return Finding("nvcc no longer builds 32-bit code, so -m32 cannot work", is_fatal=True)
    if word in _HOST_SWITCHES or word.startswith(_HOST_PREFIXES):
        return _to_host(argument, *argument.words)
    return Finding(f"{word} is no option of nvcc and no known flag of the host compiler")


def _nearest(name: str, names: list[str]) -> str | None:
    """Finds the option that a name may be a slip for.

    Only a very near name counts: gcc's -ftemplate-depth-9 and -Wno-deprecated are no slips.
    """
    if name.startswith(("-W", "-f")) and not name.startswith(
        ("-forward", "-fmad", "-ftz", "-fat", "-Wno-deprecated-gpu")
    ):
        return None
    from difflib import get_close_matches

    similar = [each for each in names if each.lstrip("-")[:2].lower() == name.lstrip("-")[:2].lower()]
    return next(iter(get_close_matches(name, similar, n=1, cutoff=0.82)), None)
