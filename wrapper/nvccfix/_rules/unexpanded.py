"""Plans a pasted command, in which the shell has yet to expand some words."""

from nvccfix._command.expansions import Expansions
from nvccfix._command.model import INPUT, Argument
from nvccfix._command.options import INPUT_ENDINGS
from nvccfix._command.pasted import Pasted
from nvccfix._rules.engine import Call, Plan, make_plan
from nvccfix._rules.finding import Context, Finding

# These are right whatever a variable inside the word holds.
_RESPELLINGS = ("include-backslash", "gnu-flag", "msvc-flag", "debug-fastlink")


def plan_unexpanded(call: Call, context: Context, pasted: Pasted, use_files: bool) -> Plan:
    """Plans a pasted command that may hold words which the shell has yet to expand.

    A rule that would judge such a word by its text is left out, and so is a complaint about one.
    """
    plan = make_plan(call, context, use_files)
    expansions = pasted.expansions
    if not expansions:
        return plan
    if misled := {finding.rule for finding in plan.findings if _is_misled(finding, expansions)}:
        settings = context.settings.disabling(misled)
        plan = plan_unexpanded(call, Context(settings, context.toolchain), pasted, use_files)
        for rule in sorted(misled):
            plan.findings.append(skipped := Finding("it cannot judge a word that the shell has yet to expand"))
            skipped.rule = rule
        return plan
    if expansions.tokens:
        signs = "%" if pasted.windows else "$`*~{"
        plan.findings = [each for each in plan.findings if each.fixed or not any(s in each.message for s in signs)]
    return plan


def _is_misled(finding: Finding, expansions: Expansions) -> bool:
    def is_safe(argument: Argument, word: str) -> bool:
        may_be_anything = argument.option == INPUT and not word.endswith(INPUT_ENDINGS) and not word.startswith("/")
        return finding.rule in _RESPELLINGS and expansions.can_respell(word) and not may_be_anything

    return not all(is_safe(old, word) for old in finding.edits for word in old.words if word in expansions.tokens)
