"""A playable figure for any `Rules`: what a player's code can call."""

import copy
import inspect
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Colormap
from matplotlib.figure import Figure

from ..core.agents import Agent, name_of
from ..core.history import B, History
from ..core.progress import progress_bar
from ..core.rules import new_board
from ..core.session import Session
from ..core.storage.files import FilePath
from ..core.storage.saves import write_save
from ..core.validation import one_of, real_number, whole_number
from .connection import FigureConnection
from .control.actions import check_action
from .control.autoplay import Autoplay
from .control.checks import check_board
from .control.controller import EVENTS, Controller
from .control.options import FIGURE_OPTIONS
from .control.replay import Replay
from .draw.annotation import Annotation
from .draw.theme import Theme
from .figure.patches import PatchGrid
from .registry import register_view
from .review import Review
from .view import GameView
from .widgets.layout import natural_size

if TYPE_CHECKING:
    from matplotlib.animation import Animation


class Game(GameView[B]):
    """A board in a figure, with history, clock, saves, records, replay, autoplay and themes.

    To make a game, subclass this and fill in the hooks that `GameView` lists.

    Parameters
    ----------
    *args
        Passed to `rules`, to make the board.
    board : Rules, optional
        A board to show, in place of settings.
    ax : matplotlib.axes.Axes, optional
        Where to play. By default, in a new figure.
    opponent : callable, optional
        In a game for two, an agent that plays the other side.
    player : {0, 1}, optional
        The person's side against an `opponent`. With 1, the person moves second. By default it is
        0, or the side that the person had in a loaded game.
    **settings
        The options of the figure, and anything else for `rules`. The options are ``theme``
        ("light", "dark", "classic" or a `Theme`), ``labels`` (whether to number the rows and
        columns), ``sound`` (whether to play sounds, which needs the ``sound`` extra) and ``music``
        (the path of a track to loop, which turns the sound on).
    """

    _connection: FigureConnection
    _control: Controller[B]

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        for name, value in vars(cls).items():
            # A property may be overridden by another, and `hexagonal` is a hook.
            if not (isinstance(value, property) or name == "hexagonal"):
                _check_name(cls.__name__, name, value, ValueError)
        for binding in cls.bindings:
            check_action(cls, binding.action)
        register_view(cls, [base for base in cls.__bases__ if issubclass(base, Game)])

    def __init__(
        self,
        *args: Any,
        board: B | Session[B] | None = None,
        ax: Axes | None = None,
        opponent: Agent | None = None,
        player: int | None = None,
        **settings: Any,
    ) -> None:
        if not hasattr(self, "rules"):
            raise TypeError(f"{type(self).__name__} must set `rules` to its Rules class")
        settings = {name: value for name, value in settings.items() if value is not None}
        options = {o.name: o.check(settings.pop(o.name, o.default)) for o in FIGURE_OPTIONS}
        options["theme"] = Theme.named(options["theme"])
        options["sound"] |= options["music"] is not None
        if player is not None and opponent is None:
            if "player" in inspect.signature(self.rules.__init__).parameters:
                settings["player"] = player  # the rules have a setting of that name
            elif player != 0:
                raise ValueError("player is your side against an opponent: give an opponent too")
        if board is not None and (args or settings):
            raise ValueError("give either a board or its settings, not both")
        given: Any = new_board(self.rules, *args, **settings) if board is None else board
        first_board = given.board if isinstance(given, Session) else given
        check_board(self, first_board)
        if opponent is not None and (first_board.to_move is None or self.tick_seconds):
            raise ValueError(f"{self.title} takes no opponent: it has no turns for two players")
        if opponent is not None and player is not None:
            player = whole_number("player", player, 0, 1)
        session = given if isinstance(given, Session) else Session(History.of(given))
        if opponent is None:
            session.play_against(None)
        else:
            side = session.history.player if player is None else player
            session.play_against(name_of(opponent), side)
        self.__connect(session, ax, options, opponent)

    def __setattr__(self, name: str, value: Any) -> None:
        is_ours = isinstance(value, Controller | FigureConnection)
        if name != "theme" and not is_ours:
            _check_name(type(self).__name__, name, value, AttributeError)
        super().__setattr__(name, value)

    # What there is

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
    def replayer(self) -> Replay | None:
        """The replay that is on show, if there is one."""
        driver = self._control.driver
        return driver if isinstance(driver, Replay) else None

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
        """Go to the unfinished game that has these settings, or else start one."""
        with self.updating():
            self._control.restart(self.board.fresh(**changes), resume="seed" not in changes)

    def retry(self) -> None:
        """Play the same board again from its start. That sets no record."""
        with self.updating():
            self._control.session.retry(self._control.driver.full_history)

    def undo(self) -> bool:
        """Take back the last move or restart, and return whether there was one."""
        with self.updating():
            return self._control.undo()

    def redo(self) -> bool:
        """Make the last undone move or restart again, and return whether there was one."""
        with self.updating():
            return self._control.redo()

    def pause(self) -> None:
        """Pause whatever runs, or go on: the clock, real time, autoplay or a replay."""
        with self.updating():
            self._control.toggle_pause()

    def on(self, event: str, callback: Callable[[Self], object]) -> None:
        """Call ``callback(game)`` after each "move", "win", "loss", "draw", "end" or "change".

        A change is any move, undo, redo or restart. The event "options" is a change of the theme,
        the labels or the sound. Against an opponent, a win or a loss is the person's.
        """
        if not callable(callback):
            raise ValueError(f"the callback must be a function of the game, not {callback!r:.60}")
        self._control.callbacks[one_of("event", event, EVENTS)].append(callback)

    def off(self, event: str, callback: Callable[[Self], object]) -> None:
        """Undo `on`."""
        self._control.callbacks[one_of("event", event, EVENTS)].remove(callback)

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
        """Write the game on show and its history as JSON, for `mplgames.load`."""
        write_save(self._control.driver.full_history, path)

    def save_gif(
        self, path: FilePath, *, fps: float = 5, max_frames: int = 300, progress: bool = True
    ) -> None:
        """Write the moves so far as a GIF. A longer game is sampled evenly to `max_frames`."""
        from .movies import write_gif

        size = natural_size(self._connection.composer.needs())
        write_gif(path, size, self.__replay_in, fps=fps, max_frames=max_frames, progress=progress)

    def animation(self, fps: float = 5, *, max_frames: int | None = None) -> "Animation":
        """Return a matplotlib animation of the moves so far: the start, then a frame for each.

        A notebook shows it as a player that needs no kernel, which ``to_jshtml()`` returns as HTML.

        Parameters
        ----------
        fps : float
            Frames per second, from 0.1 to 50.
        max_frames : int, optional
            A longer game is sampled evenly to this many frames.
        """
        from .movies import make_animation

        size = natural_size(self._connection.composer.needs())
        return make_animation(size, self.__replay_in, fps=fps, max_frames=max_frames)

    def zoom(self, factor: float) -> None:
        """Zoom a board that is too big for 16-pixel cells. A factor of 0 shows all of it."""
        with self.updating():
            self._control.viewpoint.zoom(real_number("factor", factor, 0, 1000))

    def close(self) -> None:
        """Stop the game. Its own figure closes, and an Axes that it was given is as it was."""
        self._connection.close()

    def __connect(
        self, session: Session[B], ax: Axes | None, options: dict[str, Any], opponent: Agent | None
    ) -> None:
        def make_controller(figure: FigureConnection) -> Controller[B]:
            self._connection = figure  # hooks may use `fig` and `ax`
            control = Controller(self, session, options, opponent, figure.updating, figure.info)
            self._control = control
            control.start()
            return control

        try:
            FigureConnection(self, session.board.shape, ax, make_controller)
        except BaseException:
            session.close()
            raise

    def __replay_in(self, ax: Axes) -> Replay:
        """Replay this game in another Axes, through a twin that shares none of its interface."""
        control, twin = self._control, copy.copy(self)
        for name, value in vars(self).items():  # hooks may keep notes in these
            if isinstance(value, list | dict | set | np.ndarray):
                setattr(twin, name, value.copy())
        silent = control.options | {"sound": False}
        twin.__connect(Session(control.driver.full_history.copy()), ax, silent, None)
        twin.zoom(0)
        twin._control.annotate(control.annotation)
        return twin._control.start_replay()


def _check_name(owner: str, name: str, value: object, error: type[Exception]) -> None:
    """Raise an error if giving a name this value would break something of `Game`'s own."""
    ours = getattr(Game, name, None)
    if inspect.isfunction(ours) and not (callable(value) or hasattr(value, "__get__")):
        what = "a method"
    elif isinstance(ours, property) or name in ("_control", "_connection"):
        what = "its own state"
    else:
        return
    raise error(f"`{name}` clashes with a name that Game uses for {what}: rename it in {owner}")
