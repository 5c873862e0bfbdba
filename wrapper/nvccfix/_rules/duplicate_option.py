"""Keeps the last of a repeated option, on toolkits where a repeat is fatal.

**Symptom.** `nvcc fatal : redefinition of argument 'std'`.

**Cause.** Two parts of a build both set `-std`, `-O` or `-ccbin`. Old toolkits stop; newer ones take the last.

    nvcc -O2 -O3 -c k.cu
    nvcc -O3 -c k.cu

**Holds back** on a toolkit of version 11 or later that only warns, for list options such as `-I`, and inside
`-Xcompiler`.
"""

from __future__ import annotations

from nvccfix._rules.finding import Context, Finding
from nvccfix._rules.registry import repeated_options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from nvccfix._command.model import Command
    from nvccfix._toolchain.toolkit import CudaToolkit


def repair(command: Command, context: Context) -> Iterator[Finding]:
    for option in repeated_options(command):
        *earlier, last = command.find(option)
        if _refuses_repeats(context.toolchain.toolkit(command.nvcc)):
            differs = any(argument.value != last.value for argument in earlier)
            yield Finding(
                f"{option} is repeated; kept {last}", {argument: [] for argument in earlier}, changes_result=differs
            )


def _refuses_repeats(toolkit: CudaToolkit) -> bool:
    return (toolkit.version() or (11, 0)) < (11, 0) or "redefinition" in (toolkit.refusal("-O1", "-O2") or "")
