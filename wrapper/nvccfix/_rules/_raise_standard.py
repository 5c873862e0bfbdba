"""The cure `cxx-standard` in one nvcc command."""

import re
from collections.abc import Iterator

from nvccfix._command.model import Command
from nvccfix._command.standards import year_of
from nvccfix._rules._standards import VARIABLE, find_need, floor_of, toolkit_folders
from nvccfix._rules.finding import Context, Finding
from nvccfix._rules.shims import identifies_compiler

_HOST_STANDARD = re.compile(r"(?<=[-/]std[=:])(c|gnu)\+\+\w+")


def raise_standard(command: Command, context: Context) -> Iterator[Finding]:
    setting = command.variable(VARIABLE)
    if command.windows and floor_of(setting) and "/std:" in (flags := command.variable("_CL_") or ""):
        others = re.sub(r"\s*/std:\S*", "", flags).strip()
        yield Finding("nvcc tells cl.exe the standard itself", environment={"_CL_": others})
    sources = [source for source in command.sources() if command.language(source) != "c"]
    if not sources or identifies_compiler(sources):
        return
    toolkit = context.toolchain.toolkit(command.nvcc)
    for_host = [found[0] for each in command.find("-Xcompiler") for found in _HOST_STANDARD.finditer(each.value)]
    years = [year_of(each) for each in (command.value("-std"), *for_host[-1:]) if each]
    if None in years:
        return
    year = min(filter(None, years), default=17 if (toolkit.version() or (12, 0)) >= (12, 0) else 14)
    macros = {*command.macro_names(), "__cplusplus", "__NVCC__"} - {each.value for each in command.find("-U")}
    if all(command.language(source) == "cu" for source in sources):
        macros.add("__CUDACC__")
    folders = [*command.include_folders(), *toolkit_folders(toolkit)]
    if not (need := find_need(year, setting, sources, folders, macros, context.toolchain, command.variable)):
        return
    if not need.is_safe:
        yield Finding(need.refusal(), is_fatal=True)
        return

    def raised(found: re.Match[str]) -> str:
        return found[0] if (year_of(found[0]) or need.year) >= need.year else f"{found[1]}++{need.year}"

    edits, added = command.setting("-std", f"c++{max(need.year, year_of(command.value('-std')) or 0)}")
    host_edits = {
        each: [each.with_value(value)]
        for each in command.find("-Xcompiler")
        if (value := _HOST_STANDARD.sub(raised, each.value)) != each.value
    }
    yield Finding(need.message(year), {**edits, **host_edits}, added, changes_result=True)
