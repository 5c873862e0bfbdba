"""Compiles the source as for Pascal, whatever GPU its machine code is for. A warp's threads then run in step.

This is NVIDIA's own way to keep code from before Volta working, and CUDA 12.9 is the last that has it.
"""

from __future__ import annotations

from nvccfix._command.architectures import PTX, SYMBOLIC, UnreadableArchitecture, gencode, number_of, read_requests
from nvccfix._rules._gpu_code import VOLTA, compiles_device_code, requested_code
from nvccfix._rules.finding import Context, Finding

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nvccfix._command.model import Argument, Command

_PASCAL = "60"
_MESSAGE = f"compiling the source as compute_{_PASCAL} for the same GPUs, so that a warp's threads run in step"


def keep_in_step(command: Command, context: Context) -> Finding | None:
    can_be_kept = _PASCAL in context.toolchain.toolkit(command.nvcc).architectures()
    if not can_be_kept or not compiles_device_code(command) or command.has("-dlto"):
        return None
    try:
        requests = [request for request in read_requests(command) if number_of(request.virtual) >= VOLTA]
        codes = requested_code(command, context.toolchain)
    except UnreadableArchitecture:
        return None  # reported already
    edits: dict[Argument, list[Argument]] = {}
    if command.value("-arch") in SYMBOLIC:  # the next round sees the list that it stands for
        edits = {argument: [] for argument in command.find("-arch", "-gencode")}
        edits[command.find("-arch")[-1]] = [gencode(name, [(kind, name)]) for kind, name in dict.fromkeys(codes)]
        return Finding(_MESSAGE, edits, changes_result=True)
    for request in requests:
        kept = [(kind, _PASCAL if kind == PTX else name) for kind, name in request.codes]
        if command.has("-ptx", "-optix-ir"):
            kept = [(PTX, _PASCAL)]
        request.change(_PASCAL, [code for code in kept if code[0] == "sm" or not command.has("-cubin")])
        edits |= request.edits()
    return Finding(_MESSAGE, edits, changes_result=True) if edits else None
