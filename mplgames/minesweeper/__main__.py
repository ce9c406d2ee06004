"""Play Minesweeper: ``python -m mplgames.minesweeper --level expert``."""

import argparse
from collections.abc import Sequence

from ..core.options import add_settings, given_settings
from ..toolkit import cli
from .board import Board


def main(argv: Sequence[str] | None = None) -> None:
    """Read the command line and play."""
    parser = cli.game_parser("python -m mplgames.minesweeper", "Play Minesweeper.")
    add_settings(parser, Board.setting_table)
    parser.add_argument("--board", metavar="FILE_OR_ID", help="a board file or a game ID")
    parser.run(_play, argv)


def _play(args: argparse.Namespace) -> None:
    settings = given_settings(args, Board.setting_table)
    if args.board is None:
        board = Board(seed=args.seed, **settings)
    elif sizes := [name for name in ("level", "rows", "cols", "mines") if name in settings]:
        raise ValueError(f"--board has its own size, so drop --{sizes[0]}")
    else:
        from .formats import board_from_argument

        board = board_from_argument(Board, args.board, seed=args.seed, **settings)

    from .view import Minesweeper

    cli.play(Minesweeper, board, args)


if __name__ == "__main__":
    main()
