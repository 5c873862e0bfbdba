import pytest

from tests.support import NVCCFIX, assert_untouched, repaired

CHECK = '#if !GLOO_USE_CUDA\n#error "Expected GLOO_USE_CUDA to be defined"\n#endif\n'


@pytest.mark.parametrize("value", ["1", "1,2", '"a b"', '"a,b"', r'"C:\\new"', '"$HOME `id`"', "'\"'", "f(a);g()"])
def test_a_configured_define_arrives_as_written(project, value):
    project.write("k.cu", "#ifndef V\n#error V is missing\n#endif\nvalue=V=end\n")
    project.fails("nvcc -E k.cu", "V is missing")
    assert f"value={value}=end" in project.succeeds([NVCCFIX, "--define", f"V={value}", "nvcc", "-E", "k.cu"]).stdout


@pytest.mark.parametrize(
    "flags", ["-DV=2", "-D A,V", "-UV", "--undefine-macro=V", "-Xcompiler -DV=2", "-optf flags.rsp"]
)
def test_a_macro_that_the_command_names_stays(project, flags):
    project.write("flags.rsp", "-DV=2")
    assert_untouched(f"nvcc {flags} -c k.cu", defines="V=1")


def test_variables_count_and_a_longer_name_does_not(project):
    assert_untouched("nvcc -c k.cu", defines="V", environment={"NVCC_APPEND_FLAGS": "-DV=2"})
    assert repaired("nvcc -DV2 -c k.cu", defines="V;W=3") == ["-DV2", "-c", "k.cu", "-DV", "-DW=3"]


def test_links_and_questions_get_no_define(project):
    assert_untouched("nvcc k.o -o k", defines="V")
    assert_untouched("nvcc --version", defines="V")


def test_gloo_source(project):
    project.write("gloo/cuda.cu", CHECK)
    project.is_rescued("nvcc -c gloo/cuda.cu", "Expected GLOO_USE_CUDA")


def test_source_that_reaches_gloo_with_an_empty_config(project):
    project.write("inc/gloo/cuda.h", '#include "gloo/config.h"\n' + CHECK)
    project.write("inc/gloo/config.h", "// #define GLOO_USE_CUDA 1\n")
    project.write("mine.h", "#include <gloo/cuda.h>\n")
    project.write("user.cu", '#include "mine.h"\n')
    project.is_rescued("nvcc -Iinc -E user.cu", "Expected GLOO_USE_CUDA")
    assert_untouched("nvcc -Iinc -c k.cu")


def test_gloo_near_misses(project):
    project.write("gloo/cuda.cu", CHECK)
    project.write("gloo/projects/mine/k.cu", "")
    project.write("build/gloo/config.h", "#  define GLOO_USE_CUDA 1\r\n")
    for arguments in ("-Ibuild gloo/cuda.cu", "-UGLOO_USE_CUDA gloo/cuda.cu", "gloo/projects/mine/k.cu", "igloo/k.cu"):
        assert_untouched(f"nvcc -c {arguments}")
