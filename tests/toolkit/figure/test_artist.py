"""Picking by matplotlib's rules, and leaving an Axes as it was."""

import pickle

import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.colors import to_hex
from matplotlib.patches import RegularPolygon
from playing import RIGHT, Player

from mplgames import Game2048, Minesweeper, game2048, minesweeper
from mplgames.toolkit.draw.tiles import Outline
from mplgames.toolkit.stills import still_of, strip


@pytest.fixture
def player():
    player = Player(Minesweeper(seed=3))
    player.picks = []
    player.canvas.mpl_connect("pick_event", player.picks.append)
    return player


def pixels(fig):
    fig.canvas.draw()
    return np.array(fig.canvas.buffer_rgba())


def test_a_callable_picker_is_asked_once_and_its_properties_arrive(player):
    asked, patch = [], player.game.squares[3, 3]
    patch.set_picker(lambda artist, event: (asked.append(artist) or True, {"note": 7}))
    player.click((3, 3))
    assert (asked, [each.note for each in player.picks]) == ([patch], [7])
    assert player.game.board.start == (3, 3)


@pytest.mark.parametrize(
    "style",
    [{"visible": False}, {"picker": False}, {"picker": lambda artist, event: (False, {})}],
)
def test_a_patch_that_refuses_the_pick_does_not_play(player, style):
    player.game.squares[3, 3].set(**style)
    player.click((3, 3))
    player.click((3, 3), RIGHT)
    assert player.picks == []
    player.press((3, 2))
    player.release((3, 3))
    assert player.game.board.turn == 0


def test_a_shrunken_patch_is_picked_only_where_it_is(player):
    player.game.squares[3, 3].radius = 0.2
    player.click(np.add(player.xy((3, 3)), 15))
    player.click((3, 3), RIGHT)
    assert (len(player.picks), player.game.board.status) == (1, "ready")


def test_nothing_is_picked_through_a_menu_or_by_the_wheel(player):
    player.scroll((3, 3), 1)
    player.keys("m")
    player.click((7, 0))
    assert player.picks == []


def test_what_is_no_style_changes_no_pixel(player):
    before = player.pixels()
    player.game.squares[3, 3].set(label="here", gid="here", picker=True)
    assert np.array_equal(pixels(player.game.fig), before)


@pytest.mark.parametrize("kind", [Minesweeper, Game2048])
def test_a_closed_game_gives_its_axes_back(kind):
    (fig, ax), (twin, twin_ax) = plt.subplots(), plt.subplots()
    game = kind(ax=ax)
    Player(game).click((1, 1))
    game.close()
    for each in (ax, twin_ax):
        each.plot([10, 30], [5, 9])
    assert np.array_equal(pixels(fig), pixels(twin))
    assert (ax.format_coord(12, 6), ax.get_navigate()) == (twin_ax.format_coord(12, 6), True)


def test_a_neighbour_that_shares_axes_keeps_its_own_limits():
    _, (left, right) = plt.subplots(1, 2, sharex=True, sharey=True, figsize=(9, 5))
    game = Minesweeper(ax=left, seed=3)
    right.plot([100, 200], [1000, 3000])
    player = Player(game)
    assert (right.get_xlim(), right.get_ylim()) == ((95, 205), (900, 3100))
    right.set_xlim(0, 1)
    player.click((3, 3))
    assert game.board.start == (3, 3)
    game.close()
    right.set_xlim(5, 6)
    assert (left.get_xlim(), left.get_ylim()) == ((5, 6), (900, 3100))


def test_a_still_pickles():
    board = minesweeper.Board(seed=3)
    board.reveal(3, 3)
    fig = board.position.plot(odds=True, labels=True).figure
    fig.findobj(RegularPolygon)[0].set_facecolor("gold")
    assert np.array_equal(pixels(pickle.loads(pickle.dumps(fig))), pixels(fig))


@pytest.mark.parametrize("board", [game2048.Board(seed=1), minesweeper.Board(seed=1, grid="hex")])
def test_any_board_plots_with_values_and_highlights(board):
    values = np.full(board.shape, np.nan)
    empty = (0, 0), (0, 1)
    values[empty[0]], values[empty[1]] = 0, 1
    ax = board.plot(annotate=values, cmap="gray", highlight={(2, 2): "magenta"})
    colors = [to_hex(patch.get_facecolor()) for patch in ax.findobj(RegularPolygon)[:2]]
    assert colors == ["#000000", "#ffffff"]
    assert (pixels(ax.figure) == (255, 0, 255, 255)).all(axis=-1).any()
    assert (board._repr_png_()[:4], len(plt.get_fignums())) == (b"\x89PNG", 1)


@pytest.mark.parametrize("kind", ["square", "hex"])
def test_a_grids_centres_are_those_of_the_patches(kind):
    game = Minesweeper(rows=3, cols=4, mines=1, grid=kind)
    assert np.allclose(game.board.grid.centres, [[each.xy for each in row] for row in game.squares])


@pytest.mark.parametrize("show", [lambda ax: Minesweeper(ax=ax), minesweeper.Board().plot])
def test_clearing_an_axes_undoes_what_a_board_did_to_it(show):
    _, (ax, neighbour) = plt.subplots(1, 2, sharex=True)
    for _ in range(2):
        show(ax)
        ax.clear()
    assert ax.get_navigate()
    assert "pick" not in vars(ax.xaxis) | vars(ax.yaxis)
    neighbour.set_xlim(5, 6)
    assert ax.get_xlim() == (5, 6)


def test_a_strip_shows_each_still_with_its_supposed_cells_apart():
    board = minesweeper.Board(seed=3)
    rings = [Outline("magenta", dashed) for dashed in (False, True, False)]
    stills = [still_of(board, highlight={(1, 1): each}, caption="$a^$ " * 30) for each in rings]
    fig = strip(stills)
    is_magenta = (pixels(fig) == (255, 0, 255, 255)).all(axis=-1)[::-1]
    boxes = [ax.bbox.extents.round().astype(int) for ax in fig.axes]
    solid, dashed, again = (is_magenta[y0:y1, x0:x1].sum() for x0, y0, x1, y1 in boxes)
    assert 0 < dashed < 0.7 * solid
    assert solid == again
