"""missing-cuda-library, cuda-search-path, driver-library, cccl-include and conda-linker, through `run`."""

import shutil
import sys
from pathlib import Path

import pytest

from tests.support import conda_nvcc
from tests.toolchain.machines import CUDA_USES_CUBLAS, LIBRARIES, USES_CUBLAS, Machine, add_library, shared_library

USES_DRIVER = "#include <cuda.h>\nint start(void) { CUdeviceptr p; return cuInit(0) + cuMemAlloc(&p, 1); }\n"


@pytest.fixture
def machine(project, monkeypatch):
    return Machine(project, monkeypatch)


def makefile(project, source, *recipe):
    project.write("main.cpp", source)
    project.write("Makefile", "app: main.cpp\n" + "".join(f"\t{line}\n" for line in recipe))


def test_a_makefile_gets_a_library_from_the_wheels(machine, project):
    """Its own `-rpath` makes the linker ignore LD_RUN_PATH."""
    toolkit, wheel = machine.toolkit(), machine.wheel("cublas", answer=5)
    makefile(project, USES_CUBLAS, f"g++ -I{toolkit}/include main.cpp -Wl,-rpath={toolkit}/lib64 -lcublas -o app")
    said = machine.rescues("cublas_v2.h: No such file", "make")
    assert f"cuBLAS from the wheels in {machine.site}" in said
    assert f"loads it from {wheel}/lib" in said
    shutil.rmtree(machine.data)
    assert machine.starts("app") == "5"


@pytest.mark.large
def test_an_extension_that_only_fails_to_link_keeps_its_compile_commands(machine, project):
    """PyTorch's Ninja compiles again whatever has a new command."""
    toolkit = machine.toolkit()
    project.write("main.cpp", "int main() {}")
    script = "command -v nvcc >> commands; echo $CUDA_HOME >> commands; g++ main.cpp -lcudart"
    project.write("setup.py", f"import subprocess, sys\nsys.exit(subprocess.call({script!r}, shell=True))")
    machine.rescues("cannot find -lcudart", sys.executable, "setup.py", "build")
    assert (project / "commands").read_text().split() == [f"{toolkit}/bin/nvcc"] * 3


@pytest.mark.large
def test_a_repair_of_an_earlier_attempt_is_still_told(machine, project):
    """The second attempt only links."""
    machine.toolkit()
    project.write("main.cpp", "int main() {}")
    project.write("Makefile", "app: k.o\n\tg++ main.cpp k.o -lcudart -o app\nk.o:\n\tnvcc -arch=sm_50 -c k.cu\n")
    said = machine.rescues("Unsupported gpu architecture", "make")
    assert "1 call of" in said
    assert "no longer builds for sm_50" in said


def test_a_build_that_works_gets_nothing(machine, project):
    toolkit = machine.toolkit()
    machine.wheel("cublas")
    source = "#if __has_include(<cublas_v2.h>)\n#error offered\n#endif\nint main() {}\n"
    makefile(project, source, f"g++ -I{toolkit}/include main.cpp -o app")
    machine.builds("make")
    assert not (machine.data / "views").exists()


@pytest.mark.large
def test_the_projects_own_copy_wins(machine, project):
    machine.toolkit()
    machine.wheel("cublas", answer=1)
    add_library(project / "own", "cublas", 13, answer=2)
    (project / "own/lib/libcublas.so").symlink_to("libcublas.so.13")
    (project / "own/include/cublas_v2.h").open("a").write("#define IS_OWN\n")
    link = f"-Lown/lib -Wl,-rpath,{project / 'own/lib'} -lcublas"
    makefile(
        project, f"{USES_CUBLAS}#ifndef IS_OWN\n#error\n#endif\n", f"g++ -isystem own/include main.cpp {link} -o app"
    )
    machine.rescues("driver_types.h: No such file", "make")
    assert machine.starts("app") == "2"


@pytest.mark.large
def test_a_fetched_library_works_offline_and_the_dependence_is_said(machine, project):
    toolkit = machine.toolkit()
    add_library(machine.fetched("cublas", (13, 0)), "cublas", 13, answer=4)
    makefile(project, USES_CUBLAS, f"g++ -I{toolkit}/include main.cpp -lcublas -o app")
    assert f"through {machine.data}/views/" in machine.rescues("cublas_v2.h", "make")
    assert machine.starts("app") == "4"


def test_nothing_is_fetched_unasked(machine, project):
    toolkit = machine.toolkit()
    machine.wheel("cublas", 12)
    makefile(project, USES_CUBLAS, f"g++ -I{toolkit}/include main.cpp -lcublas -o app")
    said = machine.declines("make", "app")
    assert "nvccfix run --fetch -- make app" in said
    assert "attempt 2" not in said


