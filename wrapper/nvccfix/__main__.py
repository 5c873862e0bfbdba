"""The programs `nvccfix` and `nvccfix-nvcc`."""

from __future__ import annotations

import gc
import os
import sys

from nvccfix._launch.quick_import import load_launcher

gc.set_threshold(100_000)  # a compile's objects all live until the exec, so collecting is wasted
load_launcher()

# ruff: noqa: E402
from nvccfix._base.messages import MissingCompiler, UsageError, say
from nvccfix._base.programs import EXE, STAND_IN, is_nvcc
from nvccfix._base.settings import STEPS, WATCH_FOR_VARIABLE, read_stored
from nvccfix._launch.call import launch, leave_watch
from nvccfix._launch.execute import end_as_interrupted
from nvccfix._launch.options import COMMANDS, Options, parse_options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from typing import NoReturn


def main() -> NoReturn:
    _finish(lambda: _dispatch(sys.argv[1:], {}))


def stand_in() -> NoReturn:
    _finish(lambda: launch([STAND_IN, *sys.argv[1:]], Options({})))


def generated(name: str, folder: str) -> NoReturn:
    """Runs a generated program: the stand-in if `name` is nvcc, or else the launcher with the settings in `folder`.

    The programs that build folders point at call this, so its name and parameters must last.
    """
    words = sys.argv[1:]
    if name == "nvcc":
        _finish(lambda: _launch([os.path.join(folder, name + EXE), *words], Options({}), is_caught=True))
    _finish(lambda: _dispatch(words, read_stored(folder)))


def _dispatch(words: list[str], stored: Mapping[str, str]) -> int:
    if not words or words[0] in COMMANDS:
        leave_watch()
        from nvccfix._cli.commands import run_command

        return run_command(words)
    if words[0] == "--cmake":
        leave_watch()
        from nvccfix._cmake.queries import answer

        return answer(words[1:], stored)
    if words[0] == "--lacks" and words[1:]:
        from nvccfix._build import asked

        return asked.answer(words[1], is_caught="caught" in words)
    options, rest = parse_options(words, stored)
    if options.dry_run:
        leave_watch()
        from nvccfix._cli.commands import run_preview

        return run_preview(options, rest)
    return _launch(rest, options, is_caught=options.watched)


def _launch(words: list[str], options: Options, is_caught: bool) -> int:
    if is_caught and words and (STEPS in os.environ.get(WATCH_FOR_VARIABLE, "") or not is_nvcc(words[0])):
        from nvccfix._build.watched import run_watched

        return run_watched(words, options)
    return launch(words, options)


def _finish(work: Callable[[], int]) -> NoReturn:
    try:
        sys.exit(work())
    except UsageError as error:
        say(str(error))
        sys.exit(2)
    except MissingCompiler as error:
        say(str(error))
        sys.exit(127)
    except KeyboardInterrupt:
        end_as_interrupted()


if __name__ == "__main__":
    main()
