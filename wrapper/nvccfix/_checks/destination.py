"""Where a built file is going to run."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field

from nvccfix._toolchain.gpus import Driver, local_gpus, remembered_driver


@dataclass(frozen=True)
class Destination:
    """The machine on which a built file is going to run.

    `python` imports the extensions. `gpus` are names such as `86` or `90a`, and may be those the user asked for.
    """

    python: str | None = None
    environment: Mapping[str, str] = field(default_factory=dict)
    gpus: tuple[str, ...] = ()
    gpus_are_asked: bool = False
    driver: Driver | None = None

    @classmethod
    def here(cls, python: str | None, arch: str = "", environment: Mapping[str, str] | None = None) -> "Destination":
        """Describes this machine. `arch` is `Settings.arch`, and takes the place of its GPUs."""
        names = arch.split(",") if arch else ["native"]
        gpus = (str(gpu) for name in names for gpu in (local_gpus() if name == "native" else [name]))
        variables = os.environ if environment is None else environment
        return cls(python, variables, tuple(dict.fromkeys(gpus)), bool(arch), remembered_driver())

    @property
    def driver_cuda(self) -> tuple[int, int] | None:
        """Gives the newest CUDA that the driver runs, if there is one that works."""
        return self.driver.cuda if self.driver else None
