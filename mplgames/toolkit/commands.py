"""What keys and buttons do in every game."""

from typing import TYPE_CHECKING, Any

from . import cards
from .lattice import Cell
from .theme import THEMES

if TYPE_CHECKING:
    from .game import Game

_STEPS = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}


class Commands:
    """Performs actions. An action is a method of the game or, failing that, of this class.

    Attributes
    ----------
    cursor : (int, int) or None
        The keyboard's cell, while it shows.
    """

    def __init__(self, game: "Game[Any]") -> None:
        self._game = game
        self._themes = list(dict.fromkeys([*THEMES.values(), game.theme]))
        self.cursor: Cell | None = None
        self._last_cursor: Cell | None = None

    def perform(self, action: str, *args: Any) -> None:
        """Do what a key or a button stands for. Whatever it is, it closes an open panel."""
        game = self._game
        opened, game.screen.opened = game.screen.opened, None
        if action == "open_panel":
            wanted = cards.PANELS[args[0]](game)
            game.screen.opened = None if opened and opened.title == wanted.title else wanted
        elif opened and action in ("steer", "confirm", "click_cursor", "dismiss"):
            pass  # it must not play blind as well
        elif game.replayer and action == "steer":
            game.replayer.steer(*args)
        else:
            getattr(game if hasattr(game, action) else self, action)(*args)

    def steer(self, direction: str) -> None:
        """Show the keyboard's cursor, or move it."""
        (rows, cols), (down, across) = self._game.board.shape, _STEPS[direction]
        row, col = self._last_cursor or (rows // 2, cols // 2)
        if self.cursor:
            row, col = row + down, col + across
        self.cursor = self._last_cursor = min(max(row, 0), rows - 1), min(max(col, 0), cols - 1)
        self._game.look_at(self.cursor)

    def click_cursor(self, button: str) -> None:
        """Click the keyboard's cell. If the cursor was hidden, just show it."""
        if self.cursor:
            self._game.click(*self.cursor, button)
        else:
            self.steer("up")

    def confirm(self) -> None:
        """Play or pause a replay, press a panel's first button, or click the keyboard's cell."""
        game = self._game
        if game.replayer:
            game.replayer.toggle()
        elif (panel := game.screen.panel()) and panel.buttons:
            self.perform(panel.buttons[0].action, *panel.buttons[0].args)
        elif not game.swipes:
            self.click_cursor("left")

    def dismiss(self) -> None:
        """Leave a replay, autoplay or a pause, or close the game's own panel."""
        game = self._game
        if game.replayer:
            game.replayer.close()
        elif game.pilot:
            game.pilot.stop()
        elif game.session.history.paused:
            game.pause()
        else:
            game.screen.overlay_closed = True

    def next_theme(self) -> None:
        """Go on to the next theme."""
        game, themes = self._game, self._themes
        place = themes.index(game.theme) if game.theme in themes else -1
        game.theme = themes[(place + 1) % len(themes)]

    def toggle_autoplay(self) -> None:
        """Start, pause or resume autoplay."""
        game = self._game
        if game.pilot:
            game.pause()
        elif not game.board.over:
            game.autoplay()

    def step(self) -> None:
        """Let the agent make one move."""
        (self._game.pilot or self._game.autoplay()).step()

    def toggle_replay(self) -> None:
        """Start or leave a replay."""
        game = self._game
        if game.replayer:
            game.replayer.close()
        elif game.session.history.cursor:
            game.replay()

    def toggle_sound(self) -> None:
        """Mute or unmute."""
        if sound := self._game.sound:
            sound.muted = not sound.muted
