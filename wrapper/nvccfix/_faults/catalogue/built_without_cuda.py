"""The package was installed without its CUDA code.

**Cause.** Its build found no toolkit or no GPU and quietly left CUDA out, or a CPU-only wheel was installed.

**What to do.** Install its CUDA build, or build it again with CUDA switched on and read that build's output.
"""

from nvccfix._faults.knowledge import is_among
from nvccfix._faults.package_advice import fitting_torch, get_cuda_build
from nvccfix._faults.signature import Signature, Weight
from nvccfix._faults.symptoms import MISSING_MODULE

_COMPILED = (
    "*_C *_C_* *_ext *_cuda *_cuda_* *_CUDA cuda_* *_kernels *_backend "
    "_[a-z]* *._[a-z]* *_ops *_gpu gpu_* *.cuda.* cython_* *Attention"
)

SIGNATURES = (
    Signature(
        "AssertionError: Torch not compiled with CUDA enabled",
        (
            r"torch not compiled with cuda",
            r"pytorch is not linked with support for cuda",
            r"module 'torch\._c' has no attribute '_cuda_",
            r"without aten_cuda library",
            r"torch\.version\.cuda~('nonetype' object|expected string or bytes-like object)",  # it is None there
        ),
        meaning="The installed PyTorch is a CPU-only build.",
        advice=fitting_torch,
    ),
    Signature(
        "RuntimeError: Not compiled with GPU support",
        (
            r"(not|n't)( been)? (compiled|buil[td]) (with|using|for) (a |any )?(cuda|gpu|nccl|cublas)"
            r"(?! arch| kernel bin)",
            r"(compiled|built) without (cuda|gpu|cublas)",
            r"not enabled in this build",
            r"no cuda support",
            r"cuda extensions? (is |are )?not (installed|built|available|compiled)",
            r"cuda kernels? (is |are )?not (installed|built|compiled)",
            r"failed to load custom c\+\+ ops",
            r"implementation for device cuda(:\d)? not found",
            r"could not run '[\w:]+' with arguments from the 'cuda' backend",
            r"cuda-enabled jaxlib is not installed",
            r"requires cuda, which is not available",
            r"(compiled|built) (with|in) (the )?cpu.only",
            r"cannot use gpu in cpu-only",
            r"(cuda|gpu) support (is |was )?not (enabled|compiled|built|available)",
            r"(recompile|rebuild|re-build) .{0,40}with (cuda|gpu)",
            r"_cpu\.so: undefined symbol: c[a-z]",
            r"'nonetype' object has no attribute '(origin|c(quantize|adam|get_|dequantize)\w*)\b",
            r"module\b.{0,40}has no attribute '(gpu_\w+|\w+_(cuda|gpu))\b",
            r"name '(_c|\w+_cuda\w*|\w+_ext|\w+_kernels)' (is )?not defined",
            r"cannot import name '(_c|_ext|_backend|\w+_cuda|\w+_ext)' from",
            r"cannot import name '(_c|_ext|cython_\w+|\w+_cuda)\b",
            r"module 'faiss' has no attribute '(standardgpu|gpu|index_cpu_to_gpu)",
            r"module '[\w.]*(cv2|cuda)' has no attribute '(cuda|gpumat)",
            r"'_opnamespace' '\w+' object has no attribute",
            r"(have|has) not (compiled|built) \w+ with (cuda|gpu)",
            r"doesn't have (cuda|nccl) built in",
            r"(error|exception): .*\brequires (the )?(cuda|c\+\+) extensions?",
            r"(error|exception): .*\binstall(ed)? (the |a )?(cuda|gpu|cpu)(.only|.enabled)? (version|build)",
            r"(error|exception): .*\b(cuda|gpu) (is|was) not enabled",
            r"(error|exception): .*\b(compile|build) (it )?with \w*(cuda|gpu)=(1|on)\b",
            r"no registered platform called 'cuda",
            r"executionprovider'] does not contain a subset of available",
            r"cuda execution provider is (either )?not (enabled|available)",
            r"asked to use 'cudaexecutionprovider.*but the available",
            r"execution-providers?: invalid choice: 'cuda",
            r"device api (cuda|gpu) is not enabled",
            r"extension \S+ has not been built",
            r"installed without (--)?(cuda|gpu)",
            r"(cuda|gpu) (tree )?learner was not enabled",
            r"backend 'cuda' is not in the list of known backends",
            r"unknown backend:? '(cuda|gpu)",
            r"(cuda|gpu)\b.{0,30} (was|is) (not enabled|disabled) (at|during|when) (compil|build)",
            r"(compiled|built) without (support for )?(nvidia )?gpu offload",
            r"(library version|cuda binary) not found.*libbitsandbytes",
        ),
        meaning="This package was installed without its CUDA code, or that code failed to load.",
        advice=get_cuda_build,
    ),
    Signature(
        "Darknet is compiled to only use the CPU.  GPU is disabled.",
        (
            r"(compiled|built) (to only use|to use only|only for|for only) (the )?cpu",
            r"(?<![\w.])(\w+_(kernels|cuda|ext)|(cuda|c\+\+) (ops|operators))' (is |are )?not "
            r"(installed|built|compiled)",
            r"(failed to|could not|cannot|unable to) (load|import) (the )?(custom|compiled|fused|cuda) (\w+ )?"
            r"(module|extension|op|kernel)s?\b(?!: cuda_error)",
            r"'(cuda|tensorrt)executionprovider' is not in available",
            r"only cpu ops can be compiled",
            r"(cuda|gpu)\W{1,2}(kernels?|extensions?|ops|backend) (is |are )?unavailable",
        ),
        meaning="This package was installed without its CUDA code, or that code failed to load.",
        advice=get_cuda_build,
        weight=Weight.PROBE,
        is_guess=True,
    ),
    Signature(
        "    return getattr(_C, name)(*args, **kwargs)\nAttributeError: 'NoneType' object has no attribute "
        "'project_fwd'",
        (r"\b_c\b~'nonetype' object has no attribute", r"'nonetype' object has no attribute '\w+_(fwd|forward|cuda)\b"),
        meaning="The package's compiled extension was not built or did not load, and it went on without it.",
        advice=get_cuda_build,
    ),
    Signature(
        "ModuleNotFoundError: No module named 'mmcv._ext'",
        MISSING_MODULE,
        meaning="{module} is a compiled extension, which was not built for this Python, or the source folder hides it.",
        advice=get_cuda_build,
        when=lambda e: is_among(e.facts.module, _COMPILED),
        weight=Weight.CONSEQUENCE,
    ),
    Signature(
        "*** CUDA was found but your compiler failed to compile a simple CUDA program so dlib isn't going to use CUDA.",
        (
            r"isn't going to use cuda",
            r"no usable gpu found",
            r"commit .{0,40} without cuda",
            r"disabling cuda support",
            r"(building|compiling) (in |with |for )?cpu.only",
            r"cuda (will be|is|has been) disabled",
        ),
        meaning="The build has left CUDA out.",
        advice="The lines above this one say why. `nvccfix doctor` tests the toolkit with your compilers.",
        weight=Weight.NOTE,
    ),
)
