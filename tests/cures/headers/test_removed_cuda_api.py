"""Old code fails unaided and builds with the headers. Values are checked against a mock of the runtime."""

import re
import subprocess
from pathlib import Path

import pytest

from nvccfix._base.paths import headers_folder
from nvccfix._cures._old_names import PARTS as ALL_PARTS
from nvccfix._cures._old_names import part_of
from tests.cures.shimmed import OLD_CODE, STRICT, STRICT_NVCC, causes_of, cured, run_mocked
from tests.cures.torch_support import torch_folder
from tests.support import conda_nvcc, need
from tools import toolbox

CURE = "removed-cuda-api"
PARTS = "NVCCFIX_PARTS_REMOVED_CUDA_API"

MOVES = """\
prefetch 16 to 1:1, flags 0, stream 9
prefetch 16 to 2:0, flags 0, stream 0
advise 16 5 at 1:1
advise 16 5 at 2:0
edges 0 3
before 0 3
after 0 3
add 0 3
remove 0 3
"""
# The mock answers 2000 plus the attribute's number for device 1.
CALLS = f"""\
error 101
8 84, own 7 5
2013 2036 2015 2017
2020 2087 2069 2096
synchronize
limit 2 = 64
cache 2
got 42 3
reset
{MOVES}{MOVES}\
capture 0 3
update 0 3 1
update 0 0 1
update 0 0 1
context 0, flags 4, device 1
node 0 3
node 0 3
address cuInit 11030 0
found 0
address cuNoSuch 11030 0
found 500
attribute 114
"""


@pytest.mark.large
@pytest.mark.parametrize(
    "compiler",
    [
        f"gcc -std=c99 -pedantic {STRICT}",
        f"g++ -x c++ -std=c++98 {STRICT}",
        f"g++ -x c++ -O2 -pedantic {STRICT}",
        f"clang-14 {STRICT}",
        f"nvcc -x cu {STRICT_NVCC}",
    ],
)
def test_old_calls_reach_the_new_runtime(project, include, mock, compiler):
    need(compiler.split()[0], "`apt install clang-14`")
    line = f"{compiler} -I{include} -c {OLD_CODE}/calls.c"
    project.fails(line, "clockRate")
    assert project.succeeds(cured(CURE, line)).stderr == ""
    assert run_mocked(project, mock, "calls.o") == CALLS


@pytest.mark.large
def test_a_projects_own_atomic_add_wins_and_other_files_keep_cudas(project):
    kernel = "__global__ void k(double* d, float* f) { atomicAdd(d, 1.f); atomicAdd(f, 1); }\n"
    own = "{ return __longlong_as_double(atomicCAS((unsigned long long*)a, 0, __double_as_longlong(v))); }"
    project.write("own.cu", f"__device__ double atomicAdd(double* a, double v) {own}\n{kernel}")
    project.write("other.cu", kernel)
    cause = causes_of(project.fails("nvcc -c own.cu", "has already been defined"))[0]
    variables = {PARTS: part_of(cause.facts.symbol)}
    project.succeeds(cured(CURE, f"nvcc {STRICT_NVCC} -keep -c own.cu other.cu"), **variables)
    operations = [
        re.findall(r"(?:atom|red)\S*\.(\w+\.\w+)", (project / f"{name}.ptx").read_text()) for name in ("own", "other")
    ]
    assert operations == [["cas.b64", "add.f32"], ["add.f64", "add.f32"]]


@pytest.mark.large
@pytest.mark.parametrize("compiler", [f"gcc -std=c99 {STRICT}", f"g++ -x c++ {STRICT}", f"nvcc -x cu {STRICT_NVCC}"])
def test_cudnn_chooses_the_best_algorithm_that_fits(project, include, compiler):
    line = f"{compiler} -I{include} -I{torch_folder().parent}/nvidia/cudnn/include {OLD_CODE}/cudnn.c"
    cause = causes_of(project.fails(line, "cudnnConvolutionFwdPreference_t"))[0]
    variables = {PARTS: part_of(cause.facts.symbol)}
    project.succeeds(cured(CURE, line, **variables), **variables)
    assert project.succeeds("./a.out").stdout == "2 1 0\n"


