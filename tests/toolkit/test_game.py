"""What a game's author relies on."""

import inspect
import pydoc
import re

import numpy as np
import pytest
from browser import ROOT
from playing import Player

import mplgames.toolkit
from mplgames import Game2048, Minesweeper
from mplgames.toolkit import (
    Binding,
    Button,
    Game,
    GameView,
    Look,
    Message,
    Panel,
    Readout,
    Rules,
    move,
    text,
)
from mplgames.toolkit.control.actions import Actions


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


def public_names(kind):
    return [name for name in vars(kind) if not name.startswith("_")]


def test_every_public_name_of_game_is_in_the_manual():
    """The reference is made from docstrings, so each name needs one, in a class that it shows."""
    reference = "".join(page.read_text("utf-8") for page in (ROOT / "docs/reference").glob("*.md"))
    exported = re.search(r"automodule:: mplgames.toolkit\n +:exclude-members: (.*)", reference)
    shown = set(mplgames.toolkit.__all__) - set(exported[1].split(", "))
    shown |= set(
        re.findall(r"autoclass:: mplgames\.toolkit[\w.]*\.(\w+)\n(?! +:no-mem)", reference)
    )
    described = set()
    for kind in (each for each in Game.__mro__ if each.__name__ in shown):
        for names in re.findall(r"^(\w[\w, ]*) : .*\n    \S", inspect.getdoc(kind), re.M):
            described |= set(names.split(", ")) & {*public_names(kind), *kind.__annotations__}
        members = {name: vars(kind)[name] for name in public_names(kind)}
        described |= {n for n, m in members.items() if hasattr(m, "__get__") and m.__doc__}
    assert {name for name in dir(TallyGame()) if not name.startswith("_")} - described == set()


def test_the_guide_to_building_a_game_names_every_hook():
    guide = (ROOT / "docs" / "building-a-game.md").read_text("utf-8")
    assert [name for name in public_names(GameView) if not re.search(rf"`{name}\b", guide)] == []


def test_a_binding_to_nothing_fails_when_the_class_is_defined():
    with pytest.raises(ValueError, match="Typo has no method 'jupm'"):

        class Typo(TallyGame):
            bindings = (Binding("j", "Jump", "jupm"),)


def test_a_subclass_may_have_any_attribute_of_its_own():
    """Game keeps nothing on the instance that a name of the subclass's could overwrite."""
    game, usual = Minesweeper(seed=3), Minesweeper(seed=3)
    names = {*vars(game._control), *vars(game._connection), *public_names(Actions)}
    for name in names - set(dir(game)):
        setattr(game, name, 1)
    players = Player(game), Player(usual)
    for player in players:
        player.keys(".", "escape", "up", "enter", "m", "escape", "t", "v", "right", "v")
    assert (game.board.turn, game.ui.autoplaying) == (usual.board.turn, False)
    assert np.array_equal(players[0].pixels(), players[1].pixels())
    tally = TallyGame()
    Player(tally).keys("up", "enter", "m", "t", "n", "u")
    assert set(vars(tally)) == {"_control", "_connection", "timed", "keeps_records"}


@pytest.mark.parametrize("name", ["board", "history", "ui", "message", "play", "zoom", "_control"])
def test_a_clash_with_a_name_of_game_is_reported(name):
    with pytest.raises(AttributeError, match=f"`{name}` clashes .* in TallyGame"):
        setattr(TallyGame(), name, [])
    with pytest.raises(ValueError, match=f"`{name}` clashes .* in Mine"):
        type("Mine", (TallyGame,), {name: []})


