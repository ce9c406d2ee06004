"""The rules of the analysis board: a position in which anything can be changed."""

from typing import Any, Self

import numpy as np

from ...core.grid import Grid
from ...core.rules import move
from ...core.validation import cell_on, whole_number
from ..position import COVERED, FLAG, Codes, Position
from ..position_rules import PositionRules
from ..settings import SETTINGS
from ..solver.clues import check_usual_numbers

#: The cell code for each symbol that a cell can be set to. The symbols are `Position.symbols`'s.
CODES = {".": COVERED, "F": FLAG} | {str(number): number for number in range(9)}
#: The names of the settings of `Board` that the analysis board also has.
SIZE_AND_GRID = "rows", "cols", "mines", "grid", "wrap"


class Draft(PositionRules):
    """An editable position, whose numbers may contradict each other. Each edit is a move."""

    name = "Minesweeper position"
    setting_table = tuple(setting for setting in SETTINGS if setting.name in SIZE_AND_GRID)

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
        check_usual_numbers(position)
        grid = position.grid
        draft = cls(grid.rows, grid.cols, position.mine_count, grid.kind, grid.wrap)
        draft.position = position
        return draft

    @property
    def started(self) -> bool:
        """Always False, since a draft is never timed or resumed."""
        return False

    @move
    def put(self, row: int, col: int, symbol: str) -> bool:
        """Set a cell to a number from "0" to "8", to "F" for a flag, or to "." for covered."""
        cell = cell_on(self.shape, row, col)
        if symbol not in CODES:
            raise ValueError(f'a cell is "0" to "8", "F" or ".", not {symbol!r:.20}')
        codes = self.position.codes()
        codes[cell] = CODES[symbol]
        return self._replace_position(codes, self.position.mine_count)

    @move
    def set_mine_count(self, mines: int) -> bool:
        """Set the number of mines on the whole board."""
        return self._replace_position(self.position.codes(), mines)

    def fresh(self, seed: int | None = None, **changes: Any) -> Self:
        """Return a new draft: all covered, or with the cells that still fit if settings change."""
        draft = super().fresh(seed, **changes)
        if changes:
            codes = draft.position.codes()
            rows, cols = np.minimum(self.shape, draft.shape)
            codes[:rows, :cols] = self.position.codes()[:rows, :cols]
            draft._replace_position(codes, draft.position.mine_count)
        return draft

    def _replace_position(self, codes: Codes, mines: int) -> bool:
        """Set the cells and the mine count, and return whether anything changed."""
        old = self.position
        numbers = np.maximum(codes, COVERED)  # a flagged cell counts as covered
        flags = codes == FLAG
        self.position = Position(numbers, mines, flags, grid=self.grid, first_click=old.first_click)
        self.settings["mines"] = self.position.mine_count  # for the settings panel
        return self.position != old
