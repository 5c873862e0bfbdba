"""Finds a gcc or clang to take the place of one that does not work."""

import os
import sys

from nvccfix._base.limits import SLOW_PROBE_SECONDS
from nvccfix._base.programs import is_program, list_folder, numbers_in, path_folders, program_name, without_version
from nvccfix._toolchain.cache import HOUR, remember
from nvccfix._toolchain.gnu import WORKS, locate, try_compiler
from nvccfix._toolchain.toolkit import CudaToolkit

# CUDA 11.5 passes gcc 11 at the gate and then fails on this header.
_TEST_SOURCE = "#include <functional>\n__global__ void kernel() {}\n"

_RED_HAT_TOOLSETS = "/opt/rh"
_SPECIAL_NAMES = ("mpi", "opal_wrapper", "oshc", "h5", "scorep", "nvc", "pgc", "icc", "icp", "icx", "xlc", "qcc", "q++")


def test_compile(toolkit: CudaToolkit, compiler: str) -> str | None:
    return try_compiler(toolkit, compiler, ("-x", "cu", "-c"), _TEST_SOURCE, SLOW_PROBE_SECONDS)


def _is_for_this_machine(target: str) -> bool:
    if sys.platform == "win32":
        return False
    machine = os.uname().machine
    return target.startswith(machine + "-") and "linux" in target and "android" not in target


def _target_in_name(name: str) -> str:
    """Reads the target from a compiler's name: `aarch64-linux-gnu-` for `aarch64-linux-gnu-g++-12`."""
    prefix = without_version(name).rpartition("-")[0]
    return prefix + "-" if "-" in prefix else ""


def is_special(compiler: str | None) -> bool:
    """Tells whether it is a cross compiler, another vendor's, or a wrapper that adds libraries.

    No plain gcc can stand in.
    """
    program = locate(compiler)
    names = [program_name(path) for path in (compiler or "", os.path.realpath(program) if program else "")]
    targets = [_target_in_name(name) for name in names]
    if program and not any(targets):  # a cross compiler in a folder of its own may be plain `gcc`
        targets = [_ask(program, "-dumpmachine") or ""]
    return any(name.startswith(_SPECIAL_NAMES) for name in names) or not all(
        map(_is_for_this_machine, filter(None, targets))
    )


def _is_plain_cxx(name: str) -> bool:
    target = _target_in_name(name)
    return without_version(name).removeprefix(target) in ("g++", "clang++") and (
        not target or _is_for_this_machine(target)
    )


def _ask(program: str, question: str) -> str | None:
    def afresh() -> str | None:
        from nvccfix._toolchain.probe import probe

        reply = probe([program, question])
        if reply is None:
            return None
        return "" if reply.status else reply.output.strip()

    # A compiler that fails now may work at the next call.
    return remember((question, program), (program,), afresh, lambda answer: 24 * HOUR if answer else 0)


def major_version(compiler: str) -> int:
    """Asks a compiler for its major version. 0 for one that does not run."""
    return next(iter(numbers_in(_ask(compiler, "-dumpversion") or "")), 0)


def installed_compilers(toolkit: CudaToolkit) -> list[str]:
    """Lists every native C++ compiler, with gcc before clang and the newest of each first."""
    toolsets = [os.path.join(_RED_HAT_TOOLSETS, name, "root/usr/bin") for name in list_folder(_RED_HAT_TOOLSETS)]
    prefixes = [prefix for prefix in (os.environ.get("CONDA_PREFIX"), toolkit.root) if prefix]
    folders = [*path_folders(), *(os.path.join(prefix, "bin") for prefix in prefixes), *toolsets]
    folders = [folder for folder in dict.fromkeys(folders) if os.path.isabs(folder)]
    paths = remember(("compiler paths", *folders), folders, lambda: _search(folders))
    majors = {path: major for path in paths if (major := major_version(path))}
    return sorted(majors, key=lambda path: ("clang" not in program_name(path), majors[path]), reverse=True)


def _search(folders: list[str]) -> list[str]:
    by_target: dict[str, str] = {}
    for folder in folders:
        for name in sorted(list_folder(folder), key=len):
            path = os.path.join(folder, name)
            if "g++" in name and _is_plain_cxx(name) and is_program(path):
                by_target.setdefault(os.path.realpath(path), path)
    return [path for target, path in by_target.items() if not program_name(target).endswith("ccache")]


def best_compiler(toolkit: CudaToolkit, like: str | None) -> str | None:
    """Finds the newest compiler that passes a test compile, of the same family as `like` if there is one."""
    wants_clang = "clang" in program_name(like or "")
    candidates = sorted(installed_compilers(toolkit), key=lambda path: ("clang" in program_name(path)) != wants_clang)
    return next((path for path in candidates if test_compile(toolkit, path) == WORKS), None)
