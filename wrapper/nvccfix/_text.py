"""Turns bytes that a person saved or pasted into text."""

from charset_normalizer import from_bytes


class NotText(ValueError):
    pass


def decode_text(content: bytes) -> str:
    best = from_bytes(content).best()
    if best is None:
        raise NotText("it is not text in any known encoding")
    return str(best).removeprefix("\ufeff")
