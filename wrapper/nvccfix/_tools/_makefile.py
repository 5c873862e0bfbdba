"""Reads a Makefile's text to learn which variables stand for the CUDA toolkit. Asking make would run its `$(shell)`."""

import os
import re
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from functools import cached_property
from glob import glob
from pathlib import Path

from nvccfix._base.programs import which
from nvccfix._checks.gave_up import NVCC, USUAL_PARTS, part_named

_MOST_FILES = 200
_NAMES = ("GNUmakefile", "makefile", "Makefile")
_ASSIGNMENT = re.compile(r"\s*(?:(?:export|override)\s+)*(\w+)\s*(\?|\+|::?|!)?=\s*(.*?)\s*")
_INCLUDE = re.compile(r"\s*[-s]?include\s+(.*)")
_REFERENCE = re.compile(r"\$[({](\w+)(?=[)}:])")
_NVCC = re.compile(r"/nvcc(\.exe)?\b(?![./-])")
_LOOKS_ON_PATH = re.compile(r"\$[({]shell +(?:(?:which|command -v|type(?: -[pP])?) +nvcc\b|nvcc +-)")
# What may stand before a variable where it is only searched, tested, shown or run.
_READS = re.compile(
    r"""(?:-I|-L|-isystem[ =]?|-rpath(?:-link)?[=, ]|--(?:include|library|cuda)-path[= ]|\$[({](?:real|abs)path |"""
    r"""\$[({]wildcard [^)]*|(?:\btest|\[) (?:[^;&|]* )?-[defx] |PATH=|^\t[@+-]*|(?:&&|;|\$[({]shell) *)["']?$"""
    r"""|\$[({]shell +(?:ls|find)(?: (?:\$[({]\w+[)}]|[^;&|>$()])*)? $"""
    r"""|^\s*(?:else )?ifn?(?:eq|def)\b|\$[({](?:info|warning|error) |\becho [^>|;&]*$"""
)
_WRITES = re.compile(r"\b(rm|rmdir|mv|cp|ln|install|mkdir|RM|INSTALL|MKDIR)\b|(-o|>) *$")
_UNPACKS = re.compile(
    r"(?i)\b(tar\)? [^;&|]*?(?<= )(-?[a-z]*x[a-z]*|--extract)\b|unzip|unrar|7za? +[xe]|cpio|wget|curl|patch +[-<]"
    r"|(git|svn|hg)\b[^;&|]* (clone|checkout|co|reset|restore|clean|pull|update|stash|apply))"
)


