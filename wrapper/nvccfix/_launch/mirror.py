"""Fills a stand-in's folder with links to its toolkit, since builds look for the rest of CUDA beside nvcc."""

import os
import sys

from nvccfix._base.programs import EXE, list_folder
from nvccfix._toolchain.layout import NVIDIA_TOOLS, is_shared_root

_CUDA_PARTS = ("include", "targets", "nvvm", "extras", "version.json", "version.txt")


def mirror_toolkit(root: str, mirror: str) -> None:
    """Fills `mirror` with links to the parts of the toolkit at `root`.

    The headers come last, and only if the libraries did: they are the sign that the folder can be CUDA_HOME.
    """
    is_shared = is_shared_root(root)
    parts = [name for name in (_CUDA_PARTS if is_shared else list_folder(root)) if name not in ("bin", "include")]
    libraries = [path for name in ("lib", "lib64") if is_shared for path in _libraries(root, name)]
    tools = [f"bin/{name}" for name in list_folder(os.path.join(root, "bin")) if name.removesuffix(EXE) in NVIDIA_TOOLS]
    missed = [path for path in (*parts, *libraries, *tools) if not _link(root, mirror, path)]
    if not any(path.startswith(("lib", "targets")) for path in missed):
        _link(root, mirror, "include")


def _libraries(root: str, folder: str) -> list[str]:
    """Lists the files in a folder of libraries, with those in its subfolders for stubs and for a platform.

    Other subfolders are left out: CMake looks above each folder on PATH, and would find their packages here first.
    """
    found = []
    for name in list_folder(os.path.join(root, folder)):
        path = os.path.join(folder, name)
        if not os.path.isdir(os.path.join(root, path)):
            found.append(path)
        elif name in ("stubs", "x64") or name.endswith("-linux-gnu"):
            found += _libraries(root, path)
    return found


def _link(root: str, mirror: str, path: str) -> bool:
    """Links one part of the toolkit into the mirror. False if the toolkit has this part and the mirror cannot."""
    target, link = os.path.join(root, path), os.path.join(mirror, path)
    if not os.path.exists(target):
        return True
    try:
        if sys.platform == "win32" and os.path.isfile(target):
            _link_or_copy(target, link)
        elif not os.path.lexists(link):
            os.makedirs(os.path.dirname(link), exist_ok=True)
            _link_by_name(target, link)
    except OSError:
        pass  # a parallel run was first, or the file system has no links
    return os.path.exists(link)


def _link_by_name(target: str, link: str) -> None:
    if sys.platform == "win32":  # a junction, since a symbolic link needs a privilege
        import _winapi

        _winapi.CreateJunction(os.path.normpath(target), os.path.normpath(link))
    else:
        os.symlink(target, link)


def _link_or_copy(target: str, link: str) -> None:
    """Makes a hard link to a file, or else a copy.

    A hard link cannot cross drives. Neither it nor a copy follows an update of the toolkit, so both are renewed.
    """
    import shutil

    if os.path.exists(link) and _version(link) == _version(target):
        return
    os.makedirs(os.path.dirname(link), exist_ok=True)
    temporary = f"{link}.{os.getpid()}.tmp"
    try:
        try:
            os.link(target, temporary)
        except OSError:
            shutil.copy2(target, temporary)
        os.replace(temporary, link)
    finally:
        if os.path.exists(temporary):
            os.remove(temporary)


def _version(path: str) -> tuple[int, int]:
    status = os.stat(path)
    return status.st_size, int(status.st_mtime)
