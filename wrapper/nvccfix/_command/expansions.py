"""The parts of a pasted command that its shell would expand. nvccfix never expands them, and hands them back live."""

import re
from collections.abc import Sequence

from nvccfix._command.quoting import QuotingError, quote_shell
from nvccfix._command.windows_line import quote_for_cmd

_SH_VARIABLE = r"\$(?:[A-Za-z_]\w*|\{\w+\})"
_SH_QUOTED = re.compile(r"""\\.|'[^']*'|"((?:\\.|[^"\\])*)\"""", re.DOTALL)
_SH_OTHER_SYNTAX = re.compile(r"[*?]|^~|\{[^{}]*(?:,|\.\.)[^{}]*\}")
_SH_DOLLAR_OR_BACKTICK = re.compile(r"`|\$[\w{(@*#?$!-]")
_CMD_VARIABLE = re.compile(r"(?<!\^)%[A-Za-z_][\w()]*%")


class Expansions:
    """The words of a pasted command that its shell would expand.

    `tokens` has each word that holds an expansion, as it was written.
    """

    def __init__(self, windows: bool = False) -> None:
        self.tokens: dict[str, str] = {}
        self._windows = windows
        # Each variable, and whether it needs quotes. Only a word with no other syntax can be spelled anew.
        self._variables: dict[str, bool] = {}
        self._fixed_words: set[str] = set()
        self._literal_texts: list[str] = []

    def read_sh(self, pairs: Sequence[tuple[str, str]]) -> None:
        """Notes the expansions in a command for sh, given each token with its word.

        Raises QuotingError if they stop inside a command substitution.
        """
        depth = backticks = 0
        for token, word in pairs:
            unquoted = _SH_QUOTED.sub("_", token)
            live = _SH_QUOTED.sub(lambda match: "\0" + re.sub(r"\\.", "\0", match[1] or "") + "\0", token)
            variables = re.findall(_SH_VARIABLE, live)
            rest = re.sub(_SH_VARIABLE, "_", live)
            is_inside = depth > 0 or backticks % 2 == 1
            if is_inside or _SH_DOLLAR_OR_BACKTICK.search(rest) or _SH_OTHER_SYNTAX.search(unquoted) or "$'" in token:
                self._fixed_words.add(word)
            if variables != re.findall(_SH_VARIABLE, word):  # some are quoted, or a quote ends a name
                self._literal_texts.append(word)
            if variables or word in self._fixed_words:
                self.tokens[word] = token
                self._variables.update(dict.fromkeys(variables, True))
            backticks += live.count("`")
            if depth or "$(" in live:
                depth = max(depth + live.count("(") - live.count(")"), 0)
        if depth or backticks % 2:
            raise QuotingError("a command substitution is never closed, or holds an operator")
        for token, word in pairs:
            if self.tokens.get(word, token) != token and word in self._literal_texts:
                raise QuotingError(f"{word} is there both quoted and for the shell to expand")

    def read_cmd(self, text: str, words: Sequence[str]) -> None:
        for match in _CMD_VARIABLE.finditer(text):
            self._variables[match[0]] = text.count('"', 0, match.start()) % 2 == 1
        self.tokens.update({word: self._respelled(word) for word in words if self._variables_in(word)})

    def can_respell(self, word: str) -> bool:
        """Tells whether a repair may change the text around its variables."""
        is_ambiguous = any(name in text for name in self._variables_in(word) for text in self._literal_texts)
        return word not in self._fixed_words and not is_ambiguous

    def command_line(self, words: Sequence[str]) -> str:
        """Spells words as a line that is ready to paste into sh or cmd.exe, with their expansions."""
        return " ".join(self.tokens.get(word) or self._respelled(word) for word in words)

    def _variables_in(self, word: str) -> list[str]:
        return [name for name in re.findall(self._pattern, word) if name in self._variables]

    @property
    def _pattern(self) -> str:
        return _CMD_VARIABLE.pattern if self._windows else _SH_VARIABLE

    def _respelled(self, word: str) -> str:
        names = self._variables_in(word) if self.can_respell(word) else []
        if self._windows:
            masked = re.sub(self._pattern, lambda match: "\0" if match[0] in names else match[0], word)
            spelled = quote_for_cmd(masked, "\0" if any(self._variables[name] for name in names) else "")
            for name in names:
                spelled = spelled.replace("\0", name, 1)
            return spelled
        if not names:
            return quote_shell(word)
        parts = filter(None, re.split(f"({self._pattern})", word))
        return "".join(f'"{part}"' if part in names else quote_shell(part) for part in parts)
