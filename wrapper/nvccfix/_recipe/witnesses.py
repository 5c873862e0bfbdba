"""Ties a need to the text in the project that called for it, so that it goes once the project has been fixed."""

import os
from pathlib import Path

from nvccfix._base.files import read_regular_file
from nvccfix._base.limits import MIB
from nvccfix._recipe.needs import Need, Witness
from nvccfix._recipe.recipe import Recipe

_MOST_BYTES = 4 * MIB


def witness_in(folder: str, path: str, line: int, text: str) -> Witness | None:
    """Makes a witness of the file at `path`, if it lies in the project's `folder` and holds `text`."""
    path, folder = os.path.realpath(path), folder and os.path.realpath(folder)
    if not folder or not text or not Path(path).is_relative_to(folder):
        return None
    witness = Witness(Path(path).relative_to(folder).as_posix(), line, text)
    return witness if _holds(witness, folder) else None


def outdated(recipe: Recipe, folder: str) -> list[Need]:
    """Lists the needs whose witnesses have all gone. With the last cure goes what only came along with it."""
    gone = [need for need in recipe if need.witnesses and not any(_holds(each, folder) for each in need.witnesses)]
    rest = recipe.without(gone)
    return gone if not gone or any(need.origin == "cure" for need in rest) else [*gone, *rest]


def _holds(witness: Witness, folder: str) -> bool:
    try:
        return witness.text.encode() in (read_regular_file(os.path.join(folder, witness.file), _MOST_BYTES) or b"")
    except (OSError, ValueError):
        return False
