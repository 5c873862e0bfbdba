"""A call under `nvccfix run`: leaves the preloaded library behind, spares probes, and writes the run's journal."""

from __future__ import annotations

import os
import sys

from nvccfix._base.files import append_line, read_regular_file
from nvccfix._base.settings import ERRORS_VARIABLE, RUN_VARIABLE, WATCH_FOR_VARIABLE
from nvccfix._command.options import INPUT_ENDINGS
from nvccfix._rules.registry import RULES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from nvccfix._rules.engine import Plan

LIBRARY_NAME = "nvccfix-watch.so"
SANITIZER_OPTION = "verify_asan_link_order=0"
JOBS_VARIABLE = "NVCCFIX_RUN_JOBS"

# What tells a compiler where to search. A failed call notes them, so that it can be tried again.
SEARCH_VARIABLES = ("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH", "INCLUDE", "LIB")

# Files beside the journal.
STARTED = ".started"
STALE_LIBRARIES = ".stale"  # the names of those in the project, of which an installed copy is stale too
IS_BROKEN = ".broken"  # the build would have failed unaided
IS_RETRIED = ".retried"  # a probe that is spared by mistake costs only another attempt

# Only these four rules may change a build that works.
RULES_SPARING_PROBES = RULES.keys() - {"include-backslash", "missing-define", "host-compiler", "debug-fastlink"}

_SCRATCH = ("CMakeFiles/CMakeScratch", "CMakeFiles/CMakeTmp", "meson-private", "conftest.")
_COMPILER_TESTS = ("CMakeCUDACompilerId", "CMakeCUDACompilerABI", "testCUDACompiler", "sanity")
_PROBE_NAMES = ("probe", "check", "detect", "has_", "have_", "try_", "flag", "dummy", "empty")
_SOURCE_BYTES, _PROBE_BYTES = 1 << 20, 400


def stop_watching() -> None:
    """Takes the preloaded library out of this process's environment.

    What this process starts is not caught again, and runs in the environment that it would have had.
    """
    os.environ[WATCH_FOR_VARIABLE] = ""
    for name, ours in (("LD_PRELOAD", LIBRARY_NAME), ("ASAN_OPTIONS", SANITIZER_OPTION)):
        if theirs := ":".join(item for item in os.environ.pop(name, "").split(":") if not item.endswith(ours)):
            os.environ[name] = theirs


def is_compiler_test(words: Sequence[str]) -> bool:
    """Tells whether a build tool is making sure that nvcc works. That is meant to succeed."""
    return any(name in word for word in words for name in _COMPILER_TESTS) and (
        _is_in_scratch(words) or "CompilerIdCUDA" in os.getcwd()
    )


def _is_in_scratch(words: Sequence[str]) -> bool:
    text = "\0".join([os.getcwd(), *words]).replace("\\", "/")
    return any(name in text for name in _SCRATCH)


def is_probe(words: Sequence[str], journal: str) -> bool:
    """Tells whether the build is only asking what nvcc accepts, and may be content with a no."""
    if is_compiler_test(words):
        return False
    if os.path.exists(journal + IS_RETRIED) and not {"/dev/null", "-", "--dryrun", "-dryrun"}.isdisjoint(words):
        return True
    return _is_in_scratch(words) or _discards_errors()


def _discards_errors() -> bool:
    try:
        return sys.platform != "win32" and os.path.samestat(os.fstat(2), os.stat(os.devnull))
    except OSError:
        return False


def _rescuing_rules(plan: Plan) -> list[str]:
    return [finding.rule for finding in plan.findings if finding.fixed and finding.rule in RULES_SPARING_PROBES]


def spared_rules(plan: Plan, journal: str) -> list[str]:
    """Lists the rules of `plan` that must hold back: until the build proves broken, a probe that fails is meant to."""
    rules = _rescuing_rules(plan)
    return rules if rules and is_probe(plan.call.words, journal) and not os.path.exists(journal + IS_BROKEN) else []


