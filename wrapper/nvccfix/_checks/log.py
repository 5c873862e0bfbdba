"""Reads the log of a failed attempt, once, into problems. A build that works does not import this."""

import os
import re
from collections.abc import Container, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from nvccfix._base.limits import MIB
from nvccfix._base.text import decode_blocks, decode_text
from nvccfix._checks.observation import Observation
from nvccfix._checks.problem import Circumstances, Problem
from nvccfix._checks.running import with_facts_of_a_program
from nvccfix._checks.version_gates import version_gate
from nvccfix._faults.diagnosis import Cause, Diagnosis, DiagnosisOptions, diagnose
from nvccfix._faults.facts import Facts
from nvccfix._faults.logged_build import relative_includes
from nvccfix._faults.wording import Page
from nvccfix._recipe.needs import Witness
from nvccfix._recipe.witnesses import witness_in
from nvccfix._rules.logged import faults_in_commands
from nvccfix._toolchain.toolkit import InstalledToolkit

_PIECE_BYTES = 4 * MIB
_ERROR_LINES = 4  # CMake wraps a message below its heading

_PLACE = re.compile(r"((?:[A-Za-z]:)?[^\s:()]+)[:(](\d+)[:)]")
_INCLUDE_FOLDER = re.compile(r"""(?:/|\b[A-Za-z]:[\\/])[^\s"':;,=]*?[\\/]include\b""")
_COMPILERS = r"cicc|ptxas|cudafe|nvlink|nvcc|cc1|lto1|collect2|clang|g\+\+|gcc|\bld\b|\bcl\b|compiler"
_WAS_KILLED = re.compile(r"kill|signal.? 9|\b137\b|-9\b", re.IGNORECASE)
# The build tool or a compiler has stopped the build, as opposed to a test or some other step of it.
_STOPS_THE_BUILD = re.compile(r"error[ :]|\*\*\* [^\[]|undefined reference|cannot find -l", re.IGNORECASE)
_CHECK = re.compile(r"(test|\[) ")


@dataclass
class LogReading:
    """What a log has shown: a diagnosis for the user, and problems for the cures."""

    diagnosis: Diagnosis
    problems: list[Problem]
    circumstances: Circumstances

    @property
    def stopped_at(self) -> str:
        """Gives the error with which a compiler or the build tool stopped the build, if one did."""
        error = self.diagnosis.first_error
        if fatal := next((cause for cause in self.diagnosis.causes if cause.fatal), None):
            lines = self.diagnosis.page.lines if self.diagnosis.page else []
            follows_a_check = any(line.number == fatal.line - 1 and _CHECK.match(line.text) for line in lines)
            return fatal.text if fatal.rule != "hidden-error" or follows_a_check else ""
        return error.text if error and not error.is_guess and _STOPS_THE_BUILD.search(error.text) else ""


def read_log(observation: Observation, *, repairs: Container[str], tool: str, nvcc: str, folder: str) -> LogReading:
    """Reads a failed attempt's log into a diagnosis and problems.

    `repairs` are the faults that have a rule or a cure. `folder` holds the project's sources.
    """
    options = DiagnosisOptions(faults_in_commands, repairs, str(observation.log), under_run=True, tool=tool, nvcc=nvcc)
    diagnosis = _diagnose_in_pieces(observation.log, options)
    if not any(cause.fatal for cause in diagnosis.causes) or observation.carried_on:
        errors = b"".join(call.errors for call in observation.failed_calls)
        if errors and ((hidden := diagnose(decode_text(errors), options)).causes or hidden.first_error):
            is_better = any(cause.fatal for cause in hidden.causes) or not diagnosis.first_error
            diagnosis = hidden if is_better else diagnosis
    diagnosis.causes = [cause for cause in diagnosis.causes if not _is_no_compilers_death(cause, observation)]
    circumstances = _circumstances(diagnosis.page or Page([]))
    bases = [*(call.folder for call in observation.failed_calls), folder, os.curdir]
    problems = [
        Problem(cause.rule, "log", _facts(cause, observation), circumstances, witness=_witness(cause, bases, folder))
        for cause in diagnosis.causes
        if cause.fatal
    ]
    return LogReading(diagnosis, [*_at_a_gate(diagnosis, circumstances, nvcc, bases, folder), *problems], circumstances)


