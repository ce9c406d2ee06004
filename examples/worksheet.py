"""A worksheet to print, with its answer key on the second page: worksheet.pdf."""

import textwrap

import matplotlib.pyplot as plt
from matplotlib.backends.backend_pdf import PdfPages

from mplgames import Theme
from mplgames.minesweeper import Board, hint

paper = Theme(covered="#d5d5d5", opened="white", tray="#555555", digits=["black"] * 8)
positions = []
for seed in range(6):
    board = Board(rows=6, cols=7, mines=8, seed=seed, no_guess=True)
    board.reveal(2, 3)
    positions.append(board.position)

titles = {False: "Mark every cell that must be safe or a mine", True: "Answers: chance of a mine"}
with PdfPages("worksheet.pdf") as pdf:
    for answers, title in titles.items():
        fig, axes = plt.subplots(3, 2, figsize=(8.27, 11.69), gridspec_kw={"hspace": 0.45})
        fig.suptitle(title, y=0.95, size=16)
        for number, (ax, position) in enumerate(zip(axes.flat, positions, strict=True), 1):
            position.plot(ax, theme=paper, labels=True, odds=answers)
            ax.set_title(f"Puzzle {number}: {position.mine_count} mines")
            if answers:
                start = textwrap.fill(hint(position).reason, 56)
                ax.text(0.5, -0.02, start, transform=ax.transAxes, ha="center", va="top", size=8)
        pdf.savefig(fig)
        plt.close(fig)
