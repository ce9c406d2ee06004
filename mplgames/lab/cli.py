"""The commands ``evaluate`` and ``scores`` of ``python -m mplgames``."""

import argparse
import csv
import io
import os
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

from .. import game2048, minesweeper
from ..core.rules import Rules
from ..core.storage.files import write_atomically
from ..toolkit import cli
from .comparison import Comparison
from .evaluation import compare
from .referee import Agent
from .results import Game
from .timeout import describe

PACKAGES = {"minesweeper": minesweeper, "2048": game2048}


def size(text: str) -> int | list[int]:
    """Read ``4`` or ``4x5``."""
    sides = [int(side) for side in text.lower().split("x")]
    return sides[0] if len(sides) == 1 else sides


#: Each game's `Board` keywords, with how argparse is to read them.
SETTINGS: dict[str, dict[str, dict[str, Any]]] = {
    "minesweeper": {
        "level": {"help": "beginner (the default), intermediate or expert"},
        "rows": {"type": int},
        "cols": {"type": int},
        "mines": {"type": int},
        "first_click": {"help": "opening (the default) or safe"},
        "no_guess": {"action": "store_true", "help": "only boards that logic can solve"},
        "head_start": {"type": int, "metavar": "N", "help": "begin with N safe cells open"},
        "grid": {"help": "square (the default) or hex"},
        "wrap": {"action": "store_true", "help": "join opposite edges"},
    },
    "2048": {
        "size": {"type": size, "help": "such as 4 (the default) or 4x5"},
        "target": {"type": int, "help": "the tile that wins"},
        "four_odds": {"type": float, "help": "the chance that a new tile is a 4"},
    },
}


def add_commands(commands: "argparse._SubParsersAction[Any]") -> None:
    """Add the lab's commands. Each sets ``run``, the function to call with the arguments."""
    scores = commands.add_parser("scores", help="print your records, or plot your progress")
    scores.add_argument("--plot", action="store_true", help="plot each game's time or score")
    cli.add_backend_options(scores)
    scores.set_defaults(run=_scores)

    evaluate = commands.add_parser("evaluate", help="measure agents over many games")
    add_arguments(evaluate)
    evaluate.set_defaults(run=run)


def _scores(args: argparse.Namespace) -> None:
    from ..core.records import summaries
    from . import scoreboard

    records = summaries()
    print(scoreboard.table(records) if records else "No records yet. Finish a game to set one.")
    if records and (args.plot or args.snapshot):
        cli.choose_backend(args.backend, drawing_only=bool(args.snapshot))
        cli.present(scoreboard.plot(records), args.snapshot)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments to its parser."""
    add = parser.add_argument
    add(
        "agents",
        nargs="+",
        metavar="AGENT",
        help="module:function, or a built-in agent such as best; several are compared",
    )
    add("--game", type=str.lower, choices=PACKAGES, help="minesweeper, unless the rest says 2048")
    add("--games", type=int, default=100, help="how many to play (default: 100)")
    add("--seed", type=int, default=0, help="decides the games (default: 0)")
    add("--jobs", "--n-jobs", type=int, default=-1, help="processes (default: one on each core)")
    add("--move-timeout", type=float, metavar="SECONDS", help="forfeit a game on a slower move")
    add("--max-moves", type=int, default=100_000, metavar="N", help="forfeit a longer game")
    add("--csv", metavar="FILE", help="write a row for each agent and game")
    add("--plot", metavar="FILE", help="write a picture of the results")
    for game, settings in SETTINGS.items():
        group = parser.add_argument_group(f"settings of {game}")
        for name, how in settings.items():
            group.add_argument(f"--{name.replace('_', '-')}", default=None, **how)


def run(args: argparse.Namespace) -> None:
    """Play the games and print the table. Bad input is a ValueError, raised before any game."""
    game = args.game or _guess_game(args)
    board = _board(game, args)
    agents = {text: _find_agent(text, game) for text in args.agents}
    _check_outputs(args)
    comparison = compare(
        agents,
        board,
        args.games,
        seed=args.seed,
        n_jobs=args.jobs,
        move_timeout=args.move_timeout,
        max_moves=args.max_moves,
        progress=sys.stderr.isatty(),
    )
    print(comparison)
    if args.csv:
        _write_csv(comparison, args.csv)
    if args.plot:
        _write_plot(comparison, args.plot)


def _given(game: str, args: argparse.Namespace) -> dict[str, Any]:
    return {name: value for name in SETTINGS[game] if (value := getattr(args, name)) is not None}


def _guess_game(args: argparse.Namespace) -> str:
    if _given("minesweeper", args):
        return "minesweeper"
    is_2048 = _given("2048", args) or any("2048" in text for text in args.agents)
    return "2048" if is_2048 else "minesweeper"


def _board(game: str, args: argparse.Namespace) -> Rules:
    for other in SETTINGS.keys() - {game}:
        for name in _given(other, args):
            raise ValueError(f"--{name.replace('_', '-')} is a setting of {other}, not of {game}")
    board: Rules = PACKAGES[game].Board(**_given(game, args))
    return board


def _find_agent(text: str, game: str) -> Agent:
    source, _, name = text.rpartition(":")
    folder = Path.cwd()
    if source.endswith(".py"):
        folder, source = Path(source).absolute().parent, Path(source).stem
    if source and str(folder) not in sys.path:
        sys.path.insert(0, str(folder))
    try:
        module = import_module(source) if source else PACKAGES[game].agents
    except Exception as error:  # whatever the student's file raises
        raise ValueError(f"cannot import {source}: {describe(error)}") from None
    agent: Agent | None = getattr(module, name, None)
    if not callable(agent):
        raise ValueError(f"{module.__name__} has no function {name!r}: give module:function")
    return agent


def _check_outputs(args: argparse.Namespace) -> None:
    for path in filter(None, (args.csv, args.plot)):
        if Path(path).is_dir() or not os.access(Path(path).parent, os.W_OK):
            raise ValueError(f"cannot write {path}: it must be a file in a writable folder")
    if args.plot and Path(args.plot).suffix.lower() not in (".png", ".svg", ".pdf"):
        raise ValueError(f"cannot write {args.plot}: end the name in .png, .svg or .pdf")


def _write_csv(comparison: Comparison, path: str) -> None:
    writer = csv.writer(text := io.StringIO())
    writer.writerow(["agent", "game", *Game._fields])
    for name, results in comparison.items():
        writer.writerows([name, number, *game] for number, game in enumerate(results))
    write_atomically(path, text.getvalue().encode())


def _write_plot(comparison: Comparison, path: str) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6.4, 3.6), layout="constrained")
    first, *others = comparison.values()
    (comparison if others else first).plot(figure.add_subplot())
    figure.savefig(path)
