"""PyTorch's symbols that do not resolve."""

import os
from collections.abc import Collection

from nvccfix._checks.causes.case import Case, listed
from nvccfix._checks.causes.outdated import too_old
from nvccfix._checks.library_names import is_torch_library
from nvccfix._checks.loader.library import Library
from nvccfix._checks.records import FileFinding


def torch_mismatch(case: Case, needer: Library, symbols: list[str]) -> FileFinding:
    subject, torch = case.subject, case.hosts.torch if case.opening.in_python else None
    libraries = [each for each in case.load.scope if is_torch_library(each.name)]
    for library in libraries:
        if not (torch and _is_inside(library.path, torch.folder)) and (copy := case.copy_with(library, symbols)):
            return too_old(case, needer, library, listed(symbols), copy, symbols)
    needs = case.needs(needer, listed(symbols))
    if unlinked := _unlinked_holder(case, symbols):
        message = f"{needs}, and is not linked with {unlinked.name}, where that is"
        advice = f"Add that library to its link. {case.remedies.rebuild(subject)}"
        return subject.finding("undefined-symbol", message, advice, symbols=tuple(symbols))
    if torch and not torch.cuda and all("4cuda" in symbol or "@cuda@" in symbol for symbol in symbols):
        message = f"{needs}, and PyTorch {torch.version} was built without CUDA"
        return subject.finding("built-without-cuda", message, case.remedies.cuda_torch(), symbols=tuple(symbols))
    folder = os.path.normpath(os.path.dirname(libraries[0].path))
    which = f"PyTorch {torch.version}" if torch else f"the PyTorch in {folder}"
    cause = f"it was built for {case.torch_wanted() or 'another PyTorch'}{_string_abi(case, needer, libraries)}"
    message = f"{needs}, which {which} does not have: {cause}"
    return subject.finding("torch-abi", message, case.remedies.fit_torch(subject), symbols=tuple(symbols))


def _unlinked_holder(case: Case, symbols: list[str]) -> Library | None:
    """Finds a loaded library of PyTorch's that has all of these symbols.

    PyTorch's libraries are not loaded globally, so an extension sees only those that it names.
    """
    wanted, loaded = {symbol.encode() for symbol in symbols}, case.load.process.loaded.values()
    torchs = (each for each in loaded if each.linked.format == "ELF" and is_torch_library(each.name))
    return next((each for each in torchs if wanted <= case.shelf.exports(each.path)), None)


def _string_abi(case: Case, needer: Library, libraries: list[Library]) -> str:
    """Words a difference from PyTorch in the C++ ABI, if there is one.

    libstdc++ has two kinds of std::string, and they are mangled apart.
    """
    c10, own = next((each for each in libraries if each.name == "libc10.so"), None), case.shelf.symbols(needer.path)
    if not c10 or not own:
        return ""
    ours, theirs = _string_kind([each.symbol for each in own.imports]), _string_kind(case.shelf.exports(c10.path))
    is_mixed = ours is not None and theirs is not None and ours != theirs
    return f", and with _GLIBCXX_USE_CXX11_ABI={ours} where this one has {theirs}" if is_mixed else ""


def _string_kind(symbols: Collection[bytes]) -> int | None:
    if any(b"__cxx11" in symbol for symbol in symbols):
        return 1
    return 0 if any(b"RKSs" in symbol or symbol.startswith(b"_ZNSs") for symbol in symbols) else None


def _is_inside(path: str, folder: str) -> bool:
    return os.path.realpath(path).startswith(os.path.realpath(folder) + os.sep)
