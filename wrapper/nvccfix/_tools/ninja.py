"""Ninja."""

from nvccfix._tools._builder import Builder
from nvccfix._tools._words import option_value
from nvccfix._tools.tool import BuildTool, CommandLine


class Ninja(Builder):
    name = "ninja"
    programs = ("ninja",)

    @classmethod
    def recognise(cls, line: CommandLine) -> BuildTool | None:
        return cls(line, option_value(line.arguments, "-C")) if line.name == "ninja" else None
