"""The rules, in the order that they run, and what each one looks at. docs/architecture.md tells how to add one.

A rule is a module with a docstring, which is the user's page, and `repair(command, context)`, which yields findings and
changes nothing.

Importing every rule would cost a compile more than all else that nvccfix does. So a rule's first condition stands here
and nowhere else: the engine imports the rule only if it holds, and the rule starts from what the same function picks.
"""

from __future__ import annotations

import os

from nvccfix._command.model import INPUT, UNKNOWN
from nvccfix._command.options import FORWARDING, INCLUDES, NVCC_WARNINGS, ONE_WORD_VALUES, PATH_LISTS, SINGLE_VALUES
from nvccfix._toolchain import gnu
from nvccfix._toolchain.cache import HOUR, remember

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import ModuleType

    from nvccfix._command.model import Argument, Command, FileReference
    from nvccfix._rules.finding import Context

ANYWHERE, ON_LINUX, ON_WINDOWS = "Linux and Windows", "Linux", "Windows"

# Set by cures, and kept in build folders.
MACHINE_CODE_VARIABLE = "NVCCFIX_RUN_MACHINE_CODE"  # every compile gets machine code for the GPUs that will run it
IN_STEP_VARIABLE = "NVCCFIX_RUN_IN_STEP"  # the source is compiled as for Pascal
COMPILER_VARIABLE = "NVCCFIX_RUN_COMPILER"  # a g++ to take the place of one that is past the toolkit's gate


class Rule:
    def __init__(self, scope: str, is_relevant: Callable[[Command, Context], object] = lambda *_: True) -> None:
        self.scope = scope
        self.is_relevant = is_relevant


def _when_any(*pickers: Callable[[Command], object]) -> Callable[[Command, Context], bool]:
    return lambda command, _: any(pick(command) for pick in pickers)


def odd_files(command: Command) -> list[FileReference]:
    return [file for file in command.files() if file.is_at_file or file.is_encoded or file.is_unread]


def quotes_in_files(command: Command) -> list[Argument]:
    """Picks the arguments whose value an options file holds with an escaped quote."""
    suspects = command.arguments if command.has("-optf") and command.mentions('\\"') else []
    return [argument for argument in suspects if argument.tokens and '\\"' in argument.tokens[-1]]


def at_inputs(command: Command) -> list[Argument]:
    return [argument for argument in command.find(INPUT) if argument.value.startswith("@")]


def debug_flags(command: Command) -> list[Argument]:
    return command.holding("debug:full", INPUT, "-Xlinker", "-Xcompiler")


def empty_words(command: Command) -> list[Argument]:
    return [argument for argument in command.find(INPUT) if not argument.value.strip()]


def words_with_blanks(command: Command) -> list[Argument]:
    return command.holding(" ", INPUT, UNKNOWN, *ONE_WORD_VALUES, "-I")


def has_several_inputs(command: Command) -> bool:
    return command.count(INPUT) > 1


def swallowing_files(command: Command) -> list[FileReference]:
    return [file for file in command.files() if file.swallows_text]


def includes_with_backslashes(command: Command) -> list[Argument]:
    return command.holding("\\", *INCLUDES, *(() if command.windows else (UNKNOWN, "-Xcompiler")))


def lists_with_commas(command: Command) -> list[Argument]:
    return command.holding(",", "-D", *PATH_LISTS)


def host_flags(command: Command) -> list[Argument]:
    """Picks the flags that may be gcc's, and that nvcc may not hand over intact."""

    def is_suspect(argument: Argument) -> bool:
        value, is_one_word = argument.value, len(argument.words) == 1
        if argument.option == UNKNOWN:
            return not (command.has(*FORWARDING) and (is_one_word or value.startswith("-")))
        if argument.option == "-Xcompiler":
            return "," in value and any(part in value for part in ("=", "-Wl,", "-Wa,", "-Wp,"))
        if argument.option == "-Werror":
            return value not in NVCC_WARNINGS
        return not value.isdigit() and (is_one_word or argument.option == "-O")

    return list(filter(is_suspect, command.find(UNKNOWN, "-O", "-t", "-Werror", "-Xcompiler")))


def repeated_options(command: Command) -> list[str]:
    return command.repeated(SINGLE_VALUES)


def _has_doubtful_standard(command: Command, context: Context) -> bool:
    if "cxx-standard" in context.settings.enabled:
        return True
    toolkit = context.toolchain.toolkit(command.nvcc)
    return not all(toolkit.surely_has_standard(argument.value) for argument in command.find("-std"))


