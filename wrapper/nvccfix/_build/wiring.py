"""Puts nvccfix between one attempt of a build and its compilers, and gives the attempt its environment."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from nvccfix._base.files import digest, write_atomically
from nvccfix._base.programs import WINDOWS, which
from nvccfix._base.settings import CURES_VARIABLE, RUN_VARIABLE, STEPS, VARIABLES, Settings, write_stored
from nvccfix._build.nested_cmake import publish
from nvccfix._build.own_faults import asking_variables, takes_nvcc_for_granted
from nvccfix._build.planner import BuildPlan
from nvccfix._build.stand_in import stand_in_environment, tools_folder, with_nvcc
from nvccfix._build.watch import watching
from nvccfix._launch.cured import FOLDERS_VARIABLE, with_cures
from nvccfix._launch.generated import Generated, lasting_place
from nvccfix._launch.watched import JOBS_VARIABLE
from nvccfix._recipe.plain import as_plain
from nvccfix._rules.shims import reaches_host_compiler
from nvccfix._toolchain.layout import toolkit_root
from nvccfix._tools._cmake_folder import Configuring, cache_names, initial_cache
from nvccfix._tools._kept import ADOPTED, CURES, KeptFiles
from nvccfix._tools.registry import step_programs
from nvccfix._tools.tool import JOB_VARIABLES, BuildTool, Site

# They steer one run, so no build folder stores them.
_NOT_STORED = (VARIABLES["--fetch"], VARIABLES["--cuda"])
# What the library adds to the PATH of such an environment.
BIN_VARIABLE = "NVCCFIX_WATCH_BIN"


class Wiring:
    """Makes the `site` of an attempt. With no `library` to preload, stand-ins serve."""

    def __init__(self, plan: BuildPlan, tool: BuildTool, library: str, journal: str, has_steps: bool) -> None:
        build, conditions, scratch = plan.build, plan.conditions, os.path.dirname(journal)
        self._plan, self._tool, self._journal, self._has_steps = plan, tool, journal, has_steps
        self._users = lasting_settings(build.settings)
        self._cures = compile_cures(plan, tool)
        self._cured = with_cures(self._users, self._cures)
        self._nvcc = self._cured.nvcc
        self._root = (toolkit_root(self._nvcc) if self._nvcc else None) or ""
        # Stand-ins get into build folders, so they must last. The preloaded library's launcher need not.
        self._places = [scratch] if library else [*lasting_place(), scratch]
        launcher = Generated(sorted(self._users.variables.items()), "", self._users, places=self._places).launcher
        run_launcher = [launcher] if WINDOWS else ["/bin/sh", launcher]
        keepsake, script = self._keepsake(), os.path.join(scratch, "initial-cache.cmake")
        configuring = Configuring(Path(script).as_posix(), conditions.cmake, self._nvcc, self._root, keepsake.shape)
        configuring.looks_again, configuring.resets_switches = bool(conditions.looks_again), conditions.resets_switches
        write_atomically(script, os.fsencode(initial_cache(run_launcher)))
        write_stored(scratch, self._cures, CURES)
        publish(journal, configuring, keepsake)

        self._conditioned = conditioned_environment(plan, tool, self._nvcc, self._root)
        if has_steps:
            self._conditioned |= asking_variables(build, run_launcher, self._conditioned)
        environment = {**self._conditioned, **self._users.variables}
        environment |= {RUN_VARIABLE: journal, CURES_VARIABLE: os.path.join(scratch, CURES)}
        if library:
            environment |= watching(library, launcher, list(self._kinds()), environment)
            environment |= {BIN_VARIABLE: os.path.dirname(conditions.nvcc)} if conditions.nvcc else {}
            if self._nvcc and _shares_its_folder(self._nvcc):
                stand_in = Generated("shared", self._nvcc, self._users, places=[*lasting_place(), scratch])
                environment["PATH"] = stand_in.bin + os.pathsep + environment.get("PATH", "")
        else:
            programs = step_programs() if has_steps else ()
            environment |= stand_in_environment(build, environment, self._users, configuring, self._places, programs)
        if has_steps and build.settings.fetch and not build.nvcc and takes_nvcc_for_granted(build.command):
            promised = tools_folder({"nvcc": "nvcc"}, os.path.dirname(launcher))
            environment["PATH"] = environment.get("PATH", os.defpath) + os.pathsep + promised
        watched = [*run_launcher, "--watched"] if library else []
        self.site = Site(
            build,
            conditions,
            environment,
            self._nvcc,
            self._root,
            watched,
            scratch,
            configuring,
            keepsake,
            run_launcher,
        )

    def changed_variables(self) -> dict[str, tuple[str | None, str]]:
        """Maps each variable that the conditions have changed to its values before and after."""
        before = self._plan.build.environment
        return {
            name: (before.get(name), value) for name, value in self._conditioned.items() if value != before.get(name)
        }

    def adopted_folders(self) -> list[str]:
        """Lists the folders that CMake has configured during the attempt."""
        path = Path(self._journal + ADOPTED)
        return [os.fsdecode(bytes.fromhex(line)) for line in path.read_text("ascii").split()] if path.exists() else []

    def _kinds(self) -> Iterator[str]:
        """Lists what the preloaded library catches: see watch.c."""
        yield from ("cmake", *compiler_kinds(self._cures, self._cured))
        if self._has_steps:
            yield from ("absent", STEPS, *(f"={name}" for name in step_programs()))

    def _keepsake(self) -> KeptFiles:
        build, conditions = self._plan.build, self._plan.conditions
        has_cures = bool(conditions.for_compilers())
        keepsake = KeptFiles(
            self._users.variables, self._cures if has_cures else {}, needs=as_plain(build.recipe.cured)
        )
        if has_cures and build.traits.keeps_paths:
            from nvccfix._build.host_flags import host_flags

            keepsake.compile_flags, keepsake.link_flags = host_flags(self._plan, self._cured)
        # MSBuild gets the headers from a file that only a configure step writes.
        for_msbuild = sorted(conditions.enabled) if WINDOWS else []
        shaping = (conditions.nvcc, conditions.cmake, conditions.settings, for_msbuild)
        keepsake.shape = digest(shaping) if any(shaping) else ""
        keepsake.replaced_nvcc = (build.own_nvcc or "none") if conditions.nvcc else ""
        keepsake.cache_entries = " ".join(cache_names(conditions.cmake))
        keepsake.variables = " ".join(map(digest, build.environment))
        return keepsake


def lasting_settings(settings: Settings) -> Settings:
    """Gives the settings to store, without those that steer only one run."""
    return Settings({name: value for name, value in settings.variables.items() if name not in _NOT_STORED})


def conditioned_environment(plan: BuildPlan, tool: BuildTool, nvcc: str, root: str) -> dict[str, str]:
    """Gives the build's whole environment under the conditions. `nvcc` and `root` are set for a chosen toolkit."""
    build, conditions = plan.build, plan.conditions
    environment = dict(build.environment)
    if nvcc:
        environment |= _nvcc_variables(nvcc, environment)
    if root:
        environment |= dict.fromkeys(tool.root_variables(build.environment), root)
    if jobs := min(conditions.jobs, build.jobs):
        # NVCC_THREADS is how FlashAttention and vLLM split one file among several compilers.
        environment |= {**dict.fromkeys((*JOB_VARIABLES, JOBS_VARIABLE), str(jobs)), "NVCC_THREADS": "1"}
    return conditions.environment.applied_to(environment)


