"""No cache hands back a wheel for another GPU or PyTorch, and none is filled with what was built under cures."""

from pathlib import Path

import pytest

from tests.checks.support import build, extension, gpu_code
from tests.installers.shop import NEW, OLD, USES_TORCH, write_torch

FOR_ARCH = "import os\nFACT = os.environ.get('NVCCFIX_ARCH')\n"
ONLY_IN = {OLD: "_ZN3c103oldEv", NEW: "_ZN3c103newEv"}


def library_for_arch(project):
    """A script that takes the library with code for the GPU of --arch, or else for sm_70."""
    for gpu in ("70", "86", "120"):
        build(project, f"made/{gpu}/libk.so", source=gpu_code(f"sm_{gpu}"))
    return FOR_ARCH + f"FILES = [f'{project.folder}/made/{{FACT or 70}}/libk.so']\n"


def extension_for_torch(project):
    """Gives each PyTorch a symbol of its own, and a script that takes the extension which uses that."""
    for version, symbol in ONLY_IN.items():
        c10 = build(project, f"made/{version}/libc10.so", symbol)
        extension(project, f"made/{version}/ops.abi3.so", uses=symbol, options=c10)
        write_torch(project / "index", version, {"torch/lib/libc10.so": Path(c10).read_bytes()})
    return USES_TORCH + f"FILES = [f'{project.folder}/made/{{FACT}}/ops.abi3.so']\n"


@pytest.mark.large
def test_wheels_are_kept_apart_by_their_gpus_and_from_a_plain_install(shop):
    shop.sdist("ext", FOR_ARCH)

    def install(arch):
        shop.remove("ext")
        if arch:
            shop.installs("ext", f"--arch {arch}")
        else:
            assert shop.plain("ext").returncode == 0
        return shop.fact("ext"), bool(shop.builds())

    assert [install(arch) for arch in ("86", "90", "86", "")] == [
        ("86", True),
        ("90", True),
        ("86", False),
        ("None", True),
    ]


@pytest.mark.large
def test_a_healthy_install_uses_and_fills_the_users_cache(shop):
    shop.has(f"torch=={OLD}")
    shop.sdist("first")
    shop.sdist("second")
    shop.plain("first")
    shop.remove("first")
    assert "nvccfix" not in shop.installs("first second")
    shop.remove("second")
    assert (shop.plain("second").returncode, shop.builds()) == (0, ["first", "second"])


def test_a_cached_wheel_for_another_pytorch_is_built_again_and_no_other(shop, project):
    shop.sdist("ext", extension_for_torch(project))
    shop.sdist("other")
    shop.has(f"torch=={OLD}")
    assert shop.plain("--no-build-isolation ext other").returncode == 0
    shop.has(f"torch=={NEW}")
    for name in ("ext", "other"):
        shop.remove(name)
    shop.builds()
    assert "attempt 2: torch-abi: ext was built for another PyTorch" in shop.installs("--no-build-isolation ext other")
    assert (shop.fact("ext"), shop.builds()) == (NEW, ["ext"])
    shop.remove("ext")  # the user's own entry is still there, for the environment that it fits
    shop.has(f"torch=={OLD}")
    shop.plain("--no-build-isolation ext")
    assert (shop.fact("ext"), shop.builds()) == (OLD, [])


@pytest.mark.large
def test_a_requirement_that_is_already_satisfied_follows_a_new_arch(shop, project):
    shop.sdist("ext", library_for_arch(project))
    project.write("requirements.txt", "ext\n")
    shop.plain("ext")
    assert "the result has machine code for sm_120" in shop.installs("-r requirements.txt", "--arch 120")
    assert (shop.fact("ext"), shop.builds()) == ("120", ["ext", "ext"])
    assert "attempt 2" not in shop.installs("-r requirements.txt", "--arch 120")
    assert not shop.builds()


@pytest.mark.large
def test_it_is_built_again_from_where_it_came(shop, project):
    shop.folder("ext", library_for_arch(project))
    shop.sdist("ext", "FACT = 'a namesake from the index'")
    shop.has("./ext")
    shop.installs("ext", "--arch 86")
    assert shop.fact("ext") == "86"


