"""What is on show besides the board, and what the figure that shows it can do."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Protocol

from ...core.grid import Cell
from ..draw.animation import Animation
from ..draw.camera import Camera
from ..draw.theme import Theme
from ..draw.tiles import Look
from ..input.pointer import Pointer
from ..widgets.values import Message, Panel
from .annotator import Annotator
from .driver import Driver
from .replay import Replay
from .settings_form import SettingsForm


class Surface(Protocol):
    """The figure, as far as control needs to know it."""

    @property
    def has_timers(self) -> bool:
        """Whether the game can be woken up later."""

    @property
    def timers_run(self) -> bool:
        """Whether a timer that was set now would ring on time."""

    @property
    def can_animate(self) -> bool:
        """Whether a timer could drive an animation that began now."""

    @property
    def shows_hover(self) -> bool:
        """Whether frames are cheap enough to follow the mouse from cell to cell."""

    @property
    def lacks_keys(self) -> bool:
        """Whether a person could play here, but must click before keys arrive."""

    @property
    def is_touched(self) -> bool:
        """Whether the game is played with fingers."""

    def updating(self) -> AbstractContextManager[None]:
        """Return a context at whose end the figure is repainted."""

    def fit_figure(self) -> None:
        """Give a game's own figure the size that suits it."""

    def reset_patches(self) -> None:
        """Undo the user's restyling of cells."""

    def copy_text(self, text: str) -> bool:
        """Put text on the clipboard, and return whether there is one."""


@dataclass
class UiState:
    """Everything that decides a scene, apart from the game itself.

    Attributes
    ----------
    look : callable
        The game's `GameHooks.look`, cached for the present theme.
    labels : bool
        Whether rows and columns are numbered.
    driver : Driver
    cursor : (int, int) or None
        The cell that keys act on. It follows the mouse too, even while it does not show.
    panel : Panel or SettingsForm or None
        What the player has opened.
    overlay_closed : bool
        Whether the player has closed the game's own panel since the board last changed.
    notice : Message or None
        What the game was last told to say. It stays at least until `notice_until`.
    """

    theme: Theme
    look: Callable[[int], Look]
    labels: bool
    pointer: Pointer
    driver: Driver = field(default_factory=Driver)
    annotator: Annotator = field(default_factory=Annotator)
    camera: Camera = field(default_factory=Camera)
    animation: Animation | None = None
    cursor: Cell | None = None
    cursor_shows: bool = False
    double_click: bool = False
    drag_start: Cell | None = None
    panel: Panel | SettingsForm | None = None
    overlay_closed: bool = False
    notice: Message | None = None
    notice_until: float = 0.0

    @property
    def replay(self) -> Replay | None:
        """The driver, if it is a replay."""
        return self.driver if isinstance(self.driver, Replay) else None
