"""`Game`, a playable figure for any `Rules`, with the methods that a player's code calls."""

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
from .control.controller import EVENTS, Controller
from .control.hook_calls import check_board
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

    To make a game, subclass this class and override the hooks that `GameView` lists.

    Parameters
    ----------
    *args
        Passed to `rules`, to make the board.
    board : Rules, optional
        An existing board to play on. Give either a board or settings.
    ax : matplotlib.axes.Axes, optional
        The Axes to draw the game in. By default, the game gets a new figure.
    opponent : callable, optional
        In a two-player game, an agent that plays the other side.
    player : {0, 1}, optional
        The person's side against an `opponent`. With 1, the person moves second. By default it is
        0, or the side that the person had in a loaded game.
    **settings
        The figure's options. Any other keyword is passed to `rules`. The options are ``theme``
        ("light", "dark", "classic" or a `Theme`), ``labels`` (whether to number the rows and
        columns), ``sound`` (whether to play sounds, which needs the ``sound`` extra) and ``music``
        (the path of a track to loop, which turns the sound on).
    """

    _connection: FigureConnection
    _control: Controller[B]

    def __init_subclass__(cls, **options: Any) -> None:
        """Check a subclass's names and bindings, and register it as the view of its `rules`."""
        super().__init_subclass__(**options)
        for name, value in vars(cls).items():
            # A property may be overridden by another property, and `hexagonal` by any value.
            if not (isinstance(value, property) or name == "hexagonal"):
                _check_name_clash(cls.__name__, name, value, ValueError)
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
        options = _pop_figure_options(settings)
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
        """Set an attribute, unless it would overwrite one of `Game`'s methods or its state."""
        is_internal = isinstance(value, Controller | FigureConnection)
        if name != "theme" and not is_internal:
            _check_name_clash(type(self).__name__, name, value, AttributeError)
        super().__setattr__(name, value)

    # The figure and its parts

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
        """The open replay, or None if there is none."""
        driver = self._control.driver
        return driver if isinstance(driver, Replay) else None

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.board.label}: {self.board.status}>"

    def _display_(self) -> object:
        """Return the object that a marimo notebook displays for this game."""
        return self._connection.display.as_value()

    def _ipython_display_(self) -> None:
        """Display this game in IPython, when it is the result of a cell."""
        self._connection.display.show_as_result(self._connection.own_figure, repr(self))

    # The methods of every game

    def new_game(self, board: B | None = None, **changes: Any) -> None:
        """Start a new game, on `board` or with `changes` to the settings. `undo` reverses this."""
        if board is not None and changes:
            raise ValueError("give either a board or its settings, not both")
        with self.updating():
            self._control.restart(self.board.fresh(**changes) if board is None else board)

    def change_settings(self, **changes: Any) -> None:
        """Resume the unfinished game that has these settings, or start one if there is none."""
        with self.updating():
            self._control.restart(self.board.fresh(**changes), resume="seed" not in changes)

    def retry(self) -> None:
        """Play the displayed board again from its start. A retry sets no record."""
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
        """Pause or resume whichever is active: the clock, real time, autoplay or a replay."""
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
        """Remove a callback that was added with `on`."""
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
            A number for each cell, or a function that returns such an array. The function is
            called after each change, with what an agent sees. A cell with NaN is not annotated.
            None removes the annotation.
        cmap : str or matplotlib.colors.Colormap
        vmin, vmax : float, optional
            The ends of the scale. By default, the lowest and highest value.
        fmt : str or callable, optional
            The format of a value, such as ".0%" or "{:.1f}". "" leaves the numbers out.
        """
        annotation = None if values is None else Annotation(values, cmap, vmin, vmax, fmt)
        with self.updating():
            self._control.annotate(annotation)

    def autoplay(self, agent: Agent | None = None, interval: float = 0.12) -> Autoplay:
        """Let an agent play in the figure. Return at once, with an `Autoplay` that controls it.

        Parameters
        ----------
        agent : callable, optional
            A function of what a player sees, or a class of them. By default, the game's best.
        interval : float
            The seconds between moves.
        """
        if agent is None:
            agent = self.agents().get("best")
        if agent is None:
            raise ValueError(f"{self.title} has no agent of its own: give autoplay one")
        return self._control.start_autoplay(agent, interval)

    def replay(self, play: bool = True) -> Self:
        """Open a replay of the moves so far, which `replayer` controls, and return this game."""
        with self.updating():
            replay = self._control.start_replay()
            if play:
                replay.toggle()
        return self

    def review(self, progress: bool = True) -> Review:
        """Return a verdict on each move so far. An open replay then marks the mistakes."""
        reviewer = self.reviewer()
        replay = self.replayer
        if reviewer is None:
            raise ValueError(f"there is no review of {self.board.name} games with these rules")
        history = self._control.history_to_review()
        with progress_bar(
            history.cursor, show=progress, unit="move", delay=0.5, leave=False
        ) as bar:

            def show_progress(fraction: float) -> None:
                """Move the progress bar to a fraction of its total, from 0 to 1."""
                bar.update(int(fraction * bar.total) - bar.n)

            review = reviewer(history, show_progress)
        if replay:
            with self.updating():
                replay.review = review
        return review

    def save(self, path: FilePath) -> None:
        """Write the displayed game and its history to a JSON file that `mplgames.load` opens."""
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
            self._control.navigation.zoom(real_number("factor", factor, 0, 1000))

    def close(self) -> None:
        """Stop the game, and close its own figure or restore the Axes that it was given."""
        self._connection.close()

    def __connect(
        self, session: Session[B], ax: Axes | None, options: dict[str, Any], opponent: Agent | None
    ) -> None:
        """Create this game's figure connection and controller. On an error, close the session."""

        def make_controller(figure: FigureConnection) -> Controller[B]:
            """Create and start the controller, once the connection has a figure."""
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
        """Open a silent replay in another Axes, on a copy of this game with its own controller."""
        control = self._control
        clone = copy.copy(self)
        for name, value in vars(self).items():  # hooks may mutate these containers
            if isinstance(value, list | dict | set | np.ndarray):
                setattr(clone, name, value.copy())
        silent_options = control.options | {"sound": False}
        clone.__connect(Session(control.driver.full_history.copy()), ax, silent_options, None)
        clone.zoom(0)
        clone._control.annotate(control.annotation)
        return clone._control.start_replay()


def _pop_figure_options(keywords: dict[str, Any]) -> dict[str, Any]:
    """Remove the figure's options from `keywords`, and return them validated, with defaults."""
    options = {}
    for option in FIGURE_OPTIONS:
        value = keywords.pop(option.name, option.default)
        options[option.name] = option.check(value)
    options["theme"] = Theme.named(options["theme"])
    if options["music"] is not None:
        options["sound"] = True
    return options


def _check_name_clash(owner: str, name: str, value: object, error: type[Exception]) -> None:
    """Raise `error` if setting `name` to `value` would break a method or the state of `Game`."""
    existing = getattr(Game, name, None)
    if inspect.isfunction(existing) and not (callable(value) or hasattr(value, "__get__")):
        purpose = "a method"
    elif isinstance(existing, property) or name in ("_control", "_connection"):
        purpose = "its own state"
    else:
        return
    clash = f"`{name}` clashes with a name that Game uses for {purpose}"
    raise error(f"{clash}: rename it in {owner}")
