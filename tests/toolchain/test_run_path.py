"""The run paths that the script in front of the linker gives, before and after a build tool installs the program."""

import re
import shutil
import sys

import pytest

from nvccfix._base.components import COMPONENTS
from nvccfix._toolchain.linker import PYTHON_PACKAGE_VARIABLE, write_linker
from nvccfix._toolchain.sonames import wheel_folder, wheel_requirement
from tests.toolchain.machines import shared_library

MAIN = '#include <stdio.h>\nint cublasGetVersion(void);\nint main() { printf("%d", cublasGetVersion()); }\n'


def cublas(folder, answer):
    shared_library(folder / "libcublas.so.13", f"int cublasGetVersion(void) {{ return {answer}; }}")
    (folder / "libcublas.so").symlink_to("libcublas.so.13")


@pytest.fixture
def home(project, monkeypatch):
    """As in a view: build tools find the library in lib64, and programs load it through another name for that."""
    cublas(project / "view/lib64", 3)
    (project / "view/runtime").symlink_to("lib64")
    home = str(project / "view/runtime")
    searched, wheels = [str(project / "view/lib64")], {"cublas": "nvidia/cu13/lib"}
    write_linker(str(project / "linker"), searched=searched, homes={"cublas": home}, wheels=wheels)
    monkeypatch.setenv("COMPILER_PATH", str(project / "linker"))
    project.write("main.c", MAIN)
    return home


def run_path(project, program):
    return re.search(r"R(?:UN)?PATH.*\[(.*)\]", project.succeeds(["readelf", "-d", program]).stdout)[1].split(":")


def test_what_cmake_installs_has_no_empty_entry(project, home, each_cmake):
    cublas(project / "own", 4)
    long = "/long" * 60
    targets = {
        "found": (project / "view/lib64/libcublas.so", "", [home], "3"),
        "named": ("cublas", "", [home], "3"),
        "short": (project / "view/lib64/libcublas.so", "/short", [home, "/short"], "3"),
        "padded": ("cublas", long, [home, long], "3"),
        "brought": (project / "own/libcublas.so", "", [str(project / "own"), home], "4"),
    }
    body = "".join(
        f"add_executable({name} main.c)\ntarget_link_libraries({name} {library})\ninstall(TARGETS {name})\n"
        f'set_property(TARGET {name} PROPERTY INSTALL_RPATH "{installed}")\n'
        for name, (library, installed, _, _) in targets.items()
    )
    project.cmake_project(body, languages="C")
    assert project.cmake_build(cmake=each_cmake, LD_RUN_PATH="").returncode == 0
    project.succeeds([each_cmake, "--install", "build", "--prefix", project / "prefix"])
    for name, (_, _, expected, answer) in targets.items():
        assert run_path(project, f"prefix/bin/{name}") == expected
        assert [project.succeeds(f"{folder}/{name}").stdout for folder in ("build", "prefix/bin")] == [answer] * 2


@pytest.mark.large
def test_what_meson_installs_has_no_empty_entry(project, home):
    project.write(
        "meson.build",
        "project('p', 'c')\n"
        f"cublas = meson.get_compiler('c').find_library('cublas', dirs: '{project / 'view/lib64'}')\n"
        "executable('plain', 'main.c', dependencies: cublas, install: true)\n"
        "executable('own', 'main.c', dependencies: cublas, install: true, install_rpath: '/mine')\n",
    )
    project.succeeds(["meson", "setup", "build", "--prefix", project / "prefix"])
    project.succeeds("meson install -C build")
    assert [run_path(project, f"prefix/bin/{name}") for name in ("plain", "own")] == [[home], ["/mine", home]]


@pytest.mark.parametrize(
    ("words", "variable", "expected"),
    [
        ([], "/mine", ["/mine", "HOME"]),
        ([], ":/mine::/more:", ["/mine", "/more", "HOME"]),
        (["-Wl,--rpath=/given"], "/mine", ["/given", "HOME"]),
        (["-Wl,-R,/given"], "/mine", ["/given", "HOME"]),
        (["-Wl,-rpath="], "", ["HOME"]),
        (["-Xlinker", "-rpath", "-Xlinker", "", "-Wl,-rpath,/given"], "", ["/given", "HOME"]),
        (["@words"], "", ["HOME", "/a b", ""]),
    ],
)
def test_the_links_own_run_path_is_kept(project, home, words, variable, expected):
    project.write("words", "'-Wl,-rpath,/a b:'\n")
    project.succeeds(["gcc", "main.c", "-lcublas", *words, "-o", "app"], LD_RUN_PATH=variable)
    assert run_path(project, "app") == [home if each == "HOME" else each for each in expected]


@pytest.mark.parametrize(
    ("built", "installed", "entries"),
    [
        ("build/lib.linux-x86_64-cpython-311/", "", 1),
        ("build/lib.linux-x86_64-cpython-311/a/b/c/d/e/f/", "a/b/c/d/e/f/", 1),
        ("", "a/b/", 5),
        ("a/b/c/d/e/", "a/b/c/d/e/", 6),
    ],
)
def test_an_extension_also_loads_beside_nvidias_wheel(project, home, built, installed, entries):
    link = [
        "gcc",
        "-shared",
        "-fPIC",
        "main.c",
        "-lcublas",
        "-o",
        project.write(f"{built}e.so", "").relative_to(project.folder),
    ]
    project.succeeds(link)
    assert run_path(project, f"{built}e.so") == [home]
    project.succeeds(link, **{PYTHON_PACKAGE_VARIABLE: 1})
    assert len(run_path(project, f"{built}e.so")) == 1 + entries
    extension = project.write(f"site/{installed}e.so", (project / f"{built}e.so").read_bytes())
    shutil.rmtree(project / "view")
    cublas(project / "site/nvidia/cu13/lib", 8)
    assert project.succeeds([sys.executable, "-c", f"import ctypes; ctypes.CDLL('{extension}').main()"]).stdout == "8"


@pytest.mark.parametrize(
    ("component", "cuda", "library", "requirement", "folder"),
    [
        ("cudart", (11, 8), "", "nvidia-cuda-runtime-cu11==11.*", "nvidia/cuda_runtime/lib"),
        ("cufft", (12, 9), "", "nvidia-cufft-cu12==11.*", "nvidia/cufft/lib"),
        ("cusparse", (13, 0), "", "nvidia-cusparse==12.*", "nvidia/cu13/lib"),
        ("cudnn", (13, 0), "", "nvidia-cudnn-cu13", "nvidia/cudnn/lib"),
        ("cudnn", (12, 1), "libcudnn.so.8", "nvidia-cudnn-cu12==8.*", "nvidia/cudnn/lib"),
        ("cupti", (11, 7), "libcupti.so.11.7", "nvidia-cuda-cupti-cu11==11.7.*", "nvidia/cuda_cupti/lib"),
        ("cutensor", (12, 9), "", "cutensor-cu12", "cutensor/lib"),
        ("tensorrt", (12, 9), "", "", ""),
    ],
)
def test_the_wheel_of_a_library(component, cuda, library, requirement, folder):
    assert wheel_requirement(COMPONENTS[component], cuda, library) == requirement
    assert wheel_folder(COMPONENTS[component], cuda[0]) == folder