def compiler_kinds(cures: Mapping[str, str], cured: Settings) -> Iterator[str]:
    """Lists the calls of a compiler that the preloaded library must catch for a file of cures: see watch.c."""
    yield from ("nvcc", "links")
    # Also for search paths, which a cleared environment would lose, and which a failed call may have to be blamed on.
    if cures.keys() - {FOLDERS_VARIABLE} or reaches_host_compiler(cured):
        yield "host"
    if cured.nvcc:
        yield "absent"


def compile_cures(plan: BuildPlan, tool: BuildTool) -> dict[str, str]:
    """Gives the content of the file of cures for a plan."""
    folders = dict.fromkeys(os.path.realpath(folder) for folder in (tool.folder, tool.build_folder) if folder)
    return {**plan.conditions.for_compilers(), FOLDERS_VARIABLE: os.pathsep.join(folders)}


def _nvcc_variables(nvcc: str, environment: Mapping[str, str]) -> dict[str, str]:
    variables = {"CUDACXX": with_nvcc(environment.get("CUDACXX", ""), nvcc)}
    for name in ("NVCC", "PYTORCH_NVCC", "CUDA_NVCC_EXECUTABLE"):
        if name in environment:
            variables[name] = with_nvcc(environment[name], nvcc)
    if not _shares_its_folder(nvcc):
        variables["PATH"] = os.path.dirname(nvcc) + os.pathsep + environment.get("PATH", os.defpath)
    return variables


def _shares_its_folder(nvcc: str) -> bool:
    """Tells whether putting its folder first on PATH would change the rest of the build too."""
    return any(which(name, os.path.dirname(nvcc)) for name in ("gcc", "g++", "python", "python3", "cmake", "make"))
