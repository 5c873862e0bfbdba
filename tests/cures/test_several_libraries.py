"""A build that lacks several libraries gets them all in one attempt."""

import pytest

from tests.support import patched
from tests.toolchain.machines import USES_CUBLAS, Machine, add_library

# In place of a download, an entry of the store comes back from where the test has put it.
FETCHING = """
from nvccfix._providers import libraries
from nvccfix._toolchain import search
search.usual_roots = lambda: []
libraries.fetch_components = lambda names, *_, **__: [n for n in names if os.rename(n, {store!r} + "/" + n)]
"""


@pytest.mark.large
def test_cmake_gets_every_missing_target_at_once(project, monkeypatch):
    machine = Machine(project, monkeypatch)
    machine.toolkit()
    store = machine.data / "fetched"
    for name in ("cublas", "curand"):
        add_library(machine.fetched(name, (13, 0)), name, 13, answer=1)
        (store / name).rename(project / name)
    project.write("main.cpp", USES_CUBLAS)
    project.write(
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.18)\nproject(p CXX)\nfind_package(CUDAToolkit REQUIRED)\n"
        "add_executable(a main.cpp)\ntarget_link_libraries(a CUDA::cublas)\n"
        "add_executable(b main.cpp)\ntarget_link_libraries(b CUDA::curand)\n",
    )
    command = patched(FETCHING.format(store=str(store)), "run", "--fetch", "--", "cmake", "-B", "build")
    assert "succeeded in 2 attempts" in project.succeeds(command).stderr
