"""`nvccfix rules`."""

import click

from nvccfix._rules import RULES, is_repaired, load
from nvccfix._settings import UsageError, did_you_mean


def page(name: str) -> str:
    """A rule's docstring: one line of summary, then Markdown."""
    return (load(name).__doc__ or "").strip()


def summary(name: str) -> str:
    return page(name).partition("\n")[0]


def show_rules(name: str | None) -> int:
    if name is None:
        for heading, repaired in (("Repaired", True), ("\nExplained only", False)):
            click.secho(heading, bold=True)
            for each in sorted(each for each in RULES if is_repaired(each) == repaired):
                click.echo(f"  {each:18} {summary(each)}")
        click.echo("\n`nvccfix rules NAME` tells more.")
    elif name in RULES:
        click.secho(f"{name} ({RULES[name].scope})\n", bold=True)
        pieces = page(name).split("**")
        click.echo("".join(click.style(piece, bold=True) if i % 2 else piece for i, piece in enumerate(pieces)))
    else:
        raise UsageError(f"there is no rule {name}{did_you_mean(name, RULES)}")
    return 0
