"""Minesweeper's settings and standard levels."""

from ..core.grid import KERNELS, MAX_SIDE, Grid
from ..core.settings import Choice, Number, Switch

#: The rows, columns and mines of each standard level.
LEVELS = {"beginner": (8, 8, 10), "intermediate": (16, 16, 40), "expert": (16, 30, 99)}
FIRST_CLICKS = ("opening", "safe")

LEVEL = Choice(
    "level",
    "beginner",
    "beginner, intermediate or expert",
    choices=(*LEVELS, "advanced"),
    shorthand=True,
)
MINES = Number("mines", None, "a custom number of mines", low=0)
SETTINGS = (
    LEVEL,
    Number("rows", None, "a custom height", low=1, high=MAX_SIDE),
    Number("cols", None, "a custom width", low=1, high=MAX_SIDE, title="Columns"),
    MINES,
    Choice("grid", "square", "square or hex", choices=tuple(KERNELS)),
    Switch("wrap", False, "join opposite edges, as on a torus", title="Edges meet"),
    Switch(
        "no_guess",
        False,
        "only boards that logic solves",
        title="No guessing",
        describe=lambda _: "no guess",
    ),
    Choice(
        "first_click",
        "opening",
        "opening or safe",
        choices=FIRST_CLICKS,
        describe=lambda _: "safe start",
    ),
    Switch("question_marks", False, "mark cells with ? too", describe=lambda _: "question marks"),
    Number("head_start", 0, "begin with this many safe cells open", low=0),
)


def dimensions(
    level: str | None, rows: int | None = None, cols: int | None = None, mines: int | None = None
) -> tuple[int, int, int]:
    """Return the rows, columns and mines of a level, overridden by any of them that are given.

    If the size is custom and `mines` is not given, the board gets the level's density of mines.
    """
    name = LEVEL.default if level is None else LEVEL.check(level)
    if name == "advanced":  # another name for the same level
        name = "expert"
    level_rows, level_cols, level_mines = LEVELS[name]
    grid = Grid(level_rows if rows is None else rows, level_cols if cols is None else cols)
    if mines is None:
        mines = round(grid.size * level_mines / (level_rows * level_cols))
    if MINES.check(mines) >= grid.size:
        raise ValueError(
            f"too many mines: at most {grid.size - 1} fit on {grid.rows}x{grid.cols}, not {mines}"
        )
    return grid.rows, grid.cols, int(mines)
