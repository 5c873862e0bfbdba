"""A finding never misleads, and its advice fits the build tool and the system."""

import re

import pytest

from nvccfix._base.names import FAULTS
from nvccfix._cli.rules import REPAIRED
from nvccfix._cures import missing_include
from nvccfix._cures._old_names import PARTS
from nvccfix._faults.catalogue import missing_include as catalogued
from nvccfix._faults.registry import load_fault
from tests.faults.support import explain, names, under_run
from tests.faults.wordings import FITTED_ADVICE
from tests.support import NVCCFIX, need_make

ARCH = "nvcc fatal   : Unsupported gpu architecture 'compute_89'"
NO_THRUST = "a.cpp:1:10: fatal error: thrust/sort.h: No such file or directory"
MAKE, PIP = "make: *** [Makefile:3: k.o] Error 1", "error: subprocess-exited-with-error"
CMAKE = "make: *** [CMakeFiles/k.dir/build.make:76: CMakeFiles/k.dir/k.cu.o] Error 1"


@pytest.mark.parametrize(
    ("log", "wanted", "unwanted"),
    [
        (f"{ARCH}\n{MAKE}", "-arch=sm_86", "CMAKE"),
        (f"{ARCH}\n{CMAKE}", "`-DCMAKE_CUDA_ARCHITECTURES=86`", "TORCH"),
        (f"{PIP}\n{ARCH}", "`export TORCH_CUDA_ARCH_LIST=8.6`", "CMAKE"),
        (f"{PIP}\n{ARCH}\nC:\\Users\\ann\\setup.py", "`set TORCH_CUDA_ARCH_LIST=8.6`", "export"),
        (f"{PIP}\n{ARCH}\n{CMAKE}", "`export CMAKE_ARGS=-DCMAKE_CUDA_ARCHITECTURES=86`", "TORCH"),
        (f"Killed\n{MAKE}", "`make -j2`", "cmake"),
        (
            "The build backend returned an error\nNo module named 'torch'",
            "`uv pip install --no-build-isolation",
            "`pip",
        ),
        ("/usr/local/cuda-12.4/bin/nvcc -c k.cu\nfatal error: cufft.h: No such file", "libcufft-dev-12-4", "conda"),
        ("/opt/conda/envs/e/a.h:1:2: fatal error: cufft.h: No such file", "conda-forge libcufft-dev", "apt"),
        ("#error C++20 or later compatible compiler is required to use ATen.", "-std=c++20", "17"),
        (f"/usr/bin/nvcc -isystem=/usr/local/cuda-11.8/include -c k.cu\n{ARCH}", "another toolkit", "this is"),
        (f"Collecting numba-cuda-0.4.0\n{ARCH}", "needs CUDA 11.8 or later.", "0.4"),
        *FITTED_ADVICE,
    ],
)
def test_advice(log, wanted, unwanted):
    advice = explain(log)[0]["advice"]
    assert wanted in advice
    assert unwanted not in advice


@pytest.mark.parametrize(("cuda", "fault"), [("11.8", "missing-cuda-library"), ("13.0", "cccl-include")])
def test_only_cuda_13_has_moved_its_headers(cuda, fault):
    assert names(f"g++ -I/usr/local/cuda-{cuda}/include -c a.cpp\n{NO_THRUST}") == [fault]


@pytest.mark.parametrize("is_isolated", [False, True])
def test_pkg_resources_takes_an_older_setuptools(is_isolated):
    above = f"{PIP}\nGetting requirements to build wheel did not run successfully.\n" if is_isolated else ""
    (cause,) = explain(f"{above}ModuleNotFoundError: No module named 'pkg_resources'")
    assert (cause["rule"], cause["repairable"]) == ("missing-build-tool", False)
    assert '`pip install "setuptools<81"`' in cause["advice"]
    assert ("--no-build-isolation" in cause["advice"]) == is_isolated


def test_a_name_that_the_toolkit_has_is_not_blamed_on_its_version():
    log = '-- The CUDA compiler identification is NVIDIA 12.4.131\nk.cu(1): error: identifier "{}" is undefined'
    for name in ("cudaMallocAsync", "cudaThreadSynchronize", "cudaGraphOfMyOwn"):
        assert names(log.format(name)) == []


