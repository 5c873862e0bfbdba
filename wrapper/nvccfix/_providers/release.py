"""Chooses the toolkit that a need asks for: the build's own, another on this machine, or a fetched one."""

from nvccfix._base.programs import numbers_in
from nvccfix._base.releases import RELEASES, dotted
from nvccfix._cures.cure import Build, Declined
from nvccfix._providers.fetching import not_fetched
from nvccfix._recipe.needs import NO_RELEASE, Toolkit
from nvccfix._toolchain.choice import Wanted, best_toolkit
from nvccfix._toolchain.fetch.wants import FetchError, fetch_toolkit
from nvccfix._toolchain.python import installed_torch
from nvccfix._toolchain.supplies import real_toolkit


def choose_toolkit(need: Toolkit, build: Build) -> str:
    """Gives its nvcc. What the user chose stays, and so does PyTorch's major release."""
    wanted = Wanted(need.oldest, need.newest, None if need.near == NO_RELEASE else need.near)
    problem = (
        need.why
        if (wanted.oldest, wanted.newest) == (Wanted.oldest, Wanted.newest)
        else f"{need.why}, which takes {wanted}"
    )
    if build.settings.cuda:
        wanted = wanted.within(Wanted.named(numbers_in(build.settings.cuda)))
        if wanted.is_empty:
            raise Declined(f"{problem}, but --cuda asks for {build.settings.cuda}")
    if need.pytorch and (torch := installed_torch(build.python)) and torch.cuda:
        wanted = wanted.within(Wanted.named(torch.cuda[:1], torch.cuda))
        if wanted.is_empty:
            raise Declined(
                f"{problem}, but this PyTorch was built for CUDA {dotted(torch.cuda)}; install one that fits"
            )
    if build.own_nvcc and real_toolkit(build.own_nvcc).version() in wanted:
        return build.own_nvcc
    if build.settings.nvcc:
        raise Declined(f"{problem}, but --nvcc names {build.settings.nvcc}")
    if found := best_toolkit(wanted, build.python):
        return found.nvcc
    if need.is_a_guess:
        raise Declined("")
    try:
        return _fetch(wanted, build)
    except FetchError as error:
        raise not_fetched(problem, error, build) from None


def _fetch(wanted: Wanted, build: Build) -> str:
    releases = sorted((release for release in RELEASES if release in wanted), key=wanted.rank, reverse=True)
    if (wanted.oldest, wanted.newest) == (Wanted.oldest, Wanted.newest):
        requests: list[tuple[int, ...]] = [()]
    elif not releases:
        requests = [wanted.oldest]
    else:
        # Not every minor release is published, so a whole major one is the better request wherever it will do.
        major = releases[0][0]
        is_whole = max(release for release in RELEASES if release[0] == major) in wanted
        requests = [releases[0]] if releases[0] == wanted.near else []
        requests += [(major,)] if is_whole else [each for each in releases[:3] if each not in requests]
    errors = []
    for request in requests:
        try:
            toolkit = fetch_toolkit(request, build.settings.fetch, build.pins)
        except FetchError as error:
            errors.append(error)
            if error.needs_consent:
                break
        else:
            if toolkit.cuda in wanted:
                return toolkit.program
            errors.append(FetchError(f"the newest that this machine can run is CUDA {dotted(toolkit.cuda)}"))
    raise errors[-1]
