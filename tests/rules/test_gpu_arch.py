import os
import re
import shutil
from pathlib import Path

import pytest

from nvccfix._toolchain.machine import Toolchain
from nvccfix._toolchain.toolkit import InstalledToolkit
from tests.support import MAIN, NVCCFIX, announced, assert_untouched, plan, repaired

OLDEST = {"13.0": "75", "12.9": "50"}


@pytest.fixture
def oldest(request):
    return OLDEST[request.node.callspec.params["each_nvcc"]]


def images(project, nvcc, flags):
    """The code that nvcc would put in the object file."""
    steps = project.succeeds(f"{NVCCFIX} {nvcc} {flags} -c k.cu --dryrun").stderr
    return set(re.findall(r"kind=(\w+),sm=(\w+)", steps))


def test_a_removed_target_is_dropped_when_others_remain(project, each_nvcc):
    project.write("k.cu", "#if defined __CUDA_ARCH__ && __CUDA_ARCH__ != 860\n#error wrong target\n#endif\n")
    line = f"{each_nvcc} -gencode arch=compute_35,code=sm_35 -gencode=arch=compute_86,code=sm_86 -c k.cu"
    done = project.is_rescued(line, "Unsupported gpu architecture 'compute_35'")
    assert re.fullmatch(r"nvccfix: gpu-arch: .*sm_35; dropped\n", done.stderr)


@pytest.mark.parametrize(
    "flags",
    [
        "-arch=sm_35",
        "--gpu-architecture compute_35 --gpu-code sm_35,sm_37",
        "--generate-code=arch=compute_35,code=[compute_35,sm_35]",
        """-gencode 'code="sm_30,compute_30",arch=compute_30'""",
        "-optf flags.rsp",
    ],
)
def test_with_none_left_the_oldest_is_built_with_ptx(project, each_nvcc, oldest, flags):
    project.write("flags.rsp", "-gencode arch=compute_35,code=sm_35")
    project.fails(f"{each_nvcc} {flags} -c k.cu", "nvcc fatal")
    assert images(project, each_nvcc, flags) == {("elf", oldest), ("ptx", oldest)}


@pytest.mark.large
def test_a_too_new_target_gets_ptx(project, each_nvcc):
    flags = "-gencode arch=compute_130,code=sm_130"
    project.is_rescued(f"{each_nvcc} {flags} -c k.cu", "Unsupported gpu architecture")
    assert images(project, each_nvcc, flags) == {("ptx", "121")}


@pytest.mark.large
@pytest.mark.parametrize("arch", ["sm_35", "sm_130"])
def test_compile_and_device_link_agree(project, each_nvcc, arch):
    project.write("a.cu", "__device__ int twice(int x) { return 2 * x; }\n")
    project.write("k.cu", "__device__ int twice(int);\n__global__ void k(int *p) { *p = twice(*p); }\n" + MAIN)
    project.is_rescued(f"{each_nvcc} -arch={arch} -dc a.cu k.cu", "nvcc fatal")
    project.is_rescued(f"{each_nvcc} -arch={arch} -dlink a.o k.o -o device.o", "nvcc fatal")
    project.succeeds(f"{NVCCFIX} {each_nvcc} -arch={arch} a.o k.o -o app")


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("-arch=8.6", {("elf", "86"), ("ptx", "86")}),
        ("-arch=86-real", {("elf", "86")}),
        ("-gencode arch=compute_8.6,code=sm_8.6", {("elf", "86")}),
        ("-gencode arch=compute_80+PTX,code=sm_80+PTX", {("elf", "80"), ("ptx", "80")}),
        ("-gencode arch=sm_80,code=sm_80", {("elf", "80")}),
        ("-gencode arch=compute_35,code=[sm_35,sm_80]", {("elf", "80")}),
        ("-arch=sm_80 -arch=sm_35 -gencode arch=compute_86,code=compute_86", {("ptx", "86")}),
    ],
)
def test_other_shapes(project, each_nvcc, flags, expected):
    project.fails(f"{each_nvcc} {flags} -c k.cu", "nvcc fatal")
    assert images(project, each_nvcc, flags) == expected


