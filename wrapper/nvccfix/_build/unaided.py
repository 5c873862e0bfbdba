"""Runs a failed compile or link once more without any cure, to learn whether a remembered one is what broke it."""

import subprocess

from nvccfix._base.programs import WINDOWS, is_nvcc
from nvccfix._build.planner import Plan
from nvccfix._checks.observation import CompilerCall
from nvccfix._launch.generated import Generated
from nvccfix._toolchain.layout import toolkit_root
from nvccfix._tools._kept import COMPILE_FLAGS, LINK_FLAGS


def compiles_unaided(call: CompilerCall, plan: Plan, scratch: str) -> bool:
    """Repeats the call with only the rules. If it succeeds, its output is what the next attempt would have made."""
    build, chosen = plan.build, plan.conditions.nvcc
    if call.status not in (1, 2) or {"-run", "--run"} & {*call.original} or (chosen and not build.own_nvcc):
        return False
    words = [
        word for word in call.original if not (word.startswith("@") and word.endswith((COMPILE_FLAGS, LINK_FLAGS)))
    ]
    if chosen:
        ours, own = toolkit_root(chosen) or chosen, toolkit_root(build.own_nvcc) or ""
        words = [build.own_nvcc if is_nvcc(word) else word.replace(ours, own) for word in words]
    launcher = Generated("unaided", "", build.settings, places=[scratch]).launcher
    try:
        done = subprocess.run(
            [*([] if WINDOWS else ["/bin/sh"]), launcher, "--only-nvcc", *words],
            cwd=call.folder,
            env=build.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=False,
        )
    except OSError:  # pip has removed the folder
        return False
    return not done.returncode
