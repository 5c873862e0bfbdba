"""`nvccfix env`, in real shells."""

import json
import os
import re
import shutil
import sys
from pathlib import Path

import pytest

from nvccfix._base.messages import UsageError
from nvccfix._cli import env_shells
from tests.recipe.projects import CLOCK, NO_CLOCK, nvccfix, toolkit_headers
from tests.support import NVCCFIX, conda_nvcc, need
from tools import toolbox

APPLY, UNDO = 'eval "$(nvccfix env)"', 'eval "$(nvccfix env --undo)"'
RECIPE = """format = 1
[[need]]
kind = "headers"
cure = "removed-cuda-api"
name = "removed-cuda-api"
parts = ["properties"]
"""
AWKWARD = "a b'c\"d$(touch x)`touch x`\\;%PATH%!é‘’“”😀\n*"
PRINT = "import json, os, sys; json.dump(dict(os.environ), open(sys.argv[1], 'w'))"


@pytest.fixture
def old(old):
    old.write("nvccfix.toml", RECIPE)
    old.write("print.py", PRINT)
    return old


def in_shell(project, *lines, **variables):
    return project.succeeds(["sh", "-ec", "\n".join(lines)], **variables)


def printed(project, name):
    return {key: value for key, value in json.loads((project / name).read_text()).items() if key not in ("_", "SHLVL")}


def shell_command(name):
    if name in ("sh", "bash"):
        return [name, "-ec"]
    need("micromamba", "micromamba, which fetches fish and PowerShell")
    return [toolbox.shells() / name, *(["--no-config"] if name == "fish" else ["-NoProfile"]), "-c"]


def manuals_lines(name):
    title = {"sh": "sh,", "bash": "sh,", "pwsh": "PowerShell"}.get(name, name)
    row = re.search(rf"(?m)^\| {title}.*", (toolbox.ROOT / "docs/recipes.md").read_text())[0]
    return [line.replace("\\|", "|") for line in re.findall("`(.*?)`", row)]


@pytest.mark.parametrize("name", ["sh", *(pytest.param(n, marks=pytest.mark.large) for n in ("bash", "fish", "pwsh"))])
def test_a_plain_build_works_and_undoing_restores_the_shell(old, name):
    (apply, undo), dump = manuals_lines(name), f"{sys.executable} print.py"
    lines = [f"{dump} before", apply, f"{dump} once", apply, f"{dump} twice", "make", undo, f"{dump} after"]
    own = {"LIBRARY_PATH": AWKWARD, "CMAKE_LIBRARY_PATH": "", "ASAN_OPTIONS": "verify_asan_link_order=0"}
    done = old.succeeds([*shell_command(name), "\n".join(lines)], HOME=old / "home", **own)
    assert (old / "m.o").exists(), done.stderr
    assert printed(old, "once")["LIBRARY_PATH"].startswith(f"{AWKWARD}:")
    assert printed(old, "twice") == printed(old, "once")
    assert printed(old, "after") == printed(old, "before")
    assert not (old / "x").exists()


@pytest.mark.large
def test_it_takes_the_last_runs_cures_and_needs_no_temporary_or_cached_file(old):
    (old / "nvccfix.toml").unlink()
    old.write("k.cu", CLOCK + "#ifndef MINE\n#error\n#endif\n")
    old.write("train.py", "import subprocess\nsubprocess.run(['make'], env={'PATH': '/usr/bin:/bin'}, check=True)")
    scratch = {"TMPDIR": old / "scratch", "XDG_CACHE_HOME": old / "scratch"}
    (old / "scratch").mkdir()
    nvccfix(old, "run --define MINE -- make", **scratch)
    old.fails("make", NO_CLOCK)
    settings = old.succeeds([NVCCFIX, "env", "--shell", "sh"], **scratch).stdout
    assert str(old / "scratch") not in settings
    shutil.rmtree(old / "scratch")
    done = in_shell(old, settings, "nvcc -arch=sm_70 -c k.cu", f"{sys.executable} train.py")
    assert done.stderr.splitlines() == [
        "nvccfix: gpu-arch: CUDA 13.0 no longer builds for sm_70; building for sm_75 with PTX"
    ]


def test_a_stale_object_is_not_linked(old):
    old.write(
        "fill.cpp", "#include <cuda_runtime_api.h>\nvoid fill(cudaDeviceProp *p) { cudaGetDeviceProperties(p, 0); }"
    )
    old.succeeds(f"g++ -I{toolkit_headers()} -fPIC -c fill.cpp")
    old.makefile(f"g++ -I{toolkit_headers()} -fPIC -c m.cpp", "g++ -shared m.o fill.o -o both.so")
    done = old.fails(["sh", "-c", f"{APPLY}; make"], "not linking fill.o")
    assert "fill.o, must be compiled again" in done.stderr
    assert not (old / "both.so").exists()


