import contextlib
import json
import random
import tracemalloc
from collections import Counter, deque
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sessions import course, lose, mines, slide, start, tiles

from mplgames import game2048, load, minesweeper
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
    return json.loads((SAMPLES / f"v1-{game}.json").read_text())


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
@pytest.mark.slow
def test_minesweeper_round_trips(path, moves, settings):
    session = start(mines(**settings))
    for made in moves:
        session.history.play(made)
    history = round_trip(session.history, path)
    assert course(history) == course(session.history)
    assert history.help_used == "a saved game"
    assert course(round_trip(midway := start(history.board).history, path)) == course(midway)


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
@pytest.mark.slow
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


@dataclass
class Piece:
    place: int


class Holder(game2048.Board):
    def __init__(self, shift=0, **settings):
        super().__init__(**settings)
        self.shift, self.cells, self.piece = shift, np.zeros(2), Piece(0)
        self.actions = {"own": self.move, "other": lambda: self.score}


values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3) | st.binary(),
    lambda inner: st.one_of(
        st.lists(inner, max_size=3),
        st.tuples(inner, inner),
        st.dictionaries(st.integers() | st.tuples(st.text(max_size=2)), inner, max_size=2),
    ),
    max_leaves=5,
) | st.sampled_from(
    [
        {(1, 2)},
        frozenset("a"),
        deque([(0, 1)], 3),
        Counter("aab"),
        range(3),
        np.int8(3),
        np.eye(3, dtype=np.float32),
        np.zeros((0, 2), bool),
        np.array(["ab", "c"]),
    ]
)


@given(values, st.sampled_from(["new", "_private", "cells", "piece"]))
def test_a_save_keeps_what_get_state_leaves_out(path, value, name):
    for board in (Holder(), Lamps()):
        setattr(board, name, value)
        assert repr(getattr(round_trip(start(board).history, path).board, name)) == repr(value)


def test_a_save_keeps_a_start_that_owes_nothing_to_the_seed(path):
    class Dealt(Lamps):
        def __init__(self, seed=None):
            super().__init__(seed)
            self._coin = [random.random() < 0.5]
            self.rng, self.other = np.random.default_rng(), random.Random()

    for _ in range(10):
        boards = (board := Dealt()), round_trip(start(board).history, path).board
        assert len({(*each._coin, each.rng.random(), each.other.random()) for each in boards}) == 1


@pytest.mark.parametrize("shift", [(1, 2), {1: {2}}, np.arange(2)])
def test_a_setting_keeps_its_type(path, shift):
    assert repr(round_trip(start(Holder(shift)).history, path).board.shift) == repr(shift)


@pytest.mark.parametrize(
    ("change", "name"),
    [
        (lambda board: setattr(board.piece, "place", 1), "attribute `piece`"),
        (lambda board: setattr(board, "pieces", [Piece(0)]), "attribute `pieces`"),
        (lambda board: setattr(board, "twice", [[]] * 2), "attribute `twice`"),
        (lambda board: setattr(board, "target", 64), "attribute `target`"),
        (lambda board: board.settings.update(shift=max), "setting `shift`"),
    ],
)
def test_what_a_save_cannot_keep_is_named(tmp_path, change, name):
    change(board := Holder())
    with pytest.raises(ValueError, match=f"cannot save the {name}"):
        write_save(start(board).history, tmp_path / "a.json")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    "extra",
    [{"_rows": 1}, {"play": 1}, {"a": {"os.system": 1}}, {"a": {"array": ["|O", [1], [1]]}}, []],
)
def test_bad_extra_state(path, extra):
    path.write_text(json.dumps(sample() | {"version": 2, "extra": extra}))
    with pytest.raises(ValueError, match=r"game\.json: "):
        read_save(path)


@pytest.mark.parametrize("older", [False, True])
def test_the_game_after_a_loaded_one_is_known_only_if_a_seed_was_chosen(path, older):
    def after_loading(board):
        write_save(start(board).history, path)
        if older:
            path.write_text(path.read_text().replace('"seeded"', '"unused"'))
        return read_save(path).board.fresh()

    assert after_loading(minesweeper.Board.from_id("4x3:0,2,u820")).help_used is None
    assert after_loading(game2048.Board()).help_used is None
    assert after_loading(game2048.Board(seed=1)).seed == game2048.Board(seed=1).fresh().seed


def test_a_large_board_with_many_moves_takes_little_memory(path):
    write_save(start(mines(rows=1000, cols=1000)).history, path)
    steps = [[["flag", 0, 0], [], 0.0]] * 4000
    path.write_text(json.dumps(json.loads(path.read_text()) | {"steps": steps, "cursor": 3999}))
    tracemalloc.start()
    try:
        assert read_save(path).board.flags.sum() == 1
        assert tracemalloc.get_traced_memory()[1] < 80e6  # 50 of it is room for the file
    finally:
        tracemalloc.stop()
    path.write_text(path.read_text().replace('"flag"', '"never played"'))
    with pytest.raises(ValueError, match="at most 255x255"):
        load(path)
