"""A diagnosis, for people."""

import re
import textwrap
from collections.abc import Container

import click

from nvccfix._faults.diagnosis import Cause, Diagnosis


def describe_diagnosis(diagnosis: Diagnosis, offered_later: Container[str] = ()) -> str:
    """Words each cause. For the faults in `offered_later`, the caller goes on to name the command that repairs them."""
    blocks = [
        _describe(number, cause, what_to_do(cause, diagnosis.under_run, cause.rule in offered_later))
        for number, cause in enumerate(diagnosis.causes, 1)
    ]
    if error := diagnosis.first_error:
        heading = f"No known fault is recognised. The first error is on line {error.number}:"
        blocks.insert(0, "\n   ".join([heading, error.text, *error.context]))
    return "\n\n".join(blocks) or "No known fault is recognised, and the log shows no error."


def what_to_do(cause: Cause, under_run: bool = False, is_offered_later: bool = False) -> list[str]:
    """Words the advice as paragraphs, of which only the last asks for something."""
    if cause.repair:
        by_hand = f"If you would rather not use nvccfix: {cause.advice}"
        step = f"Next step: nvccfix can repair this. Use `{cause.repair}`."
        return [by_hand] if is_offered_later else [by_hand, step]
    if not cause.fatal:
        return [f"If it matters: {cause.advice}"]
    verdict = "nvccfix has not repaired this." if under_run else "nvccfix cannot repair this."
    return [verdict, f"Next step: {cause.advice}"]


def _describe(number: int, cause: Cause, advice: list[str]) -> str:
    notes = [f"line {cause.line}"]
    if cause.count > 1:
        notes.append(f"{cause.count} times")
    if not cause.fatal:
        notes.append("only a warning")
    in_command = [f"In the command: {each}" for each in cause.in_command]
    return "\n".join(
        [
            f"{number}. {click.style(cause.rule, bold=True)} ({', '.join(notes)})",
            click.style(f"   > {cause.text}", fg="red" if cause.fatal else "yellow"),
            *map(_wrapped, [cause.message, *in_command, *advice]),
        ]
    )


def _wrapped(paragraph: str) -> str:
    """Wraps and indents a paragraph. A command stays on one line, ready to copy."""
    unbreakable = re.sub(r"`[^`]*`", lambda command: command[0].replace(" ", "\0"), paragraph)
    lines = textwrap.wrap(unbreakable, 110, break_long_words=False, break_on_hyphens=False)
    return "\n".join("   " + line.replace("\0", " ") for line in lines)
