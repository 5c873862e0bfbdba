"""The program has no code for this GPU.

**Cause.** It was built for other architectures, with no PTX that this GPU can use.

**What to do.** Install a build that covers your GPU or, if you built it, build it again for that GPU. `nvccfix doctor`
finds the Python package that lacks the code, and `nvccfix inspect` lists what any file has.
"""

from nvccfix._faults.package_advice import fitting_torch, serve_the_gpu
from nvccfix._faults.signature import Signature, Weight
from nvccfix._faults.symptoms import error_code

SIGNATURES = (
    Signature(
        "error: stopped, since --arch cannot be met",
        r"since --arch cannot be met",
        meaning="nvccfix has stopped a compile whose result would not run on a GPU of `--arch`.",
        advice="Take a toolkit that has that GPU, with `--fetch` or `--cuda`, or leave the GPU out of `--arch`.",
    ),
    Signature(
        "NVIDIA GeForce RTX 5090 with CUDA capability sm_120 is not compatible with the current PyTorch installation.",
        (
            r"capability sm_<architecture> is not compatible with",
            r"is not compatible with the current pytorch install",
            r"found gpu\d .*which is of (cuda|compute) capability",
            r"pytorch no longer supports this gpu",
            r"(minimum|maximum) cuda capability supported by this (library|version)",
        ),
        meaning="The installed PyTorch has no code for this GPU.",
        advice=fitting_torch,
        weight=Weight.HINT,
    ),
    Signature(
        "RuntimeError: CUDA error: no kernel image is available for execution on the device",
        (
            r"no kernel image",
            r"cudaerror(nokernelimagefordevice|invaliddevicefunction)",
            r"cuda_error_no_binary_for_gpu",
            r"invalid device function",
            r"no device code compatible with cuda arch",
            r"not compiled with any cuda arch",
            *error_code(98, 209),
            r"no binary for gpu",
            r"(compiled|built) (for|with) (the )?(a different|wrong|another) (gpu|cuda arch|compute cap)",
            r"(gpu|device)\b.*\bis not (supported by|compatible with) this (build|binary|version of)",
            r"ignoring visible gpu device .*with cuda compute capability",
            r"error: (unsupported|this) gpu architecture (is not|\()",
            r"is not compiled for compute capability",
            r"was built for sm\d+.*(is for|but)",
            r"kernel \S+ is for sm\d+.*but was built for",
            r"named symbol not found",
            r"invalid (device symbol|texture reference)",
            r"could not find compatible \w+ extension for compute capability",
            r"\bsm\d+ kernel is not available",
            r"likely mismatch of architecture",
            r"_status_(not_supported_)?arch_mismatch",
            r"no kernel found to launch",
            r"cudasuccess \((8|48|98|209) vs\. 0\)",
            r"generated on an incompatible device",
            r"does not include support for the cuda architecture",
            r"mismatched gpu architecture",
            r"not built with cuda kernel binaries compatible",
            r"requires device with capability .{0,20}but your gpu has",
            r"arch conditional mma instruction used without targeting",
            r"gpu sm \d+ is not supported by this",
            r"(compiled|built) for (compute capability|sm_?)\s?[\d.]+ (on|but|which)",
        ),
        meaning="The program, or one of its extensions, has no code for this GPU.",
        advice=serve_the_gpu,
        # Before any kernel is looked up, those words are about the driver's own functions.
        when=lambda e: not e.says(r"(cudnn handle|getdevicecount|cuinit).*named symbol"),
    ),
)
