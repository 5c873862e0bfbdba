"""The Visual Studio environment that a whole build runs in."""

import os
import re

from nvccfix._base.messages import say
from nvccfix._base.programs import WINDOWS
from nvccfix._base.settings import Settings
from nvccfix._rules.engine import plan_host_compiler

# MSBuild takes these for properties. A project names its own platform toolset, and another's version is error MSB8052.
# CMake picks among Visual Studios by the last.
_STEERS_MSBUILD = re.compile(r"VCTOOLS\w+|PLATFORM|VISUALSTUDIOVERSION|VS\d+COMNTOOLS", re.IGNORECASE)


def toolset_environment(nvcc: str, settings: Settings) -> dict[str, str]:
    """Gives the variables of the MSVC toolset that nvcc will use, so that the C++ half of the project agrees.

    Empty except on Windows.
    """
    if not WINDOWS or not nvcc:
        return {}
    plan = plan_host_compiler(nvcc, "", settings)
    for finding in plan.findings:
        say(f"{finding.rule}: {finding.message}")
    changes = {
        name: value for name, value in plan.expanded_environment().items() if not _STEERS_MSBUILD.fullmatch(name)
    }
    if "INCLUDE" in changes or "INCLUDE" in os.environ:
        changes["DISTUTILS_USE_SDK"] = "1"  # or setuptools looks for a Visual Studio of its own
        changes["PreferredToolArchitecture"] = "x64"  # for MSBuild
    return changes
