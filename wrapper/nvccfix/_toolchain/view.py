"""Assembles a toolkit and the parts that fill its gaps into one folder of the classic shape: a view.

Programs and build folders point at a view, so it never moves. Assembling it again brings it up to date in place.
"""

import os
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from nvccfix._base.components import COMPONENTS, by_library
from nvccfix._base.files import digest, write_atomically
from nvccfix._base.programs import list_folder, numbers_in
from nvccfix._base.releases import dotted
from nvccfix._command.quoting import quote_shell
from nvccfix._toolchain.fetch.location import is_shared, store_root
from nvccfix._toolchain.layout import NVIDIA_TOOLS, is_shared_root
from nvccfix._toolchain.linker import write_linker
from nvccfix._toolchain.links import copy, in_views, link, replace_link, sweep
from nvccfix._toolchain.places import TARGETS, wheel_places
from nvccfix._toolchain.python import import_folders
from nvccfix._toolchain.sonames import wheel_folder
from nvccfix._toolchain.stubs import STUBS, make_stub
from nvccfix._toolchain.supplies import Supply, Survey

# nvblas would take over the calls of a program's BLAS.
_NEEDED_LIBRARIES = {"cublas": ("cublas", "cublasLt"), "cusparse": ("cusparse",), "nvjitlink": ("nvJitLink",)}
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
    """An assembled toolkit: one folder of links to a toolkit and to the parts that fill its gaps.

    `nvcc` is empty for a toolkit that cannot be moved, such as Debian's.

    `homes` has the folder from which programs load each shared library. `uses` lists the view and its downloads.
    """

    root: Path
    nvcc: str
    homes: dict[str, str]
    uses: list[str] = field(default_factory=list)

    @property
    def libraries(self) -> list[str]:
        return [str(self.root / "lib64"), str(self.root / "lib64/stubs")]

    @property
    def fallback(self) -> str:
        """Names a second folder with the headers, for the compiler's search path.

        CMake drops a `-I` for any folder that it finds there.
        """
        return str(self.root / "fallback")

    @property
    def linker(self) -> str:
        return str(self.root / "linker")

    @property
    def runtime(self) -> str:
        """Gives lib64 by another name, since CMake takes the run paths that it knows out of what it installs."""
        return str(self.root / "runtime")

    @property
    def alias(self) -> str:
        """Gives a name with no blank, which a Makefile can paste into a command. See `make_alias`."""
        if quote_shell(str(self.root)) == str(self.root):
            return str(self.root)
        return os.path.join(tempfile.gettempdir(), f"nvccfix-{digest(str(self.root), os.path.expanduser('~'))}")

    def make_alias(self) -> None:
        """Makes the link that `alias` names. Raises OSError if another user took the name."""
        if self.alias != str(self.root):
            replace_link(str(self.root), Path(self.alias))


def is_classic(survey: Survey) -> bool:
    """Tells whether every build tool can use the toolkit where it lies."""
    root = Path(survey.toolkit.root or "")
    if not (root / "nvvm").is_dir():
        return True  # a distribution's own layout, or a stranger's program: neither can be improved on
    if survey.contents.place.is_ours:
        return False  # the loader knows nothing of its folder, so programs need the view's run paths
    return all((root / name).exists() for name in ("include/cuda_runtime.h", "lib64/libcudart.so"))


def assemble(survey: Survey, python: str) -> View:
    """Makes the view of a survey, or brings it up to date. Raises OSError."""
    paths = [path for part in survey.parts for path in (*part.headers.values(), *part.libraries.values())]
    rests_on = sorted({os.path.dirname(path) for path in [survey.toolkit.binary, *paths]})
    name = f"cuda-{dotted(survey.version or (0,))}-{_identity(survey, python, rests_on)[:8]}"
    return in_views(name, {"nvcc": survey.toolkit.binary, "rests_on": rests_on}, lambda root: _fill(survey, root))


def _identity(survey: Survey, python: str, rests_on: list[str]) -> str:
    """Tells a view from those that must not change along with it.

    In a shared store that is every view with other parts, since each user has other ones. Otherwise each set of
    downloads has its own, and so has each Python with NVIDIA's wheels, whose extensions must link those.
    """
    if is_shared():
        return digest(rests_on)
    sites = [site for site in import_folders(python) if wheel_places(site)]
    downloads = [] if survey.sees_all else [sorted(entry.folder for entry in survey.downloads)]
    return digest(survey.toolkit.binary, sites, *downloads)


def _fill(survey: Survey, root: Path) -> View:
    for folder in ("include", "fallback", "lib64/stubs", "link-only"):
        (root / folder).mkdir(parents=True, exist_ok=True)
    view = View(root, "", {}, [str(root), *(entry.folder for entry in survey.downloads)])
    _add_headers(survey, view)
    libraries = _add_libraries(survey, view)
    _add_stubs(survey, view)
    _add_compiler(survey, view)
    _add_linker(survey, view, libraries)
    return view


