"""`--arch`, the device link with no architecture, and the warning at the end of a build."""

import re
import shutil
import subprocess
from itertools import product

import pytest

from nvccfix._rules.local_gpu import gpu_without_code
from nvccfix._toolchain.device_code import device_code_in
from nvccfix._toolchain.machine import LocalToolchain, Toolchain
from tests.support import MODULE, NVCCFIX, announced, assert_untouched, plan, repaired, words_of

SM_90 = "-gencode arch=compute_90,code=sm_90"
SOURCES = {
    "other.cu": "__device__ int other() { return 1; }\n",
    "a.cu": "__device__ int twice(int x) { return 2 * x; }\n",
    "b.cu": "__device__ int twice(int);\n__global__ void k(int *p) { *p = twice(*p); }\nint main() {}\n",
}


class WithGpus(LocalToolchain):
    def __init__(self, *gpus):
        super().__init__()
        self._gpus = list(gpus)

    def gpus(self):
        return self._gpus


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("objects")
    for name, text in SOURCES.items():
        (folder / name).write_text(text)
    for line in (
        "nvcc -dc -arch=sm_86 a.cu b.cu",
        "nvcc -dc a.cu -o default.o",
        "nvcc -dc a.cu -o mixed.o -gencode arch=compute_90a,code=sm_90a -gencode arch=compute_100f,code=compute_100f",
        "ar rcs liba.a a.o b.o",
        "nvcc -dc other.cu",
        "ar rcs libdefault.a other.o",
        "ar rcsT libthin.a a.o b.o",
    ):
        subprocess.run(words_of(line), cwd=folder, check=True)
    return folder


@pytest.fixture
def objects(project, built):
    shutil.copytree(built, project.folder, dirs_exist_ok=True)


def images(project, line, **options):
    """The code that the real nvcc would embed for the repaired command."""
    steps = project.succeeds([*plan(line, **options).argv, "--dryrun"]).stderr
    return " ".join(sorted({f"{kind}{name}" for kind, name in re.findall(r"kind=(\w+),sm=(\w+)", steps)}))


def linked_kernels(path):
    """The architectures of a device link's result, if the kernel is in it."""
    content = path.read_bytes()
    codes = {name for unit in device_code_in(str(path)) for _, name in unit.codes}
    return codes if b".nv.info._Z1kPi" in content else set()


@pytest.mark.parametrize(
    ("flags", "arch", "expected"),
    [
        (f"{SM_90} -c", "8.6", "elf86 elf90"),
        ("-arch=sm_90 -c", "sm_80,86,120", "elf80 elf90 ptx90"),
        ("-arch=compute_80 -code=sm_80 -c", "89,90,120", "elf120 elf80 elf90"),
        ("-gencode arch=compute_90a,code=[sm_90a,compute_90a] -c", "100", "elf100 elf90a ptx90a"),
        ("-gencode arch=compute_80,code=sm_80 -c", "87", "elf80 elf87"),
        ("-arch=sm_80 -c", "90a", "elf80 elf90a ptx80"),
        ("-c", "90a", "elf75 elf90a ptx75"),
        ("-gencode arch=compute_90,code=lto_90 -dc", "86", "nvvm86 nvvm90"),
        ("-arch=sm_90 -dlto -dc", "86,89", "nvvm86 ptx86"),
        ("-gencode arch=compute_70,code=sm_70 -gencode arch=compute_80,code=sm_80 -c", "90", "elf80 elf90"),
        ("-rdc=true", "86", "elf75 elf86 ptx75"),
    ],
)
def test_the_named_gpus_get_code(project, flags, arch, expected):
    assert images(project, f"nvcc {flags} k.cu", arch=arch) == expected


@pytest.mark.large
def test_the_object_really_holds_the_code(project, each_nvcc):
    assert project.succeeds(f"{NVCCFIX} --arch 86,100a {each_nvcc} {SM_90} -c k.cu").stderr == ""
    assert sorted(device_code_in("k.o")[0].codes) == [("sm", "100a"), ("sm", "86"), ("sm", "90")]