@pytest.mark.large
def test_a_projects_own_fallback_for_cudnn_stays_its_own(project, include):
    project.write("a.c", "#include <cudnn.h>\nenum { CUDNN_CONVOLUTION_FWD_PREFER_FASTEST = 1 };\n")
    variables = {PARTS: "properties"}
    line = f"gcc {STRICT} -I{include} -I{torch_folder().parent}/nvidia/cudnn/include -c a.c"
    project.succeeds(cured(CURE, line, **variables))


@pytest.mark.parametrize("compiler", ["gcc", "g++ -x c++"])
def test_old_calls_keep_the_per_thread_stream(project, include, compiler):
    project.write(
        "a.c",
        "#define CUDA_API_PER_THREAD_DEFAULT_STREAM\n#include <cuda.h>\n#include <cuda_runtime.h>\n"
        "void f(void) { cudaMemPrefetchAsync(0, 1, 0, 0); cuMemPrefetchAsync(0, 1, 0, 0); }\n"
        "void g(size_t n) { cudaStreamUpdateCaptureDependencies(0, 0, n, 0); }\n",
    )
    project.succeeds(cured(CURE, f"{compiler} {STRICT} -I{include} -c a.c"))
    assert project.succeeds("nm -uj a.o").stdout.split() == [
        "cuMemPrefetchAsync_v2_ptsz",
        "cudaMemPrefetchAsync_ptsz",
        "cudaStreamUpdateCaptureDependencies_ptsz",
    ]


def test_files_that_share_the_properties_link_and_agree(project, include, mock):
    project.write("size.cpp", "#include <cuda_runtime.h>\nsize_t size_of(const cudaDeviceProp& p) { return sizeof p; }")
    # Read by its full path, driver_types.h has no old fields.
    project.write(
        "fill.cpp",
        f'#include "{include}/driver_types.h"\n#include <cuda_runtime.h>\n'
        "void fill(cudaDeviceProp* p) { cudaGetDeviceProperties(p, 0); }",
    )
    project.write(
        "main.cpp",
        "struct cudaDeviceProp;\nvoid fill(cudaDeviceProp*);\n#include <cuda_fp16.h>\n#include <cuda_runtime.h>\n"
        "#include <cstdio>\nsize_t size_of(const cudaDeviceProp&);\n"
        'int main() { cudaDeviceProp p; fill(&p); printf("%d %d", p.clockRate, size_of(p) == sizeof p); }',
    )
    project.succeeds(f"g++ -I{include} -c size.cpp")
    project.succeeds(cured(CURE, f"g++ -I{include} -c fill.cpp main.cpp"))
    assert run_mocked(project, mock, "size.o", "fill.o", "main.o") == "1013 1"


@pytest.mark.parametrize("header", ["driver_types.h", "builtin_types.h", "cuda_profiler_api.h", "vector_functions.h"])
def test_any_header_may_come_first(project, include, header):
    project.write("a.c", f"#include <{header}>\nint f(struct cudaDeviceProp* p) {{ return p->clockRate; }}\n")
    project.succeeds(cured(CURE, f"gcc {STRICT} -I{include} -fsyntax-only a.c"))


def test_a_file_without_cuda_is_the_same(project, include):
    project.write("own/cuda.h", "typedef struct { float x; } float4;\nint cuCtxCreate(int);\n")
    project.write("a.c", '#include "cuda.h"\nint texture, clockRate, cudaThreadSynchronize;\n')
    line = f"gcc -E -P -Iown -I{include} a.c"
    assert project.succeeds(cured(CURE, line)).stdout.split() == project.succeeds(line).stdout.split()


@pytest.mark.large
def test_ported_code_and_its_own_fallbacks_are_the_same(project, mock):
    line = f"nvcc {STRICT_NVCC} -Wno-deprecated-declarations --keep -c {OLD_CODE}/ported.cu"
    results = []
    for words in (line, cured(CURE, line)):
        project.succeeds(words)
        results.append((run_mocked(project, mock, "ported.o"), (project / "ported.ptx").read_text()))
    assert results[0] == results[1]
    assert "own prefetch" in results[0][0]


@pytest.mark.large
def test_a_project_may_have_its_own_texture(project):
    project.write("k.cu", "class texture {};\nconstexpr float saturate = 1;\nint main() { cudaThreadSynchronize(); }")
    project.succeeds(cured(CURE, "nvcc -c k.cu"), **{PARTS: ""})


