"""Respells a C++ standard the way nvcc knows it.

**Symptom.** `Value 'gnu++17' is not defined for option 'std'`.

**Cause.** nvcc knows only `c++NN`, while gcc also has `gnu++NN` and working names such as `c++1z`.

    nvcc -std=gnu++1z -c k.cu
    nvcc -std=c++17 -c k.cu

Leaving `gnu++` is announced, since it turns GNU extensions off. A C standard goes to the host compiler.

**Holds back** from lowering a standard that the toolkit lacks, and from raising one for Thrust: the C++ half of the
project would have to follow.
"""

from __future__ import annotations

from nvccfix._command import Argument, Command
from nvccfix._rules import RUN_IT, Context, Finding, Signature

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

SIGNATURES = (
    Signature(
        "nvcc fatal   : Value 'gnu++17' is not defined for option 'std'",
        "is not defined for option",
        r"value .(gnu|c\+\+\d[a-z]).*for option .std",
        meaning="nvcc knows a standard only as c++NN.",
        advice=f"{RUN_IT}, or spell it as `-std=c++17`.",
    ),
    Signature(
        "nvcc fatal   : Value 'c++17' is not defined for option 'std'",
        "is not defined for option",
        r"for option .std",
        meaning="This nvcc is older than the standard that the project needs.",
        advice="C++17 needs CUDA 11.0, C++20 needs 12.0 and C++23 needs 13.3. `nvccfix doctor` shows which nvcc runs.",
        repairable=False,
    ),
    Signature(
        "#error Thrust requires at least C++17.",
        "requires at least c++",
        r"(thrust|cub|libcu\+\+|cccl) requires at least",
        meaning="The toolkit's Thrust and CUB need a newer C++ standard than the project asks for.",
        advice="Raise it for the whole project: `-DCMAKE_CUDA_STANDARD=17 -DCMAKE_CXX_STANDARD=17`, or use CUDA 12.",
        repairable=False,
    ),
)

_WORKING_NAMES = {"98": "03", "0x": "11", "1y": "14", "1z": "17", "2a": "20", "2b": "23", "2c": "26"}
_C_YEARS = ("89", "90", "99", "11", "17", "18", "2x", "23")


def repair(command: Command, context: Context) -> Iterator[Finding]:
    toolkit = context.toolchain.toolkit(command.nvcc)
    for argument in command.find("-std"):
        dialect, is_cxx, year = argument.value.lower().partition("++")
        if not is_cxx:
            if dialect.removeprefix("gnu").removeprefix("c") in _C_YEARS and _is_all_c(command):
                replacement = Argument.for_host([f"-std={argument.value}"], command.windows)
                yield Finding(f"{argument} is a flag of the host compiler", {argument: [replacement]})
            continue
        standard = "c++" + _WORKING_NAMES.get(year, year)
        if not toolkit.surely_has_standard(standard) and toolkit.refusal(f"-std={standard}"):
            yield Finding(f"{toolkit} has no {standard}; install a newer toolkit", announce=True)
        elif standard != argument.value and dialect in ("c", "gnu"):
            message = f"{argument.value} became {standard}" + ", without GNU extensions" * (dialect == "gnu")
            yield Finding(message, {argument: [argument.with_value(standard)]}, announce=dialect == "gnu")


def _is_all_c(command: Command) -> bool:
    return not command.windows and {command.language(source) for source in command.sources()} == {"c"}
