"""What `doctor` found. It names tools and versions, never the environment."""

import os
import re
import sys
from dataclasses import dataclass, field

import click

from nvccfix._base.messages import RUN
from nvccfix._base.programs import WINDOWS


@dataclass
class Row:
    """One line of the report. `ok` is None for a row that only informs."""

    subject: str
    ok: bool | None
    text: str


@dataclass
class MachineFault:
    rule: str
    message: str
    advice: str


@dataclass
class DoctorReport:
    """All that `doctor` has found.

    The fields are the keys of `--json`. `caveats` finish the sentence "It can compile CUDA, but".
    """

    findings: list[MachineFault] = field(default_factory=list)
    can_compile: bool = False
    rows: list[Row] = field(default_factory=list)
    caveats: list[str] = field(default_factory=list)

    def add(self, subject: str, ok: bool | None, text: str) -> None:
        self.rows.append(Row(subject, ok, _without_home(text)))

    def complain(self, rule: str, message: str, advice: str, caveat: str = "") -> None:
        self.findings.append(MachineFault(rule, _without_home(message), _without_home(advice)))
        if caveat and caveat not in self.caveats:
            self.caveats.append(caveat)


def _without_home(text: str) -> str:
    """Replaces the home folder in a text, since it shows the user's name. A command must still work when pasted."""
    home = os.path.expanduser("~")
    if len(home) <= 3:
        return text
    pattern = re.compile(re.escape(home) + r"(?=[\\/])", re.IGNORECASE)

    def in_command(command: str) -> str:
        if WINDOWS:  # cmd.exe has no ~, and Python's text has doubled backslashes
            return pattern.sub("%USERPROFILE%", command).replace(home.replace("\\", "\\\\"), "YOUR HOME FOLDER")
        return pattern.sub("~", command).replace("'~/", "~/'")  # a shell leaves a ~ in quotes alone

    parts = text.split("`")
    return "`".join(in_command(part) if index % 2 else pattern.sub("~", part) for index, part in enumerate(parts))


def describe(report: DoctorReport) -> str:
    yes, no = ("✓", "✗") if sys.stdout.encoding.lower().startswith("utf") else ("+", "x")
    marks = {True: click.style(yes, fg="green"), False: click.style(no, fg="red"), None: " "}
    lines, subject = [], ""
    for row in report.rows:
        lines.append(f"{row.subject if row.subject != subject else '':14} {marks[row.ok]} {row.text}")
        subject = row.subject
    but = f", but {', and '.join(report.caveats)}" if report.caveats else ""
    lines += ["", f"This machine can compile CUDA{but}." if report.can_compile else "This machine cannot compile CUDA."]
    lines += [f"{problem.rule}: {problem.message}.\n  Next: {problem.advice}" for problem in report.findings]
    if not report.findings:
        lines.append(f"Next: build with `{RUN}`. If that fails, give its log to `nvccfix explain`.")
    return "\n".join(lines)
