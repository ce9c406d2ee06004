import pytest
from matplotlib.figure import Figure
from scipy import stats

from mplgames import compare, evaluate
from mplgames.core.rules import Rules, move


class Bidding(Rules):
    """Each player names one number. The higher wins."""

    shape = (1, 2)

    def __init__(self, seed=None):
        super().__init__(seed)
        self.bids, self.to_move = (), 0

    @property
    def status(self):
        if len(self.bids) < 2:
            return "playing"
        first, second = self.bids
        return "drawn" if first == second else "won" if first > second else "lost"

    @move
    def bid(self, number):
        self.bids += (number,)
        self.to_move = 1 - self.to_move


def always(number):
    return lambda board: ("bid", number)


def outbid(board):
    return "bid", board.bids[0] + 1 if board.bids else 5


@pytest.mark.parametrize(
    ("agent", "opponent", "counts"),
    [
        (always(2), always(1), (6, 0, 0)),
        (always(1), always(1), (0, 6, 0)),
        (always(1), always(2), (0, 0, 6)),
        (outbid, always(5), (3, 3, 0)),
        (outbid, outbid, (3, 0, 3)),
    ],
)
def test_wins_draws_and_losses_are_the_agents_whoever_begins(agent, opponent, counts):
    results = evaluate(agent, Bidding(), 6, opponent=opponent)
    assert (results.wins, results.draws, results.losses) == counts
    rows = dict(line.rsplit(None, 1) for line in str(results).splitlines())
    assert (rows["wins"], rows["draws"], rows["losses"]) == tuple(map(str, counts))
    assert sum(bar.get_height() for bar in results.plot(Figure().add_subplot()).patches) == 6


def test_they_take_turns_to_begin():
    results = evaluate(always(2), Bidding(), 3, opponent=always(1))
    assert [results.history(game).board.bids for game in range(3)] == [(2, 1), (1, 2), (2, 1)]
    assert results.moves.tolist() == [1, 1, 1]


def test_whoever_fails_forfeits():
    def broken(board):
        raise KeyError

    results = evaluate(always(1), Bidding(), 4, opponent=broken, name="steady")
    assert (results.wins, results.forfeits) == (4, [])
    assert "the opponent of steady forfeited 4, first game 0: raised KeyError" in str(results)
    results = evaluate(broken, Bidding(), 4, opponent=always(1))
    assert (results.losses, len(results.forfeits)) == (4, 4)


def test_agents_are_compared_against_one_opponent():
    comparison = compare({"low": always(1), "high": always(3)}, Bidding(), 4, opponent=always(1))
    assert comparison.difference("high", "low").mean == 1
    assert "draws" in str(comparison).splitlines()[0]


def test_a_game_for_two_needs_an_opponent():
    with pytest.raises(ValueError, match="give an opponent"):
        evaluate(outbid, Bidding())


class Line(Rules):
    """Four digits are named in turn. Player 0 wins if their sum is even."""

    shape, to_move, digits = (1, 4), 0, ()
    actions = tuple(("name_digit", digit) for digit in range(10))

    @property
    def status(self):
        return "playing" if len(self.digits) < 4 else "lost" if sum(self.digits) % 2 else "won"

    @move
    def name_digit(self, digit):
        self.digits, self.to_move = (*self.digits, digit), 1 - self.to_move


def digits(results):
    return [results.history(game).board.digits for game in range(len(results))]


def test_each_opening_is_played_from_both_sides():
    results = evaluate(lambda board: 1, Line(), 40, opponent=lambda board: 2)
    games = digits(results)
    assert [game[:2] for game in games[::2]] == [game[:2] for game in games[1::2]]
    assert [game[2:] for game in games] == [(1, 2), (2, 1)] * 20
    assert (results.wins, results.moves.tolist()) == (20, [1] * 40)
    assert 30 <= results.distinct_games == len(set(games))


def test_an_opening_never_ends_the_game_and_boards_in_a_list_have_none():
    players = {"agent": lambda board: 1, "opponent": lambda board: 1, "games": 2}
    assert evaluate(board=Line(), openings=9, **players).moves.tolist() == [0, 1]
    assert digits(evaluate(board=[Line(), Line()], **players)) == [(1, 1, 1, 1)] * 2
    with pytest.raises(ValueError, match="`actions`"):
        evaluate(board=Bidding(), openings=2, **players)


def test_a_repeated_game_is_no_new_evidence():
    comparison = compare({"high": always(3), "low": always(1)}, Bidding(), 40, opponent=always(2))
    results = comparison["high"]
    assert (results.win_rate, results.distinct_games) == (1, 2)
    expected = stats.binomtest(2, 2).proportion_ci(method="wilson")
    assert results.win_rate_interval == pytest.approx(tuple(expected))
    assert "38 of its 40 games repeated another" in str(comparison)


def test_a_win_by_forfeit_says_so():
    results = evaluate(always(1), Bidding(), 2, opponent=lambda board: 1 / 0)
    assert results[1].opponent_forfeit.startswith("raised ZeroDivisionError")


def test_the_boards_score_is_credited_to_neither_player():
    class Scored(Bidding):
        score = property(lambda self: sum(self.bids[:1]))

    results = evaluate(always(9), Scored(), 4, opponent=always(1))
    assert results.scores.tolist() == [9, 1, 9, 1]
    assert "points" not in repr(results)
    assert results.plot(Figure().add_subplot()).get_xlabel() == "moves"
