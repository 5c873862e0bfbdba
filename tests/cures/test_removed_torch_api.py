import operator
import re
import shutil
from pathlib import Path

import pytest

from nvccfix._base.settings import Settings
from nvccfix._cures import removed_torch_api
from nvccfix._cures.cure import Build, Declined
from tests.cures.builds import after
from tests.cures.torch_support import build_in, include_flags, link_flags, torch_folder, write_torch
from tests.support import NVCCFIX, Project, words_of

SOURCES = Path(__file__).parent / "torch_sources"
CURED = [NVCCFIX, "--enable", "removed-torch-api"]
COMPARISONS = ("EQ", "NE", "LE", "LT", "GE", "GT")

VALUES = {
    "type": "4 8",
    "type unlisted": "raises \"size\" not implemented for 'Int'",
    "with half": "2 1",
    "rounding": "3 2 12 1 2",
    "state": "1 1",
    "AT_CHECK true": "passes",
    "AT_CHECK false": "raises got -3",
    "AT_WARN": "passes",
    "AT_INDEX_ERROR": "index error index 7",
    "CHECK_NOTNULL true": "passes",
    "THError": "raises 5% of it",
    "THArgCheck true": "passes",
    "THArgCheck false": "raises invalid argument 2: needs 4",
    "THAssert": "raises Assertion `1 > 2' failed. ",
    "THAssertMsg": "raises Assertion `1 > 2' failed. by 1",
    "THCudaCheck true": "passes",
    "THCudaCheck false": "raises cuda runtime error (2) : out of memory",
    "THCudaCheckWarn": "passes",
    "THCublasCheck true": "passes",
    "THCublasCheck false": "raises cublas runtime error (7)",
    "THCusparseCheck": "raises cusparse runtime error (2)",
    "THCAssertSameGPU": "raises arguments are located on different GPUs",
    "strided": "6 12",
    "batched": "11 17",
    "empty": "22 34",
}
BLAS = {
    "gemm": "35 44 44 56",
    "gemm transposed": "11 23 35",
    "gemv": "531 23 642",
    "gemv transposed": "21 43 65",
    "ger": "37 48 64 96",
    "copy scal axpy dot": "5 36 310 531",
}


def cure_after(**facts):
    return after(removed_torch_api, Build([], ".", {}, Settings({})), **facts)


@pytest.mark.parametrize(
    "facts",
    [{"header": "THC/THC.h"}, {"symbol": "DeprecatedTypeProperties"}, {"symbol": "THCCeilDiv"}, {"symbol": "AT_CHECK"}],
)
def test_the_first_sign_brings_the_whole_family(facts):
    assert cure_after(**facts) == cure_after(header="TH/TH.h")
    assert [need.name for need in cure_after(**facts)] == ["removed-torch-api"]


@pytest.mark.parametrize(
    "facts", [{"header": "THC/THCDeviceTensor.cuh"}, {"symbol": "THCudaTensor"}, {"symbol": "at::Tensor::is_variable"}]
)
def test_what_has_no_shim_is_named_and_costs_no_attempt(facts):
    with pytest.raises(Declined, match=next(iter(facts.values()))):
        cure_after(**facts)


@pytest.mark.parametrize("compiler", ["gcc -std=c89", "g++ -std=c++98"])
def test_a_file_without_pytorch_is_the_same(project, compiler):
    project.write("a.c", "#include <stdio.h>\nint AT_CHECK, CHECK_EQ, THCCeilDiv, detail;\n")
    line = words_of(f"{compiler} -Wall -Wextra -pedantic -Werror -E a.c")
    assert project.succeeds([*CURED, *line]).stdout == project.succeeds(line).stdout


@pytest.mark.parametrize("without_include_next", [[], ["-U__GNUC__"]])
def test_a_pytorch_that_still_has_the_names_keeps_its_own(project, without_include_next):
    """The headers here are stand-ins for PyTorch 1.4's. cl.exe takes the route without #include_next."""
    for name, text in {
        "c10/macros/Macros.h": "#define C10_HOST_DEVICE",
        "c10/util/Exception.h": "#define AT_CHECK(...) 1",
        "c10/util/Logging.h": "#define CHECK_EQ(a, b) 2",
        "ATen/Dispatch.h": "struct Type { int scalarType() const; };\n"
        "namespace detail { constexpr int scalar_type(const Type&) { return 3; } }",
        "THC/THCDeviceUtils.cuh": "template <class T> constexpr T THCCeilDiv(T, T) { return 4; }",
        "THC/THC.h": "#define THCudaCheck(e) 5",
    }.items():
        project.write(f"torch/include/{name}", f"#pragma once\n{text}\n")
    headers = ["c10/util/Exception.h", "c10/util/Logging.h", "ATen/Dispatch.h", "THC/THCDeviceUtils.cuh", "THC/THC.h"]
    total = "AT_CHECK() + CHECK_EQ(0, 0) + detail::scalar_type(Type()) + THCCeilDiv(0, 1) + THCudaCheck(0)"
    project.write("a.cpp", "".join(f"#include <{name}>\n" for name in headers) + f"static_assert({total} == 15);\n")
    project.succeeds([*CURED, *words_of("g++ -Wall -Werror -Itorch/include -c a.cpp"), *without_include_next])


