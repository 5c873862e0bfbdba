import pytest

from tests.support import NVCCFIX, assert_untouched


@pytest.mark.parametrize(
    ("flags", "expansion"),
    [
        ("-DV=1,2", "1,2 W"),
        ("-DV=1,2,W=3,4", "1,2 3,4"),
        ("'-DV={a,b,3}'", "{a,b,3} W"),
        ("'-DF(a,b)=a+b' '-DV=F(x,2)'", "x+2 W"),
        ("-optf flags.rsp", "1,2 W"),
    ],
)
def test_a_define_keeps_its_commas(project, flags, expansion):
    project.write("flags.rsp", "-DA -DV=1,2 -DB")
    project.write("k.cu", "begin V W end")
    assert f"begin {expansion} end" in project.is_rescued(f"nvcc {flags} -E k.cu", "error").stdout


def test_a_template_argument_that_gcc_only_warns_about(project):
    project.write("k.cu", "template <class, class> struct Pair {};\nMY_PAIR value;\n")
    project.is_rescued("nvcc '-DMY_PAIR=Pair<int,float>' -c k.cu", "error")


@pytest.mark.parametrize("flags", ["-Ia,b", "-Iother,a,b", r"'-Ia\,b'", "-isystem a,b", "-optf flags.rsp"])
def test_a_folder_keeps_its_comma(project, flags):
    project.write("a,b/v.h", "")
    project.write("flags.rsp", '-Ix -I"a,b" -Iy')
    project.write("k.cu", '#include "v.h"\n')
    project.is_rescued(f"nvcc {flags} -E k.cu", "rror")


@pytest.mark.parametrize(
    "flags", ["-DA=x,B", "-DA=1,B=2", "-DA,B,", r"'-DV=1\,2'", """'-DS="x,y"'""", "-Ia,b", "-Ic,d"]
)
def test_a_list_that_makes_sense_stays(project, flags):
    for folder in ("a", "b", "a,b"):
        (project / folder).mkdir()
    assert_untouched(f"nvcc {flags} -E k.cu")
    project.succeeds(f"{NVCCFIX} nvcc {flags} -E k.cu")
