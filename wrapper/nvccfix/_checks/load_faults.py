"""Names the cause of each thing that goes wrong in a load, and tells a fault from a note."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

from nvccfix._base.programs import numbers_in
from nvccfix._base.releases import dotted
from nvccfix._binaries.demangling import demangled
from nvccfix._binaries.linked import Import
from nvccfix._checks import library_names as names
from nvccfix._checks.copies import Copies, is_stub
from nvccfix._checks.destination import Destination
from nvccfix._checks.loader.hosts import Hosts
from nvccfix._checks.loader.library import Library
from nvccfix._checks.opening import Opening
from nvccfix._checks.records import Finding
from nvccfix._checks.remedies import Remedies
from nvccfix._checks.subject import Subject

_SYMBOLS_SHOWN = 2
_DRIVER_ADVICE = "It runs only where `nvidia-smi` works. A container needs `--gpus all`."


@dataclass(frozen=True)
class Diagnosis:
    """`others` are inspected with the subject."""

    subject: Subject
    opening: Opening
    others: Sequence[Subject]
    destination: Destination
    hosts: Hosts
    copies: Copies
    remedies: Remedies

    def findings(self) -> list[Finding]:
        load = self.opening.load
        found = [self._missing(name, needer) for name, needer in load.missing.items()]
        found += [self._damaged(name, *facts) for name, facts in load.damaged.items()]
        found += self._outdated()
        for needer, imports in load.unresolved.items():
            found += self._unresolved(needer, imports)
        if mismatch := next((each for each in found if each.rule == "torch-abi"), None):
            # The build for the right PyTorch is also for that one's CUDA.
            rest = (each for each in found if each is not mismatch)
            found = [mismatch, *(replace(e, advice=mismatch.advice) if _is_cudas(e) else e for e in rest)]
        blamed = {each.library for each in found}
        found += [each for each in self._doubtful_copies() if each.library not in blamed]
        if self.opening.needs_torch_first:
            message = f"{self.subject.name} finds its libraries only once PyTorch has loaded them"
            found.append(self.subject.finding("runtime-library", message, "Import torch first.", is_note=True))
        return [replace(each, is_note=True) for each in found] if self.opening.is_guess else found

    def _who(self, needer: Library) -> str:
        name = os.path.basename(needer.path)
        is_subject = needer is self.opening.load.root
        return self.subject.name if is_subject else f"{self.subject.name} loads {name}, which"

    def _missing(self, name: str, needer: Library) -> Finding:
        subject, needs = self.subject, f"{self._who(needer)} needs {name}"

        def finding(rule: str, message: str, advice: str, **facts: Any) -> Finding:
            found = subject.finding(rule, message, advice, library=name, **facts)
            major = self.remedies.major_for(subject, name) if _is_cudas(found) and not subject.cuda else 0
            return replace(found, cuda=(major,)) if major else found

        if names.is_driver_library(name):
            return finding(
                "driver", f"{needs}, a part of NVIDIA's driver that is not here", _DRIVER_ADVICE, is_note=True
            )
        if names.is_torch_library(name) and (self.opening.in_python or self.opening.is_guess):
            return self._missing_torch(name, needs)
        sibling = next(self.copies.among(name, needer.linked, subject, self.others), "")
        if copy := sibling or next(self.copies.anywhere(name, needer.linked, subject, self.others), ""):
            message = f"{needs}, and the loader does not look in {os.path.dirname(copy)}, where it is"
            advice = self.remedies.reach(subject, copy, in_python=self.opening.in_python)
            if sibling and subject.package and subject.package.wheel:
                advice = "Link it with a run path from `$ORIGIN`, and build the wheel again."
            # A program's libraries often reach the loader's path only when both are installed.
            is_note = bool(sibling) and subject.kind == "program"
            return finding("runtime-library", message, advice, right_copy=copy, is_note=is_note)
        if brought := self._brought_by_install(name):
            advice = f"Installing the wheel brings {brought}, which may have it. Inspect the package then."
            return finding("runtime-library", f"{needs}, which is not installed yet", advice, is_note=True)
        if component := names.cuda_component(name):
            advice = self.remedies.install_component(subject, component, name, self.opening.in_python)
        elif names.is_compilers_library(name) and os.name == "nt":
            advice = self.remedies.update_runtime(subject, name)
        else:
            advice = "Install the software that has it, or put its folder on the loader's path."
        return finding("runtime-library", f"{needs}, and this machine has no copy that nvccfix can find", advice)

    def _missing_torch(self, name: str, needs: str) -> Finding:
        subject, torch = self.subject, self.hosts.torch
        if not torch:
            where = self.destination.python or "no Python that is known"
            message = (
                f"{needs} from PyTorch, which is {'not installed for' if self.destination.python else 'in'} {where}"
            )
            advice, is_note = self.remedies.install_torch(subject), bool(self._brought_by_install(name))
            return subject.finding("runtime-library", message, advice, library=name, is_note=is_note)
        if not torch.cuda and "cuda" in name:
            message = f"{needs}, and PyTorch {torch.version} was built without CUDA"
            return subject.finding("built-without-cuda", message, self.remedies.cuda_torch(), library=name)
        message = f"{needs}, which PyTorch {torch.version} does not have{self._built_for()}"
        return subject.finding("torch-abi", message, self.remedies.fit_torch(subject), library=name)

    def _brought_by_install(self, library: str) -> str:
        """A requirement of the wheel that is not installed, and may hold this library."""
        package = self.subject.package
        if not package or not package.wheel:
            return ""
        installed = {each.key for each in self.copies.packages}
        absent = [name for name in package.requirements if name not in installed]
        if names.is_torch_library(library):
            return "torch" if "torch" in absent else ""
        if names.cuda_component(library):
            return next(
                (name for name in absent if name.startswith(("nvidia-", "cuda-toolkit")) or name == "torch"), ""
            )
        stem = library.lower().removeprefix("lib").partition(".")[0]
        return next((name for name in absent if stem in name.replace("-", "_") or re.search(r"-cu\d\d$", name)), "")

    def _damaged(self, name: str, needer: Library, path: str, reason: str) -> Finding:
        owner = self.copies.owner(path)
        message = f"{self._who(needer)} needs {name}, and {path} {reason}"
        return self.subject.finding(
            "runtime-library", message, self.remedies.reinstall(owner), library=name, loaded=path
        )

    def _outdated(self) -> Iterator[Finding]:
        by_library: dict[Library, list[tuple[Library, str]]] = {}
        for needer, library, version in self.opening.load.outdated:
            by_library.setdefault(library, []).append((needer, version))
        for library, wants in by_library.items():
            needer, newest = max(wants, key=lambda want: numbers_in(want[1]))
            versions = {version for _, version in wants}
            fitting = (path for path in self._other_copies(library) if versions <= self._versions_in(path))
            yield self._too_old(needer, library, f"version {newest}", next(fitting, ""))

    def _unresolved(self, needer: Library, imports: list[Import]) -> Iterator[Finding]:
        """Each symbol is blamed on the library that should have it, on PyTorch, or on the file itself."""
        load = self.opening.load
        said = {(library, version) for _, library, version in load.outdated}
        by_library: dict[Library | None, list[str]] = {}
        torchs: list[str] = []
        for each in imports:
            symbol = each.symbol.decode("utf-8", "replace")
            library = needer.needs.get(each.library) if each.library else self._expected_in(needer, symbol)
            if (library, each.version) in said or (library and is_stub(library.path)):
                continue
            if names.is_torch_library(each.library) or (not each.library and names.is_torch_symbol(symbol)):
                torchs.append(symbol)
            elif library or (not each.library and not self._is_excused(symbol)):
                by_library.setdefault(library, []).append(symbol)
        links_torch = any(names.is_torch_library(each.name) for each in load.scope)
        if not links_torch and not any(map(names.is_torch_library, load.missing)):
            by_library.setdefault(None, []).extend(torchs)
        elif torchs and not any(map(names.is_torch_library, [*load.missing, *load.damaged])):
            yield self._of_torch(needer, torchs)
            by_library.pop(None, None)  # most likely more of the same
        for library, symbols in by_library.items():
            if library:
                yield self._lacking(needer, library, symbols, self._copy_with(library, symbols))
            elif symbols:
                yield from self._unclaimed(needer, symbols)

    def _expected_in(self, needer: Library, symbol: str) -> Library | None:
        component = names.component_of_symbol(symbol)
        for library in filter(None, needer.needs.values()):
            if component and names.cuda_component(library.name) is component:
                return library
        return None

    def _is_excused(self, symbol: str) -> bool:
        """Whether a library that is not there may be the one to define it."""
        load = self.opening.load
        if names.is_python_symbol(symbol):
            return not self.opening.in_python
        if names.is_device_link_symbol(symbol):
            return False
        absent = [*load.missing, *load.damaged]
        return bool(absent) and not (symbol.startswith("_Z") and all(map(names.cuda_component, absent)))

    def _of_torch(self, needer: Library, symbols: list[str]) -> Finding:
        subject, load, torch = self.subject, self.opening.load, self.hosts.torch
        libraries = [each for each in load.scope if names.is_torch_library(each.name)]
        is_pythons = bool(torch and self.opening.in_python)
        for library in libraries:
            is_stranger = not (torch and is_pythons and _is_inside(library.path, torch.folder))
            if is_stranger and (copy := self._copy_with(library, symbols)):
                return self._lacking(needer, library, symbols, copy)
        needs = f"{self._who(needer)} needs {_listed(symbols)}"
        if unlinked := self._defined_outside_scope(symbols):
            message = f"{needs}, and is not linked with {unlinked.name}, which has it"
            advice = f"Add that library to its link. {self.remedies.rebuild(subject)}"
            return subject.finding("undefined-symbol", message, advice, symbols=tuple(symbols), library=unlinked.name)
        which = f"PyTorch {torch.version}" if torch and is_pythons else f"the PyTorch in {_folder(libraries[0])}"
        if torch and is_pythons and not torch.cuda and any("4cuda" in each or "@cuda@" in each for each in symbols):
            message = f"{needs}, and {which} was built without CUDA"
            return subject.finding("built-without-cuda", message, self.remedies.cuda_torch(), symbols=tuple(symbols))
        message = f"{needs}, which {which} does not have{self._built_for() or ': it was built for another PyTorch'}"
        message += self._string_abi(needer, libraries)
        return subject.finding("torch-abi", message, self.remedies.fit_torch(subject), symbols=tuple(symbols))

    def _built_for(self) -> str:
        package, torch = self.subject.package, self.hosts.torch
        wanted = package.requirements.get("torch") if package else None
        if torch and wanted and not wanted.specifier.contains(torch.version, prereleases=True):
            return f": it was built for torch{wanted.specifier}"
        return ""

    def _string_abi(self, needer: Library, libraries: list[Library]) -> str:
        """libstdc++ has two kinds of std::string, and they are mangled apart."""
        shelf = self.opening.load.process.shelf
        c10, own = next((each for each in libraries if each.name == "libc10.so"), None), shelf.symbols(needer.path)
        if not c10 or not own:
            return ""
        theirs_is_new = any(b"__cxx11" in symbol for symbol in shelf.exports(c10.path))
        is_new = any(b"__cxx11" in each.symbol for each in own.imports)
        is_old = not is_new and any(b"RKSs" in each.symbol or each.symbol.startswith(b"_ZNSs") for each in own.imports)
        if (is_old and theirs_is_new) or (is_new and not theirs_is_new):
            return f", and with _GLIBCXX_USE_CXX11_ABI={int(is_new)} where this one has {int(theirs_is_new)}"
        return ""

    def _lacking(self, needer: Library, library: Library, symbols: list[str], copy: str) -> Finding:
        finding = self._too_old(needer, library, _listed(symbols), copy)
        return replace(finding, symbols=tuple(symbols))

    def _too_old(self, needer: Library, library: Library, what: str, copy: str) -> Finding:
        subject, remedies, component = self.subject, self.remedies, names.cuda_component(library.name)
        message = f"{self._who(needer)} needs {what}, which {os.path.normpath(library.path)} does not have"
        rule, is_note = "runtime-library", library.source in ("sibling", "package")
        if names.is_compilers_library(library.name):
            rule = "libstdcxx-mismatch"
        if names.is_driver_library(library.name):
            rule, advice = (
                "driver",
                f"Update the driver to one for CUDA {dotted(subject.cuda)}.".replace(" CUDA .", " it."),
            )
        elif copy:
            message += f"; that copy{_by(library)} shadows {os.path.normpath(copy)}"
            advice = remedies.reach(subject, os.path.normpath(copy), library.source, self.opening.in_python)
            package = subject.package  # it may open the right one first
            is_note |= bool(component and package and package.name != "torch" and self._is_opened_first(library))
        elif rule == "libstdcxx-mismatch":
            message += (
                "; it was built on a newer system" if "GLIBC_" in what else "; it was built with a newer compiler"
            )
            advice = remedies.update_runtime(subject, library.path)
        elif component and not (subject.uses_torch and self.opening.in_python):
            message += f"; it was built with a later {component.title.removeprefix('the ')}"
            advice = remedies.install_component(subject, component, library.name, self.opening.in_python, True)
        else:
            message += "; it was built with another release of that library"
            advice = remedies.fit_torch(subject) if subject.uses_torch else remedies.rebuild(subject)
        facts = {"library": library.name, "loaded": os.path.normpath(library.path), "is_note": is_note}
        return subject.finding(rule, message, advice, right_copy=copy and os.path.normpath(copy), **facts)

    def _is_opened_first(self, library: Library) -> bool:
        package = self.subject.package
        return library.source == "system" and bool(package and package.opens_cuda)

    def _unclaimed(self, needer: Library, symbols: list[str]) -> Iterator[Finding]:
        """Symbols that name no library. In a plugin they may be its host's, so there they are only a note."""
        subject, opening = self.subject, self.opening
        for library in filter(None, needer.needs.values()):
            if copy := self._copy_with(library, symbols):
                yield self._lacking(needer, library, symbols, copy)
                return
        if subject.kind != "program":
            symbols = self._without_siblings(symbols)
        if links := list(filter(names.is_device_link_symbol, symbols)):
            message = f"{self._who(needer)} has relocatable GPU code that was never device-linked"
            advice = f"Link it with nvcc or add an `nvcc -dlink` step. {self.remedies.rebuild(subject)}"
            yield subject.finding("undefined-symbol", message, advice, symbols=tuple(links))
        if not (symbols := [each for each in symbols if each not in links]):
            return
        is_root, package = needer is opening.load.root, subject.package
        if subject.kind == "program" and not is_root:
            return  # a program looks a function up when it is first called, which may be never
        is_certain = subject.kind == "program" or (opening.is_extension and not (package and package.shares_symbols))
        component = next(filter(None, map(names.component_of_symbol, symbols)), None)
        if any(map(names.is_python_symbol, symbols)):
            cause, step = f"it was built for another Python than this {self.hosts.interpreter}", ""
            is_certain = True
        elif component and component.libraries:
            cause, step = f"it is not linked with {component.title}", f"Link it with `-l{component.libraries[0]}`. "
        elif all(map(names.is_standard_symbol, symbols)):
            cause, step = "it was built with a newer g++, or linked without libstdc++", ""
        else:
            cause, step = "a source or a library is missing from its link, or a library has changed", ""
        message = f"{self._who(needer)} needs {_listed(symbols)}, which none of its libraries has"
        if is_certain:
            message, advice = f"{message}: {cause}", step + self.remedies.rebuild(subject)
        else:
            advice = f"That is right for a plugin, whose host has them. Otherwise {cause}."
        yield subject.finding("undefined-symbol", message, advice, symbols=tuple(symbols), is_note=not is_certain)

    def _without_siblings(self, symbols: list[str]) -> list[str]:
        """A library that is opened beforehand with RTLD_GLOBAL, or the program that opens this one, may have them."""
        package, shelf = self.subject.package, self.opening.load.process.shelf
        if self.opening.is_extension and not (package and package.shares_symbols):
            return symbols
        for other in self.others:
            if symbols and other.linked and other is not self.subject:
                symbols = [each for each in symbols if each.encode() not in shelf.exports(other.path)]
        return symbols

    def _doubtful_copies(self) -> Iterator[Finding]:
        """CUDA's libraries that load, but are stubs or come from LD_LIBRARY_PATH ahead of a later copy."""
        subject, load = self.subject, self.opening.load
        for library in load.scope[1:]:
            if not names.cuda_component(library.name):
                continue
            facts: dict[str, Any] = {"library": library.name, "loaded": os.path.normpath(library.path)}
            if is_stub(library.path):
                message = f"{subject.name} would load {facts['loaded']}{_by(library)}, a stub that is only for linking"
                is_driver = names.is_driver_library(library.name)
                real = next((path for path in self._other_copies(library) if not is_stub(path)), "")
                advice = self.remedies.reach(subject, real, library.source) if real else _DRIVER_ADVICE
                if not real and not is_driver:
                    advice = f"Take {_folder(library)} off the loader's path, and install the library itself."
                rule = "driver" if is_driver else "runtime-library"
                yield subject.finding(rule, message, advice, right_copy=real, is_note=is_driver and not real, **facts)
            elif library.source == "LD_LIBRARY_PATH":
                own = load.process.shelf.exports(library.path)
                reached = (path for path, source in load.process.copies(library, load.root) if source == "RUNPATH")
                if copy := next((path for path in reached if own < load.process.shelf.exports(path)), ""):
                    copy = os.path.normpath(copy)
                    message = f"{facts['loaded']}{_by(library)} shadows the later {copy}, but has all that is linked"
                    advice = self.remedies.reach(subject, copy, library.source)
                    yield subject.finding("runtime-library", message, advice, right_copy=copy, is_note=True, **facts)

    def _other_copies(self, library: Library) -> Iterator[str]:
        load = self.opening.load
        reached = (path for path, _ in load.process.copies(library, load.root))
        elsewhere = self.copies.anywhere(library.name, library.linked, self.subject, self.others)
        return (path for path in chain(reached, elsewhere) if not os.path.samefile(path, library.path))

    def _copy_with(self, library: Library, symbols: list[str]) -> str:
        wanted, shelf = {each.encode() for each in symbols}, self.opening.load.process.shelf
        copies = (path for path in self._other_copies(library) if not is_stub(path))
        return next((path for path in copies if wanted <= shelf.exports(path) and self._fits(path, library)), "")

    def _fits(self, path: str, library: Library) -> bool:
        linked = self.opening.load.process.shelf.linked_or_none(path)
        return bool(linked and linked.machine == library.linked.machine)

    def _versions_in(self, path: str) -> frozenset[str]:
        linked, machine = self.opening.load.process.shelf.linked_or_none(path), self.opening.load.root.linked.machine
        is_usable = (
            linked and linked.machine == machine and not is_stub(path) and not linked.interpreter
        )  # libc has one
        return linked.versions_defined if linked and is_usable else frozenset()

    def _defined_outside_scope(self, symbols: list[str]) -> Library | None:
        load, wanted = self.opening.load, {each.encode() for each in symbols}
        outside = (each for each in load.process.loaded.values() if names.is_torch_library(each.name))
        having = (each for each in outside if wanted <= load.process.shelf.exports(each.path))
        return next(having, None) if load.root.linked.format == "ELF" else None


def _is_cudas(finding: Finding) -> bool:
    return finding.rule == "runtime-library" and bool(names.cuda_component(finding.library))


def _listed(symbols: list[str]) -> str:
    shown = sorted(set(map(demangled, symbols)), key=lambda name: (len(name), name))
    more = len(shown) - _SYMBOLS_SHOWN
    quoted = [f"`{name if len(name) <= 120 else name[:117] + '...'}`" for name in shown[:_SYMBOLS_SHOWN]]
    return " and ".join([", ".join(quoted), f"{more} more"] if more > 0 else quoted)


def _by(library: Library) -> str:
    is_named = library.source in ("LD_LIBRARY_PATH", "LD_PRELOAD", "RPATH", "RUNPATH", "PATH")
    return f" (from {library.source})" if is_named else ""


def _folder(library: Library) -> str:
    return os.path.normpath(os.path.dirname(library.path))


def _is_inside(path: str, folder: str) -> bool:
    return os.path.realpath(path).startswith(os.path.realpath(folder) + os.sep)
