"""Builds that look for CUDA, give up, and succeed without it. The machine's toolkit is where they do not look."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from nvccfix._checks.gave_up import is_switched_off, unfound_in
from tests.support import need, need_make
from tests.toolchain.machines import USES_CUBLAS, Machine

FETCH = ("--fetch",)
MESON = Path(sys.executable).with_name("meson")
MAIN = """\
#include <stdio.h>
int gpu(void);
int main(void) {
#ifdef HAVE_GPU
  return !printf("gpu %d", gpu());
#endif
  return !puts("cpu");
}
"""
# nvcc passes a C file on to gcc, which is much quicker than a kernel.
GPU = "int gpu(void) { return 7; }\n"
MAKEFILE = """\
NVCC := $(shell command -v nvcc)
ifneq ($(NVCC),)
CFLAGS += -DHAVE_GPU
OBJECTS = gpu.o
endif
app: main.o $(OBJECTS)
\tcc $^ -o $@
gpu.o: gpu.c
\t$(NVCC) -c gpu.c
"""
CMAKE = """\
find_program(MY_COMPILER nvcc NO_CMAKE_SYSTEM_PATH)
if(MY_COMPILER)
  set(FOUND ON)
endif()
option(USE_CUDA "Use CUDA" ${FOUND})
add_executable(app main.c)
if(USE_CUDA)
  add_custom_command(OUTPUT gpu.o COMMAND ${MY_COMPILER} -c ${CMAKE_SOURCE_DIR}/gpu.c)
  target_sources(app PRIVATE gpu.o)
  target_compile_definitions(app PRIVATE HAVE_GPU)
