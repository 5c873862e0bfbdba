"""Gives old code the real toolkit that it was written for where that can be had, and else the imitating headers."""

from collections.abc import Callable
from dataclasses import replace

from nvccfix._base.releases import Version
from nvccfix._checks.stale import TOOLKIT
from nvccfix._cures._gpus import first_release_for_gpus, target_gpus
from nvccfix._cures._old_names import PARTS
from nvccfix._cures.cure import Build
from nvccfix._cures.removed_cuda_api import headers_for
from nvccfix._providers.conditions import Conditions, Unmet
from nvccfix._providers.gpus import provide_machine_code
from nvccfix._recipe.needs import Headers, Imitation, Need, OldBehaviour, Toolkit
from nvccfix._recipe.recipe import Recipe
from nvccfix._rules.registry import IN_STEP_VARIABLE
from nvccfix._toolchain.choice import ReleaseRange
from nvccfix._toolchain.fetch.consent import without_asking

Provide = Callable[[Build], Conditions]

# The parts that old code needs from the headers even with the last toolkit that has the real thing.
_STILL_NEEDED = {(11, 8): {"atomics", "cudnn"}, (12, 9): {"atomics", "cudnn", "intrinsics", "textures", "waiting"}}

# Each recipe is met many times in a run, and a download that has failed is not tried again.
_failed_fetches: dict[tuple[object, ...], str] = {}


def with_old_behaviour(need: OldBehaviour, build: Build, provide: Provide) -> Conditions:
    """Meets the whole recipe with the oldest toolkit that will do. `provide` meets one that lacks this need."""
    lasts = sorted({last for name in need.real if name in PARTS and (last := PARTS[name].imitates)})
    rest, reason = build.recipe.without([need]), ""
    if rest.find(Imitation) and not need.cannot_be_imitated:
        lasts, reason = [], "the build fails with the toolkit that has the real thing"
    for last in lasts:
        attempt = (last, build.folder, *rest)
        try:
            if attempt not in _failed_fetches:
                return _real(need, last, reason, replace(build, recipe=rest), provide)
            refusal = _failed_fetches[attempt]
        except Unmet as error:
            refusal = str(error)
            if build.settings.fetch:
                _failed_fetches[attempt] = refusal
        reason = reason or refusal
        if need.cannot_be_imitated and last == lasts[-1]:
            raise Unmet(need, refusal)
    headers = _headers(need, set(need.parts), reason)
    conditions = provide(replace(build, recipe=rest.adding([headers])))
    conditions.report.ways[need.topic] = headers.why
    return conditions


def _real(need: OldBehaviour, last: Version, reason: str, build: Build, provide: Provide) -> Conditions:
    """Takes a toolkit up to `last`. `reason` says why none is taken for the parts that went before that."""
    real = [name for name in need.real if name in PARTS and (PARTS[name].imitates or last) >= last]
    toolkit = _toolkit(need, last, " and ".join(PARTS[name].title for name in real), build)
    needs: list[Need] = []
    if lacking := _STILL_NEEDED[last].intersection(need.parts):
        needs.append(_headers(need, lacking, reason))
    recipe = Recipe((*build.recipe.without([toolkit]), toolkit)).adding(needs)
    with without_asking(not need.cannot_be_imitated):
        conditions = provide(replace(build, recipe=recipe))
    provide_machine_code(conditions)
    if "warps" in real:
        conditions.environment.variables[IN_STEP_VARIABLE] = "1"
        conditions.marks.add(f"{TOOLKIT}_in_step")  # a file with no warp calls may rely on that too
    if not need.cannot_be_imitated and any(each.on_trial for each in (need, *build.recipe)):
        why = "the build fails with the toolkit that has the real thing, so the headers imitate it"
        conditions.alternatives.append(Imitation(cure=need.cure, why=why))
    ways = conditions.report.ways
    ways[need.topic] = "; ".join([toolkit.why, ways.get(toolkit.topic, ""), *(each.why for each in needs)])
    return conditions


def _toolkit(need: OldBehaviour, last: Version, titles: str, build: Build) -> Toolkit:
    """Joins the toolkit for the real thing with any that the recipe has. Raises Unmet if there is no such toolkit."""
    why, other = f"the code uses {titles}", build.recipe.find(Toolkit) or Toolkit(instead_of=need.instead_of)
    is_optional = not need.cannot_be_imitated and other.newest > last
    oldest = max(other.oldest, first_release_for_gpus(build) if is_optional else other.oldest)
    if oldest > last:
        rival = other.why if other.oldest > last else f"sm_{target_gpus(build)[-1]} came later"
        raise Unmet(need, f"{why}, which takes {ReleaseRange(newest=last)}, but {rival}")
    return Toolkit(
        oldest,
        min(other.newest, last),
        need.instead_of,
        other.instead_of,
        need.pytorch or other.pytorch,
        is_optional=is_optional,
        cure=need.cure,
        why=why,
    )


def _headers(need: OldBehaviour, parts: set[str], reason: str) -> Headers:
    headers = replace(headers_for(parts), cure=need.cure)
    is_imitated = reason and parts.intersection(need.real)
    return (
        replace(headers, note=f"{headers.note}. The real thing was not to be had: {reason}") if is_imitated else headers
    )
