"""The run paths that the script in front of the linker gives, before and after a build tool installs the program."""

import re

import pytest

from nvccfix._toolchain.linker import write_linker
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
    write_linker(str(project / "linker"), searched=[str(project / "view/lib64")], homes={"cublas": home})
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
