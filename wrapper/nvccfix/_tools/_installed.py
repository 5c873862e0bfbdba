"""Finds what an installer has just put into an environment or a folder."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path


def installed_binaries(folders: Sequence[str], since: int, named: Sequence[str]) -> Iterator[str]:
    """Yields the binaries of each package that was asked for by name, or that was built here since a time.

    What only came along as a wheel, such as PyTorch, is left to `doctor`.
    """
    wanted = {_key(found[0]) for word in named if (found := re.match(r"[\w.-]+", word))}
    for info in (path for folder in folders for path in Path(folder).glob("*.dist-info")):
        name = info.name.partition("-")[0]
        if _key(name) in wanted or (info.stat().st_mtime_ns >= since and _is_built_here(info)):
            from nvccfix._checks.packages import installed_package

            package = installed_package(name, [os.fspath(info.parent)])
            yield from package.binaries if package else ()


def _is_built_here(info: Path) -> bool:
    """Tells by the wheel's tag, which an index would refuse, or by an origin other than an index."""
    wheel = info / "WHEEL"
    return (info / "direct_url.json").exists() or (wheel.is_file() and b"-linux_" in wheel.read_bytes())


def _key(name: str) -> str:
    return re.sub(r"[-_.]+", "_", name).lower()
