"""Games among other Axes, settings and artists."""

import gc
import io
import weakref
from functools import partial

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.backend_bases import CloseEvent, NavigationToolbar2
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image
from playing import Player

from mplgames import Game2048, Minesweeper

each_game = pytest.mark.parametrize("kind", [Minesweeper, Game2048])


def make_a_move(player):
    player.click((1, 1))
    player.keys("left", "down")


@pytest.fixture
def trio():
    fig = plt.figure(figsize=(13, 5), layout="constrained")
    left, right = fig.subfigures(1, 2, width_ratios=(1, 2))
    tiles_ax, plot_ax = right.subplots(1, 2)
    plot_ax.plot([1, 2, 3])
    mines, tiles = Minesweeper(ax=left.subplots(), seed=3), Game2048(ax=tiles_ax, seed=4)
    tiles_ax.set_title("2048")
    return Player(mines), Player(tiles), plot_ax


def test_games_in_one_figure_share_no_input(trio):
    mines, tiles, _ = trio
    tiles.keys("up")
    assert tiles.game.board.turn == 0
    tiles.click((0, 0))
    tiles.keys("up", over=(0, 0))
    mines.click((3, 3))
    mines.keys("right", "u")
    assert (mines.game.board.turn, tiles.game.board.turn) == (0, 1)
    assert len(mines.game.history.steps) == 1
    assert mines.stale_pixels() == 0


def test_other_axes_keep_their_keys(trio):
    mines, tiles, plot_ax = trio
    over_plot = plot_ax.transAxes.transform((0.5, 0.5))
    tiles.keys("l", over=(1, 1))
    assert tiles.game.ax.get_yscale() == "linear"
    tiles.click((0, 0))
    tiles.click(over_plot)
    tiles.keys("l", over=over_plot)
    assert (plot_ax.get_yscale(), tiles.game.board.turn) == ("log", 0)
    mines.game.close()
    tiles.game.close()
    tiles.keys("l", over=over_plot)
    assert plot_ax.get_yscale() == "linear"


def test_a_toolbar_mode_holds_the_mouse(trio):
    mines = trio[0]
    mines.canvas.widgetlock(trio)
    mines.click((3, 3))
    assert (mines.game.board.status, mines.words) == ("ready", "Turn off the other tool to play")


@pytest.mark.filterwarnings("ignore:Treat the new Tool classes")
@pytest.mark.parametrize("tool", ["pan", "zoom"])
@pytest.mark.parametrize("toolbar", ["toolbar2", "toolmanager"])
def test_a_game_says_why_it_ignores_the_mouse(toolbar, tool):
    with matplotlib.rc_context({"toolbar": toolbar}):
        fig, ax = plt.subplots()
    if toolbar == "toolmanager":
        toggle = partial(fig.canvas.manager.toolmanager.trigger_tool, tool)
    else:
        toggle = getattr(NavigationToolbar2(fig.canvas), tool)
    player = Player(Minesweeper(ax=ax, seed=3))
    usual = player.words
    toggle()
    player.click((3, 3))
    assert player.words == f"Turn off the toolbar's {tool.title()} to play"
    assert (player.game.board.turn, player.stale_pixels()) == (0, 0)
    toggle()
    player.move((3, 3))
    assert player.words == usual
    player.click((3, 3))
    assert player.game.board.turn == 1


def test_the_advice_about_a_tool_is_not_saved_and_gives_way_to_keys():
    player = Player(Minesweeper(seed=3))
    usual = player.words
    before, after = io.BytesIO(), io.BytesIO()
    player.game.fig.savefig(before, format="raw")
    player.canvas.widgetlock(player)
    player.click((3, 3))
    player.game.fig.savefig(after, format="raw")
    assert player.words != usual
    assert before.getvalue() == after.getvalue()
    player.keys("right")
    assert "Turn off" not in player.words


def test_a_move_draws_nothing_but_its_own_pixels(trio):
    mines, draws = trio[0], []
    mines.canvas.mpl_connect("draw_event", draws.append)
    before = mines.pixels()
    mines.click((3, 3))
    mines.game.board.flag(0, 0)
    assert (draws, mines.game.fig.stale) == ([], False)
    assert (mines.pixels() != before).any()


def test_a_users_pending_change_is_drawn_too(trio):
    mines, _, plot_ax = trio
    plot_ax.set_title("new")
    mines.click((3, 3))
    assert mines.stale_pixels() == 0


@pytest.mark.parametrize("where", ["axes", "figure", "inset"])
def test_artists_over_the_board_survive_moves(where):
    game = Minesweeper(seed=3)
    if where == "axes":
        game.ax.plot([0, 7], [0, 7], linewidth=4)
    elif where == "figure":
        game.fig.text(0.3, 0.4, "hello", size=30)
    else:
        game.fig.add_axes((0.6, 0.2, 0.2, 0.2))
    player = Player(game)
    player.click((3, 3))
    assert (game.board.turn, player.stale_pixels()) == (1, 0)


