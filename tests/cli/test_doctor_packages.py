"""`doctor`'s audit of the installed packages."""

import os
from pathlib import Path

import pytest
import setuptools

from nvccfix._checks.destination import Destination
from nvccfix._cli.doctor_packages import audit_packages
from nvccfix._cli.doctor_report import DoctorReport
from nvccfix._toolchain.gpus import Driver
from tests.checks.support import EXTENSION, Environment, command_of, extension, gpu_code

SIZE, GONE = "_ZN3c104sizeEv", "_ZN3c104goneEv"
AGAIN = "--no-cache-dir --force-reinstall --no-deps --no-build-isolation"


@pytest.fixture
def env(project):
    return Environment(project)


def audit(env, gpus=(), driver=None):
    report = DoctorReport()
    audit_packages(report, Destination(env.python, os.environ, gpus, driver=driver and Driver("1", driver)))
    return report


def test_each_package_with_cuda_gets_a_row(project, env):
    c10 = env.add_torch(code=gpu_code("sm_86"))
    packages = {
        "fits": {"options": c10, "source": gpu_code("sm_80")},
        "older-gpu": {"options": c10, "source": gpu_code("sm_75")},
        "other-torch": {"options": c10, "uses": GONE},
        "plain": {"uses": "absent"},
        "cut": {"options": c10},
    }
    for name, how in packages.items():
        path = extension(project, env.site / name / "_C.abi3.so", **how)
        env.record(name)
    os.truncate(path, 5000)
    report = audit(env, ("86",))
    assert [(row.ok, row.text) for row in report.rows] == [
        (False, "cut 1.0: has a damaged file"),
        (True, "fits 1.0: loads, and has code for sm_86"),
        (False, "older-gpu 1.0: has no code for sm_86"),
        (False, "other-torch 1.0: does not load"),
        (True, "torch 1.0: loads, and has code for sm_86"),
    ]
    assert [each.rule for each in report.findings] == ["runtime-library", "no-kernel-image", "torch-abi"]


def test_a_pytorch_that_does_not_load_is_blamed_once(project, env):
    extension(project, env.site / "ops/_C.so", options=env.add_torch())
    env.record("ops")
    os.remove(env.site / "torch/lib/libtorch_python.so")
    report = audit(env)
    assert env.failure("import torch")
    assert [row.ok for row in report.rows] == [False, False]
    (problem,) = report.findings
    assert (problem.message[:10], "--force-reinstall" in problem.advice) == ("torch 1.0:", True)


def test_the_build_for_an_older_driver(project, env):
    extension(project, env.site / "cupy/_C.so", source=gpu_code("compute_75"))
    env.record("cupy-cuda13x", "cupy")
    pip = f"{env.python} -m pip"
    assert (
        command_of(audit(env, ("86",), (12, 4)).findings[0])
        == f"{pip} uninstall cupy-cuda13x -y && {pip} install cupy-cuda12x"
    )


@pytest.mark.parametrize(
    ("record", "ending"),
    [
        (
            {
                "origin": {
                    "url": "https://example.org/o.git",
                    "vcs_info": {"vcs": "git", "commit_id": "abc"},
                    "subdirectory": "cuda",
                }
            },
            f"{AGAIN} 'git+https://example.org/o.git@abc#subdirectory=cuda'",
        ),
        ({"origin": {"url": "file:///src/my%20ops", "dir_info": {}}}, f"{AGAIN} '/src/my ops'"),
        ({"origin": {"url": "file:///src/ops", "dir_info": {"editable": True}}}, f"{AGAIN} --editable /src/ops"),
        (
            {"origin": ["damaged"], "tag": "cp311-cp311-linux_x86_64", "requires": ["torch==1"]},
            f"{AGAIN} --no-binary ops ops==1.0",
        ),
        ({"installer": "uv", "requires": ["torch==2.6.0"]}, "/env/bin/python --upgrade ops torch==1.0"),
        ({"installer": "conda"}, "conda update ops"),
    ],
)
def test_the_command_follows_where_the_package_came_from(project, env, record, ending):
    extension(project, env.site / "ops/_C.so", options=env.add_torch(), uses=GONE)
    env.record("ops", **record)
    assert command_of(audit(env).findings[0]).endswith(ending)


@pytest.mark.large
def test_the_command_really_mends_a_package_from_a_folder_in_the_home(project, env, monkeypatch):
    monkeypatch.setenv("HOME", str(project.folder))
    monkeypatch.setenv("PATH", f"{project / 'env/bin'}:{os.environ['PATH']}")
    project.write(env.site / "tools.pth", str(Path(setuptools.__file__).parent.parent))  # pip and setuptools
    c10 = env.add_torch(GONE)
    project.write(
        "my ops/ops.c", EXTENSION.format("ops") + '#include "api.h"\nint SYMBOL(void);\nvoid *use = SYMBOL;\n'
    )
    header = project.write(env.site / "torch/include/api.h", f"#define SYMBOL {GONE}\n")
    made = f"Extension('ops', ['ops.c'], include_dirs=[{str(header.parent)!r}], extra_objects=[{c10!r}])"
    project.write("my ops/setup.py", f"from setuptools import *\nsetup(name='ops', ext_modules=[{made}])")
    project.succeeds([env.python, "-m", "pip", "install", "--no-build-isolation", "./my ops"])
    env.add_torch(SIZE)
    header.write_text(f"#define SYMBOL {SIZE}\n")
    assert GONE in env.failure("import torch, ops")
    (problem,) = audit(env).findings
    assert str(project.folder) not in problem.advice
    project.succeeds(["sh", "-c", command_of(problem)])
    assert (env.failure("import torch, ops"), audit(env).findings) == ("", [])
