from itertools import combinations, pairwise

import numpy as np
import pytest
from matplotlib.colors import to_rgb
from playing import Player

from mplgames import Minesweeper, Theme
from mplgames.toolkit.draw.theme import THEMES, ink_on

# Normal vision, then full protanopia, deuteranopia and tritanopia (Machado, Oliveira and
# Fernandes, 2009), as matrices on linear RGB.
VISIONS = [
    np.eye(3),
    [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
]
TO_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])
each_theme = pytest.mark.parametrize("theme", THEMES.values(), ids=THEMES)


def linear(color):
    rgb = np.array(to_rgb(color))
    return np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)


def contrast(*colors):
    dark, light = sorted(TO_XYZ[1] @ linear(color) + 0.05 for color in colors)
    return light / dark


def distance(first, second, vision=VISIONS[0]):
    """CIE76. About 2 is just noticeable."""

    def lab(color):
        xyz = TO_XYZ @ np.clip(vision @ linear(color), 0, 1) / TO_XYZ.sum(axis=1)
        x, y, z = np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116)
        return np.array([116 * y, 500 * (x - y), 200 * (y - z)])

    return np.linalg.norm(lab(first) - lab(second))


@each_theme
def test_digits_are_distinct_to_every_kind_of_eye(theme):
    for vision in VISIONS:
        assert min(distance(*pair, vision) for pair in combinations(theme.digits, 2)) > 15
    assert min(contrast(digit, theme.opened) for digit in theme.digits) >= 3


@each_theme
def test_tiles_are_distinct_and_legible(theme):
    assert min(distance(*pair) for pair in pairwise(theme.tiles)) > 15
    assert min(contrast(tile, ink_on(tile)) for tile in theme.tiles) >= 4.5


@each_theme
def test_messages_are_legible(theme):
    for tone in ("text", "muted", "accent", "good", "danger"):
        assert contrast(getattr(theme, tone), theme.background) >= 4.5, tone


def test_ink_has_contrast_on_any_colour():
    colors = map(tuple, np.random.default_rng(0).random((500, 3)))
    assert min(contrast(color, ink_on(color)) for color in colors) >= 4.5


@pytest.mark.parametrize("dpi", [72, 100, 137, 200])
def test_cells_have_sharp_edges_at_any_dpi(dpi):
    game = Minesweeper(theme=Theme(covered="red", tray="blue"))
    game.fig.set_dpi(dpi)
    player = Player(game)
    (left, y), (right, _) = player.xy((3, 0)), player.xy((3, 7))
    row = player.pixels()[-int(y), int(left) : int(right), :3]
    assert set(map(tuple, row.tolist())) == {(255, 0, 0), (0, 0, 255)}


@pytest.mark.parametrize("colors", [{"flag": "reddish"}, {"digits": ["red"]}, {"tiles": "red"}])
def test_bad_colours_are_named(colors):
    with pytest.raises(ValueError, match=next(iter(colors))):
        Theme(**colors)


@pytest.mark.parametrize("theme", ["light", "dark", "classic"])
@pytest.mark.parametrize("grid", ["square", "hex"])
def test_a_board_needs_no_transparency_which_postscript_lacks(theme, grid, tmp_path, caplog):
    Minesweeper(theme=theme, grid=grid).fig.savefig(tmp_path / "board.eps")
    assert "transparency" not in caplog.text
