"""`save`, and how its file meets what is remembered."""

import os
import shutil
import sys

import pytest

from nvccfix._cli.save import save_recipe
from nvccfix._cli.save_content import without_paths
from nvccfix._replay.reading import read_saved
from tests.recipe.projects import CLOCK, NO_CLOCK, nvccfix, old_project
from tests.support import NVCCFIX, conda_nvcc, need_make

FROM_FILE = "from nvccfix.toml: removed-cuda-api"


@pytest.fixture
def saved(old):
    assert "attempt 2" in nvccfix(old, "run -- make")
    assert save_recipe(None) == 0
    return old


def another_user(project):
    return {"XDG_DATA_HOME": f"{project.folder}-other"}


def test_it_replays_for_another_user_also_in_a_script(saved):
    text = (saved / "nvccfix.toml").read_text()
    assert "# Cures removed-cuda-api, for m.cpp:2 (clockRate).\n# To do without it: ask cudaDeviceGetAttribute" in text
    assert "/" not in text
    saved.fails("make", NO_CLOCK)
    said = nvccfix(saved, "run -- sh -c 'make; make'", XDG_DATA_HOME=os.devnull)  # with nowhere to remember it
    assert (said.count(FROM_FILE), "attempt 2" in said) == (1, False)
    saved.fails(f"{NVCCFIX} run --disable removed-cuda-api -- make", NO_CLOCK, **another_user(saved))


@pytest.mark.large
def test_an_edit_beats_what_is_remembered(saved):
    (saved / "nvccfix.toml").rename("whole.toml")
    saved.write("nvccfix.toml", "format = 1\n")
    assert "attempt 2" in nvccfix(saved, "run -- make")
    assert "remembered cure" in nvccfix(saved, "run -- make")
    (saved / "nvccfix.toml").unlink()
    assert "from whole.toml" in nvccfix(saved, "run --forget --recipe whole.toml -- make")
    assert "remembered cure" in nvccfix(saved, "run -- true")
    assert "removed-cuda-api" not in nvccfix(saved, "run --no-recipe -- true")


@pytest.mark.large
def test_forgetting_leaves_the_file(saved):
    said = nvccfix(saved, "run --forget -- make")
    assert ("nvccfix.toml stays" in said, FROM_FILE in said, "attempt 2" in said) == (True, True, False)


@pytest.mark.large
def test_a_project_that_has_been_fixed_builds_as_it_does_unaided(saved):
    saved.write("m.cpp", CLOCK.replace("clockRate", "major"))
    saved.succeeds("make")
    unaided = (saved / "m.o").read_bytes()
    for user in ({}, another_user(saved)):
        assert "since m.cpp no longer has clockRate" in nvccfix(saved, "run -- make", **user)
        assert (saved / "m.o").read_bytes() == unaided
    saved.fails(f"{NVCCFIX} save", "nothing to save")


@pytest.mark.large
def test_a_machine_without_the_need_passes_it_over_and_saves_it_again(saved):
    text, user = (saved / "nvccfix.toml").read_text(), another_user(saved)
    saved.makefile("nvcc -c m.cpp -Wno-deprecated-gpu-targets")
    said = nvccfix(saved, "run -- make", PATH=f"{os.path.dirname(conda_nvcc())}:{os.environ['PATH']}", **user)
    assert "passing over removed-cuda-api of nvccfix.toml, since CUDA 12.9 still has those names" in said
    assert b"nvccfix" not in (saved / "m.o").read_bytes()
    assert saved.succeeds(f"{NVCCFIX} save -", **user).stdout == text


def test_a_need_that_cannot_be_met_is_passed_over_and_grants_no_download(old):
    old.write(
        "nvccfix.toml", 'format = 1\n[[need]]\nkind = "component"\ncure = "missing-cuda-library"\nname = "cutensor"'
    )
    said = nvccfix(old, "run -- true")
    assert ("going without the cure missing-cuda-library" in said, "if you allow it" in said) == (True, True)


@pytest.mark.large
def test_a_need_that_breaks_the_build_is_dropped_and_pointed_out(old):
    old.write("m.cpp", "static_assert(__cplusplus < 202002L);")
    old.makefile("g++ -std=c++17 -c m.cpp")
    old.write("nvccfix.toml", 'format = 1\n[[need]]\nkind = "standard"\ncure = "cxx-standard"\nyear = 20')
    assert "went on without cxx-standard; take that out of nvccfix.toml" in nvccfix(old, "run -- make")
    old.fails(f"{NVCCFIX} save", "nvccfix.toml is left as it is")


@pytest.mark.large
def test_fetching_passes_over_what_no_download_gives(old):
    old.fails(f"{NVCCFIX} toolchains fetch", "there is no nvccfix.toml here")
    old.write(
        "nvccfix.toml", 'format = 1\n[[need]]\nkind = "installed-package"\ncure = "build-isolation"\nmodule = "x"'
    )
    assert "needs no download on this machine" in nvccfix(old, "toolchains fetch")
    old.write("r.toml", 'format = 1\n[[need]]\nkind = "toolkit"\ncure = "wrong-toolkit"\nnewest = "9.2"')
    assert old.run(f"{NVCCFIX} toolchains fetch --recipe r.toml").returncode == 1


