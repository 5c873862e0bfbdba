"""`nvccfix toolchains fetch`. The command itself is the consent."""

import os
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import click

from nvccfix._base.components import COMPONENTS
from nvccfix._base.messages import UsageError, say
from nvccfix._base.programs import numbers_in
from nvccfix._base.settings import VARIABLES, Settings
from nvccfix._build.last_run import downloads_among
from nvccfix._build.project import unaided, usual_nvcc
from nvccfix._build.shell import Shell
from nvccfix._cli.env_state import undo_here
from nvccfix._cli.toolchains import active_python
from nvccfix._providers.conditions import Unmet
from nvccfix._providers.provide import provide
from nvccfix._recipe.needs import Toolkit
from nvccfix._replay.finding import FILE_NAME, find_saved
from nvccfix._replay.fitting import fit
from nvccfix._replay.saved import Saved
from nvccfix._toolchain.ahead import fetch_ahead, want_named
from nvccfix._toolchain.fetch.errors import FetchError
from nvccfix._toolchain.fetch.pins import HOST_COMPILER, PLATFORM, STATIC, TOOLKIT, Pin
from nvccfix._toolchain.fetch.store import Fetched, fetched
from nvccfix._toolchain.fetch.wants import fetch_components, fetch_host_compiler, fetch_static_libraries, fetch_toolkit


def fetch_toolchains(names: Sequence[str], settings: Settings, recipe: str | None) -> int:
    """Prints the folder of each download."""
    undo_here()
    wants = [want_named(name) for name in names]
    saved = find_saved(os.path.realpath(os.curdir), recipe or None) if recipe or not names else None
    if not (wants or saved):
        raise UsageError(
            f"there is no {FILE_NAME} here; name a --recipe, or what to fetch, such as cuda-12.9 or cublas"
        )
    cuda, pins = numbers_in(settings.cuda), saved.pins if saved else ()
    try:
        entries = [*_pinned(pins, cuda), *_needed(saved, settings)] if saved else []
        entries += fetch_ahead(wants, cuda, pins, active_python()) if wants else []
    except (FetchError, Unmet) as error:
        say(str(error))
        return 1
    if saved and not entries:
        say(f"{saved.name} needs no download on this machine")
    for folder in dict.fromkeys(entry.folder for entry in entries):
        click.echo(folder)
    return 0


def _pinned(pins: Collection[Pin], cuda: tuple[int, ...]) -> Iterator[Fetched]:
    """Fetches each pin for this platform, also where this machine has a copy, which a cluster's nodes may lack."""
    for pin in (pin for pin in pins if pin.platform == PLATFORM and pin.cuda[: len(cuda[:2])] == cuda[:2]):
        if pin.name == TOOLKIT:
            yield fetch_toolkit(pin.cuda, True, [pin])
        elif pin.name == HOST_COMPILER:
            yield fetch_host_compiler(pin.cuda, True, [pin])
        elif pin.name.endswith(STATIC):
            yield fetch_static_libraries(pin.name.removesuffix(STATIC), pin.cuda, True, [pin])
        else:  # what it needs has a pin of its own, or came with the machine
            yield from fetch_components([pin.name], pin.cuda, True, have=COMPONENTS, pins=[pin])


def _needed(saved: Saved, settings: Settings) -> list[Fetched]:
    """Fetches what a run would besides, and so assembles the very view that it will use."""
    allowed = Settings({**settings.variables, VARIABLES["--fetch"]: "1"})
    tool = Shell(os.path.realpath(os.curdir), builds_packages=False)
    build = replace(unaided(tool, dict(os.environ), allowed, usual_nvcc(allowed, tool.python)), pins=saved.pins)
    recipe = fit(saved, build, tool.folder).recipe
    if settings.cuda and not recipe.find(Toolkit):
        recipe = recipe.adding([Toolkit(cure="wrong-toolkit", origin="user", why=f"--cuda asks for {settings.cuda}")])
    before = fetched()
    while True:
        try:
            used = downloads_among(provide(replace(build, recipe=recipe)).uses)
            return [*used, *(entry for entry in fetched() if entry not in before)]
        except Unmet as reason:
            if _is_a_failed_fetch(reason):
                raise
            say(f"nothing is fetched for {reason.need.cure}: {str(reason) or 'it is only a guess'}")
            if (rest := recipe.without([reason.need])) == recipe:
                return []
            recipe = rest


def _is_a_failed_fetch(error: BaseException | None) -> bool:
    return error is not None and (isinstance(error, FetchError) or _is_a_failed_fetch(error.__context__))
