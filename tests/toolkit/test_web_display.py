"""The games on the web backend's canvas, with no browser."""

import threading

import numpy as np
import pytest
from viewer import STATE, Viewer

from mplgames import Game2048, Minesweeper


@pytest.fixture
def start(monkeypatch):
    """Return a function that makes a game in a figure of its own, which a `Viewer` shows."""
    monkeypatch.setattr(
        "matplotlib.pyplot.figure", lambda _, size, *args, **options: Viewer(size).figure
    )
    games = []

    def start(kind, *settings, state=None, **options):
        games.append(kind(*settings, seed=1, **options))
        canvas = games[-1].fig.canvas
        canvas.send(state=STATE | {"focused": True} | (state or {}))
        canvas.draw()
        return games[-1], canvas

    yield start
    for game in games:
        game.close()
        game.fig.canvas.loop.close()


def press(canvas, key):
    canvas.send({"type": "keydown", "key": key, "code": ""})


def random_gesture(canvas, rng):
    """Put down a few fingers, move them a little or a lot, and lift or cancel them in any order."""
    places = rng.random((rng.choice([1, 1, 1, 1, 2, 3]), 2))

    def send(kind, finger):
        x, y = places[finger]
        canvas.send({"type": kind, "x": x, "y": y, "finger": finger, "first": finger == 0})

    for finger in range(len(places)):
        send("pointerdown", finger)
    reach = rng.choice([0.002, 0.2])
    for finger in rng.integers(len(places), size=3).tolist():
        places[finger] += rng.normal(0, reach, 2)
        send("pointermove", finger)
    if rng.random() < 0.2:
        canvas.send({"type": "longpress"})
    for finger in rng.permutation(len(places)).tolist():
        send("pointerup" if rng.random() < 0.9 else "pointercancel", finger)


@pytest.mark.slow
@pytest.mark.parametrize(("kind", "setting"), [(Minesweeper, "expert"), (Game2048, 5)])
def test_random_fingers_raise_nothing_and_leave_no_wrong_pixel(start, capsys, kind, setting):
    phone = STATE | {"width": 390, "height": 700, "touch": True, "focused": True}
    game, canvas = start(kind, setting, state=phone)
    rng = np.random.default_rng(1)
    moves = []
    game.on("move", moves.append)
    for seed in range(30):
        game.new_game(seed=seed)
        for _ in range(5):
            random_gesture(canvas, rng)
            press(canvas, "escape")
        canvas.send()
        assert canvas.is_right()
        if seed % 6 == 5:
            canvas.send(state=phone | {"width": rng.integers(200, 900), "ratio": rng.uniform(1, 2)})
    assert len(moves) > 10
    assert capsys.readouterr().err == ""


def test_a_drag_reaches_every_cell_though_its_moves_are_merged(start, monkeypatch):
    class Painting(Minesweeper):
        def drag(self, row, col, button):
            painted.append((row, col))

    def mouse(kind, row, col):
        x, y = (game.ax.transData - game.fig.transFigure).transform(game.squares[row, col].xy)
        details = {"button": 0, "buttons": 1, "clicks": 1, "time": 0}
        return {"type": f"mouse{kind}", "x": x, "y": 1 - y} | details

    monkeypatch.setattr("mplgames.web.events.QUICK_HANDLER_SECONDS", 0)
    game, canvas = start(Painting)
    painted = []
    corner = [(0, 0), (0, 1), (0, 2), (0, 3), (1, 3), (2, 3), (3, 3), (3, 2)]
    canvas.send(mouse("down", 0, 0), *(mouse("move", *each) for each in corner))
    assert (painted, len(canvas.log)) == (corner, 3)


def test_a_game_that_does_not_zoom_leaves_the_wheel_to_the_page(start):
    _, canvas = start(Game2048)
    canvas.mpl_disconnect(canvas.scroll_id)
    canvas.send()
    assert not canvas.told["scrolls"] and not canvas.told["wheel"]


