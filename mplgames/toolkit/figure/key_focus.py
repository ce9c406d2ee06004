"""Routing a figure's key presses to one of its games, or to matplotlib's default handler."""

from collections.abc import Callable
from typing import Any, NamedTuple, cast
from weakref import WeakValueDictionary

import matplotlib
from matplotlib.axes import Axes
from matplotlib.backend_bases import KeyEvent, MouseEvent, key_press_handler
from matplotlib.figure import Figure

_CLOSE_KEYS = ("ctrl+w", "cmd+w")
#: Keyed by the ``id`` of the figure. An entry lasts as long as a game refers to it.
_routers: "WeakValueDictionary[int, KeyRouter]" = WeakValueDictionary()


class KeyListener(NamedTuple):
    """A game's Axes and its keyboard callbacks."""

    ax: Axes
    on_key: Callable[[KeyEvent], bool]  #: Returns whether the game used the key.
    on_focus_lost: Callable[[], None]


class KeyRouter:
    """Sends key presses to the game that was clicked last. `of` returns a figure's one router."""

    def __init__(self, fig: Figure) -> None:
        self._fig = fig
        self._games: list[KeyListener] = []
        self._main_game: KeyListener | None = None  # the game that the figure was made for
        self._focus: KeyListener | None = None
        self._command_held = False
        canvas = fig.canvas
        self._manager = cast(Any, canvas.manager)
        self._had_default_handler = getattr(self._manager, "key_press_handler_id", None) is not None
        # The web backend's manager has a handler of its own in place of matplotlib's.
        self._default_handler = getattr(self._manager, "handle_key", key_press_handler)
        if self._had_default_handler:
            canvas.mpl_disconnect(self._manager.key_press_handler_id)
        self._callback_ids = [
            canvas.mpl_connect("key_press_event", self._on_key_press),
            canvas.mpl_connect("button_press_event", self._on_click),
            canvas.mpl_connect("key_release_event", self._on_key_release),
        ]

    @classmethod
    def of(cls, fig: Figure) -> "KeyRouter":
        """Return the figure's router, creating it if the figure has none."""
        router = _routers.get(id(fig)) or cls(fig)
        _routers[id(fig)] = router
        return router

    @property
    def focus(self) -> KeyListener | None:
        """The game that receives keys. If it is hidden, the newest visible game stands in."""
        if self._focus and not self._focus.ax.get_visible():
            return next((game for game in self._games[::-1] if game.ax.get_visible()), None)
        return self._focus

    @property
    def main_game_is_hidden(self) -> bool:
        """Whether the figure was made for a game, which is now hidden."""
        return self._main_game is not None and not self._main_game.ax.get_visible()

    def join(self, game: KeyListener, own_figure: bool) -> None:
        """Add a game. A game in its own figure has the keyboard focus from the start."""
        self._games.append(game)
        if own_figure:
            self._main_game = game
            self._set_focus(game)

    def leave(self, game: KeyListener) -> None:
        """Remove a game. After the last game, reconnect matplotlib's default key handler."""
        self._games.remove(game)
        if self._main_game is game:
            self._main_game = None
        if self._focus is game:
            self._set_focus(self._main_game)
        if not self._games:
            canvas = self._fig.canvas
            for callback_id in self._callback_ids:
                canvas.mpl_disconnect(callback_id)
            if self._had_default_handler:
                handler = canvas.mpl_connect("key_press_event", self._default_handler)
                self._manager.key_press_handler_id = handler
            del _routers[id(self._fig)]

    def _set_focus(self, game: KeyListener | None) -> None:
        """Give the keyboard focus to a game, or to no game."""
        self._focus = game
        # With rcParams["toolbar"] = "toolmanager", the usual keys are turned off by a lock.
        tools = getattr(self._manager, "toolmanager", None)
        if tools is not None:
            if game is not None and tools.keypresslock.available(self):
                tools.keypresslock(self)
            elif game is None and tools.keypresslock.isowner(self):
                tools.keypresslock.release(self)

    def _on_click(self, event: MouseEvent) -> None:
        """Focus the game that was clicked. A click outside every Axes focuses the main game."""
        self._command_held = False  # its release may have gone to another window
        clicked = next((game for game in self._games if game.ax is event.inaxes), None)
        previous = self.focus
        self._set_focus(clicked if event.inaxes else self._main_game)
        if previous is not None and previous is not self.focus:
            previous.on_focus_lost()

    def _on_key_release(self, event: KeyEvent) -> None:
        """Record the release of the Command key."""
        if event.key == "meta":
            self._command_held = False

    def _on_key_press(self, event: KeyEvent) -> None:
        """Offer a key to the focused game, and then to matplotlib's handler where that is safe."""
        # In a browser, Cmd+S arrives as "meta" and then a plain "s".
        if event.key == "meta":
            self._command_held = True
        elif self._command_held:
            event = KeyEvent(event.name, event.canvas, f"cmd+{event.key}", event.x, event.y)
        if self.focus is not None and event.key and self.focus.on_key(event):
            return
        quit_keys = matplotlib.rcParams["keymap.quit"] + matplotlib.rcParams["keymap.quit_all"]
        if event.key in quit_keys and event.key not in _CLOSE_KEYS:
            return  # Q lies beside W and A, and a slip must not end a game
        over_game = any(game.ax is event.inaxes for game in self._games)
        over_other = event.inaxes is not None and not over_game
        is_for_matplotlib = self.focus is None or over_other or event.key in _CLOSE_KEYS
        if self._had_default_handler and is_for_matplotlib:
            # Over a game, keys such as "l" must not find its Axes and make it logarithmic.
            outside_axes = KeyEvent(event.name, event.canvas, event.key, -1, -1)
            self._default_handler(outside_axes if over_game else event)
