from .game2048.view import Game2048 as Game2048
from .lab import compare as compare
from .lab import evaluate as evaluate
from .lab import grade as grade
from .lab import tournament as tournament
from .loading import load as load
from .minesweeper.view import Minesweeper as Minesweeper
from .toolkit.draw.theme import Theme as Theme
