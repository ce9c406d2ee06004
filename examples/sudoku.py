"""Sudoku: typing at the cursor, heavy borders and three readouts."""

from contextlib import suppress

import matplotlib.pyplot as plt
import numpy as np

from mplgames.toolkit import Button, Game, Look, Message, Readout, Rules, cell_on, mix, move, text

ROW, COL = np.indices((9, 9))
# PEERS[row, col] marks the other cells in that cell's row, column or box.
PEERS = np.any([np.equal.outer(part, part) for part in (ROW, COL, ROW // 3 * 3 + COL // 3)], axis=0)
PEERS[ROW, COL, ROW, COL] = False
GIVEN, CLASHING = 10, 20  # added to a digit, to make its code


class Sudoku(Rules):
    shape = (9, 9)
    actions = tuple(("enter", row, col, digit) for row, col, digit in np.ndindex(9, 9, 10))

    def __init__(self, *, seed=None):
        super().__init__(seed)
        rng = self.stable_rng()

        def shuffled_lines():
            """Return 0 to 8 in a random order that keeps each band of three lines together."""
            bands = rng.permutation(range(3))
            return [3 * band + line for band in bands for line in rng.permutation(range(3))]

        # Any solved grid stays solved when its digits, its bands or a band's lines change places.
        solved = np.array(rng.permutation(range(1, 10)))[(3 * ROW + ROW // 3 + COL) % 9]
        self.digits = solved[np.ix_(shuffled_lines(), shuffled_lines())]
        # Blank only cells whose peers show all eight other digits, so logic can fill them again.
        for cell in rng.permutation(np.ndindex(9, 9)):
            if len(set(self.digits[PEERS[cell]]) - {0}) == 8:
                self.digits[cell] = 0
        self.given = self.digits > 0

    @property
    def clashes(self):
        """A mask of the cells whose digit is repeated in their row, column or box."""
        same_digit = np.equal.outer(self.digits, self.digits)
        return (same_digit & PEERS).any(axis=(2, 3)) & (self.digits > 0)

    @property
    def status(self):
        return "won" if self.digits.all() and not self.clashes.any() else "playing"

    @move
    def enter(self, row, col, digit):
        cell = cell_on(self.shape, row, col)
        if digit not in range(10):
            raise ValueError(f"a digit is 1 to 9, or 0 to erase, not {digit!r}")
        if self.over or self.given[cell] or self.digits[cell] == digit:
            return False
        self.digits[cell] = digit


class SudokuGame(Game):
    rules = Sudoku
    title = "Sudoku"
    goal = "Fill each row, column and box with the digits 1 to 9. Choose a cell and type its digit."
    mouse_help = (("Right click", "Erase"),)
    keypad = "123456789"

    def typed(self, row, col, text):
        if text in "0123456789":  # also true for "", which Delete sends, and which erases
            self.play("enter", row, col, int(text or 0))

    def click(self, row, col, button):
        if button == "right":
            self.play("enter", row, col, 0)

    def codes(self, board, view):
        return (board.digits + GIVEN * board.given + CLASHING * board.clashes)[view]

    def look(self, code):
        theme = self.theme
        digit = code % 10
        is_given = code % CLASHING > GIVEN
        color = mix(theme.opened, theme.covered, 0.3) if is_given else theme.opened
        ink = theme.text if is_given else theme.accent
        if code > CLASHING:
            ink = theme.danger
        return Look(color, (text(str(digit or ""), ink, 0.55, bold=is_given),))

    def describe(self, row, col):
        board = self.shown
        words = [str(board.digits[row, col] or "empty")]
        if board.given[row, col]:
            words.append("given")
        if board.clashes[row, col]:
            words.append("clashing")
        return ", ".join(words)

    def borders(self):
        return {"rows": (3, 6), "cols": (3, 6)}

    def readouts(self):
        empty = (self.shown.digits == 0).sum()
        clashes = self.shown.clashes.sum()
        _, clock = super().readouts()
        return Readout("EMPTY", str(empty)), Readout("CLASHES", str(clashes)), clock

    def message(self):
        start = "Tap a cell, then a digit." if self.ui.touch else "Click a cell and type a digit."
        return Message(start) if self.history.cursor == 0 else super().message()

    def tools(self):
        start_over = Button("retry", label="Start over", enabled=self.history.cursor > 0)
        return start_over, *super().tools()


if __name__ == "__main__":
    game = SudokuGame()
    with suppress(KeyboardInterrupt):
        plt.show()
