"""A look through a project's C++ and CUDA sources, so that a cure can bring at once all that they will ask for."""

import os
from collections.abc import Iterator

from nvccfix._base.files import read_regular_file
from nvccfix._base.limits import MIB
from nvccfix._checks.files import files_below
from nvccfix._cures.cure import Build
from nvccfix._recipe.needs import Headers
from nvccfix._rules.shims import parts_variable

_ENDINGS = (".cu", ".cuh", ".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp", ".hxx", ".inl", ".inc")
_NOT_THE_PROJECTS = ("site-packages", "node_modules", "CMakeFiles")
# What the look misses costs only one more attempt.
_MOST_FOLDERS = 5_000
_MOST_BYTES = 32 * MIB


def source_texts(build: Build) -> Iterator[str]:
    return (text for _, text in sources(build))


def sources(build: Build) -> Iterator[tuple[str, str]]:
    """Yields each source's path and its text."""
    budget = _MOST_BYTES
    for _, (folder, folders, names) in zip(range(_MOST_FOLDERS), os.walk(build.folder), strict=False):
        folders[:] = sorted(name for name in folders if name[0] != "." and name not in _NOT_THE_PROJECTS)
        for name in sorted(name for name in names if name.endswith(_ENDINGS)):
            try:
                content = read_regular_file(os.path.join(folder, name), MIB) or b""
            except OSError:
                continue
            if (budget := budget - len(content)) < 0:
                return
            yield os.path.join(folder, name), content.decode("latin-1")


def own_header(build: Build, header: str) -> tuple[str, str] | None:
    """Finds the project's own copy of a header such as `cub/version.cuh`, and gives its relative path and its text."""
    for entry in files_below([build.folder] if build.folder else []):
        if entry.path.replace(os.sep, "/").endswith(f"/{header}") and os.access(entry.path, os.R_OK):
            text = (read_regular_file(entry.path, MIB) or b"").decode("latin-1")
            return os.path.relpath(entry.path, os.path.realpath(build.folder)), text
    return None


def parts_in_force(build: Build, cure: str) -> set[str]:
    """Lists the parts of a cure's headers that the recipe has, or that the user's variable names."""
    named = set(build.environment.get(parts_variable(cure), "").split(",")) - {""}
    return named.union(*(need.parts for need in build.recipe.every(Headers) if need.name == cure))
