"""Gives a device link that names no architecture those of its objects."""

from __future__ import annotations

from nvccfix._command.architectures import PTX, Code, gencode, number_of
from nvccfix._command.model import Argument, Command
from nvccfix._rules._gpu_code import (
    can_link_for,
    code_in_archives,
    code_in_objects,
    compiles_device_code,
    default_architecture,
    is_relocatable,
)
from nvccfix._rules.finding import Context, Finding

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nvccfix._toolchain.device_code import DeviceCode
    from nvccfix._toolchain.machine import Toolchain


def unlinked_code(command: Command, toolchain: Toolchain) -> list[DeviceCode]:
    """Lists the relocatable code that this command links.

    There is none if it is handed the result of an earlier link.
    """
    found = code_in_objects(command, toolchain)
    if not any(unit.is_relocatable or unit.is_link for unit in found):
        found = code_in_archives(command, toolchain)
    return [] if any(unit.is_link for unit in found) else [unit for unit in found if unit.is_relocatable]


def follow_objects(command: Command, context: Context) -> Finding | None:
    units = unlinked_code(command, context.toolchain)
    if not units:
        return None
    toolkit = context.toolchain.toolkit(command.nvcc)
    default = default_architecture(toolkit)
    # A link takes only what it needs from an archive, so one member that fits may be enough.
    fitting = {unit.path for unit in units if can_link_for(unit, default)}
    lacking = [unit for unit in units if unit.path not in fitting]
    if not lacking:
        return None
    problem = f"the device link names no architecture, and {lacking[0].path} has no code for the default, sm_{default}"
    offered = {code for unit in lacking for code in unit.codes if code[1] in toolkit.architectures()}
    names = _common_targets(offered, units)
    if not names:
        return Finding(f"{problem}; no architecture fits all its objects, so build them again alike", is_fatal=True)
    compiles = compiles_device_code(command)
    if compiles and not is_relocatable(command):
        added = [gencode(name, [("sm", name)]) for name in names] + [
            gencode(default, [("sm", default), (PTX, default)])
        ]
    elif len(names) == 1 or (compiles and command.has("-dlto")):  # there nvcc refuses -gencode
        names, added = names[:1], [Argument.of("-arch", f"sm_{names[0]}")]
    else:
        added = [gencode(name, [("sm", name)]) for name in names]
    message = f"{problem}; linking for {', '.join(f'sm_{name}' for name in names)}"
    return Finding(message, added=added, changes_result=True)


def _common_targets(offered: set[Code], units: list[DeviceCode]) -> list[str]:
    """Lists the architectures in `offered` that each unit can be linked for, oldest first."""
    by_number: dict[int, str] = {}
    for _, name in sorted(offered, key=lambda code: (code[0] == PTX, code)):  # nvcc refuses sm_100 beside sm_100f
        if all(can_link_for(unit, name) for unit in units):
            by_number.setdefault(number_of(name), name)
    return [by_number[number] for number in sorted(by_number)]