@pytest.mark.large
def test_older_gpus_keep_their_own_warp_calls(project):
    project.write("k.cu", "__global__ void k(int* o) { *o = __shfl(*o, 1) + __any(*o); }")
    targets = "-gencode arch=compute_60,code=compute_60 -gencode arch=compute_86,code=sm_86"
    project.succeeds(cured(CURE, f"{conda_nvcc()} {targets} --keep -c k.cu"))
    assert "shfl.idx" in (project / "k.compute_60.ptx").read_text()


@pytest.mark.large
def test_cub_and_thrust(project):
    project.fails(f"nvcc -E {OLD_CODE}/cccl.cu", "thrust/limits.h")
    unaided = project.fails(f"nvcc -DWITHOUT_REMOVED_HEADERS -cuda {OLD_CODE}/cccl.cu", "unary_function").stderr
    assert all(name in unaided for name in ('"Sum"', '"Max"', '"LaneId"', '"CUB_MAX"', "TransformInputIterator"))
    project.succeeds(cured(CURE, f"nvcc {STRICT_NVCC} {OLD_CODE}/cccl.cu"))
    project.succeeds("./a.out")


@pytest.mark.large
def test_cuda_12_needs_none_of_it_and_is_unharmed(project):
    project.write(
        "k.cu",
        "#include <cuda.h>\n#include <cub/thread/thread_operators.cuh>\n"
        "#include <thrust/functional.h>\n"
        "int f(cudaDeviceProp& p) { cudaGetDeviceProperties(&p, 0); return p.clockRate; }",
    )
    project.succeeds(cured(CURE, f"{conda_nvcc()} -arch=sm_75 {STRICT_NVCC} -c k.cu"))
    assert "cudaDeviceGetAttribute" not in project.succeeds("nm -u k.o").stdout


@pytest.fixture(scope="module")
def torch_site():
    code = "import sysconfig; print(sysconfig.get_path('purelib'))"
    return Path(subprocess.check_output([toolbox.torch_python(), "-c", code], text=True).strip())


@pytest.mark.large
@pytest.mark.parametrize(("compiler", "header"), [("gcc", "cufft.h"), ("g++ -x c++", "cufftXt.h")])
def test_cufft_error_names(project, include, torch_site, compiler, header):
    project.write(
        "a.c",
        f"#include <{header}>\nint main(void) {{ switch ((cufftResult)0xC) {{ case CUFFT_PARSE_ERROR: "
        "return CUFFT_INCOMPLETE_PARAMETER_LIST + CUFFT_LICENSE_ERROR + CUFFT_NO_WORKSPACE != 0xA + 0xF + 0xD; "
        "default: return 1; } }",
    )
    line = f"{compiler} {STRICT} -I{include} -I{torch_site}/nvidia/cu13/include a.c"
    project.fails(line, "CUFFT_PARSE_ERROR")
    project.succeeds(cured(CURE, line))
    project.succeeds("./a.out")


@pytest.mark.large
def test_pytorchs_own_properties_are_completed(project, include, mock, torch_site):
    project.write(
        "a.cpp",
        "#include <ATen/cuda/CUDAContextLight.h>\nint getDeviceProperties();\n"
        'int main() { printf("%d %d", at::cuda::getCurrentDeviceProperties()->clockRate + getDeviceProperties(), '
        "at::cuda::getDeviceProperties(0)->memoryClockRate); }",
    )
    project.write(
        "pytorch.cpp",
        "#include <cuda_runtime.h>\nnamespace c10::cuda { signed char current_device() { return 1; } }\n"
        "namespace at::cuda { cudaDeviceProp* getDeviceProperties(signed char device) {\n"
        "static cudaDeviceProp kept[2]; return &kept[device]; } }\nint getDeviceProperties() { return 0; }",
    )
    folders = f"-I{include} -I{torch_site}/torch/include -I{torch_site}/nvidia/cu13/include"
    project.succeeds(cured(CURE, f"g++ -std=c++20 {folders} -c a.cpp"))
    project.succeeds(f"g++ -I{include} -c pytorch.cpp")
    libraries = (f"-L{torch_site}/torch/lib", f"-Wl,-rpath,{torch_site}/torch/lib", "-lc10_cuda", "-lc10")
    assert run_mocked(project, mock, "a.o", "pytorch.o", *libraries) == "2013 1036"


