"""Fetches in a process of its own, from a mirror that offers one small library through each source."""

import subprocess

import pytest

from tests.toolchain.mirror import fetch_command

FROM_CONDA = "fetch_components(['curand'], (12, 9), True)"
FROM_WHEELS = "fetch_components(['nccl'], (12, 9), True)"
FROM_ARCHIVES = "fetch_components(['nvjpeg'], (11, 7), True)"
EACH_SOURCE = pytest.mark.parametrize(
    "call", [FROM_CONDA, FROM_WHEELS, FROM_ARCHIVES], ids=["conda", "wheels", "archives"]
)
# For tests that fetch many times, since pip takes a second to start.
QUICK_SOURCES = pytest.mark.parametrize(
    "call",
    [FROM_CONDA, pytest.param(FROM_WHEELS, marks=pytest.mark.large), FROM_ARCHIVES],
    ids=["conda", "wheels", "archives"],
)


class Fetcher:
    """A user whose only server is the mirror."""

    def __init__(self, home, mirror):
        self.home, self.mirror = home, mirror
        self.variables = mirror.variables(home)
        self.store = home / ".local/share/nvccfix/fetched"
        mirror.conda("cuda-version", "12.9")
        self.offer()

    def offer(self, **options):
        self.mirror.conda("libcurand-dev", "10.3", {"targets/x/include/curand.h": "curand"}, **options)
        self.mirror.archive("libnvjpeg", "11.9", {"include/nvjpeg.h": "nvjpeg"}, release="11.7.1", **options)
        self.mirror.files.pop("/simple/nvidia-nccl-cu12/", None)
        self.mirror.wheel("nvidia-nccl-cu12", "2.0", {"nvidia/nccl/include/nccl.h": "nccl"}, **options)

    def start(self, *calls, before="", **streams):
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, **streams}
        command = fetch_command(*calls, before=before)
        return subprocess.Popen(
            command, cwd=self.home, env=self.variables, text=True, start_new_session=True, **streams
        )

    def fetch(self, *calls, status=0, before=""):
        process = self.start(*calls, before=before)
        said = process.communicate(timeout=120)[0]
        assert (process.returncode, "Traceback" in said) == (status, False), said
        return said

    def stored(self):
        return sorted(path.name for path in self.store.glob("*") if path.name not in ("lock", "conda-index"))
