"""The ways in which tools say that something is missing. What it is decides which fault that shows."""

_NOT_A_SOURCE = r"(?<!\.c)(?<!\.cc)(?<!\.cu)(?<!\.cpp)(?<!\.o)(?<!\.obj)(?<!\.d)(?<!\.ii)"
_IS_A_HEADER = r"(?:(?<=\.h)|(?<=\.hpp)|(?<=\.cuh))"

MISSING_HEADER = (
    rf"error: '<header>{_NOT_A_SOURCE}': no such",
    rf"fatal error: <header>{_IS_A_HEADER}(?:$|: (?!permission|too many|cannot|input))",
    rf"<header>{_IS_A_HEADER}': no such file",
    rf"error: '<header>{_NOT_A_SOURCE}' file not found",
    rf"c1083: [^'\n]*\s?[']\s?<header>{_NOT_A_SOURCE}'(?!: permission|: invalid)",
    rf"c1083: [^:\n]*: '<header>{_IS_A_HEADER}",
    rf"(?:cannot|could not|can't) open (?:source|include) file:? '<header>{_NOT_A_SOURCE}",  # EDG and NVRTC
    rf"(?:cannot|could not|couldn't|unable to|failed to) (?:find|locate) (?:header |the |any )?'<header>{_IS_A_HEADER}",
    rf"<header>{_IS_A_HEADER}' (?:was )?not found",
)

UNKNOWN_NAME = (
    r"identifier '<symbol>' is undef",
    r"'<symbol>' was not declared",
    r"'<symbol>' has not been declared",
    r"'<symbol>' undeclared",
    r"'<symbol>' does not name a type",
    r"'<symbol>' in namespace '(?P<scope>[\w:]+)' does not name a",
    r"'<symbol>' is not a member of '(?P<scope>[\w:]+)",
    r"(?:namespace|class|struct|enum) '(?P<scope>[\w:]+)' has no member (?:class |template )?'<symbol>",
    r"(?P<scope>\w+)' (?:\{aka[^}]*} )?has no member named '<symbol>",
    r"global scope has no '<symbol>",
    r"(?:undeclared identifier|unknown type name|no template named|implicit declaration of function) '<symbol>",
    r"no (?:member|type|template) named '<symbol>' in (?:namespace )?'(?P<scope>[\w:]+)",
    r"there are no arguments to '<symbol>",
    r"error: <symbol> is not a template",
    r"error c(?:2065|3861|2061|3646): [^'\n]*'<symbol>",
    r"c2039: '<symbol>': [^'\n]*'(?P<scope>[\w:]+)",
)

UNRESOLVED_SYMBOL = (
    r"undefined reference to '<symbol>",
    r"对'<symbol>[^'\n]*'未定义的引用",
    r"'<symbol>[^'\n]*' に対する定義されていない参照",
    r"(?:ld|lld|mold|link): error: undefined symbol: <symbol>",
    r"undefined reference to symbol '<symbol>",
    r"lnk20(?:01|19): [^'\n]*?(?<![\w?@])(?P<symbol>_*(?:imp_)?(?:cu|nv|nccl|npp)\w+)",
)

# At load time.
UNDEFINED_SYMBOL = (
    r"undefined symbol: '<symbol>",
    r"symbol <symbol>,? version \S+ not defined in file",
    r"symbol not found: _(?P<symbol>\w+)",
)

MISSING_LIBRARY = (
    r"(?:cannot find|unable to find library|library not found for) '-l:?<library>",
    r"-l<library> cannot be found",
    r"(?<![\w.+-])<library>, needed by \S+ not found",
    r"cannot find \S*/<library>(?:(?<=\.so)|(?<=\.a))",
    r"lnk1(?:181|104): [^'\n]*'[^'\n]*?(?<![\w.+-])<library>(?<=\.lib)",
    r"could not find native static library '<library>",
    r"(?:shared or static )?library '<library>' not found",  # Meson
    r"no rule to make target '\S*/<library>(?:(?<=\.so)|(?<=\.a))",
    r"/<library>(?:(?<=\.so)|(?<=\.a)|(?<=\.lib))', needed by~missing and no known rule",
    r"error: \S*/<library>(?:(?<=\.so)|(?<=\.a)): no such file",
)

