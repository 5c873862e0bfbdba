"""What a recipe file holds."""

from dataclasses import dataclass, field

from nvccfix._recipe.machine import Machine
from nvccfix._recipe.recipe import Recipe
from nvccfix._toolchain.fetch.pins import Pin


@dataclass(frozen=True)
class Saved:
    """What a recipe file holds. `name` is the file's, as the user is told it."""

    name: str = ""
    recipe: Recipe = field(default_factory=Recipe)
    pins: tuple[Pin, ...] = ()
    machine: Machine = field(default_factory=Machine)
