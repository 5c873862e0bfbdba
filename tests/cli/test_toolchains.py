import io
import json
import shutil
from pathlib import Path

import pytest

from nvccfix._base.files import data_folder
from nvccfix._base.messages import UsageError
from nvccfix._cli.toolchains import list_toolchains, prune_toolchains
from nvccfix._toolchain.fetch.store import Fetched, fetched, locked, publish
from nvccfix._toolchain.supplies import survey
from nvccfix._toolchain.view import assemble
from tests.support import MAIN, NVCCFIX, wheel_nvcc
from tests.toolchain.released import released_nvccfix


@pytest.fixture
def data(project, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(project / "data"))
    return Path(data_folder())


@pytest.fixture
def answer(monkeypatch):
    return lambda text: monkeypatch.setattr("sys.stdin", io.StringIO(text))


@pytest.fixture
def view(project, data):
    """A real toolkit with a fetched cuRAND, as the cures of a project that still exists remember it."""
    project.write("staged/nvidia/cu13/include/curand.h", "")
    project.write("staged/nvidia/cu13/lib/libcurand.so.10", b"x" * 2_000_000)
    with locked():
        staged = Fetched("curand", (13, 0), "wheels", str(project / "staged"), ("nvidia-curand 10.4",))
        publish(staged, str(data / "fetched/curand-13.0"))
    made = assemble(survey(str(wheel_nvcc())), "")
    record = {"format": 1, "project": str(project.folder), "cures": {"": [{"nvcc": made.nvcc}]}}
    project.write(data / "projects/live.json", json.dumps(record))
    return made.root


def stand_in(project, data, letter, **variables):
    text = "".join(f"NVCCFIX_{name.upper()}={value}\0" for name, value in variables.items())
    return project.write(data / (letter * 20) / "nvccfix.settings", text).parent


def test_the_list_has_toolkits_sizes_and_users(project, view, capsys):
    list_toolchains(as_json=True)
    listed = json.loads(capsys.readouterr().out)
    assert (listed["toolkits"][0]["nvcc"], listed["toolkits"][0]["version"]) == (shutil.which("nvcc"), "13.0")
    curand = listed["kept"][0]
    assert (curand["kind"], curand["bytes"] // 10**6, curand["used_by"]) == ("fetched", 2, [str(project.folder)])
    list_toolchains(as_json=False)
    assert "2 MB  cuRAND for CUDA 13.0, from NVIDIA's wheels" in capsys.readouterr().out


@pytest.mark.parametrize("text", ["", "n\n"])
def test_only_what_is_unused_goes_without_a_yes(project, data, view, answer, capsys, text):
    unused = [
        stand_in(project, data, "a", build=project / "gone"),
        project.write(data / "projects/gone.json", json.dumps({"format": 1, "project": str(project / "gone")})),
        project.write(data / "projects/gone2.json", json.dumps({"format": 2, "project": str(project / "gone")})),
        project.write(data / "fetched/unfinished-1/half", ""),
    ]
    kept = [
        stand_in(project, data, "b", nvcc=project / "gone/nvcc"),
        stand_in(project, data, "c", nvcc=wheel_nvcc()),
        project.write(data / "projects/later.json", json.dumps({"format": 3, "project": str(project / "gone")})),
        view,
    ]
    answer(text)
    assert prune_toolchains(yes=False) == 0
    assert f"used by {project.folder}" in capsys.readouterr().out
    assert not any(path.exists() for path in unused)
    assert all(path.exists() for path in kept)
    assert fetched()


@pytest.mark.parametrize("yes", [True, False])
def test_a_yes_removes_the_rest_but_nothing_of_the_users(project, data, view, answer, capsys, yes):
    unused = stand_in(project, data, "a", build=project / "gone")
    (unused / "include").symlink_to(project.write("cuda/include/cuda.h", "").parent)
    live = stand_in(project, data, "b", build=project.folder)
    answer("" if yes else "y\n")
    assert prune_toolchains(yes) == 0
    assert capsys.readouterr().out.startswith("Warning")
    assert (fetched(), view.exists(), unused.exists()) == ([], False, False)
    assert all(Path(path).exists() for path in (live, project / "cuda/include/cuda.h", wheel_nvcc()))


@pytest.mark.parametrize("record", ["released", "inside", "named", "unknown"])
def test_what_a_configured_folder_points_at_stays_while_it_lives(project, data, view, capsys, record):
    source = project.write("source/CMakeLists.txt", "").parent
    folder = source / "out/build/debug" if record == "inside" else project / "elsewhere"
    cache = project.write(folder / "CMakeCache.txt", f"CMAKE_CUDA_COMPILER:FILEPATH={view}/bin/nvcc\n")
    fields = {
        "released": {"format": 1, "cures": {}, "built": {f"configuration of {folder}": ""}},
        "inside": {"format": 2, "uses": [], "folders": []},
        "named": {"format": 2, "uses": [str(view)], "folders": [str(folder)]},
        "unknown": {"format": 2, "uses": [str(view)]},
    }
    project.write(data / "projects/live.json", json.dumps({"project": str(source), **fields[record]}))
    prune_toolchains(yes=True)
    assert f"used by {source}" in capsys.readouterr().out
    assert (len(fetched()), view.exists()) == (1, True)
    (source / "CMakeLists.txt" if record == "unknown" else cache).unlink()
    prune_toolchains(yes=True)
    assert (len(fetched()), view.exists()) == (0, False)


@pytest.mark.large
@pytest.mark.parametrize("tool", ["cmake", pytest.param("meson", marks=pytest.mark.large)])
def test_a_folder_of_the_released_version_outlives_a_prune(project, data, tool):
    project.write("k.cu", MAIN)
    project.write("main.c", "int main() {}")
    project.cmake_project("add_executable(app main.c)", languages="C")
    project.write("meson.build", "project('p', 'cuda')\nexecutable('app', 'k.cu')\n")
    configure = ["cmake", "-GNinja", "-B", "build"] if tool == "cmake" else ["meson", "setup", "build", "--reconfigure"]
    project.succeeds([*released_nvccfix(project), "run", "--", *configure])
    project.succeeds([NVCCFIX, "toolchains", "prune", "--yes"])
    project.succeeds("ninja -C build")
    project.succeeds(configure)


def test_one_thing_by_name(view):
    with pytest.raises(UsageError, match=r"did you mean curand-13\.0"):
        prune_toolchains(True, ["curand"])
    prune_toolchains(True, ["curand-13.0"])
    assert (fetched(), view.exists()) == ([], True)


@pytest.mark.parametrize(("variable", "status"), [("XDG_DATA_HOME", 0), ("NVCCFIX_STORE", 1)])
def test_with_no_usable_folder(view, monkeypatch, capsys, variable, status):
    monkeypatch.setenv(variable, "relative:and split")
    assert (list_toolchains(as_json=False), prune_toolchains(yes=True)) == (0, status)
    assert "Nothing was removed" in capsys.readouterr().out
