"""A recipe file as TOML: its values, the line of each, and the text of a table."""

import re
from collections.abc import Mapping
from typing import Any

import tomlkit
from tomlkit.exceptions import ParseError, TOMLKitError
from tomlkit.items import AoT, Item, Table

from nvccfix._recipe.form import Where

_MARK = "nvccfix-asks-for-this-line"
_WIDTH = 100


class NotToml(ValueError):
    def __init__(self, line: int, reason: str) -> None:
        super().__init__(reason)
        self.line = line


def values_of(text: str) -> dict[str, Any]:
    """Raises NotToml."""
    try:
        return tomlkit.parse(text).unwrap()
    except ParseError as error:
        raise NotToml(error.line, re.sub(r" at line \d+ col \d+$", "", str(error))) from None
    except (TOMLKitError, ValueError, RecursionError) as error:  # a key that a table has twice comes with no line
        raise NotToml(_first_bad_line(text), str(error)) from None


def _first_bad_line(text: str) -> int:
    lines = text.split("\n")
    good, bad = 0, len(lines)
    while bad - good > 1:
        middle = (good + bad) // 2
        try:
            tomlkit.parse("\n".join(lines[:middle]))
        except ParseError:
            good = middle  # it was cut in the middle of a value
        except (TOMLKitError, ValueError, RecursionError):
            bad = middle
        else:
            good = middle
    return bad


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
