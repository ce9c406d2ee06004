"""Play 2048: ``python -m mplgames.game2048``."""

import argparse
from collections.abc import Sequence

from ..core.settings import add_settings, given_settings
from ..toolkit import cli
from .board import Board


def main(argv: Sequence[str] | None = None) -> None:
    """Parse the command line, and open a game of 2048."""
    parser = cli.game_parser("python -m mplgames.game2048", "Play 2048.")
    add_settings(parser, Board.setting_table)
    parser.add_argument("--no-animate", action="store_true", help="move tiles at once")
    parser.run(_play, argv)


def _play(args: argparse.Namespace) -> None:
    """Create the board that the parsed arguments describe, and play it in a window."""
    board = Board(seed=args.seed, **given_settings(args, Board.setting_table))

    from .view import Game2048

    cli.play(Game2048, board, args, animate=not args.no_animate)


if __name__ == "__main__":
    main()
