"""How nvcc cuts text into words and words into list items, and how to write text that survives the cut."""

from __future__ import annotations

BLANKS = " \t\r\n"


class QuotingError(ValueError):
    """Text that nvcc would refuse, such as a quote that is never closed."""


def has_blank(text: str) -> bool:
    return " " in text or "\t" in text or "\n" in text or "\r" in text


def scan(text: str, separators: str, quotes: str, escapable: str | None) -> list[str]:
    """Cuts `text` at each separator that is not quoted or escaped, and removes nothing else.

    A backslash escapes the characters in `escapable`, or any character if that is None.
    """
    pieces = []
    start, quote, escaped = 0, "", False
    for index, character in enumerate(text):
        if escaped and (escapable is None or character in escapable):
            escaped = False
            continue
        escaped = character == "\\" and quote != "'"
        if quote:
            if character == quote:
                quote = ""
        elif character in quotes:
            quote = character
        elif character in separators:
            pieces.append(text[start:index])
            start = index + 1
    if quote:
        raise QuotingError(f"the quote in {text[start : start + 60]} is never closed")
    pieces.append(text[start:])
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
    """The items of a comma list as written: joined by commas, they give `value` again."""
    if "," not in value:
        return [value]
    try:
        return scan(value, ",", '"', escapable)
    except QuotingError:
        return [value]


def split_paths(value: str, windows: bool) -> list[str]:
    """Like `split_list`, for -I and its kin. On Windows a backslash there escapes nothing."""
    return split_list(value, "" if windows else None)


def read_path(item: str, windows: bool) -> str:
    """The path that the host compiler gets for one item of -I or its kin."""
    path = item.replace('"', "").strip(BLANKS)
    return path if windows else path.replace("\\\\", "\\")


def read_paths(value: str, windows: bool) -> list[str]:
    return [path for item in split_paths(value, windows) if (path := read_path(item, windows))]


def spell_path(path: str) -> str:
    return f'"{path}"' if "," in path else path


def read_items(value: str) -> list[str]:
    """The items of a list whose escapes nvcc resolves, as it does for -D."""
    return [item for written in split_list(value) if (item := unescape(written).strip(BLANKS))]


def read_host_list(value: str, windows: bool) -> list[str]:
    """The words that the host compiler gets for a value of -Xcompiler. nvcc pastes the items into a command line."""
    try:
        if windows:  # `\,` is no escape there, and CMake relies on that
            return [word.replace('"', "") for word in split_blanks(" ".join(split_list(value, '"')))]
        return split_shell(" ".join(read_items(value)))
    except QuotingError:
        return []


def spell_host_word(word: str, windows: bool) -> str:
    """The item of -Xcompiler that reaches the host compiler as `word`. On Linux nvcc pastes it into a shell command."""
    if windows:
        return f'"{word}"' if has_blank(word) or "," in word else word
    return escape(quote_shell(word))


def split_blanks(text: str) -> list[str]:
    """Cuts at blanks outside double quotes and keeps the quotes, as nvcc does with NVCC_PREPEND_FLAGS."""
    return [word for word in scan(text, BLANKS, '"', '"') if word]


def scan_shell(text: str) -> list[str]:
    return [token for token in scan(text, BLANKS, "\"'", None) if token]


def split_shell(text: str) -> list[str]:
    """sh's word splitting, with no expansion. shlex would import `re` on every compile."""
    return [unquote_shell(token) for token in scan_shell(text)]


def unquote_shell(token: str) -> str:
    word, quote = [], ""
    characters = iter(token)
    for character in characters:
        if character == "\\" and quote != "'":
            following = next(characters, "")
            word.append(character + following if quote and following not in '$`"\\' else following)
        elif character == quote:
            quote = ""
        elif not quote and character in "\"'":
            quote = character
        else:
            word.append(character)
    return "".join(word)


def quote_shell(word: str) -> str:
    if word and all(character.isalnum() or character in "-_=+,./:@%" for character in word):
        return word
    return "'" + word.replace("'", "'\\''") + "'"
