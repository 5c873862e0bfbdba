"""Has uv build against the installed PyTorch, and keep what it builds under conditions apart in its cache.

uv files a built wheel under the config settings and the extra build dependencies that it was built with. So a setting
of ours keeps wheels apart, and downloads stay shared. No backend sees that setting.
"""

import base64
import hashlib
import json
import os
from collections.abc import Collection, Iterable
from pathlib import Path

from nvccfix._base.files import cache_folder, digest, write_atomically
from nvccfix._base.programs import WINDOWS, numbers_in, which
from nvccfix._cures.startup.nvccfix_installing import channel
from nvccfix._cures.startup.nvccfix_installing.stand_in import TORCHS, write_stand_in
from nvccfix._providers.python import wheel_key
from nvccfix._toolchain.probe import probe
from nvccfix._toolchain.python import import_folders, installed_torch
from nvccfix._tools._installed import DistInfo, installed_in
from nvccfix._tools._installer import Installer
from nvccfix._tools._pyproject import Pyproject, accepts, read_toml, table, torch_to_build_with
from nvccfix._tools.tool import BuildCommand, Site

_SETTING = "nvccfix-built-for"
_STAND_INS = "torch-stand-ins"
# The first uv with extra-build-dependencies, and with config settings for one package.
_KNOWS_PACKAGES = (0, 8, 4)


def lending(python: str) -> dict[str, str]:
    return {channel.LENDERS: os.pathsep.join(import_folders(python))}


def steer(tool: Installer, site: Site, names: Collection[str], takes_constraints: bool) -> BuildCommand | None:
    """Gives the words and variables to add to a command of uv's, if any.

    `names` are all the packages that it may build, for a command that takes no build constraints.
    """
    build, conditions = site.build, site.conditions
    key = wheel_key(build, conditions)
    if not (key or conditions.fresh or installed_torch(tool.python)):
        return None
    words, variables, message = list[str](), tool.listen(site) | lending(tool.python), ""
    is_lent, installed = "torch" in conditions.visible, installed_in(import_folders(tool.python))
    fitting, pinned = _requiring_torch(tool, installed)
    if not tool.may_stand_in(build):
        fitting = set()
    elif not takes_constraints and not key:  # uv would build one again that it has no other reason to build
        fitting -= installed.keys()
    served = {*fitting, *conditions.fresh, *(names if is_lent else ())} - pinned - _arranged_by_project(tool) - {""}
    is_constrained = takes_constraints and not pinned and (is_lent or "" in fitting)
    if "torch" in installed and (served or is_constrained) and not tool.words.has("require-build-hashes"):
        stand_ins = _stand_ins(installed, [] if is_lent else import_folders(tool.python))
        if is_constrained:
            words += _constraints(tool, stand_ins, site.scratch)
            key = key or wheel_key(build, conditions, is_afresh=True)  # uv does not file a wheel under these
        elif _knows_packages(tool):
            variables |= _system_settings(dict.fromkeys(sorted(served), stand_ins), site)
        if fitting and not is_lent:
            message = f"build-isolation: a build that requires it gets the installed torch {installed['torch'].version}"
    words += [f"--config-settings={_SETTING}={key}"] if key else []
    afresh = f"{_SETTING}-afresh={wheel_key(build, conditions, is_afresh=True)}"
    if conditions.fresh and _knows_packages(tool):
        words += [f"--config-settings-package={name}:{afresh}" for name in conditions.fresh]
    elif conditions.fresh:
        words += [f"--config-settings={afresh}"]
    return BuildCommand(words, variables | ({channel.UV_SETTING: _SETTING} if key or conditions.fresh else {}), message)


def _requiring_torch(tool: Installer, installed: dict[str, DistInfo]) -> tuple[set[str], set[str]]:
    """Names the local projects whose build requires a PyTorch such as the installed one, and those that want another.

    The name is empty where only a build would tell it.
    """
    fitting, pinned, names = set[str](), set[str](), {each.folder: each.name for each in tool.listing.entries}
    for project in map(Pyproject, tool.sources if "torch" in installed else ()):
        if required := torch_to_build_with(project.content):
            is_met = accepts(required, installed["torch"].version)
            (fitting if is_met else pinned).add(names.get(project.folder) or project.name)
    return fitting, pinned


