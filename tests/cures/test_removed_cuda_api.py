"""The cure's choices, and whole builds under `run`. The headers themselves are tested in headers/."""

from dataclasses import replace

import pytest

from nvccfix._checks.problem import Circumstances
from nvccfix._cures import removed_cuda_api
from nvccfix._cures.cure import Declined
from nvccfix._recipe.needs import Headers, OldBehaviour, OldCMakePolicies, Toolkit
from tests.cures.builds import after, build_in, conditions_for
from tests.cures.shimmed import toolkit_root
from tests.support import NVCCFIX, need_make

CURE = "removed-cuda-api"
PARTS = "NVCCFIX_PARTS_REMOVED_CUDA_API"


@pytest.fixture(scope="module")
def include():
    return toolkit_root() / "include"


@pytest.mark.large
@pytest.mark.parametrize(("gpu", "said"), [(86, "will NOT run on sm_90 or later"), (90, "build only for older GPUs")])
def test_a_kernel_waits_for_its_children_where_the_gpu_can(project, gpu, said):
    parent = "__global__ void parent() { child<<<1, 1>>>(); cudaDeviceSynchronize(); }"
    project.write("k.cu", f"__global__ void child() {{}}\n{parent}\nint main() {{}}\n")
    project.makefile(f"nvcc -arch=sm_{gpu} -rdc=true k.cu -lcudadevrt")
    project.fails("make", "cudaDeviceSynchronize")
    done = project.run([NVCCFIX, "run", "make"])
    assert said in done.stderr
    assert (project / "a.out").exists() == (gpu < 90)


def test_no_toolkit_is_taken_for_what_tensorrt_removed(project):
    assert after(removed_cuda_api, build_in(project), symbol="nvinfer1::ICudaEngine::x", component="tensorrt") == []


def test_the_first_sign_brings_all_that_the_sources_need(project):
    project.write("src/a.cuh", b"// \xe9\r\ntexture <float> t;\r\n__device__ int f() { return __shfl_up (1, 1); }")
    project.write(".venv/other.cu", "float x = saturate(1);")
    (need,) = after(removed_cuda_api, build_in(project), symbol="cudaDeviceProp::clockRate")
    assert (need.parts, need.real) == (("properties", "textures", "warps"), ("textures", "warps"))


@pytest.mark.parametrize(
    "source",
    [
        "#if CUDA_VERSION < 9000\n__shfl(v, 0);\n#else\n__shfl_sync(~0u, v, 0);\n#endif",
        "__shfl(v, 0);\n#if __CUDA_ARCH__ >= 800\nwork();\n#endif",
        "__shfl(v, 0);\n#include <mma.h>",
    ],
)
def test_code_that_knows_later_gpus_is_never_compiled_as_for_pascal(project, source):
    project.write("k.cu", source)
    (need,) = after(removed_cuda_api, build_in(project), symbol="cudaThreadExit")
    assert need == Headers(CURE, ("runtime", "warps"))
    assert "before Volta" in need.note


def test_nor_is_code_whose_sources_are_out_of_sight(project):
    assert after(removed_cuda_api, build_in(project), symbol="__shfl") == [Headers(CURE, ("warps",))]


@pytest.mark.parametrize(
    ("symbol", "last", "supplied", "kind"),
    [
        ("tex2Dgather", (11, 8), {CURE, "textures"}, Toolkit),
        ("cudaThreadExit", (12, 9), {CURE}, Toolkit),
        ("saturate", (11, 8), {CURE}, Headers),
        ("texture", (11, 8), {CURE}, OldBehaviour),
    ],
)
def test_only_a_name_that_the_headers_were_there_for_takes_its_toolkit(project, symbol, last, supplied, kind):
    build = replace(build_in(project), seen=Circumstances(supplied=frozenset(supplied)))
    (need,) = after(removed_cuda_api, build, symbol=symbol, needed_cuda=last)
    assert type(need) is kind
    assert kind is not Toolkit or need.newest == last


def test_only_code_with_warp_calls_is_warned_of_them(project):
    (need,) = after(removed_cuda_api, build_in(project), symbol="cudaThreadExit")
    assert not need.note


