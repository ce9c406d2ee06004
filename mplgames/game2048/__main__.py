"""Play 2048: ``python -m mplgames.game2048``."""

import argparse
import re
from collections.abc import Sequence

from ..toolkit import cli
from .board import Board


def main(argv: Sequence[str] | None = None) -> None:
    """Read the command line and play."""
    parser = cli.game_parser("python -m mplgames.game2048", "Play 2048.")
    add = parser.add_argument
    add("--size", type=_size, help="the side, or ROWSxCOLS, from 2 to 16 (default: 4)")
    add("--rows", type=int, help="a custom height")
    add("--cols", type=int, help="a custom width")
    add("--target", type=int, metavar="TILE", help="the tile that wins (default: 2048)")
    add("--four-odds", type=float, metavar="P", help="the chance of a new 4 (default: 0.1)")
    add("--no-animate", action="store_true", help="move tiles at once")
    parser.run(_play, argv)


def _size(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"\s*(\d{1,9})(?:\s*[x×]\s*(\d{1,9}))?\s*", text.lower())):
        raise argparse.ArgumentTypeError(f"expected a whole number or ROWSxCOLS, not {text!r}")
    return int(match[1]), int(match[2] or match[1])


def _play(args: argparse.Namespace) -> None:
    size = dict(zip(("rows", "cols"), args.size or (4, 4), strict=True))
    size |= cli.given(args, "rows", "cols")
    board = Board(tuple(size.values()), **cli.given(args, "seed", "target", "four_odds"))

    from .view import Game2048

    cli.play(Game2048, board, args, animate=not args.no_animate)


if __name__ == "__main__":
    main()
