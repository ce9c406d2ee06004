"""2048 in a figure."""

from collections.abc import Iterator, Mapping, Sequence
from math import pi, sin
from typing import Any

import numpy as np

from ..core.agents import Agent
from ..core.grid import Cell
from ..core.validation import boolean
from ..toolkit import (
    AGENT,
    COMMON,
    REVIEW,
    Binding,
    Button,
    Cue,
    Cut,
    Game,
    GameView,
    Look,
    Message,
    Panel,
    Readout,
    Reviewer,
    Sprite,
    Theme,
    cues,
    ink_on,
    mix,
    steering,
    text,
)
from .board import DIRECTIONS, Board, Tiles, checked_direction
from .settings import TILES

MERGE_CUE = Cue((392, 523), 0.04)
SIZES = (3, 4, 5, 6)
SLIDE, POP = 0.1, 0.1  # seconds


class View2048(GameView[Board]):
    """How 2048 looks and what its keys do: the hooks of `Game2048`."""

    rules = Board
    title = "2048"
    goal = (
        "Slide all the tiles one way. Two equal tiles that meet join into their sum, and a new "
        "tile appears after each move. Reach the target before the board is stuck."
    )
    cut = Cut(gap=0.1, rounding=0.09)
    cell_sizes = (35, 104)
    swipes = needs_keys = True
    timed = False
    mouse_help = (("Drag", "Slide the tiles"),)
    bindings = (
        *steering("Slide the tiles"),
        Binding("space enter", "Answer a panel", "confirm"),
        Binding("i", "Hint", "hint"),
        *(Binding(str(side), "Board size", "choose_size", (side,)) for side in SIZES),
        *REVIEW,
        *AGENT,
        *COMMON,
    )

    _animated = True
    _gained = 0
    _just_won = False
    _advice: str | None = None
    _previous: Board | None = None  # the board on show at the last change

    def steer(self, direction: str) -> None:
        """Slide the tiles, for a swipe or the ``key_press_event`` of an arrow."""
        self.play("move", direction)

    def codes(self, board: Board, view: tuple[slice, slice]) -> Tiles:
        """Return the face values."""
        return board.tiles[view]

    def look(self, code: int) -> Look:
        """Return the look of a tile, or of an empty cell."""
        if code == 0:
            return Look(mix(self.theme.tray, self.theme.covered, 0.36))
        color = _tile_color(code, self.theme)
        # Past eight digits a number would shrink to a smudge.
        is_huge = code >= 10**8 and code.bit_count() == 1
        words = f"2^{code.bit_length() - 1}" if is_huge else str(code)
        return Look(color, (text(words, ink_on(color), 0.46, fit=0.82),), raised=True)

    def describe(self, row: int, col: int) -> str:
        """Return a tile's value, or "empty"."""
        return str(self.shown.tiles[row, col] or "empty")

    def changed(self, stepped: bool) -> None:
        """Work out what the last move gained, and set it in motion."""
        self._gained, self._just_won, self._advice = 0, False, None
        history, board, before = self.history, self.shown, self._previous
        self._previous = board.copy()
        if stepped and before:
            self._gained = board.score - before.score
            reached_target = board.status == "won" and before.status != "won"
            self._just_won = reached_target and not self.ui.autoplaying
            if self._animated and self.ui.can_animate:
                direction = history.steps[history.cursor - 1].move[1]
                self.animate(Motion(before, direction, board), SLIDE + POP)

    def choices(self) -> tuple[Button, ...]:
        """Return the usual sizes."""
        shape = self.board.shape
        return tuple(
            Button("choose_size", (n,), label=f"{n} × {n}", lit=shape == (n, n)) for n in SIZES
        )

    def tools(self) -> tuple[Button, ...]:
        """Return hint and autoplay."""
        playing, ui = not self.shown.over, self.ui
        can_hint = playing and self.shown.has_usual_rules and not ui.paused
        return (
            Button("hint", icon="hint", enabled=can_hint),
            Button("toggle_autoplay", icon="play", lit=ui.autoplaying, enabled=playing),
        )

    def controls(self) -> tuple[Button, ...]:
        """Return arrows to tap, while there is a move to make."""
        if self.shown.over:
            return ()
        ways = ("left", "up", "down", "right")
        return tuple(Button("steer", (way,), way, lit=way == self._advice) for way in ways)

    def readouts(self) -> tuple[Readout, ...]:
        """Return the score, with the points just gained, and the best score."""
        gained = f"+{self._gained:,}" if self._gained > 0 else ""
        is_record = self.recorder.new_record == "score" and not self.ui.replaying
        best = Readout("BEST", f"{self.recorder.best_score or 0:,}", "new" if is_record else "")
        return Readout("SCORE", f"{self.shown.score:,}", gained), best

    def message(self) -> Message:
        """Return the aim of the game."""
        board = self.shown
        if board.over:
            return Message("")
        if board.status == "won":
            return Message(f"You reached {board.target}. How far can you go?")
        return Message(f"Join equal tiles to reach {board.target}.")

    def overlay(self) -> Panel | None:
        """Return the panel of a win or of the end."""
        board, again = self.board, Button("new_game", label="New game")
        if board.over:
            rows = (f"{board.score:,} points", ""), (self.recorder.outcome, "")
            undo = Button("undo", label="Undo", enabled=self.history.cursor > 0)
            review = Button(
                "next_mistake", label="Review", enabled=undo.enabled and board.has_usual_rules
            )
            title = "You win!" if self._just_won else "Game over"
            return Panel(
                title, rows, buttons=(again._replace(lit=True), undo, review), on_board=True
            )
        if self._just_won:
            buttons = Button("dismiss", label="Keep going", lit=True), again
            return Panel("You win!", ((f"You reached {board.target}.", ""),), (), buttons, True)
        return None

    def cue(self) -> Cue | None:
        """Return the sound of the last move."""
        if self._just_won:
            return cues.WIN
        return MERGE_CUE if self._gained else None

    @classmethod
    def agents(cls) -> dict[str, Agent]:
        """Return the agents by name."""
        from . import agents

        return {name: getattr(agents, name) for name in ("random", "greedy", "best")}

    def reviewer(self) -> Reviewer | None:
        """Return the best agent's review, unless other rules would make it false."""
        from .review import review_game

        return review_game if self.shown.has_usual_rules else None