def test_escape_is_the_games_only_while_it_would_close_something(start):
    _, canvas = start(Game2048)
    press(canvas, "m")
    assert "escape" in canvas.told["keys"]
    press(canvas, "escape")
    assert "escape" not in canvas.told["keys"]


def test_a_screen_reader_hears_what_is_new(start):
    game, canvas = start(Minesweeper)
    game.reveal(3, 3)
    press(canvas, "right")
    row, col = game.ui.cursor
    assert canvas.latest("announce") == f"{game.describe(row, col)}, row {row}, column {col}."
    game.say("Well done")
    assert canvas.latest("announce") == "Well done"


def test_a_screen_reader_hears_the_message_when_the_page_opens(start):
    game, canvas = start(Minesweeper, state={"visible": False, "focused": False})
    game.say("Welcome back")
    canvas.send(state=STATE | {"focused": True})
    assert "Welcome back" in canvas.latest("announce")


def test_a_screen_reader_hears_all_of_a_small_board_that_has_no_cursor(start):
    game, canvas = start(Game2048, 2)
    game.move("left")
    (a, b), (c, d) = ([tile or "empty" for tile in row] for row in game.board.tiles.tolist())
    assert canvas.latest("announce").endswith(f"{a}, {b}. {c}, {d}.")


def test_the_players_own_pause_outlasts_an_absence(start):
    game, canvas = start(Minesweeper)
    game.reveal(3, 3)
    game.pause()
    canvas.send(state=STATE | {"visible": False})
    canvas.send(state=STATE)
    assert not game.history.clock.running


def test_a_game_takes_its_size_back_when_there_is_room_again(start):
    _, canvas = start(Minesweeper, "expert")
    full = canvas.picture.shape
    canvas.send(state=STATE | {"width": 500})
    assert (canvas.picture.shape[1], canvas.told["width"]) == (500, full[1])
    canvas.send(state=STATE)
    assert canvas.picture.shape == full


@pytest.mark.parametrize(("kind", "setting"), [(Minesweeper, "expert"), (Game2048, 4)])
def test_a_game_fills_a_phone_and_suits_a_finger(start, kind, setting):
    game, canvas = start(kind, setting, state={"width": 390, "height": 700, "touch": True})
    (left, _), (right, _) = game.ax.transData.transform([(0, 0), (1, 0)])
    sides = [min(box.width, box.height) for box, _ in game._control.navigation.hits.widgets.buttons]
    assert canvas.picture.shape[1] == 390
    assert round(right - left) >= 32
    assert min(sides) >= 43


def test_slow_odds_hold_up_no_key_on_a_slow_link(start, monkeypatch):
    from mplgames.minesweeper import solver

    game, canvas = start(Minesweeper)
    game.reveal(3, 3)
    go_on = threading.Event()
    usual = solver.probabilities
    monkeypatch.setattr("mplgames.web.frames.SLOW", -1)
    monkeypatch.setattr(solver, "probabilities", lambda seen: go_on.wait(20) and usual(seen))
    press(canvas, "o")
    go_on.set()
    assert canvas.latest("announce") == "Working out the odds…"


def test_share_says_copied_only_once_the_browser_has(start):
    game, canvas = start(Minesweeper)
    game.reveal(3, 3)
    press(canvas, "m")
    for label in ["Share or save", "Copy ID"]:
        buttons = game._control.navigation.hits.widgets.buttons
        [box] = [box for box, button in buttons if button.label == label]
        width, height = canvas.get_width_height()
        place = {"x": (box.left + 5) / width, "y": (box.top + 5) / height, "button": 0, "clicks": 1}
        canvas.send(place | {"type": "mousedown"}, place | {"type": "mouseup"})
    assert canvas.latest("copy") == game.board_id()
    assert "The ID has been printed." in canvas.latest("announce")
    canvas.send(copied=game.board_id())
    assert canvas.latest("announce") == "The ID is on the clipboard."
