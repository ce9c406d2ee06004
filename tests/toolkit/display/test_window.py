"""The wheel as each toolkit reports it, and the backends of macOS. All are simulated."""

from types import SimpleNamespace

import matplotlib.pyplot as plt
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.backends.registry import backend_registry
from playing import Player

from mplgames import Minesweeper
from mplgames.toolkit.display import window
from mplgames.toolkit.display.command_line import choose_backend


@pytest.fixture
def zoom_steps(monkeypatch):
    """Return a function that scrolls over a large board, and counts the steps of zoom."""

    def scroll(toolkit, count, pause, **event):
        game = Minesweeper(rows=100, cols=100, mines=10)
        monkeypatch.setattr(FigureCanvasAgg, "required_interactive_framework", toolkit)
        game.fig.set_canvas(FigureCanvasAgg(game.fig))
        player, factors = Player(game), []
        monkeypatch.setattr(game._control.navigation, "zoom", lambda by, about: factors.append(by))
        for number in range(count):
            monkeypatch.setattr(window, "perf_counter", lambda now=number * pause: now)
            player.mouse("scroll_event", (50, 50), **event)
        return sum(1 if factor > 1 else -1 for factor in factors)

    return scroll


def qt_wheel(eighths_of_a_degree):
    return SimpleNamespace(angleDelta=lambda: SimpleNamespace(y=lambda: eighths_of_a_degree))


@pytest.mark.parametrize(
    ("toolkit", "pause", "event", "steps"),
    [
        ("tk", 0.01, {"step": 1}, 9),
        ("tk", 0.01, {"step": -1 / 3}, -3),
        ("qt", 0.01, {"step": 1, "guiEvent": qt_wheel(120)}, 9),
        ("qt", 0.01, {"step": 2, "guiEvent": qt_wheel(4)}, 0),  # two pixels on a Mac's trackpad
        ("macosx", 0.01, {"step": 1}, 1),
        ("macos", 0.01, {"step": -1}, -1),
        ("macosx", 0.2, {"step": 1}, 9),
    ],
)
def test_nine_scroll_events(zoom_steps, toolkit, pause, event, steps):
    assert zoom_steps(toolkit, 9, pause, **event) == steps


@pytest.mark.parametrize("toolkit", ["macos", "macosx"])
def test_a_mac_window_is_drawn_in_full(monkeypatch, toolkit):
    monkeypatch.setattr(FigureCanvasAgg, "required_interactive_framework", toolkit)
    assert not window.WindowDisplay(FigureCanvasAgg()).can_blit


@pytest.mark.parametrize("installed", [["macos", "macosx", "tkagg"], ["macosx", "tkagg"]])
def test_the_command_takes_the_newest_mac_backend(monkeypatch, installed):
    chosen = []

    def switch_backend(name):
        if name not in installed:
            raise RuntimeError(f"'{name}' is not a recognised backend name")
        chosen.append(name)

    monkeypatch.delenv("MPLBACKEND")
    monkeypatch.setattr(plt, "get_backend", lambda auto_select: None)
    monkeypatch.setattr(plt, "switch_backend", switch_backend)
    monkeypatch.setattr(backend_registry, "resolve_backend", lambda name: (name, name))
    choose_backend(None, drawing_only=False)
    assert chosen == installed[:1]
