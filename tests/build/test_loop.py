"""Attempt, diagnose, cure, and again; and what is remembered."""

import json
import sys

import pytest

from tests.support import NVCCFIX, RUN, need, need_make, patched
from tools import toolbox

REMOVED = "Compatibility with CMake < 3.5 has been removed"
UNSEEN = "NVCCFIX_WATCH_FOR= exec"


@pytest.fixture
def cmake4():
    return need(toolbox.cmake_release("newest"), "`python -m tools.test`, which fetches CMake")


@pytest.fixture
def old_project(project):
    project.write("a.c", "int main() {}")
    project.write("CMakeLists.txt", "cmake_minimum_required(VERSION 2.8)\nproject(p C)\nadd_executable(app a.c)\n")
    return project


def test_an_old_minimum_is_cured_remembered_and_forgotten(old_project, cmake4):
    project, configure = old_project, f"{cmake4} -G Ninja -B"
    project.fails(f"{configure} plain", REMOVED)
    first = project.succeeds(f"{RUN} {configure} build").stderr
    assert "nvccfix: attempt 2: cmake-version: " in first
    assert "succeeded in 2 attempts" in first
    assert "remembered cure cmake-version" in project.succeeds(f"{RUN} {cmake4} --build build").stderr
    project.succeeds("build/app")
    second = project.succeeds(f"{RUN} {configure} second").stderr
    assert "succeeded in 1 attempt" in second
    assert REMOVED not in second
    project.fails(f"{NVCCFIX} run --disable cmake-version -- {configure} third", REMOVED)
    assert "forgot 1 cure" in project.succeeds(f"{NVCCFIX} run --forget").stderr
    assert "attempt 2" in project.succeeds(f"{RUN} {configure} fourth").stderr


@pytest.mark.large
def test_a_cure_is_dropped_when_it_no_longer_fits(old_project, cmake4):
    old_project.succeeds(f"{RUN} {cmake4} -G Ninja -B build")
    old_project.cmake_project("", languages="NONE")
    assert "dropped the cure cmake-version" in old_project.succeeds(f"{RUN} {cmake4} -G Ninja -B new").stderr
    assert "POLICY_VERSION_MINIMUM" not in (old_project / "new/CMakeCache.txt").read_text()


@pytest.mark.large
def test_forget_takes_a_cure_out_of_cmakes_cache(old_project, cmake4):
    old_project.succeeds(f"{RUN} {cmake4} -G Ninja -B build -DMINE=kept")
    old_project.fails(f"{NVCCFIX} run --forget --no-retry -- {cmake4} --build build", REMOVED)
    assert "MINE" in (old_project / "build/CMakeCache.txt").read_text()


@pytest.mark.large
def test_cures_belong_to_one_toolkit(old_project, cmake4):
    old_project.succeeds(f"{RUN} {cmake4} -G Ninja -B build")
    other = old_project.script("other/bin/nvcc", "echo release 12.1")
    assert "remembered" not in old_project.run(f"{RUN} true", CUDA_HOME=other.parent.parent).stderr
    assert "remembered" in old_project.run(f"{RUN} true").stderr


@pytest.mark.large
def test_a_minimum_that_is_too_new_has_no_cure(project):
    project.write("CMakeLists.txt", "cmake_minimum_required(VERSION 99.0)\n")
    said = project.fails(f"{RUN} cmake -B build", "1. cmake-version").stderr
    assert "attempt 2" not in said
    assert "the log is in" in said


@pytest.mark.large
@pytest.mark.parametrize("way", ["--no-retry -- {cmake}", "-- ./configure.sh"])
def test_one_attempt_says_what_the_next_run_changes(old_project, cmake4, way):
    """The script's cmake is out of the preloaded library's sight."""
    old_project.script("configure.sh", f'{UNSEEN} {cmake4} "$@"')
    line = f"{NVCCFIX} run {way.format(cmake=cmake4)} -G Ninja -B build"
    first = old_project.fails(line, "the next run will differ: cmake-version")
    assert first.returncode == 1
    assert "attempt 2" not in first.stderr
    old_project.succeeds(line)


@pytest.mark.large
def test_a_script_is_run_again_when_the_user_allows_it(old_project, cmake4):
    old_project.script("configure.sh", f"{UNSEEN} {cmake4} -G Ninja -B build")
    assert "attempt 2: cmake-version" in old_project.succeeds(f"{NVCCFIX} run --retry -- ./configure.sh").stderr


