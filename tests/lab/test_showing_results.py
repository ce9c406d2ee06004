import io
import re
import time

import pytest
from matplotlib.figure import Figure

from mplgames import compare, evaluate, game2048, minesweeper
from mplgames.minesweeper import agents

ODD_NAME = r"<b>$\oops$"


@pytest.fixture(scope="module")
def mines():
    return compare({ODD_NAME: agents.simple, "safest": agents.safest}, minesweeper.Board(), 20)


@pytest.fixture(scope="module")
def tiles():
    return compare([game2048.agents.random, game2048.agents.greedy], game2048.Board(3), 20)


def test_tables(mines, tiles):
    for text in (str(mines), mines._repr_html_(), mines["safest"]._repr_html_()):
        assert f"{mines['safest'].win_rate:.1%}" in text
    assert "<b>" not in mines._repr_html_()
    assert ODD_NAME in str(mines)
    assert "reached" not in str(mines)
    assert f"reached {tiles['greedy'].top_tiles.max()}" in str(tiles["greedy"])


def test_plots_show_every_game_and_take_names_literally(mines, tiles):
    for results in (mines[ODD_NAME], tiles["greedy"]):
        ax = results.plot(Figure().add_subplot())
        assert sum(bar.get_height() for bar in ax.patches) == 20
        ax.figure.savefig(io.BytesIO())
    for comparison, measure in ((mines, "win_rate"), (tiles, "mean_score")):
        ax = comparison.plot(Figure().add_subplot())
        expected = [getattr(results, measure) for results in comparison.values()]
        assert [bar.get_width() for bar in ax.patches] == expected
        ax.figure.savefig(io.BytesIO())


def test_pandas(tiles):
    pandas = pytest.importorskip("pandas")
    results = tiles["greedy"]
    assert results.to_pandas().to_dict() == pandas.DataFrame(results).to_dict()
    assert tiles.to_pandas().groupby("agent").score.mean()["greedy"] == results.mean_score


def test_replay_shows_the_game_and_sets_no_record(mines, tiles, home):
    for results in (mines["safest"], tiles["random"]):
        game = results.replay(3)
        game.replayer.seek(game.replayer.length)
        assert game.replayer.history.board.get_state() == results.history(3).board.get_state()
        game.close()
    assert not home.exists()


@pytest.mark.parametrize("progress", [True, False])
def test_progress_bar(capsys, progress):
    def slow(tiles):
        time.sleep(0.3)

    evaluate(slow, game2048.Board(), 2, progress=progress)
    assert ("2/2" in capsys.readouterr().err) == progress


def test_a_comparison_has_a_row_for_each_agent():
    many = {f"student {number}": game2048.agents.greedy for number in range(12)}
    lines = str(compare(many, game2048.Board(2), 3)).splitlines()
    assert [line[:10].strip() for line in lines[1:13]] == list(many)
    assert max(map(len, lines)) <= 100


def test_a_replay_invents_no_speed(mines):
    game = mines["safest"].replay(mines["safest"].won.argmax())
    game.replayer.seek(game.replayer.length)
    assert "3BV/s" not in game.review().summary
    assert re.fullmatch(r"Cleared! \n\d+ clicks · 3BV \d+ · \d+% efficiency", game.message().words)
    game.close()


def test_a_lead_in_wins_stays_within_100_percent():
    comparison = compare([agents.safest, agents.random], minesweeper.Board(), 3, seed=6)
    assert 0 < comparison["safest"].wins < 3
    assert comparison.difference("safest", "random").high == 1


def test_a_wide_interval_is_not_drawn_below_a_score_of_zero():
    comparison = compare([game2048.agents.random], game2048.Board(3), 2)
    assert comparison["random"].score_interval.low < 0
    assert comparison.plot(Figure().add_subplot()).get_xlim()[0] == 0
