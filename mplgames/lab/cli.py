"""The commands ``evaluate``, ``grade`` and ``scores`` of ``python -m mplgames``."""

import argparse
import os
import sys
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..core.agents import Agent
from ..core.options import add_settings, given_settings, option_name
from ..core.rules import Rules
from ..core.settings import Setting
from ..games import GAMES, BuiltInGame
from ..toolkit import cli
from .agent_files import AgentFile
from .contestant import check_agent
from .errors import BadAgentError, describe

if TYPE_CHECKING:
    from .comparison import Comparison
    from .results import Results


def add_commands(commands: "argparse._SubParsersAction[Any]") -> None:
    """Add the lab's commands. Each sets ``run``, the function to call with the arguments."""
    scores = commands.add_parser("scores", help="print your records, or plot your progress")
    scores.add_argument("--plot", action="store_true", help="plot each game's time or score")
    cli.add_backend_options(scores)
    scores.set_defaults(run=_scores)

    evaluate = commands.add_parser("evaluate", help="measure agents over many games")
    add = evaluate.add_argument
    add(
        "agents",
        nargs="+",
        metavar="AGENT",
        help="file.py:name, module:name or a built-in agent such as best; several are compared",
    )
    add("--move-timeout", type=float, metavar="SECONDS", help="forfeit a game on a slower move")
    add("--csv", metavar="FILE", help="write a row for each agent and game")
    _add_game_options(evaluate)
    evaluate.set_defaults(run=_evaluate)

    grade = commands.add_parser("grade", help="mark a folder of students' agents")
    add = grade.add_argument
    add("folder", metavar="FOLDER", help="holds a .py file or a folder for each student")
    add("--agent", default="play", metavar="NAME", help="or file.py:NAME (default: play)")
    add("--csv", metavar="FILE", help="write a row for each submission")
    add("--feedback", metavar="FOLDER", help="write a page for each submission")
    _add_game_options(grade)
    add = grade.add_argument_group("limits").add_argument
    add("--move-timeout", type=float, metavar="SECONDS", help="for one move (default: 5)")
    add("--game-timeout", type=float, metavar="SECONDS", help="for one game (default: 120)")
    add("--import-timeout", type=float, metavar="SECONDS", help="for import (default: 30)")
    add("--memory-limit", type=float, metavar="MB", help="for all its processes (default: 1000)")
    add("--output-limit", type=float, metavar="MB", help="printed in one game (default: 10)")
    grade.set_defaults(run=_grade)


def _add_game_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--plot", metavar="FILE", help="write a picture of the results")
    add("--games", type=int, help="how many to play (default: 100)")
    add("--seed", type=int, default=0, help="decides the games (default: 0)")
    add("--jobs", "--n-jobs", type=int, default=-1, help="processes (default: one on each core)")
    add("--max-moves", type=int, default=100_000, metavar="N", help="stop a longer game")
    add(
        "--game",
        type=str.lower,
        choices=[game.name for game in GAMES],
        help=f"by default {GAMES[0].name}, unless a setting or an agent belongs to another",
    )
    taken: set[str] = set()
    for game in GAMES:
        own = [setting for setting in _table(game) if setting.name not in taken]
        add_settings(parser.add_argument_group(f"settings of {game.name}"), own)
        taken |= {setting.name for setting in own}


def _scores(args: argparse.Namespace) -> None:
    from ..core.records import summaries
    from . import scoreboard

    records = summaries()
    print(scoreboard.table(records) if records else "No records yet. Finish a game to set one.")
    if records and (args.plot or args.snapshot):
        cli.choose_backend(args.backend, drawing_only=bool(args.snapshot))
        cli.present(scoreboard.plot(records), args.snapshot)


def _evaluate(args: argparse.Namespace) -> None:
    """Play the games and print the table. Bad input is a ValueError, raised before any game."""
    from .evaluation import compare
    from .results import GameResult
    from .spreadsheet import write_csv

    game = _choose_game(args, args.agents)
    board = _board(game, args)
    agents = {text: _find_agent(text, game) for text in args.agents}
    _check_outputs(args)
    comparison = compare(agents, board, **_options(args, "move_timeout"))
    first, *others = comparison.values()
    shown = comparison if others else first
    print(shown)
    if args.csv:
        rows = [
            [name, number, *played]
            for name, results in comparison.items()
            for number, played in enumerate(results)
        ]
        write_csv(args.csv, [["agent", "game", *GameResult._fields], *rows])
    if args.plot:
        _write_plot(shown, args.plot)


