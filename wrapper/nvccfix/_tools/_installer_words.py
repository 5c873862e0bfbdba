"""Reads the command lines of pip and uv, and the options in a requirements file."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Grammar:
    """The options that an installer takes.

    Names are without their dashes. An option that is not `valued` is a switch.

    aliases:      the name that nvccfix uses for each letter, and for each other spelling.
    abbreviated:  switches that may be cut short, as every valued option then may.
    """

    valued: frozenset[str]
    aliases: Mapping[str, str]
    abbreviated: frozenset[str] = field(default_factory=frozenset)

    def name(self, typed: str) -> str:
        known = {*self.valued, *self.abbreviated, *self.aliases}
        if self.abbreviated and typed not in known:
            fitting = {self.aliases.get(name, name) for name in known if name.startswith(typed)}
            typed = fitting.pop() if len(fitting) == 1 else typed
        return self.aliases.get(typed, typed)


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _aliases(text: str) -> dict[str, str]:
    return {typed: name for typed, _, name in (pair.partition("=") for pair in text.split())}


_VALUED = """
    requirement constraint build-constraint editable target prefix python python-version config-settings no-binary
    only-binary group index-url extra-index-url find-links refresh-package cache-dir keyring-provider cert trusted-host
"""
_ALIASES = "r=requirement c=constraint e=editable t=target i=index-url f=find-links C=config-settings U=upgrade h=help "

PIP = Grammar(
    _names(
        f"""{_VALUED} requirements-from-script platform implementation abi root src upgrade-strategy global-option
        build-option install-option progress-bar root-user-action report all-releases only-final uploaded-prior-to
        wheel-dir log proxy retries resume-retries timeout exists-action client-cert use-feature use-deprecated hash"""
    ),
    _aliases(
        f"""{_ALIASES} w=wheel-dir I=ignore-installed log-file=log local-log=log default-timeout=timeout
        pypi-url=index-url source=src source-dir=src source-directory=src no-dependencies=no-deps"""
    ),
    _names("pre upgrade user force-reinstall ignore-installed no-deps dry-run no-cache-dir no-index help"),
)
UV = Grammar(
    _names(
        f"""{_VALUED} allow-insecure-host bounds branch color config-file config-settings-package default-index
        directory exclude-newer exclude-newer-package excludes extra fork-strategy index index-strategy link-mode marker
        no-binary-package no-build-isolation-package no-build-package no-editable-package no-extra no-group
        no-install-package no-sources-package only-group only-install-package optional out-dir output-format overrides
        package prerelease prerelease-package preview-features project python-fetch python-platform python-preference
        reinstall-package resolution rev script tag torch-backend upgrade-group upgrade-package"""
    ),
    _aliases(
        f"""{_ALIASES} b=build-constraint m=marker o=out-dir p=python P=upgrade-package n=no-cache-dir
        no-cache=no-cache-dir requirements=requirement constraints=constraint build-constraints=build-constraint
        override=overrides exclude=excludes config-setting=config-settings force-reinstall=reinstall"""
    ),
)
# For `uv sync` and `uv add`, these take no value.
UV_PROJECT = Grammar(UV.valued - {"editable", "no-binary"}, UV.aliases)
# `python -m build`
BUILD = Grammar(
    _names("outdir installer config-setting config-json dependency-constraints-txt env-dir report sdist-extract-dir"),
    _aliases("o=outdir C=config-setting h=help"),
)


@dataclass(frozen=True)
class InstallerOption:
    """One option or operand of an installer's command. An operand has no name, and a switch no value."""

    name: str
    value: str | None = None

    @property
    def word(self) -> str:
        dashes = "-" * min(len(self.name), 2)
        return dashes + self.name + ("" if self.value is None else f"{'=' if self.name else ''}{self.value}")


class InstallerWords:
    """A command's options and operands, in their order."""

    def __init__(self, words: Sequence[str], grammar: Grammar) -> None:
        self.options = list(_read(iter(words), grammar))
        self.operands = self.values("")

    def has(self, *names: str) -> bool:
        return any(option.name in names for option in self.options)

    def values(self, *names: str) -> list[str]:
        return [option.value for option in self.options if option.name in names and option.value is not None]

    def value(self, *names: str) -> str:
        return next(reversed(self.values(*names)), "")

    def only(self, names: Collection[str]) -> list[str]:
        """Spells these options again, each as one word."""
        return [option.word for option in self.options if option.name in names]

    def without(self, names: Collection[str]) -> list[str]:
        """Spells all other options again, and no operand."""
        return [option.word for option in self.options if option.name and option.name not in names]


def _read(words: Iterator[str], grammar: Grammar) -> Iterator[InstallerOption]:
    for word in words:
        if word == "--":
            yield from (InstallerOption("", rest) for rest in words)
        elif word.startswith("--"):
            typed, has_value, value = word[2:].partition("=")
            name = grammar.name(typed)
            yield InstallerOption(name, value if has_value else next(words, "") if name in grammar.valued else None)
        elif word.startswith("-") and word != "-":
            for end, letter in enumerate(word[1:], 2):
                if (name := grammar.aliases.get(letter, letter)) in grammar.valued:
                    yield InstallerOption(name, word[end:].removeprefix("=") or next(words, ""))
                    break
                yield InstallerOption(name)
        else:
            yield InstallerOption("", word)
