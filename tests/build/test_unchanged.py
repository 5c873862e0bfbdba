"""Builds that work go on working, in places and in ways that nvccfix might disturb."""

import json
import os
import shutil
import stat
import time

import pytest

from tests.build.mixing import RIGHT, makefile, printed
from tests.support import NVCCFIX, RUN, need, need_make


def in_own_mounts(project, script, **environment):
    if os.geteuid() or project.run([need("unshare", "`apt install util-linux`"), "-m", "true"]).returncode:
        need("mount-namespace", "a root user who may mount")
    return project.succeeds(["unshare", "-m", "sh", "-ec", script], **environment)


def test_a_makefile_keeps_its_own_defaults(project):
    need_make()
    project.write("Makefile", "export\nall:\n\t@$(MAKE) -sC sub\n")
    project.write("sub/Makefile", "CUDA_HOME ?= /own\nall: NVCC ?= goals\nall:\n\t@echo $(CUDA_HOME) $(NVCC)\n")
    assert project.succeeds(f"{RUN} make -s").stdout == "/own goals\n"


@pytest.mark.large
def test_a_variable_of_the_projects_own_is_never_pointed_at_the_toolkit(project):
    head = "CUDA_HOME = /usr/local/cuda-10.1\nBUILD_DIR = /tmp/build-cuda\nCUDA_DIR ?= src/cuda"
    project.makefile("$(CUDA_HOME)/bin/nvcc -E k.cu -o k.ii", "@echo rm -r $(BUILD_DIR) $(CUDA_DIR) >kept", head=head)
    assert "giving make CUDA_HOME=" in project.succeeds(f"{RUN} make").stderr
    assert (project / "kept").read_text() == "rm -r /tmp/build-cuda src/cuda\n"


def test_ldd_does_not_list_the_preloaded_library(project):
    project.makefile(f"@ldd {shutil.which('make')} | cut -d'(' -f1")
    assert project.succeeds(f"{RUN} make").stdout == project.succeeds("make").stdout


def test_another_users_step_hears_nothing_of_it(project):
    if os.geteuid():
        need("root", "a root user")
    project.makefile(f"@{need('setpriv', '`apt install util-linux`')} --reuid 65534 sh -c 'id -u'")
    done = project.succeeds(f"{RUN} make")
    assert (done.stdout, done.stderr) == ("65534\n", "")


def test_a_job_in_the_background_lives_on_and_is_heard(project):
    job = "(while [ ! -e go ]; do sleep 0.1; done; echo late; echo later; touch alive) &"
    project.makefile(f"@{job}")
    project.succeeds(["sh", "-c", f"{RUN} make >out 2>&1"])
    project.write("go", "")
    for _ in range(600):
        if (project / "alive").exists() and "later" in (project / "out").read_text():
            break
        time.sleep(0.1)
    assert (project / "out").read_text() == "late\nlater\n"
    assert (project / "alive").exists()


def test_output_that_cannot_be_written_is_a_failure(project):
    project.makefile("@echo result")
    assert project.run(["sh", "-c", "make >/dev/full"]).returncode
    project.fails(["sh", "-c", f"{RUN} make >/dev/full"], "could not be written")


@pytest.mark.parametrize("has_cache", [True, False])
def test_only_its_owner_can_read_a_log(project, has_cache):
    (project / "tmp").mkdir()
    cache = project / ("cache" if has_cache else "k.cu/cache")
    project.run(f"{RUN} false", TMPDIR=project / "tmp", XDG_CACHE_HOME=cache)
    (log,) = project.folder.rglob("*.log")
    assert stat.S_IMODE(log.stat().st_mode) == 0o600


def test_a_run_that_succeeds_leaves_no_log_and_no_data(project):
    project.succeeds(f"{RUN} echo built", XDG_CACHE_HOME=project / "cache", XDG_DATA_HOME=project / "data")
    assert [path.name for path in project.folder.glob("cache/nvccfix/**/*") if path.suffix in (".log", ".part")] == []
    assert [path for path in project.folder.glob("data/**/*") if path.is_file()] == []


@pytest.mark.large
def test_with_nowhere_to_write_the_build_still_runs(project):
    nowhere = dict.fromkeys(("XDG_DATA_HOME", "XDG_CACHE_HOME"), project / "k.cu/none")
    makefile(project)
    project.succeeds(f"{RUN} make", **nowhere)
    assert printed(project) == RIGHT


@pytest.mark.large
def test_a_chatty_build_does_not_fill_a_small_disk(project):
    project.write("m.c", "int main() {}")
    project.makefile("@yes warning | head -c 30000000", "cc m.c")
    (small := project / "small").mkdir()
    in_own_mounts(
        project, f"mount -t tmpfs -o size=20m none small; {RUN} make >/dev/null", TMPDIR=small, XDG_CACHE_HOME=small
    )


@pytest.mark.large
def test_a_data_folder_in_which_no_program_may_run(project):
    project.cmake_project("add_library(k OBJECT k.cu)")
    (project / "data").mkdir()
    script = f"mount -t tmpfs -o noexec,mode=700 none data; {RUN} cmake -B build; cmake --build build"
    in_own_mounts(project, script, XDG_DATA_HOME=project / "data")


@pytest.mark.large
def test_a_cmake_folder_needs_no_data_folder(project):
    project.write("m.c", "int main() {}")
    project.cmake_project("add_executable(m m.c)", languages="C")
    project.succeeds(f"{RUN} cmake -B build", XDG_DATA_HOME=project / "data")
    shutil.rmtree(project / "data")
    for line in ("cmake -B build", "cmake --build build"):
        project.succeeds(line, XDG_DATA_HOME=project / "data")


@pytest.mark.parametrize(
    "damage",
    [
        {"cures": {"any": [{"need": "Jobs", "count": "two"}]}},
        {"cures": {"any": [{"need": "Unknown"}]}},
        {"cures": {"any": [{"need": "Toolkit", "oldest": [12]}]}},
        {"cures": {"any": 3}},
        {"folders": {"build": 1}},
        {"format": "2"},
        {"format": 1, "built": {}, "cures": {"any": [{"cure": "out-of-memory", "jobs": "2"}]}},
    ],
)
def test_a_record_with_a_wrong_type_costs_only_a_warning(project, monkeypatch, damage, capsys):
    from nvccfix._build.memory import Memory
    from nvccfix._recipe.needs import Jobs
    from nvccfix._recipe.recipe import Recipe

    monkeypatch.setenv("XDG_DATA_HOME", str(project / "data"))
    Memory("p", "any").keep(Recipe((Jobs(2),)))
    (record,) = project.folder.glob("data/nvccfix/projects/*")
    record.write_text(json.dumps({**json.loads(record.read_text()), **damage}))
    assert not Memory("p", "any").recall()
    assert "is damaged" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["linker-size", "toolkit-too-old"])
def test_enable_refuses_what_it_cannot_enable(project, name):
    assert project.fails(f"{NVCCFIX} run --enable {name} -- touch ran", f"cannot enable {name}").returncode == 2
    assert not (project / "ran").exists()


@pytest.mark.large
def test_a_remembered_cure_does_not_break_a_new_file(project):
    project.write("old.c", "#include <cuda_runtime_api.h>\n")
    project.write("new.c", "#if __has_include(<cuda.h>)\n#include <the_rest_of_it.h>\n#endif\n")
    project.succeeds(f"{RUN} make old.o")
    project.succeeds("make new.o")
    (project / "new.o").unlink()
    assert "without the remembered cures" in project.succeeds(f"{RUN} make new.o").stderr