# `library` is then the name of a package, a target or a variable.
MISSING_PACKAGE = (
    r"could not find cuda(?:toolkit)? \(missing: <library>",
    r"could not find <library> \(missing",
    r"(?:^|-- )could not find <library>(?:\.? ?$|\. hint|: found unsuitable)",
    r"unable to find the requested <library> libraries",
    r"(?<![\w.+-])<library> (?:headers|development files) (?:were |are )?not found",
    r"package configuration file provided by '<library>",
    r"^<library>(?: \(advanced\))? (?:linked by target|used as include directory)",
    r"^<library> \(advanced\)",
    r"(?<![\w-])(?P<library>\w+_(?:librar\w+|lib|include\w*))-notfound",
    r"could not find <library> using the following",
    r"links to(?: target)?:? '<library>' but the target was not found",
    r"link interface of target \S+ contains: <library> but the target",
    r"(?<![\w:])(?P<library>\w+::\w+)' but the target was not found",
    r"dependency '<library>' not found",  # Meson
    r"couldn't find requested cuda module '<library>",
    r"no package '<library>' found",  # pkg-config
    r"package '<library>', required by \S+ not found",
    r"package <library> was not found in the pkg-config",
    r"by not providing 'find(?P<library>\w+)\.cmake' in",
    r"could not find a configuration file for package '<library>",
    r"configure: error: (?:the )?<library> (?:library |headers? )?(?:is |was |were )?(?:not found|required|missing)",
    r"configure: error: (?:missing|cannot find|could not find) (?:the )?(?:required )?library '<library>",
    r"^error: <library> (?:requested but not found|not found using pkg-config)",  # FFmpeg
    r"^error: (?P<library>lib\w+) not found",
    r"not all dependencies are satisfied: <library>",
)

UNLOADABLE_LIBRARY = (
    r"(?<![\w.+-])<library>: cannot open shared object",
    r"error while loading shared libraries: <library>",
    r"(?:could not|unable to|failed to|cannot) (?:load|locate|find|open|dlopen)(?: \w+){0,3}:? "
    r"'(?:\S*[/\\]|[a-z]:[^'\n]*\\)?(?P<library>[\w+-]+\.(?:so[.\d]*(?<!\.)|dll))",
    r"(?<![\w.+-])(?P<library>[\w+-]+\.(?:so[.\d*\[\]-]*|dll))' (?:is |was )?(?:not found|missing)(?! \(try)",
    r"(?<![\w.+-])(?P<library>[\w+-]+\.so[.\d]*) => not found",
    r"could not find module '(?:[^'\n]*\\)?(?P<library>(?:cu|nv)[\w-]*\.dll)",
    r"(?:failure finding|dlopen error: |library is not found: |error loading) "
    r"'(?P<library>lib[\w+-]+\.so[.\d]*(?<!\.))",
    r"(?:找不到|cannot find|没有找到)\s?(?P<library>[\w+-]+\.dll)",
    r"library not loaded: '\S*?(?P<library>[\w+.-]+\.dylib)",
    r"unable to load (?:shared library|dll) '<library>",  # .NET
)

MISSING_MODULE = (r"no module named '<module>",)


def error_code(*codes: int) -> tuple[str, ...]:
    """Gives the wordings of CUDA's errors by their numbers, which the runtime and the driver share."""
    source = (
        r"(?<![\w/.-])(?:cuda|cuinit|cuda[a-z]+|cumodule[a-z]+|cuctx[a-z]+|cudevice[a-z]+|curesult|"
        r"driver)(?:\(\S{0,20}\))?"
    )
    link = (
        r"(?:[\s_:=(#\[-]{1,4}(?:api|runtime|driver|call|init\w*|fail\w*|with|returned|err|error|code|status|"
        r"result)){1,5}"
    )
    return tuple(rf"{source}{link}[\s:=(#\[]{{1,3}}{code}(?![\w.]\w|\w)" for code in codes)


def missing_program(names: str) -> tuple[str, ...]:
    """Gives the wordings of a program that is not found. `names` is an alternation."""
    program = rf"(?<![\w.+-])(?P<program>(?:{names})(?:\.exe)?)(?![\w+])"
    return (
        rf"{program}': (?:command )?not found",
        rf"{program}': no such file",
        rf"{program}' is not recognized",
        rf"command not found: {program}",
        rf"unknown command:? '{program}",
        rf"command '{program}' not found",
        rf"the program '{program}' is currently not installed",
        rf"no such file or directory: '[^'\n]*?{program}(?![/.\\-])",
        rf"permission denied: '{program}",  # an unreadable folder on PATH, and the program nowhere else
        rf"{program}' failed: (?:no such file|none|\[winerror 2])",
        rf"{program}', needed by~missing and no known rule",
        rf"running '[^'\n]*?{program}' '-~(?:no such file|cannot find the file)",
        rf"which: no {program} in",
        rf"createprocess\(null, [^\n]{{0,100}}?{program}",
        rf"exec: '{program}': executable file not found",
        rf"program(?:\(s\))? \[?'{program}']? not found",
    )
