"""A project's own test of CUDA's version, read from its source or from its words."""

import pytest

from nvccfix._checks.version_gates import version_gate
from nvccfix._recipe.needs import ANY_LATER_RELEASE as LATEST
from nvccfix._recipe.needs import NO_RELEASE as FIRST

STOP = "#error wrong"


def accepted(project, source, name="k.h", message='{}:{}:2: error: #error "wrong"', cuda=(13, 0)):
    """The build stops at the last line of the source."""
    project.write(name, source)
    line = message.format(name, len(source.splitlines()))
    gate = version_gate([line], line, cuda, [str(project.folder)])
    return gate and (gate.oldest, gate.newest)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (f"#if CUDART_VERSION < 13010\n{STOP}", ((13, 1), LATEST)),
        (f"#if defined(__CUDACC__) && (__CUDACC_VER_MAJOR__ >= 13) // too new\r\n{STOP}", (FIRST, (12, 9))),
        (f"# if !(CUDA_VERSION >= 11080 && CUDA_VERSION <= 12040)\n{STOP}", ((11, 8), (12, 4))),
        (f"#if __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ != 1206\n{STOP}", ((12, 6), (12, 6))),
        (f"#if CUDA_VERSION / 1000 == 11\n#ifdef A\n#else\n#endif\n#else\n{STOP}", ((11, 0), (11, 8))),
        (f"#if CUDA_VERSION < 11000\n#elif CUDA_VERSION < 12000\n#elif CUDA_VERSION > 12090\n{STOP}", (FIRST, (12, 9))),
        ('static_assert(CUDART_VERSION < 13000, "wrong");', (FIRST, (12, 9))),
        (f"#if CUDART_VERSION < 12000\n{STOP}", None),
        (f"#if CUDART_VERSION < 13010 && !HAVE_FALLBACK\n{STOP}", None),
        (f"#if __CUDA_ARCH__ < 800\n{STOP}", None),
        (f"#ifndef CUDA_VERSION\n{STOP}", None),
        (f"#ifdef CUDA_VERSION\n{STOP}", None),
        (f"#if CUDA_VERSION > 2 ** 2 ** 99\n{STOP}", None),
        (f"#if CUDA_VERSION / 0\n{STOP}", None),
        (f"#if CUDA_VERSION >= 13000\n#endif\n{STOP}", None),
    ],
)
def test_the_preprocessors_test(project, source, expected):
    assert accepted(project, source) == expected


@pytest.mark.parametrize(
    ("test", "expected"),
    [
        ("CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 13.2", ((13, 2), LATEST)),
        ('"${CUDAToolkit_VERSION}" VERSION_GREATER "12.6"', (FIRST, (12, 5))),
        ("NOT CUDAToolkit_VERSION_MAJOR EQUAL 12", ((12, 0), (12, 9))),
        ("CUDA_VERSION VERSION_LESS 11.0 OR CUDA_VERSION VERSION_GREATER_EQUAL 12.0", ((11, 0), (11, 8))),
        ("CUDNN_VERSION VERSION_LESS 9", None),
        ("NOT CUDA_FOUND", None),
    ],
)
def test_cmakes_test(project, test, expected):
    source = f'IF({test})\n  message(FATAL_ERROR "wrong")'
    assert accepted(project, source, "CMakeLists.txt", "CMake Error at {}:{} (message):") == expected


@pytest.mark.parametrize(
    ("error", "expected"),
    [
        ("RuntimeError: this package requires CUDA 12.4 or earlier", (FIRST, (12, 4))),
        ("Makefile:3: *** only CUDA 11.8 to 12.6 can build it.  Stop.", ((11, 8), (12, 6))),
        ("AssertionError: CUDA version must be < 13", (FIRST, (12, 9))),
        ("ValueError: requires CUDA 11.x", ((11, 0), (11, 8))),
        ("RuntimeError: CUDA 13.0 is not yet supported", (FIRST, (12, 9))),
        (
            'Could NOT find CUDAToolkit: Found unsuitable version "13.0.88", but\n required is exact version "12.4"',
            ((12, 4), (12, 4)),
        ),
        (
            'Could NOT find CUDAToolkit: Found unsuitable version "13.0.88", required range is "11...<13" (found /x)',
            ((11, 0), (12, 9)),
        ),
        ("RuntimeError: requires CUDA 12.x or later", None),
        ("RuntimeError: CUDA versions below 13.1 are not supported", None),
        ("RuntimeError: CUDA 10.2 is not supported", None),
        ("error: the driver needs CUDA 12.2 or earlier", None),
    ],
)
def test_a_message(error, expected):
    gate = version_gate([], error, (13, 0), [])
    assert (gate and (gate.oldest, gate.newest)) == expected
