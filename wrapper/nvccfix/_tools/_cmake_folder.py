"""CMake's command line and its build folders."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from nvccfix._base.components import by_library
from nvccfix._base.files import write_atomically
from nvccfix._base.paths import cmake_folder
from nvccfix._base.settings import VARIABLES, read_stored
from nvccfix._checks.cmake_searches import CMakeSearches
from nvccfix._checks.gave_up import cuda_switches
from nvccfix._toolchain.layout import toolkit_root
from nvccfix._toolchain.toolkit import InstalledToolkit
from nvccfix._tools._cmake_args import bracketed
from nvccfix._tools._cmake_presets import preset_folder
from nvccfix._tools._kept import KeptFiles, configured_under
from nvccfix._tools._words import option_value

_KEPT_NAME, _HOOK_NAME = ".nvccfix-build", "nvccfix-hook.cmake"

_OTHER_MODES = re.compile(
    r"-[EPNh]|-P.+|-?-(build|install|open|workflow|find-package|version|help.*|system-information|list-presets.*"
    r"|check-build-system|check-stamp-.*|regenerate-during-build)|/[V?]"
)
_TAKE_VALUE = ("-S", "-B", "-C", "-D", "-U", "-G", "-T", "-A", "--toolchain", "--install-prefix", "--preset")
# Without the first of these, CMake identifies its compilers again, and keeps the rest of the cache.
_COMPILER_ENTRIES = ("CMAKE_PLATFORM_INFO_INITIALIZED", "CMAKE_CUDA_COMPILER", "_NVCCFIX_STAND_IN", "_NVCCFIX_NVCC")
# What FindCUDA and FindCUDAToolkit have found.
_FOUND = re.compile(
    r"CUDAToolkit_(BIN_DIR|NVCC_EXECUTABLE|ROOT|SENTINEL_FILE|\w+_INCLUDE_DIR)|CUDA_CUDART(_LIBRARY)?"
    r"|CUDA_(NVCC_EXECUTABLE|TOOLKIT_(INCLUDE|ROOT_DIR|TARGET_DIR)(_INTERNAL)?|VERSION)"
)

# For `cmake -C`. A hook of the user's own runs from ours. A project that sets the variable itself would find ours in
# its place, so there we take the one that has the project's name.
_INITIAL_CACHE = """\
set(ENV{{NVCCFIX_ARGUMENT_BUILD}} "${{CMAKE_BINARY_DIR}}")
execute_process(COMMAND {launcher} --cmake adopt RESULT_VARIABLE _nvccfix_status)
unset(ENV{{NVCCFIX_ARGUMENT_BUILD}})
if(NOT _nvccfix_status EQUAL 0)
  return()
endif()
set(_nvccfix_variable CMAKE_PROJECT_INCLUDE_BEFORE)
if(EXISTS "${{CMAKE_SOURCE_DIR}}/CMakeLists.txt")
  file(READ "${{CMAKE_SOURCE_DIR}}/CMakeLists.txt" _nvccfix_text)
  if(_nvccfix_text MATCHES "CMAKE_PROJECT_INCLUDE_BEFORE")
    set(_nvccfix_variable "")
    if(_nvccfix_text MATCHES "\\n[ \\t]*(project|PROJECT)[ \\t]*[(][ \\t\\r\\n\\"]*([A-Za-z0-9_]+)[ \\t\\r\\n\\")]")
      set(_nvccfix_variable CMAKE_PROJECT_${{CMAKE_MATCH_2}}_INCLUDE_BEFORE)
    endif()
  endif()
endif()
if(CMAKE_VERSION VERSION_LESS 3.20 OR NOT _nvccfix_variable)
  set(CMAKE_CUDA_COMPILER_LAUNCHER "${{CMAKE_BINARY_DIR}}/{kept}/nvccfix" CACHE STRING "")
  return()
endif()
if(NOT "${{${{_nvccfix_variable}}}}" MATCHES "/nvccfix-hook[.]cmake$")
  set(_NVCCFIX_OTHER_HOOKS "${{${{_nvccfix_variable}}}}" CACHE INTERNAL "")
