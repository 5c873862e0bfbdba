"""The GPU code that a command builds, and the code that it links."""

from __future__ import annotations

import os

from nvccfix._command.architectures import PTX, SYMBOLIC, Code, gencode, number_of, read_requests, runs_on
from nvccfix._command.model import INPUT, Argument, Command
from nvccfix._command.quoting import read_items

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nvccfix._rules.finding import Context
    from nvccfix._toolchain.device_code import DeviceCode
    from nvccfix._toolchain.machine import Toolchain
    from nvccfix._toolchain.toolkit import CudaToolkit

# The first architecture whose warps do not run in step.
VOLTA = 70
# With one of these nvcc compiles for a single architecture.
SINGLE_TARGET = ("-ptx", "-cubin", "-optix-ir", "-ltoir", "-dlto")

_RENUMBERED = ("101",)  # CUDA 13 calls it 110


def target_gpus(context: Context) -> list[str]:
    """Lists what --arch names, or else this machine's GPUs, oldest first."""
    named = (context.settings.arch or "native").split(",")
    local = map(str, context.toolchain.gpus() if "native" in named else ())
    return sorted({*named, *local} - {"native"}, key=lambda name: (number_of(name), name))


def is_removed(name: str, supported: list[str]) -> bool:
    numbers = [number_of(each) for each in supported]
    is_renumbered = (
        name.rstrip("af") in _RENUMBERED and number_of(name) not in numbers and number_of(name) < max(numbers)
    )
    return number_of(name) < min(numbers) or is_renumbered


def best_code_for(target: str, toolkit: CudaToolkit) -> Code | None:
    """Chooses the best that the toolkit has for this GPU."""
    supported = toolkit.architectures()
    if not supported or target in supported:
        return "sm", target
    if not target.isdigit() or is_removed(target, supported):
        return None
    older = [name for name in plain_architectures(toolkit) if int(name) < int(target)]
    related = [name for name in older if runs_on(("sm", name), int(target))]
    return ("sm", related[-1]) if related else (PTX, older[-1])


def plain_architectures(toolkit: CudaToolkit) -> list[str]:
    """Lists the toolkit's architectures that end in no letter, oldest first."""
    return sorted(filter(str.isdigit, toolkit.architectures()), key=int)


def default_architecture(toolkit: CudaToolkit) -> str:
    """Gives what nvcc builds for when a command names nothing.

    It is the oldest, except that CUDA 11 and 12 take sm_52.
    """
    names = plain_architectures(toolkit) or ["52"]
    return "52" if "52" in names and "30" not in names else names[0]


def default_gencode(command: Command, toolkit: CudaToolkit) -> list[Argument]:
    """Spells out the default of a command that names no architecture, since naming one puts it out of force."""
    name = default_architecture(toolkit)
    return [] if command.names_architecture else [gencode(name, [("sm", name), (PTX, name)])]


def compiles_device_code(command: Command) -> bool:
    inputs = [argument.value for argument in command.find(INPUT)]
    has_source = any(command.language(path) == "cu" or path.endswith(".ptx") for path in inputs)
    return has_source and not command.has("-E", "-M", "-MM")


def is_relocatable(command: Command) -> bool:
    return command.value("-rdc") == "true" or command.has("-dc", "-dlto")


def requested_code(command: Command, toolchain: Toolchain) -> list[Code]:
    """Lists the GPU code that a command builds, with nvcc's defaults filled in. Raises UnreadableArchitecture."""
    toolkit = toolchain.toolkit(command.nvcc)
    codes = [code for request in read_requests(command) for code in request.codes]
    arch = command.value("-arch")
    if arch == "native" and (gpus := toolchain.gpus()):
        codes += [("sm", str(gpu)) for gpu in gpus]
    elif arch == "native" or not command.names_architecture:
        codes += [(kind, default_architecture(toolkit)) for kind in ("sm", PTX)]
    elif arch in SYMBOLIC:
        names = plain_architectures(toolkit)
        majors = [name for name in names if name.endswith("0") or name == names[0]]
        codes += [("sm", name) for name in (names if arch == "all" else majors)] + [(PTX, name) for name in majors[-1:]]
    elif arch.endswith(("a", "f")) and not command.has("-code"):
        codes.append((PTX, str(number_of(codes[-1][1]))))  # nvcc adds plain PTX
    if command.has("-ptx", "-optix-ir"):
        return [(PTX, name) for _, name in codes]
    return [code for code in codes if code[0] == "sm"] if command.has("-cubin") else codes


def serves(codes: list[Code], target: str) -> bool:
    """Tells whether any of the codes runs on a target. `90a` asks for the instructions that only such a target has."""
    if not target.isdigit():
        return any(name == target for _, name in codes)
    return any(runs_on(code, int(target)) for code in codes)


def can_link_for(unit: DeviceCode, target: str) -> bool:
    """Tells whether a unit's code can be device-linked for a target.

    nvlink compiles PTX, and takes the machine code of an older GPU in the same family.
    """
    number = number_of(target)
    return any(name == target or (name.isdigit() and runs_on((kind, name), number)) for kind, name in unit.codes)


def code_in_objects(command: Command, toolchain: Toolchain) -> list[DeviceCode]:
    return _read([path for path in _linked_files(command) if path.endswith((".o", ".obj"))], toolchain)


def code_in_archives(command: Command, toolchain: Toolchain) -> list[DeviceCode]:
    """Reads the GPU code in the static libraries that a command links.

    Libraries may be large, so ask only when the objects do not tell.
    """
    files = _linked_files(command)
    names = [*command.paths("-l"), *(word[2:] for word in files if word.startswith("-l"))]
    folders = [*command.paths("-L"), *filter(None, (command.variable("LIBRARY_PATH") or "").split(os.pathsep))]
    for name in names:
        paths = (os.path.join(folder, f"{name}.lib" if command.windows else f"lib{name}.a") for folder in folders)
        files.append(next(filter(toolchain.exists, paths), ""))
    return _read([path for path in files if path.endswith((".a", ".lib"))], toolchain)


def _linked_files(command: Command) -> list[str]:
    for_nvlink = [item.strip('"') for argument in command.find("-Xnvlink") for item in read_items(argument.value)]
    return [*(argument.value for argument in command.find(INPUT)), *for_nvlink]


def _read(paths: list[str], toolchain: Toolchain) -> list[DeviceCode]:
    if not paths or not toolchain.is_local:
        return []
    from nvccfix._toolchain.device_code import device_code_in

    return [code for path in dict.fromkeys(paths) for code in device_code_in(path)]
