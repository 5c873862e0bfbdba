"""What the last run of a project was built with, for `save` and `env`."""

from dataclasses import dataclass, field

from nvccfix._recipe.machine import Machine
from nvccfix._recipe.recipe import Recipe


@dataclass(frozen=True)
class RuleRepair:
    """What a rule did to single commands. `words` are those at fault, and `files` the commands' inputs."""

    rule: str
    message: str
    words: tuple[str, ...] = ()
    files: tuple[str, ...] = ()


@dataclass(frozen=True)
class LastRun:
    """What the last run of a project was built with. There is one for each setting.

    time, started_in:  when and where the user typed it.
    settings:          the user's own, as pairs of a variable and its value.
    needs:             all that it had, of any origin.
    pins:              its downloads, each as JSON.
    repairs:           also those of earlier runs, for the files that this one did not compile.
    passed_over:       the needs of its recipe file that this machine did not have, or could not meet.
    other_pins, other_machine:  that file's unused pins, and its machine.
    """

    time: int = 0
    started_in: str = ""
    has_worked: bool = True
    builds_packages: bool = False
    settings: tuple[tuple[str, str], ...] = ()
    needs: Recipe = field(default_factory=Recipe)
    pins: tuple[str, ...] = ()
    machine: Machine = field(default_factory=Machine)
    repairs: tuple[RuleRepair, ...] = ()
    passed_over: Recipe = field(default_factory=Recipe)
    other_pins: tuple[str, ...] = ()
    other_machine: Machine = field(default_factory=Machine)
