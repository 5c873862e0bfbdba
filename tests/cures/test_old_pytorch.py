"""An extension for the real PyTorch 2.0.1, on a machine that has only CUDA 13."""

import sys

import pytest

from tests.support import need
from tests.toolchain.machines import Machine
from tools import toolbox

SETUP = """\
from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension

setup(name="tiny", ext_modules=[CUDAExtension("tiny", ["k.cu"])], cmdclass={"build_ext": BuildExtension})
"""
# torch/extension.h would take a minute more to compile.
SOURCE = """\
#include <Python.h>
#include <c10/cuda/CUDAFunctions.h>
__global__ void scale(float *values) { values[threadIdx.x] *= 2; }
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "tiny"};
PyMODINIT_FUNC PyInit_tiny() {
    PyObject *module = PyModule_Create(&definition);
    PyModule_AddIntConstant(module, "cuda", CUDART_VERSION);
    PyModule_AddIntConstant(module, "gpus", c10::cuda::device_count());
    return module;
}
"""


@pytest.mark.large
def test_fetch_alone_builds_an_extension_for_pytorch_2_0(project, monkeypatch):
    need("g++-11", "`apt install g++-11`")
    base = sys.executable if sys.version_info < (3, 12) else need("python3.11", "Python 3.11, for PyTorch 2.0.1")
    python = toolbox.old_torch_python(base)
    monkeypatch.setenv("NVCCFIX_CUDA_REDIST", str(toolbox.cuda_11() / "redist"))
    machine = Machine(project, monkeypatch)
    machine.toolkit()
    project.write("setup.py", SETUP)
    project.write("k.cu", SOURCE)
    command = (python, "setup.py", "build_ext", "--inplace")
    said = machine.rescues("mismatches the version", *command, options=["--fetch"])
    assert "fetched the CUDA 11 toolkit" in said
    imported = project.succeeds(
        [python, "-c", "import torch, tiny; print(tiny.cuda, tiny.gpus == torch.cuda.device_count())"]
    )
    assert imported.stdout == "11080 True\n"
