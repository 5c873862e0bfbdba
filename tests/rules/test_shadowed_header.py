import pytest

from tests.support import NVCCFIX, assert_untouched, repaired


@pytest.fixture
def project(project):
    check = '#include "gloo/config.h"\n#if !GLOO_USE_CUDA\n#error "Expected GLOO_USE_CUDA to be defined"\n#endif\n'
    project.write("old/gloo/config.h", "#define GLOO_USE_CUDA 0\n")
    project.write("old/gloo/cuda.h", check + "#define ABI 1\n")
    project.write("old/other.h", "")
    project.write("build/gloo/config.h", "#define GLOO_USE_CUDA 1\n")
    project.write("src/gloo/cuda.h", check + "#define ABI 2\n")
    project.write("k.cu", '#include "gloo/cuda.h"\n#include "other.h"\n#if ABI != 2\n#error stale\n#endif\n')
    return project


@pytest.mark.parametrize(
    "flags",
    [
        "-Iold -Ibuild -Isrc",
        "-Iold,build,src -DGLOO_USE_CUDA=1",
        "-Iold -isystem build -isystem src",
        "-optf flags.rsp",
    ],
)
def test_the_stale_tree_goes_last(project, flags):
    project.write("flags.rsp", '-I"old" -Ibuild -Isrc\n')
    done = project.is_rescued(f"nvcc {flags} -E k.cu", "Expected GLOO_USE_CUDA")
    assert done.stderr.count("nvccfix:") == 1
    assert "shadowed-header: old/gloo/config.h" in done.stderr
    assert "build/gloo/config.h" in done.stderr


def test_the_right_folder_may_come_from_a_variable(project):
    project.is_rescued("nvcc -Iold -E k.cu", "Expected GLOO", NVCC_APPEND_FLAGS="-isystem build -isystem src")


def test_with_no_right_header_it_says_so_and_changes_nothing(project):
    assert repaired("nvcc -Iold -Isrc -E k.cu") == ["-Iold", "-Isrc", "-E", "k.cu"]
    project.fails([NVCCFIX, "nvcc", "-Iold", "-Isrc", "-E", "k.cu"], "configure Gloo again with USE_CUDA=ON")


def test_near_misses(project):
    project.write("cpu.cu", '#include "gloo/config.h"\n#if GLOO_USE_CUDA\n#include "gloo/cuda.h"\n#endif\n')
    assert_untouched("nvcc -Ibuild -Isrc -Iold -c k.cu")
    assert_untouched("nvcc -Iold -Ibuild -Isrc -isystem old -c k.cu")
    assert_untouched("nvcc -Iold -Ibuild -c cpu.cu")
