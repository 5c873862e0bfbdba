"""A file under inspection, as it was read."""

import os
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from nvccfix._binaries.gpu_code import GpuCode
from nvccfix._binaries.kinds import Kind
from nvccfix._binaries.linked import Linked
from nvccfix._checks.library_names import cuda_component, cuda_major, is_torch_library
from nvccfix._checks.records import FileFinding

if TYPE_CHECKING:
    from nvccfix._checks.packages import PythonPackage


@dataclass(frozen=True, eq=False)
class Subject:
    """A file under inspection, as it was read.

    `shown` is its path for the user, and `path` the one to open. `linked` is None for an object or archive.
    """

    path: str
    shown: str
    kind: Kind
    linked: Linked | None = None
    code: GpuCode = field(default_factory=GpuCode)
    package: "PythonPackage | None" = None

    @property
    def name(self) -> str:
        return os.path.basename(self.path)

    @property
    def package_name(self) -> str:
        return self.package.name if self.package else ""

    @property
    def needed(self) -> tuple[str, ...]:
        return self.linked.needed if self.linked else ()

    @property
    def uses_torch(self) -> bool:
        return any(map(is_torch_library, self.needed))

    @property
    def uses_cuda(self) -> bool:
        links = any(cuda_component(name) or (is_torch_library(name) and "cuda" in name) for name in self.needed)
        return links or self.code.size > 0

    @property
    def cuda(self) -> tuple[int, ...]:
        """Gives the release that it was built for. It may hold only the major version, or nothing."""
        major, release = cuda_major(self.needed), self.code.release
        return release if release and major in (None, release[0]) else (major,) if major else ()

    def finding(self, rule: str, message: str, advice: str, **facts: Any) -> FileFinding:
        return FileFinding(rule, message, advice, self.shown, cuda=self.cuda, package=self.package_name, **facts)
