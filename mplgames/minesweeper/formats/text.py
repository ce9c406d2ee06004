"""What the text formats share: lines as people save them, and a character for each cell."""

import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...core.grid import MAX_SIDE, Grid, Mask

#: The largest file that is read. A 4000x4000 picture with a space after each cell fits.
MAX_MEGABYTES = 40
MAX_LINES = 200_000

#: The line above or below a block of code in Markdown.
_FENCE = re.compile(r"(?:```|~~~)[`~]*\s*\w*")

#: A grid of ASCII codes.
Symbols = NDArray[np.uint8]


class Line(NamedTuple):
    """A line's place in its file, from 1, and its text without and with the spaces around it."""

    number: int
    text: str
    raw: str


def every_line(text: str) -> list[Line]:
    """Return a text's lines, whatever their endings."""
    every = text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n").split("\n", MAX_LINES)
    if len(every) > MAX_LINES:
        raise ValueError(f"the text is too long: the limit is {MAX_LINES:,} lines")
    return [Line(number, line.strip(), line) for number, line in enumerate(every, 1)]


def content_lines(text: str) -> list[Line]:
    """Return the lines that are not blank, less any title above them and notes below."""
    lines = [line for line in every_line(text) if line.text and not _FENCE.fullmatch(line.text)]
    first = next((i for i, line in enumerate(lines) if not _is_prose(line.text)), len(lines))
    while len(lines) > first and _is_prose(lines[-1].text):
        lines.pop()
    return lines[first:]


def _is_prose(line: str) -> bool:
    """Whether a line has a word that no format spells. A row with a typing error must not pass."""
    words = re.findall(r"[^\W\d_]{3,}", line[:200].lower())
    has_word = any(len(set(word) - set("abcdefhx")) >= 2 for word in words)
    return has_word and not re.search(r"\dx\d\w*(?:[:#]|%3a|%23)|[.*]{4}", line[:200].lower())


def read_symbols(lines: list[Line], allowed: str) -> Symbols:
    """Return a rectangle of the `allowed` characters, in upper case. Spaces are ignored."""
    if not lines:
        raise ValueError("there are no rows of cells")
    rows: list[bytes] = []
    stray = re.compile(f"[^{re.escape(allowed + allowed.lower())}]")
    for number, text, _ in lines:
        row = "".join(text.split(maxsplit=MAX_SIDE))
        if max(len(row), len(lines)) > MAX_SIDE:
            raise ValueError(f"the board is too large: the limit is {MAX_SIDE}x{MAX_SIDE}")
        if found := stray.search(row):
            raise ValueError(f"line {number} has {found[0]!r}, but a cell is one of {allowed}")
        if rows and len(row) != len(rows[0]):
            raise ValueError(
                f"line {number} has {len(row)} cells, but line {lines[0].number} has "
                f"{len(rows[0])} (a space is not a cell)"
            )
        rows.append(row.upper().encode())
    return np.frombuffer(b"".join(rows), np.uint8).reshape(len(rows), -1)


def grid_kind(lines: list[Line]) -> str:
    """Return "hex" if the cells are spaced out and every other row is pushed half a cell right."""
    indents = [len(line.raw) - len(line.raw.lstrip()) for line in lines]
    is_offset = len(lines) > 1 and all(
        indent == indents[0] + row % 2 for row, indent in enumerate(indents)
    )
    is_spaced = is_offset and all(line.text[1::2].strip() == "" for line in lines)
    return "hex" if is_spaced else "square"


def write_symbols(symbols: Symbols) -> bytes:
    """Return a line for each row."""
    return b"".join(row.tobytes() + b"\n" for row in symbols)


def any_of(symbols: Symbols, characters: str) -> Mask:
    """Return the cells that show one of `characters`."""
    wanted = np.zeros(256, bool)
    wanted[list(characters.encode())] = True
    return wanted[symbols]


def need_plain_grid(grid: Grid, format_name: str, instead: str) -> None:
    """Refuse a grid that the format would silently turn into a flat, square one."""
    if grid.label:
        raise ValueError(f"{format_name} cannot hold a {grid.label} board: use {instead}")
