import json
import os
import shutil

import pytest

from nvccfix._base.messages import UsageError
from nvccfix._cli.commands import run_command
from tests.checks.support import Environment, build, extension, gpu_code
from tests.support import NVCCFIX


@pytest.fixture
def inspect(project, capsys):
    def call(*words):
        status = run_command(["inspect", *map(str, words)])
        return status, *capsys.readouterr()

    return call


def test_the_json_and_the_exit_status(project):
    build(project, "app", source=gpu_code("sm_100 sm_90a sm_80 compute_80"))
    assert project.succeeds(f"{NVCCFIX} inspect --json --arch 8.6 app").stderr == ""
    done = project.run(f"{NVCCFIX} inspect --json app", NVCCFIX_ARCH="75")
    report = json.loads(done.stdout)
    (file,), (finding,) = report["files"], report["findings"]
    assert (done.returncode, file["path"], file["sass"], file["ptx"]) == (1, "app", ["80", "90a", "100"], ["80"])
    assert (finding["rule"], finding["file"], finding["gpu"], finding["cuda"]) == (
        "no-kernel-image",
        "app",
        "75",
        "13.0",
    )
    assert finding["message"] and finding["advice"]


def test_this_machines_gpu_and_driver(project, inspect, monkeypatch):
    header = "| NVIDIA-SMI 5.1   Driver Version: 5.1   CUDA Version: 12.4 |"
    project.script("bin/nvidia-smi", f'[ "$1" ] && echo 8.9 || echo "{header}"')
    monkeypatch.setenv("PATH", f"{project / 'bin'}:{os.environ['PATH']}")
    build(project, "good", source=gpu_code("sm_86", ptx_version=(8, 7)))
    build(project, "bad", source=gpu_code("compute_80", ptx_version=(8, 7)))
    status, said, _ = inspect("good")
    assert (status, "It has code for sm_89, with this driver for CUDA 12.4." in said) == (0, True)
    status, said, _ = inspect("bad")
    assert (status, "only PTX for sm_89, from CUDA 12.8, which a driver for 12.4 cannot read" in said) == (1, True)


def test_a_folder_with_nothing_built_serves_no_gpu(project, inspect):
    (project / "build").mkdir()
    assert (inspect("./build")[0], inspect("--arch", "86", "./build")[0]) == (0, 1)


def test_a_note_is_no_finding(project, inspect):
    build(project, "app", options=build(project, "x/y/libnvidia-ml.so.9"))
    status, said, _ = inspect("--json", "app")
    assert (status, json.loads(said)["findings"], json.loads(said)["notes"][0]["rule"]) == (0, [], "driver")


def test_nothing_that_it_inspects_is_run(project, inspect):
    source = '#include <stdio.h>\n__attribute__((constructor)) void f(void) { fopen("%s", "w"); }\n' % (project / "ran")
    env = Environment(project)
    extension(project, env.site / "ops/_C.so", source=source)
    project.write(env.site / "ops/__init__.py", f"open({str(project / 'ran')!r}, 'w')")
    env.record("ops")
    assert inspect("--python", "env", "ops", build(project, "app", source=source))[0] == 0
    assert not (project / "ran").exists()


def test_a_bare_name_means_the_package_and_not_its_sources(project, inspect):
    env = Environment(project)
    path = extension(project, env.site / "ops/_C.so")
    env.record("ops")
    project.write("ops/__init__.py", "")
    _, said, remark = inspect("--python", env.python, "ops")
    assert (path in said, "write ./ops" in remark) == (True, True)
    assert "There is no program" in inspect("--python", env.python, "./ops")[1]


def test_a_file_of_another_environment_is_not_held_against_this_one(project, inspect):
    env = Environment(project)
    path = extension(project, env.site / "ops.so", options=env.add_torch())
    status, _, remark = inspect(path)
    assert (status, "--python" in remark) == (0, True)


def test_what_cannot_be_read_exits_2_and_the_rest_is_told(project, inspect):
    build(project, "out/app")
    os.truncate(shutil.copy("out/app", "out/cut"), 3000)
    status, said, error = inspect("out", "k.cu")
    assert (status, "out/app: program" in said) == (2, True)
    assert ("out/cut is cut short" in error, "k.cu is not a program" in error) == (True, True)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("absent", "has no such package"),
        ("./absent", "no such file or folder"),
        ("--arch fast k.cu", "not a GPU architecture"),
        ("--arch 860 k.cu", "not a GPU architecture"),
        ("--python absent k.cu", "cannot find absent"),
        ("--python true k.cu", "does not answer as Python"),
    ],
)
def test_mistakes(inspect, words, message):
    with pytest.raises(UsageError, match=message):
        inspect(*words.split())
