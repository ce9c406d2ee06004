"""A game's moves as a matplotlib animation."""

import base64
import gc
import io
import re
import weakref

import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.animation import Animation
from PIL import Image, ImageSequence

from mplgames import Game2048, Minesweeper
from mplgames.game2048 import agents


def frames_of(animation):
    pngs = re.findall(r'"data:image/png;base64,([^"]+)"', animation.to_jshtml())
    pngs = [base64.b64decode(png.replace("\\\n", "")) for png in pngs]
    return [np.asarray(Image.open(io.BytesIO(png)).convert("RGB"), int) for png in pngs]


def tiles_after(moves):
    game = Game2048(seed=1)
    for _ in range(moves):
        game.move(agents.greedy(game.board.tiles))
    return game


def test_the_frames_are_those_of_the_gif(tmp_path):
    game = Minesweeper(seed=1)
    game.reveal(3, 3)
    game.flag(*np.argwhere(game.board.mines)[0])
    game.save_gif(tmp_path / "game.gif", progress=False)
    with Image.open(tmp_path / "game.gif") as gif:
        in_gif = [np.asarray(frame.convert("RGB"), int) for frame in ImageSequence.Iterator(gif)]
    animation = game.animation()
    frames = frames_of(animation)
    assert isinstance(animation, Animation)
    assert len(frames) == len(in_gif) == 3
    # A GIF's palette is approximate, so each frame need only be nearest to its own.
    distances = np.array([[np.abs(frame - other).mean() for other in in_gif] for frame in frames])
    assert distances.argmin(axis=1).tolist() == [0, 1, 2]
    assert distances.diagonal().max() < 2  # of 255


def test_it_keeps_the_moves_so_far_and_leaves_the_game_alone():
    game = tiles_after(2)
    figures = plt.get_fignums()
    animation = game.animation(fps=4)
    game.move(agents.greedy(game.board.tiles))
    tiles = game.board.tiles.copy()
    assert (game.replayer, plt.get_fignums()) == (None, figures)
    game.close()
    assert len(frames_of(animation)) == 3
    assert np.array_equal(game.board.tiles, tiles)
    assert "250" in animation._repr_html_()  # the milliseconds for each frame


@pytest.mark.parametrize(("moves", "max_frames", "frames"), [(0, None, 1), (9, 3, 3), (1, 5, 2)])
def test_the_number_of_frames(moves, max_frames, frames):
    assert len(frames_of(tiles_after(moves).animation(max_frames=max_frames))) == frames


def test_a_dropped_animation_frees_its_figure():
    animation = tiles_after(1).animation()
    animation.to_jshtml()
    figure = weakref.ref(animation._fig)
    del animation
    gc.collect()
    assert figure() is None


@pytest.mark.parametrize("bad", [{"fps": 0}, {"fps": "5"}, {"max_frames": 1}])
def test_bad_arguments_are_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        tiles_after(0).animation(**bad)
