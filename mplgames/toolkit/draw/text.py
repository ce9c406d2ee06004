"""Text drawn as outlines of matplotlib's bundled font, so rcParams and mathtext never apply."""

import re
import unicodedata
from functools import cache, lru_cache

import matplotlib
import numpy as np
from matplotlib.ft2font import FT2Font, LoadFlags
from matplotlib.path import Path

from .shapes import Drawing, Shape

#: The height of a capital or a digit, as a fraction of the font size.
CAP_HEIGHT = 0.73
#: The distance between lines, as a multiple of the font size.
LINE_HEIGHT = 1.3
#: Some of the symbols that the font has, to suggest in place of an emoji.
SOME_SYMBOLS = "★ ♥ ♞ ⚑ ✹ ☺ ●"
#: Outlines are loaded at this font size, and then scaled to size 1.
_FONT_UNITS = 128
#: Matches the spaces where a line may break: all except those in "(3, 4)" or in "1 + 2 = 3".
_BREAK = re.compile(r"(?<!\d,)(?!(?<=\d) [-+=] \d)(?!(?<=\d [-+=]) \d) ")
#: A list of statistics, such as "12 s · 30 clicks", breaks only after a dot.
_BREAK_IN_LIST = re.compile("(?<=·) ")


@cache
def _font(bold: bool) -> FT2Font:
    """Load matplotlib's copy of DejaVu Sans, in bold or regular weight."""
    name = "DejaVuSans-Bold" if bold else "DejaVuSans"
    font = FT2Font(f"{matplotlib.get_data_path()}/fonts/ttf/{name}.ttf")
    font.set_size(_FONT_UNITS, 72)
    return font


def _has_letter(letter: str, bold: bool) -> bool:
    """Return whether the font has a glyph for this character."""
    return _font(bold).get_char_index(ord(letter)) != 0


@lru_cache(maxsize=1024)
def _letter_outline(letter: str, bold: bool) -> tuple[np.ndarray, np.ndarray, float]:
    """Return a character's outline points, path codes and advance width, at font size 1."""
    font = _font(bold)
    code = ord(letter if _has_letter(letter, bold) else "\N{REPLACEMENT CHARACTER}")
    glyph = font.load_char(code, LoadFlags.NO_HINTING)
    points, codes = font.get_path()
    advance = glyph.linearHoriAdvance / 65536 / _FONT_UNITS  # FreeType gives 16.16 fixed point
    return points * (1 / _FONT_UNITS, -1 / _FONT_UNITS), codes, advance


@lru_cache(maxsize=4096)
def measure(words: str, bold: bool = False) -> float:
    """Return the width of one line of text at font size 1."""
    return sum(_letter_outline(letter, bold)[2] for letter in words)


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
    """Return one line of text as a shape, in DejaVu Sans.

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
        If the font lacks a character, such as most emoji.
    """
    if not isinstance(words, str):
        raise TypeError(f"text() needs a string, not {words!r:.40}: put str() around it")
    for letter in words:
        if not _has_letter(letter, bold):
            raise ValueError(_missing_letter_message(letter))
    return text_with_placeholders(words, color, size, x, y, align=align, bold=bold, fit=fit)


def _missing_letter_message(letter: str) -> str:
    """Return the error message for a character that the font lacks, with a suggested remedy."""
    name = unicodedata.name(letter, f"U+{ord(letter):04X}").lower()
    if _has_letter(letter, bold=False):
        return f"cannot draw {letter!r} ({name}) in bold: pass bold=False"
    return (
        f"cannot draw {letter!r} ({name}): the font, DejaVu Sans, lacks it and most emoji. "
        f"Use a symbol such as {SOME_SYMBOLS}, or shapes such as circle and polygon."
    )


def text_with_placeholders(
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
    """Return the same shape as `text`, but draw a placeholder for any character the font lacks.

    Use this for text that a game's author does not control, such as the name of a file.
    """
    width = measure(words, bold)
    if fit is not None and width and width * size > fit:
        size = max(fit, 0) / width
    return Shape(_text_path(words, bold, size, x - align * width * size, y), color)


@lru_cache(maxsize=4096)
def _text_path(words: str, bold: bool, size: float, left: float, y: float) -> Path:
    """Return one line of text as a path that starts at `left`, with capitals centred on `y`."""
    points = [np.empty((0, 2))]
    codes = [np.empty(0)]
    x = 0.0
    for letter in words:
        outline, letter_codes, advance = _letter_outline(letter, bold)
        points.append(np.add(outline, (x, 0)))
        codes.append(letter_codes)
        x += advance
    baseline = y + size * CAP_HEIGHT / 2
    if size > 6:  # such a size is in pixels, and text is sharper with its baseline on a whole pixel
        baseline = round(baseline)
    return Path(np.concatenate(points) * size + (left, baseline), np.concatenate(codes))


def paragraph(words: str, color: str, size: float, width: float, height: float) -> Drawing:
    """Return centred text, wrapped and if necessary shrunk to fit a box at the origin."""
    lines = wrap(words, width / size)
    while len(lines) * size * LINE_HEIGHT > height and size > 2:
        size *= 0.94
        lines = wrap(words, width / size)
    # Use the narrowest width that needs no extra line, so that the last word does not stand alone.
    for fraction in (0.9, 0.8, 0.7, 0.6):
        narrower = wrap(words, fraction * width / size)
        if len(narrower) == len(lines):
            lines = narrower
    step = size * LINE_HEIGHT
    top = (height - step * (len(lines) - 1)) / 2
    return tuple(
        text_with_placeholders(
            line, color, size, width / 2, top + index * step, bold=False, fit=width
        )
        for index, line in enumerate(lines)
    )


def wrap(words: str, width: float) -> list[str]:
    """Break text into lines that are at most `width` wide at font size 1. Words stay whole."""
    lines = []
    for given_line in words.splitlines():
        breaks = _BREAK_IN_LIST if " · " in given_line else _BREAK
        line = ""
        line_width = 0.0
        for word in breaks.split(given_line):
            if line and line_width + measure(word) > width:
                lines.append(line.rstrip(" ·"))
                line = ""
                line_width = 0.0
            line += word + " "
            line_width += measure(word + " ")
        lines.append(line.rstrip())
    return lines
