r"""Protects a comma that belongs to a define's value or a folder's name.

**Symptom.** `error: macro names must be identifiers`, or a missing header in a folder with a comma in its name.

**Cause.** nvcc reads `-D` and `-I` as comma lists, so `-DV=1,2` defines `V=1` and a macro named `2`.

    nvcc -DV=1,2 -I/opt/a,b -c k.cu
    nvcc '-DV=1\,2' '-I"/opt/a,b"' -c k.cu

**Holds back** wherever the list reading makes sense: `-DA=x,B` defines two macros, and `-Ia,b` stays unless `a,b`
exists and one of `a` and `b` does not.
"""

from __future__ import annotations

from nvccfix._command.quoting import read_path, spell_path, split_list, split_paths
from nvccfix._rules.finding import Context, Finding
from nvccfix._rules.registry import lists_with_commas

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from nvccfix._command.model import Command


_MOST_PIECES = 8


def repair(command: Command, context: Context) -> Iterator[Finding]:
    for argument in lists_with_commas(command):
        if argument.option == "-D":
            value = _joined_defines(split_list(argument.value))
        else:
            value = _joined_paths(split_paths(argument.value, command.windows), command, context.toolchain.exists)
        if value != argument.value:
            yield Finding(f"nvcc would split {argument} at its comma", {argument: [argument.with_value(value)]})


def _is_define(item: str) -> bool:
    name, parenthesis, parameters = item.partition("=")[0].strip().partition("(")
    return name.replace("$", "_").isidentifier() and (not parenthesis or parameters.endswith(")"))


def _joined_defines(items: list[str]) -> str:
    """Joins the items of a -D list, and escapes the commas that belong to a value.

    A run is `NAME=VALUE` and the items up to the next one. If any of them is no define, the run was one.
    """
    runs: list[list[str]] = []
    depth = 0
    for item in items:
        if not runs or (depth <= 0 and _is_define(item.partition("(")[0]) and ("=" in item or "(" in item)):
            runs.append([])
            depth = 0
        runs[-1].append(item)
        depth += sum(map(item.count, "({[")) - sum(map(item.count, ")}]"))
    joined = []
    for run in runs:
        has_value = "=" in run[0] or "(" in run[0]
        is_list = all(_is_define(item) for item in run if item.strip())
        joined.append(("\\," if has_value and not is_list else ",").join(run))
    return ",".join(joined)


def _joined_paths(items: list[str], command: Command, exists: Callable[[str], bool]) -> str:
    paths = [read_path(item, command.windows) for item in items]
    joined, start = [], 0
    while start < len(items):
        end, item = start + 1, items[start]
        for stop in range(min(len(items), start + _MOST_PIECES), start, -1):
            # nvcc takes `\,` in a path for no escape, but its author did.
            path = ",".join(items[start:stop]).replace('"', "").replace("\\,", ",")
            if '"' not in item and "," in path and exists(path) and not all(map(exists, paths[start:stop])):
                end, item = stop, spell_path(path)
                break
        joined.append(item)
        start = end
    return ",".join(joined)
