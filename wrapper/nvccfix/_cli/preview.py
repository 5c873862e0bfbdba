"""`nvccfix --dry-run`: makes the plan that a run would execute, and shows it."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from nvccfix._base import limits
from nvccfix._base.inputs import read_bytes
from nvccfix._base.messages import MissingCompiler, UsageError, did_you_mean
from nvccfix._base.programs import WINDOWS, position_of_nvcc, which
from nvccfix._base.text import decode_text
from nvccfix._cli.plan_text import describe_plan
from nvccfix._command.options import INPUT_ENDINGS
from nvccfix._command.pasted import Pasted, find_commands, is_for_windows
from nvccfix._command.quoting import QuotingError, split_shell
from nvccfix._command.windows_line import split_line
from nvccfix._launch.compiler import resolve
from nvccfix._launch.host import plan_host
from nvccfix._launch.options import Options
from nvccfix._rules.engine import Call, Plan
from nvccfix._rules.finding import Context
from nvccfix._rules.unexpanded import plan_unexpanded
from nvccfix._toolchain.machine import ForeignToolchain, LocalToolchain

_HELP = r"""A preview shows what nvccfix would change, and builds nothing. It needs no CUDA install.

  nvccfix --dry-run nvcc '-Isdk\include' -c k.cu        one command; "nvcc" may be left out
  nvccfix --dry-run -                                   paste a command: sh, cmd.exe or a CMake ;-list
  nvccfix --dry-run --compile-commands FILE             every nvcc entry of compile_commands.json

  --json                      print the plan as JSON, one object a line
  --platform windows|linux    read the command for that platform (default: told from the command)

The options of `nvccfix --help` apply too."""

_PLATFORMS = {"": None, "windows": True, "linux": False}


def preview(options: Options, words: list[str]) -> int:
    if options.platform not in _PLATFORMS:
        raise UsageError(f"there is no platform {options.platform}{did_you_mean(options.platform, _PLATFORMS)}")
    options.settings()  # a mistyped rule is an error even with nothing to preview
    windows = _PLATFORMS[options.platform]
    if options.compile_commands:
        if words:
            raise UsageError(f"--compile-commands takes the place of a command, so {words[0]} is one too many")
        _preview_database(options, windows)
    elif words == ["-"]:
        for number, pasted in enumerate(_read_pasted(windows)):
            if number and not options.json:
                click.echo()
            click.echo(_show(pasted, options))
    elif words and words not in (["--help"], ["-h"]):
        click.echo(_show(_from_words(words, windows), options))
    else:
        click.echo(_HELP)
    return 0


def _from_words(words: list[str], windows: bool | None) -> Pasted:
    first = words[0]
    is_argument = first.startswith(("-", "@")) or first.lower().endswith(INPUT_ENDINGS)
    if is_argument or (first.startswith("/") and first.count("/") == 1 and "nvcc" not in first):
        words = ["nvcc", *words]
    pasted = Pasted(words, is_for_windows(words, windows, WINDOWS))
    if sys.platform == "win32":
        from nvccfix._launch.windows import intended_words

        pasted.intended_words = intended_words(words[(position_of_nvcc(words, False) or 0) + 1 :])
    return pasted


def _read_pasted(windows: bool | None) -> list[Pasted]:
    if sys.stdin.isatty():
        click.echo(f"Paste the command, then press Enter and {'Ctrl-Z, Enter' if WINDOWS else 'Ctrl-D'}.", err=True)
    text = decode_text(read_bytes("-", limits.PASTED_COMMAND_BYTES, "a pasted command")).strip()
    try:
        commands = list(find_commands(f"nvcc {text}" if text.startswith("-") else text, windows, WINDOWS))
    except QuotingError as error:
        raise UsageError(f"cannot read the pasted command: {error}") from error
    if not commands:
        raise UsageError("found no nvcc command on stdin")
    return commands


def _preview_database(options: Options, windows: bool | None) -> None:
    path = options.compile_commands
    path = os.path.join(path, "compile_commands.json") if os.path.isdir(path) else path
    try:
        entries = json.loads(read_bytes(path, limits.COMPILE_COMMANDS_BYTES, "a compilation database"))
        if not isinstance(entries, list):
            raise ValueError("it is not a list")
        commands = [command for entry in entries if (command := _from_entry(entry, windows, os.path.dirname(path)))]
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path} is not a compilation database: {error}") from error
    healthy = 0
    for file, pasted in commands:
        plan = _plan(pasted, options)
        if options.json:
            click.echo(_describe(plan, pasted, options))
        elif plan.findings or plan.warning:
            click.echo(f"{click.style(file, bold=True)}\n{_describe(plan, pasted, options)}\n")
        else:
            healthy += 1
    if not options.json:
        noun = "command" if len(commands) == 1 else "commands"
        click.echo(f"{len(commands)} nvcc {noun}, {healthy} with nothing to repair.")


def _from_entry(entry: Any, windows: bool | None, base: str) -> tuple[str, Pasted] | None:
    match entry:
        case {"arguments": [*words]} if all(isinstance(word, str) for word in words):
            pass
        case {"command": str(line)}:
            if "nvcc" not in line.lower():
                return None
            words = split_line(line)
            if not is_for_windows(words, windows, WINDOWS):
                words = split_shell(line)
        case _:
            raise ValueError(f"this entry has no command: {str(entry)[:80]}")
    if position_of_nvcc(words, only_by_name=True) is None:
        return None
    pasted = _from_words(words, windows)
    pasted.folder = os.path.join(base, str(entry.get("directory", "")))
    return str(entry.get("file", "")), pasted


@contextmanager
def _working_in(folder: str) -> Iterator[None]:
    """Works in a command's own folder if that is on this machine, so that its relative paths keep their meaning."""
    start = os.getcwd()
    if os.path.isdir(folder):
        os.chdir(folder)
    try:
        yield
    finally:
        os.chdir(start)


def _plan(pasted: Pasted, options: Options, use_files: bool = True) -> Plan:
    words = pasted.words
    position = position_of_nvcc(words, only_by_name=False)
    if position is None:
        if (settings := options.settings()).enabled:
            return plan_host(words, settings, os.environ)
        return Plan(Call([], words[0], words[1:], pasted.windows, {}))
    is_local = pasted.windows == WINDOWS
    with _working_in(pasted.folder):
        try:
            nvcc, settings = resolve(words[position], options)
        except MissingCompiler:
            nvcc, settings = words[position], options.settings()
        environment = {**(os.environ if is_local else {}), **pasted.environment}
        call = Call(words[:position], nvcc, words[position + 1 :], pasted.windows, environment, pasted.intended_words)
        context = Context(settings, LocalToolchain() if is_local else ForeignToolchain())
        return plan_unexpanded(call, context, pasted, use_files)


def _show(pasted: Pasted, options: Options) -> str:
    return _describe(_plan(pasted, options), pasted, options)


def _describe(plan: Plan, pasted: Pasted, options: Options) -> str:
    if options.json:
        if plan.warning:
            click.echo(f"nvccfix: warning: {plan.warning}", err=True)
        return json.dumps(plan.to_json())
    to_paste = _plan(pasted, options, use_files=False) if plan.files else plan
    return describe_plan(plan, to_paste, pasted, is_confirmed=pasted.windows == WINDOWS and bool(which(plan.call.nvcc)))
