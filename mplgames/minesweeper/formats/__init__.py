"""The files and texts that players exchange. Plain arrays go in and come out."""

from . import ids as ids
from .board_files import read_layout as read_layout
from .board_files import write_mines as write_mines
from .ids import layout_from_id as layout_from_id
from .pictures import Layout as Layout
from .pictures import layout_from_text as layout_from_text
from .pictures import unindented as unindented
