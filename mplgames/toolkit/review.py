"""A verdict on each move of a game, as a table and as a plot."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ..core.grid import Cell
from ..core.rules import Move
from ..core.tables import Table, Tabular

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True)
class ReviewedMove:
    """A review's verdict on one move.

    Attributes
    ----------
    turn : int
        The move's number, from 1. The move was made on ``history.board_at(turn - 1)``.
    move : tuple
    reason : str
        The verdict in a sentence.
    kind : str
        The verdict in a word or two, such as "forced guess". Empty for an ordinary move.
    is_mistake : bool
    cost : float
        What the move risked or lost, from 0 to 1, on the scale of `Review.cost_name`.
    on_screen : str
        The reason as it is worded beside the board, if that differs.
    outlines : dict
        The cells that the reason refers to, each with the name of a colour of the theme. A zoomed
        board pans to the last cell.
    proof : object, optional
        An explanation that the game shows by itself, in place of `on_screen` and `outlines`.
    """

    turn: int
    move: Move
    reason: str
    kind: str = ""
    is_mistake: bool = False
    cost: float = 0.0
    on_screen: str = ""
    outlines: Mapping[Cell, str] = field(default_factory=dict)
    proof: Any = field(default=None, compare=False, repr=False)


@dataclass(frozen=True, repr=False)
class Review(Tabular):
    """The result of `Game.review`. It prints as a table of the moves that have a verdict.

    Attributes
    ----------
    moves : list of ReviewedMove
        Every move, in order.
    summary : dict
        The game's statistics, as text by name, such as ``{"efficiency": "84%"}``.
    cost_name : str
        What each move's `cost` measures, such as "chance of a mine".
    """

    moves: list[ReviewedMove]
    summary: dict[str, str]
    cost_name: str

    @property
    def mistakes(self) -> list[ReviewedMove]:
        """The moves that were mistakes, in order."""
        return [move for move in self.moves if move.is_mistake]

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw each move's cost, with the mistakes highlighted, and return the Axes."""
        import matplotlib.pyplot as plt
        from matplotlib.ticker import PercentFormatter

        ax = ax or plt.figure(figsize=(6.4, 3.2), layout="constrained").add_subplot()
        others = [move for move in self.moves if move.cost and not move.is_mistake]
        for moves, color, label in (
            (others, "#56b4e9", "other"),
            (self.mistakes, "#d55e00", "mistake"),
        ):
            turns = [move.turn for move in moves]
            costs = [move.cost for move in moves]
            ax.vlines(turns, 0, costs, color=color)
            ax.plot(turns, costs, "o", color=color, markersize=4, label=label, clip_on=False)
        ax.set(xlabel="move", ylabel=self.cost_name, xlim=(0, len(self.moves) + 1), ylim=(0, None))
        ax.locator_params(axis="x", integer=True)
        ax.yaxis.set_major_formatter(PercentFormatter(1))
        ax.legend()
        return ax

    def _table(self) -> Table:
        """Return a table of the moves that have a verdict, with the summary as its notes."""
        rows = [
            (f"{move.turn:,}", move.kind, f"{move.cost:.1%}", move.reason)
            for move in self.moves
            if move.kind
        ]
        notes = [f"{name}: {value}" for name, value in self.summary.items()]
        if not rows:
            return Table([["No move is worth a remark."]], notes)
        return Table([("move", "verdict", self.cost_name, "reason"), *rows], notes, left=(1, 3))


#: Takes a game's history and a progress callback (from 0 to 1), and returns the game's review.
Reviewer = Callable[..., Review]
