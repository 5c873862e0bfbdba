"""Fits the GPU architectures to what the toolkit can build, and to the GPUs that `--arch` names.

**Symptom.** `Unsupported gpu architecture 'compute_70'`, `nvlink warning : SM Arch ('sm_75') not found`, or `no kernel
image is available` when the program runs.

**Cause.** The project names a GPU that this toolkit dropped (CUDA 13 starts at `sm_75`) or does not know yet, or it
writes one as `8.6` or `80+PTX`. `-arch=native` fails the same way when such a GPU is in the machine. A device link that
names no architecture takes the toolkit's default, and leaves out all other code.

    nvcc -gencode arch=compute_70,code=sm_70 -gencode arch=compute_8.6,code=sm_8.6 -c k.cu
    nvcc -gencode arch=compute_86,code=sm_86 -c k.cu

A removed target is dropped; if none remains, the oldest supported one takes its place, with PTX. If it had the only
PTX, the oldest supported one gets PTX. A target that is too new becomes PTX for the newest one below it, which the
driver compiles when the program starts. Compile and device link get the same change. A device link whose objects lack
the default gets the architectures that they share. A repaired list also gets machine code for the GPUs of `--arch`, or
else this machine's, since a driver reads no PTX from a later CUDA than its own. All this is announced, along with any
GPU in this machine that is left with no code, and the risk to code for GPUs before Volta that may rely on
a warp running in step.

`--arch 86` adds machine code for that GPU, unless the command's machine code or PTX already runs on it. PTX does not
count in a device link, which passes none on, nor for a GPU in this machine whose driver is too old for it. `-ptx`,
`-cubin` and `-dlto` take one architecture, which is replaced. A GPU that is too new for the toolkit gets PTX; for one
that is too old, nvccfix names the toolkit to use. With no GPU in the machine, `-arch=native` stands for those of
`--arch`. A link also names an object that was built without code for the GPU.

**Holds back** for a too-new `a` or `f` target, whose instructions no older one has, and for a link that is handed the
result of an earlier device link. Without `--arch`, a list that the toolkit accepts is never changed.
"""

from __future__ import annotations

from nvccfix._rules.registry import (
    IN_STEP_VARIABLE,
    MACHINE_CODE_VARIABLE,
    has_doubtful_architecture,
    links_without_architecture,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from nvccfix._command.model import Command
    from nvccfix._rules.finding import Context, Finding


def repair(command: Command, context: Context) -> Iterator[Finding]:
    # Each step sees what the one before has made of the list in the next round.
    findings = _repair_list(command, context) or _under_cures(command, context)
    yield from findings
    if context.settings.arch and not findings:
        from nvccfix._rules._arch_setting import obey_setting

        yield from obey_setting(command, context)


def _repair_list(command: Command, context: Context) -> list[Finding]:
    if has_doubtful_architecture(command, context):
        from nvccfix._rules._architectures import refit
        from nvccfix._rules._machine_code import completed

        return [completed(each, command, context) if each.fixed else each for each in refit(command, context)]
    if links_without_architecture(command):
        from nvccfix._rules._device_link import follow_objects

        return [*filter(None, [follow_objects(command, context)])]
    return []


def _under_cures(command: Command, context: Context) -> list[Finding]:
    finding, is_cured = None, command.variable(MACHINE_CODE_VARIABLE)
    if command.variable(IN_STEP_VARIABLE):
        from nvccfix._rules._in_step import keep_in_step

        finding = keep_in_step(command, context)
    if not finding and (is_cured or context.settings.arch):
        from nvccfix._rules import _machine_code as code
        from nvccfix._rules._gpu_code import target_gpus

        gpus = target_gpus(context) if is_cured else code.beyond_the_driver(command, context)
        if gpus:
            finding = code.add_machine_code(command, context, gpus)
        elif is_cured:
            finding = code.add_ptx_to_old_list(command, context)
    return [finding] if finding else []
