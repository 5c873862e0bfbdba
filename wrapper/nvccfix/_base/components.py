"""The parts of CUDA: which header, symbol, library and CMake name belongs to each, and which package supplies it."""

import re
from dataclasses import dataclass
from fnmatch import fnmatchcase

from nvccfix._base.releases import Version
from nvccfix._base.spans import component_of_header
from nvccfix._base.spans import span_of as span_of

_WITH_STATIC_PACKAGE = (
    *("cublas", "curand", "cusparse", "cusolver", "cufft", "npp", "nvrtc", "nvjitlink", "nvfatbin", "nvjpeg"),
    *("cupti", "cufile"),
)
# The others' names in NVIDIA's manifests follow from conda's. The driver's stub comes with the runtime.
_ARCHIVES = {"driver": "", "nvml": "cuda_nvml_dev", "cufilt": "cuda_cuxxfilt"}


@dataclass(frozen=True)
class CudaComponent:
    """One part of CUDA, such as cuBLAS: its headers, symbols and libraries, and the packages that hold it.

    The first of `headers` and of `libraries` shows whether it is installed. Later ones may hold a `*`.

    `libraries` are spelled as after `-l`, and `targets` as after `CUDA::`. `needs` names the components that its own
    libraries load. `megabytes` is its rough download size. `in_toolkit` is False for what NVIDIA ships apart.
    Before `packaged_since` it came inside another package.
    """

    name: str
    title: str
    headers: tuple[str, ...]
    prefixes: tuple[str, ...]
    libraries: tuple[str, ...]
    targets: tuple[str, ...]
    needs: tuple[str, ...]
    wheel_stem: str
    conda: str
    apt: str
    megabytes: int
    since: Version | None
    until: Version | None
    in_toolkit: bool
    packaged_since: Version

    def is_in(self, cuda: Version) -> bool:
        return (self.since or cuda) <= cuda <= (self.until or cuda)

    @property
    def static_conda(self) -> str:
        """Names the conda package with its static libraries, which no wheel has. Empty if there is none."""
        return self.conda.removesuffix("-dev") + "-static" if self.name in _WITH_STATIC_PACKAGE else ""

    def archive(self, cuda: Version) -> str:
        """Names the redistributable archive that holds it. Empty if there is none of its own."""
        if not self.in_toolkit or cuda < self.packaged_since:
            return "cuda_nvprof" if self.name == "profiler" else ""
        return _ARCHIVES.get(self.name, re.sub("-(dev|static)$", "", self.conda).replace("-", "_"))

    def wheel(self, cuda_major: int) -> str:
        """Names NVIDIA's wheel of it for a major release.

        Empty if there is none. From CUDA 13 on, the toolkit's own wheels have no suffix.
        """
        if not self.wheel_stem or cuda_major < 11:
            return ""
        return self.wheel_stem if self.in_toolkit and cuda_major >= 13 else f"{self.wheel_stem}-cu{cuda_major}"


def _component(
    name: str,
    title: str,
    *,
    headers: str = "",
    prefixes: str = "",
    libraries: str = "",
    targets: str = "",
    needs: str = "",
    wheel: str = "",
    conda: str = "",
    apt: str = "",
    megabytes: int = 1,
    since: Version | None = None,
    until: Version | None = None,
    in_toolkit: bool = True,
    packaged_since: Version = (0, 0),
) -> CudaComponent:
    def words(text: str) -> tuple[str, ...]:
        return tuple(text.split())

    names = words(headers), words(prefixes), words(libraries), words(targets or libraries), words(needs)
    return CudaComponent(name, title, *names, wheel, conda, apt, megabytes, since, until, in_toolkit, packaged_since)


