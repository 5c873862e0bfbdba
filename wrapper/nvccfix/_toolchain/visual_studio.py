"""Finds every MSVC toolset on a Windows machine."""

from __future__ import annotations

import os

from nvccfix._base.programs import list_folder, which
from nvccfix._toolchain.cache import HOUR, remember
from nvccfix._toolchain.msvc import Toolset, comparable, old_toolset, parse_cl


def installed_toolsets() -> list[Toolset]:
    """Lists the toolsets with an x64-hosted, x64-targeting compiler, newest first."""
    toolsets = []
    for vc in _vc_folders():
        toolsets += [Toolset(vc, version) for version in list_folder(os.path.join(vc, "Tools", "MSVC"))]
    toolsets.append(old_toolset(os.path.join(_program_files()[0], "Microsoft Visual Studio 14.0")))
    if tools := os.environ.get("VS140COMNTOOLS"):
        toolsets.append(old_toolset(os.path.normpath(os.path.join(tools, "..", ".."))))
    unique = {comparable(toolset.folder): toolset for toolset in toolsets if os.path.isfile(toolset.x64_cl)}
    return sorted(unique.values(), key=lambda toolset: toolset.sort_key, reverse=True)


def _program_files() -> tuple[str, str]:
    x86 = os.environ.get("PROGRAMFILES(X86)", r"C:\Program Files (x86)")
    return x86, os.environ.get("PROGRAMW6432") or os.environ.get("PROGRAMFILES", r"C:\Program Files")


def _vc_folders() -> list[str]:
    roots = _vswhere_roots() or _standard_roots()
    if prompt := os.environ.get("VSINSTALLDIR"):
        roots = [prompt.rstrip("\\"), *roots]
    on_path = parse_cl(which("cl") or "")
    return [*([on_path.toolset.vc] if on_path else []), *(os.path.join(root, "VC") for root in roots)]


def _standard_roots() -> list[str]:
    """Lists each `Microsoft Visual Studio\\RELEASE\\EDITION`, under both Program Files."""
    bases = [os.path.join(folder, "Microsoft Visual Studio") for folder in _program_files()]
    releases = [os.path.join(base, name) for base in bases for name in list_folder(base) if name.isdigit()]
    return [os.path.join(release, edition) for release in releases for edition in list_folder(release)]


def _vswhere_roots() -> list[str]:
    installer = os.path.join(_program_files()[0], "Microsoft Visual Studio", "Installer")
    vswhere = which(os.path.join(installer, "vswhere.exe")) or which("vswhere")
    if not vswhere:
        return []
    # The installer keeps a folder here for each instance, so a new Visual Studio ends the cached answer.
    instances = os.path.join(os.environ.get("PROGRAMDATA", ""), r"Microsoft\VisualStudio\Packages\_Instances")
    return remember(("vswhere -all", vswhere), (vswhere, instances), lambda: _ask(vswhere), lambda roots: 8 * HOUR)


def _ask(vswhere: str) -> list[str]:
    import json

    from nvccfix._toolchain.probe import probe

    # Without `-products *` vswhere leaves out Build Tools, and without `-all` an install that awaits a reboot.
    # `-latest` may name the one that CUDA rejects.
    reply = probe([vswhere, "-all", "-products", "*", "-prerelease", "-format", "json", "-utf8"], encoding="utf-8-sig")
    try:
        return [str(instance["installationPath"]) for instance in json.loads(reply.output if reply else "")]
    except (ValueError, TypeError, KeyError):
        return []
