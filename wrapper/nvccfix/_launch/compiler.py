"""Sees through nvccfix's own stand-ins to the compiler that will run."""

from __future__ import annotations

import os

from nvccfix._base.messages import MissingCompiler, UsageError
from nvccfix._base.programs import STAND_IN, program_name, which
from nvccfix._base.settings import TOOLKIT_VARIABLE, VARIABLES, Settings, read_stored
from nvccfix._toolchain.toolkit import has_profile

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nvccfix._launch.options import Options


def resolve(compiler: str, options: Options) -> tuple[str, Settings]:
    """Gives the compiler to run and the settings in force. Passing by a stand-in repairs a command once, not twice."""
    if program_name(compiler) == STAND_IN:
        from nvccfix._toolchain.search import choose_nvcc

        compiler = choose_nvcc(options.cured_settings())
    stored = read_stored(os.path.dirname(path)) if (path := which(compiler)) else {}
    settings = options.cured_settings(stored)
    if not stored and (options.watched or os.environ.get(TOOLKIT_VARIABLE)):
        compiler = settings.nvcc or (past_link(path) if path else compiler)
    return stored.get(VARIABLES["--nvcc"], compiler), settings


def past_link(path: str) -> str:
    """Follows a link to the real nvcc, if the link lies outside its toolkit.

    nvcc looks for its toolkit beside the name that it was started by, so through a lone link it compiles nothing.
    """
    if not os.path.islink(path) or has_profile(path):
        return path
    target = os.path.realpath(path)
    return target if has_profile(target) else path


def explain_missing(program: str) -> Exception:
    from difflib import get_close_matches

    from nvccfix._launch.options import COMMANDS

    if program in COMMANDS:
        return UsageError(f"{program} comes before its options: `nvccfix {program} [OPTIONS]`")
    if nearest := get_close_matches(program, COMMANDS, n=1, cutoff=0.65):
        return UsageError(f"there is no command or compiler {program}; did you mean {nearest[0]}?")
    return MissingCompiler(f"cannot find the compiler {program}; `nvccfix doctor` lists the toolkits on this machine")
