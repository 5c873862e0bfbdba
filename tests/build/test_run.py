"""`nvccfix run` with real build tools."""

import os
import shutil
import signal
import subprocess
import sys
from itertools import dropwhile

import pytest

from tests.support import MAIN, NVCCFIX, RUN, UNSUPPORTED, need_make, patched


@pytest.mark.parametrize(
    "compiler",
    ["NVCC = nvcc", f"NVCC = {shutil.which('nvcc')}", "NVCC = $(CUDA_PATH)/bin/nvcc", "NVCC = $(CUDA_HOME)/bin/nvcc"],
)
def test_makefile(project, compiler):
    need_make()
    project.write(
        "Makefile", f"{compiler}\nall:\n\t$(NVCC) -arch=sm_50 -fPIC -E k.cu -o a.ii\n\t$(NVCC) -fPIC -E k.cu -o b.ii\n"
    )
    assert project.run("make").returncode != 0
    summary = project.succeeds(f"{RUN} make").stderr.splitlines()
    summary = list(dropwhile(lambda line: "2 calls" not in line, summary))
    assert summary[0].endswith("2 repaired")
    assert summary[1:4] == [
        "nvccfix:   gnu-flag: 2 calls",
        "nvccfix:   gpu-arch: 1 call",
        "nvccfix:     CUDA 13.0 no longer builds for sm_50; building for sm_75 with PTX",
    ]


@pytest.mark.large
def test_meson(project):
    project.write("k.cu", MAIN)
    project.write("meson.build", "project('p', 'cuda')\nexecutable('app', 'k.cu', cuda_args: ['-arch=sm_50'])\n")
    project.fails("sh -c 'meson setup plain && ninja -C plain'", UNSUPPORTED)
    project.succeeds(f"{RUN} meson setup build")
    project.succeeds("ninja -C build")
    project.succeeds("build/app")


@pytest.mark.large
def test_scikit_build_core_with_isolation(project):
    project.write(
        "pyproject.toml",
        '[build-system]\nrequires = ["scikit-build-core"]\nbuild-backend = "scikit_build_core.build"\n'
        '[project]\nname = "kernels"\nversion = "1"\n',
    )
    project.cmake_project(
        "add_library(k MODULE k.cu)\nset_property(TARGET k PROPERTY CUDA_ARCHITECTURES 50)\n"
        "install(TARGETS k DESTINATION .)"
    )
    pip = f"{sys.executable} -m pip install --target installed ."
    project.fails(pip, UNSUPPORTED)
    said = project.succeeds(f"{RUN} {pip}").stderr
    assert "nvccfix: 1 call of" in said  # CMake's own tests of the compiler do not count
    assert "nvccfix:   gpu-arch: 1 call" in said
    assert (project / "installed/libk.so").exists()


@pytest.mark.large
def test_cmake_with_an_explicit_compiler_and_a_folder_that_outlives_the_run(project):
    project.write("k.cu", "static_assert(FROM_RUN == 1);\n")
    project.cmake_project("add_library(k k.cu)", before="set(CMAKE_CUDA_ARCHITECTURES 50)")
    configure = "cmake -G Ninja -DCMAKE_CUDA_COMPILER=nvcc -DCMAKE_CUDA_HOST_COMPILER=/no/g++"
    assert project.run(f"{configure} -B plain").returncode != 0
    project.succeeds(f"{NVCCFIX} run --define FROM_RUN=1 -- {configure} -B build")
    project.succeeds("cmake build")
    assert "gpu-arch" in project.succeeds("cmake --build build").stdout


@pytest.mark.large
@pytest.mark.parametrize("stand_ins_are_deleted", [False, True])
def test_a_cmake_folder_takes_the_settings_of_its_latest_run(project, monkeypatch, stand_ins_are_deleted):
    monkeypatch.setenv("XDG_DATA_HOME", str(project / "data"))
    project.write("k.cu", "int main() { return STATUS; }\n")
    project.cmake_project("add_executable(app k.cu)")
    project.succeeds(f"{NVCCFIX} run --define STATUS=3 -- cmake -B build -G Ninja")
    if stand_ins_are_deleted:
        shutil.rmtree(project / "data")
    project.succeeds(f"{NVCCFIX} run --define STATUS=4 -- cmake build")
    project.succeeds("cmake build")
    project.succeeds("cmake --build build")
    assert project.run("build/app").returncode == 4


@pytest.mark.large
def test_a_cmake_hook_of_the_users_own_stays(project):
    hook = project.write("hook.cmake", 'message("my hook ran")')
    project.cmake_project("", languages="NONE")
    project.succeeds(f"cmake -B build -DCMAKE_PROJECT_INCLUDE_BEFORE={hook}")
    assert "my hook ran" in project.succeeds(f"{RUN} cmake build").stderr
    later = project.succeeds("cmake build")
    assert "my hook ran" in later.stderr
    assert "-- nvccfix" in later.stdout


