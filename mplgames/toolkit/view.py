"""What a game supplies to the toolkit: its appearance, its controls and its part of the chrome."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, ClassVar, Generic

from numpy.typing import ArrayLike

from ..core.history import B, History
from ..core.rules import Rules
from .bindings import COMMON, CURSOR, Binding
from .icons import icon
from .lattice import Cell
from .shapes import Drawing, placed
from .theme import Theme
from .tiles import Cut, Look
from .widgets import Button, Message, Panel, Readout


class View(Generic[B]):
    """The part of a `Game` that a subclass fills in. It must give `rules`, `codes` and `look`.

    Attributes
    ----------
    rules : type
        The game's `Rules` class.
    title : str
    bindings : tuple of Binding
        The keys. The default moves a cursor and clicks with Space.
    mouse_help : tuple of (str, str)
        Rows on the mouse, for the key help.
    cut : Cut
        The outline of tiles.
    cell_sizes : (int, int)
        The least and greatest width of a cell in a new figure, in pixels.
    swipes : bool
        Whether arrow keys and drags call the game's own ``steer(direction)``, with no cursor.
    timed : bool
        Whether the clock is on show. If so, a resumed game starts paused.
    needs_keys : bool
        Whether to say "click to play" while keys would not arrive.
    slow_imports : tuple of str
        Modules to import just after the first frame, so that the first move need not wait.
    """

    rules: ClassVar[type[Rules]]
    title = "Game"
    bindings: tuple[Binding, ...] = (
        *CURSOR,
        Binding("space enter", "Click the cell", "confirm"),
        *COMMON,
    )
    mouse_help: tuple[tuple[str, str], ...] = ()
    cut = Cut()
    cell_sizes = (20, 72)
    swipes = False
    timed = True
    needs_keys = False
    slow_imports: tuple[str, ...] = ()

    @property
    def theme(self) -> Theme:
        """The colours in use."""
        raise NotImplementedError

    @property
    def history(self) -> History[B]:
        """The game on show, which during a replay is the replay's."""
        raise NotImplementedError

    @property
    def shown(self) -> B:
        """The board on show, which during a replay is not `Game.board`."""
        return self.history.board

    @property
    def elapsed(self) -> float:
        """The seconds on the clock that is on show."""
        return self.history.clock.elapsed

    @property
    def hexagonal(self) -> bool:
        """Whether cells are hexagons."""
        return False

    def codes(self, board: B, view: tuple[slice, slice]) -> ArrayLike:
        """Return an integer for each cell of ``board[view]``. Cells with equal codes look alike."""
        raise NotImplementedError(f"{type(self).__name__} must define `codes`")

    def look(self, code: int) -> Look:
        """Return how cells with this code look in `theme`. The answer is cached."""
        raise NotImplementedError(f"{type(self).__name__} must define `look`")

    def click(self, row: int, col: int, button: str) -> None:
        """Respond to the "left", "middle" or "right" button on a cell, usually with `Game.play`."""

    def changed(self, stepped: bool) -> None:
        """Take note that the board on show has changed: by one move forward, if `stepped`."""

    def cue(self) -> str | None:
        """Return the sound for the move that was just made, or None for silence."""
        return {"won": "win", "lost": "explosion"}.get(self.shown.status, "open")

    @classmethod
    def agents(cls) -> dict[str, Callable[..., Any]]:
        """Return the game's agents by name. The one called "best" plays when none is named."""
        return {}

    def highlights(self) -> dict[Cell, str]:
        """Return cells to outline, each with a colour."""
        return {}

    def heading(self) -> str:
        """Return the words on the menu button."""
        return self.title

    def choices(self) -> tuple[Button, ...]:
        """Return the game's own rows of the menu."""
        return ()

    def tools(self) -> tuple[Button, ...]:
        """Return the game's own buttons on the toolbar."""
        return ()

    def controls(self) -> tuple[Button, ...]:
        """Return the buttons under the board."""
        return ()

    def readouts(self) -> tuple[Readout, Readout]:
        """Return the two counters of the status bar."""
        moves = Readout("MOVES", f"{self.history.cursor:,}")
        return moves, Readout("TIME", str(int(self.elapsed)))

    def face(self) -> Drawing:
        """Return the glyph on the button that starts a new game."""
        return _restart_glyph(self.theme.text)

    def message(self) -> Message:
        """Return the words under the board."""
        if self.shown.status == "won":
            return Message(f"You won in {self.elapsed:.2f} s.", "good")
        return Message("Game over." * self.shown.over, "danger")

    def overlay(self) -> Panel | None:
        """Return a panel that must be answered before play goes on, if there is one."""
        return None


@lru_cache(maxsize=8)
def _restart_glyph(color: str) -> Drawing:
    return placed(icon("restart", color), 0.75)
