"""The build chooses its toolkit, and the preloaded library catches whichever nvcc it calls."""

import os
import shutil
import sys

import pytest

from nvccfix._base.paths import PACKAGE
from tests.support import MAIN, NVCCFIX, RUN, UNSUPPORTED, conda_nvcc, need, patched

WAYS = pytest.mark.parametrize("run", [RUN, f"{NVCCFIX} run --stand-in --"], ids=["watched", "stand-in"])
FAULTY = "-arch=sm_50 -E k.cu -o k.ii"

CALLER = r"""
#define _GNU_SOURCE
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#define IS(name) if (!strcmp(argv[1], #name))
int main(int argc, char **argv) {
  char *path = argv[2], *words[] = {"nvcc", "-Ia\\b", "k.cu", NULL}, *none[] = {NULL};
  pid_t pid;
  IS(execve) execve(path, words, none);
  IS(execv) execv(path, words);
  IS(execvp) execvp("nvcc", words);
  IS(execvpe) execvpe("nvcc", words, none);
  IS(execl) execl(path, "nvcc", words[1], words[2], NULL);
  IS(execlp) execlp("nvcc", "nvcc", words[1], words[2], NULL);
  IS(execle) execle(path, "nvcc", words[1], words[2], NULL, none);
  IS(posix_spawn) return posix_spawn(&pid, path, NULL, NULL, words, none) || wait(NULL) < 0;
  IS(posix_spawnp) return posix_spawnp(&pid, "nvcc", NULL, NULL, words, environ) || wait(NULL) < 0;
  IS(system) return system("nvcc '-Ia\\b' k.cu");
  return 9;
}
"""
CALLS = "execve execv execvp execvpe execl execlp execle posix_spawn posix_spawnp system"


def test_every_way_to_start_a_program_is_caught_even_with_an_empty_environment(project):
    nvcc = project.script("fake/nvcc", r'printf "%s\n" "$*"')
    project.write("caller.c", CALLER)
    project.succeeds("gcc caller.c -o caller")
    line = ["sh", "-c", f"for call in {CALLS}; do ./caller $call {nvcc}; done"]
    path = f"{project / 'absent'}:{nvcc.parent}:{os.environ['PATH']}"
    assert project.succeeds(line, PATH=path).stdout == "-Ia\\b k.cu\n" * 10
    assert project.succeeds([NVCCFIX, "run", "--", *line], PATH=path).stdout == "-Ia/b k.cu\n" * 10


def test_the_library_compiles_without_a_warning(project):
    project.succeeds(f"gcc -Wall -Wextra -Werror -O1 -c {PACKAGE}/_build/watch.c")


def test_an_nvcc_that_is_not_there_fails_as_it_would_have(project):
    (project / "folder/nvcc").mkdir(parents=True)
    code = (
        "import subprocess\nfor path in ('/no/nvcc', 'folder/nvcc'):\n"
        "  try: subprocess.run([path])\n  except OSError as error: print(error.errno)"
    )
    line = [sys.executable, "-c", code]
    assert project.succeeds([NVCCFIX, "run", "--", *line]).stdout == project.succeeds(line).stdout == "2\n13\n"


def test_nvcc_runs_with_the_users_preload_and_without_ours(project):
    project.succeeds("gcc -shared -xc /dev/null -o theirs.so")
    nvcc = project.script("fake/nvcc", 'echo "$LD_PRELOAD|$ASAN_OPTIONS"')
    project.makefile(f"@{nvcc} k.cu")
    theirs = project / "theirs.so"
    assert project.succeeds(f"{RUN} make", LD_PRELOAD=theirs).stdout == f"{theirs}|\n"


@WAYS
def test_a_makefile_keeps_its_flags_and_knows_its_own_name(project, run):
    project.write("k.cu", "#ifndef NEEDED\n#error lost\n#endif\n")
    project.makefile(f"@$(NVCC) {FAULTY}", "@echo $(SELF)", head="NVCC ?= nvcc -DNEEDED\nSELF := [$(MAKEFILE_LIST)]")
    plain = project.succeeds("make NVCC=true").stdout
    assert project.succeeds(f"{run} make").stdout.replace(" ", "") == plain.replace(" ", "") == "[Makefile]\n"


@WAYS
def test_a_makefile_that_leaves_nvcc_undefined(project, run):
    project.makefile(f"$(NVCC) {FAULTY}", "test -f k.ii -a -f $(CUDA_HOME)/include/cuda.h")
    project.fails("make", "Error")
    project.succeeds(f"{run} make")


@WAYS
@pytest.mark.parametrize("variable", ["NVCC", "CUDACXX", "PYTORCH_NVCC"])
def test_a_toolkit_pinned_by_a_variable_is_the_one_that_runs_repaired(project, run, variable):
    other = project.script("other/bin/nvcc", 'echo OTHER "$@"')
    done = project.succeeds(f"""{run} sh -c '${variable} "-Ia\\b" k.cu'""", **{variable: f"{other} -w"})
    assert done.stdout == "OTHER -w -Ia/b k.cu\n"


@WAYS
def test_a_toolkit_pinned_by_the_makefile_is_the_one_that_runs(project, run):
    project.script("other/bin/nvcc", "echo OTHER")
    project.makefile("@$(CUDA_PATH)/bin/nvcc --version", head=f"CUDA_PATH ?= {project / 'other'}")
    assert project.succeeds(f"{run} make").stdout == "OTHER\n"


