"""`nvccfix inspect`."""

import json
import os
from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from nvccfix._base.messages import UsageError, say
from nvccfix._base.programs import which
from nvccfix._base.releases import dotted
from nvccfix._checks.destination import Destination
from nvccfix._checks.inspection import Inspector, site_of
from nvccfix._checks.interpreter import describe_python
from nvccfix._checks.records import Inspection
from nvccfix._cli.inspect_text import describe_inspection
from nvccfix._toolchain.python import import_folders

if TYPE_CHECKING:
    from nvccfix._checks.packages import PythonPackage


def inspect_things(things: Sequence[str], arch: str, named_python: str | None, as_json: bool) -> int:
    python = _named_python(named_python) if named_python else _active_python()
    packages = {thing: package for thing in things if (package := _package(thing, python))}
    paths = [thing for thing in things if thing not in packages]
    if not named_python and (elsewhere := _other_environment(paths, python)):
        say(f"{elsewhere} is not the active Python's, so loading is only guessed at; name its Python with --python")
        python = ""
    destination = Destination.here(python or None, arch)
    if arch == "native" and not destination.gpus:
        raise UsageError("--arch native finds no GPU on this machine; name one, such as 86")
    inspection = Inspector(destination).inspect(paths, list(packages.values()))
    if as_json:
        click.echo(json.dumps(_as_json(inspection)))
    elif inspection.files or not inspection.unreadable:
        click.echo(describe_inspection(inspection, destination))
    for each in inspection.unreadable:
        say(str(each))
    return 2 if inspection.unreadable else 1 if inspection.faults else 0


def _active_python() -> str:
    from nvccfix._cli.toolchains import active_python

    return active_python()


def _named_python(named: str) -> str:
    """Finds the Python that --python names, which may be the folder of an environment. Raises UsageError."""
    inside = (os.path.join(named, *parts) for parts in (["bin", "python"], ["Scripts", "python"], ["python"]))
    python = next(filter(None, map(which, [*inside, named])), None)
    if not python:
        raise UsageError(f"cannot find {named}, which --python names")
    if not describe_python(python):
        raise UsageError(f"{named}, which --python names, does not answer as Python 3 does")
    return python


def _package(thing: str, python: str) -> "PythonPackage | None":
    """Finds the installed package that an argument names.

    None for a path. A project's folder often bears its package's name, so a bare name means the package.
    """
    is_name = bool(thing) and thing.replace("-", "_").replace(".", "_").isidentifier() and not thing.startswith(".")
    if is_name and not os.path.isfile(thing):
        from nvccfix._checks.packages import find_package

        if package := find_package(thing, python):
            if os.path.isdir(thing):
                say(f"taking the installed package {package}; for the folder, write {os.path.join(os.curdir, thing)}")
            return package
    if not os.path.exists(thing):
        nor = f", and {python} has no such package" if is_name else ""
        raise UsageError(f"cannot read {thing}: there is no such file or folder{nor}")
    return None


def _other_environment(paths: Sequence[str], python: str) -> str:
    sites = [site for path in paths if (site := site_of(path))]
    own = set(map(os.path.realpath, import_folders(python))) if sites else set()
    return next((site for site in sites if os.path.realpath(site) not in own), "")


def _as_json(inspection: Inspection) -> dict[str, Any]:
    def plain(record: Any) -> dict[str, Any]:
        fields = asdict(record)
        fields.pop("is_note", None)
        for name in fields.keys() & {"ptx_release", "release", "cuda"}:
            fields[name] = dotted(fields[name] or ()) or None
        return fields

    return {
        "files": list(map(plain, inspection.files)),
        "findings": list(map(plain, inspection.faults)),
        "notes": list(map(plain, inspection.notes)),
        "unreadable": list(map(plain, inspection.unreadable)),
    }
