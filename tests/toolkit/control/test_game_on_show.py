"""The game on show is the one that is acted on, and the screen says what it is worth."""

import numpy as np
import pytest
from playing import Player

from mplgames import Game2048, Minesweeper, load
from mplgames.core.records import summaries
from mplgames.toolkit.draw.shapes import Box


@pytest.fixture(autouse=True)
def unknown_seed(monkeypatch):
    monkeypatch.setattr("mplgames.core.rules.fresh_seed", lambda: 3)


def lose(player):
    player.click((3, 3))
    player.click(tuple(np.argwhere(player.game.board.mines)[0]))


@pytest.fixture
def watching(timers):
    """A game under way, behind the replay of a lost game from the records."""
    player = Player(Minesweeper())
    lose(player)
    player.keys("n")
    player.click((4, 4))
    timers.wait(2)
    own = player.game.history
    player.keys("b")
    player.click("open_kept_game")
    assert player.game.history.id != own.id
    return player, own


def test_the_hidden_games_clock_stands_until_the_replay_is_closed(watching, timers):
    player, own = watching
    timers.wait(30)
    player.keys("escape")
    assert (player.game.history, own.clock.elapsed, player.panel) == (own, 2, None)
    timers.wait(1)
    assert (own.clock.elapsed, own.help_used) == (3, None)


@pytest.mark.parametrize("keys", ["g", ".", "u", "r", "i", "oo", "c", "p"])
def test_no_key_reaches_the_hidden_game(watching, timers, keys):
    player, own = watching
    player.keys(*keys)
    timers.wait(3)
    assert (own.cursor, own.help_used, own.clock.elapsed, player.game.ui.replaying) == (
        1,
        None,
        2,
        True,
    )


def test_the_menu_and_code_act_on_the_game_on_show(watching, tmp_path):
    player, own = watching
    player.keys("m")
    assert [row.label for row, _ in player.panel.menu if not row.enabled] == ["Autoplay"]
    with pytest.raises(ValueError, match="close its replay"):
        player.game.autoplay()
    player.game.save(tmp_path / "watched.json")
    assert (load(tmp_path / "watched.json").board.status, own.help_used) == ("lost", None)


def test_odds_count_as_help_only_once_they_are_seen(timers):
    player = Player(Minesweeper())
    player.click((3, 3))
    player.keys("p", "o", "o", "p")
    assert player.game.history.help_used is None
    player.keys("p", "o")
    assert player.game.history.help_used is None
    player.keys("p")
    assert "odds" in player.game.history.help_used


@pytest.mark.parametrize(("kind", "first", "key"), [(Minesweeper, " ", "1"), (Game2048, "up", "4")])
def test_choosing_the_level_that_is_on_keeps_the_game(kind, first, key):
    player = Player(kind())
    player.keys("down", first, key)
    assert player.game.board.turn > 0


@pytest.mark.parametrize("keys", [["u"], ["u", "i"], ["v"]])
def test_records_do_not_disown_a_game_that_they_list(keys):
    player = Player(Minesweeper())
    lose(player)
    player.keys(*keys, "b")
    assert [entry.result for entry in summaries()[0].games] == ["lost"]
    assert player.panel.rows[0][0].startswith("This game · Kept")
    assert [when for _, when in player.panel.menu] == ["This game"]


def test_a_review_pans_to_the_mistake():
    game = Minesweeper(rows=200, cols=200, mines=300, seed=1)
    game.reveal(100, 100)
    mine = tuple(np.argwhere(game.board.mines)[0].tolist())
    game.reveal(*mine)
    player = Player(game)
    game.zoom(20)
    game.look_at((199, 199))
    player.keys("c", "c")
    rows, cols = player.scene.geometry.visible
    assert rows.start <= mine[0] < rows.stop < 100
    assert cols.start <= mine[1] < cols.stop


