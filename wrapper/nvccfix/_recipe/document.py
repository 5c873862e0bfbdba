"""A recipe file as TOML: its values, the line of each, and the text of a table."""

import re
from bisect import bisect_left
from collections.abc import Mapping
from typing import Any

import tomlkit
from tomlkit.exceptions import ParseError, TOMLKitError
from tomlkit.items import AoT, Item, Table

from nvccfix._recipe.form import Where

_MARK = "nvccfix-asks-for-this-line"
_WIDTH = 100
_ERRORS = (TOMLKitError, ValueError, RecursionError)


class NotToml(ValueError):
    def __init__(self, line: int, reason: str) -> None:
        super().__init__(reason)
        self.line = line


def values_of(text: str) -> dict[str, Any]:
    """Parses TOML into plain values. Raises NotToml."""
    try:
        return tomlkit.parse(text).unwrap()
    except _ERRORS as error:
        # tomlkit finds a repeated key only after its value, or after its table.
        line = error.line if isinstance(error, ParseError) and not error.__cause__ else _first_line_with(error, text)
        raise NotToml(line, _reason(error)) from None


def _reason(error: Exception) -> str:
    return re.sub(r" at line \d+ col \d+$", "", str(error))


def _first_line_with(error: Exception, text: str) -> int:
    lines = text.split("\n")

    def shows_it(count: int) -> bool:
        try:
            tomlkit.parse("\n".join([*lines[:count], ""]))
        except _ERRORS as other:
            return _reason(other) == _reason(error)
        return False

    return max(1, bisect_left(range(len(lines)), True, key=shows_it))


def line_of(text: str, where: Where) -> int:
    """Finds a value's line. tomlkit keeps no positions, but it keeps the layout, so a mark in its place shows it."""
    document = tomlkit.parse(text)
    parent: Any = None
    value: Any = document
    for step in where:
        parent, value = value, value[step]
    while isinstance(value, AoT) or (isinstance(value, Table) and value.is_super_table()):
        value = value[0] if isinstance(value, AoT) else next(iter(value.values()))
    if isinstance(value, Table):
        value.comment(_MARK)
    elif where:
        parent[where[-1]] = _MARK
    before, mark, _ = document.as_string().partition(_MARK)
    return before.count("\n") + 1 if mark else 1


def text_of(table: Mapping[str, Any]) -> str:
    """Gives a line for each key, or for each item of a long list."""
    return "".join(f"{key} = {_item(value).as_string()}\n" for key, value in table.items())


def _item(value: Any) -> Item:
    if isinstance(value, Mapping):
        table = tomlkit.inline_table()
        table.update(value)
        return table
    if isinstance(value, list):
        array = tomlkit.array()
        array.extend(map(_item, value))
        return array.multiline(len(value) > 1 and len(array.as_string()) > _WIDTH)
    item: Item = tomlkit.item(value)
    return item