class Game2048(Game[Board], View2048):
    """2048, played with the arrow keys, swipes or the arrows under the board.

    Parameters
    ----------
    size : int or (int, int), optional
        The side, or rows and columns, from 2 to 16. By default, 4.
    animate : bool
        Whether tiles slide, pop and fade in.
    colors : sequence or dict of colors, optional
        The colours of the tiles 2, 4, 8 and so on, or of some values, in place of the theme's.
    **options
        The settings of `Board`, such as ``seed`` and ``target``, and the options of `Game`, such
        as ``board``, ``ax`` and ``theme``.

    Examples
    --------
    >>> game = Game2048(seed=1)
    >>> game.move("left")
    True
    """

    def __init__(
        self,
        size: int | Sequence[int] | None = None,
        *,
        animate: bool = True,
        colors: Sequence[Any] | Mapping[int, Any] | None = None,
        **options: Any,
    ) -> None:
        self._animated = boolean("animate", animate)
        if colors is not None:
            options["theme"] = _recolored(Theme.named(options.get("theme", "light")), colors)
        super().__init__(size=size, **options)

    def move(self, direction: str) -> bool:
        """Slide "up", "right", "down" or "left", as `Board.move` does."""
        with self.updating():
            return self.board.move(direction)

    def hint(self) -> dict[str, float]:
        """Show the best direction and how much worse the others are, and return their values.

        There are none in a pause, at the end, or where other rules would make them false.
        """
        from .agents import move_values
        from .review import describe_values

        if self.shown.over or self.ui.paused:
            return {}
        if not self.shown.has_usual_rules:
            self.say("With these rules, there is no hint to give.")
            return {}
        values = move_values(self.shown.tiles)
        with self.updating():
            self.note_help("a hint")
            self._advice, words = describe_values(self.shown.tiles)
            self.say(f"Best: {self._advice}\n{words}")
        return values

    def choose_size(self, side: int) -> None:
        """Go to a game on a square board."""
        self.change_settings(size=side)


