"""The command that mends a finding, for this Python, installer and shell."""

import os
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from nvccfix._base.components import CudaComponent
from nvccfix._base.messages import BUILD_COMMAND
from nvccfix._base.programs import WINDOWS, list_folder, which
from nvccfix._base.releases import dotted
from nvccfix._checks.destination import Destination
from nvccfix._checks.library_names import majors_with_original
from nvccfix._checks.loader.hosts import Hosts
from nvccfix._checks.records import Source
from nvccfix._checks.subject import Subject
from nvccfix._command.quoting import quote_shell
from nvccfix._command.windows_line import quote_for_cmd
from nvccfix._toolchain import conda
from nvccfix._toolchain.torch_builds import TORCHS_OWN, fitting_build, index_of

if TYPE_CHECKING:
    from nvccfix._checks.packages import PythonPackage

_CUDA_IN_NAME = re.compile(r"(?<=[-_]cu)\d\d$|(?<=[-_]cuda)\d\d(?=x$|[-_])")


def typed(*words: str) -> str:
    """Spells a command as this system's shell takes it."""
    return " ".join(map(quote_for_cmd if WINDOWS else quote_shell, words))


def pip_install(python: str | None, *words: str, installer: str = "pip") -> str:
    python = "python" if python in (None, which("python")) else str(python)
    start = ("uv", "pip", "install", "--python", python) if installer == "uv" else (python, "-m", "pip", "install")
    return typed(*start, *words)


def install_fitting_torch(destination: Destination, installed: str, installer: str = "pip") -> str:
    """Names the build of PyTorch for the destination's GPUs and driver."""
    if found := fitting_build(destination.gpus, destination.driver_cuda, installed):
        build, requirement = found
        words = ("--force-reinstall", requirement, "--index-url", build.address)
        command = pip_install(destination.python, *words, installer=installer)
        return f"Install PyTorch's build for CUDA {dotted(build.cuda)}: `{command}`."
    if fitting_build(destination.gpus, None, installed):
        return "Update the driver: no build of PyTorch serves this GPU with it."
    return "Look for a build for this GPU at https://pytorch.org/get-started/, since nvccfix knows of none."


def update_driver_or(advice: str) -> str:
    return (
        advice if advice.startswith("Update the driver") else f"Update the driver, or {advice[0].lower()}{advice[1:]}"
    )


def reinstall(package: "PythonPackage | None", python: str | None) -> str:
    """Advises installing a package with a damaged file again."""
    if not package or package.wheel:
        return "Install or build it again."
    if package.installer == "conda":
        return f"Install it again: `{typed('conda', 'install', '--force-reinstall', package.name)}`."
    words = ["--no-cache-dir", "--force-reinstall", "--no-deps"]
    if origin := package.origin:
        words += ["--no-build-isolation"] if "torch" in package.requirements else []
        words += ["--editable", origin.target] if origin.is_editable else [origin.target]
    else:
        words += [f"{package.name}=={package.version}", *_index(package.version)]
    return f"Install it again: `{pip_install(python, *words, installer=package.installer)}`."


