"""Answers the CMake module: `nvccfix --cmake QUESTION`. It needs no library, so that FetchContent needs only Python.

Projects may keep a copy of the module, so questions and keys must last. Arguments come in `NVCCFIX_ARGUMENT_*`
variables, since CMake cannot put every text on a command line. The answer is one JSON object.
"""

import json
import os
import re
import sys
from collections.abc import Mapping

from nvccfix import __version__
from nvccfix._base.files import append_line, digest
from nvccfix._base.messages import MissingCompiler, UsageError
from nvccfix._base.programs import WINDOWS, position_of_nvcc, which
from nvccfix._base.settings import CURES_VARIABLE, RUN_VARIABLE, VARIABLES, WATCH_VARIABLE, Settings, settings_in_force
from nvccfix._launch.compiler import past_link, resolve
from nvccfix._launch.cured import take_cures
from nvccfix._launch.generated import Generated
from nvccfix._launch.options import Options
from nvccfix._rules.engine import plan_host_compiler
from nvccfix._rules.include_backslash import ESCAPED_ON_LINUX, with_slashes
from nvccfix._rules.shims import enabled_shims, reaches_host_compiler
from nvccfix._toolchain.machine import LocalToolchain
from nvccfix._toolchain.msvc import Toolset, parse_cl
from nvccfix._toolchain.search import choose_nvcc, unwrapped_nvcc

# Holds, for this process, the file of cures in the build folder whose launcher is being asked.
_FOLDERS_CURES = "NVCCFIX_ARGUMENT_CURES"

# A path option and its value, in a string of flags or a `;` list. An unquoted value runs up to the next flag.
_PATH_FLAG = re.compile(
    r"""(?<![^\s;,="'])(-I|/I|-L|(?:-isystem|-include|-iquote|-idirafter|-ccbin|/external:I|--include-path
    |--system-include|--pre-include|--compiler-bindir)[=\s;]*)
    (\s*"[^"]*"|(?:\\,|(?![;,"]|\s+[-/"]).)+)""",
    re.VERBOSE,
)


def answer(words: list[str], stored: Mapping[str, str]) -> int:
    """Answers one question of the CMake module, as JSON on stdout.

    `stored` holds the settings of the `nvccfix run` that first configured the build, if one did.
    """
    if words == ["adopt"]:
        return _adopt()
    if cures := stored.get(CURES_VARIABLE):
        os.environ[_FOLDERS_CURES] = cures
    questions = {
        "launcher": _launcher,
        "stand-in": _stand_in,
        "host-compiler": _host_compiler,
        "mend": _mend,
        "fastlink": _fastlink,
        "msbuild": _msbuild,
        "msbuild-stand-in": _msbuild_stand_in,
    }
    if len(words) != 1 or words[0] not in questions:
        raise UsageError("--cmake is for the CMake module; `nvccfix --cmake-dir` prints where that is")
    try:
        reply = questions[words[0]](_settings(stored))
    except OSError as error:
        raise MissingCompiler(f"cannot write nvccfix's programs: {error}") from error
    if reply:
        sys.stdout.buffer.write(json.dumps(reply, ensure_ascii=False).encode("utf-8", "surrogateescape"))
    return 0


def _adopt() -> int:
    """Leaves the run's hook and cures in the build folder. Only a `nvccfix run` asks this."""
    from pathlib import Path

    from nvccfix._tools._cmake_folder import adopt
    from nvccfix._tools._kept import ADOPTED, OFFERED, KeptFiles

    journal, build = os.environ.get(RUN_VARIABLE, ""), os.path.normpath(_argument("BUILD"))
    try:
        adopt(build, KeptFiles(**json.loads(Path(journal + OFFERED).read_bytes())))
        append_line(journal + ADOPTED, os.fsencode(build).hex())
    except OSError:
        return 1
    return 0


def _cured(settings: Settings) -> Settings:
    """Adds the cures in force. They steer an answer, but are never stored as the user's settings."""
    path = os.environ.get(CURES_VARIABLE) or os.environ.get(_FOLDERS_CURES)
    return take_cures(path, settings) if path else settings


def _kept_file(name: str) -> str:
    """Finds a file that a run has left in the build folder."""
    cures = os.environ.get(_FOLDERS_CURES)
    path = os.path.join(os.path.dirname(cures), name) if cures else ""
    return _for_cmake(path) if os.path.isfile(path) else ""


def _argument(name: str) -> str:
    return os.environ.get(f"NVCCFIX_ARGUMENT_{name}", "")


def _settings(of_run: Mapping[str, str]) -> Settings:
    """Gathers the settings for a question.

    The CMake variables count as what the folder has stored. One that is defined arrives with `=` in front.
    """
    given = {name: _argument(name.replace("NVCCFIX", "SETTING")) for name in VARIABLES.values()}
    variables = settings_in_force({name: value[1:] for name, value in given.items() if value}, {}).variables
    if log := variables.get(VARIABLES["--log"]):
        variables[VARIABLES["--log"]] = os.path.join(_argument("BUILD"), log)
    return Settings({**of_run, **variables})


def _for_cmake(path: str) -> str:
    return path.replace("\\", "/") if WINDOWS else path


def _generated(nvcc: str, settings: Settings) -> Generated:
    """Describes the folder of generated programs for this build.

    It is named for the build folder and not for the settings: a new compiler path would make CMake drop its cache.
    """
    build, cures = _argument("BUILD"), os.environ.get(_FOLDERS_CURES, "")
    # A stand-in holds links to the toolkit, which a careless removal of the build folder would follow.
    places = [os.path.dirname(cures)] if cures and not nvcc and not WINDOWS else []
    return Generated(("cmake", build), nvcc, settings, build, cures, places)


