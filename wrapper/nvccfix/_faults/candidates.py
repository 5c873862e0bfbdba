"""Which signature names which line."""

import re
from collections.abc import Container
from dataclasses import dataclass, replace
from functools import cache, partial

from nvccfix._faults.facts import Facts
from nvccfix._faults.knowledge import component_of
from nvccfix._faults.logged_build import LoggedBuild, version_from
from nvccfix._faults.outcome import SortedLines
from nvccfix._faults.registry import FAULTS, load_fault
from nvccfix._faults.signature import Evidence, Signature, Weight
from nvccfix._faults.wording import Match

# A warning, or a traceback's quotation of the source.
_NOT_YET_AN_ERROR = re.compile(
    r"warning( [a-z#]+[\d-]+d?)?( ?:|\])|^raise |^w\d{4} [\d:.]+ |^(print|warnings\.warn)\(|^:? ?w (tensorflow|"
    r"external)/"
)
_INFORMS = re.compile(r"i\d{4} [\d:.]+ |:? ?i (tensorflow|external)/|info[: ]")
# JAX and TensorFlow try every backend at each start, and say so of those that are not there.
_ROUTINE = re.compile(
    r"initialize backend '(tpu|rocm)|libtpu\.so|tf-trt warning|dynamic library 'libnvinfer|dlopen some tensorrt"
    r"|unable to register cu\w+ factory"
)
_ENDS_THE_BUILD = re.compile(r"(error|code|status)[ =](127|9009)\b|\*\*\* \[|^failed: ", re.MULTILINE)
_LONG_LINE = 1500
_INLINE_NAMESPACE = re.compile(r"::(?:(?:THRUST|CUB|_V)_\d\w+|__cxx11|__\d)(?=::)")


@dataclass
class Candidate:
    """A signature that fits a line, and so may name a cause."""

    fault: str
    signature: Signature
    match: Match
    evidence: Evidence
    weight: Weight


def find_candidates(log: LoggedBuild, outcome: SortedLines, faults_in_commands: Container[str]) -> list[Candidate]:
    """Finds the signature that names each line, in the log's order."""
    evidence_of = cache(partial(_evidence, log))  # many signatures look at the same symptoms
    fitting = [
        replace(candidate, weight=_weight_in_place(candidate, outcome))
        for fault in FAULTS
        for signature in load_fault(fault).SIGNATURES
        if not signature.needs_command or fault in faults_in_commands
        for match in log.page.find(*signature.all_wordings)
        if (candidate := _candidate(fault, signature, match, evidence_of(match)))
    ]
    named: set[int] = set()
    candidates = []
    for candidate in sorted(fitting, key=lambda each: (each.weight >= Weight.AFTER_EFFECT, each.signature.is_guess)):
        ends = {candidate.match.first, candidate.match.last}
        if named.isdisjoint(ends):
            named |= ends
            candidates.append(candidate)
    return sorted(candidates, key=lambda candidate: candidate.match.first)


def _candidate(fault: str, signature: Signature, match: Match, evidence: Evidence) -> Candidate | None:
    verdict = not _ROUTINE.search(evidence.line) and signature.when(evidence)
    if isinstance(verdict, Facts):
        evidence = replace(evidence, facts=verdict)
    return Candidate(fault, signature, match, evidence, signature.weight) if verdict else None


def _evidence(log: LoggedBuild, match: Match) -> Evidence:
    line = log.page.plain[match.first]
    if len(line) > _LONG_LINE:  # as in a log that was pasted without its line breaks
        line = match.before + match.onward
    return Evidence(
        _facts(match, line, log), line, log.page.around(match.first, 3, 3), log, match.captured, match.first
    )


def _facts(match: Match, line: str, log: LoggedBuild) -> Facts:
    told = match.captured.get
    symbol = told("symbol", "").removeprefix("::").removeprefix("__imp_")
    symbol = _INLINE_NAMESPACE.sub("", f"{told('scope')}::{symbol}" if told("scope") else symbol)
    facts = Facts(
        header=re.sub(r"\\+", "/", told("header", "")),
        library=told("library", ""),
        symbol=symbol,
        module=told("module", ""),
        program=told("program", "").removesuffix(".exe"),
        architecture=told("architecture", "").replace(".", ""),
        cuda=version_from(told("cuda", "")) if told("cuda") else log.cuda,
        needed_cuda=version_from(told("needed_cuda", "")) if told("needed_cuda") else None,
        standard=int(told("standard", 0)) or None,
        tool=log.tool,
    )
    # A linker shows the parameters of a C++ function. CUDA's own are C, or in a namespace.
    is_projects = "::" not in symbol and re.search(rf"(?:reference to|symbol)[^(]*\b{re.escape(symbol)}\(", line, re.I)
    return replace(facts, component=component_of(facts.header, facts.library, "" if is_projects else symbol))


def _weight_in_place(candidate: Candidate, outcome: SortedLines) -> Weight:
    """Weighs a candidate by where it stands.

    The same words mean less in a warning, and more right above the line with which the build stops.
    """
    weight, place, page = candidate.weight, candidate.match.first, candidate.evidence.log.page
    heading = outcome.heading_of(place)
    # pkg-config's error names no package. The status line above it does.
    is_required = re.search(r"(?i)cmake error at \S*findpkgconfig", page.around(place, 0, 4))
    is_status = re.match(r"\s*-- [A-Z]" if is_required else r"\s*-- +[A-Z]", page.lines[place].text)
    if place < outcome.finished_at or is_status or _INFORMS.match(page.plain[place]) or outcome.is_handled(place):
        return max(weight, Weight.NOTE)
    if heading == "cmake warning":
        return Weight.WARNING if weight == Weight.HINT else max(weight, Weight.NOTE)
    if heading == "cmake error":
        return Weight.CAUSE if weight not in (Weight.CONSEQUENCE, Weight.AFTER_EFFECT) else weight
    if _NOT_YET_AN_ERROR.search(candidate.match.before):
        return max(weight, Weight.HINT)
    is_last_word = _ENDS_THE_BUILD.search(f"{page.around(place, 2, 0)}\n{page.around(candidate.match.last, 0, 1)}")
    is_raised = place in outcome.errors
    if weight in (Weight.HINT, Weight.PROBE) and (is_last_word or is_raised):
        return Weight.CAUSE
    return weight
