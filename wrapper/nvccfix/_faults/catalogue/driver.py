"""The NVIDIA driver is missing, not running, or older than the program's CUDA.

**Cause.** No GPU is visible, as in a container started without `--gpus all`; the driver was updated without a restart;
or it is too old.

**What to do.** Get `nvidia-smi` to work, and compare the CUDA version in its heading with the program's.
"""

from nvccfix._base.releases import dotted
from nvccfix._faults.knowledge import is_among
from nvccfix._faults.package_advice import fitting_torch
from nvccfix._faults.packages import failing_package
from nvccfix._faults.signature import Evidence, Signature, Weight
from nvccfix._faults.symptoms import UNLOADABLE_LIBRARY, error_code, missing_program

_CHECK = (
    "Get `nvidia-smi` to work here: install the driver or install it again, and restart. A container needs "
    "`--gpus all`. If it works, check that CUDA_VISIBLE_DEVICES hides no GPU."
)
# What the log's own words point to, most telling first.
_REMEDIES = {
    r"stub.?library|\b34\b": "The program has loaded the toolkit's stub of the driver's library. Take each `stubs` "
    "folder "
    "off LD_LIBRARY_PATH, and delete any copy of the stub.",
    r"version mismatch|driver.?mismatch|dso version|unsupported display driver|\b803\b": "The loaded driver and its "
    "libraries differ, as after an update. Restart the machine. In a container, take CUDA's `compat` folder off the "
    "loader's path.",
    r"not yet initialized|system.?not.?ready|\b802\b": "A machine with NVSwitch needs NVIDIA's fabric manager, in the "
    "driver's exact version: `systemctl start nvidia-fabricmanager`.",
    r"busy or unavailable|devices.?unavailable|\b46\b": "Another process holds the GPU, or the driver is stuck. "
    "`nvidia-smi` lists the processes and the compute mode. End them, or restart the machine.",
    r"named symbol not found": "The driver lacks a function that the program needs. Update it, and for a container "
    "also Docker Desktop or NVIDIA's Container Toolkit.",
    r"could not select device driver": "Install NVIDIA's Container Toolkit, and restart Docker.",
    r"unknown error|error.?unknown|\b999\b": "Restart the machine. If that does not help, install the driver again.",
    r"libcuda\.so\b(?!\.)": "If `nvidia-smi` works, only the name without a version is missing. Link it to "
    "libcuda.so.1, "
    "or under WSL put /usr/lib/wsl/lib on LD_LIBRARY_PATH. A container needs `--gpus all`.",
}
_OF_THE_DRIVER = "libnvcuvid.* nvcuvid.dll libnvidia-* libnvoptix.* nvencodeapi*.dll"
_NO_GPU = "CUDA finds no working driver or no GPU."


def _is_asked_by_a_build(evidence: Evidence) -> bool:
    """Tells whether it is setup.py that looks for a GPU. A build needs none, so that is `gpu-required`."""
    log = evidence.log
    is_pytorchs = evidence.says(r"runtimeerror: (found no nvidia driver|no cuda gpus are)")
    in_setup = log.has(r"file '([^'\n]*setup[\w-]*\.py|<string>)', line \d")
    return is_pytorchs and in_setup and log.has(r", line \d+, in (get_device_\w+|current_device)$")


def _get_it_working(evidence: Evidence) -> str:
    return next((remedy for words, remedy in _REMEDIES.items() if evidence.says(f"(?<![:.\\d])(?:{words})")), _CHECK)


def _match_it(evidence: Evidence) -> str:
    """Advises on a driver that is older than the program."""
    driver, package = evidence.log.driver_cuda, failing_package(evidence)
    if evidence.says(r"forward compat|compat_not_supported|\b804\b"):
        return (
            "Restart, if the driver was just updated. In a container, update the host's driver or take an older image."
        )
    if evidence.says("triton"):
        return (
            "Triton's own ptxas is newer than the driver. Update the driver, or name the ptxas of a toolkit that it "
            "runs in TRITON_PTXAS_PATH."
        )
    if package and package.name == "torch" and driver:
        older = fitting_torch(evidence)
        return older if older.startswith("Update") else f"Update the driver, or keep it and change PyTorch. {older}"
    limit = f"CUDA {dotted(driver)} or earlier" if driver else "a CUDA no newer than the heading of `nvidia-smi` shows"
    return f"Update the driver, or take or make a build for {limit}."


