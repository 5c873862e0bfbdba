"""What fails in a program itself, before any build tool starts. PyTorch is a stand-in, except in the large test."""

import shutil
import sys

import pytest

from nvccfix._build.own_faults import takes_nvcc_for_granted
from tests.support import need
from tests.toolchain.machines import Machine
from tools import toolbox

# It fails where PyTorch's does, and its `load` compiles with nvcc what is only C.
CPP_EXTENSION = """
import os, shutil, subprocess, sys, torch
CUDA_HOME = os.environ.get("CUDA_HOME")
def _join_cuda_home(*paths):
    if CUDA_HOME is None:
        raise OSError("CUDA_HOME environment variable is not set.")
    return os.path.join(CUDA_HOME, *paths)
def _get_cuda_arch_flags(cflags=None):
    return [each for each in os.environ.get("TORCH_CUDA_ARCH_LIST", "").split(";") if each][-1]
def verify_ninja_availability():
    if not shutil.which("ninja"):
        raise RuntimeError("Ninja is required to load C++ extensions")
def _import_module_from_library(name, path, is_python_module):
    return type(sys)(name)
def load(name):
    verify_ninja_availability()
    rule = f"rule cc\\n  command = {_join_cuda_home('bin', 'nvcc')} -c $in -o $out\\n"
    open("build.ninja", "w").write(f"{rule}build a.o: cc a.cpp\\n")
    module = _import_module_from_library(name, ".", True)
    module.newest = _get_cuda_arch_flags()
    subprocess.run(["ninja"], capture_output=True, check=True)
    return module
"""
START = "open('steps', 'a').write('ran')\nfrom torch.utils import cpp_extension\n"
INSISTS = f"{START}try:\n    print(cpp_extension.load('op').newest)\nexcept ImportError:\n    print('slow')\n"
SWALLOWS = f"{START}try:\n    print(cpp_extension.load('op').newest)\nexcept Exception:\n    print('slow')\n"


@pytest.fixture
def machine(project, monkeypatch):
    need("ninja", "`apt install ninja-build`")
    machine = Machine(project, monkeypatch)
    machine.pytorch("13.0")
    (machine.site / "torch/utils").mkdir()
    (machine.site / "torch/__init__.py").write_text("from torch import version\n")
    (machine.site / "torch/version.py").write_text("__version__ = '2.0.0'\ncuda = '13.0'\n")
    (machine.site / "torch/utils/cpp_extension.py").write_text(CPP_EXTENSION)
    monkeypatch.delenv("TORCH_CUDA_ARCH_LIST", raising=False)
    project.write("a.cpp", "uint32_t count;\n")
    project.write("train.py", INSISTS)
    return machine


def run(machine, *command, options=(), **environment):
    done = machine.project.succeeds(machine.nvccfix("run", *options, "--", *command), **environment)
    assert "internal error" not in done.stderr
    return done


@pytest.mark.large
def test_a_program_gets_a_toolkit_gpus_and_its_kernels_in_one_run(machine, project):
    machine.nvcc_wheel()
    machine.fails([sys.executable, "train.py"], "CUDA_HOME")
    done = run(machine, sys.executable, "train.py")
    assert done.stdout == "9.0+PTX\n"
    assert "with wrong-toolkit, gpu-arch, missing-include" in done.stderr
    assert "remembered" not in done.stderr
    assert (project / "steps").read_text() == "ran" * 2
    built = (project / "a.o").stat().st_mtime_ns
    assert run(machine, sys.executable, "train.py").stdout == "9.0+PTX\n"
    assert (project / "a.o").stat().st_mtime_ns == built


@pytest.fixture
def no_gpu(machine, project):
    project.script("bin/nvidia-smi", "exit 9")
    machine.on_path(project / "bin")
    machine.nvcc_wheel()


@pytest.mark.large
@pytest.mark.usefixtures("no_gpu")
def test_one_that_falls_back_gets_its_kernels_when_the_user_asks(machine, project):
    project.write("train.py", SWALLOWS)
    done = run(machine, sys.executable, "train.py")
    assert done.stdout == "slow\n"
    assert f"nvccfix run --fetch --arch 8.6 -- {sys.executable} train.py" in done.stderr
    assert run(machine, sys.executable, "train.py", options=["--fetch"]).stdout == "9.0+PTX\n"
    assert run(machine, sys.executable, "train.py").stdout == "9.0+PTX\n"


@pytest.mark.large
@pytest.mark.usefixtures("no_gpu")
def test_kernels_with_which_such_a_program_fails_are_not_given_again(machine, project):
    project.write("a.cpp", "")
    project.write("train.py", f"{SWALLOWS}else:\n    raise RuntimeError('Found no GPU')\n")
    assert "the next run goes without it again" in machine.declines(sys.executable, "train.py", options=["--fetch"])
    assert run(machine, sys.executable, "train.py").stdout == "slow\n"


@pytest.mark.large
def test_a_script_may_give_the_program_a_pythonpath_of_its_own(machine, project):
    machine.nvcc_wheel()
    project.script("train.sh", f"PYTHONPATH={machine.site} {sys.executable} train.py")
    assert run(machine, "./train.sh").stdout == "9.0+PTX\n"


