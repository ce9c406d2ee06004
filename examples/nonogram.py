"""A nonogram: clues along the edges, and painting by dragging across cells."""

from contextlib import suppress
from itertools import combinations, groupby

import matplotlib.pyplot as plt
import numpy as np

from mplgames.toolkit import Game, Look, Readout, Rules, cell_on, lines, move

BLANK, FILLED, CROSSED = range(3)


def run_lengths(line):
    return [len(list(run)) for is_filled, run in groupby(line) if is_filled]


def clues(picture):
    """Return the lengths of each row's runs of filled cells, such as "3 1"."""
    return [" ".join(map(str, run_lengths(row))) or "0" for row in picture]


def lines_with_same_clue(line):
    """Return every line of cells that has the same clue as `line`, as rows of a boolean array."""
    runs, cells = np.array(run_lengths(line), int), np.arange(len(line))[:, None]
    gaps = np.array(list(combinations(range(len(line) - runs.sum() + 1), len(runs))))[:, None]
    ends = gaps + runs.cumsum()
    return ((ends - runs <= cells) & (cells < ends)).any(axis=2)


def deducible(picture):
    """Return a mask of the cells that follow from the clues, taking one line at a time."""
    known, changed = np.zeros(picture.shape, bool), True
    while changed:
        count_before = known.sum()
        for line, sure in zip([*picture, *picture.T], [*known, *known.T], strict=True):
            agrees = lines_with_same_clue(line) == line
            sure |= agrees[agrees[:, sure].all(axis=1)].all(axis=0)  # `sure` is a view of `known`
        changed = known.sum() > count_before
    return known


class Nonogram(Rules):
    def __init__(self, size=10, *, seed=None):
        super().__init__(seed, size=size)
        rng = self.stable_rng()
        self.picture = np.array([[rng.random() < 0.6 for _ in range(size)] for _ in range(size)])
        # Fill in doubtful cells until logic decides them all, so that there is one solution.
        while doubtful := np.argwhere(~deducible(self.picture) & ~self.picture).tolist():
            self.picture[tuple(rng.choice(doubtful))] = True
        self.shape, self.marks = (size, size), np.full((size, size), BLANK)

    @property
    def actions(self):
        return [("mark", row, col, mark) for row, col, mark in np.ndindex(*self.shape, 3)]

    @property
    def status(self):
        return "won" if np.array_equal(self.marks == FILLED, self.picture) else "playing"

    @move
    def mark(self, row, col, mark):
        cell = cell_on(self.shape, row, col)
        if mark not in (BLANK, FILLED, CROSSED):
            raise ValueError(f"a mark is 0 (blank), 1 (filled) or 2 (crossed), not {mark!r}")
        if self.over or self.marks[cell] == mark:
            return False
        self.marks[cell] = mark


class NonogramGame(Game):
    rules = Nonogram
    title = "Nonogram"
    goal = "A clue gives the lengths of the runs of filled cells in its row or column, in order."
    mouse_help = (("Click, drag", "Fill"), ("Right click, right drag", "Cross out"))
    cell_sizes = (20, 36)

    def click(self, row, col, button):
        mark = CROSSED if button == "right" else FILLED
        self.play("mark", row, col, BLANK if self.board.marks[row, col] == mark else mark)

    def drag(self, row, col, button):
        start, mark = self.ui.drag_start, CROSSED if button == "right" else FILLED
        if (row, col) == start:  # a stroke marks blank cells, or erases if it starts on its mark
            self.old, self.new = (mark, BLANK) if self.board.marks[start] == mark else (BLANK, mark)
            self.is_horizontal = None
        elif self.is_horizontal is None:  # the second cell decides between a row and a column
            self.is_horizontal = row == start[0]
        cell = (start[0], col) if self.is_horizontal else (row, start[1])
        if self.board.marks[cell] == self.old:
            self.play("mark", *cell, self.new)

    def codes(self, board, view):
        return board.marks[view]

    def look(self, mark):
        theme, cross = self.theme, [[(-0.2, -0.2), (0.2, 0.2)], [(-0.2, 0.2), (0.2, -0.2)]]
        if mark == FILLED:
            return Look(theme.accent, raised=True)
        return Look(theme.opened, (lines(cross, theme.muted, 0.07),) if mark == CROSSED else ())

    def describe(self, row, col):
        return ("blank", "filled", "crossed out")[self.shown.marks[row, col]]

    def edge_labels(self):
        return {"left": clues(self.shown.picture), "top": clues(self.shown.picture.T)}

    def borders(self):
        fifths = range(5, len(self.shown.marks), 5)
        return {"rows": fifths, "cols": fifths}

    def readouts(self):
        to_fill = self.shown.picture.sum() - (self.shown.marks == FILLED).sum()
        return Readout("TO FILL", str(to_fill)), super().readouts()[-1]


if __name__ == "__main__":
    game = NonogramGame()
    with suppress(KeyboardInterrupt):
        plt.show()
