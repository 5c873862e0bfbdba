"""Asks the cures what a build needs, and the providers how to meet that. It knows no cure by name."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from nvccfix._base.messages import MissingCompiler, UsageError, say
from nvccfix._build.typed_options import with_typed_options
from nvccfix._checks.problem import Problem
from nvccfix._cures.cure import Build, Cure, Declined, Needs
from nvccfix._cures.registry import CURES, FORESEEING, load_cure
from nvccfix._providers.conditions import Conditions, Unmet
from nvccfix._recipe.needs import Need, Origin, ServedGpus, Toolkit
from nvccfix._recipe.recipe import Recipe


@dataclass(frozen=True)
class BuildPlan:
    """A build with its recipe, and the conditions that meet that."""

    build: Build
    conditions: Conditions = field(default_factory=Conditions)

    @property
    def recipe(self) -> Recipe:
        return self.build.recipe

    def lines(self, needs: Iterable[Need]) -> list[str]:
        """Words each need for the user, and leaves out those with nothing to tell."""
        return [f"{need.cure}: {line}" for need in needs if (line := self.conditions.report.line(need))]


@dataclass
class Treatment:
    """The plan for the next attempt. `declined` says, for a fault, why its cure does not help."""

    plan: BuildPlan
    added: list[Need] = field(default_factory=list)
    declined: dict[str, str] = field(default_factory=dict)


@contextmanager
def surviving(part: str) -> Iterator[None]:
    """Lets a bug in `part` cost only that part, since nvccfix must not be why a build fails."""
    try:
        yield
    except (UsageError, MissingCompiler, Declined, Unmet):
        raise
    except Exception as error:
        say(f"warning: internal error in {part}, please report it ({type(error).__name__}: {error})")


def _provide(build: Build) -> Conditions:
    from nvccfix._providers.provide import provide  # a build that works does not pay for the providers

    return provide(build)


@dataclass(frozen=True)
class Planner:
    """Asks the cures for needs, and the providers for conditions. Tests give it cures and a provider of their own."""

    names: Sequence[str] = CURES
    load: Callable[[str], Cure] = load_cure
    provide: Callable[[Build], Conditions] = _provide

    def meet(self, build: Build, recipe: Recipe) -> BuildPlan:
        """Makes the plan for a recipe. Raises Unmet."""
        build = replace(build, recipe=recipe, nvcc=build.own_nvcc)
        conditions = self.provide(build) if recipe else Conditions()
        return BuildPlan(replace(build, nvcc=conditions.nvcc or build.own_nvcc), conditions)

    def meet_what_can_be(self, build: Build, recipe: Recipe) -> BuildPlan:
        """Makes the plan for all of a recipe that this machine can meet, and says what it cannot."""
        while recipe:
            try:
                with surviving("the remembered cures"):
                    return self.meet(build, recipe)
                break
            except Unmet as reason:
                why = with_typed_options(str(reason), build.command) or "this machine has no such toolkit"
                say(f"going without the cure {reason.need.cure}: {why}")
                recipe = recipe.without([reason.need])
        return self.meet(build, Recipe())

    def foresee(self, plan: BuildPlan, asks_enabled: bool) -> BuildPlan:
        """Adds what the user's options ask for, and what is sure to be needed. Each cure sees those before it."""
        settings = plan.build.settings
        is_plain = not (plan.recipe or settings.enabled or settings.cuda or settings.arch)
        for name in (name for name in self._usable(plan) if name in FORESEEING or not is_plain):
            cure = self.load(name)
            enabled = cure.enabled if asks_enabled and name in settings.enabled else None
            hooks: tuple[tuple[Callable[[Build], Needs] | None, Origin], ...]
            hooks = ((enabled, "user"), (cure.beforehand, "certain"))
            for hook, origin in hooks:
                try:
                    plan = self._with(plan, name, hook, origin) if hook else plan
                except (Declined, Unmet) as reason:
                    need = reason.need if isinstance(reason, Unmet) else None
                    why = with_typed_options(str(reason), plan.build.command)
                    if isinstance(need, Toolkit | ServedGpus) and need.origin == "user":
                        raise UsageError(why) from None
                    say(f"{name}: {why}")
        return plan

    def anew(self, plan: BuildPlan) -> BuildPlan:
        """Makes a plan again for a machine that has changed, as when PyTorch has been installed."""
        plan = self.meet_what_can_be(plan.build, plan.recipe)
        return self._with_foresight(plan) if plan.recipe.cured else self.foresee(plan, asks_enabled=False)

    def treat(self, failed: BuildPlan, problems: Sequence[Problem]) -> Treatment:
        """Cures every problem at once, since an attempt may cost minutes. A guess is tried only if nothing else is."""
        treatment = Treatment(failed)
        for are_guesses in (False, True):
            for problem in (each for each in problems if (each.severity == "guess") == are_guesses):
                if problem.fault not in failed.build.settings.disabled:
                    self._treat_one(treatment, failed, problem)
                if treatment.plan is not failed and treatment.plan.build.cuda != failed.build.cuda:
                    break  # the other problems were those of the old toolkit
            if treatment.plan is not failed:
                treatment.plan = treatment.plan if are_guesses else self._with_foresight(treatment.plan)
                break
        treatment.added = [need for need in treatment.plan.recipe if need != failed.recipe.on(need.topic)]
        return treatment

    def _treat_one(self, treatment: Treatment, failed: BuildPlan, problem: Problem) -> None:
        name, before = problem.fault, treatment.plan
        if not problem.needs and name not in self.names:
            return

        def answer(build: Build) -> Needs:
            witnesses = (problem.witness,) if problem.witness else ()
            needs = problem.needs or self.load(name).after(problem, build)
            return [replace(need, on_trial=(problem.key,), witnesses=need.witnesses or witnesses) for need in needs]

        try:
            plan = self._with(before, name, answer, "cure")
        except (Declined, Unmet) as reason:
            if str(reason):
                treatment.declined.setdefault(name, str(reason))
            return
        if plan.conditions != failed.conditions:
            treatment.plan = plan
        elif plan is not before and len(plan.recipe.needs) == len(failed.recipe.needs) and problem.severity == "fatal":
            treatment.declined.setdefault(name, "its cure was in force, and did not help")

    def _with_foresight(self, plan: BuildPlan) -> BuildPlan:
        for name in self._usable(plan):
            try:
                hook = self.load(name).alongside
                plan = self._with(plan, name, hook, "foresight") if hook else plan
            except (Declined, Unmet):
                pass  # it was only meant to save an attempt
        return self.foresee(plan, asks_enabled=False)

    def _with(self, plan: BuildPlan, name: str, hook: Callable[[Build], Needs], origin: Origin) -> BuildPlan:
        with surviving(f"the cure {name}"):
            needs = [
                replace(need, cure=name, origin=origin if need.origin == "cure" else need.origin)
                for need in hook(plan.build)
            ]
            if needs:
                recipe = plan.recipe.adding(needs)
                is_same = recipe == plan.recipe
                return (
                    BuildPlan(replace(plan.build, recipe=recipe), plan.conditions)
                    if is_same
                    else self.meet(plan.build, recipe)
                )
        return plan

    def _usable(self, plan: BuildPlan) -> list[str]:
        return [name for name in self.names if name not in plan.build.settings.disabled]
