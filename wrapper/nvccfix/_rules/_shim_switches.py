"""The macros that tell a cure's headers what a compile's own code holds, which a header cannot see ahead.

`NVCCFIX_OWN_name` makes a header leave that name to the project. Without any of them the headers still work, as they
must under cl.exe, whose commands nvccfix does not see.
"""

from __future__ import annotations

import operator
import re

from nvccfix._rules._own_code import branches_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from nvccfix._rules._own_code import OwnCode

_FETCH = r"tex(?:1Dfetch|(?:[123]D|Cubemap)(?:Layered)?(?:Lod|Grad)?)"
_INTRINSIC = r"float_as_u?int|u?int_as_float|float2u?int|u?int2float|u?mul24|saturate"
_SHUFFLE = r"__shfl(?:_up|_down|_xor)?"
_REFERENCE = re.compile(r"\btexture\s*<[^;{}()]{0,200}?>\s*([\w\s,]*)")
_COMPARISON = re.compile(r"__CUDA_ARCH__[\s)]*([<>]=?|[=!]=)[\s(]*(\d+)")
_COMPARE = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "==": operator.eq}
_MACRO = re.compile(r"(?m)^[ \t]*#[ \t]*(define|undef)[ \t]+(\w+)(.*)")
_INTEGER_TYPE = re.compile(r"\b(?:typedef\b[^;{}]{0,80}|using\s+)\bu?int(?:\d+|ptr|max)_t\s*[;=]")

# Macros that a library reads once, when the first of its headers is included.
_OF_STANDARD_LIBRARY = re.compile(r"_GLIBCXX_\w+|_LIBCPP_\w+|_FORTIFY_SOURCE|_TIME_BITS")
_OF_THRUST = re.compile(
    r"THRUST_(?:HOST|DEVICE)_SYSTEM|(?:THRUST|CUB)_(?:DEBUG|IGNORE|NS_|\w*WRAPPED_NAMESPACE|STDERR)\w*|CCCL_\w+"
    r"|__CUDA_NO_\w+|CUDA_NO_(?:HALF|BFLOAT16)"
)


def for_removed_cuda_api(code: OwnCode, architectures: Sequence[int]) -> Iterator[str]:
    """Yields the macros that fit removed-cuda-api's headers to a compile's own code.

    `architectures` are the values that `__CUDA_ARCH__` takes.
    """
    text = code.text
    own = set(re.findall(r"\b(cudaThread[A-Z]\w+)\s*\([^(){};]*\)\s*\{", text))
    own |= set(re.findall(rf"\b({_SHUFFLE})\s*\([^{{}};]{{0,300}}\{{[^}}]{{0,1000}}?\b\1_sync\b", text))
    own |= set(re.findall(rf"\b({_INTRINSIC})\b", text)) - set(re.findall(rf"\b({_INTRINSIC})\s*[(,)\n]", text))
    has_references = bool(_REFERENCE.search(text))
    # Beside real references, a fetch under a condition is the project's stand-in for another compiler.
    sure = "\n".join(piece for conditions, piece in code.branches if not conditions) if has_references else text
    own |= _declared(_FETCH, sure) | set(re.findall(rf"#\s*define\s+({_FETCH})\b", sure))
    if re.search(r"\b(?:class|struct|using|namespace)\s+texture(?:Reference)?\s*(?:final\s*)?[{:=]", sure) or (
        not has_references and re.search(r"\btexture\b", text) and not re.search(r"textureReference|cudaBindTex", text)
    ):
        own.add("texture")
    yield from (f"NVCCFIX_OWN_{name}" for name in sorted(own))
    if re.search(r"\bsurface\s*<\s*void\b", text) and not re.search(r"\b(?:class|struct)\s+surface\s*[{:;]", text):
        yield "NVCCFIX_USES_SURFACE"
    if re.search(r"\bcuModuleGetTexRef\s*\(", text):
        yield "NVCCFIX_USES_MODULE_TEXTURE"
    if has_references:
        yield from _for_references(code, architectures)
    types = "|".join(
        [
            r"texture\s*<[^;{}()]{0,200}?>",
            *re.findall(r"\btypedef\s+(?:struct\s+)?texture\s*<[^;]{0,200}>\s*(\w+)", text),
        ]
    )
    if re.search(rf"[(,]\s*(?:const\s+|struct\s+)*(?:{types})\s*\b\w+\s*[,)][^;{{}}]{{0,1000}}\{{", sure):
        yield "NVCCFIX_USES_TEXTURE_PARAMETER"


def has_texture_references(code: OwnCode) -> bool:
    return bool(_REFERENCE.search(code.text))


