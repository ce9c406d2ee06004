"""A worksheet to print, with its answer key on the second page: worksheet.pdf."""

import textwrap

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.backends.backend_pdf import PdfPages

from mplgames import Theme
from mplgames.minesweeper import puzzles

A4 = 8.27, 11.69
paper = Theme(covered="#d5d5d5", opened="white", tray="#555555", digits=["black"] * 8)
# The number of puzzles at each difficulty. Another seed makes another worksheet.
counts = {1: 2, 2: 2, 3: 1, 4: 1}
sheet = []
for difficulty, count in counts.items():
    sheet += puzzles(count, difficulty, seed=1)

with PdfPages("worksheet.pdf") as pdf:
    fig, axes = plt.subplots(3, 2, figsize=A4, gridspec_kw={"hspace": 0.3})
    fig.suptitle("Find a cell that must be safe, and say why", y=0.96, size=16)
    fig.text(0.5, 0.92, "A number counts the mines that touch it, corners included.", ha="center")
    for number, (ax, puzzle) in enumerate(zip(axes.flat, sheet, strict=True), 1):
        puzzle.position.plot(ax, theme=paper, labels=True)
        ax.set_title(f"Puzzle {number}: {puzzle.position.mine_count} mines")
    pdf.savefig(fig)
    plt.close(fig)

    fig, axes = plt.subplots(6, 1, figsize=A4)
    fig.subplots_adjust(left=0.05, right=0.32, bottom=0.03, top=0.92, hspace=0.08)
    fig.suptitle("Answers, with cells as (row, column)", y=0.96, size=16)
    for number, (ax, puzzle) in enumerate(zip(axes, sheet, strict=True), 1):
        puzzle.position.plot(ax, theme=paper, labels=True, highlight=puzzle.safe)
        safe = ", ".join(f"({row}, {col})" for row, col in np.argwhere(puzzle.safe))
        lines = [f"Puzzle {number}. Safe: {safe}", f"Why {puzzle.hint.cell} is safe:"]
        lines += [f"{n}. {step}" for n, step in enumerate(puzzle.hint.steps, 1)]
        key = "\n".join(textwrap.fill(line, 90, subsequent_indent="    ") for line in lines)
        ax.text(1.03, 0.92, key, transform=ax.transAxes, va="top", size=8)
    pdf.savefig(fig)
    plt.close(fig)
