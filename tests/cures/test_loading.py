"""Programs that do not load, or whose own ptxas does not fit, under `run`. The loader is the real one."""

import shutil
import sys

import pytest

from nvccfix._checks.running import with_facts_of_a_program
from nvccfix._faults.facts import Facts
from nvccfix._providers.conditions import Unmet
from nvccfix._recipe.needs import Assembler
from tests.cures.choices import Choices, show_gpu
from tests.toolchain.machines import add_library, shared_library

PRINTS = '#include <stdio.h>\nint {0}(void);\nint main() {{ fputs("ran\\n", stderr); printf("%d", {0}()); }}\n'


@pytest.fixture
def machine(project, monkeypatch):
    monkeypatch.delenv("LD_LIBRARY_PATH", raising=False)
    return Choices(project, monkeypatch)


def run(machine, *words):
    done = machine.project.run(machine.nvccfix("run", *words))
    assert "internal error" not in done.stderr
    return done


def link(project, library, function="cublasGetVersion", *words):
    project.write("main.c", PRINTS.format(function))
    project.succeeds(["gcc", "main.c", library, "-o", "app", *words])


def old_cublas(project, monkeypatch):
    """Puts a copy that lacks every function on the loader's path."""
    shared_library(project / "old/libcublas.so.12", "int cublasOld;")
    monkeypatch.setenv("LD_LIBRARY_PATH", str(project / "old"))


def test_a_program_gets_its_library_without_a_failed_run(machine, project):
    link(project, machine.wheel("cublas", 12, answer=7) / "lib/libcublas.so.12")
    project.fails("./app", "libcublas.so.12: cannot open")
    done = run(machine, "./app")
    assert (done.returncode, done.stdout, done.stderr.count("ran")) == (0, "7", 1)
    assert "cannot open" not in done.stderr


def test_a_library_that_only_another_one_needs_is_seen_too(machine, project):
    library = machine.wheel("cublas", 12, answer=7) / "lib/libcublas.so.12"
    shared_library(project / "libwork.so", "int cublasGetVersion(); int work() { return cublasGetVersion(); }", library)
    link(project, "libwork.so", "work", "-Wl,-rpath,$ORIGIN", f"-Wl,-rpath-link,{library.parent}")
    assert run(machine, "./app").stdout == "7"


def test_one_that_the_machine_lacks_is_named_with_the_command(machine, project):
    add_library(project / "vendor", "cublas", 11, 1)
    link(project, project / "vendor/lib/libcublas.so.11")
    shutil.rmtree(project / "vendor")
    done = run(machine, "./app")
    assert done.returncode == 127
    assert "if you allow it: nvccfix run --fetch -- ./app" in done.stderr
    assert done.stderr.endswith("nvccfix run --fetch -- ./app\n")
    assert "Next step" not in done.stderr  # the last line is that step


def test_a_program_that_loads_is_untouched(machine, project, monkeypatch):
    """It never calls the function that the copy on the path lacks."""
    library = machine.wheel("cublas", 12) / "lib/libcublas.so.12"
    body = 'if (count > 1) cublasGetVersion(); puts(getenv("LD_LIBRARY_PATH"));'
    project.write("main.c", f"char *getenv(); int main(int count) {{ {body} }}")
    project.succeeds(["gcc", "-w", "main.c", library, "-o", "app", "-Wl,-z,lazy"])
    old_cublas(project, monkeypatch)
    done = run(machine, "--fetch", "--retry", "./app")
    assert (done.stdout, done.stderr) == (f"{project / 'old'}\n", "")


def test_a_programs_own_copy_comes_before_one_that_shadows_it(machine, project, monkeypatch):
    add_library(project.folder, "cublas", 12, answer=7)
    machine.wheel("cublas", 12, answer=1)
    link(project, "lib/libcublas.so.12", "cublasGetVersion", "-Wl,--enable-new-dtags,-rpath,$ORIGIN/lib")
    old_cublas(project, monkeypatch)
    assert run(machine, "--retry", "./app").stdout == "7"


