"""A build that needs PyTorch gets the one that will import it, and stays isolated otherwise."""

import sys

import pytest

from tests.installers.shop import NEW, OLD, USES_TORCH, write_wheel
from tests.installers.test_caches import extension_for_torch
from tests.support import RUN, need_make


def test_only_the_package_that_imports_pytorch_sees_it_and_it_gets_its_other_requirements(shop, project):
    write_wheel(project / "index", "helper", "1", {"helper.py": ""})
    shop.has(f"torch=={OLD}")
    sees = "FACT = bool(__import__('importlib.util').util.find_spec('filelock'))\n"
    shop.folder("ext", f"import helper\n{USES_TORCH}{sees}", requires=["helper"])
    shop.folder("pure", sees)
    project.write("requirements.txt", "./pure\n./ext\n")
    assert "No module named 'torch'" in shop.plain("./ext").stderr
    assert "attempt 2: build-isolation" in shop.installs("-r requirements.txt")
    assert (shop.fact("ext"), shop.fact("pure")) == ("True", "False")
    assert shop.installed() == ["ext-1", "filelock-1", "pure-1", f"torch-{OLD}"]


def test_with_no_pytorch_anywhere_nothing_is_installed(uv, project):
    uv.folder("ext", USES_TORCH)
    assert "attempt 2" not in uv.fails(uv.line("./ext"), "has no torch; install that first")
    assert uv.installed() == []


@pytest.mark.large
def test_a_build_may_ask_only_for_the_version(uv):
    uv.has(f"torch=={OLD}")
    uv.folder("ext", "from importlib.metadata import version\nFACT = version('torch')")
    uv.installs("./ext", "--enable build-isolation")
    assert uv.fact("ext") == OLD


@pytest.mark.large
def test_a_build_requirement_on_pytorch_is_met_with_the_installed_one(shop, project):
    shop.has(f"torch=={OLD}")
    shop.folder("ext", USES_TORCH, requires=["torch>=2"])
    shop.plain("./ext")
    assert shop.fact("ext") == NEW
    for wheel in project.folder.glob("index/torch-*"):  # so that none can be downloaded
        wheel.unlink()
    assert "attempt 2" not in shop.installs("./ext")
    assert shop.fact("ext") == OLD


@pytest.mark.large
def test_so_it_is_for_a_package_from_an_index_and_the_users_cache_is_spared(shop, project):
    shop.sdist("ext", extension_for_torch(project), requires=["torch"])
    shop.has(f"torch=={OLD}")
    shop.installs("ext")
    assert shop.fact("ext") == OLD
    shop.remove("ext")
    shop.plain("ext")
    assert shop.fact("ext") == NEW


@pytest.mark.large
def test_a_build_that_requires_another_pytorch_keeps_it_and_is_named(shop):
    shop.has(f"torch=={OLD}")
    shop.folder("ext", USES_TORCH, requires=[f"torch=={NEW}"])
    said = shop.installs("./ext", "--arch 86")
    assert f"was built against PyTorch {NEW}, and {OLD} is installed. Its build requires torch=={NEW}" in said
    assert shop.builds() == ["ext"]


@pytest.mark.large
def test_a_package_whose_own_dependency_upgrades_pytorch_is_built_again(shop, project):
    shop.sdist("ext", extension_for_torch(project), dependencies=[f"torch>={NEW}"])
    shop.has(f"torch=={OLD}")
    assert f"torch-{NEW}" not in shop.installed()
    shop.installs("--no-build-isolation ext")
    assert (shop.fact("ext"), f"torch-{NEW}" in shop.installed()) == (NEW, True)


@pytest.mark.large
def test_the_pip_that_a_makefile_starts_lends_its_own_environment(pip, project):
    need_make()
    project.succeeds(["uv", "venv", "--python", sys.executable, "other"])
    pip.has("--python", "other", f"torch=={NEW}")
    pip.has(f"torch=={OLD}")
    pip.folder("ext", USES_TORCH)
    project.makefile(f"{pip.installer} ./ext")
    project.succeeds(f"{RUN} make", PATH=f"{project / 'other/bin'}:/usr/bin:/bin:/usr/local/bin")
    assert pip.fact("ext") == OLD


@pytest.mark.large
def test_pips_option_for_another_python(pip, project):
    pip.installer = f"{sys.executable} -m pip --python env install"
    pip.folder("ext", USES_TORCH)
    pip.installs(f"torch=={OLD} ./ext")
    assert pip.fact("ext") == OLD


@pytest.mark.large
@pytest.mark.parametrize(
    "command", ["uv build --wheel ext", pytest.param("env/bin/python -m build --wheel ext", marks=pytest.mark.large)]
)
def test_building_a_wheel(uv, project, command):
    for module in ("build", "pyproject_hooks", "packaging"):
        (uv.site / module).symlink_to(__import__(module).__path__[0])
    uv.has(f"torch=={OLD}")
    uv.folder("ext", USES_TORCH)
    assert project.run(command).returncode
    project.succeeds(f"{RUN} {command}")
    uv.has(next(project.folder.glob("ext/dist/*.whl")))
    assert uv.fact("ext") == OLD


@pytest.mark.large
def test_an_old_pip_is_made_to_install_what_setup_py_requires(pip, project):
    """setuptools would fetch `plugin` by itself, and without the package that it imports."""
    pip.take_bundled_pip()
    for name in ("setuptools", "wheel", "packaging"):
        pip.offer_installed(name)
    pip.has("setuptools", "wheel")
    entry = "[setuptools.finalize_distribution_options]\nplugin = plugin:hook\n"
    files = {"plugin.py": "import helper\nhook = id\n", "plugin-1.dist-info/entry_points.txt": entry}
    write_wheel(project / "index", "plugin", "1", files, ["helper"])
    write_wheel(project / "index", "helper", "1", {"helper.py": ""})
    project.write("ext/setup.py", "import setuptools\nsetuptools.setup(name='ext', setup_requires=['plugin'])\n")
    assert "No module named 'helper'" in pip.plain("./ext").stderr
    assert "as with --use-pep517" in pip.installs("./ext")
    assert not {"plugin-1", "helper-1"} & {*pip.installed()}
