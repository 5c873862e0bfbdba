"""The text of an options file, in nvcc's Linux and Windows dialects. Neither is a shell's or the C runtime's."""

from __future__ import annotations

import codecs
import sys

from nvccfix._command.quoting import BLANKS, QuotingError, has_blank, scan, scan_shell, unescape

_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


def needs_decoding(content: bytes) -> bool:
    """Tells whether an options file has a byte order mark or is in UTF-16.

    nvcc reads bytes, so it takes a byte order mark or UTF-16 for a file name.
    """
    return content.startswith(_BYTE_ORDER_MARKS) or b"\0" in content[:2]


def decode(content: bytes) -> str:
    """Turns an options file's bytes into text.

    Bytes pass through nvcc unchanged, so they must pass through here too, as they do on a command line.
    """
    if needs_decoding(content):
        from nvccfix._base.text import decode_text

        content = decode_text(content).encode()
    return content.partition(b"\0")[0].decode(sys.getfilesystemencoding(), "surrogateescape")  # nvcc stops at a NUL


def encode(text: str) -> bytes:
    return text.encode(sys.getfilesystemencoding(), "surrogateescape")


def split_tokens(text: str, windows: bool) -> list[str]:
    """Lists the items of an options file as written."""
    tokens = [token for token in scan(text, BLANKS, '"' if windows else None) if token]
    if windows:
        return [token for token in tokens if token.strip('"')]
    if (len(text) - len(text.rstrip("\\"))) % 2:
        raise QuotingError("it ends with a backslash")
    return tokens


def read_token(token: str, windows: bool) -> str:
    """Gives the word that nvcc makes of a token.

    On Linux it loses one level of backslashes first, and then its quotes.
    """
    if "\\" not in token:
        return token.replace('"', "")
    text = token if windows else unescape(token)
    return text.replace('\\"', "\0").replace('"', "").replace("\0", '\\"')


def nvcc_exe_accepts(token: str) -> bool:
    """Tells whether nvcc.exe can read a token.

    nvcc.exe honours `\\"` only inside quotes; elsewhere it reports a stray quote.
    """
    quoted = False
    for piece in token.split('\\"')[:-1]:
        quoted ^= piece.count('"') % 2 == 1
        if not quoted:
            return False
    return True


def is_verbatim(token: str, word: str, windows: bool) -> bool:
    """Tells whether `token`, copied to a new options file, gives nvcc `word`."""
    return read_token(token, windows) == word and (not windows or (token.isascii() and nvcc_exe_accepts(token)))


def split_at_file(text: str, windows: bool) -> list[tuple[str, str]]:
    """Lists each token of an `@file` with its word.

    Such a file was written for gcc or cl, so it follows their quoting.
    """
    if not windows:
        return scan_shell(text)
    from nvccfix._command.windows_line import split_line

    return [(token, word) for token in scan(text, BLANKS, '\\"') for word in split_line(token)]


def spell_word(word: str, windows: bool) -> str | None:
    """Gives the token for `word`, or None if it must go on the command line.

    Quotes and backslashes mean one thing to nvcc and another to ccache, which reads options files itself. nvcc.exe
    expects its code page in a file, and gets it for free on the command line.
    """
    if not word or '"' in word or "'" in word or "\0" in word:
        return None
    if "\\" in word and (not windows or word.endswith("\\")):
        return None
    if windows and not word.isascii() and not any("\udc80" <= character <= "\udcff" for character in word):
        return None
    return f'"{word}"' if has_blank(word) else word
