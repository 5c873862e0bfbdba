"""Fetches what the demo and the tests need into `.venv` and `.cache`. It uses only the standard library."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CACHE = ROOT / ".cache"
VENV = ROOT / ".venv"
SCRIPTS = VENV / ("Scripts" if os.name == "nt" else "bin")

WHEEL_TOOLKIT = CACHE / "cuda-wheel/nvidia/cu13"
COMPLETED_TOOLKIT = CACHE / "cuda-13.0"
CONDA_TOOLKIT = CACHE / "cuda-12.9"
CONDA_TOOLS = CACHE / "tools"
CMAKE_RELEASES = {"oldest": "cmake==3.20.5", "newest": "cmake>=4,<5"}


def run(*words: str | Path) -> None:
    if subprocess.run(words, check=False).returncode:
        sys.exit(f"failed: {' '.join(map(str, words))}")


def once(folder: Path, recipe: str, make: Callable[[], object]) -> None:
    """Makes `folder` unless the same recipe has made it completely before."""
    mark = folder / ".recipe"
    folder.parent.mkdir(parents=True, exist_ok=True)
    with open(folder.with_name(f"{folder.name}.lock"), "w") as lock:
        if sys.platform != "win32":  # parallel tests may want the same folder
            import fcntl

            fcntl.flock(lock, fcntl.LOCK_EX)
        if not mark.exists() or mark.read_text() != recipe:
            print(f"Setting up {folder.relative_to(ROOT)}", flush=True)
            shutil.rmtree(folder, ignore_errors=True)
            make()
            mark.write_text(recipe)


def pip(*words: str | Path) -> None:
    run(SCRIPTS / "python", "-m", "pip", "--quiet", "--disable-pip-version-check", *words)


def enter_venv(module: str, extras: str = "") -> None:
    """Runs `module` again inside `.venv`, unless this is that run."""
    if Path(sys.prefix).resolve() == VENV.resolve():
        os.environ["PATH"] = f"{SCRIPTS}{os.pathsep}{os.environ['PATH']}"
        return
    if sys.version_info < (3, 10):  # noqa: UP036
        sys.exit("nvccfix needs Python 3.10 or later")
    if not (SCRIPTS / ("pip.exe" if os.name == "nt" else "pip")).exists():
        run(sys.executable, "-m", "venv", VENV)
        pip("install", "--upgrade", "pip")  # an old pip's console scripts import `re`
    pip("install", "--editable", f"{ROOT}{extras}")
    sys.exit(subprocess.run([SCRIPTS / "python", "-m", module, *sys.argv[1:]], cwd=ROOT, check=False).returncode)


def ensure_cmake() -> None:
    for program in ("cmake", "ninja"):
        if not shutil.which(program):
            pip("install", program)


def cmake_release(name: str) -> Path:
    return CACHE / f"cmake-{name}/cmake/data/bin/cmake"


def fetch_cmake_release(name: str) -> None:
    folder = CACHE / f"cmake-{name}"
    once(folder, CMAKE_RELEASES[name], lambda: pip("install", "--target", folder, CMAKE_RELEASES[name]))


def fetch_wheel_toolkit() -> None:
    folder, requirement = WHEEL_TOOLKIT.parent.parent, "cuda-toolkit[nvcc,cudart,cccl]==13.0.*"
    once(folder, requirement, lambda: pip("install", "--target", folder, requirement))


def use_wheel_toolkit() -> None:
    """Puts NVIDIA's wheel on PATH, completed so that it links: otherwise every build would fail for that one reason."""
    small_parts = "cuda-toolkit[nvtx,profiler]==13.0.*"  # the tests of the shims include their headers

    def complete() -> None:
        with tempfile.TemporaryDirectory() as parts:
            pip("install", "--target", parts, small_parts)
            shutil.copytree(Path(parts, "nvidia/cu13"), COMPLETED_TOOLKIT)
        shutil.copytree(WHEEL_TOOLKIT, COMPLETED_TOOLKIT, copy_function=os.link, dirs_exist_ok=True)
        (COMPLETED_TOOLKIT / "lib64").symlink_to("lib")
        (COMPLETED_TOOLKIT / "lib/libcudart.so").symlink_to("libcudart.so.13")

    fetch_wheel_toolkit()
    if os.name != "nt":
        once(COMPLETED_TOOLKIT, small_parts, complete)
    os.environ["PATH"] = (
        f"{(WHEEL_TOOLKIT if os.name == 'nt' else COMPLETED_TOOLKIT) / 'bin'}{os.pathsep}{os.environ['PATH']}"
    )


def conda(folder: Path, *words: str) -> None:
    create = ("micromamba", "create", "--quiet", "--yes", "--override-channels", "--channel", "conda-forge")
    once(folder, " ".join(words), lambda: run(*create, "--root-prefix", CACHE / "mamba", "--prefix", folder, *words))


def torch_python() -> Path:
    """A Python with a CUDA PyTorch, which takes 6 GB. Tests share it, so they install nothing into it."""
    folder, requirements = CACHE / "torch", ("torch==2.14.1", "ninja", "setuptools", "wheel", "numpy", "uv")

    def make() -> None:
        run(sys.executable, "-m", "venv", folder)
        run(folder / "bin/python", "-m", "pip", "--quiet", "--disable-pip-version-check", "install", *requirements)

    once(folder, " ".join(requirements), make)
    return folder / "bin/python"


def old_torch_python(python: str) -> Path:
    """Makes a Python with PyTorch 2.0.1, for CUDA 11.7, and only what its import loads. `python` is 3.11 or older."""
    folder = CACHE / "torch-2.0.1"
    libraries = (
        "cublas==11.10.3.66 cuda-cupti==11.7.101 cuda-runtime==11.7.99 cudnn==8.5.0.96 cufft==10.9.0.58 "
        "curand==10.2.10.91 cusparse==11.7.4.91 nccl==2.14.3 nvtx==11.7.91"
    )
    wheels = (f"nvidia-{each.replace('==', '-cu11==')}" for each in libraries.split())
    requirements = ("torch==2.0.1", "typing-extensions", "sympy==1.12", "mpmath==1.3.0", *wheels)

    def make() -> None:
        run(python, "-m", "venv", folder)
        install = ("-m", "pip", "--quiet", "--disable-pip-version-check", "install", "--no-deps", "--no-compile")
        run(folder / "bin/python", *install, "--no-cache-dir", *requirements)

    once(folder, " ".join(requirements), make)
    return folder / "bin/python"


def cuda_11() -> Path:
    """Makes a real CUDA 11.8, and returns the folder with its `toolkit/` and its mirror `redist/`.

    It takes Debian 12 on x86-64. Its nvcc needs `-ccbin g++-11`, and its programs need `toolkit/lib` when they start.
    """
    folder, script = CACHE / "cuda-11.8", ROOT / "tools/cuda-11.sh"
    once(folder, script.read_text(), lambda: run("bash", script, folder, SCRIPTS / "python"))
    return folder


def cuobjdump() -> Path:
    """NVIDIA's own reader of GPU code, to compare with. Many toolkits lack it."""
    folder, requirement = CACHE / "cuobjdump", "nvidia-cuda-cuobjdump>=13.4"
    once(folder, requirement, lambda: pip("install", "--no-deps", "--target", folder, requirement))
    return folder / "nvidia/cu13/bin/cuobjdump"


def shells() -> Path:
    """Gives the folder of fish and PowerShell."""
    conda(CACHE / "shells", "fish", "powershell")
    return CACHE / "shells/bin"
