import pytest

from tests.support import NVCCFIX, assert_untouched, plan

SINGLE_INPUT = "A single input file is required"


@pytest.fixture
def project(project):
    project.write("my own inc/v.h", "")
    project.write("flags.rsp", '"" -Imy own inc')
    return project


@pytest.mark.parametrize(
    ("flags", "message", "proof"),
    [
        ("''", SINGLE_INPUT, "1"),
        ("-Imy own inc", SINGLE_INPUT, '__has_include("v.h")'),
        ("-isystem my own inc", SINGLE_INPUT, '__has_include("v.h")'),
        ("'-isystem my own inc'", "Unknown option", '__has_include("v.h")'),
        ("-optf flags.rsp", SINGLE_INPUT, '__has_include("v.h")'),
        ("'-Xcompiler -fopenmp -w'", "Unknown option", "defined _OPENMP"),
        ("' -DA=1'", SINGLE_INPUT, "A"),
        ("'-O3 -DA=1'", "expected a number", "A && defined __OPTIMIZE__"),
        ("'-std=c++14 -DA=1'", "is not defined", "A && __cplusplus == 201402"),
        ("-forward-unknown-to-host-compiler '-gencode arch=compute_86,code=sm_86'", "error", "__CUDA_ARCH__ == 860"),
    ],
)
def test_the_words_take_effect(project, flags, message, proof):
    project.write("k.cu", f"#if !({proof})\n#error no effect\n#endif\n")
    assert project.is_rescued(f"nvcc {flags} -E k.cu -o k.ii", message).stderr == ""


def test_a_split_source_path(project):
    project.write("my kernels/a b.cu", "")
    project.is_rescued("nvcc -E my kernels/a b.cu -o k.ii", SINGLE_INPUT)


@pytest.mark.parametrize(
    ("flags", "named"),
    [("-DNAME= value", "'value'"), ("/bigobj", "'/bigobj'"), ("-Ino such", "'such'"), ("extra.o", "'extra.o', 'k.cu'")],
)
def test_otherwise_the_word_is_named(project, flags, named):
    done = project.fails(f"{NVCCFIX} nvcc {flags} -c k.cu -o k.o", SINGLE_INPUT)
    assert named in done.stderr.splitlines()[0]
    assert not any(finding.fixed for finding in plan(f"nvcc {flags} -c k.cu -o k.o").findings)


def test_a_path_is_not_rejoined_when_a_piece_exists(project):
    (project / "my").mkdir()
    assert not any(finding.fixed for finding in plan("nvcc -Imy own inc -c k.cu").findings)


@pytest.mark.parametrize(
    "arguments",
    [
        "'-Imy own inc' '-DA=x -y' -Xcompiler '-Wall -w' -c k.cu",
        "-I '' -c k.cu",
        "-c k.cu other.cu",
        "k.o other.o libx.a -o app",
        "-forward-unknown-to-host-compiler '-Wall -Wextra' -c k.cu",
        "-v __cmake_determine_cuda",
    ],
)
def test_near_misses(project, arguments):
    assert_untouched(f"nvcc {arguments}")
