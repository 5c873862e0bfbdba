"""A `configure` script that Autoconf has generated. Unlike other scripts, it is made to be run again."""

import os

from nvccfix._base.programs import script_words
from nvccfix._cures.cure import Traits
from nvccfix._tools.tool import BuildTool, CommandLine


class Autoconf(BuildTool):
    name = "configure"
    programs = ("configure",)
    may_repeat = True

    @classmethod
    def recognise(cls, line: CommandLine) -> BuildTool | None:
        scripts = line.words[1:2] if line.name in ("sh", "bash") else line.words[:1]
        is_it = any(os.path.basename(each) == "configure" and "Autoconf" in script_words(each) for each in scripts)
        return cls(line) if is_it else None  # its project is the folder in which make runs next

    @property
    def traits(self) -> Traits:
        return Traits(configures=True)
