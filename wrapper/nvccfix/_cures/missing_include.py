"""Includes the headers that the standard library, CUDA or Thrust once included on the side.

Every file gets `uint32_t`, `FLT_MAX` and their kin. C++ files also get the standard header of the name that was
missing, and those of other names that the sources use without including them. Thrust's algorithms and iterators come
together, and add several seconds to each CUDA file that did not use Thrust. See [old code](old-code.md).
"""

import re
from pathlib import Path

from nvccfix._base.paths import headers_folder
from nvccfix._checks.problem import Problem
from nvccfix._cures._sources import parts_in_force, source_texts
from nvccfix._cures.cure import Build, Cure, Declined, Needs
from nvccfix._faults.catalogue.missing_include import header_of
from nvccfix._recipe.needs import Headers

_CURE = "missing-include"

_ALWAYS_INCLUDED = re.compile(
    r"u?int(_least|_fast)?(\d+|ptr|max)_t|size_t|ptrdiff_t|offsetof|NULL|CHAR_BIT|L?DBL_\w+|FLT_\w+"
    r"|U?(S?CHAR|SHRT|INT\d*|L?LONG|SIZE)_(MIN|MAX|C)|c(stdint|float|limits|stddef)"
)
_THRUST_HEADER_OF = {
    **{name: name for name in ("unique", "sort", "remove", "reduce", "count", "sequence", "tuple", "pair", "distance")},
    "device": "execution_policy",
    "seq": "execution_policy",
    "sort_by_key": "sort",
    "remove_if": "remove",
    "max_element": "extrema",
    "min_element": "extrema",
    "host_vector": "host_vector",
    **{f"make_{kind}_iterator": f"iterator/{kind}_iterator" for kind in ("zip", "counting", "transform", "constant")},
}


def standard_parts() -> set[str]:
    """Lists the headers that force.h includes on request."""
    text = Path(headers_folder(_CURE), "force.h").read_text("ascii")
    return {part.lower() for part in re.findall(r"NVCCFIX_PART_(\w+)", text)}


def _after(problem: Problem, build: Build) -> Needs:
    facts = problem.facts
    name = facts.symbol.rpartition("::")[2]
    header = "unistd" if facts.header == "unistd.h" else re.sub(r"^(\w+)\.h$", r"c\1", facts.header)
    if "thrust" in facts.symbol or header.startswith("thrust/"):
        return _headers(build, {"thrust"})
    if parts := {header_of(f"std::{name}").removesuffix(".h"), header} & standard_parts():
        return _headers(build, parts)
    if not (name or header) or _ALWAYS_INCLUDED.fullmatch(name) or _ALWAYS_INCLUDED.fullmatch(header):
        return _headers(build, set())
    line = f"`#include <{facts.header}>`" if header else f"the #include for {facts.symbol}"
    raise Declined(f"nvccfix has no header for {facts.symbol or header}; add {line} to the file")


def _headers(build: Build, needed: set[str]) -> Needs:
    parts = needed | parts_in_force(build, _CURE) | _foreseen(build)
    named = ["the integer types and limits", *(f"<{part}>" for part in sorted(parts - {"thrust"}))]
    if "thrust" in parts:
        named.append("Thrust's algorithms and iterators")
    why = f"including what the code takes for granted: {', '.join(named)}"
    return [Headers(_CURE, tuple(sorted(parts)), why=why)]


def _foreseen(build: Build) -> set[str]:
    """Lists the parts whose names a file uses without including their header."""
    standard, thrust, opens_std = set(), set(), False
    for text in source_texts(build):
        included = set(re.findall(r'#\s*include\s*[<"]([^>"]+)', text))
        standard |= set(map(header_of, set(re.findall(r"std::\w+", text)))) - included
        used = {_THRUST_HEADER_OF.get(name) for name in re.findall(r"thrust::(\w+)", text)}
        if any(header and f"thrust/{header}.h" not in included for header in used):
            thrust = {"thrust"}
        opens_std = opens_std or bool(re.search(r"using\s+namespace\s+std\b", text))
    # There, a header that nobody asked for could make the project's own `count` or `array` ambiguous.
    return thrust | (standard & ({"cstdint", "limits", "stdexcept"} if opens_std else standard_parts()))


CURE = Cure(_after, enabled=lambda build: _headers(build, set()))