@pytest.mark.parametrize(
    "flags",
    [
        *("-c", "-dc", "-arch=sm_80 -c", "-gencode arch=compute_80,code=sm_80 -c", "-arch=all-major -c", "-ptx"),
        *("-arch=compute_75 -c", "-arch=sm_86 -rdc=true", f"{SM_90} -E", f"{SM_90} -M", f"{SM_90} -x c++ -c"),
    ],
)
def test_a_command_that_serves_the_gpu_is_untouched(project, flags):
    assert_untouched(f"nvcc {flags} k.cu", arch="86")


def test_special_targets_serve_what_they_run_on(project):
    assert_untouched("nvcc -arch=sm_90a -c k.cu", arch="90,120")
    assert_untouched("nvcc -gencode arch=compute_100f,code=sm_100f -c k.cu", arch="103")


def test_a_phase_with_one_target_gets_it_replaced(project):
    assert repaired(f"nvcc {SM_90} -ptx k.cu", arch="120,86") == ["-ptx", "k.cu", "-arch", "sm_86"]
    assert repaired("nvcc -arch=sm_75 -cubin k.cu", arch="86,89") == ["-arch=sm_86", "-cubin", "k.cu"]
    made = plan("nvcc -cubin k.cu", arch="86,90")
    assert made.argv == made.original
    assert "none of them runs on sm_86, sm_90" in announced(made)


def test_a_gpu_that_is_too_new_gets_ptx(project):
    assert images(project, f"nvcc {SM_90} -c k.cu", arch="130") == "elf90 ptx121"
    assert "has no sm_130 yet, so it gets PTX" in announced(plan(f"nvcc {SM_90} -c k.cu", arch="130"))
    assert images(project, f"nvcc {SM_90} -dc k.cu", arch="130") == "elf121 elf90 ptx121"


@pytest.mark.parametrize(("cuda", "arch", "needs"), [((13, 0), "61", "9.0 to 12.9"), ((11, 8), "90a", "12.0 or later")])
def test_the_needed_toolkit_is_named(cuda, arch, needs):
    made = plan("nvcc -c k.cu", arch=arch, toolchain=Toolchain(cuda))
    assert made.argv == made.original
    assert announced(made).endswith(f"it needs CUDA {needs}")


def test_native(project):
    assert images(project, f"nvcc {SM_90} -c k.cu", arch="native", toolchain=WithGpus(89)) == "elf89 elf90"
    assert images(project, "nvcc -arch=native -c k.cu", arch="90,80", toolchain=WithGpus()) == "elf80 elf90 ptx90"
    assert "found no GPU" in announced(plan("nvcc -c k.cu", arch="native", toolchain=WithGpus()))


@pytest.mark.large
def test_a_device_link_gets_machine_code(project, objects):
    project.succeeds(f"{NVCCFIX} nvcc -arch=sm_86 -dlink a.o b.o -o link.o", NVCCFIX_ARCH="120")
    assert linked_kernels(project / "link.o") == {"86", "120"}


@pytest.mark.large
def test_a_cmake_build_with_separable_compilation(project):
    for name, text in SOURCES.items():
        project.write(name, text)
    project.cmake_project("set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)\nadd_executable(app a.cu b.cu)")
    way_in = f"-DCMAKE_PROJECT_INCLUDE_BEFORE={MODULE}"
    done = project.cmake_build(way_in, "-DCMAKE_CUDA_ARCHITECTURES=90-real", "-DNVCCFIX_ARCH=8.6")
    assert done.returncode == 0, done.output
    assert linked_kernels(project / "build/CMakeFiles/app.dir/cmake_device_link.o") == {"86", "90"}


def test_an_object_without_the_code_is_named(project, objects):
    made = plan("nvcc -arch=sm_86 a.o b.o", arch="75")
    assert made.argv == made.original
    assert "a.o has no code for sm_75" in announced(made)


