"""The parsing that all the text formats share.

A *picture* is a board or a position written as text, with one character for each cell. People save
pictures with titles, notes and Markdown around them. `content_lines` finds the lines of data, and
`read_symbols` turns those lines into an array of characters.
"""

import re
from textwrap import dedent
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...core.grid import MAX_SIDE, Grid, Mask

DIGITS = "012345678"
#: The size of the largest file that is read. A 4000x4000 picture with a space after each cell fits.
MAX_MEGABYTES = 40
MAX_LINES = 200_000

# Only this many characters of a line or a word are searched for prose, so that huge lines are fast.
_SAMPLE_LENGTH = 200
# An underline may be this many characters longer or shorter than its title.
_UNDERLINE_TOLERANCE = 2

#: The line above or below a block of code in Markdown.
_CODE_FENCE = re.compile(r"(?:```|~~~)[`~]*\s*\w*")
#: The characters that begin a note.
_NOTE_MARKER = re.compile("[<←(;]|//")
#: A line of one repeated character, such as ``-----``.
_UNDERLINE = re.compile(r"([-_=~])\1{2,}")
#: Text that cannot be cells: a word with a letter other than F, H or X, together with its
#: punctuation, or digits joined by hyphens as in 1-2-1 or a date.
_NOT_CELLS = re.compile(r"[*_]{,2}\w*[^\W\d_FHX]\w*[.?!*]*|\d+(?:-\d+)+", re.IGNORECASE)
#: The symbols for a covered cell that are also used for headings and underlines.
_ALSO_MARKUP = "-_#"

#: A 2-D array with the ASCII code of each cell's character.
Symbols = NDArray[np.uint8]


class TextLine(NamedTuple):
    """A line of a text file."""

    number: int  #: The line number, counted from 1.
    text: str  #: The line without the white space at its ends, and without its `note`.
    raw: str  #: The line with its white space.
    note: str = ""  #: Any comment after a row of cells.


def unindented(picture: str) -> str:
    """Remove the common indentation of a picture's lines. Raise ValueError if it is no string."""
    if not isinstance(picture, str):
        raise ValueError(f"a picture is a string, not {type(picture).__name__}")
    return dedent(picture)


def split_lines(text: str) -> list[TextLine]:
    """Split a text into numbered lines, accepting any line endings and a byte order mark."""
    text = text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    lines = text.split("\n", MAX_LINES)
    if len(lines) > MAX_LINES:
        raise ValueError(f"the text is too long: the limit is {MAX_LINES:,} lines")
    return [TextLine(number, line.strip(), line) for number, line in enumerate(lines, 1)]


def content_lines(text: str, allowed: str) -> list[TextLine]:
    """Return a text's lines of data, without the titles above them or the notes below or beside.

    `allowed` holds the characters that stand for cells. If a line that would be left out could be
    a row of those cells, ValueError is raised, so that no row is lost silently.
    """
    lines = [
        _split_off_note(line, allowed)
        for line in split_lines(text)
        if line.text and not _CODE_FENCE.fullmatch(line.text)
    ]
    data = [index for index in range(len(lines)) if not _is_prose_or_underline(lines, index)]
    if not data:
        return []
    start = data[0]
    stop = data[-1] + 1
    cells = _cell_characters(lines[start:stop], allowed)
    width = len(_remove_spaces(lines[stop - 1].text))
    has_header = re.match(r"\d+\s*[x×]", lines[start].text, re.IGNORECASE)

    def could_be_row(line: TextLine) -> bool:
        """Return whether a line is as wide as the board, and has only characters of cells."""
        return len(line.text) == width and set(line.text) <= cells

    # A first or last row such as "-----" looks like an underline, and so was left out above.
    if start > 1 and could_be_row(lines[start - 1]) and not has_header:
        start -= 1
        title = lines[start - 1].text
        if abs(len(title) - width) <= _UNDERLINE_TOLERANCE:
            raise ValueError(
                f"line {lines[start].number} may be a row or the underline of a title: "
                "remove the title, or write covered cells as dots"
            )
    if stop < len(lines) and could_be_row(lines[stop]):
        stop += 1
    for line in lines[:start] + lines[stop:]:
        if _contains_row(line.text, cells, width):
            raise ValueError(
                f"line {line.number} has both cells and words: "
                "put the words on a line of their own, or after <-"
            )
    return lines[start:stop]


def _remove_spaces(row: str) -> str:
    """Remove the white space from a row. In a row that is too long for a board, some is left."""
    return "".join(row.split(maxsplit=MAX_SIDE))


def _cell_characters(rows: list[TextLine], allowed: str) -> set[str]:
    """Return the `allowed` characters that should be read as cells in the lines around `rows`.

    If the rows write covered cells as ``.``, ``?``, ``H`` or ``#``, any character of `_ALSO_MARKUP`
    that the rows do not use is taken as markup.
    """
    used = "".join(line.text[:_SAMPLE_LENGTH] for line in rows).upper()
    if re.search("[.?H#]", used):
        unused_markup = set(_ALSO_MARKUP) - set(used)
        return set(allowed) - unused_markup
    return set(allowed)


def _is_prose(line: str) -> bool:
    """Return whether a line starts like a note, or has a word that cannot be a mistyped row."""
    sample = line[:_SAMPLE_LENGTH].lower()
    if re.search(r"\dx\d\w*(?:[:#]|%3a|%23)", sample):  # a board ID, or a link to one
        return False
    if _NOTE_MARKER.match(sample):
        return True
    for word in re.findall(r"[^\W\d_]{3,}", sample):
        letters = set(word) - set("fhx")  # these three stand for cells
        could_be_hex = letters <= set("abcde")
        if len(letters) > 1 and not could_be_hex:
            return True
    return False


