r"""Gives nvcc a host compiler that works.

**Symptom.** `unsupported GNU version`, `unsupported Microsoft Visual Studio version`, `Cannot find compiler 'cl.exe' in
PATH`, `Could not set up the environment for Microsoft Visual Studio`, or odd errors about `size_t` and `asm` operands.

**Cause.** The compiler is missing, is past the toolkit's version gate, or is a 32-bit cl.exe.

    nvcc -ccbin C:\VS\VC\Tools\MSVC\14.39.33519\bin\HostX86\x64\cl.exe -c k.cu
    nvcc -ccbin C:\VS\VC\Tools\MSVC\14.39.33519\bin\Hostx64\x64\cl.exe -c k.cu

`--ccbin` always wins. Otherwise, on Linux it takes the newest installed gcc or clang that passes a test compile. On
Windows it keeps your toolset if that passes NVIDIA's gate and the STL's, and otherwise takes the newest that does; it
runs the x64-hosted compiler, supplies its environment and adds `--use-local-env`. With no such compiler it names what
to install, or lifts the gates under `--allow-unsupported`.

**Holds back** for a cross compiler, an MPI wrapper, ARM64, clang-cl and a wrapper named cl.exe.
"""

from __future__ import annotations

from nvccfix._command import Argument, Command
from nvccfix._rules import CONSEQUENCE, RUN_IT, Context, Finding, Signature
from nvccfix._toolchain import gnu
from nvccfix._toolchain.gnu_search import best_compiler, is_special

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from nvccfix._toolchain.releases import Versions

_PICK = f"{RUN_IT}: it picks an installed compiler that works, or names the one to install."
_X64 = f"{RUN_IT}, which uses the x64 tools, or build from the x64 Native Tools Command Prompt."

