"""The environment of an x64 developer prompt, captured once for each toolset."""

from __future__ import annotations

import os
import sys

from nvccfix._base.limits import SLOW_PROBE_SECONDS
from nvccfix._toolchain.cache import HOUR, remember
from nvccfix._toolchain.msvc import Toolset, comparable

_FOLDER_LISTS = ("PATH", "INCLUDE", "EXTERNAL_INCLUDE", "LIB", "LIBPATH")

# Microsoft warns against running vcvarsall over another prompt, and cmd.exe fails on a long PATH. It gets only these.
_SYSTEM_VARIABLES = (
    *("SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT", "OS", "TEMP", "TMP", "PROCESSOR_ARCHITECTURE"),
    *("PROGRAMFILES", "PROGRAMFILES(X86)", "PROGRAMW6432", "PROGRAMDATA", "COMMONPROGRAMFILES"),
    *("COMMONPROGRAMFILES(X86)", "USERPROFILE", "APPDATA", "LOCALAPPDATA"),
)

# Parts of the prompt that a compile does not need. Their errors are common, and leave the rest sound.
_OTHER_PARTS = {"team_explorer.bat", "typescript.bat", "roslyn.bat", "fsharp.bat", "html_help.bat", "testwindow.bat"}

_MARK = "nvccfix environment "

# Paths arrive in variables, so cmd.exe never parses them. Python prints the environment because `set` would
# print it in the console's code page.
_CODE = f"import os; print('{_MARK}' + ascii(dict(os.environ)))"
_DUMP = f'@"%NVCCFIX_PYTHON%" -IS -c "{_CODE}"\n'
_SCRIPT = _DUMP + '@call "%NVCCFIX_VCVARSALL%" {arguments}\n@if errorlevel 1 exit /b 1\n' + _DUMP


def x64_environment(toolset: Toolset) -> dict[str, str] | str:
    """Gives what vcvarsall.bat changes, or why it fails. A list of folders ends in `%NAME%`, for the user's own."""
    kits = os.path.join(os.environ.get("PROGRAMFILES(X86)", ""), "Windows Kits", "10", "Include")
    return remember(
        ("vcvarsall", comparable(toolset.folder)),
        (comparable(toolset.vcvarsall), comparable(toolset.x64_cl), kits),
        lambda: _capture(toolset),
        lambda answer: 60 if isinstance(answer, str) else 7 * 24 * HOUR,
    )


def _capture(toolset: Toolset) -> dict[str, str] | str:
    from ast import literal_eval

    from nvccfix._toolchain.probe import probe

    if not os.path.isfile(toolset.vcvarsall):
        return f"{toolset.vcvarsall} is missing"
    system = os.path.join(os.environ.get("SYSTEMROOT", r"C:\Windows"), "System32")
    environment = {name: os.environ[name] for name in _SYSTEM_VARIABLES if name in os.environ} | {
        "PATH": rf"{system};{system}\Wbem;{system}\WindowsPowerShell\v1.0",
        "VSCMD_SKIP_SENDTELEMETRY": "1",
        "NVCCFIX_PYTHON": sys.executable,
        "NVCCFIX_VCVARSALL": os.path.normpath(toolset.vcvarsall),
    }
    version = ".".join(map(str, toolset.sort_key))
    script = _SCRIPT.format(arguments="amd64" if toolset.is_old_layout else f"x64 -vcvars_ver={version}")
    words = [os.path.join(system, "cmd.exe"), "/d", "/c", r".\capture.bat"]
    reply = probe(words, files={"capture.bat": script}, environment=environment, seconds=SLOW_PROBE_SECONDS)
    if reply is None:
        return f"{toolset.vcvarsall} did not finish in {SLOW_PROBE_SECONDS} seconds"
    lines = [line.strip() for line in reply.output.splitlines() if line.strip()]
    dumps = [literal_eval(line.removeprefix(_MARK)) for line in lines if line.startswith(_MARK)]
    if len(dumps) < 2 or "INCLUDE" not in dumps[1] or _reports_error(lines):
        output = " | ".join(line for line in lines if not line.startswith(_MARK))
        return f"{toolset.vcvarsall} failed: {output[-1000:] or 'it printed nothing'}"
    return _changes(*dumps)


def _reports_error(lines: list[str]) -> bool:
    """Tells whether vcvars has printed an error that matters to the compiler.

    vcvarsall can print `[ERROR:SCRIPT] ...` and exit 0. VsDevCmd.bat then adds a line that sums up the others.
    """
    scripts = {line[7:].partition("]")[0].lower() for line in lines if line.startswith("[ERROR:")}
    return not (scripts - {"vsdevcmd.bat"} or scripts) <= _OTHER_PARTS


def _changes(before: dict[str, str], after: dict[str, str]) -> dict[str, str]:
    changes = {}
    for name, value in after.items():
        if name in _FOLDER_LISTS:
            old = {"", *before.get(name, "").split(";")}
            if folders := [folder for folder in value.split(";") if folder not in old]:
                changes[name] = ";".join([*folders, f"%{name}%"])
        elif value != before.get(name) and not name.startswith(("__VSCMD", "=")):
            changes[name] = value
    return changes
