"""Finds a folder's trailing backslash in text that has not been cut into words yet.

In `-I"C:\\dir\\" -DX` the backslash escapes the closing quote, and the rest of the line becomes part of the path. No
Windows path holds a quote, so the author's meaning is plain, but only before a tokenizer has run.
"""

from nvccfix._command.options import PATHS, SHORT_NAMES
from nvccfix._command.quoting import BLANKS


def _starts_path(token: str, previous: str) -> bool:
    name = token.lstrip('"')
    return name.startswith(("-I", "-L", "/I")) or any(
        SHORT_NAMES.get(option) in PATHS for option in (name.partition("=")[0], previous)
    )


def mend_trailing_backslashes(text: str, windows: bool) -> str:
    """Puts a slash for each backslash that ends a path and would escape what follows it."""
    characters = list(text + " ")
    start, previous, quoted, index = 0, "", False, 0
    while index < len(text):
        character, following = characters[index], characters[index + 1]
        if character == "\\":
            after = text[index + 2 : index + 4]
            if quoted:
                ends_path = following == '"' and after[:1] in BLANKS
            else:  # only a Linux options file lets a backslash escape a blank, as it rightly does in `a\ -\ b`
                option_follows = after[:1] == "-" and (after[1:].isalpha() or after == "--")
                ends_path = not windows and following in BLANKS and (following != " " or option_follows or not after)
            if ends_path and _starts_path(text[start : min(index, start + 40)], previous):
                characters[index] = "/"
            elif following in '"\\' or not windows:
                index += 1
        elif character == '"':
            quoted = not quoted
        elif character in BLANKS and not quoted:
            previous, start = text[start:index] or previous, index + 1
        index += 1
    return "".join(characters[:-1])