def _is_prose_or_underline(lines: list[TextLine], index: int) -> bool:
    """Return whether ``lines[index]`` is prose, or a line like ``-----`` next to some prose."""
    if _UNDERLINE.fullmatch(lines[index].text):
        return any(_is_prose(line.text) for line in lines[max(index - 1, 0) : index + 2])
    return _is_prose(lines[index].text)


def _contains_row(line: str, cells: set[str], width: int) -> bool:
    """Return whether a line of prose contains what looks like a row of a board `width` cells wide.

    That is a run of the characters `cells` longer than half a row. A run that is a plain number,
    such as a year, counts only if it is exactly as long as a row.
    """
    if _UNDERLINE.fullmatch(line) or line.lower().startswith("<position "):
        return False
    # Replace each word by "|", which is not a cell and so ends a run.
    parts = [
        _NOT_CELLS.sub("|", part[:_SAMPLE_LENGTH]) + part[_SAMPLE_LENGTH:]
        for part in line.split(maxsplit=MAX_SIDE)
    ]
    run_of_cells = f"[{re.escape(''.join(cells))} ]+"
    for run in re.findall(run_of_cells, " ".join(parts).upper()):
        length = len(run.replace(" ", ""))
        if run.strip().isdigit():
            if length == width:
                return True
        elif length > width / 2:
            return True
    return False


def _split_off_note(line: TextLine, allowed: str) -> TextLine:
    """Move a comment after a row of cells into the line's `note`. Other lines are unchanged.

    A comment begins with a `_NOTE_MARKER`, or with ``#`` if that is not one of the `allowed` cells.
    """
    pattern = _NOTE_MARKER if "#" in allowed else f"{_NOTE_MARKER.pattern}|#"
    marker = re.search(pattern, line.text)
    if not marker:
        return line
    row = line.text[: marker.start()].rstrip()
    note = line.text[marker.start() :].strip()
    may_be_title = len(row) < 2 or (row.isdigit() and marker[0] not in "<←")  # 2024 (spring)
    has_other_characters = bool(row.upper().strip(allowed + " \t"))
    if may_be_title or has_other_characters:
        return line
    end_of_row = line.raw.index(row) + len(row)
    return TextLine(line.number, row, line.raw[:end_of_row], note)


def read_symbols(lines: list[TextLine], allowed: str) -> Symbols:
    """Convert rows of text to a 2-D array of upper-case ASCII codes, ignoring spaces.

    Raise ValueError unless the rows form a rectangle of the `allowed` characters.
    """
    if not lines:
        raise ValueError("there are no rows of cells")
    rows: list[bytes] = []
    not_allowed = re.compile(f"[^{re.escape(allowed + allowed.lower())}]")
    for line in lines:
        row = _remove_spaces(line.text)
        if max(len(row), len(lines)) > MAX_SIDE:
            raise ValueError(f"the board is too large: the limit is {MAX_SIDE}x{MAX_SIDE}")
        stray = not_allowed.search(row)
        if stray:
            if _is_prose(line.text):
                cause = f"lines {lines[0].number} to {lines[-1].number} are read as rows"
            else:
                cause = f"a cell is one of {allowed}"
            raise ValueError(f"line {line.number} has {stray[0]!r}, but {cause}")
        if rows and len(row) != len(rows[0]):
            raise ValueError(
                f"line {line.number} has {len(row)} cells, but line {lines[0].number} has "
                f"{len(rows[0])} (a space is not a cell)"
            )
        rows.append(row.upper().encode())
    return np.frombuffer(b"".join(rows), np.uint8).reshape(len(rows), -1)


def refuse_spaces_for_blanks(picture: str, lines: list[TextLine]) -> None:
    """Raise ValueError if the spaces in a picture's rows, `lines`, could all stand for 0.

    `read_symbols` ignores spaces, so it would silently drop such cells.
    """
    if not lines or any("0" in line.text for line in lines):
        return
    width = max(len(line.raw) for line in lines)
    # A whole row of blanks would be a line of spaces as wide as the other rows. Look for such
    # lines from the line above the first row to the line below the last.
    nearby = split_lines(picture)[max(lines[0].number - 2, 0) : lines[-1].number + 1]
    blank_rows = [line for line in nearby if line.raw == " " * width]
    rows = [line.raw for line in sorted(lines + blank_rows)]
    if max(width, len(rows)) > MAX_SIDE or not any(" " in row for row in rows):
        return
    text = "".join(row.ljust(width) for row in rows).encode("ascii", "replace")
    symbols = np.frombuffer(text, np.uint8).reshape(len(rows), width)
    # An open blank cell touches only numbers and other blanks.
    covered = ~cells_showing(symbols, " " + DIGITS)
    touches_covered = Grid(len(rows), width).count(covered) > 0
    if not (cells_showing(symbols, " ") & touches_covered).any():
        advice = "write each blank as 0, or else remove the spaces"
        raise ValueError(f"the spaces may be blank cells: {advice}")


def grid_kind(lines: list[TextLine]) -> str:
    """Return "hex" if the cells are spaced out and odd rows are indented by one, else "square"."""
    indents = [len(line.raw) - len(line.raw.lstrip()) for line in lines]
    is_offset = indents == [indents[0] + row % 2 for row in range(len(lines))]
    is_spaced = all(line.text[1::2].strip() == "" for line in lines)
    return "hex" if len(lines) > 1 and is_offset and is_spaced else "square"


def cells_showing(symbols: Symbols, characters: str) -> Mask:
    """Return the mask of the cells whose symbol is one of `characters`."""
    is_wanted = np.zeros(256, bool)  # a lookup table with an entry for each byte
    is_wanted[list(characters.encode())] = True
    return is_wanted[symbols]
