"""Whatever goes wrong around nvccfix, the compiler runs with the right arguments."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import nvccfix
from tests.support import MODULE, NVCCFIX, need, need_make, patched

ODD = "a b'c$d%e&é中"


@pytest.fixture
def project(project, monkeypatch):
    """A cold cache, and an nvcc that answers probes for real but only prints a compile's words, files expanded."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(project / "cache"))
    project.script(
        "fake/nvcc",
        f'case "$*" in *k.cu*) ;; *) echo >>"{project / "probes"}"; exec nvcc "$@";; esac\n'
        'for word; do case "$word" in --options-file) ;; *.rsp) xargs -0 printf %s <"$word";; '
        '*) echo "$word";; esac; done',
    )
    project.write("flags.rsp", "-Ia\\b -arch=sm_50")
    return project


LINE = [NVCCFIX, "fake/nvcc", "-optf", "flags.rsp", "-c", "k.cu"]
RIGHT = "-Ia/b\n-arch=sm_75\n-c\nk.cu\n"


@pytest.mark.large
def test_64_parallel_calls_share_a_file_a_log_and_a_cold_cache(project):
    environment = {**os.environ, "NVCCFIX_LOG": "log"}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    calls = [subprocess.Popen(LINE, env=environment, text=True, **pipes) for _ in range(64)]
    assert {call.communicate()[0] for call in calls} == {RIGHT}
    assert len(project.logged("log")) == 64
    assert len(os.listdir(project / ".nvccfix")) == 1
    assert len((project / "probes").read_text()) <= 3  # one for each question, not for each call


@pytest.mark.parametrize("target", ["cache", ".nvccfix"])
def test_a_kill_in_the_middle_of_a_write(project, target):
    die = (
        "real = os.replace\n"
        f"os.replace = lambda old, new: (os.truncate(old, 3), os.kill(os.getpid(), 9)) "
        f"if {target!r} in new else real(old, new)"
    )
    assert project.run(patched(die, *LINE[1:])).returncode == -9
    assert project.succeeds(LINE).stdout == RIGHT


@pytest.mark.parametrize(
    "damage", [lambda old: b"", lambda old: old[:-4], lambda old: old.replace(b"75", b"50"), os.urandom]
)
def test_a_corrupt_cache_or_options_file(project, damage):
    project.succeeds(LINE)
    for path in [*(project / "cache/nvccfix").iterdir(), *(project / ".nvccfix").iterdir()]:
        path.write_bytes(damage(99 if damage is os.urandom else path.read_bytes()))
    assert project.succeeds(LINE).stdout == RIGHT


@pytest.mark.parametrize("cache", ["/proc/no/such/folder", "k.cu", "relative"])
def test_no_usable_cache(project, cache):
    cache = project / cache if cache == "k.cu" else cache
    assert project.succeeds(LINE, XDG_CACHE_HOME=cache).stdout == RIGHT
    assert not (project / "relative").exists()


def test_a_read_only_cache_and_build_folder(project):
    """Root may write anywhere, so it gives up that power first."""
    unprivileged = []
    if os.geteuid() == 0:
        unprivileged = [need("setpriv", "`apt install util-linux`"), "--bounding-set=-dac_override"]
    (project / "cache/nvccfix").mkdir(parents=True)
    (project / "probes").touch()
    for folder in (project / "cache/nvccfix", project.folder):
        folder.chmod(0o500)
    done = project.run([*unprivileged, *LINE])
    project.folder.chmod(0o700)
    assert (done.returncode, done.stdout) == (0, RIGHT), done.stderr
    assert not (project / ".nvccfix").exists()
    assert not os.listdir(project / "cache/nvccfix")


def test_a_full_disk(project):
    """With a file size limit of zero, files can be made but every write to them fails."""
    project.succeeds([NVCCFIX, "--dry-run", *LINE[1:]])
    done = project.succeeds(["sh", "-c", 'ulimit -f 0; exec "$@"', "sh", *LINE], NVCCFIX_LOG="/dev/full")
    assert done.stdout == RIGHT
    assert "cannot write the log /dev/full: No space left" in done.stderr
    assert os.listdir(project / ".nvccfix") == []


def test_a_probe_that_hangs_is_ended_and_not_repeated(project):
    project.script(
        "fake/nvcc", f'case "$*" in *k.cu*) echo "$@";; *) echo >>"{project / "probes"}"; exec sleep 600;; esac'
    )
    line = patched(
        "import nvccfix._base.limits as limits; limits.PROBE_SECONDS = 1", "fake/nvcc", "-arch=sm_50", r"-Ia\b", "k.cu"
    )
    for _ in range(2):
        assert project.succeeds(line).stdout == "-arch=sm_50 -Ia/b k.cu\n"
    assert (project / "probes").read_text() == "\n"


def test_a_toolkit_upgraded_in_place(project):
    for oldest in ("50", "75"):
        nvcc = project.script("fake/nvcc", f'[ "$1" = --list-gpu-arch ] && echo compute_{oldest} || echo "$1"')
        os.utime(nvcc, (0, 0))  # as a package manager leaves it: the same size and date
        assert project.succeeds([NVCCFIX, nvcc, "-arch=sm_50", "k.cu"]).stdout == f"-arch=sm_{oldest}\n"


