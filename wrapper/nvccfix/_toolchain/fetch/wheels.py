"""NVIDIA's wheels, fetched by pip or uv, which bring the user's index, proxy and certificates."""

import hashlib
import os
import re
import shutil
import sys
from collections.abc import Iterator, Sequence
from importlib.metadata import distributions
from importlib.util import find_spec
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name, parse_wheel_filename
from packaging.version import InvalidVersion, Version

from nvccfix._base.programs import WINDOWS, which
from nvccfix._base.releases import dotted
from nvccfix._toolchain.fetch.downloader import download
from nvccfix._toolchain.fetch.errors import NOT_OFFERED, WRONG_HASH, FetchError, Unavailable, Unreachable
from nvccfix._toolchain.fetch.order import Choice, Delivery, require_pinned_names
from nvccfix._toolchain.fetch.pins import PinnedPackage
from nvccfix._toolchain.fetch.unpack import BadArchive, unpack

_UV_INDEXES = ("UV_DEFAULT_INDEX", "UV_INDEX", "UV_INDEX_URL", "UV_EXTRA_INDEX_URL", "UV_CONFIG_FILE")
# They are about what the user's own projects require, not about where packages come from.
_PIP_OVERRIDES = {"PIP_REQUIRE_VIRTUALENV": "0", "PIP_REQUIRE_HASHES": "0"}
_WHEELS_ALONE = ("--no-deps", "--only-binary", ":all:")
_HASH = re.compile(r"\b[0-9a-f]{64}\b")


def deliver(choices: Sequence[Choice], workspace: str, title: str) -> Delivery:
    folder = os.path.join(workspace, "wheels")
    for choice in choices:
        require_pinned_names(choice.exact, (Requirement(each).name for each in choice.wheels))
        for requirements in _updates(choice, workspace, title) if choice.follows_toolkit else [choice.wheels]:
            if choice.exact and not _allows(requirements, choice.exact):
                continue
            pinned = [f"{package.name}=={package.version}" for package in choice.exact]
            if packages := _fetch_if_offered(pinned or requirements, choice.exact, folder, title):
                return Delivery(choice, folder, tuple(sorted(packages)))
    raise Unavailable(NOT_OFFERED)


def _updates(choice: Choice, workspace: str, title: str) -> Iterator[Sequence[str]]:
    """Yields the requirements of each update of the release, newest first: NVIDIA has withdrawn wheels of some.

    Installing the metapackage with its dependencies would bring again what the machine or the store has.
    """
    folder, wanted = os.path.join(workspace, "versions"), f"cuda-toolkit=={dotted(choice.cuda)}.*"
    while _fetch_if_offered([wanted], (), folder, title):
        (update,) = distributions(path=[folder])
        lines = {Requirement(line).name: line.partition(";")[0].strip() for line in update.requires or ()}
        if not lines.keys() >= set(choice.wheels):
            return
        yield [lines[name] for name in choice.wheels]
        wanted += f",<{update.version}"


def _allows(requirements: Sequence[str], pinned: Sequence[PinnedPackage]) -> bool:
    try:
        versions = {package.name: Version(package.version) for package in pinned}
    except InvalidVersion:
        return False
    return all(
        each.specifier.contains(versions[each.name], prereleases=False) for each in map(Requirement, requirements)
    )


def _fetch_if_offered(
    requirements: Sequence[str], pinned: Sequence[PinnedPackage], folder: str, title: str
) -> list[PinnedPackage]:
    """Downloads wheels with pip or uv, and unpacks them into `folder`. Empty if the index does not offer them."""
    shutil.rmtree(folder, ignore_errors=True)  # what an earlier choice left
    pip, uv = _pip(), which("uv")
    try:
        if uv and (not pip or _is_uv_configured()):
            return _fetch_with_uv(uv, requirements, pinned, folder, title)
        if pip:
            return _fetch_with_pip(pip, requirements, pinned, folder, title)
    except Unreachable:
        raise
    except Unavailable:
        return []
    raise Unreachable("neither pip nor uv is installed")


