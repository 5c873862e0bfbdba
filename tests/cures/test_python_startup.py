"""gpu-required and jit-import. PyTorch is a stand-in of a few lines, except in the large tests."""

import sys

import pytest

from tests.support import NVCCFIX
from tools import toolbox

INSISTS = """import torch
if not torch.cuda.is_available():
    raise NotImplementedError("Cuda is not available")
print(torch.cuda.device_count(), torch.cuda.get_device_capability(torch.cuda.current_device()))
"""

STAND_IN = {
    "torch/__init__.py": "from torch import cuda\ndef own_view(): return cuda.is_available()\n",
    "torch/cuda.py": "is_available = device_count = current_device = lambda *_: False\n"
    "get_device_capability = get_device_properties = is_available\n",
}

# pybind11 3 makes such a module, in two phases, and Python leaves those to the importer to register.
PLUGIN = """#include <Python.h>
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "tiny_plugin", "it is here"};
PyMODINIT_FUNC PyInit_tiny_plugin() { return PyModuleDef_Init(&definition); }
"""


def with_a_gpu(project, python, script, **environment):
    line = [NVCCFIX, "run", "--enable", "gpu-required", "--arch", "12.0,8.6", "--", python, script]
    return project.succeeds(line, **environment).stdout.splitlines()


@pytest.fixture
def stand_in(project):
    for name, text in STAND_IN.items():
        project.write(f"site/{name}", text)
    return {"PYTHONPATH": project / "site"}


def test_setup_py_sees_a_gpu_and_pytorch_does_not(project, stand_in):
    project.write("setup.py", f"{INSISTS}import os\nprint(torch.own_view(), os.environ['FORCE_CUDA'])\n")
    assert with_a_gpu(project, sys.executable, "setup.py", **stand_in) == ["1 (12, 0)", "False 1"]


def test_any_other_program_sees_none(project, stand_in):
    project.write("train.py", "import torch\nprint(torch.cuda.is_available())\n")
    assert with_a_gpu(project, sys.executable, "train.py", **stand_in) == ["False"]


def test_a_real_gpu_is_left_alone(project, stand_in):
    project.write("site/torch/cuda.py", STAND_IN["torch/cuda.py"].replace("False", "4"))
    project.write("setup.py", INSISTS)
    assert with_a_gpu(project, sys.executable, "setup.py", **stand_in) == ["4 4"]


def test_the_pythons_own_sitecustomize_still_runs(project, stand_in):
    project.write("site/sitecustomize.py", "mark = 'own'\n")
    project.write("setup.py", f"import sitecustomize\nprint(sitecustomize.mark)\n{INSISTS}")
    assert with_a_gpu(project, sys.executable, "setup.py", **stand_in) == ["own", "1 (12, 0)"]


@pytest.mark.large
def test_the_real_pytorch_shows_a_gpu(project):
    project.write("setup.py", INSISTS)
    python = toolbox.torch_python()
    cured = project.succeeds([NVCCFIX, "run", "--", python, "setup.py", "build"], CUDA_VISIBLE_DEVICES="")
    assert cured.stdout.splitlines() == ["1 (7, 5)"]
    assert "Cuda is not available" in project.run([python, "setup.py"], CUDA_VISIBLE_DEVICES="").stderr
    assert with_a_gpu(project, python, "setup.py", CUDA_VISIBLE_DEVICES="") == ["1 (12, 0)"]


@pytest.mark.large
def test_a_plugin_of_the_real_pytorch_can_be_imported(project):
    project.write("plugin.cpp", PLUGIN)
    load = "from torch.utils.cpp_extension import load\nload('tiny_plugin', ['plugin.cpp'])\n"
    project.write("train.py", f"{load}import tiny_plugin\nprint(tiny_plugin.__doc__)\n")
    line = [NVCCFIX, "run", "--", toolbox.torch_python(), "train.py"]
    assert "No module named 'tiny_plugin'" in project.run(line[3:], TORCH_EXTENSIONS_DIR=project / "built").stderr
    assert "it is here" in project.succeeds(line, TORCH_EXTENSIONS_DIR=project / "built").stdout