def test_the_nvcc_that_the_user_names_takes_every_call(project):
    chosen = project.script("chosen/bin/nvcc", "echo CHOSEN")
    project.makefile("@nvcc -V", "@$(NVCC) -V", f"@{shutil.which('nvcc')} -V")
    assert project.succeeds(f"{NVCCFIX} run --nvcc {chosen} -- make").stdout == "CHOSEN\n" * 3


@pytest.mark.large
def test_a_cmake_folder_moves_to_the_nvcc_that_the_user_names_and_keeps_its_cache(project):
    other = conda_nvcc()
    project.cmake_project("")
    configure = f"cmake -B build -G Ninja -DCMAKE_CUDA_COMPILER={shutil.which('nvcc')}"
    project.succeeds(f"{configure} -DMINE=kept")
    assert "identification is NVIDIA 12.9" in project.succeeds(f"{NVCCFIX} run --nvcc {other} -- {configure}").stdout
    assert "MINE:UNINITIALIZED=kept" in (project / "build/CMakeCache.txt").read_text()


@WAYS
def test_a_run_path_leads_to_the_users_toolkit(project, run):
    project.script("toolkit/bin/nvcc", "true")
    project.write("toolkit/include/cuda_runtime.h", "")
    project.write("m.c", "int main() {}")
    project.makefile("gcc m.c -Wl,-rpath,$(CUDA_HOME)/lib64 -o app")
    project.succeeds(f"{run} make", CUDA_HOME=project / "toolkit")
    assert f"[{project / 'toolkit/lib64'}]" in project.succeeds("readelf -d app").stdout


@pytest.mark.large
@WAYS
def test_a_home_folder_with_a_blank(project, run):
    project.makefile(f"$(NVCC) {FAULTY}", "test -f k.ii -a -f $(CUDA_HOME)/include/cuda.h")
    home = {"XDG_CACHE_HOME": project / "my home/cache", "XDG_DATA_HOME": project / "my home/data"}
    for _ in range(2):  # the second finds the library compiled
        assert "cannot watch" not in project.succeeds(f"{run} make", **home).stderr


@WAYS
def test_a_wrapper_that_calls_the_nvcc_in_cuda_home(project, run):
    project.script("bin/nvcc", 'exec "$CUDA_HOME/bin/nvcc" "$@"')
    project.script("cuda/bin/nvcc", f'exec {shutil.which("nvcc")} "$@"')
    project.makefile(f"timeout 60 nvcc {FAULTY}")
    done = project.succeeds(f"{run} make", PATH=f"{project / 'bin'}:{os.environ['PATH']}", CUDA_HOME=project / "cuda")
    assert "1 call of" in done.stderr


def test_scripts_with_no_first_line(project):
    project.write("bin/nvcc", 'echo "$@"\n').chmod(0o755)
    project.write("build.sh", "bin/nvcc '-Ia\\b' k.cu\n").chmod(0o755)
    assert project.succeeds(f"{RUN} ./build.sh").stdout == "-Ia/b k.cu\n"


@pytest.mark.large
def test_a_cache_in_front_of_nvcc_hits_and_misses_when_a_repair_changes(project):
    need("ccache", "`apt install ccache`")
    project.write("k.cpp", "int value = V;\n")
    project.makefile("ccache nvcc -arch=sm_50 -c k.cpp -o k.o")
    objects = []
    for value in (1, 1, 2):
        project.succeeds(f"{NVCCFIX} run --define V={value} -- make", CCACHE_DIR=project / "ccache")
        objects.append((project / "k.o").read_bytes())
    assert objects[0] == objects[1] != objects[2]
    assert "direct_cache_hit\t1" in project.succeeds("ccache --print-stats", CCACHE_DIR=project / "ccache").stdout


@pytest.mark.large
def test_after_an_uninstall_the_same_cmake_command_keeps_the_cache(project):
    project.write("k.cu", MAIN)
    project.cmake_project("add_executable(app k.cu)")
    install = project / "install"
    shutil.copytree(PACKAGE, install / "nvccfix")
    shutil.copy(f"{PACKAGE}/../../cmake/NvccFix.cmake", install / "nvccfix/_cmake")
    configure = f"cmake -B build -G Ninja -DCMAKE_CUDA_COMPILER={shutil.which('nvcc')}"
    project.succeeds(f"{sys.executable} -m nvccfix run -- {configure} -DMINE=kept", PYTHONPATH=install)
    shutil.rmtree(install)
    project.succeeds(configure)
    assert "MINE:UNINITIALIZED=kept" in (project / "build/CMakeCache.txt").read_text()
    project.succeeds("cmake --build build")


def test_with_no_c_compiler_the_stand_in_serves_and_says_so(project):
    project.makefile(f"nvcc {FAULTY}")
    project.fails("make", UNSUPPORTED)
    line = patched("import nvccfix._build.watch as watch; watch.which = lambda name: None", "run", "--", "make")
    assert "no working C compiler; using a stand-in" in project.succeeds(line, XDG_CACHE_HOME=project / "cache").stderr


@pytest.mark.large
def test_a_damaged_library_is_compiled_again(project):
    project.succeeds(f"{RUN} true", XDG_CACHE_HOME=project / "cache")
    next(project.folder.glob("cache/nvccfix/*.so")).write_bytes(b"damaged")
    project.makefile(f"{shutil.which('nvcc')} {FAULTY}")
    assert "ld.so" not in project.succeeds(f"{RUN} make", XDG_CACHE_HOME=project / "cache").stderr
