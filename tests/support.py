"""What the tests share: a scratch project, and ways to run the real tools in it."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from nvccfix._base.settings import Settings
from nvccfix._rules.engine import Call, make_plan
from nvccfix._rules.finding import Context
from nvccfix._toolchain.machine import ForeignToolchain, LocalToolchain
from tools.toolbox import CONDA_TOOLKIT, ROOT, WHEEL_TOOLKIT

MODULE = ROOT / "cmake/NvccFix.cmake"
CORPUS = ROOT / "tests/corpus"
NVCCFIX = str(Path(sys.executable).parent / "nvccfix")
RUN = f"{NVCCFIX} run --"
UNSUPPORTED = "Unsupported gpu architecture"
KERNEL = "__global__ void scale(float *values) { values[threadIdx.x] *= 2; }\n"
MAIN = KERNEL + "int main() {}\n"


def need(program, how):
    """The program's path. Without it a test is skipped, except in CI."""
    if path := shutil.which(program):
        return path
    return (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {Path(program).name}: use {how}")


def need_make():
    need("make", "`apt install make`")


def wheel_nvcc():
    return need(WHEEL_TOOLKIT / "bin/nvcc", "`python -m tools.test`, which fetches NVIDIA's wheel")


def conda_nvcc():
    return need(CONDA_TOOLKIT / "bin/nvcc", "micromamba and `--large`, which fetch CUDA 12.9")


def patched(code, *words):
    """The launcher, after `code` has arranged a fault."""
    return [sys.executable, "-c", f"import os, sys\n{code}\nfrom nvccfix.__main__ import main\nmain()", *words]


def words_of(line):
    return shlex.split(line) if isinstance(line, str) else [str(word) for word in line]


def plan(line, windows=False, environment=None, toolchain=None, **settings):
    """The plan for `NVCC ARGS...`, made in this process."""
    nvcc, *words = words_of(line)
    context = Context(
        Settings({f"NVCCFIX_{name.upper()}": value for name, value in settings.items()}),
        toolchain or (ForeignToolchain() if windows else LocalToolchain()),
    )
    made = make_plan(Call([], nvcc, words, windows, environment or {}), context)
    assert "internal error" not in made.warning
    return made


def repaired(line, **options):
    """The words after the compiler."""
    return plan(line, **options).argv[1:]


def assert_untouched(line, **options):
    made = plan(line, **options)
    assert (made.argv, made.files, made.environment) == (words_of(line), {}, {})
    assert not made.warning
    assert [finding.message for finding in made.findings if finding.is_announced] == []


def announced(made):
    return "\n".join(f"{finding.rule}: {finding.message}" for finding in made.findings if finding.is_announced)


class Project:
    def __init__(self, folder):
        self.folder = folder
        self.write("k.cu", KERNEL)

    def __truediv__(self, name):
        return self.folder / name

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else os.fsencode(content))
        return path

    def script(self, name, body):
        path = self.write(name, f"#!/bin/sh\n{body}\n")
        path.chmod(0o755)
        return path

    def makefile(self, *recipe, head=""):
        need_make()
        return self.write("Makefile", f"{head}\nall:\n" + "".join(f"\t{line}\n" for line in recipe))

    def recorder(self, name="fake/nvcc"):
        """A compiler that only prints its arguments, each ended by a NUL."""
        return self.script(name, r"""printf '%s\0' "$@" """)

    def run(self, line, input=None, **environment):
        return subprocess.run(
            words_of(line),
            cwd=self.folder,
            env={**os.environ, **{name: str(value) for name, value in environment.items()}},
            input=input or "",
            capture_output=True,
            errors="surrogateescape",
            timeout=600,
        )

    def succeeds(self, line, **options):
        done = self.run(line, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done

    def fails(self, line, message, **options):
        done = self.run(line, **options)
        assert done.returncode != 0, done.stdout + done.stderr
        assert message in " ".join((done.stdout + done.stderr).split())
        assert "Traceback" not in done.stderr
        return done

    def json(self, line, **options):
        return json.loads(self.run(line, **options).stdout)

    def is_rescued(self, line, message, **options):
        """The real tool fails with `message`, and succeeds behind nvccfix."""
        self.fails(line, message, **options)
        return self.succeeds([NVCCFIX, *words_of(line)], **options)

    def cmake_project(self, body, before="", languages="CUDA"):
        self.write(
            "CMakeLists.txt", f"cmake_minimum_required(VERSION 3.20)\n{before}\nproject(p {languages})\n{body}\n"
        )

    def cmake_build(self, *options, cmake="cmake", generator="Ninja", build="build", **environment):
        """Configures and builds. The result is that of the last step run, with the output of both."""
        if generator == "Unix Makefiles":
            need_make()
        done = self.run([cmake, "-S", ".", "-B", build, "-G", generator, *options], **environment)
        if done.returncode == 0:
            configured, done = done, self.run([cmake, "--build", build], **environment)
            done.stdout = configured.stdout + configured.stderr + done.stdout
        done.output = done.stdout + done.stderr
        return done

    def cmake_is_rescued(self, message, *options, way_in=f"-DCMAKE_PROJECT_INCLUDE_BEFORE={MODULE}", **keywords):
        plain = self.cmake_build(*options, build="plain", **keywords)
        assert plain.returncode != 0
        assert message in " ".join(plain.output.split())
        done = self.cmake_build(*options, way_in, **keywords)
        assert done.returncode == 0, done.output
        return done

    def logged(self, name="build/log"):
        return [json.loads(line) for line in (self / name).read_text().splitlines()]
