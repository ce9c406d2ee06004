"""What a game's hooks can read and call."""

from contextlib import AbstractContextManager
from typing import Any

from ..core.history import B
from ..core.validation import one_of
from .control.controller import Controller
from .draw.animation import Animation, Frames
from .hooks import GameHooks
from .widgets.values import Message


class GameView(GameHooks[B]):
    """The hooks of a `Game`, and all that they can use.

    Most games subclass `Game` alone. A large one can keep its hooks in a subclass of this, apart
    from what a player calls: ``class Chess(Game, ChessView)``.
    """

    _control: Controller[B]

    @property
    def board(self) -> B:
        """The rules and state of the present game. Moves made on it show in the figure."""
        return self._control.session.board

    def updating(self) -> AbstractContextManager[None]:
        """Return a context at whose end the figure is repainted, once however much has changed."""
        return self._control.updating()

    def play(self, *move: Any) -> bool:
        """Make the player's own move, such as ``play("press", 1, 2)``, from a hook or a key.

        Unlike moves made on `board`, it can set a record. It does nothing while a panel or a
        replay is on show, or an opponent is to move. It returns whether the board changed.
        """
        with self.updating():
            return self._control.make_move(move)

    def say(self, words: str, tone: str = "text") -> None:
        """Show words under the board until it changes, in a `tone` such as "good" or "danger"."""
        tone = one_of("tone", tone, ("text", "muted", "accent", "good", "danger"))
        with self.updating():
            self._control.say(Message(str(words)[:1000], tone))

    def warn(self, words: str) -> None:
        """Tell the player of trouble that does not stop play, here and on standard error."""
        with self.updating():
            self._control.warn(words)

    def note_help(self, words: str) -> None:
        """Bar an unfinished game from the records, because of help such as "a hint"."""
        self._control.note_help(words)

    def animate(self, frames: Frames, duration: float) -> None:
        """Show ``frames(seconds)`` in place of the board for a while, if timers allow."""
        if self.ui.can_animate:
            self._control.animate(Animation(frames, duration))

    def look_at(self, cell: tuple[int, int]) -> None:
        """Pan a zoomed board so that a cell is in view."""
        with self.updating():
            self._control.viewpoint.look_at(cell)

    def refresh(self) -> None:
        """Call `changed` and `own_annotation` again, after a change that is no move."""
        with self.updating():
            self._control.show_change(stepped=False)
