"""Runs the tests, after fetching what they need. `--large` adds the large ones; other arguments go to pytest."""

import compileall
import shutil
import subprocess
import sys

from tools import toolbox


def _has_cuda_13_0() -> bool:
    nvcc = shutil.which("nvcc")
    return bool(
        nvcc and b"release 13.0" in subprocess.run([nvcc, "--version"], capture_output=True, check=False).stdout
    )


def _fetch_for_large_tests() -> None:
    toolbox.cuobjdump()
    toolbox.fetch_cmake_release("oldest")
    if shutil.which("micromamba"):
        toolbox.conda(toolbox.CONDA_TOOLKIT, "cuda-nvcc=12.9", "cuda-cudart-dev=12.9")
        toolbox.conda(toolbox.CONDA_TOOLS, "sccache", "actionlint")


def main() -> int:
    toolbox.enter_venv("tools.test", "[test]")
    toolbox.ensure_cmake()
    toolbox.fetch_wheel_toolkit()
    toolbox.fetch_cmake_release("newest")
    if not _has_cuda_13_0():  # the tests expect its architectures and messages
        toolbox.use_wheel_toolkit()
    compileall.compile_dir(toolbox.ROOT / "wrapper", quiet=1)  # under PYTHONDONTWRITEBYTECODE, each call would do it
    words = [sys.executable, "-m", "pytest", "--numprocesses=auto", "--maxprocesses=8", "--dist=loadgroup"]
    if "--large" in sys.argv:
        _fetch_for_large_tests()
    else:
        words += ["-m", "not large"]
    words += [word for word in sys.argv[1:] if word != "--large"]
    return subprocess.run(words, cwd=toolbox.ROOT, check=False).returncode


if __name__ == "__main__":
    sys.exit(main())
