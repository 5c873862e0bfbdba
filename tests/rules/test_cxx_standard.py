import pytest

from tests.support import announced, assert_untouched, plan


@pytest.mark.parametrize(
    ("flags", "year"),
    [
        ("-std=gnu++17", 201703),
        ("--std c++1z", 201703),
        ("-std=c++1y", 201402),
        ("-std=gnu++2a", 202002),
        ("-optf f", 201103),
    ],
)
def test_the_standard_takes_effect(project, flags, year):
    project.write("f", "-std=c++0x")
    project.write("k.cu", f"#if __cplusplus != {year}\n#error wrong standard\n#endif\n")
    done = project.is_rescued(f"nvcc {flags} -E k.cu", "is not defined for option 'std'")
    assert ("without GNU extensions" in done.stderr) == ("gnu" in flags)


def test_a_c_standard_goes_to_the_host_compiler(project):
    project.write("a.c", "#if __STDC_VERSION__ != 199901\n#error wrong standard\n#endif\n")
    project.is_rescued("nvcc -std=gnu99 -c a.c", "is not defined for option 'std'")


@pytest.mark.parametrize("standard", ["c++23", "gnu++2b"])
def test_a_standard_is_never_lowered(project, standard):
    made = plan(f"nvcc -std={standard} -c k.cu")
    assert made.argv == made.original
    assert "has no c++23" in announced(made)


def test_a_usual_standard_that_an_old_toolkit_lacks_is_named(project):
    """The script answers as CUDA 11.8 does."""
    refuse = """[ "$1" = -std=c++20 ] && echo "nvcc fatal   : Value 'c++20' is not defined for option 'std'" """
    nvcc = project.script("old/nvcc", f"{refuse} || echo release 11.8, V11.8.89")
    assert "CUDA 11.8 has no c++20" in announced(plan(f"{nvcc} -std=c++20 -c k.cu"))
    assert_untouched(f"{nvcc} -std=c++17 -c k.cu")


@pytest.mark.parametrize("flags", ["-std=c++14", "-std c++20", "-Xcompiler -std=gnu++17"])
def test_near_misses(project, flags):
    assert_untouched(f"nvcc {flags} -c k.cu")
