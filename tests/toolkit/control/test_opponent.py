"""Playing against an agent, on either side, and agents that answer with a plan."""

import pytest
from playing import Player

from mplgames import load
from mplgames.core.records import kept_game, summaries
from mplgames.toolkit import Game, Look, Rules, cli, move


class Pile(Rules):
    """Take one or two counters. Whoever takes the last wins. A look costs no turn."""

    shape = (1, 2)
    actions = (("take", 1), ("take", 2), ("look",))

    def __init__(self, seed=None):
        super().__init__(seed)
        self.left = 7
        self.to_move = 0

    @property
    def status(self):
        if self.left > 0:
            return "playing"
        return "won" if self.to_move == 1 else "lost"

    @move
    def take(self, count):
        self.left -= count
        self.to_move = 1 - self.to_move

    @move
    def look(self):
        pass


class PileGame(Game):
    rules = Pile

    def codes(self, board, view):
        return [[0, 0]]

    def look(self, code):
        return Look("red")

    def click(self, row, col, button):
        self.play("take", col + 1)


def two(board):
    return ("take", 2)


def take(player, *counts):
    for count in counts:
        player.click((0, count - 1))


def test_the_opponent_opens_and_the_clock_waits_for_the_person(timers):
    player = Player(PileGame(opponent=two, player=1))
    take(player, 1)
    assert (player.game.board.left, player.words) == (7, "Your opponent is thinking…")
    timers.wait(5)
    assert (player.game.board.left, player.words, player.game.elapsed) == (5, "Your move.", 0)


@pytest.mark.parametrize(
    ("counts", "result", "words", "event"),
    [((2, 1), "won", "You win!", "win"), ((1, 1), "lost", "You lose.", "loss")],
)
def test_results_are_the_persons(counts, result, words, event):
    game, heard = PileGame(opponent=two, player=1), []
    for name in ("win", "loss"):
        game.on(name, lambda game, name=name: heard.append(name))
    take(player := Player(game), *counts)
    (summary,) = summaries()
    assert (summary.label, summary.games[0].result) == ("against two, moving second", result)
    assert (player.words.splitlines()[0], heard) == (words, [event])
    assert kept_game(summary.games[0].id).player == 1


def test_each_side_has_its_own_records():
    take(Player(PileGame(opponent=two, player=1)), 2, 1)
    take(Player(PileGame(opponent=two)), 2, 1)
    assert [(s.label, s.won, s.played) for s in summaries()] == [
        ("against two", 0, 1),
        ("against two, moving second", 1, 1),
    ]


def test_undo_stops_after_the_opening_and_then_takes_back_a_restart():
    game = PileGame(opponent=two, player=1)
    assert (game.undo(), game.history.help_used) == (False, None)
    take(player := Player(game), 1)
    first = game.history
    player.keys(*"n" * 15, "u")
    assert (game.history, game.board.left, first.help_used) == (first, 2, None)
    player.keys("u")
    assert (game.board.left, game.board.to_move) == (5, 1)
    player.keys("r")
    assert (game.board.left, game.board.to_move) == (2, 1)


def test_a_save_keeps_the_persons_side(tmp_path):
    game = PileGame(opponent=two, player=1)
    take(Player(game), 2)
    game.save(tmp_path / "pile.json")
    take(player := Player(load(tmp_path / "pile.json", opponent=two)), 1)
    assert player.words.startswith("You win!")
    assert load(tmp_path / "pile.json", opponent=two, player=0).board.left == -1
    assert load(tmp_path / "pile.json").ui.player == 0


def test_a_game_resumes_only_on_its_side_and_an_opening_hides_none(monkeypatch):
    def run(side, *keys_and_counts):
        def show_game(game, snapshot):
            player = Player(game)
            seen.append(game.board.left)
            for each in keys_and_counts:
                player.keys(each) if isinstance(each, str) else take(player, each)

        seen = []
        monkeypatch.setattr(cli, "show_game", show_game)
        cli.play(PileGame, Pile(), cli.game_parser().parse_args([]), opponent=two, player=side)
        return seen[0]

    monkeypatch.setattr(cli, "choose_backend", lambda *args, **options: None)
    assert [run(1, 2, "n"), run(0), run(1, "p", 1), run(1)] == [5, 7, 1, 5]
    assert [(s.label, s.won) for s in summaries()] == [("against two, moving second", 1)]


@pytest.mark.parametrize(
    ("options", "words"),
    [({"player": 1}, "give an opponent"), ({"opponent": two, "player": 2}, "player must")],
)
def test_a_side_that_makes_no_sense(options, words):
    with pytest.raises(ValueError, match=words):
        PileGame(**options)


def test_rules_may_have_a_setting_called_player():
    class Named(Pile):
        def __init__(self, player="Ann", seed=None):
            super().__init__(seed)

    class NamedGame(PileGame):
        rules = Named

    assert NamedGame(player="Bo").board.settings == {"player": "Bo"}


def plan(board):
    return [("look",), ("look",), ("take", 2), ("take", 2)]


def test_an_opponents_plan_is_shown_move_by_move_and_ends_with_its_turn(timers):
    game = PileGame(opponent=plan, player=1)
    times = []
    game.on("move", lambda game: times.append(timers.now))
    Player(game)
    while game.board.to_move == 0:  # the agent thinks on a thread
        timers.wait(0.1)
    timers.wait(2)
    assert [step.move for step in game.history.steps] == plan(None)[:3]
    assert len(set(times)) == 3


def test_autoplay_follows_a_plan_until_the_person_steps_in():
    asked = []
    game = PileGame(opponent=two)
    autoplay = game.autoplay(lambda board: asked.append(board.turn) or plan(board))
    autoplay.step()
    autoplay.step()
    game.undo()
    autoplay.finish()
    assert asked == [0, 1, 5]
    assert [step.move[0] for step in game.history.steps].count("look") == 5
