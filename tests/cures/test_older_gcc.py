"""Code that gcc refuses from 11 on. The older gcc is a stand-in that notes its calls and drops the attribute."""

import shutil

import pytest

from tests.support import RUN

REFUSED = "size of array element is not a multiple of its alignment"
CODE = "ALIGNED typedef struct { char bytes[70]; } state;\nint main(void) { state s[1]; return sizeof s == 0; }\n"


@pytest.fixture
def old_code(project):
    project.write("a.c", f"#ifndef ALIGNED\n#define ALIGNED __attribute__((aligned(64)))\n#endif\n{CODE}")
    project.makefile("gcc -c a.c", "gcc a.o -o app")
    project.fails("make", REFUSED)
    return project


def test_an_older_gcc_compiles_and_the_builds_own_links(old_code, monkeypatch):
    body = f'[ "$1" = -dumpversion ] && exec echo 10\necho "$@" >> calls\nexec {shutil.which("gcc")} -DALIGNED= "$@"'
    for name in ("gcc-10", "g++-10"):
        old_code.script(f"bin/{name}", body)
    monkeypatch.setenv("PATH", str(old_code / "bin"), prepend=":")
    assert "compiling C and C++ with gcc 10" in old_code.succeeds(f"{RUN} make").stderr
    assert (old_code / "calls").read_text() == "-c a.c\n"
    old_code.succeeds("./app")


def test_without_one_the_download_is_named(old_code):
    assert "attempt 2" not in old_code.fails(f"{RUN} make", "nvccfix run --fetch -- make").stderr
