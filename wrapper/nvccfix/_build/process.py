"""Runs one command of a build as its parent, and passes signals on."""

import errno
import os
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from nvccfix._base.messages import MissingCompiler, say
from nvccfix._base.programs import WINDOWS, which

Streams = tuple[int | None, int | None]


@dataclass
class Ending:
    """How a command has ended. On Linux, `status` is minus the signal that ended the command."""

    status: int = 0
    is_interrupted: bool = False


def find_program(name: str, environment: Mapping[str, str]) -> str:
    program = which(name, environment.get("PATH", os.defpath)) or (which(f".\\{name}") if WINDOWS else None)
    if not program:
        raise MissingCompiler(f"cannot find the build command {name}")
    return name if os.path.dirname(name) and not WINDOWS else program  # a script sees this path as its $0


def run_process(command: Sequence[str], environment: Mapping[str, str], streams: Streams) -> Ending:
    program, ending = find_program(command[0], environment), Ending()
    try:
        _run(program, command, environment, streams, ending)
    except OSError as error:
        say(f"cannot run {program}: {error.strerror}")
        ending.status = 126
    return ending


if sys.platform == "win32":
    from nvccfix._launch.windows import run_and_wait

    def _run(
        program: str, command: Sequence[str], environment: Mapping[str, str], streams: Streams, ending: Ending
    ) -> None:
        def interrupt() -> None:
            ending.is_interrupted = True

        def stop(*_: object) -> None:
            """Ends the run on a signal, with the build's own status if that has failed.

            Each process gets Ctrl-C in its own time, so ours may come after the build has answered it.
            """
            raise SystemExit(ending.status) if ending.status else KeyboardInterrupt

        try:
            ending.status = run_and_wait(program, list(command), environment, streams, interrupt)
        finally:
            for number in (signal.SIGINT, signal.SIGBREAK):
                signal.signal(number, stop)

else:
    ENDING_SIGNALS = (signal.SIGINT, signal.SIGQUIT, signal.SIGTERM, signal.SIGHUP)
    NOTICES = (signal.SIGUSR1, signal.SIGUSR2)  # as a scheduler sends before the time is up

    def _run(
        program: str, command: Sequence[str], environment: Mapping[str, str], streams: Streams, ending: Ending
    ) -> None:
        early: list[int] = []
        build: subprocess.Popen[bytes] | None = None

        def receive(number: int, _: object) -> None:
            ending.is_interrupted |= number in ENDING_SIGNALS
            if not build:
                early.append(number)
            elif not _comes_from_terminal(number):
                build.send_signal(number)

        # Listen before the build starts: a signal in between would end nvccfix and leave the build running.
        # Under nohup, the build must inherit an ignored signal.
        heard = (each for each in (*ENDING_SIGNALS, *NOTICES) if signal.getsignal(each) != signal.SIG_IGN)
        handlers = {each: signal.signal(each, receive) for each in heard}
        try:
            build = _start(program, command, environment, streams)
            for number in early:
                build.send_signal(number)
            ending.status = build.wait()
        finally:
            for number, handler in handlers.items():
                signal.signal(number, handler)
        ending.is_interrupted |= -ending.status in ENDING_SIGNALS or ending.status == 128 + signal.SIGINT


def _start(
    program: str, command: Sequence[str], environment: Mapping[str, str], streams: Streams
) -> "subprocess.Popen[bytes]":
    def start(executable: str, words: Sequence[str]) -> "subprocess.Popen[bytes]":
        out, error = streams
        return subprocess.Popen(
            words, executable=executable, env=environment, stdout=out, stderr=error, close_fds=False
        )

    try:
        return start(program, command)
    except OSError as error:
        if error.errno != errno.ENOEXEC:
            raise
        shell = _shell_for_bare_scripts()
        return start(shell, [os.path.basename(shell), program, *command[1:]])


def _shell_for_bare_scripts() -> str:
    """Names the shell that would have run a script with no `#!` line. bash runs it itself, and all others take sh."""
    try:
        parent = os.readlink(f"/proc/{os.getppid()}/exe")
    except OSError:
        parent = ""
    if os.path.basename(parent) == "bash":
        return parent
    # `bash -c` becomes its last command, and leaves only that command's path in `_`.
    was_bash = os.environ.get("_") == sys.argv[0] and not parent.endswith(("sh", "sh93"))
    return (which("bash") if was_bash else None) or "/bin/sh"


def _comes_from_terminal(number: int) -> bool:
    """Tells whether a signal may come from the terminal, and so must not be passed on.

    A terminal sends Ctrl-C to the build itself, and a second one would cut its clean-up short.
    """
    if sys.platform == "win32" or number not in (signal.SIGINT, signal.SIGQUIT):
        return False
    try:
        with open("/dev/tty", "rb") as terminal:
            return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    except OSError:
        return False