def test_where_no_static_library_can_be_had_the_shared_one_is_named_and_not_taken(machine, project):
    machine.toolkit()
    machine.wheel("cudnn")
    makefile(project, "int main() {}", "g++ main.cpp -lcudnn_static -o app")
    assert "write `-lcudnn` for `-lcudnn_static`" in machine.declines("make")


@pytest.mark.large
def test_a_static_library_that_the_wheels_lack_comes_from_elsewhere(machine, project):
    toolkit = machine.toolkit()
    machine.wheel("cublas", answer=1)
    makefile(project, USES_CUBLAS, f"g++ -I{toolkit}/include main.cpp -L{toolkit}/lib64 -lcublas_static -o app")
    project.write("a.c", "int cublasGetVersion(void) { return 6; }")
    project.succeeds("gcc -c a.c")

    def add_archive(root):
        (root / "lib").mkdir(parents=True)
        project.succeeds(["ar", "rcs", root / "lib/libcublas_static.a", "a.o"])

    add_archive(machine.environment("older", "12.9"))
    said = machine.declines("make")
    assert "the build needs static cuBLAS" in said
    assert "nvccfix run --fetch -- make" in said
    add_archive(machine.fetched("cublas-static", (13, 1)))
    assert "static libraries from what nvccfix fetched" in machine.builds("make")
    assert machine.starts("app") == "6"


@pytest.mark.large
def test_a_library_installed_later_is_taken(machine, project):
    toolkit = machine.toolkit()
    machine.wheel("cublas")
    makefile(project, USES_CUBLAS, f"g++ -I{toolkit}/include main.cpp -lcublas -o app")
    machine.builds("make")
    machine.wheel("curand")
    project.write("main.cpp", f"#include <curand.h>\n{USES_CUBLAS}")
    assert "succeeded in 1 attempt" in machine.builds("make")


@pytest.mark.large
def test_a_forgotten_library_is_linked(machine, project):
    toolkit = machine.toolkit()
    add_library(toolkit, "cublas", 13, answer=6)
    makefile(project, USES_CUBLAS, f"g++ -I{toolkit}/include main.cpp -o app")
    machine.rescues("undefined reference to `cublasGetVersion'", "make")
    assert machine.starts("app") == "6"


@pytest.mark.large_variants
@pytest.mark.parametrize("layout", ["classic", "conda"])
def test_the_host_compiler_finds_the_runtime(machine, project, layout):
    if layout == "conda":
        machine.register(Path(conda_nvcc()).parent.parent)
    else:
        machine.toolkit()
    source = "#include <cuda_runtime.h>\n#include <stdio.h>\nint main() { puts(cudaGetErrorName(cudaSuccess)); }\n"
    makefile(project, source, "g++ main.cpp -lcudart -o app")
    machine.rescues("cuda_runtime.h: No such file", "make")
    assert machine.starts("app") == "cudaSuccess"


def test_the_host_compiler_finds_cccl(machine, project):
    toolkit = machine.toolkit()
    makefile(project, "#include <thrust/version.h>\nint main() {}\n", f"g++ -I{toolkit}/include main.cpp -o app")
    assert "cccl-include" in machine.rescues("thrust/version.h: No such file", "make")


def test_the_drivers_stub_is_linked_and_never_loaded(machine, project):
    """The second link needs libcuda only for the sake of a library."""
    toolkit = machine.toolkit()
    project.write("start.c", USES_DRIVER)
    makefile(
        project,
        'extern "C" int start(); int main() { return start(); }',
        f"gcc -shared -fPIC -I{toolkit}/include start.c -Wl,--as-needed -lcuda -o libstart.so",
        f"g++ main.cpp -L. -lstart -Wl,-rpath,{project.folder} -o app",
    )
    assert "stub" in machine.rescues("cannot find -lcuda", "make")
    assert "[libcuda.so.1]" in machine.dynamic_section("libstart.so")
    assert "nvccfix" not in machine.dynamic_section("libstart.so") + machine.dynamic_section("app")
    assert str(machine.data) not in project.succeeds("ldd app").stdout


@pytest.mark.large
def test_nvmls_stub_is_made_from_its_header(machine, project):
    toolkit = machine.toolkit()
    (toolkit / "include/nvml.h").write_text('#define DECLDIR\nextern "C" int DECLDIR nvmlInit_v2(void);\n')
    source = "#include <nvml.h>\nint main() { return nvmlInit_v2(); }"
    makefile(project, source, f"g++ -I{toolkit}/include main.cpp -lnvidia-ml -o app")
    machine.rescues("cannot find -lnvidia-ml", "make")
    assert "[libnvidia-ml.so.1]" in machine.dynamic_section("app")


