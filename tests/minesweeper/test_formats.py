import contextlib
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from outside_samples import SHARED

from mplgames.minesweeper import Board, Position
from mplgames.minesweeper.__main__ import board_from_argument

SAMPLES = SHARED / "boards"
TATHAM = Path("/usr/games/sgt-mines")
PICTURE = "*...\n..*.\n....\n"
MINES = [[1, 0, 0, 0], [0, 0, 1, 0], [0, 0, 0, 0]]
MBF = bytes([4, 3, 0, 2, 0, 0, 2, 1])
POSITION = "4x3x2\nF2HH\n12?H\n01HH\n"
TEXTS = {"a.txt": PICTURE, "a.hex": "04 03 00 02\n00 00 02 01\n", "id.txt": "4x3:u820\n"}

layouts = arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=20)).filter(
    lambda mines: not mines.all()
)
AS_PEOPLE_SAVE = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "bom": lambda text: "\ufeff" + text,
    "other case": str.swapcase,
    "no last newline": str.rstrip,
    "blank lines": lambda text: "\n" + text.replace("\n", "\n\n"),
    "padded": lambda text: "  " + text.replace("\n", " \t\n\xa0 "),
    "title and note": lambda text: f"Puzzle 3, für Monday\n\n{text}# Created by hand\n",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("boards")


def saved(folder, name, contents):
    (folder / name).write_bytes(contents.encode() if isinstance(contents, str) else contents)
    return folder / name


def test_picture_of_a_game_under_way():
    board = Board.from_text("""
        F 2 . X
        1 2 * .
        0 1 . .
    """)
    assert board.mines.tolist() == MINES
    assert np.argwhere(board.flags).tolist() == [[0, 0], [0, 3]]
    assert (board.status, board.clicked.sum(), board.mines_left) == ("playing", 5, 0)


@pytest.mark.parametrize(("picture", "status"), [("!.", "lost"), ("*1", "won"), ("*.", "playing")])
def test_picture_gives_the_status(picture, status):
    assert Board.from_text(picture).status == status


def test_a_lost_hex_board_reads_back_from_its_print():
    board = Board(seed=1, grid="hex")
    board.reveal(3, 3)
    board.reveal(*np.argwhere(board.mines)[0])
    assert str(Board.from_text(str(board))) == str(board)


@pytest.mark.parametrize(
    ("picture", "cause"),
    [
        ("", "no rows"),
        ("*..\n..", "line 2 has 2 cells"),
        (".oo.\n*...", "line 1 has 'o'"),
        ("*...\nsome words\n....", "line 2 has 's'"),
        ("*2", r"\(0, 1\) shows 2"),
        ("**", "too many mines"),
        pytest.param("." * 4001, "too large", id="wide"),
        pytest.param(".\n" * 4001, "too large", id="tall"),
        pytest.param("\n" * 300_000, "too long", id="long"),
        (None, "string"),
    ],
)
def test_bad_pictures(picture, cause):
    with pytest.raises(ValueError, match=cause):
        Board.from_text(picture)


@pytest.mark.parametrize(
    "text",
    [
        "X...\n..x.\n....",
        "3 4\n" + PICTURE,
        "4x3x2\n" + PICTURE,
        "Puzzle one\n3, 4\n" + PICTURE,
        "https://example.org/#top\n" + PICTURE,
        f"```\n{PICTURE}```\n",
        f"Try this:\n~~~text\n{PICTURE}~~~\nGood luck\n",
        "https://example.org/mines.html#4x3:u820",
        "<https://example.org/mines.html#4x3n2%3A0%2C2%2Cu820>",
        "* 2 . . \n1 2 * . \n0 1 . . ",
    ],
)
def test_boards_as_people_paste_them(tmp_path, text):
    assert Board.read(saved(tmp_path, "a.txt", text)).mines.tolist() == MINES


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("*1 \n11 \n   \n", "write each blank as 0"),
        ("*1\n11\n  \n", "write each blank as 0"),
        ("*1 1*\n11 11\n", "write each blank as 0"),
        (" 1..\n 1*.\n", "write each blank as 0"),
        ("*  .\n  *\n", "a space is not a cell"),
        ("4 4\n" + PICTURE, "size line says 4 4, but there are 3 rows"),
        ("3 4 5\n" + PICTURE, "with 2 mines"),
    ],
)
def test_a_paste_that_could_pass_for_another_board_is_refused(tmp_path, text, cause):
    with pytest.raises(ValueError, match=cause):
        Board.read(saved(tmp_path, "a.txt", text))


