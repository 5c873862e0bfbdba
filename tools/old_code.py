"""Builds small programs with a real old CUDA and with the compatibility headers, and compares what they print.

    python -m tools.old_code [--mock] [FILE...]

A program's first line names the releases to compare with, 11.8 or 12.9, and `OLD` is then defined as 11 or 12. With no
file, those in tests/cures/old_code/programs are taken. `--mock` needs no GPU: it links a stand-in for the runtime,
under which no kernel runs. The exit status is 0 if all agree, 1 if one differs or fails, and 2 if nothing could run.
"""

import argparse
import difflib
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tools import toolbox

OLD_CODE = toolbox.ROOT / "tests/cures/old_code"
_SECONDS = 600
# A GPU's driver compiles this PTX itself, and keeps the threads of a warp in step as they were.
_BEFORE_VOLTA = ("-gencode", "arch=compute_60,code=compute_60", "-w")


class Failure(Exception):
    """A program did not build or did not run."""


@dataclass(frozen=True)
class Cuda:
    """One way to build: the words that start nvcc, and the folder with its headers and runtime."""

    name: str
    nvcc: tuple[str | Path, ...]
    root: Path

    def mock(self, folder: Path) -> list[Path]:
        """Compiles the stand-in for the runtime, once in `folder`, and gives its objects."""
        objects = {source: folder / f"{source.stem}-{self.name}.o" for source in sorted(OLD_CODE.glob("mock/*.cpp"))}
        for source, made in objects.items():
            if not made.exists():
                _run(["g++", "-std=c++17", "-w", "-fPIC", "-c", f"-I{self.root}/include", source, "-o", made], folder)
        return list(objects.values())

    def build(self, source: Path, folder: Path, *options: str | Path) -> Path:
        """Builds a program in `folder`, and gives its path. Its PTX is kept beside it."""
        folder.mkdir(parents=True)
        library = next(self.root.glob("lib*/libcudart.so.*"))
        runtime = ("-cudart", "none", "-Xlinker", library, "-Xlinker", f"-rpath={library.parent}")
        _run([*self.nvcc, "--keep", source, *options, *runtime, "-o", "program"], folder)
        return folder / "program"


def real(release: str) -> Cuda:
    """Gives the way to build with a real old release, which is fetched if need be."""
    if release == "11.8":
        root = toolbox.cuda_11() / "toolkit"
        return Cuda(release, (root / "bin/nvcc", "-ccbin", "g++-11", *_BEFORE_VOLTA), root)
    toolbox.conda(toolbox.CONDA_TOOLKIT, "cuda-nvcc=12.9", "cuda-cudart-dev=12.9")
    root = next(toolbox.CONDA_TOOLKIT.glob("targets/*"))
    return Cuda(release, (toolbox.CONDA_TOOLKIT / "bin/nvcc", *_BEFORE_VOLTA), root)


def with_headers(gpu: int = 75) -> Cuda:
    """Gives the way to build with the compatibility headers: the nvcc on PATH, behind nvccfix."""
    from nvccfix._toolchain.toolkit import InstalledToolkit

    toolkit = InstalledToolkit.find("nvcc")
    if not toolkit or not (header := toolkit.header("cuda_runtime.h")):
        raise Failure("there is no nvcc on PATH")
    nvcc = (toolbox.SCRIPTS / "nvccfix", "--enable", "removed-cuda-api", "nvcc", f"-arch=sm_{gpu}")
    return Cuda("headers", nvcc, Path(header).parent.parent)


def releases_of(source: Path) -> list[str]:
    return re.findall(r"11\.8|12\.9", source.read_text("latin-1").partition("\n")[0]) or ["11.8"]


def build_both(source: Path, release: str, new: Cuda, folder: Path, mocks: Path | None, *options: str) -> list[Path]:
    """Builds a source with the old release and with `new`, and gives the two programs.

    `mocks` is a folder for the stand-ins, if they are to be linked.
    """
    words = (f"-DOLD={release[:2]}", *options)
    return [
        cuda.build(source, folder / cuda.name, *words, *(cuda.mock(mocks) if mocks else ()))
        for cuda in (real(release), new)
    ]


def output_of(program: Path) -> list[str]:
    """Runs a program and gives its lines, less the mock's note of each wait for the GPU: the headers wait more."""
    return [line for line in _run([program], program.parent).splitlines() if line != "synchronize"]


def _run(words: Sequence[str | Path], folder: Path) -> str:
    try:
        done = subprocess.run(words, cwd=folder, capture_output=True, errors="replace", timeout=_SECONDS, check=False)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Failure(str(error)) from error
    if done.returncode:
        raise Failure(
            f"{Path(words[0]).name} in {folder.name} ended with {done.returncode}:\n{done.stdout}{done.stderr}"
        )
    return done.stdout


def _verdict(programs: list[Path], release: str) -> str:
    """Runs both programs and words their agreement. Raises a Failure unless they agree."""
    old, new = map(output_of, programs)
    if old != new:
        raise Failure("differs:\n" + "\n".join(difflib.unified_diff(old, new, release, "headers", lineterm="")))
    if not old:
        raise Failure("prints nothing")
    return f"the same {len(old)} lines"


def compare(sources: Sequence[Path], gpus: Sequence[int], is_mocked: bool) -> int:
    """Prints a verdict for each program and release, and returns the exit status."""
    can_run, has_failed = bool(gpus) or is_mocked, False
    with tempfile.TemporaryDirectory() as scratch:
        for source, release in [(each, release) for each in sources for release in releases_of(each)]:
            folder = Path(scratch, "build")
            try:
                mocks = Path(scratch) if is_mocked else None
                programs = build_both(source.resolve(), release, with_headers(*gpus[:1]), folder, mocks)
                verdict = _verdict(programs, release) if can_run else "both build"
            except Failure as failure:
                verdict, has_failed = str(failure), True
            print(f"{source.name}, CUDA {release}: {verdict}", flush=True)
            shutil.rmtree(folder, ignore_errors=True)
    if not can_run:
        print("There is no GPU, so nothing has run.")
    elif is_mocked:
        print("This was the mock, so no kernel has run.")
    return 1 if has_failed else 0 if can_run else 2


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--mock", action="store_true")
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE")
    options = parser.parse_args()
    toolbox.enter_venv("tools.old_code")
    from nvccfix._toolchain.gpus import local_gpus

    if missing := [path for path in options.files if not path.is_file()]:
        parser.error(f"there is no file {missing[0]}")
    if not shutil.which("g++-11"):
        parser.error("CUDA 11.8 needs g++-11: `apt install g++-11`")
    return compare(options.files or sorted(OLD_CODE.glob("programs/*.cu")), local_gpus(), options.mock)


if __name__ == "__main__":
    sys.exit(main())
