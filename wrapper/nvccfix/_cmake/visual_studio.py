"""Which toolkit a Visual Studio generator gets, where the user or a cure overrides CMake's choice."""

import os

from nvccfix._base.programs import EXE
from nvccfix._base.settings import RUN_VARIABLE, Settings
from nvccfix._toolchain.integration import has_integration, integrated_toolkit
from nvccfix._toolchain.layout import toolkit_root


def toolkit_for_msbuild(settings: Settings, toolset: str, earlier: str) -> str:
    """Chooses the toolkit's folder for a Visual Studio generator.

    Empty where CMake's own choice stands. `toolset` is the user's -T, and `earlier` the folder's last answer.
    """
    if RUN_VARIABLE in os.environ and settings.nvcc and (chosen := toolkit_root(settings.nvcc)):
        return chosen
    if os.path.isdir(earlier):
        return earlier
    asked = next((field.removeprefix("cuda=") for field in toolset.split(",") if field.startswith("cuda=")), "")
    if "no-cuda-toolset" not in settings.enabled or asked.strip("0123456789."):
        return ""
    of_cure = os.environ.get("CudaToolkitCustomDir")  # noqa: SIM112
    return integrated_toolkit([os.path.join(of_cure, "bin", "nvcc" + EXE)] if of_cure else [], asked)


def with_toolkit(toolset: str, root: str) -> str:
    """Puts a toolkit into the value of -T. Empty if -T cannot name this toolkit."""
    if not root or "," in root or not has_integration(root):
        return ""
    return ",".join(
        [*(field for field in toolset.split(",") if field and not field.startswith("cuda=")), f"cuda={root}"]
    )
