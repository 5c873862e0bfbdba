"""The launcher as a Windows process. Python stands in for the compiler."""

import json

import pytest

AWKWARD = ["a b", 'S="x"', "%OS%", "a^b&c", "tail\\", 'q\\"', "中文", "", "*.cu"]


def drive(machine, driver, compiler):
    (machine.folder / "compiler.py").write_text(f"import ctypes, json, os, sys, time\n{compiler}\n")
    (machine.folder / "driver.py").write_text(
        "import ctypes, json, os, signal, subprocess, time\n"
        "launcher = ['nvccfix', '--only-nvcc', 'python', 'compiler.py']\n"
        f"{driver}\n"
    )
    done = machine.run("python driver.py")
    assert "Traceback" not in done.output
    return done.output.strip()


def test_arguments_round_trip(machine):
    output = drive(machine, f"subprocess.call([*launcher, *{AWKWARD!a}])", "print(json.dumps(sys.argv[1:]))")
    assert json.loads(output) == AWKWARD


@pytest.mark.parametrize("status", [3, 0xC0000005])
def test_exit_code_is_kept(machine, status):
    compiler = f"ctypes.windll.kernel32.ExitProcess(ctypes.c_uint({status}))"
    assert drive(machine, "print(subprocess.call(launcher))", compiler) == str(status)


def test_compiler_dies_with_the_launcher(machine):
    driver = (
        "process = subprocess.Popen(launcher, stdout=subprocess.PIPE)\n"
        "compiler = ctypes.windll.kernel32.OpenProcess(0x100000, False, int(process.stdout.readline()))\n"
        "process.kill()\n"
        "print(bool(compiler), ctypes.windll.kernel32.WaitForSingleObject(compiler, 20000))"
    )
    assert drive(machine, driver, "print(os.getpid(), flush=True); time.sleep(60)") == "True 0"


def test_a_server_outlives_a_compile_that_ends_normally(machine):
    compiler = (
        "import subprocess\n"
        "quiet = dict.fromkeys(('stdin', 'stdout', 'stderr'), subprocess.DEVNULL)\n"
        "print(subprocess.Popen(['python', '-c', 'import time; time.sleep(60)'], **quiet).pid)"
    )
    driver = (
        "number = int(subprocess.check_output(launcher))\n"
        "server = ctypes.windll.kernel32.OpenProcess(0x100000, False, number)\n"
        "print(ctypes.windll.kernel32.WaitForSingleObject(server, 500))\n"
        "os.kill(number, signal.SIGTERM)"
    )
    assert drive(machine, driver, compiler) == "258"  # WAIT_TIMEOUT


def test_ctrl_c_leaves_the_answer_to_the_compiler(machine):
    compiler = (
        "import signal\n"
        "signal.signal(signal.SIGINT, lambda *_: ctypes.windll.kernel32.ExitProcess(ctypes.c_uint(0xC000013A)))\n"
        "ctypes.windll.kernel32.GenerateConsoleCtrlEvent(0, 0)\n"
        "time.sleep(20)"
    )
    driver = (
        "done = subprocess.run(launcher, creationflags=subprocess.CREATE_NO_WINDOW, capture_output=True)\n"
        "print(hex(done.returncode), done.stderr)"
    )
    assert drive(machine, driver, compiler) == "0xc000013a b''"


def test_a_ctrl_c_that_arrives_as_the_launcher_ends_keeps_the_compilers_answer(machine):
    """Each process gets the event on a new thread, so a quick compiler may be gone before the launcher sees it."""
    (machine.folder / "late.py").write_text(
        "from ctypes import windll\n"
        "class AtShutdown:\n"
        "    def __del__(self, send=windll.kernel32.GenerateConsoleCtrlEvent, wait=windll.kernel32.Sleep):\n"
        "        send(0, 0); wait(1000)\n"
        "late = AtShutdown()\n"
        "from nvccfix.__main__ import main\nmain()"
    )
    driver = "print(subprocess.call(['python', 'late.py', *launcher[1:]], creationflags=subprocess.CREATE_NO_WINDOW))"
    assert drive(machine, driver, "sys.exit(3)") == "3"


def test_a_path_outside_the_code_page_is_printed(machine):
    driver = r"subprocess.call(['nvccfix', '--dry-run', 'nvcc', '-IC:\\\u4e2d\u6587', '-c', 'k.cu'])"
    assert "-IC:/\\u4e2d\\u6587" in drive(machine, driver, "")
