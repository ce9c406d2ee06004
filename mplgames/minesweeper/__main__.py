"""Play Minesweeper: ``python -m mplgames.minesweeper --level expert``."""

import argparse
from collections.abc import Sequence

from ..toolkit import cli
from .board import Board


def main(argv: Sequence[str] | None = None) -> None:
    """Read the command line and play."""
    parser = cli.game_parser("python -m mplgames.minesweeper", "Play Minesweeper.")
    add = parser.add_argument
    add("--level", help="beginner (the default), intermediate or expert")
    add("--rows", type=int, help="a custom height, up to 255")
    add("--cols", type=int, help="a custom width, up to 255")
    add("--mines", type=int, help="a custom number of mines")
    add("--board", metavar="FILE_OR_ID", help="a board file or a game ID")
    add("--first-click", metavar="RULE", help="opening (the default) or safe")
    add("--head-start", type=int, metavar="N", help="begin with N safe cells open")
    add("--grid", help="square (the default) or hex")
    add("--wrap", action="store_true", default=None, help="join opposite edges, as on a torus")
    add("--no-guess", action="store_true", default=None, help="a board that logic alone solves")
    add("--question-marks", action="store_true", default=None, help="mark cells with ? as well")
    parser.run(_play, argv)


def _play(args: argparse.Namespace) -> None:
    size = cli.given(args, "level", "rows", "cols", "mines")
    rules = cli.given(
        args, "seed", "first_click", "head_start", "grid", "wrap", "no_guess", "question_marks"
    )
    if args.board is None:
        board = Board(**size, **rules)
    elif size:
        raise ValueError(f"--board has its own size, so drop --{next(iter(size))}")
    else:
        from .formats import board_from_argument

        board = board_from_argument(Board, args.board, **rules)

    from .view import Minesweeper

    cli.play(Minesweeper, board, args)


if __name__ == "__main__":
    main()
