"""Minesweeper's settings and standard levels."""

from ..core.grid import KERNELS, MAX_SIDE, Grid
from ..core.settings import Choice, Number, Switch

#: Rows, columns and mines.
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
    """Return the rows, columns and mines of a level, with any that are given in their place.

    A custom size with no number of mines gets the level's density.
    """
    name = LEVEL.default if level is None else LEVEL.check(level)
    usual_rows, usual_cols, usual_mines = LEVELS["expert" if name == "advanced" else name]
    grid = Grid(usual_rows if rows is None else rows, usual_cols if cols is None else cols)
    if mines is None:
        mines = round(grid.size * usual_mines / (usual_rows * usual_cols))
    if MINES.check(mines) >= grid.size:
        raise ValueError(
            f"too many mines: at most {grid.size - 1} fit on {grid.rows}x{grid.cols}, not {mines}"
        )
    return grid.rows, grid.cols, int(mines)