class Remedies:
    def __init__(self, destination: Destination, hosts: Hosts) -> None:
        self._destination = destination
        self._hosts = hosts

    def rebuild(self, subject: Subject, *options: str) -> str:
        """Advises building a file again under `nvccfix run`, with these `options`."""
        run, package = typed("nvccfix", "run", *options, "--"), subject.package
        if not package or (package.wheel and _was_built_here(package)):
            # Under --arch, run finds by itself what lacks the GPU.
            start = "Build it again" if "--arch" in options else "Build it again from clean"
            return f"{start}: `{run} {BUILD_COMMAND}`."
        if package.installer == "conda":
            return f"Let conda choose a build that fits: `{typed('conda', 'update', package.name)}`."
        words = ["--no-cache-dir", "--force-reinstall", "--no-deps"]
        words += ["--no-build-isolation"] if subject.uses_torch or "torch" in package.requirements else []
        origin, start = package.origin, "Build it again"
        if origin and not origin.target.endswith(".whl"):
            words += ["--editable", origin.target] if origin.is_editable else [origin.target]
            if origin.is_local and not os.path.exists(origin.target):
                start = f"Put its source back in {origin.target}, and build it again"
            elif origin.is_local and (stale := _left_by_setuptools(origin.target)):
                run = f"{typed(*(('rmdir', '/s', '/q') if WINDOWS else ('rm', '-r')), *stale)} && {run}"
        else:
            words += ["--no-binary", package.name, f"{package.name}=={package.version.partition('+')[0]}"]
            start = "Take a wheel that fits from its makers or, if the index has its source, build it here"
        return f"{start}: `{run} {self._pip(package, *words)}`."

    def fit_torch(self, subject: Subject) -> str:
        """Advises on an extension that was built for another PyTorch."""
        package, torch = subject.package, self._hosts.torch
        if package and package.name == "torch":
            return reinstall(package, self._destination.python)
        if not (package and torch and _is_ready_made(package) and (_pins_torch(package) or package.name in TORCHS_OWN)):
            return self.rebuild(subject)
        installed = self._installed_version("torch") or torch.version
        words = ["--upgrade", package.name, f"torch=={installed}", *_index(installed)]
        return f"Install its release for this PyTorch, if there is one: `{self._pip(package, *words)}`."

    def cuda_torch(self) -> str:
        torch = self._hosts.torch
        return install_fitting_torch(self._destination, torch.version if torch else "", self._installer("torch"))

    def install_torch(self, subject: Subject) -> str:
        pinned = subject.package.requirements.get("torch") if subject.package else None
        wanted = f"torch{pinned.specifier}" if pinned else "torch"
        command = self._pip(subject.package, wanted)
        return f"Install it, `{command}`, or name the Python that has it with `nvccfix inspect --python PATH`."

    def serve_gpu(self, subject: Subject, gpu: str, is_newer: bool) -> str:
        """Advises on a file that has no code for a GPU. `is_newer` if the GPU came after all of the file's code."""
        package = subject.package
        if package and package.name == "torch":
            return self.cuda_torch()
        if package and _is_ready_made(package):
            if advice := self._torchs_own(package):
                return advice
            if is_newer:
                return f"Install a later release, if there is one: `{self._pip(package, '--upgrade', package.name)}`."
        return self.rebuild(subject, "--arch", ",".join(self._destination.gpus) or gpu)

    def fit_driver(self, subject: Subject, driver: tuple[int, int]) -> str:
        """Advises on a file whose CUDA is of a later major release than the driver's."""
        package = subject.package
        if package and package.name == "torch":
            return update_driver_or(self.cuda_torch())
        if package and _is_ready_made(package) and _CUDA_IN_NAME.search(package.name):
            other = _CUDA_IN_NAME.sub(str(driver[0]), package.name)
            remove = self._pip(package, package.name).replace(" pip install ", " pip uninstall ", 1)
            remove += "" if package.installer == "uv" else " -y"
            return (
                f"Update the driver, or take its build for CUDA {driver[0]}: `{remove} && {self._pip(package, other)}`."
            )
        advice = self._torchs_own(package) if package and _is_ready_made(package) else ""
        return update_driver_or(advice or self.rebuild(subject, "--fetch", "--cuda", str(driver[0])))

    def reach(self, subject: Subject, copy: str, instead_of: Source | None = None, in_python: bool = False) -> str:
        """Advises how to make the loader take `copy`. `instead_of` is how it comes by another one now."""
        folder = os.path.dirname(copy)
        if not WINDOWS:
            # LD_LIBRARY_PATH loses to RPATH, and to a library that is opened by its path.
            is_forced = instead_of in ("RPATH", "opened", "LD_PRELOAD")
            name, value = ("LD_PRELOAD", copy) if is_forced else ("LD_LIBRARY_PATH", folder)
            return f"Have the loader take it: `export {name}={typed(value)}${{{name}:+:${name}}}`."
        if in_python and not instead_of:
            return f"Python ignores PATH for DLLs, so call `os.add_dll_directory({folder!r})` before the import."
        if instead_of in (None, "PATH"):
            return f'Have the loader take it: `set "PATH={folder};%PATH%"`.'
        return f"Put it beside the file: `{typed('copy', copy, os.path.dirname(subject.path))}`."

    def install_component(
        self, subject: Subject, component: CudaComponent, library: str, in_python: bool, upgrade: bool = False
    ) -> str:
        """Advises how to get one of CUDA's libraries, of which this machine has no copy that would do."""
        if subject.kind == "program" or not in_python:
            command = typed(_as_command(subject.shown)) if subject.kind == "program" else "COMMAND"
            return f"Let nvccfix download it: `nvccfix run --fetch -- {command}`."
        package, torch = subject.package, self._hosts.torch
        major = self.major_for(subject, library)
        if subject.uses_torch and torch and torch.cuda and torch.cuda[0] != major:
            if package and package.name in TORCHS_OWN and _is_ready_made(package) and not _pins_torch(package):
                words = (
                    "--force-reinstall",
                    "--no-deps",
                    package.name,
                    "--index-url",
                    index_of("cu{}{}".format(*torch.cuda)),
                )
                return f"Install its build for this PyTorch's CUDA: `{self._pip(package, *words)}`."
            return self.fit_torch(subject)
        if not (wheel := component.wheel(major)):
            return f"Install the release of {component.title} that has {library}, from NVIDIA."
        if not component.in_toolkit and (number := re.search(r"(?:\.so\.|64_)(\d+)", library)):
            wheel += f"=={number[1]}.*" if component.name in ("cudnn", "nccl", "cutensor") else ""
        elif major >= 13:
            wheel = f"cuda-toolkit[{component.name}]=={major}.*"
        install = self._pip(package, *(["--upgrade"] if upgrade else []), wheel)
        if package and package.opens_cuda_wheels:
            return f"Install it: `{install}`."
        if WINDOWS and package and package.opens_cuda:  # some refuse to start without CUDA_PATH
            return (
                f"Install {component.title} with NVIDIA's installer for CUDA {major}, where this package looks for it."
            )
        inner = f"cu{major}" if component.in_toolkit and major >= 13 else component.wheel_stem.removeprefix("nvidia-")
        folder = os.path.join(self._hosts.site, "nvidia", inner.replace("-", "_"), "bin" if WINDOWS else "lib")
        if WINDOWS:
            folder = os.path.join(folder, "x86_64") if inner == f"cu{major}" else folder
            return f"Install it, `{install}`, and call `os.add_dll_directory({folder!r})` before the import."
        path = f"export LD_LIBRARY_PATH={typed(folder)}${{LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}}"
        return f"Install it, and put it on the loader's path: `{install} && {path}`."

    def major_for(self, subject: Subject, library: str) -> int:
        """Finds the major release of CUDA whose `library` the subject wants; 0 if nothing tells."""
        torch, named = self._hosts.torch, _CUDA_IN_NAME.search(subject.package_name)
        likely = [*subject.cuda[:1], *([int(named[0])] if named else []), *((torch and torch.cuda) or ())[:1]]
        possible = majors_with_original(library)
        return next((major for major in likely if major in possible or not possible), max(possible, default=0))

    def update_runtime(self, subject: Subject, library: str) -> str:
        """Advises on a C or C++ runtime that is too old or missing. `library` is its path or name."""
        name = os.path.basename(library)
        if WINDOWS:
            return "Install the current Visual C++ Redistributable: `winget install Microsoft.VCRedist.2015+.x64`."
        prefix = os.path.dirname(os.path.dirname(os.path.realpath(library)))
        if os.path.isabs(library) and conda.is_environment(prefix):
            wanted = {"libstdc++": "libstdcxx-ng", "libgomp": "libgomp"}.get(name.partition(".")[0], "libgcc-ng")
            return f"Update conda's: `{typed('conda', 'update', '-p', prefix, '-c', 'conda-forge', wanted)}`."
        return self.rebuild(subject)

    def _torchs_own(self, package: "PythonPackage") -> str:
        found = fitting_build(self._destination.gpus, self._destination.driver_cuda, "")
        torch = self._hosts.torch
        if package.name not in TORCHS_OWN or not found or (torch and torch.cuda == found[0].cuda):
            return ""
        command = self._pip(package, "--force-reinstall", "torch", package.name, "--index-url", found[0].address)
        return f"Install it with PyTorch, both for CUDA {dotted(found[0].cuda)}: `{command}`."

    def _pip(self, package: "PythonPackage | None", *words: str) -> str:
        installer = package.installer if package and not package.wheel else self._installer("torch")
        return pip_install(self._destination.python, *words, installer=installer)

    def _installed(self, name: str) -> "PythonPackage | None":
        from nvccfix._checks.packages import installed_package

        return installed_package(name, self._hosts.import_folders)

    def _installer(self, name: str) -> str:
        return package.installer if (package := self._installed(name)) else "pip"

    def _installed_version(self, name: str) -> str:
        """Gives the version in a package's metadata. For PyPI's PyTorch it lacks the `+cu130` that it gives itself."""
        return package.version if (package := self._installed(name)) else ""