def _launcher(settings: Settings) -> dict[str, object]:
    shaping: tuple[object, ...] = (
        settings.defines,
        settings.ccbin,
        sorted(settings.disabled),
        settings.allow_unsupported,
    )
    # `run` may enable the first in a healthy build, and the second changes no compile.
    enabled = settings.enabled - {"cxx-standard", "no-cuda-toolset"}
    if settings.arch or enabled:  # only then, so that an upgrade rebuilds nothing
        shaping += (settings.arch, sorted(enabled))
    return {
        "reaches_host": reaches_host_compiler(settings) or "cxx-standard" in _cured(settings).enabled,
        "compile_flags": _kept_file("compile-flags"),
        "link_flags": _kept_file("link-flags"),
        "version": __version__,
        "launcher": _for_cmake(_generated("", settings).launcher),
        "settings": digest(shaping) if any(shaping) else "",
        "disabled": ";".join(sorted(settings.disabled)),
    }


def _stand_in(settings: Settings) -> dict[str, object]:
    """Answers with the nvcc to use and its stand-in.

    Empty for clang, or where there is no nvcc: CMake then goes its own way.
    """
    named = _argument("NVCC")
    try:
        nvcc = which(resolve(named, Options({}))[0]) if named else choose_nvcc(_cured(settings))
    except MissingCompiler:
        nvcc = None
    if not nvcc or position_of_nvcc([nvcc], only_by_name=False) is None:
        return {"nvcc": "", "stand_in": ""}
    # Later builds are not watched, so an nvcc behind a lone link needs the stand-in for good.
    is_watched = WATCH_VARIABLE in os.environ and past_link(nvcc) == nvcc
    nvcc = os.path.normpath(nvcc) if WINDOWS else unwrapped_nvcc(nvcc) or nvcc
    return {
        "nvcc": _for_cmake(nvcc),
        "stand_in": _for_cmake(_generated(nvcc, settings).stand_in),
        "is_watched": is_watched,
    }


def _msbuild(settings: Settings) -> dict[str, object]:
    from nvccfix._cmake.visual_studio import toolkit_for_msbuild, with_toolkit
    from nvccfix._launch.msbuild import hook_variables, msbuild_literal, write_props

    props = write_props(_generated("", settings), enabled_shims(_cured(settings), os.environ.get))
    toolset = _argument("TEXT")
    toolkit = _for_cmake(toolkit_for_msbuild(_cured(settings), toolset, earlier=_argument("NVCC")))
    return {
        **hook_variables(props, os.environ),
        "props": _for_cmake(msbuild_literal(props)),
        "toolkit": toolkit,
        "toolset": with_toolkit(toolset, toolkit),
    }


def _msbuild_stand_in(settings: Settings) -> None:
    """Writes the stand-in for the nvcc that MSBuild has chosen. It answers nothing, since MSBuild would show that."""
    from nvccfix._launch.msbuild import write_stand_in

    write_stand_in(_argument("TEXT"), _argument("NVCC"))


def _host_compiler(settings: Settings) -> dict[str, object]:
    """Answers what `host-compiler` would choose, and whether C++ files would then be built for something else."""
    named = _argument("CCBIN")
    plan = plan_host_compiler(resolve(_argument("NVCC"), Options({}))[0], named, _cured(settings))
    chosen, toolchain = plan.ccbin, LocalToolchain()
    on_path = toolchain.long_name(toolchain.first_cl(os.environ.get("PATH", "")))
    cuda, cxx = parse_cl(chosen or on_path), parse_cl(toolchain.long_name(_argument("CXX")) or on_path)
    mismatch = ""
    if cuda and not cuda.is_arm and (cxx or not _argument("CXX")):
        if not cxx:
            mismatch = "has no Visual Studio environment"
        elif cxx.target != cuda.target:
            mismatch = "stays 32-bit"
        elif cxx.toolset.msc_ver != cuda.toolset.msc_ver:
            mismatch = f"stays on {cxx.toolset}, while CUDA files use {cuda.toolset}"
    is_same_cl = cuda and (was := parse_cl(named)) and was.is_x64 and was.toolset.version == cuda.toolset.version
    return {
        "ccbin": "" if chosen == named or is_same_cl else _for_cmake(which(chosen) or chosen),
        "message": "; ".join(finding.message for finding in plan.findings),
        "mismatch": mismatch,
    }


def _mend(settings: Settings) -> dict[str, object]:
    """Answers with slashes for the backslashes in a path, or in the paths among flags."""

    def mend(path: str) -> str:
        escaped = "," if WINDOWS or re.match(r"\W*[A-Za-z]:", path) else ESCAPED_ON_LINUX.replace('"', "")
        return with_slashes(path, escaped, lambda name: not WINDOWS and os.path.exists(name))

    text = _argument("TEXT")
    if _argument("KIND") == "paths":
        return {"text": mend(text)}
    return {"text": _PATH_FLAG.sub(lambda match: match[1] + mend(match[2]), text)}


def _fastlink(settings: Settings) -> dict[str, object]:
    """Answers with /DEBUG:FASTLINK for /DEBUG:Full in linker flags, unless the linker has no Fastlink."""
    text, msc_ver = _argument("TEXT"), _argument("MSVC")
    if "debug-fastlink" in settings.disabled or (msc_ver and not Toolset("", f"14.{msc_ver[2:]}").has_fastlink):
        return {"text": text}
    return {"text": re.sub(r'(?i)(?<![^ ;:,"])([-/])debug:full', r"\1DEBUG:FASTLINK", text)}
