"""``python -m mplgames``: list the games, show records, replay a save, or measure agents."""

import argparse
import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import closing

from .games import GAMES
from .toolkit import cli


def main(argv: Sequence[str] | None = None) -> None:
    """Parse the command line, and run the game or the command that it names."""
    arguments = list(sys.argv[1:] if argv is None else argv)
    for game in GAMES:
        if arguments[:1] in ([game.name], [game.package]):
            game.module("__main__").main(arguments[1:])
            return
    from .lab.cli import add_commands  # imported late, so that a game starts sooner

    games = "\n".join(f"  python -m mplgames.{game.package:<13} {game.about}" for game in GAMES)
    parser = cli.Parser(
        prog="python -m mplgames",
        description=f"games (each takes --help):\n{games}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.set_defaults(run=lambda args: parser.print_help())
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")

    replay = commands.add_parser("replay", help="step through a saved game, or export a GIF")
    replay.add_argument("file", help="a save, or an AVF, EVF, RMV or MVF replay")
    replay.add_argument("--gif", metavar="FILE", help="write an animated GIF and exit")
    replay.add_argument("--fps", type=float, help="the GIF's moves per second (default: 5)")
    replay.add_argument("--max-frames", type=int, metavar="N", help="at most 1000 (default: 300)")
    cli.add_figure_options(replay)
    replay.set_defaults(run=_replay)

    add_commands(commands)
    parser.run(lambda args: args.run(args), arguments)


def _replay(args: argparse.Namespace) -> None:
    """Run the ``replay`` command: show a saved game's replay, or write a GIF or a snapshot."""
    from .loading import load

    cli.choose_backend(args.backend, drawing_only=bool(args.snapshot or args.gif))
    with closing(load(args.file, **cli.figure_options(args))) as game:
        if args.gif:
            game.save_gif(args.gif, **cli.given(args, "fps", "max_frames"))
        if args.snapshot:
            cli.show_game(game, args.snapshot)
        elif not args.gif:
            cli.show_game(game.replay(), None)


def _make_repeatable() -> None:
    """Fix this process's sources of randomness, so that evaluations give repeatable results.

    Python reads PYTHONHASHSEED only at startup, so this restarts the command unless it is 0.
    """
    from .lab.running.seeding import replace_system_randomness

    if os.environ.get("PYTHONHASHSEED") != "0":
        os.environ["PYTHONHASHSEED"] = "0"
        command = [sys.executable, *sys.orig_argv[1:]]
        if os.name == "posix":
            os.execv(sys.executable, command)
        signal.signal(signal.SIGINT, lambda *_: None)  # leave Ctrl+C to the child process
        sys.exit(subprocess.call(command))
    replace_system_randomness()


if __name__ == "__main__":
    if sys.argv[1:2] in (["evaluate"], ["grade"], ["tournament"]):
        _make_repeatable()
    main()
