"""What a recipe says of the machine that it comes from."""

from dataclasses import dataclass

from nvccfix._base.releases import Version
from nvccfix._recipe.needs import NO_RELEASE


@dataclass(frozen=True)
class Machine:
    """The machine that a recipe comes from.

    It asks for nothing. It only tells which needs another machine has too.

    cuda:        the release that the project was built with. `own_cuda` is the one that came first in the search order.
    pytorch:     the version that it was built against.
    lacking:     the components that the toolkit did not have.
    memory_gib:  its memory, if that limited the jobs.
    """

    cuda: Version = NO_RELEASE
    own_cuda: Version = NO_RELEASE
    pytorch: Version = NO_RELEASE
    lacking: tuple[str, ...] = ()
    memory_gib: int = 0
