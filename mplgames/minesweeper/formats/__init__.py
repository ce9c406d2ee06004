"""Boards and positions as text and as files, in the formats that players exchange."""

from .board_files import board_from_argument, read_board, write_board
from .ids import board_from_id, board_id
from .pictures import board_from_text, unindented
from .positions import position_from_text, read_position, write_position

__all__ = [
    "board_from_argument",
    "board_from_id",
    "board_from_text",
    "board_id",
    "position_from_text",
    "read_board",
    "read_position",
    "unindented",
    "write_board",
    "write_position",
]
