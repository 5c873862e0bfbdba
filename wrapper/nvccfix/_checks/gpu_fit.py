"""Whether a file's kernels run on the destination's GPUs, with its driver."""

from collections.abc import Iterator

from nvccfix._base.releases import Version, dotted
from nvccfix._binaries.gpu_code import Module, ascending
from nvccfix._checks.destination import Destination
from nvccfix._checks.records import FileFinding
from nvccfix._checks.remedies import Remedies, update_driver_or
from nvccfix._checks.subject import Subject
from nvccfix._command.architectures import PTX, number_of
from nvccfix._rules._gpu_code import serves


def gpus_served(subject: Subject, destination: Destination) -> tuple[str, ...]:
    driver = destination.driver_cuda
    if _is_after_driver(subject, driver):
        return ()
    return tuple(gpu for gpu in destination.gpus if any(_runs(each, gpu, driver) for each in subject.code.modules))


def gpu_findings(subject: Subject, destination: Destination, remedies: Remedies) -> Iterator[FileFinding]:
    driver, modules = destination.driver_cuda, subject.code.modules
    if driver and _is_after_driver(subject, driver):
        message = f"{subject.name} was built with CUDA {dotted(subject.cuda)}, and the driver is for {dotted(driver)}"
        yield subject.finding("driver", message, remedies.fit_driver(subject, driver))
    for gpu in destination.gpus if modules else ():
        if not any(serves(list(each.codes), gpu) for each in modules):
            message = f"{subject.name} has no code for sm_{gpu}, only {_listed(modules)}"
            is_newer = all(number_of(name) < number_of(gpu) for each in modules for _, name in each.codes)
            yield subject.finding("no-kernel-image", message, remedies.serve_gpu(subject, gpu, is_newer), gpu=gpu)
        elif _is_after_driver(subject, driver):
            continue
        elif driver and not any(_runs(each, gpu, driver) for each in modules):
            message = (
                f"{subject.name} has only PTX for sm_{gpu}, from CUDA {dotted(subject.code.ptx_release or ())}, "
                f"which a driver for {dotted(driver)} cannot read"
            )
            advice = remedies.serve_gpu(subject, gpu, is_newer=False)
            yield subject.finding("driver", message, update_driver_or(advice), gpu=gpu)
        elif not subject.package and (
            rest := [m for m in modules if not _runs(m, gpu, driver) and not is_for_one_gpu(m)]
        ):
            counts = sum(each.count for each in rest), sum(each.count for each in modules)
            message = "{} of the {} CUDA sources in ".format(*counts)
            message += f"{subject.name} would not run on sm_{gpu}, with only {_listed(tuple(rest))}"
            advice = f"That does no harm if it chooses its kernels by GPU. {remedies.serve_gpu(subject, gpu, False)}"
            yield subject.finding("no-kernel-image", message, advice, gpu=gpu, is_note=True)


def is_for_one_gpu(module: Module) -> bool:
    """Tells whether a module has code only for targets that end in a letter.

    Code such as sm_90a's is written for that GPU, and is not called on others.
    """
    return not any(name.isdigit() for _, name in module.codes)


def _runs(module: Module, gpu: str, driver: Version | None) -> bool:
    reads_ptx = not driver or not module.ptx_release or module.ptx_release <= driver
    return serves([code for code in module.codes if reads_ptx or code[0] != PTX], gpu)


def _is_after_driver(subject: Subject, driver: Version | None) -> bool:
    """Tells whether a file is for a later major release of CUDA than the driver.

    A driver runs the runtime and the machine code of any release with its own major version.
    """
    return bool(driver and subject.cuda and subject.cuda[0] > driver[0])


def _listed(modules: tuple[Module, ...]) -> str:
    parts = []
    for kind, title in (("sm", "machine code"), (PTX, "PTX"), ("lto", "LTO code")):
        if names := ascending(name for module in modules for each, name in module.codes if each == kind):
            parts.append(f"{title} for {', '.join(names)}")
    return " and ".join(parts)
