import json

import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.colors import to_hex
from matplotlib.patches import RegularPolygon
from outside_samples import SHARED
from playing import LEFT, MIDDLE, RIGHT, Player

from mplgames import Minesweeper
from mplgames.core.records import summaries
from mplgames.minesweeper import Board, Position, probabilities, puzzles

HANDS = sorted((SHARED / "hands").glob("*.json"))
PICTURE = """
    * . . . *
    . 1 . . .
    . . . . .
    * . * . *
"""


@pytest.fixture
def player():
    return Player(Minesweeper(board=Board.from_text(PICTURE)))


def win_by_hand(player):
    board = player.game.board
    player.click((3, 3))
    while not board.over:
        player.click(tuple(np.argwhere(~board.mines & ~board.clicked)[0]))


@pytest.mark.parametrize(("grid", "sides"), [("square", 4), ("hex", 6)])
def test_every_point_of_a_patch_picks_that_patch(grid, sides):
    game = Minesweeper(rows=5, cols=4, mines=3, grid=grid)
    player, picked = Player(game), []
    game.fig.canvas.mpl_connect("pick_event", lambda event: picked.append(event.artist))
    assert set(game.fig.findobj(RegularPolygon)) == set(game.squares.flat)
    for patch in game.squares.flat:
        assert (type(patch), patch.numvertices) == (RegularPolygon, sides)
        middle = game.ax.transData.transform(patch.xy)
        for corner in patch.get_verts():
            picked.clear()
            player.press(middle + 0.9 * (corner - middle))
            assert picked == [patch]


def test_left_previews_on_press_and_opens_on_release(player):
    board, before = player.game.board, player.color_at((0, 1))
    player.press((0, 1))
    assert not board.clicked[0, 1]
    assert player.color_at((0, 1)) != before
    player.release((0, 1))
    assert board.clicked[0, 1]
    assert to_hex(player.game.squares[0, 1].get_facecolor()) == player.game.theme.opened
    assert player.stale_pixels() == 0


@pytest.mark.parametrize("away", ["drag", "jump", "leave"])
def test_leaving_the_board_cancels(player, away):
    before, margin = player.pixels(), np.array([3, 3])
    player.press((0, 1))
    if away == "leave":
        player.leave()
    elif away == "drag":
        player.move(margin)
    player.release((0, 1) if away == "leave" else margin)
    player.move((2, 3))  # motion can arrive late
    assert np.array_equal(player.pixels(), before)


def test_the_preview_follows_the_pointer_and_the_release_acts_where_it_happens(player):
    covered = player.color_at((0, 1))
    player.press((0, 1))
    player.move((2, 2))
    assert player.color_at((0, 1)) == covered != player.color_at((2, 2))
    player.release((3, 1))
    assert [step.move for step in player.game.history.steps] == [("reveal", 3, 1)]


def slow_if_large(path):
    is_large = path.stem.startswith(("30x16", "16x16"))
    return pytest.param(path, id=path.stem, marks=[pytest.mark.slow] if is_large else [])


@pytest.mark.outside_samples("hands")
@pytest.mark.parametrize("path", [slow_if_large(path) for path in HANDS])
def test_real_hands_win(path, timers):
    hand = json.loads(path.read_text())
    game = Minesweeper(board=Board.from_text("\n".join(hand["mines"])))
    player = Player(game)
    acts = {"press": player.press, "release": player.release, "move": lambda xy, _: player.move(xy)}
    for seconds, kind, button, x, y in hand["events"]:
        timers.wait(seconds - timers.now)
        acts[kind](np.array([3, 3]) if x is None else game.ax.transData.transform((x, y)), button)
    assert game.board.status == "won"


def test_ways_to_flag(player):
    player.click((0, 0), RIGHT)
    player.click((0, 4), modifiers=["ctrl"])
    player.click("toggle_flag_mode")
    player.click((3, 0))
    player.click((3, 2))
    player.click((3, 2))
    assert np.argwhere(player.game.board.flags).tolist() == [[0, 0], [0, 4], [3, 0]]
    assert player.game.board.clicked.sum() == 1
    assert player.game.readouts()[0].value == "2"