endif()
set(${{_nvccfix_variable}} "${{CMAKE_BINARY_DIR}}/{kept}/{hook}" CACHE FILEPATH "" FORCE)
"""
_HOOK = """\
foreach(_nvccfix_hook IN LISTS _NVCCFIX_OTHER_HOOKS)
  include("${{_nvccfix_hook}}")
endforeach()
set(NVCCFIX_EXECUTABLE "${{CMAKE_CURRENT_LIST_DIR}}/{launcher}")
include({module} OPTIONAL)
"""


def is_configure(words: Sequence[str]) -> bool:
    """Tells a configure step. `words` are those after `cmake`, here and below."""
    return bool(words) and not any(map(_OTHER_MODES.fullmatch, words))


def configure_folders(words: Sequence[str]) -> tuple[str, str]:
    """Finds the source folder and the build folder."""
    source, build = option_value(words, "-S"), option_value(words, "-B")
    for previous, word in zip(["", *words], words, strict=False):
        if not word.startswith("-") and previous not in _TAKE_VALUE:
            if cache_entries(word) and not build:
                build = word
            else:
                source = source or word
    if preset := option_value(words, "--preset"):
        source = os.path.abspath(source)
        build = build or preset_folder(source, preset, False)
    source = source or cache_entries(build or os.curdir).get("CMAKE_HOME_DIRECTORY", os.curdir)
    return os.path.abspath(source), os.path.abspath(build)


def cache_entries(build: str) -> dict[str, str]:
    """Reads a folder's cache. Empty for one that CMake has not configured."""
    try:
        text = os.fsdecode(Path(build, "CMakeCache.txt").read_bytes())
    except OSError:
        return {}
    return dict(re.findall(r"(?m)^(\w+):\w+=(.*?)\r?$", text))


def is_generated_here(build: str, cache: dict[str, str]) -> bool:
    """Tells whether CMake made this very folder's build files. A stray or copied cache is no licence to run it."""
    if os.path.realpath(cache.get("CMAKE_CACHEFILE_DIR", os.devnull)) != os.path.realpath(build):
        return False
    for name in ("Makefile", "build.ninja"):
        if (path := Path(build, name)).is_file():
            with path.open("rb") as file:
                if not file.readline().startswith(b"# CMAKE generated file"):
                    return False
    return os.path.isfile(cache.get("CMAKE_COMMAND", ""))


def kept_in(build: str) -> str:
    return os.path.join(build, _KEPT_NAME)


def adopt(build: str, keepsake: KeptFiles) -> None:
    """Leaves the hook and all that it needs inside a build folder, which so depends on no other folder of ours."""
    launcher = os.path.basename(keepsake.leave_in(kept_in(build), build))
    module = bracketed(Path(cmake_folder(), "NvccFix.cmake").as_posix())
    write_atomically(
        os.path.join(kept_in(build), _HOOK_NAME), os.fsencode(_HOOK.format(launcher=launcher, module=module))
    )


def initial_cache(launcher: Sequence[str]) -> str:
    """Gives the script that has a configure step adopt its build folder, which only CMake is sure to know."""
    words = " ".join(bracketed(Path(word).as_posix()) for word in launcher)
    return _INITIAL_CACHE.format(launcher=words, kept=_KEPT_NAME, hook=_HOOK_NAME)


def hook_folder(cache: dict[str, str]) -> str:
    """Finds the folder of our hook, which may lie in the build folder or in the data folder."""
    hooks = (os.path.split(path) for entry, path in cache.items() if entry.endswith("_INCLUDE_BEFORE"))
    return next((folder for folder, name in hooks if name == _HOOK_NAME), "")


def has_our_launcher(cache: dict[str, str]) -> bool:
    """Tells a folder that could not take the hook, and keeps only the cures for nvcc."""
    return f"/{_KEPT_NAME}/" in cache.get("CMAKE_CUDA_COMPILER_LAUNCHER", "")


def stored_settings(cache: dict[str, str]) -> dict[str, str]:
    """Reads the settings of the run that last configured the folder."""
    stored = read_stored(folder) if (folder := hook_folder(cache)) else {}
    return {name: value for name, value in stored.items() if name != VARIABLES["--nvcc"]}


