"""Finds and mends faults in CMake sources, which stop a build before any launcher runs."""

import os
import shutil
import sys
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate

from nvccfix._base import limits
from nvccfix._base.files import UTF8_BOM, write_atomically
from nvccfix._base.inputs import read_bytes
from nvccfix._base.messages import UsageError
from nvccfix._cmake.faults import CMakeFault, find_faults
from nvccfix._cmake.source import CMakeSyntaxError, invocations

_UNREADABLE = "unreadable"
_WIDEST_LINE = 240


@dataclass
class SourceFinding:
    """One fault, with the keys of `--json`. `before` and `after` show its line, if it can be fixed."""

    rule: str
    message: str
    advice: str
    file: str
    line: int = 1
    column: int = 1
    severity: str = "error"
    fixed: bool = False
    before: str = ""
    after: str = ""


def cmake_files(path: str) -> Iterator[str]:
    if not os.path.isdir(path):
        yield path
    for folder, subfolders, names in os.walk(path):
        subfolders[:] = sorted(name for name in subfolders if not _is_generated(os.path.join(folder, name)))
        files = (
            os.path.join(folder, name) for name in sorted(names) if name == "CMakeLists.txt" or name.endswith(".cmake")
        )
        yield from (os.path.normpath(file) for file in files if os.path.isfile(file))


def _is_generated(folder: str) -> bool:
    holds = {name for name in ("CMakeCache.txt", "CMakeLists.txt", "pyvenv.cfg") if os.path.exists(f"{folder}/{name}")}
    return os.path.basename(folder) in (".git", "CMakeFiles") or (bool(holds) and "CMakeLists.txt" not in holds)


def check_file(path: str, fix: bool) -> list[SourceFinding]:
    try:
        content = read_bytes(path, limits.CMAKE_FILE_BYTES, "a CMake file")
    except UsageError as error:
        return [SourceFinding(_UNREADABLE, str(error), "It was not checked.", path)]
    if b"\0" in content:
        return [
            SourceFinding(
                _UNREADABLE, "the file is UTF-16 or not text, and CMake cannot read it", "Save it as UTF-8.", path
            )
        ]
    if b"\r" in content.strip() and b"\n" not in content:
        return [
            SourceFinding(
                _UNREADABLE, "its lines end with CR alone, which CMake does not take", "Save it with LF.", path
            )
        ]
    # CMake reads bytes. This decoding gives every one of them back, whatever the file's language.
    body = content.removeprefix(UTF8_BOM)
    text = body.decode("utf-8", "surrogateescape")
    try:
        faults = [fault for invocation in invocations(text) for fault in find_faults(invocation)]
    except CMakeSyntaxError as error:
        faults = [CMakeFault(_UNREADABLE, error.position, f"cannot parse the file: {error}", "It was not checked.")]
    characters = list(text) if faults else []
    for position in (position for fault in faults for position in fault.backslashes):
        characters[position] = "/"
    mended = "".join(characters)
    reports = _reports(path, faults, text, mended)
    if fix and any(fault.backslashes for fault in faults):
        try:
            _rewrite(path, content.removesuffix(body) + mended.encode("utf-8", "surrogateescape"))
        except OSError as error:
            return [
                *reports,
                SourceFinding(_UNREADABLE, f"cannot write the file: {error.strerror}", "It is unchanged.", path),
            ]
        for report in reports:
            report.fixed = bool(report.after)
    return reports


def _reports(path: str, faults: list[CMakeFault], text: str, mended: str) -> list[SourceFinding]:
    before, after = text.split("\n"), mended.split("\n")
    starts = [0, *accumulate(len(line) + 1 for line in before)]
    reports = []
    for fault in faults:
        index = max(bisect_right(starts, fault.position) - 1, 0)
        column = fault.position - starts[index] + 1
        report = SourceFinding(fault.rule, fault.message, fault.advice, path, index + 1, column, fault.severity)
        if fault.backslashes:
            report.before, report.after = _around(before[index], column), _around(after[index], column)
        reports.append(report)
    return reports


def _around(line: str, column: int) -> str:
    """Cuts a long line down to the part with the fault, since it is shown twice for each fault on it."""
    if len(line) <= _WIDEST_LINE:
        return line.strip("\r")
    start = max(column - _WIDEST_LINE // 6, 0)
    end = start + _WIDEST_LINE // 2
    return ("..." if start else "") + line[start:end].strip("\r") + ("..." if end < len(line) else "")


def _rewrite(path: str, content: bytes) -> None:
    """Replaces the file's content, and keeps its owner, mode and access lists."""
    target = os.path.realpath(path)  # replacing a link would cut it
    copy = f"{target}.{os.getpid()}.nvccfix"
    try:
        write_atomically(copy, content, 0o600)
        if _take_owner(copy, target):
            shutil.copystat(target, copy)
            os.utime(copy)
            os.replace(copy, target)
        else:  # the length is the same, so this needs no new space
            with open(target, "r+b") as file:
                file.write(content)
    finally:
        if os.path.exists(copy):
            os.chmod(copy, 0o600)  # Windows removes no read-only file
            os.remove(copy)


def _take_owner(path: str, model: str) -> bool:
    """Gives `path` the owner of `model`, and tells whether it could: only root can give a file away."""
    if sys.platform != "win32":
        status = os.stat(model)
        try:
            os.chown(path, status.st_uid, status.st_gid)
        except OSError:
            return False
    return True
