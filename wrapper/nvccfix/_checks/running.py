"""Finds what keeps a program from running: in its file beforehand, or in the words that it fails with."""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from nvccfix._binaries.kinds import kind_of
from nvccfix._checks.destination import Destination
from nvccfix._checks.library_names import cuda_component, is_driver_library
from nvccfix._checks.problem import Problem
from nvccfix._checks.records import FileFinding
from nvccfix._faults.facts import Facts

FAULT = "runtime-library"
# As `Facts.program`: the ptxas that a program runs by itself, as Triton and XLA do.
PTXAS = "ptxas"

_NAMED_LIBRARY = r"(?:version|failed to open) (lib[\w-]+\.so(?:\.\d+)+)|load any of \{.*?(lib[\w-]+\.so\.\d+)[,}]"
_OTHER_CUDNN = r"(?i)cudnn version (incompatibility|mismatch)|loaded runtime cudnn library|cudnn_status_sublibrary"
_COMPILES_AS_IT_RUNS = r"(?i)\bptxas\b|libdevice|ptx compilation provider|triton error.*kernel image is invalid"
_REFUSES_CUDA_13 = r"(?i)triton only supports? cuda .* got cuda version: 1[3-9]"


def with_facts_of_a_program(facts: Facts, line: str) -> Facts:
    """Completes a fault's facts from its line, where it is no compiler that has failed."""
    if re.search(_REFUSES_CUDA_13, line):
        return replace(facts, program=PTXAS, needed_cuda=(12, 9))
    if re.search(_COMPILES_AS_IT_RUNS, line):
        return replace(facts, program=PTXAS)
    if facts.library:
        return facts
    if re.search(_OTHER_CUDNN, line):
        return replace(facts, library="libcudnn.so")
    name = (found[1] or found[2]) if (found := re.search(_NAMED_LIBRARY, line)) else ""
    return replace(facts, library=name) if cuda_component(name) else facts


def cuda_findings(program: str, environment: Mapping[str, str]) -> list[FileFinding]:
    """Lists what is wrong with the CUDA libraries that a program would load. Empty for a script."""
    if not program or kind_of(program) != "program":
        return []
    from nvccfix._checks.inspection import inspect_files

    faults = inspect_files([program], Destination(environment=environment)).faults
    return [each for each in faults if each.rule == FAULT and _is_cudas(each.library)]


def sure_failures(program: str, environment: Mapping[str, str]) -> Iterator[Problem]:
    """Finds the libraries for which a program would not even start.

    A function that an older copy lacks is looked up only when it is called, so on Linux that has to be seen.
    """
    for finding in cuda_findings(program, environment):
        if not finding.loaded or os.name == "nt":
            major = (finding.cuda[0], 0) if finding.cuda else None
            facts = Facts(library=finding.library, symbol=next(iter(finding.symbols), ""), needed_cuda=major)
            yield Problem(FAULT, "project", facts)


def _is_cudas(library: str) -> bool:
    return bool(cuda_component(library)) and not is_driver_library(library)
