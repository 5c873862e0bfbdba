"""A script with no `#!` on its first line gets the shell that it would have had without nvccfix."""

import pytest

from tests.support import NVCCFIX

pytestmark = pytest.mark.usefixtures("script")


@pytest.fixture
def script(project):
    project.write("build.sh", '# Copyright\n#!/bin/bash\necho "$0 $1 ${BASH_VERSION:+bash}"\n').chmod(0o755)


@pytest.mark.parametrize("shell", ["bash", "sh"])
@pytest.mark.parametrize("after", ["", "; true"])
def test_the_shell_is_the_same(project, shell, after):
    unaided = project.succeeds([shell, "-c", f"./build.sh word{after}"]).stdout
    assert project.succeeds([shell, "-c", f"{NVCCFIX} run -- ./build.sh word{after}"]).stdout == unaided


def test_a_program_that_bash_has_started_is_no_bash(project):
    unaided = project.succeeds(["bash", "-c", "env ./build.sh word; true"]).stdout
    assert project.succeeds(["bash", "-c", f"timeout 60 {NVCCFIX} run -- ./build.sh word; true"]).stdout == unaided
