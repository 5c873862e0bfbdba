"""Writes a recipe's text, with comments that are the maintainer's list for a lasting fix."""

import textwrap
from collections.abc import Iterator, Sequence

from nvccfix._cli.save_advice import BuildFiles, lasting_fix, lasting_fix_of_need
from nvccfix._cli.save_content import unsaved_options, without_paths
from nvccfix._recipe.document import text_of
from nvccfix._recipe.form import as_table, need_as_table
from nvccfix._recipe.last_run import LastRun, RuleRepair
from nvccfix._recipe.needs import Need
from nvccfix._replay.reading import DOWNLOAD, FORMAT, MACHINE, NEED
from nvccfix._replay.saved import Saved

_WIDTH = 110
_MOST_PLACES = 5
_HEADING = "What this project needs to build. `nvccfix run -- BUILD COMMAND` starts from this file, which is only data."
_ABOUT_MACHINE = "Where this was saved. It asks for nothing, and only tells which needs another machine has too."


def recipe_text(saved: Saved, last: LastRun, folder: str) -> str:
    def comment(*lines: str) -> str:
        wrapped = (textwrap.wrap(without_paths(line, folder), _WIDTH, break_on_hyphens=False) for line in lines)
        return "".join(f"# {'  ' if index else ''}{part}\n" for parts in wrapped for index, part in enumerate(parts))

    files, options = BuildFiles(folder), unsaved_options(last)
    heading = comment(_HEADING, f"It was built with {options}, which a recipe does not hold." if options else "")
    blocks = [heading + text_of({"format": FORMAT})]
    blocks += [comment(*lines) for lines in _about_repairs(last.repairs, files)]
    blocks += [comment(*_about(need)) + f"[[{NEED}]]\n{text_of(need_as_table(need))}" for need in saved.recipe]
    blocks += [f"[[{DOWNLOAD}]]\n{text_of(pin.as_data())}" for pin in saved.pins]
    if machine := as_table(saved.machine):
        blocks.append(f"{comment(_ABOUT_MACHINE)}[{MACHINE}]\n{text_of(machine)}")
    return "\n".join(blocks)


def _about(need: Need) -> list[str]:
    places = [f"{each.file}:{each.line} ({each.text})" for each in need.witnesses[:_MOST_PLACES]]
    where = f", for {', '.join(places)}" if places else ""
    return [f"Cures {need.cure}{where}.", f"To do without it: {lasting_fix_of_need(need)}."]


def _about_repairs(repairs: Sequence[RuleRepair], files: BuildFiles) -> Iterator[list[str]]:
    for rule in dict.fromkeys(repair.rule for repair in repairs):
        own = [repair for repair in repairs if repair.rule == rule]
        lines = [f"Repaired in each command, by the rule {rule}:"]
        for repair in own[:_MOST_PLACES]:
            place = files.place_of(repair)
            lines.append(f"- {place}: {repair.message}" if place else f"- {repair.message}")
        lines += [f"- and {len(own) - _MOST_PLACES} more"] if len(own) > _MOST_PLACES else []
        yield [*lines, f"To do without it: {lasting_fix(rule)}."]
