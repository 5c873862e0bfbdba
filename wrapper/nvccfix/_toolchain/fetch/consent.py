"""Nothing touches the network until the user has allowed it."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from nvccfix._base.messages import FETCH
from nvccfix._toolchain.fetch.errors import FetchError
from nvccfix._toolchain.fetch.order import Order
from nvccfix._toolchain.fetch.pins import HOST_COMPILER, SOURCES
from nvccfix._toolchain.fetch.sizes import in_words
from nvccfix._toolchain.fetch.store import store_folder

_NVIDIA_LICENCE = (
    "NVIDIA's licence applies: https://docs.nvidia.com/cuda/eula/ (cuDNN, NCCL and the like bring their own)."
)
_GCC_LICENCE = "GCC is under the GPL, with its runtime library exception."

_answers: list[bool] = []
_silences: list[bool] = []


@contextmanager
def without_asking(is_silent: bool = True) -> Iterator[None]:
    """Keeps a download that the build can do without from stopping it with a question."""
    _silences.append(is_silent)
    try:
        yield
    finally:
        _silences.pop()


def require_consent(orders: Sequence[Order], allowed: bool) -> None:
    """Asks on a terminal, and keeps to that answer for the rest of the process."""
    if allowed:
        return
    if not _answers and not any(_silences) and all(stream and stream.isatty() for stream in (sys.stdin, sys.stderr)):
        _answers.append(_ask(orders))
    if not any(_answers):
        titles = ", ".join(order.title for order in orders)
        size = in_words(sum(order.megabytes for order in orders) * 10**6)
        raise FetchError(f"nvccfix can download {titles} (about {size}), if you allow it", FETCH, needs_consent=True)


def _ask(orders: Sequence[Order]) -> bool:
    lines = [f"nvccfix: this build needs a download, into {store_folder()}:"]
    for order in orders:
        source, (choice, *_) = order.steps[0]
        packages = " ".join({"conda": choice.conda, "wheels": choice.wheels, "archives": choice.archives}[source])
        lines.append(f"  {order.title}, about {order.megabytes} MB, from {SOURCES[source]}: {packages}")
    lines += dict.fromkeys(_GCC_LICENCE if order.name == HOST_COMPILER else _NVIDIA_LICENCE for order in orders)
    lines.append("Download it, and whatever else of CUDA or g++ this build turns out to need? [y/N] ")
    print("\n".join(lines), end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")
