"""Turns a toolkit, and the parts on this machine that fill its gaps, into search paths for a build."""

import os
from pathlib import Path

from nvccfix._base.components import COMPONENTS
from nvccfix._base.programs import WINDOWS, numbers_in, which
from nvccfix._base.releases import Version
from nvccfix._checks.stale import TOOLKIT
from nvccfix._cures.cure import Build, Declined
from nvccfix._providers.conditions import Conditions, meeting
from nvccfix._providers.fetching import not_fetched
from nvccfix._providers.libraries import Libraries
from nvccfix._providers.release import choose_toolkit
from nvccfix._recipe.needs import NO_RELEASE, Component, Toolkit
from nvccfix._toolchain.fetch.location import store_root
from nvccfix._toolchain.fetch.store import fetched
from nvccfix._toolchain.fetch.wants import FetchError, fetch_toolkit
from nvccfix._toolchain.linker import FORGOTTEN_VARIABLE, PYTHON_PACKAGE_VARIABLE
from nvccfix._toolchain.supplies import Survey, real_toolkit
from nvccfix._toolchain.view import View, assemble, is_classic

# A toolkit that lacks one of these is not NVIDIA's whole install.
_MAIN_LIBRARIES = ("cudart", "cccl", "cublas", "cusparse", "cusolver", "curand", "cufft")
_MOST_TITLES = 5


def provide_toolkit(build: Build, conditions: Conditions) -> str:
    """Meets the recipe's toolkit and components, and gives the nvcc that the build then has."""
    wish, components = build.recipe.find(Toolkit), build.recipe.every(Component)
    needs = [need for need in build.recipe if isinstance(need, Toolkit | Component)]
    if not needs:
        return build.own_nvcc
    with meeting(wish or needs[-1]):
        nvcc = _chosen(wish or Toolkit(why=needs[-1].why), build) if wish or not build.own_nvcc else build.own_nvcc
    libraries = Libraries(nvcc, components, build)
    for component in components:
        with meeting(component):
            libraries.require(component)
    found = libraries.found
    conditions.uses += found.main_files()
    conditions.names_toolkit = bool(build.settings.cuda)
    replaced = {wish.instead_of, *_unaided(build)} if wish and wish.instead_of != NO_RELEASE else set()
    if found.version and replaced - {found.version}:
        conditions.marks.add(f"{TOOLKIT}{found.version[0]}_{found.version[1]}")
    if wish and not components and _serves_as_it_is(found, wish):
        way = f"building with {found.toolkit} from {found.contents.place.source}"
        is_whole = Path(found.toolkit.root or "", "nvvm").is_dir()
        conditions.nvcc = found.toolkit.binary if is_whole else found.toolkit.nvcc  # the result holds no path of ours
    else:
        way = _describe(found)
        with meeting(needs[-1]):
            _supply(found, components, build, conditions, switches=bool(wish) or not build.own_nvcc)
    if any(component.name == "driver" for component in components) and not WINDOWS:
        way += "; the linker gets a stub for the driver"
    conditions.report.ways[next((need for need in reversed(needs) if need.why), needs[-1]).topic] = way
    return conditions.nvcc or nvcc


def _unaided(build: Build) -> set[Version]:
    """Gives the releases that the build's earlier objects may be for. The need may be another machine's."""
    may_take_path = build.settings.cuda and not build.traits.keeps_paths  # whatever CUDA_HOME says
    nvccs = (build.own_nvcc, which("nvcc") if may_take_path else None)
    return {release for nvcc in nvccs if nvcc and (release := real_toolkit(nvcc).version())}


def _chosen(wish: Toolkit, build: Build) -> str:
    """Chooses the toolkit. Where that is a download, a pin says which."""
    nvcc = choose_toolkit(wish, build)
    entry = next((each for each in fetched() if each.program == nvcc), None)
    if not entry or nvcc == build.own_nvcc:
        return nvcc
    asked = numbers_in(build.settings.cuda)[:2] or (entry.cuda[:1] if wish.pytorch else ())
    for pin in build.pins:
        fits = wish.oldest <= pin.cuda <= wish.newest and pin.cuda[: len(asked)] == asked
        if (pin.name, pin.platform) == (entry.name, entry.platform) and fits:
            try:
                return fetch_toolkit(pin.cuda, build.settings.fetch, [pin]).program
            except FetchError as error:
                raise not_fetched(f"the recipe pins another toolkit than {entry.folder}", error, build) from None
    return nvcc


def _serves_as_it_is(found: Survey, wish: Toolkit) -> bool:
    """Tells whether the toolkit needs no view. One that the user names is not completed unasked."""
    is_partial = wish.origin != "user" and any(name in found.elsewhere for name in _MAIN_LIBRARIES)
    return not is_partial and (not found.contents.place.shared if WINDOWS else is_classic(found))


def _supply(found: Survey, components: list[Component], build: Build, conditions: Conditions, switches: bool) -> None:
    """Offers all that the machine has at once, since each further attempt may cost minutes."""
    unlinked = sorted({name for component in components for name in component.unlinked if found.library(name)})
    if unlinked:
        conditions.environment.variables[FORGOTTEN_VARIABLE] = " ".join(unlinked)
    if WINDOWS:
        _add_windows_paths(found, unlinked, build, conditions)
        conditions.nvcc = found.toolkit.binary if switches else ""
        return
    try:
        view = assemble(found, build.python)
        if view.nvcc and (switches or any(each.inside_toolkit for each in components) or not is_classic(found)):
            conditions.nvcc = _nvcc_in(view, build)
        elif switches:
            conditions.nvcc = found.toolkit.nvcc
    except OSError as error:
        raise Declined(f"nvccfix cannot assemble a toolkit: {error}") from None
    _add_view(view, build, conditions)
    conditions.report.loans = _dependencies(found, view, build, conditions)


