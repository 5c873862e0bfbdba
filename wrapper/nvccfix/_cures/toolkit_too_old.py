"""Builds with a newer toolkit when the code needs one.

nvccfix takes an installed toolkit that has the missing header, function, name of CCCL or GPU architecture, or that
passes the project's own test of the version, of the same major release if there is one. Otherwise `--fetch` downloads
one. Everything is then compiled again.

**Holds back** if `--nvcc` or `--cuda` names the old toolkit, or if PyTorch was built for an older major release.
"""

from dataclasses import replace

from nvccfix._base.components import COMPONENTS
from nvccfix._base.releases import Version, releases_with
from nvccfix._base.spans import span_of
from nvccfix._checks.problem import Problem
from nvccfix._cures._assembler import assembler_for
from nvccfix._cures.cure import Build, Cure, Needs
from nvccfix._faults.facts import Facts


def _after(problem: Problem, build: Build) -> Needs:
    if assembler := assembler_for(problem, build):
        return assembler
    facts = problem.facts
    if accepted := problem.circumstances.accepted_cuda:
        return [build.toolkit("the project tests the version of CUDA", *accepted)]
    in_use, needed = facts.cuda or build.cuda, facts.needed_cuda or _first_release(facts)
    name = facts.header or facts.symbol or facts.architecture
    why = f"the code uses {name}" if name else "the toolkit is too old for the code"
    if needed:
        return [] if in_use and needed <= in_use else [build.toolkit(why, oldest=needed)]
    if not in_use or (facts.component in COMPONENTS and not COMPONENTS[facts.component].in_toolkit):
        return []
    return [replace(build.toolkit(why, oldest=(in_use[0], in_use[1] + 1)), is_a_guess=True)]


def _first_release(facts: Facts) -> Version | None:
    spans = filter(None, map(span_of, (facts.header, facts.symbol)))
    firsts = [*(span.first for span in spans), *releases_with(facts.architecture.rpartition("_")[2])]
    return next(filter(None, firsts), None)


CURE = Cure(_after)
