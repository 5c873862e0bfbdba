"""Turns needs into the tables of a recipe file and back. The form follows from the dataclasses alone.

A table has a key for each field that differs from its default. Kinds and keys are in lower case, with hyphens.
"""

import re
from dataclasses import MISSING, Field, fields, is_dataclass
from typing import Any, Literal, TypeVar, get_args, get_origin

from nvccfix._base.messages import did_you_mean
from nvccfix._base.releases import Version, dotted
from nvccfix._recipe.needs import ANY_LATER_RELEASE, BaseNeed, Need

# The keys and positions that lead to a value, from the top of the file.
Where = tuple[str | int, ...]

_Record = TypeVar("_Record")

_KIND = "kind"
_ONE_RUNS_OWN = ("on_trial",)
_HISTORY = [each.name for each in fields(BaseNeed) if each.name != "cure"]
_ANY_MINOR = ANY_LATER_RELEASE[1]
_TYPE_NAMES = {str: "text in quotes", int: "a whole number", bool: "true or false"}
_SHOWN_CHARACTERS = 60


class Mistake(ValueError):
    """A value that a recipe file must not have. The text is a sentence for the user."""

    def __init__(self, where: Where, reason: str) -> None:
        super().__init__(reason)
        self.where = where


def kind_name(kind: type) -> str:
    """Gives `old-cmake-policies` for OldCMakePolicies."""
    return re.sub("(?<=[a-z])(?=[A-Z])", "-", kind.__name__).lower()


KINDS: dict[str, type[Need]] = {kind_name(kind): kind for kind in get_args(Need)}


def key_of(field_name: str) -> str:
    return field_name.replace("_", "-")


def shown(value: object) -> str:
    """Quotes a stranger's value, so that it can do nothing to a terminal."""
    text = repr(value)
    return text if len(text) <= _SHOWN_CHARACTERS else f"{text[:_SHOWN_CHARACTERS]}..."


def need_as_table(need: Need) -> dict[str, Any]:
    return {_KIND: kind_name(type(need)), **as_table(need)}


def need_from_table(table: object, where: Where) -> Need:
    """Makes a need from its table in a recipe file. Raises Mistake."""
    if not isinstance(table, dict) or _KIND not in table:
        raise Mistake(where, f"a need is a [[need]] table with a {_KIND}")
    if not isinstance(name := table[_KIND], str) or name not in KINDS:
        raise Mistake((*where, _KIND), f"this nvccfix has no kind of need {shown(name)}{suggestion(name, KINDS)}")
    return from_table(KINDS[name], {key: value for key, value in table.items() if key != _KIND}, where)


def as_table(record: Any) -> dict[str, Any]:
    """Turns a record into a table, without its defaults. What a need asks for comes before its history."""
    named = sorted(_fields(record).items(), key=lambda pair: pair[1].name in _HISTORY)
    values = ((key, each, getattr(record, each.name)) for key, each in named)
    return {key: _as_value(value, each.type) for key, each, value in values if value != each.default}


def from_table(kind: type[_Record], table: object, where: Where) -> _Record:
    """Makes a record of this `kind` from a table, and checks each key and value. Raises Mistake."""
    if not isinstance(table, dict):
        raise Mistake(where, f"{shown(table)} is not a table")
    known = _fields(kind)
    refuse_other_keys(table, list(known), where)
    for key, each in known.items():
        if key not in table and each.default is MISSING and each.default_factory is MISSING:
            raise Mistake(where, f"the key {key} is missing")
    return kind(**{known[key].name: _from_value(value, known[key].type, (*where, key)) for key, value in table.items()})


def refuse_other_keys(table: dict[str, Any], known: list[str], where: Where) -> None:
    for key in table:
        if key not in known:
            raise Mistake((*where, key), f"there is no key {shown(key)} here{suggestion(key, known)}")


def suggestion(word: object, names: Any) -> str:
    return did_you_mean(str(word)[:_SHOWN_CHARACTERS].lower(), names)


def _fields(kind: Any) -> "dict[str, Field[Any]]":
    return {key_of(each.name): each for each in fields(kind) if each.name not in _ONE_RUNS_OWN}


def _item_types(kind: Any, count: int) -> tuple[Any, ...]:
    inner = get_args(kind)
    return inner[:1] * count if inner[-1] is ... else inner


def _as_value(value: Any, kind: Any) -> Any:
    if kind == Version:
        return f"{value[0]}.x" if value[1] == _ANY_MINOR else dotted(value)
    if get_origin(kind) is tuple:
        return list(map(_as_value, value, _item_types(kind, len(value))))
    return as_table(value) if is_dataclass(value) else value


def _from_value(value: Any, kind: Any, where: Where) -> Any:
    if kind == Version:
        if found := isinstance(value, str) and re.fullmatch(r"([0-9]{1,2})\.([0-9]{1,2}|x)", value):
            return int(found[1]), _ANY_MINOR if found[2] == "x" else int(found[2])
        expected = 'a release in quotes, such as "12.6" or "12.x"'
    elif get_origin(kind) is tuple:
        if isinstance(value, list) and len(kinds := _item_types(kind, len(value))) == len(value):
            return tuple(_from_value(item, kinds[index], (*where, index)) for index, item in enumerate(value))
        expected = "a list in [brackets]"
    elif isinstance(kind, type) and is_dataclass(kind):
        return from_table(kind, value, where)
    elif get_origin(kind) is Literal:
        if value in get_args(kind):
            return value
        expected = f"one of {', '.join(map(str, get_args(kind)))}"
    elif type(value) is kind:
        return value
    else:
        expected = _TYPE_NAMES.get(kind, str(kind))
    key = next(step for step in reversed(where) if isinstance(step, str))
    raise Mistake(where, f"{key} takes {expected}, not {shown(value)}")
