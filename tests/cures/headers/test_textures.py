"""Texture references give CUDA 11.8's bindings, or an error that names the cause."""

import re

import pytest

from tests.cures.shimmed import OLD_CODE, STRICT, STRICT_NVCC, causes_of, cured, run_mocked
from tests.support import announced, conda_nvcc, plan
from tools import old_code

CURE = "removed-cuda-api"
PARTS = "NVCCFIX_PARTS_REMOVED_CUDA_API"
BOTH_GPUS = "-gencode arch=compute_75,code=sm_75 -gencode arch=compute_86,code=sm_86"
REFERENCE = "texture<float> ref_a;\n"
KERNEL = "__global__ void k(float* out) {{ *out = {}; }}\n"
READ = REFERENCE + KERNEL.format("tex1Dfetch(ref_a, 0)")


def branch(condition, old="tex1Dfetch(ref_a, 0)"):
    return REFERENCE + KERNEL.format(f"\n#if {condition}\n{old}\n#else\n1\n#endif\n")


def switches(project, source, options=""):
    project.write("k.cu", source)
    argv = plan(f"nvcc {options} -c k.cu", enable=CURE).argv
    return {word.removeprefix("-DNVCCFIX_") for word in argv if word.startswith("-DNVCCFIX_")}


@pytest.mark.large
@pytest.mark.parametrize(
    ("cuda", "options"),
    [
        ("13", "-O3"),
        pytest.param("13", "-std=c++11 -rdc=true", marks=pytest.mark.large),
        pytest.param("13", f"-ccbin clang++-14 {BOTH_GPUS}", marks=pytest.mark.large),
        pytest.param("12", "-arch=sm_75", marks=pytest.mark.large),
    ],
)
def test_each_launch_sees_the_bindings_that_it_did(project, mock, cuda, options):
    nvcc, root = "nvcc", None
    if cuda == "12":
        nvcc, real = conda_nvcc(), old_code.real("12.9")
        root, mock = real.root, real.mock(project.folder)
    strict = f"{STRICT_NVCC} -Xcompiler -Wno-format"  # the program prints a reference's settings
    line = f"{nvcc} {options} {strict} --keep -c {OLD_CODE}/programs/bindings.cu"
    project.fails(line, "texture is not a template")
    project.succeeds(cured(CURE, line))
    slots = re.findall(r"__shadow_var\((\w+)", next(project.folder.glob("*.stub.c")).read_text())
    assert len(slots) == 2
    assert all(slot in path.read_text() for slot in slots for path in project.folder.glob("*.ptx"))
    if "rdc" in options:
        project.succeeds("nvcc -dlink bindings.o -o linked.o")
    output = run_mocked(project, mock, *sorted(project.folder.glob("[bl]*.o")), root=root)
    assert output.replace("synchronize\n", "") == (OLD_CODE / "bindings.txt").read_text()


@pytest.mark.large
@pytest.mark.parametrize("options", ["", "-rdc=true", "-ccbin clang++-14"])
def test_each_file_has_its_own_reference(project, options):
    project.write("t.cuh", "texture<float> t;\nstatic __global__ void k(float* o) { *o = tex1Dfetch(t, 0); }\n")
    project.write("a.cu", '#include "t.cuh"\nconst void* other() { return &t; }')
    project.write("b.cu", '#include "t.cuh"\nconst void* other();\nint main() { return other() == &t; }')
    project.succeeds(cured(CURE, f"nvcc {options} {STRICT_NVCC} a.cu b.cu"))
    project.succeeds("./a.out")


