"""Any board as a still picture, for slides and notebooks."""

import io
from collections.abc import Sequence
from contextlib import closing
from functools import partial
from math import ceil
from typing import Any, cast

from matplotlib.figure import Figure

from ..core.rules import Rules
from .display.choose import new_figure, unseen_axes
from .draw.annotation import Annotation
from .draw.cells import Cells, checked_codes, checked_look
from .draw.theme import Theme
from .draw.tiles import Cut
from .figure.static import StaticBoard, frozen, outlines_for
from .registry import view_for
from .widgets.margins import EdgeLabels

#: A notebook shows boards up to this many cells a side as pictures.
LARGEST_IN_NOTEBOOK = 100
#: The inches after which a strip of stills starts a new row.
STRIP_WIDTH = 10


def still_of_cells(
    cells: Cells,
    seen: Any,
    theme: Theme,
    cut: Cut,
    hexagonal: bool,
    labels: EdgeLabels,
    borders: Any = None,
    *,
    annotate: Any = None,
    highlight: Any = (),
    caption: str = "",
    **scale: Any,
) -> StaticBoard:
    """Return a still of a whole board's cells. A function to `annotate` it is given `seen`."""
    legend, shape = (), cast(tuple[int, int], cells.codes.shape)
    if annotate is not None:
        annotation = annotate if isinstance(annotate, Annotation) else Annotation(annotate, **scale)
        annotated = annotation.show(*annotation.checked_values(seen, shape), theme)
        cells = cells._replace(layers={"values": annotated.layer})
        legend, caption = annotated.legend, caption or annotated.caption  # type: ignore[assignment]
    elif scale:
        raise ValueError(f"{next(iter(scale))} applies only to the values given as annotate")
    outlines = outlines_for(() if highlight is None else highlight, shape, theme)
    return StaticBoard(
        *frozen(cells), theme, cut, hexagonal, labels, borders or {}, outlines, legend, caption
    )


def still_of(
    board: Rules, *, theme: str | Theme = "light", labels: bool = False, **options: Any
) -> StaticBoard:
    """Return a still of a board, as its `Game` class shows it. `Rules.plot` lists the options."""
    view = view_for(board)
    with closing(view(board=board.copy(), ax=unseen_axes((4, 5)), theme=theme)) as game:
        whole = (slice(0, board.shape[0]), slice(0, board.shape[1]))
        cells = Cells(
            whole,
            checked_codes(game.codes, game.shown, whole),
            partial(checked_look, game.look),
            {},
        )
        edges = EdgeLabels.of(game.edge_labels(), board.shape, labels)
        borders = {key: list(lines) for key, lines in game.borders().items()}
        looks = game.theme, game.cut, game.hexagonal, edges, borders
        return still_of_cells(cells, board.observation(), *looks, **options)


def strip(stills: Sequence[StaticBoard], fig: Figure | None = None) -> Figure:
    """Lay stills side by side, in as many rows as they need, by default on a new figure."""
    width, height = map(max, zip(*(still.size() for still in stills), strict=True))
    rows = ceil(len(stills) / max(STRIP_WIDTH // width, 1))
    cols = ceil(len(stills) / rows)
    fig = fig or new_figure((cols * width, rows * height), "Boards")
    fig.set(size_inches=(cols * width, rows * height), facecolor=stills[0].theme.background)
    for index, still in enumerate(stills):
        (row, col), share = divmod(index, cols), still.size()[1] / height  # their tops are level
        still.show(fig.add_axes((col / cols, 1 - (row + share) / rows, 1 / cols, share / rows)))
    return fig


def as_png(*stills: StaticBoard) -> bytes:
    """Return a still, or a `strip` of several, as a picture for a notebook."""
    fig = strip(stills, Figure(dpi=100, layout="none"))
    fig.savefig(file := io.BytesIO(), format="png", dpi=100, facecolor=fig.get_facecolor())
    return file.getvalue()


def notebook_picture(board: Rules) -> bytes | None:
    """Return a board's picture, or None if it is too large or no `Game` class shows it."""
    try:
        view_for(board)
    except ValueError:
        return None
    return as_png(still_of(board)) if max(board.shape) <= LARGEST_IN_NOTEBOOK else None