def _describe(found: Survey) -> str:
    titles: dict[str, list[str]] = {}
    for name, part in found.elsewhere.items():
        titles.setdefault(part.place.source, []).append(COMPONENTS[name].title)
    for part in found.archives:
        titles.setdefault(part.place.source, []).append("static libraries")
    additions = [f"{_listed(list(dict.fromkeys(names)))} from {source}" for source, names in titles.items()]
    toolkit = f"{found.toolkit} from {found.contents.place.source}"
    return f"completing {toolkit} with {'; '.join(additions)}" if additions else f"showing the build all of {toolkit}"


def _listed(titles: list[str]) -> str:
    if len(titles) > _MOST_TITLES:
        titles = [*titles[: _MOST_TITLES - 1], f"{len(titles) - _MOST_TITLES + 1} more"]
    return " and ".join(filter(None, [", ".join(titles[:-1]), titles[-1]]))


def _add_view(view: View, build: Build, conditions: Conditions) -> None:
    """Puts each path after the project's own folders, so that a copy which it brings along still wins."""
    environment = conditions.environment
    environment.append("C_INCLUDE_PATH", view.fallback)
    environment.append("CPLUS_INCLUDE_PATH", view.fallback)
    environment.append("CMAKE_INCLUDE_PATH", str(view.root / "include"))
    environment.append("CMAKE_LIBRARY_PATH", *view.libraries)
    environment.prepend("COMPILER_PATH", view.linker)
    if build.folder and Path(build.folder, "meson.build").is_file():  # given `dirs`, find_library asks no linker
        environment.append("LIBRARY_PATH", *view.libraries)
    if build.traits.builds_packages:
        environment.variables[PYTHON_PACKAGE_VARIABLE] = "1"
    conditions.uses += view.uses


def _nvcc_in(view: View, build: Build) -> str:
    """Gives a path with no blank, except to CMake and Meson, which quote it and keep it."""
    if build.traits.keeps_paths:
        return view.nvcc
    view.make_alias()
    return os.path.join(view.alias, "bin", "nvcc")


def _dependencies(found: Survey, view: View, build: Build, conditions: Conditions) -> list[str]:
    """Says what a program will load from elsewhere. A PyTorch extension gets CUDA's libraries from PyTorch."""
    # The linker keeps a view out of programs if it had to be made outside a read-only store.
    is_named = conditions.nvcc == view.nvcc and build.traits.keeps_paths and view.root.is_relative_to(store_root())
    lending = [*found.elsewhere.values(), *([found.contents] if found.contents.place.is_ours else [])]
    borrowed = {os.path.dirname(path) for part in lending for path in part.libraries.values()}
    homes = conditions.report.lenders = sorted(borrowed.intersection(view.homes.values()))
    if is_named or view.runtime in view.homes.values():
        return [f"a program that links CUDA's shared libraries loads them through {view.root}, so keep that folder"]
    if homes and not build.traits.builds_packages:
        common = os.path.commonpath(homes)
        places = common if len(Path(common).parts) > 2 else _listed(homes)
        return [f"a program that links an added library loads it from {places}, so keep it there"]
    return []


def _add_windows_paths(found: Survey, unlinked: list[str], build: Build, conditions: Conditions) -> None:
    """Puts the folders themselves on the paths, the toolkit's own first, since links need a privilege there."""
    includes = _folders([path for part in found.parts for path in part.headers.values()])
    includes += [path for folder in includes if os.path.isdir(path := os.path.join(folder, "cccl"))]
    libraries = _folders([path for part in found.parts for path in part.libraries.values()])
    roots = _folders(includes)
    programs = [os.path.join(root, *name) for root in roots for name in (["bin"], ["bin", "x64"], ["bin", "x86_64"])]
    programs = [folder for folder in programs if any(Path(folder).glob("*.dll"))]
    environment = conditions.environment
    for name, folders in {
        "INCLUDE": includes,
        "LIB": libraries,
        "CMAKE_LIBRARY_PATH": libraries,
        "PATH": programs,
    }.items():
        environment.append(name, *folders)
    environment.add_flags("_LINK_", " ".join(f"{name}.lib" for name in unlinked))
    if any(component.for_msbuild for component in build.recipe.every(Component)):
        environment.add_flags("_CL_", " ".join(f'/I"{folder}"' for folder in includes))
        environment.add_flags("_LINK_", " ".join(f'/LIBPATH:"{folder}"' for folder in libraries))
    on_path = build.environment.get("PATH", "").split(os.pathsep)
    if unknown := [folder for folder in programs if folder not in on_path]:
        conditions.report.notes.append(
            f"a program that uses CUDA's DLLs needs these on PATH: {os.pathsep.join(unknown)}"
        )


def _folders(paths: list[str]) -> list[str]:
    return list(dict.fromkeys(map(os.path.dirname, paths)))
