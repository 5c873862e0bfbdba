"""A build as a cure sees it."""

import os
import shutil
from dataclasses import replace

from nvccfix._base.settings import Settings
from nvccfix._checks.problem import Problem
from nvccfix._cures.cure import Build
from nvccfix._faults.facts import Facts
from nvccfix._providers.provide import provide
from nvccfix._recipe.recipe import Recipe


def build_in(project, needs=(), **environment):
    nvcc, variables = shutil.which("nvcc"), {**os.environ, **environment}
    return Build(
        ["make"], str(project.folder), variables, Settings({}), nvcc=nvcc, own_nvcc=nvcc, recipe=Recipe((*needs,))
    )


def after(cure, build, **facts):
    """The needs that a cure's module gives for a fault with these facts."""
    return list(cure.CURE.after(Problem("any", facts=Facts(**facts)), build))


def conditions_for(needs, build):
    return provide(replace(build, recipe=Recipe().adding(needs)))
