"""Puzzles in a figure: a single puzzle, or a trainer that presents one after another."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from ...core.grid import Cell
from ...core.rng import fresh_seed, nth_raw
from ...core.rules import move
from ...toolkit import CURSOR, Binding, Button, Cue, Drawing, Message, Readout, cues
from ...toolkit.draw.cells import View
from ..appearance import PROVED_MINE, SAFE, face
from ..position import QUESTION, Codes
from ..position_rules import PositionRules
from ..position_view import POSITION_KEYS, PositionView
from ..proof_view import Explanation
from ..solver import Hint
from .puzzle import DIFFICULTIES, Puzzle, puzzles

#: The cell code that displays each kind of verdict.
_VERDICT_CODES = {"safe": SAFE, "mine": PROVED_MINE, "guess": QUESTION}
_ANSWER_KEYS = (
    *CURSOR,
    Binding("space enter", "Choose the cell", "confirm"),
    Binding("i", "Show an answer", "show_answer"),
)


class Question(PositionRules):
    """The rules of a puzzle, whose only move is to answer.

    `verdict` explains the last cell that was tried, or the answer if the player asked for it.
    """

    name = "Minesweeper puzzle"
    verdict: Hint | None = None
    _shared_by_copies = frozenset({"puzzle", "position", "verdict"})

    def __init__(self, puzzle: Puzzle, seed: int | None = None) -> None:
        super().__init__(puzzle.position, seed)
        self.puzzle = puzzle

    @move
    def answer(self, *cell: int) -> bool:
        """Claim that a covered cell is safe or, with no cell, ask for the easiest answer."""
        verdict = self.puzzle.judge((cell[0], cell[1])) if cell else self.puzzle.hint
        has_changed = verdict != self.verdict
        self.verdict = verdict
        return has_changed


class PuzzleView(PositionView[Question]):
    """A figure that shows a puzzle and explains each clicked answer. `Puzzle.show` makes one.

    Parameters
    ----------
    puzzle : Puzzle
    **options
        The options of `Game`, such as ``ax``, ``theme`` and ``labels``.
    """

    rules = Question
    title = "Minesweeper puzzle"
    goal = (
        "Find a covered cell that cannot be a mine. A number says how many mines touch its cell, "
        "and MINES how many there are in all.\n\n"
        "A lucky guess is wrong: the cell must be certain."
    )
    cell_sizes = (20, 54)
    mouse_help = (("Click", "Choose a cell, and see why"),)
    bindings = (*_ANSWER_KEYS, Binding("n f2 f5", "Start again", "new_game"), *POSITION_KEYS)

    def click(self, row: int, col: int, button: str) -> None:
        """Submit the clicked cell as the answer, if it is covered."""
        if button == "left" and self.position.covered[row, col]:
            self.play("answer", row, col)

    def preview(self, row: int, col: int, button: str | None) -> Iterable[Cell]:
        """Return the cell under the mouse, if it can be chosen as an answer."""
        return [(row, col)] if button in ("left", None) and self.position.covered[row, col] else []

    def show_answer(self) -> None:
        """Show the easiest answer and its proof."""
        self.play("answer")
        self.step_proof(0)

    def codes(self, board: Question, view: View) -> Codes:
        """Return the position's codes, with the verdict's mark on the chosen cell."""
        if not board.verdict or self.proof_step:
            return super().codes(board, view)
        codes = board.position.codes()
        codes[board.verdict.cell] = _VERDICT_CODES[board.verdict.kind]
        return codes[view]

    def explanation(self) -> Explanation | None:
        """Return the verdict on the last try, or the answer."""
        verdict = self.shown.verdict
        if not verdict:
            return None
        steps = () if verdict.kind == "guess" else verdict.steps
        return Explanation(verdict.on_screen, verdict.outlines, steps)

    def heading(self) -> str:
        """Return the label of the menu button."""
        return "Puzzle"

    def choices(self) -> tuple[Button, ...]:
        """Return the menu's row for starting again."""
        return (Button("new_game", label="Start again"),)

    def tools(self) -> tuple[Button, ...]:
        """Return the button that shows an answer, which lights up after a miss."""
        return (Button("show_answer", icon="hint", lit=self._answer_status() == "lost"),)

    def readouts(self) -> tuple[Readout, ...]:
        """Return the counters for the mine count and the difficulty."""
        puzzle = self.shown.puzzle
        mines = Readout("MINES", str(puzzle.position.mine_count))
        return mines, Readout("DIFFICULTY", str(puzzle.difficulty))

    def face(self) -> Drawing:
        """Return a face that shows how the last try went."""
        return face(self._answer_status())

    def message(self) -> Message:
        """Return the task, or the verdict."""
        if self.shown.verdict:
            return super().message()
        return Message(f"{self.click_word} a cell that is certain to be safe.")

    def cue(self) -> Cue:
        """Return the sound of the verdict."""
        return cues.LOSS if self._answer_status() == "lost" else cues.MOVE

    def _answer_status(self) -> str:
        """Return "won" or "lost" for the last try, or "playing" if none or the answer is shown."""
        verdict = self.shown.verdict
        if verdict is None or verdict == self.shown.puzzle.hint:
            return "playing"
        return "won" if verdict.kind == "safe" else "lost"