@pytest.mark.parametrize(
    ("down", "up"),
    [
        ([LEFT], [LEFT]),
        ([MIDDLE], [MIDDLE]),
        ([LEFT, RIGHT], [LEFT, RIGHT]),
        ([LEFT, RIGHT], [RIGHT, LEFT]),
        ([RIGHT, LEFT], [LEFT, RIGHT]),
        ([RIGHT, LEFT], [RIGHT, LEFT]),
    ],
)
def test_ways_to_chord(player, down, up):
    player.click((0, 0), RIGHT)
    for button in down:
        player.press((1, 1), button)
    for button in up:
        player.release((1, 1), button)
    board = player.game.board
    assert (board.clicked[:3, :3].sum(), board.flags.sum(), board.turn) == (8, 1, 2)


@pytest.mark.parametrize("browser", [False, True])
def test_a_double_click_does_not_chord_what_it_opened(player, browser):
    player.click((1, 0), RIGHT)  # a wrong flag, which would make a chord fatal
    player.click((0, 1))
    player.click((0, 1), dblclick=not browser)
    if browser:
        player.press((0, 1), dblclick=True)
    player.click((3, 4), RIGHT)
    board = player.game.board
    assert (board.status, board.clicked.sum(), board.flags.sum()) == ("playing", 2, 2)


@pytest.mark.parametrize("choice", ["Next theme", "New game", "Beginner", "Expert"])
def test_a_double_click_on_a_panel_does_not_fall_through_to_the_board(choice, timers):
    player = Player(Minesweeper(seed=3))
    player.keys("m")
    where = player.xy(choice)
    height = player.game.fig.bbox.height
    player.click(where)
    player.click(np.add(where, (0, player.game.fig.bbox.height - height)))  # a window keeps its top
    assert player.game.board.status == "ready"


def test_a_whole_game_by_keyboard():
    game = Minesweeper(board=Board.from_text("* . .\n. . .\n. . *"))
    Player(game).keys("up", "w", "h", "f", "right", "right", " ", "down", "S", "left", "a", "enter")
    assert (game.board.status, game.history.clicks) == ("won", 3)


@pytest.mark.parametrize(
    ("key", "level"),
    [
        ("ctrl+b", "beginner"),
        ("ctrl+i", "intermediate"),
        ("ctrl+e", "expert"),
        ("ctrl+a", "expert"),
    ],
)
def test_level_keys_resize_the_figure_and_can_be_undone(player, key, level):
    game, old = player.game, player.game.board
    player.keys(key)
    assert (game.board.level, game.squares.shape) == (level, game.board.shape)
    assert player.scene.geometry.size >= 28
    player.keys("u")
    assert game.board is old


@pytest.mark.parametrize("how", ["f2", "f5", "n", "face", "menu"])
def test_restarts(player, how):
    if how == "menu":
        player.click("menu")
        player.click("New game")
    else:
        player.click("new_game") if how == "face" else player.keys(how)
    assert (player.game.board.status, player.game.board.shape) == ("ready", (4, 5))


def test_pause_hides_the_board_and_blocks_play():
    player = Player(Minesweeper(seed=3))
    player.click((3, 3))
    player.click("pause")
    assert len({player.color_at((row, 0)) for row in range(8)}) == 1
    assert not player.game.history.clock.running
    player.click((0, 0))
    assert (player.game.board.turn, player.game.ui.paused) == (1, False)


def test_a_win_shows_its_figures_and_sets_a_record(monkeypatch):
    monkeypatch.setattr("mplgames.core.rules.fresh_seed", lambda: 3)
    game, heard = Minesweeper(), []
    for event in ("win", "loss", "end"):
        game.on(event, lambda game, event=event: heard.append(event))
    win_by_hand(Player(game))
    words, clicks, bbbv = game.message().words, game.history.cursor, game.board.bbbv
    for part in ("New best time", f"{clicks} clicks", f"3BV {bbbv}", f"{bbbv / clicks:.0%} effi"):
        assert part in words
    assert heard == ["win", "end"]
    assert summaries()[0].best_time == game.elapsed > 0


@pytest.mark.parametrize("aid", ["seed", "i", "o", ".", "undo", "code", "head_start"])
def test_help_bars_records(aid, monkeypatch):
    monkeypatch.setattr("mplgames.core.rules.fresh_seed", lambda: 3)
    game = Minesweeper(**{aid: 3} if aid in ("seed", "head_start") else {})
    player = Player(game)
    player.click((0, 0), RIGHT)
    player.keys("u") if aid == "undo" else player.click((0, 0), RIGHT)
    if aid == "code":
        game.reveal(3, 3)
    player.keys(aid)
    win_by_hand(player)
    assert (game.board.status, summaries()) == ("won", [])


