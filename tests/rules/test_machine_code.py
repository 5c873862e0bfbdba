"""Machine code for the GPU that will run a repaired or cured command, and warps that stay in step."""

from itertools import product

import pytest

from nvccfix._rules.registry import IN_STEP_VARIABLE, MACHINE_CODE_VARIABLE
from nvccfix._toolchain.device_code import device_code_in
from nvccfix._toolchain.machine import LocalToolchain, Toolchain
from tests.support import announced, assert_untouched, conda_nvcc, plan, repaired

CURED, IN_STEP = {MACHINE_CODE_VARIABLE: "1"}, {IN_STEP_VARIABLE: "1"}


class Gpus:
    def having(self, *gpus, driver=None):
        self.gpus, self.driver_cuda = lambda: [*gpus], lambda: driver
        return self


class Described(Gpus, Toolchain):
    pass


class Real(Gpus, LocalToolchain):
    pass


def only(name):
    return f"-gencode arch=compute_{name},code=sm_{name}"


def flags(line, cuda, gpus=(), driver=None, **options):
    toolchain = Described(cuda).having(*gpus, driver=driver)
    return " ".join(word for word in repaired(f"nvcc {line} k.cu", toolchain=toolchain, **options) if "_" in word)


@pytest.mark.large
def test_a_repaired_object_has_machine_code_for_the_local_gpu(project):
    project.fails("nvcc -arch=sm_35 -c k.cu", "Unsupported gpu architecture")
    project.succeeds(plan("nvcc -arch=sm_35 -c k.cu", toolchain=Real().having(86)).argv)
    assert sorted(device_code_in("k.o")[0].codes) == [("compute", "75"), ("sm", "75"), ("sm", "86")]


@pytest.mark.parametrize(
    ("line", "cuda", "gpu", "expected"),
    [
        ("-arch=sm_35 -c", (12, 9), 86, "-arch=sm_50 arch=compute_50,code=sm_86"),
        ("-arch=sm_35 -c", (13, 0), 75, "-arch=sm_75"),
        (f"{only(35)} {only(60)} -c", (12, 9), 89, "arch=compute_60,code=sm_60 arch=compute_60,code=sm_89"),
        (f"{only(35)} {only(75)} -c", (13, 0), 86, "arch=compute_75,code=sm_75 arch=compute_86,code=sm_86"),
        (f"{only(35)} {only(75)} -c", (12, 4), 120, "arch=compute_75,code=sm_75 arch=compute_90,code=compute_90"),
        (f"{only(35)} {only(90)} -c", (13, 0), 86, "arch=compute_90,code=sm_90"),
        ("-arch=sm_35 -cubin", (13, 0), 86, "-arch=sm_86"),
        ("-arch=sm_35 -ptx", (13, 0), 86, "-arch=sm_75"),
    ],
)
def test_what_a_repaired_list_gets(line, cuda, gpu, expected):
    assert flags(line, cuda, [gpu]) == expected


def test_arch_takes_the_place_of_the_local_gpu():
    assert flags("-arch=sm_35 -c", (13, 0), [86], arch="90") == "-arch=sm_75 arch=compute_75,code=sm_90"


def test_a_list_that_the_toolkit_accepts_gets_nothing():
    assert_untouched(f"nvcc {only(75)} -c k.cu", toolchain=Described((13, 0)).having(86, driver=(12, 2)))


@pytest.mark.parametrize(
    ("gpu", "driver", "added"), [(86, (12, 2), " arch=compute_75,code=sm_86"), (86, (12, 9), ""), (61, (12, 2), "")]
)
def test_ptx_serves_arch_only_if_that_gpus_driver_reads_it(gpu, driver, added):
    assert flags("-arch=sm_75 -c", (12, 9), [gpu], driver, arch="86") == "-arch=sm_75" + added


def test_under_a_cure_every_list_serves_the_gpu():
    assert flags("-c", (11, 8), [86], environment=CURED) == (
        "arch=compute_52,code=[sm_52,compute_52] arch=compute_52,code=sm_86"
    )
    assert flags(f"{only(35)} -c", (11, 8), environment=CURED).endswith(" arch=compute_35,code=compute_35")
    for line, gpus in ((only(80), []), (only(80), [86]), (only("90a"), [120])):
        assert_untouched(f"nvcc {line} -c k.cu", toolchain=Described((12, 9)).having(*gpus), environment=CURED)


@pytest.mark.parametrize(
    ("arch", "source", "is_warned"),
    [("35", "volatile __shared__ int sums[32];", True), ("35", "", False), ("70", "volatile __shared__ int s;", False)],
)
def test_only_code_from_before_volta_is_warned_of_warps(project, arch, source, is_warned):
    project.write("k.cu", source)
    assert ("in step" in announced(plan(f"nvcc -arch=sm_{arch} -c k.cu"))) == is_warned


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("-arch=sm_86 -c", "arch=compute_60,code=[sm_86,compute_60]"),
        (f"{only(52)} {only(120)} -c", "arch=compute_52,code=sm_52 arch=compute_60,code=sm_120"),
        ("-arch=native -c", "arch=compute_60,code=sm_89"),
        ("-arch=sm_86 -ptx", "-arch=compute_60"),
        ("-arch=sm_86 -cubin", "arch=compute_60,code=sm_86"),
        ("-arch=sm_61 -c", "-arch=sm_61"),
    ],
)
def test_in_step_the_source_is_compiled_as_for_pascal(line, expected):
    assert flags(line, (12, 9), [89], environment=IN_STEP) == expected


@pytest.mark.large
@pytest.mark.parametrize("line", ["-arch=sm_86 -c", "-arch=sm_120 -cubin", "-arch=sm_75 -ptx", "-arch=all-major -dc"])
def test_the_real_nvcc_then_takes_warp_calls_without_a_mask(project, line):
    project.write("k.cu", "__global__ void k(int *p) { *p = __any(*p); }\n")
    project.fails(f"{conda_nvcc()} {line.replace('-ptx', '-c')} k.cu", "without '.sync' is not supported")
    project.succeeds(plan(f"{conda_nvcc()} {line} k.cu", environment=IN_STEP).argv)


def test_any_list_settles_under_the_cures():
    lists = ("", "-arch=native", "-arch=all", "-arch=sm_35", "-arch=sm_90a", "-arch=sm_130", only(52), only(90))
    phases = ("-c k.cu", "-dc k.cu", "-ptx k.cu", "-cubin k.cu", "-dlto -dc k.cu", "-dlto k.cu", "-dlink k.o", "k.cu")
    for names, phase, arch, gpu, cuda in product(lists, phases, ("", "86,130"), (61, 130), ((11, 8), (12, 9))):
        options = {"arch": arch, "toolchain": Described(cuda).having(gpu), "environment": CURED | IN_STEP}
        once = plan(f"nvcc {names} {phase}", **options).argv
        assert plan(once, **options).argv == once
