"""Times `inspect` on PyTorch's largest library, `doctor`'s audit against importing, and the check of a small build.

It needs Python 3.11, the tests' PyTorch and 1 GB for ten extensions from PyPI.
"""

import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from tools import toolbox

_ROUNDS = 7
# Each with the module that loads its compiled code. All of them load beside this PyTorch.
_EXTENSIONS = {
    "torchvision==0.29.1": "torchvision",
    "torchaudio==2.11.0": "torchaudio",
    "bitsandbytes==0.50.2": "bitsandbytes",
    "torchao==0.18.0": "torchao",
    "cupy-cuda13x==14.2.0": "cupy",
    "cumm-cu118==0.8.2": "cumm.core_cc",
    "ctranslate2==4.8.5": "ctranslate2",
    "jax-cuda13-plugin==0.10.2": "jax_cuda13_plugin._linalg",
    "onnxruntime-gpu==1.31.1": "onnxruntime",
    "xgboost==3.2.0": "xgboost",
}
_AUDIT = """
import sys
from nvccfix._checks.destination import Destination
from nvccfix._cli.doctor_packages import audit_packages
from nvccfix._cli.doctor_report import DoctorReport
report = DoctorReport()
audit_packages(report, Destination.here(sys.argv[1], "86"))
assert len(report.rows) == 11, report
"""
# `run` has imported its own modules by then.
_CHECK = """
import os, resource, sys, time
import nvccfix._cli.commands, nvccfix._cli.run
def seconds(): return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
start = seconds()
from nvccfix._checks.inspection import Destination, inspect_files
assert inspect_files(sys.argv[1:], Destination.here(sys.executable), only_cuda=True).files
print(seconds() - start)
"""


def _cost(*words: str | Path) -> tuple[float, float]:
    """Runs a command, and gives its processor seconds with those of its children, and its peak megabytes."""
    with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"failed: {' '.join(map(str, words))}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def _environment(folder: Path) -> Path:
    """Makes an environment with the tests' PyTorch and the extensions, and gives its Python."""
    toolbox.run(sys.executable, "-m", "venv", "--without-pip", folder)
    python, site = folder / "bin/python", Path("lib/python3.11/site-packages")
    for entry in (toolbox.torch_python().parent.parent / site).iterdir():
        (folder / site / entry.name).symlink_to(entry)
    toolbox.pip("--python", python, "install", "--no-deps", *_EXTENSIONS)
    toolbox.pip("--python", python, "install", "scipy", "pillow", "pyyaml", "pccm")
    return python


def main() -> None:
    toolbox.enter_venv("tools.benchmark_inspect")
    with tempfile.TemporaryDirectory() as scratch:
        toolbox.run(sys.executable, "-m", "venv", "--without-pip", f"{scratch}/own")
        toolbox.pip("--python", f"{scratch}/own/bin/python", "install", toolbox.ROOT)
        os.chdir(scratch)
        os.environ.update(XDG_CACHE_HOME=scratch, XDG_DATA_HOME=scratch)
        python = _environment(Path(scratch, "env"))
        library = next(Path(scratch, "env").glob("lib/*/site-packages/torch/lib/libtorch_cuda.so"))
        rows: dict[str, list[str | Path]] = {
            "`inspect libtorch_cuda.so`": ["own/bin/nvccfix", "inspect", "--python", python, library],
            "`import torch`": [python, "-c", "import torch"],
            "The audit of PyTorch and ten extensions": ["own/bin/python", "-c", _AUDIT, python],
            "Importing them": [python, "-c", f"import torch, {', '.join(_EXTENSIONS.values())}"],
        }
        rounds = [{name: _cost(*words) for name, words in rows.items()} for _ in range(_ROUNDS + 1)][1:]
        print("| Work | Seconds | Peak MB | Against the row below |\n|---|--:|--:|--:|")
        for index, name in enumerate(names := list(rows)):
            seconds, megabytes = (statistics.median(each[name][part] for each in rounds) for part in (0, 1))
            ratios = [] if index % 2 else [each[name][0] / each[names[index + 1]][0] for each in rounds]
            print(
                f"| {name} | {seconds:.2f} | {megabytes:.0f} | {f'{statistics.median(ratios):.2f}' if ratios else ''} |"
            )
        Path("k.cu").write_text("__global__ void kernel() {}\nint main() { kernel<<<1, 1>>>(); }\n")
        Path("plain.c").write_text("int main(void) {}\n")
        toolbox.run("nvcc", "k.cu", "-o", "cuda")
        toolbox.run("cc", "plain.c", "-o", "plain")
        for name, program in (("a CUDA program", "cuda"), ("a program without CUDA", "plain")):
            times = [float(subprocess.check_output(["own/bin/python", "-c", _CHECK, program])) for _ in range(_ROUNDS)]
            print(f"| The check of {name}, after a build | {statistics.median(times):.2f} | | |")


if __name__ == "__main__":
    main()
