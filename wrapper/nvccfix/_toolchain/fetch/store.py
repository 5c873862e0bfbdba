"""What has been fetched. Each folder appears by one rename, complete and with its record, and never moves."""

import json
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from glob import escape, glob
from itertools import count
from typing import Any

from nvccfix._base.components import COMPONENTS
from nvccfix._base.messages import say
from nvccfix._base.programs import list_folder
from nvccfix._base.releases import Version
from nvccfix._toolchain.fetch.contents import conda_records, files_in, lost_files, put_back, write_list
from nvccfix._toolchain.fetch.location import is_shared, make_folder, open_up, store_root
from nvccfix._toolchain.fetch.pins import PLATFORM, TOOLKIT, Pin, PinnedPackage

_RECORD = "fetched.json"
_FORMAT = 1
_UNFINISHED = "unfinished-"
_ROOTS = {"conda": ("targets/*", ".", "Library"), "wheels": ("nvidia/*", "cutensor"), "archives": (".",)}


@dataclass(frozen=True)
class Fetched:
    """One download. `name` is TOOLKIT, HOST_COMPILER or a component's, perhaps with an ending such as STATIC.

    `cuda` is the release that it is for. `folder` is like a conda prefix, site-packages or a toolkit, according to
    `source`. `packages` holds `NAME VERSION` for each. `program` is nvcc or g++, and empty for a library.
    `needs_pin` is set if only a project that pins this very download may see it.
    """

    name: str
    cuda: Version
    source: str
    folder: str
    packages: tuple[str, ...]
    program: str = ""
    hashes: Mapping[str, tuple[str, ...]] = field(default_factory=dict, compare=False)
    platform: str = PLATFORM
    needs_pin: bool = False

    @property
    def include_folders(self) -> list[str]:
        return self._folders("include", "include/cccl")

    @property
    def library_folders(self) -> list[str]:
        return self._folders("lib", "lib/x64", "lib/stubs")

    @property
    def loaded_folders(self) -> list[str]:
        """Lists its folders that may hold shared libraries or DLLs."""
        return self._folders("lib", "bin", "bin/x64", "bin/x86_64")

    def _folders(self, *names: str) -> list[str]:
        roots = _ROOTS.get(self.source, ())
        patterns = (os.path.join(escape(self.folder), root, name) for root in roots for name in names)
        return [os.path.normpath(path) for pattern in patterns for path in sorted(glob(pattern))]

    @property
    def pin(self) -> Pin:
        """Describes it from its record alone. `pin_of` also finds the hashes that an old record lacks."""
        packages = []
        for name, _, version in (package.partition(" ") for package in self.packages):
            name = name.lower().replace("_", "-") if self.source == "wheels" else name
            packages.append(PinnedPackage(name, version, self.hashes.get(name, ())))
        return Pin(self.name, self.cuda, self.platform, self.source, tuple(sorted(packages)))

    def lost_file(self) -> str:
        """Names a file that it has lost; empty if it is whole. A library's static ones can be fetched apart."""
        if self.program and not os.path.exists(self.program):
            return os.path.relpath(self.program, self.folder)
        needs_static = self.name not in COMPONENTS or not COMPONENTS[self.name].static_conda
        return next((path for path in lost_files(self.folder) if needs_static or not path.endswith(".a")), "")


def pin_of(entry: Fetched) -> Pin:
    """Gives the pin that replays a download.

    Where its record has no hashes, conda's own records supply them, and wheels are pinned by version alone.
    """
    if entry.hashes or entry.source != "conda":
        return entry.pin
    records = (record for record in conda_records(entry.folder) if record.get("sha256"))
    return replace(entry, hashes={str(record.get("name")): (str(record["sha256"]),) for record in records}).pin


def store_folder() -> str:
    return os.path.join(store_root(), "fetched")


def is_writable() -> bool:
    """Tells whether this user may change the store, or make it."""
    folder = store_folder()
    while not os.path.exists(folder) and os.path.dirname(folder) != folder:
        folder = os.path.dirname(folder)
    return os.access(folder, os.W_OK)


def index_folder() -> str:
    """Names the folder for conda-forge's list of packages, which is kept because it is larger than many a library."""
    return os.path.join(store_folder(), "conda-index")


def stored() -> list[Fetched]:
    """Lists every download, newest CUDA first: also the damaged ones, and those of other platforms."""
    try:
        store = store_folder()
    except OSError:
        return []
    names = [name for name in list_folder(store) if not name.startswith(_UNFINISHED)]
    entries = filter(None, (_read(os.path.join(store, name)) for name in names))
    return sorted(entries, key=lambda entry: entry.cuda, reverse=True)


