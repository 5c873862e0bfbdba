"""Meets the needs of a configure step."""

from nvccfix._cures.cure import Build, Declined
from nvccfix._providers.conditions import Conditions
from nvccfix._recipe.needs import CMakePackage
from nvccfix._toolchain.python import cmake_package

_MINIMUM = "CMAKE_POLICY_VERSION_MINIMUM"


def provide_old_policies(conditions: Conditions) -> None:
    # The variable reaches a cmake that nvccfix cannot see, but only in a new build folder.
    conditions.environment.variables[_MINIMUM] = "3.5"
    conditions.cmake.append(f"-D{_MINIMUM}=3.5")


def provide_package(need: CMakePackage, build: Build, conditions: Conditions) -> None:
    if not (config := cmake_package(need.name, build.python)):
        raise Declined(f"{build.python or 'the Python of this build'} has no {need.name}")
    conditions.environment.append("CMAKE_PREFIX_PATH", str(config.parent))
    conditions.report.ways[need.topic] = f"showing CMake the {need.name} of {build.python}"
