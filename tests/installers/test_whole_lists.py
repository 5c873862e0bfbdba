"""A fresh environment whose list holds both PyTorch and its extensions."""

import hashlib
import json
import shutil

import pytest

from tests.installers.shop import NEW, OLD, USES_TORCH, write_torch, write_wheel
from tests.support import NVCCFIX, RUN

APP = '[project]\nname = "app"\nversion = "1"\nrequires-python = ">=3.10"\n'
SOURCES = '[tool.uv.sources]\next = { path = "ext" }\n'


def test_pytorch_comes_first_in_the_release_that_the_whole_list_comes_to(shop, project):
    write_wheel(project / "index", "fussy", "1", {"fussy.py": ""}, [f"torch=={OLD}"])
    shop.folder("ext", USES_TORCH)
    project.write("requirements.txt", "torch\r\nfussy  # as xformers\r\n./ext\r\n".encode("utf-16"))
    said = shop.installs("-r requirements.txt")
    assert "installing torch first" in said
    assert (shop.fact("ext"), shop.builds()) == (OLD, ["ext"])
    assert shop.installed() == ["ext-1", "filelock-1", "fussy-1", f"torch-{OLD}"]


@pytest.mark.large
def test_the_lists_own_options_choose_it(shop, project):
    write_torch(project / "lists/wheels", "2.12.0+cu126")
    shop.folder("ext", USES_TORCH)
    project.write("lists/base.txt", "-f wheels\n-c pins.txt\ntorch\n")
    project.write("lists/pins.txt", "torch<2.13\n")
    project.write("requirements.txt", "-r lists/base.txt\n./ext\n")
    shop.installs("-r requirements.txt")
    assert (shop.fact("ext"), shop.builds()) == ("2.12.0+cu126", ["ext"])


@pytest.mark.large
def test_an_installed_pytorch_that_the_list_replaces_is_not_built_against(shop, project):
    shop.has(f"torch=={OLD}")
    shop.folder("ext", USES_TORCH)
    shop.installs(f"torch=={NEW} ./ext")
    assert (shop.fact("ext"), shop.builds()) == (NEW, ["ext"])


@pytest.mark.large
def test_a_list_with_hashes(shop, project):
    shop.sdist("ext", USES_TORCH)
    lines = [
        f"{name}=={version} \\\n  --hash=sha256:{hashlib.sha256(file.read_bytes()).hexdigest()}\n"
        for name, version in (("ext", "1"), ("filelock", "1"), ("torch", OLD))
        for file in project.folder.glob(f"index/{name}-{version}*")
    ]
    project.write("requirements.txt", "".join(lines))
    shop.installs("--require-hashes --no-deps -r requirements.txt")
    assert shop.fact("ext") == OLD


@pytest.mark.large
def test_the_first_step_removes_nothing_and_a_dry_run_has_none(uv, project):
    uv.folder("ext", USES_TORCH + "assert not BUILDS")
    write_wheel(project / "index", "mine", "1", {"mine.py": ""})
    uv.has("mine")
    project.write("requirements.txt", f"torch=={OLD}\nfilelock\n./ext\n")
    uv.fails(uv.line("--dry-run -r requirements.txt"), "has no torch")
    assert uv.installed() == ["mine-1"]
    assert project.run(f"{RUN} uv pip sync requirements.txt").returncode
    assert uv.installed() == ["filelock-1", "mine-1", f"torch-{OLD}"]


@pytest.mark.large
def test_arch_reaches_a_pytorch_that_has_only_just_come(uv):
    uv.folder("ext", "import os, torch\nFACT = os.environ['TORCH_CUDA_ARCH_LIST']")
    assert "attempt 3" not in uv.installs("torch ./ext", "--arch 8.6")
    assert uv.fact("ext") == "8.6+PTX"


@pytest.fixture
def app(uv, project, monkeypatch):
    monkeypatch.delenv("VIRTUAL_ENV")
    return uv


@pytest.mark.large
def test_uv_sync_and_then_uv_by_itself(app, project):
    app.folder("ext", USES_TORCH)
    text = project.write("pyproject.toml", f'{APP}dependencies = ["torch<2.14", "ext"]\n{SOURCES}').read_text()
    app.fails("uv sync", "No module named 'torch'")
    project.succeeds(f"{RUN} uv sync")
    assert (app.fact("ext", ".venv"), app.builds()) == (OLD, ["ext"])
    assert (project / "pyproject.toml").read_text() == text
    assert "nvccfix" not in (project / "uv.lock").read_text()
    project.succeeds("uv run --locked python -c 'import ext'")
    assert not app.builds()

    shutil.rmtree(project / ".venv")  # as for a colleague who has the lock
    project.write("pyproject.toml", text.replace("torch<2.14", "torch"))
    assert "attempt 2" not in project.succeeds(f"{RUN} uv sync").stderr
    assert (app.fact("ext", ".venv"), app.installed(".venv")) == (OLD, ["ext-1", "filelock-1", f"torch-{OLD}"])


