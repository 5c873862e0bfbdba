"""Points a command's search paths at the toolkit that a cure chose, where they name the one that it replaced."""

from __future__ import annotations

import os

_OPTIONS = ("-I", "-L", "-isystem=", "-isystem", "-Wl,-rpath,", "-Wl,-rpath=", "")
_FOLDERS = {"include/cccl": "include/cccl", "include": "include", "lib64": "lib64", "lib": "lib64"}
_TAKE_A_FOLDER = ("-I", "-L", "-isystem")


def redirected(argv: list[str], root: str) -> list[str]:
    """Points a command's paths into another toolkit at the one in `root`.

    Changes only the folders of headers and libraries in a whole toolkit, and the runtime named by its path.
    """
    return [_word(word, before, root) for before, word in zip(["", *argv], argv, strict=False)]


def _word(word: str, before: str, root: str) -> str:
    option = next(option for option in _OPTIONS if word.startswith(option))
    path, file = word[len(option) :], ""
    if not option and before not in _TAKE_A_FOLDER:
        path, file = os.path.split(word)
        if not file.startswith(("libcudart", "libcudadevrt")):
            return word
    path = os.path.normpath(path)
    for ending, folder in _FOLDERS.items():
        if path.endswith(f"/{ending}") and _is_another_toolkit(path.removesuffix(f"/{ending}"), root):
            return option + os.path.join(root, folder, *filter(None, [file]))
    return word


def _is_another_toolkit(folder: str, root: str) -> bool:
    folder = folder.partition("/targets/")[0]
    is_whole = os.path.isdir(f"{folder}/nvvm") and not os.path.isdir(f"{folder}/conda-meta")
    return is_whole and os.path.realpath(f"{folder}/bin/nvcc") != os.path.realpath(f"{root}/bin/nvcc")
