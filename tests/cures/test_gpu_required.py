"""A setup.py that asks for a GPU, on a machine with none. PyTorch is a stand-in of a few lines."""

import sys

import pytest

from tests.toolchain.machines import Machine

CUDA = """
is_available = lambda: False
def get_device_capability(*_):
    raise RuntimeError("Found no NVIDIA driver on your system.")
device_count = current_device = get_device_properties = get_device_capability
"""
START = """import os, sys, torch
print("No CUDA runtime is found, using CUDA_HOME='/usr/local/cuda'", flush=True)
"""
CHOOSES = f"{START}open('built', 'w').write('CUDAExtension' if torch.cuda.is_available() else 'CppExtension')\n"
FAILS_AT_FIRST = """if "CMAKE_POLICY_VERSION_MINIMUM" not in os.environ:
    sys.exit("CMake Error: Compatibility with CMake < 3.5 has been removed")
"""
BUILD = (sys.executable, "setup.py", "build")


@pytest.fixture
def machine(project, monkeypatch):
    machine = Machine(project, monkeypatch)
    machine.toolkit()
    machine.pytorch("13.0")
    (machine.site / "torch/__init__.py").write_text("from torch import cuda\n")
    (machine.site / "torch/cuda.py").write_text(CUDA)
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    return machine


@pytest.mark.parametrize(
    ("check", "message"),
    [
        ("if not torch.cuda.is_available():\n    raise NotImplementedError('Cuda is not availabel')", "availabel"),
        ("if not torch.cuda.is_available():\n    raise Exception('CPU version is not implemented')", "CPU version"),
        ("assert torch.cuda.is_available()", "AssertionError"),
        ("major, minor = torch.cuda.get_device_capability()", "Found no NVIDIA driver"),
    ],
)
def test_a_refusal_is_cured(machine, project, check, message):
    project.write("setup.py", f"{START}{check}\n")
    assert "attempt 2: gpu-required" in machine.rescues(message, *BUILD)


def test_a_script_of_another_name_is_a_setup_py_too(machine, project):
    project.write("setup_cuda.py", f"{START}assert torch.cuda.is_available()\n")
    machine.rescues("AssertionError", sys.executable, "setup_cuda.py", "install")


def test_the_gpu_shown_is_the_one_asked_for_or_else_that_is_said(machine, project):
    asks = "torch.cuda.get_device_capability(), torch.cuda.get_device_properties(0).major"
    project.write("setup.py", f"{START}print({asks}, end='', file=open('built', 'w'))\n")
    assert "--arch names yours" in machine.rescues("Found no NVIDIA driver", *BUILD)
    assert (project / "built").read_text() == "(7, 5) 7"
    machine.builds(*BUILD, options=("--arch", "sm_120"))
    assert (project / "built").read_text() == "(12, 0) 12"


def test_another_complaint_of_setup_py_is_not_taken_for_it(machine, project):
    project.write("setup.py", f"{START}raise RuntimeError('the licence file is missing')\n")
    assert "gpu-required" not in machine.declines(*BUILD)


def test_a_pytorch_without_cuda_is_shown_no_gpu(machine, project):
    (machine.site / "torch/version.py").write_text("__version__ = '2.0.0+cpu'\ncuda = None\n")
    project.write("setup.py", f"{START}assert torch.cuda.is_available()\n")
    assert "was built without CUDA" in machine.declines(*BUILD)


def test_a_build_that_works_without_cuda_stays_so_until_a_gpu_is_named(machine, project):
    project.write("setup.py", CHOOSES)
    assert "nvccfix run --arch 8.6 -- " in machine.builds(*BUILD)
    assert (project / "built").read_text() == "CppExtension"
    assert "gpu-required: telling setup.py" in machine.builds(*BUILD, options=("--arch", "86"))
    assert (project / "built").read_text() == "CUDAExtension"


@pytest.mark.parametrize(("variable", "built"), [("OTHER", "CUDAExtension"), ("FORCE_CUDA", "CppExtension")])
def test_a_build_that_is_rescued_gets_its_cuda_code_unless_the_user_said(
    machine, project, monkeypatch, variable, built
):
    monkeypatch.setenv(variable, "0")
    project.write("setup.py", CHOOSES + FAILS_AT_FIRST)
    machine.rescues("has been removed", *BUILD)
    assert (project / "built").read_text() == built


def test_a_setup_py_that_builds_for_many_gpus_without_one_is_shown_none(machine, project):
    project.write(
        "setup.py", f"{CHOOSES}if torch.cuda.is_available(): torch.cuda.get_device_capability()\n{FAILS_AT_FIRST}"
    )
    assert "telling setup.py" not in machine.rescues("has been removed", *BUILD)


def test_a_build_that_is_rescued_at_the_first_attempt_gets_another_for_its_cuda_code(machine, project):
    (machine.site / "torch/include/ATen/ATen.h").write_text(
        "#if __cplusplus < 202000L\n#error C++20 is required\n#endif\n"
    )
    project.write("a.cpp", "#include <ATen/ATen.h>\n")
    compile_it = f"sys.exit(bool(os.system('g++ -std=c++17 -I{machine.site}/torch/include -c a.cpp')))\n"
    project.write("setup.py", CHOOSES + compile_it)
    assert "attempt 2: gpu-required" in machine.rescues("C++20 is required", *BUILD)
    assert (project / "built").read_text() == "CUDAExtension"
