"""Turns bytes that a person saved or pasted into text."""

from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterable, Iterator

from charset_normalizer import from_bytes

# What compilers and Windows consoles write.
_ENCODINGS = [
    *("ascii", "utf_8", "utf_16", "utf_16_le", "cp1252", "cp1251", "cp850", "cp866"),
    *("gb18030", "cp932", "cp949", "cp950"),
]


def decode_text(content: bytes) -> str:
    """Decodes text in whichever of the usual encodings fits it best.

    Colour codes and flags look like noise to the detector, so no amount of noise rules an encoding out.
    """
    # Text in UTF-16 has NULs. Without that test, a short coloured line of ASCII passes for Chinese.
    encodings = [name for name in _ENCODINGS if "utf_16" not in name or b"\0" in content[:4096]]
    best = from_bytes(content, cp_isolation=encodings, threshold=100, preemptive_behaviour=False).best()
    return str(best).removeprefix("\ufeff")


def decode_blocks(blocks: Iterable[bytes]) -> Iterator[str]:
    """Decodes a long text in pieces that end where a line does, so that no character is cut in two."""
    mark = held = b""
    for block in blocks:
        if held:
            end = held.rfind(b"\n") + 1 or len(held)
            if end % 2 and b"\0" in held:  # the other half of a character in UTF-16
                end += 1
            yield decode_text(held[:end])
            held = mark + held[end:]
        elif block.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
            mark = block[:2]
        held += block
    yield decode_text(held)
