r"""Gives nvcc a host compiler that works.

**Symptom.** `unsupported GNU version`, `unsupported Microsoft Visual Studio version`, `Cannot find compiler 'cl.exe' in
PATH`, `Could not set up the environment for Microsoft Visual Studio`, or odd errors about `size_t` and `asm` operands.

**Cause.** The compiler is missing, is past the toolkit's version gate, or is a 32-bit cl.exe.

    nvcc -ccbin C:\VS\VC\Tools\MSVC\14.39.33519\bin\HostX86\x64\cl.exe -c k.cu
    nvcc -ccbin C:\VS\VC\Tools\MSVC\14.39.33519\bin\Hostx64\x64\cl.exe -c k.cu

`--ccbin` always wins. Otherwise, on Linux it takes the newest installed gcc or clang that passes a test compile. On
Windows it keeps your toolset if that passes NVIDIA's gate and the STL's, and otherwise takes the newest that does; it
runs the x64-hosted compiler, supplies its environment and adds `--use-local-env`. With no such compiler it names what
to install, or lifts the gates under `--allow-unsupported`.

**Holds back** for a cross compiler, an MPI wrapper, ARM64, clang-cl and a wrapper named cl.exe.
"""

from __future__ import annotations

from nvccfix._command.model import Argument, Command
from nvccfix._rules._ccbin import use_setting
from nvccfix._rules.finding import Context, Finding
from nvccfix._rules.registry import COMPILER_VARIABLE, gcc_may_fail, is_for_msvc
from nvccfix._toolchain import gnu
from nvccfix._toolchain.gnu_search import best_compiler, is_special

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from nvccfix._toolchain.toolkit import CudaToolkit

# With one of these on the command, the plain probe says nothing about it.
_GATE_MACROS = frozenset(("__GNUC__", "__clang_major__", "__NV_NO_HOST_COMPILER_CHECK"))


def repair(command: Command, context: Context) -> Iterator[Finding]:
    if is_for_msvc(command, context):
        from nvccfix._rules._host_msvc import repair_msvc

        finding = repair_msvc(command, context)
    else:
        finding = use_setting(command, context) or _repair_gnu(command, context)
    if finding:
        yield finding


def _repair_gnu(command: Command, context: Context) -> Finding | None:
    if not gcc_may_fail(command, context):
        return None
    toolkit = context.toolchain.toolkit(command.nvcc)
    # Only CUDA sources meet the version gate, and only C needs no C++ front end.
    languages = {command.language(source) for source in command.sources()}
    needs_cxx = "c++" in languages or command.links or command.has("-dlink")
    named = command.host_compiler
    fault = gnu.verdict(toolkit, named, "cu" if "cu" in languages else "c++" if needs_cxx else "c")
    spare = command.variable(COMPILER_VARIABLE) or ""
    if fault not in (gnu.MISSING, gnu.NO_CXX, gnu.PAST_GATE):
        return None
    is_yours = context.settings.ccbin or is_special(named)
    if _sidesteps(command, fault) and (is_yours or not spare):
        return None
    problem = f"{named or 'gcc'} {fault}"
    if not is_yours and (best := best_compiler(toolkit, named) or _if_it_works(spare, toolkit)):
        return Finding(f"{problem}; using {best}", *command.setting("-ccbin", best), changes_result=True)
    if fault == gnu.PAST_GATE and context.settings.allow_unsupported:
        lift = Argument.of("-allow-unsupported-compiler")
        return Finding(f"{problem}; lifted the gate, as --allow-unsupported asks", added=[lift], changes_result=True)
    if is_yours:
        return Finding(f"{problem}, and nvccfix does not replace a cross compiler, a wrapper or --ccbin", is_fatal=True)
    from nvccfix._base.releases import gcc_package

    advice = f"install {gcc_package(toolkit.version())}"
    if fault == gnu.PAST_GATE:
        advice += ", or try --allow-unsupported"
    return Finding(f"{problem}, and no installed compiler works with {toolkit}; {advice}", is_fatal=True)


def _if_it_works(compiler: str, toolkit: CudaToolkit) -> str:
    return compiler if compiler and gnu.verdict(toolkit, compiler, "cu") == gnu.WORKS else ""


def lifts_gate(command: Command) -> bool:
    return command.has("-allow-unsupported-compiler") or not _GATE_MACROS.isdisjoint(command.macro_names())


def _sidesteps(command: Command, fault: str) -> bool:
    if fault == gnu.PAST_GATE:
        return lifts_gate(command)
    return any(word.startswith("-B") for word in command.host_words())