def test_a_program_that_only_looks_sees_what_it_would_have(machine, project):
    machine.nvcc_wheel()
    project.write("train.py", f"{START}import os\nprint(cpp_extension.CUDA_HOME, os.getenv('TORCH_CUDA_ARCH_LIST'))\n")
    done = run(machine, sys.executable, "train.py", options=["--fetch"])
    assert done.stdout == "None None\n"
    assert "cure" not in done.stderr


@pytest.mark.large
def test_the_users_own_values_stay(machine):
    done = run(machine, sys.executable, "train.py", CUDA_HOME=machine.toolkit(), TORCH_CUDA_ARCH_LIST="8.6")
    assert done.stdout == "8.6\n"


@pytest.mark.large
def test_with_no_fitting_toolkit_the_download_is_named(machine):
    (machine.site / "torch/version.py").write_text("__version__ = '2.0.0'\ncuda = '12.4'\n")
    assert f"nvccfix run --fetch -- {sys.executable} train.py" in machine.declines(sys.executable, "train.py")


@pytest.mark.large
def test_a_cure_that_is_switched_off_is_not_given(machine):
    machine.nvcc_wheel()
    machine.fails(machine.nvccfix("run", "--disable", "gpu-arch", "--", sys.executable, "train.py"), "IndexError")


def test_a_ninja_beside_a_python_that_is_not_activated_is_found(machine, project):
    home, bare = machine.toolkit(), project / "bare"
    project.script("env/bin/python", f'exec {sys.executable} "$@"')
    project.write("train.py", f"import sys\nsys.executable = '{project / 'env/bin/python'}'\n{INSISTS}")
    (project / "env/bin/ninja").symlink_to(shutil.which("ninja"))
    bare.mkdir()
    for name in ("gcc", "g++", "as"):
        (bare / name).symlink_to(shutil.which(name))
    assert "Ninja is required" in project.run(["env/bin/python", "train.py"], PATH=bare, CUDA_HOME=home).stderr
    assert run(machine, "env/bin/python", "train.py", PATH=bare, CUDA_HOME=home).stdout == "9.0+PTX\n"


def test_a_built_module_can_be_imported_by_name_unless_another_has_that(machine, project):
    machine.nvcc_wheel()
    project.write("own.py", "newest = 'own'\n")
    loads = "cpp_extension.load('op'), cpp_extension.load('own')\n"
    project.write("train.py", f"{START}{loads}import op, own\nprint(op.newest, own.newest)\n")
    assert run(machine, sys.executable, "train.py").stdout == "9.0+PTX own\n"


@pytest.mark.large
def test_the_real_pytorch_is_given_what_it_lacks(project, monkeypatch):
    machine = Machine(project, monkeypatch)
    machine.nvcc_wheel()
    project.write(
        "train.py",
        "from torch.utils import cpp_extension\ncpp_extension.CUDA_HOME = None\n"
        "cpp_extension.load('op', ['k.cu'], is_python_module=False, is_standalone=True)\n",
    )
    project.write("k.cu", "__global__ void k() {}\nint main() {}\n")
    variables = {"TORCH_EXTENSIONS_DIR": project / "built", "CUDA_VISIBLE_DEVICES": ""}
    assert "CUDA_HOME" in project.run([toolbox.torch_python(), "train.py"], **variables).stderr
    said = run(machine, toolbox.torch_python(), "train.py", **variables).stderr
    assert "machine code for sm_75, sm_80, sm_90" in said


@pytest.mark.large
@pytest.mark.parametrize("way", [[], ["--stand-in"]])
def test_a_plain_nvcc_is_supplied_at_its_first_use(machine, project, way):
    """Only the script's steps can find this toolkit, which so stands in for a download."""
    home = machine.toolkit(on_path=False)
    project.script("build.sh", f"set -e\necho ran >> steps\nexport CUDA_HOME={home}\nnvcc --version\nnvcc -c a.cpp")
    machine.fails(["./build.sh"], "nvcc: not found")
    done = run(machine, "./build.sh", options=["--fetch", *way])
    assert done.stdout.count("release 13.0") == 1
    assert "fetching" not in done.stderr
    assert (project / "a.o").exists()
    assert (project / "steps").read_text() == "ran\n" * 2


@pytest.mark.parametrize(
    ("text", "is_granted"),
    [
        ("nvcc --version\nnvcc -c k.cu || exit 1", True),
        ("subprocess.run(['nvcc', '-c', 'k.cu'])", True),
        ("if command -v nvcc; then nvcc -c k.cu; fi", False),
        ("nvcc --version >/dev/null 2>&1 && nvcc -c k.cu", False),
        ("shutil.which('nvcc') and run('nvcc -c k.cu')", False),
        ("# nvcc -c k.cu\n$CUDA/bin/nvcc -c k.cu\nmake", False),
    ],
)
def test_a_script_that_asks_for_nvcc_is_promised_none(project, text, is_granted):
    project.write("build", text)
    assert takes_nvcc_for_granted(["sh", "build"]) == is_granted
