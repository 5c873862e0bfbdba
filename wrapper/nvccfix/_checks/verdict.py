"""The verdict on one file, before it is weighed with those that it belongs with."""

from collections.abc import Sequence
from dataclasses import dataclass

from nvccfix._checks.records import BuiltFile, FileFinding
from nvccfix._checks.subject import Subject


@dataclass(frozen=True, eq=False)
class ExaminedFile:
    """One file with its findings. `fit` is about the GPUs and the driver's version."""

    subject: Subject
    file: BuiltFile
    loading: Sequence[FileFinding] = ()
    fit: Sequence[FileFinding] = ()
