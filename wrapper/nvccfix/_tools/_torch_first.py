"""Installs PyTorch ahead of the rest of a list, as that list gives it, so that the list's extensions can be built."""

import re
import tempfile
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Protocol

from nvccfix._base.messages import say
from nvccfix._cures.startup.nvccfix_installing.stand_in import TORCHS
from nvccfix._tools._installed import DistInfo
from nvccfix._tools._installer_words import InstallerWords
from nvccfix._tools._pyproject import accepts
from nvccfix._tools._requirements import Entry, Listing
from nvccfix._tools.tool import BuildCommand, Runner

# A list with hashes, or for --no-deps, has PyTorch's own dependencies on lines of their own.
_NEEDED_BY_TORCH = re.compile(
    r"nvidia-(cu|nccl|nvjitlink|nvshmem|nvtx).*|cuda-(bindings|pathfinder|toolkit)|(pytorch-)?triton|filelock|fsspec"
    r"|jinja2|markupsafe|mpmath|networkx|numpy|pillow|setuptools|sympy|typing-extensions|mkl|intel-openmp|tbb"
)
# As pip and uv name it in a dry run.
_CHOSEN = re.compile(r"(?m)(?:^Would install(?: \S+)* torch-|^ \+ torch==)(\d\S*)")


class InstallRequest(Protocol):
    """The part of an installer that this module uses."""

    words: InstallerWords

    @property
    def listing(self) -> Listing: ...

    @property
    def upgrades_dependencies(self) -> bool: ...

    def installed(self) -> dict[str, DistInfo]: ...

    def install_words(self, leaving_out: Iterable[str] = ()) -> list[str]: ...


def ready_made(entries: Sequence[Entry]) -> set[str]:
    """Names the packages that a list takes from an index or a wheel. torchvision and torchaudio bring PyTorch."""
    names = {entry.name for entry in entries}
    names |= {"torch"} if names.intersection(TORCHS) else set()
    return names - {entry.name for entry in entries if entry.is_source} - {""}


def with_companions(wanted: Collection[str]) -> set[str]:
    """Adds the packages that each fit only one PyTorch, and so have a say in which it is."""
    return {*wanted, *(TORCHS if "torch" in wanted else ())}


def upgrades(words: InstallerWords, names: Collection[str]) -> bool:
    return words.has("upgrade") or any(each.startswith(tuple(names)) for each in words.values("upgrade-package"))


def announcement(wanted: Collection[str], installed: Mapping[str, DistInfo]) -> str:
    present = ", ".join(f"{name} {installed[name].version}" for name in sorted(wanted) if name in installed)
    line = f"build-isolation: installing {' and '.join(sorted(wanted))} first, as your list gives it"
    return line + (f"; that may replace your {present}, even if the rest then fails" if present else "")


def install_first(tool: InstallRequest, wanted: Collection[str], scratch: str, run: Runner) -> bool:
    """Installs the `wanted` packages ahead of the rest of a list, and tells whether it has installed anything."""
    listing, names = tool.listing, with_companions(wanted)
    available = ready_made(listing.entries)
    entries = [entry for entry in listing.entries if entry.name in available]
    first, installed = [entry for entry in entries if entry.name in names], tool.installed()
    upgraded = [entry for entry in entries if tool.upgrades_dependencies or not entry.is_dependency]
    if _are_met(first, installed) and not (upgrades(tool.words, names) and set(first) & set(upgraded)):
        return False
    if tool.words.has("upgrade"):  # a dependency that is named in a command of its own would be upgraded too
        entries = [each for each in entries if each in (*first, *upgraded) or not _are_met([each], installed)]
    pins = []
    if "torch" in wanted:
        first += [entry for entry in entries if entry.name not in names and _NEEDED_BY_TORCH.fullmatch(entry.name)]
        pins = _pin_of_whole_list(tool, entries, scratch, run) if len(first) < len(entries) else []
    return run(
        BuildCommand(
            [*tool.install_words(), *words_for(listing, first, pins, scratch)],
            message=announcement(wanted, installed),
        )
    )


def _are_met(entries: Sequence[Entry], installed: Mapping[str, DistInfo]) -> bool:
    return all(
        entry.requirement and entry.name in installed and accepts([entry.requirement], installed[entry.name].version)
        for entry in entries
    )


def _pin_of_whole_list(tool: InstallRequest, entries: Sequence[Entry], scratch: str, run: Runner) -> list[str]:
    """Asks which PyTorch the list comes to, since a package such as xformers has a say."""
    is_pinned = any(entry.name == "torch" and "==" in str(entry.requirement).partition(";")[0] for entry in entries)
    if is_pinned or not tool.listing.follows:
        return []
    say("build-isolation: asking which PyTorch your list comes to")
    words = [*tool.install_words(["q", "quiet", "color"]), "--dry-run", *words_for(tool.listing, entries, [], scratch)]
    output = Path(scratch, "dry-run")
    has_answered = run(BuildCommand(words, {"NO_COLOR": "1"}, output=str(output)))
    chosen = _CHOSEN.search(output.read_text("utf-8", "replace")) if has_answered else None
    return [f"torch=={chosen[1]}"] if chosen else []


def words_for(listing: Listing, entries: Sequence[Entry], lines: Sequence[str], scratch: str) -> list[str]:
    """Asks for some entries of a list, and for more `lines`, with the options and sources that the list has."""
    folder = Path(tempfile.mkdtemp(dir=scratch))
    projects = dict.fromkeys(entry.project for entry in entries if entry.project and listing.is_uvs)
    text = [*listing.settings, *(each.line for each in entries if each.line and each.project not in projects), *lines]
    files = {folder / "requirements.txt": "\n".join(text)} if text else {}
    for number, project in enumerate(projects):
        import tomlkit

        requirements = [each.line for each in entries if each.project == project]
        files[folder / str(number) / "pyproject.toml"] = tomlkit.dumps(project.excerpt(requirements, f"part{number}"))
    for path, content in files.items():
        path.parent.mkdir(exist_ok=True)
        path.write_text(content + "\n", "utf-8" if content.isascii() else "utf-8-sig")  # or pip takes the locale's
    return [*(f"--requirement={path}" for path in files), *(word for entry in entries for word in entry.words)]
