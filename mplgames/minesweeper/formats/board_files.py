"""Board files: which format a file is in, or is to be written in."""

import os
import re
from pathlib import Path
from typing import Any

from ...core.storage.files import FilePath, decode, naming, read_bytes, write_atomically
from ..board import Board
from . import ids, mbf, positions
from .pictures import B, board_from_text, to_picture
from .text import MAX_MEGABYTES, content_lines, need_plain_grid

WRITERS = {".mbf": mbf.to_bytes, ".abf": mbf.to_bytes, ".hex": mbf.to_hex, ".txt": to_picture}
HEX_PAIRS = re.compile(r"(?:[0-9a-f]{2}\s+){3}[0-9a-f]{2}\b", re.IGNORECASE)


def read_board(cls: type[B], path: FilePath, **options: Any) -> B:
    """Read MBF, MBF as hex, a picture or an ID. Text formats are told apart by their contents."""
    with naming(path):
        data, suffix = read_bytes(path, MAX_MEGABYTES), Path(path).suffix.lower()
        if suffix in (".mbf", ".abf") and not HEX_PAIRS.match(data[:20].decode("latin-1")):
            return cls.from_mines(mbf.from_bytes(data), **options)
        text = decode(data)
        lines = content_lines(text)
        content = "\n".join(line.text for line in lines)
        if ids.SETTINGS.match(content) or ids.LINK.match(content.lower()):
            return ids.board_from_id(cls, content, **options)
        if positions.header_of(text, lines) and "*" not in content:
            raise ValueError("this is a position, which does not say where the mines are")
        if suffix == ".hex" or HEX_PAIRS.match(content):
            return cls.from_mines(mbf.from_hex(lines), **options)
        return board_from_text(cls, text, **options)


def write_board(board: Board, path: FilePath) -> None:
    """Write the mines in the format that the suffix names."""
    suffix = Path(path).suffix.lower()
    if suffix not in WRITERS:
        raise ValueError(f"{os.fspath(path)}: end the name in one of {', '.join(WRITERS)}")
    need_plain_grid(board.grid, f"a {suffix} file", instead="board.id or game.save")
    write_atomically(path, WRITERS[suffix](board.mines))


def board_from_argument(cls: type[B], text: str, **options: Any) -> B:
    """Return the board that a command line names, by a file or by an ID."""
    if os.path.exists(os.path.expanduser(text)):
        try:
            return read_board(cls, text, **options)
        except OSError as error:
            raise ValueError(f"cannot read {text}: {error.strerror}") from None
    if ids.SETTINGS.match(ids.bare(text)):
        return ids.board_from_id(cls, text, **options)
    raise ValueError(f"{text!r:.200} is neither a file nor a board ID")