def test_nvtx_needs_no_library(project, include):
    project.write("a.c", '#include <nvToolsExt.h>\nint main(void) { nvtxRangePushA("a"); nvtxRangePop(); }')
    line = f"gcc -I{include} a.c -lnvToolsExt -ldl"
    project.fails(line, "nvToolsExt.h")
    project.succeeds(cured(CURE, line), LIBRARY_PATH=f"{headers_folder(CURE)}/lib")
    project.succeeds("./a.out")


def test_removed_headers_of_the_runtime(project, include):
    names = "texture_fetch_functions.h surface_functions.h cuda_texture_types.h cuda_surface_types.h math_functions.hpp"
    project.write("a.cpp", "".join(f"#include <{name}>\n" for name in names.split()) + "cudaTextureObject_t object;")
    project.fails(f"g++ -I{include} -fsyntax-only a.cpp", "texture_fetch_functions.h")
    project.succeeds(cured(CURE, f"g++ -I{include} -fsyntax-only a.cpp"))


def test_a_missing_function_is_looked_up_for_the_per_thread_stream(project, include, mock):
    call = 'void* f; return cuGetProcAddress("cuNoSuch", &f, 1, 0) != CUDA_ERROR_NOT_FOUND;'
    project.write("a.c", f"#include <cuda.h>\nint main(void) {{ {call} }}")
    project.succeeds(cured(CURE, f"gcc {STRICT} -DCUDA_API_PER_THREAD_DEFAULT_STREAM -I{include} -c a.c"))
    assert run_mocked(project, mock, "a.o") == "address cuNoSuch 1 2\n"


def test_the_old_fields_are_a_part_and_are_filled_without_it(project, include, mock):
    project.write(
        "fill.c", "#include <cuda_runtime.h>\nvoid fill(struct cudaDeviceProp* p) { cudaGetDeviceProperties(p, 0); }"
    )
    project.write(
        "read.c",
        "#include <cuda_runtime.h>\nvoid fill(struct cudaDeviceProp*);\n"
        "int main(void) { struct cudaDeviceProp p; fill(&p); return p.clockRate != 1013; }",
    )
    project.succeeds(cured(CURE, f"gcc {STRICT} -I{include} -c fill.c", **{PARTS: ""}))
    project.fails(cured(CURE, f"gcc -I{include} -c read.c", **{PARTS: "textures"}), "clockRate")
    project.succeeds(cured(CURE, f"gcc {STRICT} -I{include} -c read.c", **{PARTS: part_of("clockRate")}))
    run_mocked(project, mock, "fill.o", "read.o")


@pytest.mark.large
def test_device_code_builds_with_masks_and_ranks_overloads_as_before(project):
    line = f"nvcc -ptx {OLD_CODE}/programs/warps.cu {OLD_CODE}/programs/intrinsics.cu"
    project.fails(line, '"__shfl_up" is undefined')
    project.succeeds(cured(CURE, line))
    ptx = (project / "warps.ptx").read_text()
    calls = re.findall(r"(?:shfl|vote)\.sync\.(\w+).*(%r\d+);", ptx)
    assert {kind for kind, _ in calls} == {"idx", "up", "down", "bfly", "any", "all", "ballot"}
    assert all(re.search(rf"activemask\.b32 {mask};", ptx) for _, mask in calls)
    assert "shfl" in ptx.partition("entry _Z9with_pair")[2].partition(".entry")[0]
    assert {"cvt.rzi.s32.f32", "cvt.rpi.u32.f32", "cvt.sat.f32.f32"} <= set(
        (project / "intrinsics.ptx").read_text().split()
    )


def test_each_header_that_stands_in_has_a_part():
    folder = Path(headers_folder(CURE), "include")
    assert all(part_of(path.relative_to(folder).as_posix()) for path in folder.rglob("*") if path.is_file())


def test_the_listed_parts_are_those_that_the_headers_ask_for():
    text = "".join(path.read_text() for path in Path(headers_folder(CURE)).rglob("*.h"))
    asked = {name.lower() for name in re.findall(r"NVCCFIX_PART_(\w+)", text)}
    assert asked == {name for name, part in ALL_PARTS.items() if part.is_listed}
