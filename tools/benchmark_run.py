"""Measures what `run` adds to healthy builds, on Linux.

Each round builds with and without it at the same time on one core, so that a shared machine's drift hits both alike.
"""

import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from tools import toolbox

_KERNEL = """\
#include <cstdio>
#include <vector>
__global__ void scale{0}(float *values, int count) {{ if (threadIdx.x < count) values[threadIdx.x] *= {0}; }}
void launch{0}(std::vector<float> &values) {{ scale{0}<<<1, 256>>>(values.data(), values.size()); puts("done"); }}
"""
# name: the number of files, their ending, their text, the compiler
_BUILDS = {
    "20 small CUDA files": (20, "cu", _KERNEL, "nvcc"),
    "500 tiny C files": (500, "c", "int function{0}(void) {{ return {0}; }}\n", "cc"),
}
_ROUNDS = 3


def _processor_seconds(builds: dict[Path, list[str]]) -> list[float]:
    """Runs each folder's command, all at once, and gives the time that each has used with its children."""
    started = [
        subprocess.Popen(words, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.STDOUT)
        for folder, words in builds.items()
    ]
    endings = [os.wait4(process.pid, 0) for process in started]
    if any(status for _, status, _ in endings):
        sys.exit("a build has failed")
    return [usage.ru_utime + usage.ru_stime for _, _, usage in endings]


def _write_project(folder: Path, count: int, ending: str, text: str, compiler: str) -> None:
    folder.mkdir()
    for number in range(count):
        (folder / f"f{number}.{ending}").write_text(text.format(number))
    objects = " ".join(f"f{number}.o" for number in range(count))
    (folder / "Makefile").write_text(f"all: {objects}\n%.o: %.{ending}\n\t{compiler} -c $< -o $@\n")


def main() -> None:
    toolbox.enter_venv("tools.benchmark_run")
    with tempfile.TemporaryDirectory() as scratch:
        toolbox.run(sys.executable, "-m", "venv", "--without-pip", f"{scratch}/env")
        toolbox.pip("--python", f"{scratch}/env/bin/python", "install", toolbox.ROOT)
        os.environ.update(XDG_CACHE_HOME=scratch, XDG_DATA_HOME=scratch)
        plain = ["make", "--always-make"]
        watched = [f"{scratch}/env/bin/nvccfix", "run", "--", *plain]
        print("| Build, one job | Seconds | Under `run` |\n|---|--:|--:|")
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
        for name, (count, ending, text, compiler) in _BUILDS.items():
            builds = {Path(scratch, f"plain-{ending}"): plain, Path(scratch, f"run-{ending}"): watched}
            for folder in builds:
                _write_project(folder, count, ending, text, compiler)
            _processor_seconds({folder: [*words, "f0.o"] for folder, words in builds.items()})  # warms the cache
            rounds = [_processor_seconds(builds) for _ in range(_ROUNDS)]
            alone = [seconds for seconds, _ in rounds]
            ratios = [under_run / seconds for seconds, under_run in rounds]
            print(f"| {name} | {statistics.median(alone):.1f} | {statistics.median(ratios) - 1:+.1%} |", flush=True)


if __name__ == "__main__":
    main()
