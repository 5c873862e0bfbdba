"""Follows a source file's #include lines far enough to tell which library it uses. This is no preprocessor."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from nvccfix._toolchain.machine import Toolchain


def included_names(text: bytes, skip_if: bytes) -> Iterator[str]:
    """Yields the names that a source includes.

    Leaves out what `#if 0` or a condition that mentions `skip_if` may hide.
    """
    hidden: list[bool] = []
    for line in text.splitlines():
        line = line.lstrip()
        if not line.startswith(b"#"):
            continue
        directive = line[1:].strip()
        if directive.startswith(b"if"):
            hidden.append(skip_if in directive or directive == b"if 0")
        elif directive.startswith(b"endif"):
            del hidden[-1:]
        elif directive.startswith(b"include") and not any(hidden):
            pieces = directive.replace(b"<", b'"').replace(b">", b'"').split(b'"')
            if len(pieces) >= 3:
                yield pieces[1].decode("utf-8", "replace")


def walk_includes(
    toolchain: Toolchain, sources: Sequence[str], folders: Sequence[str], skip_if: bytes, most_files: int
) -> Iterator[tuple[str, bytes]]:
    """Yields each source, then each name that it includes, nearest first, with the file's text if it can be found."""
    queue = [(source, "") for source in sources]
    seen = set(sources)
    for name, beside in queue:
        path = next(filter(toolchain.exists, (os.path.join(folder, name) for folder in (beside, *folders))), "")
        text = toolchain.read(path) or b""
        yield name, text
        for included in included_names(text, skip_if):
            if included not in seen and len(queue) < most_files:
                seen.add(included)
                queue.append((included, os.path.dirname(path)))
