"""Which files a download should hold, and putting back those that it has lost."""

import csv
import json
import os
import posixpath
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from nvccfix._base.files import write_atomically
from nvccfix._base.programs import list_folder

_LIST = "fetched-files.json"
# People and cleaning tools remove these to save space, and no build misses them.
_SPARE = re.compile(r"(?:^|/)(?:share|doc|man|conda-meta|__pycache__|[^/]*\.dist-info|\.\.)/|\.pyc?$|LICENSE|^\.lock$")


def files_in(folder: str) -> list[str]:
    """Lists its files and links, relative to it and with slashes."""
    return [
        Path(parent, name).relative_to(folder).as_posix()
        for parent, folders, files in os.walk(folder)
        for name in (*files, *(each for each in folders if os.path.islink(os.path.join(parent, each))))
    ]


def write_list(folder: str, files: Iterable[str]) -> None:
    write_atomically(os.path.join(folder, _LIST), json.dumps(sorted(files), indent=0).encode())


def lost_files(folder: str) -> list[str]:
    """Lists the files that a download has lost.

    An edited file is the user's own business, and a damaged list tells nothing.
    """
    by_folder: dict[str, list[str]] = {}
    for path in _expected(folder):
        parent, _, name = path.rpartition("/")
        by_folder.setdefault(parent, []).append(name)
    absent = (
        posixpath.join(parent, name)
        for parent, names in by_folder.items()
        for name in sorted(set(names).difference(list_folder(os.path.join(folder, parent))))
    )
    return [path for path in absent if not _SPARE.search(path) and not os.path.lexists(os.path.join(folder, path))]


def _expected(folder: str) -> list[str]:
    """Lists the files that a download should hold.

    Where it has no list of ours, conda's packages and the wheels bring their own.
    """
    try:
        if Path(folder, _LIST).exists():
            return list(map(str, json.loads(Path(folder, _LIST).read_bytes())))
        paths = [str(path) for record in conda_records(folder) for path in record.get("files", ())]
        for record in Path(folder).glob("*.dist-info/RECORD"):
            paths += [row[0] for row in csv.reader(record.read_text("utf-8").splitlines()) if row]
    except (OSError, ValueError, TypeError, csv.Error):
        return []
    return [path.replace("\\", "/") for path in paths]


def conda_records(folder: str) -> Iterator[dict[str, Any]]:
    for path in sorted(Path(folder).glob("conda-meta/*.json")):
        try:
            yield dict(json.loads(path.read_bytes()))
        except (OSError, ValueError, TypeError):
            continue


def put_back(staged: str, folder: str) -> None:
    """Moves into `folder` only what it lacks, so running programs and the user's own edits are left alone."""
    files = files_in(staged)
    for path in files:
        if not os.path.lexists(target := os.path.join(folder, path)):
            os.makedirs(os.path.dirname(target), exist_ok=True)
            os.rename(os.path.join(staged, path), target)
    write_list(folder, files)