# `apt` is the name in NVIDIA's repository, where {0} and {1} are the CUDA version's numbers.
# fmt: off
_TABLE = (
    _component(
        "cudart", "the CUDA runtime", headers="cuda_runtime.h", libraries="cudart cudadevrt",
        prefixes="cuda __cudaRegister __cudaUnregister __cudaPush __cudaPop __cudaInit __cudaLaunch __cudaGet",
        wheel="nvidia-cuda-runtime", conda="cuda-cudart-dev", apt="cuda-cudart-dev-{0}-{1}", megabytes=3,
    ),
    _component(
        "cccl", "CCCL (Thrust, CUB and libcu++)", headers="thrust/version.h thrust/* cub/* cuda/std/*",
        prefixes="thrust:: cub:: cuda::", targets="CCCL Thrust CUB libcudacxx",
        wheel="nvidia-cuda-cccl", conda="cuda-cccl", apt="cuda-cccl-{0}-{1}", megabytes=3,
    ),
    _component(
        "driver", "the CUDA driver library", prefixes="cu", libraries="cuda nvcuda", targets="cuda_driver",
        conda="cuda-driver-dev", apt="cuda-driver-dev-{0}-{1}",
    ),
    _component(
        "cublas", "cuBLAS", headers="cublas_v2.h cublas.h cublas_api.h cublasLt.h cublasXt.h nvblas.h",
        prefixes="cublas CUBLAS_ CUBLASLT_", libraries="cublas cublasLt nvblas",
        wheel="nvidia-cublas", conda="libcublas-dev", apt="libcublas-dev-{0}-{1}", megabytes=470,
    ),
    _component(
        "curand", "cuRAND", prefixes="curand CURAND_", libraries="curand",
        headers="curand.h curand_kernel.h curand_discrete*.h curand_globals.h curand_*normal*.h curand_m*32*.h "
        "curand_philox4x32_x.h curand_poisson.h curand_precalc.h curand_uniform.h",
        wheel="nvidia-curand", conda="libcurand-dev", apt="libcurand-dev-{0}-{1}", megabytes=50,
    ),
    _component(
        "cusparse", "cuSPARSE", headers="cusparse.h cusparse_v2.h", prefixes="cusparse CUSPARSE_",
        libraries="cusparse", needs="nvjitlink",
        wheel="nvidia-cusparse", conda="libcusparse-dev", apt="libcusparse-dev-{0}-{1}", megabytes=210,
    ),
    _component(
        "cusolver", "cuSOLVER", headers="cusolverDn.h cusolverMg.h cusolverRf.h cusolverSp*.h cusolver_common.h",
        prefixes="cusolver CUSOLVER_", libraries="cusolver cusolverMg cusolver_lapack cusolver_metis",
        needs="cublas cusparse nvjitlink",
        wheel="nvidia-cusolver", conda="libcusolver-dev", apt="libcusolver-dev-{0}-{1}", megabytes=200,
    ),
    _component(
        "cufft", "cuFFT", headers="cufft.h cufftXt.h cufftw.h cudalibxt.h", prefixes="cufft CUFFT_",
        libraries="cufft cufftw",
        wheel="nvidia-cufft", conda="libcufft-dev", apt="libcufft-dev-{0}-{1}", megabytes=170,
    ),
    _component(
        "npp", "NPP", headers="npp.h nppcore.h nppdefs.h nppi.h nppi_*.h npps.h npps_*.h",
        prefixes="npp nppi npps Npp NPP_",
        libraries="nppc nppial nppicc nppidei nppif nppig nppim nppist nppisu nppitc npps npp",
        wheel="nvidia-npp", conda="libnpp-dev", apt="libnpp-dev-{0}-{1}", megabytes=170,
    ),
    _component(
        "nvrtc", "NVRTC", headers="nvrtc.h", prefixes="nvrtc NVRTC_", libraries="nvrtc nvrtc-builtins",
        targets="nvrtc nvrtc_builtins",
        wheel="nvidia-cuda-nvrtc", conda="cuda-nvrtc-dev", apt="cuda-nvrtc-dev-{0}-{1}", megabytes=70,
    ),
    _component(
        "nvjitlink", "nvJitLink", headers="nvJitLink.h", prefixes="nvJitLink __nvJitLink NVJITLINK_",
        libraries="nvJitLink", since=(12, 0),
        wheel="nvidia-nvjitlink", conda="libnvjitlink-dev", apt="libnvjitlink-dev-{0}-{1}", megabytes=35,
    ),
    _component(
        "nvfatbin", "nvFatbin", headers="nvFatbin.h", prefixes="nvFatbin NVFATBIN_", libraries="nvfatbin",
        since=(12, 4), wheel="nvidia-nvfatbin", conda="libnvfatbin-dev", apt="libnvfatbin-dev-{0}-{1}",
    ),
    _component(
        "nvjpeg", "nvJPEG", headers="nvjpeg.h", prefixes="nvjpeg NVJPEG_", libraries="nvjpeg", since=(10, 0),
        wheel="nvidia-nvjpeg", conda="libnvjpeg-dev", apt="libnvjpeg-dev-{0}-{1}", megabytes=5,
    ),
    _component(
        "nvtx", "NVTX", headers="nvtx3/nvToolsExt.h nvtx3/* nvToolsExt*.h", prefixes="nvtx NVTX_",
        targets="nvtx3 nvtx3_interop nvToolsExt", libraries="nvToolsExt nvtx3interop",
        wheel="nvidia-nvtx", conda="cuda-nvtx-dev", apt="cuda-nvtx-{0}-{1}",
    ),
    _component(
        "nvml", "NVML", headers="nvml.h", prefixes="nvml NVML_", libraries="nvidia-ml nvml", targets="nvml",
        wheel="nvidia-nvml-dev", conda="cuda-nvml-dev", apt="cuda-nvml-dev-{0}-{1}",
    ),
    _component(
        "profiler", "the CUDA profiler API", headers="cuda_profiler_api.h cudaProfiler.h", packaged_since=(11, 8),
        wheel="nvidia-cuda-profiler-api", conda="cuda-profiler-api", apt="cuda-profiler-api-{0}-{1}",
    ),
    _component(
        "cupti", "CUPTI", headers="cupti.h cupti_*.h nvperf_*.h", prefixes="cupti CUPTI_ CUpti_ NVPW_",
        libraries="cupti nvperf_host nvperf_target pcsamplingutil",
        wheel="nvidia-cuda-cupti", conda="cuda-cupti-dev", apt="cuda-cupti-dev-{0}-{1}", megabytes=10,
    ),
    _component(
        "cufile", "cuFile", headers="cufile.h", prefixes="cuFile CUfile CU_FILE_", libraries="cufile cufile_rdma",
        since=(11, 4), wheel="nvidia-cufile", conda="libcufile-dev", apt="libcufile-dev-{0}-{1}", megabytes=3,
    ),
    _component(
        "nvptxcompiler", "the PTX compiler library", headers="nvPTXCompiler.h", prefixes="nvPTXCompiler",
        libraries="nvptxcompiler", since=(11, 1), packaged_since=(13, 0), megabytes=15,
        wheel="nvidia-nvptxcompiler", conda="libnvptxcompiler-dev", apt="libnvptxcompiler-{0}-{1}",
    ),
    _component(
        "culibos", "cuLIBOS", prefixes="culibos", libraries="culibos", packaged_since=(13, 0),
        wheel="nvidia-cuda-culibos", conda="cuda-culibos-static", apt="cuda-culibos-dev-{0}-{1}",
    ),
    # Its wheel lacks the library, and conda-forge has none for CUDA 13.0.
    _component(
        "cufilt", "the cu++filt library", headers="nv_decode.h", libraries="cufilt", since=(11, 4),
        apt="cuda-cuxxfilt-{0}-{1}",
    ),
    _component("nvgraph", "nvGRAPH", headers="nvgraph.h", prefixes="nvgraph", libraries="nvgraph", until=(10, 2)),
    _component("nppi", "NPP's undivided image library", libraries="nppi", until=(8, 0)),
    _component("nppicom", "NPP's JPEG library", libraries="nppicom", until=(10, 2)),
    _component("cublas-device", "cuBLAS's device library", libraries="cublas_device", until=(9, 2)),
    _component(
        "cudnn", "cuDNN", prefixes="cudnn CUDNN_", libraries="cudnn cudnn_*", needs="cublas", in_toolkit=False,
        headers="cudnn.h cudnn_version*.h cudnn_v?.h cudnn_adv*.h cudnn_backend*.h cudnn_cnn*.h cudnn_graph*.h "
        "cudnn_ops*.h",
        wheel="nvidia-cudnn", conda="cudnn", apt="libcudnn9-dev-cuda-{0}", megabytes=550,
    ),
    _component(
        "nccl", "NCCL", headers="nccl.h nccl_device.h", prefixes="nccl NCCL_", libraries="nccl", in_toolkit=False,
        wheel="nvidia-nccl", conda="nccl", apt="libnccl-dev", megabytes=300,
    ),
    _component(
        "cusparselt", "cuSPARSELt", headers="cusparseLt.h", prefixes="cusparseLt CUSPARSELT_",
        libraries="cusparseLt", needs="cusparse", in_toolkit=False,
        wheel="nvidia-cusparselt", conda="cusparselt", apt="libcusparselt0-dev-cuda-{0}", megabytes=250,
    ),
    _component(
        "nvshmem", "NVSHMEM", headers="nvshmem.h nvshmemx.h nvshmem_host.h", prefixes="nvshmem_ nvshmemx_ NVSHMEM_",
        libraries="nvshmem_host nvshmem_device nvshmem", in_toolkit=False,
        wheel="nvidia-nvshmem", conda="libnvshmem-dev", apt="libnvshmem3-dev-cuda-{0}", megabytes=130,
    ),
    _component(
        "cutensor", "cuTENSOR", headers="cutensor.h cutensorMg.h cutensor/*", prefixes="cutensor CUTENSOR_",
        libraries="cutensor cutensorMg", needs="cublas", in_toolkit=False,
        wheel="cutensor", conda="cutensor", apt="libcutensor2-dev-cuda-{0}", megabytes=250,
    ),
    # Its wheels have no headers.
    _component(
        "tensorrt", "TensorRT", headers="NvInfer.h NvInfer*.h NvOnnx*.h NvCaffeParser.h NvUffParser.h",
        prefixes="nvinfer1:: nvonnxparser:: createInfer createNvOnnx initLibNvInfer",
        libraries="nvinfer nvinfer_* nvonnxparser nvparsers nvcaffe_parser", in_toolkit=False, apt="tensorrt-dev",
    ),
)
# fmt: on

