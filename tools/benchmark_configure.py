"""Compares `./configure && make` of a healthy project with the same under `run`: the files, and the time.

python -m tools.benchmark_configure FOLDER [--rounds N]

FOLDER holds the project's sources with their `configure`, and is only copied.
"""

import argparse
import hashlib
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tools import toolbox

_PLAIN = ["sh", "-c", "./configure && make"]
# Autoconf's record of the run itself, with its temporary files' names.
_DIARIES = ("config.log",)


def _build(words: list[str], sources: Path, folder: Path) -> tuple[float, dict[str, str]]:
    """Builds a fresh copy, always at one path. Gives the seconds, and a checksum of each file."""
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(sources, folder, symlinks=True)
    start = time.perf_counter()
    done = subprocess.run(words, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    seconds = time.perf_counter() - start
    if done.returncode:
        sys.exit(f"{' '.join(words)} failed:\n{done.stderr.decode(errors='replace')[-2000:]}")
    files = (path for path in folder.rglob("*") if path.is_file() and path.name not in _DIARIES)
    return seconds, {str(path.relative_to(folder)): hashlib.sha256(path.read_bytes()).hexdigest() for path in files}


def _differing(first: dict[str, str], second: dict[str, str]) -> set[str]:
    return {name for name in {*first, *second} if first.get(name) != second.get(name)}


def main() -> None:
    toolbox.enter_venv("tools.benchmark_configure")
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    if not (options.folder / "configure").is_file() or options.rounds < 1:
        parser.error("name a folder with a `configure`, and at least one round")
    with tempfile.TemporaryDirectory() as scratch:
        toolbox.run(sys.executable, "-m", "venv", "--without-pip", f"{scratch}/env")
        toolbox.pip("--python", f"{scratch}/env/bin/python", "install", toolbox.ROOT)
        os.environ.update(XDG_CACHE_HOME=scratch, XDG_DATA_HOME=scratch, SOURCE_DATE_EPOCH="1700000000")
        run = [f"{scratch}/env/bin/nvccfix", "run", "--"]
        toolbox.run(*run, "true")  # compiles the preloaded library
        watched, alone, ratios, differing = [*run, *_PLAIN], [], [], set[str]()
        for number in range(options.rounds):
            order = (_PLAIN, watched) if number % 2 else (watched, _PLAIN)  # a shared machine's speed drifts
            built = {words is watched: _build(words, options.folder, Path(scratch, "project")) for words in order}
            (seconds, files), (seconds_under_run, files_under_run) = built[False], built[True]
            alone.append(seconds)
            ratios.append(seconds_under_run / seconds)
            differing |= _differing(files, files_under_run)
    print("| Project, one job | Files | That differ | Seconds | Under `run` |\n|---|--:|--:|--:|--:|")
    figures = f"{statistics.median(alone):.1f} | {statistics.median(ratios) - 1:+.1%}"
    print(f"| {options.folder.resolve().name} | {len(files)} | {len(differing)} | {figures} |")
    if differing:
        sys.exit(f"these differ: {', '.join(sorted(differing))}")


if __name__ == "__main__":
    main()
