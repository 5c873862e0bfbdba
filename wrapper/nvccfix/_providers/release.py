"""Chooses the toolkit that a need asks for: the build's own, another on this machine, or a fetched one."""

from nvccfix._base.programs import numbers_in
from nvccfix._base.releases import RELEASES, Version, dotted
from nvccfix._cures._gpus import Demand, demands, first_release_for_gpus, target_driver
from nvccfix._cures.cure import Build, Declined
from nvccfix._providers.fetching import not_fetched
from nvccfix._providers.host_compiler import has_compiler_for
from nvccfix._recipe.needs import NO_RELEASE, ServedGpus, Toolkit
from nvccfix._toolchain.choice import ReleaseRange, found_toolkits
from nvccfix._toolchain.fetch.wants import FetchError, fetch_toolkit
from nvccfix._toolchain.python import installed_torch
from nvccfix._toolchain.supplies import real_toolkit


def choose_toolkit(need: Toolkit, build: Build) -> str:
    """Chooses the toolkit for a need, and gives its nvcc.

    What the user chose stays, and so does PyTorch's major release. A toolkit whose programs would not run on this
    machine is the last resort, since the build may be for another.
    """
    possible, problem = _possible(need, build)
    wanted, is_binding = possible, False
    for demand in demands(build):
        must_hold = demand.is_asked or need.is_optional or _serving_comes_first(build)
        if not (narrowed := wanted.within(demand.releases)).is_empty:
            is_binding |= must_hold
            wanted = narrowed
        elif must_hold:
            raise Declined(_clash(need, problem, demand, build))
    if (need.oldest, need.newest) == (Toolkit.oldest, Toolkit.newest) and is_binding and wanted != possible:
        problem = f"{need.why}, which takes {wanted}"
    try:
        return _obtain(wanted, problem, need, build)
    except Declined:
        if not is_binding and (nvcc := _installed(possible, build)):
            return nvcc
        raise


def _serving_comes_first(build: Build) -> bool:
    """Tells whether the GPUs' need is the later one. A toolkit that the code has asked for since outweighs it."""
    rivals = [need for need in build.recipe if isinstance(need, Toolkit | ServedGpus)]
    return bool(rivals) and isinstance(rivals[-1], ServedGpus)


def _possible(need: Toolkit, build: Build) -> tuple[ReleaseRange, str]:
    """Narrows the need by --cuda and by PyTorch, and words it."""
    wanted = ReleaseRange(need.oldest, need.newest, None if need.near == NO_RELEASE else need.near)
    if wanted.is_empty:
        raise Declined(
            f"{need.why}, but one part of the build takes {ReleaseRange(oldest=need.oldest)} and another "
            f"{ReleaseRange(newest=need.newest)}; if the project has changed, `nvccfix run --forget` starts afresh"
        )
    problem = need.why if wanted.is_open else f"{need.why}, which takes {wanted}"
    for releases, reason in _limits(need, build):
        if (wanted := wanted.within(releases)).is_empty:
            raise Declined(f"{problem}, but {reason}")
    return wanted, problem


def _limits(need: Toolkit, build: Build) -> list[tuple[ReleaseRange, str]]:
    limits = []
    if cuda := build.settings.cuda:
        limits.append((ReleaseRange.named(numbers_in(cuda)), f"--cuda asks for {cuda}"))
    if need.pytorch and (torch := installed_torch(build.python)) and torch.cuda:
        reason = f"this PyTorch was built for CUDA {dotted(torch.cuda)}; install one that fits"
        limits.append((ReleaseRange.named(torch.cuda[:1], torch.cuda), reason))
    return limits


def _clash(need: Toolkit, problem: str, demand: Demand, build: Build) -> str:
    limits = _limits(need, build)
    blamed = next((reason for releases, reason in limits if releases.within(demand.releases).is_empty), "")
    return f"{demand}, but {blamed}" if blamed else f"{problem}, but {demand}"


def _obtain(wanted: ReleaseRange, problem: str, need: Toolkit, build: Build) -> str:
    if nvcc := _installed(wanted, build):
        return nvcc
    if build.settings.nvcc:
        raise Declined(f"{problem}, but --nvcc names {build.settings.nvcc}")
    if need.is_a_guess:
        raise Declined("")
    try:
        return _fetch(wanted, build)
    except FetchError as error:
        raise not_fetched(problem, error, build) from None


def _installed(wanted: ReleaseRange, build: Build) -> str:
    """Finds the best of this machine's, and of equals the first in the search order. Empty if none fits."""
    if build.own_nvcc and real_toolkit(build.own_nvcc).version() in wanted:
        return build.own_nvcc
    found = [] if build.settings.nvcc else found_toolkits(build.python)
    nvccs = {each.version: each.nvcc for each in reversed(found) if each.root and each.version}
    first = first_release_for_gpus(build)

    def merit(release: Version) -> tuple[object, ...]:
        nearness, *rest = wanted.rank(release)
        return nearness, build.settings.fetch or has_compiler_for(release), release >= first, *rest

    fitting = [release for release in nvccs if release in wanted]
    return nvccs[max(fitting, key=merit) if fitting[1:] else fitting[0]] if fitting else ""


def _fetch(wanted: ReleaseRange, build: Build) -> str:
    allowed, first, driver = build.settings.fetch, first_release_for_gpus(build), target_driver(build)

    def merit(release: Version) -> tuple[object, ...]:
        nearness, is_near, _ = wanted.rank(release)
        reads_ptx = not driver or release <= driver
        return nearness, release >= first, is_near, reads_ptx, has_compiler_for(release), release

    releases = sorted((release for release in RELEASES if release in wanted), key=merit, reverse=True)
    if not releases:
        return fetch_toolkit(
            wanted.oldest if wanted.oldest != NO_RELEASE else wanted.newest, allowed, build.pins
        ).program
    if wanted.is_open and not wanted.near:
        return fetch_toolkit((), allowed, build.pins).program
    # Not every minor release is published, so the others of that major release stand by.
    releases = [release for release in releases if release[0] == releases[0][0]]
    return fetch_toolkit(releases[0][:1] if releases[1:] else releases[0], allowed, build.pins, releases).program
