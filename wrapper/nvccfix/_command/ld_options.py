"""What nvccfix needs to know of the options of GNU ld, gold and lld. A long name may have one dash or two."""

from __future__ import annotations

_TAKE_VALUE = """
a A b c e f F G h I l L m o R T u y Y z architecture assert audit auxiliary default-script defsym depaudit dT
dynamic-linker dynamic-list entry exclude-libs export-dynamic-symbol export-dynamic-symbol-list filter fini format
hash-style init just-symbols library library-path Map mllvm oformat plugin plugin-opt require-defined
retain-symbols-file rpath rpath-link script section-start soname sort-section Tbss Tdata trace-symbol Ttext
Ttext-segment undefined unresolved-symbols version-script wrap
"""
# These mean the same anywhere on the line. Any other might not, since ld also takes abbreviations.
_ORDER_FREE = """
allow-multiple-definition allow-shlib-undefined Bsymbolic Bsymbolic-functions build-id color-diagnostics
compress-debug-sections cref defsym disable-new-dtags dynamic-linker dynamic-list e E eh-frame-hdr enable-new-dtags
entry exclude-libs export-dynamic export-dynamic-symbol fatal-warnings fini gc-sections h hash-style icf init L M Map
no-allow-shlib-undefined no-gc-sections no-relax no-undefined no-undefined-version O0 O1 O2 O3 print-gc-sections relax
rpath rpath-link s S soname sort-common strip-all strip-debug u undefined unresolved-symbols v verbose version-script
warn-common wrap z
"""

_VALUE_NAMES = frozenset(_TAKE_VALUE.split())
_ORDER_FREE_NAMES = frozenset(_ORDER_FREE.split())


def _name(flag: str) -> str:
    return flag.lstrip("-").partition("=")[0] if flag.startswith("-") else ""


def takes_value(flag: str) -> bool:
    """Tells whether the next word is its value."""
    return "=" not in flag and _name(flag) in _VALUE_NAMES


def is_group_mark(flag: str) -> bool:
    return _name(flag) in ("(", ")", "start-group", "end-group")


def acts_on_objects(flag: str) -> bool:
    """Tells whether an option changes how the objects after it are read.

    Most position-dependent options act only on the libraries after them.
    """
    return _name(flag) in ("b", "bbinary", "start-lib") or _name(flag).startswith("form")


def depends_on_order(flags: list[str]) -> bool:
    """Tells whether it matters where these stand among the inputs. An input among them counts."""
    values = {position + 1 for position, flag in enumerate(flags) if takes_value(flag)}
    return not all(
        position in values or _name(flag) in _ORDER_FREE_NAMES or is_group_mark(flag) or flag.startswith(("-L", "-z"))
        for position, flag in enumerate(flags)
    )
