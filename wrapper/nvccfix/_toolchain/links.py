"""Folders of links that other builds may be using, and where in the store they go."""

import errno
import json
import os
import shutil
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

from nvccfix._base.files import data_folder, write_atomically
from nvccfix._base.programs import WINDOWS, list_folder
from nvccfix._toolchain.fetch.location import is_shared, make_folder, open_up, store_root, with_remedy

Made = TypeVar("Made")

_FORMAT = 1
_DENIED = (errno.EACCES, errno.EPERM, errno.EROFS)


def in_views(name: str, record: Mapping[str, object], fill: Callable[[Path], Made]) -> Made:
    """Has `fill` bring the folder of that name up to date. It must write nothing if the folder is so already.

    A read-only store therefore serves if it has the very same folder. If not, the user's data folder stands in.
    """

    def fill_in(parent: str) -> Made:
        root = Path(parent, "views", name)
        root.mkdir(parents=True, exist_ok=True)
        write_atomically(str(root / "view.json"), json.dumps({"format": _FORMAT, **record}, indent=1).encode())
        return fill(root)

    store = store_root()
    try:
        make_folder(os.path.join(store, "views"))
        return fill_in(store)
    except OSError as error:
        if error.errno not in _DENIED:
            raise
        if not is_shared():
            raise OSError(with_remedy(error)) from None
    finally:
        open_up(os.path.join(store, "views", name))
    try:
        return fill_in(data_folder())
    except OSError as error:
        raise OSError(
            with_remedy(f"{store} is read-only, and {error}", "LOCALAPPDATA" if WINDOWS else "XDG_DATA_HOME")
        ) from None


def link(target: str, path: Path) -> None:
    """Makes or replaces a symbolic link in one step."""
    if not path.is_symlink() or os.readlink(path) != target:
        replace_link(target, path)


def replace_link(target: str, path: Path) -> None:
    temporary = _temporary(path)
    temporary.symlink_to(target)
    try:
        os.replace(temporary, path)
    except OSError:
        temporary.unlink()
        raise


def copy(source: str, path: Path) -> None:
    if not _is_copy(path, source):
        os.replace(shutil.copy2(source, _temporary(path)), path)


def hard_link(source: str, path: Path) -> None:
    """Stands in for a symbolic link on Windows, where that takes a privilege. Across drives it copies."""
    if not _is_copy(path, source):
        try:
            os.link(source, temporary := _temporary(path))
        except OSError:
            copy(source, path)
        else:
            os.replace(temporary, path)


def sweep(folder: Path, kept: set[str]) -> None:
    for name in list_folder(str(folder)):
        if name not in kept and not name.endswith(".tmp"):
            (folder / name).unlink(missing_ok=True)


def _is_copy(path: Path, source: str) -> bool:
    return not path.is_symlink() and path.exists() and path.stat().st_mtime_ns == os.stat(source).st_mtime_ns


def _temporary(path: Path) -> Path:
    return path.with_name(f".{os.urandom(6).hex()}.tmp")
