"""The causes in a failed build's log, root cause first."""

from collections import Counter
from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass, replace

from nvccfix._base.messages import FETCH, RUN, START
from nvccfix._base.releases import Versions
from nvccfix._faults.candidates import Candidate, find_candidates
from nvccfix._faults.excerpt import Line, excerpt, uncut, unwrapped
from nvccfix._faults.facts import Facts
from nvccfix._faults.logged_build import failed_commands, read_build
from nvccfix._faults.outcome import FirstError, SortedLines
from nvccfix._faults.registry import load_fault
from nvccfix._faults.signature import Weight, written
from nvccfix._faults.wording import Page

_LINE_WIDTH = 300
_MOST_DETAILS = 3
_MOST_OF_A_FAULT = 6
_WIDEST_CONSOLE = 400
_UNKNOWN, _GUESSED, _LIKELY, _SURE = range(4)


@dataclass
class Cause:
    """One reason for a failure. `repair` is the nvccfix command that mends it, and `advice` the way without one."""

    rule: str
    message: str
    advice: str
    repair: str
    fatal: bool
    file: str
    line: int
    text: str
    count: int
    in_command: list[str]
    facts: Facts

    @property
    def repairable(self) -> bool:
        return bool(self.repair)


@dataclass
class DiagnosisOptions:
    """What the caller knows beyond the log.

    `examine` runs the rules on commands from the log, and `repairs` holds the faults that have a rule or a cure.
    `nvcc` is the one that the build used: its version and its files then count for more than the log.
    """

    examine: Callable[[Sequence[str], Versions], dict[str, list[str]]]
    repairs: Container[str]
    file: str = "-"
    under_run: bool = False
    tool: str = ""
    nvcc: str = ""


@dataclass
class Diagnosis:
    """All that was found in a log.

    `first_error` stands in where no known fault explains the failure. `page` is what was read of the log.
    """

    causes: list[Cause]
    first_error: FirstError | None
    under_run: bool = False
    page: Page | None = None


def diagnose(text: str | Iterable[str], options: DiagnosisOptions) -> Diagnosis:
    """Finds the causes in a log, which may come in pieces."""
    read = excerpt([text] if isinstance(text, str) else text)
    lines, under_run = read.lines, options.under_run or read.is_from_run
    diagnosis, sureness = _read(lines, options, under_run)
    if all(len(line.whole) <= _WIDEST_CONSOLE for line in lines):
        for mend in (uncut, unwrapped):
            if sureness < _SURE and len(mended := mend(lines)) < len(lines):
                second, second_sureness = _read(mended, options, under_run)
                if second_sureness > sureness:
                    diagnosis, sureness = second, second_sureness
    return diagnosis


def _sureness(candidate: Candidate) -> int:
    if candidate.weight >= Weight.AFTER_EFFECT:
        return _UNKNOWN
    if candidate.signature.is_guess:
        return _LIKELY if candidate.evidence.facts.component else _GUESSED
    return _SURE


def _read(lines: list[Line], options: DiagnosisOptions, under_run: bool) -> tuple[Diagnosis, int]:
    page = Page(lines)
    log = read_build(page, options.tool, options.nvcc, under_run)
    after_effects = page.find(*(each for one in load_fault("hidden-error").SIGNATURES for each in one.all_wordings))
    outcome = SortedLines(page, {match.first for match in after_effects})
    commands = failed_commands(page, outcome.errors[0] if outcome.errors else len(page.lines))
    in_commands = options.examine(commands, Versions(log.cuda, log.msc_ver)) if commands else {}
    candidates = find_candidates(log, outcome, in_commands)
    fatal = _fatal(candidates, outcome)
    # A warning explains nothing in a build that succeeded.
    shown = (Weight.HINT, Weight.WARNING) if fatal or outcome.has_failed else ()
    named = {each.fault for each in fatal}
    warnings = [each for each in candidates if each.weight in shown and each.fault not in named]
    causes = [*_causes(fatal, True, options, in_commands), *_causes(warnings, False, options, in_commands)]
    error = None if fatal else outcome.first_error()
    if error:
        error = replace(error, text=_shortened(error.text), context=[_shortened(text) for text in error.context])
    has_succeeded = outcome.finished_at >= 0 and not outcome.has_failed
    sureness = max(map(_sureness, fatal), default=_SURE if has_succeeded else _UNKNOWN)
    return Diagnosis(causes, error, log.under_run, page), sureness


def _fatal(candidates: list[Candidate], outcome: SortedLines) -> list[Candidate]:
    def weighing(*weights: Weight) -> list[Candidate]:
        return [each for weight in weights for each in stopping if each.weight == weight]

    stopping = [each for each in candidates if not outcome.goes_on_after(each.match.last)]
    causes = weighing(Weight.CAUSE)
    named = {each.fault for each in causes}
    causes += [each for each in weighing(Weight.CONSEQUENCE) if each.fault not in named]
    if causes or outcome.errors:
        return causes
    # Of after-effects, the first is nearest to the error.
    after_effects = weighing(Weight.AFTER_EFFECT)[:1] if outcome.complaint is None else []
    lesser = weighing(Weight.HINT, Weight.PROBE) or after_effects
    return lesser if lesser or outcome.has_failed else weighing(Weight.NOTE)


def _causes(
    candidates: list[Candidate], fatal: bool, options: DiagnosisOptions, in_commands: dict[str, list[str]]
) -> list[Cause]:
    """Turns candidates into causes. Lines that mean the same are one cause. Two missing libraries are two."""
    causes: dict[tuple[str, str], Cause] = {}
    of_fault = Counter[str]()
    for candidate in candidates:
        fault, signature, evidence = candidate.fault, candidate.signature, candidate.evidence
        line = evidence.log.page.lines[candidate.match.first]
        message = written(signature.meaning, evidence)
        if known := causes.get((fault, message)):
            known.count += line.count
        elif of_fault[fault] < _MOST_OF_A_FAULT:
            of_fault[fault] += 1
            repair = written(signature.repair, evidence) if fault in options.repairs else ""
            if evidence.log.under_run and repair in (RUN, FETCH, START):
                repair = ""  # `run` has had its turn, and has said why it could not help
            lines = evidence.log.page.lines[candidate.match.first : candidate.match.last + 1]
            causes[fault, message] = Cause(
                rule=fault,
                message=message,
                advice=written(signature.advice, evidence),
                repair=repair,
                fatal=fatal,
                file=options.file,
                line=line.number,
                text=_shortened(" ".join(each.text.strip() for each in lines)),
                count=line.count,
                in_command=in_commands.get(fault, [])[:_MOST_DETAILS],
                facts=evidence.facts,
            )
    return list(causes.values())


def _shortened(text: str) -> str:
    """Makes a line fit to print.

    The middle goes, since a message ends a long path. Control characters go, so a log cannot drive the terminal.
    """
    if len(text) > _LINE_WIDTH:
        text = f"{text[: _LINE_WIDTH // 3]}...{text[-2 * _LINE_WIDTH // 3 :]}"
    return "".join(character for character in text.expandtabs(1) if character.isprintable())
