import sys

import pytest
from outside_samples import SHARED

from mplgames import load
from mplgames.minesweeper import Board

SAMPLES = SHARED / "replays"
samples = pytest.mark.outside_samples("replays")
ms_toollib = pytest.importorskip("ms_toollib")

PICTURE = "*...\n..*.\n....\n...*"


def recording(path, clicks):
    """Have ms_toollib write the replay of some clicks, such as ``("lc lr", row, col)``."""
    board = Board.from_text(PICTURE)
    numbers = (board.counts * ~board.mines - board.mines).tolist()
    video = ms_toollib.BaseVideo(numbers, 16)
    for events, row, col in clicks:
        for event in events.split():
            video.step(event, (16 * row + 8, 16 * col + 8))
    video.generate_evf_v4_raw_data()
    path.write_bytes(bytes(video.raw_data))
    return path


@pytest.mark.parametrize(
    ("last", "move"), [(("lc lr", 1, 2), "reveal"), (("lc cc lr rr", 2, 1), "chord")]
)
def test_a_lost_game_with_an_early_flag_and_a_wasted_click(tmp_path, last, move):
    clicks = [("rc rr", 2, 2), ("lc lr", 3, 0), ("lc lr", 3, 0), last]
    history = load(recording(tmp_path / "GAME.EVF", clicks)).history
    moves = [step.move for step in history.steps]
    assert moves == [("flag", 2, 2), ("reveal", 3, 0), (move, *last[1:])]
    assert (history.board.status, history.clicks) == ("lost", 4)


@samples
@pytest.mark.parametrize(
    ("name", "shape", "seconds", "bbbv"),
    [
        ("custom.avf", (8, 30), 19.06, 39),
        ("beginner.avf", (8, 8), 3.07, 28),
        ("beginner.rmv", (8, 8), 0.515, 2),
        ("beginner.evf", (8, 8), 3.796, 3),
        ("expert.mvf", (16, 30), 36.78, 125),
    ],
)
def test_real_replays_win_in_their_time_and_set_no_record(home, name, shape, seconds, bbbv):
    game = load(SAMPLES / name)
    board, history = game.board, game.history
    assert (board.status, board.shape, board.bbbv) == ("won", shape, bbbv)
    assert history.clock.elapsed == history.steps[-1].time == seconds
    assert history.clicks >= history.cursor
    assert game.undo()
    assert game.redo()
    game.close()
    assert not home.exists()


@samples
@pytest.mark.parametrize("name", ["custom.avf", "beginner.rmv", "beginner.evf", "expert.mvf"])
@pytest.mark.parametrize("length", [0, 10, 300])
def test_a_replay_that_is_cut_short_gives_one_line(tmp_path, monkeypatch, capfd, name, length):
    monkeypatch.chdir(tmp_path)
    (tmp_path / name).write_bytes((SAMPLES / name).read_bytes()[:length])
    with pytest.raises(ValueError, match=f"^[^\n]*{name}: [^\n]*cut short$"):
        load(tmp_path / name)
    assert capfd.readouterr() == ("", "")
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_without_the_extra_it_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "ms_toollib", None)
    (tmp_path / "a.avf").touch()
    with pytest.raises(ValueError, match=r"pip install .mplgames\[replays\]"):
        load(tmp_path / "a.avf")