def fetched() -> list[Fetched]:
    """Lists this platform's downloads, without a damaged toolkit. Whoever takes another asks for its `lost_file`."""
    entries = (entry for entry in stored() if entry.platform == PLATFORM)
    return [entry for entry in entries if entry.name != TOOLKIT or not entry.lost_file()]


def _load(folder: str) -> dict[str, Any]:
    try:
        with open(os.path.join(folder, _RECORD), encoding="utf-8") as file:
            return dict(json.load(file))
    except (OSError, ValueError, TypeError):
        return {}


def _read(folder: str) -> Fetched | None:
    record = _load(folder)
    try:
        if record["format"] != _FORMAT:
            return None
        major, minor = map(int, record["cuda"])
        return Fetched(
            str(record["name"]),
            (major, minor),
            str(record["source"]),
            folder,
            tuple(map(str, record["packages"])),
            record["program"] and os.path.join(folder, record["program"]),
            {name: tuple(map(str, hashes)) for name, hashes in dict(record.get("sha256", {})).items()},
            str(record.get("platform", PLATFORM)),
            bool(record.get("needs_pin")),
        )
    except (ValueError, LookupError, TypeError):
        return None


def free_name(name: str) -> str:
    """Finds a name in the store that is unused, or holds only a download whose record is damaged."""

    def is_free(each: str) -> bool:
        folder = os.path.join(store_folder(), each)
        is_foreign = is_shared() and os.path.lexists(folder) and not os.path.exists(os.path.join(folder, _RECORD))
        return not is_foreign and not _read(folder) and _load(folder).get("format", _FORMAT) == _FORMAT

    return next(filter(is_free, (f"{name}-{number}" if number > 1 else name for number in count(1))))


def publish(staged: Fetched, folder: str) -> Fetched:
    """Moves a complete folder to its place in the store, where it replaces one that has no readable record."""
    record = {
        "format": _FORMAT,
        "name": staged.name,
        "cuda": staged.cuda,
        "source": staged.source,
        "packages": staged.packages,
        "program": staged.program and os.path.relpath(staged.program, staged.folder),
        "sha256": dict(staged.hashes),
        "platform": staged.platform,
        "needs_pin": staged.needs_pin,
    }
    write_list(staged.folder, files_in(staged.folder))
    with open(os.path.join(staged.folder, _RECORD), "w", encoding="utf-8") as file:
        json.dump(record, file, indent=1)
    open_up(staged.folder)
    if os.path.lexists(folder):
        remove(folder)
    os.rename(staged.folder, folder)
    if entry := _read(folder):
        return entry
    raise OSError(f"cannot read {folder} back")


def mend(damaged: Fetched, staged: Fetched) -> Fetched:
    """Gives a download back what it has lost, from a new copy of the same packages."""
    put_back(staged.folder, damaged.folder)
    open_up(damaged.folder)
    return damaged


def remove(folder: str) -> None:
    """Removes a folder from the store.

    It is renamed first, so that an interruption leaves no record beside half of its files. That needs no free space.
    """
    trash = os.path.join(os.path.dirname(folder), _UNFINISHED + os.urandom(6).hex())
    os.rename(folder, trash)
    if os.path.isdir(trash) and not os.path.islink(trash):
        shutil.rmtree(trash)
    else:
        os.remove(trash)


@contextmanager
def workspace() -> Iterator[str]:
    """Makes a scratch folder on the store's disk, and removes it afterwards. The caller must hold the lock."""
    folder = tempfile.mkdtemp(prefix=_UNFINISHED, dir=store_folder())
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def locked() -> Iterator[None]:
    """Lets one process at a time change the store, and clears away what a killed one left."""
    store = store_folder()
    make_folder(store)
    with open(os.path.join(store, "lock"), "ab") as lock:
        open_up(lock.name)
        if not _try_lock(lock.fileno()):
            say("waiting for another nvccfix to finish its download")
            while not _try_lock(lock.fileno()):
                time.sleep(0.2)
        for name in list_folder(store):
            if name.startswith(_UNFINISHED):
                shutil.rmtree(os.path.join(store, name), ignore_errors=True)
        yield


def _try_lock(descriptor: int) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    except OSError:
        pass  # some network file systems have no locks
    return True