def recorded_nvcc(cache: dict[str, str]) -> str:
    names = ("_NVCCFIX_NVCC", "CMAKE_CUDA_COMPILER", "CUDA_NVCC_EXECUTABLE", "CUDAToolkit_NVCC_EXECUTABLE")
    return next(filter(os.path.isfile, (cache.get(name, "") for name in names)), "")


def original_nvcc(build: str) -> str:
    """Names the nvcc that a folder has, or that it had before a cure replaced it."""
    replaced = configured_under(kept_in(build)).replaced_nvcc
    return (replaced if os.path.isfile(replaced) else "") if replaced else recorded_nvcc(cache_entries(build))


@dataclass
class Configuring:
    """What `run` adds to each configure step. `nvcc` and `root` are set if the user or a cure chose the toolkit."""

    initial_cache: str
    words: list[str] = field(default_factory=list)
    nvcc: str = ""
    root: str = ""
    shape: str = ""
    # As in Conditions.
    looks_again: bool = False
    resets_switches: bool = False

    def added_to(self, given: Sequence[str]) -> list[str]:
        """Adds our words to a configure command. They come last, where they have seen the user's and win."""
        folder = configure_folders(given)[1]
        after = []
        if self.nvcc:
            chosen = {
                "CMAKE_CUDA_COMPILER": self.nvcc,
                "CUDA_TOOLKIT_ROOT_DIR": self.root,
                "CUDAToolkit_ROOT": self.root,
            }
            named = {re.split("[:=]", word.removeprefix("-D"))[0] for word in given}
            after = [f"-D{name}={Path(path).as_posix()}" for name, path in chosen.items() if path and name in named]
        before = [f"-U{name}" for name in self._outdated_entries(folder)]
        return [*before, *given, *after, *self.words, "-C", self.initial_cache]

    def _outdated_entries(self, folder: str) -> Iterator[str]:
        """Lists what CMake found out about a toolkit that the folder is leaving. The user's own entries stay."""
        cache = cache_entries(folder)
        old, (shape, replaced, of_cures, _) = recorded_nvcc(cache), configured_under(kept_in(folder))
        yield from (name for name in of_cures.split() if name not in cache_names(self.words))
        # A CMake that found no nvcc stores an empty list, and refuses that once it has one.
        if is_spoilt := bool(self.nvcc) and cache.get("CMAKE_CUDA_ARCHITECTURES") == "":
            yield "CMAKE_CUDA_ARCHITECTURES"
        if self.nvcc:
            was_unfound = cache.get("CMAKE_CUDA_COMPILER", "").endswith("NOTFOUND")
            moves = _binary(old) != _binary(self.nvcc) if old else was_unfound
        else:
            moves = bool(replaced) and not self.shape  # the cure has been forgotten
        names_gpus = shape != self.shape and any("_NATIVE=" in word for word in self.words)
        if self.looks_again and cache:
            yield from CMakeSearches(cache.get("CMAKE_HOME_DIRECTORY", "")).old_answers(cache)
        if self.resets_switches:
            yield from cuda_switches(cache)
        if moves or is_spoilt:
            yield from _COMPILER_ENTRIES
            root = os.path.realpath(toolkit_root(old) or os.devnull) if old else os.devnull
            yield from (name for name, value in cache.items() if _FOUND.fullmatch(name) or _is_of(name, value, root))
        elif names_gpus and cache:
            yield _COMPILER_ENTRIES[0]


def cache_names(words: Sequence[str]) -> list[str]:
    """Lists the entries that words such as `-DNAME=VALUE` set."""
    return [re.split("[:=]", word[2:])[0] for word in words if word.startswith("-D")]


def _is_of(name: str, value: str, root: str) -> bool:
    """Tells whether an entry is a library of the toolkit at `root`, under the name that CMake's modules give it."""
    found = re.fullmatch(r"CUDA_(\w+)_LIBRARY", name)
    component = by_library(found[1]) if found else None
    is_toolkits = bool(found) and (component.in_toolkit if component else name == "CUDA_cuda_driver_LIBRARY")
    return is_toolkits and Path(os.path.realpath(os.path.dirname(value))).is_relative_to(root)


def _binary(nvcc: str) -> str:
    """Identifies a toolkit by nvcc's folder, not resolved further: assembled toolkits link to one nvcc."""
    return os.path.realpath(os.path.dirname(InstalledToolkit(nvcc).binary))
