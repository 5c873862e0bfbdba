"""Facts about a machine. Rules get them through a Toolchain, so that a rule can run for a machine that is not here."""

from __future__ import annotations

import os

from nvccfix._base.files import UTF8_BOM, read_regular_file
from nvccfix._base.programs import WINDOWS, which
from nvccfix._toolchain.cache import remember
from nvccfix._toolchain.toolkit import CudaToolkit, InstalledToolkit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nvccfix._toolchain.msvc import Toolset

_SOURCE_BYTES = 1 << 20


class Toolchain:
    """A machine known only by its log. Nothing is read and nothing is run."""

    is_local = False

    def __init__(self, cuda_version: tuple[int, int] | None = None) -> None:
        self._cuda_version = cuda_version
        self._seen: dict[str, dict[str, bool]] = {}

    def exists(self, path: str) -> bool:
        return False

    def folders_with(self, name: str, folders: list[str]) -> list[str]:
        """Picks the folders that hold `name`, and remembers what it has seen.

        Rules ask this in every round, and a command may have thousands of include folders.
        """
        seen = self._seen.setdefault(name, {})
        seen.update({folder: self.exists(f"{folder}/{name}") for folder in folders if folder not in seen})
        return [folder for folder in folders if seen[folder]]

    def read(self, path: str) -> bytes | None:
        """Reads the start of a source file without its byte order mark, or None if it cannot be read."""
        return None

    def read_options_file(self, path: str, limit: int) -> bytes | None:
        """Reads an options file. None where nvcc may be able to read what nvccfix cannot."""
        return None

    def toolkit(self, nvcc: str) -> CudaToolkit:
        from nvccfix._base.releases import version_in_path
        from nvccfix._toolchain.released import ReleasedToolkit

        return ReleasedToolkit(self._cuda_version or version_in_path(nvcc))

    def gpus(self) -> list[int]:
        """Lists the GPUs' compute capabilities, such as 86."""
        return []

    def driver_cuda(self) -> tuple[int, int] | None:
        """Gives the newest CUDA whose PTX the driver reads."""
        return None

    def toolsets(self) -> list[Toolset]:
        """Lists every MSVC toolset with an x64 compiler, newest first."""
        return []

    def first_cl(self, path_variable: str) -> str:
        """Finds the first cl.exe on PATH, as PATH spells it."""
        return ""

    def long_name(self, path: str) -> str:
        """Resolves an 8.3 name."""
        return path

    def oldest_cuda(self, toolset: Toolset) -> tuple[int, int]:
        """Reads the floor that the toolset's STL sets."""
        return 0, 0

    def x64_environment(self, toolset: Toolset) -> dict[str, str] | str:
        """Gives what the toolset's vcvars changes, or the reason that it fails."""
        return {}


class ForeignToolchain(Toolchain):
    """Another platform's machine. Its files may have been copied here, but its programs cannot run."""

    def exists(self, path: str) -> bool:
        try:
            return os.access(path, os.F_OK)
        except ValueError:  # pasted text that no file name can hold
            return False

    def read(self, path: str) -> bytes | None:
        try:
            content = read_regular_file(path, _SOURCE_BYTES)
        except (OSError, ValueError):
            return None
        return content and content.removeprefix(UTF8_BOM)

    def read_options_file(self, path: str, limit: int) -> bytes | None:
        return read_regular_file(path, limit) if self.exists(path) else None


class LocalToolchain(ForeignToolchain):
    """This machine. Each fact is found on first use, and the costly ones are cached on disk."""

    is_local = True

    def __init__(self) -> None:
        super().__init__()
        self._toolkits: dict[str, CudaToolkit] = {}

    def read_options_file(self, path: str, limit: int) -> bytes | None:
        return read_regular_file(path, limit)

    def toolkit(self, nvcc: str) -> CudaToolkit:
        if nvcc not in self._toolkits:
            self._toolkits[nvcc] = InstalledToolkit.find(nvcc) or super().toolkit(nvcc)
        return self._toolkits[nvcc]

    def gpus(self) -> list[int]:
        from nvccfix._toolchain.gpus import local_gpus

        return local_gpus()

    def driver_cuda(self) -> tuple[int, int] | None:
        from nvccfix._toolchain.gpus import remembered_driver

        driver = remembered_driver()
        return driver.cuda if driver else None

    def toolsets(self) -> list[Toolset]:
        from nvccfix._toolchain.visual_studio import installed_toolsets

        return installed_toolsets()

    def first_cl(self, path_variable: str) -> str:
        return (WINDOWS and which("cl.exe", path_variable)) or ""

    def long_name(self, path: str) -> str:
        return os.path.realpath(path) if WINDOWS and ("~" in path or ".." in path) else path

    def oldest_cuda(self, toolset: Toolset) -> tuple[int, int]:
        def ask() -> tuple[int, int]:
            from nvccfix._toolchain.questions import oldest_cuda_for_stl

            return oldest_cuda_for_stl(toolset.yvals_core)

        return remember(("STL floor", toolset.yvals_core), (toolset.yvals_core,), ask)

    def x64_environment(self, toolset: Toolset) -> dict[str, str] | str:
        from nvccfix._toolchain.vcvars import x64_environment

        return x64_environment(toolset)
