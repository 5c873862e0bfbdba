"""Finds a pybind11 in the build's Python, and puts it first on the compilers' search path."""

import re
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from nvccfix._base.files import data_folder, digest
from nvccfix._base.programs import WINDOWS
from nvccfix._base.releases import Version, dotted
from nvccfix._checks.remedies import pip_install
from nvccfix._checks.stale import headers_mark
from nvccfix._cures.cure import Build, Declined
from nvccfix._providers.conditions import Conditions
from nvccfix._recipe.needs import NewerPybind11
from nvccfix._rules.shims import PYBIND11_CURE, PYBIND11_VARIABLE
from nvccfix._toolchain.python import import_folders

# The first that its makers tested with Python 3.11.
_OLDEST = (2, 10)


def provide_pybind11(need: NewerPybind11, build: Build, conditions: Conditions, windows: bool = WINDOWS) -> None:
    packages = ("torch",) if need.pytorch else ("pybind11", "torch")
    places = [Path(site, package, "include/pybind11") for package in packages for site in import_folders(build.python)]
    source = max(places, key=_release, default=None)
    if not source or _release(source) < _OLDEST:
        command = pip_install(build.python or None, "--upgrade", "pybind11")
        raise Declined(f"this Python has no newer pybind11 to build with; `{command}` gives it one")
    try:
        folder = _set_apart(source)
    except OSError as error:
        raise Declined(f"nvccfix cannot copy the headers of a newer pybind11: {error}") from None
    conditions.enabled.add(PYBIND11_CURE)
    conditions.marks.add(headers_mark(PYBIND11_CURE))
    conditions.environment.variables[PYBIND11_VARIABLE] = folder
    if windows:
        conditions.environment.add_flags("CL", f'/I"{folder}"')
    conditions.report.ways[need.topic] = f"building with pybind11 {dotted(_release(source))} from {source.parent}"


def _release(headers: Path) -> Version:
    path = headers / "detail/common.h"
    text = path.read_text("utf-8", "replace") if path.is_file() else ""
    found = re.search(r"(?s)define PYBIND11_VERSION_MAJOR (\d+).*?define PYBIND11_VERSION_MINOR (\d+)", text)
    return (int(found[1]), int(found[2])) if found else (0, 0)


def _set_apart(source: Path) -> str:
    """Copies the headers to a folder of their own. PyTorch's holds others too, which must not hide the project's."""
    folder = Path(data_folder(), "pybind11", digest(str(source), (source / "detail/common.h").read_bytes()))
    if not folder.is_dir():
        folder.parent.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            shutil.copytree(source, Path(scratch, "copy/pybind11"))
            with suppress(OSError):  # a parallel run was first
                Path(scratch, "copy").rename(folder)
    return str(folder)
