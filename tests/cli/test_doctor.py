import json
import os
import shutil
import sys
from pathlib import Path

import pytest

from nvccfix._base.settings import Settings
from nvccfix._cli import doctor
from nvccfix._toolchain import search
from tests.support import NVCCFIX, conda_nvcc, wheel_nvcc
from tools import toolbox

DOCTOR = f"{NVCCFIX} doctor"


def with_tools(project):
    return f"{project / 'bin'}:{os.environ['PATH']}"


def test_a_sound_machine_and_nothing_private(project):
    project.script("bin/g++-15", 'case "$*" in -dumpversion) echo 15;; *) exit 1;; esac')
    said = project.succeeds(DOCTOR, PATH=with_tools(project), HOME=project.folder, TOKEN="hunter2").stdout
    for expected in (
        "CUDA 13.0",
        "wins",
        "✗ ~/bin/g++-15",
        "without repairs: builds",
        "75 80 86",
        "can compile",
        "Next:",
    ):
        assert expected in said
    assert "hunter2" not in said
    assert str(project.folder) not in said


@pytest.mark.large
def test_a_machine_that_compiles_only_with_repairs(project):
    report = project.json(f"{DOCTOR} --json", NVCC_CCBIN="/no/g++")
    assert report["can_compile"]
    assert [row["ok"] for row in report["rows"] if row["subject"] == "test compile"] == [False, True]
    assert report["findings"][0]["rule"] == "host-compiler"


@pytest.mark.large
@pytest.mark.parametrize("how", ["beside nvcc", "NVCC_PREPEND_FLAGS"])
def test_the_default_compiler_named_is_the_one_that_nvcc_runs(project, how):
    wheel = Path(wheel_nvcc()).parent.parent
    shutil.copytree(wheel / "bin", project / "cuda/bin")
    for name in ("include", "lib", "nvvm"):
        (project / "cuda" / name).symlink_to(wheel / name)
    spy = project.script(
        "cuda/bin/gcc" if how == "beside nvcc" else "spy", f'touch "$0.ran"; exec {shutil.which("g++")} "$@"'
    )
    variables = {"CUDA_HOME": project / "cuda", **({} if how == "beside nvcc" else {how: f"-ccbin={spy}"})}
    project.succeeds("cuda/bin/nvcc -E k.cu", **variables)
    assert spy.with_suffix(".ran").exists()
    assert f"{spy}, as nvcc does" in project.succeeds(DOCTOR, **variables).stdout


@pytest.mark.large
def test_a_machine_that_cannot_compile_exits_1(project):
    assert project.fails(f"{DOCTOR} --ccbin /no/g++", "cannot compile CUDA").returncode == 1


@pytest.mark.large
def test_two_toolkits_an_old_gpu_and_another_pytorch(project):
    other = conda_nvcc()
    project.script("bin/nvidia-smi", "echo 3.5")
    project.write("packages/torch/__init__.py", "raise SystemExit('torch must not be imported')")
    project.write("packages/torch/version.py", "__version__ = '2.4.0+cu118'\ncuda: Optional[str] = '11.8'\n")
    variables = {"PATH": with_tools(project), "PYTHONPATH": project / "packages", "CUDA_HOME": toolbox.CONDA_TOOLKIT}
    report = project.json(f"{DOCTOR} --json", **variables)
    toolkits = [(row["text"][:9], row["ok"]) for row in report["rows"] if row["subject"] == "toolkit"]
    assert toolkits[:2] == [("CUDA 12.9", True), ("CUDA 13.0", None)], other
    messages = " ".join(finding["message"] for finding in report["findings"])
    assert all(part in messages for part in ("CUDA 13.0 on PATH", "sm_35 GPU", "built for CUDA 11.8"))


def test_no_cuda_at_all(monkeypatch, capsys):
    monkeypatch.setattr(search, "_candidates", lambda *_: [])  # the usual folders cannot be hidden by a variable
    assert doctor.examine_machine(Settings({}), as_json=False) == 1
    assert "Install the CUDA toolkit" in capsys.readouterr().out


def fake_torch(project, cuda, flags="", site="packages"):
    project.write(f"{site}/torch/version.py", f"__version__ = '2.9.0'\ncuda: Optional[str] = {cuda!r}\n")
    project.write(f"{site}/torch/include/ATen/cuda/CUDAConfig.h", f'#define NVCC_FLAGS_EXTRA "{flags}"\n')
    return project / site


