"""Chooses the process that a file will be loaded into, and loads it there."""

import os
import platform
import re
from collections.abc import Sequence
from dataclasses import dataclass

from nvccfix._base.programs import WINDOWS
from nvccfix._checks.copies import Copies
from nvccfix._checks.library_names import cuda_component, is_torch_library
from nvccfix._checks.loader.hosts import Hosts
from nvccfix._checks.loader.process import Fallback, Load
from nvccfix._checks.loader.search import Lookup
from nvccfix._checks.subject import Subject

_MACHINES = {"amd64": "x86_64", "arm64": "aarch64"}


@dataclass(frozen=True)
class Opening:
    """A file's load, and how the process for it was chosen.

    `is_guess` if it belongs in a Python and none is known. `torch_failure` is that of `import torch` itself.
    """

    load: Load
    is_extension: bool = False
    in_python: bool = False
    is_guess: bool = False
    needs_torch_first: bool = False
    torch_failure: Load | None = None


def foreign_system(subject: Subject) -> str:
    """Names the system that a file was built for, if that is not this machine; otherwise empty."""
    linked, machine = subject.linked, platform.machine().lower()
    if not linked:
        return ""
    if (linked.format == "PE") != WINDOWS or platform.system() == "Darwin":
        return "Windows" if linked.format == "PE" else "Linux"
    if linked.machine != _MACHINES.get(machine, machine):
        return linked.machine
    is_absent = subject.kind == "program" and linked.interpreter and not os.path.exists(linked.interpreter)
    return f"a system with {linked.interpreter}" if is_absent else ""


def other_python(subject: Subject, hosts: Hosts) -> str:
    """Finds the Python that is at hand, if the file was built for another; otherwise empty."""
    package = subject.package
    dlls = [found[1] for name in subject.needed if (found := re.fullmatch(r"(?i)python(3\d+)\.dll", name))]
    tags = package.tags if package and package.wheel else []
    if subject.kind != "library" or not (tags or dlls or re.search(r"\.(cp|pypy)", subject.name)):
        return ""
    if not (python := hosts.interpreter):
        return ""
    fits = python.imports(subject.path) and set(dlls) <= {python.version} and (not tags or any(map(python.takes, tags)))
    return "" if fits else str(python)


def open_file(subject: Subject, others: Sequence[Subject], hosts: Hosts, copies: Copies) -> Opening:
    """Loads a file where it belongs: alone, in Python, or after `import torch`. `others` are inspected with it."""
    if subject.kind == "program":
        return Opening(hosts.start(subject.path))
    is_extension = any(name.startswith(b"PyInit_") for name in hosts.empty.shelf.exports(subject.path))
    belongs_in_python = is_extension or subject.package is not None
    alone = None
    if not belongs_in_python:
        alone = Opening(hosts.empty.open(subject.path, _fallback(subject, others, copies, False, False)))
        if not alone.load.fails:
            return alone
    if not (python := hosts.python):
        load = hosts.empty.open(subject.path, _fallback(subject, others, copies, False, is_extension))
        return Opening(load, is_extension, is_guess=belongs_in_python or subject.uses_torch)
    fallback, torch = _fallback(subject, others, copies, True, is_extension), _torch_folder(subject, hosts)
    plain = None
    if not (torch and (subject.uses_torch or os.path.dirname(os.path.dirname(subject.path)) == torch)):
        plain = Opening(python.open(subject.path, fallback), is_extension, in_python=True)
        if not plain.load.fails and not any(each.source == "package" for each in plain.load.scope):
            return plain
        wants_torch = any(map(is_torch_library, [*plain.load.missing, *(each.name for each in plain.load.scope)]))
        is_imported = wants_torch or bool(torch and subject.package and subject.package.imports_torch)
        if not torch or not (is_imported or (is_extension and not subject.package)):
            return plain if wants_torch or not alone or not plain.load.fails else alone
        plain = None if is_imported else plain
    process, failure = hosts.with_torch(python, torch)
    load = process.open(subject.path, fallback)
    if plain and load.fails:
        return plain
    return Opening(load, is_extension, True, needs_torch_first=bool(plain and plain.load.fails), torch_failure=failure)


def _torch_folder(subject: Subject, hosts: Hosts) -> str:
    """Gives the folder of the PyTorch to load a file with.

    A wheel of PyTorch is loaded with its own libraries, not with the installed ones.
    """
    if subject.package and subject.package.name == "torch":
        return os.path.join(subject.package.folder, "torch")
    return hosts.torch.folder if hosts.torch else ""


def _fallback(
    subject: Subject, others: Sequence[Subject], copies: Copies, in_python: bool, is_extension: bool
) -> Fallback:
    """Makes the last-resort search, for libraries that are taken to be loaded though no binary shows it."""
    package, linked = subject.package, subject.linked
    assert linked

    def may_be_loaded(name: str) -> bool:
        """Tells whether a sibling library may be in the process already.

        An extension is imported as it stands, so something must have opened its sibling before.
        """
        users = (each.linked for each in others if each is not subject and each.linked and name in each.needed)
        return not package or package.opens_libraries or any(user.rpath or user.runpath for user in users)

    def find(name: str) -> Lookup | None:
        if sibling := next(copies.among(name, linked, subject, others), None):
            return (sibling, "sibling") if not is_extension or may_be_loaded(name) else None
        if not in_python or is_torch_library(name):
            return None
        if not cuda_component(name):  # importing the package that has it loads it, as with TensorFlow
            path = next(copies.in_packages(name, linked), None)
        elif package and (cuda_component(subject.name) or package.opens_cuda):  # NVIDIA's own are opened in turn
            path = next(copies.in_packages(name, linked), None) or next(copies.in_toolkits(name, linked), None)
        else:
            path = None
        return (path, "package") if path else None

    return find
