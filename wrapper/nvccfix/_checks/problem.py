"""What a check gives a cure: a fault's name, and typed facts. Nothing downstream reads the log again."""

from dataclasses import dataclass, field
from typing import Literal

from nvccfix._base.releases import Version
from nvccfix._checks.records import FileFinding
from nvccfix._faults.facts import Facts
from nvccfix._recipe.needs import WITHOUT, Need, Witness

# fatal:      the build does not work.
# unmet:      it works, but not as an option such as --arch asks, so the run fails.
# unsound:    its result would not load or run here. That is cured only if the build needed a rescue anyway.
# shortfall:  it looked for CUDA and went without. That is also cured if the user's options ask for CUDA.
# guess:      it may explain a failure that nothing else does.
Severity = Literal["fatal", "unmet", "unsound", "shortfall", "guess"]


@dataclass(frozen=True)
class Circumstances:
    """What a failed attempt shows as a whole, beside each fault's own line.

    include_folders:      those that the log names, if it shows the headers of two toolkits.
    relative_includes:    the relative folders on the include path of a PyTorch extension.
    pytorch_compilers:    the oldest and the newest major version of g++ that PyTorch accepts.
    unknown_gpu:          PyTorch does not know the GPU's architecture.
    accepted_cuda:        the oldest and the newest release that pass the project's own test of the version.
    has_older_gpus:       the result lacks a GPU, and has code for an older one.
    lost_a_download:      the result loads a library through a folder of ours, and that has been pruned.
    supplied:             the cures whose headers it had, and their parts.
    msbuild_cuda:         the version of CUDA whose files MSBuild looked for.
    importing_project:    the project file that failed to import those.
    """

    uses_torch: bool = False
    uses_msbuild: bool = False
    compiles_cuda: bool = False
    is_parallel: bool = False
    failed_to_link: bool = False
    mixes_headers: bool = False
    include_folders: tuple[str, ...] = ()
    relative_includes: tuple[str, ...] = ()
    pytorch_compilers: tuple[int, int] | None = None
    unknown_gpu: bool = False
    accepted_cuda: tuple[Version, Version] | None = None
    has_older_gpus: bool = False
    lost_a_download: bool = False
    supplied: frozenset[str] = frozenset()
    msbuild_cuda: str = ""
    importing_project: str = ""


@dataclass(frozen=True)
class Problem:
    """One fault of an attempt, and the check that found it.

    message:  for the user, where no diagnosis of the log tells of it.
    needs:    what mends it, where the check knows that without a cure.
    outdated: built files that must be made again for it to go.
    finding:  what the look at a built file found.
    """

    fault: str
    check: Literal["log", "calls", "files", "project"] = "log"
    facts: Facts = field(default_factory=Facts)
    circumstances: Circumstances = field(default_factory=Circumstances)
    severity: Severity = "fatal"
    witness: Witness | None = None
    message: str = ""
    needs: tuple[Need, ...] = ()
    outdated: tuple[str, ...] = ()
    finding: FileFinding | None = None

    @property
    def key(self) -> str:
        """Identifies the problem from one attempt to the next."""
        facts = self.facts
        named = (facts.header, facts.library, facts.symbol, facts.module, facts.architecture, facts.standard)
        return (WITHOUT if self.severity == "shortfall" else "") + " ".join(
            map(str, filter(None, (self.fault, *named)))
        )
