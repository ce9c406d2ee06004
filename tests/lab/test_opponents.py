import pytest
from matplotlib.figure import Figure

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
