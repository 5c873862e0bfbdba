"""`nvccfix explain`: the causes in a failed build's log, root cause first."""

import json
import re
import sys
import textwrap
from dataclasses import asdict, dataclass

import click

from nvccfix import _limits as limits
from nvccfix._cli.inputs import read_bytes
from nvccfix._cli.log_scan import Line, Scan, scan_log
from nvccfix._cli.pasted import find_commands
from nvccfix._command.quoting import QuotingError
from nvccfix._launch.compiler import position_of_nvcc
from nvccfix._plan import Call, make_plan
from nvccfix._rules import WARNING, Context, Signature, is_repaired, load
from nvccfix._settings import Settings
from nvccfix._text import decode_text
from nvccfix._toolchain import Toolchain

_LINE_WIDTH = 300
_MOST_DETAILS = 3


@dataclass
class Cause:
    """The fields are the keys of `--json`."""

    rule: str
    message: str
    advice: str
    repairable: bool
    fatal: bool
    file: str
    line: int
    text: str
    count: int
    in_command: list[str]


def explain_log(path: str, as_json: bool) -> int:
    if path == "-" and sys.stdin.isatty():
        click.echo("Paste the log and end the input, or run `nvccfix explain LOG`.", err=True)
    scan = scan_log(decode_text(read_bytes(path, limits.LOG_BYTES, "a log")))
    causes = _causes(scan, path)
    is_explained = any(cause.fatal for cause in causes)
    error = None if is_explained else scan.first_error
    if as_json:
        first_error = {"first_error": {"line": error.number, "text": _shortened(error)}} if error else {}
        click.echo(json.dumps({"findings": [asdict(cause) for cause in causes], **first_error}))
    else:
        blocks = [_describe(number, cause) for number, cause in enumerate(causes, 1)]
        if error:
            blocks.insert(
                0, f"No known fault is recognised. The first error is on line {error.number}:\n   {_shortened(error)}"
            )
        click.echo("\n\n".join(blocks) or "No known fault is recognised, and the log shows no error.")
    return 0 if causes else 1


def _shortened(line: Line) -> str:
    """Control characters are dropped, so that a log cannot drive the terminal."""
    text = "".join(character for character in line.text[: _LINE_WIDTH * 2].expandtabs(1) if character.isprintable())
    return text if len(text) <= _LINE_WIDTH else text[:_LINE_WIDTH] + "..."


def _faults_in_commands(scan: Scan) -> dict[str, list[str]]:
    """What the rules make of the failed commands, on the log's own evidence: no disk is read and nothing runs."""
    context = Context(Settings({}), Toolchain(scan.versions.cuda))
    faults: dict[str, list[str]] = {}
    for line in (scan.failed_commands or [scan.command_near_error])[:5]:
        try:
            commands = list(find_commands(line[: limits.PASTED_COMMAND_BYTES], None, bool(scan.versions.msc_ver)))
        except QuotingError:
            continue
        for pasted in commands:
            nvcc, *words = pasted.words[position_of_nvcc(pasted.words, only_by_name=False) or 0 :]
            call = Call([], nvcc, words, pasted.windows, pasted.environment, pasted.intended_words)
            for finding in make_plan(call, context).findings:
                # nvcc.exe converts backslashes itself, so there they explain no missing header.
                is_harmless = finding.rule == "include-backslash" and pasted.windows and finding.edits
                if (finding.fixed or finding.announce) and not is_harmless:
                    faults.setdefault(finding.rule, []).append(finding.message)
    return {rule: list(dict.fromkeys(messages)) for rule, messages in faults.items()}


def _causes(scan: Scan, path: str) -> list[Cause]:
    in_commands = _faults_in_commands(scan)
    found: list[tuple[Signature, Cause]] = []
    for sighting in scan.sightings:
        borne_out = [pair for pair in sighting.candidates if not pair[1].needs_command or pair[0] in in_commands]
        for rule, signature in borne_out[:1]:
            advise = getattr(load(rule), "advise", lambda line, versions: "")
            cause = Cause(
                rule=rule,
                message=signature.meaning,
                advice=f"{advise(sighting.first.text, scan.versions)} {signature.advice}".strip(),
                repairable=signature.repairable and is_repaired(rule),
                fatal=signature.weight != WARNING,
                file=path,
                line=sighting.first.number,
                text=_shortened(sighting.first),
                count=sighting.count,
                in_command=in_commands.get(rule, [])[:_MOST_DETAILS],
            )
            found.append((signature, cause))
    # One fault often shows in several ways. Its best line stands for all.
    by_fault: dict[tuple[str, bool], Cause] = {}
    for _, cause in sorted(found, key=lambda pair: (pair[0].weight, pair[1].line)):
        kept = by_fault.setdefault((cause.rule, cause.repairable), cause)
        if kept is not cause and kept.message == cause.message:
            kept.count += cause.count
    causes = list(by_fault.values())
    # A warning explains nothing in a build that succeeded.
    return causes if scan.first_error or any(cause.fatal for cause in causes) else []


def _describe(number: int, cause: Cause) -> str:
    notes = [
        f"line {cause.line}",
        *[f"{cause.count} times"] * (cause.count > 1),
        *["only a warning"] * (not cause.fatal),
    ]
    verdict = "nvccfix can repair this." if cause.repairable else "nvccfix cannot repair this."
    paragraphs = [cause.message, *(f"In the command: {each}" for each in cause.in_command), f"{verdict} {cause.advice}"]
    return "\n".join(
        [
            f"{number}. {click.style(cause.rule, bold=True)} ({', '.join(notes)})",
            click.style(f"   > {cause.text}", fg="red" if cause.fatal else "yellow"),
            *map(_wrapped, paragraphs),
        ]
    )


def _wrapped(paragraph: str) -> str:
    """A command stays on one line, ready to copy."""
    unbreakable = re.sub(r"`[^`]*`", lambda command: command[0].replace(" ", "\0"), paragraph)
    lines = textwrap.wrap(unbreakable, 110, break_long_words=False, break_on_hyphens=False)
    return "\n".join("   " + line.replace("\0", " ") for line in lines)
