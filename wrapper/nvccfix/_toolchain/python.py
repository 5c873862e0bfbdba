"""What the build's Python holds. That is often not the Python that runs nvccfix."""

import os
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from nvccfix._base.releases import Version
from nvccfix._toolchain.probe import probe

_MARK = "folder "


@dataclass
class Torch:
    """An installed PyTorch. `cuda` is None for a build without CUDA."""

    folder: str
    version: str
    cuda: Version | None

    def configuration(self) -> str:
        """Reads the header that holds the flags which its own kernels were built with."""
        config = Path(self.folder, "include", "ATen", "cuda", "CUDAConfig.h")
        return config.read_text("utf-8", "replace") if config.is_file() else ""

    def architectures(self) -> list[str]:
        """Lists the GPUs that its own kernels were built for, such as `86`."""
        return list(dict.fromkeys(re.findall(r"code=sm_(\d+)", self.configuration())))


def import_folders(python: str) -> list[str]:
    """Gives a Python's `sys.path`; empty for no Python."""
    return list(_ask_folders(python, os.environ.get("PYTHONPATH", ""))) if python else []


def forget_import_folders() -> None:
    """Has each Python asked for its `sys.path` again.

    An installer may have made the environment, or the user's folder of packages.
    """
    _ask_folders.cache_clear()


@cache
def _ask_folders(python: str, search_path: str) -> list[str]:
    """Asks a Python for its `sys.path`. `search_path` is only part of the cache's key."""
    reply = probe(
        [python, "-X", "utf8", "-c", f"import sys\nfor p in sys.path: print({_MARK!r} + p)"], encoding="utf-8"
    )
    lines = reply.output.splitlines() if reply else []
    return list(filter(os.path.isabs, (line.removeprefix(_MARK) for line in lines if line.startswith(_MARK))))


def installed_torch(python: str) -> Torch | None:
    """Finds a Python's PyTorch. It is read from its files, since importing it takes seconds."""
    for folder in import_folders(python):
        if (path := Path(folder, "torch", "version.py")).is_file():
            text = path.read_text("utf-8", "replace")
            version = re.search(r"(?m)^__version__\b[^=]*= ['\"]([^'\"]+)", text)
            cuda = re.search(r"(?m)^cuda\b[^=]*= ['\"](\d+)\.(\d+)", text)
            return Torch(
                str(path.parent), version[1] if version else "", (int(cuda[1]), int(cuda[2])) if cuda else None
            )
    return None


def package_folder(module: str, python: str) -> str | None:
    """Finds the folder of a package."""
    return next(filter(os.path.isdir, (os.path.join(folder, module) for folder in import_folders(python))), None)


def cmake_package(name: str, python: str) -> Path | None:
    """Finds the file that CMake's `find_package(NAME)` wants, among a Python's packages."""
    candidates = (
        Path(site, name.lower(), folder, file)
        for site in (import_folders(python) if name.isidentifier() else ())
        for folder in (f"share/cmake/{name}", f"lib/cmake/{name}", "cmake")
        for file in (f"{name}Config.cmake", f"{name.lower()}-config.cmake")
    )
    return next(filter(Path.is_file, candidates), None)