@pytest.mark.parametrize(
    "log",
    [
        "./deploy.sh: 12: Syntax error: Unterminated quoted string",
        'g++ -c a.cpp\na.h:3:2: error: #error "GLFW_INCLUDE_NONE must be defined"',
        "g++ -D1 -c a.cpp\n<command-line>: error: macro names must be identifiers",
        "nvcc fatal   : Unknown option '--lineinf'",
        "AssertionError: CUDA not found",
        "RuntimeError: Cannot find ptxas",
        "The detected CUDA version (12.4) mismatches the version that was used to compile PyTorch (10.2).",
        f"nvccfix: gpu-arch: no architecture can stand in\n{ARCH}",
        f"{ARCH}\nnvccfix: 1 call of /usr/bin/nvcc, none repaired",
    ],
)
def test_no_false_promise(log):
    assert not any(cause["repairable"] or "nvccfix run" in cause["advice"] for cause in explain(log))


def test_the_promise_is_made_once_and_not_again_under_run(project):
    assert "nvccfix can repair this. Use `nvccfix run --" in project.succeeds(f"{NVCCFIX} explain", input=ARCH).stdout
    (cause,) = under_run(ARCH, tool="make")
    assert (cause.repairable, cause.facts.tool) == (False, "make")


def test_each_cause_ends_with_its_one_next_step(project):
    blocks = project.succeeds(f"{NVCCFIX} explain", input=f"{ARCH}\nNo module named 'einops'").stdout.split("\n\n")
    repaired, by_hand = (" ".join(block.split()).split("Next step: ")[1:] for block in blocks)
    assert repaired == ["nvccfix can repair this. Use `nvccfix run -- BUILD COMMAND`."]
    assert len(by_hand) == 1
    assert "nvccfix run" not in by_hand[0]


@pytest.mark.large
def test_under_run_the_next_step_is_the_command_that_cures(project):
    project.write("a.cpp", "uint32_t x;")
    said = project.run(f"{NVCCFIX} run --forget --no-retry -- g++ -c a.cpp").stderr
    step = re.search(r"Next step: nvccfix can repair this.\s+Use\s+`nvccfix (.*)`", said)
    project.succeeds(f"{NVCCFIX} {step[1]}")


def test_only_a_fault_with_a_rule_or_a_cure_has_a_repair():
    promising = {name for name in FAULTS if any(each.repair for each in load_fault(name).SIGNATURES)}
    assert promising <= REPAIRED


def test_two_causes_with_one_name_stay_two():
    log = "fatal error: cufft.h: No such file\nfatal error: cudnn.h: No such file\nfatal error: cufft.h: No such file"
    assert [(cause["facts"]["component"], cause["count"]) for cause in explain(log)] == [("cufft", 2), ("cudnn", 1)]
    log = "nvcc fatal : Cannot find compiler 'cl.exe' in PATH\nerror STL1002: Unexpected compiler version"
    assert names(log) == ["host-compiler", "host-compiler"]


def test_a_fact_holds_nothing_that_a_shell_would_act_on():
    (cause,) = explain('nvcc -c k.cu\n#error "$(reboot);USE_CUDA must be defined"')
    assert "--define USE_CUDA=1 --" in cause["advice"]


def test_the_cure_includes_every_standard_header_that_the_catalogue_promises():
    always = {"cfloat", "climits"}
    promised = {header.removesuffix(".h") for header in (*catalogued._OF_C, *catalogued._OF_STD)}
    assert promised - always <= missing_include.standard_parts()


@pytest.mark.parametrize("scope", ["cub", "thrust"])
def test_every_name_that_the_cure_supplies_is_recognised(scope):
    words = [word for word in PARTS[scope].names.split() if word.isidentifier()]
    for word in words:
        log = f'identifier "{word}" is undefined' if "CUB_" in word else f'namespace "{scope}" has no member "{word}"'
        assert names(f"k.cu(1): error: {log}") == ["removed-cuda-api"], word


def test_an_architecture_that_is_only_miswritten_is_not_blamed_on_the_toolkit(project):
    (dotted,) = explain(project.run("nvcc -arch=sm_8.6 -c k.cu").stderr)
    assert ("cannot build" in dotted["message"], "`sm_86`" in dotted["advice"]) == (False, True)
    (unset,) = explain(project.run("nvcc -gencode arch=compute_,code=sm_ -c k.cu").stderr)
    assert ("variable" in unset["message"], unset["repairable"]) == (True, False)


@pytest.mark.parametrize(("linkage", "faults"), [("", []), ('extern "C"', ["cuda-search-path"])])
def test_a_projects_own_function_is_not_taken_for_cudas(project, linkage, faults):
    project.write("m.cpp", f"{linkage} void cudaDeviceReset();\nint main() {{ cudaDeviceReset(); }}\n")
    assert names(project.run("g++ m.cpp").stderr) == faults


def test_an_option_that_make_refuses_is_shown(project):
    need_make()
    project.fails(f"{NVCCFIX} run -- make --fetch", "The first error is on line 1: make: unrecognized option")
