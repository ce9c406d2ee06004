"""The frames that WebAgg and ipympl send, checked with no browser by dropping some on purpose."""

import io
import zlib

import numpy as np
import pytest
from matplotlib.backends.backend_webagg_core import FigureCanvasWebAggCore, FigureManagerWebAgg
from matplotlib.figure import Figure
from PIL import Image
from playing import Player

from mplgames import Game2048, Minesweeper
from mplgames.toolkit.display import png


class Page:
    """Plays the browser's part on a web socket: it lays each frame over the last."""

    def __init__(self, kind, timers, monkeypatch, **options):
        self.canvas, self.timers = FigureCanvasWebAggCore(Figure((4, 5))), timers
        monkeypatch.setattr(self.canvas, "_timer_cls", timers.Timer)
        self.picture, self.frames = Image.new("RGBA", (400, 500)), 0
        self.dropping = self.asked = False
        FigureManagerWebAgg(self.canvas, 1).web_sockets.add(self)
        self.game = kind(ax=self.canvas.figure.add_axes((0, 0, 1, 1)), **options)

    def send_json(self, message):
        self.asked |= message["type"] == "draw"

    def send_binary(self, png):
        self.frames += 1
        if not self.dropping:
            self.picture.alpha_composite(Image.open(io.BytesIO(png)))

    def wait(self, seconds):
        for _ in range(round(seconds / 0.02)):
            self.timers.wait(0.02)
            if self.asked:
                self.asked = False
                self.canvas.draw()

    def ghosts(self):
        return int((np.asarray(self.picture) != self.canvas.buffer_rgba()).any(axis=-1).sum())


@pytest.fixture
def page(timers, monkeypatch):
    return lambda kind, **options: Page(kind, timers, monkeypatch, **options)


def test_a_quick_click_is_one_frame(page):
    page = page(Minesweeper, seed=3)
    player = Player(page.game)
    page.frames = 0
    player.click((3, 3))
    assert (page.frames, page.ghosts()) == (1, 0)


def test_a_held_button_shows_its_preview_and_a_flag_shows_at_once(page):
    page = page(Minesweeper, seed=3)
    player = Player(page.game)
    page.frames = 0
    player.press((0, 0), 3)
    assert page.frames == 1
    player.release((0, 0), 3)
    player.press((3, 3))
    page.wait(0.16)
    assert (page.frames, player.stale_pixels()) == (2, 0)


@pytest.mark.parametrize("then", ["a move", "a full draw"])
def test_a_dropped_frame_leaves_no_ghost_after_the_next(page, then):
    page = page(Minesweeper, level="expert", seed=3)
    page.canvas.draw()
    page.dropping = True
    page.game.reveal(3, 3)
    page.dropping = False
    if then == "a move":
        page.game.flag(15, 29)
    else:
        page.canvas.draw()
    assert page.ghosts() == 0


def test_a_burst_of_keys_does_not_flood_the_browser(page):
    page = page(Game2048, size=6, seed=3)
    player = Player(page.game)
    player.click((0, 0))
    page.frames = 0
    player.keys(*["left", "down", "right", "up", "left"] * 10)
    assert (page.game.board.turn > 35, page.frames) == (True, 1)
    page.wait(0.7)
    assert (page.ghosts(), player.stale_pixels()) == (0, 0)


@pytest.mark.parametrize("shape", [(1, 1), (16, 3), (17, 40), (100, 700)])
def test_pillow_reads_every_frame_of_a_changing_picture(shape):
    rng, encoder = np.random.default_rng(0), png.PngEncoder()
    for height, width in (shape, (shape[0] + 20, shape[1]), shape):
        pixels = rng.integers(0, 256, (height, width, 4), np.uint8)
        for row in [0, height - 1, *rng.integers(height, size=4)]:
            pixels[row, rng.integers(width)] += 1
            file = encoder.encode(pixels)
            assert np.array_equal(Image.open(io.BytesIO(file)), pixels)
            Image.open(io.BytesIO(file)).verify()  # the chunks' checksums
            stream = file[file.index(b"IDAT") + 4 : -16]
            assert len(zlib.decompress(stream)) == pixels.size + height  # and the stream's


def test_a_flag_compresses_only_the_rows_that_changed(page, monkeypatch):
    page, compress, bands = page(Minesweeper, seed=3), png._compress, []
    page.canvas.draw()
    before = np.array(page.canvas.buffer_rgba())
    monkeypatch.setattr(png, "_compress", lambda rows: bands.append(rows) or compress(rows))
    page.game.flag(0, 0)
    changed = np.flatnonzero((before != page.canvas.buffer_rgba()).any(axis=(1, 2)))
    assert 0 < len(bands) == len(set(changed // png.BAND_ROWS)) < 12
    assert page.ghosts() == 0


def test_the_canvas_is_as_it_was_once_its_last_game_has_left(page):
    page = page(Minesweeper, seed=3)
    figure = page.canvas.figure
    second = Game2048(ax=figure.add_axes((0, 0, 0.3, 0.3)))
    page.game.close()
    assert "get_diff_image" in vars(page.canvas)
    second.close()
    assert "get_diff_image" not in vars(page.canvas)
    for color in ("red", "blue"):
        figure.axes[1].set_facecolor(color)
        page.canvas.draw()
        assert page.ghosts() == 0
