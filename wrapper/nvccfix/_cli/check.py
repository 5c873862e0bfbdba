"""`nvccfix check`."""

import json
import os
from collections.abc import Sequence
from dataclasses import asdict

import click

from nvccfix._base.messages import UsageError
from nvccfix._cmake.check import SourceFinding, check_file, cmake_files


def check_paths(paths: Sequence[str], fix: bool, as_json: bool) -> int:
    for path in paths:
        if not os.path.exists(path):
            raise UsageError(f"cannot read {path}: there is no such file or folder")
    files = list(dict.fromkeys(file for path in paths for file in cmake_files(path)))
    reports = [report for file in files for report in check_file(file, fix)]
    # After --fix, success must mean that the paths are right, so a doubt counts too.
    failing = ("error", "warning") if fix else ("error",)
    remaining = [report for report in reports if report.severity in failing and not report.fixed]
    if as_json:
        errors_first = sorted(reports, key=lambda each: each.severity != "error")
        click.echo(json.dumps({"findings": [asdict(each) for each in errors_first]}))
    else:
        for report in reports:
            click.echo(_describe(report))
        summary = f"Files checked: {len(files)}. Faults: {len(remaining)}."
        if fix:
            summary += f" Fixed: {sum(each.fixed for each in reports)}."
        elif fixable := sum(bool(each.after) for each in remaining):
            summary += f" --fix mends {fixable}."
        click.echo(summary)
    return 1 if remaining else 0


def _describe(report: SourceFinding) -> str:
    place = click.style(f"{report.file}:{report.line}:{report.column}:", bold=True)
    heading = f"{place} {'fixed' if report.fixed else report.severity}: {report.message} [{report.rule}]"
    if not report.after:
        return f"{heading}\n  {report.advice}"
    return "\n".join(
        [heading, click.style(f"  - {report.before}", fg="red"), click.style(f"  + {report.after}", fg="green")]
    )
