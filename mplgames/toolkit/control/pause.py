"""The rules for when the player's game is paused."""

from typing import Any

from ...core.session import Session


class Pause:
    """Pauses and resumes the player's game. No other class sets `History.paused`.

    A turn-based game is paused only to stop its clock, and any move resumes it. A `real_time` game
    also pauses whenever it would otherwise run before the player is ready, such as after an undo.
    """

    def __init__(self, session: Session[Any], real_time: bool) -> None:
        self._session = session
        self._real_time = real_time
        self._paused_for_absence = False  # if True, the pause ends when the player returns

    @property
    def can_tick(self) -> bool:
        """Whether this is a real-time game that has begun and is not over."""
        board = self._session.board
        return self._real_time and not (board.over or board.status == "ready")

    def on_figure_opened(self, timed: bool) -> None:
        """Unpause a game that was loaded paused, unless it is `timed` or runs in real time."""
        if not (timed or self._real_time):
            self._set_paused(False)

    def on_game_shown(self) -> None:
        """Pause a real-time game that already has moves, or a simulation, when it is displayed.

        The player can then look at the board, or set the simulation up, before it runs.
        """
        history = self._session.history
        if history.cursor or not history.board.has_ending:
            self.interrupt()

    def on_board_changed(self, stepped: bool) -> None:
        """Update the pause after a move if `stepped`, or else after an undo or a redo.

        A turn-based or finished game is unpaused. In real time an undo or a redo pauses the game,
        and a move leaves the pause as it is, because the move may be an edit of a paused board.
        """
        if not self._real_time or self._session.board.over:
            self._set_paused(False)
        elif not stepped:
            self.interrupt()

    def toggle(self) -> None:
        """Pause a running game, or resume a paused one."""
        history = self._session.history
        if self._real_time:
            self._set_paused(not (history.paused or history.board.over))
        else:
            self._set_paused(history.clock.running)

    def interrupt(self) -> None:
        """Pause a real-time game that is under way. Any other game is left as it is."""
        if self.can_tick:
            self._set_paused(True)

    def resume(self) -> None:
        """Unpause the game."""
        self._set_paused(False)

    def set_absent(self, is_absent: bool) -> None:
        """Pause while the player is away or watches another game, and resume when they return.

        A real-time game stays paused until the player resumes it.
        """
        if is_absent and self._session.history.clock.running:
            self._paused_for_absence = True
            self._set_paused(True)
        elif self._paused_for_absence and not is_absent:
            self._paused_for_absence = False
            self._set_paused(self.can_tick)

    def _set_paused(self, paused: bool) -> None:
        """Set `History.paused` of the session's current game."""
        self._session.history.paused = paused