@pytest.mark.parametrize(
    "note", ["<- corner mine", "(corner)", "# a mine", "// ok", "<- 50/50", "(safe?)", "← hier"]
)
@pytest.mark.parametrize("row", range(3))
def test_a_row_may_have_a_note(row, note):
    rows = ["* . . .", ". . * .", ". . . ."]
    rows[row] += f"   {note}"
    assert Board.from_text("\n".join(["Puzzle 12", *rows, "2 mines"])).mines.tolist() == MINES


@pytest.mark.parametrize(
    "line", [". . * corner", "..* last row", "row 3: . . *", "0 1 1 open", "* . short", "..*mine"]
)
def test_a_line_that_holds_cells_is_never_dropped(line):
    for text in (f"* . .\n. . .\n{line}", f"{line}\n* . .\n. . ."):
        with pytest.raises(ValueError, match="both cells and words"):
            Board.from_text(text)
        with pytest.raises(ValueError, match="both cells and words"):
            Position.from_text(text, 2)


@pytest.mark.parametrize(
    "title",
    [
        "Puzzle\n-----",
        "Puzzle\n======",
        "A long title\n____________",
        "-----\nPuzzle\n-----",
        "### Puzzle 3 ###",
        "--- Puzzle ---",
        "**Puzzle**",
        "the end",
        "<- 50/50",
        "Made on 2024-01-15. Good luck...",
    ],
)
def test_a_title_is_no_row(title):
    for text in (
        f"{title}\n.....\n11211",
        f".....\n11211\n{title}",
        f"{title}\n5x2x2\nHHHHH\n11211",
    ):
        assert str(Position.from_text(text, 2)) == ". . . . .\n1 1 2 1 1"


def test_a_number_before_a_note_is_a_row_only_if_an_arrow_points_at_it():
    assert Position.from_text("....\n1221 <- the numbers", 2).shape == (2, 4)
    assert Position.from_text("2024 (spring)\n...\n121", 2).shape == (2, 3)
    with pytest.raises(ValueError, match="both cells and words"):
        Position.from_text("2024 (spring)\n....\n1221", 2)


def test_words_between_rows_are_refused_with_the_lines_that_passed_for_rows():
    with pytest.raises(ValueError, match="line 3 has 'T', but lines 1 to 4 are read as rows"):
        Position.from_text("?????\n11211\nThanks!\n2027-01-02", 2)


@pytest.mark.parametrize("row", ["HHGHH", "HFGH1", "..oo.", "1l211"])
def test_a_row_with_a_typing_error_is_no_note(row):
    with pytest.raises(ValueError, match="a cell is one of"):
        Position.from_text(f"11211\n{row}", 2)


def test_dashes_that_may_be_a_row_or_an_underline_are_refused():
    with pytest.raises(ValueError, match="line 2 may be a row or the underline"):
        Position.from_text("Puzzle\n-----\n--1--\n11211", 2)


def test_a_known_mine_is_a_flag_and_gives_the_count_only_if_no_other_fits():
    assert Position.from_text("* 1 ?\n1 1 ?") == Position.from_text("F 1 .\n1 1 .", 1)
    for text in ("* 1 ? ?\n1 1 ? ?", "* 2 ?\n1 2 ?"):
        with pytest.raises(ValueError, match="number of mines is missing"):
            Position.from_text(text)


def test_a_row_of_numbers_is_no_size_line_and_indentation_is_no_blank():
    assert Board.from_text("2 2\n* *\n2 2").shape == (3, 2)
    assert Board.from_text("\n    111\n    1*1\n    111\n    ").shape == (3, 3)
    assert board_from_argument("https://example.org/#4x3:u820").mines.tolist() == MINES


@given(layouts, st.sampled_from(["square", "hex"]), st.booleans())
def test_a_position_reads_back_from_its_print_and_its_repr(folder, mines, grid, wrap):
    wrap = wrap and min(mines.shape) >= 3 and len(mines) % 2 == 0
    board = Board.from_mines(mines, grid=grid, wrap=wrap)
    board.flag(0, 0)
    board.reveal(*np.argwhere(~mines)[-1])
    position = board.position
    assert Position.from_text(repr(position)) == position
    assert Position.read(saved(folder, "a.mine", repr(position))) == position
    if len(mines) > 1:  # one row shows no hexagons
        assert Position.from_text(str(position), board.mine_count, wrap=wrap) == position


@pytest.mark.parametrize("covered", ".?#Hh_-□")
def test_a_textbook_pattern(covered):
    picture = f"""
        The 1-2-1 pattern
        {covered * 5}
        {covered}121F
    """
    position = Position.from_text(picture, mine_count=10)
    assert position.numbers.tolist() == [[-1] * 5, [-1, 1, 2, 1, -1]]
    assert (position.mine_count, np.argwhere(position.flags).tolist()) == (10, [[1, 4]])


