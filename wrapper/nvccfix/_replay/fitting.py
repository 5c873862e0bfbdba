"""Tells which needs of a recipe this machine has too.

A need that is passed over by mistake costs one more attempt, while one that is met for nothing changes a build that
works. A kind with no test here is always met.
"""

import os
import re
import sys
from dataclasses import dataclass, replace
from functools import cached_property

from nvccfix._base.components import COMPONENTS
from nvccfix._base.programs import WINDOWS, numbers_in, program_name, which
from nvccfix._base.releases import Version, dotted
from nvccfix._base.spans import span_of
from nvccfix._cures._gpus import target_gpus
from nvccfix._cures.cure import Build
from nvccfix._cures.registry import load_cure
from nvccfix._recipe import needs
from nvccfix._recipe.machine import Machine
from nvccfix._recipe.needs import ANY_LATER_RELEASE, NO_RELEASE, Need, Toolkit
from nvccfix._recipe.recipe import Recipe
from nvccfix._recipe.witnesses import outdated
from nvccfix._replay.saved import Saved
from nvccfix._toolchain.gnu_search import major_version
from nvccfix._toolchain.gpus import local_driver, local_gpus
from nvccfix._toolchain.probe import probe
from nvccfix._toolchain.python import import_folders, installed_torch
from nvccfix._toolchain.supplies import survey

# The parts of removed-cuda-api's headers, by the major release that first lacked what they supply.
_GONE_SINCE = {
    **dict.fromkeys(("textures", "intrinsics", "waiting"), 12),
    **dict.fromkeys(("properties", "runtime", "driver", "libraries", "cub", "thrust"), 13),
}


@dataclass
class Fitted:
    """A recipe file's needs, sorted by whether this machine has them too.

    `recipe` is to be met. `passed_over` has the others with their reasons, of which no machine has the `fixed`.
    """

    recipe: Recipe
    passed_over: dict[Need, str]
    fixed: list[Need]


def fit(saved: Saved, build: Build, folder: str) -> Fitted:
    """Fits a recipe file to this machine.

    `build` is as it would run unaided. `folder` is what witnesses are relative to.
    """
    recipe = Recipe(tuple(_with_present_witnesses(need, folder) for need in saved.recipe))
    fixed = outdated(recipe.cured, folder)
    passed_over = {
        need: f"{need.witnesses[0].file} no longer has {need.witnesses[0].text}" for need in fixed if need.witnesses
    }
    here = _Here(build, saved.machine, recipe.without(fixed).find(Toolkit))
    passed_over |= {need: reason for need in recipe.without(passed_over) if (reason := here.lacks_cause_of(need))}
    rest = recipe.without(passed_over)
    if passed_over and not any(need.origin == "cure" for need in rest):
        passed_over |= dict.fromkeys(rest.cured, "it only came along with the others")
    wanted = [here.own_form_of(need) for need in recipe.without(passed_over)]
    return Fitted(Recipe((*here.lacking_toolkit(), *wanted)), passed_over, fixed)


def _with_present_witnesses(need: Need, folder: str) -> Need:
    """Drops a need's witnesses if a file of theirs is missing.

    That is no sign of a fix, since the build may yet generate or download the file.
    """
    is_there = folder and all(os.path.isfile(os.path.join(folder, each.file)) for each in need.witnesses)
    return need if is_there else replace(need, witnesses=())


def _has_all(release: tuple[int, ...], parts: tuple[str, ...]) -> bool:
    return all(release[0] < _GONE_SINCE.get(part, 0) for part in parts)


def memory_gib() -> int:
    """Gives this machine's memory in GiB, or 0 where it is not known."""
    if sys.platform == "win32":
        return 0
    return round(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30)


def pytorch_version(python: str) -> Version:
    major, minor, *_ = (*numbers_in(torch.version), 0, 0) if (torch := installed_torch(python)) else NO_RELEASE
    return major, minor


