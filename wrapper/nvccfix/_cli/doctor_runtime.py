"""For `doctor`: whether the driver, the GPUs, the toolkit and PyTorch fit one another."""

import re

from nvccfix._base.messages import FETCH, RUN
from nvccfix._base.releases import dotted, releases_with
from nvccfix._checks.destination import Destination
from nvccfix._checks.packages import installed_package
from nvccfix._checks.remedies import install_fitting_torch, update_driver_or
from nvccfix._cli.doctor_report import DoctorReport
from nvccfix._command.architectures import PTX, runs_on
from nvccfix._toolchain.choice import ReleaseRange, best_toolkit
from nvccfix._toolchain.gpus import Driver
from nvccfix._toolchain.python import Torch, import_folders
from nvccfix._toolchain.toolkit import InstalledToolkit

_WILL_NOT_RUN = "what it builds will not run here"
_NO_EXTENSIONS = "not PyTorch extensions as it stands"
_NO_TORCH_ON_GPU = "PyTorch cannot use its GPU"


def examine_gpus(
    report: DoctorReport, toolkit: InstalledToolkit | None, driver: Driver | None, gpus: list[int]
) -> None:
    numbers = sorted(int(name) for name in toolkit.architectures() if name.isdigit()) if toolkit else []
    if numbers:
        report.add("architectures", None, " ".join(map(str, numbers)))
    if not gpus:
        report.add("GPU", None, "none found; compiling needs none")
    for gpu in gpus:
        if gpu in numbers or not numbers:
            report.add("GPU", bool(numbers) or None, f"sm_{gpu}")
            continue
        fault = "can run only its PTX" if gpu > numbers[0] else "is too old for it"
        report.add("GPU", False, f"sm_{gpu}: {toolkit} lacks this GPU, which {fault}")
        message = f"{toolkit} cannot build machine code for the sm_{gpu} GPU"
        report.complain(
            "gpu-arch", message, f"Install {_releases_for(gpu)}.", "" if gpu > numbers[0] else _WILL_NOT_RUN
        )
    if driver:
        _driver(report, toolkit, driver)


def examine_asked_gpus(report: DoctorReport, toolkit: InstalledToolkit, arch: str) -> None:
    """Reports the GPUs of `--arch` for which the toolkit builds no machine code."""
    known = toolkit.architectures()
    for gpu in arch.split(",") if known else ():
        if gpu[:1].isdigit() and gpu not in known:
            advice = f"Install {_releases_for(int(gpu.rstrip('af')))}."
            message = f"{toolkit} cannot build machine code for sm_{gpu}"
            report.complain("gpu-arch", message, advice, f"not for sm_{gpu}")


def _releases_for(gpu: int) -> str:
    releases = releases_with(str(gpu))
    return f"CUDA {dotted(releases[0])} to {dotted(releases[-1])}" if releases else "a newer CUDA"


def _driver(report: DoctorReport, toolkit: InstalledToolkit | None, driver: Driver) -> None:
    if driver.fault:
        report.add("driver", False, driver.fault)
        advice = "Restart the machine; if that does not help, install NVIDIA's driver again."
        report.complain("driver", f"the driver does not work: {driver.fault}", advice, _WILL_NOT_RUN)
        return
    if not driver.cuda:
        return
    version = toolkit.version() if toolkit else None
    limit = f"CUDA {dotted(driver.cuda)}"
    report.add(
        "driver", version <= driver.cuda if version else None, f"{driver.version}, for {limit} and older".lstrip(", ")
    )
    if version and version > driver.cuda:
        if version[0] > driver.cuda[0]:
            message, caveat = f"the driver is for {limit}, so programs built with {toolkit} do not start", _WILL_NOT_RUN
        else:
            message, caveat = f"the driver is for {limit}, so it runs machine code from {toolkit} but not its PTX", ""
        advice = f"Update the driver, or build with `nvccfix run --cuda {dotted(driver.cuda)} -- BUILD COMMAND`."
        report.complain("driver", message, advice, caveat)


def examine_pytorch(
    report: DoctorReport,
    torch: Torch,
    python: str,
    toolkit: InstalledToolkit | None,
    driver: Driver | None,
    gpus: list[int],
) -> None:
    destination = Destination(python, gpus=tuple(map(str, gpus)), driver=driver)
    installed = installed_package("torch", import_folders(python))
    fitting = install_fitting_torch(destination, torch.version, installed.installer if installed else "pip")
    if not torch.cuda:
        report.add("PyTorch", False, f"{torch.version}, built without CUDA")
        message = f"PyTorch {torch.version} was built without CUDA"
        report.complain("built-without-cuda", message, fitting, _NO_EXTENSIONS)
        return
    built_for = f"built for CUDA {dotted(torch.cuda)}"
    version = toolkit.version() if toolkit else None
    fits = version[0] == torch.cuda[0] if version else None
    report.add("PyTorch", fits, f"{torch.version}, {built_for}")
    if fits is False:
        wanted = ReleaseRange.named(torch.cuda[:1], torch.cuda)
        other = best_toolkit(wanted, python)
        advice = f"Install {wanted}, or let `{FETCH}` download it."
        report.complain(
            "wrong-toolkit",
            f"PyTorch was {built_for}, so it refuses to build extensions with {toolkit}",
            f"Build with `{RUN}`, which then takes {other.nvcc}." if other else advice,
            _NO_EXTENSIONS,
        )
    if driver and driver.cuda and driver.cuda[0] < torch.cuda[0]:
        message = f"PyTorch was {built_for}, and the driver is for CUDA {dotted(driver.cuda)}"
        advice = update_driver_or(fitting)
        report.complain("driver", message, advice, _NO_TORCH_ON_GPU)
    _torch_kernels(report, torch, gpus, fitting)


def _torch_kernels(report: DoctorReport, torch: Torch, gpus: list[int], advice: str) -> None:
    machine_code = [int(name) for name in torch.architectures()]
    if not machine_code:
        return
    codes = [("sm", str(number)) for number in machine_code]
    codes += [(PTX, name) for name in re.findall(r"code=(?:\[\w+,)?compute_(\d+)\b", torch.configuration())]
    lacking = [gpu for gpu in gpus if not any(runs_on(code, gpu) for code in codes)]
    report.add("PyTorch", not lacking if gpus else None, f"kernels for {' '.join(map(str, machine_code))}")
    for gpu in lacking:
        report.complain("no-kernel-image", f"PyTorch has no kernels for the sm_{gpu} GPU", advice, _NO_TORCH_ON_GPU)
