"""Runs `explain` in this process."""

import json

from click.testing import CliRunner

from nvccfix._base.names import FAULTS
from nvccfix._cli.commands import group
from nvccfix._faults.diagnosis import DiagnosisOptions, diagnose
from nvccfix._rules.logged import faults_in_commands


def result_of(log):
    return json.loads(CliRunner().invoke(group, ["explain", "--json"], input=log, catch_exceptions=False).stdout)


def explain(log):
    return result_of(log)["findings"]


def names(log):
    return [cause["rule"] for cause in explain(log)]


def under_run(log, **known):
    return diagnose(log, DiagnosisOptions(faults_in_commands, FAULTS, under_run=True, **known)).causes
