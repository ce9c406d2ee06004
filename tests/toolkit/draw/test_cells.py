"""Cells painted as blocks of pixels, held to a full redraw and to matplotlib's own drawing."""

import io

import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.backend_bases import GraphicsContextBase
from matplotlib.colors import to_hex
from playing import Player

from mplgames import Minesweeper, minesweeper
from mplgames.toolkit import Game, Look, Rules, circle, move
from mplgames.toolkit.draw import raster
from mplgames.toolkit.draw.cells import Cells
from mplgames.toolkit.draw.scene import Scene


class Noise(Rules):
    def __init__(self, side=60, *, seed=None):
        super().__init__(seed, side=side)
        self.cells = np.zeros((side, side), int)
        self.shape = side, side

    @property
    def status(self):
        return "playing"

    @move
    def stir(self, seed, share):
        rng = np.random.default_rng(seed)
        chosen = rng.random(self.shape) < share
        self.cells[chosen] = rng.integers(-2, 6, chosen.sum())


class NoiseGame(Game):
    rules = Noise
    cell_sizes = (2, 40)

    def codes(self, board, view):
        return board.cells[view]

    def look(self, code):
        return Look(self.theme.tiles[code], (circle(0, 0, 0.3, "black"),) if code == 1 else ())

    def readouts(self):
        return ()


def redrawn(game):
    game.fig.canvas.draw()
    return np.array(game.fig.canvas.buffer_rgba(), int)


@pytest.mark.parametrize(
    ("side", "dpi"),
    [(240, 100), pytest.param(240, 200, marks=pytest.mark.slow), (20, 100), (20, 137)],
)
def test_repainting_any_share_of_a_board_equals_a_full_redraw(side, dpi):
    game, rng = NoiseGame(side=side), np.random.default_rng(0)
    game.fig.set_dpi(dpi)
    player, values = Player(game), rng.normal(size=(side, side))
    for seed, share in enumerate([1, 0.0002, 0.01, 0.5] * 2):
        game.play("stir", seed, share)
        assert not game.fig.stale
        assert player.stale_pixels() == 0
        if seed == 3:
            game.annotate(lambda board: np.where(board.cells > 3, np.nan, board.cells * values))
            game.squares[3, 3].set(facecolor="gold", edgecolor="red", linewidth=5)
            game.zoom(4)
            game.fig.canvas.draw()


@pytest.mark.parametrize("fmt", [None, ".3f", "{:.0f} é→", lambda value: "", ""])
def test_a_value_that_changes_within_one_shade_is_repainted(fmt):
    game, values = NoiseGame(side=8), np.full((8, 8), 500.0)
    game.annotate(lambda board: values + board.turn * np.eye(8), vmin=0, vmax=1000, fmt=fmt)
    player = Player(game)
    game.play("stir", 0, 0.05)
    assert player.stale_pixels() == 0
    game.annotate(values, vmin=0, vmax=1000, fmt=".1f")
    assert player.stale_pixels() == 0


@pytest.mark.parametrize("theme", ["light", "dark", "classic"])
def test_blocks_of_pixels_match_what_agg_draws_shape_by_shape(theme, timers, monkeypatch):
    game = Minesweeper(level="intermediate", seed=3, theme=theme)
    game.reveal(8, 8)
    plain = redrawn(game)
    game.annotate(np.random.default_rng(0).normal(size=(16, 16)) * 30)
    annotated = redrawn(game)
    monkeypatch.setattr(Scene, "cells_are_opaque", False)
    # Letters are placed to a quarter of a pixel, which alters only their edges.
    difference = np.abs(annotated - redrawn(game)).max(axis=-1)
    assert 0 < difference.mean() < 2
    assert (difference > 128).mean() < 0.001
    game.annotate(None)
    assert np.array_equal(plain, redrawn(game))


def test_an_atlas_that_starts_afresh_paints_the_same(monkeypatch):
    game = NoiseGame(side=20)
    game.play("stir", 0, 1)
    game.annotate(np.arange(400).reshape(20, 20))
    before = redrawn(game)
    monkeypatch.setattr(raster, "KEPT_IMAGES", 2)
    raster._atlases.cache_clear()
    for _ in range(2):
        assert np.array_equal(before, redrawn(game))
    raster._atlases.cache_clear()


@pytest.mark.parametrize("kinds", [[True, False], [-128, 127], [0, 2**62], [0.5, 2.0], ["a", "bc"]])
@pytest.mark.parametrize("side", [3, 30])
def test_grouping_gives_back_every_code(kinds, side):
    codes = np.random.default_rng(0).choice(kinds, (side, side))
    codes = codes.astype(np.int8) if kinds[0] == -128 else codes
    stacks, numbers = Cells(np.s_[0:side, 0:side], codes, Look, {}).grouped()
    assert [stacks[number][0] for number in numbers] == codes.ravel().tolist()
    assert type(stacks[0][0]) is type(kinds[0])


@pytest.mark.parametrize(
    "box", [(-0.4, -0.4, 1, 1), (0.5, 0.5, 1, 1), (2, 2, 1, 1), (0, 0, 0.01, 0.01)]
)
def test_a_board_may_overhang_its_figure_or_have_no_room(box):
    board = minesweeper.Board(seed=3)
    board.reveal(3, 3)
    fig, big = plt.figure(), plt.figure()
    ax, big_ax = fig.add_axes(box), big.add_axes(box)
    big.set_size_inches(fig.get_size_inches() * 5)
    big_ax.set_position(np.add(box, (1, 1, 0, 0)) / 5)
    for each in (ax, big_ax):
        board.plot(each, annotate=np.eye(8)).figure.canvas.draw()
    part = np.asarray(big.canvas.buffer_rgba())[-960:-480, 640:1280]
    assert np.array_equal(fig.canvas.buffer_rgba(), part)


def test_values_reach_vector_files():
    game = NoiseGame(side=4)
    counts = []
    for fmt in ("", ".0f"):
        game.annotate(np.arange(16).reshape(4, 4), fmt=fmt)
        file = io.StringIO()
        game.fig.savefig(file, format="svg")
        counts.append(file.getvalue().count("<use"))
    assert counts[1] == counts[0] + 16


def test_no_graphics_context_is_clipped_twice(monkeypatch):
    """In Cairo a second clip can only narrow the first, which hid the bars of a zoomed board."""
    clipped, usual = [], GraphicsContextBase.set_clip_rectangle
    monkeypatch.setattr(
        GraphicsContextBase,
        "set_clip_rectangle",
        lambda gc, box: clipped.append(gc) or usual(gc, box),
    )
    Minesweeper(rows=120, cols=90, mines=900).fig.savefig(io.StringIO(), format="svg")
    assert len(clipped) == len(set(clipped)) > 1


@pytest.mark.parametrize("grid", ["square", "hex"])
def test_a_hidden_patch_leaves_bare_tray_while_its_neighbours_change(grid):
    game = Minesweeper(seed=3, grid=grid)
    game.annotate(np.ones((8, 8)))
    game.squares[3, 3].set_visible(False)
    player = Player(game)
    game.flag(3, 4)
    assert player.stale_pixels() == 0
    box = player.scene.geometry.box(3, 3).grown(-12)
    shown = np.unique(player.pixels()[box.slices(0, 0)].reshape(-1, 4), axis=0)
    assert [to_hex(each / 255) for each in shown] == [game.theme.tray]
