"""setup.py refuses to build where it sees no GPU.

**Cause.** It asks `torch.cuda.is_available()`, which is false in a container build or on a login node.

**What to do.** Build on a machine with a GPU, or remove that check from setup.py.
"""

from nvccfix._base.messages import RUN
from nvccfix._faults.signature import Evidence, Signature, Weight

_SCRIPT = r"file '([^'\n]*setup[\w-]*\.py|<string>)', line \d"
_MEANING = "setup.py refuses to build, because PyTorch sees no GPU."
_ADVICE = "Build on a machine with a GPU, or remove that check from setup.py."


def _has_toolkit(evidence: Evidence) -> bool:
    """Tells whether only the GPU is missing.

    With a toolkit and no GPU, PyTorch says so. Otherwise the same check has failed for want of a toolkit.
    """
    return bool(evidence.log.toolkit) or evidence.log.has(r"no cuda runtime is found")


SIGNATURES = (
    Signature(
        "No CUDA runtime is found, using CUDA_HOME='/usr/local/cuda'\nNotImplementedError: Cuda is not availabel",
        r"notimplementederror: (cuda is not availab|no cuda runtime is found)",
        meaning=_MEANING,
        advice=_ADVICE,
        repair=RUN,
        when=_has_toolkit,
    ),
    Signature(
        "No CUDA runtime is found, using CUDA_HOME='/usr/local/cuda'\n"
        '  File "setup.py", line 22, in <module>\nException: CPU version is not implemented',
        (
            rf"{_SCRIPT}[^\n]*\n((raise|assert) [^\n]*\n)?(\w*error|exception): "
            r".*\b(gpus?\b|cpu\b|cuda (is )?(not avail|unavail|required|support))",
            r"^assert torch\.cuda\.is_available\(\)~^assertionerror",
        ),
        meaning=_MEANING,
        advice=_ADVICE,
        repair=RUN,
        when=lambda e: e.log.has(r"no cuda runtime is found") and e.log.has(_SCRIPT),
        is_guess=True,
    ),
    Signature(
        '  File "setup.py", line 9, in <module>\n  File "torch/cuda/__init__.py", line 682, in get_device_capability\n'
        "RuntimeError: Found no NVIDIA driver on your system.",
        r", line \d+, in (get_device_\w+|current_device)$",
        meaning="setup.py asks PyTorch which GPU to build for, and there is none.",
        advice="Build on a machine with a GPU, or have setup.py name an architecture.",
        repair=RUN,
        when=lambda e: e.log.has(_SCRIPT) and e.log.has(r"runtimeerror: (found no nvidia driver|no cuda gpus are)"),
        weight=Weight.CONSEQUENCE,
    ),
)