endif()
"""
CONFIGURE = """\
AC_INIT([p], [1])
AC_ARG_WITH([cuda], [])
AS_IF([test "$with_cuda" != no], [AC_PATH_PROG([NVCC], [nvcc])])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
"""
CONFIGURE_CMAKE, BUILD_CMAKE = ("cmake", "-G", "Ninja", "-B", "build"), ("cmake", "--build", "build")


@pytest.fixture
def machine(project, monkeypatch):
    need_make()
    machine = Machine(project, monkeypatch)
    machine.nvcc_wheel()
    project.write("main.c", MAIN)
    project.write("gpu.c", GPU)
    return machine


@pytest.fixture
def autoconf(machine, project):
    project.write("configure.ac", CONFIGURE)
    project.write("Makefile.in", MAKEFILE.replace("$(shell command -v nvcc)", "@NVCC@"))
    project.succeeds([need("autoconf", "`apt install autoconf`")])


@pytest.mark.large
def test_a_makefile_that_finds_no_nvcc_is_told_of_and_then_built_anew(machine, project):
    project.write("Makefile", MAKEFILE)
    told = "did not find nvcc, and went on without it; to supply it and have the project look again: "
    assert f"{told}nvccfix run --fetch -- make" in machine.builds("make")
    assert machine.starts("app") == "cpu"
    assert "succeeded in 2 attempts" in machine.builds("make", options=FETCH)
    assert machine.starts("app") == "gpu 7"
    built = (project / "main.o").stat().st_mtime_ns
    assert "remembered cure wrong-toolkit" in machine.builds("make")
    assert (project / "main.o").stat().st_mtime_ns == built


@pytest.mark.large
def test_objects_are_made_again_also_when_the_cure_waits_for_the_next_run(machine, project):
    project.write("Makefile", MAKEFILE)
    assert "the next run will differ" in machine.builds("make", options=(*FETCH, "--no-retry"))
    machine.builds("make")
    assert machine.starts("app") == "gpu 7"


def test_a_makefile_that_skips_its_program_for_want_of_the_driver_builds_it(machine, project):
    toolkit = machine.toolkit()
    project.write("m.c", "#include <cuda.h>\nint main(void) { return cuInit(0); }\n")
    project.write(
        "Makefile",
        f"CUDA_PATH ?= {toolkit}\nPLACES ?= $(CUDA_PATH)/lib64/stubs\n"
        "STUB := $(shell find -L $(PLACES) -name libcuda.so 2> /dev/null)\n"
        "ifeq ($(STUB),)\n$(info >>> WARNING - libcuda.so not found <<<)\nSKIP = @echo\nendif\n"
        "app:\n\t$(SKIP) $(CUDA_PATH)/bin/nvcc m.c -o app -lcuda\n",
    )
    assert "did not find the CUDA driver library" in machine.builds("make")
    machine.builds("make", options=FETCH)
    assert "libcuda.so.1" in machine.dynamic_section("app")


@pytest.mark.parametrize("words", [["USE_CUDA=0"], ["NVCC="], ["-n"]])
def test_a_user_who_switches_cuda_off_is_left_alone(machine, project, words):
    project.write("Makefile", MAKEFILE)
    assert machine.builds("make", *words, options=FETCH) == ""


@pytest.mark.large
def test_a_cure_that_breaks_the_build_is_taken_back(machine, project):
    project.write("Makefile", MAKEFILE)
    project.write("gpu.c", "oops")
    said = machine.builds("make", options=FETCH)
    assert "with the CUDA that it had gone without, the build fails: gpu.c:1" in said
    assert machine.starts("app") == "cpu"
    assert "remembered" not in machine.builds("make")
    assert "none of what it built has CUDA code" in machine.declines("make", options=("--arch", "86"))


def test_a_library_that_was_missed_in_one_place_and_linked_from_another_is_no_shortfall(machine, project):
    libraries = machine.wheel("cublas") / "lib"
    project.write("a.c", "int cublasGetVersion(void);\nint main(void) { return cublasGetVersion(); }\n")
    link = f"cc a.c {libraries}/libcublas.so.13 -Wl,-rpath,{libraries}"
    project.makefile(link, head="$(info cuBLAS not found, so trying pip's)")
    assert machine.builds("make", options=FETCH) == ""


@pytest.mark.large
def test_a_cure_that_does_not_help_costs_one_rebuild_and_no_more(machine, project):
    machine.wheel("cublas")
    project.write("Makefile", "$(info /opt/old/libcublas.so not found)\napp: main.c\n\tcc main.c -o app\n")
    assert "attempt 2" in machine.builds("make", options=FETCH)
    built, said = (project / "app").stat().st_mtime_ns, machine.builds("make")
    assert "did not find cuBLAS" in said
    assert "--fetch" not in said
    assert (project / "app").stat().st_mtime_ns == built


@pytest.mark.large
def test_cmake_asks_again_what_it_has_cached(machine, project):
    project.cmake_project(CMAKE, languages="C")
    assert "nvccfix run --fetch -- cmake -G Ninja -B build" in machine.builds(*CONFIGURE_CMAKE)
    machine.builds(*CONFIGURE_CMAKE, options=FETCH)
    machine.builds(*BUILD_CMAKE)
    assert machine.starts("build/app") == "gpu 7"


@pytest.mark.large
def test_a_cmake_folder_goes_back_when_its_build_step_fails(machine, project):
    project.cmake_project(CMAKE, languages="C")
    project.write("gpu.c", "oops")
    machine.builds(*CONFIGURE_CMAKE, options=FETCH)
    assert "attempt 2: without it again" in machine.builds(*BUILD_CMAKE)
    project.succeeds([*BUILD_CMAKE, "--clean-first"])
    assert machine.starts("build/app") == "cpu"


@pytest.mark.large
def test_a_switch_in_cmakes_cache_stays_as_the_user_set_it(machine, project):
    project.cmake_project(CMAKE.replace('CUDA" ${FOUND}', 'CUDA" ON'), languages="C")
    project.succeeds([*CONFIGURE_CMAKE, "-DUSE_CUDA=OFF"])
    assert machine.builds(*CONFIGURE_CMAKE, options=FETCH) == machine.builds(*BUILD_CMAKE, options=FETCH) == ""


@pytest.mark.large
def test_a_folder_in_which_check_language_found_nothing_gets_its_kernels(machine, project):
    project.cmake_project(
        "include(CheckLanguage)\ncheck_language(CUDA)\nif(CMAKE_CUDA_COMPILER)\n"
        "  enable_language(CUDA)\n  set(kernels k.cu)\nendif()\nadd_executable(app main.c ${kernels})",
        languages="C",
    )
    project.succeeds(CONFIGURE_CMAKE)
    assert "machine code for" in machine.builds(*BUILD_CMAKE, options=("--arch", "86"))


@pytest.mark.large
def test_meson_looks_again(machine, project):
    project.write(
        "meson.build",
        "project('p', 'c')\nnvcc = find_program('nvcc', required: false)\nif nvcc.found()\n"
        "  gpu = custom_target(output: 'gpu.o', input: 'gpu.c', command: [nvcc, '-c', '@INPUT@'])\n"
        "  executable('app', 'main.c', gpu, c_args: '-DHAVE_GPU')\nelse\n  executable('app', 'main.c')\nendif # k.cu\n",
    )
    project.succeeds([MESON, "setup", "build"])
    machine.builds("ninja", "-C", "build", options=FETCH)
    assert machine.starts("build/app") == "gpu 7"


@pytest.mark.large
def test_a_meson_folder_that_cannot_go_back_is_told_of_and_the_cure_is_dropped(machine, project):
    project.write("k.cu", "oops")
    project.write(
        "meson.build",
        "project('p', 'c')\nexecutable('app', 'main.c', add_languages('cuda', required: false) ? ['k.cu'] : [])\n",
    )
    machine.builds(MESON, "setup", "build", options=FETCH)
    assert "set up a new one" in machine.declines("ninja", "-C", "build")
    assert "remembered" not in machine.builds(MESON, "setup", "new")


@pytest.mark.large
@pytest.mark.usefixtures("autoconf")
def test_a_folder_that_autoconf_configured_without_nvcc_is_configured_again(machine, project):
    project.succeeds("./configure")
    machine.builds("make", options=FETCH)
    assert machine.starts("app") == "gpu 7"


@pytest.mark.large
@pytest.mark.usefixtures("autoconf")
def test_an_option_of_configure_is_heeded_by_make(machine):
    assert machine.builds("./configure", "--without-cuda", options=FETCH) == machine.builds("make", options=FETCH) == ""


@pytest.mark.large
@pytest.mark.usefixtures("autoconf")
@pytest.mark.parametrize(("source", "printed"), [(GPU, "gpu 7"), ("oops", "cpu")])
def test_a_script_runs_once_while_its_steps_get_cuda_or_lose_it_again(machine, project, source, printed):
    project.write("gpu.c", source)
    project.script(
        "build.sh", f"set -e\necho ran >> steps\nPATH={Path(shutil.which('make')).parent}\n./configure\nmake"
    )
    said = machine.builds("./build.sh", options=FETCH)
    assert (machine.starts("app"), (project / "steps").read_text()) == (printed, "ran\n")
    assert ("did not find nvcc" in said) == (printed == "cpu")
    assert "the next run will differ" not in said
    assert ("remembered" in machine.builds("true")) == (printed != "cpu")


@pytest.mark.large
@pytest.mark.parametrize("options", [FETCH, ("--arch", "86")])
def test_a_setup_py_that_tells_cmake_of_no_gpu_builds_its_cuda_code(machine, project, monkeypatch, options):
    machine.toolkit()
    machine.pytorch("13.0")
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    (machine.site / "torch/__init__.py").write_text("from torch import cuda\n")
    (machine.site / "torch/cuda.py").write_text(
        "is_available = device_count = current_device = lambda: 0\nget_device_capability = get_device_properties = 0\n"
    )
    project.cmake_project(CMAKE.replace('CUDA" ${FOUND}', 'CUDA" ON'), languages="C")
    project.write(
        "setup.py",
        "import subprocess, torch\noff = [] if torch.cuda.is_available() else ['-DUSE_CUDA=OFF']\n"
        f"subprocess.check_call([*{CONFIGURE_CMAKE}, *off])\nsubprocess.check_call({BUILD_CMAKE})\n",
    )
    command = (sys.executable, "setup.py", "build")
    assert "nvccfix run --arch 8.6 -- " in machine.builds(*command)
    project.run(machine.nvccfix("run", *options, "--", *command))
    assert machine.starts("build/app") == "gpu 7"


@pytest.mark.large
@pytest.mark.parametrize(
    "search",
    [
        "find_library(FAST_MATH NAMES cublas HINTS /nowhere)\ntarget_link_libraries(app ${FAST_MATH})",
        "find_library(FAST_MATH cublas REQUIRED)\ntarget_link_libraries(app ${FAST_MATH})",
        "foreach(name cublas)\nfind_library(MY_${name}_FILE ${name})\ntarget_link_libraries(app ${MY_${name}_FILE})\n"
        "endforeach()",
        'find_library(X cublas)\nif(NOT X)\nmessage(FATAL_ERROR "No")\nendif()\ntarget_link_libraries(app ${X})',
    ],
)
def test_a_library_under_any_variable_is_supplied(machine, project, search):
    machine.toolkit()
    machine.wheel("cublas", answer=4)
    project.write("main.c", USES_CUBLAS)
    project.cmake_project(f"add_executable(app main.c)\n{search}", languages="C")
    machine.rescues("CMake Error", *CONFIGURE_CMAKE)
    machine.builds(*BUILD_CMAKE)
    assert machine.starts("build/app") == "4"


@pytest.mark.large
def test_another_library_under_such_a_variable_is_not(machine, project):
    project.cmake_project("find_library(FAST_MATH openblas_x REQUIRED)", languages="C")
    assert "attempt 2" not in machine.declines(*CONFIGURE_CMAKE)


@pytest.mark.parametrize(
    ("output", "parts"),
    [
        ("checking for nvcc... no", ["nvcc"]),
        ("checking for cuda.h... no\nchecking for cuInit in -lcuda... no", ["cudart", "driver"]),
        ("checking for cublas_v2.h... no\nchecking for cublas_v2.h in /opt/cuda... yes", []),
        ("Checking for C library cufft... no", ["cufft"]),
        ("-- Looking for a CUDA compiler - NOTFOUND", ["nvcc"]),
        ("-- Looking for cublasCreate_v2 in cublas - not found", ["cublas"]),
        ("-- Could NOT find CUDA (missing: CUDA_TOOLKIT_ROOT_DIR)", ["nvcc"]),
        ("Compiler for language cuda for the host machine not found.", ["nvcc"]),
        ("Library cublas found: NO\nLibrary curand found: YES", ["cublas"]),
        ("/bin/sh: 1: nvcc: not found\r", ["nvcc"]),
        ('test -f x || echo "libcuda.so not found"\n/usr/bin/ld: cannot find -lcublas', []),
        ("checking for cudnn.h... no\nchecking whether to use cuda... no", []),
        ("No CUDA runtime is found\ncould not find cuda devices\nCUDA device not found\nno CUDA GPUs found", []),
        ("libcuda.so.1: cannot open shared object file\nmy_cuda.h not found", []),
    ],
)
def test_what_a_configure_step_says(output, parts):
    assert unfound_in(output) == parts


@pytest.mark.parametrize(
    ("line", "is_off"),
    [
        *((word, True) for word in ("GPU=0", "-DGGML_CUDA:BOOL=OFF", "--disable-cuda", "--with-cuda=no", "NO_CUDA=1")),
        *((word, True) for word in ("CPU_ONLY=1", "-Dcuda=disabled", "-DCMAKE_DISABLE_FIND_PACKAGE_CUDA=TRUE")),
        *((word, False) for word in ("NO_CUDA=0", "CUDA_VISIBLE_DEVICES=0", "--with-cuda=/opt", "cuda", "-C gpu")),
        ("-DUSE_CUDA=ON -DTEST_CUDA=OFF", False),
    ],
)
def test_what_switches_cuda_off(line, is_off):
    assert is_switched_off(line.split(), {}) == is_off


@pytest.mark.large
@pytest.mark.usefixtures("autoconf")
def test_a_makefile_that_was_edited_after_configure_is_not_overwritten(machine, project):
    project.succeeds("./configure")
    (project / "Makefile").write_text(text := (project / "Makefile").read_text() + "# mine\n")
    os.utime(project / "Makefile", ns=(time := (project / "config.log").stat().st_mtime_ns + 1, time))
    assert (
        "would overwrite your changes to Makefile"
        in project.run(machine.nvccfix("run", "--arch", "86", "--", "make")).stderr
    )
    assert (project / "Makefile").read_text() == text
