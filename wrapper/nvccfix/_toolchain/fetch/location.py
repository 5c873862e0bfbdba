"""Where downloads and views lie: in the user's data folder, or in a store that other users can read."""

import os
import stat

from nvccfix._base.files import data_folder
from nvccfix._base.programs import WINDOWS

STORE_VARIABLE = "NVCCFIX_STORE"


def is_shared() -> bool:
    return bool(os.environ.get(STORE_VARIABLE))


def store_root() -> str:
    """Names the folder that holds `fetched` and `views`. Raises OSError, with the variable to set."""
    if not is_shared():
        try:
            return data_folder()
        except OSError as error:
            raise OSError(with_remedy(error)) from None
    root = os.path.abspath(os.path.expanduser(os.environ[STORE_VARIABLE]))
    if os.pathsep in root:
        raise OSError(f"{STORE_VARIABLE} holds a `{os.pathsep}`, which no search path can carry")
    return root


def with_remedy(cause: object, variable: str = STORE_VARIABLE) -> str:
    return f"{cause}; set {variable} to a folder that you can write to"


def make_folder(folder: str) -> None:
    """Makes a folder and its missing parents, which in a shared store everyone can read."""
    if not os.path.isdir(folder):
        if (parent := os.path.dirname(folder)) != folder:
            make_folder(parent)
        os.makedirs(folder, 0o755, exist_ok=True)
        open_up(folder)


def open_up(top: str) -> None:
    """Lets everyone read what this user put in a shared store, whatever the umask and the packages' own modes.

    The group may also write there if it may write to the store itself.
    """
    if WINDOWS or not is_shared() or not os.path.exists(top):
        return
    root = store_root()
    group = os.stat(root).st_mode & stat.S_IWGRP if top.startswith(root + os.sep) else 0
    inside = (os.path.join(parent, name) for parent, folders, files in os.walk(top) for name in (*folders, *files))
    _open_up_one(top, group)
    for path in inside:
        _open_up_one(path, group)


def _open_up_one(path: str, group: int) -> None:
    try:
        mode = os.lstat(path).st_mode
        wanted = (0o755 if mode & stat.S_IXUSR else 0o644) | group | (mode & stat.S_ISGID if stat.S_ISDIR(mode) else 0)
        if not stat.S_ISLNK(mode) and stat.S_IMODE(mode) != wanted:
            os.chmod(path, wanted)
    except OSError:
        pass  # it is another user's, or a parallel build has just replaced it