@pytest.mark.outside_samples("boards")
def test_real_boards_have_the_3bv_in_their_names_and_write_back(tmp_path):
    paths = list(SAMPLES.glob("*_3bv*"))
    assert len(paths) >= 9
    for path in paths:
        cols, rows, mines, bbbv = map(int, re.findall(r"\d+(?!bv)", path.stem))
        board = Board.read(path)
        assert (board.shape, board.mine_count, board.bbbv) == ((rows, cols), mines, bbbv)
        board.write(tmp_path / path.name)
        assert np.array_equal(Board.read(tmp_path / path.name).mines, board.mines)


def test_written_files_are_as_the_formats_say(tmp_path):
    expected = {"a.MBF": MBF, "a.hex": b"04 03 00 02 00 00 02 01\n", "a.txt": PICTURE.encode()}
    for name, contents in expected.items():
        Board.from_mines(MINES).write(tmp_path / name)
        assert (tmp_path / name).read_bytes() == contents


@given(layouts, st.sampled_from([".mbf", ".abf", ".hex", ".txt"]))
def test_files_round_trip(folder, mines, suffix):
    Board.from_mines(mines).write(folder / f"board{suffix}")
    assert np.array_equal(Board.read(folder / f"board{suffix}").mines, mines)


@pytest.mark.parametrize("change", AS_PEOPLE_SAVE.values(), ids=AS_PEOPLE_SAVE)
def test_text_as_people_save_it(tmp_path, change):
    for name, text in TEXTS.items():
        assert Board.read(saved(tmp_path, name, change(text))).mines.tolist() == MINES
    position = Position.read(saved(tmp_path, "a.mine", change(POSITION)))
    assert position.numbers.tolist() == [[-1, 2, -1, -1], [1, 2, -1, -1], [0, 1, -1, -1]]
    assert (position.mine_count, np.argwhere(position.flags).tolist()) == (2, [[0, 0]])


@pytest.mark.parametrize(
    ("name", "contents", "cause"),
    [
        ("a.mbf", b"", "at least 4 bytes"),
        ("a.mbf", MBF[:-1], "8 bytes, not 7"),
        ("a.mbf", b"\xff\xff\xff\xff", "65535 mines"),
        ("a.mbf", MBF[:-1] + b"\x09", "off the 3x4 board"),
        ("a.mbf", MBF[:-2] + b"\0\0", "twice"),
        ("a.mbf", bytes(4), "rows must be"),
        ("a.hex", "04 03 0g", "line 1 is not pairs"),
        ("a.txt", PICTURE.encode("utf-16"), "save it as UTF-8"),
        ("a.mine", POSITION, "is a position"),
        ("a.mine", "2x2x1\n##\n11", "is a position"),
    ],
)
def test_bad_board_files(tmp_path, name, contents, cause):
    with pytest.raises(ValueError, match=f"{name}: .*{cause}"):
        Board.read(saved(tmp_path, name, contents))


@pytest.mark.parametrize("read", [Board.read, Position.read])
def test_a_file_past_the_limit_is_refused(tmp_path, read):
    with (tmp_path / "big.txt").open("wb") as file:
        file.truncate(40_000_001)
    with pytest.raises(ValueError, match="limit is 40 MB"):
        read(tmp_path / "big.txt")


@pytest.mark.parametrize(
    ("settings", "name", "cause"),
    [
        ({"grid": "hex"}, "a.mbf", "hex board"),
        ({"wrap": True}, "a.txt", "torus board"),
        ({"rows": 256, "cols": 3}, "a.hex", "at most 255x255"),
        ({}, "a.png", "end the name in"),
    ],
)
def test_a_format_refuses_what_it_cannot_hold(tmp_path, settings, name, cause):
    board = Board(seed=1, **settings)
    board.reveal(0, 0)
    with pytest.raises(ValueError, match=cause):
        board.write(saved(tmp_path, name, "precious"))
    assert (tmp_path / name).read_text() == "precious"


@given(layouts, st.sampled_from(["square", "hex"]), st.booleans(), st.booleans())
def test_ids_round_trip(mines, grid, wrap, started):
    wrap = wrap and min(mines.shape) >= 3 and len(mines) % 2 == 0
    board = Board.from_mines(mines, grid=grid, wrap=wrap)
    if started:
        board.reveal(*np.argwhere(~mines)[-1])
    twin = Board.from_id(board.id)
    assert (twin.grid, twin.get_state(), twin.known) == (board.grid, board.get_state(), True)


