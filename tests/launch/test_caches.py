"""Compiler caches behind nvccfix."""

import pytest

from tests.support import NVCCFIX, need
from tools import toolbox

SOURCE = "extern const int value = V;\n__global__ void kernel() {}\n"


def ccache_counts(project, **variables):
    counts = dict(
        line.split("\t") for line in project.succeeds("ccache --print-stats", **variables).stdout.splitlines()
    )
    return int(counts["direct_cache_hit"]) + int(counts["preprocessed_cache_hit"]), int(counts["cache_miss"])


def builds_thrice(project, cache, **variables):
    """The same command twice, then with another repair. Returns the three objects."""
    project.write("k.cu", SOURCE)
    project.write("flags.rsp", r"-Ia\b -arch=sm_50")
    objects = []
    for value in (1, 1, 2):
        project.succeeds(
            f"{NVCCFIX} --define V={value} {cache} nvcc --options-file flags.rsp -c k.cu -o k.o", **variables
        )
        objects.append((project / "k.o").read_bytes())
    return objects


@pytest.mark.large
def test_ccache_hits_and_misses_when_a_repair_changes(project):
    need("ccache", "`apt install ccache`")
    first, second, third = builds_thrice(project, "ccache", CCACHE_DIR=project / "ccache")
    assert first == second != third
    assert ccache_counts(project, CCACHE_DIR=project / "ccache") == (1, 2)


@pytest.mark.large
def test_sccache_hits_and_misses_when_a_repair_changes(project):
    sccache = need(toolbox.CONDA_TOOLS / "bin/sccache", "micromamba, which fetches sccache")
    variables = {"SCCACHE_DIR": project / "sccache", "SCCACHE_SERVER_UDS": project / "socket"}
    project.succeeds([sccache, "--start-server"], **variables)
    try:
        first, second, third = builds_thrice(project, sccache, **variables)
        counts = project.json([sccache, "--show-stats", "--stats-format=json"], **variables)["stats"]
    finally:
        project.run([sccache, "--stop-server"], **variables)
    assert first == second != third
    assert (counts["cache_hits"]["counts"]["CUDA"], counts["cache_misses"]["counts"]["CUDA"]) == (1, 2)


@pytest.mark.large
def test_sccache_in_a_makefile_hits_under_run(project):
    sccache = need(toolbox.CONDA_TOOLS / "bin/sccache", "micromamba, which fetches sccache")
    variables = {"SCCACHE_DIR": project / "sccache", "SCCACHE_SERVER_UDS": project / "socket"}
    project.write("k.cu", SOURCE)
    project.makefile(f"{sccache} nvcc -arch=sm_50 -c k.cu -o k.o")
    try:  # the first build starts the server, which outlives it
        for value in (1, 1, 2):
            project.succeeds(f"{NVCCFIX} run --define V={value} -- make", **variables)
        counts = project.json([sccache, "--show-stats", "--stats-format=json"], **variables)["stats"]
    finally:
        project.run([sccache, "--stop-server"], **variables)
    assert (counts["cache_hits"]["counts"]["CUDA"], counts["cache_misses"]["counts"]["CUDA"]) == (1, 2)


@pytest.mark.large
@pytest.mark.parametrize("way_in", ["launcher", "run"])
def test_two_build_folders_share_one_remote_store(project, way_in):
    need("ccache", "`apt install ccache`")
    project.cmake_project(
        'add_library(k k.cu)\ninclude_directories("a,b" c)\nset_property(TARGET k PROPERTY CUDA_ARCHITECTURES 50)'
    )
    (project / "a,b").mkdir()
    launcher = f"-DCMAKE_CUDA_COMPILER_LAUNCHER={f'{NVCCFIX};' * (way_in == 'launcher')}ccache"
    for folder, expected in (("first", (0, 1)), ("second", (1, 0))):
        variables = {"CCACHE_DIR": project / f"{folder}-cache", "CCACHE_REMOTE_STORAGE": f"file:{project / 'remote'}"}
        project.succeeds([*[NVCCFIX, "run"] * (way_in == "run"), "cmake", "-B", folder, launcher], **variables)
        project.succeeds("ccache --zero-stats", **variables)
        project.succeeds(f"cmake --build {folder}", **variables)
        assert ccache_counts(project, **variables) == expected
        assert list((project / folder / ".nvccfix").iterdir())
