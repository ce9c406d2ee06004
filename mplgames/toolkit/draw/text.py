"""Text as outlines in matplotlib's own font, so that no rcParam or mathtext can touch it."""

import re
import unicodedata
from functools import cache, lru_cache

import matplotlib
import numpy as np
from matplotlib.ft2font import FT2Font, LoadFlags
from matplotlib.path import Path

from .shapes import Drawing, Shape

#: The height of a capital or a digit, as a share of the font size.
CAP_HEIGHT = 0.73
LINE_HEIGHT = 1.3
#: Some of the symbols that the font has, to suggest in place of an emoji.
SOME_SYMBOLS = "★ ♥ ♞ ⚑ ✹ ☺ ●"
_UNITS = 128
#: A space at which a line may break: any but those in "(3, 4)" and in a sum such as "1 + 2 = 3".
_BREAK = re.compile(r"(?<!\d,)(?!(?<=\d) [-+=] \d)(?!(?<=\d [-+=]) \d) ")
#: A list of figures breaks only after a dot.
_BREAK_IN_LIST = re.compile("(?<=·) ")


@cache
def _font(bold: bool) -> FT2Font:
    name = "DejaVuSans-Bold" if bold else "DejaVuSans"
    font = FT2Font(f"{matplotlib.get_data_path()}/fonts/ttf/{name}.ttf")
    font.set_size(_UNITS, 72)
    return font


def _has_letter(letter: str, bold: bool) -> bool:
    return _font(bold).get_char_index(ord(letter)) != 0


@lru_cache(maxsize=1024)
def _letter(letter: str, bold: bool) -> tuple[np.ndarray, np.ndarray, float]:
    """Return the points, path codes and advance of one letter at size 1."""
    font = _font(bold)
    code = ord(letter if _has_letter(letter, bold) else "\N{REPLACEMENT CHARACTER}")
    glyph = font.load_char(code, LoadFlags.NO_HINTING)
    points, codes = font.get_path()
    return points * (1 / _UNITS, -1 / _UNITS), codes, glyph.linearHoriAdvance / 65536 / _UNITS


@lru_cache(maxsize=4096)
def measure(words: str, bold: bool = False) -> float:
    """Return the width of one line of text at size 1."""
    return sum(_letter(letter, bold)[2] for letter in words)


def text(
    words: str,
    color: str,
    size: float = 0.7,
    x: float = 0,
    y: float = 0,
    *,
    align: float = 0.5,
    bold: bool = True,
    fit: float | None = None,
) -> Shape:
    """Return one line of text, in DejaVu Sans.

    Parameters
    ----------
    words, color : str
    size : float
        The font size. The default suits a glyph.
    x, y : float
        Where the text is anchored. Capitals are centred on `y`.
    align : float
        0 puts the left end at `x`, 0.5 the middle and 1 the right end.
    bold : bool
    fit : float, optional
        Shrink the text to this width if it is wider.

    Raises
    ------
    ValueError
        If the font lacks a character, as it does most emoji.
    """
    if not isinstance(words, str):
        raise TypeError(f"text() needs a string, not {words!r:.40}: put str() around it")
    for letter in words:
        if not _has_letter(letter, bold):
            raise ValueError(_missing_letter_message(letter))
    return any_text(words, color, size, x, y, align=align, bold=bold, fit=fit)


def _missing_letter_message(letter: str) -> str:
    name = unicodedata.name(letter, f"U+{ord(letter):04X}").lower()
    if _has_letter(letter, bold=False):
        return f"cannot draw {letter!r} ({name}) in bold: pass bold=False"
    return (
        f"cannot draw {letter!r} ({name}): the font, DejaVu Sans, lacks it and most emoji. "
        f"Use a symbol such as {SOME_SYMBOLS}, or shapes such as circle and polygon."
    )


def any_text(
    words: str,
    color: str,
    size: float = 0.7,
    x: float = 0,
    y: float = 0,
    *,
    align: float = 0.5,
    bold: bool = True,
    fit: float | None = None,
) -> Shape:
    """Return what `text` does, but with a stand-in for each character that the font lacks.

    This is for words that a game's author may not have chosen, such as the name of a file.
    """
    width = measure(words, bold)
    if fit is not None and width and width * size > fit:
        size = max(fit, 0) / width
    return Shape(_outline(words, bold, size, x - align * width * size, y), color)


@lru_cache(maxsize=4096)
def _outline(words: str, bold: bool, size: float, left: float, y: float) -> Path:
    points, codes, pen = [np.empty((0, 2))], [np.empty(0)], 0.0
    for letter in words:
        outline, letter_codes, advance = _letter(letter, bold)
        points.append(np.add(outline, (pen, 0)))
        codes.append(letter_codes)
        pen += advance
    baseline = y + size * CAP_HEIGHT / 2
    if size > 6:  # in pixels, where a baseline on the grid is sharper
        baseline = round(baseline)
    return Path(np.concatenate(points) * size + (left, baseline), np.concatenate(codes))


def paragraph(words: str, color: str, size: float, width: float, height: float) -> Drawing:
    """Return centred text that is wrapped, and shrunk if need be, to fit a box at the origin."""
    while len(rows := wrap(words, width / size)) * size * LINE_HEIGHT > height and size > 2:
        size *= 0.94
    # Even out the lines, so that no last word stands alone.
    for share in (0.9, 0.8, 0.7, 0.6):
        if len(narrower := wrap(words, share * width / size)) == len(rows):
            rows = narrower
    step = size * LINE_HEIGHT
    top = (height - step * (len(rows) - 1)) / 2
    return tuple(
        any_text(row, color, size, width / 2, top + i * step, bold=False, fit=width)
        for i, row in enumerate(rows)
    )


def wrap(words: str, width: float) -> list[str]:
    """Break text into lines that fit a width at size 1."""
    rows = []
    for line in words.splitlines():
        row, used = "", 0.0
        for word in (_BREAK_IN_LIST if " · " in line else _BREAK).split(line):
            if row and used + measure(word) > width:
                rows.append(row.rstrip(" ·"))
                row, used = "", 0.0
            row += word + " "
            used += measure(word + " ")
        rows.append(row.rstrip())
    return rows
