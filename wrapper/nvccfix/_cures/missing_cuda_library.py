"""Supplies a CUDA library that the toolkit lacks, such as cuBLAS, cuSPARSE, cuDNN or NCCL.

nvccfix takes it from the machine if it can: from NVIDIA's wheels in the build's Python, where PyTorch has usually
installed it, from a conda environment or from another toolkit, always of the same major release. It offers everything
that it finds at once, so that one more attempt is enough. Otherwise `--fetch` downloads the library that the build
asked for. The toolkit's own headers and the project's always come first. [Toolkits](toolkits.md) tells how the parts
are put together.

Some projects succeed without their CUDA code when they find no cuBLAS. `run` then says so, and `--fetch` supplies it.
Where `run` cannot tell, `--enable missing-cuda-library` supplies the libraries that `meson.build`, `CMakeLists.txt` or
`configure` names. In a CMake project, the variable that `find_library` fills may have any name.

**Holds back** where the build needs a file that neither has, such as, on Windows, the import library that NVIDIA's
wheels lack. It then says what to install.
"""

from nvccfix._checks.problem import Problem
from nvccfix._cures._components import OF_PYTORCH, needs_for
from nvccfix._cures._left_out import named_libraries
from nvccfix._cures.cure import Build, Cure, Needs
from nvccfix._recipe.needs import Component, Toolkit


def _alongside(build: Build) -> Needs:
    """Foresees the libraries that most PyTorch extensions would fail on next, and only after minutes."""
    from nvccfix._toolchain.supplies import survey

    torch, cuda, recipe = build.torch, build.cuda, build.recipe
    if not torch or not torch.cuda or not cuda or cuda[0] != torch.cuda[0]:
        return []
    if recipe.find(Toolkit) or recipe.find(Component):
        return []
    is_at_hand = not survey(build.nvcc, build.python).elsewhere.keys().isdisjoint(OF_PYTORCH)
    return (
        [Component(inside_toolkit=build.traits.configures, why="PyTorch's headers need CUDA's libraries")]
        if is_at_hand
        else []
    )


def _enabled(build: Build) -> Needs:
    """Supplies what the project's build file names, since one that goes on without a library shows no failure."""
    problem = Problem("missing-cuda-library")
    return [need for name in named_libraries(build) or [""] for need in needs_for(problem, build, name)]


CURE = Cure(needs_for, enabled=_enabled, alongside=_alongside)
