"""How nvcc cuts text into words and words into list items, and how to write text that survives the cut."""

from __future__ import annotations

BLANKS = " \t\r\n"


class QuotingError(ValueError):
    """Text that nvcc would refuse, such as a quote that is never closed."""


def has_blank(text: str) -> bool:
    return " " in text or "\t" in text or "\n" in text or "\r" in text


def scan(text: str, separators: str, escapable: str | None) -> list[str]:
    """Cuts `text` at each separator that is not in double quotes or escaped, and removes nothing else.

    A backslash escapes the characters in `escapable`, or any character if that is None.
    """
    # A copy of the same length, in which only the separators that count are left. A loop over characters is too slow.
    shadow, mark = text, separators[0]
    if "\\" in text:
        for character in '\\"' + separators if escapable is None else escapable:
            shadow = shadow.replace("\\" + character, "__")
    for separator in separators[1:]:
        shadow = shadow.replace(separator, mark)
    stretches = shadow.split('"')
    if len(stretches) % 2 == 0:
        raise QuotingError(f"the quote before {text[len(text) - len(stretches[-1]) :][:60]!r} is never closed")
    stretches[1::2] = ["_" * len(quoted) for quoted in stretches[1::2]]
    pieces, start = [], 0
    for piece in "_".join(stretches).split(mark):
        pieces.append(text[start : start + len(piece)])
        start += len(piece) + 1
    return pieces


def unescape(text: str) -> str:
    """Removes one level of backslashes."""
    if "\\" not in text:
        return text
    return "\\".join(piece.replace("\\", "") for piece in text.split("\\\\"))


def escape(text: str) -> str:
    """Protects `text` as one item of a comma list."""
    return text.replace("\\", "\\\\").replace(",", "\\,").replace('"', '\\"')


def split_list(value: str, escapable: str | None = None) -> list[str]:
    """Lists the items of a comma list as written: joined by commas, they give `value` again."""
    if "," not in value:
        return [value]
    try:
        return scan(value, ",", escapable)
    except QuotingError:
        return [value]


def split_paths(value: str, windows: bool) -> list[str]:
    """Splits a list of paths, as of -I, into its items as written. On Windows a backslash there escapes nothing."""
    return split_list(value, "" if windows else None)


def read_path(item: str, windows: bool) -> str:
    """Gives the path that the host compiler gets for one item of -I or its kin."""
    path = item.replace('"', "").strip(BLANKS)
    return path if windows else path.replace("\\\\", "\\")


def read_paths(value: str, windows: bool) -> list[str]:
    if "," not in value and '"' not in value and "\\" not in value:
        return [path] if (path := value.strip(BLANKS)) else []
    return [path for item in split_paths(value, windows) if (path := read_path(item, windows))]


def spell_path(path: str) -> str:
    return f'"{path}"' if "," in path else path


def read_items(value: str) -> list[str]:
    """Lists the items of a list whose escapes nvcc resolves, as it does for -D."""
    return [item for written in split_list(value) if (item := unescape(written).strip(BLANKS))]


def read_host_list(value: str, windows: bool) -> list[str]:
    """Gives the words that the host compiler gets for a value of -Xcompiler.

    nvcc pastes the items into a command line.
    """
    try:
        if windows:  # `\,` is no escape there, and CMake relies on that
            return [word.replace('"', "") for word in split_blanks(" ".join(split_list(value, '"')))]
        return split_shell(" ".join(read_items(value)))
    except QuotingError:
        return []


def spell_host_word(word: str, windows: bool) -> str:
    """Gives the item of -Xcompiler that reaches the host compiler as `word`.

    On Linux nvcc pastes it into a shell command.
    """
    if windows:
        return f'"{word}"' if has_blank(word) or "," in word else word
    return escape(quote_shell(word))


def split_blanks(text: str) -> list[str]:
    """Cuts at blanks outside double quotes and keeps the quotes, as nvcc does with NVCC_PREPEND_FLAGS."""
    return [word for word in scan(text, BLANKS, '"') if word]


def scan_shell(text: str, separators: str = BLANKS) -> list[tuple[str, str]]:
    """Lists each token as written, with the word that sh makes of it. Nothing is expanded. shlex would import `re`."""
    found = []
    word: list[str] = []
    start, quote = 0, ""
    characters = enumerate(text)
    for index, character in characters:
        if character == "\\" and quote != "'":
            _, following = next(characters, (0, ""))
            word.append(character + following if quote and following not in '$`"\\' else following)
        elif character == quote or (not quote and character in "\"'"):
            quote = "" if quote else character
        elif not quote and character in separators:
            found.append((text[start:index], "".join(word)))
            start, word = index + 1, []
        else:
            word.append(character)
    if quote:
        raise QuotingError(f"the quote in {text[start : start + 60]!r} is never closed")
    return [pair for pair in (*found, (text[start:], "".join(word))) if pair[0]]


def split_shell(text: str) -> list[str]:
    return [word for _, word in scan_shell(text)]


def quote_shell(word: str) -> str:
    if word and all(character.isalnum() or character in "-_=+,./:@%" for character in word):
        return word
    return "'" + word.replace("'", "'\\''") + "'"
