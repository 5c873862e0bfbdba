"""wrong-toolkit, toolkit-too-old, gpu-arch and host-compiler, through `run`."""

import os
import re
import shutil
import sys
import tempfile
from pathlib import Path

import pytest

from tests.support import KERNEL, conda_nvcc
from tests.toolchain.machines import Machine
from tools import toolbox

PRINTS_RELEASE = '#include <stdio.h>\nint main() { printf("%d %d\\n", __CUDACC_VER_MAJOR__, CUDART_VERSION / 1000); }\n'
RECORDS_RELEASE = "app:\n\t{nvcc} --version > app\n"


@pytest.fixture
def machine(project, monkeypatch):
    return Machine(project, monkeypatch)


@pytest.fixture
def cuda_12():
    return Path(conda_nvcc()).parent.parent


def release_in(path):
    return re.search(r"release (\d+\.\d+)", path.read_text())[1]


@pytest.mark.large
@pytest.mark.parametrize(
    "makefile",
    [
        RECORDS_RELEASE.format(nvcc="nvcc"),
        "NVCC := $(CUDA_HOME)/bin/nvcc\n" + RECORDS_RELEASE.format(nvcc="$(NVCC)"),
        "NVCC := ${CUDAPATH}/bin/nvcc\n" + RECORDS_RELEASE.format(nvcc="$(NVCC)"),
        "TOOLKIT = /usr/local/cuda-7.5\n" + RECORDS_RELEASE.format(nvcc="$(TOOLKIT)/bin/nvcc"),
    ],
    ids=["PATH", "CUDA_HOME", "CUDAPATH", "hard-coded"],
)
def test_a_makefile_gets_a_toolkit_that_is_only_installed(machine, project, cuda_12, makefile):
    machine.register(cuda_12)
    (project / "k.cu").unlink()
    project.write("Makefile", makefile.replace("> app", "> out && mv out app"))
    machine.rescues("nvcc", "make")
    assert release_in(project / "app") == "12.9"


def test_a_makefile_builds_with_the_wheels_in_a_home_with_a_blank(project, monkeypatch):
    machine = Machine(project, monkeypatch, home="Ann Lee")
    machine.nvcc_wheel()
    project.write("main.cu", PRINTS_RELEASE)
    link = "g++ main.o -L$(CUDA)/lib64 -Wl,-rpath,$(CUDA)/lib64 -lcudart -o app"
    project.write("Makefile", f"CUDA := $(CUDA_HOME)\napp:\n\t$(CUDA)/bin/nvcc -c main.cu\n\t{link}\n")
    machine.rescues("nvcc", "make")
    assert str(machine.folder / "tmp") not in machine.dynamic_section("app")
    shutil.rmtree(machine.folder / "tmp")
    assert machine.starts("app") == "13 13"


def test_with_no_toolkit_the_command_that_fetches_is_shown(machine, project):
    project.write("Makefile", RECORDS_RELEASE.format(nvcc="nvcc"))
    assert "nvccfix run --fetch -- make" in machine.declines("make")
    assert not (machine.data / "fetched").exists()


@pytest.mark.large
def test_cuda_chooses_by_hand(machine, project, cuda_12):
    toolkit = machine.toolkit()
    machine.register(cuda_12)
    project.write("Makefile", RECORDS_RELEASE.format(nvcc="nvcc") + f"\t{toolkit}/bin/nvcc --version > pinned\n")
    for version, release in (("12", "12.9"), ("13.0", "13.0")):
        machine.builds("make", "-B", options=["--cuda", version])
        assert release_in(project / "app") == release
    assert "CUDA 12.4" in machine.declines("make", "-B", options=["--cuda", "12.4"])


@pytest.mark.large
def test_code_that_needs_a_newer_toolkit_gets_it(machine, project, cuda_12):
    machine.on_path(cuda_12 / "bin")
    machine.nvcc_wheel()
    project.write("main.cu", "cudaEmulationStrategy strategy;\n" + PRINTS_RELEASE)
    project.write("Makefile", "app:\n\tnvcc main.cu -o app\n")
    assert "--cuda asks for 12" in machine.declines("make", options=["--cuda", "12"])
    assert "CUDA 13.0" in machine.rescues("cudaEmulationStrategy", "make")
    assert machine.starts("app") == "13 13"


@pytest.mark.large
def test_a_projects_own_gate_chooses_the_toolkit_until_it_is_lifted(machine, project, cuda_12):
    machine.toolkit()
    machine.register(cuda_12)
    project.write("main.cu", "#if __CUDACC_VER_MAJOR__ > 12\n#error not tested\n#endif\n" + PRINTS_RELEASE)
    project.write("Makefile", "app: main.cu\n\tnvcc main.cu -o app\n")
    assert "tests the version" in machine.rescues("not tested", "make")
    assert machine.starts("app") == "12 12"
    project.write("main.cu", PRINTS_RELEASE)
    assert "dropped the cure" in machine.builds("make")
    assert machine.starts("app") == "13 13"


