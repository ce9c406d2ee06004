from . import agents as agents
from .board import Board as Board
from .position import Grid as Grid
from .position import Position as Position
from .solver import hint as hint
from .solver import probabilities as probabilities
from .view import Minesweeper as Minesweeper
