"""2048 in a figure: the hooks that draw it and handle input, the public class, and animation."""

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
#: The sides of the square boards in the menu.
SIZES = (3, 4, 5, 6)
#: The durations of the two phases of a move's animation.
SLIDE_SECONDS = 0.1
POP_SECONDS = 0.1
#: A tile of this value or more is written as a power of two, since its digits would be too small.
_HUGE_TILE = 10**8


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
    _points_gained = 0  # by the last move
    _just_won = False  # whether the last move reached the target
    _hinted_direction: str | None = None
    _previous_board: Board | None = (
        None  # a copy of the board that was displayed at the last change
    )

    def steer(self, direction: str) -> None:
        """Slide the tiles, for a swipe or the ``key_press_event`` of an arrow."""
        self.play("move", direction)

    def codes(self, board: Board, view: tuple[slice, slice]) -> Tiles:
        """Return the values of the tiles in view, which serve as the cell codes."""
        return board.tiles[view]

    def look(self, code: int) -> Look:
        """Return the look of a tile, or of an empty cell."""
        if code == 0:
            return Look(mix(self.theme.tray, self.theme.covered, 0.36))
        color = _tile_color(code, self.theme)
        is_huge = code >= _HUGE_TILE and code.bit_count() == 1
        words = f"2^{code.bit_length() - 1}" if is_huge else str(code)
        return Look(color, (text(words, ink_on(color), 0.46, fit=0.82),), raised=True)

    def describe(self, row: int, col: int) -> str:
        """Return a tile's value, or "empty"."""
        return str(self.shown.tiles[row, col] or "empty")

    def changed(self, stepped: bool) -> None:
        """Clear any hint. After a move, compute its points, detect a win and start to animate."""
        self._points_gained = 0
        self._just_won = False
        self._hinted_direction = None
        board = self.shown
        before = self._previous_board
        self._previous_board = board.copy()
        if stepped and before:
            self._points_gained = board.score - before.score
            reached_target = board.status == "won" and before.status != "won"
            self._just_won = reached_target and not self.ui.autoplaying
            if self._animated and self.ui.can_animate:
                last_step = self.history.steps[self.history.cursor - 1]
                direction = last_step.move[1]
                self.animate(MoveAnimation(before, direction, board), SLIDE_SECONDS + POP_SECONDS)

    def choices(self) -> tuple[Button, ...]:
        """Return the menu's rows for the usual board sizes."""
        shape = self.board.shape
        return tuple(
            Button("choose_size", (n,), label=f"{n} × {n}", lit=shape == (n, n)) for n in SIZES
        )

    def tools(self) -> tuple[Button, ...]:
        """Return the toolbar's buttons for a hint and for autoplay."""
        playing = not self.shown.over
        ui = self.ui
        can_hint = playing and self.shown.has_usual_rules and not ui.paused
        return (
            Button("hint", icon="hint", enabled=can_hint),
            Button("toggle_autoplay", icon="play", lit=ui.autoplaying, enabled=playing),
        )

    def controls(self) -> tuple[Button, ...]:
        """Return the four arrow buttons under the board, or none once the game is over."""
        if self.shown.over:
            return ()
        return tuple(
            Button("steer", (direction,), icon=direction, lit=direction == self._hinted_direction)
            for direction in ("left", "up", "down", "right")
        )

    def readouts(self) -> tuple[Readout, ...]:
        """Return the score, with the points just gained, and the best score."""
        gained = f"+{self._points_gained:,}" if self._points_gained > 0 else ""
        is_record = self.recorder.new_record == "score" and not self.ui.replaying
        best = Readout("BEST", f"{self.recorder.best_score or 0:,}", "new" if is_record else "")
        return Readout("SCORE", f"{self.shown.score:,}", gained), best

    def message(self) -> Message:
        """Return the line under the board that states the player's current goal."""
        board = self.shown
        if board.over:
            return Message("")
        if board.status == "won":
            return Message(f"You reached {board.target}. How far can you go?")
        return Message(f"Join equal tiles to reach {board.target}.")

    def overlay(self) -> Panel | None:
        """Return the panel for a finished game or for just reaching the target, or else None."""
        board = self.board
        if board.over:
            title = "You win!" if self._just_won else "Game over"
            rows = (f"{board.score:,} points", ""), (self.recorder.outcome, "")
            has_moves = self.history.cursor > 0
            buttons: tuple[Button, ...] = (
                Button("new_game", label="New game", lit=True),
                Button("undo", label="Undo", enabled=has_moves),
                Button("next_mistake", label="Review", enabled=has_moves and board.has_usual_rules),
            )
            return Panel(title, rows, buttons=buttons, on_board=True)
        if self._just_won:
            row = (f"You reached {board.target}.", "")
            buttons = (
                Button("dismiss", label="Keep going", lit=True),
                Button("new_game", label="New game"),
            )
            return Panel("You win!", (row,), buttons=buttons, on_board=True)
        return None

    def cue(self) -> Cue | None:
        """Return the sound of the last move."""
        if self._just_won:
            return cues.WIN
        return MERGE_CUE if self._points_gained else None

    @classmethod
    def agents(cls) -> dict[str, Agent]:
        """Return the agents by name."""
        from . import agents

        return {name: getattr(agents, name) for name in ("random", "greedy", "best")}

    def reviewer(self) -> Reviewer | None:
        """Return the function that reviews a game, or None if the rules are not the usual ones."""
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
        """Show the best direction and how much worse the others are, and return each one's value.

        The result is empty while the game is paused, once it is over, or if the rules have been
        changed so that the values could be wrong.
        """
        from .agents import move_values
        from .review import hint_for

        if self.shown.over or self.ui.paused:
            return {}
        if not self.shown.has_usual_rules:
            self.say("With these rules, there is no hint to give.")
            return {}
        values = move_values(self.shown.tiles)
        with self.updating():
            self.note_help("a hint")
            self._hinted_direction, words = hint_for(self.shown.tiles)
            self.say(f"Best: {self._hinted_direction}\n{words}")
        return values

    def choose_size(self, side: int) -> None:
        """Switch to a square board of this side, resuming its unfinished game if there is one."""
        self.change_settings(size=side)


