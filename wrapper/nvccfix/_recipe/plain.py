"""Turns needs into plain data and back, and checks the type of every value on the way in."""

from dataclasses import asdict, fields, is_dataclass
from typing import Any, Literal, get_args, get_origin

from nvccfix._recipe.needs import Need
from nvccfix._recipe.recipe import Recipe

KINDS: dict[str, type[Need]] = {kind.__name__: kind for kind in get_args(Need)}


def as_plain(recipe: Recipe) -> list[dict[str, Any]]:
    return [{"need": type(need).__name__, **asdict(need)} for need in recipe]


def record_as_plain(record: Any) -> dict[str, Any]:
    """Turns a dataclass, of which a field may be a recipe, into the plain data that `checked` takes."""
    recipes = {name: as_plain(value) for name, value in vars(record).items() if isinstance(value, Recipe)}
    return asdict(record) | recipes


def from_plain(entries: object) -> Recipe:
    """Makes a recipe from plain data. Raises ValueError for anything but what `as_plain` gives."""
    needs = []
    for entry in checked(entries, tuple[dict, ...]):  # type: ignore[type-arg]
        if (name := checked(entry.get("need"), str)) not in KINDS:
            raise ValueError(f"there is no need {name}")
        needs.append(checked(entry, KINDS[name]))
    return Recipe().adding(needs)


def checked(value: Any, kind: Any) -> Any:
    """Gives `value` as a `kind`, which may be a tuple, a Literal or a dataclass. Raises ValueError if it is none."""
    inner = get_args(kind)
    if kind is Recipe:
        return from_plain(value)
    if get_origin(kind) is tuple and isinstance(value, list | tuple):
        kinds = inner[:1] * len(value) if inner[-1] is ... else inner
        if len(kinds) == len(value):
            return tuple(map(checked, value, kinds))
    elif isinstance(kind, type) and is_dataclass(kind) and isinstance(value, dict):
        return kind(**{each.name: checked(value[each.name], each.type) for each in fields(kind) if each.name in value})
    elif value in inner if get_origin(kind) is Literal else type(value) is kind and "\0" not in str(value):
        return value
    raise ValueError(f"{value!r} is of the wrong type")
