"""Puts nvccfix between a shell and its compilers. Unlike an attempt's, these files must last."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from nvccfix._base.messages import say
from nvccfix._base.programs import WINDOWS, which
from nvccfix._base.settings import CURES_VARIABLE, write_stored
from nvccfix._build.planner import BuildPlan
from nvccfix._build.stand_in import compiler_stand_ins
from nvccfix._build.watch import CannotWatch, lasting_library, watching
from nvccfix._build.wiring import (
    BIN_VARIABLE,
    compile_cures,
    compiler_kinds,
    conditioned_environment,
    lasting_settings,
)
from nvccfix._cures.cure import Traits
from nvccfix._launch.cured import with_cures
from nvccfix._launch.generated import Generated
from nvccfix._toolchain.layout import toolkit_root
from nvccfix._toolchain.search import unwrapped_nvcc
from nvccfix._tools._cmake_args import needs_quotes
from nvccfix._tools._kept import CURES
from nvccfix._tools.tool import HOMES, BuildTool, CommandLine


class Shell(BuildTool):
    """Whatever the user will type in a project. `builds_packages` if that project is a Python package."""

    def __init__(self, project: str, builds_packages: bool) -> None:
        super().__init__(CommandLine(["BUILD", "COMMAND"], ""), project if os.path.isabs(project) else "")
        self.project, self._builds_packages = project, builds_packages
        self.python = which("python") or which("python3") or ""

    @property
    def traits(self) -> Traits:
        """Describes the shell to the cures.

        A shell keeps paths as a build folder does, so it gets no alias in the temporary folder.
        """
        return replace(super().traits, builds_packages=self._builds_packages, keeps_paths=True)

    def setup_script(self) -> bytes:
        with suppress(OSError):
            return Path(self.folder, "setup.py").read_bytes() if self.folder and self._builds_packages else b""
        return b""

    def root_variables(self, environment: Mapping[str, str]) -> Iterable[str]:
        """Lists the variables that get the toolkit's root, less those that another project may have its own use for."""
        return HOMES


def shell_environment(plan: BuildPlan, tool: Shell, place: str) -> dict[str, str]:
    """Gives the whole environment under the plan, and writes what that points at into `place`. Raises OSError.

    Each set of cures has a folder of its own, so a later call changes nothing under a shell that is still open.
    """
    users, cures = lasting_settings(plan.build.settings), compile_cures(plan, tool)
    cured = with_cures(users, cures)
    root = (toolkit_root(cured.nvcc) if cured.nvcc else None) or ""
    settings = sorted(users.variables.items())

    def stand_in(nvcc: str) -> Generated:
        return Generated(settings, nvcc, users, places=[place])

    own = Generated((settings, sorted(cures.items())), "", users, places=[place])
    if not os.access(own.launcher, os.X_OK):
        raise OSError(f"no program can run from {place}")
    write_stored(own.root, cures, CURES)
    environment = conditioned_environment(plan, tool, cured.nvcc, root) | {
        CURES_VARIABLE: os.path.join(own.root, CURES)
    }
    if words := [word for word in plan.conditions.cmake if not needs_quotes(word)]:
        environment["CMAKE_ARGS"] = " ".join([environment.get("CMAKE_ARGS", ""), *words]).strip()
    if not (library := _library(own.root)):
        return environment | compiler_stand_ins(plan.build, environment, cured.nvcc, root, stand_in)
    # The shell itself has not loaded the library, so only PATH leads an nvcc that is typed there to nvccfix.
    on_path = which("nvcc", environment.get("PATH"))
    if typed := cured.nvcc or (on_path and unwrapped_nvcc(on_path)):
        environment["PATH"] = stand_in(typed).bin + os.pathsep + environment.get("PATH", os.defpath)
    environment |= {BIN_VARIABLE: os.path.dirname(plan.conditions.nvcc)} if plan.conditions.nvcc else {}
    kinds = list(compiler_kinds(cures, cured))
    return environment | watching(library, own.launcher, kinds, environment)


def _library(folder: str) -> str:
    try:
        return "" if WINDOWS else lasting_library(folder)
    except CannotWatch as reason:
        say(f"warning: {reason}, so the cures miss the host compiler, its links, and an nvcc called by its full path")
        return ""
