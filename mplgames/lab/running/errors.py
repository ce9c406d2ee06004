"""The exceptions that say that an agent is at fault."""

#: How the reason for a forfeit begins if the error was in the teacher's adapter.
ADAPTER_FAILED = "the teacher's adapter failed"


class BadAgentError(ValueError):
    """The agent is missing, or is unusable before any move is requested."""


class ForfeitError(Exception):
    """The agent forfeits this game. The message is the reason; `details` may be a traceback."""

    def __init__(self, reason: str, details: str = "") -> None:
        super().__init__(reason)
        self.details = details
