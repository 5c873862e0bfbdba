"""Gathers the findings of one load."""

from dataclasses import replace

from nvccfix._checks.causes.case import Case
from nvccfix._checks.causes.missing import damaged_libraries, missing_libraries
from nvccfix._checks.causes.outdated import doubtful_copies, lacking_versions
from nvccfix._checks.causes.unresolved import unresolved_symbols
from nvccfix._checks.library_names import cuda_component
from nvccfix._checks.records import Finding


def load_findings(case: Case) -> list[Finding]:
    found = [*missing_libraries(case), *damaged_libraries(case), *lacking_versions(case), *unresolved_symbols(case)]
    blamed = {finding.library for finding in found}
    found += [finding for finding in doubtful_copies(case) if finding.library not in blamed]
    if mismatch := next((each for each in found if each.rule in ("torch-abi", "built-without-cuda")), None):
        found = [mismatch, *(_mended_with(each, mismatch) for each in found if each is not mismatch)]
    if case.opening.needs_torch_first:
        message = f"{case.subject.name} finds its libraries only once PyTorch has loaded them"
        found.append(case.subject.finding("runtime-library", message, "Import torch first.", is_note=True))
    return [replace(finding, is_note=True) for finding in found] if case.opening.is_guess else found


def _mended_with(finding: Finding, mismatch: Finding) -> Finding:
    """An extension and a PyTorch that fit one another have the same CUDA."""
    is_cudas = finding.rule == "runtime-library" and cuda_component(finding.library)
    return replace(finding, advice=mismatch.advice) if is_cudas else finding