def tile_paths(board: Board, direction: str) -> Iterator[tuple[Cell, Cell]]:
    """Yield where each tile starts and ends when `board` slides.

    This reads the answer off `Board.merge`, so it follows a student's own rule too: in order,
    each resulting tile takes as many of the old ones as add up to it.
    """
    tiles = board.tiles
    places: np.ndarray = np.indices(tiles.shape).transpose(1, 2, 0)  # each cell's (row, col)
    # Turn the board so that it slides to the left.
    for line in np.rot90(places, 1 + DIRECTIONS.index(direction)).tolist():
        cells = [(row, col) for row, col in line]
        merged, _ = board.merge(tuple(int(tiles[cell]) for cell in cells))
        waiting = [cell for cell in cells if tiles[cell]]
        for end, value in zip(cells, merged, strict=False):
            while value > 0 and waiting:
                value -= int(tiles[waiting[0]])
                yield waiting.pop(0), end


class Motion:
    """The frames of one move: tiles slide, then merged ones pop and the new one fades in."""

    def __init__(self, before: Board, direction: str, after: Board) -> None:
        self._before, self._after = before.tiles, after.tiles
        self._paths = list(tile_paths(before, checked_direction(direction)))
        self._arrivals = np.zeros(after.shape, int)
        for _, end in self._paths:
            self._arrivals[end] += 1

    def __call__(self, seconds: float) -> tuple[np.ndarray, list[Sprite]]:
        """Return the tiles at rest and those in motion."""
        return self._sliding(seconds / SLIDE) if seconds < SLIDE else self._landing(seconds - SLIDE)

    def _sliding(self, progress: float) -> tuple[np.ndarray, list[Sprite]]:
        eased = progress * progress * (3 - 2 * progress)
        resting, sprites = self._before.copy(), []
        for (row, col), (end_row, end_col) in self._paths:
            if (row, col) != (end_row, end_col):
                place = row + (end_row - row) * eased, col + (end_col - col) * eased
                sprites.append(Sprite(int(resting[row, col]), *place))
                resting[row, col] = 0
        return resting, sprites

    def _landing(self, seconds: float) -> tuple[np.ndarray, list[Sprite]]:
        progress, sprites = seconds / POP, []
        for row, col in np.argwhere((self._after > 0) & (self._arrivals != 1)).tolist():
            value = int(self._after[row, col])
            if self._arrivals[row, col]:
                sprites.append(Sprite(value, row, col, scale=1 + 0.16 * sin(pi * progress)))
            else:
                sprites.append(Sprite(value, row, col, scale=0.4 + 0.6 * progress, alpha=progress))
        return np.where(self._arrivals == 1, self._after, 0), sprites


def _recolored(theme: Theme, colors: Sequence[Any] | Mapping[int, Any]) -> Theme:
    """Return a theme with other tile colours: all of them in order, or some by face value."""
    if not isinstance(colors, Mapping):
        return theme.replace(tiles=colors)
    if strangers := [value for value in colors if value not in TILES]:
        raise ValueError(f"colors must be keyed by tiles such as 2 and 4, not {strangers[0]!r}")
    values = sorted(TILES)
    return theme.replace(tiles=[colors.get(value, _tile_color(value, theme)) for value in values])


def _tile_color(value: int, theme: Theme) -> str:
    return str(theme.tiles[(value.bit_length() - 2) % len(theme.tiles)])
