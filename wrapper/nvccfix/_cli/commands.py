"""The command line, as click sees it."""

import sys
from collections.abc import Callable, Sequence
from functools import wraps
from io import TextIOWrapper
from pathlib import Path
from typing import Any

import click

from nvccfix import __version__
from nvccfix._base.paths import cmake_folder
from nvccfix._base.settings import REPEATABLE, SWITCHES, VARIABLES, Settings
from nvccfix._launch.options import Options

_USAGE = """Repairs nvcc's command line, so that a broken CUDA build works or says why it cannot.

\b
  nvccfix run -- pip install .                      repair a whole build
  cmake -DCMAKE_CUDA_COMPILER_LAUNCHER=nvccfix ...  repair each compile
  nvccfix [OPTIONS] [ccache|sccache] NVCC ARGS...   repair one command
  nvccfix --dry-run [OPTIONS] [NVCC] ARGS...        preview the repairs
"""

# Each option's value, and its help.
_SETTINGS = {
    "--define": ("NAME[=VALUE]", "Add this define unless a -D or -U names it. Repeatable."),
    "--ccbin": ("PATH", "Use this host compiler."),
    "--disable": ("NAME[,NAME]", "Switch these rules and cures off, or `all`."),
    "--enable": ("CURE[,CURE]", "Apply these cures from the start."),
    "--arch": ("LIST", "GPUs that the result must run on: 86, 8.6, sm_86 or native, with commas."),
    "--cuda": ("VERSION", "For run: build with this toolkit, such as 12 or 12.6."),
    "--fetch": (None, "For run: allow downloads."),
    "--allow-unsupported": (None, "With no supported host compiler, lift the version gates."),
    "--nvcc": ("PATH", "The real nvcc, for nvccfix-nvcc, run and doctor."),
    "--log": ("FILE", "Append one JSON line for each call."),
    "--verbose": (None, "Announce silent repairs too."),
}

_json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")


def _with_settings(command: Callable[..., int]) -> Callable[..., int]:
    """Declares the settings' options, and hands them to `command` as `settings`."""

    @wraps(command)
    def collect(**arguments: Any) -> int:
        values = {name: arguments.pop(name[2:].replace("-", "_")) for name in _SETTINGS}
        given = {name: list(value) if name in REPEATABLE else [str(value)] for name, value in values.items() if value}
        return command(settings=Options(given).settings(), **arguments)

    declared: Callable[..., int] = collect
    for name, (metavar, text) in reversed(_SETTINGS.items()):
        kind: dict[str, Any] = {"is_flag": True} if name in SWITCHES else {"multiple": name in REPEATABLE}
        declared = click.option(name, metavar=metavar, help=f"{text} [{VARIABLES[name]}]", **kind)(declared)
    return declared


def _with_recipe(command: Callable[..., int]) -> Callable[..., int]:
    """Hands `command` a `recipe`: the file to start from, empty for none, or None for the project's own."""

    @click.option("--recipe", metavar="FILE", help="Start from this recipe, in place of the project's nvccfix.toml.")
    @click.option("--no-recipe", is_flag=True, help="Start from no recipe.")
    @wraps(command)
    def choose(recipe: str | None, no_recipe: bool, **arguments: Any) -> int:
        if recipe == "" or (recipe and no_recipe):
            raise click.UsageError("give --recipe a file, or else use --no-recipe alone")
        return command(recipe="" if no_recipe else recipe, **arguments)

    return choose


