"""A Windows command line, which is one string that each program's C runtime cuts into words."""

from nvccfix._command.quoting import has_blank

_CMD_OPERATORS = "&|<>^()"


def split_line(line: str) -> list[str]:
    """Cuts a command line into words as the C runtime does.

    Backslashes are literal except before a quote, where each pair is one and an odd one escapes the quote.
    """
    words: list[str] = []
    word: list[str] = []
    started = quoted = just_closed = False
    backslashes = 0
    for character in line + " ":
        if character == "\\":
            backslashes += 1
            started, just_closed = True, False
            continue
        reopens, just_closed = just_closed, False
        if character == '"':
            word.append("\\" * (backslashes // 2))
            if backslashes % 2 or reopens:  # inside quotes, "" is a literal quote
                word.append('"')
            if not backslashes % 2:
                quoted, just_closed = not quoted, quoted
            started = True
        elif character in " \t" and not quoted:
            if started:
                words.append("".join(word) + "\\" * backslashes)
            word, started = [], False
        else:
            word.append("\\" * backslashes + character)
            started = True
        backslashes = 0
    if started:  # an open quote runs to the end of the line, and took the blank added above
        words.append("".join(word)[:-1])
    return words


def quote_word(word: str, special: str = "") -> str:
    """Quotes one word so that `split_line` gives it back. Characters in `special` force quotes, as blanks do."""
    needs_quotes = not word or has_blank(word) or any(character in word for character in special)
    *inner, last = word.split('"')
    text = "".join(_double_trailing_backslashes(piece) + '\\"' for piece in inner)
    return f'"{text}{_double_trailing_backslashes(last)}"' if needs_quotes else text + last


def _double_trailing_backslashes(text: str) -> str:
    return text + "\\" * (len(text) - len(text.rstrip("\\")))


def quote_for_cmd(word: str, special: str = "") -> str:
    """Quotes a word as `quote_word` does, for a line that cmd.exe reads first."""
    quoted = quote_word(word, _CMD_OPERATORS + special)
    # cmd.exe expands % inside quotes, and takes an escaped quote for a real one. Carets stop both.
    if "%" in word or word.count('"') % 2 or ('"' in word and any(operator in word for operator in _CMD_OPERATORS)):
        return "".join("^" + each if each in _CMD_OPERATORS + '%"' else each for each in quoted)
    return quoted
