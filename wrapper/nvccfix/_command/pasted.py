"""Finds an nvcc command in text from a terminal or a log: sh, cmd.exe or a CMake `;` list. Nothing is expanded."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from nvccfix._base.programs import CACHES, program_name
from nvccfix._command.expansions import Expansions
from nvccfix._command.quoting import scan_shell, split_shell
from nvccfix._command.trailing_backslash import mend_trailing_backslashes
from nvccfix._command.windows_line import split_line

# The name of the compiler, followed by an argument. `nvcc fatal :` and `nvcc: not found` are messages.
NVCC = re.compile(
    r"""(?<![\w.-])(?:nvccfix-)?nvcc(?:-[\d.]+)?(?:\.exe)?"""
    r"""(?=["']?(?:;|[ \t]+(?!(?:fatal|warning|error|info)\s*:|:)\S))""",
    re.IGNORECASE,
)
_DRIVE_PATH = re.compile(r"""(?:^["']?|^(?:-I|/I|-L|-[\w-]+=)["']?)[A-Za-z]:[\\/]""")
_PATH_BEFORE_NAME = re.compile(r"""(?:(?<!\w)[A-Za-z]:[\\/](?:[^:"'<>|;&]*[\\/])?|[^\s"'<>|;&=]*)$""")
_CONTINUATION = re.compile(r"(?:(?<=\s)[\\`]|\^)[ \t]*\n|\\\n(?=[ \t])")
_OPERATOR = re.compile(r"#.*|&&?|\|\|?|\d?>.*|<.*")
_VALUE = r"""(?:"[^"]*"|'[^']*'|[^\s"'])"""
_LEAD = re.compile(rf"(?:\bcd (?:/[dD] )?{_VALUE}+ && +)?(?:(?<!\S)[A-Za-z_]\w*={_VALUE}* +)*$")
_QUOTED_VARIABLE = re.compile(r'"\$[\w{}]+"$')
_INCLUDE_TOKEN = re.compile(r"-(?:I|isystem|include)")


@dataclass
class Pasted:
    """An nvcc command as it was found in pasted text.

    `words` start at the compiler or its cache. `lead` is the `cd` and the variables before them, as written.
    """

    words: list[str]
    windows: bool
    intended_words: list[str] | None = None
    environment: dict[str, str] = field(default_factory=dict)
    folder: str = ""
    lead: str = ""
    expansions: Expansions | None = None


def _looks_like_windows(words: Sequence[str]) -> bool | None:
    """Tells whether a command was written for Windows. None if nothing in the command tells."""
    compiler = next((word for word in words if program_name(word) not in CACHES), "")
    if compiler.lower().endswith(".exe") or ("\\" in compiler and not compiler.startswith("-")):
        return True
    if compiler.startswith("/") and "nvcc" in compiler:
        return False
    return any(_DRIVE_PATH.match(word) or word.lower().endswith(("cl.exe", ".obj")) for word in words) or None


def find_commands(text: str, windows: bool | None, default_windows: bool) -> Iterator[Pasted]:
    """Yields each nvcc command in a text. Raises QuotingError for a command that no shell would take."""
    for line in _CONTINUATION.sub(" ", text.replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ")).split("\n"):
        if match := NVCC.search(line):
            yield _read_command(line, match, windows, default_windows)


def _read_command(line: str, match: re.Match[str], windows: bool | None, default_windows: bool) -> Pasted:
    before, after = line[: match.start()], line[match.end() :].rstrip()
    quote = after[0] if after[0] in "\"'" else ""
    if quote and quote in before:
        before, _, folder = before.rpartition(quote)
    else:
        path = _PATH_BEFORE_NAME.search(before[-500:])
        folder = path[0] if path else ""
        before = before.removesuffix(folder)
    nvcc, after = folder + match[0], after.removeprefix(quote)
    written = quote + nvcc + quote
    if not quote and (variable := _QUOTED_VARIABLE.search(before[-500:])):  # "$CUDA_HOME"/bin/nvcc
        before, nvcc, written = before.removesuffix(variable[0]), variable[0].strip('"') + nvcc, variable[0] + nvcc
    if after.startswith(";"):
        words = [nvcc, *(word.replace("\\;", ";") for word in re.split(r"(?<!\\);", after[1:]))]
        return Pasted(words, is_for_windows(words, windows, default_windows))
    pasted = Pasted([nvcc], is_for_windows([nvcc, *after.split()], windows, default_windows))
    if pasted.windows and re.search(r'(?i)cmd(\.exe)? /c "', before):
        after = after.removesuffix('"')
    _read_lead(before[-2000:], pasted)
    pasted.expansions = Expansions(pasted.windows)
    if pasted.windows:
        pasted.words += split_line(_past_cmd(after))
        if (mended := mend_trailing_backslashes(after, windows=True)) != after:
            pasted.intended_words = split_line(_past_cmd(mended))
        pasted.expansions.read_cmd(written + mended, [*pasted.words, *(pasted.intended_words or ())])
    else:
        pairs = _sh_arguments(after)
        pasted.words += [word for _, word in pairs]
        pasted.expansions.read_sh([(written, nvcc), *pairs])
    return pasted


def is_for_windows(words: Sequence[str], windows: bool | None, default_windows: bool) -> bool:
    """Decides whether a command is for Windows: by what the user said, else by what it shows, else by the default."""
    return next(guess for guess in (windows, _looks_like_windows(words), default_windows) if guess is not None)


def _read_lead(text: str, pasted: Pasted) -> None:
    """Takes what matters from `cd DIR && NAME=VALUE ccache`."""
    if change := re.search(r"""\bcd (?:/[dD] )?("[^"]*"|'[^']*'|\S+) &&""", text):
        pasted.folder = change[1].strip("\"'")
    for name, value in re.findall(r"""\b(NVCC_\w+)=("[^"]*"|'[^']*'|\S*)""", text):
        pasted.environment[name] = value.strip("\"'")
    last = (text.split() or [""])[-1].strip("\"'")
    if program_name(last) in CACHES:
        pasted.words.insert(0, last)
        text = text.rstrip().removesuffix(text.split()[-1])
    pasted.lead = lead[0] if (lead := _LEAD.search(text)) else ""


def _sh_arguments(text: str) -> list[tuple[str, str]]:
    """Lists each token with its word, up to the first operator, redirection or comment."""
    pairs: list[tuple[str, str]] = []
    first_command = scan_shell(text, separators=";")[:1]
    for token, word in scan_shell(first_command[0][0] if first_command else ""):
        if _OPERATOR.fullmatch(token):
            break
        is_include = _INCLUDE_TOKEN.match(token) or (pairs and pairs[-1][1] in ("-I", "-isystem", "-include"))
        if is_include and '"' not in token and "'" not in token:
            # Many logs print words unquoted, so a backslash before a name is the path's own.
            word = "".join(split_shell(re.sub(r"\\\\|\\(?=\w)", r"\\\\", token)))
        pairs.append((token, word))
    return pairs


def _past_cmd(text: str) -> str:
    """Gives what cmd.exe leaves of a line: no carets outside quotes, and nothing from the first operator on."""
    kept: list[str] = []
    quoted = False
    characters = iter(text)
    for character in characters:
        quoted ^= character == '"'
        if not quoted and character in "&|<>":
            return re.sub(r"\s\d$", "", "".join(kept)) if character == ">" else "".join(kept)
        kept.append(next(characters, "") if character == "^" and not quoted else character)
    return "".join(kept)