def _at_a_gate(
    diagnosis: Diagnosis, seen: Circumstances, nvcc: str, bases: list[str], folder: str
) -> Iterator[Problem]:
    """Finds the project's own test of CUDA's version."""
    lines = diagnosis.page.lines if diagnosis.page else []
    first = diagnosis.first_error
    numbers = [*([first.number] if first else []), *(cause.line for cause in diagnosis.causes if cause.fatal)]
    texts = [line.text for line in lines]
    error = " ".join(line.text for line in lines if any(0 <= line.number - each < _ERROR_LINES for each in numbers))
    cuda = InstalledToolkit(nvcc).version() if nvcc else None
    if cuda and (gate := version_gate(texts, error, cuda, bases)):
        yield Problem(
            "toolkit-too-old" if cuda < gate.oldest else "wrong-toolkit",
            circumstances=replace(seen, accepted_cuda=(gate.oldest, gate.newest)),
            witness=gate.place and witness_in(folder, *gate.place),
        )


def _facts(cause: Cause, observation: Observation) -> Facts:
    return cause.facts if observation.failed_calls else with_facts_of_a_program(cause.facts, cause.text)


def _pieces(log: Path) -> Iterator[str]:
    with open(log, "rb") as file:
        yield from decode_blocks(iter(lambda: file.read(_PIECE_BYTES), b""))


def _diagnose_in_pieces(log: Path, options: DiagnosisOptions) -> Diagnosis:
    """Reads a log of any size, up to the first piece that shows a cause."""
    best, lines_before = Diagnosis([], None), 0
    for text in _pieces(log):
        found = diagnose(text, options)
        for cause in found.causes:
            cause.line += lines_before
        if found.first_error:
            found.first_error.number += lines_before
        if any(cause.fatal for cause in found.causes):
            return found
        best = best if best.first_error else found
        lines_before += text.count("\n")
    return best


def _is_no_compilers_death(cause: Cause, observation: Observation) -> bool:
    """Tells a killed test or watchdog from a lack of memory."""
    if cause.rule != "out-of-memory" or not _WAS_KILLED.search(cause.text):
        return False
    is_compiler = re.search(_COMPILERS, cause.text) or re.search(r"\.(o|obj)]", cause.text)
    return not is_compiler and not any(call.status in (-9, 137, 255) for call in observation.failed_calls)


def _witness(cause: Cause, bases: list[str], folder: str) -> Witness | None:
    facts = cause.facts
    text = facts.header or facts.symbol.rpartition("::")[2]
    if not (place := _PLACE.search(cause.text)):
        return None
    found = (witness_in(folder, os.path.join(base, place[1]), int(place[2]), text) for base in bases)
    return next(filter(None, found), None)


def _circumstances(page: Page) -> Circumstances:
    text = "\n".join(line.text for line in page.lines)

    def has(pattern: str) -> bool:
        return bool(re.search(pattern, text))

    mixes_headers = has(
        r"headers are incompatible|__cuda(Launch|PushCall)|__nv_\w+_impl|FindCUDA says|conflicting CUDA|version of CUB"
    )
    compilers = re.search(r"adequate version of \S+ \(>=(\d+)[\d.]*, <=?(\d+)", text)
    msbuild_cuda = re.search(r"CUDA\s+(\d+\.\d+)\.(?:props|targets)", text)
    importing = re.search(r"([A-Za-z]:\\[^:\r\n]*\.vcxproj)\(\d+,\d+\): error MSB4019", text)
    return Circumstances(
        uses_torch=has(r"cpp_extension\.py|torch[/\\]include|cmake/Caffe2|to compile\s+PyTorch"),
        uses_msbuild=has(r"\.vcxproj"),
        compiles_cuda=has(r" -c \S+\.cu\b"),
        is_parallel=has("unfinished jobs"),
        failed_to_link=has("cannot find -l"),
        mixes_headers=mixes_headers,
        include_folders=tuple(dict.fromkeys(_INCLUDE_FOLDER.findall(text))) if mixes_headers else (),
        relative_includes=relative_includes(page),
        pytorch_compilers=(int(compilers[1]), int(compilers[2]) - 1) if compilers else None,
        unknown_gpu=has("ValueError: Unknown CUDA arch"),
        msbuild_cuda=msbuild_cuda[1] if msbuild_cuda else "",
        importing_project=importing[1] if importing else "",
    )
