"""Reads what a person hands to a command, within a stated limit."""

import os
import sys
from collections.abc import Iterator
from contextlib import nullcontext

from nvccfix._base.limits import describe_size
from nvccfix._base.messages import UsageError

_BLOCK_BYTES = 512 << 10


def read_bytes(path: str, limit: int, kind: str) -> bytes:
    """Reads `path`, or stdin for `-`. `kind` names the input in a refusal, such as "a log"."""
    return b"".join(read_blocks(path, limit, kind))


def read_blocks(path: str, limit: int, kind: str) -> Iterator[bytes]:
    """Reads as `read_bytes` does, a block at a time."""
    too_large = UsageError(
        f"{'stdin' if path == '-' else path} is larger than {describe_size(limit)}, the limit for {kind}"
    )
    try:
        if path != "-" and os.path.getsize(path) > limit:
            raise too_large
        with nullcontext(sys.stdin.buffer) if path == "-" else open(path, "rb") as file:
            while block := file.read(_BLOCK_BYTES):
                limit -= len(block)
                if limit < 0:
                    raise too_large
                yield block
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from error
