"""What passes between the run of a script and the loops of the build tools that it starts, which are its steps."""

import os
import pickle
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from nvccfix._base.files import write_atomically
from nvccfix._base.messages import say
from nvccfix._base.programs import WINDOWS
from nvccfix._build.project import Project
from nvccfix._checks.observation import CompilerCall, Observation
from nvccfix._launch.watched import shows_errors
from nvccfix._recipe.needs import Need
from nvccfix._recipe.recipe import Recipe
from nvccfix._replay.saved import Saved
from nvccfix._toolchain.fetch.pins import Pin

# Beside the journal, in a folder that is the user's alone and lasts for one run.
_SCRIPT, _REPORT = ".script", ".step-"


@dataclass
class Script:
    """What a step takes over. `changed` maps each variable that cures have changed to its values before and after."""

    project: str
    setting: str
    folder: str
    settings: dict[str, str]
    python: str
    library: str
    changed: Mapping[str, tuple[str | None, str]]
    told: set[str]
    saved: Saved
    given: Recipe
    pins: tuple[Pin, ...]
    command: Sequence[str] = ()

    def unaided(self, environment: Mapping[str, str]) -> dict[str, str]:
        """Takes the cures out of a step's environment, and leaves what the script itself has set."""
        result = dict(environment)
        for name, (before, after) in self.changed.items():
            if result.get(name) == after:
                del result[name]
                result |= {} if before is None else {name: before}
            elif name in result and name.endswith("PATH"):
                ours = set(after.split(os.pathsep)) - set((before or "").split(os.pathsep))
                result[name] = os.pathsep.join(each for each in result[name].split(os.pathsep) if each not in ours)
        return result


@dataclass
class StepReport:
    """How a step has ended. `unseen` are the lines about its cures, if it could not show them to the user.

    `changed` is as in Script, for a variable that the program has set on our advice.
    """

    needs: list[Need]
    told: set[str]
    unseen: list[str]
    has_failed: bool = False
    attempts: int = 1
    changed: dict[str, tuple[str | None, str]] = field(default_factory=dict)
    own_nvcc: str = ""
    calls: list[CompilerCall] = field(default_factory=list)
    results: list[str] = field(default_factory=list)
    taken_back: list[Need] = field(default_factory=list)
    shortfalls: dict[str, str] = field(default_factory=dict)


def if_unseen(lines: list[str]) -> list[str]:
    """Keeps the lines that this process has said only if the script has kept them from the user."""
    return [] if shows_errors() or WINDOWS else lines


def publish(
    journal: str, project: Project, library: str, changed: Mapping[str, tuple[str | None, str]], told: set[str]
) -> None:
    memory, settings = project.memory, project.build.settings.variables
    python, start = project.tool.line.python, (project.saved, project.given, project.build.pins)
    script = Script(memory.project, memory.setting, project.folder, settings, python, library, changed, told, *start)
    script.command = project.build.command
    Path(journal + _SCRIPT).write_bytes(pickle.dumps(script))


def script_of(journal: str) -> Script:
    """Reads what the script's run has left for its steps. Raises OSError if the run is over."""
    script: Script = pickle.loads(Path(journal + _SCRIPT).read_bytes())
    return script


def report(journal: str, content: StepReport) -> None:
    write_atomically(f"{journal}{_REPORT}{time.time_ns()}-{os.getpid()}.report", pickle.dumps(content))


def reports(journal: str) -> list[StepReport]:
    folder, name = os.path.split(journal)
    return [pickle.loads(path.read_bytes()) for path in sorted(Path(folder).glob(f"{name}{_REPORT}*.report"))]


def proven_needs(found: Iterable[StepReport]) -> Recipe:
    return Recipe().adding(need for need in _standing_needs(found) if not need.on_trial or need.shortfalls)


def _standing_needs(found: Iterable[StepReport]) -> list[Need]:
    needs: list[Need] = []
    for each in found:
        gone = {need.topic for need in each.taken_back}
        needs = [*(need for need in needs if need.topic not in gone), *each.needs]
    return needs


def gather(journal: str, observation: Observation) -> None:
    """Adds to the script's observation what its steps have done."""
    found = reports(journal)
    repeated = {call.files for each in found for call in each.calls}
    first_tries = [call for call in observation.calls if not call.status or call.files not in repeated]
    observation.calls = [*first_tries, *(call for each in found for call in each.calls)]
    observation.needs_of_steps = _standing_needs(found)
    observation.taken_back = [need for each in found for need in each.taken_back]
    observation.shortfalls_of_steps = {key: message for each in found for key, message in each.shortfalls.items()}
    observation.nvcc_of_steps = next((each.own_nvcc for each in found if each.own_nvcc), "")
    observation.repeated_steps = sum(each.attempts - 1 for each in found)
    observation.has_failed_step = any(each.has_failed for each in found)
    observation.results = [path for each in found for path in each.results]
    for line in (line for each in found for line in each.unseen):
        say(line)