@pytest.mark.large
def test_uv_sync_takes_pytorch_from_the_index_of_the_chosen_extra(app, project):
    app.folder("ext", USES_TORCH, requires=["torch"])
    indexes = ""
    for build in ("cpu", "cu126"):
        write_torch(project / build, f"2.12.0+{build}")
        indexes += f'[[tool.uv.index]]\nname = "{build}"\nurl = "{build}"\nformat = "flat"\nexplicit = true\n'
    project.write(
        "pyproject.toml",
        f'{APP}dependencies = ["ext"]\n[project.optional-dependencies]\ncpu = ["torch"]\ngpu = ["torch"]\n'
        '[tool.uv]\nconflicts = [[{ extra = "cpu" }, { extra = "gpu" }]]\n'
        f'{SOURCES}torch = [{{ index = "cpu", extra = "cpu" }}, {{ index = "cu126", extra = "gpu" }}]\n{indexes}',
    )
    project.write("settings/uv/uv.toml", f'[[index]]\nurl = "{project / "index"}"\nformat = "flat"\ndefault = true\n')
    for wheel in project.folder.glob("index/torch-*"):
        wheel.unlink()
    assert "attempt 2" not in project.succeeds(f"{RUN} uv sync --extra gpu").stderr
    assert (app.fact("ext", ".venv"), app.builds()) == ("2.12.0+cu126", ["ext"])


@pytest.mark.large
def test_uv_add_in_a_member_of_a_workspace(app, project):
    app.sdist("ext", USES_TORCH)
    project.write("pyproject.toml", '[tool.uv.workspace]\nmembers = ["parts/*"]\n')
    project.write("parts/app/pyproject.toml", f"{APP}dependencies = []\n")
    project.succeeds([NVCCFIX, "run", "--", "uv", "--directory", "parts/app", "add", f"torch=={OLD}", "ext"])
    assert app.fact("ext", ".venv") == OLD


@pytest.mark.large
@pytest.mark.parametrize("feature", ["venv-isolation", "inprocess-build-deps"])
def test_pips_coming_kinds_of_isolation(pip, feature):
    pip.folder("undeclared", USES_TORCH)
    pip.folder("declared", USES_TORCH, requires=["torch"])
    pip.installs(f"--quiet --use-feature={feature} torch=={OLD} ./undeclared ./declared")
    assert (pip.fact("undeclared"), pip.fact("declared")) == (OLD, OLD)


def write_own_list(shop, *dependencies):
    """Makes `ext` a project whose build requires PyTorch, and whose pyproject.toml lists its dependencies."""
    shop.folder("ext", USES_TORCH, requires=["torch"], dependencies=dependencies)
    table = f'[project]\nname = "ext"\nversion = "1"\ndependencies = {json.dumps(dependencies)}\n'
    with open(shop.project / "ext/pyproject.toml", "a") as file:
        file.write(table)


@pytest.mark.large
@pytest.mark.parametrize(
    ("words", "torch"), [("./ext", OLD), ("torch ./ext", NEW), ("--upgrade-strategy eager ./ext", NEW)]
)
def test_pip_upgrades_only_what_it_would_by_itself(pip, project, words, torch):
    write_wheel(project / "index", "numpy", "1", {})
    pip.has(f"torch=={OLD}", "numpy")
    write_wheel(project / "index", "numpy", "2", {})
    write_own_list(pip, "torch", "numpy")
    pip.installs(f"-U {words}")
    assert (pip.fact("ext"), pip.builds()) == (torch, ["ext"])
    assert {f"torch-{torch}", "numpy-2" if "eager" in words else "numpy-1"} <= {*pip.installed()}


def test_no_deps_counts_also_as_a_setting(shop, project):
    shop.has(f"torch=={OLD}")
    write_own_list(shop, f"torch>={NEW}")
    with open(project / "settings/uv/uv.toml", "a") as file:
        file.write("[pip]\nno-deps = true\n")
    shop.installs("./ext", PIP_NO_DEPENDENCIES="True")
    assert f"torch-{OLD}" in shop.installed()


def test_the_whole_list_has_its_say_also_without_a_cache(uv, project):
    write_wheel(project / "index", "fussy", "1", {"fussy.py": ""}, [f"torch=={OLD}"])
    uv.folder("ext", USES_TORCH)
    uv.installs("--no-cache-dir torch fussy ./ext")
    assert (uv.fact("ext"), uv.builds()) == (OLD, ["ext"])


def test_a_pin_that_changes_under_uv(app, project):
    app.folder("ext", USES_TORCH, requires=["torch"])
    text = f'{APP}dependencies = ["torch=={OLD}", "ext"]\n{SOURCES}'
    project.write("pyproject.toml", text)
    project.succeeds("uv sync")
    project.write("pyproject.toml", text.replace(OLD, NEW))
    app.fails(f"{RUN} uv sync --locked", "needs to be updated")
    assert f"torch-{OLD}" in app.installed(".venv")
    project.write("pyproject.toml", text)
    assert "unsatisfiable" not in project.succeeds(f"{RUN} uv add torch=={NEW}").stderr
    assert f"torch-{NEW}" in app.installed(".venv")
