"""A worksheet to print, with its answer key on the second page: worksheet.pdf."""

import textwrap

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.backends.backend_pdf import PdfPages

from mplgames import Theme
from mplgames.minesweeper import puzzles

paper = Theme(covered="#d5d5d5", opened="white", tray="#555555", digits=["black"] * 8)
# How many of each difficulty. Another seed makes another worksheet.
counts = {1: 2, 2: 2, 3: 1, 4: 1}
sheet = [each for level, count in counts.items() for each in puzzles(count, level, seed=1)]

titles = {False: "Find a cell that must be safe, and say why", True: "Answers"}
with PdfPages("worksheet.pdf") as pdf:
    for answers, title in titles.items():
        fig, axes = plt.subplots(3, 2, figsize=(8.27, 11.69), gridspec_kw={"hspace": 0.6})
        fig.suptitle(title, y=0.95, size=16)
        for number, (ax, puzzle) in enumerate(zip(axes.flat, sheet, strict=True), 1):
            position = puzzle.position
            position.plot(ax, theme=paper, labels=True)
            ax.set_title(f"Puzzle {number}: {position.mine_count} mines")
            if answers:
                safe = ", ".join(f"({row}, {col})" for row, col in np.argwhere(puzzle.safe))
                key = f"{textwrap.fill(f'Safe: {safe}', 56)}\n{textwrap.fill(puzzle.reason, 56)}"
                ax.text(0.5, -0.02, key, transform=ax.transAxes, ha="center", va="top", size=8)
        pdf.savefig(fig)
        plt.close(fig)
