"""Reads what a person hands to a command, within a stated limit."""

import os
import sys

import click

from nvccfix._limits import describe_size


class Refusal(click.ClickException):
    """Input that a command cannot work with."""

    exit_code = 2

    def show(self, file: object = None) -> None:
        click.echo(f"nvccfix: {self.message}", err=True)


def read_bytes(path: str, limit: int, kind: str) -> bytes:
    """The content of `path`, or of stdin for `-`. `kind` names the input in a refusal, such as "a log"."""
    too_large = Refusal(
        f"{'stdin' if path == '-' else path} is larger than {describe_size(limit)}, the limit for {kind}"
    )
    try:
        if path == "-":
            content = sys.stdin.buffer.read(limit + 1)
        elif os.path.getsize(path) > limit:
            raise too_large
        else:
            with open(path, "rb") as file:
                content = file.read(limit + 1)
    except OSError as error:
        raise Refusal(f"cannot read {path}: {error.strerror}") from error
    if len(content) > limit:
        raise too_large
    return content
