"""How the numbers in a shared library's name relate to CUDA's releases and to NVIDIA's wheels."""

import re

from nvccfix._base.components import CudaComponent
from nvccfix._base.programs import WINDOWS, numbers_in
from nvccfix._base.releases import Version

MAJORS = (11, 12, 13)

# For each of MAJORS, the first number of the library's name and of its wheel's version.
_NUMBERS = {
    **dict.fromkeys(("cudart", "cublas", "npp", "nvjpeg", "nvrtc", "nvjitlink", "nvfatbin", "cupti"), MAJORS),
    "cufft": (10, 11, 12),
    "curand": (10, 10, 10),
    "cusolver": (11, 11, 12),
    "cusparse": (11, 12, 12),
}


def library_number(component: CudaComponent, major: int) -> int | None:
    """Gives the 12 of `libcublas.so.12` for a major release of CUDA. None where that does not settle it."""
    return dict(zip(MAJORS, _NUMBERS.get(component.name, ()), strict=False)).get(major)


def library_file(component: CudaComponent, major: int) -> str:
    """Names the main library of cuBLAS, cuSPARSE or nvJitLink, which are those that others need."""
    name, number = component.libraries[0], library_number(component, major)
    if not WINDOWS:
        return f"lib{name}.so.{number}"
    return f"{name}_{number}0_0.dll" if component.name == "nvjitlink" else f"{name}64_{number}.dll"


def version_in(library: str) -> tuple[int, ...]:
    """Reads `(11, 0)` from `libcudart.so.11.0` or `cudart64_110.dll`. Empty for a name with no version."""
    if dll := re.search(r"(?i)_(\d+)[\d_.]*\.dll$", library):
        return divmod(int(dll[1]), 10) if len(dll[1]) == 3 else (int(dll[1]),)
    return numbers_in(library.partition(".so.")[2])


def downloadable_majors(component: CudaComponent, library: str) -> list[int]:
    """Lists those of MAJORS whose downloads may have a library of this very name."""
    version = version_in(library)
    majors = [major for major in MAJORS if component.is_in((major, 9))]
    if not version:
        return []
    if library.lower().removeprefix("lib").startswith("nvtoolsext") or (component.name, version) == ("cudnn", (8,)):
        return [11, 12]
    if component.name in _NUMBERS:
        return [major for major in majors if version[:1] == (library_number(component, major),)]
    return majors


def wheel_requirement(component: CudaComponent, cuda: Version, library: str = "") -> str:
    """Gives the pip requirement for NVIDIA's wheel of a component. Empty if there is none.

    `library`, such as `libcudnn.so.9`, fixes the version where the release of CUDA does not.
    """
    if not (wheel := component.wheel(cuda[0])) or not component.is_in(cuda):
        return ""
    version, name = version_in(library), library.lower().removeprefix("lib")
    if name.startswith("nvtoolsext"):
        return f"{wheel}<12.9"
    if name.startswith(("nvrtc-builtins", "cupti.")) and len(version) > 1:
        return f"{wheel}=={version[0]}.{version[1]}.*"
    number = library_number(component, cuda[0]) if component.in_toolkit else next(iter(version), None)
    return wheel if number is None else f"{wheel}=={number}.*"


def wheel_folder(component: CudaComponent, major: int) -> str:
    """Names the folder in site-packages where its wheel for Linux puts the libraries. Empty if there is no wheel."""
    if not component.wheel(major):
        return ""
    if component.in_toolkit and major >= 13:
        return f"nvidia/cu{major}/lib"
    return f"{component.wheel_stem.replace('nvidia-', 'nvidia/').replace('-', '_')}/lib"
