import pytest

from tests.support import MAIN, assert_untouched, wheel_nvcc
from tools import toolbox


@pytest.fixture
def nvcc(project):
    project.write("k.cu", MAIN)
    return wheel_nvcc()


def test_it_links(project, nvcc):
    assert project.is_rescued(f"{nvcc} k.cu -o app", "cannot find -lcudadevrt").stderr == ""
    project.succeeds("./app")


@pytest.mark.large
@pytest.mark.parametrize("flags", ["-cudart shared", "-cudart none -lcudart"])
def test_it_links_the_shared_runtime(project, nvcc, flags):
    library = toolbox.WHEEL_TOOLKIT / "lib"
    project.is_rescued(f"{nvcc} k.cu -o app -L{library} {flags}", "cannot find -lcudart")
    assert b"libcudart.so.13" in (project / "app").read_bytes()


def test_near_misses(project, nvcc):
    library = toolbox.WHEEL_TOOLKIT / "lib"
    assert_untouched(f"{nvcc} -c k.cu")
    assert_untouched(f"{nvcc} k.cu -L{library} -lm")
    assert_untouched(f"{nvcc} k.cu", environment={"LIBRARY_PATH": str(library)})
    assert_untouched("nvcc k.cu -lcudart")
