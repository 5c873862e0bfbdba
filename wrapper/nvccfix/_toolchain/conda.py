"""Finds conda environments, activated or not, without running conda."""

import os

from nvccfix._base.programs import WINDOWS, list_folder, numbers_in

_ROOTS_IN_HOME = ("miniforge3", "mambaforge", "miniconda3", "anaconda3", "micromamba", ".local/share/mamba", ".conda")
_SYSTEM_ROOTS = ("/opt/conda", "/opt/miniconda3", "/opt/anaconda3", "/opt/miniforge3")
_VERSION_PACKAGES = ("cuda-version", "cuda-cudart", "cudatoolkit")


def is_environment(folder: str) -> bool:
    return os.path.isdir(os.path.join(folder, "conda-meta"))


def environments_in_use(python: str) -> list[str]:
    """Lists the conda environment of the build's Python, and the activated one."""
    folder = os.path.dirname(python)
    folders = [folder, os.path.dirname(folder), os.environ.get("CONDA_PREFIX", "")]
    return _existing(folders)


def all_environments() -> list[str]:
    home = os.path.expanduser("~")
    roots = [
        os.environ.get("MAMBA_ROOT_PREFIX", ""),
        os.path.dirname(os.path.dirname(os.environ.get("CONDA_EXE", ""))),
        *(os.path.join(home, name) for name in _ROOTS_IN_HOME),
        *_SYSTEM_ROOTS,
    ]
    parents = [
        *os.environ.get("CONDA_ENVS_PATH", "").split(os.pathsep),
        *(os.path.join(root, "envs") for root in roots),
    ]
    named = [os.path.join(parent, name) for parent in filter(os.path.isabs, parents) for name in list_folder(parent)]
    return _existing([*roots, *named, *_registered(home)])


def _registered(home: str) -> list[str]:
    try:
        with open(os.path.join(home, ".conda", "environments.txt"), "rb") as file:
            return os.fsdecode(file.read()).splitlines()
    except OSError:
        return []


def _existing(folders: list[str]) -> list[str]:
    return [folder for folder in dict.fromkeys(folders) if os.path.isabs(folder) and is_environment(folder)]


def install_roots(environment: str) -> list[str]:
    """Lists the folders with `bin`, `include` and `lib`.

    On Windows conda-forge uses `Library`, and NVIDIA's channel not.
    """
    return [os.path.join(environment, "Library"), environment] if WINDOWS else [environment]


def cuda_version(environment: str) -> tuple[int, ...]:
    """Reads the release that its CUDA packages were solved for; empty if it has none."""
    records = (name.rsplit("-", 2) for name in list_folder(os.path.join(environment, "conda-meta")))
    versions = {record[0]: record[1] for record in records if len(record) == 3}
    return next((numbers_in(versions[name])[:2] for name in _VERSION_PACKAGES if name in versions), ())
