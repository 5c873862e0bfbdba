"""What nvcc makes of a gcc or clang as its host compiler."""

from __future__ import annotations

import os

from nvccfix._base.files import digest
from nvccfix._base.limits import PROBE_SECONDS
from nvccfix._base.programs import CACHES, program_name, script_words, which
from nvccfix._toolchain.cache import HOUR, remember

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nvccfix._toolchain.toolkit import CudaToolkit

    # A verdict, and the digest of the environment if it holds only there.
    _Trial = tuple[str, str]

WORKS = ""
MISSING = "is not installed or does not run"
NO_CXX = "has no C++ front end"
PAST_GATE = "is past the toolkit's version gate"
OTHER = "fails a test compile"

_CAUSES = (
    ("unsupported GNU version", PAST_GATE),
    ("unsupported clang version", PAST_GATE),
    ("cc1plus", NO_CXX),
    ("Failed to preprocess host compiler properties", MISSING),
    ("No supported gcc/g++ host compiler", MISSING),  # from the gcc script that Debian puts beside nvcc
)
_PASSING_VARIABLES = ("_", "PWD", "OLDPWD", "SHLVL", "MAKE", "MFLAGS", "NVCCFIX_")


def locate(compiler: str | None) -> str | None:
    """Finds the program that nvcc runs for this -ccbin, which may be a folder or absent."""
    if compiler and os.path.isdir(compiler):
        return which(os.path.join(compiler, "gcc"))
    return which("gcc" if compiler is None else compiler)


def verdict(toolkit: CudaToolkit, compiler: str | None, language: str) -> str | None:
    """Tells whether nvcc can preprocess `language` with this -ccbin, as one of the constants above. None if unknown."""
    return try_compiler(toolkit, compiler, ("-x", language, "-E"), "", PROBE_SECONDS)


def try_compiler(
    toolkit: CudaToolkit, compiler: str | None, options: tuple[str, ...], source: str, seconds: int
) -> str | None:
    program = locate(compiler) or ""

    def ask() -> _Trial | None:
        from nvccfix._toolchain.probe import probe

        named = os.path.abspath(compiler) if compiler and ("/" in compiler or os.path.isdir(compiler)) else compiler
        words = [toolkit.nvcc, *(() if named is None else ("-ccbin", named)), *options, "test.cu", "-o", "test.out"]
        reply = probe(words, files={"test.cu": source}, seconds=seconds)
        if reply is None:
            return None
        if not reply.status:
            return WORKS, ""
        fault = next((cause for text, cause in _CAUSES if text in reply.output), OTHER)
        return fault, _surroundings() if _is_wrapper(program) else ""

    def lifetime(trial: _Trial | None) -> int:
        fault = trial[0] if trial else None
        if program and fault in (MISSING, NO_CXX):  # a module, a mount or a licence may be there at the next call
            return 0
        return HOUR if fault == OTHER else 24 * HOUR

    def still_holds(trial: _Trial | None) -> bool:
        return not trial or not trial[1] or trial[1] == _surroundings()

    # Installing g++ changes gcc's folder, not gcc. nvcc also looks for gcc in its own folder.
    depends_on = (toolkit.nvcc, f"{toolkit.root}/bin", f"{toolkit.root}/bin/nvcc", program, os.path.dirname(program))
    question = ("host compiler's trial", toolkit.nvcc, compiler, program, options)
    trial = remember(question, depends_on, ask, lifetime, still_holds)
    return trial[0] if trial else None


def _is_wrapper(program: str) -> bool:
    """Tells whether a compiler is a script or a cache. Which compiler those start may depend on any variable."""
    return bool(script_words(program)) or program_name(os.path.realpath(program)) in CACHES


def _surroundings() -> str:
    """Gives a digest of the environment, without what differs between the steps of one build."""
    return digest(sorted(item for item in os.environ.items() if not item[0].startswith(_PASSING_VARIABLES)))