def _arranged_by_project(tool: Installer) -> set[str]:
    """Names the packages for whose build the project has arrangements of its own."""
    root = Pyproject(tool.folder or tool.base).root
    names = {*tool.words.values("no-build-isolation-package")}
    for settings in (root.uv, read_toml(os.path.join(root.folder, "uv.toml"))):
        extra = table(settings, "extra-build-dependencies")
        names |= {name for name, listed in extra.items() if "torch" in str(listed)}
        names |= {*settings.get("no-build-isolation-package", ())}
    return {name.lower().replace("_", "-") for name in names}


def _stand_ins(installed: dict[str, DistInfo], lenders: list[str]) -> list[str]:
    """Writes the stand-in wheels for the installed PyTorch, and gives their requirements.

    They are kept in a place that lasts, since their paths are part of what uv files a wheel under.
    """
    folder = os.path.join(cache_folder(), _STAND_INS, digest(lenders))
    os.makedirs(folder, exist_ok=True)
    return [write_stand_in(name, installed[name].version, lenders, folder) for name in TORCHS if name in installed]


def _constraints(tool: Installer, stand_ins: list[str], scratch: str) -> list[str]:
    (path := Path(scratch, "build-constraints.txt")).write_text("\n".join(stand_ins))
    # The option would hide the variable.
    users = [] if tool.words.has("build-constraint") else os.environ.get("UV_BUILD_CONSTRAINT", "").split()
    return [f"--build-constraint={each}" for each in (*users, path)]


def _system_settings(extra: dict[str, list[str]], site: Site) -> dict[str, str]:
    """Hands uv `extra-build-dependencies` in the system's uv.toml, the one file that hides none of the user's."""
    import tomlkit

    folder = Path(site.scratch, "settings")
    name = "SYSTEMDRIVE" if WINDOWS else "XDG_CONFIG_DIRS"
    before = site.environment.get(name)
    if WINDOWS:
        path, usual = folder / "ProgramData/uv/uv.toml", [f"{before}\\ProgramData"]
    else:
        path, usual = folder / "uv/uv.toml", [*(before or "/etc/xdg").split(":"), "/etc"]
    settings = next(filter(None, (read_toml(os.path.join(each, "uv", "uv.toml")) for each in usual if each)), {})
    settings["extra-build-dependencies"] = extra | table(settings, "extra-build-dependencies")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(tomlkit.dumps(settings), "utf-8")
    value = str(folder) if WINDOWS else f"{folder}:{before or '/etc/xdg'}"
    return {name: value, channel.RESTORED: json.dumps({name: before})}


def _knows_packages(tool: Installer) -> bool:
    program = tool.line.words[: tool.line.start]
    reply = probe([which(program[0]) or program[0], *program[1:], "--version"])
    return reply is not None and numbers_in(reply.output)[:3] >= _KNOWS_PACKAGES


def forget_our_settings(packages: Iterable[DistInfo]) -> None:
    """Takes our settings out of uv's record of how each package was built, or a plain `uv run` would build it again."""
    for path in (package.info / "uv_build.json" for package in packages):
        before = path.read_bytes() if path.is_file() else b""
        if _SETTING.encode() not in before and _STAND_INS.encode() not in before:
            continue
        record = json.loads(before)
        settings, extra = record.get("config_settings", {}), record.get("extra_build_requires", [])
        record["config_settings"] = {name: value for name, value in settings.items() if not name.startswith(_SETTING)}
        record["extra_build_requires"] = [each for each in extra if _STAND_INS not in str(each)]
        after = json.dumps({name: value for name, value in record.items() if value}, separators=(",", ":")).encode()
        write_atomically(str(path), after)
        if (files := path.with_name("RECORD")).is_file():
            write_atomically(str(files), files.read_bytes().replace(_as_recorded(before), _as_recorded(after)))


def _as_recorded(content: bytes) -> bytes:
    checksum = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=")
    return b"uv_build.json,sha256=%s,%d" % (checksum, len(content))
