"""Assembles a toolkit and the parts that fill its gaps into one folder of the classic shape: a view.

Programs and build folders point at a view, so it never moves. Assembling it again brings it up to date in place.
"""

import json
import os
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from nvccfix._base.files import data_folder, digest, write_atomically
from nvccfix._base.programs import list_folder, numbers_in
from nvccfix._base.releases import dotted
from nvccfix._command.quoting import quote_shell
from nvccfix._toolchain.layout import NVIDIA_TOOLS, is_shared_root
from nvccfix._toolchain.linker import write_linker
from nvccfix._toolchain.places import TARGETS, wheel_places
from nvccfix._toolchain.python import import_folders
from nvccfix._toolchain.stubs import STUBS, make_stub
from nvccfix._toolchain.supplies import Part, Survey

FORMAT = 1

_TOP_LEVEL = ("nvvm", "extras", "samples", "version.json", "version.txt")

# nvcc does not resolve the link that it was started through, so it reads the profile beside that link.
_PROFILE = """\
TOP = $(_HERE_)/..
CICC_PATH = $(TOP)/nvvm/bin
NVVMIR_LIBRARY_DIR = $(TOP)/nvvm/libdevice
PATH += $(CICC_PATH):$(_HERE_):
INCLUDES += "-I$(TOP)/include" $(_SPACE_)
LIBRARIES =+ $(_SPACE_) "-L$(TOP)/lib64/stubs" "-L$(TOP)/lib64"
"""
_PROFILE_FOR_CCCL = 'SYSTEM_INCLUDES += "-isystem" "$(TOP)/include/cccl" $(_SPACE_)\n'


@dataclass
class View:
    """`nvcc` is empty for a toolkit that cannot be moved, such as Debian's.

    `homes` has the folder from which programs load each shared library.
    """

    root: Path
    nvcc: str
    homes: dict[str, str]

    @property
    def libraries(self) -> list[str]:
        return [str(self.root / "lib64"), str(self.root / "lib64/stubs")]

    @property
    def fallback(self) -> str:
        """The headers again, for the compiler's search path. CMake drops a `-I` for any folder that it finds there."""
        return str(self.root / "fallback")

    @property
    def linker(self) -> str:
        return str(self.root / "linker")

    @property
    def runtime(self) -> str:
        """lib64 by another name, since CMake takes the run paths that it knows out of what it installs."""
        return str(self.root / "runtime")

    @property
    def alias(self) -> str:
        """A name with no blank, which a Makefile can paste into a command. See `make_alias`."""
        if quote_shell(str(self.root)) == str(self.root):
            return str(self.root)
        return os.path.join(tempfile.gettempdir(), f"nvccfix-{digest(str(self.root))}")

    def make_alias(self) -> None:
        """Raises OSError if another user took the name."""
        if self.alias != str(self.root):
            os.replace(_new_link(str(self.root), Path(self.alias)), self.alias)


def is_classic(survey: Survey) -> bool:
    """Whether every build tool can use the toolkit where it lies."""
    root = Path(survey.toolkit.root or "")
    if not (root / "nvvm").is_dir():
        return True  # a distribution's own layout, or a stranger's program: neither can be improved on
    if survey.contents.place.is_ours:
        return False  # the loader knows nothing of its folder, so programs need the view's run paths
    return all((root / name).exists() for name in ("include/cuda_runtime.h", "lib64/libcudart.so"))


def assemble(survey: Survey, python: str) -> View:
    """Each Python that has NVIDIA's wheels gets its own view, since its extensions must link those."""
    sites = [site for site in import_folders(python) if wheel_places(site)]
    name = f"cuda-{dotted(survey.version or (0,))}-{digest(survey.toolkit.binary, sites)[:8]}"
    root = Path(data_folder(), "views", name)
    for folder in ("include", "fallback", "lib64/stubs", "link-only"):
        (root / folder).mkdir(parents=True, exist_ok=True)
    paths = [path for part in survey.parts for path in (*part.headers.values(), *part.libraries.values())]
    rests_on = sorted({os.path.dirname(path) for path in [survey.toolkit.binary, *paths]})
    view = View(root, "", {})
    record = {"format": FORMAT, "nvcc": survey.toolkit.binary, "rests_on": rests_on}
    write_atomically(str(root / "view.json"), json.dumps(record, indent=1).encode())
    _add_headers(survey, view)
    _add_libraries(survey, view)
    _add_stubs(survey, view)
    _add_compiler(survey, view)
    write_linker(
        view.linker,
        searched=view.libraries,
        link_only=[str(root / "lib64"), str(root / "link-only")],
        homes=view.homes,
        aliases={view.alias: str(root)} if view.alias != str(root) else {},
    )
    return view


