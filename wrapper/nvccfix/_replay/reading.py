"""Reads a recipe file. docs/recipes.md describes the format, which must last."""

from collections.abc import Iterator
from typing import Any

from nvccfix._base import limits
from nvccfix._base.components import COMPONENTS
from nvccfix._base.inputs import read_bytes
from nvccfix._base.messages import UsageError
from nvccfix._base.text import decode_text
from nvccfix._recipe.document import NotToml, line_of, values_of
from nvccfix._recipe.form import Mistake, Where, from_table, need_from_table, refuse_other_keys, shown
from nvccfix._recipe.machine import Machine
from nvccfix._recipe.needs import Need
from nvccfix._recipe.recipe import Recipe
from nvccfix._replay.saved import Saved
from nvccfix._replay.vetting import mistakes_in
from nvccfix._toolchain.fetch.pins import Pin, read_pin

FORMAT = 1
NEED, DOWNLOAD, MACHINE = "need", "download", "machine"


def read_saved(path: str) -> Saved:
    """Reads and checks a recipe file. Raises UsageError, which names the line."""
    return parse_saved(read_text(path), "stdin" if path == "-" else path)


def read_text(path: str) -> str:
    """Reads a recipe file's text, which is the same however an editor, git or a shell has saved it."""
    return decode_text(read_bytes(path, limits.RECIPE_BYTES, "a recipe")).replace("\r\n", "\n").replace("\r", "\n")


def parse_saved(text: str, name: str) -> Saved:
    try:
        return _saved(values_of(text), name)
    except NotToml as error:
        written = "".join(text.split("\n")[error.line - 1 : error.line])
        line, reason = error.line, f"{shown(written)} is not valid TOML: {error}"
    except Mistake as error:
        line, reason = line_of(text, error.where), str(error)
    printable = "".join(character if character.isprintable() else "?" for character in reason[:400])
    raise UsageError(f"{name}:{line}: {printable}")


def _saved(values: dict[str, Any], name: str) -> Saved:
    if "format" not in values:
        raise Mistake((), f"this is not a recipe, which starts with `format = {FORMAT}`")
    if type(number := values["format"]) is not int or number < 1:
        raise Mistake(("format",), f"format takes a number such as {FORMAT}, not {shown(number)}")
    if number > FORMAT:
        raise Mistake(
            ("format",), f"this recipe is from a later nvccfix: upgrade, since this one reads format {FORMAT}"
        )
    refuse_other_keys(values, ["format", NEED, DOWNLOAD, MACHINE], ())
    return Saved(name, _recipe(values), _pins(values), _machine(values))


def _tables(values: dict[str, Any], key: str) -> Iterator[tuple[object, Where]]:
    if not isinstance(tables := values.get(key, []), list):
        raise Mistake((key,), f"write each {key} under [[{key}]], with two brackets")
    return ((table, (key, index)) for index, table in enumerate(tables))


def _recipe(values: dict[str, Any]) -> Recipe:
    found: dict[str, Need] = {}
    for table, where in _tables(values, NEED):
        need = need_from_table(table, where)
        if mistake := next(mistakes_in(need), None):
            raise Mistake((*where, *mistake.where), str(mistake))
        if need.topic in found:
            raise Mistake(where, "an earlier need is about the same thing; join the two")
        found[need.topic] = need
    return Recipe(tuple(found.values()))


def _pins(values: dict[str, Any]) -> tuple[Pin, ...]:
    pins = []
    for table, where in _tables(values, DOWNLOAD):
        try:
            pins.append(read_pin(table))
        except ValueError as error:
            raise Mistake(where, f"in this download, {error}") from None
    return tuple(pins)


def _machine(values: dict[str, Any]) -> Machine:
    machine = from_table(Machine, values.get(MACHINE, {}), (MACHINE,))
    for index, name in enumerate(machine.lacking):
        if name not in COMPONENTS:
            raise Mistake((MACHINE, "lacking", index), f"this nvccfix has no library named {shown(name)}")
    return machine
