"""A playable figure for any `Rules`: what users and subclasses call, and how it is wired up."""

import copy
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from typing import Any, Self, cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Colormap
from matplotlib.figure import Figure

from ..core.agents import Agent
from ..core.history import B, History
from ..core.progress import progress_bar
from ..core.records import Recorder
from ..core.session import Session
from ..core.storage.files import FilePath
from ..core.storage.saves import write_save
from ..core.validation import boolean, one_of, real_number
from .control.actions import check_action
from .control.autoplay import Autoplay
from .control.controller import EVENTS, Controller, check_board
from .control.dispatch import Dispatcher
from .control.replay import Replay
from .draw.animation import Animation, Frames
from .draw.annotation import Annotation
from .draw.shapes import Box
from .draw.theme import Theme
from .figure.connection import FigureConnection
from .figure.patches import PatchGrid
from .hooks import GameHooks, UiInfo
from .registry import VIEWS
from .review import Review
from .widgets.layout import Needs, natural_size
from .widgets.values import Message


class Game(GameHooks[B]):
    """A board in a figure, with history, clock, saves, records, replay, autoplay and themes.

    To make a game, subclass this and fill in what `GameHooks` lists.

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
    opponent : callable, optional
        In a game for two, an agent that answers as player 1.
    """

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        for binding in cls.bindings:
            check_action(cls, binding.action)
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
        music: FilePath | None = None,
        opponent: Agent | None = None,
        **settings: Any,
    ) -> None:
        settings = {name: value for name, value in settings.items() if value is not None}
        if board is not None and (args or settings):
            raise ValueError("give either a board or its settings, not both")
        given: Any = self.rules(*args, **settings) if board is None else board
        check_board(self, given.board if isinstance(given, Session) else given)
        theme, labels = Theme.named(theme), boolean("labels", labels)
        sound = boolean("sound", sound) or music is not None
        session = given if isinstance(given, Session) else Session(History.of(given))
        self.__wire(
            session, ax, theme, labels, opponent, lambda: self._control.set_sound(sound, music)
        )

    # What there is

    @property
    def board(self) -> B:
        """The rules and state of the present game. Moves made on it show in the figure."""
        return self._control.session.board

    @property
    def fig(self) -> Figure:
        """The figure."""
        return self._connection.fig

    @property
    def ax(self) -> Axes:
        """The Axes. A square cell's centre is at ``x=col, y=row``."""
        return self._connection.ax

    @property
    def squares(self) -> PatchGrid:
        """Each cell's `~matplotlib.patches.RegularPolygon`, as ``squares[row, col]``."""
        return self._connection.artist.patches

    @property
    def history(self) -> History[B]:
        """The game on show, which during a replay is the replay's."""
        return self._control.history

    @property
    def replayer(self) -> Replay | None:
        """The replay that is on show, if there is one."""
        return self._control.ui.replay

    @property
    def recorder(self) -> Recorder:
        """The records for the present settings."""
        return self._control.recorder

    @property
    def ui(self) -> UiInfo:
        """What the player is doing."""
        return self._control.info()

    @property
    def theme(self) -> Theme:
        """The colours in use. Set it to a `Theme` or a name to change them."""
        return self._control.ui.theme

    @theme.setter
    def theme(self, theme: str | Theme) -> None:
        with self.updating():
            self._control.set_theme(Theme.named(theme))

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.board.label}: {self.board.status}>"

    def _display_(self) -> object:  # marimo's
        return self._connection.display.as_value()

    def _ipython_display_(self) -> None:
        self._connection.display.show_as_result(self._connection.own_figure, repr(self))

    # What every game can do

    def new_game(self, board: B | None = None, **changes: Any) -> None:
        """Start again, on `board` or with `changes` to the settings. `undo` takes this back."""
        if board is not None and changes:
            raise ValueError("give either a board or its settings, not both")
        with self.updating():
            self._control.restart(self.board.fresh(**changes) if board is None else board)

    def change_settings(self, **changes: Any) -> None:
        """Go back to the unfinished game that has these settings, or else start one."""
        with self.updating():
            self._control.restart(self.board.fresh(**changes), resume="seed" not in changes)

    def retry(self) -> None:
        """Play the same board again from its start. That sets no record."""
        with self.updating():
            self._control.retry()

    def undo(self) -> bool:
        """Take back the last move or restart, and return whether there was one."""
        with self.updating():
            return self._control.step_through_history(forwards=False)

    def redo(self) -> bool:
        """Make the last undone move or restart again, and return whether there was one."""
        with self.updating():
            return self._control.step_through_history(forwards=True)

    def pause(self) -> None:
        """Stop the clock and hide the board, or go on. In autoplay or a replay, pause that."""
        with self.updating():
            self._control.pause()

    def on(self, event: str, callback: Callable[[Self], object]) -> None:
        """Call ``callback(game)`` after each "move", "win", "loss", "draw", "end" or "change".

        A change is any move, undo, redo or restart.
        """
        if not callable(callback):
            raise ValueError(f"the callback must be a function of the game, not {callback!r:.60}")
        self._control.callbacks[one_of("event", event, EVENTS)].append(callback)

    def off(self, event: str, callback: Callable[[Self], object]) -> None:
        """Undo `on`."""
        self._control.callbacks[one_of("event", event, EVENTS)].remove(callback)

    def say(self, words: str, tone: str = "text") -> None:
        """Show words under the board until it changes, in a `tone` such as "good" or "danger"."""
        tone = one_of("tone", tone, ("text", "muted", "accent", "good", "danger"))
        with self.updating():
            self._control.say(Message(str(words)[:1000], tone))

    def warn(self, words: str) -> None:
        """Tell the player of trouble that does not stop play, here and on standard error."""
        with self.updating():
            self._control.warn(words)

    def annotate(
        self,
        values: Any,
        cmap: str | Colormap = "viridis",
        vmin: float | None = None,
        vmax: float | None = None,
        fmt: str | Callable[[float], str] | None = None,
    ) -> None:
        """Show a value on each cell, as a colour and a number, with a legend.

        Parameters
        ----------
        values : array_like, callable or None
            A number for each cell, or a function that is given what an agent sees after each
            change and returns them. NaN leaves a cell alone. None takes the values away.
        cmap : str or matplotlib.colors.Colormap
        vmin, vmax : float, optional
            The ends of the scale. By default, the lowest and highest value.
        fmt : str or callable, optional
            How to write a value, such as ".0%" or "{:.1f}". "" leaves the numbers out.
        """
        annotation = None if values is None else Annotation(values, cmap, vmin, vmax, fmt)
        with self.updating():
            self._control.annotate(annotation)

    def autoplay(self, agent: Agent | None = None, interval: float = 0.12) -> Autoplay:
        """Let an agent play visibly, and return at once with the means to pause, step or stop it.

        Parameters
        ----------
        agent : callable, optional
            A function of what a player sees, or a class of them. By default, the game's best.
        interval : float
            The seconds between moves.
        """
        if agent is None and (agent := self.agents().get("best")) is None:
            raise ValueError(f"{self.title} has no agent of its own: give autoplay one")
        with self.updating():
            return self._control.start_autoplay(agent, interval)

    def replay(self, play: bool = True) -> Self:
        """Show the moves so far with a slider, through `replayer`, and return this game."""
        with self.updating():
            replay = self._control.start_replay()
            if play:
                replay.toggle()
        return self

    def review(self, progress: bool = True) -> Review:
        """Return a verdict on each move so far. A replay that is on show marks the mistakes."""
        reviewer, replay = self.reviewer(), self.replayer
        if reviewer is None:
            raise ValueError(f"there is no review of {self.board.name} games with these rules")
        history = self._control.history_to_review()
        with progress_bar(
            history.cursor, show=progress, unit="move", delay=0.5, leave=False
        ) as bar:
            review = reviewer(history, lambda share: bar.update(int(share * bar.total) - bar.n))
        if replay:
            with self.updating():
                replay.review = review
        return review

    def save(self, path: FilePath) -> None:
        """Write the game and its history as JSON, for `mplgames.load`."""
        write_save(self._control.session.history, path)

    def save_gif(
        self, path: FilePath, *, fps: float = 5, max_frames: int = 300, progress: bool = True
    ) -> None:
        """Write the moves so far as a GIF. A longer game is sampled evenly to `max_frames`."""
        from .gif import write_gif

        size = natural_size(self._control.needs())
        write_gif(path, size, self.__replay_in, fps=fps, max_frames=max_frames, progress=progress)

    def zoom(self, factor: float) -> None:
        """Zoom a board that is too big for 16-pixel cells. A factor of 0 shows all of it."""
        with self.updating():
            self._control.zoom(real_number("factor", factor, 0, 1000))

    def updating(self) -> AbstractContextManager[None]:
        """Return a context at whose end the figure is repainted, once however much has changed."""
        return self._connection.updating()

    def close(self) -> None:
        """Stop the game. Its own figure closes, and an Axes that it was given is as it was."""
        self._connection.close()

    # For subclasses

    def play(self, *move: Any) -> bool:
        """Make the player's own move, such as ``play("press", 1, 2)``, from a hook or a key.

        Unlike moves made on `board`, it can set a record. It does nothing while a panel or a
        replay is on show, or an opponent is to move.
        """
        with self.updating():
            return self._control.play(move)

    def note_help(self, words: str) -> None:
        """Bar an unfinished game from the records, because of help such as "a hint"."""
        self._control.note_help(words)

    def animate(self, frames: Frames, duration: float) -> None:
        """Show ``frames(seconds)`` in place of the board for a while, if timers allow."""
        if self._connection.can_animate:
            self._control.ui.animation = Animation(frames, duration)

    def look_at(self, cell: tuple[int, int]) -> None:
        """Pan a zoomed board so that a cell is in view."""
        with self.updating():
            self._control.look_at(cell)

    def refresh(self) -> None:
        """Call `changed` and `own_annotation` again, after a change that is no move."""
        with self.updating():
            self._control.show_change(stepped=False)

    def __wire(
        self,
        session: Session[B],
        ax: Axes | None,
        theme: Theme,
        labels: bool,
        opponent: Agent | None,
        prepare: Callable[[], None],
    ) -> None:
        """Build the parts and connect them: input goes to control, and scenes to the figure."""
        # The hooks that know the exact size cannot be asked until there is a figure.
        rough = Needs(session.board.shape, False, self.cell_sizes, Box(0, 0, 0, 0), 0)
        self._connection = connection = FigureConnection(ax, rough, self.title)
        try:
            self._control = control = Controller(self, session, connection, theme, labels, opponent)
            prepare()
            if connection.own_figure:
                self.fig.set_facecolor(theme.background)
            control.show_change(stepped=False)
            connection.open(control, Dispatcher(control), self.slow_imports)
        except BaseException:
            connection.close()
            session.close()
            raise
        control.start()

    @contextmanager
    def __replay_in(self, ax: Axes) -> Iterator[Replay]:
        """Replay this game in another Axes, through a twin that shares none of its interface."""
        control, twin = self._control, copy.copy(self)
        for name, value in vars(self).items():  # hooks may keep notes in these
            if isinstance(value, list | dict | set | np.ndarray):
                vars(twin)[name] = value.copy()

        def prepare() -> None:
            twin._control.annotation = control.annotation
            twin._control.zoom(0)

        session = Session(control.session.history.copy())
        twin.__wire(session, ax, self.theme, control.ui.labels, None, prepare)
        with closing(twin):
            twin.replay(play=False)
            yield cast(Replay, twin.replayer)
