"""Meets the needs that change each compile or link: compatibility headers, the standard, warnings, the linker."""

import os

from nvccfix._base.files import data_folder
from nvccfix._base.paths import headers_folder
from nvccfix._base.programs import WINDOWS
from nvccfix._checks.stale import PARTS, STANDARD, headers_mark
from nvccfix._cures.cure import Declined
from nvccfix._providers.conditions import Conditions
from nvccfix._recipe.needs import Headers, Standard, ToleratedWarnings
from nvccfix._rules import _warnings
from nvccfix._rules._standards import VARIABLE, WHERE_SAFE
from nvccfix._rules.shims import Shim, parts_variable
from nvccfix._toolchain.linker import SYSTEM_LINKER_VARIABLE, write_linker


def provide_headers(need: Headers, conditions: Conditions, windows: bool = WINDOWS) -> None:
    folder, environment = headers_folder(need.name), conditions.environment
    if need.name not in os.listdir(os.path.dirname(folder)):
        raise Declined(f"this nvccfix has no headers for {need.name}")
    conditions.enabled.add(need.name)
    conditions.supplied |= {need.name, *need.parts}
    conditions.marks.add(headers_mark(need.name))
    if not need.is_whole:  # an empty variable would not be passed on
        environment.variables[parts_variable(need.name)] = ",".join(need.parts) or ","
    conditions.marks |= PARTS.keys() & need.parts
    if windows:
        # No call of cl.exe passes nvccfix. It puts CL before its command, and _CL_ after.
        shim = Shim(need.name, environment.variables.get)
        environment.add_flags("CL", " ".join(shim.before_cl()))
        environment.add_flags("_CL_", " ".join(shim.for_cl()))
    elif os.path.isdir(libraries := os.path.join(folder, "lib")):
        environment.append("LIBRARY_PATH", libraries)
        environment.append("CMAKE_LIBRARY_PATH", libraries)


def provide_standard(need: Standard, conditions: Conditions, windows: bool = WINDOWS) -> None:
    conditions.enabled.add("cxx-standard")
    conditions.environment.variables[VARIABLE] = str(need.year or WHERE_SAFE)
    if need.year:
        conditions.marks.add(f"{STANDARD}{need.year}")
    if need.year and windows:
        # This flag beats the command's own, so it must be the highest that any part of the build asks for.
        highest = max(need.year, need.highest)
        conditions.environment.add_flags("_CL_", "/std:c++latest" if highest > 20 else f"/std:c++{highest}")


def provide_tolerated_warnings(need: ToleratedWarnings, conditions: Conditions) -> None:
    conditions.enabled.add(_warnings.CURE)
    conditions.environment.variables[_warnings.VARIABLE] = ",".join(need.names)
    conditions.report.ways[need.topic] = f"not failing on {', '.join(f'-W{name}' for name in need.names)}"


def provide_system_linker(conditions: Conditions) -> None:
    if WINDOWS:
        return
    try:
        folder = os.path.join(data_folder(), "system-linker")
        write_linker(folder)
    except OSError as error:
        raise Declined(f"conda's linker fails, and nvccfix cannot put another in front of it: {error}") from None
    conditions.environment.variables[SYSTEM_LINKER_VARIABLE] = "1"
    conditions.environment.append("COMPILER_PATH", folder)  # a view's linker, which does this too, must stay in front
