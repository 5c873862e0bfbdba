import pytest

from tests.support import NVCCFIX, assert_untouched, plan, repaired


@pytest.fixture
def project(project):
    project.write("sdk/my include/v.h", "#define V 1\n")
    project.write("sdk/include/v.h", "#define V 1\n")
    project.write("k.cu", '#include "v.h"\nstatic_assert(V == 1, "");\n')
    return project


@pytest.mark.parametrize(
    "flags",
    [
        [r"-Isdk\include"],
        ["-I", r"sdk\\include"],
        [r"--include-path=other,sdk\my include"],
        ["-isystem", r"./sdk\include"],
        ["-include", r"sdk\include\v.h", "-Isdk/include"],
        ["-Xcompiler", r"-Wall,-Isdk\include"],
        ["-Xcompiler", r"-iquote sdk\include"],
        ["-forward-unknown-to-host-compiler", r"-idiraftersdk\include"],
    ],
)
def test_on_the_command_line(project, flags):
    assert project.is_rescued(["nvcc", *flags, "-E", "k.cu"], "No such file").stderr == ""


@pytest.mark.large
def test_trailing(project):
    project.is_rescued(["nvcc", "-Isdk/include\\", "-c", "k.cu"], "Unterminated quoted string")


@pytest.mark.parametrize(
    "text",
    [
        r"-Isdk\include",
        r'-I"sdk\my include"',
        r'-isystem "sdk\include"',
        '-I"sdk\\include\\" -DA',
        "-Isdk\\include\\ -DA",
        "-Isdk/include\\\r\n-DA\r\n",
        "-optf inner.rsp",
    ],
)
def test_in_an_options_file(project, text):
    project.write("inner.rsp", r"-Isdk\include")
    original = project.write("flags.rsp", text)
    project.is_rescued("nvcc --options-file flags.rsp -E k.cu", "error" if '\\"' not in text else "Stray")
    assert original.read_bytes() == text.encode()


@pytest.mark.parametrize("variable", ["NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"])
def test_in_a_variable(project, variable):
    project.is_rescued("nvcc -E k.cu", "No such file", **{variable: r"-Isdk\include -DA"})
    made = plan("nvcc -E k.cu", environment={variable: r"-Isdk\include -DA"})
    assert made.environment == {variable: ""}
    assert "-Isdk/include" in made.argv


def test_a_folder_really_named_with_a_backslash_stays(project):
    project.write("lit\\dir/v.h", "#define V 1\n")
    project.write("flags.rsp", r"-Ilit\\dir")
    for flags in ([r"-Ilit\dir"], [r"-Ilit\\dir"], [r"-Ilit\dir/../lit\dir"], ["-optf", "flags.rsp"]):
        assert_untouched(["nvcc", *flags, "-E", "k.cu"])
        project.succeeds([NVCCFIX, "nvcc", *flags, "-E", "k.cu"])


def test_escapes_in_an_options_file_stay(project):
    project.write("flags.rsp", r"-Isdk/my\ include -Ia\ -\ b -DA=\\\"x\\\"")
    assert_untouched("nvcc -optf flags.rsp -E k.cu")


@pytest.mark.parametrize("windows", [False, True])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        (r"-IC:/CUDA/v9.0\include", "-IC:/CUDA/v9.0/include"),
        ("-I=C:\\new\\table\\", "-I=C:/new/table/"),
        (r"-I\\server\share\inc", "-I//server/share/inc"),
        (r'--system-include="a,b\c",d\e', '--system-include="a,b/c",d/e'),
    ],
)
def test_spellings(project, before, after, windows):
    assert repaired(["nvcc", before, "-c", "k.cu"], windows=windows) == [after, "-c", "k.cu"]


@pytest.mark.parametrize("windows", [False, True])
@pytest.mark.parametrize("word", [r'-DP="C:\\x"', r"-DV=1\,2", r"-I\\?\C:\inc", r"-Xcompiler=-Fddir\,-FS", r"-o=a\b.o"])
def test_near_misses(project, word, windows):
    assert_untouched(["nvcc", word, "-c", "k.cu"], windows=windows)