@pytest.mark.parametrize("leave", ["escape", "n"])
def test_odds_on_a_record_are_no_help_in_the_players_own_game(watching, leave):
    player, own = watching
    player.keys("o")
    assert player.game.show_odds
    player.keys(leave)
    player.click((0, 0))
    assert (own.help_used, player.game.history.help_used) == (None, None)


def test_odds_stay_on_for_a_new_game_but_not_for_one_that_was_waiting():
    player = Player(Minesweeper())
    player.click((3, 3))
    waiting = player.game.history
    player.keys("2", "o", "n")
    assert player.game.show_odds
    player.keys("1")
    assert (player.game.history, waiting.help_used, player.game.show_odds) == (waiting, None, False)


@pytest.mark.parametrize(("clicks", "keys"), [(0, "i"), (1, "pv"), (1, "o"), (1, "u")])
def test_the_first_help_is_mentioned_at_the_time_and_not_for_long(timers, clicks, keys):
    player = Player(Minesweeper())
    for _ in range(clicks):
        player.click((3, 3))
    player.keys(*keys)
    assert player.words.endswith("This game now sets no record.")
    timers.wait(10)
    player.game.flag(*np.argwhere(~player.game.board.clicked)[0])
    assert "record" not in player.words


def test_a_game_that_never_could_set_a_record_says_nothing_of_help():
    player = Player(Minesweeper(seed=1))
    player.keys("i")
    assert "record" not in player.words


def snapshot(value, seen):
    """Return a comparable copy of everything that the package's objects hold, however deep."""
    if isinstance(value, np.ndarray):
        return value.shape, value.tobytes()
    if isinstance(value, dict):
        return {key: snapshot(item, seen) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [snapshot(item, seen) for item in value]
    if isinstance(value, set):
        return set(value)
    is_ours = type(value).__module__.startswith("mplgames") and hasattr(value, "__dict__")
    if is_ours and id(value) not in seen:
        seen.add(id(value))
        return id(value), snapshot(vars(value), seen)
    return value


@pytest.mark.parametrize("live", [True, False])
@pytest.mark.parametrize(
    ("kind", "keys"),
    [(Game2048, "left up"), (Game2048, "left up v"), (Game2048, ","), (Minesweeper, "up enter o")],
)
def test_composing_a_scene_changes_nothing(timers, kind, keys, live):
    player = Player(kind())
    player.keys(*keys.split())
    timers.now += 10  # any animation is over, but no frame has shown that
    before = snapshot(player.game, set())
    player.game._connection.composer.compose(Box(0, 0, 300, 400), 1, live=live)
    assert snapshot(player.game, set()) == before


def test_a_redraw_ends_an_animation_whose_timers_have_stalled(timers):
    player = Player(Game2048())
    player.keys("left", "up")
    assert player.scene.animated
    timers.now += 10
    player.canvas.draw()
    assert not player.scene.animated


def test_a_restart_from_a_records_replay_leaves_the_hidden_game_waiting(watching):
    player, own = watching
    player.keys("n")
    lose(player)
    player.keys("1")
    assert player.game.history is own


def test_a_review_of_an_unfinished_games_record_is_help_in_that_game():
    player = Player(Game2048(animate=False))
    player.keys(*["left", "up", "right", "down"] * 2)
    first = player.game.history
    player.keys("n", "b")
    player.click("open_kept_game")
    assert first.help_used is None
    player.keys("c", "escape")
    assert (first.help_used, player.game.history.help_used) == ("a review", None)


def test_going_to_a_game_that_can_set_no_record_says_so():
    player = Player(Minesweeper())
    player.click((3, 3))
    player.game.retry()
    assert player.words.endswith("This game now sets no record.")
    player.keys("u")
    assert player.game.history.cursor == 1
    assert player.words.endswith("This game now sets no record.")
    player.keys("n")
    assert "record" not in player.words
    player.click((3, 3))
    player.keys("n", "u")
    assert (player.game.history.cursor, "record" in player.words) == (1, False)