def _add_headers(survey: Survey, view: View) -> None:
    include = view.root / "include"
    borrowed = {name: path for part in survey.elsewhere.values() for name, path in part.headers.items()}
    for name, path in (borrowed | survey.contents.headers).items():
        # gcc follows a system header's link, and would then take its neighbours for the toolkit's own headers.
        is_linked = name in survey.contents.headers or os.path.isdir(path)
        (_link if is_linked else _copy)(path, include / name)
    _sweep(include, {*borrowed, *survey.contents.headers})
    entries = {name: f"../include/cccl/{name}" for name in list_folder(str(include / "cccl"))}
    entries |= {name: f"../include/{name}" for name in list_folder(str(include)) if not name.endswith(".tmp")}
    for name, target in entries.items():
        _link(target, Path(view.fallback, name))
    _sweep(Path(view.fallback), set(entries))


def _add_libraries(survey: Survey, view: View) -> None:
    lib64 = view.root / "lib64"
    found: dict[str, tuple[str, Part]] = {}
    for part in survey.parts:
        for name, path in part.libraries.items():
            found.setdefault(name, (path, part))
    for name in sorted(found, key=numbers_in, reverse=True):  # the wheels have no name for `-l` to find
        stem, versioned, _ = name.partition(".so.")
        if versioned and "." not in stem:
            found.setdefault(f"{stem}.so", found[name])
    for name, (path, part) in found.items():
        _link(path, lib64 / name)
        if name.startswith("lib") and name.endswith(".so"):
            # conda's lib would bring its libstdc++ along, and fetched libraries need each other but lie apart.
            is_apart = os.path.dirname(path) not in part.place.shared and not part.place.is_ours
            view.homes[name[3:-3]] = os.path.dirname(path) if is_apart else view.runtime
    for name in list_folder(str(lib64)):  # a library that a program was linked with stays for as long as it exists
        if not (lib64 / name).exists():
            (lib64 / name).unlink(missing_ok=True)
    _link("lib64", view.root / "lib")
    _link("lib64", Path(view.runtime))


def _add_stubs(survey: Survey, view: View) -> None:
    """CMake puts `stubs` on a program's run path, so the name that the loader looks for lies in another folder."""
    for name, stub in STUBS.items():
        path = view.root / "lib64/stubs" / name
        if not path.exists():
            make_stub(name, filter(None, map(survey.header, stub.headers)), str(path))
        if path.exists():
            _link(f"../lib64/stubs/{name}", view.root / "link-only" / f"{name}.1")


def _add_compiler(survey: Survey, view: View) -> None:
    root = survey.toolkit.root
    if not root or not Path(root, "nvvm").is_dir():
        return
    (view.root / "bin").mkdir(exist_ok=True)
    for name in list_folder(os.path.join(root, "bin")):
        if name in NVIDIA_TOOLS or (name not in ("nvcc", "nvcc.profile") and not is_shared_root(root)):
            _link(os.path.join(root, "bin", name), view.root / "bin" / name)
    for name in _TOP_LEVEL:
        if Path(root, name).exists():
            _link(os.path.join(root, name), view.root / name)
    for target in TARGETS:  # Meson looks nowhere else
        (view.root / "targets" / target).mkdir(parents=True, exist_ok=True)
        _link("../../include", view.root / "targets" / target / "include")
        _link("../../lib64", view.root / "targets" / target / "lib")
    profile = _PROFILE + (_PROFILE_FOR_CCCL if (view.root / "include/cccl").is_dir() else "")
    write_atomically(str(view.root / "bin/nvcc.profile"), profile.encode())
    _link(survey.toolkit.binary, view.root / "bin/nvcc")
    view.nvcc = str(view.root / "bin/nvcc")


def _temporary(path: Path) -> Path:
    return path.with_name(f".{os.urandom(6).hex()}.tmp")


def _new_link(target: str, beside: Path) -> Path:
    link = _temporary(beside)
    link.symlink_to(target)
    return link


def _link(target: str, link: Path) -> None:
    """Replaces in one step, since another build may be using the view."""
    if not link.is_symlink() or os.readlink(link) != target:
        os.replace(_new_link(target, link), link)


def _copy(source: str, copy: Path) -> None:
    if copy.is_symlink() or not copy.exists() or copy.stat().st_mtime_ns != os.stat(source).st_mtime_ns:
        os.replace(shutil.copy2(source, _temporary(copy)), copy)


def _sweep(folder: Path, kept: set[str]) -> None:
    for name in list_folder(str(folder)):
        if name not in kept and not name.endswith(".tmp"):
            (folder / name).unlink(missing_ok=True)
