"""What the loop needs to know about a build tool. A new one is a subclass in a file of its own in this package."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar

from nvccfix._base.programs import which
from nvccfix._checks.files import built_files
from nvccfix._checks.gave_up import start_of, unfound_in
from nvccfix._checks.observation import Observation
from nvccfix._checks.problem import Problem
from nvccfix._cures.cure import Build, Traits
from nvccfix._providers.conditions import Conditions
from nvccfix._recipe.recipe import Recipe
from nvccfix._tools._cmake_folder import Configuring
from nvccfix._tools._kept import KeptFiles

JOB_VARIABLES = ("MAX_JOBS", "CMAKE_BUILD_PARALLEL_LEVEL")
_SYSTEMS_PROGRAMS = ("/bin", "/usr/bin")
# What builds call the toolkit's root. The first two mean nothing else.
HOMES = ("CUDA_HOME", "CUDA_PATH")
OTHER_ROOTS = ("CUDAPATH", "CUDAHOME", "CUDADIR", "CUDA_DIR", "CUDA_ROOT", "CUDA_INSTALL_PATH", "CUDA_TOOLKIT_PATH")


@dataclass(frozen=True)
class CommandLine:
    """A command, read as far as all tools share.

    `name` is the program's without its version, or else that of the module or script that `python` runs. Its own
    arguments begin at `start`.
    """

    words: Sequence[str]
    name: str
    start: int = 1
    python: str = ""

    @property
    def arguments(self) -> list[str]:
        return list(self.words[self.start :])


@dataclass(frozen=True)
class Site:
    """Where and how an attempt runs.

    environment:  the whole of it, with the conditions applied.
    nvcc, root:   the toolkit that the user or a cure chose, if one did.
    launcher:     the words that hand a command to nvccfix as the preloaded library would; none without that library.
    nvccfix:      the words that start nvccfix itself, with or without that library.
    scratch:      an empty folder for this attempt alone.
    """

    build: Build
    conditions: Conditions
    environment: Mapping[str, str]
    nvcc: str
    root: str
    launcher: Sequence[str]
    scratch: str
    configuring: Configuring
    keepsake: KeptFiles
    nvccfix: Sequence[str] = ()


@dataclass(frozen=True)
class BuildCommand:
    """A process of an attempt. `variables` are set on top of the site's, and `message` is told to the user first.

    What a preparation prints goes to the file `output`, if it names one.
    """

    words: Sequence[str]
    variables: Mapping[str, str] = field(default_factory=dict)
    message: str = ""
    output: str = ""


# Runs a command unaided, and tells whether it succeeded.
Runner = Callable[[BuildCommand], bool]


class BuildTool:
    """A recognised command. As it stands, this class is one that nvccfix does not know, such as a script.

    folder:        the project's sources; empty for packages from an index.
    build_folder:  where it builds.
    project:       what its cures are remembered by.
    python:        the interpreter that it installs into or runs with, if the command tells.
    """

    # As advice knows it, such as `pip`, `cmake-build` or `make`.
    name: ClassVar[str] = ""
    # Whether a second run repeats nothing but building.
    may_repeat: ClassVar[bool] = False
    # The programs by which a script starts it. `setup.py` stands for any script of that kind.
    programs: ClassVar[tuple[str, ...]] = ()
    # Whether it makes a file again that is older than its sources.
    follows_times: ClassVar[bool] = True
    # Whether its cures depend on the Python, and not only on the toolkit.
    depends_on_python: ClassVar[bool] = False

    def __init__(self, line: CommandLine, folder: str = os.curdir, build_folder: str = "") -> None:
        self.line = line
        self.folder = folder and os.path.abspath(folder)
        self.build_folder = os.path.abspath(build_folder or folder)
        self.project = os.path.realpath(self.folder)
        self.python = line.python

    @classmethod
    def recognise(cls, line: CommandLine) -> "BuildTool | None":
        """Gives the tool that `line` runs, if it is this one."""
        return None

    @property
    def traits(self) -> Traits:
        return Traits(may_run_python=True, isolates=True)

    def setup_script(self) -> bytes:
        """Reads the setup.py that this command runs."""
        return b""

    def jobs(self, environment: Mapping[str, str]) -> int:
        """Tells how many compiles run at once."""
        numbers = [int(value) for name in JOB_VARIABLES if (value := environment.get(name, "")).isdecimal()]
        return max(numbers, default=0) or (os.cpu_count() or 1) + 2  # as Ninja

    # --- What a build folder remembers

    def own_nvcc(self) -> str:
        """Names the nvcc that the build takes by itself, if its folder or its command tells."""
        return ""

    def stored_settings(self) -> dict[str, str]:
        """Reads the user's settings that an earlier run left in the build folder."""
        return {}

    def stored_recipe(self) -> Recipe:
        """Reads the needs that an earlier run left in the build folder."""
        return Recipe()

    @property
    def configures(self) -> bool:
        """Tells whether it sets up a folder that later commands build in."""
        return False

    @property
    def was_configured(self) -> bool:
        """Tells whether it builds in a folder that an earlier command has set up."""
        return False

    # --- An attempt

    def root_variables(self, environment: Mapping[str, str]) -> Iterable[str]:
        """Lists the variables that get the root of a chosen toolkit."""
        return HOMES

    def object_folders(self) -> list[str]:
        """Lists the folders in which it keeps objects from one run to the next."""
        return []

    def outdated_results(self, conditions: Conditions, has_stale_objects: bool) -> Iterable[str]:
        """Lists the linked files that it would not make again by itself, although they must be."""
        return ()

    def loses_work_in_making(self, path: str) -> bool:
        """Tells whether the rule for a file may overwrite the user's edits, as one does that unpacks sources."""
        return False

    def unfinished(self, observation: Observation) -> Iterable[str]:
        """Lists the files that a failed rule has begun to write, and that the tool would take for finished."""
        return ()

    def goal_with_effects(self) -> str:
        """Names a goal of the command that may do what must not be done twice."""
        return ""

    def prepare(self, build: Build, conditions: Conditions, scratch: str, run: Runner) -> bool:
        """Does a part of its own work ahead of an attempt. True if that may have changed what the cures find."""
        return False

    def commands(self, site: Site) -> list[BuildCommand]:
        """Gives the processes of an attempt. The last is the build itself, and the first failure ends them."""
        return [BuildCommand(self.line.words)]

    @property
    def builds_everything(self) -> bool:
        """Tells whether the command asks for the whole project, and not for one goal, a dry run or a configure step."""
        return False

    def results(self, observation: Observation) -> list[str]:
        """Lists the files to look at after an attempt that has succeeded."""
        return built_files((), observation.outputs, observation.started)

    def finish(self, site: Site) -> None:
        """Does what is left after an attempt that has succeeded."""

    def known_problems(self, build: Build) -> Iterable[Problem]:
        """Lists what is sure to fail, before any attempt. A finished program shows that in its file."""
        program = "" if self.may_repeat or self.line.python else which(self.line.words[0]) or ""
        if not program or os.path.dirname(program) in _SYSTEMS_PROGRAMS:
            return ()
        from nvccfix._checks.running import sure_failures

        return sure_failures(program, build.environment)

    def problems(self, observation: Observation, build: Build) -> Iterable[Problem]:
        """Lists what only this tool can see in an attempt."""
        return ()

    # --- A build that has succeeded without some part of CUDA, as `_checks/gave_up.py` names them

    def unfound(self, observation: Observation) -> Iterable[str]:
        """Lists the parts that the attempt has looked for in vain."""
        is_mixed = observation.repeated_steps or observation.has_failed_step  # with the errors of a script's steps
        may_search = self.builds_everything or self.traits.configures or not (self.may_repeat or is_mixed)
        return unfound_in(start_of(observation.log)) if may_search else ()

    def unfound_silently(self, build: Build) -> Iterable[str]:
        """Lists the unfound parts that only its files tell of. This is asked only if no CUDA code at all was built."""
        return ()

    def stored_switch(self) -> str:
        """Words the option in the build folder that switches CUDA off, if there is one."""
        return ""

    def why_cuda_stays(self) -> str:
        """Says why the build folder cannot go without CUDA again once it has found some, if that is so."""
        return ""

    @property
    def notices_new_flags(self) -> bool:
        """Tells whether it makes a file again whose command has changed."""
        return False

    def result_problems(self, found: Sequence[Problem], observation: Observation, build: Build) -> Iterable[Problem]:
        """Adds to what the look at the result has `found`, from what only this tool knows about those files."""
        return ()


def free_root_variables(environment: Mapping[str, str], *more: str) -> list[str]:
    """Lists the variables that may get the toolkit's root: HOMES, and the others unless they are set already."""
    return [*HOMES, *(name for name in (*OTHER_ROOTS, *more) if name not in environment)]


def with_words(command: Sequence[str], added: Sequence[str]) -> list[str]:
    """Puts words last among a tool's own options. What follows `--` is another program's."""
    end = command.index("--") if "--" in command else len(command)
    return [*command[:end], *added, *command[end:]]
