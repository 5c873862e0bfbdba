"""What a source is asked for."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from nvccfix._base.releases import Version
from nvccfix._toolchain.fetch.errors import FetchError
from nvccfix._toolchain.fetch.pins import Pin, PinnedPackage
from nvccfix._toolchain.fetch.store import Fetched

INSTALLER = "NVIDIA's installer, from https://developer.nvidia.com/cuda-toolkit-archive"


@dataclass(frozen=True)
class Choice:
    """One version that would do. `folder` is its name in the store.

    `conda` holds match specs, and `keep` a pattern for the packages of their solution that are installed. `wheels`
    holds requirements. `archives` holds names in NVIDIA's manifests, and `files` a pattern for what is unpacked.
    `follows_toolkit` is set if the release of CUDA settles the version, as `cuda-toolkit` does for the wheels.
    `exact` is what a pin demands.
    """

    cuda: Version
    folder: str
    conda: tuple[str, ...] = ()
    keep: str = ".*"
    wheels: tuple[str, ...] = ()
    follows_toolkit: bool = True
    archives: tuple[str, ...] = ()
    files: str = ""
    exact: tuple[PinnedPackage, ...] = ()


@dataclass(frozen=True, eq=False)
class Order:
    """One folder of the store. Each step is a source with its choices, best first; the first that delivers wins.

    `by_hand` is what the user can do instead. `choice_of` gives the choice that a stored or pinned download would be,
    or None if it does not serve; of several, the lowest in `rank` wins. `finish` checks a staged folder and completes
    it for its final place, which is its second argument, or raises Unavailable.
    """

    name: str
    title: str
    megabytes: int
    steps: tuple[tuple[str, tuple[Choice, ...]], ...]
    by_hand: str
    choice_of: Callable[[Pin], Choice | None]
    finish: Callable[[Fetched, str], Fetched]
    rank: Callable[[Pin], int] = lambda pin: 0


@dataclass(frozen=True)
class Delivery:
    choice: Choice
    folder: str
    packages: tuple[PinnedPackage, ...]


def require_pinned_names(pinned: Sequence[PinnedPackage], names: Iterable[str]) -> None:
    """Refuses a pin that adds a package to those that nvccfix takes, or leaves one out."""
    if pinned and (others := {package.name for package in pinned}.symmetric_difference(names)):
        raise FetchError(f"the pin differs from the packages that nvccfix takes for it, in {', '.join(sorted(others))}")
