"""`GameView`: the hooks that a game's author overrides, and what those hooks can read and call."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import cached_property
from typing import Any, ClassVar, Generic, NamedTuple, cast

from numpy.typing import ArrayLike

from ..core.agents import Agent
from ..core.grid import Cell
from ..core.history import B, History, status_for
from ..core.records import Recorder, format_score
from ..core.rules import Rules
from ..core.validation import one_of
from . import cues
from .draw.animation import Animation, Frames
from .draw.annotation import Annotation
from .draw.shapes import Drawing
from .draw.theme import Theme
from .draw.tiles import Cut, Look, Outline
from .input.bindings import COMMON, ZOOM, Binding, steering
from .review import ReviewedMove, Reviewer
from .widgets.icons import icon
from .widgets.values import Button, Message, Panel, Readout

#: A message from `GameView.say` is cut to this many characters.
MAX_MESSAGE_LENGTH = 1000


class UiInfo(NamedTuple):
    """A snapshot of the interface's state, which hooks read as ``self.ui``.

    Attributes
    ----------
    cursor : (int, int) or None
        The cell under the keyboard cursor, or None while the cursor is hidden.
    pressed : ((int, int), str) or None
        The cell that would be clicked if the mouse were released now, and the button.
    double_click : bool
        In `GameView.click`, whether this is the second half of a double click.
    drag_start : (int, int) or None
        In `GameView.drag`, the cell where the drag began.
    paused, replaying, autoplaying : bool
        Whether the game is paused, a replay is open, or autoplay is on.
    labels, sound : bool
        Whether those options are on.
    annotated : bool
        Whether `Game.annotate` has been given values to show.
    zoomable : bool
        Whether the board is big enough to zoom and pan.
    can_animate : bool
        Whether an animation can start now, which needs running timers.
    opponent : str or None
        The name of the agent that plays the other side.
    touch : bool
        Whether the player is using a finger, so that messages should say "tap".
    remark : ReviewedMove or None
        In a reviewed replay, the review's comment on the next move.
    player : int
        The person's side against an `opponent`: 0 or 1.
    """

    cursor: Cell | None
    pressed: tuple[Cell, str] | None
    double_click: bool
    drag_start: Cell | None
    paused: bool
    replaying: bool
    autoplaying: bool
    labels: bool
    sound: bool
    annotated: bool
    zoomable: bool
    can_animate: bool
    opponent: str | None
    touch: bool
    remark: ReviewedMove | None
    player: int


class GameView(Generic[B]):
    """The hooks of a `Game`, and the attributes and methods that hooks can use.

    Every game must define `rules`, `codes` and `look`. The other hooks have defaults.

    Most games subclass `Game` alone. A large game can keep its hooks in a subclass of this class,
    apart from the methods that a player calls: ``class Chess(Game, ChessView)``.

    Attributes
    ----------
    rules : type
        The game's `Rules` class.
    title : str
        The game's name, for its window and its menu.
    goal : str
        How to play, in a few sentences.
    bindings : tuple of Binding
        The key bindings. The default moves a cursor and clicks with Space.
    mouse_help : tuple of (str, str)
        Gestures and their effects, for the help. On a touch screen it says "Tap" for "Click"
        and "Long press" for "Right click", keeps "Drag" and leaves out the rest.
    keypad : str
        The characters that a touch screen offers as buttons, in a game that has `typed`.
    cursor_follows_mouse : bool
        In a game that has `typed`, whether hovering moves the cursor. By default a click does.
    cut : Cut
        The gap between tiles and the rounding of their corners.
    cell_sizes : (int, int)
        The minimum and maximum width of a cell in a new figure, in pixels. A board that does not
        fit at the minimum starts zoomed in.
    swipes : bool
        Whether arrow keys and drags call the game's own ``steer(direction)``, with no cursor.
    needs_keys : bool
        Whether to say "click to play" while the game does not have the keyboard focus.
    tick_seconds : float or None
        The time between calls of `tick`, in a real-time game.
    player_names : (str, str)
        The names of the two sides in the messages of a two-player game.
    slow_imports : tuple of str
        Modules to import just after the first frame, so that the first move need not wait.
    """

    rules: ClassVar[type[Rules]]
    title = "Game"
    goal = ""
    bindings: tuple[Binding, ...] = (
        *steering("Move"),
        Binding("space enter", "Click, or answer a panel", "confirm"),
        Binding(".", "One step", "step_once"),
        *ZOOM,
        *COMMON,
    )
    mouse_help: tuple[tuple[str, str], ...] = ()
    keypad = "1234567890"
    cursor_follows_mouse = False
    cut = Cut()
    cell_sizes = (2, 72)
    swipes = False
    needs_keys = False
    tick_seconds: float | None = None
    player_names = ("Player 1", "Player 2")
    slow_imports: tuple[str, ...] = ()
    _control: Any  # the `Controller`, which cannot be imported here because it imports this

    @cached_property
    def timed(self) -> bool:
        """Whether the clock is displayed. By default it is, if the game has an ending."""
        return self.shown.has_ending

    @cached_property
    def keeps_records(self) -> bool:
        """Whether results go into the records. By default they do, if the game has an ending."""
        return self.shown.has_ending

    # What hooks can read

    @property
    def theme(self) -> Theme:
        """The colours in use. Set it to a `Theme` or a name to change them."""
        return cast(Theme, self._control.options["theme"])

    @theme.setter
    def theme(self, theme: str | Theme) -> None:
        self._control.set_options(theme=Theme.named(theme))

    @property
    def history(self) -> History[B]:
        """The history of the displayed game. During a replay, this is the replay's history."""
        return cast("History[B]", self._control.driver.history)

    @property
    def ui(self) -> UiInfo:
        """The state of the interface, such as the cursor and whether the game is paused."""
        return cast(UiInfo, self._control.ui_info())

    @property
    def recorder(self) -> Recorder:
        """The records for the current settings."""
        return cast(Recorder, self._control.recorder)

    @property
    def board(self) -> B:
        """The rules and state of the current game. Moves made on it show in the figure."""
        return cast(B, self._control.session.board)

    @property
    def shown(self) -> B:
        """The displayed board. This is `board`, except during a replay."""
        return self.history.board

    @property
    def elapsed(self) -> float:
        """The seconds on the displayed game's clock."""
        return self.history.clock.elapsed

    # What hooks can call

    def updating(self) -> AbstractContextManager[None]:
        """Return a context manager that batches changes, and repaints the figure once on exit."""
        return cast("AbstractContextManager[None]", self._control.updating())

    def play(self, *move: Any) -> bool:
        """Make the player's own move, such as ``play("press", 1, 2)``, from a hook or a key.

        Unlike a move made directly on `board`, this move can set a record. Nothing happens while a
        panel or a replay is open, or on an opponent's turn. Returns whether the board changed.
        """
        with self.updating():
            return bool(self._control.make_move(move))

    def say(self, words: str, tone: str = "text") -> None:
        """Show a message until the board changes, in a `tone` such as "good" or "danger"."""
        tone = one_of("tone", tone, ("text", "muted", "accent", "good", "danger"))
        with self.updating():
            self._control.say(str(words)[:MAX_MESSAGE_LENGTH], tone)

    def warn(self, words: str) -> None:
        """Report a problem that does not stop play, under the board and on standard error."""
        with self.updating():
            self._control.warn(words)

    def show_panel(self, panel: Panel) -> None:
        """Show a panel over the game, until the player's next action or a change of the board."""
        with self.updating():
            self._control.open_panel(panel)

    def note_help(self, words: str) -> None:
        """Mark an unfinished game as having had help, such as "a hint", so it sets no record."""
        self._control.note_help(words)

    def animate(self, frames: Frames, duration: float) -> None:
        """Show ``frames(seconds)`` in place of the board for `duration` seconds, if timers run."""
        if self.ui.can_animate:
            self._control.animate(Animation(frames, duration))

    def look_at(self, cell: Cell, *more: Cell) -> None:
        """Pan a zoomed board so that the given cells are in view. The last cell matters most.

        If the cells do not all fit, the view zooms out until the board next changes.
        """
        with self.updating():
            self._control.navigation.look_at(cell, *more)

    def refresh(self) -> None:
        """Call `changed` and `own_annotation` again, after a change that is not a move."""
        with self.updating():
            self._control.show_change(stepped=False)

    # The cells

    @property
    def hexagonal(self) -> bool:
        """Whether cells are hexagons."""
        return False

    def codes(self, board: B, view: tuple[slice, slice]) -> ArrayLike:
        """Return an integer for each cell of ``board[view]``. Cells with equal codes look alike.

        `view` is a pair of slices, which select the rows and the columns that are on the screen.
        """
        raise NotImplementedError(f"{type(self).__name__} must define `codes`")

    def look(self, code: int) -> Look:
        """Return how cells with this code look in `theme`. The result is cached."""
        raise NotImplementedError(f"{type(self).__name__} must define `look`")

    def describe(self, row: int, col: int) -> str:
        """Return a cell's description for a screen reader, such as "empty" or "red disc"."""
        return ""

    def preview(self, row: int, col: int, button: str | None) -> Iterable[Cell]:
        """Return the cells to draw as pressed, or as hovered if `button` is None, at this cell."""
        return ()

    def highlights(self) -> Mapping[Cell, str | Outline]:
        """Return cells to outline, each with a colour or an `Outline`."""
        return {}

    def edge_labels(self) -> Mapping[str, Sequence[object]]:
        """Return the labels to draw along the edges of the board, one for each row or column.

        The keys are "left", "right", "top" and "bottom", and each value is a sequence of labels.
        """
        return {}

    def borders(self) -> Mapping[str, Iterable[int]]:
        """Return where to draw heavy lines: above the "rows" and left of the "cols" listed."""
        return {}

    def own_annotation(self) -> Annotation | None:
        """Return values for the game to show on its cells. They override `Game.annotate`."""
        return None

    # Input and time

    def click(self, row: int, col: int, button: str) -> None:
        """Handle a "left", "middle" or "right" click on a cell, usually by calling `play`."""

    def drag(self, row: int, col: int, button: str) -> None:
        """Handle a drag. This is called once for each cell that the drag covers, from the first.

        A drag that leaves its first cell is not a `click`. One undo takes back all of its moves.
        """

    def typed(self, row: int, col: int, text: str) -> bool | None:
        """Handle a character typed at the cursor. `text` is "" for Backspace and Delete.

        Unless this calls `play` or returns True, the key goes on to the `bindings`.
        """

    def tick(self) -> None:
        """Advance a real-time game by one step, usually by calling `play`.

        This is called every `tick_seconds`, except while the board's status is "ready".
        """

    def changed(self, stepped: bool) -> None:
        """Respond to a change of the displayed board. `stepped` is True for one move forward."""

    # The bars and panels

    def heading(self) -> str:
        """Return the label of the menu button."""
        return self.title

    def choices(self) -> tuple[Button, ...]:
        """Return the game's own rows of the menu."""
        return ()

    def menu(self, usual: tuple[Button, ...]) -> tuple[Button, ...]:
        """Return the whole menu, given its `usual` rows, which include the `choices`."""
        return usual

    def tools(self) -> tuple[Button, ...]:
        """Return the game's own buttons on the toolbar. By default, a timed game has Pause."""
        if not self.timed or self.tick_seconds:
            return ()
        paused = self.history.paused
        running = self.history.clock.running
        return (Button("pause", icon="pause", lit=paused, enabled=paused or running),)

    def controls(self) -> tuple[Button, ...]:
        """Return the buttons under the board."""
        return ()

    def readouts(self) -> tuple[Readout, ...]:
        """Return the counters: by default the score or else the moves, and any clock."""
        score = self.shown.score
        readouts = []
        if score is not None:
            readouts.append(Readout("SCORE", format_score(score)))
        if score is None or not self.timed:
            readouts.append(Readout("MOVES", f"{self.history.cursor:,}"))
        if self.timed:
            readouts.append(Readout("TIME", str(int(self.elapsed))))
        return tuple(readouts)

    def face(self) -> Drawing:
        """Return the glyph on the button that starts a new game."""
        return icon("restart", self.theme.text, 0.75)

    def message(self) -> Message:
        """Return the message under the board. By default, the result or whose turn it is."""
        board = self.shown
        if board.to_move is not None:
            words, tone = self._two_player_message()
        elif board.status == "won" and board.score is not None:
            words = f"You won with a score of {format_score(board.score)}."
            tone = "good"
        elif board.status == "won":
            words = f"You won in {self.elapsed:.2f} s."
            tone = "good"
        else:
            words = "Game over." if board.over else ""
            tone = "danger"
        if board.over and self.keeps_records and not self.ui.replaying:
            words += f"\n{self.recorder.outcome}"
        return Message(words, tone)

    def overlay(self) -> Panel | None:
        """Return a panel that must be answered before play goes on, if there is one."""
        return None

    # Extras

    def cue(self) -> cues.Cue | None:
        """Return the sound for the move that was just made, or None for silence."""
        status = status_for(self.shown, self.ui.player)
        return {"won": cues.WIN, "lost": cues.LOSS}.get(status, cues.MOVE)

    @classmethod
    def agents(cls) -> dict[str, Agent]:
        """Return the game's agents by name. The one called "best" plays when none is named."""
        return {}

    def reviewer(self) -> Reviewer | None:
        """Return a function of ``(history, progress)`` that reviews this game, if there is one."""
        return None

    def board_id(self) -> str | None:
        """Return a one-line ID from which others can recreate this board, or None."""
        return None

    def _two_player_message(self) -> tuple[str, str]:
        """Return the text and tone of a two-player game's message: the result, or whose turn."""
        board = self.shown
        ui = self.ui
        # Against an agent, the default "Player 1" could be taken for the person with player=1.
        has_names = self.player_names != GameView.player_names
        if board.status == "drawn":
            return "A draw.", "text"
        if board.status in ("won", "lost"):
            winner = 0 if board.status == "won" else 1
            if not ui.opponent:
                return f"{self.player_names[winner]} wins!", "good"
            if winner == ui.player:
                return "You win!", "good"
            if not has_names:
                return "You lose.", "danger"
            return f"{self.player_names[winner]} wins.", "danger"
        mover = self.player_names[board.to_move or 0]
        if not ui.opponent:
            return f"{mover} to move.", "muted"
        if board.to_move == ui.player:
            return "Your move.", "muted"
        return f"{mover if has_names else 'Your opponent'} is thinking…", "muted"
