"""The old place of what is now in `board`."""

from .board import DIRECTIONS as DIRECTIONS
from .board import FOUR_ODDS as FOUR_ODDS
from .board import MAX_TILE as MAX_TILE
from .board import Line as Line
from .board import Rows as Rows
from .board import Tiles as Tiles
from .board import checked_direction as checked_direction
from .board import checked_rows as checked_rows
from .board import legal_directions as legal_directions
from .board import merge_line as merge_line
from .board import slide as slide
from .board import slide_rows as slide_rows
from .board import spawn_rows as spawn_rows
from .board import spawns as spawns
from .board import with_tile as with_tile
