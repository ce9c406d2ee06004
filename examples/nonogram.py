"""A nonogram: clues along the edges, and painting by dragging across cells."""

from itertools import groupby

import matplotlib.pyplot as plt
import numpy as np

from mplgames.toolkit import Game, Look, Readout, Rules, cell_on, lines, move

BLANK, FILLED, CROSSED = range(3)


def clues(picture):
    """Return the lengths of each row's runs of filled cells, such as "3 1"."""
    runs = ([len(list(run)) for is_filled, run in groupby(row) if is_filled] for row in picture)
    return [" ".join(map(str, lengths)) or "0" for lengths in runs]


class Nonogram(Rules):
    def __init__(self, size=10, *, seed=None):
        super().__init__(seed, size=size)
        rng = self.stable_rng()
        self.picture = np.array([[rng.random() < 0.6 for _ in range(size)] for _ in range(size)])
        self.marks = np.full((size, size), BLANK)

    @property
    def shape(self):
        return self.marks.shape

    @property
    def status(self):
        # Any picture that fits the clues will do.
        filled = self.marks == FILLED
        fits = clues(filled) == clues(self.picture) and clues(filled.T) == clues(self.picture.T)
        return "won" if fits else "playing"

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
    goal = (
        "Fill cells to fit the clues. A clue gives the lengths of the runs of filled cells in its "
        "row or column, in order, with a gap between each two."
    )
    mouse_help = (("Click, drag", "Fill"), ("Right click, drag", "Cross out"))
    cell_sizes = (20, 36)

    def click(self, row, col, button):
        mark = CROSSED if button == "right" else FILLED
        self.play("mark", row, col, BLANK if self.board.marks[row, col] == mark else mark)

    def drag(self, row, col, button):
        # The first cell of a stroke is clicked, and the rest follow it.
        if (row, col) == self.ui.drag_start:
            self.click(row, col, button)
        else:
            self.play("mark", row, col, self.board.marks[self.ui.drag_start])

    def preview(self, row, col, button):
        return [(row, col)]

    def codes(self, board, view):
        return board.marks[view]

    def look(self, mark):
        theme, cross = self.theme, [[(-0.2, -0.2), (0.2, 0.2)], [(-0.2, 0.2), (0.2, -0.2)]]
        if mark == FILLED:
            return Look(theme.accent, raised=True)
        return Look(theme.opened, (lines(cross, theme.muted, 0.07),) if mark == CROSSED else ())

    def edge_labels(self):
        return {"left": clues(self.shown.picture), "top": clues(self.shown.picture.T)}

    def borders(self):
        fifths = range(5, len(self.shown.marks), 5)
        return {"rows": fifths, "cols": fifths}

    def readouts(self):
        to_fill = self.shown.picture.sum() - (self.shown.marks == FILLED).sum()
        _, clock = super().readouts()
        return Readout("TO FILL", str(to_fill)), clock


if __name__ == "__main__":
    game = NonogramGame()
    plt.show()
