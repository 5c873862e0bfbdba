"""Reads what the compiler calls noted during an attempt, and sums it up. pip would hide anything said earlier."""

import os
from ast import literal_eval
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from nvccfix._checks.observation import CompilerCall

_MOST_MESSAGES = 3  # for each rule
_AT_THE_END = ("is_real", "status", "errors", "stale", "searched")


def read_journal(path: str) -> list[CompilerCall]:
    """Pairs the line that each call wrote at its start with the one from its end."""
    calls: dict[str, CompilerCall] = {}
    with suppress(FileNotFoundError), Path(path).open(encoding="ascii", errors="replace") as lines:
        for line in lines:
            with suppress(SyntaxError, ValueError, TypeError):  # cut short by a kill or a full disk
                name, *values = literal_eval(line)
                if name in calls:
                    calls[name] = replace(calls[name], **dict(zip(_AT_THE_END, values, strict=True)))
                else:
                    calls[name] = CompilerCall(*values)
    return list(calls.values())


def still_standing(earlier: Sequence[CompilerCall], latest: Sequence[CompilerCall]) -> list[CompilerCall]:
    """Lists the calls that the result comes from. An attempt does not compile again what an earlier one has built."""
    repeated = {call.files for call in latest}
    kept = (call for call in earlier if not call.status and call.files not in repeated and os.path.isdir(call.folder))
    return [*kept, *latest]


def summary(entries: Sequence[CompilerCall]) -> list[str]:
    """Counts the repairs. One that only a probe met is told too, since the rest of the build follows from that."""
    work = [entry for entry in entries if entry.builds]
    counts = Counter(rule for entry in work for rule in entry.repairs)
    messages: dict[str, dict[str, None]] = {rule: {} for rule in counts}
    for entry in work or entries:
        for rule, message, fixed, is_announced in entry.findings:
            if is_announced and (fixed or entry.builds):
                messages.setdefault(rule, {})[message if fixed else f"not repaired: {message}"] = None
    lines = []
    if of_nvcc := [entry for entry in work if entry.nvcc]:
        compilers = " and ".join(dict.fromkeys(entry.nvcc for entry in of_nvcc))
        repaired = [entry for entry in of_nvcc if entry.repairs]
        lines.append(f"{count_of(len(of_nvcc), 'call')} of {compilers}, {len(repaired) or 'none'} repaired")
    for rule, texts in messages.items():
        if not work:
            lines.append(f"while configuring, {rule}: {next(iter(texts))}")
            continue
        lines.append(f"  {rule}: {count_of(counts[rule], 'call')}" if counts[rule] else f"  {rule}:")
        lines += [f"    {text}" for text in list(texts)[:_MOST_MESSAGES]]
        if len(texts) > _MOST_MESSAGES:
            lines.append(f"    and {len(texts) - _MOST_MESSAGES} more; --log FILE keeps them all")
    return lines


def count_of(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"
