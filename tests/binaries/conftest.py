import pytest

from tests.support import MAIN, Project, need


@pytest.fixture(scope="session")
def samples(tmp_path_factory):
    """One small file of each kind and format, all with machine code for sm_80 and sm_90a and PTX for sm_80."""
    mingw = need("x86_64-w64-mingw32-gcc", "`apt install gcc-mingw-w64-x86-64`")
    project = Project(tmp_path_factory.mktemp("samples"))
    project.write("k.cu", MAIN)
    codes = "-gencode arch=compute_80,code=[sm_80,compute_80] -gencode arch=compute_90a,code=sm_90a"
    project.succeeds(f"nvcc -c -Xcompiler -fPIC {codes} k.cu")
    project.succeeds("objcopy -O binary --only-section .nv_fatbin k.o k.fatbin")
    project.succeeds("ar rc libk.a k.o")
    project.succeeds("ar rcT libthin.a k.o")
    small = "-s -Wl,-z,noseparate-code"
    project.succeeds(f"g++ -shared k.o {small} -Wl,-soname,libk.so.1,-rpath,$ORIGIN/lib -o libk.so")
    project.succeeds(f"g++ k.o {small} -Wl,--unresolved-symbols=ignore-all -o app")
    project.write("code.s", '.section .nv_fatb,"dr"\n.incbin "k.fatbin"\n')
    project.write("k.c", 'int puts(const char *);\nint greet(void) { return puts("hello"); }\nint main(void) {}\n')
    project.succeeds([mingw, "-c", "code.s", "-o", "k.obj"])
    project.succeeds([mingw, "-s", "-shared", "k.c", "k.obj", "-o", "k.dll"])
    project.succeeds([mingw, "-s", "k.c", "k.obj", "-o", "app.exe"])
    project.succeeds("python -m zipfile -c k-1-py3-none-any.whl libk.so")
    return project.folder
