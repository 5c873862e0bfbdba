"""What the rules make of a command in a log, on the log's own evidence: no disk is read and nothing runs."""

from collections.abc import Sequence

from nvccfix._base import limits
from nvccfix._base.programs import position_of_nvcc
from nvccfix._base.releases import Versions
from nvccfix._base.settings import Settings
from nvccfix._command.pasted import find_commands
from nvccfix._command.quoting import QuotingError
from nvccfix._rules.engine import Call, make_plan
from nvccfix._rules.finding import Context
from nvccfix._toolchain.machine import Toolchain


def faults_in_commands(lines: Sequence[str], versions: Versions) -> dict[str, list[str]]:
    """Runs the rules over a log's commands, and gives the messages of each rule that finds fault."""
    context = Context(Settings({}), Toolchain(versions.cuda))
    faults: dict[str, list[str]] = {}
    for line in lines:
        try:
            commands = list(find_commands(line[: limits.PASTED_COMMAND_BYTES], None, bool(versions.msc_ver)))
        except QuotingError:
            continue
        for pasted in commands:
            nvcc, *words = pasted.words[position_of_nvcc(pasted.words, only_by_name=False) or 0 :]
            call = Call([], nvcc, words, pasted.windows, pasted.environment, pasted.intended_words)
            for finding in make_plan(call, context).findings:
                # nvcc.exe converts backslashes itself, so there they explain no missing header.
                is_harmless = finding.rule == "include-backslash" and pasted.windows and finding.edits
                if (finding.fixed or finding.is_announced) and not is_harmless:
                    faults.setdefault(finding.rule, []).append(finding.message)
    return {rule: list(dict.fromkeys(messages)) for rule, messages in faults.items()}
