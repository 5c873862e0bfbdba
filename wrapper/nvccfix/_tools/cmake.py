"""CMake, when it configures and when it builds."""

import os
import re
from collections.abc import Iterable, Mapping

from nvccfix._checks.cmake_searches import CMakeSearches, unfound_variables
from nvccfix._checks.gave_up import NVCC
from nvccfix._checks.observation import Observation
from nvccfix._checks.problem import Problem
from nvccfix._cures.cure import Build, Traits
from nvccfix._recipe.recipe import Recipe
from nvccfix._tools._builder import Builder, configure_command
from nvccfix._tools._cmake_folder import (
    cache_entries,
    configure_folders,
    is_configure,
    kept_in,
    original_nvcc,
    recorded_nvcc,
)
from nvccfix._tools._cmake_presets import preset_folder
from nvccfix._tools._kept import kept_recipe
from nvccfix._tools._words import option_value
from nvccfix._tools.tool import BuildCommand, BuildTool, CommandLine, Site, free_root_variables


class CMakeConfigure(BuildTool):
    name = "cmake"
    programs = ("cmake",)
    may_repeat = True

    @classmethod
    def recognise(cls, line: CommandLine) -> BuildTool | None:
        is_it = line.name == "cmake" and not line.python and is_configure(line.arguments)
        return cls(line, *configure_folders(line.arguments)) if is_it else None

    @property
    def traits(self) -> Traits:
        asking = (word for word in self.line.arguments if re.match(r"-[GAT]|--preset|-DCMAKE_GENERATOR", word))
        return Traits(configures=True, keeps_paths=True, needs_visual_studio=next(asking, ""))

    @property
    def configures(self) -> bool:
        return True

    def own_nvcc(self) -> str:
        return original_nvcc(self.build_folder)

    def stored_recipe(self) -> Recipe:
        return kept_recipe(kept_in(self.build_folder))

    def root_variables(self, environment: Mapping[str, str]) -> Iterable[str]:
        return free_root_variables(environment)

    def commands(self, site: Site) -> list[BuildCommand]:
        return [configure_command(list(self.line.words), site)]

    def problems(self, observation: Observation, build: Build) -> Iterable[Problem]:
        cache = cache_entries(self.build_folder)
        return unfound_variables(observation, self.folder, cache) if observation.status else ()

    def unfound(self, observation: Observation) -> Iterable[str]:
        cache = cache_entries(self.build_folder)
        said = [part for part in super().unfound(observation) if part != NVCC or not recorded_nvcc(cache)]
        return [*said, *CMakeSearches(self.folder).unfound(cache)]

    def stored_switch(self) -> str:
        return CMakeSearches(self.folder).users_switch(cache_entries(self.build_folder))


class CMakeBuild(Builder):
    name = "cmake-build"

    @classmethod
    def recognise(cls, line: CommandLine) -> BuildTool | None:
        if line.name != "cmake" or line.arguments[:1] != ["--build"]:
            return None
        folder = next((word for word in line.arguments[1:2] if word[:1] != "-"), "")
        return cls(line, folder or preset_folder(os.getcwd(), option_value(line.arguments, "--preset"), True))

    @property
    def own_arguments(self) -> list[str]:
        words = self.line.arguments[1:]
        return [word for word in words[not "".join(words[:1]).startswith("-") :] if word not in ("--target", "-t")]
