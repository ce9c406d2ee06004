import contextlib
import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sessions import course, lose, mines, slide, start, tiles

from mplgames import game2048, minesweeper
from mplgames.core.rules import Rules, move
from mplgames.core.storage.saves import VERSION, read_save, write_save

SAMPLES = Path(__file__).parent / "samples"


class Lamps(Rules):
    """A game that knows nothing of saves."""

    shape, status = (2, 2), "playing"

    def __init__(self, seed=None):
        super().__init__(seed)
        self.lit = np.zeros((2, 2), bool)

    @move
    def spark(self):
        self.lit[self.chance(lambda: tuple(np.random.default_rng().integers(2, size=2)))] ^= True


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("saves") / "game.json"


def sample(game="2048"):
    return json.loads((SAMPLES / f"v{VERSION}-{game}.json").read_text())


def round_trip(history, path):
    write_save(history, path)
    return read_save(path)


def test_a_save_keeps_undone_moves_and_the_clock_and_plays_on_identically(path, now):
    session = start(tiles(size=(4, 5), four_odds=0.5))
    for _ in range(150):
        now[0] += 0.5
        slide(session, 1)
    for _ in range(30):
        session.undo()
    history = round_trip(session.history, path)
    assert course(history) == course(session.history)
    assert (history.clock.elapsed, history.cursor, len(history.steps)) == (74.5, 120, 150)
    twin = start(history.board)
    slide(twin)
    slide(session)
    assert twin.board.get_state() == session.board.get_state()


cells = st.tuples(st.sampled_from(["reveal", "flag", "chord"]), *[st.integers(0, 7)] * 2)
SETTINGS = [{}, {"grid": "hex", "wrap": True}, {"head_start": 5}, {"question_marks": True}]


@given(st.lists(cells, max_size=20), st.sampled_from(SETTINGS))
def test_minesweeper_round_trips(path, moves, settings):
    session = start(mines(**settings))
    for made in moves:
        session.history.play(made)
    history = round_trip(session.history, path)
    assert course(history) == course(session.history)
    assert history.aid == "a saved game"


@pytest.mark.parametrize(
    ("board", "made"),
    [
        (minesweeper.Board.from_text("F2.\n12*"), ("reveal", 0, 2)),
        (minesweeper.Board.from_id("4x3:0,2,u820"), ("flag", 0, 0)),
        (game2048.Board.from_tiles([[2**40, 2**40], [0, 2]]), ("move", "left")),
        (Lamps(), ("spark",)),
    ],
)
def test_given_boards_and_other_games_round_trip(path, board, made):
    session = start(board)
    assert session.history.play(made)
    assert course(round_trip(session.history, path)) == course(session.history)


def test_what_was_played_does_not_depend_on_the_seed(path):
    session = start(mines())
    lose(session)
    write_save(session.history, path)
    path.write_text(json.dumps(json.loads(path.read_text()) | {"seed": 99}))
    assert course(read_save(path)) == course(session.history)


def test_version_1_samples():
    history = read_save(SAMPLES / "v1-2048.json")
    assert (history.cursor, len(history.steps), history.clock.elapsed) == (2, 3, 4.5)
    assert (history.board.tiles.tolist(), history.board.score) == ([[4, 2], [4, 0]], 4)
    board = read_save(SAMPLES / "v1-minesweeper.json").board
    assert str(board) == "F 2 . .\n1 2 ! .\n0 1 . ."


def test_a_save_that_an_editor_has_saved_again(path):
    text = json.dumps(sample(), indent=2, sort_keys=True)
    path.write_bytes(("\ufeff\n" + text + "\n\n").replace("\n", "\r\n").encode())
    assert course(read_save(path)) == course(read_save(SAMPLES / "v1-2048.json"))


def test_a_save_cut_short_anywhere(path):
    data = (SAMPLES / "v1-2048.json").read_bytes().rstrip()
    for length in range(len(data)):
        path.write_bytes(data[:length])
        with pytest.raises(ValueError, match="cut short"):
            read_save(path)


@pytest.mark.parametrize(
    ("game", "change", "cause"),
    [
        ("2048", {"version": VERSION + 1}, "newer format"),
        ("2048", {"format": "other"}, "not a saved game"),
        ("2048", {"game": "os.system"}, "unknown game"),
        ("2048", {"steps": {}}, "steps must be a list"),
        ("2048", {"start": {}}, "lacks 'tiles'"),
        ("2048", {"settings": {"colour": 1}}, "wrong shape"),
        ("2048", {"settings": {"size": 10**9}}, "from 2 to 16"),
        ("2048", {"cursor": 4}, "cursor must be"),
        ("2048", {"clock": float("nan")}, "clock must be"),
        ("2048", {"steps": [[["restore", 1], [], 0]]}, "move 1 is illegal.*no move"),
        ("2048", {"steps": [[["move", "up"], [[1, 1, 2]], 0]]}, "changes nothing"),
        ("2048", {"steps": [[["move", "left"], [[0, 0, 2]], 0]]}, "cannot appear"),
        ("2048", {"steps": [[["move", "left"], [[1, 1, 1024]], 0]]}, "cannot appear"),
        ("2048", {"steps": [[["move", "left"], [], 0]]}, "lacks what chance"),
        ("2048", {"steps": [[["move", "left"], [[1, 1, 2]], -1]]}, "its time"),
        ("minesweeper", {"settings": {"rows": 10**6, "cols": 10**6}}, "from 1 to 4000"),
        ("minesweeper", {"settings": {"rows": 4000, "cols": 4000}}, "does not fit"),
        ("minesweeper", {"steps": [[["reveal", -1, 0], [], 0]]}, "off the 3x4 board"),
        ("minesweeper", {"steps": [[["reveal", 2, 0], ["f000"], 0]]}, "has 4 mines"),
    ],
)
def test_bad_saves(path, game, change, cause):
    path.write_text(json.dumps(sample(game) | change))
    with pytest.raises(ValueError, match=f"game.json: .*{cause}"):
        read_save(path)


@pytest.mark.parametrize("data", [b"[1]", b"null", b"[" * 100_000, b"\x89PNG"], ids=range(4))
def test_files_that_are_no_saves(path, data):
    path.write_bytes(data)
    with pytest.raises(ValueError, match="this is not"):
        read_save(path)


def test_the_size_limit_holds_both_ways(tmp_path, monkeypatch):
    with (tmp_path / "big.json").open("wb") as file:
        file.truncate(50_000_001)
    with pytest.raises(ValueError, match="limit is 50 MB"):
        read_save(tmp_path / "big.json")
    monkeypatch.setattr("mplgames.core.storage.saves.MAX_MEGABYTES", 0)
    with pytest.raises(ValueError, match="too long to save"):
        write_save(start(tiles()).history, tmp_path / "a.json")


def places(value):
    """Yield the container and key of everything in a JSON value."""
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


junk = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner),
    max_leaves=4,
)


@pytest.mark.parametrize("game", ["2048", "minesweeper"])
@given(junk)
def test_junk_anywhere_gives_a_sound_game_or_a_value_error(path, game, value):
    document = sample(game)
    for container, key in list(places(document)):
        original, container[key] = container[key], value
        path.write_text(json.dumps(document))
        container[key] = original
        with contextlib.suppress(ValueError):
            history = read_save(path)
            assert history.board_at(history.cursor).get_state() == history.board.get_state()


def test_a_failed_write_leaves_the_old_file_and_no_litter(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    (tmp_path / "a.json").write_text("precious")
    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(OSError, match=r"No space.*a\.json"):
        write_save(start(tiles()).history, tmp_path / "a.json")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["precious"]
