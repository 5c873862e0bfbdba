"""Points the whole build at one toolkit that fits.

| The build | nvccfix takes |
|---|---|
| finds no nvcc, or only a link or wrapper with no toolkit around it | the first in the [search order](toolkits.md) |
| uses a PyTorch of another major CUDA release | one of PyTorch's release |
| mixes one toolkit's nvcc with another's headers | the one that the headers belong to |
| stops at its own test of CUDA's version | one that passes the test |
| has its own CUB beside the toolkit's Thrust | one with that very CUB; if none has it, nvccfix names the folder |
| runs under `--cuda VERSION` | that release, from the start |

If the machine has none that fits, `--fetch` downloads one. After a change of release everything is compiled again.

**Holds back** if `--nvcc` or `--cuda` names a toolkit that does not fit, and for a PyTorch built without CUDA.
"""

import os
import re
from dataclasses import replace

from nvccfix._base.releases import Version, dotted
from nvccfix._base.spans import releases_with_cub
from nvccfix._checks.problem import Problem
from nvccfix._cures._assembler import assembler_for
from nvccfix._cures._sources import own_header
from nvccfix._cures.cure import Build, Cure, Declined, Needs
from nvccfix._recipe.needs import ANY_LATER_RELEASE, Component, Toolkit
from nvccfix._toolchain.choice import ReleaseRange, best_toolkit
from nvccfix._toolchain.places import headers_version
from nvccfix._toolchain.supplies import real_toolkit, survey
from nvccfix._toolchain.view import is_classic

_CUB_VERSION = "cub/version.cuh"


def _beforehand(build: Build) -> Needs:
    if not build.settings.cuda or build.recipe.find(Toolkit):
        return []
    return [replace(build.toolkit(f"--cuda asks for {build.settings.cuda}"), origin="user")]


def _after(problem: Problem, build: Build) -> Needs:
    if assembler := assembler_for(problem, build):
        return assembler
    torch, cuda = build.torch, build.cuda
    if torch and not torch.cuda:
        raise Declined(
            f"PyTorch {torch.version} was built without CUDA, and no toolkit helps; install a CUDA build of it"
        )
    if accepted := problem.circumstances.accepted_cuda:
        return [build.toolkit("the project tests the version of CUDA", *accepted)]
    if torch and torch.cuda and (not cuda or cuda[0] != torch.cuda[0]):
        return [build.toolkit(_built_for(torch.cuda))]
    if (needed := problem.facts.needed_cuda) and (not cuda or cuda[0] != needed[0]):
        why = _built_for(needed) if problem.circumstances.uses_torch else "the build refuses its toolkit"
        return [replace(build.toolkit(why, (needed[0], 0), (needed[0], ANY_LATER_RELEASE[1])), near=needed)]
    if not cuda or problem.severity == "shortfall":
        return [build.toolkit("the build finds no nvcc")]
    if problem.circumstances.mixes_headers and (strays := _other_headers(problem, build, cuda)):
        return [_unmixing(*strays, cuda, build)]
    if problem.facts.header == _CUB_VERSION and (own := own_header(build, _CUB_VERSION)):
        return [_with_that_cub(*own, build)]
    return [build.toolkit("the build does not find all of one toolkit")]


def _alongside(build: Build) -> Needs:
    """Foresees that PyTorch would refuse this toolkit next, or look for it in the wrong folder."""
    is_open = build.declares_cuda_extension and not build.recipe.find(Toolkit) and not build.recipe.find(Component)
    torch = build.torch if is_open else None
    if not torch or not torch.cuda or not (cuda := build.cuda):
        return []
    if cuda[0] != torch.cuda[0]:
        return [replace(build.toolkit(_built_for(torch.cuda)), is_a_guess=True)]
    return [build.toolkit("PyTorch would not find the toolkit around this nvcc")] if _hides_its_toolkit(build) else []


def _hides_its_toolkit(build: Build) -> bool:
    """Tells whether PyTorch's CUDA_HOME lacks the toolkit. For a wrapper in /usr/local/bin, that is /usr/local."""
    root = build.environment.get("CUDA_HOME") or build.environment.get("CUDA_PATH")
    root = root or os.path.dirname(os.path.dirname(build.nvcc))
    has_headers = os.path.exists(os.path.join(root, "include", "cuda_runtime.h"))
    return not has_headers or not is_classic(survey(build.nvcc, build.python))


def _built_for(cuda: Version) -> str:
    return f"PyTorch was built for CUDA {dotted(cuda)}"


def _other_headers(problem: Problem, build: Build, cuda: Version) -> tuple[str, Version] | None:
    """Finds a folder of CUDA headers of another release than nvcc's, and that release."""
    own = os.path.dirname(real_toolkit(build.nvcc).header("cuda_runtime_api.h"))
    roots = filter(None, map(build.environment.get, ("CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX")))
    folders = [*problem.circumstances.include_folders, *(os.path.join(root, "include") for root in roots), own]
    for folder in filter(None, dict.fromkeys(folders)):
        if (release := headers_version(folder)) and release != cuda:
            return folder, release
    return None


def _with_that_cub(path: str, text: str, build: Build) -> Toolkit:
    """Asks for the toolkit that has the project's own version of CUB, since Thrust works only with its own."""
    found = re.search(r"define\s+CUB_VERSION\s+(\d{6})\b", text)
    number, folder = int(found[1]) if found else 0, os.path.dirname(path)
    version = f" {number // 100000}.{number // 100 % 1000}.{number % 100}" if number else ""
    why = f"the project has its own CUB{version} in {folder}"
    if releases := releases_with_cub(number):
        return build.toolkit(why, releases.first, releases.last)
    raise Declined(
        f"{why}, and no toolkit's Thrust works with that; rename {folder}, so that the toolkit's own CUB is used"
    )


def _unmixing(folder: str, release: Version, cuda: Version, build: Build) -> Toolkit:
    why = f"the build takes its headers from CUDA {dotted(release)}"
    is_from_variable = os.path.dirname(folder) in map(build.environment.get, ("CUDA_HOME", "CUDA_PATH"))
    if is_from_variable and not best_toolkit(ReleaseRange.named(release), build.python):
        return build.toolkit(f"{why}, and its nvcc from {dotted(cuda)}")
    return build.toolkit(why, release, release)


CURE = Cure(_after, beforehand=_beforehand, alongside=_alongside)
