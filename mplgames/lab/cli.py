"""The commands ``evaluate``, ``grade`` and ``scores`` of ``python -m mplgames``."""

import argparse
import os
import sys
from contextlib import ExitStack
from pathlib import Path
from types import ModuleType
from typing import Any

from ..core import agents as general_agents
from ..core.records import summaries
from ..core.settings import Setting, add_settings, given_settings, option_name
from ..games import GAMES, BuiltInGame
from ..toolkit import cli
from .evaluation import evaluate
from .grading.run import grade
from .results import scoreboard
from .results.comparison import Comparison
from .results.output import write_csv
from .results.results import Results
from .running.contestant import check_agent
from .running.named import NamedObject
from .running.runner import GameResult

#: The options that go to `evaluate` or `grade` as they are, if they are given.
_KEYWORDS = ("games", "seed", "max_moves", "openings", "move_timeout")
_LIMITS = ("game_timeout", "import_timeout", "memory_limit", "output_limit")
#: The settings of each built-in game.
_TABLES = {game: game.module("board").Board.setting_table for game in GAMES}


def add_commands(commands: "argparse._SubParsersAction[Any]") -> None:
    """Add the lab's commands. Each sets ``run``, the function to call with the arguments."""
    scores = commands.add_parser("scores", help="print your records, or plot your progress")
    scores.add_argument("--plot", action="store_true", help="plot each game's time or score")
    cli.add_backend_options(scores)
    scores.set_defaults(run=_scores)

    about = "measure agents over many games"
    add = _add_command(commands, "evaluate", about, _evaluate).add_argument
    kinds = "file.py:name, module:name or a built-in agent such as best"
    add("agents", nargs="+", metavar="AGENT", help=f"{kinds}; several are compared")
    add("--move-timeout", type=float, metavar="SECONDS", help="forfeit a game on a slower move")
    add("--csv", metavar="FILE", help="write a row for each agent and game")

    parser = _add_command(commands, "grade", "mark a class's agents, or check your own", _grade)
    add = parser.add_argument
    add("folder", metavar="PATH", help="a class's zip or folder, or one script or notebook")
    add("--agent", default="play", metavar="NAME", help="or file.py:NAME (default: play)")
    add("--adapter", metavar="FILE.py:NAME", help="turns what students wrote into an agent")
    add("--mark", metavar="FILE.py:NAME", help="turns a submission's results into its mark")
    add("--shared", action="append", default=[], metavar="PATH", help="for all to import or open")
    add("--csv", metavar="FILE", help="write a row for each student")
    add("--feedback", metavar="FOLDER", help="write a page for each student")
    add = parser.add_argument_group("limits").add_argument
    add("--move-timeout", type=float, metavar="SECONDS", help="for one move (default: 5)")
    add("--game-timeout", type=float, metavar="SECONDS", help="for one game (default: 120)")
    add("--import-timeout", type=float, metavar="SECONDS", help="for import (default: 30)")
    add("--memory-limit", type=float, metavar="MB", help="for all its processes (default: 1000)")
    add("--output-limit", type=float, metavar="MB", help="printed in one game (default: 10)")


def _add_command(commands: Any, name: str, about: str, run: Any) -> Any:
    """Return the parser of a command that plays games, with the options that say which."""
    parser = commands.add_parser(name, help=about)
    parser.set_defaults(run=run)
    add = parser.add_argument
    add("--plot", metavar="FILE", help="write a picture of the results")
    add("--games", type=int, help="how many to play (default: 100)")
    add("--seed", type=int, help="decides the games (default: 0)")
    add("--jobs", "--n-jobs", type=int, default=-1, help="processes (default: one on each core)")
    add("--max-moves", type=int, metavar="N", help="stop a longer game")
    names = ", ".join(game.name for game in GAMES)
    add("--game", help=f"{names}, or FILE.py:NAME of your own rules (default: the first that fits)")
    add("--opponent", metavar="AGENT", help="the other player, in a game for two")
    add("--openings", type=int, metavar="N", help="random first moves of such a game (default: 2)")
    taken: set[str] = set()
    for game, table in _TABLES.items():
        own = [setting for setting in table if setting.name not in taken]
        add_settings(parser.add_argument_group(f"settings of {game.name}"), own)
        taken |= {setting.name for setting in own}
    return parser


def _scores(args: argparse.Namespace) -> None:
    records = summaries()
    print(scoreboard.table(records) if records else "No records yet. Finish a game to set one.")
    if records and (args.plot or args.snapshot):
        cli.choose_backend(args.backend, drawing_only=bool(args.snapshot))
        cli.present(scoreboard.plot(records), args.snapshot)


