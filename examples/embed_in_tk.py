"""Minesweeper inside a Tk application, with no pyplot."""

import tkinter as tk
from contextlib import suppress
from tkinter import ttk

from matplotlib.backends.backend_tkagg import FigureCanvasTkAgg
from matplotlib.figure import Figure

from mplgames import Minesweeper

root = tk.Tk()
root.title("My application")
canvas = FigureCanvasTkAgg(Figure(figsize=(4.2, 5.4)), root)
game = Minesweeper(ax=canvas.figure.add_axes((0, 0, 1, 1)))

status = ttk.Label(root, text="ready", padding=6)
game.on("change", lambda game: status.configure(text=game.board.status))
ttk.Button(root, text="New game", command=game.new_game).pack(side="bottom", pady=6)
status.pack(side="bottom")
canvas.get_tk_widget().pack(fill="both", expand=True)
with suppress(KeyboardInterrupt):
    root.mainloop()
