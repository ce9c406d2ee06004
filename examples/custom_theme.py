"""A theme of your own: start from a built-in one and change what you like."""

import matplotlib.pyplot as plt

from mplgames import Game2048, Minesweeper, Theme

meadow = Theme.named("light").replace(
    background="#f6f3e7",
    readout="#e6e0c8",
    tray="#d8cfae",
    covered="#8fc65c",
    opened="#f1e6c8",
    accent="darkgreen",
    tiles=plt.get_cmap("YlGn", 11)(range(11)),
)

fig, (left, right) = plt.subplots(1, 2, figsize=(8.6, 5.6), layout="constrained")
fig.set_facecolor(meadow.background)
Minesweeper(ax=left, theme=meadow)
Game2048(ax=right, theme=meadow)
plt.show()
