"""Cargo, whose build scripts call nvcc and the C++ compiler."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from nvccfix._base.programs import which
from nvccfix._checks.files import built_files
from nvccfix._checks.gave_up import start_of
from nvccfix._checks.observation import Observation
from nvccfix._checks.problem import Problem
from nvccfix._cures._gpus import asked_for
from nvccfix._cures.cure import Build, Traits
from nvccfix._providers.conditions import Conditions
from nvccfix._recipe.needs import Toolkit
from nvccfix._tools._words import option_value, without_jobs
from nvccfix._tools.tool import BuildCommand, BuildTool, CommandLine, Site, free_root_variables, with_words

_BUILDS, _RUN_THE_RESULT = ("build", "b", "check", "c", "rustc", "install"), ("test", "t", "bench")
# Crates such as candle-kernels ask nvidia-smi for the GPU, unless this names one.
_GPU_VARIABLE = "CUDA_COMPUTE_CAP"


class Cargo(BuildTool):
    name = "cargo"
    programs = ("cargo",)
    may_repeat = True

    @classmethod
    def recognise(cls, line: CommandLine) -> BuildTool | None:
        words = line.arguments
        action = next((word for word in words if word[:1] not in "-+"), "")
        if line.name != "cargo" or not (action in _BUILDS or (action in _RUN_THE_RESULT and "--no-run" in words)):
            return None
        named = option_value(words, "--path") or os.path.dirname(option_value(words, "--manifest-path"))
        start = Path(named).resolve()
        crates = [folder for folder in (start, *start.parents) if (folder / "Cargo.toml").is_file()] or [start]
        root = next((each for each in crates[::-1] if (each / "Cargo.lock").is_file()), crates[0])  # a workspace's
        target = option_value(words, "--target-dir") or os.environ.get("CARGO_TARGET_DIR") or str(root / "target")
        return cls(line, str(root), target)

    @property
    def traits(self) -> Traits:
        return Traits(configures=True)  # a build script looks for libraries inside the toolkit

    def jobs(self, environment: Mapping[str, str]) -> int:
        return without_jobs(self.line.arguments)[1] or os.cpu_count() or 1

    def root_variables(self, environment: Mapping[str, str]) -> Iterable[str]:
        return free_root_variables(environment, "CUDA_TOOLKIT_ROOT_DIR")

    def object_folders(self) -> list[str]:
        return [str(folder) for folder in self._script_folders("out")]

    def outdated_results(self, conditions: Conditions, has_stale_objects: bool) -> Iterable[str]:
        """Lists the stamps of the build scripts that have made objects. Cargo looks at no object's own date."""
        stamps = (folder.with_name("output") for folder in self._script_folders("out") if any(folder.rglob("*.o")))
        return map(str, stamps) if has_stale_objects else ()

    def commands(self, site: Site) -> list[BuildCommand]:
        words, gpus = self.line.words, asked_for(site.build)
        if jobs := min(site.conditions.jobs, self.jobs(site.environment)):
            words = with_words(without_jobs(words)[0], [f"-j{jobs}"])
        return [BuildCommand(words, {_GPU_VARIABLE: gpus[0]} if gpus and _GPU_VARIABLE not in site.environment else {})]

    def results(self, observation: Observation) -> list[str]:
        """Lists the built files, less the build scripts' own programs and the copies in `deps`."""
        files = built_files([self.build_folder], (), observation.started)
        return [path for path in files if {"build", "deps"}.isdisjoint(Path(path).parts[-3:-1])]

    def problems(self, observation: Observation, build: Build) -> Iterable[Problem]:
        """Finds a build script that has panicked for want of nvcc. The panic hides the cause, or never names it."""
        if not observation.status or build.recipe.find(Toolkit) or which("nvcc", build.environment.get("PATH")):
            return
        is_unnamed = observation.printed(b"kind: NotFound") and "nvcc" in start_of(Path(self.folder, "build.rs"))
        if is_unnamed or observation.printed(b"nvcc: not found", b"nvcc: command not found", b'find tool "nvcc"'):
            yield Problem("wrong-toolkit", "project", message="a build script finds no nvcc")

    def _script_folders(self, name: str) -> list[Path]:
        return [path for start in ("*", "*/*") for path in Path(self.build_folder).glob(f"{start}/build/*/{name}")]