@pytest.fixture
def examine(project, monkeypatch, capsys):
    """The report for a machine with this GPU and driver. It leaves out the test compiles, which take seconds."""

    def report(gpu="8.6", driver="13.0", **variables):
        header = f"| NVIDIA-SMI 5.1   Driver Version: 5.1   CUDA Version: {driver} |"
        project.script("bin/nvidia-smi", f'[ "$1" ] && echo {gpu} || echo "{header}"')
        for name, value in {"PATH": with_tools(project), **variables}.items():
            monkeypatch.setenv(name, str(value))
        monkeypatch.setattr(doctor, "examine_compilers", lambda *_: None)
        doctor.examine_machine(Settings(os.environ), as_json=True)
        return json.loads(capsys.readouterr().out)

    return report


def rules_of(report):
    """Without those of a partial toolkit."""
    return {finding["rule"] for finding in report["findings"]} - {"missing-cuda-library", "cuda-search-path"}


@pytest.mark.parametrize(("driver", "rules", "runs"), [("13.2", set(), True), ("12.9", {"driver"}, False)])
def test_the_driver_is_compared_with_the_toolkit(examine, driver, rules, runs):
    report = examine(driver=driver)
    assert (rules_of(report), "will not run" not in str(report["caveats"])) == (rules, runs)


def test_the_gpus_of_arch_are_compared_with_the_toolkit(examine):
    assert rules_of(examine(NVCCFIX_ARCH="8.6,90a")) == set()
    assert "not for sm_70" in str(examine(NVCCFIX_ARCH="70")["caveats"])


@pytest.mark.large
def test_a_driver_of_an_earlier_minor_release_lacks_only_ptx(examine):
    report = examine(driver="12.4", CUDACXX=conda_nvcc())
    assert "not its PTX" in str(report["findings"])
    assert "will not run" not in str(report["caveats"])


@pytest.mark.parametrize(
    ("gpu", "flags", "rules"),
    [
        ("8.9", "-gencode;arch=compute_86,code=sm_86", set()),
        ("12.0", "-gencode;arch=compute_90,code=sm_90", {"no-kernel-image"}),
        ("12.0", "-gencode;arch=compute_90,code=sm_90;-gencode;arch=compute_90,code=compute_90", set()),
    ],
)
def test_the_gpu_is_compared_with_pytorchs_kernels(project, examine, gpu, flags, rules):
    assert rules_of(examine(gpu, PYTHONPATH=fake_torch(project, "13.0", flags))) == rules


@pytest.mark.large
@pytest.mark.parametrize(("cuda", "rule"), [("12.8", "wrong-toolkit"), (None, "built-without-cuda")])
def test_all_is_not_well_when_pytorch_cannot_use_the_toolkit(project, cuda, rule):
    said = project.succeeds(DOCTOR, PYTHONPATH=fake_torch(project, cuda)).stdout
    assert "can compile CUDA, but not PyTorch extensions" in said
    assert f"{rule}: PyTorch" in said


def test_the_active_python_lends_libraries_and_the_rest_is_missing(project, examine):
    project.succeeds([sys.executable, "-m", "venv", "--without-pip", "env"])
    site = next((project / "env/lib").glob("*/site-packages"))
    fake_torch(project, "13.0", site=site)
    for name in ("include/cublas_v2.h", "lib/libcublas.so.13"):
        project.write(site / "nvidia/cu13" / name, "")
    report = examine(PATH=f"{project / 'env/bin'}:{os.environ['PATH']}")
    rows = {row["ok"]: row["text"] for row in report["rows"] if row["subject"] == "libraries"}
    assert "cccl" in rows[True]
    assert rows[None].startswith("cublas: not in the toolkit")
    assert "cusparse" in rows[False]
    assert "cublas" not in rows[False]
    assert any(row["subject"] == "PyTorch" and row["ok"] for row in report["rows"])


@pytest.mark.large
def test_cuda_chooses_the_toolkit_of_a_conda_environment(examine):
    conda_nvcc()
    rows = examine(NVCCFIX_CUDA="12", CONDA_PREFIX=toolbox.CONDA_TOOLKIT)["rows"]
    (winner,) = (row["text"] for row in rows if row["subject"] == "toolkit" and row["ok"])
    assert winner.startswith("CUDA 12.9")
    assert winner.endswith("(conda environment, wins)")
