"""Which GPUs a file runs on. No GPU was asked: the rules are those of NVIDIA's documentation."""

import pytest

from tests.checks.support import build, command_of, gpu_code, look, rules
from tests.support import MAIN


@pytest.mark.parametrize(
    ("code", "gpu", "driver", "expected"),
    [
        ("sm_80", "86", None, []),
        ("sm_86", "80", None, ["no-kernel-image"]),
        ("sm_86", "90", None, ["no-kernel-image"]),
        ("sm_86 compute_86", "120", None, []),
        ("sm_90a compute_90a", "100", None, ["no-kernel-image"]),
        ("sm_90", "90a", None, ["no-kernel-image"]),
        ("sm_100f", "103", None, []),
        ("sm_75 sm_80 sm_120", "80", None, []),
        ("sm_86 compute_86", "90", (12, 8), []),
        ("sm_86 compute_86", "90", (12, 4), ["driver"]),
        ("sm_86 compute_86", "86", (12, 4), []),
        ("sm_86 compute_86", "86", (11, 8), ["driver"]),
    ],
)
def test_code_from_cuda_12_8(project, code, gpu, driver, expected):
    build(project, "app", source=gpu_code(code, ptx_version=(8, 7)))
    inspection = look("app", arch=gpu, driver=driver)
    assert (rules(inspection), inspection.files[0].runs_on) == (expected, () if expected else (gpu,))


@pytest.mark.large
def test_what_has_no_kernels_serves_nothing_and_lacks_nothing(project):
    project.write("k.cu", MAIN)
    project.write("host.cu", "int twice(int n) { return 2 * n; }")
    project.succeeds("nvcc -c -arch=sm_90 k.cu host.cu")
    project.succeeds("nvcc k.o -o app")  # adds an empty device link for the default GPU
    inspection = look("app", "host.o", arch="75")
    assert inspection.files[0].sass == ("75", "90")
    assert [(each.file, each.gpu) for each in inspection.findings] == [("app", "75")]
    assert command_of(inspection.findings[0]) == "nvccfix run --arch 75 -- BUILD COMMAND"


def test_sources_that_were_built_for_other_gpus_are_a_note(project):
    build(project, "app", source=gpu_code("sm_86", "sm_75", "sm_90a"))
    (note,) = look("app", arch="86").findings
    assert (note.is_note, note.gpu, "1 of the 3 CUDA sources" in note.message) == (True, "86", True)


def test_a_build_may_have_a_file_for_each_gpu(project):
    for name, code in (("libk_sm80.so", "sm_80"), ("libk_sm90.so", "sm_90"), ("libhopper.so", "sm_90a")):
        build(project, f"out/{name}", source=gpu_code(code))
    assert rules(look("out", arch="80")) == []
    assert rules(look("out/libk_sm80.so", "out/libk_sm90.so", arch="80")) == ["no-kernel-image"]
    build(project, "out/stale", source=gpu_code("sm_75"))
    assert [each.file for each in look("out", arch="80").faults] == ["out/stale"]


def test_kernels_in_the_programs_own_library(project):
    library = build(project, "libk.so", source=gpu_code("sm_90"))
    build(project, "app", options=[library, "-Wl,-rpath,$ORIGIN"])
    assert [(each.rule, each.file) for each in look("app", arch="86").faults] == [("no-kernel-image", library)]
    assert look("app", arch="90").findings == ()


@pytest.mark.parametrize("only_cuda", [False, True])
def test_no_cuda_is_a_fault_only_where_a_gpu_is_asked_for(project, only_cuda):
    build(project, "plain")
    build(project, "opens", source='const char *name = "libcuda.so.1";\n')
    build(project, "through", options=[build(project, "x/libk.so", source=gpu_code("sm_86")), "-Wl,-rpath,x"])
    assert rules(look("plain", arch="86", only_cuda=only_cuda)) == ["built-without-cuda"]
    assert rules(look("plain", only_cuda=only_cuda)) == []
    for paths in (["opens"], ["through"], ["plain", "x/libk.so"]):
        assert rules(look(*paths, arch="86", only_cuda=only_cuda)) == []


def test_a_folder_leaves_out_what_is_not_the_builds(project):
    for folder in ("CMakeFiles/3.25.1/CompilerIdCUDA", ".git", "venv/bin", "bin"):
        build(project, f"out/{folder}/app")
    project.write("out/venv/pyvenv.cfg", "")
    (project / "out/again").symlink_to("bin/app")
    assert [file.path for file in look("out").files] == ["out/bin/app"]
