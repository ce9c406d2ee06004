"""Polygons that change colour when they are clicked, through `pick_event`."""

from itertools import cycle

import matplotlib.pyplot as plt
from matplotlib.patches import RegularPolygon

fig, ax = plt.subplots(figsize=(7, 2.5))
ax.set(xlim=(2.4, 7.6), ylim=(-0.7, 0.7), aspect="equal", title="Click any polygon")
for sides in range(3, 8):
    ax.add_patch(RegularPolygon((sides, 0), sides, radius=0.45, color="steelblue", picker=True))
colors = cycle(["tomato", "gold", "seagreen", "orchid"])


def on_pick(event):
    # matplotlib has already worked out which polygon was hit.
    event.artist.set_color(next(colors))
    fig.canvas.draw_idle()


fig.canvas.mpl_connect("pick_event", on_pick)
plt.show()
