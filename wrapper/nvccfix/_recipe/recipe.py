"""A project's needs, one on each topic."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import dropwhile
from typing import Any, TypeVar

from nvccfix._recipe.needs import BaseNeed, Need

_Kind = TypeVar("_Kind", bound=BaseNeed)


@dataclass(frozen=True)
class Recipe:
    """The needs in the order in which they came."""

    needs: tuple[Need, ...] = ()

    def __iter__(self) -> Iterator[Need]:
        return iter(self.needs)

    def __bool__(self) -> bool:
        return bool(self.needs)

    def every(self, kind: type[_Kind]) -> list[_Kind]:
        return [need for need in self.needs if isinstance(need, kind)]

    def find(self, kind: type[_Kind]) -> _Kind | None:
        return next(iter(self.every(kind)), None)

    def on(self, topic: str) -> Need | None:
        return next((need for need in self.needs if need.topic == topic), None)

    def adding(self, needs: Iterable[Need]) -> "Recipe":
        """Joins each need with the one on its topic. What then asks for more than before moves to the end."""
        by_topic = {need.topic: need for need in self.needs}
        for need in needs:
            if earlier := by_topic.get(need.topic):
                need = _joined(need, earlier)
                if need != earlier:
                    del by_topic[need.topic]
            by_topic[need.topic] = need
        return Recipe(tuple(by_topic.values()))

    def without(self, needs: Iterable[Need]) -> "Recipe":
        topics = {need.topic for need in needs}
        return Recipe(tuple(need for need in self.needs if need.topic not in topics))

    def tried(self, remaining: Collection[str]) -> "Recipe":
        """Ends the trial of each need of which a problem is not among those `remaining`."""
        return Recipe(
            tuple(
                need
                if all(problem in remaining for problem in need.on_trial)
                else replace(need, on_trial=tuple(key for key in need.shortfalls if key in remaining))
                for need in self.needs
            )
        )

    @property
    def optional(self) -> "Recipe":
        """Keeps the first need that is on trial for a shortfall, and the cures that its CUDA code has called for."""
        return Recipe(tuple(dropwhile(lambda need: not need.shortfalls, self.needs))).cured

    @property
    def cured(self) -> "Recipe":
        """Keeps what failures called for, and leaves out what each run works out anew."""
        return Recipe(tuple(need for need in self.needs if need.origin in ("cure", "foresight")))


def _joined(later: Need, earlier: Any) -> Need:
    """Joins what two needs on one topic ask for, and their histories. A cure's history outlasts any other."""
    both: Need = later.joined(earlier)
    if earlier.origin != "cure":
        is_news = later.origin == "cure" or both != earlier
        return both if is_news else earlier
    told = later if both != earlier and later.why else earlier
    witnesses = earlier.witnesses
    if later.origin == "cure":
        witnesses = witnesses and later.witnesses and tuple(dict.fromkeys((*witnesses, *later.witnesses)))
    on_trial = earlier.on_trial and tuple(dict.fromkeys((*earlier.on_trial, *later.on_trial)))
    return replace(
        both, cure=told.cure, why=told.why, note=told.note, origin="cure", on_trial=on_trial, witnesses=witnesses
    )
