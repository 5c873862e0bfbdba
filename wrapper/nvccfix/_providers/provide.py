"""Meets each need of a recipe. mypy refuses a kind of need that has no provider here."""

import os
from dataclasses import replace
from typing import NoReturn

from nvccfix._base.files import digest
from nvccfix._base.programs import WINDOWS
from nvccfix._cures.cure import Build
from nvccfix._launch.objects import MARK_HEADER, mark_define
from nvccfix._providers import (
    cmake,
    compiles,
    gpus,
    host_compiler,
    new_toolkit,
    old_behaviour,
    older_gcc,
    programs,
    pybind11,
    python,
    running,
    samples,
    toolkit,
    visual_studio,
)
from nvccfix._providers.conditions import EXTENSION, Conditions, meeting
from nvccfix._recipe import needs
from nvccfix._toolchain.python import installed_torch


def provide(build: Build) -> Conditions:
    """Derives the conditions for `build.recipe`. Raises Unmet."""
    if old := build.recipe.find(needs.OldBehaviour):
        return old_behaviour.with_old_behaviour(old, build, provide)
    if (served := build.recipe.find(needs.ServedGpus)) and gpus.takes_another_toolkit(build):
        return gpus.with_serving_toolkit(served, build, provide)
    conditions = Conditions()
    nvcc = toolkit.provide_toolkit(build, conditions)
    build = replace(build, nvcc=nvcc)
    if wish := build.recipe.find(needs.Toolkit):
        new_toolkit.settle_in(wish, build, conditions)
    for need in build.recipe:
        with meeting(need):
            _provide(need, build, conditions)
    conditions.report.notes += [need.note for need in build.recipe if need.note]
    conditions.looks_again = ", ".join(need.topic for need in build.recipe if need.shortfalls)
    is_told_otherwise = conditions.looks_again or build.recipe.find(needs.PretendedGpu)
    conditions.resets_switches = build.traits.builds_packages and bool(is_told_otherwise)
    _mark_extensions(build, conditions)
    python.keep_wheels_apart(build, conditions)
    if WINDOWS and conditions.marks:  # no call of cl.exe passes nvccfix
        conditions.environment.add_flags("_CL_", f'/FI"{MARK_HEADER}" /D{mark_define(conditions.marks)}')
    return conditions


def _provide(need: needs.Need, build: Build, conditions: Conditions) -> None:
    match need:
        case needs.Toolkit() | needs.Component() | needs.OldBehaviour() | needs.Imitation():
            pass  # these are met together
        case needs.Headers():
            compiles.provide_headers(need, conditions)
        case needs.Standard():
            compiles.provide_standard(need, conditions)
        case needs.ToleratedWarnings():
            compiles.provide_tolerated_warnings(need, conditions)
        case needs.SystemLinker():
            compiles.provide_system_linker(conditions)
        case needs.Architectures():
            gpus.provide_architectures(need, build, conditions)
        case needs.ServedGpus():
            gpus.provide_served_gpus(need, build, conditions)
        case needs.HostCompiler():
            host_compiler.provide_host_compiler(need, build, conditions)
        case needs.OlderGcc():
            older_gcc.provide_older_gcc(need, build, conditions)
        case needs.InstalledPackage():
            python.provide_installed_package(need, build, conditions)
        case needs.FreshBuild():
            python.provide_fresh_build(need, conditions)
        case needs.IsolatedBuild():
            conditions.environment.variables["PIP_USE_PEP517"] = "1"
        case needs.NewerPybind11():
            pybind11.provide_pybind11(need, build, conditions)
        case needs.PretendedGpu():
            python.start_python_with(conditions, FORCE_CUDA="1", NVCCFIX_PRETENDED_GPU="1")
        case needs.ImportablePlugins():
            python.start_python_with(conditions, NVCCFIX_JIT_IMPORT="1")
        case needs.AnchoredIncludes():
            python.start_python_with(conditions, NVCCFIX_ANCHORED_INCLUDES="1")
        case needs.Program():
            programs.provide_program(need, build, conditions)
        case needs.CMakePackage():
            cmake.provide_package(need, build, conditions)
        case needs.SampleHeaders():
            samples.provide_sample_headers(need, build, conditions)
        case needs.OldCMakePolicies():
            cmake.provide_old_policies(conditions)
        case needs.MSBuildFiles():
            visual_studio.provide_msbuild_files(need, build, conditions)
        case needs.LoadedLibrary():
            running.provide_loaded_library(need, build, conditions)
        case needs.Assembler():
            running.provide_assembler(need, build, conditions)
        case needs.Jobs():
            conditions.jobs = need.count
        case needs.RepairedProbes():
            conditions.repairs_probes = True
        case _:
            _unknown(need)


def _unknown(need: NoReturn) -> NoReturn:
    raise TypeError(f"{need} has no provider")


def _mark_extensions(build: Build, conditions: Conditions) -> None:
    variables = conditions.environment.variables
    shaping = [variables.get(name) for name in ("FORCE_CUDA", "TORCH_CUDA_ARCH_LIST")]
    shaping += ["machine code"] if build.recipe.find(needs.ServedGpus) else []
    has_sources = os.path.isdir(build.folder) or build.setup_script
    if build.traits.builds_packages and (any(shaping) or conditions.visible) and has_sources:
        torch = installed_torch(build.python)
        conditions.marks.add(EXTENSION + digest(shaping, torch and torch.version)[:8])