@pytest.mark.large
def test_only_a_recipe_is_replaced_and_an_edited_one_is_kept(saved, capsys):
    path = saved / "nvccfix.toml"
    text = path.read_text()
    for number in (1, 2):
        path.write_text(f"# mine {number}\n{text}")
        path.chmod(0o640)
        assert save_recipe(None) == 0
    assert "it is kept as nvccfix.toml.old2" in capsys.readouterr().err
    assert [each.read_text()[:8] for each in sorted(saved.folder.glob("*.old*"))] == ["# mine 1", "# mine 2"]
    assert (path.read_text(), path.stat().st_mode & 0o777) == (text, 0o640)
    os.symlink("m.cpp", "link")
    os.symlink("nowhere", "dangling")
    saved.write("later.toml", "format = 2")
    for name in ("m.cpp", "link", "dangling", "later.toml", "."):
        assert saved.fails([NVCCFIX, "save", name], "nothing was written").returncode == 2
    assert ((saved / "m.cpp").read_text(), (saved / "nowhere").exists()) == (CLOCK, False)
    assert save_recipe("no/folder") == 1


@pytest.mark.large
def test_its_own_file_is_brought_up_to_date_with_no_copy(saved):
    nvccfix(saved, "run --enable missing-include --define KEY=secret --arch 8.6 -- make")
    nvccfix(saved, "run -- true")
    assert "also had --arch 8.6 --define," in nvccfix(saved, "save")
    assert not list(saved.folder.glob("*.old*"))
    assert [(need.cure, need.origin) for need in read_saved("nvccfix.toml").recipe][1] == ("missing-include", "cure")
    assert "secret" not in (saved / "nvccfix.toml").read_text()


@pytest.mark.large
def test_repairs_are_listed_with_their_place_until_the_project_is_fixed(old):
    need_make()
    rules = "k.ii: k.cu\n\tnvcc -E $(FLAGS) k.cu -o k.ii\n"
    old.write("sub/k.cu", "")
    old.write("sub/Makefile", f"# not -Os\nFLAGS = -Os\nGPU = 52\nFLAGS += -arch=sm_$(GPU)\nARCHS = 52\n{rules}")
    old.fails(f"{NVCCFIX} save", "nothing to save")
    for _ in range(2):  # the second has nothing to do
        nvccfix(old, "run -- make -C sub")
    nvccfix(old, "save")
    text = (old / "sub/nvccfix.toml").read_text()
    assert "# - Makefile:2: -Os is a flag of the host compiler\n# To do without it: put -Xcompiler" in text
    assert "# - Makefile:5: CUDA 13.0 no longer builds for sm_52" in text
    assert not read_saved("sub/nvccfix.toml").recipe
    nvccfix(old, "run -- make -C sub -B FLAGS=")
    old.fails(f"{NVCCFIX} save", "nothing to save")


@pytest.mark.large
@pytest.mark.parametrize("option", ["--cuda 12", "--nvcc {}"])
def test_the_toolkit_that_the_user_chose_is_saved(old, monkeypatch, option):
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}:{os.path.dirname(conda_nvcc())}")
    old.makefile("nvcc --version > release")
    nvccfix(old, f"run {option.format(conda_nvcc())} -- make")
    nvccfix(old, "save")
    assert "the project was built with CUDA 12" in nvccfix(old, "run -- make", **another_user(old))
    assert "release 12.9" in (old / "release").read_text()
    assert "going without" in nvccfix(old, "run --cuda 13 -- make")
    assert "release 13.0" in (old / "release").read_text()


@pytest.mark.large
def test_a_configured_folder_keeps_the_release_of_an_option_or_a_recipe(old, monkeypatch):
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}:{os.path.dirname(conda_nvcc())}")
    old.cmake_project("add_custom_target(release ALL nvcc --version)", languages="NONE")
    for option, user in (("--cuda 12", {}), ("--recipe r.toml", another_user(old))):
        shutil.rmtree(old / "b", ignore_errors=True)
        nvccfix(old, f"run {option} -- cmake -B b -G Ninja", **user)
        assert "release 12.9" in old.succeeds(f"{NVCCFIX} run -- cmake --build b", **user).stdout
        nvccfix(old, "save r.toml", **user)


@pytest.mark.large
def test_a_failed_run_is_saved_with_a_warning(old):
    old_project(old).write("m.cpp", CLOCK + "#error more\n")
    old.run(f"{NVCCFIX} run -- make")
    assert "the last run failed" in nvccfix(old, "save")


@pytest.mark.large
def test_a_package_with_no_folder_is_saved_where_it_was_built(old):
    pip = f"{sys.executable} -m pip install --no-index --dry-run pytest"
    nvccfix(old, f"run --enable missing-include -- {pip}")
    assert "for pytest (1 need); `nvccfix run --recipe nvccfix.toml` starts from it" in nvccfix(old, "save")
    assert "missing-include" not in nvccfix(old, f"run -- {pip}", **another_user(old))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("in /my project/src/k.cu", "in src/k.cu"),
        ("uses /opt/gcc/bin/g++ and -I/opt/x/include", "uses .../g++ and -I.../include"),
        (r"in -IC:\Users\me\sdk", "in -I.../sdk"),
        (r"/Zc:preprocessor, -Isdk\include, include/cccl and TH/TH.h", None),
        ("a\nb\x1b", "a b?"),
    ],
)
def test_no_path_gets_into_the_text(text, expected):
    assert without_paths(text, "/my project") == (expected or text)