def _evaluate(args: argparse.Namespace) -> None:
    """Play the games and print the table. Bad input is a ValueError, raised before any game."""
    played = {}
    with ExitStack() as stack:
        options, agents = _options(args, stack, args.agents)
        for agent in agents.values():
            check_agent(agent.value)
        for text, agent in agents.items():
            with agent.in_use(in_its_folder=True):
                played[text] = last = evaluate(agent.value, name=text, **options)
            if last.interrupted:
                break
    if args.csv:  # before printing, which a closed pipe would cut short
        rows = [[name, n, *game] for name in played for n, game in enumerate(played[name])]
        headings = ["agent", "game", *GameResult._fields]
        write_csv(_csv_path(args.csv, last.interrupted), [headings, *rows])
    _show(Comparison(played) if len(played) > 1 else last, args.plot, last.interrupted)


def _grade(args: argparse.Namespace) -> None:
    with ExitStack() as stack:
        options = _options(args, stack, [])[0] | cli.given(args, *_LIMITS)
        if args.feedback:
            Path(args.feedback).mkdir(parents=True, exist_ok=True)
        marks = grade(args.folder, agent=args.agent, shared=args.shared, **options)
        if args.csv:
            marks.to_csv(_csv_path(args.csv, marks.interrupted))
        if args.feedback:
            marks.write_feedback(args.feedback)
    _show(marks, args.plot, marks.interrupted)


def _named(text: str, built_in: ModuleType) -> NamedObject:
    named = NamedObject(text, built_in)
    for line in named.review:
        print(f"Review: {line}", file=sys.stderr)
    return named


def _options(
    args: argparse.Namespace, stack: ExitStack, agents: list[str]
) -> tuple[dict[str, Any], dict[str, NamedObject]]:
    """Return the arguments that both commands share, and the agents. `stack` keeps them usable."""
    _check_outputs(args)
    if args.game and ":" in args.game:
        own = _named(args.game, general_agents)
        stack.enter_context(own.in_use())  # at once, as the other files may import it
        rules, built_in = getattr(own.value, "rules", own.value), general_agents  # or its Game
    else:
        game = _choose_game(args, agents)
        rules, built_in = game.module("board").Board, game.module("agents")
    options = cli.given(args, *_KEYWORDS)
    options |= {"board": _board(rules, args), "n_jobs": args.jobs, "progress": sys.stderr.isatty()}
    players = {text: _named(text, built_in) for text in agents}
    texts = {option: getattr(args, option, None) for option in ("opponent", "adapter", "mark")}
    for option, named in [(key, _named(text, built_in)) for key, text in texts.items() if text]:
        stack.enter_context(named.in_use())
        options[option] = named.value
    return options, players


def _foreign_settings(table: tuple[Setting, ...], args: argparse.Namespace) -> list[str]:
    """Return a complaint about each setting that was given, but is not in a game's `table`."""
    own = {setting.name for setting in table}
    return [
        f"{option_name(setting)} is a setting of {other.name}, not of this game"
        for other, settings in _TABLES.items()
        for setting in settings
        if setting.name not in own and getattr(args, setting.name) is not None
    ]


def _choose_game(args: argparse.Namespace, agents: list[str]) -> BuiltInGame:
    """Return the game that was named, or else the first that best fits the rest."""

    def misfit(game: BuiltInGame) -> tuple[int, bool]:
        return len(_foreign_settings(_TABLES[game], args)), all(game.name not in a for a in agents)

    if games := [game for game in GAMES if not args.game or game.name == args.game.lower()]:
        return min(games, key=misfit)
    names = ", ".join(game.name for game in GAMES)
    raise ValueError(f"unknown game {args.game!r}: give {names}, or FILE.py:NAME of your own rules")


def _board(rules: Any, args: argparse.Namespace) -> Any:
    """Return a board, given one, or a class or a function that makes one."""
    table = getattr(rules, "setting_table", ()) if callable(rules) else ()
    if complaints := _foreign_settings(table, args):
        raise ValueError(complaints[0])
    settings = given_settings(args, [each for each in table if hasattr(args, each.name)])
    try:
        return rules(**settings) if callable(rules) else rules
    except TypeError as error:
        raise ValueError(f"{args.game} makes no board: {error}") from None


def _check_outputs(args: argparse.Namespace) -> None:
    for path in filter(None, (args.csv, args.plot)):
        if Path(path).is_dir() or not os.access(Path(path).parent, os.W_OK):
            raise ValueError(f"cannot write {path}: it must be a file in a writable folder")
    if args.plot and Path(args.plot).suffix.lower() not in (".png", ".svg", ".pdf"):
        raise ValueError(f"cannot write {args.plot}: end the name in .png, .svg or .pdf")


def _csv_path(name: str, interrupted: bool) -> Path:
    """Return where to write the rows. Those of part of a run must not replace a whole one."""
    path = Path(name)
    if interrupted and path.exists():
        path = path.with_stem(f"{path.stem}-unfinished")
        print(f"The rows so far are in {path}", file=sys.stderr)
    return path


def _show(shown: Comparison | Results, plot: str | None, interrupted: bool) -> None:
    print(shown)
    if plot and len(shown):
        import matplotlib.pyplot as plt

        plt.switch_backend("agg")
        shown.plot()
        plt.savefig(plot)
        plt.close()
    if interrupted:
        raise KeyboardInterrupt