SIGNATURES = (
    Signature(
        "CUDA driver version is insufficient for CUDA runtime version",
        (
            r"driver version is insufficient",
            r"cudaerror(insufficientdriver|unsupportedptxversion|callrequiresnewerdriver)",
            r"cuda_error_(unsupported_ptx_version|invalid_ptx)",
            r"nvidia driver on your system is too old",
            r"ptx was compiled with an unsupported toolchain",
            r"forward compatibility was attempted",
            r"driver does not support the required",
            r"cudagetdevicecount\b.{0,30}\b35\b",
            r"(nvidia|cuda|gpu) driver.{0,40}(is too old|needs to be updated)",
            r"(please|you need to) (update|upgrade) (your|the) (nvidia |gpu |cuda )?driver",
            r"requires a newer (cuda )?driver",
            r"not supported in the installed (cuda )?driver",
            r"cuda initiali[sz]ation failure with error:? (35|222)\b",
            r"unsatisfied condition: cuda>=",
            r"device kernel image is invalid",
            *error_code(35, 36, 222, 804),
            r"cuda_error_(insufficient_driver|invalid_image|compat_not_supported_on_device|call_requires_newer_driver)",
            r"insufficient (cuda |nvidia )?driver",
            r"unsupported.ptx.version",
            r"optix_error_unsupported_abi_version",
            r"\[222] call to cu",
            r"cudasuccess \(35 vs\. 0\)",
            r"ptxas application ptx input.*unsupported \.version",  # the driver's own ptxas
            r"driver entry point was not found",
            r"ptx jit compilation failed",
            r"(requires?|needs?) (an? )?(nvidia |cuda |gpu )?driver (version )?(>=\s?|of at least |r)?\d",
            r"minimum required (nvidia |cuda )?driver",
            r"(installed |your )(nvidia |cuda )?driver.{0,60}\b(is older than|does not support cuda|only supports)",
            r"when stream is capturing \(in function \w*load_module",
        ),
        meaning="The driver is older than the CUDA that the program was built with, or is not there.",
        advice=_match_it,
    ),
    Signature(
        "no CUDA-capable device is detected",
        (
            r"no cuda.capable device",
            r"found no nvidia driver",
            r"no cuda (gpus|devices?) (are |is |were )?(available|found|detected)",
            r"failed to initiali[sz]e (cuda|nvml)",
            r"cuda driver initialization failed",
            r"cudagetdevicecount\b.{0,12}(failed|returned [1-9]|error)",
            r"cuda.capable device.{0,20}busy or unavailable",
            r"cuda (runtime )?error.{0,8}: initialization error",
            r"error: no (cuda |nvidia )(devices?|gpus?)\b",
            r"ptx jit compiler library not found",
            r"(nvidia|cuda) driver (was |is )?not (found|installed|loaded|detected)",
            r"cuda_error_not_initialized",
            r"cuda unknown error",
            r"unexpected error from cudagetdevicecount",
            r"(cudaerror|cuda_error_)(no_?device|system_?not_?ready|system_?driver_?mismatch|stub_?library)",
            r"cuda driver is a stub library",
            r"driver/library version mismatch",
            r"unsupported display driver",
            r"system not yet initialized",
            r"communicate with the nvidia driver",
            r"(call to )?cuinit\b.{0,20}(failed|error|cuda_error)",
            r"failed call to cuinit",
            r"could not select device driver",
            r"cuda driver library cannot be found",
            r"error at driver init",
            r"nvml error: driver not loaded",
            r"kernel version [\d.]+ does not match dso version",
            r"kernel driver does not appear to be running",
            r"cuda initiali[sz]ation failure with error:? (100|802|803|999)\b",
            r"cuda(get|set)device\b.{0,30}initialization error",
            r"\b0 active drivers",  # Triton
            r"nvml shared library not found",
            r"nvmlerror_(drivernotloaded|librarynotfound)",
            r"unable to dynamically load the 'cuda' shared",
            *error_code(34, 46, 100, 802, 803),
            r"(cudaerror|cuda_error_)(devices?_?unavailable|initializationerror|operating_?system)",
            r"(cudnn handle|getdevicecount|cuinit).*(named symbol not found|operation not supported)",
            r"while calling \w+ \(cuinit",
            r"failed to get driver entry point",
            r"unable to determine cuda driver version",
            r"(could not|cannot|unable to|failed to) (find|load|open|detect) (the |a |any )?(cuda|nvidia) drivers?\b",
            r"(could not|cannot|unable to|couldn't) initiali[sz]e (cuda|nvml)(?! without)",
            r"no visible gpu devices",
            r"cudaapierror: \[(34|46|100|802|803)]",
            r"can't initialize nvml",
            r"cuda (driver library )?init failure",
            r"nvml/rm version mismatch",
            r"error \d+ in cudagetdevicecount",
            r"(could not|failed to|unable to) (get|query) (the )?(cuda |gpu )?device count",
            r"cuda driver (is )?not (functional|available)",
            r"wsl environment detected but no adapters",
            r"nvidia-container-cli: initialization error",
            r"unable to determine the device handle for gpu",
            r"error getting driver (and runtime )?version",
        ),
        meaning=_NO_GPU,
        advice=_get_it_working,
        when=lambda e: not _is_asked_by_a_build(e),
    ),
    Signature(
        "RuntimeError: CUDA failed with error unknown error",
        (
            r"(?<![\w/\\.-])(cuda|cuinit|thcudacheck)(?![/\\.-])[^\n/\\]{0,60}\bunknown error(?! \d)",
            r"cuda_?error_?unknown",
            r"cudasuccess \((30|999) vs\. 0\)",
            *error_code(304, 999),
            r"cuda (runtime )?error: operation not supported(?! on)",
            r"os call failed or operation not supported on this os",
        ),
        meaning="CUDA gives no reason. Most often the driver is in a bad state, as after an update or a suspend.",
        advice=_get_it_working,
        weight=Weight.CONSEQUENCE,
        is_guess=True,
    ),
    Signature(
        "RuntimeError: Attempting to deserialize object on a CUDA device but torch.cuda.is_available() is False.",
        (
            r"cuda\.is_available\(\)' (is|returns|returned|should be true but is) '?false",
            r"(error|exception): .*\b(cuda|gpu)( device)? (is |was )?(not available|unavailable)",
            r"(error|exception|warning): .*\bno (cuda |nvidia |compatible |supported )?gpus? (was |were |is |are )?"
            r"(found|detected|available)",
            r"is not able to use (the )?gpu",
            r"no gpu/tpu found",
            r"no compatible gpus were discovered",
            r"\b(cuda|gpu)\b.{0,40}is not supported, falling back to cpu",
            r"cuda devices (are )?not available",
            r"cuda is required but not available",
            r"invalid cuda 'device=\S+ requested",
            r"(cannot|could not|unable to|failed to) (find|detect) (a |any )?(nvidia |cuda |torch )?(gpu|accelerator)",
            r"error: (a |an )?(nvidia |cuda )?gpu is required",
            r"failed to infer device type",
            r"no supported devices found for platform cuda",
        ),
        meaning="The program sees no GPU: the driver does not work here, or the package is a CPU-only build.",
        advice="If `nvidia-smi` works here, install the package's CUDA build; `nvccfix doctor` prints the command for "
        "PyTorch. If not, install the driver and restart, or give the container `--gpus all`.",
        # With that line, it is a setup.py that refuses to build.
        when=lambda e: not e.log.has(r"no cuda runtime is found"),
        weight=Weight.PROBE,
        is_guess=True,
    ),
    Signature(
        "ImportError: libcuda.so.1: cannot open shared object file: No such file or directory",
        UNLOADABLE_LIBRARY,
        meaning="{library} comes with the driver, and is not here.",
        advice=_get_it_working,
        when=lambda e: e.facts.component in ("driver", "nvml") or is_among(e.facts.library.lower(), _OF_THE_DRIVER),
    ),
    Signature(
        "No CUDA runtime is found, using CUDA_HOME='/usr/local/cuda'",
        r"no cuda runtime is found, using",
        meaning="PyTorch sees no GPU, or has no CUDA itself. A build needs none, but may then leave CUDA out.",
        advice=_CHECK,
        weight=Weight.NOTE,
    ),
    Signature(
        "/bin/sh: 1: nvidia-smi: not found",
        missing_program("nvidia-smi"),
        meaning=_NO_GPU,
        advice=_CHECK,
        weight=Weight.PROBE,
    ),
)
