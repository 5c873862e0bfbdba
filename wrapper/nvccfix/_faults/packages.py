"""Which Python package a fault arose in, and what is known of the common ones that come ready-made."""

import re
from dataclasses import dataclass

from nvccfix._faults.signature import Evidence
from nvccfix._toolchain.torch_builds import TORCHS_OWN

_FRAMES = 80  # lines above a fault in which its traceback is looked for
_INSTALLED = re.compile(r"-packages[/\\]+(\w+)(\S*)")
# These only pass a call on, or load another package's file.
_GO_BETWEEN = re.compile(
    r"torch[/\\]+(_ops|_classes|autograd|nn[/\\]+modules[/\\]+module|utils|_dynamo|amp|cuda[/\\]+amp)\b"
    r"|(pip|setuptools|pkg_resources|transformers|diffusers|ipython|ipykernel|cffi|_?pytest)\b"
)


@dataclass(frozen=True)
class GpuPackage:
    """A package that carries GPU code.

    name:       as pip takes it. Empty for one that is not in the table, since an index may give its name to another.
    signs:      how its folders and its own messages begin, as a regular expression.
    cuda_build: how to get its build with CUDA.
    libraries:  how to give it the CUDA libraries that it was built for.
    """

    name: str
    signs: str = ""
    cuda_build: str = ""
    libraries: str = ""
    is_built_here: bool = False


_JAX = 'Install JAX with the CUDA libraries that it was built for: `pip install --upgrade "jax[cuda12]"`.'
_TENSORFLOW = 'Install TensorFlow with the CUDA libraries that it was built for: `pip install "tensorflow[and-cuda]"`.'
_BITSANDBYTES = "Install a release that has a library for your system and CUDA: `pip install --upgrade bitsandbytes`."
_NUMBA = 'Install the parts of CUDA that Numba compiles with: `pip install "numba-cuda[cu12]"`.'
_KNOWN = (
    *(GpuPackage(name, rf"{name}(?![a-z])") for name in TORCHS_OWN if name != "torch"),
    GpuPackage("jax", r"jax(lib|_plugins|_cuda\w+)?\b|xlaruntimeerror|xla_bridge", _JAX, _JAX),
    GpuPackage("tensorflow", r"tensorflow|tf-trt|\[op:", _TENSORFLOW, _TENSORFLOW),
    GpuPackage(
        "onnxruntime-gpu",
        r"onnxruntime|(cuda|tensorrt)executionprovider|execution-provider",
        "Its builds share one folder, so keep only the one for GPUs: "
        "`pip uninstall -y onnxruntime onnxruntime-gpu && pip install onnxruntime-gpu`.",
        'Install the CUDA and cuDNN that it was built for, `pip install "onnxruntime-gpu[cuda,cudnn]"`, and call '
        "`onnxruntime.preload_dlls()` before the first session.",
    ),
    GpuPackage(
        "",
        r"cupy",
        libraries="Keep one CuPy, the one for your CUDA's major version, such as cupy-cuda12x for 12. This brings "
        'its libraries too: `pip install --upgrade "cupy-cuda12x[ctk]"`.',
    ),
    GpuPackage("bitsandbytes", r"(lib)?bitsandbytes|cuda setup\b", _BITSANDBYTES, _BITSANDBYTES),
    GpuPackage("numba", r"numba|nvvmsupporterror", libraries=_NUMBA),
    GpuPackage(
        "llama-cpp-python",
        r"llama_cpp(?!_server)",
        "Build it again with CUDA: `export CMAKE_ARGS=-DGGML_CUDA=on`, then "
        "`pip install --no-cache-dir --force-reinstall --no-deps llama-cpp-python`.",
        is_built_here=True,
    ),
    GpuPackage("paddlepaddle-gpu", r"paddle", "Replace paddlepaddle with the paddlepaddle-gpu for your CUDA."),
    GpuPackage("faiss-gpu", r"faiss", "Replace faiss-cpu with a GPU build: `conda install -c conda-forge faiss-gpu`."),
    GpuPackage(
        "opencv-python",
        r"cv2\b",
        "No wheel of OpenCV on PyPI has CUDA. Uninstall it, and build OpenCV with opencv_contrib and WITH_CUDA on.",
    ),
    GpuPackage(
        "", r"spconv|cumm\b", "Uninstall spconv and cumm, and install the spconv-cuNNN for your PyTorch's CUDA."
    ),
    GpuPackage("dgl", r"dgl\b", "Replace it with the build for your CUDA and PyTorch, from https://www.dgl.ai."),
    GpuPackage("vllm", r"vllm"),
    GpuPackage("sgl-kernel", r"sgl_kernel"),
    GpuPackage("tensorrt", r"tensorrt(?!exec)"),
    GpuPackage("triton", r"triton"),
    GpuPackage("warp-lang", r"warp(?= cuda| nvrtc|[/\\.]|$)"),
    GpuPackage("ctranslate2", r"ctranslate2|faster_whisper"),
    GpuPackage("flash-attn", r"flash_attn", is_built_here=True),
    GpuPackage("mmcv", r"mmcv", is_built_here=True),
    GpuPackage("mamba-ssm", r"mamba_ssm|selective_scan_cuda", is_built_here=True),
    GpuPackage("causal-conv1d", r"causal_conv1d", is_built_here=True),
    *(
        GpuPackage(f"torch-{name}", f"torch_{name}", is_built_here=True)
        for name in ("scatter", "sparse", "cluster", "spline_conv")
    ),
    GpuPackage("torch", r"(py|lib)?torch(?![a-z_])|torch_use_cuda_dsa|cuda kernel errors might be"),
)


def failing_package(evidence: Evidence) -> GpuPackage | None:
    """Finds the package that a fault arose in.

    Goes by the fault's own line, then by the traceback above it, then by the words around it.
    """
    lines = evidence.log.page.around(evidence.place, _FRAMES, 0).split("\n")
    if own := _installed(evidence.line) or _named(re.sub(r"\S*[/\\]", "", evidence.line)):
        return own
    frames = (_installed(line) for line in reversed(lines[:-1]))
    return next(filter(None, frames), None) or _named(evidence.nearby)


def _installed(line: str) -> GpuPackage | None:
    for found in _INSTALLED.finditer(line):
        if not _GO_BETWEEN.match(found[1] + found[2]) and found[1] != "nvidia":
            known = next((package for package in _KNOWN if re.match(package.signs, found[1])), None)
            return known or GpuPackage("", is_built_here=".egg" in found[2])
    return None


def _named(text: str) -> GpuPackage | None:
    return next((package for package in _KNOWN if re.search(rf"(?<!\w)(?:{package.signs})", text)), None)