class Trainer(PuzzleView):
    """One puzzle after another, with a tally of those solved at the first try.

    Parameters
    ----------
    difficulty : {1, 2, 3, 4}
    seed : int, optional
        A seed always gives the same puzzles at each difficulty, whatever the answers.
    **options
        The options of `Game`, such as ``ax``, ``theme`` and ``labels``.
    """

    title = "Minesweeper puzzles"
    goal = f"{PuzzleView.goal} Only your first try at each puzzle counts."
    bindings = (
        *_ANSWER_KEYS,
        Binding("n f2 f5", "Next puzzle", "new_game"),
        *(Binding(str(n), "Difficulty", "choose_difficulty", (n,)) for n in DIFFICULTIES),
        *POSITION_KEYS,
    )

    def __init__(self, difficulty: int = 2, seed: int | None = None, **options: Any) -> None:
        # This state is in the view and not on the board, so that undo cannot take a try back.
        self._seed = fresh_seed() if seed is None else seed
        # By difficulty: the index of the current puzzle, and the results of the first tries.
        self._puzzle_index: dict[int, int] = defaultdict(int)
        self._tallies: dict[int, list[bool]] = defaultdict(list)
        # By the text of a puzzle's position: whether it was tried, and its latest verdict.
        self._tried: set[str] = set()
        self._verdicts: dict[str, Hint | None] = {}
        super().__init__(board=self._current_question(difficulty), **options)

    @property
    def tally(self) -> list[bool]:
        """For each puzzle that was tried at this difficulty, whether the first try was right."""
        return self._tallies[self.board.puzzle.difficulty]

    def new_game(self, board: Question | None = None, **changes: Any) -> None:
        """Go on to the next puzzle, or to a given `board`."""
        if board is None:
            self._puzzle_index[self.board.puzzle.difficulty] += 1
        super().new_game(board or self._current_question(self.board.puzzle.difficulty), **changes)

    def choose_difficulty(self, difficulty: int) -> None:
        """Go to the puzzles of another difficulty, which has a tally of its own."""
        if difficulty != self.board.puzzle.difficulty:
            self.new_game(self._current_question(difficulty))

    def reset_tally(self) -> None:
        """Begin a new tally, with a new puzzle."""
        self.tally.clear()
        self.new_game()

    def changed(self, stepped: bool) -> None:
        """Store the verdict, and tally the first try. Asking for the answer counts as a miss."""
        super().changed(stepped)
        key = str(self.position)
        self._verdicts[key] = self.board.verdict
        if self.board.verdict and key not in self._tried:
            self._tried.add(key)
            self.tally.append(self._answer_status() == "won")

    def heading(self) -> str:
        """Return the name of the difficulty."""
        return DIFFICULTIES[self.shown.puzzle.difficulty]

    def choices(self) -> tuple[Button, ...]:
        """Return the menu's rows for the next puzzle, the difficulties and resetting the tally."""
        current = self.board.puzzle.difficulty
        difficulties = [
            Button("choose_difficulty", (difficulty,), label=name, lit=difficulty == current)
            for difficulty, name in DIFFICULTIES.items()
        ]
        return (
            Button("new_game", label="Next puzzle"),
            *difficulties,
            Button("reset_tally", label="Reset the tally", enabled=bool(self.tally)),
        )

    def tools(self) -> tuple[Button, ...]:
        """Return the buttons for the next puzzle and for an answer."""
        # Next is disabled until there is a verdict, so that a double click does not skip a puzzle.
        is_answered = self.shown.verdict is not None
        next_button = Button("new_game", label="Next", lit=is_answered, enabled=is_answered)
        return next_button, *super().tools()

    def readouts(self) -> tuple[Readout, ...]:
        """Return the counters for the mine count and the tally."""
        mines, _ = super().readouts()
        return mines, Readout("SOLVED", f"{sum(self.tally)}/{len(self.tally)}")

    def _current_question(self, difficulty: int) -> Question:
        """Return a board for a difficulty's current puzzle, with the verdict that it last had."""
        index = self._puzzle_index[difficulty]
        seed = nth_raw(self._seed, index) if index else self._seed
        question = Question(puzzles(1, difficulty, seed)[0])
        question.verdict = self._verdicts.get(str(question.position))
        return question
