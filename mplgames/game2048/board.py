"""The rules of 2048: slide every line, merge equal neighbours, and add a tile.

Read as far as `Board.status` to understand the game. The rest serves figures, agents and saves.
"""

import math
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from ..core import rules
from ..core.rng import nth
from ..core.validation import IllegalMoveError, cell_on, real_number, whole_number
from .settings import SETTINGS, SIZE
from .sliding import (
    DIRECTIONS,
    FOUR_ODDS,
    MAX_TILE,
    Merge,
    Rows,
    Tiles,
    checked_direction,
    checked_rows,
    legal_directions,
    merge_line,
    slide_rows,
    with_tile,
)


class Board(rules.Rules):
    """A game of 2048 with no figure.

    Parameters
    ----------
    size : int or (int, int)
        The side, or rows and columns, from 2 to 16.
    rows, cols : int, optional
        One side, in place of that in `size`.
    seed : int, optional
        The same seed and moves always give the same game.
    target : int
        The tile that wins, a power of two from 8 up. Play may go on afterwards.
    four_odds : float
        The chance that a new tile is a 4.

    Attributes
    ----------
    score : int
        The sum of all merged tiles.
    target : int

    Notes
    -----
    A subclass may override `merge`, `spawn` and `move`. If it overrides ``__init__``, it must
    accept the same keywords, and may add its own.
    """

    name = "2048"
    setting_table = SETTINGS
    view_module = "mplgames.game2048.view"
    score: int

    def __init__(
        self,
        size: int | Sequence[int] = 4,
        *,
        rows: int | None = None,
        cols: int | None = None,
        seed: int | None = None,
        target: int = 2048,
        four_odds: float = FOUR_ODDS,
    ) -> None:
        height, width = SIZE.check(size)
        size = (height if rows is None else rows, width if cols is None else cols)
        super().__init__(seed, size=size, target=target, four_odds=four_odds)
        self.target: int = self.settings["target"]
        self._fours_below = math.ceil(self.settings["four_odds"] * 2**32)
        height, width = self.settings["size"]
        self.score = self._spawned = 0
        self._rows: Rows = ((0,) * width,) * height
        for _ in range(2):
            self._add_tile(self._rows)

    @property
    def tiles(self) -> Tiles:
        """Face values, 0 where empty."""
        return rules.read_only(np.array(self._rows, np.int64))

    @rules.move
    def move(self, direction: str) -> bool:
        """Slide "up", "right", "down" or "left", then add a tile.

        Returns False, and adds no tile, if nothing moved.
        """
        if type(direction) is not str or direction not in DIRECTIONS:
            direction = checked_direction(direction)
        rows, points = slide_rows(self._rows, direction, self.merge)
        if rows == self._rows:
            return False
        self._add_tile(rows)
        self.score += points
        return True

    #: Returns a line slid towards its start, and the points gained. Override it as a method.
    merge: Merge = staticmethod(merge_line)

    def spawn(self, rows: Rows) -> tuple[int, int, int]:
        """Return the row, column and value of the tile to add to `rows`."""
        # One draw for each tile, found by its number, so undo cannot change what comes next.
        draw = nth(self.seed, self._spawned)
        where, which = draw >> 32, draw & 0xFFFFFFFF  # its high and low halves
        value = 4 if which < self._fours_below else 2
        cells = sum(rows, ())
        index = cells.index(0)
        skip = (where * cells.count(0)) >> 32
        while skip:
            index = cells.index(0, index + 1)
            skip -= 1
        width = len(rows[0])
        return index // width, index % width, value

    @property
    def legal_moves(self) -> list[str]:
        """The directions that would change the board."""
        if type(self).move is Board.move or self._on_trial:
            return legal_directions(self._rows, self.merge)
        return super().legal_moves

    @property
    def over(self) -> bool:
        """Whether no direction changes the board."""
        if type(self).move is Board.move:
            for row in self._rows:
                if 0 in row and any(row):  # the usual case, seen without trying a move
                    return False
        return not self.legal_moves

    @property
    def status(self) -> str:
        """One of "playing", "won" (from the target on, even when `over`) and "lost"."""
        if max(map(max, self._rows)) >= self.target:
            return "won"
        return "lost" if self.over else "playing"

    # What figures and records show

    @property
    def shape(self) -> tuple[int, int]:
        """The number of rows and columns."""
        return len(self._rows), len(self._rows[0])

    @property
    def label(self) -> str:
        """The settings in a few words, such as "4x4, to 512"."""
        return ", ".join(filter(None, ["{}x{}".format(*self.shape), super().label]))

    def __str__(self) -> str:
        width = len(str(max(map(max, self._rows))))
        return "\n".join(" ".join(f"{tile or '.':>{width}}" for tile in row) for row in self._rows)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.label}: {self.status}, score {self.score}>"

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(f"{self!r}\n{self}")

    def record_figures(
        self, seconds: float, clicks: int, start: Self | None = None
    ) -> dict[str, float]:
        """Return the largest tile and the number of moves."""
        return {"Top tile": max(map(max, self._rows)), "Moves": self.turn}

    # Agents

    @rules.default_property
    def actions(self) -> list[str]:
        """The four directions, clockwise from "up"."""
        return list(DIRECTIONS)

    def observation(self) -> Tiles:
        """Return what an agent is shown: its own copy of the tiles."""
        return np.array(self._rows, np.int64)

    def moves_for(self, answer: Any) -> list[rules.Move]:
        """Turn an agent's direction, or its place in `actions`, into a move."""
        if rules.is_number(answer):
            answer = rules.action_for(answer, self.actions)
        return [("move", checked_direction(answer))]

    def evaluation_stats(self) -> dict[str, float]:
        """Return the score and the largest tile."""
        return {"score": self.score, "top_tile": max(map(max, self._rows))}

    # Given boards and saves

    @classmethod
    def from_tiles(cls, tiles: ArrayLike, **options: Any) -> Self:
        """Return a board that has these face values, 0 where empty."""
        rows = checked_rows(tiles)
        board = cls((len(rows), len(rows[0])), **options)
        board._rows = rows
        board._mark_as_given()
        return board

    _unchanging = frozenset({"_rows"})
    _restored = frozenset({"target", "score", "_rows", "_spawned", "_fours_below"})

    def get_state(self) -> dict[str, Any]:
        """Return the tiles, the score and how many tiles have appeared, as JSON values."""
        return {"tiles": self.tiles.tolist(), "score": self.score, "spawned": self._spawned}

    def set_state(self, state: dict[str, Any]) -> None:
        """Take on a state that `get_state` gave, or raise ValueError."""
        if np.shape(state["tiles"]) != self.shape:
            raise ValueError("the tiles do not fit a {}x{} board".format(*self.shape))
        if self._has_usual_tiles():
            rows = checked_rows(state["tiles"])
        else:
            rows = tuple(
                tuple(whole_number("tile", tile, 0, MAX_TILE) for tile in row)
                for row in state["tiles"]
            )
        score = state["score"]
        real_number("score", score, -(2**63), 2**63)  # a subclass may give or take any points
        spawned = whole_number("spawned", state["spawned"], 0, 2**63)
        self._rows, self.score, self._spawned = rows, score, spawned

    # What must be checked when a file or a subclass deals the tiles

    @property
    def has_usual_rules(self) -> bool:
        """Whether tiles move, merge and appear as the built-in agents assume."""
        usual_moves = type(self).move is Board.move and self._has_usual_tiles()
        return usual_moves and self.settings["four_odds"] == FOUR_ODDS

    def _has_usual_tiles(self) -> bool:
        """Whether tiles are powers of two. A subclass may deal and merge others."""
        return type(self).spawn is Board.spawn and type(self).merge is Board.merge

    def _add_tile(self, rows: Rows) -> None:
        if type(self) is Board and self._move_script is None and not self._observers:
            row, col, value = self.spawn(rows)  # nothing to check, and no history to tell
        else:
            row, col, value = self._checked_tile(rows, *self.chance(self.spawn, rows))
        self._rows = with_tile(rows, row, col, value)
        self._spawned += 1

    def _checked_tile(self, rows: Rows, row: int, col: int, value: int) -> tuple[int, int, int]:
        """Return a new tile if it can appear. It may come from a file or a subclass."""
        row, col = cell_on(self.shape, row, col)
        value = whole_number("a new tile", value, 1, MAX_TILE)
        if rows[row][col] or (value not in (2, 4) and self._has_usual_tiles()):
            raise IllegalMoveError(f"a {value} cannot appear at ({row}, {col})")
        return row, col, value
