"""The real PyTorch, for tests marked large, and a stand-in for the others."""

import functools
import subprocess
import sys
from pathlib import Path

from nvccfix._base.settings import Settings
from nvccfix._cures.cure import Build
from nvccfix._toolchain.python import installed_torch
from tools import toolbox


@functools.cache
def torch_folder():
    return Path(installed_torch(str(toolbox.torch_python())).folder)


def include_flags():
    """The wheels beside PyTorch have the CUDA headers that it includes, but for those of nvcc's own `crt`."""
    torch = torch_folder()
    listing = subprocess.run(["nvcc", "--dryrun", "-E", "k.cu"], capture_output=True, text=True).stderr
    toolkit = listing.partition('INCLUDES="-I')[2].partition('"')[0]
    folders = [torch / "include", torch / "include/torch/csrc/api/include", toolkit]
    return [*(f"-I{folder}" for folder in folders), "-isystem", str(torch.parent / "nvidia/cu13/include")]


def link_flags():
    """Without a run path, which nvcc and g++ spell differently."""
    return [f"-L{torch_folder() / 'lib'}", "-ltorch_cpu", "-ltorch_cuda", "-lc10", "-lc10_cuda"]


def write_torch(project, year=20):
    """A few headers with PyTorch's gate. Returns the flag that finds them."""
    gate = f"#if __cplusplus < 20{year}00L\n#error C++{year} or later compatible compiler is required\n#endif\n"
    project.write("site-packages/torch/include/ATen/ATen.h", gate)
    project.write("site-packages/torch/include/torch/extension.h", "#include <ATen/ATen.h>\n")
    project.write("site-packages/torch/include/c10/util/Half.h", "")
    project.write("site-packages/torch/version.py", "__version__ = '2.14.1'\n")
    return "-Isite-packages/torch/include"


def build_in(project, **environment):
    python = project.script("python", f'PYTHONPATH={project / "site-packages"} exec {sys.executable} "$@"')
    script = (project / "setup.py").read_bytes() if (project / "setup.py").exists() else b""
    return Build(
        ["pip"], str(project.folder), environment, Settings({}), setup_script=script, python=str(python), nvcc="nvcc"
    )
