"""Rejoins the flags that -Xcompiler would cut at their commas, and tells where each one ends."""

from __future__ import annotations

from nvccfix._command.ld_options import takes_value
from nvccfix._command.quoting import split_list

_PASS_THROUGH = ("-Wl", "-Wa", "-Wp")

_COMPILER_SWITCHES = ("-w", "-pg", "-pipe", "-ansi", "-pie", "-no-pie", "-shared", "-rdynamic", "-C", "-P", "-H")
_COMPILER_PREFIXES = (
    *("-W", "-f", "-O", "-m", "-g", "-D", "-U", "-I", "-isystem", "-include", "-iquote", "-idirafter", "-imacros"),
    *("-isysroot", "-std", "--std", "-pthread", "-pedantic", "-static-", "-shared-", "-nostdinc", "-nostart"),
    *("-nodefault", "-undef", "-trigraphs", "-specs", "--specs", "--param", "--coverage", "--target=", "--gcc-", "-X"),
)
# Each tool's own options that look like the compiler's.
_LOOKALIKES = {
    "-Wl": ("-gc-", "-gdb-", "-fini", "-fatal-", "-format", "-filter", "-force-", "-melf", "-maarch64", "-undefined"),
    "-Wa": ("-mbig-obj", "-mrelax-", "-mbranches-", "-malign-branch", "-mx86-", "-mfence-", "-mlfence-", "-I"),
    "-Wp": ("-D", "-U", "-I", "-C", "-P", "-H", "-i", "-undef", "-trigraphs", "-nostdinc"),
}


class AmbiguousFlag(Exception):
    """A flag that means one thing to the compiler and another to the linker."""


def rejoined(value: str) -> list[str]:
    """Splits a value of -Xcompiler into its items as written, with `\\,` inside each flag that was cut."""
    items: list[str] = []
    tool = previous = ""
    for item in split_list(value):
        flag = (items[-1].split() or [""])[-1].lstrip("'") if items else ""
        first = (item.split() or [""])[0].strip("\"'")
        if flag in _PASS_THROUGH:
            tool, is_rest = flag, True
        elif tool:
            is_rest = first not in _PASS_THROUGH and not _is_for_compiler(first, previous, tool)
        else:
            is_rest = flag.startswith(("-f", "-m", "-D")) and "=" in flag and item[:1].isalnum() and "." not in item
        if item and is_rest:
            items[-1] += "\\," + item
            # After a blank outside quotes, the next flag has begun.
            tool = tool if " " not in item.strip() or item.endswith(("'", '"')) else ""
        else:
            items.append(item)
            tool = ""
        previous = first
    return items


def _is_for_compiler(flag: str, previous: str, tool: str) -> bool:
    if flag.startswith(_LOOKALIKES[tool]) or (tool == "-Wl" and (takes_value(previous) or flag in ("-m", "-f", "-Ur"))):
        return False
    if flag == "-static" and tool == "-Wl":
        raise AmbiguousFlag(flag)
    return flag in (*_COMPILER_SWITCHES, "-static") or flag.startswith(_COMPILER_PREFIXES)