@click.group(help=_USAGE, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.option("--dry-run", is_flag=True, expose_value=False, help="Print the plan and build nothing. Alone, says more.")
@_with_settings
@click.option("--cmake-dir", "wants_cmake_dir", is_flag=True, help="Print the folder that holds NvccFix.cmake.")
@click.version_option(__version__, prog_name="nvccfix", message="%(prog)s %(version)s")
def group(settings: Settings, wants_cmake_dir: bool) -> int:
    context = click.get_current_context()
    if not context.invoked_subcommand:
        click.echo(Path(cmake_folder()).as_posix() if wants_cmake_dir else context.get_help())
    return 0


@group.command(context_settings={"allow_interspersed_args": False})
@_with_settings
@click.option("--retry/--no-retry", default=None, help="Try any command again, or none. By default, only build tools.")
@click.option("--forget", is_flag=True, help="Clear the project's remembered cures first. The command may be left out.")
@click.option("--stand-in", is_flag=True, help="Preload no library; reach nvcc through PATH and variables.")
@_with_recipe
@click.argument("command", nargs=-1, type=click.UNPROCESSED)
def run(
    settings: Settings, retry: bool | None, forget: bool, stand_in: bool, recipe: str | None, command: tuple[str, ...]
) -> int:
    """Run a whole build: repair each call of nvcc, and if it still fails, cure the cause and try again.

    For example: nvccfix run -- pip install .
    """
    from nvccfix._cli.run import run_build

    return run_build(command, settings, retry=retry, forget=forget, stand_in=stand_in, recipe=recipe)


@group.command()
@click.argument("file", required=False)
def save(file: str | None) -> int:
    """Write what this project's last run needed to FILE, for other machines to start from.

    By default that is nvccfix.toml in the project's folder, and - is stdout. Exits 1 if there is nothing to save.
    """
    from nvccfix._cli.save import save_recipe

    return save_recipe(file)


@group.command()
@click.option("--shell", metavar="NAME", help="sh, bash, zsh, fish, cmd or powershell. By default, the one that calls.")
@click.option("--undo", is_flag=True, help="Print what gives the shell back its own settings.")
@_with_recipe
@_with_settings
def env(settings: Settings, shell: str | None, undo: bool, recipe: str | None) -> int:
    """Print the settings that give a shell this project's cures, so that plain commands build.

    \b
      eval "$(nvccfix env)"                     sh, bash, zsh
      nvccfix env | source                      fish
      nvccfix env | Invoke-Expression           PowerShell
      nvccfix env > cures.bat && call cures     cmd
    """
    from nvccfix._cli.env import print_settings

    return print_settings(shell, undo, settings, recipe)


@group.command()
@_json_option
@click.argument("log", default="-")
def explain(as_json: bool, log: str) -> int:
    """Say why a build failed, from its LOG or from stdin. Exits 1 if nothing is recognised."""
    from nvccfix._cli.explain import explain_log

    return explain_log(log, as_json)


@group.command()
@_json_option
@_with_settings
def doctor(as_json: bool, settings: Settings) -> int:
    """Say whether this machine can compile CUDA, and whether its packages load. Exits 1 if it cannot compile."""
    from nvccfix._cli.doctor import examine_machine

    return examine_machine(settings, as_json)


@group.command()
@_json_option
@click.option("--arch", metavar="LIST", multiple=True, help="GPUs that it must run on, in place of this machine's.")
@click.option("--python", metavar="PATH", help="The Python that has the package, or will import the extension.")
@click.argument("things", nargs=-1, required=True, metavar="THING...")
def inspect(as_json: bool, arch: tuple[str, ...], python: str | None, things: tuple[str, ...]) -> int:
    """Say whether a built file would load and run. Exits 1 with a finding, and 2 if it cannot be read.

    A THING is a program, library, object, wheel, folder or installed package. None of them is run.
    """
    from nvccfix._cli.inspect import inspect_things

    return inspect_things(things, Options({"--arch": list(arch)} if arch else {}).settings().arch, python, as_json)


@group.command()
@click.option("--fix", is_flag=True, help="Rewrite the faulty paths in place.")
@_json_option
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
def check(fix: bool, as_json: bool, paths: tuple[str, ...]) -> int:
    """Find backslash paths in CMake sources. Exits 1 while faults remain."""
    from nvccfix._cli.check import check_paths

    return check_paths(paths, fix, as_json)


@group.command()
@click.argument("name", required=False)
def rules(name: str | None) -> int:
    """List the rules, cures and faults, or explain the one with this NAME."""
    from nvccfix._cli.rules import show_rules

    return show_rules(name)


@group.group(invoke_without_command=True)
@_json_option
def toolchains(as_json: bool) -> int:
    """List the toolkits on this machine, and what nvccfix has fetched."""
    from nvccfix._cli.toolchains import list_toolchains

    return 0 if click.get_current_context().invoked_subcommand else list_toolchains(as_json)


@toolchains.command()
@click.option("--cuda", metavar="VERSION", help="The release that libraries and g++ are for. [NVCCFIX_CUDA]")
@click.option("--recipe", metavar="FILE", help="Fetch what this recipe names.")
@click.argument("names", nargs=-1, metavar="[NAME]...")
def fetch(cuda: str | None, recipe: str | None, names: tuple[str, ...]) -> int:
    """Download ahead of a build: by default, what nvccfix.toml names.

    A NAME is one such as cuda-12.9, cublas, cufft-static or g++.
    """
    from nvccfix._cli.toolchains_fetch import fetch_toolchains

    return fetch_toolchains(names, Options({"--cuda": [cuda]} if cuda else {}).settings(), recipe)


@toolchains.command()
@click.option("--yes", "-y", is_flag=True, help="Also remove what a build may still need, without asking.")
@click.argument("names", nargs=-1, metavar="[NAME]...")
def prune(yes: bool, names: tuple[str, ...]) -> int:
    """Free the space of downloads, views and old stand-ins, or only of those named."""
    from nvccfix._cli.toolchains import prune_toolchains

    return prune_toolchains(yes, names)


def run_command(words: Sequence[str]) -> int:
    return _guarded(lambda: int(group.main(words, "nvccfix", standalone_mode=False, windows_expand_args=False)))


def run_preview(options: Options, words: list[str]) -> int:
    from nvccfix._cli.preview import preview

    return _guarded(lambda: preview(options, words))


def _guarded(work: Callable[[], int]) -> int:
    if isinstance(sys.stdout, TextIOWrapper):
        # A path outside the code page must not be a crash. On Linux, bytes that are not UTF-8 go out as they came.
        if sys.platform == "win32":
            sys.stdout.reconfigure(errors="backslashreplace")
        else:
            sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    try:
        return work()
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except click.Abort:
        raise KeyboardInterrupt from None
    except BrokenPipeError:
        sys.stdout = None  # or Python fails again when it flushes at exit
        return 1
