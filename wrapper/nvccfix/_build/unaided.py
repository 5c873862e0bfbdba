"""Runs a failed compile or link once more without any cure, to learn whether a remembered one is what broke it."""

import os
import subprocess
import tempfile
from itertools import pairwise

from nvccfix._base.programs import WINDOWS, is_nvcc
from nvccfix._build.planner import BuildPlan
from nvccfix._checks.observation import CompilerCall
from nvccfix._launch.generated import Generated
from nvccfix._toolchain.layout import toolkit_root
from nvccfix._tools._kept import COMPILE_FLAGS, LINK_FLAGS

_NAME_AN_OUTPUT = ("-o", "--output-file", "-MF", "--dependency-output")


def compiles_unaided(call: CompilerCall, plan: BuildPlan, scratch: str) -> bool:
    """Repeats the call with only the rules. Its output is thrown away, or make would skip the rest of its rule."""
    build, chosen = plan.build, plan.conditions.nvcc
    if call.status not in (1, 2) or {"-run", "--run"} & {*call.original} or (chosen and not build.own_nvcc):
        return False
    words = [
        word for word in call.original if not (word.startswith("@") and word.endswith((COMPILE_FLAGS, LINK_FLAGS)))
    ]
    if chosen:
        ours, own = toolkit_root(chosen) or chosen, toolkit_root(build.own_nvcc) or ""
        words = [build.own_nvcc if is_nvcc(word) else word.replace(ours, own) for word in words]
    words = _writing_to(tempfile.mkdtemp(dir=scratch), words)
    launcher = Generated("unaided", "", build.settings, places=[scratch]).launcher
    try:
        done = subprocess.run(
            [*([] if WINDOWS else ["/bin/sh"]), launcher, "--only-nvcc", *words],
            cwd=call.folder,
            env=_environment(call, plan),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=False,
        )
    except OSError:  # pip has removed the folder
        return False
    return not done.returncode


def _writing_to(folder: str, words: list[str]) -> list[str]:
    """Moves a command's outputs into a folder."""
    moved = [
        os.path.join(folder, os.path.basename(word)) if before in _NAME_AN_OUTPUT else word
        for before, word in pairwise(["", *words])
        if not word.startswith(("-Wp,-MD,", "-Wp,-MMD,", "--output-file="))
    ]
    return moved if {"-o", "--output-file"} & {*moved} else [*moved, "-o", os.path.join(folder, "output")]


def _environment(call: CompilerCall, plan: BuildPlan) -> dict[str, str]:
    """Gives the user's environment, with the search paths that the build had set for the call."""
    added, environment = plan.conditions.environment, dict(plan.build.environment)
    for name, value in call.searched.items():
        ours = {*added.prepended.get(name, ()), *added.appended.get(name, ())}
        if theirs := [folder for folder in value.split(os.pathsep) if folder not in ours]:
            environment[name] = os.pathsep.join(theirs)
    return environment