def test_a_loss_shows_each_kind_of_cell_and_judges_the_click():
    game = Minesweeper(board=Board.from_text(PICTURE))
    player = Player(game)
    player.click((0, 4), RIGHT)
    player.click((2, 4), RIGHT)
    player.click((0, 0))
    codes = player.scene.cells.codes
    assert len({codes[cell] for cell in [(0, 0), (0, 4), (2, 4), (3, 0), (2, 2)]}) == 5
    assert "guess" in game.message().words.lower()


def test_an_avoidable_loss_points_at_a_safe_cell():
    game = Minesweeper(seed=3)
    game.reveal(3, 3)
    game.reveal(*np.argwhere(game.board.mines)[-1])
    ((safe, color),) = game.highlights().items()
    assert (game.board.mines[safe], color) == (False, game.theme.good)
    assert "Avoidable" in game.message().words


def test_the_hint_outlines_a_cell_to_open_and_its_proof():
    game = Minesweeper(seed=3)
    player = Player(game)
    player.click((3, 3))
    hint = game.hint()
    assert set(game.highlights()) == {hint.cell, *hint.evidence, *hint.mines}
    assert (hint.kind, game.board.mines[hint.cell], str(hint.cell) in player.words) == (
        "safe",
        False,
        False,
    )
    player.click(hint.cell)
    assert (game.highlights(), player.stale_pixels()) == ({}, 0)


def test_the_odds_follow_the_game_and_state_the_interior_once():
    game = Minesweeper("intermediate", seed=3)
    player = Player(game)
    player.click((3, 3))
    player.click("toggle_odds")
    for _ in range(3):
        odds, covered = probabilities(game.board.position), ~game.board.clicked
        frontier = covered & (game.board.grid.count(~covered) > 0)
        for cell in map(tuple, np.argwhere(covered)):
            percent = round(100 * odds[cell])
            expected = to_hex(plt.cm.YlOrRd(0.05 + 0.95 * percent / 100)) if percent else "#8fe3c2"
            is_quiet = not frontier[cell] or odds[cell] == 1
            color = to_hex(game.squares[cell].get_facecolor())
            assert color == (game.theme.covered if is_quiet else expected)
        assert f"{odds[covered & ~frontier][0]:.0%} on each plain cell" in player.words
        player.click(tuple(np.argwhere(frontier & ~game.board.mines)[0]))
    assert player.stale_pixels() == 0


@pytest.mark.slow
def test_an_impossible_no_guess_board_is_refused_in_the_figure():
    game = Minesweeper(rows=8, cols=8, mines=60, no_guess=True)
    player = Player(game)
    player.click((3, 3))
    assert game.board.status == "ready"
    assert "try fewer mines" in player.words


def test_a_restyled_patch_shows_until_the_next_game(player):
    game = player.game
    game.fig.canvas.mpl_connect("pick_event", lambda event: event.artist.set_facecolor("lime"))
    patch = game.squares[0, 1]
    patch.set(edgecolor="black", linewidth=6, hatch="")
    player.click((0, 1))
    game.flag(0, 0)
    assert player.color_at((0, 1), 13, -13) == (0, 255, 0)
    assert player.stale_pixels() == 0
    game.new_game()
    assert (game.squares[0, 1], to_hex(patch.get_facecolor())) == (patch, game.theme.covered)
    assert player.color_at((0, 1), 13, -13) != (0, 255, 0)


def test_a_thick_edge_survives_moves_several_cells_away():
    game = Minesweeper(rows=30, cols=30, mines=400, seed=1)
    game.squares[15, 15].set(edgecolor="red", linewidth=110)
    player = Player(game)
    for col in range(15, 22):
        game.flag(15, col)
        assert player.stale_pixels() == 0


def test_a_huge_board_zooms_about_the_mouse_and_pans():
    game = Minesweeper(rows=255, cols=255, mines=12_000, seed=1)
    player = Player(game)
    assert not game.squares.made
    where, size = player.xy((125, 120)), player.scene.geometry.size
    player.scroll(where, 1)
    assert player.scene.geometry.size > size >= 16
    assert np.abs(player.xy((125, 120)) - where).max() <= 2
    where = player.xy((125, 120))
    player.drag(where, 90, -60)
    assert np.abs(player.xy((125, 120)) - where - (90, -60)).max() <= 1
    assert game.board.status == "ready"
    player.click((125, 120))
    assert (game.board.start, player.stale_pixels()) == ((125, 120), 0)
    player.keys("0")
    assert not player.scene.geometry.cropped


