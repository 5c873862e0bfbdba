"""Compiles old code with a cure's headers, by the real tools."""

import shutil
from pathlib import Path

from nvccfix._base.settings import Settings
from nvccfix._faults.diagnosis import DiagnosisOptions, diagnose
from nvccfix._launch.host import plan_host
from nvccfix._toolchain.toolkit import InstalledToolkit
from tests.support import NVCCFIX, words_of

OLD_CODE = Path(__file__).parent / "old_code"
STRICT = "-Wall -Wextra -Werror"
STRICT_NVCC = "-Xcompiler -Wall,-Wextra,-Werror -Werror all-warnings"


def toolkit_root():
    return Path(InstalledToolkit.find("nvcc").root)


def cured(cure, line, **environment):
    """The command as it runs while `cure` is enabled."""
    words = words_of(line)
    if words[0].endswith("nvcc"):
        return [NVCCFIX, "--enable", cure, *words]
    return plan_host(words, Settings({"NVCCFIX_ENABLE": cure}), environment).argv


def causes_of(failed):
    options = DiagnosisOptions(lambda *_: {}, (), nvcc=shutil.which("nvcc"))
    return diagnose(failed.stdout + failed.stderr, options).causes


def run_mocked(project, mock, *objects, root=None):
    """Links and runs a program. Its own definitions, which are the mock's, go before the shared runtime's."""
    library = next((root or toolkit_root()).glob("lib*/libcudart.so.*"))
    project.succeeds(["g++", *objects, *mock, library, f"-Wl,-rpath,{library.parent}", "-o", "program"])
    return project.succeeds("./program").stdout
