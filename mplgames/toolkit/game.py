"""A playable figure for any `Rules`: what users and subclasses call."""

import os
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, Self

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..core.history import B, History
from ..core.records import Recorder
from ..core.rules import Rules
from ..core.session import Session
from ..core.validation import boolean, one_of
from . import backends, notebook
from .animation import Animation, Frames
from .autoplay import Autoplay
from .commands import Commands
from .host import Host
from .lattice import Camera, Cell
from .pointer import Pointer
from .replay import Replay
from .screen import Screen
from .squares import Squares
from .stage import Stage
from .theme import Theme
from .view import View
from .widgets import Message

if TYPE_CHECKING:
    from .sound import Sound

#: The `Game` class that shows each `Rules` class.
VIEWS: dict[type[Rules], type["Game[Any]"]] = {}
#: The most rows or columns that a figure shows.
MAX_SIDE = 255
EVENTS = ("move", "win", "loss", "end", "change")


class Game(View[B]):
    """A board in a figure, with history, clock, saves, records, replay, autoplay and themes.

    To make a game, subclass this and fill in what `View` lists.

    Parameters
    ----------
    *args, **settings
        Passed to `rules`, to make the board.
    board : Rules, optional
        A board to show, in place of settings.
    ax : matplotlib.axes.Axes, optional
        Where to play. By default, in a new figure.
    theme : {"light", "dark", "classic"} or Theme
    labels : bool
        Whether to number the rows and columns.
    sound : bool
        Whether to play sounds, which needs the ``sound`` extra.
    music : path, optional
        A track to loop. It turns `sound` on.

    Attributes
    ----------
    session : Session
        The history of this game, and of those that it replaced.
    recorder : Recorder
    pilot : Autoplay or None
        The agent that is playing.
    replayer : Replay or None
        The replay that is on show.
    """

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if "rules" in vars(cls):
            VIEWS[cls.rules] = cls

    def __init__(
        self,
        *args: Any,
        board: B | Session[B] | None = None,
        ax: Axes | None = None,
        theme: str | Theme = "light",
        labels: bool = False,
        sound: bool = False,
        music: str | os.PathLike[str] | None = None,
        **settings: Any,
    ) -> None:
        settings = {name: value for name, value in settings.items() if value is not None}
        if board is not None and (args or settings):
            raise ValueError("give either a board or its settings, not both")
        given = self.rules(*args, **settings) if board is None else board
        self._check(given.board if isinstance(given, Session) else given)
        self._theme = Theme.named(theme)
        self.labels = boolean("labels", labels)
        self.pilot: Autoplay | None = None
        self.replayer: Replay | None = None
        self._callbacks: dict[str, list[Callable[[Any], object]]] = {name: [] for name in EVENTS}
        self.screen, self.pointer, self.commands = Screen(self), Pointer(self), Commands(self)
        self.sound: Sound | None = None
        if boolean("sound", sound) or music is not None:
            from . import sound as audio

            self.sound = audio.Sound(self.warn, music)
        self.session: Session[B] = (
            given if isinstance(given, Session) else Session(History.of(given))
        )  # type: ignore[arg-type]
        self.recorder = Recorder(self.session, self.warn)
        self._shape = self.board.shape
        self.host = Host(self, ax)
        self.changed(stepped=False)
        self.host.open()
        self.session.listeners.append(self._hear)

    # What there is

    @property
    def board(self) -> B:
        """The rules and state of the present game. Moves made on it show in the figure."""
        return self.session.board

    @property
    def fig(self) -> Figure:
        """The figure."""
        return self.host.fig

    @property
    def ax(self) -> Axes:
        """The Axes. A square cell's centre is at ``x=col, y=row``."""
        return self.host.ax

    @property
    def stage(self) -> Stage:
        """The artist that paints the game."""
        return self.host.stage

    @property
    def squares(self) -> Squares:
        """Each cell's `~matplotlib.patches.RegularPolygon`, as ``squares[row, col]``."""
        return self.stage.squares

    @property
    def history(self) -> History[B]:
        """The game on show, which during a replay is the replay's."""
        return self.replayer.history if self.replayer else self.session.history

    @property
    def elapsed(self) -> float:
        """The seconds on the clock that is on show."""
        return self.replayer.elapsed if self.replayer else super().elapsed

    @property
    def theme(self) -> Theme:
        """The colours in use. Set it to a `Theme` or a name to change them."""
        return self._theme

    @theme.setter
    def theme(self, theme: str | Theme) -> None:
        with self.updating():
            self._theme = Theme.named(theme)
            self.screen.forget_looks()

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.board.label}: {self.board.status}>"

    def _ipython_display_(self) -> None:
        notebook.show(self.fig, self.host.own, repr(self))

    # What every game can do

    def new_game(self, board: B | None = None, **changes: Any) -> None:
        """Start again, on `board` or with `changes` to the settings. `undo` takes this back."""
        board = self.board.fresh(**changes) if board is None else board
        self._check(board)
        with self.updating():
            self.session.restart(board)

    def undo(self) -> bool:
        """Take back the last move or restart, and return whether there was one."""
        with self.updating():
            return self.session.undo()

    def redo(self) -> bool:
        """Make the last undone move or restart again, and return whether there was one."""
        with self.updating():
            return self.session.redo()

    def pause(self) -> None:
        """Stop the clock and hide the board, or go on. In autoplay or a replay, pause that."""
        with self.updating():
            if self.replayer:
                self.replayer.toggle()
            elif self.pilot:
                self.pilot.running = not self.pilot.running
            else:
                self.session.history.paused = self.session.history.clock.running

    def on(self, event: str, callback: Callable[[Self], object]) -> None:
        """Call ``callback(game)`` after each "move", "win", "loss", "end" or "change".

        A change is any move, undo, redo or restart.
        """
        if not callable(callback):
            raise ValueError(f"the callback must be a function of the game, not {callback!r:.60}")
        self._callbacks[one_of("event", event, EVENTS)].append(callback)

    def off(self, event: str, callback: Callable[[Self], object]) -> None:
        """Undo `on`."""
        self._callbacks[one_of("event", event, EVENTS)].remove(callback)

    def say(self, words: str, tone: str = "text") -> None:
        """Show words under the board until it changes, in a `tone` such as "good" or "danger"."""
        tone = one_of("tone", tone, ("text", "muted", "accent", "good", "danger"))
        with self.updating():
            self.screen.say(Message(str(words)[:1000], tone))

    def autoplay(self, agent: Callable[..., Any] | None = None, interval: float = 0.12) -> Autoplay:
        """Let an agent play visibly, and return at once with the means to pause, step or stop it.

        Parameters
        ----------
        agent : callable, optional
            A function of what a player sees. By default, the game's best.
        interval : float
            The seconds between moves.
        """
        with self.updating():
            pilot = Autoplay(self, self.agents().get("best") if agent is None else agent, interval)
            if self.replayer:
                self.replayer.close()
            self.pilot = pilot
        return pilot

    def replay(self, play: bool = True) -> Self:
        """Show the moves so far with a slider, through `replayer`, and return this game."""
        with self.updating():
            self.pilot, self.session.history.paused = None, False
            self.replayer = Replay(self, self.session.history)
            self.show_change(stepped=False)
            if play:
                self.replayer.toggle()
        return self

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the game and its history as JSON, for `mplgames.load`."""
        from ..core.storage.saves import write_save

        write_save(self.session.history, path)

    def save_gif(
        self,
        path: str | os.PathLike[str],
        *,
        fps: float = 5,
        max_frames: int = 300,
        progress: bool = True,
    ) -> None:
        """Write the moves so far as a GIF. A longer game is sampled evenly to `max_frames`."""
        from .gif import write_gif

        write_gif(self, path, fps, max_frames, progress)

    def zoom(self, factor: float) -> None:
        """Zoom a board that is too big for 16-pixel cells. A factor of 0 shows all of it."""
        with self.updating():
            lattice, cursor = self.stage.lattice, self.commands.cursor
            left, top, right, bottom = lattice.box(*cursor) if cursor else lattice.view
            if factor:
                self.screen.camera.magnify(lattice, factor, (left + right) / 2, (top + bottom) / 2)
            else:
                self.screen.camera.zoom = 0

    def close(self) -> None:
        """Stop the game. Its own figure closes, and an Axes that it was given is left empty."""
        self.host.close()

    # For subclasses

    def play(self, *move: Any) -> bool:
        """Make the player's own move, such as ``play("press", 1, 2)``, from `click` or a key.

        Unlike moves made on `board`, it can set a record. It does nothing while a panel or a
        replay is on show.
        """
        if self.replayer or self.screen.panel():
            return False
        with self.updating():
            return self.session.history.play(move)

    @property
    def can_animate(self) -> bool:
        """Whether a timer could drive an animation that began now."""
        canvas = self.fig.canvas
        # A notebook's timers stand still while a cell runs, which would freeze the first frame.
        frozen = backends.is_widget(canvas) and not self.host.in_event
        return backends.has_timers(canvas) and not frozen and not self.host.pacer.lagging

    def animate(self, frames: Frames, duration: float) -> None:
        """Show ``frames(seconds)`` in place of the board for a while, if `can_animate`."""
        if self.can_animate:
            self.screen.animation = Animation(frames, duration)

    def look_at(self, cell: Cell) -> None:
        """Pan a zoomed board so that a cell is in view."""
        if self.stage.lattice.cropped:
            self.screen.camera.follow(self.stage.lattice, cell)

    def updating(self) -> AbstractContextManager[None]:
        """Return a context at whose end the figure is repainted, once however much has changed."""
        return self.host.updating()

    def warn(self, words: str) -> None:
        """Tell the player of trouble that does not stop play."""
        print(f"mplgames: {words}", file=sys.stderr)
        self.screen.say(Message(words, "danger"), at_least=5)

    # For the rest of the toolkit

    def show_change(self, stepped: bool) -> None:
        """Take note that the board on show has changed."""
        self.screen.clear()
        self.changed(stepped)

    def shut_down(self) -> None:
        """Let go of everything, because the figure is gone."""
        self.pilot = self.screen.animation = None
        self.session.close()
        if self.sound:
            self.sound.close()

    def _check(self, board: object) -> None:
        if not isinstance(board, self.rules):
            raise ValueError(f"board must be a {self.title} board, not {board!r:.60}")
        if max(board.shape) > MAX_SIDE:
            size = "{}x{}".format(*board.shape)
            raise ValueError(f"a figure shows at most {MAX_SIDE}x{MAX_SIDE} cells, not {size}")

    def _hear(self, event: str) -> None:
        if event in ("aid", "close"):
            return
        with self.updating():
            if event == "switch":
                self._begin_game()
            if changed := event in ("move", "seek", "switch"):
                self.replayer = None
                if self.pilot:
                    self.pilot.board_changed()
                self.show_change(stepped=event == "move")
            if event == "move" and self.sound and (cue := self.cue()):
                self.sound.play(cue)
            for callback in self._callbacks.get(event, []) + self._callbacks["change"] * changed:
                callback(self)

    def _begin_game(self) -> None:
        self.pilot = self.replayer = None
        self.pointer.reset()
        if self.board.shape == self._shape:
            self.squares.reset()
        else:
            self._shape, self.commands.cursor = self.board.shape, None
            self.screen.camera = Camera()
            self.host.fit_figure()
