"""What a cure can ask for. The store answers first, with no consent and no network. Each may raise FetchError.

Of `pins`, one that fits a download makes it exactly that. The others are passed over.
"""

from collections.abc import Collection, Iterable, Sequence

from nvccfix._base.components import COMPONENTS
from nvccfix._base.releases import Version
from nvccfix._toolchain.fetch.delivery import obtain
from nvccfix._toolchain.fetch.errors import FetchError as FetchError
from nvccfix._toolchain.fetch.host_compiler import host_compiler_order
from nvccfix._toolchain.fetch.libraries import library_order, static_order, with_needs
from nvccfix._toolchain.fetch.pins import Pin
from nvccfix._toolchain.fetch.store import Fetched
from nvccfix._toolchain.fetch.toolkits import fitting_releases, toolkit_order


def fetch_toolkit(
    version: tuple[int, ...], allowed: bool, pins: Collection[Pin] = (), releases: Sequence[Version] = ()
) -> Fetched:
    """Gives nvcc, the runtime and CCCL. `version` is `()` for any, `(12,)` or `(12, 6)`.

    `releases` are those of `version` that will do, best first. By default they are those that suit this machine.
    """
    return obtain([toolkit_order(version, [*releases] or fitting_releases(version))], allowed, pins)[0]


def fetch_components(
    names: Iterable[str], cuda: Version, allowed: bool, have: Collection[str] = (), pins: Collection[Pin] = ()
) -> list[Fetched]:
    """Gives one entry for each component, and for each that those need unless it is in `have`."""
    return obtain([library_order(component, cuda) for component in with_needs(names, cuda, have)], allowed, pins)


def fetch_static_libraries(name: str, cuda: Version, allowed: bool, pins: Collection[Pin] = ()) -> Fetched:
    """Gives the download with one component's static libraries."""
    return obtain([static_order(COMPONENTS[name], cuda)], allowed, pins)[0]


def fetch_host_compiler(cuda: Version, allowed: bool, pins: Collection[Pin] = ()) -> Fetched:
    """Gives an entry whose `program` is a g++ that this toolkit accepts, with a `gcc` beside it."""
    return obtain([host_compiler_order(cuda)], allowed, pins)[0]