@pytest.mark.large
@pytest.mark.parametrize(
    ("source", "said"),
    [
        (
            "struct Buckets { cuda::fast_mod_div<unsigned> width; };",
            "cuda::fast_mod_div, which takes CUDA 13.1 or later",
        ),
        ("int f() { return cub::DeviceTopK::MaxKeys(1); }", "cub::DeviceTopK::MaxKeys, which takes CUDA 13.2 or later"),
    ],
)
def test_a_later_name_of_cccl_names_its_toolkit(machine, project, source, said):
    machine.toolkit()
    project.write("k.cu", f"#include <cuda/version>\nnamespace cuda {{}}\nnamespace cub {{}}\n{source}\n")
    assert said in machine.declines("nvcc", "-c", "k.cu")


@pytest.mark.large
@pytest.mark.parametrize(
    ("version", "said"), [(100800, "CUB 1.8.0 in ext/cub, and no toolkit"), (200200, "takes CUDA 12.2 to 12.3")]
)
def test_a_projects_own_cub_is_named(machine, project, version, said):
    machine.toolkit()
    project.write("ext/cub/version.cuh", f"#pragma once\n#define CUB_VERSION {version}\n")
    project.write("k.cu", "#include <thrust/system/cuda/config.h>\n")
    assert said in machine.declines("nvcc", "-Iext", "-E", "k.cu", "-o", "k.ii")


@pytest.mark.large
def test_a_mistyped_name_changes_no_toolkit(machine, project, cuda_12):
    machine.on_path(cuda_12 / "bin")
    machine.nvcc_wheel()
    project.write("main.cu", "cudaEmulationStrategi strategy;\n")
    project.write("Makefile", "app:\n\tnvcc -c main.cu\n")
    assert "attempt 2" not in machine.declines("make")


@pytest.mark.large
def test_headers_of_another_toolkit_get_their_own_nvcc(machine, project, cuda_12):
    machine.toolkit()
    machine.register(cuda_12)
    project.write("main.cu", KERNEL + PRINTS_RELEASE)
    project.write("Makefile", f"app:\n\tnvcc -I{cuda_12}/targets/x86_64-linux/include main.cu -o app\n")
    assert "takes its headers from" in machine.rescues("error", "make")
    assert machine.starts("app") == "12 12"


@pytest.mark.large
def test_cmake_finds_a_toolkit_in_the_wheels(machine, project, each_cmake):
    machine.nvcc_wheel()
    project.write("main.cu", PRINTS_RELEASE)
    project.cmake_project("add_executable(app main.cu)")
    machine.rescues("CUDA", each_cmake, "-B", "build", "-GNinja")
    project.succeeds([each_cmake, "--build", "build"])
    assert machine.starts("build/app") == "13 13"


@pytest.fixture
def strict_cmake():
    """A release that refuses `native` with no GPU. CMake 4.5 leaves that to nvcc."""
    folder, requirement = toolbox.CACHE / "cmake-3.25", "cmake==3.25.2"
    toolbox.once(folder, requirement, lambda: toolbox.pip("install", "--target", folder, requirement))
    return folder / "cmake/data/bin/cmake"


@pytest.mark.large
@pytest.mark.parametrize(("options", "expected"), [([], {"75", "80", "90"}), (["--arch", "86"], {"86"})])
def test_cmakes_native_gets_architectures(strict_cmake, machine, project, options, expected):
    machine.toolkit()
    project.cmake_project("add_library(k OBJECT k.cu)", before="set(CMAKE_CUDA_ARCHITECTURES native)")
    project.fails([strict_cmake, "-B", "build", "-GNinja"], "no GPU was detected")
    machine.builds(strict_cmake, "-B", "build", "-GNinja", options=options)
    project.succeeds([strict_cmake, "--build", "build"])
    code = (project / "build/CMakeFiles/k.dir/k.cu.o").read_bytes()
    assert set(re.findall(r"-arch sm_(\d+)", code.decode("latin-1"))) == expected


def pytorch_build(project, body):
    """A setup.py that does what PyTorch's checks would."""
    project.write("setup.py", f"# CUDAExtension\nimport os, subprocess\n{body}\n")
    return sys.executable, "setup.py", "build_ext"


