"""Meets the needs of a build's Python."""

import os

from nvccfix._base.paths import PACKAGE
from nvccfix._cures.cure import Build, Declined
from nvccfix._providers.conditions import Conditions
from nvccfix._recipe.needs import InstalledPackage
from nvccfix._toolchain.python import installed_package

_STARTUP = os.path.join(PACKAGE, "_cures", "startup")
# These also reach an installer that a setup.py, a Makefile or a script starts. pip reads its variable backwards.
_NO_ISOLATION = {"PIP_NO_BUILD_ISOLATION": "0", "UV_NO_BUILD_ISOLATION": "1"}


def start_python_with(conditions: Conditions, **variables: str) -> None:
    """Has the build's Python run `startup/sitecustomize.py`. `variables` tell that file what to do."""
    conditions.environment.variables |= variables
    conditions.environment.prepended["PYTHONPATH"] = [_STARTUP]


def provide_installed_package(need: InstalledPackage, build: Build, conditions: Conditions) -> None:
    if not installed_package(need.module, build.python):
        raise Declined(f"{build.python or 'the Python of this build'} has no {need.module}; install that first")
    if build.traits.isolates:
        conditions.visible.append(need.module)
        conditions.environment.variables |= _NO_ISOLATION
        conditions.report.ways[need.topic] = f"building with --no-build-isolation, against the installed {need.module}"
