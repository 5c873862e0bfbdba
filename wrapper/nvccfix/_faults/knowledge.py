"""What is known of a header, a name or a library that a log says is missing."""

import re
from fnmatch import translate
from functools import cache, lru_cache
from pathlib import Path

from nvccfix._base.components import COMPONENTS, by_header, by_library, by_symbol, by_target
from nvccfix._base.spans import Span, span_of
from nvccfix._faults.facts import Facts
from nvccfix._faults.logged_build import LoggedBuild

_LIBRARY_FOLDERS = ("lib64", "lib", "lib/x64", "targets/*/lib")
# Projects' own CMake variables, such as TENSORRT_LIBRARY_INFER.
_VARIABLE = re.compile(r"(?i)(cudnn|nccl|tensorrt)_(?:lib|include|static|root)")


def is_among(name: str, patterns: str) -> bool:
    """Tells whether a name fits one of the patterns, which are divided by blanks and may hold `*`."""
    return bool(_any_of(patterns).match(name))


@cache
def _any_of(patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(map(translate, patterns.split())))


@lru_cache(4096)
def component_of(header: str, library: str, symbol: str) -> str:
    if header:
        component = by_header(header.rpartition("include/")[2])
    elif library == "CUDA":
        component = None  # CMake's package, which is the whole toolkit
    elif library:
        variable = _VARIABLE.match(library)
        name = variable[1] if variable else library.removeprefix("CUDA_")
        component = by_library(library) or by_target(library) or by_target(name)
    else:
        component = by_symbol(symbol) if symbol else None
    return component.name if component else ""


def title_of(facts: Facts) -> str:
    return COMPONENTS[facts.component].title


@lru_cache(4096)
def span(facts: Facts) -> Span:
    """Gives the releases that have the header, name or library."""
    component = COMPONENTS.get(facts.component)
    of_component = Span(component.since, component.until) if component else Span(None, None)
    return span_of(facts.header or facts.symbol) or of_component


def is_installed(facts: Facts, log: LoggedBuild) -> bool | None:
    """Tells whether the toolkit in use has the header or the library. None where only the log is at hand."""
    if not log.toolkit:
        return None
    if facts.header:
        return bool(log.toolkit.header(facts.header) or log.toolkit.header("cccl", facts.header))
    root, names = Path(log.toolkit.root or ""), COMPONENTS[facts.component].libraries[:1]
    endings = ("_static.a", "_static.lib") if "_static" in facts.library else (".so*", ".lib")
    files = [file for name in names for file in (f"lib{name}{endings[0]}", f"{name}{endings[1]}")]
    patterns = [f"{folder}/{file}" for folder in _LIBRARY_FOLDERS for file in files]
    return any(next(root.glob(pattern), None) for pattern in patterns)
