"""no-kernel-image and driver, and old code on the toolkit that it was written for: whole builds with real toolkits."""

import sys
from pathlib import Path

import pytest

from nvccfix._checks.destination import Destination
from nvccfix._checks.inspection import inspect_files
from tests.cures.choices import show_gpu
from tests.support import MAIN, conda_nvcc, need
from tests.toolchain.machines import CUDA_USES_CUBLAS, Machine, add_library
from tools import toolbox

TEXTURES = "texture<float> t;\n__global__ void k(float *to) { *to = tex1Dfetch(t, 0); }\nint main() {}\n"
SHUFFLE_IN_PTX = '__global__ void k(int *p) { asm("shfl.up.b32 %0, %0, 1, 0;" : "+r"(*p)); }\nint main() {}\n'


@pytest.fixture
def machine(project, monkeypatch):
    machine = Machine(project, monkeypatch)
    machine.toolkit()
    project.write("k.cu", MAIN)
    return machine


@pytest.fixture
def with_cuda_12(machine):
    machine.register(Path(conda_nvcc()).parent.parent)


@pytest.fixture
def with_cuda_11_to_fetch(monkeypatch):
    need("g++-11", "`apt install g++-11`")
    monkeypatch.setenv("NVCCFIX_CUDA_REDIST", str(toolbox.cuda_11() / "redist"))


def makefile(project, flags):
    project.write("Makefile", f"app: k.cu\n\tnvcc {flags} k.cu -o app\n")


def built(project):
    """Gives the machine code and the PTX of the program's kernels."""
    (file,) = inspect_files([str(project / "app")], Destination()).files
    return [sorted(name for each, name in file.kernels if each == kind) for kind in ("sm", "compute")]


def test_an_arch_that_the_toolkit_has_dropped_stops_the_first_compile(machine, project):
    makefile(project, "")
    said = machine.declines("make", options=["--arch", "70"])
    assert "takes CUDA 12.9 or earlier; nvccfix can download" in said
    assert "if you allow it: nvccfix run --fetch --arch 70 -- make" in said
    assert not (project / "app").exists()


def test_the_advised_download_is_that_of_the_toolkit_which_was_asked_for(machine, project):
    makefile(project, "")
    said = machine.declines("make", options=["--cuda=12.4"])
    assert "if you allow it: nvccfix run --fetch --cuda=12.4 -- make" in said


def test_with_pytorch_that_is_known_before_the_build_starts(machine, project):
    machine.pytorch("13.0")
    project.write("setup.py", "# CUDAExtension\nopen('started', 'w')\n")
    said = machine.declines(sys.executable, "setup.py", "build_ext", options=["--arch", "70"])
    assert "but this PyTorch was built for CUDA 13.0" in said
    assert not (project / "started").exists()


@pytest.mark.large
def test_a_build_that_works_is_told_of_the_driver_and_left_alone(machine, project):
    show_gpu(machine, "8.6", "12.2")
    makefile(project, "-gencode arch=compute_75,code=sm_75")
    said = machine.builds("make", options=["--fetch"])
    assert "the driver is for 12.2" in said
    assert "attempt 2" not in said
    assert built(project) == [["75"], []]


def test_a_rescued_build_gets_code_for_the_local_gpu(machine, project):
    show_gpu(machine, "8.6", "13.0")
    makefile(project, "-Wall -gencode arch=compute_75,code=sm_75")
    assert "adding machine code for sm_86" in machine.rescues("Unknown option", "make")
    assert built(project) == [["75", "86"], []]


@pytest.mark.large
def test_a_rescued_program_finds_the_runtime_of_its_toolkit(machine, project, monkeypatch):
    monkeypatch.delenv("LD_LIBRARY_PATH", raising=False)
    add_library(machine.folder / "cuda", "cublas", 13, 7)
    (machine.folder / "cuda/lib/libcublas.so").symlink_to("libcublas.so.13")
    project.write("k.cu", CUDA_USES_CUBLAS)
    makefile(project, "-Wall -lcublas")
    assert "would not find libcublas.so.13" in machine.rescues("Unknown option", "make")
    assert machine.starts("app") == "7"


@pytest.mark.large
def test_arch_takes_the_toolkit_that_still_has_the_gpu(machine, project, with_cuda_12):
    makefile(project, "-arch=sm_70")
    machine.rescues("Unsupported gpu architecture", "make", options=["--arch", "70"])
    assert built(project) == [["70"], ["70"]]


@pytest.mark.large
def test_a_toolkit_too_new_for_the_driver_is_replaced(machine, project, with_cuda_12):
    show_gpu(machine, "8.6", "12.2")
    makefile(project, "-arch=sm_35")
    assert "driver is for CUDA 12.2" in machine.rescues("Unsupported gpu architecture", "make")
    assert built(project) == [["50", "86"], ["50"]]


@pytest.mark.large
def test_a_build_that_fails_with_the_drivers_toolkit_goes_back_to_its_own(machine, project, with_cuda_12):
    show_gpu(machine, "8.6", "12.2")
    project.write("k.cu", "int width[CUDART_VERSION / 1000 * 2 - 25];\n" + MAIN)
    makefile(project, "-arch=sm_35")
    said = machine.builds("make")
    assert "the result will NOT run here" in said
    assert built(project) == [["75", "86"], ["75"]]


@pytest.mark.large
def test_a_shuffle_in_ptx_is_compiled_as_for_pascal(machine, project, with_cuda_12):
    project.write("k.cu", SHUFFLE_IN_PTX)
    makefile(project, "-arch=sm_86")
    assert "before Volta" not in machine.rescues("without '.sync'", "make")
    assert built(project) == [["86"], ["60"]]


@pytest.mark.large
def test_textures_are_imitated_until_the_real_toolkit_may_be_fetched(machine, project, with_cuda_11_to_fetch):
    show_gpu(machine, "8.6", "13.0")
    project.write("k.cu", TEXTURES)
    makefile(project, "-cudart shared -gencode arch=compute_35,code=sm_35")
    assert "are imitated" in machine.rescues("Unsupported gpu architecture", "make")
    said = machine.builds("make", options=["--fetch"])
    assert "succeeded in 1 attempt" in said
    assert "are imitated" not in said
    assert built(project) == [["35", "86"], []]
    assert b"__cudaRegisterTexture" in (project / "app").read_bytes()


@pytest.mark.large
def test_what_the_headers_refuse_takes_the_real_toolkit(machine, project, with_cuda_11_to_fetch):
    project.write("k.cu", "__device__ float f(texture<float> from) { return tex1Dfetch(from, 0); }\n" + TEXTURES)
    makefile(project, "-cudart shared")
    said = machine.rescues("texture", "make", options=["--fetch", "--arch", "120"], attempts=3)
    assert "no header can bring back" in said
    assert "are imitated" not in said
    assert b"__cudaRegisterTexture" in (project / "app").read_bytes()


@pytest.mark.large
def test_code_that_the_old_toolkit_cannot_build_gets_the_headers(machine, project, with_cuda_11_to_fetch):
    project.write("k.cu", "static_assert(__GNUC__ > 11);\n" + TEXTURES)
    makefile(project, "")
    assert "are imitated" in machine.rescues("texture", "make", options=["--fetch"], attempts=3)
