"""How a run has ended."""

from dataclasses import dataclass, field

from nvccfix._build.examination import Examination
from nvccfix._build.planner import BuildPlan
from nvccfix._checks.observation import CompilerCall, Observation
from nvccfix._recipe.needs import Need


@dataclass
class Verdict:
    """The last attempt, the plan that it ran under, and what was found in it.

    calls:     those that the result comes from, over all attempts.
    declined:  why each fault that has a cure was not cured.
    pending:   the needs that the next run will have, and `next_plan` the plan with them.
    is_kept:   whether those could be stored.
    not_repeated:  why there was no further attempt, although one would have helped.
    taken_back:  the needs that gave the project CUDA, with which it then failed.
    shortfalls:  the keys of those that any attempt has had.
    """

    observation: Observation
    plan: BuildPlan
    attempts: int
    calls: list[CompilerCall] = field(default_factory=list)
    examination: Examination = field(default_factory=Examination)
    declined: dict[str, str] = field(default_factory=dict)
    pending: list[Need] = field(default_factory=list)
    next_plan: BuildPlan | None = None
    is_kept: bool = True
    not_repeated: str = ""
    taken_back: list[Need] = field(default_factory=list)
    shortfalls: set[str] = field(default_factory=set)

    @property
    def status(self) -> int:
        """Gives the build's own status. It is a failure too if output was lost, or an option was not met."""
        is_unmet = any(problem.severity == "unmet" for problem in self.examination.problems)
        return self.observation.status or int(bool(self.observation.lost_output) or is_unmet)
