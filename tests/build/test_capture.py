"""The build keeps its terminal while `run` keeps a copy of what it prints."""

import fcntl
import os
import re
import signal
import struct
import subprocess
import sys
import termios
from contextlib import suppress
from pathlib import Path

import pytest

from tests.support import NVCCFIX, RUN, need

ERROR = "nvcc fatal   : Unsupported gpu architecture 'compute_70'"


def saved_log(said):
    return Path(re.search(r"the log is in (\S+)", said)[1])


def on_terminal(words, typed_after=None, key=b"\x03"):
    """The exit status and the screen's bytes. `key` is typed once `typed_after` has appeared."""
    setsid = need("setsid", "`apt install util-linux`")
    ours, theirs = os.openpty()
    fcntl.ioctl(ours, termios.TIOCSWINSZ, struct.pack("4H", 31, 97, 0, 0))
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    with subprocess.Popen([setsid, "--ctty", "--wait", *words], **streams) as process:
        os.close(theirs)
        screen = b""
        with suppress(OSError):
            while chunk := os.read(ours, 4096):
                screen += chunk
                if typed_after and typed_after in screen:
                    typed_after = os.write(ours, key) and None
    os.close(ours)
    return process.returncode, screen


def test_a_terminal_shows_the_same_bytes(project):
    script = r"test -t 0 -a -t 1 -a -t 2 && stty size <&1 && printf '\033[31mred\033[0m\n1%%\r2%%\n' && echo late >&2"
    line = ["sh", "-c", script]
    expected = (0, b"31 97\r\n\x1b[31mred\x1b[0m\r\n1%\r2%\r\nlate\r\n")
    assert on_terminal([NVCCFIX, "run", "--", *line]) == on_terminal(line) == expected


def test_ctrl_c_stops_everything_even_after_a_fault_with_a_cure(project):
    project.makefile("@echo >>attempts; echo 'g++: fatal error: Killed signal terminated program cc1plus'; sleep 10")
    status, screen = on_terminal([NVCCFIX, "run", "--", "make", "-j4"], typed_after=b"cc1plus")
    assert status == -signal.SIGINT
    assert b"nvccfix" not in screen
    assert (project / "attempts").read_text() == "\n"


def test_streams_stay_apart_and_the_log_holds_both(project):
    done = project.run([NVCCFIX, "run", "--", "sh", "-c", f'echo out; echo "{ERROR}" >&2; exit 3'])
    assert (done.returncode, done.stdout) == (3, "out\n")
    assert done.stderr.startswith(ERROR)
    assert "1. gpu-arch" in done.stderr
    assert "nvccfix can repair" not in done.stderr
    assert sorted(saved_log(done.stderr).read_text().splitlines()) == [ERROR, "out"]


def test_one_file_for_both_streams_keeps_their_order(project):
    project.succeeds(["sh", "-c", f"{RUN} sh -c 'for n in $(seq 200); do echo $n; echo $n >&2; done' >all 2>&1"])
    assert (project / "all").read_text().split() == [str(n) for n in range(1, 201) for _ in range(2)]


@pytest.mark.large
def test_memory_stays_bounded_and_an_error_in_the_middle_is_found(project):
    flood = "yes 'ptxas info    : Used 32 registers, 380 bytes cmem[0]' | head -n {}"
    script = f'{flood.format(200_000)}; echo "{ERROR}"; {flood.format(6_000_000)}; exit 1'
    peak = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    done = project.succeeds([sys.executable, "-c", peak, NVCCFIX, "run", "--", "sh", "-c", script])
    log = saved_log(done.stderr)
    size = log.stat().st_size
    log.unlink()
    assert "gpu-arch (line 200001)" in done.stderr
    assert int(done.stdout) * 1024 < size / 2


def test_a_server_that_the_build_leaves_behind_is_not_waited_for(project):
    server = int(project.succeeds(f"{RUN} sh -c 'sleep 600 & echo $!'").stdout)
    os.kill(server, signal.SIGKILL)  # raises if it has ended


@pytest.mark.large
def test_a_reader_that_leaves_ends_the_build(project):
    assert project.succeeds(["sh", "-c", f"{RUN} yes | head -n 1"]).stdout == "y\n"


def test_closed_streams(project):
    project.succeeds(["sh", "-c", f"{RUN} touch made <&- >&- 2>&-"])
    assert (project / "made").exists()


MENU = "import curses; curses.wrapper(lambda screen: (screen.addstr('menu'), screen.getch()))"
# As newer releases of `less` do, it opens the terminal that it writes to.
PAGER = "import os, tty; keys = os.open(os.ttyname(2), os.O_RDWR); tty.setcbreak(keys); print('menu'); os.read(keys, 1)"


@pytest.mark.parametrize("program", [MENU, PAGER], ids=["menu", "pager"])
def test_a_menu_or_a_pager_gets_its_keys(project, monkeypatch, program):
    monkeypatch.setenv("TERM", "xterm")
    project.write("menu.py", program)
    project.makefile(f"@timeout --foreground 60 {sys.executable} menu.py")
    assert on_terminal([NVCCFIX, "run", "--", "make"], typed_after=b"menu", key=b"q")[0] == 0


def test_a_question_on_the_error_stream_gets_its_answer(project):
    line = [NVCCFIX, "run", "--", "sh", "-c", "echo ask; read x <&2; echo got $x"]
    assert b"got y" in on_terminal(line, typed_after=b"ask", key=b"y\n")[1]


def test_a_schedulers_notice_reaches_the_build_and_ends_nothing(project):
    script = "trap 'echo noted; kill $!' USR1; sleep 20 & kill -USR1 $PPID; wait; exit 0"
    assert project.succeeds([NVCCFIX, "run", "--", "sh", "-c", script]).stdout == "noted\n"


def test_a_signal_is_told_by_its_name(project):
    project.fails([NVCCFIX, "run", "--", "sh", "-c", "kill -SEGV $$"], "ended by signal 11 (Segmentation fault)")
