"""Compares `inspect` with real loaders and cuobjdump, on wheels from PyPI.

Run `.venv/bin/python -m tests.checks.wheel_trial`.
It needs Python 3.11, the network and 8 GB, and for the Windows wheels Wine. Name environments to run only those.
Each wheel is installed alone, without its requirements, beside one PyTorch.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from nvccfix._toolchain.stubs import make_stub
from tests.winlab import lab
from tools import toolbox

# Each statement fails unless the package's compiled code has loaded. Many packages only warn when they are imported.
VISION = "import torch, torchvision; torchvision.extension._assert_has_ops()"
AUDIO = "import torch, torchaudio; assert torchaudio._extension._IS_TORCHAUDIO_EXT_AVAILABLE"
XFORMERS = "import torch, xformers._cpp_lib as c; assert c._cpp_library_load_exception is None"
CUPY = (
    "import cupy; from cupy_backends.cuda.libs import cublas, cusolver, cusparse, curand; from cupy.cuda import cufft"
)
AWQ = "import torch, awq_ext"
BITS = "import torch, bitsandbytes.cextension as c; assert type(c.lib).__name__.endswith('BNBNativeLibrary')"
BITS += " and 'Mock' not in type(c.lib).__name__"
ORT = """
import contextlib, onnxruntime, onnxruntime.datasets
onnxruntime.preload_dlls()
with contextlib.suppress(Exception):
    onnxruntime.InferenceSession(onnxruntime.datasets.get_example("sigmoid.onnx"), providers=["CUDAExecutionProvider"])
assert "providers_cuda.so" in open("/proc/self/maps").read()
"""
WHEELS = {
    "torch-2.14.1": {
        "torchvision==0.29.1": VISION,
        "torchvision==0.21.0": VISION,
        "torchvision==0.15.2": VISION,
        "torchaudio==2.11.0": AUDIO,
        "torchaudio==2.6.0": AUDIO,
        "xformers==0.0.35": XFORMERS,
        "xformers==0.0.29.post3": XFORMERS,
        "torchao==0.9.0": "import torch, torchao; torch.ops.load_library(torchao.__path__[0] + '/_C.abi3.so')",
        "torchtext==0.18.0": "import torch, torchtext._torchtext",
        "torchcodec==0.17.0": "import torch, torchcodec._core.ops as o; o.get_ffmpeg_library_versions()",
        "autoawq-kernels==0.0.9": AWQ,
        "auto-gptq==0.7.1": "import torch, exllamav2_kernels",
        "bitsandbytes==0.50.2": BITS,
        "cupy-cuda13x==14.2.0": CUPY,
        "cupy-cuda11x==13.6.0": CUPY,
        "cumm-cu118==0.8.2": "import cumm.core_cc",
        "cufinufft==2.5.1": "import cufinufft",
        "ctranslate2==4.8.5": "import ctranslate2._ext",
        "implicit==0.7.3": "import implicit.gpu._cuda",
        "jax-cuda13-plugin==0.10.2": "from jax_cuda13_plugin import _linalg, _prng, _solver, _sparse, _versions",
        "onnxruntime-gpu==1.31.1": ORT,
        "xgboost==3.2.0": "import xgboost; assert xgboost.build_info()['USE_CUDA']",
    },
    "torch-2.6.0": {
        "torchvision==0.21.0": VISION,
        "torchvision==0.29.1": VISION,
        "torchaudio==2.6.0": AUDIO,
        "xformers==0.0.29.post3": XFORMERS,
        "torchao==0.9.0": "import torch, torchao; torch.ops.load_library(torchao.__path__[0] + '/_C.abi3.so')",
        "autoawq-kernels==0.0.9": AWQ,
        "auto-gptq==0.7.1": "import torch, exllamav2_kernels",
        "cufinufft==2.5.1": "import cufinufft",
    },
    "windows": {  # with PyPI's PyTorch 2.6.0, which has no CUDA
        "torchvision==0.21.0": VISION,
        "torchvision==0.29.1": VISION,
        "torchaudio==2.6.0": AUDIO,
        "autoawq-kernels==0.0.9": AWQ,
        "cupy-cuda12x==13.6.0": CUPY,
        "cumm-cu118==0.8.2": "import cumm.core_cc",
        "cufinufft==2.5.1": "import cufinufft",
        "ctranslate2==4.8.5": "import ctranslate2._ext",
    },
}
OLDER_CUOBJDUMP = toolbox.CACHE / "cuobjdump-12.9"
# What those packages import, beside PyTorch.
HELPERS = "scipy pillow tqdm requests pyyaml packaging fastrlock pccm pybind11 threadpoolctl cuda-pathfinder"

# Opens each file in a copy of a process that has run the statement. Windows has no fork, and is judged by package.
EACH_FILE = """
import ctypes, json, os, sys
try: exec(sys.argv[1])
except BaseException: pass
for path in sys.argv[2:]:
    if not os.fork():
        try: ctypes.CDLL(path); error = ""
        except OSError as failure: error = str(failure)
        print("loaded " + json.dumps([path, error]), flush=True)
        os._exit(0)
    os.wait()
