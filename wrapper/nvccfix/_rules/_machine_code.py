"""Gives a command that had to be changed anyway machine code for the GPUs that will run it.

PTX would not do: a driver reads only that of its own CUDA release and older ones.
"""

from __future__ import annotations

from nvccfix._command.architectures import PTX, Code, UnreadableArchitecture, gencode, number_of, read_requests
from nvccfix._rules._device_link import unlinked_code
from nvccfix._rules._gpu_code import (
    SINGLE_TARGET,
    VOLTA,
    best_code_for,
    can_link_for,
    compiles_device_code,
    default_gencode,
    is_relocatable,
    requested_code,
    serves,
    target_gpus,
)
from nvccfix._rules.finding import Context, Finding

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nvccfix._command.model import Command

_TURING = 75


def completed(repair: Finding, command: Command, context: Context) -> Finding:
    """Adds machine code to a repair of the list, and names each GPU of this machine that is still left out."""
    repaired = command.edited(repair.edits, repair.added, {})
    more = add_machine_code(repaired, context, target_gpus(context))
    added, notes = (more.added, [more.message]) if more else ((), [])
    if not context.settings.arch:  # which tells of its own GPUs
        codes = _requested(repaired.edited({}, added, {}), context)
        bare = (gpu for gpu in target_gpus(context) if codes and not serves(codes, gpu))
        notes += [f"the sm_{gpu} GPU in this machine is left with NO code to run" for gpu in bare]
    return Finding("; ".join([repair.message, *notes]), repair.edits, [*repair.added, *added], changes_result=True)


def beyond_the_driver(command: Command, context: Context) -> list[str]:
    """Lists the GPUs of --arch that are here and that the command serves, if the driver cannot read its PTX."""
    local = [gpu for gpu in target_gpus(context) if number_of(gpu) in context.toolchain.gpus()]
    driver = context.toolchain.driver_cuda() if local else None
    if not driver or driver >= (context.toolchain.toolkit(command.nvcc).version() or driver):
        return []
    return [gpu for gpu in local if serves(_requested(command, context), gpu)]


def add_machine_code(command: Command, context: Context, gpus: list[str]) -> Finding | None:
    """Adds code for each of these GPUs that the command lacks it for.

    Leaves out a GPU that is older than all of the list, since the code may not compile for it.
    """
    toolkit, present = context.toolchain.toolkit(command.nvcc), _requested(command, context)
    if not gpus or not present or command.has(*SINGLE_TARGET) or any(kind == "lto" for kind, _ in present):
        return None
    units = unlinked_code(command, context.toolchain) if command.links_device_code else []
    if not (compiles_device_code(command) or units or command.has("-dlink")):
        return None
    is_linked_apart = command.links_device_code and bool(units or is_relocatable(command))
    new: dict[Code, str] = {}
    for gpu in filter(str.isdigit, gpus):
        code, codes = best_code_for(gpu, toolkit), [*present, *new]
        if not code or serves([each for each in codes if code[0] == PTX or each[0] == "sm"], gpu):
            continue
        virtual = _virtual_for(code[1], present, command)
        if virtual and code[0] == PTX and not is_linked_apart:
            new[PTX, virtual] = virtual
        elif virtual and code[0] == "sm" and all(can_link_for(unit, code[1]) for unit in units):
            new[code] = virtual
    if not new:
        return None
    titles = (f"PTX for compute_{name}" if kind == PTX else f"machine code for sm_{name}" for kind, name in new)
    whose = "as --arch asks" if context.settings.arch else "for this machine's GPU"
    added = [*default_gencode(command, toolkit), *(gencode(virtual, [code]) for code, virtual in new.items())]
    return Finding(f"added {', '.join(titles)}, {whose}", added=added, changes_result=True)


def add_ptx_to_old_list(command: Command, context: Context) -> Finding | None:
    """Keeps an old toolkit from building only for the old GPUs that the build's own would have refused."""
    present = _requested(command, context) if compiles_device_code(command) and not command.has(*SINGLE_TARGET) else []
    if not present or any(kind != "sm" or number_of(name) >= _TURING for kind, name in present):
        return None
    newest = max((request.virtual for request in read_requests(command)), key=number_of)
    message = f"added PTX for compute_{newest}, since no GPU of today would run the machine code"
    return Finding(message, added=[gencode(newest, [(PTX, newest)])], changes_result=True)


def _requested(command: Command, context: Context) -> list[Code]:
    try:
        return requested_code(command, context.toolchain)
    except UnreadableArchitecture:
        return []  # reported already


def _virtual_for(name: str, present: list[Code], command: Command) -> str:
    """Chooses what to compile the source as. Empty if the list has nothing that is as old as this architecture."""
    older = [(kind, each) for kind, each in present if each.isdigit() and int(each) <= int(name)]
    if not older:
        return ""
    if ptx := [each for kind, each in older if kind == PTX]:
        return max(ptx, key=int)  # what the driver would have compiled
    newest = max((request.virtual for request in read_requests(command)), key=number_of, default=name)
    return newest if number_of(newest) < min(VOLTA, int(name)) else name  # its warps then still run in step
