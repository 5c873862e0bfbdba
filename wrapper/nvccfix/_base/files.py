"""Reading and writing files in ways that survive parallel builds, kills and full disks."""

import os
import stat
import sys
from _blake2 import blake2b  # hashlib would load OpenSSL on every compile

UTF8_BOM = b"\xef\xbb\xbf"


def digest(*parts: object) -> str:
    """Hashes `parts` into a short name, which is the same in every process."""
    return blake2b(ascii(parts).encode(), digest_size=10).hexdigest()


def read_regular_file(path: str, limit: int) -> bytes | None:
    """Reads at most `limit` + 1 bytes of a file.

    None for a pipe, device or folder: reading a pipe would take its text from nvcc.
    """
    status = os.stat(path)
    if not stat.S_ISREG(status.st_mode):
        return None
    with open(path, "rb") as file:
        return file.read(min(status.st_size, limit) + 1)


def write_atomically(path: str, content: bytes, mode: int = 0o666) -> None:
    """Writes a file so that readers see the old one or the new one, never a part.

    A file that already holds `content` is left alone.
    """
    if _holds(path, content):
        return
    temporary = f"{path}.{os.urandom(6).hex()}.tmp"
    try:
        with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(content)
        os.replace(temporary, path)
    except OSError:
        if os.path.exists(temporary):
            os.remove(temporary)
        # Windows refuses to replace a file that a parallel compile has just written and opened.
        if not _holds(path, content):
            raise


def _holds(path: str, content: bytes) -> bool:
    try:
        return read_regular_file(path, len(content)) == content
    except OSError:
        return False


def append_line(path: str, line: str) -> None:
    """Appends in one write, so that lines from parallel compiles never interleave."""
    if sys.platform == "win32":
        import _winapi
        import msvcrt

        # The C runtime's O_APPEND seeks and then writes; only the FILE_APPEND_DATA right is atomic.
        append_only, share_all, open_always = 0x00100084, 7, 4
        handle = _winapi.CreateFile(path, append_only, share_all, _winapi.NULL, open_always, 0, _winapi.NULL)
        descriptor = msvcrt.open_osfhandle(handle, os.O_WRONLY)
    else:
        descriptor = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o666)
    try:
        os.write(descriptor, line.encode() + b"\n")
    finally:
        os.close(descriptor)


def cache_folder() -> str:
    """Gives the user's folder for what nvccfix can find out again."""
    return _private_folder("XDG_CACHE_HOME", ".cache", "cache")


def data_folder() -> str:
    """Gives the user's folder for what build folders point at, which must outlive a cleared cache."""
    return _private_folder("XDG_DATA_HOME", ".local/share", "data")


def _private_folder(variable: str, in_home: str, on_windows: str) -> str:
    """Gives one of nvccfix's folders for this user, and makes it if need be.

    Raises OSError unless the folder is this user's alone: programs are run on the word of what it holds.
    """
    if sys.platform == "win32":
        folder = os.path.join(os.environ.get("LOCALAPPDATA", ""), "nvccfix", on_windows)
    else:
        folder = os.path.join(os.environ.get(variable) or os.path.expanduser(f"~/{in_home}"), "nvccfix")
    if not os.path.isabs(folder):
        raise OSError(f"{folder} is not an absolute path")
    if not os.path.isdir(folder):
        os.makedirs(folder, 0o700, exist_ok=True)
    if sys.platform == "win32":
        return os.path.realpath(folder)  # Microsoft Store's Python writes elsewhere, and only it sees this path
    status = os.stat(folder)
    if status.st_uid != os.geteuid() or status.st_mode & 0o022:
        raise OSError(f"other users can write to {folder}")
    return folder
