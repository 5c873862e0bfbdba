"""Decides what becomes of a program that the preloaded library or a stand-in has caught. Most need no loop."""

from __future__ import annotations

import os
import sys

from nvccfix._base.programs import CACHES, WINDOWS, is_nvcc, program_name, which, without_version
from nvccfix._base.settings import STEPS, WATCH_FOR_VARIABLE
from nvccfix._launch.call import launch
from nvccfix._launch.execute import execute
from nvccfix._launch.watched import is_real_work, shows_errors

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nvccfix._launch.options import Options

# Has the library let this process start one program uncaught: watch.c.
_PASS_VARIABLE = "NVCCFIX_WATCH_PASS"


def run_watched(words: list[str], options: Options) -> int:
    name = without_version(program_name(words[0]))
    has_steps = STEPS in os.environ.get(WATCH_FOR_VARIABLE, "").split()
    if name in CACHES or name.endswith(("cc", "++", "clang")):
        return _compile_as_step(words, options) if has_steps else launch(words, options)
    if has_steps:
        from nvccfix._build.step import run_step

        # make hands its own name on in $(MAKE), and a shell gives that as it was typed.
        typed = os.path.basename(words[0])
        if (status := run_step([typed if which(typed) == words[0] else words[0], *words[1:]])) is not None:
            return status
    if name == "cmake":
        from nvccfix._build.nested_cmake import launch_cmake

        return launch_cmake(words[0], words[1:])
    return execute(words[0], words, {_PASS_VARIABLE: str(os.getpid())})


def _is_only_promised(nvcc: str) -> bool:
    """Tells the stand-in for an nvcc that `--fetch` is to download at its first use."""
    folder = os.path.dirname(nvcc)
    return folder.endswith("-tools") and os.path.exists(f"{folder}/../nvccfix.settings")


def _compile_as_step(words: list[str], options: Options) -> int:
    """Starts a loop only once the compile has failed, so that a healthy script pays for none."""
    is_work = is_real_work(words[1:], any(map(is_nvcc, words[:2])))
    if is_nvcc(words[0]) and _is_only_promised(which(words[0]) or ""):
        from nvccfix._build.stand_in import without_stand_ins

        os.environ.update(without_stand_ins(dict(os.environ)))
        words, is_work = ["nvcc", *words[1:]], is_work or WINDOWS or shows_errors()
    environment = dict(os.environ)
    is_absent = not which(words[0]) and not options.cured_settings().nvcc
    status = None if is_absent else launch(words, options)
    if status != 0 and is_work:
        os.environ.clear()
        os.environ.update(environment)
        from nvccfix._build.step import run_step

        if (cured := run_step(words, has_failed=not is_absent)) is not None:
            return cured
    if status is None:
        sys.stderr.write(f"{words[0]}: No such file or directory\n")  # as the shell would have said
    return 127 if status is None else status