@pytest.mark.large
def test_find_cuda_in_a_cmake_that_a_script_starts(project, each_cmake):
    project.cmake_project(
        "find_package(CUDA REQUIRED)\ncuda_add_library(k k.cu OPTIONS -arch=sm_50)", languages="C CXX"
    )
    script = project.script("build.sh", f'{each_cmake} -B "$1" -G Ninja && ninja -C "$1"')
    project.fails(f"{script} plain", UNSUPPORTED)
    project.succeeds(f"{RUN} {script} build")
    project.succeeds("ninja -C build -t clean")
    project.succeeds("ninja -C build")


@pytest.mark.large
def test_a_script_that_needs_cuda_home_gets_it_from_its_second_run_on(project):
    line = "$CUDA_HOME/bin/nvcc -arch=sm_50 -E k.cu >/dev/null && ls $CUDA_HOME/include/cuda.h"
    project.fails([NVCCFIX, "run", "--", "sh", "-c", line], "the next run will differ: wrong-toolkit")
    project.succeeds([NVCCFIX, "run", "--", "sh", "-c", line])


def test_a_build_that_uses_other_parts_of_cuda_home_keeps_working(project):
    need_make()
    project.script("cuda/bin/nvcc", f'exec {shutil.which("nvcc")} "$@"')
    project.script("cuda/bin/compute-sanitizer", "true")
    project.script("cuda/bin/g++", "false")  # people put one there for nvcc alone
    project.write("cuda/include/cuda_runtime.h", "")
    project.write("cuda/samples/common/inc/helper_cuda.h", "")
    project.write("host.cpp", "#include <helper_cuda.h>\n")
    project.write(
        "Makefile", "all:\n\tg++ -I$(CUDA_HOME)/samples/common/inc -c host.cpp\n\t$(CUDA_HOME)/bin/compute-sanitizer\n"
    )
    for line in ("make", f"{RUN} make"):
        project.succeeds(line, CUDA_HOME=project / "cuda")


@pytest.mark.parametrize("way", ["", "--stand-in"])
def test_a_prefix_that_nvcc_shares_keeps_its_place_among_cmakes_packages(project, way):
    """CMake looks for packages above each folder on PATH, and a stand-in's folder goes first."""
    project.script("env/bin/nvcc", f'exec {shutil.which("nvcc")} "$@"')
    for name in ("conda-meta/history", "include/cuda_runtime.h", "lib/libcudnn.so", "lib/stubs/libcuda.so"):
        project.write(f"env/{name}", "")
    for package in ("env/lib/cmake/A", "env/share/B", "env/lib/cmake/C", "first/lib/cmake/C"):
        project.write(f"{package}/{package[-1]}Config.cmake", 'message("found ${CMAKE_CURRENT_LIST_DIR}")')
    project.cmake_project("find_package(A)\nfind_package(B)\nfind_package(C)", languages="NONE")
    path = f"{project / 'first/bin'}:{project / 'env/bin'}:{os.environ['PATH']}"
    plain = project.succeeds("cmake -B plain", PATH=path).stderr.splitlines()
    assert len(plain) == 3
    assert project.succeeds(f"{NVCCFIX} run {way} -- cmake -B build", PATH=path).stderr.splitlines()[:3] == plain


def test_a_stand_in_keeps_the_launcher_in_the_users_variable(project):
    said = project.succeeds(
        [NVCCFIX, "run", "--stand-in", "sh", "-c", 'echo "$PYTORCH_NVCC|$NVCC"'],
        PYTORCH_NVCC="ccache nvcc",
        NVCC="nvcc -w",
    )
    torch, make = said.stdout.strip().split("|")
    assert torch == f"ccache {make.removesuffix(' -w')}"
    assert torch.endswith("/bin/nvcc")


def test_status_stdin_and_signals_pass_through(project):
    done = project.run(f"{RUN} sh -c 'cat; exit 7'", input="typed")
    assert (done.returncode, done.stdout) == (7, "typed")
    assert "failed with status 7" in done.stderr
    assert project.run(f"{RUN} sh -c 'kill -TERM $$'").returncode == -signal.SIGTERM


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_to_run_reaches_the_build(number):
    line = [NVCCFIX, "run", "--", "sh", "-c", "echo ready; exec sleep 60"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(line, text=True, start_new_session=True, **pipes) as process:
        process.stdout.readline()
        process.send_signal(number)
        assert process.wait() == -number
        assert "Traceback" not in process.stderr.read()


def test_a_signal_while_the_build_starts_reaches_it(project):
    code = (
        "import subprocess\n"
        "class Late(subprocess.Popen):\n"
        "  def __init__(self, words, **options):\n"
        "    if words[0] == 'sleep': os.kill(os.getpid(), 15)\n"
        "    super().__init__(words, **options)\n"
        "subprocess.Popen = Late"
    )
    done = project.run(patched(code, "run", "--", "sleep", "60"))
    assert done.returncode == -signal.SIGTERM
    assert done.stderr == ""


def test_under_nohup_the_build_ignores_a_hangup(project):
    project.succeeds(f"nohup {RUN} sh -c 'kill -HUP $$'")