SIGNATURES = (
    Signature(
        "#error -- unsupported GNU version! gcc versions later than 12 are not supported!",
        "unsupported gnu version",
        meaning="The default gcc is newer than this toolkit allows. Setting CC or CXX does not steer nvcc.",
        advice=_PICK,
    ),
    Signature(
        "error: -- unsupported clang version! clang version must be less than 16 and greater than 3.2 .",
        "unsupported clang version",
        meaning="This clang is newer than the toolkit allows.",
        advice=_PICK,
    ),
    Signature(
        "RuntimeError: The current installed version of g++ (13.2.0) is greater than the maximum required version by "
        "CUDA 11.8.",
        "is greater than the maximum required version by cuda",
        meaning="PyTorch refuses this C++ compiler for the toolkit, and stops before nvcc runs.",
        advice="Name an older one for the whole build, such as `CC=gcc-11 CXX=g++-11`.",
        repairable=False,
    ),
    Signature(
        "std_function.h:435:145: error: parameter packs not expanded with ‘...’:",
        "parameter packs not expanded",
        r"std_function\.h",
        meaning="CUDA 11.5 and older cannot parse the headers of gcc 11.2 and later, which pass the version gate.",
        advice="Install g++-10 and run the build as `nvccfix run --ccbin g++-10 -- BUILD COMMAND`, or use CUDA 11.6.",
    ),
    Signature(
        "gcc: fatal error: cannot execute 'cc1plus': execvp: No such file or directory",
        "cc1plus",
        r"(execute|exec) .cc1plus",
        meaning="The gcc that nvcc runs has no C++ front end.",
        advice=f"Install the g++ package of the same version. Or: {_PICK}",
    ),
    Signature(
        "nvcc fatal   : Failed to preprocess host compiler properties.",
        "failed to preprocess host compiler",
        meaning="The host compiler that -ccbin or NVCC_CCBIN names is missing or does not run.",
        advice=_PICK,
    ),
    Signature(
        "ERROR: No supported gcc/g++ host compiler found.",
        "no supported gcc/g++ host compiler",
        meaning="The nvcc of Debian and Ubuntu found none of the older g++ versions that it works with.",
        advice=_PICK,
    ),
    Signature(
        "Could not find the compiler specified in the variable CMAKE_CUDA_HOST_COMPILER:",
        "cmake_cuda_host_compiler:|cudahostcxx:",
        r"(^\s*|variable )\w+:\s*$",  # CMake may wrap the line before the name
        meaning="The host compiler that CMake was told to use is missing.",
        advice=_PICK,
    ),
    Signature(
        "fatal error C1189: #error:  -- unsupported Microsoft Visual Studio version!",
        "unsupported microsoft visual studio|supported version of microsoft visual",
        meaning="This MSVC toolset is outside the toolkit's range. An update of Visual Studio 2022 is enough for that.",
        advice=_PICK,
    ),
    Signature(
        "error STL1002: Unexpected compiler version, expected CUDA 12.4 or newer.",
        "stl1002",
        meaning="Microsoft's C++ library in this toolset refuses a CUDA this old.",
        advice=_PICK,
    ),
    Signature(
        "nvcc fatal   : Could not set up the environment for Microsoft Visual Studio using '.../vcvars64.bat'",
        "could not set up the environment for|could not be found for installation",
        meaning="nvcc ran vcvars64.bat, which failed or is missing. nvcc hides what it printed.",
        advice=f"{RUN_IT}: it sets up the x64 environment itself, or shows why that fails.",
    ),
    Signature(
        "nvcc fatal   : Cannot find compiler 'cl.exe' in PATH",
        "cannot find compiler|is not recognized|different than",
        r"\bcl(\.exe)?'? (in path|is not)",
        meaning="cl.exe is not on PATH, or PATH and -ccbin name different ones.",
        advice=_X64,
    ),
    Signature(
        "nvcc fatal   : Host compiler targets unsupported OS.",
        "host compiler targets unsupported os",
        meaning="This cl.exe lies outside a complete Visual Studio folder, or vcvarsall.bat is missing there.",
        advice="Repair Visual Studio, or name a whole one: `nvccfix run --ccbin PATH -- BUILD COMMAND`.",
    ),
    Signature(
        "error: asm operand type size(8) does not match type/size implied by constraint 'r'",
        "asm operand type size(8)",
        meaning="The cl.exe in use builds 32-bit code, as it does in the default Developer Command Prompt.",
        advice=_X64,
    ),
    Signature(
        'error: first parameter of allocation function must be of type "size_t"',
        "'size_t'",
        r"(allocation function must be of type|invalid redeclaration of type name) 'size_t",
        meaning="The cl.exe in use builds 32-bit code, as it does in the default Developer Command Prompt.",
        advice=_X64,
    ),
    Signature(
        "fatal error C1002: compiler is out of heap space in pass 2",
        "c1002",
        r"\bc1002\s*:",
        meaning="The 32-bit-hosted compiler ran out of address space. /DEBUG:FASTLINK does not help.",
        advice=f"Use the x64-hosted compiler. {RUN_IT}, or configure with `-T host=x64`.",
    ),
    Signature(
        "fatal error LNK1112: module machine type 'x64' conflicts with target machine type 'x86'",
        "lnk1112",
        meaning="CUDA builds only 64-bit code, but the rest of the project is 32-bit.",
        advice=f"Delete the build folder. {_X64}",
        weight=CONSEQUENCE,
    ),
)

# With one of these on the command, the plain probe says nothing about it.
_GATE_MACROS = frozenset(("__GNUC__", "__clang_major__", "__NV_NO_HOST_COMPILER_CHECK"))


def repair(command: Command, context: Context) -> Iterator[Finding]:
    wanted = context.settings.ccbin or command.host_compiler or ""
    if command.windows or "/vc/" in wanted.lower().replace("\\", "/"):
        from nvccfix._rules._host_msvc import repair_msvc

        finding = repair_msvc(command, context)
    else:
        finding = use_setting(command, context) or _repair_gnu(command, context)
    if finding:
        yield finding