@pytest.mark.large
def test_each_library_keeps_to_its_own_runtime_and_can_be_unloaded(project, mock):
    bind = "void* p; cudaMalloc(&p, 64); int error = cudaBindTexture(0, ref_a, p, 64); k<<<1, 1>>>(0); return error;"
    project.write("a.cu", f'{READ}extern "C" int bind_it() {{ {bind} }}')
    project.succeeds(cured(CURE, "nvcc -Xcompiler -fPIC -c a.cu"))
    project.succeeds(["ar", "rc", "runtime.a", *mock])
    for name in ("a", "b"):  # as with libcudart_static.a, nothing of the runtime is exported
        project.succeeds(f"g++ -shared a.o runtime.a -Wl,--exclude-libs,ALL -o {name}.so")
    project.write(
        "main.c",
        '#include <dlfcn.h>\nstatic int bind_in(void* h) { return ((int (*)(void))dlsym(h, "bind_it"))(); }\n'
        'int main(void) { void *a = dlopen("./a.so", RTLD_NOW | RTLD_GLOBAL), *b = dlopen("./b.so", RTLD_NOW);\n'
        "return bind_in(b) || dlclose(b) || bind_in(a); }",
    )
    project.succeeds("gcc main.c -ldl")
    assert project.succeeds("./a.out").stdout.count("ref_a reads #1+0") == 2


@pytest.mark.large
def test_an_array_that_a_c_file_frees_is_not_used_again(project, include, mock):
    project.write("free.c", "#include <cuda_runtime_api.h>\nvoid release(cudaArray_t a) { cudaFreeArray(a); }")
    project.write(
        "a.cu",
        f'#include "{OLD_CODE}/programs/support.h"\n{READ}extern "C" void release(cudaArray_t);\n'
        "int main() { cudaArray_t a = array_of<float>(8, 0); CHECK(cudaBindTextureToArray(ref_a, a)); release(a);\n"
        "ref_a.normalized = 1; return cudaGetLastError(); }",
    )
    project.succeeds(cured(CURE, f"gcc -std=c89 {STRICT} -I{include} -c free.c"))
    project.succeeds(cured(CURE, "nvcc -c a.cu"))
    run_mocked(project, mock, "a.o", "free.o")


@pytest.mark.large
def test_a_fetch_that_nvccfix_cannot_see_to_differ_fails_the_binding(project, mock):
    helper = "template <class T> __device__ T get() { return tex1Dfetch(ref_a, 0); }\n"
    source = branch("__CUDA_ARCH__ < 800", "get<float>()").replace(REFERENCE, REFERENCE + helper)
    check = "void* p; cudaMalloc(&p, 64); return cudaBindTexture(0, ref_a, p, 64) != cudaErrorInvalidTexture;"
    project.write("a.cu", f"{source}int main() {{ {check} }}")
    project.succeeds(cured(CURE, f"nvcc {BOTH_GPUS} -c a.cu"))
    run_mocked(project, mock, "a.o")


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.large)


@pytest.mark.parametrize(
    ("source", "symbol", "construct"),
    [
        (branch("__CUDA_ARCH__ < 800"), "texture", "only some of the architectures"),
        ("surface<void, 2> s;", "surface", "a surface reference"),
        slow(f"extern {READ}", "texture", "files share"),
        slow(f"{REFERENCE}__device__ float f(texture<float> t) {{ return tex1Dfetch(t, 0); }}", "texture", "passed to"),
        slow(REFERENCE + KERNEL.format("tex1Dfetch<float>(ref_a, 0)"), "tex1Dfetch", "template arguments"),
        slow("texture<float, 2> t;" + KERNEL.format("tex2Dgather(t, 0, 0, 1).x"), "tex2Dgather", "gather"),
        slow(f"{READ}int* p = &ref_a.normalized;", "texture", "address of a setting"),
        slow(f'{READ}int e = cudaGetTextureReference(0, "ref_a");', "cudaGetTextureReference", "by its name"),
        slow("#include <cuda.h>\nint e = cuModuleGetTexRef(0, 0, 0);", "cuModuleGetTexRef", "by its name"),
        slow(f"{READ}int& r = ref_a.normalized;", "textureReference", "stand-in"),
        slow(
            "#if 1\n__device__ int f(texture<int> t) { return tex1Dfetch(t, 0); }\n#endif",
            "textureReference",
            "stand-in",
        ),
    ],
)
def test_what_cannot_be_imitated_is_refused_with_the_release_that_builds_it(project, source, symbol, construct):
    project.write("k.cu", source)
    failed = project.fails(cured(CURE, f"nvcc {BOTH_GPUS} -c k.cu"), "error", **{PARTS: "textures"})
    cause = causes_of(failed)[0]
    assert (cause.rule, cause.facts.symbol, cause.facts.needed_cuda) == (CURE, symbol, (11, 8))
    assert construct in cause.message


