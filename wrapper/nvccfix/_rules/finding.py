"""What a rule is given, and what it gives back."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from nvccfix._base.settings import Settings
    from nvccfix._command.model import Argument, Edits
    from nvccfix._toolchain.machine import Toolchain


class Context:
    def __init__(self, settings: Settings, toolchain: Toolchain) -> None:
        self.settings: Settings = settings
        self.toolchain = toolchain


class Finding:
    """A fault, with the edits that repair it if there are any.

    `changes_result` is for a repair that is more than a respelling. `is_fatal` is for an unrepaired fault that is sure
    to fail the command. The user is told of both.
    """

    rule = ""  # the engine fills it in
    is_futile = False  # the result cannot be what the user asked for, so `run` does not wait for it

    def __init__(
        self,
        message: str,
        edits: Edits | None = None,
        added: Sequence[Argument] = (),
        environment: Mapping[str, str] | None = None,
        *,
        changes_result: bool = False,
        is_fatal: bool = False,
    ) -> None:
        self.message = message
        self.edits = edits or {}
        self.added = added
        self.environment = environment or {}
        self.is_announced = changes_result or is_fatal
        self.fixed = bool(edits or added or environment)
