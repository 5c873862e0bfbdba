"""Finds a copy of the helper headers of NVIDIA's samples. No package of the toolkit has them since CUDA 11.6."""

import os
from collections.abc import Iterator
from pathlib import Path

from nvccfix._base.programs import WINDOWS, numbers_in
from nvccfix._command.quoting import quote_shell
from nvccfix._cures.cure import Build, Declined
from nvccfix._providers.conditions import Conditions
from nvccfix._recipe.needs import SampleHeaders
from nvccfix._toolchain.search import usual_roots
from nvccfix._toolchain.supplies import real_toolkit

_CLONES = ("cuda-samples*/Common", "NVIDIA_CUDA-*_Samples/common/inc")
_DEBIANS = "/usr/share/doc/nvidia-cuda-toolkit/examples/Common"


def provide_sample_headers(need: SampleHeaders, build: Build, conditions: Conditions) -> None:
    folder = next((str(each) for each in _places(build) if (each / "helper_cuda.h").is_file()), None)
    if not folder:
        clone = quote_shell(os.path.expanduser(os.path.join("~", "cuda-samples")))
        raise Declined(
            "this machine has no copy of NVIDIA's samples; the next run finds the one from "
            f"`git clone --depth 1 --branch v12.9 https://github.com/NVIDIA/cuda-samples {clone}`"
        )
    for variable in ("INCLUDE",) if WINDOWS else ("C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"):
        conditions.environment.append(variable, folder)
    conditions.uses.append(folder)
    conditions.report.ways[need.topic] = f"taking them from {folder}"


def _places(build: Build) -> Iterator[Path]:
    """Lists where installers and users put the samples: the build's own toolkit first, and then the newest."""
    own = real_toolkit(build.nvcc).root if build.nvcc else None
    yield from [Path(own, "samples/common/inc")] if own else []
    for parent in (Path(build.folder), Path(build.folder).parent, Path(os.path.expanduser("~"))):
        for pattern in _CLONES:
            yield from sorted(parent.glob(pattern), key=lambda path: numbers_in(str(path)), reverse=True)
    yield from (Path(root, "samples/common/inc") for root in usual_roots())
    yield Path(_DEBIANS)
    if data := build.environment.get("PROGRAMDATA"):
        yield from sorted(Path(data).glob("NVIDIA Corporation/CUDA Samples/*/common/inc"), reverse=True)
