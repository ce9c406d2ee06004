"""Keys and buttons as each toolkit and layout reports them."""

import sys
from types import SimpleNamespace

import pytest
from matplotlib.backend_bases import KeyEvent
from matplotlib.backends.backend_agg import FigureCanvasAgg
from playing import Player

from mplgames import Game2048, Minesweeper

SHIFT, CTRL = 1, 4


@pytest.fixture
def tk_key(monkeypatch):
    def press(player, key, keysym, keycode, state=0):
        monkeypatch.setattr(sys, "platform", "linux")
        native = SimpleNamespace(keysym=keysym, keycode=keycode, state=state)
        event = KeyEvent("key_press_event", player.canvas, key, guiEvent=native)
        player.canvas.callbacks.process(event.name, event)

    def start(game_class, **options):
        game = game_class(**options)
        monkeypatch.setattr(FigureCanvasAgg, "required_interactive_framework", "tk")
        game.fig.set_canvas(FigureCanvasAgg(game.fig))
        return Player(game)

    return start, press


def moves(player):
    history = player.game.history
    return [step.move[1] for step in history.steps[: history.cursor]]


@pytest.mark.parametrize(
    "keys",
    [
        [("8", "KP_8", 80), ("6", "KP_6", 85), ("5", "KP_5", 84), ("2", "KP_2", 88)],
        [("ц", "Cyrillic_tse", 25), ("в", "Cyrillic_ve", 40), ("ы", "Cyrillic_yeru", 39)],
        [("ς", "Greek_finalsmallsigma", 25), ("δ", "Greek_delta", 40), ("σ", "Greek_sigma", 39)],
        [("z", "z", 25), ("d", "d", 40), ("s", "s", 39)],
    ],
    ids=["numpad", "Russian", "Greek", "AZERTY"],
)
def test_steering_in_tk(tk_key, keys):
    start, press = tk_key
    player = start(Game2048, seed=4, animate=False)
    for key in keys:
        press(player, *key)
    assert (moves(player), player.game.board.shape) == (["up", "right", "down"], (4, 4))


@pytest.mark.parametrize(("name", "keysym"), [("ctrl+z", "z"), ("ctrl+cyrillic_ya", "Cyrillic_ya")])
def test_ctrl_shift_z_redoes_in_tk(tk_key, name, keysym):
    start, press = tk_key
    player = start(Game2048, seed=4, animate=False)
    player.keys("up", "right")
    for state in (CTRL, CTRL, CTRL | SHIFT):
        press(player, name, keysym, 52, state)
    assert moves(player) == ["up"]


def test_russian_letters_work_with_no_word_of_their_place():
    player = Player(Game2048(seed=4))
    player.keys("ц", "В", "ы", "г")
    assert moves(player) == ["up", "right"]


def test_a_browsers_cmd_shortcuts_are_not_plain_keys():
    player = Player(Game2048(seed=4))
    player.keys("up", "right")
    for name, key in [("press", "meta"), ("press", "s"), ("press", "z"), ("release", "meta")]:
        event = KeyEvent(f"key_{name}_event", player.canvas, key)
        player.canvas.callbacks.process(event.name, event)
    player.keys("d")
    assert moves(player) == ["up", "right"]


def test_tk_9_on_a_mac_flags_with_the_right_button(tk_key, monkeypatch):
    player = tk_key[0](Minesweeper)
    monkeypatch.setitem(sys.modules, "tkinter", SimpleNamespace(TkVersion=9.0))
    player.click((1, 1), 2, guiEvent=SimpleNamespace(num=3))  # as matplotlib swaps it
    assert player.game.board.flags[1, 1]
