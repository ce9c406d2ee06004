"""The files and texts that players exchange. Plain arrays go in and come out."""

from typing import Any

from ...core.storage.files import naming
from ..mine_placement import to_hex
from . import ids
from .board_files import read_layout, write_mines
from .ids import layout_from_id
from .pictures import Layout, layout_from_text, unindented

__all__ = [
    "Layout",
    "layout_from_id",
    "layout_from_text",
    "read_layout",
    "unindented",
    "write_mines",
]


def _board(cls: Any, layout: Layout, options: Any) -> Any:
    board = cls.from_mines(layout.mines, **layout.settings(options))
    if marks := layout.marks(board.counts):
        board.set_state(board.get_state() | {k: to_hex(v) for k, v in marks.items()})
    if layout.start:
        board.reveal(*layout.start)
    return board


def board_from_text(cls: Any, text: str, **options: Any) -> Any:
    """Return a board."""
    return _board(cls, layout_from_text(text), options)


def board_from_id(cls: Any, text: str, **options: Any) -> Any:
    """Return a board."""
    return _board(cls, layout_from_id(text), options)


def read_board(cls: Any, path: Any, **options: Any) -> Any:
    """Return a board."""
    with naming(path):
        return _board(cls, read_layout(path), options)


def write_board(board: Any, path: Any) -> None:
    """Write a board."""
    write_mines(path, board.mines, board.grid)


def board_id(board: Any) -> str:
    """Return an ID."""
    return ids.board_id(board.mines, board.grid, board.start)