def test_a_students_rules_play_in_the_figure():
    class NoFlood(Board):
        def flood(self, row, col):
            return [(row, col)]

    game = Minesweeper(board=NoFlood())
    game.new_game()
    Player(game).click((3, 3))
    assert (type(game.board), game.board.clicked.sum()) == (NoFlood, 1)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"rows": 256}, "255x255"),
        ({"theme": "pink"}, "unknown theme"),
        ({"board": Board(), "rows": 3}, "not both"),
        ({"board": "expert"}, "Minesweeper board"),
        ({"ax": 3}, "Axes"),
    ],
)
def test_bad_options_open_no_figure(options, cause):
    with pytest.raises(ValueError, match=cause):
        Minesweeper(**options)
    assert not plt.get_fignums()


def test_a_position_plots():
    ax = Board.from_text(PICTURE).position.plot(odds=True, labels=True)
    ax.figure.canvas.draw()
    colors = {to_hex(patch.get_facecolor()) for patch in ax.findobj(RegularPolygon)}
    assert len(colors) == 3  # the number, its neighbours and the rest


def test_a_screen_reader_hears_a_number_or_what_hides_it():
    game = Minesweeper(board=Board.from_text("* 2 .\nF . ."))
    heard = [game.describe(*cell) for cell in [(0, 0), (0, 1), (1, 0)]]
    assert heard == ["Covered", "2", "Flag"]


def test_a_screen_reader_hears_words_in_a_puzzle_and_on_the_analysis_board():
    editor = Position.from_text("F 1 .", 1).edit()
    assert [editor.describe(0, col) for col in range(3)] == ["Flag", "1", "Covered"]
    (puzzle,) = puzzles(1, seed=1)
    game = puzzle.show()
    game.show_answer()
    assert game.describe(*puzzle.hint.cell).startswith("Proved safe")


def test_a_retry_says_that_its_first_cell_can_be_a_mine():
    player = Player(Minesweeper(seed=3))
    assert "can be one" not in player.words
    player.click((3, 3))
    player.game.retry()
    for _ in range(2):  # a flag opens nothing
        assert "the first cell can be one" in player.words
        player.click((0, 0), RIGHT)


def test_asking_for_the_odds_in_a_pause_is_no_help_until_they_show(monkeypatch):
    monkeypatch.setattr("mplgames.core.rules.fresh_seed", lambda: 3)
    player = Player(Minesweeper())
    player.click((3, 3))
    player.keys("p", "o", "o", "p")
    assert player.game.history.help_used is None
    player.keys("p", "o", "p")
    assert player.game.history.help_used == "the odds"


def test_a_loss_by_a_chord_speaks_of_the_chord_and_the_wrong_flag():
    game = Minesweeper(board=Board.from_text("* 1 . .\n. . . *"))
    game.flag(1, 1)
    game.chord(0, 1)
    assert "chord" in game.message().words and "a wrong flag" in game.message().words
    assert game.highlights().keys() >= {(0, 1), (1, 1)}


def test_a_chord_that_was_sure_to_lose_is_a_certain_mine():
    game = Minesweeper(board=Board.from_text("1 1 .\n* . ."))
    game.flag(0, 2)
    game.chord(0, 1)
    move = game.review(progress=False).moves[-1]
    assert (move.kind, move.cost) == ("certain mine", 1)
    assert move.reason == "This chord was sure to lose, because of a wrong flag."


def test_the_closing_words_and_the_review_show_the_boards_own_figures():
    class Generous(Board):
        def record_figures(self, *args, **options):
            return {"3BV": 7, "3BV/s": 1.25, "Efficiency %": 88}

    game = Minesweeper(board=Generous.from_text("* ."))
    game.reveal(0, 1)
    assert game.message().words.endswith("3BV 7 · 1.25 3BV/s · 88% efficiency")
    assert [*game.review(progress=False).summary.values()][-3:] == ["7", "1.25", "88%"]


def test_a_review_pans_to_its_mistake():
    game = Minesweeper(rows=80, cols=80, mines=900, seed=1)
    player = Player(game)
    game.reveal(40, 40)
    row, col = np.argwhere(game.board.mines)[0]
    game.reveal(row, col)
    player.keys("c", "c")
    rows, cols = player.scene.geometry.visible
    assert "needless" in player.words
    assert rows.start <= row < rows.stop < 40 and cols.start <= col < cols.stop
