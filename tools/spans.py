"""Writes `_base/spans.txt` from the headers in NVIDIA's wheels: `python -m tools.spans`. It downloads about 700 MB."""

import re
import sys
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from textwrap import wrap

from tools.toolbox import CACHE, ROOT, once, pip

OUTPUT = ROOT / "wrapper/nvccfix/_base/spans.txt"
RELEASES = ("11.7", "11.8", *(f"12.{minor}" for minor in (0, 1, 2, 3, 4, 5, 6, 8, 9)), *(f"13.{n}" for n in range(6)))
_BEFORE_THE_METAPACKAGE = ["nvidia-cuda-runtime-cu11==11.7.*", "nvidia-cuda-nvcc-cu11==11.7.*"]
_WITH_HEADERS = re.compile(r"Requires-Dist: (nvidia-cuda-(?:runtime|cccl|crt|nvcc-cu1\d)(?:-cu1\d)?==[^;]+)")

_COMMENT_OR_STRING = re.compile(r'/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\\n])*"', re.DOTALL)
_PUBLIC_NAME = re.compile(
    r"\b(?:(?:cuda|cu)[A-Z]\w+|CU(?:DA)?_[A-Z0-9]\w+|CU[a-z]\w+|CUDART_\w+"
    r"|(?:__)?nv_(?:fp|bfloat)\w+|__[a-z]\w+(?=\s*\())"
)
_PRIVATE_NAME = re.compile(
    r"internal|_impl|_pt(?:sz|ds)$|_(?:enum|st|union|v\d+)$|^__(?:nv(?!_(?:fp|bf|cvt|atomic))|cuda|builtin|sync_|local$)"
)
_PRIVATE_HEADER = re.compile(r"(?:^|/)__|/details?/|^thrust/system/\w+/(?!execution_policy)|\.inl$|\.hpp$|\.py$")


# The namespaces whose members are listed, by the start of their headers' names.
_LIBRARIES = {"cuda/": "cuda", "cub/": "cub", "thrust/": "thrust", "cooperative_groups": "cooperative_groups"}
_DECLARED = re.compile(
    r"\b(?:class|struct|enum|using|concept|_CCCL_CONCEPT)\s+(?:[A-Z_]{4,}\s+)*([A-Za-z]\w+)\s*[:={]"
    r"|(?<!\breturn)(?<!\belse)(?<=[\w>&*])\s+([A-Za-z]\w+)\s*\((?=[^;(){}]*\w[&*\s]+\w+\s*[,)=]|\s*\)\s*(?:noexcept|\{))"
    r"|\bconstexpr bool (\w+_v)\b"
)


def download(release: str) -> Path:
    folder = CACHE / "spans" / release

    def fetch() -> None:
        requirements = _BEFORE_THE_METAPACKAGE
        if release != "11.7":
            pip("download", "--no-deps", "--dest", folder, f"cuda-toolkit=={release}.*")
            with zipfile.ZipFile(next(folder.glob("cuda_toolkit-*.whl"))) as wheel:
                metadata = wheel.read(next(name for name in wheel.namelist() if name.endswith("/METADATA")))
            requirements = sorted(set(_WITH_HEADERS.findall(metadata.decode())))
        pip("download", "--no-deps", "--dest", folder, *requirements)

    once(folder, release, fetch)
    return folder


def identifiers(header: str) -> Iterator[str]:
    code = _COMMENT_OR_STRING.sub(" ", header)
    yield from (name for name in _PUBLIC_NAME.findall(code) if not _PRIVATE_NAME.search(name))
    if properties := re.search(r"struct\s+__device_builtin__\s+cudaDeviceProp\s*\{(.*?)\};", code, re.DOTALL):
        members = re.findall(r"(\w+)(?:\[\d+\])?;", properties[1])
        yield from (f"cudaDeviceProp::{member}" for member in members if not member.startswith("reserved"))


