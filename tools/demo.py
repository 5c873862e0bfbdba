"""Builds each example without nvccfix and then with it, and counts those rescued."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tools import toolbox

EXAMPLES = toolbox.ROOT / "examples"
LOOP = "old-project"

# The faults that break a CMake build on each platform.
_EVERYWHERE = ("missing-define", "shadowed-header", "debug-fastlink", "gpu-arch", "stray-argument", "split-comma")
_ON_LINUX = (
    "include-backslash",
    "host-compiler",
    "gnu-flag",
    "cxx-standard",
    "options-file",
    "wheel-toolkit",
    "glibc-math",
)
_ON_WINDOWS = ("msvc-flag", "runtime-checks")
BUILT_HERE = (*_EVERYWHERE, *(_ON_WINDOWS if os.name == "nt" else _ON_LINUX))


def build(example: Path, *options: str, through: Sequence[str] = ()) -> tuple[bool, str]:
    """Builds an example with CMake, and gives whether that worked and the log.

    `through` goes in front of each cmake command.
    """
    if example.name == "wheel-toolkit":
        options = (*options, f"-DCMAKE_CUDA_COMPILER={toolbox.WHEEL_TOOLKIT}/bin/nvcc")
    log = ""
    with tempfile.TemporaryDirectory() as folder:
        # What nvccfix stores for this build folder should go when it does.
        environment = {**os.environ, "XDG_DATA_HOME": folder}
        for words in (["-S", str(example), "-B", folder, "-G", "Ninja", *options], ["--build", folder]):
            step = subprocess.run([*through, "cmake", *words], env=environment, capture_output=True, check=False)
            log += (step.stdout + step.stderr).decode(errors="replace")
            if step.returncode:
                return False, log
    return True, log


def show_build(name: str) -> tuple[bool, bool, str]:
    """Builds an example without nvccfix and with it, and gives whether each worked, and the text to print."""
    built_plain, plain_log = build(EXAMPLES / name)
    if name == LOOP:
        built, log = build(EXAMPLES / name, through=[str(toolbox.SCRIPTS / "nvccfix"), "run", "--"])
    else:
        module = f"{toolbox.ROOT.as_posix()}/cmake/NvccFix.cmake"
        built, log = build(EXAMPLES / name, f"-DCMAKE_PROJECT_INCLUDE_BEFORE={module}")
    error = re.search(r"(?m)(nvcc fatal|(fatal )?error[: ]|cannot find|Failed to|Could not).*", plain_log)
    lines = [
        f"{name}, through {'`nvccfix run`' if name == LOOP else 'the CMake module'}",
        f"  without nvccfix: {'builds' if built_plain else 'fails: ' + (error[0].strip()[:90] if error else '')}",
        f"  with nvccfix:    {'builds' if built else 'FAILS'}",
        *(f"    {line}" for line in dict.fromkeys(re.findall(r"nvccfix: .*", log))),
    ]
    return built_plain, built, "\n".join(lines if built else [*lines, log])


def show_preview(pasted: Path) -> bool:
    print(f"\n{pasted.parent.name}, previewed: nvccfix --dry-run - < {pasted.relative_to(toolbox.ROOT)}", flush=True)
    words = [str(toolbox.SCRIPTS / "nvccfix"), "--dry-run", "-"]
    return not subprocess.run(words, input=pasted.read_bytes(), check=False).returncode


def main() -> int:
    toolbox.enter_venv("tools.demo")
    toolbox.ensure_cmake()
    if not shutil.which("nvcc"):
        toolbox.use_wheel_toolkit()
    elif "--wheel" in sys.argv:
        toolbox.fetch_wheel_toolkit()
    names = [name for name in (LOOP, *BUILT_HERE) if name != "wheel-toolkit" or toolbox.WHEEL_TOOLKIT.exists()]
    failing = rescued = broken = 0
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
        for built_plain, built, text in pool.map(show_build, names):
            print(text, flush=True)
            failing += not built_plain
            rescued += built and not built_plain
            broken += not built
    previews = [show_preview(pasted) for pasted in sorted(EXAMPLES.glob("*/command.txt"))]
    print(f"\nRescued {rescued} of the {failing} examples that fail here without nvccfix.")
    return 0 if rescued and not broken and all(previews) else 1


if __name__ == "__main__":
    sys.exit(main())
