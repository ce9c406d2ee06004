"""Who gets a figure's key presses: one of its games, or matplotlib's usual handler."""

from collections.abc import Callable
from typing import Any, NamedTuple, cast
from weakref import WeakValueDictionary

import matplotlib
from matplotlib.axes import Axes
from matplotlib.backend_bases import KeyEvent, MouseEvent, key_press_handler
from matplotlib.figure import Figure

_CLOSE_KEYS = ("ctrl+w", "cmd+w")
#: By the ``id`` of each figure. Only its games keep an entry alive.
_routers: "WeakValueDictionary[int, KeyRouter]" = WeakValueDictionary()


class Listener(NamedTuple):
    """A game that takes keys."""

    ax: Axes
    key: Callable[[KeyEvent], bool]  #: Returns whether the game used the key.
    keys_lost: Callable[[], None]


class KeyRouter:
    """Sends keys to the game that was clicked last. A figure has one: see `of`."""

    def __init__(self, fig: Figure) -> None:
        self._fig = fig
        self._games: list[Listener] = []
        self._main_game: Listener | None = None  # the game that the figure was made for
        self._focus: Listener | None = None
        self._command_held = False
        canvas = fig.canvas
        self._manager = cast(Any, canvas.manager)
        self._had_default_keys = getattr(self._manager, "key_press_handler_id", None) is not None
        # The web backend's manager has a handler of its own in place of matplotlib's.
        self._default_keys = getattr(self._manager, "handle_key", key_press_handler)
        if self._had_default_keys:
            canvas.mpl_disconnect(self._manager.key_press_handler_id)
        self._connections = [
            canvas.mpl_connect("key_press_event", self._pressed),
            canvas.mpl_connect("button_press_event", self._clicked),
            canvas.mpl_connect("key_release_event", self._released),
        ]

    @classmethod
    def of(cls, fig: Figure) -> "KeyRouter":
        """Return the figure's router."""
        router = _routers.get(id(fig)) or cls(fig)
        _routers[id(fig)] = router
        return router

    @property
    def focus(self) -> Listener | None:
        """The game that has the keys. A hidden one passes them to the latest that is visible."""
        if self._focus and not self._focus.ax.get_visible():
            return next((game for game in self._games[::-1] if game.ax.get_visible()), None)
        return self._focus

    @property
    def main_is_hidden(self) -> bool:
        """Whether the figure was made for a game, which is now hidden."""
        return self._main_game is not None and not self._main_game.ax.get_visible()

    def join(self, game: Listener, own_figure: bool) -> None:
        """Add a game. In a figure of its own it has the keys from the start."""
        self._games.append(game)
        if own_figure:
            self._main_game = game
            self._set_focus(game)

    def leave(self, game: Listener) -> None:
        """Remove a game. After the last, the figure's keys work as they did before."""
        self._games.remove(game)
        self._main_game = None if self._main_game is game else self._main_game
        if self._focus is game:
            self._set_focus(self._main_game)
        if not self._games:
            canvas = self._fig.canvas
            for connection in self._connections:
                canvas.mpl_disconnect(connection)
            if self._had_default_keys:
                handler = canvas.mpl_connect("key_press_event", self._default_keys)
                self._manager.key_press_handler_id = handler
            del _routers[id(self._fig)]

    def _set_focus(self, game: Listener | None) -> Listener | None:
        before, self._focus = self.focus, game
        # With rcParams["toolbar"] = "toolmanager", the usual keys are turned off by a lock.
        if (tools := getattr(self._manager, "toolmanager", None)) is not None:
            if game is not None and tools.keypresslock.available(self):
                tools.keypresslock(self)
            elif game is None and tools.keypresslock.isowner(self):
                tools.keypresslock.release(self)
        return before

    def _clicked(self, event: MouseEvent) -> None:
        self._command_held = False  # its release may have gone to another window
        clicked = next((game for game in self._games if game.ax is event.inaxes), None)
        before = self._set_focus(clicked if event.inaxes else self._main_game)
        if before is not None and before is not self.focus:
            before.keys_lost()

    def _released(self, event: KeyEvent) -> None:
        self._command_held &= event.key != "meta"

    def _pressed(self, event: KeyEvent) -> None:
        # In a browser, Cmd+S arrives as "meta" and then a plain "s".
        self._command_held |= event.key == "meta"
        if self._command_held and event.key != "meta":
            event = KeyEvent(event.name, event.canvas, f"cmd+{event.key}", event.x, event.y)
        if self.focus is not None and event.key and self.focus.key(event):
            return
        quit_keys = matplotlib.rcParams["keymap.quit"] + matplotlib.rcParams["keymap.quit_all"]
        if event.key in quit_keys and event.key not in _CLOSE_KEYS:
            return  # Q lies beside W and A, and a slip must not end a game
        over_game = any(game.ax is event.inaxes for game in self._games)
        over_other = event.inaxes is not None and not over_game
        if self._had_default_keys and (
            self.focus is None or over_other or event.key in _CLOSE_KEYS
        ):
            # Over a game, keys such as "l" must not find its Axes and make it logarithmic.
            aside = KeyEvent(event.name, event.canvas, event.key, -1, -1)
            self._default_keys(aside if over_game else event)