def names_in(folder: Path) -> Iterator[tuple[str, str]]:
    """Yields each public name in a folder's wheels with its kind: `identifier`, or the component of a header."""
    for path in folder.glob("nvidia*.whl"):
        component = "cccl" if "cccl" in path.name else "cudart"
        with zipfile.ZipFile(path) as wheel:
            for member in wheel.namelist():
                header = member.partition("/include/")[2].removeprefix("cccl/")
                # Which wheel holds OpenCL's headers and the compiler's own has varied, unlike what a toolkit has.
                if not header or header.startswith("CL/") or ("nvcc" in path.name and not header.startswith("crt/")):
                    continue
                if not header.endswith("/") and not _PRIVATE_HEADER.search(header):
                    yield component, header
                if component == "cudart":
                    yield from (("identifier", name) for name in identifiers(wheel.read(member).decode("latin-1")))


def members_in(folder: Path) -> tuple[set[str], set[str]]:
    """Gives every word of each library's headers, and those of them that look declared for the public."""
    words, declared = set[str](), set[str]()
    for path in folder.glob("nvidia*.whl"):
        with zipfile.ZipFile(path) as wheel:
            for member in wheel.namelist():
                header = member.partition("/include/")[2].removeprefix("cccl/")
                if library := next((name for start, name in _LIBRARIES.items() if header.startswith(start)), ""):
                    code = _COMMENT_OR_STRING.sub(" ", wheel.read(member).decode("latin-1"))
                    words |= {f"{library}::{word}" for word in re.findall(r"\w+", code)}
                    if library == "cuda" or not re.search("/(details?|agent|dispatch|specializations|system)/", header):
                        names = (name for found in _DECLARED.findall(code) for name in found if name)
                        declared |= {f"{library}::{name}" for name in names if _is_public(name, library)}
    return words, declared


def _is_public(name: str, library: str) -> bool:
    return name[0] != "_" and not name.isupper() and name[0].isupper() == (library == "cub")


def later_members(folders: dict[str, Path]) -> Iterator[tuple[str, str]]:
    """Dates each member by the first release that has the word at all, so that a date is never too late."""
    found = {release: members_in(folder) for release, folder in folders.items() if any(folder.glob("*cccl*"))}
    for name in found[RELEASES[-1]][1]:  # one that has gone again is not missed for being too new
        if (first := next(release for release, (words, _) in found.items() if name in words)) != next(iter(found)):
            yield f"member {first} - ", name


def cub_versions(folders: dict[str, Path]) -> Iterator[tuple[str, str]]:
    releases = defaultdict(list)
    for release, folder in folders.items():
        for path in folder.glob("*cccl*.whl"):
            with zipfile.ZipFile(path) as wheel:
                header = wheel.read(next(name for name in wheel.namelist() if name.endswith("/cub/version.cuh")))
            releases[re.findall(r"define CUB_VERSION (\d+)", header.decode())[0]].append(release)
    return ((f"cub {each[0]} {each[-1]} ", f"CUB_VERSION={version}") for version, each in releases.items())


def table(names_by_release: dict[str, set[tuple[str, str]]], others: Iterable[tuple[str, str]]) -> str:
    """Makes the text of spans.txt from the names that each release has.

    Leaves out the identifiers that every release has, and those headers of Thrust and CUB.
    """
    seen: dict[tuple[str, str], list[str]] = defaultdict(list)
    releases_with: dict[str, list[str]] = defaultdict(list)
    for release, names in names_by_release.items():
        for kind in {kind for kind, _ in names}:
            releases_with[kind].append(release)
        for name in names:
            seen[name].append(release)
    groups = defaultdict(list)
    for (kind, word), releases in seen.items():
        first, last = ("-" if releases[end] == releases_with[kind][end] else releases[end] for end in (0, -1))
        if (first, last) != ("-", "-") or not (kind == "identifier" or word.startswith(("thrust/", "cub/"))):
            groups[f"{kind} {first} {last} "].append(word)
    for start, word in others:
        groups[start].append(word)
    lines = ["# Made by `python -m tools.spans`: kind, first release, last release, names. `-` is an open end."]
    for start, words in sorted(groups.items()):
        text = " ".join(sorted(words))
        lines += wrap(text, 240, initial_indent=start, subsequent_indent=start, break_on_hyphens=False)
    return "\n".join(lines) + "\n"


def main() -> None:
    folders = {release: download(release) for release in RELEASES}
    names = {release: set(names_in(folder)) for release, folder in folders.items()}
    OUTPUT.write_text(table(names, [*later_members(folders), *cub_versions(folders)]))
    print(f"Wrote {OUTPUT.relative_to(ROOT)}", file=sys.stderr)


if __name__ == "__main__":
    main()
