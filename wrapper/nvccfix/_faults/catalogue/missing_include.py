"""The code uses a name without including its header.

**Cause.** An older compiler, libstdc++ or Thrust happened to include that header for it.

**What to do.** Add the `#include` that the finding names.
"""

import re

from nvccfix._base.messages import RUN
from nvccfix._faults.facts import Facts
from nvccfix._faults.knowledge import is_among
from nvccfix._faults.signature import Evidence, Signature, Weight
from nvccfix._faults.symptoms import UNKNOWN_NAME

# These come from C, so they need no `std::`.
_OF_C = {
    "cstdint": "uint[0-9]*_t int[0-9]*_t *intptr_t *intmax_t *int_least*_t *int_fast*_t UINT[0-9]*_MAX INT[0-9]*_M?? "
    "SIZE_MAX",
    "cfloat": "FLT_M?? DBL_M?? FLT_EPSILON DBL_EPSILON",
    "climits": "INT_M?? UINT_MAX *LONG_M?? CHAR_BIT",
    "cstddef": "size_t ptrdiff_t offsetof max_align_t",
    "cstdio": "printf fprintf sprintf snprintf sscanf fopen fclose fflush puts stderr stdout FILE",
    "cstdlib": "malloc calloc realloc free exit abort getenv atoi atof strtol strtod rand srand EXIT_FAILURE",
    "cstring": "memcpy memset memmove memcmp strlen strcmp strncmp strcpy strncpy strerror",
    "cassert": "assert",
    "unistd.h": "read write close lseek getopt optarg optind sleep usleep getpid unlink access isatty",
}
_OF_STD = {
    "algorithm": "*sort nth_element find find_if* count count_if copy_if copy_n transform for_each all_of any_of "
    "none_of m*_element clamp remove_if replace reverse rotate shuffle unique generate *er_bound binary_search",
    "array": "array",
    "atomic": "atomic atomic_flag atomic_bool atomic_int",
    "chrono": "chrono chrono::*_clock",
    "cstddef": "byte",
    "functional": "function bind",
    "iostream": "cout cerr cin clog endl",
    "iterator": "back_inserter ?stream*_iterator",
    "limits": "numeric_limits",
    "memory": "unique_ptr shared_ptr weak_ptr make_unique make_shared",
    "mutex": "*mutex lock_guard unique_lock once_flag call_once",
    "numeric": "accumulate iota partial_sum inner_product",
    "optional": "optional nullopt",
    "sstream": "*stringstream",
    "stdexcept": "runtime_error logic_error invalid_argument out_of_range length_error domain_error overflow_error",
    "string": "string to_string stoi stof stod getline",
    "system_error": "system_error error_code",
    "thread": "thread this_thread this_thread::sleep_for",
    "tuple": "tuple make_tuple tie",
    "type_traits": "enable_if is_same conditional",
    "unordered_map": "unordered_map",
    "utility": "exchange as_const pair make_pair",
    "vector": "vector",
}
_OF_THRUST = {
    **{f"{name}.h": name for name in ("host_vector", "device_vector", "device_ptr", "distance", "transform_reduce")},
    **{f"{name}.h": f"{name} {name}_*" for name in ("unique", "remove", "reduce", "count", "sequence", "fill", "copy")},
    **{f"{name}.h": name for name in ("gather", "scatter", "transform", "for_each", "find", "partition", "replace")},
    **{f"iterator/{kind}_iterator.h": f"*{kind}_iterator" for kind in ("zip", "counting", "constant", "transform")},
    "execution_policy.h": "device host seq",
    "sort.h": "*sort*",
    "scan.h": "*clusive_scan*",
    "extrema.h": "m*_element max min",
    "binary_search.h": "*er_bound binary_search",
    "tuple.h": "tuple make_tuple get tie",
    "pair.h": "pair make_pair",
}


def header_of(symbol: str) -> str:
    """Names the header that declares a symbol. Empty for one that code is not known to take for granted."""
    scope, _, name = symbol.partition("::")
    name = name if scope in ("std", "thrust") else symbol
    tables = {"thrust": [_OF_THRUST], "std": [_OF_C, _OF_STD]}.get(scope, [_OF_C])
    header = next((header for table in tables for header, names in table.items() if is_among(name, names)), "")
    return f"thrust/{header}" if header and scope == "thrust" else header


def _with_its_header(evidence: Evidence) -> Facts | None:
    header = header_of(evidence.facts.symbol)
    if not header or (header == "unistd.h" and evidence.log.windows) or evidence.says(r"^/usr/include/string\.h"):
        return None
    return evidence.given(header=header)


SIGNATURES = (
    Signature(
        'k.cu(3): error: namespace "thrust" has no member "device"',
        UNKNOWN_NAME,
        meaning="The code uses names from <{header}>, which it does not include.",
        advice="Add `#include <{header}>` to the file.",
        repair=RUN,
        when=_with_its_header,
    ),
    Signature(
        "error: ‘std::deque’ has not been declared\n"
        "note: ‘std::deque’ is defined in header ‘<deque>’; did you forget to ‘#include <deque>’?",
        r"'<symbol>' is defined in header '.<header>.'; (did you forget|this is probably fixable)",
        meaning="The code uses names from <{header}>, which it does not include.",
        advice="Add `#include <{header}>` to the file.",
        when=lambda e: e.is_near(rf"error: .*{re.escape(e.facts.symbol.lower().rpartition('::')[2])}"),
        weight=Weight.CONSEQUENCE,
    ),
)