def test_an_id_hides_the_mines_survives_mail_and_catches_typing_errors():
    board = Board("expert", seed=1)
    board.reveal(3, 20)
    assert board.id.startswith("30x16n99:20,3,m")
    assert np.packbits(board.mines).tobytes().hex()[:8] not in board.id
    assert Board.from_id(f" {board.id[:70]}\r\n{board.id[70:]}\n".upper()).id == board.id
    for place in range(15, len(board.id), 7):
        digit = "1" if board.id[place] == "0" else "0"
        with pytest.raises(ValueError, match="mistyped"):
            Board.from_id(board.id[:place] + digit + board.id[place + 1 :])


def test_the_id_of_a_board_lost_at_once_has_no_start_cell():
    board = Board.from_mines(MINES)
    board.reveal(0, 0)
    assert Board.from_id(board.id).start is None


@pytest.mark.skipif(not TATHAM.exists(), reason="needs Debian's sgt-puzzles")
@pytest.mark.parametrize(("size", "mines"), [("9x9", 10), ("30x16", 99), ("7x5", 4), ("6x5", 5)])
def test_ids_agree_with_tathams_own(size, mines):
    command = [TATHAM, "--generate", "5", f"{size}n{mines}#1"]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert len(lines) == 5
    for line in lines:
        board = Board.from_id(line)
        assert (board.mine_count, board.counts[board.start]) == (mines, 0)
        assert board.id == line.replace(":", f"n{mines}:")


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("expert", {}, "not a board ID"),
        (7, {}, "not a board ID"),
        ("4x3:u82", {}, "3 hex digits, not 2"),
        ("4x3:u82z", {}, "only hex digits"),
        ("4x3:9,0,u820", {}, "off the 3x4 board"),
        ("4x3:0,0,u820", {}, "is a mine"),
        ("99999999x99999999:u0", {}, "from 1 to 4000"),
        ("9x9n10#12345", {}, "seed"),
        ("9x9:r10,u,0a1b", {}, "seed"),
        ("4x3:u820", {"grid": "hex"}, "plain board"),
    ],
)
def test_bad_ids(text, options, cause):
    with pytest.raises(ValueError, match=cause):
        Board.from_id(text, **options)


def test_an_argument_is_a_file_or_an_id(tmp_path):
    for text in (str(saved(tmp_path, "a.mbf", MBF)), "4x3n2a:0,2,u820"):
        board = board_from_argument(text, question_marks=True)
        assert (board.mines.tolist(), board.settings["question_marks"]) == (MINES, True)
    assert board_from_argument(Board.from_text("*" + "." * 3999).id).mine_count == 1
    with pytest.raises(ValueError, match="neither a file nor"):
        board_from_argument("missing.mbf")
    with pytest.raises(OSError, match=tmp_path.name):
        board_from_argument(str(tmp_path))


@given(layouts)
def test_positions_round_trip(folder, mines):
    board = Board.from_mines(mines)
    board.flag(0, 0)
    board.reveal(*np.argwhere(~mines)[-1])
    board.position.write(folder / "a.mine")
    assert Position.read(folder / "a.mine") == board.position


def test_position_files(tmp_path):
    Position.read(saved(tmp_path, "a.mine", POSITION)).write(tmp_path / "b.mine")
    assert (tmp_path / "b.mine").read_text() == POSITION.replace("?", "H")
    with pytest.raises(ValueError, match="hex board"):
        Board(grid="hex").position.write(tmp_path / "c.mine")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("HH\n", "number of mines is missing"),
        ("999999x999999x1\nHH", "from 1 to 4000"),
        ("1x2x1\nHH", "1 columns and 2 rows"),
        ("2x1x3\nHH", "mine_count"),
        ("2x1x1\nH9", "line 2 has '9'"),
    ],
)
def test_bad_positions(tmp_path, text, cause):
    with pytest.raises(ValueError, match=cause):
        Position.read(saved(tmp_path, "a.mine", text))


@pytest.mark.parametrize(
    ("name", "clean"), [*TEXTS.items(), ("a.mbf", MBF.decode()), ("a.mine", POSITION)]
)
@given(st.integers(0, 24), st.integers(0, 3), st.binary(max_size=3) | st.text().map(str.encode))
def test_a_damaged_file_is_a_sound_board_or_a_value_error(folder, name, clean, at, cut, junk):
    path = saved(folder, name, clean.encode()[:at] + junk + clean.encode()[at + cut :])
    with contextlib.suppress(ValueError):
        position = Position.read(path) if name == "a.mine" else Board.read(path).position
        assert 0 <= position.mine_count <= position.grid.size