@pytest.mark.parametrize("count", range(8))
def test_any_number_of_readouts_and_long_labels_get_room(count):
    class Busy(TallyGame):
        def readouts(self):
            return tuple(Readout(f"N{n}", "1,234") for n in range(count))

        def tools(self):
            return tuple(Button("undo", label=f"A long label {n}") for n in range(count // 2))

    game = Busy()
    player = Player(game)
    boxes = [box for box, _ in game._control.navigation.hits.widgets.buttons]
    assert not [a for a in boxes for b in boxes if a is not b and a.touches(b)]
    assert all(
        box.width > 90
        for box, each in game._control.navigation.hits.widgets.buttons
        if "long" in each.label
    )
    face = next(
        box
        for box, each in game._control.navigation.hits.widgets.buttons
        if each.action == "new_game"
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
    player.click((0, 2))
    player.keys("a", "n", "backspace", "u", "down")
    assert (player.game.board.total, player.game.ui.cursor) == (2, (1, 2))


@pytest.mark.parametrize(
    ("hook", "answer", "words"),
    [
        ("look", None, "is a `return` missing"),
        ("look", Look("red", "X"), "glyph"),
        ("look", "red", "'red': that is not a Look"),
        ("look", Look("reddish"), "'reddish' is not a colour"),
        ("look", Look((255, 0, 0), (text("3", "k"),)), "a Look: .255, 0, 0. is not .* 0 to 1$"),
        ("look", Look("red", text("3", "k")), "glyph must be a tuple"),
        ("look", Look("red", (text("3", 0.5),)), "0.5 is not a colour"),
        ("codes", [1, 2], r"an array of shape \(2,\).* shape \(3, 3\)"),
        ("codes", [[1], [1, 2]], "an integer for each cell"),
        ("codes", None, "None"),
        ("message", None, "is a `return` missing"),
        ("message", "Hello", "'Hello': that is not a Message"),
        ("message", Message("Hello", "red"), "tone"),
        ("readouts", Readout("A", "1"), "comma"),
        ("readouts", (Readout("A", 1),), "value must be text"),
        ("tools", Button("undo"), "comma"),
        ("controls", ("undo",), "not a Button"),
        ("heading", 3, "not a str"),
        ("face", None, "is a `return` missing"),
        ("highlights", [(0, 0)], "not a Mapping"),
        ("edge_labels", None, "is a `return` missing"),
        ("overlay", Panel("Over", ("Well done",)), "pairs of texts"),
        ("own_annotation", [[1]], "not an? Annotation"),
    ],
)
def test_a_mistake_in_a_hook_says_which_hook_returned_what(hook, answer, words):
    def mistaken(self, *args):
        return answer

    mistaken.__qualname__ = f"Mine.{hook}"
    with pytest.raises((TypeError, ValueError), match=f"Mine.{hook}.* returned .*{words}"):
        Player(type("Mine", (TallyGame,), {hook: mistaken})())


@pytest.mark.parametrize(("name", "value"), [("shape", 3), ("score", np.zeros(2))])
def test_a_board_that_cannot_be_shown_names_its_attribute(name, value):
    rules = type("Odd", (Tally,), {name: value})
    with pytest.raises(ValueError, match=f"{name} must be"):
        type("OddGame", (TallyGame,), {"rules": rules})()


def test_a_tick_that_would_never_be_called_gets_a_warning(capsys):
    forgetful = type("Forgetful", (TallyGame,), {"tick": lambda self: None})
    assert "set `tick_seconds`" in Player(forgetful()).words
    assert "Forgetful.tick" in capsys.readouterr().err
    type("Mended", (forgetful,), {"tick_seconds": 1})()
    assert capsys.readouterr().err == ""


def test_a_number_given_as_text_names_the_hook():
    class Mine(TallyGame):
        def look(self, code):
            return Look("red", (text(code, "black"),))

    with pytest.raises(TypeError, match=r"Mine.look\(0\) failed: text\(\) needs a string"):
        Player(Mine())


def test_a_closed_game_still_saves_its_latest_board(tmp_path):
    game = Game2048()
    game.close()
    game.new_game(size=3)
    game.save(tmp_path / "game.json")
    assert mplgames.load(tmp_path / "game.json").board.shape == game.shown.shape == (3, 3)


def test_a_board_whose_class_was_defined_again_says_so():
    def define():
        class Again(Tally):
            pass

        return Again

    view = type("AgainGame", (TallyGame,), {"rules": define()})
    with pytest.raises(ValueError, match=r"Again has been defined again.*defines AgainGame"):
        view(board=define()())


def test_restating_the_rules_takes_over_neither_load_nor_plot(tmp_path):
    class Restated(Minesweeper):
        rules = Minesweeper.rules

    class Unrelated(TallyGame):
        rules = Minesweeper.rules

    Restated().save(tmp_path / "game.json")
    assert type(mplgames.load(tmp_path / "game.json")) is Minesweeper


@pytest.mark.parametrize(("score", "shown"), [(1 - 6 * 0.04, "0.76"), (-3, "-3"), (1200, "1,200")])
def test_a_score_may_be_a_fraction_or_negative(score, shown):
    class Scored(Tally):
        score = 0

        @move
        def add(self):
            self.score, self.status = score, "won"

    player = Player(type("ScoredGame", (TallyGame,), {"rules": Scored})())
    player.game.play("add")
    assert player.game.readouts()[0] == Readout("SCORE", shown)
    assert player.words == f"You won with a score of {shown}.\nNew best score!"
    player.keys("b")
    assert player.panel.menu[0][0].label == shown


@pytest.mark.parametrize("kind", [Minesweeper, Game2048])
def test_help_shows_a_players_methods_before_an_authors_hooks(kind):
    methods = re.findall(r"^ \|  (\w+)\(self", pydoc.plain(pydoc.render_doc(kind)), re.M)
    last_of_players = max(methods.index(name) for name in ("hint", "undo", "save", "autoplay"))
    assert last_of_players < min(methods.index(n) for n in public_names(GameView) if n in methods)