def _add_headers(survey: Survey, view: View) -> None:
    include = view.root / "include"
    borrowed = {name: path for part in survey.elsewhere.values() for name, path in part.headers.items()}
    for name, path in (borrowed | survey.contents.headers).items():
        # gcc follows a system header's link, and would then take its neighbours for the toolkit's own headers.
        is_linked = name in survey.contents.headers or os.path.isdir(path)
        (link if is_linked else copy)(path, include / name)
    sweep(include, {*borrowed, *survey.contents.headers})
    entries = {name: f"../include/cccl/{name}" for name in list_folder(str(include / "cccl"))}
    entries |= {name: f"../include/{name}" for name in list_folder(str(include)) if not name.endswith(".tmp")}
    for name, target in entries.items():
        link(target, Path(view.fallback, name))
    sweep(Path(view.fallback), set(entries))


def _add_libraries(survey: Survey, view: View) -> dict[str, tuple[str, Supply]]:
    """Gives the path and the part of each name in lib64."""
    lib64 = view.root / "lib64"
    found: dict[str, tuple[str, Supply]] = {}
    for part in survey.parts:
        for name, path in part.libraries.items():
            found.setdefault(name, (path, part))
    for name in sorted(found, key=numbers_in, reverse=True):  # the wheels have no name for `-l` to find
        stem, versioned, _ = name.partition(".so.")
        if versioned and "." not in stem:
            found.setdefault(f"{stem}.so", found[name])
    for name, (path, _) in found.items():
        link(path, lib64 / name)
    for name in list_folder(str(lib64)):  # a library that a program was linked with stays for as long as it exists
        if not (lib64 / name).exists():
            (lib64 / name).unlink(missing_ok=True)
    link("lib64", view.root / "lib")
    link("lib64", Path(view.runtime))
    return found


def _add_stubs(survey: Survey, view: View) -> None:
    """Makes the stubs of the driver's libraries that a view lacks.

    CMake puts `stubs` on a program's run path, so the name that the loader looks for lies in another folder.
    """
    for name, stub in STUBS.items():
        path = view.root / "lib64/stubs" / name
        if not path.exists():
            make_stub(name, filter(None, map(survey.header, stub.headers)), str(path))
        if path.exists():
            link(f"../lib64/stubs/{name}", view.root / "link-only" / f"{name}.1")


def _add_compiler(survey: Survey, view: View) -> None:
    root = survey.toolkit.root
    if not root or not Path(root, "nvvm").is_dir():
        return
    (view.root / "bin").mkdir(exist_ok=True)
    for name in list_folder(os.path.join(root, "bin")):
        if name in NVIDIA_TOOLS or (name not in ("nvcc", "nvcc.profile") and not is_shared_root(root)):
            link(os.path.join(root, "bin", name), view.root / "bin" / name)
    for name in _TOP_LEVEL:
        if Path(root, name).exists():
            link(os.path.join(root, name), view.root / name)
    for target in TARGETS:  # Meson looks nowhere else
        (view.root / "targets" / target).mkdir(parents=True, exist_ok=True)
        link("../../include", view.root / "targets" / target / "include")
        link("../../lib64", view.root / "targets" / target / "lib")
    profile = _PROFILE + (_PROFILE_FOR_CCCL if (view.root / "include/cccl").is_dir() else "")
    write_atomically(str(view.root / "bin/nvcc.profile"), profile.encode())
    link(survey.toolkit.binary, view.root / "bin/nvcc")
    view.nvcc = str(view.root / "bin/nvcc")


def _add_linker(survey: Survey, view: View, libraries: dict[str, tuple[str, Supply]]) -> None:
    """Decides from where programs load each library.

    Fetched libraries need each other but lie apart, so programs reach them through the view. If that is private and the
    store is not, they name the store's own folders instead, and load the needed libraries themselves.
    """
    is_private = view.root.parent.parent != Path(store_root())
    companions, wheels = {}, {}
    for file, (path, part) in libraries.items():
        if file.startswith("lib") and file.endswith(".so"):
            name, component = file[3:-3], by_library(file)
            is_mixed = os.path.dirname(path) in part.place.shared  # conda's lib would bring its libstdc++ along
            is_direct = is_private if part.place.is_ours else not is_mixed
            view.homes[name] = os.path.dirname(path) if is_direct else view.runtime
            if component and survey.version and (part.place.is_ours or is_mixed):
                wheels[name] = wheel_folder(component, survey.version[0])
            if component and is_private and part.place.is_ours:
                needed = (f"lib{each}.so" for need in _needs(component.name) for each in _NEEDED_LIBRARIES[need])
                companions[name] = [libraries[each][0] for each in needed if each in libraries]
    write_linker(
        view.linker,
        searched=view.libraries,
        link_only=[str(view.root / "lib64"), str(view.root / "link-only")],
        homes=view.homes,
        aliases={view.alias: str(view.root)} if view.alias != str(view.root) else {},
        companions=companions,
        wheels=wheels,
        unnamed=str(view.root) if is_private else "",
    )


def _needs(component: str) -> list[str]:
    direct = COMPONENTS[component].needs
    return list(dict.fromkeys([*direct, *(further for need in direct for further in _needs(need))]))
