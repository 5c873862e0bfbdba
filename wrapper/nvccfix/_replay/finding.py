"""Finds the recipe file that a command starts from. A build with none imports no reader."""

import os

from nvccfix._base.messages import UsageError
from nvccfix._replay.saved import Saved

FILE_NAME = "nvccfix.toml"


def default_file(project: str) -> str:
    """Names the recipe of a project, whether or not it exists. Packages from an index have none."""
    if not os.path.isabs(project):
        return ""
    return FILE_NAME if project == os.path.realpath(os.curdir) else os.path.join(project, FILE_NAME)


def find_saved(project: str, named: str | None) -> Saved | None:
    """Reads the file that the user has named, or else the project's own if it has one. Raises UsageError.

    An empty name stands for a recipe with no needs.
    """
    if named == "":
        return Saved()
    if named is None and not os.path.isfile(default_file(project)):
        return None
    from nvccfix._replay.reading import read_saved

    try:
        return read_saved(named or default_file(project))
    except UsageError as error:
        raise UsageError(str(error) if named else f"{error} (`nvccfix run --no-recipe` builds without it)") from None
