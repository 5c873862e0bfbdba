"""A script runs once, and each build tool that it starts gets a loop of its own."""

import sys

import pytest

from tests.build.mixing import RIGHT, makefile, printed, write_sources
from tests.cures.shimmed import toolkit_root
from tests.support import NVCCFIX, RUN

OLD = "#include <cuda_runtime_api.h>\nvoid f(void) { cudaThreadExit(); }\n"
KERNELS = "__global__ void k() {}\nvoid f() { cudaThreadExit(); }\n"
SWALLOWS = "from subprocess import run\nprint('slow' if run({words}, capture_output=True).returncode else 'fast')\n"


def script(project, *lines):
    return project.script("build.sh", "\n".join(["echo before >> steps", *lines, "echo after >> steps"]))


def ran_once(project):
    return (project / "steps").read_text() == "before\nafter\n"


@pytest.mark.large_variants
@pytest.mark.parametrize("way", ["", "--stand-in"])
def test_make_is_cured_and_the_script_goes_on(project, way):
    project.write("k.cpp", "uint32_t count;\n")
    project.makefile("nvcc -c k.cpp")
    script(project, "set -e", "make")
    assert "succeeded in 2 attempts with missing-include" in project.succeeds(f"{NVCCFIX} run {way} ./build.sh").stderr
    assert ran_once(project)


@pytest.mark.large
def test_later_steps_start_with_the_cures_found_so_far(project):
    for folder in "ab":
        makefile(project, folder)
    project.write("c.cpp", OLD)
    script(project, "make -C a", "cd b && make && cd ..", f"g++ -I{toolkit_root()}/include -c c.cpp")
    said = project.succeeds(f"{RUN} ./build.sh").stderr
    assert (said.count("attempt 2"), said.count("error:")) == (1, 1)
    assert printed(project, "a/app") == printed(project, "b/app") == RIGHT
    assert ran_once(project)


@pytest.mark.large
def test_cmake_is_configured_and_built_by_a_script(project):
    write_sources(project)
    project.cmake_project("add_executable(app runtime.c device.c main.c)", languages="C")
    script(project, "set -e", "mkdir build && cd build", "cmake -G Ninja ..", "cmake --build .", "cd ..")
    project.succeeds(f"{RUN} ./build.sh")
    assert printed(project, "build/app") == RIGHT
    assert ran_once(project)


@pytest.mark.large
@pytest.mark.parametrize("compiler", ["nvcc", "/usr/local/cuda-8.0/bin/nvcc", "g++"])
def test_a_bare_compile_is_cured_although_the_script_would_hide_its_failure(project, compiler):
    project.write("k.cpp", OLD)
    script(project, f"{compiler} -c k.cpp -o k.o")
    said = project.succeeds(f"{RUN} ./build.sh").stderr
    assert said.count("was not declared") <= 1
    assert (project / "k.o").exists()
    assert ran_once(project)


@pytest.mark.large
def test_a_makefile_that_spells_out_an_absent_nvcc_gets_a_toolkit(project):
    project.makefile("/usr/local/cuda-8.0/bin/nvcc -E k.cu -o k.ii")
    project.fails("make", "No such file")
    project.succeeds(f"{RUN} make")
    assert (project / "k.ii").exists()


@pytest.mark.large
def test_a_script_that_has_compiled_before_a_cure_is_not_linked_wrongly(project):
    flags = write_sources(project)
    script(project, "set -e", *(f"cc {flags} -c {name}.c" for name in ("runtime", "device", "main")), "cc *.o -o app")
    project.fails(f"{RUN} ./build.sh", "not linking device.o")
    project.succeeds(f"{RUN} ./build.sh")
    assert printed(project) == RIGHT


@pytest.mark.large
def test_a_program_that_would_swallow_the_error_gets_its_kernels(project):
    project.write("k.cu", KERNELS)
    project.write("train.py", SWALLOWS.format(words=["nvcc", "-c", "k.cu"]))
    assert project.succeeds([sys.executable, "train.py"]).stdout == "slow\n"
    done = project.succeeds(f"{RUN} {sys.executable} train.py")
    assert done.stdout == "fast\n"
    assert "supplying what CUDA removed" in done.stderr


@pytest.mark.parametrize(
    "probe",
    [
        "g++ -c has_it.cpp",
        "g++ -c k.cpp 2>/dev/null",
        "g++ -c k.cpp 2>config.log",
        "cp k.cpp conftest.cpp; nvcc -c conftest.cpp",
        "said=$(nvcc -c k.cpp 2>&1)",
    ],
)
def test_a_probe_still_fails(project, probe):
    for name in ("k.cpp", "has_it.cpp"):
        project.write(name, OLD)
    script(project, f"{probe} && echo yes || echo no")
    done = project.succeeds(f"{RUN} ./build.sh")
    assert done.stdout == "no\n"
    assert "attempt" not in done.stderr


@pytest.mark.large
def test_a_failure_that_has_no_cure_is_told_although_the_script_succeeds(project):
    project.write("k.cpp", "oops")
    script(project, "nvcc -c k.cpp")
    said = project.succeeds(f"{RUN} ./build.sh").stderr
    assert "a part of it failed" in said
    assert "succeeded" not in said


@pytest.mark.large
def test_a_build_tool_that_carries_on_after_a_failed_compile_is_cured(project):
    project.write("k.cu", KERNELS)
    project.write("setup.py", SWALLOWS.format(words=["nvcc", "-c", "k.cu"]))
    assert project.succeeds(f"{RUN} {sys.executable} setup.py build").stdout == "slow\nfast\n"


@pytest.mark.large
def test_a_tool_that_builds_nothing_runs_as_it_is_and_is_still_watched(project):
    project.script("bin/uv", 'echo "$1"; exec make')
    project.write("k.cpp", "uint32_t count;\n")
    project.makefile("@g++ -c k.cpp")
    script(project, "bin/uv run")
    assert project.succeeds(f"{RUN} ./build.sh").stdout == "run\n"
    assert (project / "k.o").exists()


@pytest.mark.large
def test_a_step_knows_itself_by_the_name_that_was_typed(project):
    project.script("configure", '# Generated by GNU Autoconf\necho "$0"')
    project.makefile("@echo $(MAKE)")
    script(project, 'echo "$0"', "./configure", "make -s")
    assert project.succeeds(f"{RUN} ./build.sh").stdout == "./build.sh\n./configure\nmake\n"


@pytest.mark.large
def test_no_retry_means_no_step_is_run_twice(project):
    makefile(project)
    script(project, "make || exit")
    assert "attempt 2" not in project.fails(f"{NVCCFIX} run --no-retry ./build.sh", "the next run will differ").stderr


@pytest.mark.large
def test_cures_reach_a_compiler_in_a_cleared_environment(project):
    project.write("k.cpp", "#include <cuda_runtime_api.h>\nint main() { return !cudaGetErrorName(cudaSuccess); }\n")
    project.makefile("env -i PATH=/usr/bin:/bin g++ k.cpp -o app -lcudart", "env -i ./app")
    assert "succeeded in 2 attempts" in project.succeeds(f"{RUN} make").stderr


def test_a_step_keeps_the_functions_that_the_script_exports(project):
    project.makefile("@module load cuda", head="SHELL = /bin/bash")
    project.write("build.sh", 'module() { echo "loaded $2"; }\nexport -f module\nmake\n')
    assert project.succeeds(f"{RUN} bash build.sh").stdout == "loaded cuda\n"