@pytest.mark.large
def test_a_compiler_upgraded_in_place(project):
    for major, is_replaced in ((12, False), (99, True), (12, False)):
        compiler = project.script("tools/g++", f'exec g++ -U__GNUC__ -D__GNUC__={major} "$@"')
        assert (
            "host-compiler" in project.succeeds([NVCCFIX, "nvcc", "-ccbin", compiler, "-E", "k.cu"]).stderr
        ) == is_replaced


@pytest.mark.parametrize("utf8_mode", ["0", "1"])
def test_arguments_that_are_not_utf8_in_the_c_locale(project, monkeypatch, utf8_mode):
    monkeypatch.setenv("PYTHONUTF8", utf8_mode)
    project.write("flags.rsp", b"-Icaf\xe9\\\xc3\xa9 -Ia\\b")
    line = ["fake/nvcc", "-optf", "flags.rsp", "-I\udcff\\é", "-c", "k.cu"]
    done = project.succeeds([NVCCFIX, "--verbose", "--log=log", *line], LC_ALL="C")
    assert done.stdout == "-Icaf\udce9/é\n-Ia/b\n-I\udcff/é\n-c\nk.cu\n"
    assert b"-I\xff/\xc3\xa9" in map(os.fsencode, project.logged("log")[0]["argv"])
    assert "\udcff/é" in project.succeeds([NVCCFIX, "--dry-run", *line], LC_ALL="C").stdout


def test_a_rule_that_raises(project):
    code = "import nvccfix._rules.gpu_arch as rule; rule.repair = lambda command, context: 1 / 0"
    done = project.succeeds(patched(code, "fake/nvcc", r"-Ia\b", "-arch=sm_50", "k.cu"))
    assert done.stdout.endswith("-arch=sm_50\nk.cu\n")
    assert "-Ia/b" not in done.stdout
    assert done.stderr.count("\n") == 1
    assert "ZeroDivisionError" in done.stderr


@pytest.mark.large
def test_odd_install_data_and_build_paths(project):
    need_make()
    install = project / f'{ODD}"'
    shutil.copytree(Path(nvccfix.__file__).parent, install / "nvccfix")
    shutil.copy(MODULE, install / "nvccfix/_cmake")
    variables = {"PYTHONPATH": install, "XDG_DATA_HOME": project / ODD}
    project.write("Makefile", "all:\n\t$(NVCC) -arch=sm_50 -E k.cu -o k.ii\n")
    project.succeeds([sys.executable, "-m", "nvccfix", "run", "--", "make"], **variables)
    project.cmake_project("", languages="NONE")
    project.succeeds([sys.executable, "-m", "nvccfix", "run", "--", "cmake", "-B", "kept"], **variables)
    assert str(install) in (project / "kept/.nvccfix-build/nvccfix-hook.cmake").read_text()
    project.cmake_project(
        "add_library(k k.cu)\nset_target_properties(k PROPERTIES CUDA_ARCHITECTURES 50 CUDA_RESOLVE_DEVICE_SYMBOLS ON)"
    )
    for hook in ("CMAKE_PROJECT_INCLUDE_BEFORE", "CMAKE_PROJECT_INCLUDE"):
        done = project.cmake_build(f"-D{hook}={MODULE}", build=f"{hook} é%", XDG_DATA_HOME=project / ODD)
        assert done.returncode == 0, done.output


def test_the_cache_is_private_and_a_shared_one_is_refused(project):
    project.succeeds(LINE)
    cache = project / "cache/nvccfix"
    assert cache.stat().st_mode & 0o777 == 0o700
    shutil.rmtree(cache)
    cache.mkdir()
    cache.chmod(0o777)
    assert project.succeeds(LINE).stdout == RIGHT
    assert not os.listdir(cache)


@pytest.mark.large
def test_nothing_is_run_from_the_working_folder(project):
    for name in ("nvcc", "nvidia-smi", "g++-15", "cmake", "python"):
        project.script(name, f"touch {project / 'ran'}")
    project.write("difflib.py", f"open({str(project / 'ran')!r}, 'w')")
    for line in (f"{NVCCFIX}-nvcc -arch=sm_50 -ccbin gcc-6 --lineinf -E k.cu", f"{NVCCFIX} run nvcc --lineinf k.cu"):
        assert "did you mean" in project.run(line, PATH=f".::{os.environ['PATH']}").stderr
    assert not (project / "ran").exists()


@pytest.mark.large
def test_logs_caches_and_stand_ins_hold_no_copy_of_the_environment(project):
    variables = {"TOKEN": "hunter2", "PATH": f"{os.environ['PATH']}:/hunter2", "XDG_DATA_HOME": project / "data"}
    project.succeeds(f"{NVCCFIX} run --log log -- nvcc -arch=sm_50 -ccbin gcc-6 -E k.cu", **variables)
    stored = [project / "log", *(project / "cache").glob("*/*"), *(project / "data").glob("*/*/nvccfix*")]
    assert len(stored) > 5
    assert not any(b"hunter2" in path.read_bytes() for path in stored)
