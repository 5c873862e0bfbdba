"""Command lines and lists are read as pip and uv read them."""

import os
import re
import subprocess
import sys

import pytest

from nvccfix._tools._installer_words import BUILD, PIP, UV, UV_PROJECT, InstallerWords
from nvccfix._tools.registry import recognise

OPTION = re.compile(r"(?m)^ {2,6}(?:-(\w)(?: [A-Z_]+)?, )?--([\w-]+)(?:, -(\w)\b)?( [<\[]| [A-Z_]{2,}\b| \{)?")


@pytest.mark.parametrize(
    ("command", "grammar"),
    [
        *((f"{sys.executable} -m pip {each} --help", PIP) for each in ("install", "wheel")),
        *((f"uv help {each}", UV) for each in ("pip install", "pip sync", "build")),
        *((f"uv help {each}", UV_PROJECT) for each in ("sync", "add")),
        (f"{sys.executable} -m build --help", BUILD),
    ],
)
def test_each_option_takes_a_value_where_the_real_help_says_so(command, grammar):
    options = OPTION.findall(subprocess.run(command.split(), capture_output=True, text=True, check=True).stdout)
    assert len(options) > 8
    wrong = [
        word
        for before, name, after, value in options
        for word in (f"--{name}", *(f"-{letter}" for letter in before + after))
        if InstallerWords([word, "x"], grammar).operands != ([] if value else ["x"])
    ]
    # `uv build` has switches where `uv pip` takes packages, and names no package in any case.
    assert wrong == (["--no-binary"] if command == "uv help build" else [])


@pytest.mark.parametrize(
    "line", ["pip download wheel", "pip show wheel", "pip --log install list", "uv pip list", "uv tool install x"]
)
def test_other_commands_are_not_taken_for_builds(line):
    assert not recognise(line.split()).may_repeat


@pytest.mark.parametrize(
    ("line", "project_name"),
    [
        ("pip install --all-releases x --pre flash-attn", "flash-attn"),
        ("pip install --extra-ind http://x -Ui http://y flash-attn", "flash-attn"),
        ("pip --python env install -- flash-attn", "flash-attn"),
        ("pip install ext", "ext"),
        ("uv --color never pip install --torch-backend cu126 flash-attn", "flash-attn"),
        ("pip install -qr ext/list.txt", "/"),
        ("pip install file://{}/ext[a]", "/ext"),
        ("uv pip install --directory ext .", "/ext"),
        ("uv sync --project ext --no-binary", "/ext"),
        ("uv build ext", "/ext"),
        ("python -m build -o out ext", "/ext"),
    ],
)
def test_the_project_of_a_command(project, line, project_name):
    project.write("ext/pyproject.toml", "")
    expected = os.path.normpath(f"{project.folder}{project_name}") if project_name[0] == "/" else project_name
    assert recognise(line.format(project.folder).split()).project == expected


def test_the_folders_and_packages_of_a_list(project):
    for name in ("a", "b c", "d", "e"):
        project.write(f"{name}/setup.py", f"# {name}")
    project.write(
        "a/pyproject.toml", '[project]\nname = "a"\n[project.optional-dependencies]\nx = ["Cython"]\ny = ["no"]'
    )
    project.write(
        "lists/more.txt", "-r ../requirements.txt\n-e d  # a comment\nNumPy >=1 ; os_name != 'x' \\\n --hash=a:b"
    )
    lines = ["\ufeff./a[x]", "./b c", "-r lists/more.txt", f"e @ {(project / 'e').as_uri()}", "-r absent.txt", "-e '"]
    lines += ["https://x/torchvision-0.1%2Bcu1-py3-none-any.whl#sha256=1", "git+https://x/y.git#egg=apex", "!?"]
    project.write("requirements.txt", "\n".join(lines))
    tool = recognise(["pip", "install", "-r", "requirements.txt"])
    assert [os.path.basename(folder) for folder in tool.object_folders()] == ["a", "b c", "d", "e"]
    assert tool.traits.listed == {"cython", "numpy", "torchvision", "torch"}
    assert b"# b c" in tool.setup_script()


def test_uv_sync_fills_the_projects_environment_whatever_is_active(project, monkeypatch):
    project.write("pyproject.toml", "[project\n")
    monkeypatch.setenv("VIRTUAL_ENV", sys.prefix)
    assert recognise(["uv", "sync"]).python == str(project / ".venv/bin/python")
    assert recognise(["uv", "sync", "--active"]).python == f"{sys.prefix}/bin/python"