@pytest.mark.parametrize(
    ("source", "options", "expected"),
    [
        (READ, BOTH_GPUS, ""),
        (branch("__CUDA_ARCH__ < 350"), BOTH_GPUS, ""),
        (branch("defined(__CUDA_ARCH__) && (__CUDA_ARCH__ >= 750)"), BOTH_GPUS, ""),
        (branch("__CUDA_ARCH__ < 800"), "-arch=sm_86", ""),
        (branch("__CUDA_ARCH__ < 800", "2"), BOTH_GPUS, "CODE_DEPENDS_ON_GPU"),
        (
            branch("__CUDA_ARCH__ == 750", "GET(ref_a, 1)"),
            "-arch=all-major",
            "CODE_DEPENDS_ON_GPU FETCH_DEPENDS_ON_GPU",
        ),
        (branch("__CUDA_ARCH__ / 100 == 7"), BOTH_GPUS, "CODE_DEPENDS_ON_GPU FETCH_DEPENDS_ON_GPU"),
        (f"extern {REFERENCE}{READ}", "", ""),
        (f"{READ}void bind(const texture<float>& t) {{}}", "", ""),
        ("float tex2D(const Image& i, int x, int y);", "", "OWN_tex2D"),
        ("template <class T> vec<T>& tex3D(Image i, int x, int y, int z);", "", "OWN_tex3D"),
        (
            f"{REFERENCE}#define GET tex1D(ref_a, 0)\nfloat f() {{ return w * tex1D(ref_a, 1) & tex1D(ref_a, 2); }}",
            "",
            "",
        ),
        (f"{READ}#ifndef __CUDACC__\nfloat tex1Dfetch(Image i, int x);\n#endif", "", ""),
        ("typedef texture<int> T;\nint f(int i, const T t) {}", "", "USES_TEXTURE_PARAMETER"),
        ("float texture[4];", "", "OWN_texture"),
        ("template <class T> struct texture {};\ntexture<int> t;", "", "OWN_texture"),
        ('// float tex2D(Image i, int x, int y);\nconst char* s = "surface<void> texture";', "", ""),
        ("float saturate = 1;\nint f() { return mul24(1, 2); }", "", "OWN_saturate"),
        ("float tex2D(Image i, int x, int y);\r\n".encode("utf-16"), "", "OWN_tex2D"),
    ],
)
def test_the_launcher_tells_the_headers_what_the_file_holds(project, source, options, expected):
    assert switches(project, source, options) == set(expected.split())


def test_it_follows_the_projects_includes(project):
    project.write("inc/a.h", '#ifndef A\n#define A\n#include "b/b.h"\n#endif')
    project.write("inc/b/b.h", '#include "../a.h"\nfloat tex1D(Image i, int x);')
    project.write("forced.h", "float tex2D(Image i, int x, int y);")
    assert switches(project, f"#include <a.h>\n{READ}", "-Iinc -include forced.h") == {"OWN_tex1D", "OWN_tex2D"}


def test_code_for_the_driver_alone_gets_a_warning(project):
    assert announced(plan("nvcc -ptx k.cu", enable=CURE)) == ""
    project.write("k.cu", READ)
    assert "the driver cannot find them" in announced(plan("nvcc -ptx k.cu", enable=CURE))
