"""What a game's author relies on."""

import re

import pytest
from browser import ROOT
from playing import Player

from mplgames import Minesweeper
from mplgames.toolkit import Binding, Button, Game, Look, Readout, Rules, move


class Tally(Rules):
    shape, status = (3, 3), "playing"

    def __init__(self, *, seed=None):
        super().__init__(seed)
        self.total = 0

    @move
    def add(self):
        self.total += 1


class TallyGame(Game):
    rules = Tally

    def codes(self, board, view):
        return [[board.total] * 3] * 3

    def look(self, code):
        return Look(self.theme.covered)


def test_every_public_name_of_game_is_in_the_manual():
    manual = "".join(
        (ROOT / "docs" / f"{page}.md").read_text("utf-8") for page in ("api", "building-a-game")
    )
    shown = set(re.findall(r"\w+", " ".join(re.findall(r"`([^`\n]+)`", manual))))
    assert {name for name in dir(TallyGame()) if not name.startswith("_")} - shown == set()


def test_a_binding_to_nothing_fails_when_the_class_is_defined():
    with pytest.raises(ValueError, match="Typo has no method 'jupm'"):

        class Typo(TallyGame):
            bindings = (Binding("j", "Jump", "jupm"),)


def test_a_subclass_may_have_any_attribute_of_its_own():
    game = Minesweeper(seed=3)
    for name in ("host", "step", "screen", "session", "pilot", "dismiss", "labels", "sound"):
        setattr(game, name, 1)
    Player(game).keys(".", "escape")
    assert (game.board.turn, game.ui.autoplaying) == (1, False)


@pytest.mark.parametrize("count", range(8))
def test_any_number_of_readouts_and_long_labels_get_room(count):
    class Busy(TallyGame):
        def readouts(self):
            return tuple(Readout(f"N{n}", "1,234") for n in range(count))

        def tools(self):
            return tuple(Button("undo", label=f"A long label {n}") for n in range(count // 2))

    game = Busy()
    player = Player(game)
    boxes = [box for box, _ in game._control.hits.widgets.buttons]
    assert not [a for a in boxes for b in boxes if a is not b and a.touches(b)]
    assert all(
        box.width > 90 for box, each in game._control.hits.widgets.buttons if "long" in each.label
    )
    face = next(
        box for box, each in game._control.hits.widgets.buttons if each.action == "new_game"
    )
    plates = [
        each.box
        for each in player.scene.over
        if each.y == face.top and each.box.height == face.height and each.box != face
    ]
    assert len(plates) == count
    assert not [a for a in plates for b in plates + boxes if a is not b and a.touches(b)]


def test_a_failing_tick_pauses_the_game(timers):
    class Broken(TallyGame):
        tick_seconds = 0.1

        def tick(self):
            raise KeyError("oops")

    player = Player(Broken())
    with pytest.raises(KeyError):
        timers.wait(1)
    timers.wait(1)
    assert (player.game.ui.paused, "oops" in player.words) == (True, True)


def test_typed_letters_come_before_bindings_only_if_they_are_used():
    class Letters(TallyGame):
        def typed(self, row, col, text):
            if text in "an":
                self.play("add")

    player = Player(Letters())
    player.move((0, 2))
    player.keys("a", "n", "backspace", "u", "down")
    assert (player.game.board.total, player.game.ui.cursor) == (2, (1, 2))