def test_undoing_keeps_what_the_user_has_changed_since(old):
    old.write("nvccfix.toml", f'{RECIPE}[[need]]\nkind = "jobs"\ncure = "out-of-memory"\n')
    changes = 'export PATH="/mine:$PATH" MAX_JOBS=16 LIBRARY_PATH="$LIBRARY_PATH:/lib"; unset NVCC_THREADS'
    in_shell(old, APPLY, changes, UNDO, f"{sys.executable} print.py after", NVCC_THREADS=4)
    after = printed(old, "after")
    expected = {"PATH": f"/mine:{os.environ['PATH']}", "MAX_JOBS": "16", "LIBRARY_PATH": "/lib", "NVCC_THREADS": None}
    assert {name: after.get(name) for name in expected} == expected
    assert not [name for name in after if name.startswith("NVCCFIX") and name not in os.environ]


@pytest.mark.large
def test_a_run_in_such_a_shell_gives_another_project_none_of_its_cures(old):
    old.write("other/m.cpp", "#include <cuda_runtime_api.h>\nint f() { return 1; }")
    old.write(
        "other/Makefile", f"all:\n\tg++ -I{toolkit_headers()} -c m.cpp\n\techo $$LD_PRELOAD $$LIBRARY_PATH > seen"
    )
    old.succeeds("make -C other")
    unaided = (old / "other/m.o").read_bytes()
    inner = "nvccfix run -- sh -c 'eval \"$(nvccfix env)\"; make'"
    said = in_shell(old, APPLY, "nvccfix run -- make -C other", inner).stderr
    assert (old / "other/m.o").read_bytes() == unaided
    assert Path((old / "other/seen").read_text().strip()).parent.parent == Path(os.environ["XDG_CACHE_HOME"])
    assert "applies the cures itself" in said


@pytest.mark.large
def test_another_toolkit_reaches_the_prompt_and_a_makefile_that_names_its_own(old, monkeypatch):
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}:{os.path.dirname(conda_nvcc())}")
    old.makefile(f"{shutil.which('nvcc')} --version")
    done = in_shell(old, 'eval "$(nvccfix env --cuda 12)"', "nvcc --version", "make", UNDO, "nvcc --version")
    assert re.findall(r"release (\d+)", done.stdout) == ["12", "12", "13"]


@pytest.mark.large
def test_a_folder_that_was_configured_there_can_be_taken_on_by_a_run(old):
    body = "include_directories(${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})\nadd_library(m m.cpp)"
    old.cmake_project(body, languages="CXX CUDA")
    in_shell(old, APPLY, "cmake -B b -G Ninja", "cmake --build b", "nvccfix run -- cmake --build b")
    old.succeeds("cmake --build b --clean-first")


@pytest.mark.large
def test_a_data_folder_with_a_blank_gets_stand_ins_and_no_alias(old, monkeypatch):
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}:{os.path.dirname(conda_nvcc())}")
    (old / "scratch").mkdir()
    variables = {"XDG_DATA_HOME": old / "my data", "TMPDIR": old / "scratch"}
    old.makefile("nvcc -Os -E k.cu -o k.ii")
    done = in_shell(old, 'eval "$(nvccfix env --cuda 12)"', "make", "env", **variables)
    assert "so the cures miss the host compiler" in done.stderr
    assert (done.stdout.count(str(old / "scratch")), list((old / "scratch").iterdir())) == (1, [])


def test_the_shell_goes_on_building_once_nvccfix_is_gone(old):
    old.makefile("g++ -x c++ -c /dev/null -o empty.o", "nvcc --version")
    gone = r"""sed -i 's|__main__\.py|gone.py|' "$NVCCFIX_WATCH" "$(command -v nvcc)" """
    assert "release 13.0" in in_shell(old, APPLY, gone, "timeout 60 make").stdout


@pytest.mark.parametrize(
    ("line", "variables", "message"),
    [
        ("env", {"XDG_DATA_HOME": os.devnull}, "set XDG_DATA_HOME to a folder"),
        ("env --shell csh", {}, "--shell takes sh,"),
        ("env --undo", {"NVCCFIX_SHELL": "?"}, "start a new shell"),
        ("env --cuda 9", {}, "--cuda asks for 9"),
    ],
)
def test_a_failure_prints_no_setting(old, line, variables, message):
    assert old.fails(f"{NVCCFIX} {line}", message, **variables).stdout == ""


@pytest.mark.parametrize("value", ["x" * 8190, "a\nb"], ids=["long", "lines"])
def test_cmd_is_given_nothing_that_it_would_cut(value):
    with pytest.raises(UsageError, match="use PowerShell"):
        env_shells.for_cmd({"PATH": value})


def test_cmd_reads_in_utf_8_what_its_code_page_lacks():
    """Wine's cmd ignores chcp, so only the text is checked."""
    assert env_shells.for_cmd({"A": "é"}) == b'@set "A=\x82"\r\n'
    first, middle, last = env_shells.for_cmd({"A": "中"}).decode().splitlines()
    assert (first.split()[1], middle, last.split()[1]) == ("65001", '@set "A=中"', "437")
