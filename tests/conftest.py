import os
import shutil
import signal
import sys
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.support import Project, conda_nvcc, need
from tools import toolbox

settings.register_profile("quick", derandomize=True, database=None, deadline=None, suppress_health_check=HealthCheck)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def clean_environment(tmp_path_factory):
    """Nothing from the developer's shell steers a test, and no test writes to their home."""
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background shell job would have children ignore it
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(("NVCC", "CUDA", "CMAKE_", "CCACHE_", "SCCACHE_")) or name in (
                "LIBRARY_PATH",
                "CC",
                "CXX",
            ):
                patch.delenv(name)
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("data")))
        patch.setenv("NVCCFIX_CUDA_REDIST", str(tmp_path_factory.mktemp("redist")))  # never NVIDIA's own server
        patch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
        if not shutil.which("make"):  # CMake's default generator needs it
            patch.setenv("CMAKE_GENERATOR", "Ninja")
        yield


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Project(tmp_path)


@pytest.fixture(params=["13.0", pytest.param("12.9", marks=pytest.mark.large)])
def each_nvcc(request):
    if request.param == "13.0":
        return shutil.which("nvcc")
    return conda_nvcc()


@pytest.fixture(params=["system", pytest.param("newest", marks=pytest.mark.large)])
def each_cmake(request):
    if request.param == "system":
        return shutil.which("cmake")
    return need(toolbox.cmake_release(request.param), "`python -m tools.test`, which fetches CMake")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Counts Wine's tests and the later variants of a test as large, and gives Wine's prefix to one worker."""
    seen = set()
    for item in items:
        if "wine" in item.fixturenames:
            item.add_marker(pytest.mark.large)
            item.add_marker(pytest.mark.xdist_group("wine"))
        if item.get_closest_marker("large_variants") and not item.get_closest_marker("large"):
            if item.function in seen:
                item.add_marker(pytest.mark.large)
            seen.add(item.function)


def pytest_terminal_summary(terminalreporter):
    """Says once for each missing tool how to get it."""
    for reason, count in Counter(report.longrepr[2] for report in terminalreporter.stats.get("skipped", [])).items():
        terminalreporter.write_line(f"{reason} ({count} tests)")
