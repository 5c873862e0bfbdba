"""How a log shows what the rule `host-compiler` repairs."""

import re

from nvccfix._base.messages import FETCH, RUN
from nvccfix._base.releases import RELEASES, dotted, gcc_package, newest_toolset, stl_floor
from nvccfix._faults.advice import install_package, setting
from nvccfix._faults.knowledge import is_among
from nvccfix._faults.signature import Evidence, Signature, Weight, given, run_if_nvcc
from nvccfix._faults.symptoms import MISSING_HEADER, MISSING_LIBRARY, missing_program
from nvccfix._toolchain.msvc import describe_toolset

_X64 = "Build from the x64 Native Tools Command Prompt."
_BUILD_TOOLS = "Install Visual Studio's Build Tools with the workload 'Desktop development with C++'."
_OF_THE_C_LIBRARY = (
    "corecrt.h crtdefs.h vcruntime.h basetsd.h io.h windows.h winsock2.h stddef.h stdio.h stdlib.h assert.h limits.h "
    "math.h string.h features.h cstddef cstdint cstdlib cstdio cmath cassert iostream string vector algorithm new "
    "type_traits utility array atomic memory bits/c++config.h bits/libc-header-start.h"
)
_READS_VARIABLES = (11, 5)  # the first nvcc to read NVCC_APPEND_FLAGS
_OF_NEWER_LIBRARIES = "filesystem optional variant string_view charconv any span concepts compare bit version ranges"


def _newest_gcc(evidence: Evidence) -> str:
    cuda, release = evidence.facts.cuda, RELEASES.get(evidence.facts.cuda or (0, 0))
    limit = re.search(r"later than (\d+)", evidence.nearby)
    gcc = limit[1] if limit else str(release.newest_gcc) if release else "N"
    which = f"g++-{gcc} or older (`apt install g++-{gcc}`)" if limit else gcc_package(cuda)
    return f"This toolkit works with {which}. {_name_it(evidence, gcc)}"


def _name_it(evidence: Evidence, gcc: str) -> str:
    if evidence.says("required version by cuda") or (evidence.log.uses_torch and not evidence.log.uses_cmake):
        return f"Name it with `export CC=gcc-{gcc} CXX=g++-{gcc}`."
    if evidence.log.uses_cmake:
        return f"Name it, and use a fresh build folder: {setting(evidence, 'CUDAHOSTCXX', f'g++-{gcc}')}."
    if (evidence.facts.cuda or _READS_VARIABLES) < _READS_VARIABLES:
        return f"Give nvcc `-ccbin g++-{gcc}`."
    # Of two -ccbin, nvcc takes the last, so this one wins over the build's own.
    return f"Name it with `export NVCC_APPEND_FLAGS='-ccbin g++-{gcc}'`."


def _is_not_the_codes_fault(evidence: Evidence) -> bool:
    """Tells a header that nvcc cannot parse from one that the project's code misuses, or has derailed."""
    if evidence.says("static assert(?!.*library usage)|calling a|no instance|incomplete type|no operator|no suitable"):
        return False
    if evidence.says("pybind11") and evidence.log.has(r"incomplete type 'pyframeobject"):  # what follows from that
        return False
    page = evidence.log.page
    own_lines = page.around(evidence.place, 0, 12).partition("\n")[2].partition(": error")[0]
    if "detected during" in own_lines and evidence.says(r"c\+\+/|msvc"):
        return False
    first = min((match.first for match in page.find(r"\(\d+\): error", r":\d+: error: ")), default=evidence.place)
    return first >= evidence.place or bool(re.search(r"include[/\\]|c\+\+/", page.plain[first]))


def _newest_clang(evidence: Evidence) -> str:
    release = RELEASES.get(evidence.facts.cuda or (0, 0))
    return f"Give `-ccbin` a g++, or {f'clang {release.newest_clang} or older' if release else 'an older clang'}."


