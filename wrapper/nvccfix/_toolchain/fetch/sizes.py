"""How much room folders take."""

import os
import stat


def size_of(folder: str) -> int:
    """Gives the bytes that it holds. Links count for nothing, and a file with several names counts once."""
    sizes: dict[tuple[int, int], int] = {}
    folders = [folder]
    while folders:
        parent = folders.pop()
        try:
            for name in os.listdir(parent):
                status = os.lstat(path := os.path.join(parent, name))
                if stat.S_ISREG(status.st_mode):
                    sizes[status.st_dev, status.st_ino] = status.st_size
                elif stat.S_ISDIR(status.st_mode) and not getattr(status, "st_reparse_tag", 0):  # not a junction
                    folders.append(path)
        except OSError:
            continue  # a download is at work in it
    return sum(sizes.values())


def in_words(size: int) -> str:
    if size >= 10**9:
        return f"{size / 10**9:.1f} GB"
    return f"{size / 10**6:.0f} MB" if size >= 10**6 else f"{size / 10**3:.0f} kB"