def _for_references(code: OwnCode, architectures: Sequence[int]) -> Iterator[str]:
    def names(text: str) -> set[str]:
        return {name for listed in _REFERENCE.findall(text) for name in re.findall(r"\w+", listed)}

    shared = re.compile(r"\bextern\s+(?:const\s+|struct\s+)*texture\b[^;]{0,1000};")
    if names("".join(shared.findall(code.text))) - names(shared.sub("", code.text)):
        yield "NVCCFIX_USES_EXTERN_TEXTURE"
    if len(architectures) > 1 and _tells_apart(code.text, architectures):
        yield "NVCCFIX_CODE_DEPENDS_ON_GPU"
        pieces = (piece for conditions, piece in code.branches if _tells_apart(conditions, architectures))
        read = re.compile(rf"\b{_FETCH}\s*\(|\(\s*(?:{'|'.join(sorted(names(code.text))) or _FETCH})\s*,")
        if any(map(read.search, pieces)):
            yield "NVCCFIX_FETCH_DEPENDS_ON_GPU"


def _tells_apart(text: str, architectures: Sequence[int]) -> bool:
    """Tells whether a use of `__CUDA_ARCH__` may give one of these architectures other code than another."""
    for sign, number in _COMPARISON.findall(text):
        if len({_COMPARE.get(sign, operator.ne)(each, int(number)) for each in architectures}) > 1:
            return True
    rest = re.sub(
        r"(?:ifn?def|defined)[\s(]*__CUDA_ARCH__|#\s*if\s*!?\s*__CUDA_ARCH__\s*\n", "", _COMPARISON.sub("", text)
    )
    return bool(re.search(r"\b__CUDA_ARCH__\b", rest))


def _declared(pattern: str, text: str) -> set[str]:
    """Lists the functions that have a type before their name. The name of a macro or a factor may pass for one."""
    if not re.search(pattern, text):  # far quicker than what follows
        return set()
    found = re.findall(rf"(#\s*define\s+)?(\b\w+)(?:\s*<[^<>;(]*>)?(\s+|\s*[&*]\s*)({pattern})\s*\(([^,)]*)", text)
    return {
        name
        for macro, word, gap, name, first in found
        if not macro and word not in ("return", "else", "do") and (gap.isspace() or re.search(r"\w[\s&*]+\w", first))
    }


def for_name_clash(code: OwnCode) -> Iterator[str]:
    if re.search(r"(?<![\w.>])(?<!\w::)lerp\s*\(", code.text) and not _declared("lerp", code.text):
        yield "NVCCFIX_USES_STANDARD_LERP"


def for_missing_include(code: OwnCode, is_cuda: bool) -> Iterator[str]:
    """Yields the macros that fit missing-include's forced header to a compile's own code.

    The forced header comes before the macros that configure a library. So they move to the command if they open the
    source, and otherwise that library's headers are held back. nvcc reads the standard library first in any case.
    """
    pattern, name = (_OF_THRUST, "THRUST") if is_cuda else (_OF_STANDARD_LIBRARY, "LIBRARY")
    opening = next(branches_of(code.sources[0]))[1] if len(code.sources) == 1 else ""
    opening = re.split(r"#\s*(?:include|undef)", opening)[0]
    simple = {macro: value.strip() for _, macro, value in _MACRO.findall(opening) if re.fullmatch(r"\s*\w*\s*", value)}
    settings = [macro for _, macro, _ in _MACRO.findall(code.text) if pattern.fullmatch(macro)]
    if len(set(settings)) == len(settings) and simple.keys() >= set(settings):
        yield from (f"{macro}={simple[macro]}" for macro in settings)
    else:
        yield f"NVCCFIX_OWN_{name}_SETTINGS"
    if not is_cuda and any(macro == "NDEBUG" for _, macro, _ in _MACRO.findall(code.text)):
        yield "NVCCFIX_OWN_NDEBUG"


def may_clash_with_forced_headers(code: OwnCode) -> bool:
    """Tells whether a file that compiles by itself may not with the standard headers before it."""
    has_reserved_macro = any(re.search(r"#\s*define\s+(?:_\w+_SOURCE|FLT_|DBL_|\w*INT\w*_M)", s) for s in code.sources)
    opens_std = not code.uses_pytorch and re.search(r"(?m)^using\s+namespace\s+std\b", code.text)
    return bool(has_reserved_macro or opens_std or _INTEGER_TYPE.search(code.text))


def headers_asked_about(code: OwnCode) -> set[str]:
    return set(re.findall(r'__has_include\s*\(\s*[<"]([^>"]+)', code.text))


def headers_included(code: OwnCode) -> set[str]:
    return set(re.findall(r'#\s*include\s*[<"]([^>"]+)', code.text))
