"""Finds a program that pip has installed into an environment which is not activated."""

import os
import sys

from nvccfix._base.programs import which
from nvccfix._command.quoting import quote_shell
from nvccfix._cures.cure import Build, Declined
from nvccfix._providers.conditions import Conditions
from nvccfix._recipe.needs import Program


def provide_program(need: Program, build: Build, conditions: Conditions) -> None:
    if which(need.name, build.environment.get("PATH")):
        return
    homes = map(os.path.dirname, filter(None, (build.python, sys.executable)))
    folders = (folder for home in homes for folder in (home, os.path.join(home, "Scripts")))
    folder = next((each for each in folders if which(need.name, each)), None)
    if not folder:
        raise Declined(f"there is no {need.name}: {quote_shell(build.python or 'python')} -m pip install {need.name}")
    conditions.environment.append("PATH", folder)
    conditions.report.ways[need.topic] = f"adding {folder} at the end of PATH"
