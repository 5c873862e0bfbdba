"""A plan, for people."""

from collections.abc import Callable, Sequence

import click

from nvccfix._command.expansions import Expansions
from nvccfix._command.model import FileReference
from nvccfix._command.pasted import Pasted
from nvccfix._command.quoting import quote_shell
from nvccfix._rules.engine import Plan
from nvccfix._rules.finding import Finding

_UNCONFIRMED = "This nvcc is not on this machine, so its architectures and host compilers could not be confirmed."


def describe_plan(plan: Plan, to_paste: Plan, pasted: Pasted, is_confirmed: bool) -> str:
    """Words a plan: its findings, and the command to paste.

    `to_paste` is the same plan with no options file, since a preview writes none.
    """
    spell = (pasted.expansions or Expansions(pasted.windows)).command_line
    lines = [line for finding in plan.findings for line in _describe_finding(finding, spell)]
    if plan.warning:
        lines.append(click.style(f"warning: {plan.warning}", fg="yellow"))
    lines = lines or ["Nothing to repair."]
    if pasted.expansions and (tokens := pasted.expansions.tokens.values()):
        lines.append(f"What the shell makes of {' '.join(tokens)} is unchecked.")
    if not is_confirmed:
        lines.append(_UNCONFIRMED)
    lines.append("")
    if plan.files:
        lines += [f"A run writes {', '.join(plan.files)} and executes:", spell(plan.argv), ""]
        lines.append("The same with no new file:")
    if pasted.windows:
        lines += [f'set "{name}={value}"' for name, value in plan.environment.items()]
        return "\n".join([*lines, pasted.lead + spell(to_paste.argv)])
    variables = "".join(f"{name}={quote_shell(value)} " for name, value in plan.environment.items())
    return "\n".join([*lines, pasted.lead + variables + spell(to_paste.argv)])


def _describe_finding(finding: Finding, spell: Callable[[Sequence[str]], str]) -> list[str]:
    heading = click.style(finding.rule, bold=True, fg=None if finding.fixed else "yellow")
    lines = [f"{heading}{'' if finding.fixed else ' (not changed)'}: {finding.message}"]
    for old, replacements in finding.edits.items():
        if old not in replacements and (replacements or not isinstance(old, FileReference)):
            lines.append(click.style(f"  - {str(old) if old.tokens else spell(old.words)}", fg="red"))
    inserted = (new for old, replacements in finding.edits.items() for new in replacements if new is not old)
    for new in [*inserted, *finding.added]:
        lines.append(click.style(f"  + {spell(new.words)}", fg="green"))
    return lines