def _left_by_setuptools(project: str) -> list[str]:
    """Lists setuptools' build folders, whose content it would install once more since no source has changed."""
    build = os.path.join(project, "build")
    return [os.path.join(build, name) for name in list_folder(build) if re.match(r"(lib|temp)\.(linux|win)", name)]


def _index(version: str) -> Sequence[str]:
    """Gives pip's option for PyTorch's own index, which alone has a version such as `2.6.0+cu126`."""
    variant = re.search(r"\+(cu\d+|cpu)$", version)
    return ("--extra-index-url", index_of(variant[1])) if variant else ()


def _was_built_here(package: "PythonPackage") -> bool:
    """Tells whether a package was built from source, and not taken ready-made.

    No public index takes a wheel named for plain `linux`. Some makers rename theirs and leave the tags inside.
    """
    if package.wheel:
        return "-linux_" in os.path.basename(package.wheel) and not _index(package.version)
    return (
        any("-linux_" in tag for tag in package.tags) and not _index(package.version) and package.name not in TORCHS_OWN
    )


def _is_ready_made(package: "PythonPackage") -> bool:
    is_from_source = package.origin and not package.origin.target.endswith(".whl")
    return not is_from_source and not _was_built_here(package) and package.installer != "conda"


def _pins_torch(package: "PythonPackage") -> bool:
    wanted = package.requirements.get("torch")
    return bool(wanted and any(each.operator in ("==", "~=", "<", "<=") for each in wanted.specifier))


def _as_command(path: str) -> str:
    return path if os.path.dirname(path) else os.path.join(os.curdir, path)
