"""Finds a build that looked for CUDA, gave up, and went on without it. No failure shows that.

What it went without is a *part*: `NVCC`, or the name of a component.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from nvccfix._base.components import COMPONENTS, by_header, by_library
from nvccfix._base.limits import MIB
from nvccfix._base.messages import BUILD_COMMAND, FETCH
from nvccfix._checks.problem import Problem
from nvccfix._faults.facts import Facts

NVCC = "nvcc"
# Every whole toolkit has these. To go without cuDNN or NCCL is usual, and no sign of trouble.
TOOLKIT_LIBRARIES = "cublas|cusparse|cusolver|curand|cufft"
USUAL_PARTS = (NVCC, "cudart", "driver", "nvrtc", "npp", *TOOLKIT_LIBRARIES.split("|"))

_MOST_BYTES = 4 * MIB
_LONGEST_LINE = 300
_NAME = r"[`'\"]?(?P<name>(?:a |the )?cuda (?:toolkit|compiler)|[\w.+/-]*\w)[`'\"]?"
# Each is a question of a configure step. The rest of its line is the answer.
_QUESTIONS = (
    rf"^checking (?:for )?(?:c(?:\+\+)? (?:library|header file) |\w+(?:\(\))? in (?:-l|c(?:\+\+)? library ))?{_NAME}"
    r"(?: in \S+| usability| presence)?\.\.\.",  # Autoconf and SCons
    rf"^(?:library|program|run-time dependency) {_NAME}(?: \(.*\))? found:",  # Meson
    rf"^has header {_NAME} ?:",
    rf"^-- looking for (?:\w+ in |include file |c\+\+ include )?{_NAME} - ",  # CMake
)
_NO = r" ?(?:\(cached\) )?(?:no|not ?found)\b"
_LACKS = (
    r"compiler for language (?P<name>cuda) for the host machine not found",
    rf"(?:could not|couldn't|cannot|can't|unable to|failed to) (?:find|locate) {_NAME}(?: librar\w+)?(?! \w)",
    rf"(?<![\w.+/-]){_NAME}(?: librar\w+)?:? (?:was |is |command )?not found",
    rf"\bno {_NAME} (?:was )?(?:found|detected|in \()",
)
# A command that make or `set -x` shows, and a link that has failed.
_QUOTES_A_MESSAGE = re.compile(r"\b(echo|printf?)\b|find -l")
_MENTIONS_A_PART = re.compile(rf"(?im)^.{{0,{_LONGEST_LINE}}}?(?:cuda|nvcc|nvrtc|{TOOLKIT_LIBRARIES}).*")
_LOOKS_FOR_NVCC = re.compile(
    r"""CUDA_HOME is (not )?None|(if|and|not) (\w+\.)*CUDA_HOME\b|(which|find\w*)\(\s*["']nvcc|check_language\(CUDA"""
    r"|find_package\(CUDA(Toolkit)?\b(?![^)]*REQUIRED)|add_languages\('cuda'"
)

_SWITCH = re.compile(r"(?i)(?:[\w-]*[a-z_-])?(?:cuda(?:toolkit)?|gpu)(?:[_-](?:enabled?|support|ext|ops))?|cpu[_-]only")
_NEGATED = re.compile(r"(?i)(?:^|[_-])(?:no|without|disable|skip)[_-]|^no(?=cuda|gpu)|^cpu")
_OFF, _ON = ("0", "off", "no", "n", "false", "disabled"), ("1", "on", "yes", "y", "true", "enabled")


def part_named(name: str) -> str:
    """Gives the part that a program, header or library belongs to. Empty for one that is not CUDA's."""
    file = name.rpartition("/")[2].removesuffix(".exe")
    component = by_header(file) if file.endswith(".h") else by_library(file)
    return NVCC if file == NVCC else component.name if component else ""


def unfound_in(text: str) -> list[str]:
    """Lists the parts that some output says were not found, less those that it says were found elsewhere."""
    lacking, found = dict[str, None](), set[str]()
    for line in (line.strip().lower() for line in _MENTIONS_A_PART.findall(text) if len(line) <= _LONGEST_LINE):
        if _QUOTES_A_MESSAGE.search(line):
            continue
        if asked := next(filter(None, (re.search(question, line) for question in _QUESTIONS)), None):
            part = _part_in(asked)
            lacking.update({part: None}) if re.match(_NO, line[asked.end() :]) else found.add(part)
        elif said := next(filter(None, (re.search(wording, line) for wording in _LACKS)), None):
            lacking[_part_in(said)] = None
    return [part for part in lacking if part in USUAL_PARTS and part not in found]


def _part_in(match: re.Match[str]) -> str:
    is_library = re.search(r"(-l|library |in )\W?$", match.string[: match.start("name")])
    is_toolkit = re.fullmatch(r"(a |the )?cuda( ?toolkit| compiler|_toolkit_root_dir|_home)?", match["name"])
    return NVCC if is_toolkit and not is_library else part_named(match["name"])


def start_of(log: Path) -> str:
    """Reads as much of a log as a configure step prints. Empty if there is none."""
    try:
        with log.open(encoding="latin-1") as file:
            return file.read(_MOST_BYTES)
    except OSError:
        return ""


def shortfall(part: str, names_the_command: bool) -> Problem:
    title = "nvcc" if part == NVCC else COMPONENTS[part].title
    fault = {NVCC: "wrong-toolkit", "driver": "driver-library", "cudart": "cuda-search-path"}.get(part)
    fault = fault or "missing-cuda-library"
    message = f"{fault}: the project did not find {title}, and went on without it"
    message += f"; to supply it and have the project look again: {FETCH}" if names_the_command else ""
    facts = Facts() if part == NVCC else Facts(component=part, library=COMPONENTS[part].libraries[0])
    return Problem(fault, "log", facts, severity="shortfall", message=message)


def without_a_gpu(
    command: Iterable[str], environment: Mapping[str, str], has_arch: bool, has_nvcc: bool
) -> Iterator[Problem]:
    """Words a setup.py that asks for a GPU, on a machine with none, and has compiled no CUDA code."""
    if not is_switched_off(command, environment):
        message = "gpu-required: no CUDA file was compiled, and setup.py asks for a GPU, which this machine lacks"
        run = f"nvccfix run {'' if has_nvcc else '--fetch '}--arch 8.6 -- {BUILD_COMMAND}"
        message += "" if has_arch else f"; to build them, name your GPU as in: {run}"
        yield Problem("gpu-required", "calls", severity="shortfall", message=message)


def looks_for_nvcc(folder: str) -> bool:
    """Tells whether a Python package's build files make something depend on finding a toolkit."""
    paths = (Path(folder, name) for name in ("setup.py", "CMakeLists.txt", "meson.build"))
    return any(_LOOKS_FOR_NVCC.search(start_of(path)) for path in paths)


def cuda_switches(settings: Mapping[str, str]) -> dict[str, bool]:
    """Picks the settings that switch CUDA, such as `USE_CUDA` or `NO_GPU`, and tells of each whether CUDA is on."""
    return {
        name: (value.lower() in _ON) != bool(_NEGATED.search(name))
        for name, value in settings.items()
        if value.lower() in (*_ON, *_OFF) and _SWITCH.fullmatch(name)
    }


def is_switched_off(words: Iterable[str], environment: Mapping[str, str]) -> bool:
    """Tells whether a command's options or variables ask for a build without CUDA."""
    settings = dict(environment)
    for word in [*environment.get("CMAKE_ARGS", "").split(), *words]:
        if option := re.fullmatch(r"(?:-D|(--))?([\w-]+)(?::\w+)?(?:=(.*))?", word):
            settings[option[2]] = ("yes" if option[1] else "") if option[3] is None else option[3]
    switches = cuda_switches(settings).values()
    has_no_compiler = settings.get("NVCC") == "" or settings.get("CMAKE_CUDA_COMPILER") in ("", "NOTFOUND")
    return (bool(switches) or has_no_compiler) and not any(switches)
