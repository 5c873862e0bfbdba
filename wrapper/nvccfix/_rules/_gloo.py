"""What `missing-define` and `shadowed-header` both need to know about Gloo."""

from __future__ import annotations

import os

from nvccfix._rules.registry import folders_with_gloo

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from nvccfix._command.model import Command
    from nvccfix._rules.finding import Context
    from nvccfix._toolchain.machine import Toolchain

MACRO = "GLOO_USE_CUDA"
CONFIG = "gloo/config.h"


def gloo_folders(command: Command, context: Context) -> list[str]:
    """Lists the include folders that hold a `gloo` folder, in the order that the host compiler searches them."""
    folders = folders_with_gloo(command, context)
    # gcc searches a folder named both ways only as a system folder.
    system = command.paths("-isystem") if folders else []
    return sorted(dict.fromkeys(folders), key=lambda folder: system.index(folder) if folder in system else -1)


def configs(folders: list[str], toolchain: Toolchain) -> Iterator[tuple[str, bool | None]]:
    """Yields each folder with Gloo's config.h, and whether that turns CUDA on; None if it does not say."""
    for folder in folders:
        text = toolchain.read(os.path.join(folder, CONFIG))
        if text is not None:
            lines = (line.replace(b"#", b" # ", 1).split() for line in text.splitlines())
            values = [words[3:4] for words in lines if words[:3] == [b"#", b"define", MACRO.encode()]]
            yield folder, (values[-1] != [b"0"] if values else None)


def reached_files(command: Command, toolchain: Toolchain) -> Iterator[tuple[str, bytes]]:
    from nvccfix._toolchain.includes import walk_includes

    return walk_includes(toolchain, command.sources(), command.include_folders(), MACRO.encode(), most_files=200)
