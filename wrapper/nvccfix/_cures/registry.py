"""Finds the cures. Each is a module named for its fault, whose docstring is the user's page and whose `CURE` acts."""

from importlib import import_module
from pkgutil import iter_modules
from types import ModuleType

from nvccfix import _cures
from nvccfix._base.names import FAULTS
from nvccfix._cures.cure import Cure

_MODULES = {module.name.replace("_", "-") for module in iter_modules(_cures.__path__)}
# The toolkit comes first, since the other cures are fitted to it.
CURES = tuple(sorted((name for name in FAULTS if name in _MODULES), key=lambda name: name != "wrong-toolkit"))

# Only these are asked `beforehand` in a build with no option and no remembered cure. Importing all would slow it down.
FORESEEING = ("cxx-standard",)


def cure_module(name: str) -> ModuleType:
    return import_module(f"nvccfix._cures.{name.replace('-', '_')}")


def load_cure(name: str) -> Cure:
    cure: Cure = cure_module(name).CURE
    return cure
