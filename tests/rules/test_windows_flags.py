"""Plans for `msvc-flag`, `msvc-preprocessor` and `runtime-checks`. tests/windows runs them with nvcc.exe."""

import pytest

from tests.support import assert_untouched, repaired, words_of

CUDA_13_2 = "C:/CUDA/v13.2/bin/nvcc.exe"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("/MD /MT /MP4", "-Xcompiler /MD -Xcompiler /MT -Xcompiler /MP4"),
        ("'/FIa b.h' /external:I C:/x", """-Xcompiler '"/FIa b.h"' -Xcompiler /external:IC:/x"""),
        ("/DA=1,2 /DB#3 /UC /I inc", r"'-DA=1\,2' -DB=3 -UC -Iinc"),
        ("/link /DEBUG /nodefaultlib:libcmt", "-Xlinker /DEBUG -Xlinker /nodefaultlib:libcmt"),
        ("-O2 -Od -EHsc", "-Xcompiler -Od -Xcompiler -EHsc"),
        ("-Xcompiler '/MDd /RTC1 /O2' -O3", "-Xcompiler /MDd,/RTC1"),
    ],
)
def test_repairs(before, after):
    assert repaired(f"nvcc.exe {before} -c k.cu", windows=True) == words_of(f"{after} -c k.cu")


@pytest.mark.parametrize(
    "arguments",
    [
        "-c /Data/k.cu",
        "-c /Include/k.cu -o /MD",
        "-MD -MT k.obj -MP -c k.cu",
        "-forward-unknown-to-host-compiler -EHsc -c k.cu",
        "-forward-unknown-to-host-compiler --forward-slash-prefix-opts /bigobj -c k.cu",
        "-Xcompiler /O2,/Od,/RTC1 -O0 -c k.cu",
        "-Xcompiler /O2 -O3 -c k.cu",
    ],
)
def test_near_misses(arguments):
    assert_untouched(f"nvcc.exe {arguments}", windows=True)


def test_the_preprocessor_flag_goes_only_where_it_is_needed(project):
    project.write("mine.cuh", "#include <thrust/sort.h>\n")
    project.write("sort.cu", '#include "mine.cuh"\n')
    assert repaired(f"{CUDA_13_2} -c sort.cu", windows=True)[-2:] == ["-Xcompiler", "/Zc:preprocessor"]
    for line in (
        f"{CUDA_13_2} -c k.cu",
        f"{CUDA_13_2} -c sort.cu -Xcompiler /Zc:preprocessor-",
        f"{CUDA_13_2} -c sort.cu -DCCCL_IGNORE_MSVC_TRADITIONAL_PREPROCESSOR_WARNING",
        f"{CUDA_13_2} -c sort.cu -ccbin C:/VS/VC/Tools/MSVC/14.22.27905/bin/Hostx64/x64",
        "C:/CUDA/v13.0/bin/nvcc.exe -c sort.cu",
    ):
        assert_untouched(line, windows=True)
