"""Tiny real binaries, packages and a PyTorch, for comparing a verdict with what the real loader does."""

import json
import os
import re
import struct
import sys

from nvccfix._checks.destination import Destination
from nvccfix._checks.inspection import inspect_files
from nvccfix._toolchain.gpus import Driver
from tests.support import words_of

EXTENSION = """
void *PyModule_Create2(void *, int);
static struct {{ long references; void *type, *init; long index; void *copy; const char *name, *rest[7]; }}
    definition = {{1, .name = "{0}"}};
void *PyInit_{0}(void) {{ return PyModule_Create2(&definition, 1013); }}
"""


def build(project, path, defines="", uses="", options="", source=""):
    """A shared library, or a program if `path` has no `.so`. `defines` and `uses` are symbols."""
    name = os.path.basename(path)
    text = source + "".join(f"int {symbol}(void) {{ return 0; }}\n" for symbol in defines.split())
    text += "".join(f"int {symbol}(void);\nvoid *use{n} = {symbol};\n" for n, symbol in enumerate(uses.split()))
    kind = ["-shared", f"-Wl,-soname,{name}"] if ".so" in name else []
    project.write("source.c", text + ("" if kind else "int main(void) {}\n"))
    (project / path).parent.mkdir(parents=True, exist_ok=True)
    project.succeeds(["gcc", "-fPIC", *kind, "source.c", "-o", path, "-Wl,--no-as-needed", *words_of(options)])
    return str(project / path)


def extension(project, path, **options):
    source = EXTENSION.format(os.path.basename(path).partition(".")[0]) + options.pop("source", "")
    return build(project, path, source=source, **options)


def gpu_code(*modules, ptx_version=(9, 0)):
    """C for a section of fatbins, one for each text such as `sm_80 compute_80`. test_readers.py has real ones."""
    content = b""
    for module in modules:
        entries = b""
        for kind, number, suffix in re.findall(r"(sm|compute)_(\d+)(\w?)", module):
            flags = {"": 0, "a": 1 << 20, "f": 1 << 21}[suffix]
            fields = 2 if kind == "sm" else 1, 64, 8, *ptx_version[::-1], int(number), flags, 4096
            entries += struct.pack("<H2xIQ8xHHI8xQ8xQ8x", *fields)
        content += struct.pack("<IHHQ", 0xBA55ED50, 1, 16, len(entries)) + entries
    return f'const char code[] __attribute__((section(".nv_fatbin"))) = {{{",".join(map(str, content))}}};\n'


def look(*paths, python=None, arch="", driver=None, only_cuda=False, **variables):
    environment = {**os.environ, **{name: str(value) for name, value in variables.items()}}
    gpus = tuple(arch.split(",")) if arch else ()
    destination = Destination(python, environment, gpus, bool(arch), driver and Driver("1", driver))
    inspection = inspect_files(map(str, paths), destination, only_cuda=only_cuda)
    assert not inspection.unreadable
    return inspection


def rules(inspection):
    return [finding.rule for finding in inspection.faults]


def command_of(finding):
    return re.findall("`(.+?)`", finding["advice"] if isinstance(finding, dict) else finding.advice)[-1]


class Environment:
    """A virtual environment, with packages that are written straight into it."""

    def __init__(self, project):
        self.project = project
        project.succeeds([sys.executable, "-m", "venv", "--without-pip", "env"])
        self.python = str(project / "env/bin/python")
        self.site = next((project / "env/lib").glob("python*/site-packages"))

    def record(self, name, *folders, requires=(), origin=None, installer="pip", tag="py3-none-manylinux1_x86_64"):
        """Makes a package of what lies in these folders, by default the one of its name."""
        paths = [path for folder in folders or [name] for path in (self.site / folder).rglob("*") if path.is_file()]
        info = {
            "METADATA": f"Name: {name}\nVersion: 1.0\n" + "".join(f"Requires-Dist: {each}\n" for each in requires),
            "RECORD": "".join(f"{path.relative_to(self.site)},,\n" for path in paths),
            "WHEEL": f"Wheel-Version: 1.0\nTag: {tag}\n",
            "INSTALLER": installer,
            **({"direct_url.json": json.dumps(origin)} if origin else {}),
        }
        for file, text in info.items():
            self.project.write(self.site / f"{name.replace('-', '_')}-1.0.dist-info" / file, text)

    def add_runtime(self, major=13, defines="cudaFree"):
        """As NVIDIA's wheel installs it."""
        folder = "nvidia/cu13" if major == 13 else "nvidia/cuda_runtime"
        path = build(self.project, self.site / folder / f"lib/libcudart.so.{major}", defines)
        self.record("nvidia-cuda-runtime" + ("" if major == 13 else f"-cu{major}"), folder)
        return path

    def add_torch(self, defines="_ZN3c104sizeEv", cuda="13.0", code=""):
        """It loads its libraries as the real one does."""
        torch, runtime = (
            self.site / "torch",
            f"{self.add_runtime()} -Wl,-rpath,$ORIGIN/../../nvidia/cu13/lib" if cuda else "",
        )
        build(self.project, torch / "lib/libtorch_global_deps.so", options=runtime)
        c10 = build(self.project, torch / "lib/libc10.so", defines, source=code)
        python = build(self.project, torch / "lib/libtorch_python.so", "THPVariable_Wrap")
        extension(self.project, torch / "_C.abi3.so", options=f"{c10} {python} -Wl,-rpath,$ORIGIN/lib")
        start = "import ctypes\nctypes.CDLL(__path__[0] + '/lib/libtorch_global_deps.so', ctypes.RTLD_GLOBAL)\n"
        self.project.write(torch / "__init__.py", start + "from . import _C\n")
        self.project.write(torch / "version.py", f"__version__ = '2.9.0'\ncuda = {cuda!r}\n")
        self.record("torch")
        return c10

    def failure(self, statement, **variables):
        """What the real Python says; empty if it works."""
        done = self.project.run([self.python, "-c", statement], **variables)
        return done.stderr if done.returncode else ""

    def look(self, *paths, **options):
        return look(*(self.site / path for path in paths), python=self.python, **options)
