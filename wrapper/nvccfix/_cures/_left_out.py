"""Tells which of CUDA's libraries a project's build file asks for, where it may go on without them."""

import re
from pathlib import Path

from nvccfix._checks.gave_up import TOOLKIT_LIBRARIES
from nvccfix._cures.cure import Build

_BUILD_FILES = ("meson.build", "CMakeLists.txt", "configure")


def named_libraries(build: Build) -> list[str]:
    """Lists the components that the project's main build file mentions."""
    paths = [Path(build.folder, name) for name in _BUILD_FILES if build.folder]
    paths += [path for path in map(Path, build.command[:2]) if path.name == "configure"]
    texts = (path.read_text("latin-1").lower() for path in paths if path.is_file())
    return sorted({name for text in texts for name in re.findall(TOOLKIT_LIBRARIES, text)})
