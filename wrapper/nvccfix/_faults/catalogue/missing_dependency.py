"""A library or Python package that is not part of CUDA is missing.

**Cause.** It is not installed, its development files are not, or the build does not look where it is.

**What to do.** Install it as the project's README says.
"""

import re

from nvccfix._base.messages import RUN
from nvccfix._faults.advice import advised_install, cmake_option, install_package
from nvccfix._faults.facts import PYTHON_TOOLS
from nvccfix._faults.knowledge import is_among
from nvccfix._faults.logged_build import relative_includes
from nvccfix._faults.signature import Evidence, Signature, Weight
from nvccfix._faults.symptoms import MISSING_HEADER, MISSING_LIBRARY, MISSING_MODULE, MISSING_PACKAGE
from nvccfix._toolchain.torch_builds import index_of

_APT = {
    "boost*": "libboost-all-dev",
    "opencv*": "libopencv-dev",
    "eigen*": "libeigen3-dev",
    "egl*": "libegl-dev",
    "glew gl/glew.h": "libglew-dev",
    "glut gl/*glut.h": "freeglut3-dev",
    "glfw*": "libglfw3-dev",
    "gl gl/* opengl": "libgl-dev",
    "x11*": "xorg-dev",
    "mpi mpi.h mpi_*": "libopenmpi-dev",
    "z zlib zlib.h": "zlib1g-dev",
    "*blas *blas.h lapack": "libopenblas-dev",
    "hdf5*": "libhdf5-dev",
    "glog*": "libgoogle-glog-dev",
    "gflags*": "libgflags-dev",
    "protobuf google/protobuf/*": "libprotobuf-dev",
    "google/dense_hash* sparsehash/*": "libsparsehash-dev",
    "aio libaio.h": "libaio-dev",
    "numa numa.h": "libnuma-dev",
    "curl*": "libcurl4-openssl-dev",
    "ssl openssl*": "libssl-dev",
    "ibverbs infiniband/*": "libibverbs-dev",
    "freeimage*": "libfreeimage-dev",
}
# No package gives these to Windows: the project was not ported.
_POSIX = "unistd.h sys/* pthread.h dlfcn.h dirent.h getopt.h strings.h execinfo.h libgen.h"


def _install(evidence: Evidence) -> str:
    name = (evidence.facts.header or evidence.facts.library).lower()
    if is_among(name, "helper_*.h cutil*.h"):
        return "It comes with NVIDIA's cuda-samples, and not with the toolkit. Add their `Common` to the include path."
    if is_among(name, "torch/* aten/* c10/*"):
        return "It is PyTorch's. Install the version that the project's README names, and put its headers on the path."
    if name == "opencv_contrib":
        return f"Clone it at OpenCV's version, and add {cmake_option(evidence, 'OPENCV_EXTRA_MODULES_PATH=MODULES')}."
    otherwise = "Install the library with its development files, as the project's README says."
    if evidence.facts.header:
        otherwise = "If it is the project's own, add its folder to the include path. Otherwise install its library."
        if folders := relative_includes(evidence.log.page):
            otherwise = (
                f"If it is in {' or '.join(folders[:3])}, give that folder's full path in setup.py, since PyTorch "
                "compiles in another folder. Otherwise install its library."
            )
    if evidence.log.uses_cmake:
        otherwise += f" If it is installed, configure with {cmake_option(evidence, 'CMAKE_PREFIX_PATH=FOLDER')}."
    package = next((package for names, package in _APT.items() if is_among(name, names)), "")
    return install_package(evidence, package, otherwise) if package else otherwise


def _other_name(evidence: Evidence) -> str:
    """Advises on a package that PyPI does not have under the name that was asked for."""
    module = evidence.facts.module.lower().partition(".")[0]
    if module == "triton" and (evidence.log.windows or evidence.says("no matching|could not find a version")):
        return f"Triton has wheels only for Linux. On Windows: {advised_install(evidence, 'triton-windows')}."
    if module == "cupy":
        command = advised_install(evidence, "cupy-cuda12x")
        return f"Install the CuPy for your CUDA's major version, as here for 12: {command}."
    if variant := re.search(r"torch\w*==[\d.]+\+(cu\d+)", evidence.line):
        return f"Such a version is only on PyTorch's own index. Add `--extra-index-url {index_of(variant[1])}`."
    return ""


def _install_module(evidence: Evidence) -> str:
    package, _, part = evidence.facts.module.partition(".")
    if part:
        return (
            f"If {package} is installed, it is another version than the project needs. Install the one that it names."
        )
    return _other_name(evidence) or "Install it, or the project's requirements, with the same Python that runs here."