@pytest.mark.large
@pytest.mark.parametrize("inputs", ["a.o b.o", "liba.a", "libthin.a", "host.o -L. -la", "liba.a libdefault.a"])
def test_a_device_link_follows_its_objects(project, objects, inputs):
    project.write("host.cpp", "")
    project.succeeds("g++ -c host.cpp")
    project.succeeds(f"nvcc -dlink {inputs} -o plain.o")
    assert linked_kernels(project / "plain.o") == set()
    assert "linking for sm_86" in project.succeeds(f"{NVCCFIX} nvcc -dlink {inputs} -o link.o").stderr
    assert linked_kernels(project / "link.o") == {"86"}


def test_a_whole_link_follows_its_objects(project, objects):
    assert "SM Arch ('sm_75') not found" in project.succeeds("nvcc a.o b.o -o app").stderr
    assert "nvlink" not in project.succeeds(f"{NVCCFIX} nvcc a.o b.o -o app").stderr
    assert repaired("nvcc -dlink mixed.o b.o")[3:] == words_of(
        "-gencode arch=compute_90a,code=sm_90a -gencode arch=compute_100f,code=sm_100f"
    )


def test_links_that_need_no_help(project, objects):
    project.succeeds("nvcc -arch=sm_86 -dlink a.o b.o -o link.o")
    project.write("cut.o", (project / "a.o").read_bytes()[:380])
    project.write("empty.o", "")
    for inputs in ("a.o b.o link.o", "default.o", "-nodlink a.o b.o", "-lib a.o", "cut.o empty.o absent.o"):
        assert_untouched(f"nvcc {inputs} -o app")


def test_the_only_ptx_is_kept(project, objects):
    flags = "-gencode arch=compute_70,code=[sm_70,compute_70] -gencode arch=compute_86,code=sm_86"
    assert images(project, f"nvcc {flags} -c k.cu") == "elf86 ptx75"
    assert "the only PTX is now for compute_75" in announced(plan(f"nvcc {flags} -c k.cu"))
    assert images(project, f"nvcc {flags} -arch=compute_90 -c k.cu") == "elf86 ptx90"
    project.succeeds(f"{NVCCFIX} nvcc {flags} -dlink a.o b.o -o link.o")
    assert linked_kernels(project / "link.o") == {"86"}


def said_after(gpus, *lines):
    return gpu_without_code([("nvcc", words_of(line)) for line in lines], WithGpus(*gpus))


def test_a_build_with_nothing_for_the_local_gpu():
    probe = "-v CMakeCUDACompilerId.cu"
    said = said_after([86], probe, f"{SM_90} --options-file includes.rsp -c k.cu", "k.o -o app", "--version")
    assert "(sm_86): the code is for sm_90" in said
    assert "--arch 86`" in said
    assert "--arch 61 --cuda 12.9`" in said_after([61], "-c k.cu")
    assert said_after([90], f"{SM_90} -gencode arch=compute_75,code=sm_75 -dc k.cu", "-dlink k.o")


@pytest.mark.parametrize(
    ("gpus", "lines"),
    [
        ([], [f"{SM_90} -c k.cu"]),
        ([86], []),
        ([86], ["-c k.cu"]),
        ([61, 90], [f"{SM_90} -c k.cu"]),
        ([86], [f"{SM_90} -c a.cu", "-arch=sm_80 -c b.cu"]),
        ([61], ["--options-file all.rsp -c k.cu"]),
        ([86], ["-arch=nonsense -c k.cu"]),
    ],
)
def test_builds_that_get_no_warning(gpus, lines):
    assert said_after(gpus, *lines) is None


def test_any_list_settles_and_then_needs_nothing_more():
    lists = ("", "-arch=native", "-arch=all", "-arch=sm_35", "-arch=sm_90a", "-arch=compute_80 -code=sm_80", SM_90)
    phases = ("-c k.cu", "-dc k.cu", "-ptx k.cu", "-cubin k.cu", "-dlto -dc k.cu", "-dlto k.cu", "-dlink k.o", "k.o")
    for flags, phase, arch, cuda in product(lists, phases, ("61", "75,90a", "86,130", "101"), ((11, 4), (13, 0))):
        once = plan(f"nvcc {flags} {phase}", arch=arch, toolchain=Toolchain(cuda)).argv
        assert plan(once, arch=arch, toolchain=Toolchain(cuda)).argv == once