@pytest.mark.large
def test_each_name_and_header_is_missing_unaided(project):
    line = ["g++", "-std=c++20", "-fsyntax-only", "-w", *include_flags()]
    errors = "\n".join(re.findall("error: .*", project.run([*line, SOURCES / "names.cpp"]).stderr))
    checks = [f"{debug}CHECK_{kind}" for debug in ("", "D") for kind in (*COMPARISONS, "NOTNULL")]
    for name in ("DeprecatedTypeProperties", "AT_DISPATCH_ALL_TYPES_AND_HALF", "AT_CHECK", "AT_WARN", *checks):
        assert re.search(rf"\b{name}\b", errors)
    assert "AT_INDEX_ERROR" in errors
    supplied = Path(removed_torch_api.__file__).parent / "headers/removed-torch-api/include"
    for header in supplied.rglob("*.*h"):
        project.write("a.cpp", f"#include <{header.relative_to(supplied)}>\n")
        project.fails([*line, "a.cpp"], "No such file")


@pytest.mark.large
def test_glogs_own_check_stays(project):
    project.write("a.cpp", "#define CHECK_EQ(a, b) glogs_own\n#include <c10/util/Logging.h>\nCHECK_EQ(1, 2)\n")
    done = project.succeeds([*CURED, "g++", "-std=c++20", "-Werror", "-E", *include_flags(), "a.cpp"])
    assert done.stdout.split()[-1] == "glogs_own"


@pytest.mark.large
def test_each_shim_gives_the_old_value(project):
    flags = ["-std=c++20", "-Wall", "-Werror", "-Wno-deprecated-declarations", *include_flags()]
    runtime = torch_folder().parent / "nvidia/cu13/lib/libcudart.so.13"
    project.succeeds([*CURED, "g++", *flags, SOURCES / "values.cpp", *link_flags(), runtime])
    done = project.succeeds("./a.out", LD_LIBRARY_PATH=f"{torch_folder()}/lib:{runtime.parent}")
    values = dict(line.split(": ", 1) for line in done.stdout.splitlines() if ": " in line)
    expected = {**VALUES, **{f"{kind} {name}": value for kind in ("float", "double") for name, value in BLAS.items()}}
    assert {name: values[name] for name in expected} == expected
    for which, name in enumerate(COMPARISONS):
        for a in (1, 2, 3):
            holds = getattr(operator, name.lower())(a, 2)
            assert values[f"compare {which} {a}"].split()[0] == ("passes" if holds else "raises")
    assert "streamed" in values["compare 0 1"]
    assert values["CHECK_NOTNULL false"].startswith("raises")
    assert "an old warning" in done.stderr
    assert "invalid argument" in done.stderr


@pytest.fixture(scope="module")
def device_program(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("device"))
    line = ["nvcc", "-std=c++20", "--expt-relaxed-constexpr", *include_flags(), SOURCES / "device.cu", *link_flags()]
    project.fails(line, "THCAtomics.cuh brings no THCudaCheck")
    project.succeeds([*CURED, *line])
    return project.run("./a.out", LD_LIBRARY_PATH=torch_folder() / "lib")


@pytest.mark.large
@pytest.mark.xdist_group("torch-device")
def test_the_device_shims_build_and_load(device_program):
    assert device_program.returncode in (0, 77), device_program.stderr


@pytest.mark.large
@pytest.mark.xdist_group("torch-device")
@pytest.mark.skipif(not shutil.which("nvidia-smi"), reason="needs a GPU")
def test_the_device_shims_give_the_old_values(device_program):
    assert device_program.returncode == 0, device_program.stderr


@pytest.mark.parametrize(
    ("source", "dispatch_header", "is_brought"),
    [
        ("#include <THC/THC.h>", "", True),
        ('AT_DISPATCH_FLOATING_TYPES(\r\n  value.type(), "name", [&] {});', "", True),
        ('AT_DISPATCH_FLOATING_TYPES(value.type(), "name", [&] {});', "DeprecatedTypeProperties", False),
        ('AT_DISPATCH_FLOATING_TYPES(value.scalar_type(), "name", [&] { f(value.type(), 1); });', "", False),
    ],
)
def test_it_joins_a_retry_if_the_sources_will_need_it(project, source, dispatch_header, is_brought):
    write_torch(project)
    project.write("site-packages/torch/include/ATen/Dispatch.h", dispatch_header)
    project.write("setup.py", "CUDAExtension")
    project.write("k.cu", source)
    assert bool(removed_torch_api.CURE.alongside(build_in(project))) == is_brought
