"""Spells settings for each shell, so that every value stays text. A value of None unsets its variable."""

import os
import re
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress

from nvccfix._base.messages import UsageError
from nvccfix._base.programs import WINDOWS, program_name
from nvccfix._command.quoting import quote_shell

Values = Mapping[str, str | None]

_LONGEST_CMD_LINE = 8191


def for_sh(values: Values, windows: bool = WINDOWS) -> bytes:
    def statement(name: str, value: str | None) -> str:
        if value is None:
            return f"unset {name};\n"
        if windows and name == "PATH":  # Git's bash and its kin keep this one in their own form
            return f'export PATH="$(/usr/bin/cygpath --unix --path {quote_shell(value)})";\n'
        return f"export {name}={quote_shell(value)};\n"

    return os.fsencode("".join(statement(*pair) for pair in values.items()))


def for_fish(values: Values) -> bytes:
    def statement(name: str, value: str | None) -> str:
        if value is None:
            return f"set --erase --global {name};\n"
        escaped = value.replace("\\", "\\\\").replace("'", "\\'")
        return f"set --global --export {name} '{escaped}';\n"

    return os.fsencode("".join(statement(*pair) for pair in values.items()))


def for_powershell(values: Values) -> bytes:
    """Writes only ASCII, a statement to a line, since PowerShell reads output in the console's code page."""

    def statement(name: str, value: str | None) -> str:
        if value is None:
            return f"Remove-Item Env:{name} -ErrorAction Ignore;\n"
        escaped = re.sub(r"[^ -~]", _as_code_units, re.sub(r'[`"$]', r"`\g<0>", value))
        return f'$env:{name} = "{escaped}";\n'

    return "".join(statement(*pair) for pair in values.items()).encode()


def _as_code_units(found: re.Match[str]) -> str:
    digits = found[0].encode("utf-16-be", "surrogatepass").hex()
    return "".join(f"$([char]0x{digits[start : start + 4]})" for start in range(0, len(digits), 4))


def for_cmd(values: Values) -> bytes:
    """Writes a batch file, which cmd reads in the console's code page. If that will not do, it is UTF-8 meanwhile."""
    lines, page = "".join(f"@set {_for_batch(name, value or '')}\r\n" for name, value in values.items()), _code_page()
    with suppress(UnicodeError, LookupError):
        return lines.encode(f"cp{page}")
    chcp = r'@"%SystemRoot%\System32\chcp.com"'
    return f"{chcp} 65001 >nul\r\n{lines}{chcp} {page} >nul\r\n".encode("utf-8", "replace")


def _for_batch(name: str, value: str) -> str:
    if re.search(r"[\r\n\x1a]", value) or len(name) + len(value) + len('@set "="') > _LONGEST_CMD_LINE:
        raise UsageError(f"cmd cannot set {name}, which is too long or has several lines; use PowerShell")
    # Each quote in the value ends or starts a stretch in which cmd would act on these characters.
    stretches = value.replace("%", "%%").split('"')
    stretches[1::2] = [re.sub(r"[\^&|<>()]", r"^\g<0>", stretch) for stretch in stretches[1::2]]
    return '"{}={}"'.format(name, '"'.join(stretches))


def _code_page() -> int:
    if sys.platform != "win32":
        return 437
    import ctypes

    return int(ctypes.windll.kernel32.GetConsoleOutputCP() or ctypes.windll.kernel32.GetOEMCP())


_SHELLS: dict[str, Callable[[Values], bytes]] = {
    **dict.fromkeys(("sh", "bash", "zsh", "dash", "ash", "ksh"), for_sh),
    "fish": for_fish,
    "cmd": for_cmd,
    **dict.fromkeys(("powershell", "pwsh"), for_powershell),
}


def speller(shell: str | None) -> Callable[[Values], bytes]:
    """Gives the function that spells settings for a shell: by default, for the one that has started nvccfix.

    Raises UsageError.
    """
    name = program_name(shell or _calling_shell())
    if name not in _SHELLS:
        raise UsageError(f"nvccfix cannot write for the shell {name}; --shell takes {', '.join(_SHELLS)}")
    return _SHELLS[name]


def _calling_shell() -> str:
    import shellingham

    with suppress(OSError, RuntimeError):
        return str(shellingham.detect_shell()[0])
    return "cmd" if WINDOWS else "sh"
