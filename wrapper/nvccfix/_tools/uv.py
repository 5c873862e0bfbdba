"""`uv pip install`, `uv sync`, `uv add` and `uv build`."""

import os
from pathlib import Path

from nvccfix._tools._python_builder import PythonBuilder, python_in
from nvccfix._tools._requirements import read_request
from nvccfix._tools._words import option_value
from nvccfix._tools.tool import BuildTool, CommandLine

_BUILDING = (["pip", "install"], ["pip", "sync"], ["sync"], ["add"], ["build"])


class Uv(PythonBuilder):
    name = "uv"
    programs = ("uv",)

    @classmethod
    def recognise(cls, line: CommandLine) -> BuildTool | None:
        words = line.arguments
        commands = [word for word in words if word in ("pip", "install", "sync", "add", "build", "run", "tool")]
        if line.name != "uv" or not any(commands[: len(each)] == each for each in _BUILDING):
            return None
        local = [str(folder / ".venv") for folder in (Path.cwd(), *Path.cwd().parents)]
        active = [os.environ.get(name, "") for name in ("VIRTUAL_ENV", "CONDA_PREFIX")]
        if commands[0] == "pip":
            folder, packages = read_request(words[words.index(commands[1]) + 1 :])
            places = [] if "--system" in words else [*active, *local]
        else:
            folder, packages = os.curdir, ""
            places = [os.environ.get("UV_PROJECT_ENVIRONMENT", ""), *local, *active]
        tool = cls(line, folder)
        tool.project = packages or tool.project
        named = option_value(words, "-p", "--python") or os.environ.get("UV_PYTHON", "")
        tool.python = next(filter(None, map(python_in, filter(None, [named, *places]))), line.python)
        return tool
