"""What pip, uv and setup.py share: they build Python packages, most often through setuptools."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from nvccfix._base.programs import WINDOWS, which
from nvccfix._binaries.marks import compiled_in
from nvccfix._checks.cmake_searches import unfound_variables
from nvccfix._checks.files import built_files
from nvccfix._checks.gave_up import NVCC, looks_for_nvcc, without_a_gpu
from nvccfix._checks.observation import Observation
from nvccfix._checks.problem import Problem
from nvccfix._checks.stale import STANDARD, TOOLKIT
from nvccfix._cures.cure import Build, Traits
from nvccfix._providers.conditions import EXTENSION, Conditions
from nvccfix._recipe.needs import PretendedGpu
from nvccfix._tools.tool import BuildTool, free_root_variables


class PythonBuilder(BuildTool):
    may_repeat = True
    depends_on_python = True
    script_name = "setup.py"

    @property
    def traits(self) -> Traits:
        script = self.setup_script()
        asks = re.search(rb"""["'](-A|-G|-T|/m\b)""", script) and not re.search(rb"""["']CMAKE_GENERATOR["']""", script)
        return Traits(
            builds_packages=True, configures=True, isolates=True, needs_visual_studio="setup.py" if asks else ""
        )

    @property
    def sources(self) -> list[str]:
        """Lists the local projects that it builds."""
        return [self.folder] if self.folder else []

    def setup_script(self) -> bytes:
        paths = (Path(folder, self.script_name) for folder in self.sources)
        return b"\n".join(path.read_bytes() for path in paths if path.is_file())

    def root_variables(self, environment: Mapping[str, str]) -> Iterable[str]:
        return free_root_variables(environment)

    def object_folders(self) -> list[str]:
        return self.sources

    def extensions_in(self, folder: str) -> list[str]:
        """Lists the extensions that setuptools keeps in a project from one build to the next."""
        return list(map(str, Path(folder).glob(f"build/lib*/**/*.{'pyd' if WINDOWS else 'so'}"))) if folder else []

    def outdated_results(self, conditions: Conditions, has_stale_objects: bool) -> Iterable[str]:
        """Lists extensions, which setuptools compares only with their sources and so never with their objects."""
        wanted = {mark for mark in conditions.marks if mark.startswith((EXTENSION, TOOLKIT, STANDARD))}
        return [
            path
            for folder in (self.sources if wanted or has_stale_objects else ())
            for path in self.extensions_in(folder)
            if has_stale_objects or not any(wanted <= each.marks for each in compiled_in(path, only_marks=True))
        ]

    @property
    def builds_everything(self) -> bool:
        return bool(self.folder) and {"--dry-run", "--help", "-h"}.isdisjoint(self.line.arguments)

    def results(self, observation: Observation) -> list[str]:
        return built_files(self.object_folders(), (), observation.started)

    def new_wheels(self, folder: str, observation: Observation) -> list[str]:
        """Lists the wheels that the attempt has left in a folder, less those that came ready-made."""
        new = [path for path in Path(folder).glob("*.whl") if path.stat().st_mtime_ns >= observation.started]
        return [str(path) for path in new if folder and "manylinux" not in path.name]

    def problems(self, observation: Observation, build: Build) -> Iterable[Problem]:
        compiled = any(call.nvcc and call.builds for call in observation.calls)
        if observation.status:
            yield from unfound_variables(observation, self.folder, {})
        elif not compiled and not build.recipe.find(PretendedGpu) and build.wants_a_gpu:
            yield from without_a_gpu(build.command, build.environment, bool(build.settings.arch), bool(build.nvcc))

    def unfound_silently(self, build: Build) -> Iterable[str]:
        """Names nvcc if the project looks for it and it is not on PATH.

        It goes by the project's text, since pip hides what a build that succeeds has said.
        """
        return [NVCC] if not which(NVCC, build.environment.get("PATH")) and looks_for_nvcc(self.folder) else []


def python_in(place: str) -> str:
    """Finds the interpreter that `place` is or, for an environment, holds."""
    names = ("Scripts/python.exe", "python.exe") if WINDOWS else ("bin/python", "bin/python3")
    candidates = [os.path.join(place, name) for name in names] if os.path.isdir(place) else [place]
    return next(filter(None, map(which, candidates)), "")