def has_doubtful_architecture(command: Command, context: Context) -> bool:
    if not command.names_architecture:
        return False
    values = ",".join(argument.value for argument in command.find("-arch", "-gencode"))
    names = context.toolchain.toolkit(command.nvcc).architectures()
    words = set(values.translate(str.maketrans('=[]"', ",,,,")).split(",")) - {"arch", "code", ""}
    codes = (word.partition("_") for word in words)
    is_known = all(kind in ("sm", "compute", "lto") and name in names for kind, _, name in codes)
    return command.has("-code") or "arch=sm" in values or not is_known


def links_without_architecture(command: Command) -> bool:
    return command.links_device_code and not command.names_architecture


def _concerns_architecture(command: Command, context: Context) -> bool:
    return (
        bool(context.settings.arch or command.variable(MACHINE_CODE_VARIABLE) or command.variable(IN_STEP_VARIABLE))
        or links_without_architecture(command)
        or has_doubtful_architecture(command, context)
    )


def is_for_msvc(command: Command, context: Context) -> bool:
    wanted = context.settings.ccbin or command.host_compiler or ""
    return command.windows or "/vc/" in wanted.lower().replace("\\", "/")


def gcc_may_fail(command: Command, context: Context) -> bool:
    toolkit = context.toolchain.toolkit(command.nvcc)
    return bool(toolkit.root) and gnu.verdict(toolkit, command.host_compiler, "cu") != gnu.WORKS


def _concerns_compiler(command: Command, context: Context) -> bool:
    return bool(context.settings.ccbin) or is_for_msvc(command, context) or gcc_may_fail(command, context)


def _may_meet_new_glibc(command: Command, context: Context) -> bool:
    toolkit = context.toolchain.toolkit(command.nvcc)
    if not toolkit.root or not (compiler := gnu.locate(command.host_compiler)):
        return False
    if command.mentions("sysroot", UNKNOWN, "-Xcompiler") or command.mentions("-i", "-Xcompiler"):
        return True
    if context.toolchain.folders_with("bits/mathcalls.h", command.include_folders()):
        return True

    def ask() -> bool | None:
        from nvccfix._toolchain.glibc import clashes

        return clashes(os.path.abspath(toolkit.nvcc), os.path.abspath(compiler))

    question = ("glibc", toolkit.nvcc, compiler, command.variable("CPATH"), command.variable("CPLUS_INCLUDE_PATH"))
    return bool(remember(question, (toolkit.nvcc, compiler, "/usr/include/features.h"), ask, lambda _: 24 * HOUR))


def folders_with_gloo(command: Command, context: Context) -> list[str]:
    return context.toolchain.folders_with("gloo", command.include_folders())


def is_near_gloo(command: Command, context: Context) -> bool:
    return command.mentions("gloo", INPUT) or bool(folders_with_gloo(command, context))


# In the order they run: first those that make the words right, then those that read the words' meaning.
RULES = {
    "options-file": Rule(ANYWHERE, _when_any(odd_files, quotes_in_files, at_inputs)),
    "debug-fastlink": Rule(ANYWHERE, _when_any(debug_flags)),
    "msvc-flag": Rule(ON_WINDOWS),
    "stray-argument": Rule(ANYWHERE, _when_any(empty_words, words_with_blanks, has_several_inputs)),
    "include-backslash": Rule(ANYWHERE, _when_any(swallowing_files, includes_with_backslashes)),
    "split-comma": Rule(ANYWHERE, _when_any(lists_with_commas)),
    "gnu-flag": Rule(ON_LINUX, _when_any(host_flags)),
    "cxx-standard": Rule(ANYWHERE, _has_doubtful_standard),
    "duplicate-option": Rule(ANYWHERE, _when_any(repeated_options)),
    "gpu-arch": Rule(ANYWHERE, _concerns_architecture),
    "host-compiler": Rule(ANYWHERE, _concerns_compiler),
    "glibc-math": Rule(ON_LINUX, _may_meet_new_glibc),
    "msvc-preprocessor": Rule(ON_WINDOWS),
    "runtime-checks": Rule(ON_WINDOWS),
    "shadowed-header": Rule(ANYWHERE, folders_with_gloo),
    "missing-define": Rule(
        ANYWHERE, lambda command, context: context.settings.defines or is_near_gloo(command, context)
    ),
    "wheel-toolkit": Rule(ON_LINUX, lambda command, _: command.links or command.has("-dlink")),
}


def load(name: str) -> ModuleType:
    # importlib.import_module would bring `warnings` into every compile.
    return __import__(f"{__package__}.{name.replace('-', '_')}", fromlist=["repair"])
