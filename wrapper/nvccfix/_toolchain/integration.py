"""A toolkit's own MSBuild files. NVIDIA's installer leaves them in it, besides copying them into Visual Studio."""

import os
from collections.abc import Iterable

from nvccfix._base.programs import list_folder
from nvccfix._toolchain.search import installed_nvccs


def integration_folder(root: str) -> str:
    return os.path.join(root, "extras", "visual_studio_integration", "MSBuildExtensions")


def has_integration(root: str, version: str = "") -> bool:
    """Tells whether a toolkit has its files for MSBuild. `version` is as in the files' names, such as 12.4."""
    start = f"cuda {version}." if version else "cuda "
    return any(
        name.startswith(start) and name.endswith(".props")
        for name in map(str.lower, list_folder(integration_folder(root)))
    )


def integrated_toolkit(preferred: Iterable[str], version: str = "") -> str:
    """Finds the folder of the first toolkit with files for MSBuild, `preferred` nvccs first. Empty if none has any."""
    nvccs = [*filter(None, preferred), *(nvcc for nvcc, _ in installed_nvccs())]
    roots = (os.path.dirname(os.path.dirname(nvcc)) for nvcc in nvccs)
    return next((root for root in roots if has_integration(root, version)), "")