@dataclass
class _Here:
    """This machine, beside the one that the recipe comes from. `wish` is the recipe's toolkit."""

    build: Build
    there: Machine
    wish: Toolkit | None

    @cached_property
    def own(self) -> Version:
        return self.build.cuda or NO_RELEASE

    @cached_property
    def own_will_do(self) -> bool:
        wish = self.wish or Toolkit()
        torch = installed_torch(self.build.python) if wish.pytorch else None
        suits_pytorch = not torch or not torch.cuda or torch.cuda[0] == self.own[0]
        return self.own != NO_RELEASE and wish.oldest <= self.own <= wish.newest and suits_pytorch

    @cached_property
    def release(self) -> tuple[int, ...]:
        """Foresees the release that the build will have, without fetching it."""
        asked = numbers_in(self.build.settings.cuda)[:2]
        # With no need of a toolkit, it was another kind of need, or the project, that replaced the machine's own.
        is_replaced = not self.wish and self.there.cuda != self.there.own_cuda and self.own[0] > self.there.cuda[0] > 0
        return (
            self.own
            if self.own_will_do and not is_replaced and self.own[: len(asked)] == asked
            else asked or self.there.cuda
        )

    def lacking_toolkit(self) -> list[Need]:
        """Gives a machine with no toolkit the one that the other machine had by itself."""
        if self.wish or self.own != NO_RELEASE or self.build.settings.cuda or self.there.cuda == NO_RELEASE:
            return []
        major, why = self.there.cuda[0], "this machine has no nvcc"
        return [Toolkit((major, 0), (major, ANY_LATER_RELEASE[1]), self.there.cuda, cure="wrong-toolkit", why=why)]

    def own_form_of(self, need: Need) -> Need:
        """Has a toolkit replace this machine's own, unless it is the project that names another."""
        if isinstance(need, needs.OldBehaviour | needs.ServedGpus):
            return replace(need, instead_of=self.own)
        if not isinstance(need, Toolkit) or (
            self.own_will_do and need.instead_of not in (NO_RELEASE, self.there.own_cuda)
        ):
            return need
        return replace(need, instead_of=self.own)

    def lacks_cause_of(self, need: Need) -> str:
        """Says why this machine does not have a need; nothing if it does, or may."""
        match need:
            case Toolkit() if need.origin != "user" and self.own_will_do and self._was_for_its_release():
                return f"this machine's CUDA {dotted(self.own)} will do"
            case needs.Component():
                return self._of_component(need)
            case needs.Headers():
                return self._of_headers(need)
            case needs.OldBehaviour() if self.own_will_do and _has_all(self.own, (*need.parts, *need.real)):
                return f"this machine's CUDA {dotted(self.own)} has the real thing"
            case needs.Standard() if need.year and (older := self._older_cuda() or self._older_pytorch()):
                return f"{older} may not demand C++{need.year}"
            case needs.Architectures() | needs.PretendedGpu() if local_gpus():
                return "this machine has a GPU"
            case needs.ServedGpus() if not target_gpus(self.build):
                return "this machine has no GPU"
            case needs.Jobs() if 0 < 2 * self.there.memory_gib <= memory_gib():
                return f"this machine has {memory_gib()} GiB of memory, and the other had {self.there.memory_gib}"
            case needs.HostCompiler() | needs.OlderGcc() | needs.SystemLinker() if WINDOWS:
                return "this is Windows"
            case needs.OlderGcc():
                return self._own_gcc_among(1, need.newest)
            case needs.HostCompiler() if need.newest:
                return self._of_pytorchs_compiler(need)
            case needs.SystemLinker() if not self._uses_conda():
                return "this build uses no conda environment"
            case needs.MSBuildFiles() if not WINDOWS:
                return "this is not Windows"
            case needs.OldCMakePolicies() if (0,) < (cmake := self._cmake_version()) < (4,):
                return f"this machine's CMake is {dotted(cmake)}"
        return ""

    def _was_for_its_release(self) -> bool:
        """Tells a toolkit that the other machine lacked from one that the project does not find."""
        is_findable = self.there.own_cuda != NO_RELEASE or bool(which("nvcc"))
        return self.there.own_cuda != self.there.cuda and is_findable

    def _older_cuda(self) -> str:
        return f"CUDA {dotted(self.release)}" if self.release[0] < self.there.cuda[0] else ""

    def _older_pytorch(self) -> str:
        version = pytorch_version(self.build.python) if self.there.pytorch != NO_RELEASE else NO_RELEASE
        return f"PyTorch {dotted(version)}" if NO_RELEASE < version < self.there.pytorch else ""

    def _of_component(self, need: needs.Component) -> str:
        if need.cure == "driver-library":
            return "this machine has a GPU driver" if local_driver() else ""
        if need.cure == "cccl-include" and (older := self._older_cuda()):
            return f"{older} has Thrust and CUB among its other headers"
        names = [need.name] if need.name else self.there.lacking
        is_only_absent = need.cure == "missing-cuda-library" and names and set(names) <= set(self.there.lacking)
        if not is_only_absent or need.unlinked or self.release != self.own:
            return ""
        found = survey(self.build.nvcc, self.build.python, ())
        has_files = all(map(found.contents.header, need.headers)) and all(map(found.contents.library, need.libraries))
        titles = ", ".join(COMPONENTS[name].title for name in names)
        return f"this machine's toolkit has {titles}" if set(names) <= found.own and has_files else ""

    def _of_headers(self, need: needs.Headers) -> str:
        if need.name == "windows-macro" and not WINDOWS:
            return "this is not Windows"
        if need.name == "removed-cuda-api" and (older := self._older_cuda()):
            lasts = (span.last for each in need.witnesses if (span := span_of(each.text)) and span.last)
            has_parts = _has_all(self.release, need.parts)
            return f"{older} still has those names" if has_parts and all(self.release <= last for last in lasts) else ""
        if need.name == "removed-torch-api" and (older := self._older_pytorch()):
            foresees = load_cure(need.name).alongside
            build = replace(self.build, seen=replace(self.build.seen, uses_torch=True))
            return f"{older} still has those names" if foresees and not foresees(build) else ""
        return ""

    def _of_pytorchs_compiler(self, need: needs.HostCompiler) -> str:
        if self.there.cuda not in (NO_RELEASE, self.release):
            return f"PyTorch's range of g++ was for CUDA {dotted(self.there.cuda)}"
        return self._own_gcc_among(need.oldest, need.newest)

    def _own_gcc_among(self, oldest: int, newest: int) -> str:
        compiler = which(self.build.environment.get("CXX") or "c++")
        major = major_version(compiler) if compiler else 0
        return f"this machine's g++ {major} will do" if oldest <= major <= newest else ""

    def _uses_conda(self) -> bool:
        prefixes = (os.path.join(folder, "..", "..") for folder in import_folders(self.build.python))
        is_condas = any(os.path.isdir(os.path.join(prefix, "conda-meta")) for prefix in prefixes)
        return is_condas or "CONDA_PREFIX" in self.build.environment

    def _cmake_version(self) -> tuple[int, ...]:
        """Asks CMake for its version. Empty for a package's build or a script, which may bring a CMake of its own."""
        command, traits = self.build.command[0], self.build.traits
        program = which(command if program_name(command) == "cmake" else "cmake")
        reply = (
            probe([program, "--version"]) if program and not (traits.builds_packages or traits.may_run_python) else None
        )
        found = re.search(r"version (\d+\.\d+)", reply.output) if reply else None
        return numbers_in(found[1]) if found else ()
