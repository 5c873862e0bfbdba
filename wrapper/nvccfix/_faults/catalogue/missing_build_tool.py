"""A tool that the build runs is not installed: CMake, Ninja, make, git, or Python's headers.

**Cause.** It was never installed, is not on PATH, or Python came without its development files.

**What to do.** Install it. CMake and Ninja also come from PyPI, which needs no root.
"""

from nvccfix._faults.advice import advised_install, install_package
from nvccfix._faults.knowledge import is_among
from nvccfix._faults.signature import Evidence, Signature, Weight, given
from nvccfix._faults.symptoms import MISSING_HEADER, MISSING_LIBRARY, MISSING_PACKAGE, missing_program

_FROM_PYPI = ("cmake", "ninja", "meson", "swig", "cython", "patchelf")
_PROGRAMS = (
    f"{'|'.join(_FROM_PYPI)}|[gn]?make|msbuild|git|pkg-config|cargo|rustc|bazel|[ny]asm|protoc|flex|bison|gfortran"
    "|autoreconf|autoconf|automake|aclocal|libtoolize|mpicc|mpicxx"
)
# Where Debian's package is not named for the program.
_APT = {
    "autoreconf": "autoconf",
    "aclocal": "automake",
    "libtoolize": "libtool",
    "protoc": "protobuf-compiler",
    "gmake": "make",
    "mpicc": "libopenmpi-dev",
    "mpicxx": "libopenmpi-dev",
}
_OF_CMAKE = {"pkgconfig": "pkg-config", "git": "git", "swig": "swig", "bison": "bison", "flex": "flex"}


def _install(evidence: Evidence) -> str:
    program = evidence.facts.program.lower()
    if program in _FROM_PYPI:
        return f"Install it: {advised_install(evidence, program)}."
    if program in ("nmake", "msbuild"):
        return "Install Visual Studio's C++ tools, and use their x64 prompt."
    return install_package(evidence, _APT.get(program, program), f"Install {program}, and put it on PATH.")


def _python_files(evidence: Evidence) -> str:
    return install_package(
        evidence, "python3-dev", "Use a full Python, or copy its `include` and `libs` into this one."
    )


def _older_setuptools(evidence: Evidence) -> str:
    install = advised_install(evidence, '"setuptools<81"')
    if evidence.log.tool not in ("pip", "uv"):
        return f"Install an older one: {install}."
    build = advised_install(evidence, "--no-build-isolation PACKAGE")
    return f"Install an older one, and build with it: {install}, then {build}."


_MISSING = "The build runs {program}, which is not installed or not on PATH."
_NO_HEADERS = "This Python lacks the headers or the library that extensions are built with."

SIGNATURES = (
    Signature(
        "'cmake' is not recognized as an internal or external command",
        missing_program(_PROGRAMS),
        meaning=_MISSING,
        advice=_install,
        weight=Weight.PROBE,
    ),
    Signature(
        "RuntimeError: Ninja is required to load C++ extensions",
        (
            r"(?P<program>ninja|cmake) is not (available|found)",
            r"unable to find (?P<program>libclang)",
            r"(?P<program>ninja) is required to",
            r"(?P<program>cmake) must be installed",
            r"(?P<program>cmake) is not installed",
            r"problem with the (?P<program>cmake) installation",
            r"(?:cannot|could not|unable to|can't) (?:find|detect) '(?P<program>cmake|ninja|swig|git|rust)\b(?![_-])"
            r"(?!\.\. falling|\.\s?falling| module)",
            r"unable to find a build program corresponding to '(?P<program>ninja)",
            r"no module named '(?P<program>cmake)",
            r"is '(?P<program>cmake)' not installed",
            r"cannot find command '(?P<program>git)\b",
        ),
        meaning=_MISSING,
        advice=_install,
        when=lambda e: not e.says("falling back"),
    ),
    Signature(
        "Could NOT find PkgConfig (missing: PKG_CONFIG_EXECUTABLE)",
        MISSING_PACKAGE,
        meaning=_MISSING,
        advice=_install,
        when=lambda e: (program := _OF_CMAKE.get(e.facts.library.lower())) and e.given(program=program),
    ),
    Signature(
        "No CMAKE_Fortran_COMPILER could be found.",
        r"no cmake_fortran_compiler could be found",
        meaning=_MISSING,
        advice=_install,
        when=given(program="gfortran"),
    ),
    Signature(
        "/bin/sh: 1: xxd: not found\nmake: *** [Makefile:9: kernels.h] Error 127",
        r"(?:sh|make(?:\[\d+])?|\d): <program>: (?:command )?not found",
        meaning=_MISSING,
        advice="Install it, or put its folder on PATH.",
        when=lambda e: e.is_near(r"(error |code=|status |code )127\b(?! \()"),
        weight=Weight.CONSEQUENCE,
        is_guess=True,
    ),
    Signature(
        'CMake Error: CMake was unable to find a build program corresponding to "Unix Makefiles".',
        (r"cmake_make_program is not set", r"unable to find a build program", r"running '(nmake)' '-\?"),
        meaning="CMake's generator needs a make, nmake or Ninja that is not on PATH.",
        advice=lambda e: install_package(e, "make", "Install Visual Studio's C++ tools, and use their x64 prompt."),
    ),
    Signature(
        "fatal error: Python.h: No such file or directory",
        MISSING_HEADER,
        meaning=_NO_HEADERS,
        advice=_python_files,
        when=lambda e: is_among(e.facts.header, "Python.h pyconfig.h"),
    ),
    Signature(
        "LINK : fatal error LNK1104: cannot open file 'python311.lib'",
        (*MISSING_LIBRARY, *MISSING_PACKAGE),
        meaning=_NO_HEADERS,
        advice=_python_files,
        when=lambda e: is_among(e.facts.library.lower(), "python* libpython*"),
    ),
    Signature(
        "WARNING: Failed to find Python libs.",
        r"failed to find python libs",
        meaning=_NO_HEADERS,
        advice=_python_files,
        weight=Weight.PROBE,
    ),
    Signature(
        "error: invalid command 'bdist_wheel'",
        (r"invalid command 'bdist_wheel", r"no module named '(wheel|setuptools|distutils|skbuild)\b"),
        meaning="Python's packaging tools are missing here.",
        advice=lambda e: f"Install them: {advised_install(e, 'setuptools wheel')}.",
    ),
    Signature(
        "ModuleNotFoundError: No module named 'pkg_resources'",
        r"no module named '(?P<module>pkg_resources)\b",
        meaning="The project imports pkg_resources, which setuptools no longer has from release 82 on.",
        advice=_older_setuptools,
    ),
    Signature(
        "running build_ext\nerror: [WinError 2] The system cannot find the file specified",
        r"^(error|filenotfounderror): \[winerror 2\]",
        meaning="The build started a program that Windows cannot find, and does not say which.",
        advice="It is most often nvcc, cl, cmake or ninja. `where nvcc cl cmake ninja` shows which is not on PATH.",
        weight=Weight.CONSEQUENCE,
        when=lambda e: not e.says(r"'[a-z]:|: '"),
    ),
)
