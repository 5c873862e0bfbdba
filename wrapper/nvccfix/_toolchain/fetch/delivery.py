"""Fills an order: from the store, or from one source after another, checked, and then put in the store whole."""

import errno
import os
import shutil
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

from nvccfix._base.messages import say
from nvccfix._toolchain.fetch import archives, conda, wheels
from nvccfix._toolchain.fetch.consent import require_consent
from nvccfix._toolchain.fetch.errors import FetchError, Unavailable, Unreachable
from nvccfix._toolchain.fetch.location import is_shared, store_root, with_remedy
from nvccfix._toolchain.fetch.order import Choice, Order
from nvccfix._toolchain.fetch.pins import PLATFORM, SOURCES, Pin, PinnedPackage
from nvccfix._toolchain.fetch.sizes import in_words, size_of
from nvccfix._toolchain.fetch.store import (
    Fetched,
    free_name,
    is_writable,
    locked,
    mend,
    pin_of,
    publish,
    store_folder,
    stored,
    workspace,
)

_DELIVERERS = {"conda": conda.deliver, "wheels": wheels.deliver, "archives": archives.deliver}
_UNPACKED_PER_DOWNLOADED = 2  # the least that was seen


class _Job(NamedTuple):
    """A download that is still to be made. `damaged` is the entry that it mends, if any."""

    order: Order
    damaged: Fetched | None = None


def obtain(orders: Sequence[Order], allowed: bool, pins: Collection[Pin] = ()) -> list[Fetched]:
    """Gives what the store holds for each order, after fetching what it lacks."""
    plans = [_plan(order, pins) for order in orders]
    missing = [plan.order for plan in plans if isinstance(plan, _Job)]
    if not missing:
        return [plan for plan in plans if isinstance(plan, Fetched)]
    for order in missing:
        if not order.steps:
            raise FetchError(f"nvccfix has no source for {order.title} on this system", order.by_hand)
    try:
        _require_writable(missing[0])
        require_consent(missing, allowed)
        with locked():  # planned again, since another nvccfix may have been at work
            return [_fill(plan) if isinstance(plan := _plan(order, pins), _Job) else plan for order in orders]
    except OSError as error:
        is_denied = error.errno in (errno.EACCES, errno.EPERM, errno.EROFS)
        cause = "the disk is full" if error.errno == errno.ENOSPC else with_remedy(error) if is_denied else error
        raise FetchError(f"cannot store {missing[0].title}: {cause}") from None


def _plan(order: Order, pins: Collection[Pin]) -> Fetched | _Job:
    """Finds an order's download in the store, or else makes the job that fetches or mends it.

    Passes over a pin of another platform, or of a release that the order cannot use.
    """

    def serves(pin: Pin) -> bool:
        return (pin.name, pin.platform) == (order.name, PLATFORM) and order.choice_of(pin) is not None

    pin = next(filter(serves, pins), None)
    entries = [entry for entry in stored() if serves(entry.pin)]
    entries = [entry for entry in entries if (pin.is_met_by(pin_of(entry)) if pin else not entry.needs_pin)]
    entries.sort(key=lambda entry: order.rank(entry.pin))
    if whole := next((entry for entry in entries if not entry.lost_file()), None):
        return whole
    if entries:
        entry = entries[0]
        title = f"{entry.lost_file()} and whatever else {entry.folder} has lost"
        by_hand = f"nvccfix toolchains prune {os.path.basename(entry.folder)}"
        return _Job(replace(_exactly(order, pin_of(entry)), title=title, by_hand=by_hand), entry)
    if pin:
        return _Job(replace(_exactly(order, pin), title=f"the pinned download of {order.title}", by_hand=""))
    return _Job(order)


def _exactly(order: Order, pin: Pin) -> Order:
    choice = order.choice_of(pin)
    sources = (source for source, choices in order.steps if choice and choices[0].cuda[0] == choice.cuda[0])
    if not choice or pin.source not in sources:
        return replace(order, steps=())
    return replace(order, steps=((pin.source, (replace(choice, exact=pin.packages),)),))


def _require_writable(order: Order) -> None:
    """Raises FetchError if the store is read-only, before the user is asked for a consent that would not help."""
    if not is_writable():
        cause = f"cannot store {order.title}: {store_root()} is read-only"
        if is_shared() and os.path.isdir(store_root()):
            raise FetchError(f"{cause}; its owner can add it with `nvccfix toolchains fetch`")
        raise FetchError(with_remedy(cause))


def _fill(job: _Job) -> Fetched:
    order = job.order
    needed, free = order.megabytes * 10**6 * _UNPACKED_PER_DOWNLOADED, shutil.disk_usage(store_folder()).free
    if free < needed:
        reason = f"{order.title} needs at least {in_words(needed)}, and {store_folder()} has {in_words(free)} free"
        raise FetchError(reason, "nvccfix toolchains prune")
    failures: dict[str, Unavailable] = {}
    for source, choices in order.steps:
        origin = SOURCES[source]
        if isinstance(failures.get(origin), Unreachable):
            continue
        say(f"fetching {order.title} from {origin} (about {order.megabytes} MB)")
        try:
            entry = _deliver(job, source, choices)
        except Unavailable as error:
            failures[origin] = error
        except FetchError as error:
            raise FetchError(f"cannot fetch {order.title} from {origin}: {error.reason}; nothing was kept") from None
        else:
            done = f"mended {entry.folder}" if job.damaged else f"fetched {order.title} into {entry.folder}"
            say(f"{done} ({in_words(size_of(entry.folder))})")
            return entry
    reasons = "; ".join(f"from {origin}, {error.reason}" for origin, error in failures.items())
    raise FetchError(f"cannot fetch {order.title}: {reasons}", order.by_hand)


def _deliver(job: _Job, source: str, choices: Sequence[Choice]) -> Fetched:
    order, damaged = job
    placed = [
        replace(choice, folder=os.path.basename(damaged.folder) if damaged else free_name(choice.folder))
        for choice in choices
    ]
    with workspace() as scratch:
        delivery = _DELIVERERS[source](placed, scratch, order.title)
        choice, folder = delivery.choice, os.path.join(store_folder(), delivery.choice.folder)
        if not all(map(PinnedPackage.is_met_by, choice.exact, delivery.packages)):
            raise FetchError(f"the pin's versions differ from {', '.join(each.version for each in delivery.packages)}")
        staged = Fetched(
            order.name,
            choice.cuda,
            source,
            delivery.folder,
            tuple(f"{package.name} {package.version}" for package in delivery.packages),
            hashes={package.name: package.hashes for package in delivery.packages},
            # No release of CUDA fixes the version of cuDNN and the like, so one project's pin must not set another's.
            needs_pin=bool(choice.exact) and not choice.follows_toolkit,
        )
        staged = order.finish(staged, folder)
        return mend(damaged, staged) if damaged else publish(staged, folder)
