"""A game's stopwatch."""

from time import monotonic


class Clock:
    """A stopwatch that starts out stopped, at `elapsed` seconds."""

    def __init__(self, elapsed: float = 0.0) -> None:
        self._banked = elapsed
        self._since: float | None = None

    @property
    def running(self) -> bool:
        """Whether time is being counted. Set it to start or stop."""
        return self._since is not None

    @running.setter
    def running(self, running: bool) -> None:
        if running != self.running:
            self._banked = self.elapsed
            self._since = monotonic() if running else None

    @property
    def elapsed(self) -> float:
        """The seconds counted so far."""
        return self._banked + (0.0 if self._since is None else monotonic() - self._since)
