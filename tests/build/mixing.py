"""A small project whose program prints the wrong number if cured and uncured objects are linked together."""

import os

from tests.cures.shimmed import toolkit_root
from tests.support import need_make

RIGHT = "1500000"
SOURCES = {
    "runtime.c": "#include <string.h>\n"
    "int cudaGetDeviceProperties(void *p, int d) { memset(p, 0, 1008); return 0; }\n"
    "int cudaGetLastError(void) { return 0; }\n"
    f"int cudaDeviceGetAttribute(int *v, int a, int d) {{ *v = {RIGHT}; return 0; }}\n",
    "device.c": "#include <cuda_runtime_api.h>\n"
    "void query(struct cudaDeviceProp *p) { cudaGetDeviceProperties(p, 0); }\n",
    "main.c": "#include <cuda_runtime_api.h>\n#include <stdio.h>\nvoid query(struct cudaDeviceProp *);\n"
    'int main(void) { struct cudaDeviceProp p; query(&p); printf("%d", p.clockRate); }\n',
}


def write_sources(project, folder="."):
    need_make()
    for name, text in SOURCES.items():
        project.write(f"{folder}/{name}", text)
    return f"-I{toolkit_root()}/include"


def makefile(project, folder=".", more=""):
    flags = write_sources(project, folder)
    rules = f"CFLAGS = {flags}\napp: runtime.o device.o main.o\n\tcc $^ -o $@\n{more}"
    project.write(f"{folder}/Makefile", rules)


def printed(project, program="./app"):
    return project.succeeds([program]).stdout


def edit(path):
    """Leaves the file newer than any object, also where the file system's clock is coarse."""
    with open(path, "a") as file:
        file.write("/* edited */\n")
    newest = max(each.stat().st_mtime_ns for each in path.parent.rglob("*") if each.is_file())
    os.utime(path, ns=(newest + 1000, newest + 1000))