def _grade(args: argparse.Namespace) -> None:
    from .grading.run import grade

    board = _board(_choose_game(args, []), args)
    _check_outputs(args)
    if args.feedback:
        Path(args.feedback).mkdir(parents=True, exist_ok=True)
    limits = "move_timeout", "game_timeout", "import_timeout", "memory_limit", "output_limit"
    marks = grade(args.folder, board, agent=args.agent, **_options(args, *limits))
    if args.csv:  # before printing, which a closed pipe would cut short
        marks.to_csv(args.csv)
    print(marks)
    if args.feedback:
        marks.write_feedback(args.feedback)
    if args.plot and marks:
        _write_plot(marks, args.plot)
    if marks.interrupted:
        raise KeyboardInterrupt


def _options(args: argparse.Namespace, *limits: str) -> dict[str, Any]:
    options = cli.given(args, "games", "seed", "max_moves", *limits)
    return options | {"n_jobs": args.jobs, "progress": sys.stderr.isatty()}


def _table(game: BuiltInGame) -> tuple[Setting, ...]:
    table: tuple[Setting, ...] = game.module("board").Board.setting_table
    return table


def _foreign_settings(game: BuiltInGame, args: argparse.Namespace) -> list[str]:
    """Return a complaint about each setting that was given, but that `game` does not have."""
    own = {setting.name for setting in _table(game)}
    return [
        f"{option_name(setting)} is a setting of {other.name}, not of {game.name}"
        for other in GAMES
        for setting in _table(other)
        if setting.name not in own and getattr(args, setting.name) is not None
    ]


def _choose_game(args: argparse.Namespace, agents: list[str]) -> BuiltInGame:
    """Return the game that was named, or else the first that best fits the rest."""

    def misfit(game: BuiltInGame) -> tuple[bool, int, bool]:
        is_mentioned = any(game.name in agent for agent in agents)
        return game.name != args.game, len(_foreign_settings(game, args)), not is_mentioned

    return min(GAMES, key=misfit)


def _board(game: BuiltInGame, args: argparse.Namespace) -> Rules:
    if complaints := _foreign_settings(game, args):
        raise ValueError(complaints[0])
    board: Rules = game.module("board").Board(**given_settings(args, _table(game)))
    return board


def _find_agent(text: str, game: BuiltInGame) -> Agent | AgentFile:
    source, _, name = text.rpartition(":")
    try:
        if source.lower().endswith(".py"):
            file = AgentFile(Path(source).expanduser().absolute(), name)
            with file.opened() as found:
                check_agent(found)
            return file
        if source and str(Path.cwd()) not in sys.path:
            sys.path.insert(0, str(Path.cwd()))
        module = import_module(source) if source else game.module("agents")
    except BadAgentError:
        raise
    except (Exception, SystemExit) as error:  # whatever the student's file raises
        raise ValueError(f"cannot import {source}: {describe(error)}") from None
    agent: Agent | None = getattr(module, name, None)
    if not callable(agent):
        raise BadAgentError(f"{module.__name__} has no function {name!r}: give module:function")
    return agent


def _check_outputs(args: argparse.Namespace) -> None:
    for path in filter(None, (args.csv, args.plot)):
        if Path(path).is_dir() or not os.access(Path(path).parent, os.W_OK):
            raise ValueError(f"cannot write {path}: it must be a file in a writable folder")
    if args.plot and Path(args.plot).suffix.lower() not in (".png", ".svg", ".pdf"):
        raise ValueError(f"cannot write {args.plot}: end the name in .png, .svg or .pdf")


def _write_plot(shown: "Comparison | Results", path: str) -> None:
    import matplotlib.pyplot as plt

    plt.switch_backend("agg")
    shown.plot()
    plt.savefig(path)
    plt.close()
