"""The base of rules that are about a position, with no mines behind it."""

from ..core.rules import Rules
from .position import Position


class PositionRules(Rules):
    """Rules whose state includes a `Position`. They have no end."""

    @property
    def position(self) -> Position:
        """The position as it stands."""
        raise NotImplementedError(f"{type(self).__name__} must define `position`")

    @property
    def shape(self) -> tuple[int, int]:
        """The number of rows and columns."""
        return self.position.shape

    @property
    def status(self) -> str:
        """Always "playing"."""
        return "playing"

    def observation(self) -> Position:
        """Return the position."""
        return self.position
