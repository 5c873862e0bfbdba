"""Small projects that fail with CUDA 13."""

import functools
import subprocess

from tests.support import NVCCFIX

CLOCK = "#include <cuda_runtime_api.h>\nint speed(cudaDeviceProp *p) { return p->clockRate; }\n"
NO_CLOCK = "has no member named"


@functools.cache
def toolkit_headers():
    listing = subprocess.run(["nvcc", "--dryrun", "-E", "k.cu"], capture_output=True, text=True).stderr
    return listing.partition('INCLUDES="-I')[2].partition('"')[0]


def old_project(project):
    """Only the host compiler builds it, which is quick."""
    project.write("m.cpp", CLOCK)
    project.makefile(f"g++ -I{toolkit_headers()} -c m.cpp")
    return project


def nvccfix(project, line, **options):
    """Gives what a command that succeeds has said."""
    said = project.succeeds(f"{NVCCFIX} {line}", **options).stderr
    assert "internal error" not in said
    return said
