"""Names NVIDIA's packages that a built wheel needs on another machine, in place of libraries that were fetched here."""

import os
from collections.abc import Sequence
from pathlib import Path

from nvccfix._base.programs import WINDOWS
from nvccfix._checks.library_names import cuda_component
from nvccfix._checks.records import BuiltFile
from nvccfix._checks.remedies import typed
from nvccfix._toolchain.fetch.store import stored
from nvccfix._toolchain.sonames import wheel_requirement


def needs_elsewhere(files: Sequence[BuiltFile]) -> list[str]:
    """Gives parts of the line about a result. Windows has no run path by which a wheel would find those packages."""
    in_wheels = [file for file in files if ".whl/" in file.path and not WINDOWS]
    releases = {os.path.realpath(each.folder): each.cuda for each in stored()} if in_wheels else {}
    requirements: dict[str, str] = {}
    for needed in (each for file in in_wheels for each in file.needed if each.is_direct):
        path, component = Path(os.path.realpath(needed.path or os.devnull)), cuda_component(needed.name)
        if component and (folder := next(filter(path.is_relative_to, releases), "")):
            requirements[needed.name] = wheel_requirement(component, releases[folder], needed.name)
    packages = sorted(set(filter(None, requirements.values())))
    unpackaged = [name for name, requirement in requirements.items() if not requirement]
    parts = [f"on another machine the wheel needs `{typed('pip', 'install', *packages)}`"] if packages else []
    if unpackaged:
        parts.append(f"NVIDIA has no package of {', '.join(unpackaged)} that the wheel would find on another machine")
    return parts
