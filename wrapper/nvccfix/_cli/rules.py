"""`nvccfix rules`."""

import click

from nvccfix._base.messages import UsageError, did_you_mean
from nvccfix._base.names import FAULTS
from nvccfix._cures.registry import CURES, cure_module
from nvccfix._faults.registry import load_fault
from nvccfix._rules.registry import RULES, load

REPAIRED = frozenset([*RULES, *CURES])


def page(name: str) -> str:
    """Gives a name's page: the docstring of the rule or else of the fault, and that of the cure.

    It has one line of summary, and then Markdown.
    """
    first = ((load if name in RULES else load_fault)(name).__doc__ or "").strip()
    return f"{first}\n\n**Under `run`.** {(cure_module(name).__doc__ or '').strip()}" if name in CURES else first


def scope(name: str) -> str:
    if name in RULES:
        return RULES[name].scope
    return "under run" if name in CURES else "explained only"


def summary(name: str) -> str:
    return page(name).partition("\n")[0]


def show_rules(name: str | None) -> int:
    if name is None:
        width = max(map(len, FAULTS))
        for heading, repaired in (("Repaired", True), ("\nExplained only", False)):
            click.secho(heading, bold=True)
            for each in sorted(each for each in FAULTS if (each in REPAIRED) == repaired):
                click.echo(f"  {each:{width}} {summary(each)}")
        click.echo("\n`nvccfix rules NAME` tells more.")
    elif name in FAULTS:
        click.secho(f"{name} ({scope(name)})\n", bold=True)
        pieces = page(name).split("**")
        click.echo("".join(click.style(piece, bold=True) if i % 2 else piece for i, piece in enumerate(pieces)))
    else:
        raise UsageError(f"there is no rule {name}{did_you_mean(name, FAULTS)}")
    return 0
