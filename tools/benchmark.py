"""Measures what nvccfix adds to a compile. Every row is timed in turn in each round, so compare the ratios."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tools import toolbox

_ROUNDS = 200
_ROUNDS_PER_COMPILE = 4
_BASELINE = "python -c pass"

# Does nothing for the timed command, and is the real nvcc for nvccfix's probes, so every rule does its usual work.
_IDLE_NVCC = """
#include <string.h>
#include <unistd.h>
int main(int argc, char **argv) { return strcmp(argv[argc - 1], "k.o") ? execvp("nvcc", argv) : 0; }
"""
# A child's peak memory starts at its parent's, so a small Python starts it.
_PEAK = "import os, sys; print(os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)[2].ru_maxrss)"


def _command(length: int, separator: str = "/") -> list[str]:
    """Makes an nvcc command of `length` words as CMake writes one, filled up with defines and includes."""
    fixed = "-forward-unknown-to-host-compiler -O3 -std=c++17 -Xcompiler=-fPIC,-Wall --extended-lambda -MD -MT k.o"
    fixed += " --generate-code=arch=compute_86,code=[compute_86,sm_86] -MF k.d -x cu -c k.cu -o k.o"
    filler = (
        f"-DFEATURE_{n}=1" if n % 2 else f"-I/opt/project/library{n}{separator if n % 20 == 0 else '/'}include"
        for n in range(length - len(fixed.split()))
    )
    return [*filler, *fixed.split()]


def _set_up(folder: Path) -> dict[str, list[str]]:
    toolbox.run(sys.executable, "-m", "venv", "--without-pip", folder / "env")
    python, nvccfix, nvcc = (str(folder / name) for name in ("env/bin/python", "env/bin/nvccfix", "idle/bin/nvcc"))
    toolbox.pip("--python", python, "install", toolbox.ROOT)
    (folder / "idle/bin").mkdir(parents=True)
    (folder / "idle/bin/nvcc.profile").touch()
    subprocess.run(["g++", "-x", "c", "-O2", "-", "-o", nvcc], input=_IDLE_NVCC.encode(), check=True)
    (folder / "k.cu").write_text("__global__ void kernel() {}\n")
    healthy, faulty = _command(75), _command(75, "\\")
    (folder / "flags.rsp").write_text(" ".join(f'-I"{w[2:]}"' if w.startswith("-I") else w for w in faulty[:-16]))
    os.environ.update(NVCCFIX_NVCC=nvcc, XDG_CACHE_HOME=str(folder), XDG_DATA_HOME=str(folder), CCACHE_DISABLE="1")
    generated = subprocess.run(
        [nvccfix, "run", "--stand-in", "printenv", "CUDACXX"], capture_output=True, text=True, check=True
    )
    ccache = shutil.which("ccache")
    return {
        _BASELINE: [python, "-c", "pass"],
        **({"ccache, passing through": [ccache, nvcc, *healthy]} if ccache else {}),
        "nvccfix, healthy": [nvccfix, nvcc, *healthy],
        "nvccfix, repairing": [nvccfix, nvcc, *faulty],
        "nvccfix, repairing an options file": [nvccfix, nvcc, "--options-file", "flags.rsp", *faulty[-16:]],
        "nvccfix-nvcc": [f"{nvccfix}-nvcc", *healthy],
        "generated stand-in": [generated.stdout.strip(), *healthy],
        "python -c pass, 10,000 words": [python, "-c", "pass", *_command(10_000)],
        **{f"nvccfix, {n:,} words": [nvccfix, nvcc, *_command(n, "\\")] for n in (750, 5_000, 10_000)},
    }


def _milliseconds(words: list[str]) -> float:
    start = time.perf_counter()
    _, status = os.waitpid(os.posix_spawnp(words[0], words, os.environb), 0)
    if status:
        sys.exit(f"failed: {' '.join(words[:3])}")
    return (time.perf_counter() - start) * 1000


def _ratio(times: list[float], others: list[float]) -> float:
    """Gives the median ratio of the two times in a round. A shared machine's speed drifts between rounds."""
    return statistics.median(own / other for own, other in zip(times, others, strict=True))


def main() -> None:
    toolbox.enter_venv("tools.benchmark")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        rows = _set_up(Path(folder))
        times: dict[str, list[float]] = {name: [] for name in rows}
        compiles = []
        for words in rows.values():
            _milliseconds(words)  # warms the cache
        for number in range(_ROUNDS):
            for name, words in rows.items():
                times[name].append(_milliseconds(words))
            if number % _ROUNDS_PER_COMPILE == 0:
                compiles.append(_milliseconds(["nvcc", "-c", "k.cu"]))
        print("| Command | Median ms | Against Python | Of a compile | Peak MB |\n|---|--:|--:|--:|--:|")
        for name, own in times.items():
            of_python, of_compile = _ratio(own, times[_BASELINE]), _ratio(own[::_ROUNDS_PER_COMPILE], compiles)
            peak = int(subprocess.check_output([sys.executable, "-IS", "-c", _PEAK, *rows[name]])) / 1024
            print(f"| {name} | {statistics.median(own):.1f} | {of_python:.2f} | {of_compile:.1%} | {peak:.0f} |")
        print(f"| nvcc -c, one empty kernel | {statistics.median(compiles):.0f} | | | |")


if __name__ == "__main__":
    main()
