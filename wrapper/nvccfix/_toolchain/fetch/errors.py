"""Why nothing was fetched."""

NOT_OFFERED = "it is not offered"
WRONG_HASH = "a download has the wrong hash"
REFUSED = "refused: "  # starts a worker's line that is itself the reason, and that no other source can make good


class FetchError(Exception):
    """A download was refused or has failed.

    `reason` is a sentence with no final stop. `command` is what to type instead, where there is such a thing.
    """

    def __init__(self, reason: str, command: str = "", needs_consent: bool = False) -> None:
        super().__init__(f"{reason}. Try: {command}" if command else reason)
        self.reason = reason
        self.command = command
        self.needs_consent = needs_consent


class Unavailable(FetchError):
    """One source cannot deliver, so the next gets its turn."""


class Unreachable(Unavailable):
    """A source cannot deliver anything, so it is not asked for another version."""
