"""Decides what of a project's last run goes into its recipe file."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace

from nvccfix._base.messages import say
from nvccfix._base.programs import numbers_in
from nvccfix._base.releases import dotted
from nvccfix._base.settings import VARIABLES, Settings
from nvccfix._build.project import stored_pins
from nvccfix._providers.libraries import download_names
from nvccfix._recipe.last_run import LastRun
from nvccfix._recipe.needs import NO_RELEASE, Component, Need, Toolkit
from nvccfix._recipe.recipe import Recipe
from nvccfix._recipe.witnesses import outdated
from nvccfix._replay.saved import Saved
from nvccfix._replay.vetting import LONGEST_LINE, mistakes_in
from nvccfix._toolchain.choice import ReleaseRange
from nvccfix._toolchain.fetch.pins import HOST_COMPILER, TOOLKIT
from nvccfix._toolchain.places import with_needed

_PATH = re.compile(r"""(?:(?<=-[IL])|(?<![\w./\\*-]))(?:[A-Za-z]:|~|(?=[/\\][^\s/\\]))[/\\][^\s'"`,;]*[/\\]""")
# Their values are a person's own GPUs, or free text.
_NAMED_WITH_A_VALUE, _NAMED_ALONE = ("--arch", "--disable"), ("--define", "--ccbin", "--allow-unsupported")


def content_of(last: LastRun, folder: str) -> Saved:
    """Keeps also what the recipe that the run started from has for other machines."""
    own = last.needs.without(outdated(last.needs.cured, folder) if folder else ())
    needs = last.passed_over.adding(_with_options(own, last))
    recipe = Recipe(tuple(filter(None, (_fit_for_a_file(need, folder) for need in needs))))
    machine = last.machine
    if last.passed_over:  # those needs are told by that machine
        machine = replace(last.other_machine, lacking=tuple(sorted({*machine.lacking, *last.other_machine.lacking})))
    names = with_needed(name for need in recipe.every(Component) for name in download_names(need))
    names |= {TOOLKIT, HOST_COMPILER} if recipe else set()
    pins = [*stored_pins(last.pins), *(pin for pin in stored_pins(last.other_pins) if pin.name in names)]
    return Saved(
        "", recipe, tuple(sorted(pins, key=lambda pin: (pin.platform, pin.name != TOOLKIT, pin.name))), machine
    )


def unsaved_options(last: LastRun) -> str:
    settings = dict(last.settings)
    valued = [
        f"{option} {value.replace(';', ',')}"
        for option in _NAMED_WITH_A_VALUE
        if (value := settings.get(VARIABLES[option]))
    ]
    return " ".join([*valued, *(option for option in _NAMED_ALONE if VARIABLES[option] in settings)])


def without_paths(text: str, folder: str) -> str:
    """Makes one printable line that tells nothing of this machine's folders."""
    if len(folder) > 1:
        text = re.sub(rf"{re.escape(folder)}[/\\]", "", text)
    if len(home := os.path.expanduser("~")) > 1:
        text = text.replace(home + os.sep, "~" + os.sep)
    text = _PATH.sub(".../", " ".join(text.split()))
    return "".join(character if character.isprintable() else "?" for character in text[:LONGEST_LINE])


def _with_options(recipe: Recipe, last: LastRun) -> Iterator[Need]:
    """Puts into the needs what the user's options said, since a replay does not have those."""
    settings, machine = Settings(dict(last.settings)), last.machine
    is_another = settings.nvcc and machine.cuda not in (NO_RELEASE, machine.own_cuda)
    asked = numbers_in(settings.cuda) or (machine.cuda if is_another else ())
    if asked and not recipe.find(Toolkit):
        recipe = recipe.adding([Toolkit(instead_of=machine.own_cuda, cure="wrong-toolkit", origin="user")])
    for need in recipe:
        if isinstance(need, Toolkit) and machine.cuda != NO_RELEASE:
            wanted = ReleaseRange(need.oldest, need.newest).within(
                ReleaseRange.named(asked) if asked else ReleaseRange()
            )
            why = (
                f"the project was built with CUDA {dotted(asked[:2])}" if asked and need.origin == "user" else need.why
            )
            if machine.cuda in wanted:
                need = replace(need, oldest=wanted.oldest, newest=wanted.newest, near=machine.cuda, why=why)
        yield replace(need, origin="cure") if need.origin == "user" and need.cure in settings.enabled else need


def _fit_for_a_file(need: Need, folder: str) -> Need | None:
    need = replace(need, why=without_paths(need.why, folder), note=without_paths(need.note, folder), on_trial=())
    if any(mistake.where[:1] == ("witnesses",) for mistake in mistakes_in(need)):
        need = replace(need, witnesses=())
    if mistake := next(mistakes_in(need), None):
        say(f"warning: {need.cure} is left out, so a replay must find it again: {mistake}")
        return None
    return need
