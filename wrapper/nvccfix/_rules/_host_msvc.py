"""The Windows half of `host-compiler`."""

from __future__ import annotations

from nvccfix._base.programs import program_name
from nvccfix._command.model import Argument, Command
from nvccfix._rules._ccbin import use_setting
from nvccfix._rules.finding import Context, Finding
from nvccfix._toolchain.msvc import Cl, Toolset, comparable, parse_cl

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container

    from nvccfix._toolchain.machine import Toolchain
    from nvccfix._toolchain.toolkit import CudaToolkit

_BARE_NAMES = ("", "cl", "cl.exe")
_LIFT_NVIDIA_GATE = "-allow-unsupported-compiler"
_LIFT_STL_GATE = "_ALLOW_COMPILER_AND_STL_VERSION_MISMATCH"


class _Start:
    """The compiler that the command would use if nothing changed."""

    def __init__(self, command: Command, context: Context) -> None:
        toolchain = context.toolchain
        self.named = context.settings.ccbin or command.host_compiler or ""
        self.as_path_spells_it = toolchain.first_cl(command.variable("PATH") or "")
        self.on_path = toolchain.long_name(self.as_path_spells_it)
        self.path = self.on_path if self.named.lower() in _BARE_NAMES else toolchain.long_name(self.named.strip('"'))
        self.cl = parse_cl(self.path)


def toolset_in_effect(command: Command, context: Context) -> Toolset | None:
    """Finds the toolset that the command will run with, once `host-compiler` has had its say."""
    if "host-compiler" not in context.settings.disabled and (finding := repair_msvc(command, context)):
        for argument in [*finding.added, *(new for news in finding.edits.values() for new in news)]:
            if argument.option == "-ccbin" and (cl := parse_cl(argument.value)):
                return cl.toolset
    cl = _Start(command, context).cl
    return cl.toolset if cl else None


def repair_msvc(command: Command, context: Context) -> Finding | None:
    start = _Start(command, context)
    if start.cl and start.cl.is_arm:
        return use_setting(command, context)
    if not (context.toolchain.is_local and command.windows):
        return _by_name_alone(start, command, context)
    if not start.cl and start.path:
        file = start.path.lower().removesuffix(".exe") + ".exe"
        is_lost_cl = program_name(file) == "cl" and not context.toolchain.exists(file)
        if not is_lost_cl or context.settings.ccbin:  # clang-cl, or somebody's wrapper
            return use_setting(command, context)
    if not start.cl and command.variable("PROCESSOR_ARCHITECTURE") == "ARM64":
        return None
    return _with_environment(start, command, context)


def _by_name_alone(start: _Start, command: Command, context: Context) -> Finding | None:
    """Points -ccbin at the x64 compiler by its path alone, on a machine whose Visual Studio cannot be asked."""
    if not start.cl or start.cl.is_x64:
        return use_setting(command, context)
    toolset = start.cl.toolset
    x64 = toolset.x64_cl if program_name(start.path) == "cl" else toolset.x64_folder
    if x64 == command.host_compiler:
        return None
    doubt = "" if context.toolchain.exists(x64) else " (could not confirm that it is installed)"
    message = f"{_bitness(start.cl)}; using {x64}{doubt}"
    return Finding(message, *command.setting("-ccbin", x64), changes_result=start.cl.target != "x64")


def _bitness(cl: Cl) -> str:
    return "cl.exe builds 32-bit code" if cl.target != "x64" else "cl.exe is hosted on x86"


def _with_environment(start: _Start, command: Command, context: Context) -> Finding | None:
    own = start.cl.toolset if start.cl and context.toolchain.exists(start.cl.toolset.x64_cl) else None
    problem = _closed_gate(own, command, context) if own else f"{start.path or 'cl.exe'} was not found"
    failures: list[str] = []
    if own and not problem:
        if _is_ready(own, start, command):
            return _respelled(own, start, command, context)
        if finding := _switch(own, "", start, command, context, failures):
            return finding
        problem = failures.pop()
    others = [] if context.settings.ccbin else context.toolchain.toolsets()
    for toolset in others:
        is_other = not own or comparable(toolset.folder) != comparable(own.folder)
        is_usable = is_other and not _closed_gate(toolset, command, context)
        if is_usable and (finding := _switch(toolset, problem, start, command, context, failures)):
            return finding
    return _last_resort(own or next(iter(others), None), "; ".join([problem, *failures[:1]]), command, context)


def closed_gate(toolset: Toolset, toolkit: CudaToolkit, toolchain: Toolchain, lifted: Container[str] = ()) -> str:
    """Tells why the toolkit and this toolset refuse each other; empty if they do not."""
    low, high = toolkit.msvc_range() or (0, 9999)
    if not low <= toolset.msc_ver <= high and _LIFT_NVIDIA_GATE not in lifted:
        return f"{toolkit} does not accept {toolset}"
    floor = toolchain.oldest_cuda(toolset)
    if floor > (0, 0) and (toolkit.version() or floor) < floor and _LIFT_STL_GATE not in lifted:
        return f"the C++ library of {toolset} needs CUDA {floor[0]}.{floor[1]}"
    return ""


def _closed_gate(toolset: Toolset, command: Command, context: Context) -> str:
    return closed_gate(toolset, context.toolchain.toolkit(command.nvcc), context.toolchain, _lifted(command))