def _fitting_toolset(evidence: Evidence) -> str:
    cuda, msc_ver, pairs = evidence.facts.cuda, evidence.log.msc_ver, []
    release = RELEASES.get(cuda or (0, 0))
    if cuda and release and release.msvc and (toolset := newest_toolset(cuda, release.msvc)):
        pairs.append(f"CUDA {dotted(cuda)} works with {describe_toolset(toolset)} or older.")
    if msc_ver:
        fits = [v for v, each in RELEASES.items() if each.msvc and msc_ver <= each.msvc[1] and v >= stl_floor(msc_ver)]
        pairs += [f"{describe_toolset(msc_ver)} needs CUDA {dotted(first)} or later." for first in fits[:1]]
    return " ".join([*pairs, "Add an older toolset in the Visual Studio Installer, or install a newer CUDA."])


def _install_one(evidence: Evidence) -> str:
    return install_package(evidence, "g++", f"{_BUILD_TOOLS} {_X64}")


SIGNATURES = (
    Signature(
        "#error -- unsupported GNU version! gcc versions later than 12 are not supported!",
        (r"unsupported gnu version", r"gcc versions later than \d+ are not supp"),
        meaning="The default gcc is newer than this toolkit allows.",
        advice=_newest_gcc,
        repair=RUN,
    ),
    Signature(
        "error: -- unsupported clang version! clang version must be less than 16 and greater than 3.2 .",
        (r"unsupported clang version", r"version \S+ of the host compiler \S+ (\S+ )?is not supported"),
        meaning="This clang is newer than the toolkit allows.",
        advice=_newest_clang,
        repair=RUN,
    ),
    Signature(
        "RuntimeError: The current installed version of g++ (13.2.0) is greater than the maximum required version by "
        "CUDA 11.8.",
        r"than the (?:maximum|minimum) required version by cuda(?: <cuda>)?",
        meaning="PyTorch refuses this C++ compiler for the toolkit, and stops before nvcc runs.",
        advice=_newest_gcc,
        repair=FETCH,
    ),
    Signature(
        "std_function.h:435:145: error: parameter packs not expanded with ‘...’:",
        (r"std_function\.h.*parameter packs not expanded", r"error: parameter packs not expanded with '\.\.\.':"),
        meaning="CUDA 11.5 and older cannot parse the headers of gcc 11.2 and later, which pass the version gate.",
        advice="Install g++-10 and give it to `-ccbin`, or use CUDA 11.6 or later.",
        repair="nvccfix run --ccbin g++-10 -- BUILD COMMAND",
    ),
    Signature(
        "gcc: fatal error: cannot execute 'cc1plus': execvp: No such file or directory",
        r"(execute|exec) 'cc1plus",
        meaning="The gcc in use has no C++ front end.",
        advice="Install the g++ package of the same version as that gcc.",
        repair=run_if_nvcc,
    ),
    Signature(
        "nvcc fatal   : Failed to preprocess host compiler properties.",
        (r"failed to preprocess host compiler", r"no supported gcc/g\+\+ host compiler"),
        meaning="nvcc's host compiler is missing or does not run.",
        advice=lambda e: _install_one(e) if e.log.windows else _newest_gcc(e),
        repair=RUN,
    ),
    Signature(
        "Could not find the compiler specified in the variable CMAKE_CUDA_HOST_COMPILER:",
        r"(^|variable )(cmake_cuda_host_compiler|cudahostcxx):$",  # CMake may wrap the line before the name
        meaning="The host compiler that CMake was told to use is missing.",
        advice=_newest_gcc,
        repair=RUN,
    ),
    Signature(
        "fatal error C1189: #error:  -- unsupported Microsoft Visual Studio version!",
        (r"unsupported microsoft visual", r"supported version of microsoft visual"),
        meaning="This MSVC toolset is outside the toolkit's range. An update of Visual Studio 2022 is enough for that.",
        advice=_fitting_toolset,
        repair=RUN,
    ),
    Signature(
        "error STL1002: Unexpected compiler version, expected CUDA 12.4 or newer.",
        (r"stl1002", r"unexpected compiler version, expected cuda"),
        meaning="Microsoft's C++ library in this toolset refuses a CUDA this old.",
        advice=_fitting_toolset,
        repair=RUN,
    ),
    Signature(
        "nvcc fatal   : Could not set up the environment for Microsoft Visual Studio using '.../vcvars64.bat'",
        (r"could not set up the environment for", r"could not be found for installation"),
        meaning="nvcc ran vcvars64.bat, which failed or is missing. nvcc hides what it printed.",
        advice=_X64,
        repair=RUN,
    ),
    Signature(
        "nvcc fatal   : Cannot find compiler 'cl.exe' in PATH",
        (
            r"cannot find compiler 'cl",
            r"compiler 'cl(\.exe)?' in path different",
            r"(?<![\w.-])cl(\.exe)?' is not recognized",
            r"\['where', 'cl'\]",
            r"command 'cl(\.exe)?' failed: (no such|none|\[winerror)",
            r"vc environment is activated but distutils_use_sdk",
        ),
        meaning="cl.exe is not on PATH, or the build and the prompt disagree on which to use.",
        advice=_X64,
        repair=RUN,
    ),
    Signature(
        "UserWarning: Error checking compiler version for cl: [WinError 2] The system cannot find the file specified",
        r"error checking compiler version for cl: \[winerror 2",
        meaning="cl.exe is not on PATH.",
        advice=_X64,
        repair=RUN,
        weight=Weight.PROBE,
    ),
    Signature(
        "WARNING: Failed to find MSVC.",
        r"warning: failed to find (msvc|windows sdk)",
        meaning="Triton compiles as it runs, and finds no C compiler or no Windows SDK.",
        advice=_BUILD_TOOLS,
        weight=Weight.PROBE,
    ),
    Signature(
        "nvcc fatal   : Host compiler targets unsupported OS.",
        r"host compiler targets unsupported os",
        meaning="This cl.exe lies outside a complete Visual Studio folder, or vcvarsall.bat is missing there.",
        advice="Repair Visual Studio in its installer.",
        repair="nvccfix run --ccbin PATH -- BUILD COMMAND",
    ),
    Signature(
        "error: asm operand type size(8) does not match type/size implied by constraint 'r'",
        (
            r"asm operand type size\(8\)",
            r"allocation function must be of type 'size_t",
            r"invalid redeclaration of type name 'size_t",
            r"32 bit compilation is only supported for",
        ),
        meaning="The cl.exe in use builds 32-bit code, as it does in the default Developer Command Prompt.",
        advice=_X64,
        repair=RUN,
    ),
    Signature(
        "fatal error C1002: compiler is out of heap space in pass 2",
        r"\bc1002: ",
        meaning="The 32-bit-hosted compiler ran out of address space. /DEBUG:FASTLINK does not help.",
        advice=f"Use the x64-hosted compiler. {_X64}",
        repair=RUN,
    ),
    Signature(
        "fatal error LNK1112: module machine type 'x64' conflicts with target machine type 'x86'",
        r"lnk1112",
        meaning="CUDA builds only 64-bit code, but the rest of the project is 32-bit.",
        advice=f"Delete the build folder. {_X64}",
        weight=Weight.CONSEQUENCE,
    ),
    Signature(
        "error: Microsoft Visual C++ 14.0 or greater is required.",
        (
            r"microsoft visual c\+\+ [\d.]+ (or greater )?is required",
            r"unable to find vcvarsall",
            r"could not find msvc",
            r"could not find any instance of visual studio",
            r"could not locate a supported microsoft visual",
            r"unable to find a compatible visual studio",
            r"linker 'link\.exe' not found",
            r"msb80(20|36): (?!.*cuda)",
            r"failed to find c compiler",
            r"no cmake_c(xx)?_compiler could be found",
            r"cmake_c(xx)?_compiler not set, after enablelanguage",
            r"the cmake_c(xx)?_compiler: ",
            r"could not find (the )?compiler (set|specified) in (the )?environment variable c(c|xx)\b",
            r"unknown compiler\(s\): \[\['(c\+\+|cc|icl|cl)'",
            r"no working c\+\+ compiler found",
            r"\['which', '(\S*-)?[cg]\+\+'\]' returned non-zero",
            r"compiler: cl is not found",
            r"(cannot|could not|unable to|failed to) find (a |any )?(working |suitable )?c\+\+ compiler",
            r"error: (cannot|could not|unable to|failed to) find (msvc|visual studio)\b",
            r"could not find compiler '(gcc|g\+\+|c\+\+|cc|clang)",  # ccache
            r"^cl(\.exe)? /[^\n]*\ncreateprocess failed",
        ),
        meaning="The build finds no C++ compiler.",
        advice=_install_one,
    ),
    Signature(
        "make: g++: Command not found",
        missing_program(r"(?:x86_64-[\w-]+-)?(?:gcc|g\+\+|c\+\+|cc|clang\+\+|clang)(?:-[\d.]+)?"),
        meaning="The compiler {program} is not installed, or not on PATH.",
        advice=_install_one,
        weight=Weight.PROBE,
    ),
    Signature(
        "fatal error C1083: Cannot open include file: 'corecrt.h': No such file or directory",
        MISSING_HEADER,
        meaning="The compiler cannot find its own {header}: its install is partial, or its environment is not set up.",
        advice=lambda e: install_package(e, "build-essential", f"Add a Windows SDK to Visual Studio. {_X64}"),
        when=lambda e: is_among(e.facts.header, _OF_THE_C_LIBRARY),
    ),
    Signature(
        "LINK : fatal error LNK1104: cannot open file 'kernel32.lib'",
        (*MISSING_LIBRARY, r"lnk1158: [^\n]*?(?P<library>rc\.exe)"),
        meaning="The linker cannot find {library}, which comes with the C++ compiler or the Windows SDK.",
        advice=lambda e: install_package(e, "g++", f"Add a Windows SDK to Visual Studio. {_X64}"),
        when=lambda e: is_among(e.facts.library.lower(), "stdc++* kernel32.lib libcmt* msvcrt* *ucrt* msvcprt* rc.exe"),
    ),
    Signature(
        "blake2s.c:330:9: error: size of array element is not a multiple of its alignment",
        r"error: size of array element is not a multiple of its alignment",
        meaning="The code makes an array of a type that is smaller than its alignment, which gcc refuses from 11 on.",
        advice="Build with gcc 10, or move the type's `aligned` attribute to just after `struct`.",
        repair=FETCH,
        when=given(program="gcc-10"),
    ),
    Signature(
        "fatal error: filesystem: No such file or directory",
        MISSING_HEADER,
        meaning="The C++ compiler is too old to have <{header}>.",
        advice="Install a newer compiler that the toolkit accepts; `nvccfix doctor` lists them.",
        when=lambda e: is_among(e.facts.header, _OF_NEWER_LIBRARIES),
    ),
    Signature(
        '#error "You\'re trying to build PyTorch with a too old version of GCC. We need GCC 9 or later."',
        (
            r"error.*\b(gcc|g\+\+|clang|msvc) (version )?([\d.]+ )?(is )?(not |un)supported",
            r"too old version of (gcc|clang|msvc)",
            r"unrecognized command.line option '-std=(c|gnu)\+\+",
            r"-std=c\+\+\d\d flag is not supported with the configured host compiler",
            r"(error|requires|need).*\b(gcc|g\+\+|msvc) (version )?(>=\s?)?[\d.]+\+? (or (later|newer|higher|above))",
            r"error.*\b(gcc|g\+\+) (version )?(must be|is too old|>=)",
            r"your compiler \S+ [\d.]* ?may be abi-incompatible",
            r"stl1001",
            r"cannot find a supported cl version",
            r"is no longer supported as a host compiler",
            r"error.*\b(gcc|g\+\+|msvc|clang|compiler) (version )?(is )?too old",
            r"error: bad value \(?'[\w-]+'\)? for '-m(arch|tune)=",
            r"unrecognized command.line option '-(fcoroutines|fconcepts|mavx512\w+|mavxvnni|mamx-\w+)",
            r"error.*libc\+\+ is not supported",
        ),
        meaning="The C++ compiler is too old for this project, or is not one that it supports.",
        advice="Install a newer compiler that the toolkit accepts; `nvccfix doctor` lists them.",
        weight=Weight.HINT,
    ),
    Signature(
        '/usr/include/stdlib.h(141): error: identifier "_Float32" is undefined',
        (
            r"identifier '(_float\d+x?|__float128|__builtin_(ia32_|is_|addressof|dynamic_)\w*|__is_\w+)' is undefined",
            r"(?<![\w-])(c\+\+|lib/gcc/[\w-]+)/v?\d[\d.-]*/[\w/.]+\(\d+\): error(?! #\d+-d)",
            r"/usr/include/(\w+-linux-gnu/)?(bits/floatn[\w-]*|bits/math-vector|stdio|stdlib|wchar)\.h\(\d+\): error",
            r"msvc[/\\]+14[\d.]+[/\\]+include[/\\]+[\w.]+\(\d+\): error: (?!static assert|no instance|no operator)",
            r"bits/(basic_string\.tcc|shared_ptr_base\.h):[\d:]+ error: (cannot call member|.__raw)",
            r"pybind11/cast\.h:[\d:]+ error: expected (template-name|identifier|primary)",
            r"pybind11/detail/\.\./cast\.h:[\d:]+ error: expected",
            r"aten/core/(boxing/impl/boxing|list_inl)\.h:[\d:]+ error: (expected primary|need 'typename)",
            r"error in c\+\+ standard library usage",
            r"/usr/include/string\.h:[\d:]+ error: 'memcpy' was not",
            r"include[/\\]+(torch|pybind11|c10|aten)[/\\]\S+\(\d+\): error: (a member with an in-class init|"
            r"expected a '\(|too few arguments for template)",
            r"member '\S+' may not be initialized",
            r"compiled_autograd\.h\(\d+\): error c2872",
            r"error: use of built-in trait",
            r"std_abs\.h\(\d+\): error",
            r"template argument \d is invalid~/include/c\+\+/[\d.]+/tuple",
            r"/c\+\+/[\d.]+/tuple:[\d:]+ error: (mismatched argument pack|wrong number of template|body of constexpr)",
        ),
        meaning="nvcc cannot parse headers that come with, or suit, this host compiler. It is most likely too new.",
        advice=lambda e: _fitting_toolset(e) if e.log.windows else _newest_gcc(e),
        when=_is_not_the_codes_fault,
        is_guess=True,
    ),
    Signature(
        'k.cu(9): error : calling a __host__ function("__floorf") from a __global__ function("k") is not allowed',
        (
            r"calling a __host__ function\('__(floor|ceil|round|trunc|copysign)f?'\)",
            r"'__(floor|ceil|round|trunc|copysign)f?' is undefined in device",
        ),
        meaning="This MSVC's <cmath> uses built-in functions that an older CUDA does not have on the device.",
        advice=_fitting_toolset,
    ),
    Signature(
        "torch/include/c10/util/Optional.h(283): error C2556: overloaded function differs only by return type\n"
        "error: command 'C:/Program Files (x86)/Microsoft Visual Studio 14.0/VC/BIN/cl.exe' failed with exit status 2",
        r"include[/\\]+(torch|pybind11|c10|aten)[/\\]\S+\(\d+\): error c2",
        meaning="PyTorch's own headers do not compile with this Visual Studio, which is 2015 or older.",
        advice=f"{_BUILD_TOOLS} {_X64}",
        when=lambda e: e.log.has(r"visual studio 1[0-4]\.0[/\\]+vc[/\\]+bin"),
        is_guess=True,
    ),
    Signature(
        'The C++ compiler\n\n    "/usr/bin/c++"\n\n  is not able to compile a simple test program.',
        (
            r"the c(\+\+|xx)? compiler~is not able to compile a simple test",
            r"the c(xx)? compiler identification is unk",
            r"compiler cannot create executables",
        ),
        meaning="The C or C++ compiler cannot build even an empty program.",
        advice=_install_one,
        weight=Weight.CONSEQUENCE,
    ),
)
