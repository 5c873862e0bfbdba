"""A second attempt starts from what the first had, or else there is none. Nothing is done twice that must not be."""

import pytest

from nvccfix._build.capture import Echo
from tests.build.mixing import edit, printed
from tests.cures.shimmed import toolkit_root
from tests.support import MAIN, NVCCFIX, RUN, need_make

OLD = "#include <cuda_runtime_api.h>\ninline void f() { cudaThreadSynchronize(); }\nunsigned long size = 1;\n"


@pytest.fixture
def old(project):
    """Gives the command that compiles a file with a removed call."""
    need_make()
    project.write("old.cpp", OLD)
    return f"g++ -I{toolkit_root()}/include -c old.cpp"


@pytest.mark.parametrize("prerequisite", ["old.cpp", ""])
def test_a_half_made_file_is_made_again_or_named(project, old, prerequisite):
    project.write("Makefile", f"all: config.h\nconfig.h: {prerequisite}\n\t({old} && echo whole) > $@\n")
    if prerequisite:
        project.succeeds(f"{RUN} make")
        assert (project / "config.h").read_text() == "whole\n"
    else:
        project.fails(f"{RUN} make", "config.h half made")


def test_input_from_a_file_is_given_again(project, old):
    project.makefile(f"@read v; echo $$v > version; {old}")
    project.write("input", "1.2.3\n")
    project.succeeds(["sh", "-c", f"{RUN} make < input"])
    assert (project / "version").read_text() == "1.2.3\n"


@pytest.mark.large
def test_input_from_a_pipe_ends_the_attempts_only_if_it_was_read(project, old):
    project.makefile(f"@read v; {old}")
    project.fails(f"{RUN} make", "it has used up its standard input", input="1.2.3\n")
    project.succeeds(f"{NVCCFIX} run --forget")
    project.makefile(old)
    project.succeeds(f"{RUN} make", input="1.2.3\n")


@pytest.mark.parametrize(
    "writer", ["until [ -e started ]; do sleep 0.1; done; echo 1", "head -c 300000 /dev/zero"], ids=["late", "long"]
)
def test_a_pipe_that_is_read_to_its_end_is_not_read_again(project, old, writer):
    project.makefile(f"@touch started; cat > table; {old}")
    project.fails(["sh", "-c", f"({writer}) | {RUN} make"], "it has used up its standard input")
    assert (project / "table").stat().st_size


@pytest.mark.large
def test_a_script_gets_a_steps_output_once(project, old):
    project.makefile("@echo a.o", f"@{old}", "@echo b.o")
    project.write("build.sh", "make -s > list")
    assert "left 1 line out" in project.succeeds(f"{RUN} sh build.sh").stderr
    assert (project / "list").read_text() == "a.o\nb.o\n"


def test_a_line_that_differs_is_passed_on_whole():
    echo = Echo()
    assert echo.news(b"one\ntwo\n") == b"one\ntwo\n"
    echo.start_again()
    assert [echo.news(chunk) for chunk in (b"one\nt", b"en\n", b"two\n")] == [b"", b"ten\n", b"two\n"]


@pytest.mark.large
def test_arch_has_old_files_made_again_in_the_first_attempt(project):
    project.write("k.cu", MAIN)
    project.write("Makefile", "install: app\n\techo >> times\napp: k.cu\n\tnvcc -arch=sm_90 k.cu -o app\n")
    project.succeeds("make app")
    assert "sm_86" in project.succeeds(f"{NVCCFIX} run --arch 86 -- make -sC . install").stderr
    assert (project / "times").read_text() == "\n"


@pytest.mark.parametrize(("options", "times"), [("", 1), ("--retry", 2)])
def test_a_goal_that_has_succeeded_without_cuda_runs_again_only_if_allowed(project, options, times):
    project.makefile(
        "@echo >> times; nvcc --version || echo 'nvcc not found, building without CUDA'", head="install: all"
    )
    hidden = {"PATH": "/usr/bin:/bin"}
    done = project.run(f"{NVCCFIX} run --arch 86 {options} -- make install", **hidden)
    assert len((project / "times").read_text()) == times
    assert ("may do more than build" in done.stderr) == (times == 1)


@pytest.mark.large
@pytest.mark.parametrize("rule", ["../app: k.cu\n\tnvcc k.cu -o $@", "k.ptx: k.cu\n\tnvcc -ptx k.cu"])
def test_a_run_with_nothing_to_do_ends_as_the_one_before(project, rule):
    project.write("p/k.cu", MAIN)
    project.write("p/Makefile", rule)
    for _ in range(2):
        project.succeeds(f"{NVCCFIX} run --arch 86 -- make -C p")


@pytest.mark.large
def test_the_compile_that_tries_going_without_the_cures_leaves_no_output(project, old):
    project.write("main.cpp", '#include <cstdio>\nextern unsigned long size;\nint main() { printf("%lu", size); }\n')
    project.write(
        "Makefile", f"app: old.o\n\tg++ main.cpp libold.a -o app\nold.o: old.cpp\n\t{old}\n\tar r libold.a $@\n"
    )
    project.succeeds(f"{RUN} make")
    clash = "enum { cudaThreadExit }; // no cudaThreadSynchronize\nunsigned long size = 2;\n"
    project.write("old.cpp", f"#include <cuda_runtime_api.h>\n{clash}")
    edit(project / "old.cpp")
    assert "without the remembered cures" in project.succeeds(f"{RUN} make").stderr
    assert printed(project) == "2"


@pytest.mark.large
def test_that_compile_searches_where_the_build_does(project, old):
    project.write("old.cpp", f"{OLD}\n")
    project.write("m.cpp", "#if __has_include(<site.h>)\n#include <site.h>\n#endif\n")
    project.makefile(old, "g++ -c m.cpp", head="export CPATH := inc")
    project.succeeds(f"{RUN} make")
    project.write("inc/site.h", "typo")
    assert "without the remembered cures" not in project.fails(f"{RUN} make", "typo").stderr