def tile_paths(board: Board, direction: str) -> Iterator[tuple[Cell, Cell]]:
    """Yield the start cell and the end cell of each tile, for a slide of `board` in `direction`.

    The paths are inferred from the result of `Board.merge`, so they also follow a student's own
    merge rule. In order, each resulting tile takes as many old tiles as add up to its value.
    """
    tiles = board.tiles
    coordinates: np.ndarray = np.indices(tiles.shape).transpose(1, 2, 0)  # each cell's (row, col)
    # Rotate the coordinates so that every line slides to the left.
    for line in np.rot90(coordinates, 1 + DIRECTIONS.index(direction)).tolist():
        cells = [(row, col) for row, col in line]
        merged, _ = board.merge(tuple(int(tiles[cell]) for cell in cells))
        starts = [cell for cell in cells if tiles[cell]]
        for end, value in zip(cells, merged, strict=False):
            while value > 0 and starts:
                start = starts.pop(0)
                value -= int(tiles[start])
                yield start, end


class MoveAnimation:
    """The frames of one move: tiles slide, then merged ones pop and the new one fades in."""

    def __init__(self, before: Board, direction: str, after: Board) -> None:
        self._before = before.tiles
        self._after = after.tiles
        self._paths = list(tile_paths(before, checked_direction(direction)))
        self._arrivals = np.zeros(after.shape, int)  # how many tiles end in each cell
        for _, end in self._paths:
            self._arrivals[end] += 1

    def __call__(self, seconds: float) -> tuple[np.ndarray, list[Sprite]]:
        """Return the frame at a time: an array of the tiles at rest, and sprites for the others."""
        if seconds < SLIDE_SECONDS:
            return self._slide_frame(seconds / SLIDE_SECONDS)
        return self._pop_frame((seconds - SLIDE_SECONDS) / POP_SECONDS)

    def _slide_frame(self, progress: float) -> tuple[np.ndarray, list[Sprite]]:
        """Return a frame of the first phase, in which tiles slide. `progress` is from 0 to 1."""
        eased = progress * progress * (3 - 2 * progress)  # smoothstep
        resting = self._before.copy()
        sprites = []
        for (row, col), (end_row, end_col) in self._paths:
            if (row, col) != (end_row, end_col):
                sprite_row = row + (end_row - row) * eased
                sprite_col = col + (end_col - col) * eased
                sprites.append(Sprite(int(resting[row, col]), sprite_row, sprite_col))
                resting[row, col] = 0
        return resting, sprites

    def _pop_frame(self, progress: float) -> tuple[np.ndarray, list[Sprite]]:
        """Return a frame of the second phase, in which merged tiles pop and new tiles fade in."""
        sprites = []
        is_merged_or_new = (self._after > 0) & (self._arrivals != 1)
        for row, col in np.argwhere(is_merged_or_new).tolist():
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
    bad_keys = [value for value in colors if value not in TILES]
    if bad_keys:
        raise ValueError(f"colors must be keyed by tiles such as 2 and 4, not {bad_keys[0]!r}")
    values = sorted(TILES)
    return theme.replace(tiles=[colors.get(value, _tile_color(value, theme)) for value in values])


def _tile_color(value: int, theme: Theme) -> str:
    """Return the theme's colour for a tile's value. The colours repeat once they run out."""
    return str(theme.tiles[(value.bit_length() - 2) % len(theme.tiles)])
