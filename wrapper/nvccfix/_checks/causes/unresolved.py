"""Blames each symbol that does not resolve on the library that should have it, on PyTorch, or on the file itself."""

from collections.abc import Iterator

from nvccfix._binaries.linked import Import
from nvccfix._checks import library_names as names
from nvccfix._checks.causes.case import Case, listed
from nvccfix._checks.causes.outdated import too_old
from nvccfix._checks.causes.torch_symbols import torch_mismatch
from nvccfix._checks.copies import is_stub
from nvccfix._checks.loader.library import Library
from nvccfix._checks.records import FileFinding


def unresolved_symbols(case: Case) -> Iterator[FileFinding]:
    for needer, imports in case.load.unresolved.items():
        yield from _of_one_file(case, needer, imports)


def _of_one_file(case: Case, needer: Library, imports: list[Import]) -> Iterator[FileFinding]:
    load = case.load
    already_said = {(library, version) for _, library, version in load.outdated}
    links_torch = any(names.is_torch_library(each.name) for each in load.scope)
    lacks_torch = any(map(names.is_torch_library, [*load.missing, *load.damaged]))
    by_library: dict[Library, list[str]] = {}
    torchs, unclaimed = [], []
    for each in imports:
        symbol = each.symbol.decode("utf-8", "replace")
        library = needer.needs.get(each.library) if each.library else _expected_in(needer, symbol)
        if names.is_torch_library(each.library) or (links_torch and not library and names.is_torch_symbol(symbol)):
            torchs.append(symbol)
        elif library and (library, each.version) not in already_said and not is_stub(library.path):
            by_library.setdefault(library, []).append(symbol)
        elif not library and not each.library and not _is_excused(case, symbol):
            unclaimed.append(symbol)
    for library, symbols in by_library.items():
        yield too_old(case, needer, library, listed(symbols), case.copy_with(library, symbols), symbols)
    if torchs and not lacks_torch:
        yield torch_mismatch(case, needer, torchs)  # any others are most likely more of the same
    elif unclaimed:
        yield from _unclaimed(case, needer, unclaimed)


def _expected_in(needer: Library, symbol: str) -> Library | None:
    """Finds the library of CUDA's that the file links, and that such a symbol belongs in."""
    component = names.component_of_symbol(symbol)
    libraries = filter(None, needer.needs.values() if component else ())
    return next((each for each in libraries if names.cuda_component(each.name) is component), None)


def _is_excused(case: Case, symbol: str) -> bool:
    """Tells whether something that is not there may be the one to define it."""
    if names.is_python_symbol(symbol):
        return not case.opening.in_python
    absent = [*case.load.missing, *case.load.damaged]
    if names.is_device_link_symbol(symbol) or not absent:
        return False
    return not (symbol.startswith("_Z") and all(map(names.is_driver_library, absent)))  # the driver's are plain C


def _unclaimed(case: Case, needer: Library, symbols: list[str]) -> Iterator[FileFinding]:
    """Yields the findings for missing symbols that name no library."""
    subject = case.subject
    for library in filter(None, needer.needs.values()):
        if copy := case.copy_with(library, symbols):
            yield too_old(case, needer, library, listed(symbols), copy, symbols)
            return
    # Nothing comes to a program or an extension from outside, unless its package has Python share what it opens.
    is_shared = subject.package is not None and subject.package.shares_symbols
    stands_alone = subject.kind == "program" or (case.opening.is_extension and not is_shared)
    for other in () if stands_alone else case.others:
        if symbols and other.linked:
            symbols = [symbol for symbol in symbols if symbol.encode() not in case.shelf.exports(other.path)]
    if links := list(filter(names.is_device_link_symbol, symbols)):
        message = f"{case.needs(needer, 'a device link')} of its relocatable GPU code, and was built without one"
        advice = f"Link it with nvcc, or add an `nvcc -dlink` step. {case.remedies.rebuild(subject)}"
        yield subject.finding("undefined-symbol", message, advice, symbols=tuple(links))
    # A program looks a function up when it is first called, which for one of a library's may be never.
    if (rest := [each for each in symbols if each not in links]) and (
        subject.kind != "program" or needer is case.load.root
    ):
        yield _undefined(case, needer, rest, stands_alone)


def _undefined(case: Case, needer: Library, symbols: list[str], is_certain: bool) -> FileFinding:
    component, step = next(filter(None, map(names.component_of_symbol, symbols)), None), ""
    if any(map(names.is_python_symbol, symbols)):
        cause, is_certain = f"it was built for another Python than this {case.hosts.interpreter}", True
    elif any(map(names.is_torch_symbol, symbols)):
        cause, step = "it is not linked with PyTorch's libraries", "Link it with them. "
    elif component and component.libraries:
        cause, step = f"it is not linked with {component.title}", f"Link it with `-l{component.libraries[0]}`. "
    elif all(map(names.is_standard_symbol, symbols)):
        cause = "it was built with a newer g++, or linked without libstdc++"
    else:
        cause = "a source or a library is missing from its link, or a library has changed"
        step = "Add what defines that to the build. "
    message = f"{case.needs(needer, listed(symbols))}, which none of its libraries has"
    if is_certain:
        message, advice = f"{message}: {cause}", step + case.remedies.rebuild(case.subject)
    else:
        advice = f"That is right for a plugin, whose host has them. Otherwise {cause}."
    return case.subject.finding("undefined-symbol", message, advice, symbols=tuple(symbols), is_note=not is_certain)