def _fetch_with_pip(
    pip: list[str], requirements: Sequence[str], pinned: Sequence[PinnedPackage], folder: str, title: str
) -> list[PinnedPackage]:
    files = Path(f"{folder}-files")
    # Only at this verbosity does pip tell an index that it cannot reach from one that lacks the package.
    options = ["-vv", "--no-input", "--disable-pip-version-check", "--progress-bar", "off", "--dest", str(files)]
    shutil.rmtree(files, ignore_errors=True)
    download([*pip, "download", *_WHEELS_ALONE, *options, *requirements], str(files.parent), title, _PIP_OVERRIDES)
    packages = []
    for wheel in files.glob("*.whl"):
        name, version, _, _ = parse_wheel_filename(wheel.name)
        packages.append(_checked(PinnedPackage(name, str(version), (_sha256(wheel),)), pinned))
        try:
            unpack(str(wheel), folder)
        except BadArchive as error:
            raise FetchError(str(error)) from None
        wheel.unlink()
    return packages


def _sha256(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()


def _fetch_with_uv(
    uv: str, requirements: Sequence[str], pinned: Sequence[PinnedPackage], folder: str, title: str
) -> list[PinnedPackage]:
    """Installs wheels into `folder` with uv, and gives their versions and hashes.

    uv keeps no file to hash, and checks an index's hashes only when they are in a requirements file.
    """
    workspace = Path(folder).parent

    def run(*words: str) -> None:
        download([uv, "pip", *words, *_WHEELS_ALONE, "--python", sys.executable], str(workspace), title, {})

    def compiled(name: str) -> str:
        (workspace / name).unlink(missing_ok=True)
        run("compile", "--generate-hashes", "wanted.in", "-o", name)
        return (workspace / name).read_text("utf-8")

    (workspace / "wanted.in").write_text("\n".join(requirements))
    listed = re.findall(r"(?m)^([\w.-]+)==(\S+)((?:[\s\\]+--hash=\S+)*)", compiled("wanted.txt"))
    for_this_platform = set(_HASH.findall(compiled("pylock.toml")))
    packages = []
    for name, version, text in listed:
        hashes = [each for each in _HASH.findall(text) if each in for_this_platform] or _HASH.findall(text)
        packages.append(_checked(PinnedPackage(canonicalize_name(name), version, tuple(hashes)), pinned))
    lines = (str(package).replace(" ", "==", 1).replace(" sha256", " --hash=sha256") for package in packages)
    (workspace / "wanted.txt").write_text("\n".join(lines))
    run("install", "--no-cache", "--target", folder, "-r", "wanted.txt")
    return packages


def _checked(package: PinnedPackage, pinned: Sequence[PinnedPackage]) -> PinnedPackage:
    """Keeps those of its hashes that the pin allows, and refuses it if that leaves none."""
    if not (allowed := next((each.hashes for each in pinned if each.name == package.name), ())):
        return package
    if not (hashes := tuple(each for each in package.hashes if each in allowed)):
        raise FetchError(WRONG_HASH)
    return package._replace(hashes=hashes)


def _pip() -> list[str]:
    """Finds the command that runs pip. Empty if there is none.

    An environment made by uv has no pip, but its Python usually carries the wheel that ensurepip installs.
    """
    if find_spec("pip"):
        return [sys.executable, "-m", "pip"]
    if (ensurepip := find_spec("ensurepip")) and ensurepip.origin:
        for wheel in Path(ensurepip.origin).parent.glob("_bundled/pip-*.whl"):
            return [sys.executable, str(wheel / "pip")]
    program = which("pip") or which("pip3")
    return [program] if program else []


def _is_uv_configured() -> bool:
    if WINDOWS:
        folders = [os.environ.get("APPDATA"), os.environ.get("PROGRAMDATA")]
    else:
        folders = [os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "/etc"]
    files = (os.path.join(folder, "uv", "uv.toml") for folder in folders if folder)
    return any(map(os.environ.get, _UV_INDEXES)) or any(map(os.path.isfile, files))
