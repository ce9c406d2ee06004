"""A polygon that changes colour when it is clicked, through `button_press_event`."""

from itertools import cycle

import matplotlib.pyplot as plt
from matplotlib.patches import RegularPolygon

fig, ax = plt.subplots(figsize=(4, 4))
ax.set(xlim=(-1.2, 1.2), ylim=(-1.2, 1.2), aspect="equal", title="Click the hexagon")
polygon = ax.add_patch(RegularPolygon((0, 0), 6, radius=1, facecolor="steelblue"))
colors = cycle(["tomato", "gold", "seagreen", "steelblue"])


def on_press(event):
    # Every press in the figure arrives here, so it is up to us to check where it landed.
    inside, _ = polygon.contains(event)
    if inside:
        polygon.set_facecolor(next(colors))
        fig.canvas.draw_idle()


fig.canvas.mpl_connect("button_press_event", on_press)
plt.show()
