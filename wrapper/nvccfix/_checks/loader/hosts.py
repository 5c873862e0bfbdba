"""The processes that a file may be loaded into: an empty one, Python, and Python after `import torch`."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from glob import escape, glob
from pathlib import Path

from nvccfix._base.programs import WINDOWS
from nvccfix._binaries.reader import DamagedBinary
from nvccfix._checks.destination import Destination
from nvccfix._checks.interpreter import Interpreter, describe_python
from nvccfix._checks.loader.library import Shelf
from nvccfix._checks.loader.process import Fallback, Load, Process
from nvccfix._checks.loader.search import LinuxSearch, WindowsSearch
from nvccfix._toolchain import conda
from nvccfix._toolchain.python import Torch, import_folders, installed_torch


class Hosts:
    """Makes the imagined processes that a file may be loaded into.

    `installed_in` is as for LinuxSearch, and may grow.
    """

    def __init__(self, destination: Destination, shelf: Shelf, installed_in: Mapping[str, str]) -> None:
        self.python_path = destination.python or ""
        self._environment = environment = destination.environment
        self._preloaded = [] if WINDOWS else environment.get("LD_PRELOAD", "").replace(":", " ").split()
        self._with_torch: dict[str, tuple[Process, Load | None]] = {}
        self.empty = Process(shelf, WindowsSearch(environment) if WINDOWS else LinuxSearch(environment, installed_in))

    def start(self, program: str, fallback: Fallback | None = None) -> Load:
        return self.empty.start(program, self._preloaded, fallback)

    @cached_property
    def interpreter(self) -> Interpreter | None:
        return describe_python(self.python_path) if self.python_path else None

    @cached_property
    def import_folders(self) -> list[str]:
        return import_folders(self.python_path)

    @cached_property
    def site(self) -> str:
        """Gives the folder where the Python's packages are installed."""
        sites = [each for each in self.import_folders if each.endswith("-packages")]
        own = (each for each in sites if self.interpreter and each.startswith(self.interpreter.prefix + os.sep))
        return next(own, sites[0] if sites else "")

    @cached_property
    def torch(self) -> Torch | None:
        return installed_torch(self.python_path)

    @cached_property
    def python(self) -> Process | None:
        """Gives the process of a Python that has just started. None if there is no Python, or it cannot be read."""
        if not (interpreter := self.interpreter):
            return None
        try:
            process = self.start(interpreter.program).process
        except (DamagedBinary, OSError):
            return None
        if not WINDOWS:
            return process
        is_conda = conda.is_environment(interpreter.base_prefix)
        added = (os.path.join(interpreter.base_prefix, "Library", "bin"),) if is_conda else ()
        return replace(process, search=WindowsSearch(self._environment, added))

    def with_torch(self, python: Process, folder: str) -> tuple[Process, Load | None]:
        """Imports the PyTorch in `folder`, and gives the process with the load that has failed, if one has."""
        if folder not in self._with_torch:
            process = self._dll_folders(python, folder) if WINDOWS else self._cuda_libraries(python, folder)
            load = None
            for module in _matches(folder, "_C.*pyd" if WINDOWS else "_C.*so")[:1]:
                load = _opened(process, module)
            self._with_torch[folder] = load.process if load else process, load if load and load.fails else None
        return self._with_torch[folder]

    def _dll_folders(self, process: Process, folder: str) -> Process:
        """Adds to the search the folders of DLLs that PyTorch adds for good."""
        assert self.interpreter and isinstance(process.search, WindowsSearch)
        prefixes = (self.interpreter.prefix, self.interpreter.base_prefix)
        added = [os.path.join(folder, "lib"), *(os.path.join(prefix, "Library", "bin") for prefix in prefixes)]
        added.append(os.path.join(self.interpreter.prefix, "bin"))
        if self.torch and self.torch.cuda and not _matches(added[0], "cudart64*.dll"):
            toolkit = self._environment.get("CUDA_PATH_V{}_{}".format(*self.torch.cuda))
            added += [os.path.join(toolkit, "bin")] if toolkit else []
        return replace(process, search=WindowsSearch(self._environment, (*(process.search.added or ()), *added)))

    def _cuda_libraries(self, python: Process, folder: str) -> Process:
        """Loads the CUDA libraries that `import torch` loads on Linux.

        PyTorch opens libtorch_global_deps.so, and NVIDIA's wheels by path: if that fails, or from 2.6 on anyway.
        """
        first = os.path.join(folder, "lib", "libtorch_global_deps.so")
        source = ""
        with suppress(OSError):
            source = Path(folder, "__init__.py").read_text("utf-8", "replace")
        load = _opened(python, first, shares=True)
        if load and not load.fails:
            return self._with_wheels(load.process, source) if "/proc/self/maps" in source else load.process
        process = self._with_wheels(python, source)
        load = _opened(process, first, shares=True)
        return load.process if load and not load.fails else process

    def _with_wheels(self, process: Process, source: str) -> Process:
        """Loads the libraries from NVIDIA's wheels that PyTorch opens by path.

        Each release of PyTorch lists other libraries, so the list is read from its source.
        """
        major = self.torch.cuda[0] if self.torch and self.torch.cuda else "*"
        for part, pattern in re.findall(r"""["'](\w+)["'][:,] ["'](lib[\w-]+\.so\.\*\[0-9])["']""", source):
            places = (f"nvidia/{part}/lib", f"nvidia/cu{major}/lib", f"{part}/lib")
            paths = (
                path for site in self.import_folders for at in places for path in _matches(site, f"{at}/{pattern}")
            )
            if (path := next(paths, None)) and (load := _opened(process, path)) and not load.fails:
                process = load.process
        return process


def _matches(folder: str, pattern: str) -> list[str]:
    return sorted(glob(os.path.join(escape(folder), pattern)))


def _opened(process: Process, path: str, *, shares: bool = False) -> Load | None:
    try:
        return process.open(path, shares=shares)
    except (DamagedBinary, OSError):
        return None
