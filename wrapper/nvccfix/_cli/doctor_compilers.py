"""The host compilers that `doctor` lists, and the program that it builds."""

import os
import re

from nvccfix._base.limits import SLOW_PROBE_SECONDS
from nvccfix._base.messages import RUN
from nvccfix._base.programs import EXE, WINDOWS
from nvccfix._cli.doctor_report import DoctorReport
from nvccfix._command.parse import ParseError, parse_command
from nvccfix._rules._host_msvc import closed_gate
from nvccfix._rules.engine import Call, make_plan, plan_host_compiler
from nvccfix._rules.finding import Context
from nvccfix._toolchain import gnu
from nvccfix._toolchain.gnu_search import installed_compilers, test_compile
from nvccfix._toolchain.probe import probe
from nvccfix._toolchain.toolkit import InstalledToolkit

_TEST_SOURCE = "__global__ void kernel() {}\nint main() { kernel<<<1, 1>>>(); }\n"
_TEST_WORDS = ["test.cu", "-o", "test" + EXE]


def examine_compilers(report: DoctorReport, toolkit: InstalledToolkit, context: Context) -> None:
    (_msvc_compilers if WINDOWS else _gnu_compilers)(report, toolkit, context)
    _test_compiles(report, toolkit, context)


def _gnu_compilers(report: DoctorReport, toolkit: InstalledToolkit, context: Context) -> None:
    for compiler in installed_compilers(toolkit):
        fault = test_compile(toolkit, compiler)
        report.add(
            "host compiler", fault == gnu.WORKS, f"{compiler} {'did not finish' if fault is None else fault}".strip()
        )
    picked = plan_host_compiler(toolkit.nvcc, "", context.settings).ccbin
    default = _default_gnu_compiler(toolkit, context)
    report.add("nvccfix picks", None, picked or (f"{default}, as nvcc does" if default else "nothing"))


def _default_gnu_compiler(toolkit: InstalledToolkit, context: Context) -> str | None:
    """Finds the host compiler that nvcc takes by default.

    conda names one in NVCC_PREPEND_FLAGS, and Debian puts a gcc beside nvcc, which wins over PATH.
    """
    try:
        named = parse_command(toolkit.nvcc, [], WINDOWS, os.environ, context.toolchain).host_compiler
    except ParseError:
        named = None  # the test compile shows what nvcc makes of the variable
    return named or gnu.locate(os.path.dirname(toolkit.binary)) or gnu.locate(None)


def _msvc_compilers(report: DoctorReport, toolkit: InstalledToolkit, context: Context) -> None:
    toolchain = context.toolchain
    toolsets = toolchain.toolsets()
    for toolset in toolsets:
        fault = closed_gate(toolset, toolkit, toolchain)
        report.add("host compiler", not fault, f"{toolset}: {fault or toolset.folder}")
    if not toolsets:
        report.add("host compiler", False, "no Visual Studio with the C++ tools found")
    picked = plan_host_compiler(toolkit.nvcc, "", context.settings).ccbin
    report.add("nvccfix picks", None, picked or toolchain.first_cl(os.environ.get("PATH", "")) or "nothing")


def _failure(argv: list[str], changes: dict[str, str]) -> str:
    """Builds the test program, and gives the line that says why that fails; empty if it works."""
    environment = {**os.environ, **changes}
    reply = probe(argv, files={"test.cu": _TEST_SOURCE}, environment=environment, seconds=SLOW_PROBE_SECONDS)
    if reply is None:
        return "nvcc did not start or did not finish"
    lines = [line.strip() for line in reply.output.splitlines() if re.search(r"error|fatal|cannot find", line)]
    return re.sub(r"^\S+:\d+:\d+: ", "", next(iter(lines), f"exit status {reply.status}"))[:160] if reply.status else ""


def _test_compiles(report: DoctorReport, toolkit: InstalledToolkit, context: Context) -> None:
    plan = make_plan(Call([], toolkit.nvcc, _TEST_WORDS, WINDOWS, os.environ), context, use_files=False)
    plain = _failure(plan.original, {})
    repaired = (
        _failure(plan.argv, plan.expanded_environment()) if plan.argv != plan.original or plan.environment else plain
    )
    report.add("test compile", not plain, f"without repairs: {plain or 'builds'}")
    report.add("test compile", not repaired, f"with repairs: {repaired or 'builds'}")
    report.can_compile = not repaired
    for finding in plan.findings:
        if plain and not repaired and finding.fixed:
            report.complain(finding.rule, finding.message, f"Build with `{RUN}`.")
        elif repaired and not finding.fixed:
            report.complain(finding.rule, finding.message, "Mend that, then run `nvccfix doctor` again.")
    if repaired and all(finding.fixed for finding in plan.findings):
        advice = "Compile a .cu file with nvcc, and pipe its output into `nvccfix explain`."
        report.complain("wrong-toolkit", f"{toolkit.nvcc} cannot build a small program: {repaired}", advice)