def _other_wheel(evidence: Evidence) -> str:
    if python := evidence.captured.get("python"):
        return f"The wheel is for Python 3.{python[3:]} on {evidence.captured['platform']}, and this is not that."
    return "The package is for another Python version, system or processor than this one."


SIGNATURES = (
    Signature(
        "fatal error: zlib.h: No such file or directory",
        MISSING_HEADER,
        meaning="{header} is not on the include path. It is not part of CUDA.",
        advice=_install,
        when=lambda e: not e.facts.component and not is_among(e.facts.header, _POSIX),
        is_guess=True,
    ),
    Signature(
        "/usr/bin/ld: cannot find -lGLEW: No such file or directory",
        (*MISSING_LIBRARY, *MISSING_PACKAGE),
        meaning="The build cannot find {library}, which is not part of CUDA.",
        advice=_install,
        repair=lambda e: RUN if e.facts.library == "Torch" and e.log.tool in PYTHON_TOOLS else "",
        when=lambda e: not e.facts.component and not e.says(r"needed by \S+ not found \(try|not find cuda(toolkit)?\b"),
        is_guess=True,
    ),
    Signature(
        "ModuleNotFoundError: No module named 'einops'",
        MISSING_MODULE,
        meaning="The Python package {module} is not installed in this environment.",
        advice=_install_module,
        when=lambda e: not e.says("warning"),
        weight=Weight.CONSEQUENCE,
        is_guess=True,
    ),
    Signature(
        "ERROR: No matching distribution found for cumm>=0.2.3",
        (
            r"no matching distribution found for <module>",
            r"could not find a version that satisfies the requirement <module>",
            r"could not find suitable distribution for requirement\.parse\('<module>",
            r"because <module> was not found in the package registry",  # uv
        ),
        meaning="The package index has no release of {module} that fits the request, this Python and this system.",
        advice=lambda e: (
            _other_name(e)
            or "Check which Pythons and systems it has wheels for, and the index that the project's README names. "
            "Otherwise take another version, or build it from its source."
        ),
        weight=Weight.CONSEQUENCE,
        # Without a network, pip says the same of every package.
        when=lambda e: not e.log.has(r"retrying \(retry"),
    ),
    Signature(
        "ERROR: flash_attn-2.7.4-cp310-cp310-linux_x86_64.whl is not a supported wheel on this platform.",
        (
            r"(?:-(?P<python>cp3\d+)-\w+-(?P<platform>[\w.]+))?\.whl is not a supported wheel",
            r"not a supported wheel on this platform",
            r"dependency is incompatible with the current platform",  # uv
            r"(?:doesn't have a source distribution or wheel for|has no wheels with a matching) ",
            r"requires a different python: ",
        ),
        meaning=_other_wheel,
        advice="Take the wheel whose name has your Python's and your system's tags, which `pip debug --verbose` lists, "
        "or make an environment with the Python that it is for.",
    ),
    Signature(
        "importlib.metadata.PackageNotFoundError: No package metadata was found for bitsandbytes",
        (
            r"no package metadata was found for <module>",
            r"(?:cannot|could not) find a working <module> installation",
            r"(?:importerror|notfounderror): .*?\bpackage '<module>' (?:is|seems to be) not installed",
            r"(?:importerror|notfounderror): '<module>' (?:is not installed|not found|is required)",
            r"requires the following packages that were not found in your environment: <module>",
            r"distributionnotfound: the '<module>",
            r"importerror: using '<module>' .*requires",
            r"cannot use gpu, <module> is not installed",
            r"importerror: please install '(?!the\b|an?\b|it\b)<module>",
        ),
        meaning="The Python package {module} is not installed in this environment.",
        advice=_install_module,
        weight=Weight.CONSEQUENCE,
        is_guess=True,
    ),
    Signature(
        "math_functions.cpp:(.text+0x4c): undefined reference to `cblas_sgemm'",
        (
            r"requires enabled '\w+' module from '(?P<library>opencv_contrib)",
            r"requires the dev <library> \.so object",
            r"undefined reference to '(?P<library>cblas|lapacke?|o?mpi|g?omp|boost|fftwf?)(?:_|::)",
            r"undefined reference to '\w+@+(?P<library>lib(?!cu|nv|npp)[a-z]+)_\d",
            r"error.*(?:could not|cannot|unable to|failed to) (?:find|locate) (?:the )?<library> (?:library|"
            r"headers?)\b",
            r"error.*(?<![\w.+-])<library> (?:library|headers?) (?:was |is |were )?not found",
        ),
        meaning="The build cannot find {library}, or does not link it. It is not part of CUDA.",
        advice=_install,
        when=lambda e: (
            not e.facts.component and e.facts.library.lower() not in ("cuda", "runtime", "shared", "static", "the")
        ),
        is_guess=True,
    ),
)
