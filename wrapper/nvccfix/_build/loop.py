"""The loop: plan, attempt, examine, and again while a problem has a cure. It names no build tool and no cure."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

from nvccfix._base import limits
from nvccfix._base.messages import say
from nvccfix._build.examination import Examination, examine
from nvccfix._build.journal import still_standing
from nvccfix._build.planner import BuildPlan, Planner, Treatment, surviving
from nvccfix._build.project import Project
from nvccfix._build.verdict import Verdict
from nvccfix._checks.observation import CompilerCall, Observation
from nvccfix._checks.problem import Problem
from nvccfix._command.quoting import quote_shell
from nvccfix._launch.watched import RULES_SPARING_PROBES
from nvccfix._providers.conditions import TAKEN_BACK
from nvccfix._recipe.needs import WITHOUT, Need, ProgramsNeed
from nvccfix._recipe.recipe import Recipe
from nvccfix._recipe.witnesses import outdated


class Workshop(Protocol):
    """What the loop does to the world. Tests give it one that starts no process."""

    def prepare(self, plan: BuildPlan) -> bool:
        """Lets the build tool do a part of its work first. True if the plan must then be made again."""

    def attempt(self, plan: BuildPlan, is_retried: bool) -> Observation:
        """Runs the build once. `is_retried` if another attempt may follow."""

    def will_rebuild(self, paths: Iterable[str]) -> bool:
        """Has the next attempt make these files again, if that can be done and has not been tried."""

    def why_not_again(self, observation: Observation) -> str:
        """Says why another attempt would do harm, if it would."""

    def compiles_unaided(self, call: CompilerCall, plan: BuildPlan) -> bool:
        """Tells whether a compile that failed under cures succeeds without them."""

    def discard(self, plan: BuildPlan) -> None:
        """Makes out of date what was compiled under cures that `plan` no longer has."""

    def build_folders(self) -> list[str]:
        """Lists the folders that have been built in."""


@dataclass
class Loop:
    """One run of a project. Without `retries` there is one attempt. `told` holds the lines that the user has seen."""

    project: Project
    workshop: Workshop
    retries: bool
    planner: Planner = field(default_factory=Planner)
    told: set[str] = field(default_factory=set)
    # The needs that gave the project CUDA, with which it then failed. It is not offered any again.
    taken_back: list[Need] = field(default_factory=list)
    # Those of the recipe file and the remembered needs that the first attempt had.
    started_with: Recipe = field(default_factory=Recipe)
    # Remembered needs that this run goes without: switched off, or not to be had here.
    _set_aside: Recipe = field(default_factory=Recipe)
    # The problems whose cure counts as proven only by a build that succeeds, or that stops somewhere else.
    _shortfalls: set[str] = field(default_factory=set)
    _guesses: dict[str, str] = field(default_factory=dict)
    # The error with which each problem has stopped the build. While that stays, so does the problem, by any name.
    _errors: dict[str, str] = field(default_factory=dict)
    _is_in_doubt: bool = False

    def run(self) -> Verdict:
        plan, calls, repeats = self.first_plan(), list[CompilerCall](), 0
        for number in range(1, limits.ATTEMPTS + 1):
            plan = self._prepared(plan)
            observation = self.workshop.attempt(plan, self.retries)
            calls, repeats = still_standing(calls, observation.calls), repeats + observation.repeated_steps
            verdict = Verdict(
                observation, plan, number + repeats, calls, taken_back=self.taken_back, shortfalls=self._shortfalls
            )
            if observation.is_interrupted or observation.lost_output:
                break
            may_go_on, following = self.retries and number < limits.ATTEMPTS, None
            with surviving("the diagnosis"):
                following = self._judge(verdict, may_go_on, f"attempt {number + 1}")
            if not following:
                break
            plan = following
        return verdict

    def first_plan(self) -> BuildPlan:
        """Makes the plan from the recipe file, the remembered needs and the user's options, and tells of it."""
        build, remembered = self.project.build, self.project.recall()
        if gone := outdated(remembered, self.project.folder):
            for cure, witness in ((need.cure, need.witnesses[0]) for need in gone if need.witnesses):
                say(f"dropped the cure {cure}, since {witness.file} no longer has {witness.text}")
            remembered = remembered.without(gone)
            self.project.memory.keep(remembered, build.own_nvcc)
        given = self.project.given
        known = given.adding(remembered)
        usable = known.without(need for need in known if need.cure in build.settings.disabled)
        if name := self.project.tool.line.name:  # a shell's settings are for all programs
            usable = usable.without(
                need for need in usable if isinstance(need, ProgramsNeed) and need.program not in ("", name)
            )
        plan = self.planner.meet_what_can_be(build, usable)
        self.started_with = plan.recipe
        self._tell(plan, (need for need in plan.recipe if given.on(need.topic)), f"from {self.project.saved.name}: ")
        self._set_aside, self._is_in_doubt = remembered.without(plan.recipe), bool(plan.recipe)
        self._tell(plan, plan.recipe, "remembered cure ")
        plan = self.planner.foresee(plan, asks_enabled=True)
        with surviving("the look at the command"):
            treatment = self.planner.treat(plan, [*self.project.tool.known_problems(plan.build)])
            plan = treatment.plan
            for name, reason in treatment.declined.items():
                say(f"{name} is not cured: {reason}")
        self._tell(plan, plan.recipe)
        if gone:
            self.workshop.discard(plan)
        return plan

    def _prepared(self, plan: BuildPlan) -> BuildPlan:
        with surviving("the preparation"):
            if self.workshop.prepare(plan):
                plan = self.planner.anew(plan)
                self._tell(plan, plan.recipe)
        return plan

    def _judge(self, verdict: Verdict, may_go_on: bool, heading: str) -> BuildPlan | None:
        """Completes the verdict on an attempt, and gives the plan for the next if there is to be one."""
        observation = verdict.observation
        plan = self._as_it_ran(verdict.plan, observation)
        verdict.examination = found = examine(observation, plan, self.project.tool, self.project.folder)
        recipe = plan.recipe.tried(self._remaining(found, observation, plan))
        verdict.plan = plan = replace(plan, build=replace(plan.build, recipe=recipe, seen=found.circumstances))
        obstacle = self.workshop.why_not_again(observation) if may_go_on else ""
        may_go_on = may_go_on and not obstacle
        if may_go_on and (unaided := self._without_harmful_cures(plan, observation)):
            say(f"{heading}: without the remembered cures, since the file that failed compiles without them")
            return unaided
        curable = [problem for problem in found.problems if self._wants_cure(problem, verdict)]
        treatment = self.planner.treat(plan, curable)
        verdict.declined = treatment.declined
        verdict.is_kept = self._remember(treatment, found, has_worked=not observation.status)
        outdated_files = [*observation.stale, *(path for problem in curable for path in problem.outdated)]
        rebuilds = may_go_on and self.workshop.will_rebuild(outdated_files)
        if observation.status and found.stopped_at and recipe.optional and not (treatment.added or rebuilds):
            return self._without_cuda_again(verdict, heading if may_go_on else "")
        if not may_go_on or not (treatment.added or rebuilds):
            verdict.pending = [need for need in treatment.added if not self._is_guess(need)]
            verdict.next_plan = treatment.plan
            verdict.not_repeated = obstacle if verdict.pending else ""
            return None
        lines = treatment.plan.lines(treatment.added)
        for line in lines or [f"making {outdated_files[0]} again" if rebuilds else "with what the last one lacked"]:
            say(f"{heading}: {line}")
        self.told.update(lines)
        return treatment.plan

    def _without_cuda_again(self, verdict: Verdict, heading: str) -> BuildPlan | None:
        """Takes back the cure of a shortfall, which has made the build fail. With no `heading`, for the next run."""
        failed = verdict.plan
        self.taken_back += failed.recipe.optional
        plan = self.planner.meet_what_can_be(failed.build, failed.recipe.without(self.taken_back))
        plan = replace(plan, conditions=replace(plan.conditions, looks_again=TAKEN_BACK))
        self._remember(Treatment(plan), verdict.examination, has_worked=False)
        self.workshop.discard(plan)
        say(f"with the CUDA that it had gone without, the build fails: {verdict.examination.stopped_at}")
        if (obstacle := self.project.tool.why_cuda_stays()) or not heading:
            say(obstacle or "the next run goes without it again")
            return None
        for name, reason in verdict.declined.items():
            say(f"{name} is not cured: {reason}")
        say(f"{heading}: without it again; `nvccfix explain {quote_shell(str(verdict.observation.log))}` tells more")
        return plan

    def _as_it_ran(self, plan: BuildPlan, observation: Observation) -> BuildPlan:
        """Adds what the attempt has shown: the nvcc that the build takes by itself, and the needs of its steps."""
        called = [call.nvcc for call in observation.calls if call.nvcc and not plan.conditions.nvcc]
        build = plan.build.with_own_nvcc(called[-1]) if called and not observation.needs_of_steps else plan.build
        if observation.nvcc_of_steps and not build.own_nvcc:  # the script has set up a toolkit for them
            build = build.with_own_nvcc(observation.nvcc_of_steps)
        self.taken_back += observation.taken_back
        if observation.needs_of_steps or observation.taken_back:
            recipe = plan.recipe.without(observation.taken_back).adding(observation.needs_of_steps)
            return self.planner.meet_what_can_be(build, recipe)
        return replace(plan, build=build)

    def _remaining(self, found: Examination, observation: Observation, plan: BuildPlan) -> set[str]:
        keys = {problem.key for problem in found.problems if problem.severity != "guess"}
        if observation.status or not (found.has_cuda or self.project.tool.builds_everything):
            keys |= {key for need in plan.recipe for key in need.shortfalls}  # a configure step proves nothing
        else:  # one that has not helped stays too, or every run would build everything again to try it
            keys = {key for key in keys if not key.startswith(WITHOUT)}
        if observation.status:
            keys |= self._shortfalls
            keys |= {key for key, error in self._guesses.items() if found.stopped_at in (error, "")}
            keys |= {key for key, error in self._errors.items() if found.stopped_at == error}
        return keys

    def _wants_cure(self, problem: Problem, verdict: Verdict) -> bool:
        """Keeps a build that works as it is, unless the user has asked for more or it needed a rescue anyway."""
        settings = verdict.plan.build.settings
        is_repaired = any(RULES_SPARING_PROBES.intersection(call.repairs) for call in verdict.calls if call.builds)
        is_changed = bool(settings.arch or settings.cuda or verdict.plan.recipe.cured or is_repaired)
        if problem.severity == "unsound":  # a download of ours that has gone is ours to make good
            return is_changed or problem.circumstances.lost_a_download
        return problem.severity != "shortfall" or ((is_changed or settings.fetch) and not self.taken_back)

    def _without_harmful_cures(self, plan: BuildPlan, observation: Observation) -> BuildPlan | None:
        """Drops the remembered cures if they are what broke a compile. Any that is still needed is found again."""
        is_in_doubt, self._is_in_doubt = self._is_in_doubt, False
        failed = observation.failed_calls[:1] if is_in_doubt and observation.status and not observation.stale else []
        if not any(self.workshop.compiles_unaided(call, plan) for call in failed):
            return None
        unaided = self.planner.foresee(self.planner.meet(plan.build, Recipe()), asks_enabled=True)
        self.project.memory.keep(self._set_aside)
        self.workshop.discard(unaided)
        return unaided

    def _remember(self, treatment: Treatment, found: Examination, has_worked: bool) -> bool:
        """Stores the needs that are proven, and those not yet tried. One that has not helped is not stored."""
        self._shortfalls |= {problem.key for problem in found.problems if problem.severity not in ("fatal", "guess")}
        for problem in found.problems:
            if problem.severity == "guess":
                self._guesses.setdefault(problem.key, found.stopped_at)
        if first := next((each for each in found.problems if (each.check, each.severity) == ("log", "fatal")), None):
            self._errors |= {first.key: found.stopped_at} if found.stopped_at else {}
        plan = treatment.plan
        untried = [need for need in treatment.added if not self._is_guess(need)]
        remaining = {problem.key for problem in found.problems}
        found_now = [need for need in plan.recipe if need.shortfalls and remaining.isdisjoint(need.on_trial)]
        needs = [need for need in plan.recipe.cured if not need.on_trial or need in (*untried, *found_now)]
        if not has_worked and not any(need.origin == "cure" for need in needs):
            needs = []
        recipe = self._set_aside.without(needs).adding(needs)
        folders = self.workshop.build_folders()
        return self.project.memory.keep(recipe, plan.build.own_nvcc, folders, plan.conditions.uses if needs else ())

    def _is_guess(self, need: Need) -> bool:
        return bool(need.on_trial) and all(key in self._guesses for key in need.on_trial)

    def _tell(self, plan: BuildPlan, needs: Iterable[Need], lead: str = "") -> None:
        lines: Sequence[str] = [line for line in plan.lines(needs) if line not in self.told]
        for line in lines:
            say(lead + line)
        self.told.update(lines)
