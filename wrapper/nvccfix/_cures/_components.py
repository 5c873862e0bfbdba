"""Answers a build that lacks a header or library of CUDA's. Its log cannot tell absent from only unseen."""

import re
from dataclasses import replace

from nvccfix._base import components
from nvccfix._base.components import COMPONENTS
from nvccfix._base.spans import span_of
from nvccfix._checks.problem import Problem
from nvccfix._cures.cure import Build, Needs
from nvccfix._faults.facts import Facts
from nvccfix._recipe.needs import Component

# Every extension that includes ATen/cuda/CUDAContext.h needs their headers.
OF_PYTORCH = ("cublas", "cusparse", "cusolver")


def needs_for(problem: Problem, build: Build, default: str = "") -> Needs:
    """Asks for the component that a build lacks, or for a toolkit that has it.

    `default` is the component that counts where the log names none.
    """
    facts, header = problem.facts, problem.facts.header.rpartition("include/")[2]
    component = _component_of(facts, header) or COMPONENTS.get(default)
    # An extension that only its link failed would be compiled all over again for a new path of nvcc.
    inside = build.traits.configures and not (build.traits.builds_packages and problem.circumstances.failed_to_link)
    inside = inside or problem.severity == "shortfall"  # it has looked by itself, and no search path helps that
    anything = Component(inside_toolkit=inside, for_msbuild=problem.circumstances.uses_msbuild)
    if not component:
        return [replace(anything, why=f"the build needs {header or facts.library or 'more of CUDA'}")]
    first, last = span_of(header) or (component.since, component.until)
    if (cuda := build.cuda) and not (first or cuda) <= cuda <= (last or cuda):
        return [build.toolkit(f"the build needs {header or component.title}", first, last)]
    library = _link_name(facts.library, component)
    need = replace(
        anything,
        name=component.name,
        headers=(header,) if header else (),
        libraries=(library,) if library else (),
        unlinked=_libraries_with(facts.symbol, component) if facts.symbol and not facts.library else (),
        why=f"the build needs {'static ' if library.endswith('_static') else ''}{component.title}",
    )
    together = OF_PYTORCH if component.name in OF_PYTORCH and build.torch else ()
    return [*(replace(anything, name=name) for name in together if name != need.name), need]


def _component_of(facts: Facts, header: str) -> components.CudaComponent | None:
    return (
        COMPONENTS.get(facts.component)
        or components.by_header(header)
        or components.by_library(facts.library)
        or components.by_symbol(facts.symbol)
    )


def _link_name(library: str, component: components.CudaComponent) -> str:
    """Gives `cublasLt` for `-lcublasLt`, `libcublasLt.so.12` or `CUDA::cublasLt`, and nothing for no one library."""
    name = re.sub(r"^(-l)?(lib)?|\.(so[.\d]*|a|lib)$", "", re.split(r"[\\/:]", library)[-1])
    return name if re.sub("_static(_nocallback)?$", "", name) in component.libraries else ""


def _libraries_with(symbol: str, component: components.CudaComponent) -> tuple[str, ...]:
    """Picks the libraries that define a symbol. nvblas and cufftw would take over a program's BLAS and FFTW."""
    if component.name == "npp":
        return tuple(sorted(component.libraries))
    named = [library for library in component.libraries[1:] if symbol.startswith(library)]
    return tuple(sorted(named or component.libraries[:1]))
