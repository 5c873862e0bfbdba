"""Reads from a log which GPU, driver and PyTorch its machine has."""

from nvccfix._base.releases import Version
from nvccfix._faults.wording import Page

# Where a program describes the GPU that it has found, and not one that it wants.
_CAPABILITIES = (
    r"with cuda capability sm_<architecture>",
    r"which is of (?:cuda|compute) capability (?:\(cc\) )?<architecture>",
    r"(?:device \d|name): .*compute ?capability:? <architecture>",
    r"binaries compatible with compute capability <architecture>",
    r"compute capability among gpus detected: <architecture>",
    r"gib, sm_<architecture>",
)
_NVIDIA = r"(?:nvidia|tesla|quadro)[ -]"
_MODELS = {
    "121": (rf"{_NVIDIA}gb10\b", r"dgx spark"),
    "120": (r"rtx ?50[5-9]0", r"rtx pro [2-6]\d00"),
    "100": (rf"{_NVIDIA}g?b[12]00\b",),
    "90": (rf"{_NVIDIA}(?:g?h[128]00|h20)\b",),
    "89": (r"rtx ?40[5-9]0", rf"{_NVIDIA}l(?:4|20|40s?)\b", r"rtx \d{4} ada"),
    "86": (r"rtx ?30[5-9]0", r"rtx a\d000", rf"{_NVIDIA}a(?:10g?|16|40)\b"),
    "80": (rf"{_NVIDIA}a(?:[18]00|30)\b",),
    "75": (r"rtx ?20[6-8]0", r"gtx ?16[3-6]0", rf"{_NVIDIA}t4\b", r"quadro rtx", r"titan rtx"),
    "70": (rf"{_NVIDIA}g?v100", r"titan v\b"),
    "61": (r"gtx ?10[5-8]0", rf"{_NVIDIA}p(?:40?|\d000)\b", r"titan xp"),
    "60": (rf"{_NVIDIA}g?p100\b",),
    "52": (r"gtx ?9[5-8]0(?!m)", rf"{_NVIDIA}m[46]0\b"),
    "37": (r"tesla k80",),
    "35": (r"tesla k[24]0",),
}
_DRIVERS = (
    r"driver version: [\d.]+ cuda version: (?P<major>\d+)\.(?P<minor>\d)",  # nvidia-smi
    r"too old \(found version (?P<major>\d+)0(?P<minor>\d)0\)",
    r"cuda toolkit [\d.]+, driver (?P<major>\d+)\.(?P<minor>\d)",
    r"driver's cuda version is (?P<major>\d+)\.(?P<minor>\d)",
)
_TORCH_VERSION = r"(?P<version>[12]\.\d+\.\d(?:\+(?:cu\d+|cpu))?)"
_TORCHS = (rf"\(you have {_TORCH_VERSION}", rf"\b(?:py)?torch(?: version)?: {_TORCH_VERSION}")


def gpu_in(page: Page) -> str:
    """Finds the GPU's architecture, such as `120`. Empty if the log does not tell."""
    stated = (match.captured["architecture"].replace(".", "") for match in page.find(*_CAPABILITIES))
    named = (gpu for gpu, models in _MODELS.items() if page.find(*models))
    return next((gpu for gpu in stated if gpu.isdigit() and 20 <= int(gpu) < 1000), "") or next(named, "")


def driver_cuda_in(page: Page) -> Version | None:
    """Finds the newest CUDA that the driver runs."""
    return next(((int(each.captured["major"]), int(each.captured["minor"])) for each in page.find(*_DRIVERS)), None)


def torch_version_in(page: Page) -> str:
    return next((match.captured["version"] for match in page.find(*_TORCHS)), "")
