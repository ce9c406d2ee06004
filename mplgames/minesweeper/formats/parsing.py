"""What the text formats share: lines as people save them, and a character for each cell."""

import re
from textwrap import dedent
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...core.grid import MAX_SIDE, Grid, Mask

DIGITS = "012345678"
#: The largest file that is read. A 4000x4000 picture with a space after each cell fits.
MAX_MEGABYTES = 40
MAX_LINES = 200_000

#: The line above or below a block of code in Markdown.
_FENCE = re.compile(r"(?:```|~~~)[`~]*\s*\w*")
_NOTE = re.compile("[<←(;]|//")
_UNDERLINE = re.compile(r"([-_=~])\1{2,}")
#: A word that is not just cells, with its punctuation, or digits joined as in 1-2-1 or a date.
_NOT_CELLS = re.compile(r"[*_]{,2}\w*[^\W\d_FHX]\w*[.?!*]*|\d+(?:-\d+)+", re.IGNORECASE)
#: The cells of a position that are also the signs of headings and underlines.
_ALSO_MARKUP = "-_#"

#: A grid of ASCII codes.
Symbols = NDArray[np.uint8]


class TextLine(NamedTuple):
    """A line of a file."""

    number: int  #: From 1.
    text: str  #: Without the spaces at its ends.
    raw: str
    note: str = ""  #: Any words after a row of cells.


def unindented(picture: str) -> str:
    """Return a string from a program without the indentation of its code."""
    if not isinstance(picture, str):
        raise ValueError(f"a picture is a string, not {type(picture).__name__}")
    return dedent(picture)


def every_line(text: str) -> list[TextLine]:
    """Return a text's lines, whatever their endings."""
    every = text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n").split("\n", MAX_LINES)
    if len(every) > MAX_LINES:
        raise ValueError(f"the text is too long: the limit is {MAX_LINES:,} lines")
    return [TextLine(number, line.strip(), line) for number, line in enumerate(every, 1)]


def content_lines(text: str, allowed: str) -> list[TextLine]:
    """Return the lines of data, without the titles above them and the notes below or beside.

    A line to be left out that could be a row of the `allowed` cells raises ValueError.
    """
    every = (line for line in every_line(text) if line.text and not _FENCE.fullmatch(line.text))
    lines = [_split_off_note(line, allowed) for line in every]
    data = [index for index in range(len(lines)) if not _is_title(lines, index)]
    if not data:
        return []
    start, stop = data[0], data[-1] + 1
    # Dashes beside a title are cells only where no other symbol stands for a covered cell.
    used = "".join(line.text[:200] for line in lines[start:stop]).upper()
    cells = set(allowed) - (set(_ALSO_MARKUP) - set(used) if re.search("[.?H#]", used) else set())
    width = len("".join(lines[stop - 1].text.split(maxsplit=MAX_SIDE)))
    has_header = re.match(r"\d+\s*[x×]", lines[start].text, re.IGNORECASE)

    def is_row(line: TextLine) -> bool:
        return len(line.text) == width and set(line.text) <= cells

    if start > 1 and is_row(lines[start - 1]) and not has_header:
        start -= 1
        if abs(len(lines[start - 1].text) - width) <= 2:
            raise ValueError(
                f"line {lines[start].number} may be a row or the underline of a title: "
                "remove the title, or write covered cells as dots"
            )
    if stop < len(lines) and is_row(lines[stop]):
        stop += 1
    for line in lines[:start] + lines[stop:]:
        if _holds_cells(line.text, cells, width):
            raise ValueError(
                f"line {line.number} has both cells and words: "
                "put the words on a line of their own, or after <-"
            )
    return lines[start:stop]


def _is_prose(line: str) -> bool:
    """Whether a line starts like a note, or has a word that cannot be a mistyped row."""
    start = line[:200].lower()
    if re.search(r"\dx\d\w*(?:[:#]|%3a|%23)", start):  # an ID
        return False
    words = (set(word) - set("fhx") for word in re.findall(r"[^\W\d_]{3,}", start))
    is_hex = set("abcde").issuperset
    return bool(_NOTE.match(start)) or any(len(word) > 1 and not is_hex(word) for word in words)


def _is_title(lines: list[TextLine], index: int) -> bool:
    """Whether a line is prose, or a rule that is drawn above or below some."""
    if _UNDERLINE.fullmatch(lines[index].text):
        return any(_is_prose(line.text) for line in lines[max(index - 1, 0) : index + 2])
    return _is_prose(lines[index].text)


