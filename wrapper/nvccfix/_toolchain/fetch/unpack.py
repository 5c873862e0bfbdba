"""Unpacks a tar or zip archive so that nothing in it reaches outside its folder.

tarfile's own filter is missing from Debian 12's Python, and zipfile drops the modes of programs.
"""

import lzma
import os
import posixpath
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import IO

# Gives the place in the folder for a member's name, or an empty one to leave it out.
Placing = Callable[[str], str]


class BadArchive(ValueError):
    """An archive is damaged or unsafe."""


def unpack(archive: str, folder: str, placing: Placing = str) -> None:
    """Adds its members to `folder`, which may hold those of other archives."""
    Path(folder).mkdir(exist_ok=True)
    root = Path(folder).resolve()
    try:
        (_unpack_zip if archive.endswith((".zip", ".whl")) else _unpack_tar)(archive, root, placing)
    except (BadArchive, tarfile.TarError, zipfile.BadZipFile, lzma.LZMAError, zlib.error, EOFError) as error:
        raise BadArchive(f"{os.path.basename(archive)} is damaged or unsafe: {error}") from None


def _unpack_zip(archive: str, root: Path, placing: Placing) -> None:
    with zipfile.ZipFile(archive) as members:
        for member in members.infolist():
            if not member.is_dir() and (path := _place(root, member.filename, placing)):
                _write(members.open(member), path, member.external_attr >> 16)


def _unpack_tar(archive: str, root: Path, placing: Placing) -> None:
    links = []
    with tarfile.open(archive) as members:
        for member in members:
            if member.isdir() or not (path := _place(root, member.name, placing)):
                continue
            if member.issym():
                path.unlink(missing_ok=True)
                path.symlink_to(member.linkname)
                links.append(path)
            elif member.islnk() and (first := _place(root, member.linkname, placing)) and _is_file(first):
                path.unlink(missing_ok=True)
                os.link(first, path)
            elif member.isfile() and (content := members.extractfile(member)):
                _write(content, path, member.mode)
            else:
                raise BadArchive(f"{member.name} is no plain file")
    for link in filter(Path.is_symlink, links):  # only now, since a later link can change where one leads
        if os.path.isabs(os.readlink(link)) or not _is_inside(link, root):
            raise BadArchive(f"the link {link.relative_to(root)} leads out of it")


def _place(root: Path, name: str, placing: Placing) -> Path | None:
    if name.startswith("/") or ".." in name.split("/") or "\\" in name or ":" in name:
        raise BadArchive(f"{name} leads out of it")
    if not (placed := placing(posixpath.normpath(name))):
        return None
    path = root / placed
    if not _is_inside(path.parent, root):
        raise BadArchive(f"{name} leads out of it")
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def _is_inside(path: Path, root: Path) -> bool:
    return Path(os.path.realpath(path)).is_relative_to(root)


def _is_file(path: Path) -> bool:
    return path.is_file() and not path.is_symlink()


def _write(content: IO[bytes], path: Path, mode: int) -> None:
    path.unlink(missing_ok=True)
    plain_mode = 0o777 if mode & 0o100 else 0o666
    with content, open(path, "xb", opener=lambda name, flags: os.open(name, flags, plain_mode)) as file:
        shutil.copyfileobj(content, file)
