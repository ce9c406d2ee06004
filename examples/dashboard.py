"""Both games in one figure, with a live plot. Click a game to give it the keys."""

from contextlib import suppress

import matplotlib.pyplot as plt

from mplgames import Game2048, Minesweeper

fig, axes = plt.subplot_mosaic(
    [["mines", "tiles", "plot"]], figsize=(12.5, 5.4), layout="constrained"
)
minesweeper = Minesweeper(ax=axes["mines"])
game2048 = Game2048(ax=axes["tiles"])

plot = axes["plot"]
plot.set(title="2048 score", xlabel="move")
(line,) = plot.plot([], [])
scores_by_game = {}  # undo can bring back the previous game, so keep each game's scores


def update_plot(game):
    scores = scores_by_game.setdefault(game.history.id, [])
    # After an undo, this also drops the scores of the moves that were taken back.
    scores[game.board.turn :] = [game.board.score]
    line.set_data(range(len(scores)), scores)
    plot.set(xlim=(0, max(len(scores), 10)), ylim=(0, max(*scores, 50) * 1.1))
    fig.canvas.draw_idle()


game2048.on("change", update_plot)
update_plot(game2048)
with suppress(KeyboardInterrupt):
    plt.show()