def note_call(journal: str, plan: Plan, spared: Sequence[str]) -> str:
    """Notes the start of a call of nvcc. `spared` holds the rules that were kept from a probe."""
    is_asking = is_probe(plan.call.words, journal)
    try:
        if not is_asking and _rescuing_rules(plan):
            append_line(journal + IS_BROKEN, "")
    except OSError:
        return ""
    return _note_start(journal, plan, plan.call.nvcc, not is_asking and not is_compiler_test(plan.call.words), spared)


def note_host_call(journal: str, plan: Plan) -> str:
    """Notes the start of a call of the host compiler, as one that names no nvcc."""
    return _note_start(journal, plan, "", not is_probe(plan.call.words, journal), [])


def _note_start(journal: str, plan: Plan, nvcc: str, is_work: bool, spared: Sequence[str]) -> str:
    """Writes a call's start to the journal.

    Gives the entry's name, or nothing if a compiler server has outlived the run.
    """
    name, words = os.urandom(8).hex(), plan.argv[len(plan.call.launchers) + 1 :]
    try:
        append_line(
            journal, ascii((name, nvcc, plan.original, words, os.getcwd(), _findings(plan), is_work, [*spared]))
        )
    except OSError:
        return ""
    return name


def note_end(name: str, status: int, is_real: bool, errors: bytes = b"", stale: Sequence[str] = ()) -> None:
    """Completes the entry of that name, if there is one."""
    try:
        if name:
            searched = {each: os.environ[each] for each in SEARCH_VARIABLES if status and each in os.environ}
            append_line(os.environ[RUN_VARIABLE], ascii((name, is_real, status, errors, [*stale], searched)))
    except OSError:
        pass  # the run is over


def shows_errors() -> bool:
    """Tells whether this process's errors go straight to the run's own stream, and so to the user and the log."""
    try:
        return os.readlink("/proc/self/fd/2") == os.environ.get(ERRORS_VARIABLE)
    except OSError:
        return False


def is_real_work(words: Sequence[str], is_nvcc: bool) -> bool:
    """Tells a compile that the build needs from a probe that it is content to see fail.

    Errors that the user is shown mean work. Where a program reads them, only a file of kernels counts.
    """
    sources = [word for word in words if word.endswith(INPUT_ENDINGS) and not word.startswith("-")]
    names = [os.path.basename(source).lower() for source in sources]
    is_named_so = any(sign in name for name in names for sign in _PROBE_NAMES)
    if not sources or is_named_so or is_probe(words, os.environ.get(RUN_VARIABLE, "")) or is_compiler_test(words):
        return False
    if shows_errors():
        return True
    return is_nvcc and not any(name.startswith("test.") for name in names) and any(map(_has_kernels, sources))


def _has_kernels(source: str) -> bool:
    """Tells a file of kernels from a probe's, which is a line or two that the build wrote for the occasion."""
    try:
        text = (read_regular_file(source, _SOURCE_BYTES) or b"") if source.endswith(".cu") else b""
        is_written_here = os.path.getmtime(source) > os.path.getmtime(os.environ.get(RUN_VARIABLE, "") + STARTED)
    except OSError:
        return False
    return (b"__global__" in text or b"<<<" in text) and not (is_written_here and len(text) < _PROBE_BYTES)


def _findings(plan: Plan) -> list[tuple[str, str, bool, bool]]:
    findings = [(each.rule, each.message, each.fixed, each.is_announced) for each in plan.findings]
    return [*findings, ("warning", plan.warning, False, True)] if plan.warning else findings


def wait_for_turn(journal: str) -> None:
    """Holds one of the run's places until nvcc ends. Many builds name their own number of jobs, deep in a script."""
    jobs = int(os.environ.get(JOBS_VARIABLE) or 0)
    if sys.platform == "win32" or not jobs:
        return
    import fcntl
    import time

    while True:
        for number in range(jobs):
            try:
                place = os.open(f"{journal}.{number}", os.O_RDWR | os.O_CREAT, 0o600)
                fcntl.flock(place, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                os.close(place)
                continue
            except OSError:
                return
            os.set_inheritable(place, True)
            return
        time.sleep(0.05)