@pytest.mark.large
def test_a_script_runs_once_and_only_it_gets_the_cure(machine, project, monkeypatch):
    library = machine.wheel("cublas", 12, answer=7) / "lib/libcublas.so.12"
    source = "int cublasGetVersion(); int work() { return cublasGetVersion(); }"
    shared_library(project / "ext.so", source, library, f"-Wl,--enable-new-dtags,-rpath,{library.parent}")
    project.write("use.py", "import ctypes\nopen('runs', 'a').write('x')\nprint(ctypes.CDLL('./ext.so').work())\n")
    project.write("other.py", "import os\nprint(os.environ['LD_LIBRARY_PATH'])\n")
    old_cublas(project, monkeypatch)
    first = run(machine, sys.executable, "use.py")
    assert (first.returncode, (project / "runs").read_text()) == (1, "x")
    assert "the next run will differ" in first.stderr
    other = run(machine, sys.executable, "other.py")
    assert (other.stdout, other.stderr) == (f"{project / 'old'}\n", "")
    assert run(machine, sys.executable, "use.py").stdout == "7\n"


@pytest.mark.large
def test_all_the_wheels_come_with_the_first_that_is_missed(machine, project):
    machine.wheel("cublas", 12)
    machine.wheel("cudnn", 12)
    project.write("use.py", "import ctypes\nctypes.CDLL('libcublas.so.12')\nctypes.CDLL('libcudnn.so.9')\n")
    machine.rescues("cannot open", sys.executable, "use.py", options=["--retry"])


@pytest.mark.large
def test_a_setup_py_finds_a_library_by_its_bare_name(machine, project):
    machine.wheel("cublas", 12, answer=7)
    machine.pytorch("12.6")
    project.write("setup.py", "import ctypes\nassert ctypes.CDLL('libcublas.so').cublasGetVersion() == 7\n")
    machine.rescues("libcublas.so: cannot open", sys.executable, "setup.py", "build_ext")


@pytest.mark.parametrize("library", ["libcuda.so.1", "libfoo.so.1"])
def test_another_library_is_not_tried_again(machine, project, library):
    project.write("use.py", f"raise OSError('{library}: cannot open shared object file: No such file or directory')")
    assert "attempt 2" not in machine.declines(sys.executable, "use.py", options=["--retry", "--fetch"])


def test_a_program_gets_a_ptxas_that_knows_the_gpu(machine, project):
    machine.toolkit()
    old = project.script(
        "ptxas", "echo \"ptxas fatal   : Value 'sm_120' is not defined for option 'gpu-name'\"; exit 1"
    )
    project.write("k.ptx", ".version 8.0\n.target sm_90\n.address_size 64\n.visible .entry k() { ret; }\n")
    project.script(
        "jit.sh", f'${{TRITON_PTXAS_PATH:-{old}}} --gpu-name=sm_120 k.ptx -o k.cubin && echo "$XLA_FLAGS" > xla'
    )
    machine.rescues("not defined", "./jit.sh", options=["--retry"])
    assert (project / "k.cubin").stat().st_size
    assert (project / "xla").read_text().startswith("--xla_gpu_cuda_data_dir=/")


@pytest.mark.parametrize(
    ("need", "driver", "expected"),
    [
        (Assembler("120"), "13.0", "12.9"),
        (Assembler("110"), "13.0", "13.0"),
        (Assembler(newest=(12, 9)), "13.0", "12.9"),
        (Assembler("110"), "12.8", "driver is for CUDA 12.8"),
        (Assembler("110", (12, 9)), "13.0", "update the package"),
    ],
)
def test_which_ptxas_it_gets(machine, project, need, driver, expected):
    machine.install("13.0", "12.4", "12.9")
    show_gpu(machine, "12.0", driver)
    for release in ("13.0", "12.9"):
        project.script(machine.folder / f"cuda-{release}/bin/ptxas", "")
    try:
        told = machine.meet(need)[1].environment.variables["TRITON_PTXAS_PATH"]
    except Unmet as reason:
        told = str(reason)
    assert (f"/cuda-{expected}/" if expected[0].isdigit() else expected) in told


@pytest.mark.parametrize(
    ("line", "facts"),
    [
        (
            "libcusparse.so.12: undefined symbol: __nvJitLinkAddData_12_1, version libnvJitLink.so.12",
            "libnvJitLink.so.12",
        ),
        (
            "Unable to load any of {libcudnn_ops.so.9.1.0, libcudnn_ops.so.9.1, libcudnn_ops.so.9, libcudnn_ops.so}",
            "libcudnn_ops.so.9",
        ),
        ("nvrtc: error: failed to open libnvrtc-builtins.so.12.4.", "libnvrtc-builtins.so.12.4"),
        ("RuntimeError: cuDNN version incompatibility: PyTorch was compiled against (9, 1, 0)", "libcudnn.so"),
        ("ext.so: undefined symbol: foo, version libfoo.so.1", ""),
    ],
)
def test_the_library_that_a_message_is_about(line, facts):
    assert with_facts_of_a_program(Facts(), line).library == facts
