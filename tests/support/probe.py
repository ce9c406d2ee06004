"""Run a program, and answer expressions on standard input from inside its event loop.

python probe.py -m MODULE [ARGUMENT ...]
python probe.py SCRIPT
"""

import json
import os
import queue
import runpy
import sys
import threading
import traceback
from pathlib import Path

import numpy as np

from mplgames.toolkit import Game

made = []  # every game that the program has created
timers = []  # references, to keep the timers alive
questions = queue.SimpleQueue()


def games():
    return made


def game():
    return games()[0]


def canvas_box():
    """Return the left, top, right and bottom of the game's canvas, in screen pixels."""
    canvas = game().fig.canvas
    if hasattr(canvas, "get_tk_widget"):
        left, top = canvas.get_tk_widget().winfo_rootx(), canvas.get_tk_widget().winfo_rooty()
    else:
        corner = canvas.mapToGlobal(canvas.rect().topLeft()) * canvas.device_pixel_ratio
        left, top = corner.x(), corner.y()
    width, height = canvas.get_width_height(physical=True)
    return left, top, left + width, top + height


def on_screen(game, row, col):
    """Return the screen pixel at the centre of a cell."""
    left, _, _, bottom = canvas_box()
    x, y = game.ax.transData.transform(game.squares[row, col].xy)
    return round(left + x), round(bottom - y)


def focus():
    """Do what a window manager would, since the virtual screen has none."""
    canvas = game().fig.canvas
    if hasattr(canvas, "get_tk_widget"):
        canvas.get_tk_widget().focus_force()
    else:
        canvas.activateWindow()


def full_redraw():
    """Redraw the figure off screen, save its pixels as a .npy file, and return the path."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg

    canvas = game().fig.canvas
    path = Path(os.environ["MPLGAMES_HOME"]).with_name("pixels.npy")
    FigureCanvasAgg.draw(canvas)  # into the buffer alone, so that the screen is not repainted
    np.save(path, canvas.buffer_rgba())
    return str(path)


def answer():
    """Evaluate each waiting expression, and print its value or traceback as JSON."""
    while not questions.empty():
        names = vars(sys.modules["__main__"]) | globals()
        try:
            reply = {"value": eval(questions.get(), names)}
            print("answer", json.dumps(reply, default=np.generic.item), flush=True)
        except Exception:
            print("answer", json.dumps({"error": traceback.format_exc()}), flush=True)


def listen():
    """Queue each line of standard input as an expression to evaluate."""
    # Unbuffered: a thread blocked on sys.stdin would hold its lock while Python exits.
    for line in open(0, "rb", buffering=0, closefd=False):  # noqa: SIM115
        questions.put(line.decode())
        page = sys.modules.get("mplgames.web.page")
        if page:  # a page's timers do not run until a browser connects
            page.server().loop.call_soon_threadsafe(answer)


def make_and_listen(game, *args, usual=Game.__init__, **options):
    """Create a game as usual, record it, and poll for expressions from its event loop."""
    usual(game, *args, **options)
    made.append(game)
    if "mplgames.web.page" not in sys.modules:
        timers.append(game.fig.canvas.new_timer(20, [(answer, (), {})]))
        timers[-1].start()


Game.__init__ = make_and_listen
threading.Thread(target=listen, daemon=True).start()
if sys.argv[1] == "-m":
    sys.argv = sys.argv[2:]
    runpy.run_module(sys.argv[0], run_name="__main__")
else:
    sys.argv = sys.argv[1:]
    runpy.run_path(sys.argv[0], run_name="__main__")
