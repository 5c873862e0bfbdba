"""Spells the cures as flags of the host compiler, for a build folder to keep: clangd sees no launcher."""

import os
import re

from nvccfix._base.programs import WINDOWS
from nvccfix._base.settings import Settings
from nvccfix._build.planner import BuildPlan
from nvccfix._launch.host import plan_host
from nvccfix._launch.objects import MARK_HEADER, mark_define
from nvccfix._toolchain.linker import FORGOTTEN_VARIABLE
from nvccfix._toolchain.toolkit import InstalledToolkit


def host_flags(plan: BuildPlan, settings: Settings) -> tuple[str, str]:
    """Gives the text of the response files for a compile and for a link."""
    environment, marks = plan.conditions.environment, plan.conditions.marks
    if WINDOWS:
        folders = (f'/I"{folder}"' for folder in environment.appended.get("INCLUDE", ()))
        return " ".join(filter(None, [environment.flags.get("CL"), environment.flags.get("_CL_"), *folders])), ""
    header = InstalledToolkit(plan.build.nvcc).header("cuda_runtime_api.h") if plan.build.nvcc else ""
    toolkit = [f"-I{os.path.dirname(header)}"] if header else []
    command = ["cc", *toolkit, "-Werror", "-c", "any.c"]
    cured = plan_host(command, settings, environment.applied_to(plan.build.environment)).argv
    compiling = [word for word in cured if word not in command]
    if compiling and os.path.isfile(os.path.join(plan.build.folder, "meson.build")):
        # Meson puts these after its own -I. As a system folder, the toolkit's moves behind ours.
        compiling += [word for each in toolkit for word in ("-isystem", each[2:])]
    compiling += [
        word for folder in environment.appended.get("CPLUS_INCLUDE_PATH", ()) for word in ("-idirafter", folder)
    ]
    compiling += ["-include", MARK_HEADER, f"-D{mark_define(marks)}"] if marks else []
    linkers = [*environment.prepended.get("COMPILER_PATH", ()), *environment.appended.get("COMPILER_PATH", ())]
    linking = [f"-B{folder}" for folder in linkers]
    linking += [f"-L{folder}" for folder in environment.appended.get("LIBRARY_PATH", ())]
    linking += [f"-l{name}" for name in environment.variables.get(FORGOTTEN_VARIABLE, "").split()]
    return _response_file(compiling), _response_file(linking)


def _response_file(words: list[str]) -> str:
    return "".join(re.sub(r"""[\s'"\\]""", r"\\\g<0>", word) + "\n" for word in words)