@pytest.mark.large
def test_a_build_that_would_come_out_the_same_is_not_repeated(uv, project):
    uv.sdist("ext", library_for_arch(project).replace("FACT or 70", "70"))
    assert "attempt 2" not in project.fails(uv.line("ext", "--arch 86"), "no-kernel-image").stderr
    assert uv.builds() == ["ext"]


def test_a_ready_made_wheel_is_only_reported(uv, project):
    library = Path(build(project, "libk.so", source=gpu_code("sm_70"))).read_bytes()
    write_torch(project / "index", NEW, {"torch/libk.so": library})
    assert "attempt 2" not in project.fails(uv.line("torch", "--arch 86"), "no-kernel-image").stderr


@pytest.mark.large
def test_uvs_cache_of_a_local_folder(uv, project):
    uv.folder("ext", FOR_ARCH)
    project.write("requirements.txt", "./ext\n")
    for arch in ("86", "90"):
        uv.installs("-r requirements.txt", f"--arch {arch}")
        assert uv.fact("ext") == arch


@pytest.mark.large
def test_what_setuptools_kept_in_a_listed_folder_is_made_old(uv, project):
    """The script does as setuptools does: it keeps an extension that is newer than its source."""
    keeps = """
import os, shutil
kept = "build/lib.linux/ops.abi3.so"
os.makedirs("build/lib.linux", exist_ok=True)
if BUILDS and (not os.path.exists(kept) or os.path.getmtime(kept) < os.path.getmtime("script.py")):
    shutil.copy(FILES[0], kept)
FILES = [kept]
"""
    uv.folder("ext", extension_for_torch(project) + keeps)
    project.write("requirements.txt", "./ext\n")
    uv.has(f"torch=={OLD}")
    uv.plain("--no-build-isolation ./ext")
    uv.has(f"torch=={NEW}")
    assert "torch-abi" in uv.installs("--no-build-isolation --reinstall-package ext -r requirements.txt")
    assert (uv.site / "ext/ops.abi3.so").read_bytes() == (project / f"made/{NEW}/ops.abi3.so").read_bytes()


@pytest.mark.large
@pytest.mark.parametrize("flags", ["", pytest.param("-I", marks=pytest.mark.large)])
def test_the_pip_that_comes_with_python_and_a_python_that_ignores_variables(pip, project, flags):
    pip.take_bundled_pip()
    pip.installer = f"{pip.python} {flags} -m pip install"
    pip.has(f"torch=={OLD}")
    pip.sdist("ext", USES_TORCH)
    pip.installs("ext", "--enable build-isolation")
    assert pip.fact("ext") == OLD
    pip.remove("ext")
    assert "No module named 'torch'" in pip.plain("ext").stderr


@pytest.mark.large
def test_a_package_from_an_index_that_left_its_cuda_code_out_is_built_with_it(uv, project, monkeypatch):
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    project.write("sources/ext/setup.py", "CUDAExtension if torch.cuda.is_available() else CppExtension")
    uv.sdist("ext", "import os, torch\nFACT = os.environ.get('FORCE_CUDA')")
    uv.has(f"torch=={OLD}")
    assert "ext was built without its CUDA code" in uv.installs("--no-build-isolation ext")
    assert uv.fact("ext") == "None"
    uv.remove("ext")
    uv.installs("--no-build-isolation ext", "--arch 86")
    assert uv.fact("ext") == "1"


@pytest.mark.large
def test_a_pytorch_that_only_a_child_of_the_backend_saw_counts_too(pip, project):
    asks = "[sys.executable, '-c', 'import torch; print(torch.__version__, end=str())']"
    in_a_child = f"import subprocess, sys\nFACT = subprocess.check_output({asks}, text=True)\n"
    script = extension_for_torch(project).replace(USES_TORCH, in_a_child).replace("{FACT}", NEW)  # it loads either way
    pip.has(f"torch=={OLD}")
    pip.folder("ext", script, requires=["torch"], dependencies=["torch"])
    pip.installs("--force-reinstall ./ext")
    assert (pip.fact("ext"), f"torch-{NEW}" in pip.installed()) == (NEW, True)
