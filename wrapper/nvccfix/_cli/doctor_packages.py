"""For `doctor`: whether each installed package with CUDA or PyTorch binaries loads, and serves this GPU."""

import re

from nvccfix._base.components import COMPONENTS
from nvccfix._checks.destination import Destination
from nvccfix._checks.inspection import Inspector
from nvccfix._checks.library_names import cuda_component
from nvccfix._checks.packages import PythonPackage, installed_packages
from nvccfix._checks.records import FileFinding, Inspection
from nvccfix._checks.remedies import reinstall
from nvccfix._cli.doctor_report import DoctorReport
from nvccfix._toolchain.python import import_folders

_CAVEAT = "not every installed package will work"
_PARTS_OF_CUDA = {component.wheel_stem for component in COMPONENTS.values()} | {"nvidia-nvvm"}


def audit_packages(report: DoctorReport, destination: Destination) -> None:
    """Reports on each installed package that has CUDA or PyTorch binaries.

    NVIDIA's libraries get no row: they are checked as far as other packages load them.
    """
    inspector = Inspector(destination)
    first: dict[str, PythonPackage] = {}
    for package in installed_packages(import_folders(destination.python or "")):
        if package.libraries:
            first.setdefault(package.key, package)  # a later one of that name is never imported
    for key, package in sorted(first.items()):
        if not _is_part_of_cuda(key) and inspector.concerns_cuda(package):
            _report(report, package, inspector.inspect(packages=[package]), destination)


def _is_part_of_cuda(key: str) -> bool:
    return key.startswith("nvidia-cuda-") or re.sub(r"-cu\d\d$", "", key) in _PARTS_OF_CUDA


def _report(report: DoctorReport, package: PythonPackage, inspection: Inspection, destination: Destination) -> None:
    is_sound = not inspection.faults and not inspection.unreadable
    report.add("packages", is_sound, f"{package}: {_state(inspection, destination)}")
    # PyTorch's own rows have compared it with the driver and the GPU.
    said = {problem.rule for problem in report.findings if package.key == "torch" and "PyTorch" in problem.message}
    by_advice: dict[str, FileFinding] = {}
    for finding in inspection.faults:
        # A fault of PyTorch's is told once, and not for each extension.
        if finding.package == package.name and finding.rule not in said & {"driver", "no-kernel-image"}:
            by_advice.setdefault(finding.advice, finding)
    for advice, finding in by_advice.items():
        report.complain(finding.rule, f"{package}: {finding.message}", advice, _CAVEAT)
    for each in inspection.unreadable:
        report.complain("runtime-library", f"{package}: {each}", reinstall(package, destination.python), _CAVEAT)


def _state(inspection: Inspection, destination: Destination) -> str:
    faults, files = inspection.faults, inspection.files
    if inspection.unreadable:
        return "has a damaged file"
    own = (file for file in files if (file.uses_cuda or file.uses_torch) and not cuda_component(file.path))
    loaded = any(file.loads for file in own)
    if any(each.rule not in ("driver", "no-kernel-image") for each in faults):
        return "loads only in part" if loaded else "does not load"
    if unserved := [f"sm_{each.gpu}" for each in faults if each.rule == "no-kernel-image"]:
        return f"has no code for {' and '.join(unserved)}"
    if faults:
        return "needs a newer driver"
    needs_driver = any(note.rule == "driver" for note in inspection.notes)
    state = "loads" if loaded else "would load with a driver" if needs_driver else "shows no fault"
    if served := [f"sm_{gpu}" for gpu in destination.gpus if any(gpu in file.runs_on for file in files)]:
        return f"{state}, and has code for {' and '.join(served)}"
    if not any(file.has_kernels for file in files):
        return f"{state}, and has no kernels of its own"
    return f"{state}, and has kernels only for other GPUs" if destination.gpus else state
