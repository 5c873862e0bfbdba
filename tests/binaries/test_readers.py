"""The readers against binutils and cuobjdump."""

import os
import re
import shutil
import tracemalloc

import pytest

from nvccfix._binaries.demangling import demangled
from nvccfix._binaries.formats import read_linked, read_symbols
from nvccfix._binaries.gpu_code import read_gpu_code
from nvccfix._binaries.kinds import kind_of
from nvccfix._checks.destination import Destination
from nvccfix._checks.inspection import inspect_files
from tests.support import MAIN, conda_nvcc
from tools import toolbox

KINDS = {
    **dict.fromkeys(("k.o", "k.obj", "k.fatbin"), "object"),
    **dict.fromkeys(("libk.a", "libthin.a"), "archive"),
    **dict.fromkeys(("libk.so", "k.dll"), "library"),
    **dict.fromkeys(("app", "app.exe"), "program"),
    "k-1-py3-none-any.whl": "wheel",
}


@pytest.mark.parametrize(("name", "kind"), KINDS.items())
def test_each_kind_and_format_gives_the_same_code(samples, name, kind):
    assert kind_of(str(samples / name)) == kind
    (file,) = inspect_files([str(samples / name)], Destination()).files
    assert (file.sass, file.ptx, file.ptx_release, file.has_kernels) == (("80", "90a"), ("80",), (13, 0), True)


def test_other_things_are_of_no_kind(project):
    os.mkfifo("pipe")
    texts = [project.write(f"{n}.o", text) for n, text in enumerate(["", "MZ is a code", "#!/bin/sh\n", "PK"])]
    assert {kind_of(str(path)) for path in [*texts, "k.cu", "pipe", ".", "absent"]} == {None}


def test_the_kind_does_not_go_by_the_name(project, samples):
    shutil.copy(samples / "libk.so", "plugin")
    project.write("m.c", "int main() {}")
    project.succeeds("gcc -no-pie m.c -o old.so.bak")
    assert (kind_of("plugin"), kind_of("old.so.bak")) == ("library", "program")


def newest_nvcc():
    folder, requirement = toolbox.CACHE / "cuda-newest", "cuda-toolkit[nvcc,cudart,cccl]>=13.4"
    toolbox.once(folder, requirement, lambda: toolbox.pip("install", "--target", folder, requirement))
    return [next(folder.glob("nvidia/*/bin/nvcc"))]


TOOLKITS = [
    pytest.param(lambda: ["nvcc"], "75 90a 100f", id="13.0"),
    pytest.param(lambda: [conda_nvcc()], "61 90a 120f", id="12.9", marks=pytest.mark.large),
    pytest.param(newest_nvcc, "75 107 120a", id="newest", marks=pytest.mark.large),
    pytest.param(
        lambda: [toolbox.cuda_11() / "toolkit/bin/nvcc", "-ccbin", "g++-11"],
        "60 89",
        id="11.8",
        marks=pytest.mark.large,
    ),
]


@pytest.mark.large
@pytest.mark.parametrize(("find_nvcc", "names"), TOOLKITS)
def test_architectures_are_cuobjdumps(project, find_nvcc, names):
    nvcc, names = find_nvcc(), names.split()
    project.write("k.cu", MAIN)
    codes = [f"-gencode=arch=compute_{name},code=sm_{name}" for name in names]
    codes.append(f"-gencode=arch=compute_{names[-1]},code=compute_{names[-1]}")
    project.succeeds([*nvcc, *codes, "-dc", "-Xcompiler=-fPIC", "k.cu"])  # relocatable code is compressed
    project.succeeds([*nvcc, codes[0], "-dlink", "-Xcompiler=-fPIC", "k.o", "-o", "link.o"])
    project.succeeds("g++ -shared k.o link.o -o libk.so")
    release = tuple(map(int, re.search(r"release (\d+)\.(\d+)", project.succeeds([nvcc[0], "-V"]).stdout).groups()))
    for name, sass in (("k.o", names), ("libk.so", names[:1])):
        listed = re.findall(
            r"Fatbin (\w+) code:\s+=+\s+arch = sm_(\w+)", project.succeeds([toolbox.cuobjdump(), name]).stdout
        )
        code = read_gpu_code(name, read_linked(name) if name == "libk.so" else None)
        assert {*(("elf", each) for each in code.sass), *(("ptx", each) for each in code.ptx)} == set(listed)
        assert (list(code.sass), code.release) == (sass, release)
    assert read_gpu_code("k.o").ptx_release == release


def test_elf_symbols_and_versions_are_those_of_binutils(project):
    path = project.succeeds("g++ -print-file-name=libstdc++.so.6").stdout.strip()
    rows = [line.split()[-2:] for line in project.succeeds(["nm", "-D", path]).stdout.splitlines()]
    symbols, linked = read_symbols(path), read_linked(path)
    assert symbols.exports == {name.partition("@")[0].encode() for kind, name in rows if kind not in "Uwv"}
    imports = {"@".join(filter(None, (each.symbol.decode(), each.version))) for each in symbols.imports}
    assert imports == {name for kind, name in rows if kind == "U"}
    assert list(linked.needed) == re.findall(r"NEEDED +(\S+)", project.succeeds(["objdump", "-p", path]).stdout)
    assert "GLIBCXX_3.4.21" in linked.versions_defined


def test_a_dll_with_more_exports_than_pefile_reads(project, samples):
    project.write("many.s", "".join(f".globl f{n}\nf{n}: ret\n" for n in range(9000)))
    project.succeeds("x86_64-w64-mingw32-gcc -shared many.s -o many.dll")
    assert read_symbols("many.dll").exports >= {f"f{n}".encode() for n in range(9000)}
    assert (b"puts", "msvcrt.dll", "") in read_symbols(str(samples / "k.dll")).imports


def test_a_library_stripped_of_its_sections(project, samples):
    content = bytearray((samples / "libk.so").read_bytes())
    content[40:48], content[60:64] = bytes(8), bytes(4)
    project.write("libk.so", bytes(content))
    linked = read_linked("libk.so")
    assert (linked.soname, linked.runpath) == ("libk.so.1", ("$ORIGIN/lib",))
    assert (read_gpu_code("libk.so", linked).sass, read_symbols("libk.so")) == (("80", "90a"), None)


def test_memory_does_not_grow_with_the_file(project, samples):
    with open(shutil.copy(samples / "k.o", "huge.o"), "r+b") as file:
        file.seek(200 << 20)
        file.write((samples / "k.fatbin").read_bytes())
    tracemalloc.start()
    (module,) = read_gpu_code("huge.o").modules
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert (module.count, peak < 8 << 20) == (2, True)


@pytest.mark.parametrize(
    ("symbol", "shown"),
    [("_ZN3c104cuda9SetDeviceEi", "c10::cuda::SetDevice(int)"), ("?f@@YAXH@Z", "void __cdecl f(int)"), ("_Zx", "_Zx")],
)
def test_demangling(symbol, shown):
    assert demangled(symbol) == shown
