"""One file's load, with all that is needed to explain it."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from nvccfix._binaries.demangling import demangled
from nvccfix._checks.copies import Copies, is_stub
from nvccfix._checks.loader.hosts import Hosts
from nvccfix._checks.loader.library import Library, Shelf
from nvccfix._checks.loader.process import Load
from nvccfix._checks.opening import Opening
from nvccfix._checks.remedies import Remedies
from nvccfix._checks.subject import Subject

DRIVER_ADVICE = "It runs only where `nvidia-smi` works. A container needs `--gpus all`."

_SYMBOLS_SHOWN = 2
_SYMBOL_WIDTH = 120


@dataclass(frozen=True)
class Case:
    """One file's load, with all that is needed to explain it. `others` are inspected with the subject."""

    subject: Subject
    opening: Opening
    others: Sequence[Subject]
    hosts: Hosts
    copies: Copies
    remedies: Remedies

    @property
    def load(self) -> Load:
        return self.opening.load

    @property
    def shelf(self) -> Shelf:
        return self.load.process.shelf

    def needs(self, needer: Library, what: str) -> str:
        """Starts a message that says what the file needs, and through which library."""
        through = "" if needer is self.load.root else f" loads {os.path.basename(needer.path)}, which"
        return f"{self.subject.name}{through} needs {what}"

    def other_copies(self, library: Library) -> Iterator[str]:
        """Yields the copies that could be loaded in a library's place: those later in the search, then the others."""
        reached = (path for path, _ in self.load.process.copies(library, self.load.root))
        for path in chain(reached, self.copies.anywhere(library.name, library.linked, self.subject, self.others)):
            linked = self.shelf.linked_or_none(path)
            is_other = not os.path.samefile(path, library.path) and not is_stub(path)
            # The C library names a loader, and works only with its own.
            if is_other and linked and linked.machine == library.linked.machine and not linked.interpreter:
                yield os.path.normpath(path)

    def copy_with(self, library: Library, symbols: Sequence[str]) -> str:
        wanted = {symbol.encode() for symbol in symbols}
        return next((path for path in self.other_copies(library) if wanted <= self.shelf.exports(path)), "")

    def torch_wanted(self) -> str:
        """Gives the PyTorch that the package asks for, such as `torch==2.6.0`, if that is not the installed one."""
        package, torch = self.subject.package, self.hosts.torch
        wanted = package.requirements.get("torch") if package else None
        fits = not torch or not wanted or wanted.specifier.contains(torch.version or "0", prereleases=True)
        return f"torch{wanted.specifier}" if wanted and not fits else ""


def listed(symbols: Sequence[str]) -> str:
    """Words a list of symbols: the shortest few, demangled, and how many more there are."""
    names = sorted(set(map(demangled, symbols)), key=lambda name: (len(name), name))
    cut = (name if len(name) <= _SYMBOL_WIDTH else name[: _SYMBOL_WIDTH - 3] + "..." for name in names)
    quoted = [f"`{name}`" for name in cut][:_SYMBOLS_SHOWN]
    more = len(names) - len(quoted)
    return " and ".join([", ".join(quoted), f"{more} more"] if more else quoted)
