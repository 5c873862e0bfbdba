import pytest

from tests.support import announced, assert_untouched, plan, repaired

VS2026 = r"C:\VS\VC\Tools\MSVC\14.50.35717\bin\Hostx64\x64\cl.exe"


def test_a_bare_option_no_longer_fails_a_compile(project):
    project.is_rescued("nvcc /DEBUG:Full -c k.cu", "Don't know what to do with '/DEBUG:Full'")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (["/debug:FULL"], ["-Xlinker", "/DEBUG:FASTLINK"]),
        (["-Xlinker=/OPT:REF,/DEBUG:Full"], ["-Xlinker=/OPT:REF,/DEBUG:FASTLINK"]),
        (["--linker-options", "-debug:full"], ["--linker-options", "-DEBUG:FASTLINK"]),
        (["-Xcompiler", ',"/MD","/DEBUG:FULL"'], ["-Xcompiler", ',"/MD","/DEBUG:FASTLINK"']),
        (["-Xcompiler=/W3 /DEBUG:Full /MD"], ["-Xcompiler=/W3 /DEBUG:FASTLINK /MD"]),
    ],
)
def test_spellings(before, after):
    assert repaired(["nvcc", *before, "k.obj"], windows=True) == [*after, "k.obj"]


def test_only_a_link_announces_it():
    assert "only on this machine" in announced(plan("nvcc -Xlinker /DEBUG:Full k.obj", windows=True))
    assert announced(plan("nvcc -Xlinker /DEBUG:Full -c k.cu", windows=True)) == ""


def test_visual_studio_2026_keeps_full_and_says_why():
    made = plan(["nvcc", "-ccbin", VS2026, "/DEBUG:Full", "k.obj"], windows=True)
    assert made.argv[3:] == ["-Xlinker", "/DEBUG:Full", "k.obj"]
    assert "removed Fastlink" in made.findings[-1].message


@pytest.mark.parametrize(
    "flags",
    ["-DEBUG:Full", "-Xlinker /DEBUG", "-Xlinker /DEBUG:FULLER", "-Xlinker /PDB:a/debug:full", "-DX=/DEBUG:Full"],
)
def test_near_misses(flags):
    assert_untouched(f"nvcc {flags} k.obj", windows=True)
