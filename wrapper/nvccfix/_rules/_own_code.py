"""The text of the project's own files that one compile may read. No condition is evaluated."""

from __future__ import annotations

import os
import re

from nvccfix._base.limits import OWN_CODE_BYTES, OWN_CODE_FILES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from nvccfix._toolchain.machine import Toolchain

_COMMENT_OR_TEXT = re.compile(
    r"""//[^\n]*|/\*.*?(?:\*/|\Z)|'\\?"'|(?:include[ \t(]*)?"(?:\\.|[^"\\\n])*"?""", re.DOTALL
)
_INCLUDE = re.compile(r'(?m)^[ \t]*#[ \t]*include[ \t]*([<"])([^>"\n]+)')
_CONDITION = re.compile(r"(?m)^[ \t]*#[ \t]*(if|el|endif)([^\n]*)")
_GUARD = re.compile(r"\s*(?:#\s*pragma once\s*)?#\s*(?:ifndef|if\s*!\s*defined)[\s(]*(\w+)[\s)]*#\s*define\s+\1\b")
_DEEPEST = 32  # conditions around a piece
_PYTORCH = ("ATen/", "c10/", "torch/", "TH/", "THC/")
_CCCL = ("thrust/", "cub/", "cuda/std/", "nv/target")


class OwnCode:
    """The text of the project's own files that one compile may read.

    Comments and strings are left out, and so are the headers of CUDA, of PyTorch and of the system.

    sources:   the text of each source file.
    text:      that of every file.
    branches:  the same in pieces, each with the conditions that it is under. An include guard is none.
    """

    def __init__(self, sources: Sequence[str], forced: Sequence[str], folders: Sequence[str], toolchain: Toolchain):
        self.uses_pytorch = False
        self._toolchain = toolchain
        self._folders = list(folders)
        self._homes: dict[str, str | None] = {}
        texts = list(self._read([*sources, *filter(None, (self._find(name, ".") for name in forced))]))
        self.sources = texts[: len(sources)]
        self.text = "\n".join(texts)
        self._texts = texts

    @property
    def branches(self) -> Iterator[tuple[str, str]]:
        return (branch for text in self._texts for branch in branches_of(text))

    def _read(self, queue: list[str]) -> Iterator[str]:
        seen, budget = set(queue), OWN_CODE_BYTES
        for path in queue:
            content = (self._toolchain.read(path) if budget > 0 else None) or b""
            budget -= len(content)
            encoding = "utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8"
            text = content.decode(encoding, "replace").replace("\r\n", "\n").replace("\\\n", "")
            text = _COMMENT_OR_TEXT.sub(lambda found: found[0] if found[0][0] == "i" else " ", text)
            yield text
            for quote, name in _INCLUDE.findall(text):
                self.uses_pytorch |= name.startswith(_PYTORCH)
                found = self._find(name, (os.path.dirname(path) or ".") if quote == '"' else "")
                if found and found not in seen and len(queue) < OWN_CODE_FILES:
                    seen.add(found)
                    queue.append(found)

    def _find(self, name: str, beside: str) -> str | None:
        exists = self._toolchain.exists
        if beside and exists(path := os.path.join(beside, name)):
            return os.path.normpath(path)
        if name.startswith((*_PYTORCH, *_CCCL)):
            return None
        if name not in self._homes:
            home = next((folder for folder in self._folders if exists(f"{folder}/{name}")), None)
            is_cudas = home and "/" not in name and exists(f"{home}/cuda_runtime_api.h")
            self._homes[name] = os.path.normpath(f"{home}/{name}") if home and not is_cudas else None
        return self._homes[name]


def branches_of(text: str) -> Iterator[tuple[str, str]]:
    """Yields the pieces between conditional directives, each after the text of the conditions that decide on it."""
    conditions: list[str] = []
    start, is_guard = 0, bool(_GUARD.match(text))
    for directive in _CONDITION.finditer(text):
        yield "".join(conditions[-_DEEPEST:]), text[start : directive.start()]
        start = directive.end()
        if directive[1] == "if":
            conditions.append("" if is_guard else f"{directive[0]}\n")
            is_guard = False
        elif directive[1] == "endif":
            del conditions[-1:]
        elif conditions:
            conditions[-1] += f"{directive[0]}\n"
    yield "".join(conditions[-_DEEPEST:]), text[start:]
