"""The games on the web backend's canvas, with no browser."""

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


def latest(canvas, name):
    return [header[name] for header in canvas.headers if name in header][-1]


def press(canvas, key):
    canvas.send({"type": "keydown", "key": key, "code": ""})


@pytest.mark.parametrize(("kind", "setting"), [(Minesweeper, "expert"), (Game2048, 5)])
def test_random_fingers_raise_nothing_and_leave_no_wrong_pixel(
    start, capsys, tmp_path, monkeypatch, kind, setting
):
    monkeypatch.chdir(tmp_path)  # where the menu saves games
    phone = {"width": 390, "height": 700, "touch": True, "focused": True}
    game, canvas = start(kind, setting, state=phone)
    rng, down, moves = np.random.default_rng(1), {}, []
    game.on("move", moves.append)
    for count in range(600):
        finger = int(rng.choice([0, 0, 0, 0, 0, 1, 2]))
        kind = rng.choice(["move", "up", "up", "cancel"]) if finger in down else "down"
        x, y = down[finger] = (
            down[finger] + rng.normal(0, rng.choice([0.005, 0.2]), 2)
            if finger in down
            else rng.random(2)
        )
        first = len(down) == 1
        if kind in ("up", "cancel") or (finger and rng.random() < 0.8):
            kinds = [kind] if kind in ("up", "cancel") else [kind, "up"]
            del down[finger]
        else:
            kinds = [kind]
        touch = {"x": x, "y": y, "finger": finger, "first": first}
        canvas.send(*({"type": f"pointer{each}"} | touch for each in kinds))
        if rng.random() < 0.05:
            canvas.send({"type": "longpress"})
        if count % 100 == 50:
            canvas.send(
                state=STATE
                | phone
                | {"width": rng.integers(200, 900), "ratio": rng.choice([1, 1.5])}
            )
        if count % 40 == 0:
            canvas.send()
            assert canvas.is_right()
            press(canvas, "escape")
    assert (len(moves) > 10, capsys.readouterr().err) == (True, "")


def test_escape_is_the_games_only_while_it_would_close_something(start):
    _, canvas = start(Game2048)
    press(canvas, "m")
    assert "escape" in latest(canvas, "settings")["keys"]
    press(canvas, "escape")
    assert "escape" not in latest(canvas, "settings")["keys"]


def test_a_screen_reader_hears_what_is_new(start):
    game, canvas = start(Minesweeper)
    game.reveal(3, 3)
    press(canvas, "right")
    row, col = game.ui.cursor
    assert latest(canvas, "announce") == f"{game.describe(row, col)}, row {row}, column {col}."
    game.say("Well done")
    assert latest(canvas, "announce") == "Well done"


def test_a_screen_reader_hears_all_of_a_small_board_that_has_no_cursor(start):
    game, canvas = start(Game2048, 2)
    game.move("left")
    (a, b), (c, d) = game.board.tiles.tolist()
    assert latest(canvas, "announce").endswith(f"{a}, {b}. {c}, {d}.")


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
    assert (canvas.picture.shape[1], latest(canvas, "settings")["width"]) == (500, full[1])
    canvas.send(state=STATE)
    assert canvas.picture.shape == full
