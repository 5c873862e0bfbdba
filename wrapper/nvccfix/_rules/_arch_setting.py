"""`--arch`: adds what a command needs to run on each GPU named."""

from __future__ import annotations

from nvccfix._command.architectures import PTX, Code, UnreadableArchitecture, gencode
from nvccfix._command.model import INPUT, Command
from nvccfix._rules._device_link import unlinked_code
from nvccfix._rules._gpu_code import (
    SINGLE_TARGET,
    best_code_for,
    can_link_for,
    code_in_objects,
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
    from collections.abc import Iterator

    from nvccfix._toolchain.device_code import DeviceCode
    from nvccfix._toolchain.toolkit import CudaToolkit


def obey_setting(command: Command, context: Context) -> Iterator[Finding]:
    toolchain = context.toolchain
    compiles, links = compiles_device_code(command), command.links_device_code and command.has(INPUT)
    if not compiles and not links:
        return
    if "native" in context.settings.arch.split(",") and not toolchain.gpus():
        yield Finding("--arch native found no GPU; name one, such as --arch 86", changes_result=True)
    targets = target_gpus(context)
    if targets and command.value("-arch") == "native" and not toolchain.gpus():
        yield _replace_native(command, targets)
        return
    if links:
        for unit in code_in_objects(command, toolchain):
            if unmet := [target for target in targets if not unit.is_link and not serves(unit.codes, target)]:
                message = (
                    f"{unit.path} has no code for sm_{unmet[0]}; if it is older than --arch, delete it and build again"
                )
                yield Finding(message, changes_result=True)
                break
    units = unlinked_code(command, toolchain) if links else []
    is_separate = links and bool(units or is_relocatable(command) or command.has("-dlink"))
    if compiles or is_separate or not toolchain.is_local:
        yield from _cover(command, context, targets, is_separate, units)


def _replace_native(command: Command, targets: list[str]) -> Finding:
    """Replaces -arch=native with the GPUs of --arch.

    With no GPU in sight nvcc would build for its default. The next round fits the new list to the toolkit.
    """
    *earlier, last = command.find("-arch")
    if compiles_device_code(command) and command.has(*SINGLE_TARGET):
        new = [last.with_value(f"sm_{targets[0]}")]
    else:
        new = [gencode(name, [("sm", name)]) for name in targets[:-1]]
        new.append(gencode(targets[-1], [("sm", targets[-1]), (PTX, targets[-1])]))
    message = f"-arch=native finds no GPU, so it stands for those of --arch: {', '.join(targets)}"
    return Finding(message, {**{argument: [] for argument in earlier}, last: new}, changes_result=True)


def _cover(
    command: Command, context: Context, targets: list[str], is_separate: bool, units: list[DeviceCode]
) -> Iterator[Finding]:
    """Adds code for each target that the command does not serve yet, or says why it cannot.

    `is_separate` is for a device link of relocatable code, of which `units` is what could be read.
    """
    toolkit = context.toolchain.toolkit(command.nvcc)
    try:
        present = requested_code(command, context.toolchain)
    except UnreadableArchitecture:
        return  # reported already
    new: list[Code] = []
    notes = []
    for target in targets:
        code = best_code_for(target, toolkit)
        codes = [*present, *new]
        if is_separate and code and code[0] == "sm":
            codes = [each for each in codes if each[0] == "sm"]  # a device link passes on no PTX
        if serves(codes, target):
            continue
        if code is None:
            finding = Finding(_needed_toolkit(target, toolkit), changes_result=True)
            finding.is_futile = True
            yield finding
        elif all(can_link_for(unit, code[1]) for unit in units):
            if code[0] == PTX:
                notes.append(f"{toolkit} has no sm_{target} yet, so it gets PTX for compute_{code[1]}")
                if is_separate or is_relocatable(command):  # nvlink refuses PTX alone from compute_100 on
                    new.append(("sm", code[1]))
            new.append(code)
        elif not any(unit.path.endswith((".o", ".obj")) for unit in units):  # objects are reported already
            unit = next(unit for unit in units if not can_link_for(unit, code[1]))
            yield Finding(f"{unit.path} has no code for sm_{target}; build it again with --arch", changes_result=True)
    if new and compiles_device_code(command) and command.has(*SINGLE_TARGET):
        yield _retarget(command, targets, toolkit, notes)
    elif new:
        yield _extend(command, new, toolkit, notes)


def _needed_toolkit(target: str, toolkit: CudaToolkit) -> str:
    from nvccfix._base.releases import RELEASES, dotted, releases_with

    problem = f"{toolkit} cannot build for sm_{target}, so the result will NOT run on that GPU"
    if not (releases := releases_with(target)):
        return f"{problem}; no known CUDA release has it"
    last = "or later" if releases[-1] == max(RELEASES) else f"to {dotted(releases[-1])}"
    return f"{problem}; it needs CUDA {dotted(releases[0])} {last}"


def _extend(command: Command, new: list[Code], toolkit: CudaToolkit, notes: list[str]) -> Finding:
    names = list(dict.fromkeys(name for _, name in new))
    if not command.links_device_code and any("lto_" in each.value for each in command.find("-arch", "-gencode")):
        new = [("lto" if kind == "sm" else kind, name) for kind, name in new]
    added = [gencode(name, [code for code in dict.fromkeys(new) if code[1] == name]) for name in names]
    message = "; ".join(notes) or f"added {', '.join(f'sm_{name}' for name in names)}, as --arch asks"
    return Finding(message, added=[*default_gencode(command, toolkit), *added], changes_result=bool(notes))


def _retarget(command: Command, targets: list[str], toolkit: CudaToolkit, notes: list[str]) -> Finding:
    """Points a command that builds for one architecture at the oldest target, which has to serve them all."""
    option = command.find(*SINGLE_TARGET)[0].option
    reachable = {target: code for target in targets if (code := best_code_for(target, toolkit))}
    name = next(iter(reachable.values()))[1]
    is_machine_code = command.has("-cubin") or command.links_device_code
    if not all(serves([("sm" if is_machine_code else PTX, name)], target) for target in reachable):
        listed = ", ".join(f"sm_{target}" for target in reachable)
        return Finding(f"{option} builds for one architecture, and none of them runs on {listed}", changes_result=True)
    edits, added = command.setting("-arch", f"sm_{name}")
    edits = {**edits, **{argument: [] for argument in command.find("-gencode", "-code")}}
    message = "; ".join([*notes, f"{option} builds for one architecture, which is now sm_{name}, as --arch asks"])
    return Finding(message, edits, added, changes_result=True)