COMPONENTS = {component.name: component for component in _TABLE}

_LIBRARY_FILE = re.compile(r"(?:-l:?)?(?:lib)?(.+?)(?:(?:32|64)_[\d_.]+|(?:_\d+)+)?(?:\.(?:so[.\d]*|a|lib|dll|dylib))?")
# The libraries whose names do not follow CUDA's major release, each number with the releases that have it.
_OWN_NUMBERS: dict[str, dict[int, tuple[int, ...]]] = {
    "cufft": {10: (11,), 11: (12,), 12: (13,)},
    "cusolver": {11: (11, 12), 12: (13,)},
    "cusparse": {12: (12, 13)},
}
_STATIC = re.compile(r"_static(?:_nocallback)?$")
_CMAKE_VARIABLE = re.compile(
    r"(?:cuda(?:toolkit)?_)?(.+?)_(?:lib|librar(?:y|ies)|includes?)(?:_(?:dirs?|path))?(?:-notfound)?"
)


def by_header(header: str) -> CudaComponent | None:
    """Finds the component that a header belongs to. `header` is spelled as in an #include."""
    header = header.replace("\\", "/")
    listed = (part for part in _TABLE if any(fnmatchcase(header, pattern) for pattern in part.headers))
    return next(listed, None) or COMPONENTS.get(component_of_header(header))


