"""Measures `explain` on 100 MB logs of several kinds, each against a Python that only reads the log and splits it."""

import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from tools import toolbox

_BYTES = 100_000_000
_ERROR = "nvcc fatal   : Unsupported gpu architecture 'compute_70'\n"
_BASELINE = "import sys; open(sys.argv[1], 'rb').read().decode('latin-1').lower().split('\\n')"


def _kinds() -> dict[str, tuple[Callable[[int], str], str]]:
    """Gives each kind of log's nth line and its encoding."""
    from nvccfix._faults.registry import FAULTS, load_fault

    chance = random.Random(0)
    examples = [signature.example for name in FAULTS for signature in load_fault(name).SIGNATURES]
    flags = " ".join(f"-I/opt/project/library{n}/include -DFEATURE_{n}=1" for n in range(20))

    def word() -> str:
        return chance.randbytes(8).hex()

    return {
        "Compile commands": (lambda n: f"[{n}] nvcc {flags} -c {word()}.cu\n", "utf-8"),
        "The same in UTF-16": (lambda n: f"[{n}] nvcc {flags} -c {word()}.cu\r\n", "utf-16"),
        "Coloured warnings": (lambda n: f"\x1b[1m{word()}.h:{n}:\x1b[35m warning:\x1b[m ‘{word()}’ unused\n", "utf-8"),
        "Errors, all different": (lambda n: f'k.cu({n}): error: identifier "cuda{word()}" is undefined\n', "utf-8"),
        "Errors in Chinese": (lambda n: f"{word()}.cpp({n}): error C2065: “x{word()}”: 未声明的标识符\r\n", "gbk"),
        "Every known message, in turn": (lambda n: f"{word()} {examples[n % len(examples)]}\n", "utf-8"),
        "Short lines": (lambda n: f"{n % 1000}\n" * 100, "utf-8"),
        "One line": (lambda n: f"{word()} error: not found ", "utf-8"),
    }


def _write(path: Path, line: Callable[[int], str], encoding: str) -> None:
    with path.open("w", encoding=encoding, newline="") as log:
        number = 0
        while log.tell() < _BYTES:
            log.writelines(map(line, range(number, number + 1000)))
            number += 1000
        log.write(f"\n{_ERROR}")


def _cost(*words: str | Path) -> tuple[float, float]:
    """Measures a command's processor time, which other work disturbs less than the clock, and its peak MiB."""
    process = subprocess.Popen(words, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, words)
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> None:
    toolbox.enter_venv("tools.benchmark_explain")
    print("| 100 MB of | Seconds | Against reading it | MiB |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "build.log")
        for name, (line, encoding) in _kinds().items():
            _write(log, line, encoding)
            seconds, memory = _cost(sys.executable, "-m", "nvccfix", "explain", log)
            baseline, _ = _cost(sys.executable, "-c", _BASELINE, log)
            print(f"| {name} | {seconds:.1f} | {seconds / baseline:.1f} | {memory:.0f} |", flush=True)


if __name__ == "__main__":
    main()