def test_it_joins_another_cure_for_old_code(project):
    alongside, old = removed_cuda_api.CURE.alongside, Headers("missing-include")
    assert not alongside(build_in(project, [old]))
    project.write("a.cu", "void f() { cudaThreadSynchronize(); }")
    assert not alongside(build_in(project, [OldCMakePolicies()]))
    assert [need.name for need in alongside(build_in(project, [old]))] == [CURE]


def test_a_later_sign_adds_its_part(project):
    first = after(removed_cuda_api, build_in(project), symbol="texture")
    second = after(removed_cuda_api, build_in(project, first), symbol="int_as_float")
    assert conditions_for(first + second, build_in(project)).environment.variables == {PARTS: "intrinsics,textures"}


@pytest.mark.parametrize(
    ("symbol", "release"),
    [
        ("cudaLaunchCooperativeKernelMultiDevice", (12, 9)),
        ("cub::GridBarrier", (12, 9)),
        ("surface", (11, 8)),
        ("cusparseScsrmv", (10, 2)),
    ],
)
def test_what_cannot_be_kept_takes_an_older_toolkit(project, symbol, release):
    (need,) = after(removed_cuda_api, build_in(project), symbol=symbol)
    assert need.newest == release


def test_an_old_name_of_cudnn_is_named(project):
    with pytest.raises(Declined, match="older cuDNN"):
        after(removed_cuda_api, build_in(project), symbol="cudnnRNNForwardInference")


def test_run_cures_a_whole_build_at_the_second_attempt(project, include):
    need_make()
    project.write(
        "first.c",
        "#include <cuda_runtime.h>\nint fill(struct cudaDeviceProp* p) { return cudaGetDeviceProperties(p, 0); }",
    )
    project.write("k.cu", "int rate(cudaDeviceProp p) { return p.clockRate; }\nint main() { cudaThreadSynchronize(); }")
    project.write("last.cu", "texture<int> t;\n__global__ void k(int* o) { *o = __shfl(tex1Dfetch(t, 0), 1); }")
    project.write(
        "Makefile", f"CFLAGS = -I{include}\napp: first.o k.o last.o\n\tnvcc $^ -o $@\n%.o: %.cu\n\tnvcc -c $<\n"
    )
    done = project.succeeds([NVCCFIX, "run", "--cuda", "13", "--", "make"])
    assert done.stdout.count("nvcc -c k.cu") == 2
    assert "supplying what CUDA removed" in done.stderr
    assert "before Volta" in done.stderr
    # It compiled at the first attempt, but would have left the old fields empty.
    assert "cudaDeviceGetAttribute" in project.succeeds("nm -u first.o").stdout


@pytest.mark.large
def test_run_names_the_toolkit_for_what_the_headers_cannot_keep(project):
    project.write(
        "k.cu",
        "texture<float> t;\n__device__ float f(texture<float> from) { return tex1Dfetch(from, 0); }\n"
        "__global__ void k(float* o) { *o = f(t); }",
    )
    project.write("Makefile", "k.o:\n\tnvcc -c k.cu\n")
    done = project.fails([NVCCFIX, "run", "--", "make"], "removed-cuda-api is not cured")
    assert "11.8" in done.stderr.partition("is not cured")[2]


@pytest.mark.large
def test_a_c_project_links_without_naming_the_cxx_runtime(project):
    need_make()
    project.write("main.c", "int main(void) { return 0; }")
    library = next(toolkit_root().glob("lib*/libcudart.so")).parent
    project.write("Makefile", f"app: k.o\n\tgcc main.c k.o -L{library} -lcudart -o app\nk.o:\n\tnvcc -c k.cu\n")
    project.fails("make", "__cxa_guard_acquire")
    project.succeeds([NVCCFIX, "run", "--", "make"])


@pytest.mark.large
def test_cmakes_target_for_nvtx(project):
    project.write("a.c", "#include <nvToolsExt.h>\nint main(void) { nvtxRangePop(); }")
    body = "find_package(CUDAToolkit)\nadd_executable(a a.c)\ntarget_link_libraries(a CUDA::nvToolsExt)"
    project.cmake_project(body, languages="C")
    project.fails("cmake -B plain -G Ninja", "CUDA::nvToolsExt")
    project.succeeds([NVCCFIX, "run", "--", "cmake", "-B", "build", "-G", "Ninja"])
    project.succeeds([NVCCFIX, "run", "--", "cmake", "--build", "build"])