def by_library(library: str) -> CudaComponent | None:
    """Finds the component that a library belongs to.

    Takes `cublas`, `-lcublas`, `libcublas.so.12`, `libcublas_static.a`, `cublas64_12.dll`, or a path to one.
    """
    match = _LIBRARY_FILE.fullmatch(re.split(r"[\\/]", library)[-1].lower())
    name = _STATIC.sub("", match[1]) if match else ""
    return next((part for part in _TABLE if any(fnmatchcase(name, known.lower()) for known in part.libraries)), None)


def majors_with(library: str) -> tuple[int, ...]:
    """Gives the major releases of CUDA that have a file of this very name. Empty if all do, or it is not known."""
    component, number = by_library(library), re.search(r"(?:\.so\.|64_|_)(1\d)", library)
    if not component or not number or not component.in_toolkit or component.name in ("curand", "cufile"):
        return ()
    return _OWN_NUMBERS.get(component.name, {}).get(int(number[1]), (int(number[1]),))


def by_symbol(symbol: str) -> CudaComponent | None:
    """Finds the component that a symbol belongs to, by the longest prefix.

    A prefix that ends in a letter must be followed by a capital or a digit: `cuInit`, but not `cure`.
    """
    matches = [
        (len(prefix), part)
        for part in _TABLE
        for prefix in part.prefixes
        if re.match(re.escape(prefix) + ("[A-Z0-9]" if prefix[-1].isalpha() else ""), symbol)
    ]
    return max(matches, key=lambda match: match[0])[1] if matches else None


def by_target(target: str) -> CudaComponent | None:
    """Finds the component that a name in CMake stands for.

    Takes `CUDA::cublas`, `CUDA_curand_LIBRARY`, `CUDNN_INCLUDE_DIR-NOTFOUND`, or a package's name.
    """
    namespace, _, name = target.lower().rpartition("::")
    if variable := _CMAKE_VARIABLE.fullmatch(name):
        name = variable[1]
        if name == "cuda" and not target.lower().startswith("cuda_cuda_"):
            return COMPONENTS["cudart"]  # CUDA_LIBRARIES and CUDA_INCLUDE_DIRS, unlike CUDA_CUDA_LIBRARY
    elif name == "cuda" and not namespace:
        return None
    if namespace not in ("", "cuda"):
        name = namespace
    name = _STATIC.sub("", name)
    listed = (part for part in _TABLE if name == part.name or name in map(str.lower, part.targets))
    return next(listed, None) or by_library(name)


def install_command(component: CudaComponent, cuda: Version | None, manager: str) -> str:
    """Gives what installs it with `pip`, `conda` or `apt` (from NVIDIA's repository). Empty where that one cannot."""
    if cuda and (not component.is_in(cuda) or cuda < component.packaged_since):
        return ""
    if manager == "conda" and component.conda and (not cuda or cuda >= (12, 0) or not component.in_toolkit):
        return f"conda install -c conda-forge {component.conda}" + (
            f" cuda-version={cuda[0]}.{cuda[1]}" if cuda else ""
        )
    if manager == "apt" and component.apt and (cuda or "{" not in component.apt):
        return f"apt install {component.apt.format(*cuda or ())}"
    if manager == "pip" and cuda and (wheel := component.wheel(cuda[0])):
        if not component.in_toolkit or cuda < (11, 8):
            return f"pip install {wheel}"
        return f'pip install "cuda-toolkit[{component.name}]=={cuda[0]}.{cuda[1]}.*"'
    return ""
