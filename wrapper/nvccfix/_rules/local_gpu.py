"""Tells, after a whole build, that nothing in it runs on this machine's GPU. This is no rule."""

import os
import re
from collections.abc import Iterable, Sequence

from nvccfix._command.architectures import PTX, Code, UnreadableArchitecture, number_of
from nvccfix._command.model import INPUT, Command
from nvccfix._command.parse import ParseError, parse_command
from nvccfix._rules._gpu_code import compiles_device_code, is_relocatable, is_removed, requested_code, serves
from nvccfix._toolchain.machine import Toolchain

# What CMake, Meson, Autoconf and PyTorch's CMake files compile to learn about nvcc.
_PROBE = re.compile(
    r"CMakeCUDACompiler|CMakeScratch|CMakeTmp|cmTC_|meson-private|sanity_?check|conftest\.|detect_cuda_", re.IGNORECASE
)


def gpu_without_code(calls: Iterable[tuple[str, Sequence[str]]], toolchain: Toolchain) -> str | None:
    """Words the warning that nothing built runs on this machine's GPU, if that is so.

    `calls` holds each nvcc with the words that it finally got.
    """
    commands = []
    try:
        for nvcc, words in calls:
            # The calls ran in other folders, so their options files stay unread.
            command = parse_command(nvcc, words, os.name == "nt", os.environ, Toolchain())
            if not any(_PROBE.search(argument.value) for argument in command.find(INPUT, "-o")):
                commands.append(command)
        compiles = list(filter(compiles_device_code, commands))
        if not compiles or any(each.files() and not each.names_architecture for each in compiles):
            return None
        gpus = toolchain.gpus()
        built = _built_code(commands, toolchain) if gpus else []
    except (ParseError, UnreadableArchitecture):
        return None
    if not built or any(serves(built, str(gpu)) for gpu in gpus):
        return None
    names = sorted({name for _, name in built}, key=lambda name: (number_of(name), name))
    problem = (
        f"nothing that was built runs on this machine's GPU ({', '.join(f'sm_{gpu}' for gpu in gpus)}): "
        f"the code is for {', '.join(f'sm_{name}' for name in names)}"
    )
    toolkit = toolchain.toolkit(compiles[0].nvcc)
    arch = f"--arch {','.join(map(str, gpus))}"
    if (supported := toolkit.architectures()) and is_removed(str(gpus[0]), supported):
        from nvccfix._base.releases import dotted, releases_with

        arch += "".join(f" --cuda {dotted(release)}" for release in releases_with(str(gpus[0]))[-1:])
        problem += f", and {toolkit} no longer builds for that GPU"
    return f"{problem}. Clean the build, and run it again with `nvccfix run {arch}`."


def _built_code(commands: list[Command], toolchain: Toolchain) -> list[Code]:
    """Lists the GPU code that the commands have built.

    Relocatable machine code counts only as far as a device link takes it.
    """
    links = [command for command in commands if command.has("-dlink")]
    built = [code for command in links for code in requested_code(command, toolchain) if code[0] == "sm"]
    for command in filter(compiles_device_code, commands):
        codes = requested_code(command, toolchain)
        built += [code for code in codes if code[0] == PTX] if links and is_relocatable(command) else codes
    return built
