"""What a CUDA toolkit accepts."""

from __future__ import annotations

import os

from nvccfix._base.files import read_regular_file
from nvccfix._base.programs import list_folder, script_words, which
from nvccfix._toolchain.cache import remember

_FIRST_RELEASE_WITH = {"c++17": (11, 0), "c++20": (12, 0)}


class CudaToolkit:
    """A toolkit of which nothing is known. Each answer is then empty or None, and the rules hold back."""

    nvcc = ""
    root: str | None = None

    def version(self) -> tuple[int, int] | None:
        return None

    def architectures(self) -> list[str]:
        """Lists the architectures that it builds for, such as `75` and `90a`."""
        return []

    def refusal(self, *words: str) -> str | None:
        """Gives what nvcc says against these options; empty if it accepts them."""
        return None

    def surely_has_standard(self, name: str) -> bool:
        """Tells whether it takes a C++ standard, going by its version alone.

        For any other `-std`, ask for the `refusal`.
        """
        if first := _FIRST_RELEASE_WITH.get(name):
            return (self.version() or first) >= first
        return name in ("c++03", "c++11", "c++14")

    def msvc_range(self) -> tuple[int, int] | None:
        """Gives the lowest and highest `_MSC_VER` that pass NVIDIA's gate."""
        return None

    def needs_conforming_preprocessor(self) -> bool:
        return False

    def __str__(self) -> str:
        version = self.version()
        return f"CUDA {version[0]}.{version[1]}" if version else "this toolkit"


class InstalledToolkit(CudaToolkit):
    """A toolkit on this machine, whose nvcc and headers can be asked.

    `root` is None for a program that only goes by nvcc's name.
    """

    def __init__(self, nvcc: str) -> None:
        self.nvcc = nvcc
        self.binary = _nvidia_binary(nvcc) or nvcc
        if has_profile(self.binary):
            self.root = os.path.dirname(os.path.dirname(self.binary))

    @staticmethod
    def find(name: str) -> InstalledToolkit | None:
        nvcc = which(name)
        return InstalledToolkit(nvcc) if nvcc else None

    def header(self, *parts: str) -> str:
        """Finds where a header is, in NVIDIA's layout or conda's; empty if absent."""
        if self.root:
            targets = os.path.join(self.root, "targets")
            for base in (self.root, *(os.path.join(targets, name) for name in list_folder(targets))):
                if os.path.exists(path := os.path.join(base, "include", *parts)):
                    return path
        return ""

    # Only a cold cache imports the questions.

    def version(self) -> tuple[int, int] | None:
        def ask() -> tuple[int, int] | None:
            from nvccfix._toolchain.questions import version

            return version(self.nvcc)

        return remember(("version", self.nvcc), (self.nvcc, self.binary), ask)

    def architectures(self) -> list[str]:
        def ask() -> list[str] | None:
            from nvccfix._toolchain.questions import architectures

            return architectures(self.nvcc)

        return remember(("architectures", self.nvcc), (self.nvcc, self.binary), ask) or []

    def refusal(self, *words: str) -> str | None:
        def ask() -> str | None:
            from nvccfix._toolchain.questions import refusal

            return refusal(self.nvcc, *words)

        return remember(("refusal", self.nvcc, words), (self.nvcc, self.binary), ask)

    def msvc_range(self) -> tuple[int, int] | None:
        header = self.header("crt", "host_config.h") or self.header("host_config.h")

        def ask() -> tuple[int, int] | None:
            from nvccfix._toolchain.questions import msvc_range

            return msvc_range(header)

        return remember(("MSVC range", header), (header,), ask)

    def needs_conforming_preprocessor(self) -> bool:
        header = self.header("cccl", "cuda", "std", "__cccl", "preprocessor.h")
        return bool(header) and b"traditional preprocessor" in (read_regular_file(header, 1 << 20) or b"")


def has_profile(nvcc: str) -> bool:
    return os.access(os.path.join(os.path.dirname(nvcc), "nvcc.profile"), os.F_OK)


def _nvidia_binary(nvcc: str) -> str | None:
    """NVIDIA's binary, which has nvcc.profile beside it. Distributions put a link or a short script on PATH."""
    if has_profile(nvcc):
        return nvcc
    if has_profile(target := os.path.realpath(nvcc)):
        return target
    named = (word for word in script_words(nvcc) if word.startswith("/") and word.endswith("/nvcc"))
    return next(filter(has_profile, named), None)
