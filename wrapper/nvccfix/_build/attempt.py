"""Runs the attempts of one build, and whatever else the loop does to the world."""

import os
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path

from nvccfix._base.files import write_atomically
from nvccfix._base.messages import say
from nvccfix._base.programs import program_name
from nvccfix._base.settings import ERRORS_VARIABLE
from nvccfix._build import steps
from nvccfix._build.ageing import Ageing, age_cured
from nvccfix._build.capture import Capture, Echo
from nvccfix._build.input import Input
from nvccfix._build.journal import read_journal
from nvccfix._build.logs import Log, save_log
from nvccfix._build.planner import BuildPlan, surviving
from nvccfix._build.process import Ending, Streams, run_process
from nvccfix._build.project import Project
from nvccfix._build.wiring import Wiring
from nvccfix._checks.observation import CompilerCall, Observation
from nvccfix._checks.stale import FAULT as STALE_OBJECT
from nvccfix._launch.watched import IS_BROKEN, IS_RETRIED, STALE_LIBRARIES, STARTED
from nvccfix._tools.tool import BuildCommand

_SHELLS = ("sh", "bash", "zsh", "fish", "cmd", "powershell", "pwsh")


@dataclass
class Attempts:
    """Runs a project's attempts: the Workshop that a real loop has.

    library:     the one to preload, if any.
    has_steps:   each build tool that the command starts gets a loop of its own.
    is_a_rerun:  the user has seen the first attempt fail already, so its output goes only to the log.
    echo:        keeps a later attempt from repeating what an earlier one has printed.
    repeats_any_goal:  the user allows a goal to run again that has succeeded.
    """

    project: Project
    library: str
    scratch: str
    has_steps: bool = False
    is_a_rerun: bool = False
    echo: Echo | None = None
    repeats_any_goal: bool = False
    told: set[str] = field(default_factory=set)
    last_status: int | None = None
    _folders: list[str] = field(default_factory=list)
    _logs: list[Path] = field(default_factory=list)
    _interruption: Ending | None = None

    def __post_init__(self) -> None:
        self.ageing = Ageing(self.project.tool, self.project.memory.record.results)
        self._input = Input()

    def prepare(self, plan: BuildPlan) -> bool:
        def run(command: BuildCommand) -> bool:
            if self._interruption:
                return False
            with open(command.output, "wb") if command.output else nullcontext() as file:
                streams = (file.fileno(), file.fileno()) if file else (None, None)
                ending = _run_all([command], dict(plan.build.environment), streams)
            self._interruption = ending if ending.is_interrupted else None
            return not ending.status and not ending.is_interrupted

        return self.project.tool.prepare(plan.build, plan.conditions, self.scratch, run)

    def attempt(self, plan: BuildPlan, is_retried: bool) -> Observation:
        tool, settings = self.project.tool, plan.build.settings
        journal = os.path.join(tempfile.mkdtemp(dir=self.scratch), "journal")
        # Once the result is no longer the unaided one, probes are repaired too.
        is_broken = plan.recipe.cured or settings.enabled or settings.arch
        for marker in (STARTED, *([IS_RETRIED] if is_retried else []), *([IS_BROKEN] if is_broken else [])):
            Path(journal + marker).touch()
        started = os.stat(journal + STARTED).st_mtime_ns
        wiring = Wiring(plan, tool, self.library, journal, self.has_steps)
        if self.has_steps:
            steps.publish(journal, self.project, self.library, wiring.changed_variables(), self.told)
        commands = [BuildCommand(tool.line.words)]
        with surviving("the look at the build folder"):
            commands = tool.commands(wiring.site)
        self._input.rewind()
        with self._ageing(plan, started, journal), self._capture() as (log, capture):
            streams = capture.streams if capture else (None, None)
            ending = self._interruption or _run_all(commands, dict(wiring.site.environment), streams)
            self.last_status = ending.status
        if not ending.status and not ending.is_interrupted:
            with surviving("the build folder"):
                tool.finish(wiring.site)
        self._folders += wiring.adopted_folders()
        lost = capture.error if capture else ""
        observation = Observation(ending.status, log.path, read_journal(journal), ending.is_interrupted, started, lost)
        observation.earlier_results = [*filter(os.path.isfile, self.project.memory.record.results)]
        observation.unfinished = self.ageing.unfinished()
        steps.gather(journal, observation)
        if observation.status and not observation.is_interrupted:
            with surviving("the look at the build folder"):
                self.ageing.add_unfinished(tool.unfinished(observation))
        if (observation.status or observation.carried_on) and not observation.is_interrupted:
            observation.log = save_log(log.path, self.scratch)
        return observation

    def will_rebuild(self, paths: Iterable[str]) -> bool:
        return self.ageing.add(paths)

    def why_not_again(self, observation: Observation) -> str:
        if self._input.is_used_up():
            return "it has used up its standard input"
        is_done = not (observation.status or observation.carried_on or self.repeats_any_goal)
        goal = self.project.tool.goal_with_effects() if is_done else ""
        return goal and f"its goal {goal} has succeeded, and may do more than build"

    def compiles_unaided(self, call: CompilerCall, plan: BuildPlan) -> bool:
        from nvccfix._build.unaided import compiles_unaided

        return compiles_unaided(call, plan, self.scratch)

    def discard(self, plan: BuildPlan) -> None:
        from nvccfix._build.forget import clear_folders

        clear_folders(self.build_folders())
        age_cured(self.build_folders(), plan.conditions.marks)

    def build_folders(self) -> list[str]:
        tool = self.project.tool
        return [*tool.object_folders(), *([tool.build_folder] if tool.configures else []), *self._folders]

    def close(self) -> None:
        """Removes the logs of the attempts that did not fail."""
        for path in self._logs:
            path.unlink(missing_ok=True)

    @contextmanager
    def _ageing(self, plan: BuildPlan, started: int, journal: str) -> Iterator[None]:
        if STALE_OBJECT in plan.build.settings.disabled:
            yield
        else:
            with self.ageing.during(plan, started) as libraries:
                write_atomically(journal + STALE_LIBRARIES, os.fsencode("\0".join(libraries)))
                yield

    @contextmanager
    def _capture(self) -> Iterator[tuple[Log, Capture | None]]:
        log, is_silent, self.is_a_rerun = Log(self.scratch), self.is_a_rerun, False
        self._logs.append(log.path)
        try:
            is_interactive = _is_interactive(self.project.tool.line.words)
            with nullcontext() if is_interactive else Capture(log, is_silent, self.echo) as capture:
                yield log, capture
        finally:
            log.close()


def _run_all(commands: Sequence[BuildCommand], environment: dict[str, str], streams: Streams) -> Ending:
    if sys.platform == "linux" and os.path.exists(errors := f"/proc/self/fd/{streams[1] or 2}"):
        environment[ERRORS_VARIABLE] = os.readlink(errors)
    for command in commands:
        if command.message:
            say(command.message)
        ending = run_process(command.words, {**environment, **command.variables}, streams)
        if ending.status or ending.is_interrupted:
            break
    return ending


def _is_interactive(command: Sequence[str]) -> bool:
    """Tells the commands that steer the terminal all the time, and so get the real one."""
    name = program_name(command[0])
    return name == "ccmake" or (name in _SHELLS and len(command) == 1 and os.isatty(0))
