"""`nvccfix explain`."""

import json
import sys
from dataclasses import asdict

import click

from nvccfix._base import limits
from nvccfix._base.inputs import read_blocks
from nvccfix._base.releases import dotted
from nvccfix._base.text import decode_blocks
from nvccfix._cli.rules import REPAIRED
from nvccfix._faults.diagnosis import Cause, DiagnosisOptions, diagnose
from nvccfix._faults.report import describe_diagnosis
from nvccfix._rules.logged import faults_in_commands


def explain_log(path: str, as_json: bool) -> int:
    if path == "-" and sys.stdin.isatty():
        click.echo("Paste the log and end the input, or run `nvccfix explain LOG`.", err=True)
    pieces = decode_blocks(read_blocks(path, limits.LOG_BYTES, "a log"))
    diagnosis = diagnose(pieces, DiagnosisOptions(faults_in_commands, REPAIRED, path))
    if as_json:
        result: dict[str, object] = {"findings": [_as_json(cause) for cause in diagnosis.causes]}
        if error := diagnosis.first_error:
            result["first_error"] = {"line": error.number, "text": error.text, "context": error.context}
        click.echo(json.dumps(result))
    else:
        click.echo(describe_diagnosis(diagnosis))
    return 0 if diagnosis.causes else 1


def _as_json(cause: Cause) -> dict[str, object]:
    told = {name: fact for name, fact in vars(cause.facts).items() if fact}
    facts = {name: dotted(fact) if isinstance(fact, tuple) else fact for name, fact in told.items()}
    fields = asdict(cause)
    repair = fields.pop("repair")
    advice = f"Use `{repair}`. By hand: {cause.advice}" if repair else cause.advice
    return {**fields, "advice": advice, "repairable": cause.repairable, "facts": facts}
