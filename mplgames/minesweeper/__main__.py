"""Play Minesweeper: ``python -m mplgames.minesweeper --level expert``."""

import argparse
import os
import sys
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from ..core.settings import add_settings, given_settings
from ..core.validation import one_of
from ..toolkit import cli
from .board import Board
from .formats import ids

_SIZE_SETTINGS = ("level", "rows", "cols")


def main(argv: Sequence[str] | None = None) -> None:
    """Parse the command line, and run a game, the puzzle trainer or the analysis board."""
    parser = cli.game_parser("python -m mplgames.minesweeper", "Play Minesweeper.")
    add_settings(parser, Board.setting_table)
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--board", metavar="FILE_OR_ID", help="a board file or a game ID")
    mode.add_argument(
        "--puzzles",
        nargs="?",
        const="2",
        metavar="DIFFICULTY",
        help="practise finding safe cells, at a difficulty from 1 to 4 (default: 2)",
    )
    mode.add_argument(
        "--edit", nargs="?", const="", metavar="FILE", help="analyse a position or a saved game"
    )
    parser.run(_run, argv)


def _run(args: argparse.Namespace) -> None:
    """Run the mode that the parsed arguments choose."""
    settings = given_settings(args, Board.setting_table)
    if args.puzzles is not None:
        _run_trainer(args, settings)
    elif args.edit is not None:
        _run_editor(args, settings)
    else:
        _run_game(args, settings)


def _run_game(args: argparse.Namespace, settings: dict[str, Any]) -> None:
    """Play a game on a new board, or on the board that ``--board`` names."""
    from .view import Minesweeper

    if args.board is None:
        board = Board(seed=args.seed, **settings)
    else:
        _reject_options(
            "--board", [name for name in settings if name in (*_SIZE_SETTINGS, "mines")]
        )
        board = board_from_argument(args.board, seed=args.seed, **settings)
    cli.play(Minesweeper, board, args, on_start=Minesweeper.offer_backup)


def board_from_argument(text: str, **options: Any) -> Board:
    """Return the board for the value of ``--board``, which is a file's path or a board ID."""
    if os.path.exists(os.path.expanduser(text)):
        return Board.read(text, **options)
    if ids.is_id(text):
        return Board.from_id(text, **options)
    raise ValueError(f"{text!r:.200} is neither a file nor a board ID")


def _run_trainer(args: argparse.Namespace, settings: dict[str, Any]) -> None:
    """Run the puzzle trainer, for ``--puzzles``."""
    from .puzzles.view import Trainer

    _reject_options("--puzzles", [*settings, *cli.given(args, "autoplay")])
    difficulty = int(one_of("difficulty", args.puzzles, ("1", "2", "3", "4")))
    cli.choose_backend(args.backend, drawing_only=bool(args.snapshot))
    with closing(Trainer(difficulty, args.seed, **cli.figure_options(args))) as trainer:
        cli.show_game(trainer, args.snapshot)


def _run_editor(args: argparse.Namespace, settings: dict[str, Any]) -> None:
    """Run the analysis board, for ``--edit``, and then report any position left unsaved."""
    from .analysis import files
    from .analysis.draft import SIZE_AND_GRID
    from .analysis.editor import Editor

    given = [*settings, *cli.given(args, "autoplay", "seed")]
    _reject_options("--edit", [name for name in given if name not in ("level", *SIZE_AND_GRID)])
    path = Path(args.edit).expanduser() if args.edit else None
    is_new_file = bool(path and not path.exists() and path.parent.is_dir() and not args.snapshot)
    if path is None or is_new_file:
        position = Board(**settings).position
    else:
        _reject_options("--edit FILE", [name for name in _SIZE_SETTINGS if name in settings])
        position = files.read(path, settings.pop("mines", None), **settings)

    cli.choose_backend(args.backend, drawing_only=bool(args.snapshot))
    options = cli.figure_options(args)
    with closing(Editor(position, path, keep=not args.snapshot, **options)) as editor:
        if is_new_file:
            editor.say(f"There is no {args.edit} yet. Save will make it.")
        cli.show_game(editor, args.snapshot)
    for backup in editor.backups:
        print(f"Your position was not saved, so it has been kept as {backup}", file=sys.stderr)


def _reject_options(mode: str, names: list[str]) -> None:
    """Raise ValueError if `names` lists any options, since they cannot be used with `mode`."""
    if names:
        option = "--" + names[0].replace("_", "-")
        raise ValueError(f"{option} does not go with {mode}")


if __name__ == "__main__":
    main()
