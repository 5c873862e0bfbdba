"""Writes docs/rules.md and docs/errors.md from the faults, rules and cures. A test fails when they are stale."""

from textwrap import indent

from tools import toolbox

_NOTICE = "<!-- Generated from wrapper/nvccfix by `python -m tools.reference`. -->"
# Some lines above the message, so that it does not pass for the compile that failed.
_COMMAND = "nvcc -c k.cu\n...\n...\n...\n"


def pages() -> dict[str, str]:
    from nvccfix._base.names import FAULTS
    from nvccfix._cli.rules import REPAIRED, page, scope, summary

    names = sorted(FAULTS, key=lambda name: (name not in REPAIRED, name))
    rules = [
        f"{_NOTICE}\n\n# Rules and cures\n",
        "One name serves a fault, its rule or cure, `--disable`, `nvccfix rules` and `nvccfix explain`. A rule repairs",
        "one command, and its example shows the command and, below it, the repaired one. A cure changes the conditions",
        "of a whole build under `nvccfix run`.\n",
        "| Name | Repairs on | Summary |\n|---|---|---|",
        *(f"| [{name}](#{name}) | {scope(name)} | {summary(name)} |" for name in names),
        *(f"\n## {name}\n\n{page(name)}" for name in names),
    ]
    errors = [
        f"{_NOTICE}\n\n# Error messages\n",
        "Search this page for your message, or give the whole log to [`nvccfix explain`](explain.md), which knows many",
        "more wordings and fits its advice to your build tool and system.",
    ]
    for name in names:
        errors += [f"\n## [{name}](rules.md#{name})", *_messages(name)]
    return {"rules.md": "\n".join(rules) + "\n", "errors.md": "\n".join(errors) + "\n"}


def _messages(name: str) -> list[str]:
    """Lists each example with what `explain` says of it, in a failed build whose command bears the fault out."""
    from nvccfix._cli.rules import REPAIRED
    from nvccfix._faults.diagnosis import DiagnosisOptions, diagnose
    from nvccfix._faults.registry import load_fault
    from nvccfix._faults.report import what_to_do
    from nvccfix._faults.signature import Weight

    options = DiagnosisOptions(lambda commands, versions: {name: []}, REPAIRED)
    entries = []
    for signature in load_fault(name).SIGNATURES:
        ending = "\nerror: stopped" if signature.weight == Weight.WARNING else ""
        cause = diagnose(f"{_COMMAND}{signature.example}{ending}", options).causes[0]
        entries += [f"\n{indent(signature.example, '    ')}\n", cause.message, *what_to_do(cause)]
    return entries


if __name__ == "__main__":
    toolbox.enter_venv("tools.reference")
    for file_name, text in pages().items():
        (toolbox.ROOT / "docs" / file_name).write_text(text, encoding="utf-8")
