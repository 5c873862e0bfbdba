"""`nvccfix toolchains`: the toolkits on this machine and what nvccfix keeps. Also `prune`."""

import json
import os
import sys
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import asdict

import click

from nvccfix._base.messages import UsageError, did_you_mean, say
from nvccfix._base.programs import which
from nvccfix._base.releases import dotted
from nvccfix._build.journal import count_of
from nvccfix._cli.toolchains_kept import NEEDED, UNUSED, KeptItem, kept_things
from nvccfix._toolchain.choice import found_toolkits
from nvccfix._toolchain.fetch.location import is_shared
from nvccfix._toolchain.fetch.sizes import in_words, size_of
from nvccfix._toolchain.fetch.store import is_writable, locked, remove
from nvccfix._toolchain.layout import is_shared_root

_LARGE = ("fetched", "view")
_CONSEQUENCES = {
    "fetched": "Programs and extensions that load a fetched library stop starting, until it is fetched again.",
    "view": "Programs and build folders that point at a view break, until `nvccfix run` has assembled it again.",
    "stand-in": "A build folder that was configured with a stand-in must be deleted and configured anew.",
    "cures": "A project whose cures are forgotten must fail once more to get them back.",
}


def active_python() -> str:
    """Finds the Python that a build would use, which is seldom the one that runs nvccfix."""
    return which("python") or which("python3") or sys.executable


def list_toolchains(as_json: bool) -> int:
    toolkits = [
        {
            "nvcc": found.nvcc,
            "version": dotted(found.version) if found.version else None,
            "source": found.source,
            "bytes": size_of(found.root) if found.root and not is_shared_root(found.root) else None,
        }
        for found in found_toolkits(active_python())
    ]
    things = kept_things()
    if as_json:
        click.echo(json.dumps({"toolkits": toolkits, "kept": [asdict(thing) for thing in things]}))
        return 0
    click.echo("Toolkits, in the order that they are chosen:" if toolkits else "No toolkit was found.")
    for toolkit in toolkits:
        size = in_words(toolkit["bytes"]) if isinstance(toolkit["bytes"], int) else ""
        click.echo(f"  CUDA {toolkit['version'] or '?':5} {size:>8}  {toolkit['nvcc']} ({toolkit['source']})")
    large = [thing for thing in things if thing.kind in _LARGE]
    click.echo("\nFetched and assembled:" if large else "\nNothing was fetched.")
    _show(large)
    if things:
        stand_ins = count_of(sum(thing.kind == "stand-in" for thing in things), "stand-in")
        click.echo(f"\nnvccfix keeps {_total(things)}, with {stand_ins}. To free it: nvccfix toolchains prune")
    return 0


def prune_toolchains(yes: bool, names: Sequence[str] = ()) -> int:
    """Removes what is unused, and what may be needed only after a warning. With `names`, only those."""
    things = kept_things()
    known = [thing.name for thing in things]
    for name in names:
        if name not in known:
            raise UsageError(f"nvccfix keeps nothing named {name}{did_you_mean(name, known)}")
    chosen = [thing for thing in things if (thing.name in names if names else thing.need != NEEDED)]
    doomed = [thing for thing in chosen if thing.need == UNUSED]
    if doubtful := [thing for thing in chosen if thing.need != UNUSED]:
        click.echo("Warning: a build, or what it made, may still need these:")
        _show(doubtful)
        click.echo("\n".join(dict.fromkeys(_CONSEQUENCES[thing.kind] for thing in doubtful)))
        if is_shared():
            click.echo("The store is shared, and nvccfix cannot see what other users' builds need.")
        if yes or _is_confirmed(f"Remove them ({_total(doubtful)})? [y/N] "):
            doomed += doubtful
        else:
            click.echo("They stay. `nvccfix toolchains prune --yes` removes them without asking.")
    if held := [thing for thing in things if not names and thing.need == NEEDED and thing.kind in _LARGE]:
        click.echo("CMake or Meson folders point at these, so they stay. To free one, delete its folders or name it:")
        _show(held)
    removed = _remove(doomed)
    click.echo(f"Removed {len(removed)} item(s) and freed {_total(removed)}." if removed else "Nothing was removed.")
    return 0 if len(removed) == len(doomed) else 1


def _is_confirmed(question: str) -> bool:
    click.echo(question, nl=False)
    answer = sys.stdin.readline() if sys.stdin else ""
    if not (answer and sys.stdin.isatty()):
        click.echo()
    return answer.strip().lower() in ("y", "yes")


def _remove(things: Sequence[KeptItem]) -> list[KeptItem]:
    removed = []
    try:
        with locked() if is_writable() else nullcontext():  # which also clears away what a killed download left
            for thing in things:
                try:
                    remove(thing.path)
                    removed.append(thing)
                except OSError as error:
                    say(f"cannot remove {thing.path}: {error.strerror}")
    except OSError as error:
        say(f"cannot change what nvccfix keeps: {error}")
    return removed


def _show(things: Sequence[KeptItem]) -> None:
    width = max((len(thing.name) for thing in things), default=0)
    for folder in dict.fromkeys(os.path.dirname(thing.path) for thing in things):
        click.echo(f"  in {folder}")
        for thing in things:
            if os.path.dirname(thing.path) == folder:
                title = thing.title if thing.kind == "fetched" else f"{thing.kind} {thing.title}"
                users = f"; used by {', '.join(thing.used_by)}" if thing.used_by else ""
                click.echo(f"    {thing.name:{width}} {in_words(thing.bytes):>8}  {title}{users}")


def _total(things: Sequence[KeptItem]) -> str:
    return in_words(sum(thing.bytes for thing in things))
