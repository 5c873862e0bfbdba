"""Where the files that ship with nvccfix are."""

import os

PACKAGE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))


def cmake_folder() -> str:
    """Finds the CMake module's folder: inside the package in a wheel, and at the top in a checkout."""
    in_wheel = os.path.join(PACKAGE, "_cmake")
    if os.path.exists(os.path.join(in_wheel, "NvccFix.cmake")):
        return in_wheel
    return os.path.join(os.path.dirname(os.path.dirname(PACKAGE)), "cmake")


def headers_folder(name: str) -> str:
    """Names the folder of a cure's or rule's compatibility headers. Most have none."""
    return os.path.join(PACKAGE, "_cures", "headers", name)
