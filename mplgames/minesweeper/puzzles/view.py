"""Puzzles in a figure: one alone, or a trainer that sets one after another."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, ClassVar, cast

from ...core.grid import Cell
from ...toolkit import CURSOR, Binding, Button, Cue, Drawing, Message, Readout, cues
from ...toolkit.draw.cells import View
from .. import appearance, glyphs
from ..position_view import KEYS, PositionView
from ..proof_view import Explanation
from .puzzle import DIFFICULTIES
from .quiz import Question, Quiz

_CODES = {"safe": appearance.SAFE, "mine": appearance.PROVED_MINE, "guess": appearance.QUESTION}
_ANSWERING = (
    *CURSOR,
    Binding("space enter", "Choose the cell", "confirm"),
    Binding("i", "Show an answer", "show_answer"),
)


class PuzzleView(PositionView[Question]):
    """A puzzle that takes a click and explains the answer. `Puzzle.show` makes one.

    Parameters
    ----------
    puzzle : Puzzle
    **options
        Those of `Game`, such as ``ax``, ``theme`` and ``labels``.
    """

    rules: ClassVar[type[Question]] = Question
    title = "Minesweeper puzzle"
    goal = (
        "Find a covered cell that cannot be a mine. A number says how many mines touch its cell, "
        "and MINES how many there are in all.\n\n"
        "A lucky guess is wrong: the cell must be certain."
    )
    cell_sizes = (20, 54)
    mouse_help = (("Click", "Choose a cell, and see why"),)
    bindings = (*_ANSWERING, Binding("n f2 f5", "Start again", "new_game"), *KEYS)

    def click(self, row: int, col: int, button: str) -> None:
        """Take a covered cell as the answer."""
        if button == "left" and self.position.covered[row, col]:
            self.play("answer", row, col)

    def preview(self, row: int, col: int, button: str | None) -> Iterable[Cell]:
        """Return the cell, if it can be chosen."""
        return [(row, col)] if button in ("left", None) and self.position.covered[row, col] else []

    def show_answer(self) -> None:
        """Show the easiest answer and its proof."""
        self.play("show_answer")
        self.step_proof(0)

    def cell_codes(self, board: Question, view: View) -> appearance.Codes:
        """Return the position's codes, with what is known of the chosen cell."""
        codes = appearance.position_codes(board.position)
        if board.verdict and (board.verdict.kind == "guess" or not self.proof_step):
            codes[board.verdict.cell] = _CODES[board.verdict.kind]
        return codes[view]

    def explanation(self) -> Explanation | None:
        """Return the verdict on the last try, or the answer."""
        verdict = self.shown.verdict
        if verdict and verdict.kind == "guess":
            return Explanation(verdict.on_screen, verdict.outlines)
        return Explanation.of(verdict) if verdict else None

    def heading(self) -> str:
        """Return the word for what this is."""
        return "Puzzle"

    def choices(self) -> tuple[Button, ...]:
        """Return the row that takes back every try."""
        return (Button("new_game", label="Start again"),)

    def tools(self) -> tuple[Button, ...]:
        """Return the button that shows an answer."""
        return (Button("show_answer", icon="hint"),)

    def readouts(self) -> tuple[Readout, ...]:
        """Return the mine count and the difficulty."""
        puzzle = self.shown.puzzle
        mines = Readout("MINES", str(puzzle.position.mine_count))
        return mines, Readout("DIFFICULTY", str(puzzle.difficulty))

    def face(self) -> Drawing:
        """Return a face that shows how the last try went."""
        verdict = self.shown.verdict
        if verdict in (None, self.shown.puzzle.hint):
            return glyphs.face("playing")
        return glyphs.face("lost" if self._is_wrong() else "won")

    def message(self) -> Message:
        """Return the task, or the verdict."""
        if self.shown.verdict:
            return super().message()
        return Message("Click a cell that is certain to be safe.")

    def cue(self) -> Cue:
        """Return the sound of the verdict."""
        return cues.LOSS if self._is_wrong() else cues.MOVE

    def _is_wrong(self) -> bool:
        verdict = self.shown.verdict
        return verdict is not None and verdict.kind != "safe"


class Trainer(PuzzleView):
    """One puzzle after another, with a tally of those solved at the first try.

    Parameters
    ----------
    difficulty : {1, 2, 3, 4}, optional
    **options
        ``seed``, and those of `Game`, such as ``ax``, ``theme`` and ``labels``.
    """

    rules = Quiz
    title = "Minesweeper puzzles"
    goal = f"{PuzzleView.goal} Only your first try at each puzzle counts."
    bindings = (
        *_ANSWERING,
        Binding("n f2 f5", "Next puzzle", "new_game"),
        *(Binding(str(n), "Difficulty", "choose_difficulty", (n,)) for n in DIFFICULTIES),
        *KEYS,
    )

    def __init__(self, *args: Any, **options: Any) -> None:
        # Kept here and not on the board, so that undo cannot take a try back.
        self._tried: set[tuple[int, int, int]] = set()
        self._tallies: dict[int, list[bool]] = defaultdict(list)
        super().__init__(*args, **options)

    @property
    def tally(self) -> list[bool]:
        """For each puzzle that was tried at this difficulty, whether the first try was right."""
        return self._tallies[self.board.puzzle.difficulty]

    def new_game(self, board: Question | None = None, **changes: Any) -> None:
        """Go on to the next puzzle, or to those of a `board` or of `changes` to the settings."""
        if board is None and not changes:
            self.play("next_puzzle")
        else:
            super().new_game(board, **changes)

    def choose_difficulty(self, difficulty: int) -> None:
        """Go to the puzzles of another difficulty, which has a tally of its own."""
        self.change_settings(difficulty=difficulty)

    def reset_tally(self) -> None:
        """Begin a new tally, with a new puzzle."""
        self.tally.clear()
        self.new_game()

    def changed(self, stepped: bool) -> None:
        """Count the first try at a puzzle. Asking for the answer is a miss."""
        super().changed(stepped)
        quiz = cast(Quiz, self.board)
        which = quiz.seed, quiz.puzzle.difficulty, quiz.number
        if quiz.verdict and which not in self._tried:
            self._tried.add(which)
            self.tally.append(quiz.verdict.kind == "safe" and quiz.verdict != quiz.puzzle.hint)

    def heading(self) -> str:
        """Return what the difficulty takes."""
        return DIFFICULTIES[self.shown.puzzle.difficulty]

    def choices(self) -> tuple[Button, ...]:
        """Return the next puzzle, the difficulties and a new tally."""
        now = self.board.puzzle.difficulty
        return (
            Button("new_game", label="Next puzzle"),
            *(
                Button("choose_difficulty", (n,), label=words, lit=n == now)
                for n, words in DIFFICULTIES.items()
            ),
            Button("reset_tally", label="Reset the tally", enabled=bool(self.tally)),
        )

    def tools(self) -> tuple[Button, ...]:
        """Return the buttons for the next puzzle and for an answer."""
        # Off until there is a verdict, so that a double click does not skip a puzzle.
        is_due = self.shown.verdict is not None
        return Button("new_game", label="Next", lit=is_due, enabled=is_due), *super().tools()

    def readouts(self) -> tuple[Readout, ...]:
        """Return the mine count and the tally."""
        return super().readouts()[0], Readout("SOLVED", f"{sum(self.tally)}/{len(self.tally)}")
