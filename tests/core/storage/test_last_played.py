import pytest

from mplgames import game2048, minesweeper
from mplgames.core.storage.last_played import recall, remember


def test_each_game_recalls_its_own_settings_and_options(home):
    assert recall(minesweeper.Board) == ({}, {})
    assert not home.exists()
    board = minesweeper.Board("expert", grid="hex", seed=1)
    remember(minesweeper.Board(), {})
    remember(board, {"theme": "dark", "labels": True, "ax": object()})
    remember(game2048.Board((3, 5)), {"sound": False})
    assert recall(minesweeper.Board) == (board.settings, {"theme": "dark", "labels": True})
    assert game2048.Board(**recall(game2048.Board)[0]).shape == (3, 5)


@pytest.mark.parametrize(
    ("old", "new", "options"),
    [(b"{", b"\xff", {}), (b'"options"', b'"o"', {}), (b"[4,4]", b"[4,99]", {"theme": "dark"})],
)
def test_what_is_damaged_is_forgotten(home, old, new, options):
    remember(game2048.Board(), {"theme": "dark"})
    (path,) = home.rglob("*.json")
    path.write_bytes(path.read_bytes().replace(old, new))
    assert recall(game2048.Board) == ({}, options)


def test_a_folder_that_cannot_be_written(home):
    home.write_text("a file in the way, which stops even root")
    remember(game2048.Board(), {"theme": "dark"})
    assert recall(game2048.Board) == ({}, {})


def test_remember_says_whether_to_try_again(home):
    home.write_text("a file in the way")
    assert not remember(game2048.Board(5), {})
    home.unlink()
    assert remember(game2048.Board(5), {})
