"""Runs the tests, after fetching what they need. `--large` adds the large ones; other arguments go to pytest."""

import shutil
import subprocess
import sys

from tools import toolbox


def _has_cuda_13_0() -> bool:
    nvcc = shutil.which("nvcc")
    return bool(
        nvcc and b"release 13.0" in subprocess.run([nvcc, "--version"], capture_output=True, check=False).stdout
    )


def main() -> int:
    toolbox.enter_venv("tools.test", "[test]")
    toolbox.ensure_cmake()
    toolbox.fetch_wheel_toolkit()
    toolbox.cuobjdump()
    if not _has_cuda_13_0():  # the tests expect its architectures and messages
        toolbox.use_wheel_toolkit()
    for name in toolbox.CMAKE_RELEASES:
        toolbox.fetch_cmake_release(name)
    if shutil.which("micromamba"):
        toolbox.conda(toolbox.CONDA_TOOLKIT, "cuda-nvcc=12.9", "cuda-cudart-dev=12.9")
        toolbox.conda(toolbox.CONDA_TOOLS, "sccache", "actionlint")
    words = [sys.executable, "-m", "pytest", "--numprocesses=auto", "--maxprocesses=8", "--dist=loadgroup"]
    words += (
        [word for word in sys.argv[1:] if word != "--large"]
        if "--large" in sys.argv
        else ["-m", "not large", *sys.argv[1:]]
    )
    return subprocess.run(words, cwd=toolbox.ROOT, check=False).returncode


if __name__ == "__main__":
    sys.exit(main())