def _lifted(command: Command) -> set[str]:
    return command.macro_names() | {argument.option for argument in command.find(_LIFT_NVIDIA_GATE)}


def _is_ready(toolset: Toolset, start: _Start, command: Command) -> bool:
    """Tells whether this is the toolset's x64 prompt, where nvcc has no need of vcvars."""
    in_prompt = command.variable("VSCMD_VER") or command.has("-use-local-env", "-force-cl-env-setup")
    return bool(in_prompt and command.variable("INCLUDE")) and comparable(start.on_path) == comparable(toolset.x64_cl)


def _respelled(toolset: Toolset, start: _Start, command: Command, context: Context) -> Finding | None:
    """Respells -ccbin as PATH spells that compiler.

    nvcc compares -ccbin with PATH as text, so CMake's 8.3 name would run vcvars on every call.
    """
    named = comparable(command.host_compiler or "")
    spelling = start.as_path_spells_it
    if named in _BARE_NAMES or comparable(spelling) in (named, f"{named}/cl.exe"):
        return None
    was = parse_cl(context.toolchain.long_name(named))
    is_same = was is not None and was.target == "x64" and was.toolset.version == toolset.version
    return Finding(f"using {spelling}", *command.setting("-ccbin", spelling), changes_result=not is_same)


def _switch(
    toolset: Toolset, problem: str, start: _Start, command: Command, context: Context, failures: list[str]
) -> Finding | None:
    """Moves the command to `toolset`. If vcvars fails, adds its output to `failures` and returns None."""
    prompt = parse_cl(start.on_path)
    in_x64_prompt = prompt is not None and prompt.target == "x64" and toolset.holds(start.on_path)
    include = command.variable("INCLUDE") or ""
    environment: dict[str, str] | str = {}
    if not (in_x64_prompt and toolset.holds(include)):  # else keep the user's choice of Windows SDK
        environment = context.toolchain.x64_environment(toolset)
    if isinstance(environment, str):
        if not (in_x64_prompt and include):
            failures.append(environment)
            return None
        environment = {}
    folders = [toolset.x64_folder, *environment.get("PATH", "%PATH%").split(";")]
    environment = {**environment, "PATH": ";".join({comparable(folder): folder for folder in folders}.values())}
    edits, added = command.setting("-ccbin", toolset.x64_cl)
    if not command.has("-use-local-env", "-force-cl-env-setup"):
        added.append(Argument("-use-local-env", "", ("--use-local-env",)))
    # PyTorch puts the prompt's include folders on the command line.
    old = prompt.toolset if prompt and not toolset.holds(start.on_path) else None
    for argument in command.find("-I", "-isystem") if old else ():
        replacement = command.with_paths(argument, lambda path: _moved(path, old, toolset))
        edits = edits if replacement == [argument] else {**edits, argument: replacement}
    cause = problem or (_bitness(start.cl) if start.cl and not start.cl.is_x64 else "")
    changes_result = bool(start.path and problem) or (start.cl is not None and start.cl.target != "x64")
    message = "; ".join(filter(None, [cause, f"using the x64 compiler and environment of {toolset}"]))
    return Finding(message, edits, added, environment, changes_result=changes_result)


def _moved(path: str, old: Toolset | None, new: Toolset) -> str:
    return new.folder + path[len(old.folder) :] if old and comparable(path).startswith(comparable(old.folder)) else path


def _last_resort(toolset: Toolset | None, problem: str, command: Command, context: Context) -> Finding:
    gate = _closed_gate(toolset, command, context) if toolset else ""
    if gate and context.settings.allow_unsupported:
        both = {_LIFT_NVIDIA_GATE: Argument.of(_LIFT_NVIDIA_GATE), _LIFT_STL_GATE: Argument.of("-D", _LIFT_STL_GATE)}
        lifts = [argument for name, argument in both.items() if name not in _lifted(command)]
        return Finding(
            f"{gate}; lifted both version gates, as --allow-unsupported asks", added=lifts, changes_result=True
        )
    if finding := use_setting(command, context):
        return finding
    if toolset and not gate:
        return Finding(f"{problem}; repair Visual Studio with its installer", is_fatal=True)
    advice = _component_to_install(command.nvcc, context) + (", or try --allow-unsupported" if gate else "")
    has_cuda_source = any(command.language(source) == "cu" for source in command.sources())
    return Finding(f"{gate or problem}; {advice}", is_fatal=has_cuda_source or not toolset)


def _component_to_install(nvcc: str, context: Context) -> str:
    from nvccfix._base.releases import newest_toolset

    toolkit = context.toolchain.toolkit(nvcc)
    msc_ver = newest_toolset(toolkit.version() or (99, 0), toolkit.msvc_range() or (0, 1949)) or 1944
    if msc_ver >= 1950:
        return f"add the MSVC Build Tools v14.{msc_ver - 1900} for x64/x86 in the Visual Studio Installer"
    family = "v143 - VS 2022" if msc_ver >= 1930 else "v142 - VS 2019" if msc_ver >= 1920 else "v141 - VS 2017"
    return f'add "MSVC {family} C++ x64/x86 build tools (v14.{msc_ver - 1900})" in the Visual Studio Installer'
