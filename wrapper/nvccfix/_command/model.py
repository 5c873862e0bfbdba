"""A parsed nvcc command, which rules read and never change in place. The modules here hold nvcc's grammar."""

from __future__ import annotations

from nvccfix._command.options import COMPILE_PHASES, GLUED
from nvccfix._command.quoting import (
    read_host_list,
    read_items,
    read_path,
    read_paths,
    spell_host_word,
    spell_path,
    split_paths,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence

    Edits = Mapping["Argument", Sequence["Argument"]]

# Stand where the short name of an option would.
INPUT = "input"
UNKNOWN = "unknown"

PREPEND_VARIABLE = "NVCC_PREPEND_FLAGS"
APPEND_VARIABLE = "NVCC_APPEND_FLAGS"

_LANGUAGES = {"cu": "cu", "c": "c", "cc": "c++", "cpp": "c++", "cxx": "c++"}


class Argument:
    """An option with its value, or an input file.

    `words` are as nvcc sees them. `origin` is None on the command line. In an options file, `tokens` are as written,
    and `is_verbatim` tells that they can be copied to another one.
    """

    __slots__ = ("is_verbatim", "option", "origin", "tokens", "value", "words")

    def __init__(self, option: str, value: str, words: tuple[str, ...]) -> None:
        self.option = option
        self.value = value
        self.words = words
        self.origin: ArgumentSource | None = None
        self.tokens: tuple[str, ...] = ()
        self.is_verbatim = False

    @staticmethod
    def of(option: str, value: str | None = None) -> Argument:
        """Makes an argument in the option's most usual spelling."""
        if value is None:
            return Argument(option, "", (option,))
        glued = option in GLUED and value[:1] not in "="
        return Argument(option, value, (option + value,) if glued else (option, value))

    @property
    def before_value(self) -> str:
        """Gives the part of the last word that is not the value."""
        last = self.words[-1]
        return last[: len(last) - len(self.value)]

    @staticmethod
    def for_host(words: Sequence[str], windows: bool) -> Argument:
        """Hands `words` to the host compiler intact."""
        return Argument.of("-Xcompiler", ",".join(spell_host_word(word, windows) for word in words))

    def with_value(self, value: str) -> Argument:
        return Argument(self.option, value, (*self.words[:-1], self.before_value + value))

    def __str__(self) -> str:
        return " ".join(self.tokens or self.words)


class ArgumentSource:
    """An environment variable, or an options file with all that it includes. It is rewritten only if edited."""

    __slots__ = ("arguments", "name")

    def __init__(self, name: str) -> None:
        self.name = name
        self.arguments: list[Argument] = []

    @property
    def is_variable(self) -> bool:
        return self.name in (PREPEND_VARIABLE, APPEND_VARIABLE)


class FileReference(Argument):
    """An argument that names options files: `--options-file F` or `@F`. What they hold follows it in the command."""

    __slots__ = ("is_encoded", "is_unread", "swallows_text")

    def __init__(self, value: str, words: tuple[str, ...]) -> None:
        super().__init__("-optf", value, words)
        self.is_encoded = self.is_unread = self.swallows_text = False

    @property
    def is_at_file(self) -> bool:
        return self.words[0].startswith("@")


class Command:
    """Every argument in the order nvcc meets it, with variables and options files expanded in place.

    `environment` holds the variables that repairs changed. A value ending in `%NAME%` goes in front of the old one.
    """

    def __init__(
        self,
        nvcc: str,
        arguments: list[Argument],
        windows: bool,
        inherited: Mapping[str, str],
        environment: Mapping[str, str],
    ) -> None:
        self.nvcc = nvcc
        self.arguments = arguments
        self.windows = windows
        self.environment = environment
        self._inherited = inherited
        self._include_folders: list[str] | None = None
        self._texts: dict[str, str] = {}
        self._following: dict[Argument, Argument] = {}
        self._positions: dict[str, list[int]] = {}
        for position, argument in enumerate(arguments):
            self._positions.setdefault(argument.option, []).append(position)

    def find(self, *names: str) -> list[Argument]:
        """Lists the arguments with these short names, in order."""
        positions: list[int] = []
        for name in names:
            positions += self._positions.get(name, ())
        return [self.arguments[position] for position in sorted(positions)] if positions else []

    def has(self, *names: str) -> bool:
        return not self._positions.keys().isdisjoint(names)

    def count(self, name: str) -> int:
        return len(self._positions.get(name, ()))

    def mentions(self, text: str, *names: str) -> bool:
        """Tells whether `text` is written, in any letter case, in one of these options, or in any if none is named."""
        for name in names or self._positions:
            if name not in self._positions:
                continue
            if name not in self._texts:
                words = [word for each in self.find(name) for word in each.tokens or each.words]
                self._texts[name] = "\0".join(words).lower()
            if text in self._texts[name]:
                return True
        return False

    def holding(self, text: str, *names: str) -> list[Argument]:
        """Lists the arguments with these short names that mention `text`."""
        if not self.mentions(text, *names):
            return []
        return [each for each in self.find(*names) if text in "\0".join(each.tokens or each.words).lower()]

    def repeated(self, names: frozenset[str]) -> list[str]:
        """Picks the short names that occur more than once."""
        return [name for name, positions in self._positions.items() if len(positions) > 1 and name in names]

    def last(self, name: str) -> Argument | None:
        """Finds the last argument with this short name, which is the one that nvcc takes."""
        return self.arguments[self._positions[name][-1]] if name in self._positions else None

    def following(self, argument: Argument) -> Argument | None:
        if not self._following:
            self._following = dict(zip(self.arguments, self.arguments[1:], strict=False))
        return self._following.get(argument)

    def levels_overridden_by(self, argument: Argument) -> dict[Argument, list[Argument]]:
        """Gives the edits that drop nvcc's own -O levels, where the last -O moves to the host compiler.

        nvcc would put them after that one.
        """
        if argument is not self.last("-O"):
            return {}
        return {each: [] for each in self.find("-O") if each.value.isdigit()}

    def value(self, name: str) -> str:
        argument = self.last(name)
        return argument.value if argument else ""

    def files(self) -> list[FileReference]:
        return [argument for argument in self.find("-optf") if isinstance(argument, FileReference)]

    def variable(self, name: str) -> str | None:
        """Gives an environment variable as nvcc will see it."""
        old = self._inherited.get(name)
        return expand_variable(name, self.environment[name], old) if name in self.environment else old

    def paths(self, *names: str) -> list[str]:
        return [path for argument in self.find(*names) for path in read_paths(argument.value, self.windows)]

    def include_folders(self) -> list[str]:
        """Lists the include folders in the order that the host compiler gets them."""
        if self._include_folders is None:
            self._include_folders = [*self.paths("-I"), *self.paths("-isystem")]
        return self._include_folders

    def with_paths(self, argument: Argument, change: Callable[[str], str | None]) -> list[Argument]:
        """Gives what replaces a list of paths once `change` has seen each. `change` returns None to drop a path."""
        items = []
        for item in split_paths(argument.value, self.windows):
            path = read_path(item, self.windows)
            if (changed := change(path)) is not None:
                items.append(item if changed == path else spell_path(changed))
        value = ",".join(items)
        if value == argument.value:
            return [argument]
        return [argument.with_value(value)] if any(items) else []

    def host_words(self, argument: Argument | None = None) -> list[str]:
        """Gives what -Xcompiler hands the host compiler: from one argument, or from all."""
        values = [argument.value] if argument else [each.value for each in self.find("-Xcompiler")]
        return [word for value in values for word in read_host_list(value, self.windows)]

    def macros(self) -> list[str]:
        """Lists the items of every -D and -U."""
        return [item for argument in self.find("-D", "-U") for item in read_items(argument.value)]

    def macro_names(self) -> set[str]:
        """Lists the macros that a -D or -U names, for nvcc or for the host compiler."""
        macros = self.macros()
        words = self.host_words()
        for word, following in zip(words, [*words[1:], ""], strict=False):
            if word.startswith(("-D", "-U", "/D", "/U")):
                macros.append(word[2:] or following)
        return {macro_name(macro) for macro in macros}

    def language(self, path: str) -> str | None:
        """Gives a source file's language: `cu`, `c++` or `c`. None for any other input."""
        return self.value("-x") or _LANGUAGES.get(path.rpartition(".")[2])

    def sources(self) -> list[str]:
        return [argument.value for argument in self.find(INPUT) if self.language(argument.value)]

    @property
    def host_compiler(self) -> str | None:
        """Gives what -ccbin or NVCC_CCBIN names."""
        return self.value("-ccbin") if self.has("-ccbin") else self.variable("NVCC_CCBIN")

    @property
    def links(self) -> bool:
        """Tells whether the host linker runs."""
        return not self.has(*COMPILE_PHASES, "-lib", "-dlink")

    @property
    def links_device_code(self) -> bool:
        """Tells whether nvlink runs, though it may find nothing to link."""
        return self.has("-dlink") or (self.links and not self.has("-nodlink"))

    @property
    def names_architecture(self) -> bool:
        return any(argument.value for argument in self.find("-arch", "-gencode"))

    def setting(self, name: str, value: str) -> tuple[Edits, list[Argument]]:
        """Gives the edits and additions that leave exactly one `name`, with `value`."""
        found = self.find(name)
        if not found:
            return {}, [Argument.of(name, value)]
        return {**{argument: [] for argument in found}, found[-1]: [found[-1].with_value(value)]}, []

    def edited(self, edits: Edits, added: Sequence[Argument], environment: Mapping[str, str]) -> Command:
        """Gives a new command with these edits, additions and variables.

        A replacement takes the place and origin of what it replaces. Additions end the command line.
        """
        arguments = []
        for argument in self.arguments:
            for replacement in edits.get(argument, (argument,)):
                replacement.origin = argument.origin
                arguments.append(replacement)
        end = len(arguments)
        while end and (origin := arguments[end - 1].origin) and origin.name == APPEND_VARIABLE:
            end -= 1
        arguments[end:end] = added
        return Command(self.nvcc, arguments, self.windows, self._inherited, {**self.environment, **environment})


def macro_name(definition: str) -> str:
    return definition.partition("=")[0].partition("(")[0].strip()


def expand_variable(name: str, value: str, old: str | None) -> str:
    """Resolves `folders;%NAME%`. Folders are not repeated, since cmd.exe fails on a long PATH."""
    front = value.removesuffix(f";%{name}%")
    if front == value:
        return value
    repeated = {"", *front.lower().split(";")}
    return ";".join([front, *(folder for folder in (old or "").split(";") if folder.lower() not in repeated)])