def test_a_package_that_left_its_cuda_files_out_is_pointed_out(project):
    project.write("setup.py", "if False and torch.cuda.is_available(): CUDAExtension\n")
    assert (
        f"nvccfix run --arch 8.6 -- {sys.executable} setup.py build"
        in project.succeeds(f"{RUN} {sys.executable} setup.py build").stderr
    )


@pytest.mark.large
@pytest.mark.parametrize("damage", ["{", "[]", '{"format": 1, "cures": 3}', '{"format": 3}'])
def test_a_record_that_cannot_be_read_does_not_stop_the_build(old_project, cmake4, monkeypatch, damage):
    monkeypatch.setenv("XDG_DATA_HOME", str(old_project / "data"))
    old_project.run(f"{NVCCFIX} run --no-retry -- {cmake4} -G Ninja -B build")
    (record,) = old_project.folder.glob("data/nvccfix/projects/*")
    assert json.loads(record.read_text())["format"] == 2
    record.write_text(damage)
    assert "warning" in old_project.succeeds(f"{RUN} {cmake4} -G Ninja -B build").stderr
    assert (record.read_text() == damage) == (damage == '{"format": 3}')  # a later release's record is left alone


@pytest.mark.large
def test_a_cure_that_raises_costs_only_itself(old_project, cmake4):
    code = "import nvccfix._cures.cmake_version as cure; cure._enabled = lambda build: 1 / 0"
    done = old_project.fails(patched(code, "run", "--", cmake4, "-B", "build"), "internal error in the cure")
    assert done.returncode == 1


@pytest.mark.parametrize(("broken", "status"), [("project.recognise", 3), ("loop.examine", 3), ("closing.summary", 0)])
def test_a_bug_of_ours_leaves_the_build_and_its_status(project, broken, status):
    module, function = broken.split(".")
    code = f"import nvccfix._build.{module} as module; module.{function} = lambda *_: 1 / 0"
    done = project.run(patched(code, "run", "--", "sh", "-c", f"echo built; exit {status}"))
    assert (done.returncode, done.stdout) == (status, "built\n")
    assert done.stderr.startswith("nvccfix: warning: internal error")
    assert done.stderr.count("internal error") == 1


def scarce_memory(project, room):
    """A host compiler that is killed, as the kernel would kill it, when more than `room` compiles run at once."""
    crowded = f'[ "$(ls {project.folder} | grep -c running)" -gt {room} ]'
    return project.script(
        "tools/wrapper",
        f'case "$*" in *crowd*) touch {project.folder}/running$$; sleep 1; {crowded}; full=$?; sleep 0.3\n'
        f'rm {project.folder}/running$$; [ $full = 0 ] && kill -9 $$;; esac\nexec "$@"',
    )


def crowd(project, compiler, room):
    need_make()
    wrapper = scarce_memory(project, room)
    for number in range(3):
        project.write(f"crowd{number}.cpp", "")
    recipe = f"{compiler} -Xcompiler -wrapper,{wrapper}" if compiler == "nvcc" else f"g++ -wrapper {wrapper}"
    return f"objects: crowd0.ii crowd1.ii crowd2.ii\n%.ii: %.cpp\n\t{recipe} -E $< -o $@.tmp && mv $@.tmp $@\n"


@pytest.mark.parametrize("line", ["make -j3", "make --jobs 3 objects"])
def test_a_killed_compiler_gets_fewer_jobs(project, line):
    project.write("Makefile", crowd(project, "g++", room=1))
    project.fails(line, "Killed")
    assert "attempt 2: out-of-memory: running one job" in project.succeeds(f"{RUN} {line} -B").stderr


def test_fewer_jobs_hold_where_the_build_names_its_own_number(project):
    project.write("Makefile", "all:\n\tenv -u MAKEFLAGS make -B -j3 objects\n" + crowd(project, "nvcc", room=1))
    project.fails("make", "Killed")
    assert "attempt 2: out-of-memory" in project.succeeds(f"{RUN} make").stderr


@pytest.mark.large
def test_a_fault_that_returns_ends_the_loop_with_the_builds_status(project):
    project.write("Makefile", crowd(project, "g++", room=0))
    done = project.fails(f"{RUN} make -j2", "one compile alone needs more memory")
    assert done.returncode == 2
    assert "attempt 2" in done.stderr
    assert "attempt 3" not in done.stderr


@pytest.mark.large
def test_a_build_step_follows_the_toolkit_that_its_folder_was_configured_for(old_project, cmake4):
    other = old_project.script("other/bin/nvcc", "echo release 12.1")
    old_project.succeeds(f"{NVCCFIX} run --nvcc {other} -- {cmake4} -G Ninja -B build")
    assert "remembered cure cmake-version" in old_project.succeeds(f"{RUN} ninja -C build").stderr