@pytest.mark.large
def test_pytorch_for_cuda_12_beside_nvcc_13(machine, project, cuda_12):
    machine.toolkit()
    machine.pytorch("12.6")
    command = pytorch_build(
        project,
        "said = subprocess.getoutput(os.environ.get('CUDA_HOME', '') and '$CUDA_HOME/bin/nvcc --version')\n"
        "if 'release 12' not in said: raise RuntimeError('The detected CUDA version (13.0) mismatches the version that "
        "was used to compile PyTorch (12.6).')\n"
        "open('architectures', 'w').write(os.environ['TORCH_CUDA_ARCH_LIST'])",
    )
    assert "nvccfix run --fetch" in machine.declines(*command)
    machine.register(cuda_12)
    assert "PyTorch was built for CUDA 12.6" in machine.builds(*command)
    assert (project / "architectures").read_text() == "7.5;8.0;9.0+PTX"


def test_pytorch_without_cuda_gets_no_toolkit(machine, project):
    machine.toolkit()
    machine.pytorch(None)
    command = pytorch_build(project, "raise OSError('CUDA_HOME environment variable is not set.')")
    assert "built without CUDA" in machine.declines(*command)


def test_a_chosen_list_starts_where_the_code_can(machine, project, monkeypatch):
    machine.toolkit()
    machine.pytorch("13.0")
    project.write("k.cu", "__global__ void k(unsigned *v) { *v = __reduce_add_sync(~0u, *v); }\n")
    command = pytorch_build(
        project,
        "arch_list = os.environ.get('TORCH_CUDA_ARCH_LIST', '').replace(';', ' ').split()\n"
        "arch_list[-1] += '+PTX'\n"
        "subprocess.run(['nvcc', '-ptx', '-arch=sm_' + arch_list[0][:3].replace('.', ''), 'k.cu'], check=True)",
    )
    assert "sm_80, sm_90" in machine.rescues("IndexError", *command, attempts=3)
    assert "attempt 2" not in machine.declines(*command, options=["--arch", "75"])
    monkeypatch.setenv("TORCH_CUDA_ARCH_LIST", "8.9")
    machine.builds(*command)
    assert ".target sm_89" in (project / "k.ptx").read_text()


def too_new_gcc(machine, project):
    """The system's, reporting version 99, under every name that it has."""
    for folder in os.get_exec_path():
        for path in Path(folder).glob("*"):
            if re.fullmatch(r"(.*-)?(g\+\+|gcc|c\+\+)(-[\d.]+)?", path.name):
                body = f'[ "$1" = -dumpversion ] && exec echo 99\nexec {path} -U__GNUC__ -D__GNUC__=99 "$@"'
                project.script(f"bin/{path.name}", body)
    machine.on_path(project / "bin")


def without_compilers(machine, folder):
    if not any(path.is_symlink() or path.stat().st_size > 4096 for path in Path(folder).glob("*g++*")):
        return folder
    links = Path(tempfile.mkdtemp(dir=machine.folder))
    for path in Path(folder).iterdir():
        if "g++" not in path.name:
            (links / path.name).symlink_to(path)
    return str(links)


@pytest.mark.large
def test_a_compiler_is_fetched_when_no_installed_one_works(machine, project, monkeypatch):
    machine.toolkit()
    project.write("main.cu", PRINTS_RELEASE)
    project.write("Makefile", "app:\n\tnvcc main.cu -o app\n")
    too_new_gcc(machine, project)
    monkeypatch.setenv("PATH", os.pathsep.join(without_compilers(machine, each) for each in os.get_exec_path()))
    assert "nvccfix run --fetch -- make" in machine.declines("make")
    assert "no installed compiler works" in machine.rescues("unsupported GNU version", "make", options=["--fetch"])
    assert machine.starts("app") == "13 13"


@pytest.mark.large
def test_a_lifted_gate_holds_until_a_compile_fails(machine, project):
    machine.toolkit()
    project.script("new/g++", 'exec g++ -U__GNUC__ -D__GNUC__=99 "$@"')
    lifting = "nvcc -allow-unsupported-compiler -ccbin new/g++"
    project.write("Makefile", f"k.o:\n\t{lifting} -c k.cu\nk.ii:\n\t{lifting} -E k.cu -o k.ii\n")
    assert "none repaired" in machine.builds("make", "k.ii")
    project.write("k.cu", "static_assert(__GNUC__ < 99);\n" + KERNEL)
    assert "lifts the version gate" in machine.rescues("static assertion failed", "make")


def test_pytorch_gets_a_compiler_that_it_accepts(machine, project):
    machine.toolkit()
    machine.pytorch("13.0")
    too_new_gcc(machine, project)
    command = pytorch_build(
        project,
        "if subprocess.getoutput('${CXX:-c++} -dumpversion') == '99': raise RuntimeError('The current installed "
        "version of c++ (99.0.0) is greater than the maximum required version by CUDA 13.0. Please make sure to use an "
        "adequate version of c++ (>=6.0.0, <16.0).')\n"
        "subprocess.run('nvcc -ccbin $CC -E k.cu -o k.ii', shell=True, check=True)",
    )
    assert "PyTorch accepts only g++ 6 to 15" in machine.rescues("maximum required version", *command)