def _holds_cells(line: str, cells: set[str], width: int) -> bool:
    """Whether more than half a row of cells stands among words. A number must be a whole row."""
    if _UNDERLINE.fullmatch(line) or line.lower().startswith("<position "):
        return False
    parts = [_NOT_CELLS.sub("|", part[:200]) + part[200:] for part in line.split(maxsplit=MAX_SIDE)]
    runs = re.findall(f"[{re.escape(''.join(cells))} ]+", " ".join(parts).upper())
    sizes = ((len(run.replace(" ", "")), run.strip().isdigit()) for run in runs)
    return any(size == width if is_number else size > width / 2 for size, is_number in sizes)


def _split_off_note(line: TextLine, allowed: str) -> TextLine:
    """Separate a row from words after it that begin with ``<-``, ``(``, ``//`` or the like."""
    marker = re.search(_NOTE if "#" in allowed else f"{_NOTE.pattern}|#", line.text)
    if not marker:
        return line
    row, note = line.text[: marker.start()].rstrip(), line.text[marker.start() :].strip()
    may_be_title = len(row) < 2 or (row.isdigit() and marker[0] not in "<←")  # 2024 (spring)
    if may_be_title or row.upper().strip(allowed + " \t"):
        return line
    return TextLine(line.number, row, line.raw[: line.raw.index(row) + len(row)], note)


def read_symbols(lines: list[TextLine], allowed: str) -> Symbols:
    """Return a rectangle of the `allowed` characters, in upper case. Spaces are ignored."""
    if not lines:
        raise ValueError("there are no rows of cells")
    rows: list[bytes] = []
    stray = re.compile(f"[^{re.escape(allowed + allowed.lower())}]")
    for number, text, *_ in lines:
        row = "".join(text.split(maxsplit=MAX_SIDE))
        if max(len(row), len(lines)) > MAX_SIDE:
            raise ValueError(f"the board is too large: the limit is {MAX_SIDE}x{MAX_SIDE}")
        if found := stray.search(row):
            cause = f"a cell is one of {allowed}"
            if _is_prose(text):
                cause = f"lines {lines[0].number} to {lines[-1].number} are read as rows"
            raise ValueError(f"line {number} has {found[0]!r}, but {cause}")
        if rows and len(row) != len(rows[0]):
            raise ValueError(
                f"line {number} has {len(row)} cells, but line {lines[0].number} has "
                f"{len(rows[0])} (a space is not a cell)"
            )
        rows.append(row.upper().encode())
    return np.frombuffer(b"".join(rows), np.uint8).reshape(len(rows), -1)


def refuse_spaces_for_blanks(picture: str, lines: list[TextLine]) -> None:
    """Refuse a picture whose spaces could all be open blanks, which would be left out."""
    if not lines or any("0" in line.text for line in lines):
        return
    width = max(len(line.raw) for line in lines)
    # A row of blanks is a line of spaces, as wide as the others.
    nearby = every_line(picture)[max(lines[0].number - 2, 0) : lines[-1].number + 1]
    blanks = [line for line in nearby if line.raw == " " * width]
    rows = [line.raw for line in sorted(lines + blanks)]
    if max(width, len(rows)) > MAX_SIDE or not any(" " in row for row in rows):
        return
    text = "".join(row.ljust(width) for row in rows).encode("ascii", "replace")
    symbols = np.frombuffer(text, np.uint8).reshape(len(rows), width)
    # An open blank touches nothing but numbers and other blanks.
    touches_covered = Grid(*symbols.shape).count(~any_of(symbols, " " + DIGITS)) > 0
    if not (any_of(symbols, " ") & touches_covered).any():
        advice = "write each blank as 0, or else remove the spaces"
        raise ValueError(f"the spaces may be blank cells: {advice}")


def grid_kind(lines: list[TextLine]) -> str:
    """Return "hex" if the cells are spaced out and every other row is pushed half a cell right."""
    indents = [len(line.raw) - len(line.raw.lstrip()) for line in lines]
    is_offset = indents == [indents[0] + row % 2 for row in range(len(lines))]
    is_spaced = all(line.text[1::2].strip() == "" for line in lines)
    return "hex" if len(lines) > 1 and is_offset and is_spaced else "square"


def any_of(symbols: Symbols, characters: str) -> Mask:
    """Return the cells that show one of `characters`."""
    wanted = np.zeros(256, bool)
    wanted[list(characters.encode())] = True
    return wanted[symbols]
