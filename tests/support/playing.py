"""Playing a game through its canvas's real events."""

import sys

import numpy as np
from matplotlib.backend_bases import KeyEvent, LocationEvent, MouseEvent, TimerBase
from matplotlib.backends.backend_agg import FigureCanvasAgg

import mplgames.toolkit.game  # noqa: F401

LEFT, MIDDLE, RIGHT = 1, 2, 3


class FakeTimers:
    """Make Agg canvases pass for windows, whose time passes only in `wait`."""

    def __init__(self, monkeypatch):
        self.now, self.waiting = 0.0, {}
        outer = self

        class Timer(TimerBase):
            def _timer_start(self):
                outer.waiting[self] = outer.now + self.interval / 1000

            def _timer_stop(self):
                outer.waiting.pop(self, None)

        self.Timer = Timer
        monkeypatch.setattr(FigureCanvasAgg, "_timer_cls", Timer)
        monkeypatch.setattr(FigureCanvasAgg, "required_interactive_framework", "headless")
        for name, module in list(sys.modules.items()):
            if name.startswith("mplgames") and "perf_counter" in vars(module):
                monkeypatch.setattr(module, "perf_counter", lambda: self.now)

    def wait(self, seconds):
        end = self.now + seconds
        while self.waiting and min(self.waiting.values()) <= end:
            timer = min(self.waiting, key=self.waiting.get)
            self.now = self.waiting.pop(timer)
            timer._on_timer()
        self.now = end


class Player:
    """A mouse and a keyboard on one game. A target is a cell, a button's action, or pixels."""

    def __init__(self, game):
        self.game = game
        self.canvas = game.fig.canvas
        self.canvas.draw()

    def xy(self, target):
        if isinstance(target, np.ndarray):
            return target
        if isinstance(target, str):
            return self.button_xy(target)
        patch = self.game.squares[target]
        return self.game.ax.transData.transform(patch.xy)

    def button_xy(self, name):
        """Find the topmost button whose action, label or icon is `name`."""
        spots = reversed(self.game._control.navigation.hits.widgets.buttons)
        box = next(box for box, each in spots if name in (each.action, each.label, each.icon))
        bbox = self.game.ax.bbox
        return np.array(
            [bbox.x0 + (box.left + box.right) / 2, bbox.y1 - (box.top + box.bottom) / 2]
        )

    def mouse(self, name, target, button=None, **options):
        event = MouseEvent(name, self.canvas, *self.xy(target), button, **options)
        self.canvas.callbacks.process(name, event)

    def press(self, target, button=LEFT, **options):
        self.mouse("button_press_event", target, button, **options)

    def release(self, target, button=LEFT, **options):
        self.mouse("button_release_event", target, button, **options)

    def move(self, target):
        self.mouse("motion_notify_event", target)

    def click(self, target, button=LEFT, **options):
        where = self.xy(target)
        self.press(where, button, **options)
        self.release(where, button, **options)

    def drag(self, start, dx, dy):
        start = self.xy(start)
        self.press(start)
        self.move(np.add(start, (dx, dy)))
        self.release(np.add(start, (dx, dy)))

    def scroll(self, target, step):
        self.mouse("scroll_event", target, step=step)

    def leave(self):
        event = LocationEvent("figure_leave_event", self.canvas, 0, 0)
        self.canvas.callbacks.process(event.name, event)

    def keys(self, *keys, over=None):
        where = (0, 0) if over is None else self.xy(over)
        for key in keys:
            self.canvas.callbacks.process(
                "key_press_event", KeyEvent("key_press_event", self.canvas, key, *where)
            )
            self.canvas.callbacks.process(
                "key_release_event", KeyEvent("key_release_event", self.canvas, key, *where)
            )

    @property
    def scene(self):
        return self.game._connection.artist.scene

    @property
    def words(self):
        """The message under the board."""
        return self.game._connection.composer.message(live=True).words

    @property
    def panel(self):
        return self.game._control.panel()

    def pixels(self):
        return np.array(self.canvas.buffer_rgba())

    def color_at(self, target, dx=0, dy=0):
        x, y = self.xy(target)
        pixels = self.pixels()
        return tuple(pixels[int(len(pixels) - y + dy), int(x + dx), :3].tolist())

    def stale_pixels(self):
        """Count the pixels in which the canvas differs from a full redraw."""
        before = self.pixels()
        self.canvas.draw()
        return int((before != self.pixels()).any(axis=-1).sum())