class Makefile:
    """The text of a Makefile, of what it includes, and of those in the folders next below it."""

    def __init__(self, folder: str, named: str = "") -> None:
        self._lines = [line for path in _files(Path(folder), named) for line in _lines(path)]
        self._values: dict[str, list[str]] = {}
        for assignment in filter(None, map(_assignment, self._lines)):
            self._values.setdefault(assignment[1], []).append(assignment[3])

    def defines(self, name: str) -> bool:
        return name in self._values

    def uses(self, name: str) -> bool:
        return any(name in _REFERENCE.findall(line) for line in self._lines)

    def named_nvccs(self) -> list[str]:
        """Lists each nvcc that is named by a full path, as far as the text spells one out."""
        texts = (self._expanded(line) for line in self._lines if "nvcc" in line)
        return [path for text in texts for path in re.findall(r"(?<![\w)}.])/[\w./+-]*/nvcc\b", text)]

    def unfound(self, variables: Mapping[str, str]) -> list[str]:
        """Lists the parts of CUDA that it looks for with `$(wildcard)` or on PATH, in no place where they are."""
        is_found: dict[str, bool] = {}
        for line in self._lines:
            if _LOOKS_ON_PATH.search(line):
                is_found[NVCC] = is_found.get(NVCC) or bool(which(NVCC, variables.get("PATH")))
            for patterns in re.findall(r"\$[({]wildcard ((?:\$[({]\w+[)}]|[^$(){}])*)", line):
                for path in self._expanded(patterns, variables).split():
                    part = part_named(path)
                    is_found[part] = is_found.get(part) or not path.startswith("/") or bool(glob(path))
        return [part for part, is_there in is_found.items() if part in USUAL_PARTS and not is_there]

    def toolkit_paths(self) -> dict[str, tuple[str, str]]:
        """Maps each variable that is safe to point at another toolkit to its toolkit's root and the rest of its path.

        That takes a toolkit that the Makefile runs nvcc from, or that is one, and no use that could write there.
        """
        literal = {name: values[0] for name, values in self._values.items() if _is_one_path(values)}
        roots = {path.removesuffix("/bin/nvcc") for path in self.named_nvccs() if path.endswith("/bin/nvcc")}
        roots |= {path for path in literal.values() if os.path.isdir(f"{path}/nvvm")}
        return {
            name: (root, rest)
            for name, path in literal.items()
            for root in sorted(roots - {"", "/usr", "/usr/local"})
            if (rest := path.removeprefix(root)) != path
            and re.fullmatch(r"(/bin(/nvcc)?|/include|/lib(64)?(/stubs)?)?/?", rest)
            and self.only_reads(name)
        }

    def unpacks_for(self, name: str) -> bool:
        """Tells whether a rule that may make a file of that name unpacks, checks out or downloads something."""
        return any(fnmatchcase(name, pattern) for pattern in self._made_by_unpacking)

    @cached_property
    def _made_by_unpacking(self) -> set[str]:
        """Gives a pattern for each such target's name. One that is wholly unknown stands for any library."""
        patterns: set[str] = set()
        head = ""
        for line in self._lines:
            if not line.startswith("\t") and ":" in line and not _assignment(line):
                head, _, line = line.partition(":")
            if head and (line.startswith("\t") or ";" in line) and _UNPACKS.search(self._expanded(line)):
                targets = re.sub(r"\$[({][^)}]*[)}]+|%", "*", self._expanded(head)).split()
                patterns |= {"lib*" if name == "*" else name for name in map(os.path.basename, targets)}
        return patterns

    def runs_nvcc_from(self, name: str) -> bool:
        return any(re.search(rf"\$[({{]{name}[)}}]/*bin/nvcc", line) for line in self._lines)

    def only_reads(self, name: str, seen: frozenset[str] = frozenset()) -> bool:
        """Tells whether every use of a variable, also through other variables, leaves the files at its path alone."""
        return name in seen or all(
            self._is_reading(line, reference, seen | {name})
            for line in self._lines
            for reference in _REFERENCE.finditer(line)
            if reference[1] == name
        )

    def _is_reading(self, line: str, reference: re.Match[str], seen: frozenset[str]) -> bool:
        before, word = line[: reference.start()], re.split(r"\s", line[reference.start() :])[0]
        if _READS.search(before) or _NVCC.search(word):
            return True
        if _WRITES.search(before):
            return False
        if re.search(r"/lib\w+\.(a|so)\b", word):
            return not line[reference.start() + len(word) :].lstrip().startswith(":") and not word.endswith(":")
        assignment = _assignment(line)
        return assignment is not None and self.only_reads(assignment[1], seen)

    def _expanded(self, text: str, given: Mapping[str, str] | None = None) -> str:
        def value(use: re.Match[str]) -> str:
            return ((given or {}).get(use[1]) or self._values.get(use[1], [use[0]])[0])[:300]

        for _ in range(4):
            text = re.sub(r"\$[({](\w+)[)}]", value, text[:2000])
        return text


def _assignment(line: str) -> re.Match[str] | None:
    return _ASSIGNMENT.fullmatch(line)


def _is_one_path(values: list[str]) -> bool:
    """Tells whether the first value is a full path, and no later line adds to it or names something else."""
    return len(set(values)) == 1 and bool(re.fullmatch(r"/[\w./+-]+", values[0]))


def _files(folder: Path, named: str) -> Iterator[Path]:
    first = [folder / named] if named else [path for name in _NAMES if (path := folder / name).is_file()][:1]
    queue = [*first, *(path for name in _NAMES for path in sorted(folder.glob(f"*/{name}")))]
    for path in queue:
        if path.is_file():
            yield path
            words = (word for line in _lines(path) if (found := _INCLUDE.fullmatch(line)) for word in found[1].split())
            for word in words:
                included = path.parent / re.sub(r"^\$[({]\w+[)}]/", "", word)
                if included not in queue and included.suffix != ".d" and len(queue) < _MOST_FILES:
                    queue.append(included)


def _lines(path: Path) -> list[str]:
    try:
        text = path.read_text("latin-1")
    except OSError:
        return []
    return [line.partition("#")[0] for line in text.replace("\\\n", " ").splitlines()]
