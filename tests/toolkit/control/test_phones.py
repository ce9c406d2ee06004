"""Games on a phone, through the web canvas's own touch events."""

import runpy

import numpy as np
import pytest
from browser import ROOT
from playing import Player
from viewer import STATE, Viewer

from mplgames import Game2048, Minesweeper, load
from mplgames.minesweeper import Board
from mplgames.toolkit.widgets.layout import TOUCH_BUTTON_SIZE

PHONE = {"width": 390, "height": 664, "touch": True}


class Phone(Player):
    """Fingers on a game that has a page to itself."""

    time = 0

    def touch(self, kind, where, finger=0):
        width, height = self.canvas.get_width_height(physical=True)
        place = {"x": where[0] / width, "y": 1 - where[1] / height, "time": self.time}
        self.canvas.send({"type": f"pointer{kind}", "finger": finger, "first": finger == 0} | place)

    def tap(self, target):
        self.time += 1
        where = self.xy(target)
        self.touch("down", where)
        self.touch("up", where)

    @property
    def buttons(self):
        """The buttons that lie on the open panel, with their boxes."""
        buttons = self.game._control.navigation.hits.widgets.buttons
        card = [button.action for _, button in buttons].index("dismiss") + 1
        return buttons[card + 1 :]

    def shows(self, cell):
        geometry = self.scene.geometry
        return geometry.box(*cell) & geometry.view == geometry.box(*cell)


@pytest.fixture
def phone(monkeypatch):
    """Return a function that makes a game and shows it on a phone."""
    monkeypatch.setattr(
        "matplotlib.pyplot.figure", lambda _, size, *args, **options: Viewer(size).figure
    )
    monkeypatch.setattr("mplgames.toolkit.input.pointer.DOUBLE_SECONDS", 0)  # no tap is hurried
    games = []

    def start(kind, *settings, screen=PHONE, **options):
        games.append(kind(*settings, **options))
        games[-1].fig.canvas.send(state=STATE | {"focused": True} | screen)
        return Phone(games[-1])

    yield start
    for game in games:
        game.close()
        game.fig.canvas.loop.close()


def mine_far_from_its_verdict(rows, cols):
    """Return a board with a safe cell at the left end, and a mine to click at the right end."""
    mines = np.zeros((rows, cols), bool)
    mines[:, 3] = mines[:, 5] = mines[0, 1] = mines[rows - 1, cols - 1] = True
    board = Board.from_mines(mines)
    for cell in [(0, 0), (1, 0), (1, 1), (0, 2)]:
        board.reveal(*cell)
    return board


def test_a_verdict_shows_the_mine_and_the_safe_cell_until_the_board_changes(phone):
    player = phone(Minesweeper, board=mine_far_from_its_verdict(16, 30))
    game, size = player.game, player.scene.geometry.size
    game.look_at((15, 29))
    assert not player.shows((2, 2))
    player.tap((15, 29))
    (safe,) = game.highlights()
    assert "outlined in green" in player.words and safe[1] < 4
    assert player.shows(safe) and player.shows((15, 29))
    assert player.stale_pixels() == 0
    game.undo()
    assert player.scene.geometry.size == size


def test_a_loaded_game_shows_its_verdict_from_the_first_frame(phone, tmp_path):
    game = phone(Minesweeper, board=mine_far_from_its_verdict(16, 100)).game
    game.reveal(15, 99)
    game.save(tmp_path / "lost.json")
    player = phone(load, tmp_path / "lost.json")
    (safe,) = player.game.highlights()
    assert player.shows(safe) and player.scene.geometry.size == 32  # too far apart to show both


def test_each_step_of_a_hint_is_in_view(phone):
    player = phone(Minesweeper, board=mine_far_from_its_verdict(16, 30))
    player.game.look_at((15, 29))
    for _ in range(len(player.game.hint().steps) + 1):
        assert all(map(player.shows, player.game.highlights()))
        player.keys(">")


@pytest.mark.parametrize("kind", [Minesweeper, Minesweeper.expert, Game2048])
@pytest.mark.parametrize("key", [",", "m", "?"])
def test_everything_on_a_panel_is_big_enough_for_a_finger(phone, kind, key):
    player = phone(kind)
    player.tap("menu")
    player.keys("escape", key)
    assert min(min(box.width, box.height) for box, _ in player.buttons) >= TOUCH_BUTTON_SIZE - 1


@pytest.mark.slow
def test_every_setting_is_reached_by_turning_pages(phone):
    player = phone(Minesweeper)
    player.tap("menu")
    player.tap("Settings")
    for _ in range(2):  # the second time with the keypad
        reached = set()
        for _ in player.panel.fields:
            reached |= {each.args[0] for _, each in player.buttons if each.action == "step_setting"}
            assert min(box.height for box, _ in player.buttons) >= TOUCH_BUTTON_SIZE - 1
            player.tap("More")
        assert reached == set(range(len(player.panel.fields)))
        while not player.panel.fields[0].selected:
            player.tap("More")
        player.tap("10")
    for label in ["1", "5", "Apply"]:
        player.tap(label)
    assert player.game.board.mine_count == 15


def test_two_fingers_pan_a_board_on_which_one_finger_draws(phone):
    player = phone(runpy.run_path(ROOT / "examples" / "life.py")["LifeGame"], 100)
    player.game.zoom(6)
    before, start = player.scene.geometry, player.xy((50, 50)).round() + 0.5
    fingers = [np.add(start, (-60, 0)), np.add(start, (60, 0))]
    for finger, where in enumerate(fingers):
        player.touch("down", where, finger)
    for _ in range(10):
        for finger, where in enumerate(fingers):
            where += (6, 4)
            player.touch("move", where, finger)
    for finger, where in enumerate(fingers):
        player.touch("up", where, finger)
    after = player.scene.geometry
    assert (after.left - before.left, after.top - before.top, after.size) == (60, -40, before.size)
    assert (player.game.board.turn, player.stale_pixels()) == (0, 0)
    player.keys("?")
    assert ("Two-finger drag", "Pan") in player.panel.rows


def test_the_analysis_board_takes_its_keys_from_the_browser_before_its_first_event(phone):
    player = phone(Minesweeper, screen={})
    for is_analysing in (True, False):
        player.canvas.send({"type": "keydown", "key": "q", "code": "KeyQ"})
        player.canvas.turn()
        assert ("ctrl+o" in player.canvas.told["keys"]) == is_analysing