@pytest.mark.parametrize("target", ["130a", "130f"])
def test_an_a_or_f_target_is_never_lowered(project, each_nvcc, target):
    made = plan(f"{each_nvcc} -arch=sm_{target} -c k.cu")
    assert made.argv == made.original
    assert f"has no sm_{target}" in announced(made)


@pytest.mark.parametrize(
    "flags",
    [
        "-arch=sm_90a",
        "-gencode arch=compute_100f,code=sm_100f",
        "-arch=native",
        "-arch=all-major",
        "-arch=compute_80 -code=sm_80,sm_86",
        "-gencode arch=compute_80,code=lto_80 -dc",
        "-gencode 'arch=compute_80, code=sm_80'",
        "-arch=sm_35 -arch=sm_80",
    ],
)
def test_what_the_toolkit_accepts_is_untouched(project, each_nvcc, flags):
    project.succeeds(f"{each_nvcc} {flags} -c k.cu --dryrun")
    assert_untouched(f"{each_nvcc} {flags} -c k.cu")


def test_each_toolkit_is_asked_for_itself(project, each_nvcc, oldest):
    assert repaired(f"{each_nvcc} -arch=sm_70 -c k.cu")[0] == f"-arch=sm_{max(oldest, '70')}"


def test_a_local_gpu_left_with_no_code_is_named(project):
    nvidia_smi = project.script("bin/nvidia-smi", "printf '6.1\\n8.9\\n'")
    line = f"{NVCCFIX} nvcc -gencode arch=compute_61,code=sm_61 -gencode arch=compute_86,code=sm_86 -E k.cu"
    said = project.succeeds(line, PATH=f"{nvidia_smi.parent}:{os.environ['PATH']}").stderr
    assert "sm_61 GPU in this machine is left with NO code" in said
    assert "sm_89" not in said


def test_native_before_cuda_11_6():
    """No toolkit that old runs here, so this tests the plan."""

    class WithGpu(Toolchain):
        def gpus(self):
            return [86]

    expected = ["-gencode", "arch=compute_86,code=[sm_86,compute_86]", "-c", "k.cu"]
    assert repaired("nvcc -arch=native -c k.cu", toolchain=WithGpu((11, 4))) == expected
    assert "no GPU was found" in announced(plan("nvcc -arch=native -c k.cu", toolchain=Toolchain((11, 4))))


@pytest.mark.parametrize(("capability", "said"), [("13.0", "PTX for compute_121"), ("6.1", "left with NO code")])
def test_native_on_a_gpu_that_the_toolkit_lacks(project, capability, said):
    """The real nvcc, with scripts in place of the two programs that ask the driver."""
    real = Path(InstalledToolkit.find("nvcc").root)
    (project / "bin").mkdir()
    for path in [*real.iterdir(), *(real / "bin").iterdir()]:
        if path.name not in ("bin", "nvcc", "__nvcc_device_query"):
            (project / path.relative_to(real)).symlink_to(path)
    shutil.copy(real / "bin/nvcc", project / "bin")
    project.script("bin/__nvcc_device_query", f"printf {capability.replace('.', '')}")
    project.script("bin/nvidia-smi", f"echo {capability}")
    path = f"{project / 'bin'}:{os.environ['PATH']}"
    assert said in project.is_rescued("nvcc -arch=native -E k.cu", "Unsupported gpu architecture", PATH=path).stderr


def test_a_respelling_says_how_it_was_read(project):
    assert announced(plan("nvcc -arch=8.6+PTX -c k.cu")) == "gpu-arch: read -arch=8.6+PTX as sm_86,compute_86"


def test_an_unreadable_architecture_is_named(project):
    assert "'compute_' means" in announced(plan("nvcc -gencode arch=compute_,code=sm_ -c k.cu"))
