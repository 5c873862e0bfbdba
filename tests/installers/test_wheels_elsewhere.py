"""What a built wheel needs on another machine."""

import sys

import pytest

from tests.installers.shop import write_package
from tests.toolchain.machines import Machine, add_library

LINKS = """import subprocess
FILES = ["libk.so"]
subprocess.run("g++ -shared -fPIC -I{}/include k.cpp -lcublas -o libk.so".split(), check=True)
"""


@pytest.mark.large
@pytest.mark.parametrize("is_fetched", [True, False])
def test_a_wheel_that_links_a_fetched_library_names_nvidias_package(project, monkeypatch, is_fetched):
    machine = Machine(project, monkeypatch)
    write_package(project / "ext", LINKS.format(machine.toolkit()), project / "builds")
    project.write("ext/k.cpp", "#include <cublas_v2.h>\nint version() { return cublasGetVersion(); }\n")
    if is_fetched:
        add_library(machine.fetched("cublas", (13, 0)), "cublas", 13, answer=4)
    else:
        machine.wheel("cublas")
    said = machine.builds("uv", "build", "--wheel", "--python", sys.executable, "ext")
    assert "the result needs libcublas.so.13" in said
    assert ("on another machine the wheel needs `pip install 'nvidia-cublas==13.*'`" in said) == is_fetched
