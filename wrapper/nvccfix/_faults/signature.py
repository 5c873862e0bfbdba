"""How a fault shows in a log."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any

from nvccfix._base.messages import RUN
from nvccfix._base.releases import dotted
from nvccfix._faults.facts import Facts
from nvccfix._faults.logged_build import LoggedBuild


class Weight(IntEnum):
    """How much a line says about why the build failed, most first."""

    CAUSE = 0
    CONSEQUENCE = 1  # fatal, but often the result of another fault
    HINT = 2  # the cause if the log has no real error; otherwise shown as a warning
    PROBE = 3  # the cause if the log has no real error; otherwise harmless
    AFTER_EFFECT = 4  # says only that something failed
    NOTE = 5  # builds that work print it, so it counts only where the log shows nothing else
    WARNING = 6  # never the cause, but shown when the build failed


@dataclass
class Evidence:
    """What a signature judges: one place where its wording stands, and the log around it.

    `line` and `nearby` are in lower case, with `'` for every quote. `captured` has the wording's named groups, and
    `place` is the line's index in the page.
    """

    facts: Facts
    line: str
    nearby: str
    log: LoggedBuild
    captured: dict[str, str]
    place: int

    def says(self, pattern: str) -> bool:
        return bool(re.search(pattern, self.line))

    def is_near(self, pattern: str) -> bool:
        return bool(re.search(pattern, self.nearby))

    def given(self, **facts: Any) -> Facts:
        return replace(self.facts, **facts)


# In a string, `{header}` and the like stand for the facts.
Text = str | Callable[[Evidence], str]


@dataclass(eq=False)
class Signature:
    """One way in which a fault shows in a log.

    example:        a real message, for the docs and the tests.
    wordings:       see wording.py.
    advice:         what to do without nvccfix.
    repair:         the nvccfix command that repairs it, if there is one.
    when:           looks at a match. It may give fuller facts in place of True.
    needs_command:  the fault's rule must also find fault with the failed command in the log.
    is_guess:       any other signature that fits the line goes first.
    """

    example: str
    wordings: str | tuple[str, ...]
    meaning: Text
    advice: Text
    repair: Text = ""
    when: Callable[[Evidence], object] = lambda _: True
    weight: Weight = Weight.CAUSE
    needs_command: bool = False
    is_guess: bool = False

    @property
    def all_wordings(self) -> tuple[str, ...]:
        return (self.wordings,) if isinstance(self.wordings, str) else self.wordings


def written(text: Text, evidence: Evidence) -> str:
    if not isinstance(text, str):
        return text(evidence)
    facts = vars(evidence.facts)
    return text.format_map({name: dotted(fact) if isinstance(fact, tuple) else fact for name, fact in facts.items()})


def given(**facts: Any) -> Callable[[Evidence], Facts]:
    """Makes a `when` that adds the facts which the wording implies."""
    return lambda evidence: evidence.given(**facts)


def run_if_nvcc(evidence: Evidence) -> str:
    """Promises `run` only if the log shows nvcc, for words that other programs print too."""
    return RUN if evidence.log.uses_nvcc else ""


def on_linux(repair: str) -> Callable[[Evidence], str]:
    return lambda evidence: "" if evidence.log.windows else repair


def single_input_signature(meaning: str, advice: str, needs_command: bool = True) -> Signature:
    """Makes a fault's signature for nvcc's "single input file".

    nvcc has one message for every word that it mistakes for a file, so only the command tells the faults apart.
    """
    return Signature(
        "nvcc fatal   : A single input file is required for a non-link phase when an outputfile is specified",
        ("single input file is req", "required for a non-link phase"),
        meaning=meaning,
        advice=advice,
        repair=RUN,
        needs_command=needs_command,
    )
