"""With mingw's Windows headers and clang. Microsoft's headers and cl.exe cannot run here."""

from pathlib import Path

import pytest

from nvccfix._cures import windows_macro
from tests.cures.builds import after, build_in, conditions_for
from tests.cures.shimmed import STRICT, cured
from tests.support import need

CURE = "windows-macro"
MINGW = Path("/usr/x86_64-w64-mingw32/include")
STANDARD = """\
namespace std {
template <class T> constexpr const T& max(const T& a, const T& b) { return a < b ? b : a; }
template <class T> struct numeric_limits { static constexpr T min() { return 1; } };
}
"""


@pytest.fixture
def clang(project):
    need("x86_64-w64-mingw32-gcc", "`apt install gcc-mingw-w64-x86-64`")
    # mingw defines `small` only for the resource compiler. Microsoft's header always does.
    real = (MINGW / "rpcndr.h").read_text()
    assert "#ifdef RC_INVOKED\n#define small char" in real
    project.write("sdk/rpcndr.h", real.replace("#ifdef RC_INVOKED\n#define small", "#if 1\n#define small"))
    need("clang-14", "`apt install clang-14`")
    return f"clang-14 --target=x86_64-w64-mingw32 -isystem sdk -isystem {MINGW} {STRICT} -fsyntax-only"


@pytest.mark.large
@pytest.mark.parametrize(("name", "header"), [("a.cpp", "windows.h"), ("a.c", "objbase.h")])
def test_small(project, clang, name, header):
    project.write(name, f"#include <{header}>\nstruct pool {{ float small; }};\nint f(void) {{ return max(1, 2); }}\n")
    project.fails(f"{clang} {name}", "'small'")
    project.succeeds(cured(CURE, f"{clang} {name}"))


def test_min_and_max(project, clang):
    project.write(
        "a.cpp",
        f"#include <windef.h>\n{STANDARD}"
        'static_assert(std::max(1, 2) == 2 && std::numeric_limits<int>::min() == 1, "");\n'
        'static_assert(min(1, 2.5) == 1 && max(1, 2.5) == 2.5, "as the macros gave");\n'
        'using namespace std;\nstatic_assert(max(3, 2) == 3, "not ambiguous");\n',
    )
    project.fails(f"{clang} a.cpp", "macro")
    project.succeeds(cured(CURE, f"{clang} a.cpp"))


@pytest.mark.parametrize(
    "source",
    [
        "#define NOMINMAX 1\n#include <windef.h>\nint min, max;",
        "#include <windef.h>\n#ifdef NOMINMAX\n#error\n#endif\n"
        "#ifndef max\n#define max(a, b) 7\n#endif\nint a[max(1, 2)];",
        "int small, min, max;",
    ],
)
def test_code_that_looks_after_itself(project, clang, source):
    project.write("a.cpp", source)
    project.succeeds(cured(CURE, f"{clang} a.cpp"))


def test_without_include_next_in_the_sdks_layout(project):
    need("clang-14", "`apt install clang-14`")
    project.write("kit/um/windows.h", "#include <minwindef.h>\n#include <wtypes.h>\n")
    project.write("kit/shared/wtypes.h", '#include "rpcndr.h"\n')
    project.write("kit/shared/rpcndr.h", "#define small char\n")
    project.write("kit/shared/minwindef.h", "#ifndef NOMINMAX\n#define max(a, b) 0\n#endif\n")
    project.write("a.cpp", f"#include <windows.h>\n{STANDARD}bool small = std::max(1, 2) == max(1, 2);")
    line = "clang-14 --target=x86_64-pc-windows-msvc -isystem kit/um -isystem kit/shared -fsyntax-only a.cpp"
    project.fails(line, "'small'")
    project.succeeds(cured(CURE, line))


def test_the_cure_enables_the_headers(project):
    needs = after(windows_macro, build_in(project), symbol="small")
    assert conditions_for(needs, build_in(project)).enabled == {CURE}