def use_setting(command: Command, context: Context) -> Finding | None:
    wanted, named = context.settings.ccbin, command.host_compiler
    if not wanted or (wanted == named and len(command.find("-ccbin")) < 2):
        return None
    message = f"using {wanted}, as --ccbin asks" + (f", in place of {named}" if named else "")
    return Finding(message, *command.setting("-ccbin", wanted), announce=bool(named) and named != wanted)


def _repair_gnu(command: Command, context: Context) -> Finding | None:
    toolkit = context.toolchain.toolkit(command.nvcc)
    if not toolkit.root:
        return None
    # Only CUDA sources meet the version gate, and only C needs no C++ front end.
    languages = {command.language(source) for source in command.sources()}
    needs_cxx = "c++" in languages or command.links or command.has("-dlink")
    named = command.host_compiler
    fault = gnu.verdict(toolkit, named, "cu" if "cu" in languages else "c++" if needs_cxx else "c")
    if fault not in (gnu.MISSING, gnu.NO_CXX, gnu.PAST_GATE) or _sidesteps(command, fault):
        return None
    problem = f"{named or 'gcc'} {fault}"
    is_yours = context.settings.ccbin or is_special(named)
    if not is_yours and (best := best_compiler(toolkit, named)):
        return Finding(f"{problem}; using {best}", *command.setting("-ccbin", best), announce=True)
    if fault == gnu.PAST_GATE and context.settings.allow_unsupported:
        lift = Argument.of("-allow-unsupported-compiler")
        return Finding(f"{problem}; lifted the gate, as --allow-unsupported asks", added=[lift], announce=True)
    if is_yours:
        return Finding(f"{problem}, and nvccfix does not replace a cross compiler, a wrapper or --ccbin", announce=True)
    from nvccfix._toolchain.releases import gcc_package

    advice = f"install {gcc_package(toolkit.version())}" + ", or try --allow-unsupported" * (fault == gnu.PAST_GATE)
    return Finding(f"{problem}, and no installed compiler works with {toolkit}; {advice}", announce=True)


def _sidesteps(command: Command, fault: str) -> bool:
    if fault == gnu.PAST_GATE:
        return command.has("-allow-unsupported-compiler") or not _GATE_MACROS.isdisjoint(command.macro_names())
    return any(word.startswith("-B") for word in command.host_words())


def advise(line: str, versions: Versions) -> str:
    import re

    from nvccfix._toolchain.msvc import describe_toolset
    from nvccfix._toolchain.releases import RELEASES, dotted, gcc_package, newest_toolset, stl_floor

    line = line.lower()
    release = RELEASES.get(versions.cuda or (0, 0))
    if "gnu version" in line:
        limit = re.search(r"later than (\d+)", line)
        return f"This toolkit works with {f'g++-{limit[1]}' if limit else gcc_package(versions.cuda)}."
    if cuda := re.search(r"g\+\+.*maximum required version by cuda (\d+)\.(\d+)", line):
        return f"This toolkit works with {gcc_package((int(cuda[1]), int(cuda[2])))}."
    if "clang version" in line and release:
        return f"This toolkit works with clang {release.newest_clang} or older."
    if "visual studio version" not in line and "stl1002" not in line:
        return "The log shows the 32-bit-hosted HostX86 compiler." if "hostx86" in line else ""
    pairs = []
    if versions.cuda and release and release.msvc and (toolset := newest_toolset(versions.cuda, release.msvc)):
        pairs.append(f"CUDA {dotted(versions.cuda)} works with {describe_toolset(toolset)} or older.")
    if msc_ver := versions.msc_ver:
        fits = [v for v, each in RELEASES.items() if each.msvc and msc_ver <= each.msvc[1] and v >= stl_floor(msc_ver)]
        pairs += [f"{describe_toolset(msc_ver)} needs CUDA {dotted(fits[0])} or later."] if fits else []
    return " ".join(pairs)
