"""Machines that lack something: NVIDIA's real nvcc, with small libraries that carry the names of CUDA's."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from tests.support import KERNEL, need_make, patched, wheel_nvcc, words_of

# name: the header, the library's file name, and the function that it defines
LIBRARIES = {
    "cublas": ("cublas_v2.h", "libcublas.so.{major}", "cublasGetVersion"),
    "curand": ("curand.h", "libcurand.so.10", "curandGetVersion"),
    "cusparse": ("cusparse.h", "libcusparse.so.12", "cusparseGetVersion"),
    "nvjitlink": ("nvJitLink.h", "libnvJitLink.so.{major}", "nvJitLinkVersion"),
    "cudnn": ("cudnn.h", "libcudnn.so.9", "cudnnGetVersion"),
    "cutensor": ("cutensor.h", "libcutensor.so.2", "cutensorGetVersion"),
}

USES_CUBLAS = '#include <cublas_v2.h>\n#include <stdio.h>\nint main() { printf("%d\\n", cublasGetVersion()); }\n'
CUDA_USES_CUBLAS = KERNEL + USES_CUBLAS

# NVIDIA's own install folders cannot be taken off the machine that runs the tests.
_NO_USUAL_FOLDERS = "from nvccfix._toolchain import search\nsearch.usual_roots = lambda: []"


def shared_library(path, source, *words):
    path.parent.mkdir(parents=True, exist_ok=True)
    command = ["gcc", "-shared", "-fPIC", "-xc", "-", "-xnone", f"-Wl,-soname,{path.name}", "-o", path, *words]
    subprocess.run(command, input=source, text=True, check=True)


def add_library(root, name, major, answer):
    """Its function returns `answer`, by which a program tells which copy it got."""
    header, library, function = LIBRARIES[name]
    (root / "include").mkdir(parents=True, exist_ok=True)
    declaration = f'#ifdef __cplusplus\nextern "C"\n#endif\nint {function}(void);\n'
    (root / "include" / header).write_text(f'#include "driver_types.h"\n{declaration}')
    shared_library(root / "lib" / library.format(major=major), f"int {function}(void) {{ return {answer}; }}")


def add_headers(root, version):
    (root / "include").mkdir(parents=True, exist_ok=True)
    (root / "include/cuda_runtime.h").touch()
    (root / "include/cuda_runtime_api.h").write_text(f"#define CUDART_VERSION {version[0] * 1000 + version[1] * 10}\n")


class Machine:
    """A home folder, a PATH with no nvcc, and a Python whose packages are in `site`."""

    def __init__(self, project, monkeypatch, home="home"):
        self.project, self._monkeypatch = project, monkeypatch
        self.folder = project.folder.with_name(f"{project.folder.name}-machine")
        self.home, self.site, self.bin = self.folder / home, self.folder / "site", self.folder / "bin"
        for folder in (self.home, self.site, self.bin, self.folder / "tmp"):
            folder.mkdir(parents=True)
        for name in [name for name in os.environ if name.startswith(("CONDA", "MAMBA", "XDG_DATA"))]:
            monkeypatch.delenv(name)
        monkeypatch.setenv("HOME", str(self.home))
        monkeypatch.setenv("TMPDIR", str(self.folder / "tmp"))
        monkeypatch.setenv("PYTHONPATH", str(self.site))
        for folder in (Path(sys.executable).parent, *map(Path, os.get_exec_path())):
            if (folder / "nvcc").exists():  # its other programs stay within reach
                for program in folder.iterdir():
                    if (
                        program.name not in ("nvcc", "ptxas", "nvlink", "nvidia-smi")
                        and not (self.bin / program.name).is_symlink()
                    ):
                        (self.bin / program.name).symlink_to(program)
        folders = [str(self.bin) if Path(each, "nvcc").exists() else each for each in os.get_exec_path()]
        monkeypatch.setenv("PATH", os.pathsep.join(dict.fromkeys([*folders, str(self.bin)])))
        from nvccfix._toolchain import places, search

        for module in (places, search):
            monkeypatch.setattr(module, "usual_roots", list)

    @property
    def data(self):
        return self.home / ".local/share/nvccfix"

    def on_path(self, folder):
        self._monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")

    def _real_nvcc_in(self, root):
        """Links, but for the programs that look for the rest beside themselves."""
        wheel = Path(wheel_nvcc()).parent.parent
        for name in ("bin", "include", "lib"):
            (root / name).mkdir(parents=True, exist_ok=True)
            for entry in (wheel / name).iterdir():
                (root / name / entry.name).symlink_to(entry)
        (root / "nvvm").symlink_to(wheel / "nvvm")
        return root

    def toolkit(self, on_path=True):
        """CUDA 13.0 of the classic shape, with no library but the runtime."""
        root = self._real_nvcc_in(self.folder / "cuda")
        (root / "lib64").symlink_to("lib")
        (root / "lib/libcudart.so").symlink_to("libcudart.so.13")
        if on_path:
            self.on_path(root / "bin")
        return root

    def nvcc_wheel(self):
        return self._real_nvcc_in(self.site / "nvidia/cu13")

    def wheel(self, name, major=13, answer=1):
        """Laid out as NVIDIA does for that release."""
        is_together = major >= 13 and name != "cudnn"
        folder = f"cu{major}" if is_together else name
        add_library(self.site / "nvidia" / folder, name, major, answer)
        record = self.site / f"nvidia_{name}{'' if is_together else f'_cu{major}'}-1.0.dist-info/RECORD"
        record.parent.mkdir()
        record.write_text(f"nvidia/{folder}/include/{LIBRARIES[name][0]},,\n")
        return self.site / "nvidia" / folder

    def environment(self, name, cuda=None):
        """A conda environment that is not activated."""
        prefix = self.home / "miniforge3/envs" / name
        (prefix / "conda-meta").mkdir(parents=True)
        if cuda:
            (prefix / f"conda-meta/cuda-version-{cuda}-h0_0.json").write_text("{}")
        return prefix

    def register(self, prefix):
        (self.home / ".conda").mkdir(exist_ok=True)
        with open(self.home / ".conda/environments.txt", "a") as file:
            file.write(f"{prefix}\n")

    def fetched(self, name, cuda, ending=""):
        """An entry of the store, as a download of wheels leaves it."""
        folder = Path(os.environ.get("NVCCFIX_STORE", self.data), "fetched", name + ending)
        self.data.mkdir(0o700, parents=True, exist_ok=True)
        folder.mkdir(parents=True)
        record = {"format": 1, "name": name, "cuda": cuda, "source": "wheels", "packages": [], "program": ""}
        (folder / "fetched.json").write_text(json.dumps(record))
        return folder / f"nvidia/cu{cuda[0]}"

    def pytorch(self, cuda, architectures=("75", "90")):
        """Only the files that nvccfix reads."""
        config = self.site / "torch/include/ATen/cuda/CUDAConfig.h"
        config.parent.mkdir(parents=True)
        config.write_text(";".join(f"-gencode;arch=compute_{name},code=sm_{name}" for name in architectures))
        (self.site / "torch/version.py").write_text(f"__version__ = '2.0.0'\ncuda: Optional[str] = {cuda!r}\n")

    def nvccfix(self, *words):
        return patched(_NO_USUAL_FOLDERS, *map(str, words))

    def rescues(self, message, *command, options=(), attempts=2):
        """The build fails by itself with `message`, and succeeds under `run`. The result is what nvccfix said."""
        self.fails(command, message)
        shutil.rmtree(self.project / "build", ignore_errors=True)
        said = self.builds(*command, options=options)
        assert f"succeeded in {attempts} attempts" in said, said
        return said

    def builds(self, *command, options=()):
        _need_tool_of(command)
        return _said(self.project.succeeds(self.nvccfix("run", *options, "--", *command)))

    def declines(self, *command, options=()):
        return _said(self.fails(self.nvccfix("run", *options, "--", *command), "nvccfix: "))

    def fails(self, command, message):
        """A setup.py's traceback is no fault of nvccfix."""
        _need_tool_of(command)
        done = self.project.run(command)
        output = " ".join((done.stdout + done.stderr).split())
        assert done.returncode != 0, output
        assert message in output
        assert "/nvccfix/__main__.py" not in output
        return done

    def starts(self, program):
        """What the program prints, with no variable set."""
        return subprocess.run(
            [self.project / program], env={}, capture_output=True, text=True, check=True
        ).stdout.strip()

    def dynamic_section(self, program):
        return self.project.succeeds(["readelf", "-d", program]).stdout


def _need_tool_of(command):
    if "make" in words_of(command):
        need_make()


def _said(done):
    said = "\n".join(line for line in done.stderr.splitlines() if line.startswith("nvccfix: "))
    assert "internal error" not in said, said
    return said