"""


def pip(*words):
    toolbox.run(sys.executable, "-m", "pip", "--quiet", *words)


def listed_by(output):
    """The architectures of `cuobjdump -lelf -lptx`. Its names of cubins leave out the `f` of a family target."""
    return [set(re.findall(rf"sm_(\w+)\.{ending}", output)) for ending in ("cubin", "ptx")]


class Linux:
    platform = ()

    def __init__(self, folder, torch):
        toolbox.run(sys.executable, "-m", "venv", "--without-pip", folder / "env")
        self.python, self.site = folder / "env/bin/python", folder / "env/lib/python3.11/site-packages"
        if torch == "2.14.1":  # the tests have it
            for entry in (toolbox.torch_python().parent.parent / "lib/python3.11/site-packages").iterdir():
                if entry.name.startswith(("torch", "functorch", "nvidia", "triton", "cuda")):
                    (self.site / entry.name).symlink_to(entry)
        pip("--python", self.python, "install", f"torch=={torch}", "numpy<2.4", *HELPERS.split())
        # A driver that loads and finds no GPU, so that the files which link it get a verdict too.
        (folder / "driver").mkdir()
        headers = map(str, self.site.glob("nvidia/*/include/cuda.h"))
        make_stub("libcuda.so", headers, str(folder / "driver/libcuda.so.1"))
        self.environment = {**os.environ, "LD_LIBRARY_PATH": str(folder / "driver")}

    def python_says(self, *words):
        return subprocess.run(
            [self.python, "-c", *words], env=self.environment, capture_output=True, text=True, cwd="/"
        )

    def inspect(self, name):
        words = [toolbox.SCRIPTS / "nvccfix", "inspect", "--json", "--python", self.python, name]
        return json.loads(subprocess.run(words, env=self.environment, capture_output=True, cwd="/").stdout)

    def failure(self, statement):
        done = self.python_says(statement)
        return done.stderr.strip().rpartition("\n")[2] or "crashed" if done.returncode else ""

    def failures_of_files(self, statement, paths):
        lines = self.python_says(EACH_FILE, statement, *paths).stdout.splitlines()
        return dict(json.loads(line[7:]) for line in lines if line.startswith("loaded "))

    def architectures(self, path):
        """The newest cuobjdump refuses sm_35, and some files from CUDA 12.1."""
        toolbox.conda(OLDER_CUOBJDUMP, "cuda-cuobjdump=12.9")
        for program in (toolbox.cuobjdump(), OLDER_CUOBJDUMP / "bin/cuobjdump"):
            done = subprocess.run([program, "-lelf", "-lptx", path], capture_output=True, text=True)
            if "fatal" not in done.stderr:
                break
        return listed_by(done.stdout)


class Windows:
    platform = ("--platform", "win_amd64", "--python-version", "3.11", "--only-binary=:all:")

    def __init__(self, folder):
        self.site = folder / "site-packages"
        pip("install", *self.platform, "--target", self.site, "--no-deps", "torch==2.6.0", "nvidia-cuda-cuobjdump")
        pip(
            "install",
            *self.platform,
            "--target",
            self.site,
            *HELPERS.split(),
            "numpy<2",
            "sympy==1.13.1",
            "typing-extensions",
        )
        pip("install", *self.platform, "--target", self.site, "--no-deps", "filelock", "networkx", "jinja2", "fsspec")
        self.cuobjdump = next(self.site.rglob("cuobjdump.exe"))

    def wine(self, *words, **variables):
        variables["KMP_AFFINITY"] = "disabled"  # Wine lacks what PyTorch's OpenMP asks, as it does for NumPy 2
        environment = {**lab.ENVIRONMENT, "PYTHONPATH": lab.windows_path(self.site), **variables}
        pipes = {"stdin": subprocess.DEVNULL, "capture_output": True, "errors": "replace"}
        return subprocess.run(["wine", *words], cwd=lab.DRIVE_C, env=environment, timeout=lab.TIMEOUT, **pipes)

    def inspect(self, name):
        return json.loads(self.wine("nvccfix", "inspect", "--json", name).stdout)

    def failure(self, statement):
        """Wine binds a missing symbol to a stub and goes on, where Windows refuses the DLL. Its log tells."""
        done = self.wine("python", "-c", statement, WINEDEBUG="-all,warn+module")
        if unbound := re.search(r"No implementation for (?:c10|torch|cu)\S+", done.stderr):
            return unbound[0]
        errors = re.findall(r"(?m)^\w*(?:Error|Exception)\b.*", done.stderr)
        return (errors or ["crashed"])[-1].strip() if done.returncode else ""

    def failures_of_files(self, statement, paths):
        return {}

    def architectures(self, path):
        return listed_by(self.wine(self.cuobjdump, "-lelf", "-lptx", path).stdout)


def try_wheel(machine, requirement, statement, counts):
    before = set(machine.site.iterdir())
    pip("install", *machine.platform, "--no-deps", "--no-compile", "--target", machine.site, requirement)
    report, failure = machine.inspect(requirement.partition("=")[0]), machine.failure(statement)
    rules = sorted({finding["rule"] for finding in report["findings"]})
    outcome = "agrees" if bool(rules) == bool(failure) else "FALSE ALARM" if rules else "MISSED"
    outcome = "CRASHED" if failure == "crashed" else outcome
    counts[f"wheels: {outcome}"] += 1
    counts["wheels that do not load"] += bool(failure)
    print(f"| {requirement} | {failure[:90] or 'loads'} | {', '.join(rules) or 'no fault'} | {outcome} |", flush=True)
    libraries = {file["path"]: file["loads"] for file in report["files"] if file["kind"] == "library"}
    for path, error in machine.failures_of_files(statement, libraries).items():
        said = libraries[path]
        outcome = "no verdict" if said is None else "agrees" if said != bool(error) else "DIFFERS"
        counts[f"libraries: {outcome}"] += 1
        if outcome != "agrees":
            print(f"  {outcome}: {path}: {error or 'loads'}", file=sys.stderr)
    for file in report["files"]:
        ours, theirs = (
            [{name.rstrip("f") for name in file["sass"]}, set(file["ptx"])],
            machine.architectures(file["path"]),
        )
        if any(ours) or any(theirs):
            counts[f"architectures: {'agree' if ours == theirs else 'DIFFER'}"] += 1
            counts[f"built with CUDA {file['release']}"] += 1
            if ours != theirs:
                print(f"  {file['path']}: {ours}, but cuobjdump has {theirs}", file=sys.stderr)
    for path in set(machine.site.iterdir()) - before:
        shutil.rmtree(path) if path.is_dir() else path.unlink()


def try_environment(name, counts):
    print(f"\n| Beside {name} | At load | `inspect` | |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        machine = Windows(Path(folder)) if name == "windows" else Linux(Path(folder), name.removeprefix("torch-"))
        for requirement, statement in WHEELS[name].items():
            try_wheel(machine, requirement, statement, counts)


def main():
    counts = Counter()
    for name in sys.argv[1:] or WHEELS:
        if name == "windows":
            with lab.running():
                try_environment(name, counts)
        else:
            try_environment(name, counts)
    print("", *(f"{count:4} {name}" for name, count in sorted(counts.items())), sep="\n")
    return any(re.search("[A-Z]{6}|FALSE", name) for name in counts)


if __name__ == "__main__":
    sys.exit(main())
