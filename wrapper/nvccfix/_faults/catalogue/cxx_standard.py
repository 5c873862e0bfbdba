"""How a log shows what the rule `cxx-standard` repairs."""

from nvccfix._base.messages import RUN
from nvccfix._faults.facts import Facts
from nvccfix._faults.knowledge import is_among
from nvccfix._faults.signature import Evidence, Signature
from nvccfix._faults.symptoms import UNKNOWN_NAME

# The standard that brought each name.
_NAMES = {
    11: "nullptr constexpr",
    14: "std::*enable_if_t std::decay_t std::conditional_t std::remove_*_t std::make_unique std::*index_sequence* "
    "std::integer_sequence",
    17: "std::optional std::nullopt* std::variant std::string_view std::basic_string_view std::is_*_v std::void_t "
    "std::invoke_result* std::byte std::clamp std::apply std::any std::conjunction* std::disjunction* "
    "std::bool_constant std::filesystem std::scoped_lock std::shared_mutex std::in_place*",
    20: "std::strong_ordering std::span std::bit_cast std::remove_cvref* std::ranges std::numbers std::same_as concept "
    "requires consteval",
}
# The demands of the libraries for which the rule raises the standard, and those of any other.
_OF_LIBRARIES = (
    r"(thrust|cub|libcu\+\+|cccl) requires at least c\+\+\s?<standard>",
    r"c\+\+<standard> or later compatible compiler is required",
    r"you need c\+\+<standard> to compile",
)
_DEMANDS = (
    r"c\+\+ versions less than c\+\+<standard> are not supported",
    r"requires compiler and library support for the iso c\+\+ 20<standard>",
    r"error.*(?:requires|needs|only available (?:with|from)) (?:at least |a minimum of )?c\+\+\s?<standard>",
    r"error.*c\+\+<standard> (?:or \w+ |support |compiler )?(?:is )?required",
    r"error.*only (?:available|allowed) with '-std=c\+\+<standard>",
    r"error.*requires (?:at least|compiler flag) '/std:c\+\+<standard>",
    r"only supports c\+\+<standard> and newer",
    r"is only available from c\+\+<standard> onwards",
    r"error: .* (?:is|are) an? c\+\+<standard> (?:feature|extension)",
)


def _is_a_newer_name(evidence: Evidence) -> Facts | None:
    years = (year for year, names in _NAMES.items() if is_among(evidence.facts.symbol, names))
    year = next(years, 0)
    asked = [int(match.captured["standard"]) for match in evidence.log.page.find(r"std[=:](?:c|gnu)\+\+<standard>")]
    is_only_not_included = evidence.is_near("is defined in header") or (asked and min(asked) >= year)
    return _highest(evidence, year) if year and not is_only_not_included else None


def _highest(evidence: Evidence, year: int = 0) -> Facts:
    """Takes the latest standard that any header in the log demands, since a lower one would only fail again."""
    demands = evidence.log.page.find(*_OF_LIBRARIES, *_DEMANDS)
    years = [year, evidence.facts.standard or 0, *(int(match.captured["standard"]) for match in demands)]
    return evidence.given(standard=max(years, key=lambda each: each % 98))


def _raise_it(evidence: Evidence) -> str:
    year = evidence.facts.standard or 17
    if evidence.log.uses_cmake:
        return f"Set CMAKE_CXX_STANDARD and CMAKE_CUDA_STANDARD to {year} in CMakeLists.txt, and drop any older `-std`."
    place = "setup.py" if evidence.log.uses_torch else "the Makefile" if evidence.log.tool == "make" else "the build"
    flags = f"`-std=c++{year}` for nvcc and `/std:c++{year}` for cl" if evidence.log.windows else f"`-std=c++{year}`"
    return f"Use {flags} for every file, in place of any older standard in {place}."


_NEEDS = "The headers need C++{standard}, and the project asks for an older standard or the compiler is too old."

SIGNATURES = (
    Signature(
        "nvcc fatal   : Value 'gnu++17' is not defined for option 'std'",
        r"value '(gnu|c\+\+\d[a-z]).*for option 'std",
        meaning="nvcc knows a standard only as c++NN.",
        advice="Spell it as `-std=c++17`, with the year that the project wants.",
        repair=RUN,
    ),
    Signature(
        "nvcc fatal   : Value 'c++17' is not defined for option 'std'",
        (r"value 'c\+\+<standard>' is not defined for option 'std", r"language dialect 'cuda<standard>"),
        meaning="This nvcc, or this CMake, is older than C++{standard}, which the project needs.",
        advice="C++17 needs CUDA 11.0, C++20 needs 12.0 and C++23 needs 13.3. `nvccfix doctor` shows which nvcc runs.",
        when=lambda e: e.given(needed_cuda={14: (9, 0), 17: (11, 0), 20: (12, 0)}.get(e.facts.standard or 0, (13, 3))),
    ),
    Signature(
        "#error C++20 or later compatible compiler is required to use ATen.",
        _OF_LIBRARIES,
        meaning=_NEEDS,
        advice=_raise_it,
        repair=RUN,
        when=_highest,
    ),
    Signature(
        "intrusive_ptr.h:775:27: error: 'strong_ordering' in namespace 'std' does not name a type",
        UNKNOWN_NAME,
        meaning=_NEEDS,
        advice=_raise_it,
        repair=lambda e: RUN if e.log.uses_torch else "",
        when=_is_a_newer_name,
    ),
    Signature(
        '#error "C++ versions less than C++14 are not supported."',
        _DEMANDS,
        meaning=_NEEDS,
        advice=_raise_it,
        when=_highest,
    ),
)