@each_game
def test_rcparams_are_neither_changed_nor_felt(kind):
    plain = Player(kind(seed=3))
    make_a_move(plain)
    hostile = {
        **matplotlib.style.library["dark_background"],
        "text.usetex": True,
        "font.family": "no such font",
        "font.size": 40,
        "figure.dpi": 50,
        "figure.autolayout": True,
        "path.sketch": (3, 50, 2),
        "path.snap": False,
        "patch.linewidth": 9,
        "axes.grid": True,
        "keymap.quit": ["left"],
    }
    with matplotlib.rc_context(hostile):
        before = dict(matplotlib.rcParams)
        player = Player(kind(seed=3))
        make_a_move(player)
        assert dict(matplotlib.rcParams) == before
    assert np.array_equal(player.pixels(), plain.pixels())


@each_game
@pytest.mark.parametrize(
    "options",
    [{"format": "png", "dpi": 171}, {"format": "svg"}, {"format": "pdf", "bbox_inches": "tight"}],
)
def test_savefig_mid_game(kind, options):
    game = kind(seed=3)
    player, file = Player(game), io.BytesIO()
    make_a_move(player)
    where = player.xy((2, 3))
    game.fig.savefig(file, **options)
    assert len(file.getvalue()) > 3000
    assert b"<image" not in file.getvalue()
    assert np.allclose(player.xy((2, 3)), where)
    player.keys("u")
    assert player.stale_pixels() == 0


def test_a_saved_picture_has_no_tiles_in_flight(timers):
    game, files = Game2048(seed=3), [io.BytesIO(), io.BytesIO()]
    make_a_move(Player(game))
    for file in files:
        game.fig.savefig(file)
        timers.wait(1)
    assert Image.open(files[0]).tobytes() == Image.open(files[1]).tobytes()


def test_a_layout_pass_does_not_blank_the_board():
    player = Player(Minesweeper(seed=3))
    player.game.fig.draw_without_rendering()
    player.click((3, 3))
    assert player.stale_pixels() == 0


def test_a_canvas_that_cannot_blit_is_redrawn(monkeypatch):
    monkeypatch.setattr(FigureCanvasAgg, "supports_blit", False)
    player, draws = Player(Minesweeper(seed=3)), []
    player.canvas.mpl_connect("draw_event", draws.append)
    player.game.reveal(3, 3)
    assert len(draws) == 1


@each_game
def test_an_unreferenced_game_works_and_a_closed_one_is_freed(kind, timers):
    game = weakref.ref(kind(seed=3))
    gc.collect()
    make_a_move(Player(game()))
    assert game().board.turn
    assert timers.waiting
    canvas = game().fig.canvas
    canvas.callbacks.process("close_event", CloseEvent("close_event", canvas))
    assert not timers.waiting
    plt.close("all")
    del canvas
    gc.collect()
    assert game() is None


@pytest.mark.parametrize("how", ["clear", "remove"])
def test_a_game_leaves_an_axes_that_is_reused_or_gone(how):
    ax = plt.figure().add_subplot()
    first = weakref.ref(Minesweeper(ax=ax))
    second = Game2048(ax=ax, seed=3)
    gc.collect()
    assert first() is None
    player = Player(second)
    where = player.xy((1, 1))
    getattr(ax, how)()
    player.click(where)
    player.keys("left", "down")
    assert (second.board.turn, ax.get_navigate()) == (0, True)


def test_an_error_in_a_callback_shows_and_spoils_nothing():
    game = Minesweeper(seed=3)
    game.on("move", lambda game: 1 / 0)
    player = Player(game)
    with pytest.raises(ZeroDivisionError):
        player.click((3, 3))
    assert "ZeroDivisionError" in player.words
    assert (game.history.cursor, game.ui.pressed, player.stale_pixels()) == (1, None, 0)


def test_text_is_never_mathtext():
    game = Minesweeper()
    player = Player(game)
    before = player.pixels()
    game.say("$\\frac{$ <b>\t日本\x00")
    assert (player.pixels() != before).any()


def test_an_error_in_a_handler_is_displayed_with_its_notes():
    class Faulty(Minesweeper):
        def click(self, row, col, button):
            error = ValueError("no such cell")
            error.__notes__ = ["Raised in flood, at line 3."]
            raise error

    player = Player(Faulty())
    with pytest.raises(ValueError, match="no such cell"):
        player.click((3, 3))
    assert player.words == "ValueError: no such cell Raised in flood, at line 3."
