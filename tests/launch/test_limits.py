"""Past a limit the launcher warns and runs the original, and the other commands refuse."""

import subprocess

import pytest

from nvccfix._base import limits
from tests.support import NVCCFIX, plan

MEGABYTES = 200


def sparse(project, name, size):
    with open(project / name, "wb") as file:
        file.truncate(size)


def run_capped(project, words, stdin=subprocess.DEVNULL):
    """The exit status and all output, with memory capped."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    limited = ["sh", "-c", f'ulimit -v {MEGABYTES * 1024}; exec "$@"', "sh", NVCCFIX, *map(str, words)]
    done = subprocess.run(limited, stdin=stdin, text=True, cwd=project.folder, **pipes)
    return done.returncode, done.stdout


def too_large(project):
    sparse(project, "0.rsp", 1 << 32)


def too_deep(project):
    for number in range(limits.OPTIONS_FILE_DEPTH):
        project.write(f"{number}.rsp", f"-optf {number + 1}.rsp")
    project.write(f"{limits.OPTIONS_FILE_DEPTH}.rsp", "")


def cycle(project):
    project.write("0.rsp", "-DA -optf 0.rsp")


def multiplying(project):
    for number in range(10):
        project.write(f"{number}.rsp", f"-optf {number + 1}.rsp " * 30)
    project.write("10.rsp", "-DA")


def too_much_text(project):
    project.write("0.rsp", "-optf 1.rsp,1.rsp,1.rsp")
    project.write("1.rsp", "-D" + "A" * (limits.OPTIONS_FILE_BYTES - 2))


def too_many_words(project):
    project.write("0.rsp", "-w " * (limits.OPTIONS_FILE_BYTES // 3))


@pytest.mark.parametrize("write_files", [too_large, too_deep, cycle, multiplying, too_much_text, too_many_words])
def test_options_files(project, write_files):
    write_files(project)
    status, output = run_capped(project, [project.script("nvcc", 'echo "$@"'), r"-Ia\b", "-optf", "0.rsp"])
    warning, _ = output.splitlines()
    assert status == 0
    assert "more than" in warning or "larger than" in warning
    assert warning.endswith("running the original command")


def test_the_deepest_nesting_that_nvcc_takes_is_read(project):
    too_deep(project)
    project.write(f"{limits.OPTIONS_FILE_DEPTH}.rsp", "-std=c++1z")
    project.is_rescued("nvcc -optf 1.rsp -E k.cu", "c++1z")
    project.fails("nvcc -optf 0.rsp -E k.cu", "Too many options file")


def test_ten_thousand_arguments_are_within_the_limits(project):
    assert plan(["nvcc", *(rf"-Ia\{n}" for n in range(10_000)), "-c", "k.cu"]).argv[10_000] == "-Ia/9999"


@pytest.mark.large
@pytest.mark.parametrize(
    ("words", "limit", "status"),
    [
        (["explain", "big"], limits.LOG_BYTES, 2),
        (["explain", "-"], limits.LOG_BYTES, 2),
        (["--dry-run", "-"], limits.PASTED_COMMAND_BYTES, 2),
        (["--dry-run", "--compile-commands", "big"], limits.COMPILE_COMMANDS_BYTES, 2),
        (["check", "big"], limits.CMAKE_FILE_BYTES, 1),
    ],
)
def test_the_other_commands_refuse(project, words, limit, status):
    sparse(project, "big", limit + 1)
    with subprocess.Popen(["cat", "big"], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as pipe:
        result = run_capped(project, words, pipe.stdout)
    assert result[0] == status
    assert f"larger than {limits.describe_size(limit)}" in result[1]