@pytest.mark.large
def test_condas_linker_is_passed_over(machine, project):
    """conda's real ld does not look in the system's folders for what libhelp.so needs."""
    (project / "compiler_compat").mkdir()
    (project / "compiler_compat/ld").symlink_to(Path(conda_nvcc()).with_name("x86_64-conda-linux-gnu-ld"))
    source = "#include <omp.h>\nint help(void) { return omp_get_max_threads() < 1; }"
    shared_library(project / "libhelp.so", source, "-fopenmp")
    link = f"-B {project.folder}/compiler_compat -L. -lhelp -Wl,-rpath,{project.folder}"
    makefile(project, 'extern "C" int help(); int main() { return help(); }', f"g++ main.cpp {link} -o app")
    assert "conda-linker" in machine.rescues("libgomp.so.1, needed by", "make")
    assert machine.starts("app") == ""


@pytest.mark.large
def test_condas_own_compiler_keeps_its_linker(machine, project):
    shared_library(machine.folder / "libdeep.so", "int deep(void) { return 0; }")
    shared_library(
        project / "libhelp.so", "int deep(void); int help(void) { return deep(); }", machine.folder / "libdeep.so"
    )
    compiler = Path(conda_nvcc()).with_name("x86_64-conda-linux-gnu-g++")
    makefile(project, 'extern "C" int help(); int main() { return help(); }', f"{compiler} main.cpp -L. -lhelp -o app")
    assert "conda-linker" in machine.rescues("libdeep.so, needed by", "make")
    project.succeeds("./app", LD_LIBRARY_PATH=f"{project.folder}:{machine.folder}")


@pytest.mark.large
def test_cmake_is_configured_with_the_library_and_then_builds_by_itself(machine, project):
    machine.toolkit()
    machine.wheel("cublas", answer=8)
    project.write("main.cpp", USES_CUBLAS)
    body = "find_package(CUDAToolkit REQUIRED)\nadd_executable(app main.cpp)\ntarget_link_libraries(app CUDA::cublas)"
    project.cmake_project(f"{body}\ninstall(TARGETS app)", languages="CXX")
    machine.rescues("CUDA::cublas", "cmake", "-B", "build", "-GNinja")
    project.succeeds("cmake --build build")
    assert machine.starts("build/app") == "8"


@pytest.mark.large
def test_what_cmake_installs_starts(machine, project):
    machine.toolkit()
    machine.wheel("cublas", answer=9)
    project.write("main.cu", CUDA_USES_CUBLAS)
    project.cmake_project("add_executable(app main.cu)\ntarget_link_libraries(app cublas)\ninstall(TARGETS app)")
    project.succeeds("cmake -B build -GNinja")
    project.fails("cmake --build build", "cublas_v2.h")
    machine.builds("cmake", "--build", "build")
    project.succeeds("cmake --install build --prefix installed")
    assert machine.starts("installed/bin/app") == "9"


@pytest.mark.large
def test_meson_gets_the_library(machine, project):
    machine.toolkit()
    machine.wheel("cublas", answer=3)
    project.write("main.cu", CUDA_USES_CUBLAS)
    dependency = "dependency('cuda', modules: ['cublas'])"
    project.write(
        "meson.build", f"project('p', 'cuda', 'cpp')\nexecutable('app', 'main.cu', dependencies: {dependency})"
    )
    machine.rescues("cublas", Path(sys.executable).with_name("meson"), "setup", "build")
    machine.builds("ninja", "-C", "build")
    assert machine.starts("build/app") == "3"


@pytest.mark.large
def test_a_library_that_another_one_finds_by_itself_is_not_named_as_a_loan(machine, project):
    """PyTorch's libraries reach seven wheels in this way."""
    toolkit, wheel = machine.toolkit(), machine.wheel("cublas")
    shared_library(wheel / "lib/libinner.so", "int inner(void) { return 0; }")
    beside = (f"-L{wheel}/lib", "-linner", "-Wl,-rpath=$ORIGIN")
    function = LIBRARIES["cublas"][2]
    shared_library(
        wheel / "lib/libcublas.so.13", f"int inner(void); int {function}(void) {{ return inner(); }}", *beside
    )
    makefile(project, USES_CUBLAS, f"g++ -I{toolkit}/include main.cpp -lcublas -o app")
    said = machine.rescues("cublas_v2.h: No such file", "make")
    assert f"needs libcublas.so.13, and loads it from {wheel}/lib" in said
