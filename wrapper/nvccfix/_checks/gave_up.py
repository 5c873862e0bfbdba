"""Finds a build that looked for CUDA, gave up, and went on without it. No failure shows that."""

import re
from collections.abc import Iterator

from nvccfix._base.components import COMPONENTS
from nvccfix._base.limits import MIB
from nvccfix._checks.observation import Observation
from nvccfix._checks.problem import Problem
from nvccfix._faults.facts import Facts

# Every whole toolkit has these. To go without cuDNN or NCCL is usual, and no sign of trouble.
TOOLKIT_LIBRARIES = "cublas|cusparse|cusolver|curand|cufft"
_NOT_FOUND = (
    rf"(?im)^(?:library|run-time dependency|-- could not find) ({TOOLKIT_LIBRARIES})\b(?!.*YES)",  # Meson and CMake
    rf"(?m)^checking for (?:\w+ in -l)?({TOOLKIT_LIBRARIES})[\w.]*\.\.\. no$",  # Autoconf
)
_MOST_BYTES = 4 * MIB


def unfound_libraries(observation: Observation) -> Iterator[Problem]:
    """Reads the log of a configure step that succeeded."""
    with observation.log.open(encoding="latin-1") as file:
        output = file.read(_MOST_BYTES)
    for name in dict.fromkeys(name.lower() for wording in _NOT_FOUND for name in re.findall(wording, output)):
        title = COMPONENTS[name].title
        message = f"the project did not find {title}, and may have left its CUDA code out; `--fetch` supplies it"
        yield Problem("missing-cuda-library", "log", Facts(component=name), severity="shortfall", message=message)
