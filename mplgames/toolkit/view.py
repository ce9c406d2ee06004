"""What a game's author fills in, and what those hooks can read and call."""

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


class UiInfo(NamedTuple):
    """What the player is doing, for hooks to read as ``self.ui``.

    Attributes
    ----------
    cursor : (int, int) or None
        The keyboard's cell, while it shows.
    pressed : ((int, int), str) or None
        The cell that a release would click now, and with which button.
    double_click : bool
        In `GameView.click`, whether this is the second half of a double click.
    drag_start : (int, int) or None
        In `GameView.drag`, the first cell of the stroke.
    paused, replaying, autoplaying : bool
    labels, sound : bool
        Whether those options are on.
    annotated : bool
        Whether `Game.annotate` has been given values to show.
    zoomable : bool
        Whether the board is big enough to zoom and pan.
    can_animate : bool
        Whether a timer could drive an animation that began now.
    opponent : str or None
        The name of the agent that plays the other side.
    touch : bool
        Whether the player is using a finger, so that messages should say "tap".
    remark : ReviewedMove or None
        What the review that is on show says of the next move.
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
    """The hooks of a `Game`, and all that they can use. A game gives `rules`, `codes` and `look`.

    Most games subclass `Game` alone. A large one can keep its hooks in a subclass of this, apart
    from what a player calls: ``class Chess(Game, ChessView)``.

    Attributes
    ----------
    rules : type
        The game's `Rules` class.
    title : str
        The game's name, for its window and its menu.
    goal : str
        How to play, in a few sentences.
    bindings : tuple of Binding
        The keys. The default moves a cursor and clicks with Space.
    mouse_help : tuple of (str, str)
        Gestures and their effects, for the help. On a touch screen it says "Tap" for "Click"
        and "Long press" for "Right click", keeps "Drag" and leaves out the rest.
    keypad : str
        The characters that a touch screen offers as buttons, in a game that has `typed`.
    cursor_follows_mouse : bool
        In a game that has `typed`, whether pointing at a cell chooses it. By default a click does.
    cut : Cut
        The gap between tiles and the rounding of their corners.
    cell_sizes : (int, int)
        The least and greatest width of a cell in a new figure, in pixels. A board that does not
        fit with the least starts zoomed in.
    swipes : bool
        Whether arrow keys and drags call the game's own ``steer(direction)``, with no cursor.
    needs_keys : bool
        Whether to say "click to play" while keys would not arrive.
    tick_seconds : float or None
        The time between calls of `tick`, in a game that moves by itself.
    player_names : (str, str)
        What messages call the sides of a game for two.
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
    _control: Any  # the `Controller` that calls these hooks, whose module imports this one

    @cached_property
    def timed(self) -> bool:
        """Whether the clock is on show. By default it is, if the game has an ending."""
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
        """The game on show, which during a replay is the replay's."""
        return cast("History[B]", self._control.driver.history)

    @property
    def ui(self) -> UiInfo:
        """What the player is doing."""
        return cast(UiInfo, self._control.ui_info())

    @property
    def recorder(self) -> Recorder:
        """The records for the present settings."""
        return cast(Recorder, self._control.recorder)

    @property
    def board(self) -> B:
        """The rules and state of the present game. Moves made on it show in the figure."""
        return cast(B, self._control.session.board)

    @property
    def shown(self) -> B:
        """The board on show, which during a replay is not `board`."""
        return self.history.board

    @property
    def elapsed(self) -> float:
        """The seconds on the clock that is on show."""
        return self.history.clock.elapsed

    # What hooks can call

    def updating(self) -> AbstractContextManager[None]:
        """Return a context at whose end the figure is repainted, once however much has changed."""
        return cast("AbstractContextManager[None]", self._control.updating())

    def play(self, *move: Any) -> bool:
        """Make the player's own move, such as ``play("press", 1, 2)``, from a hook or a key.

        Unlike moves made on `board`, it can set a record. It does nothing while a panel or a
        replay is on show, or an opponent is to move. It returns whether the board changed.
        """
        with self.updating():
            return bool(self._control.make_move(move))

    def say(self, words: str, tone: str = "text") -> None:
        """Show words under the board until it changes, in a `tone` such as "good" or "danger"."""
        tone = one_of("tone", tone, ("text", "muted", "accent", "good", "danger"))
        with self.updating():
            self._control.say(str(words)[:1000], tone)

    def warn(self, words: str) -> None:
        """Tell the player of trouble that does not stop play, here and on standard error."""
        with self.updating():
            self._control.warn(words)

    def show_panel(self, panel: Panel) -> None:
        """Lay a panel over the game, until the player does anything or the board changes."""
        with self.updating():
            self._control.open_panel(panel)

    def note_help(self, words: str) -> None:
        """Bar an unfinished game from the records, because of help such as "a hint"."""
        self._control.note_help(words)

    def animate(self, frames: Frames, duration: float) -> None:
        """Show ``frames(seconds)`` in place of the board for a while, if timers allow."""
        if self.ui.can_animate:
            self._control.animate(Animation(frames, duration))

    def look_at(self, cell: Cell, *more: Cell) -> None:
        """Pan a zoomed board so that some cells are in view, the most important last.

        If they do not fit, the board zooms out until it next changes.
        """
        with self.updating():
            self._control.viewpoint.look_at(cell, *more)

    def refresh(self) -> None:
        """Call `changed` and `own_annotation` again, after a change that is no move."""
        with self.updating():
            self._control.show_change(stepped=False)

    # The cells

    @property
    def hexagonal(self) -> bool:
        """Whether cells are hexagons."""
        return False

    def codes(self, board: B, view: tuple[slice, slice]) -> ArrayLike:
        """Return an integer for each cell of ``board[view]``. Cells with equal codes look alike.

        `view` is a slice of the rows and one of the columns: those that are on the screen.
        """
        raise NotImplementedError(f"{type(self).__name__} must define `codes`")

    def look(self, code: int) -> Look:
        """Return how cells with this code look in `theme`. The answer is cached."""
        raise NotImplementedError(f"{type(self).__name__} must define `look`")

    def describe(self, row: int, col: int) -> str:
        """Return a screen reader's words for a cell, such as "empty" or "red disc"."""
        return ""

    def preview(self, row: int, col: int, button: str | None) -> Iterable[Cell]:
        """Return the cells to show as pressed by a button, or to light up if `button` is None."""
        return ()

    def highlights(self) -> Mapping[Cell, str | Outline]:
        """Return cells to outline, each with a colour or an `Outline`."""
        return {}

    def edge_labels(self) -> Mapping[str, Sequence[object]]:
        """Return a text for each row under "left" or "right", or each column, "top" or "bottom"."""
        return {}

    def borders(self) -> Mapping[str, Iterable[int]]:
        """Return the "rows" that have a heavy line above them, and the "cols" with one before."""
        return {}

    def own_annotation(self) -> Annotation | None:
        """Return values that the game itself shows on its cells, in place of the user's."""
        return None

    # Input and time

    def click(self, row: int, col: int, button: str) -> None:
        """Respond to the "left", "middle" or "right" button on a cell, usually with `play`."""

    def drag(self, row: int, col: int, button: str) -> None:
        """Respond once to each cell that a held button passes over, from where it went down.

        A stroke that leaves its first cell is no `click`. One undo takes back all of its moves.
        """

    def typed(self, row: int, col: int, text: str) -> bool | None:
        """Respond to a character typed at the cursor, or to "" for Backspace and Delete.

        Unless this calls `play` or returns True, the key goes on to the `bindings`.
        """

    def tick(self) -> None:
        """Let `tick_seconds` pass, usually with `play`. It is not called while "ready"."""

    def changed(self, stepped: bool) -> None:
        """Take note that the board on show has changed: by one move forward, if `stepped`."""

    # The bars and panels

    def heading(self) -> str:
        """Return the words on the menu button."""
        return self.title

    def choices(self) -> tuple[Button, ...]:
        """Return the game's own rows of the menu."""
        return ()

    def menu(self, usual: tuple[Button, ...]) -> tuple[Button, ...]:
        """Return the whole menu, given its `usual` rows, which include the `choices`."""
        return usual

    def tools(self) -> tuple[Button, ...]:
        """Return the game's own buttons on the toolbar. By default, one that pauses any clock."""
        paused, running = self.history.paused, self.history.clock.running
        pause = Button("pause", icon="pause", lit=paused, enabled=paused or running)
        return (pause,) if self.timed and not self.tick_seconds else ()

    def controls(self) -> tuple[Button, ...]:
        """Return the buttons under the board."""
        return ()

    def readouts(self) -> tuple[Readout, ...]:
        """Return the counters: by default the score or else the moves, and any clock."""
        score, moves = self.shown.score, Readout("MOVES", f"{self.history.cursor:,}")
        shown = [] if score is None else [Readout("SCORE", format_score(score))]
        if score is None or not self.timed:
            shown.append(moves)
        return (*shown, Readout("TIME", str(int(self.elapsed)))) if self.timed else tuple(shown)

    def face(self) -> Drawing:
        """Return the glyph on the button that starts a new game."""
        return icon("restart", self.theme.text, 0.75)

    def message(self) -> Message:
        """Return the words under the board."""
        board = self.shown
        if board.to_move is not None:
            words, tone = self._two_player_message()
        elif board.status == "won" and board.score is not None:
            words, tone = f"You won with a score of {format_score(board.score)}.", "good"
        elif board.status == "won":
            words, tone = f"You won in {self.elapsed:.2f} s.", "good"
        else:
            words, tone = "Game over." if board.over else "", "danger"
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
        """Return a line of text that gives others this board, if there is one."""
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
