"""What an attempt did."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from nvccfix._command.options import INPUT_ENDINGS, QUESTIONS, SHORT_NAMES
from nvccfix._recipe.needs import Need

_CHUNK = 1 << 20
_ENDINGS = {"-c": ".o", "-dc": ".o", "-ptx": ".ptx", "--ptx": ".ptx", "-cubin": ".cubin", "-fatbin": ".fatbin"}


@dataclass
class CompilerCall:
    """One call that passed through nvccfix. Those of the host compiler do so only while a cure reaches it.

    nvcc:      empty for the host compiler.
    original:  the whole command as the build gave it. `words` are the compiler's, as it finally got them.
    findings:  each is its rule, its message, whether it was repaired and whether it is announced.
    is_work:   false for a probe, and for a build tool's test of the compiler.
    spared:    the rules that were kept from a probe.
    is_real:   whether its failure is a failure of the build, even if the build carries on.
    status:    None if the call never ended.
    errors:    what a failed call printed, if the log may lack that.
    stale:     the inputs for which nvccfix refused this link.
    searched:  the search paths in the environment of a failed call.
    """

    nvcc: str
    original: list[str]
    words: list[str]
    folder: str
    findings: list[tuple[str, str, bool, bool]]
    is_work: bool
    spared: list[str]
    is_real: bool = False
    status: int | None = None
    errors: bytes = b""
    stale: list[str] = field(default_factory=list)
    searched: dict[str, str] = field(default_factory=dict)

    @property
    def files(self) -> tuple[str, ...]:
        """Identifies the call by what stays the same when a cure changes the command."""
        return self.folder, *(os.path.basename(word) for word in self.words if word.endswith(INPUT_ENDINGS))

    @property
    def output(self) -> str:
        """Gives the path of the file that it names with -o, or else of the one that it makes by default."""
        named = (following for word, following in pairwise(self.words) if word in ("-o", "--output-file"))
        endings = (_ENDINGS[word] for word in self.words if word in _ENDINGS)
        usual = next((os.path.splitext(self.files[-1])[0] + ending for ending in endings), "a.out")
        return os.path.normpath(os.path.join(self.folder, next(named, usual)))

    @property
    def repairs(self) -> list[str]:
        """Lists the rules that repaired it: of the host compiler's, only those that are announced."""
        return sorted({rule for rule, _, fixed, is_announced in self.findings if fixed and (self.nvcc or is_announced)})

    @property
    def builds(self) -> bool:
        """Tells work from a probe, a build tool's test of the compiler, and a question such as --version."""
        is_question = any(SHORT_NAMES.get(word) in QUESTIONS or "__cmake_determine" in word for word in self.words)
        return self.is_work and not is_question


@dataclass
class Observation:
    """The record of one attempt. On Linux, `status` is minus the signal that ended the command.

    `started` is the file system's time before it began, in nanoseconds. `lost_output` is why what the build printed
    did not all reach the user.
    """

    status: int
    log: Path
    calls: Sequence[CompilerCall] = ()
    is_interrupted: bool = False
    started: int = 0
    lost_output: str = ""
    # What earlier runs have made with CUDA, and what a failed attempt has left half made and this one has not made.
    earlier_results: Sequence[str] = ()
    unfinished: Sequence[str] = ()
    # Of a script, in which each build tool has had a loop of its own.
    needs_of_steps: Sequence[Need] = ()
    nvcc_of_steps: str = ""
    repeated_steps: int = 0
    has_failed_step: bool = False
    results: Sequence[str] = ()
    taken_back: Sequence[Need] = ()
    # The key of each shortfall that a step has met, with its message if it is still there.
    shortfalls_of_steps: Mapping[str, str] = field(default_factory=dict)

    @property
    def failed_calls(self) -> list[CompilerCall]:
        """Lists the calls that failed, less those whose files the build then compiled in another way."""
        latest = {call.files: call for call in self.calls if call.builds}
        return [call for call in latest.values() if call.status]

    @property
    def carried_on(self) -> bool:
        """Tells whether it ended with status 0 after its real CUDA code had failed to compile."""
        return not self.status and (self.has_failed_step or any(call.is_real for call in self.failed_calls))

    @property
    def outputs(self) -> list[str]:
        """Lists what the calls that succeeded have made, and what a script's steps have."""
        return [*(call.output for call in self.calls if call.builds and call.status == 0), *self.results]

    @property
    def stale(self) -> list[str]:
        return list(dict.fromkeys(path for call in self.calls for path in call.stale))

    def has_made(self, path: str) -> bool:
        return os.path.isfile(path) and os.stat(path).st_mtime_ns >= self.started

    def printed(self, *texts: bytes) -> bool:
        """Tells whether the log holds one of `texts`, which is much cheaper than a diagnosis."""
        with self.log.open("rb") as file:
            while chunk := file.read(_CHUNK) + file.readline(_CHUNK):
                if any(text in chunk for text in texts):
                    return True
        return False
