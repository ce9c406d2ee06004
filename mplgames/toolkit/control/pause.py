"""When the player's game is paused."""

from typing import Any

from ...core.session import Session


class Pause:
    """Decides whether the player's game is paused. Nothing else sets `History.paused`.

    Its methods say what has happened. A game in turns is paused only to stop its clock, and any
    move goes on. A game in `real_time` also pauses whenever the player could be taken by surprise.
    """

    def __init__(self, session: Session[Any], real_time: bool) -> None:
        self._session = session
        self._real_time = real_time
        self._is_for_absence = False  # whether it ends as soon as the player is back

    @property
    def can_tick(self) -> bool:
        """Whether the game is in real time, has begun, and is not over."""
        board = self._session.board
        return self._real_time and not (board.over or board.status == "ready")

    def figure_opened(self, timed: bool) -> None:
        """Let a resumed game stay paused only if time matters in it."""
        if not (timed or self._real_time):
            self._set(False)

    def game_shown(self) -> None:
        """Let the player see a game that is under way, or set up a simulation, before it runs."""
        history = self._session.history
        if history.cursor or not history.board.has_ending:
            self.interrupted()

    def toggled(self) -> None:
        """Pause, or go on."""
        history = self._session.history
        if self._real_time:
            self._set(not (history.paused or history.board.over))
        else:
            self._set(history.clock.running)

    def interrupted(self) -> None:
        """Pause a game in real time, as when the keys go elsewhere."""
        if self.can_tick:
            self._set(True)

    def played_on(self) -> None:
        """Go on, because the player steers or an agent moves."""
        self._set(False)

    def board_changed(self, stepped: bool) -> None:
        """Go on. In real time, a move may be an edit and changes nothing, and an undo pauses."""
        if not self._real_time or self._session.board.over:
            self._set(False)
        elif not stepped:
            self.interrupted()

    def set_absent(self, is_absent: bool) -> None:
        """Stop the clock for as long as the player is away, or watches another game."""
        if is_absent and self._session.history.clock.running:
            self._is_for_absence = True
            self._set(True)
        elif self._is_for_absence and not is_absent:
            self._is_for_absence = False
            self._set(self.can_tick)  # a game in real time waits to be told to go on

    def _set(self, paused: bool) -> None:
        self._session.history.paused = paused
