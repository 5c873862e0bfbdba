"""Gathers the findings of one load."""

from dataclasses import replace

from nvccfix._checks.causes.case import Case
from nvccfix._checks.causes.missing import damaged_libraries, missing_libraries
from nvccfix._checks.causes.outdated import doubtful_copies, lacking_versions
from nvccfix._checks.causes.unresolved import unresolved_symbols
from nvccfix._checks.library_names import cuda_component
from nvccfix._checks.records import FileFinding


def load_findings(case: Case) -> list[FileFinding]:
    found = [*missing_libraries(case), *damaged_libraries(case), *lacking_versions(case), *unresolved_symbols(case)]
    blamed = {finding.library for finding in found}
    found += [finding for finding in doubtful_copies(case) if finding.library not in blamed]
    found = mismatch_first(found)
    if case.opening.needs_torch_first:
        message = f"{case.subject.name} finds its libraries only once PyTorch has loaded them"
        found.append(case.subject.finding("runtime-library", message, "Import torch first.", is_note=True))
    return [replace(finding, is_note=True) for finding in found] if case.opening.is_guess else found


def mismatch_first(findings: list[FileFinding]) -> list[FileFinding]:
    """Puts a mismatch with PyTorch first, and gives its advice to the findings about CUDA's libraries too.

    An extension and a PyTorch that fit one another have the same CUDA, so one command mends both faults.
    """
    mismatch = next((each for each in findings if each.rule in ("torch-abi", "built-without-cuda")), None)
    if not mismatch:
        return findings

    def mended_with_it(finding: FileFinding) -> FileFinding:
        is_cudas = finding.rule == "runtime-library" and cuda_component(finding.library) and not finding.is_note
        return replace(finding, advice=mismatch.advice) if is_cudas else finding

    return [mismatch, *(mended_with_it(each) for each in findings if each is not mismatch)]
