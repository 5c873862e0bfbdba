import pytest

from tests.support import NVCCFIX, assert_untouched, plan, repaired

FLAGS = '-DA=1\r\n-I"größe ü"\r\n'


@pytest.fixture
def project(project):
    project.write("größe ü/v.h", "")
    project.write("k.cu", '#include "v.h"\n#if A != 1\n#error no effect\n#endif\n')
    return project


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("how", ["--options-file flags.rsp", "@flags.rsp", "-optf outer.rsp"])
def test_a_file_as_windows_saves_it(project, encoding, how):
    project.write("flags.rsp", FLAGS.encode(encoding))
    project.write("outer.rsp", "-optf flags.rsp")
    assert project.is_rescued(f"nvcc {how} -E k.cu", "nvcc fatal").stderr == ""


def test_a_clean_at_file_is_only_respelled(project):
    project.write("flags.rsp", FLAGS)
    project.is_rescued("nvcc @flags.rsp -E k.cu", "Don't know what to do with '@flags.rsp'")
    assert repaired("nvcc @flags.rsp -E k.cu") == ["--options-file", "flags.rsp", "-E", "k.cu"]


def test_an_at_file_keeps_gccs_quoting(project):
    project.write("flags.rsp", "-DA=1 '-Igröße ü' -DS='\"x y\"' @inner.rsp")
    project.write("inner.rsp", "-DT=2")
    project.write("k.cu", '#include "v.h"\nbegin S T end')
    assert 'begin "x y" 2 end' in project.is_rescued("nvcc @flags.rsp -E k.cu", "fatal").stdout


@pytest.mark.large
def test_string_defines_in_cmakes_forced_response_file(project):
    project.write("k.cu", 'static_assert(sizeof(ONE) == 4 && sizeof(TWO) == 2, "");\n')
    project.cmake_project('add_library(k k.cu)\ntarget_compile_definitions(k PRIVATE ONE="x y" TWO="z")')
    way_in = f"-DCMAKE_CUDA_COMPILER_LAUNCHER={NVCCFIX}"
    project.cmake_is_rescued('identifier "x" is undefined', "-DCMAKE_NINJA_FORCE_RESPONSE_FILE=1", way_in=way_in)


def test_a_repaired_file_is_named_for_its_content_and_keeps_untouched_tokens(project):
    project.write("one.rsp", '-I"a b"  -Ic\\d')
    project.write("two.rsp", '-I"a b"\n-Ic\\d\n')
    one, two = plan("nvcc -optf=one.rsp -c k.cu"), plan("nvcc -optf two.rsp -c k.cu")
    ((path, text),) = one.files.items()
    assert text == '-I"a b"\n-Ic/d\n'
    assert one.argv == two.argv == ["nvcc", "--options-file", path, "-c", "k.cu"]


def test_near_misses(project):
    project.write("flags.rsp", '-DA=\\\\\\"x\\\\\\" -DB="y" -I\udce9')
    project.write("empty.rsp", "")
    project.write("@k.cu", "")
    for arguments in ("-optf flags.rsp,empty.rsp k.cu", "-Xcompiler @flags.rsp k.cu", "@k.cu", "-optf . k.cu"):
        assert_untouched(f"nvcc -c {arguments}")


def test_a_list_with_a_file_that_cannot_be_read_stays_whole(project):
    project.write("flags.rsp", "-std=c++1z")
    assert_untouched("nvcc -optf flags.rsp,. -c k.cu")
