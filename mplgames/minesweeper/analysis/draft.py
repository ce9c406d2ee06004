"""The rules of the analysis board: a position in which anything can be changed."""

from typing import Any, Self

import numpy as np

from ...core.grid import Grid
from ...core.rules import move
from ...core.validation import cell_on, whole_number
from ..position import COVERED, FLAG, Codes, Position
from ..position_rules import PositionRules
from ..settings import SETTINGS
from ..solver.clues import check_numbers

#: What a cell can be set to, as `Position.symbols` shows it, and the code of each.
CODES = {".": COVERED, "F": FLAG} | {str(number): number for number in range(9)}
SIZE_AND_GRID = "rows", "cols", "mines", "grid", "wrap"


class Draft(PositionRules):
    """A position that is being set up, and need not be possible. Its settings are `Board`'s."""

    name = "Minesweeper position"
    setting_table = tuple(each for each in SETTINGS if each.name in SIZE_AND_GRID)

    def __init__(
        self, rows: int, cols: int, mines: int, grid: str, wrap: bool, seed: int | None = None
    ) -> None:
        cells = Grid(rows, cols, grid, wrap)
        mines = whole_number("mines", mines, 0, cells.size)
        position = Position(np.full(cells.shape, COVERED), mines, grid=cells)
        super().__init__(position, seed, rows=rows, cols=cols, mines=mines, grid=grid, wrap=wrap)

    @classmethod
    def of(cls, position: Position) -> Self:
        """Return a draft that starts from a position."""
        check_numbers(position)
        grid = position.grid
        draft = cls(grid.rows, grid.cols, position.mine_count, grid.kind, grid.wrap)
        draft.position = position
        return draft

    @property
    def started(self) -> bool:
        """Always False, since this is no game to time or to resume."""
        return False

    @move
    def put(self, row: int, col: int, symbol: str) -> bool:
        """Make a cell a number from "0" to "8", a flag "F", or covered "."."""
        cell = cell_on(self.shape, row, col)
        if symbol not in CODES:
            raise ValueError(f'a cell is "0" to "8", "F" or ".", not {symbol!r:.20}')
        codes = self.position.codes()
        codes[cell] = CODES[symbol]
        return self._update(codes, self.position.mine_count)

    @move
    def set_mine_count(self, mines: int) -> bool:
        """Say how many mines the whole board has."""
        return self._update(self.position.codes(), mines)

    def fresh(self, seed: int | None = None, **changes: Any) -> Self:
        """Return a covered board or, given `changes`, one with as many of these cells as fit."""
        draft = super().fresh(seed, **changes)
        if changes:
            codes, (rows, cols) = draft.position.codes(), np.minimum(self.shape, draft.shape)
            codes[:rows, :cols] = self.position.codes()[:rows, :cols]
            draft._update(codes, draft.position.mine_count)
        return draft

    def _update(self, codes: Codes, mines: int) -> bool:
        """Set the cells and the mine count, and return whether anything changed."""
        old, numbers, flags = self.position, np.maximum(codes, COVERED), codes == FLAG
        self.position = Position(numbers, mines, flags, grid=self.grid, first_click=old.first_click)
        self.settings["mines"] = self.position.mine_count  # for the settings panel
        return self.position != old
