"""A toolkit that is not on this machine."""

from nvccfix._base.releases import RELEASES, Version
from nvccfix._toolchain.toolkit import CudaToolkit


class ReleasedToolkit(CudaToolkit):
    """A toolkit known only by its version."""

    def __init__(self, version: Version | None) -> None:
        self._version = version
        self._release = RELEASES.get(version or (0, 0))

    def version(self) -> Version | None:
        return self._version

    def architectures(self) -> list[str]:
        return sorted(self._release.architectures) if self._release else []

    def msvc_range(self) -> tuple[int, int] | None:
        return self._release.msvc if self._release else None

    def needs_conforming_preprocessor(self) -> bool:
        return (self._version or (0, 0)) >= (13, 2)
