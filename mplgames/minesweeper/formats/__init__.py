"""The files and texts that players exchange. Plain arrays go in and come out."""

import os
import re
from pathlib import Path

from ...core.grid import Grid, Mask
from ...core.storage.files import FilePath, decode, read_bytes, write_atomically
from . import ids, mbf, positions
from .ids import layout_from_id as layout_from_id
from .pictures import CELLS, to_picture
from .pictures import MineLayout as MineLayout
from .pictures import layout_from_text as layout_from_text
from .pictures import unindented as unindented
from .text import MAX_MEGABYTES, content_lines, need_plain_grid

WRITERS = {".mbf": mbf.to_bytes, ".abf": mbf.to_bytes, ".hex": mbf.to_hex, ".txt": to_picture}
HEX_PAIRS = re.compile(r"(?:[0-9a-f]{2}\s+){3}[0-9a-f]{2}\b", re.IGNORECASE)


def read_layout(path: FilePath) -> MineLayout:
    """Read MBF, MBF as hex, a picture or an ID. Text formats are told apart by their contents."""
    data, suffix = read_bytes(path, MAX_MEGABYTES), Path(path).suffix.lower()
    if suffix in (".mbf", ".abf") and not HEX_PAIRS.match(data[:20].decode("latin-1")):
        return MineLayout(mbf.from_bytes(data))
    text = decode(data)
    lines = content_lines(text, CELLS)
    content = "\n".join(line.text for line in lines)
    if ids.SETTINGS.match(content) or ids.LINK.match(content.lower()):
        return layout_from_id(content)
    if positions.header_of(text, lines) and "*" not in content:
        raise ValueError("this is a position, which does not say where the mines are")
    if suffix == ".hex" or HEX_PAIRS.match(content):
        return MineLayout(mbf.from_hex(lines))
    return layout_from_text(text)


def write_mines(path: FilePath, mines: Mask, grid: Grid) -> None:
    """Write the mines in the format that the suffix names."""
    suffix = Path(path).suffix.lower()
    if suffix not in WRITERS:
        raise ValueError(f"{os.fspath(path)}: end the name in one of {', '.join(WRITERS)}")
    need_plain_grid(grid, f"a {suffix} file", instead="board.id or game.save")
    write_atomically(path, WRITERS[suffix](mines))
