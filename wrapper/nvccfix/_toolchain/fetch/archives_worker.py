"""Unpacks the first choice of `request.json` that a manifest offers, and names it in `result.json`."""

import json
import os
import posixpath
import re
import shutil
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import pooch

from nvccfix._toolchain.fetch.errors import NOT_OFFERED, REFUSED, WRONG_HASH
from nvccfix._toolchain.fetch.pins import PinnedPackage
from nvccfix._toolchain.fetch.unpack import BadArchive, unpack

_UPDATES = range(5, -1, -1)  # no server lists its manifests, so each possible update of a release is asked for
_LATER_NAMES = {"cuda_cccl": "cccl"}
_PLACES = {"visual_studio_integration": "extras"}  # as NVIDIA's installer has it
_PLAIN_PATH = re.compile(r"(?:\w[\w.+-]*/)*\w[\w.+-]*", re.ASCII)
_SILENCE_SECONDS = 180
_CHUNK_BYTES = 1 << 16


class _Archive(NamedTuple):
    package: PinnedPackage
    path: str
    size: int


class _Progress:
    """Counts bytes for the parent process, through the methods that pooch calls on a progress bar."""

    def __init__(self, file: str, size: int) -> None:
        self._file, self._size, self._done, self._before = Path(file), size, 0, 0
        self.total = 0

    def update(self, count: int) -> None:
        self._done += count
        self._file.write_text(f"{min(self._done, self._size)} {self._size}")

    def reset(self) -> None:
        self._done = self._before

    def close(self) -> None:
        self._before = self._done


def _retrieve(request: dict[str, Any], path: str, sha256: str | None, progress: _Progress | None = None) -> str:
    if os.path.isabs(request["address"]):
        downloader: Any = lambda source, target, _: shutil.copyfile(source, target)  # noqa: E731
    else:
        options = {"timeout": _SILENCE_SECONDS, "verify": request["verify"]}
        downloader = pooch.HTTPDownloader(progressbar=progress, chunk_size=_CHUNK_BYTES, **options)
    address, name = f"{request['address']}/{path}", posixpath.basename(path)
    return str(pooch.retrieve(address, sha256 and f"sha256:{sha256}", name, "downloads", downloader=downloader))


def _manifests(request: dict[str, Any], major: int, minor: int) -> Iterator[Any]:
    for update in _UPDATES:
        name = f"redistrib_{major}.{minor}.{update}.json"
        try:
            yield json.loads(Path(_retrieve(request, name, None)).read_bytes())
        except ValueError as error:
            raise OSError(f"{name} cannot be read ({error})") from None
        except OSError as error:
            status = getattr(getattr(error, "response", None), "status_code", None)
            if status != 404 and not isinstance(error, FileNotFoundError):
                raise


def _archive(manifest: Any, name: str, platforms: list[str]) -> _Archive | None:
    """Finds one in a manifest. None if that has none for this platform."""
    try:
        entry = manifest.get(name) or manifest.get(_LATER_NAMES.get(name)) or {}
        if not (file := next(filter(None, map(entry.get, platforms)), None)):
            return None
        if _PLAIN_PATH.fullmatch(file["relative_path"]) and re.fullmatch("[0-9a-f]{64}", file["sha256"]):
            package = PinnedPackage(name, str(entry["version"]), (file["sha256"],))
            return _Archive(package, file["relative_path"], int(file["size"]))
    except (AttributeError, LookupError, TypeError, ValueError):
        pass
    raise OSError(f"the manifest gives no proper path and hash for {name}")


def _choose(request: dict[str, Any]) -> tuple[int, list[_Archive]]:
    for number, choice in enumerate(request["choices"]):
        pinned = [PinnedPackage(*each) for each in choice["exact"]]
        for manifest in _manifests(request, *choice["cuda"]):
            found = (_archive(manifest, name, request["platforms"]) for name in choice["names"])
            archives = sorted(filter(None, found))
            packages = [archive.package for archive in archives]
            if len(archives) < len(choice["names"]):
                continue
            if pinned and [each[:2] for each in pinned] != [each[:2] for each in packages]:
                continue
            if not all(map(PinnedPackage.is_met_by, pinned, packages)):
                sys.exit(WRONG_HASH)
            return number, archives
    sys.exit(NOT_OFFERED)


def _placed(name: str, files: str, member: str) -> str:
    """Drops the one folder that all members lie in, and keeps each archive's licence under a name of its own."""
    path = member.partition("/")[2]
    if path.startswith("LICENSE") and "/" not in path:
        return f"{path}-{name}"
    return posixpath.join(_PLACES.get(name, ""), path) if path and re.search(files, path) else ""


def _deliver(request: dict[str, Any]) -> None:
    number, archives = _choose(request)
    progress = _Progress(request["progress"], sum(archive.size for archive in archives))
    for package, path, _ in archives:
        file = _retrieve(request, path, package.hashes[0], progress)
        unpack(file, request["folder"], partial(_placed, package.name, request["choices"][number]["files"]))
        os.remove(file)
    Path("result.json").write_text(json.dumps({"choice": number, "packages": [each.package for each in archives]}))


def main() -> None:
    pooch.get_logger().setLevel("WARNING")
    try:
        _deliver(json.loads(Path("request.json").read_text()))
    except BadArchive as error:
        sys.exit(f"{REFUSED}{error}")
    except (OSError, ValueError) as error:  # a wrong hash, and all that requests raises
        sys.exit(" ".join(str(error).split()))


if __name__ == "__main__":
    main()
