"""The commands ``evaluate``, ``grade``, ``tournament`` and ``scores`` of ``python -m mplgames``."""

import argparse
import os
import sys
import warnings
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from types import ModuleType
from typing import Any

from ..core import agents as general_agents
from ..core.records import summaries
from ..core.settings import Setting, add_settings, given_settings, option_name
from ..games import GAMES, BuiltInGame
from ..toolkit import cli
from . import exercises
from .evaluation import evaluate
from .grading.gradebook import Gradebook
from .grading.layouts import LAYOUTS
from .grading.league import League
from .grading.marks import Marks
from .grading.run import grade
from .grading.tournament import tournament
from .results import scoreboard
from .results.comparison import Comparison
from .results.output import write_csv
from .results.results import Results
from .running.contestant import check_agent
from .running.game_records import GameResult
from .running.named_object import NamedObject

#: The options that go to `evaluate`, `grade` or `tournament` as they are, if they are given.
_KEYWORDS = ("games", "seed", "max_moves", "openings", "move_timeout")
_LIMITS = ("game_timeout", "import_timeout", "memory_limit", "output_limit")
#: The settings of each built-in game.
_SETTING_TABLES = {game: game.module("board").Board.setting_table for game in GAMES}


def add_commands(commands: "argparse._SubParsersAction[Any]") -> None:
    """Add the lab's commands. Each sets ``run``, the function to call with the arguments."""
    scores = commands.add_parser("scores", help="print your records, or plot your progress")
    scores.add_argument("--plot", action="store_true", help="plot each game's time or score")
    cli.add_backend_options(scores)
    scores.set_defaults(run=_run_scores)

    parser = _add_command(commands, "evaluate", "measure agents over many games", _run_evaluate)
    add = parser.add_argument
    kinds = "file.py:name, module:name or a built-in agent such as best"
    add("agents", nargs="+", metavar="AGENT", help=f"{kinds}; several are compared")
    add("--move-timeout", type=float, metavar="SECONDS", help="forfeit a game on a slower move")
    add("--csv", metavar="FILE", help="write a row for each agent and game")
    _add_choice_of_game(parser)

    help_text = "mark a class's agents or exercises, or check your own"
    parser = _add_command(commands, "grade", help_text, _run_grade)
    add = parser.add_argument_group("exercises").add_argument
    help_text = "mark a function with a check of ours or FILE.py:NAME; may be repeated"
    add("--check", action="append", default=[], metavar="FUNCTION=CHECK", help=help_text)
    add("--checks", metavar="FILE.py:NAME", help="a dict of checks, by the name of the function")
    _add_class_options(parser)
    _add_choice_of_game(parser)

    help_text = "play a class's agents against each other"
    parser = _add_command(commands, "tournament", help_text, _run_tournament)
    add = parser.add_argument
    add("--game", required=True, metavar="FILE.py:NAME", help="the rules of a game for two")
    add("--games", type=int, help="how many each pair plays, an even number (default: 10)")
    _add_class_options(parser)


def _add_command(commands: Any, name: str, help_text: str, run: Any) -> Any:
    """Add a command with the options that every game-playing command has. Return its parser."""
    parser = commands.add_parser(name, help=help_text)
    parser.set_defaults(run=run)
    add = parser.add_argument
    add("--plot", metavar="FILE", help="write a picture of the results")
    add("--seed", type=int, help="decides the games (default: 0)")
    add("--jobs", "--n-jobs", type=int, default=-1, help="processes (default: one on each core)")
    add("--max-moves", type=int, metavar="N", help="stop a longer game")
    help_text = "random first moves of a game for two (default: 2)"
    add("--openings", type=int, metavar="N", help=help_text)
    return parser


def _add_choice_of_game(parser: argparse.ArgumentParser) -> None:
    """Add the options that choose the game, its settings and any opponent."""
    add = parser.add_argument
    names = ", ".join(game.name for game in GAMES)
    add("--game", help=f"{names}, or FILE.py:NAME of your own rules (default: the first that fits)")
    add("--games", type=int, help="how many to play (default: 100)")
    add("--opponent", metavar="AGENT", help="the other player, in a game for two")
    taken: set[str] = set()
    for game, table in _SETTING_TABLES.items():
        own = [setting for setting in table if setting.name not in taken]
        add_settings(parser.add_argument_group(f"settings of {game.name}"), own)
        taken |= {setting.name for setting in own}


def _add_class_options(parser: argparse.ArgumentParser) -> None:
    """Add the options of a command that marks a class's download."""
    add = parser.add_argument
    add("folder", metavar="PATH", help="a class's zip or folder, or one script or notebook")
    add("--layout", help=f"how PATH is arranged, if that is in doubt: {', '.join(LAYOUTS)}")
    add("--agent", metavar="NAME", help="or file.py:NAME (default: play)")
    add("--adapter", metavar="FILE.py:NAME", help="turns what students wrote into an agent")
    add("--mark", metavar="FILE.py:NAME", help="turns a submission's results into its mark")
    add("--shared", action="append", default=[], metavar="PATH", help="for all to import or open")
    add = parser.add_argument_group("marks and feedback").add_argument
    add("--csv", metavar="FILE", help="write a row for each student")
    help_text = "write a page for each student, into a folder or into a .zip for Moodle"
    add("--feedback", metavar="PATH", help=help_text)
    help_text = "copy Canvas's gradebook or Moodle's grading worksheet, with the marks filled in"
    add("--gradebook", nargs=2, metavar=("EXPORT", "UPLOAD"), help=help_text)
    add("--column", metavar="HEADING", help="the gradebook's column to fill")
    add = parser.add_argument_group("limits").add_argument
    add("--move-timeout", type=float, metavar="SECONDS", help="for one move (default: 5)")
    add("--game-timeout", type=float, metavar="SECONDS", help="for one game (default: 120)")
    add("--import-timeout", type=float, metavar="SECONDS", help="for loading (default: 300)")
    add("--memory-limit", type=float, metavar="MB", help="for all its processes (default: 1000)")
    add("--output-limit", type=float, metavar="MB", help="printed in one game (default: 10)")


def _run_scores(args: argparse.Namespace) -> None:
    """Print the player's records, and plot them if that was requested."""
    records = summaries()
    print(scoreboard.table(records) if records else "No records yet. Finish a game to set one.")
    if records and (args.plot or args.snapshot):
        cli.choose_backend(args.backend, drawing_only=bool(args.snapshot))
        cli.present(scoreboard.plot(records), args.snapshot)


def _run_evaluate(args: argparse.Namespace) -> None:
    """Play the games and print the table. Bad input is a ValueError, raised before any game."""
    _check_outputs(args)
    played = {}
    with ExitStack() as stack:
        options, agents = _options_and_agents(args, stack, args.agents)
        for agent in agents.values():
            check_agent(agent.value)
        for text, agent in agents.items():
            with agent.in_use(in_its_folder=True):
                last = evaluate(agent.value, name=text, **options)
            played[text] = last
            if last.interrupted:
                break
    if args.csv:  # before printing, which a closed pipe would cut short
        fields = list(GameResult._fields)
        if last.board.to_move is not None:  # the score is then the board's, and not the agent's
            fields.remove("score")
        rows = [
            [name, number, *(getattr(game, field) for field in fields)]
            for name, results in played.items()
            for number, game in enumerate(results)
        ]
        headings = ["agent", "game", *fields]
        write_csv(_output_path(args.csv, last.interrupted), [headings, *rows])
    shown = Comparison(played) if len(played) > 1 else last
    print(shown)
    _save_plot_and_finish(shown, args.plot, last.interrupted)


def _run_grade(args: argparse.Namespace) -> None:
    """Grade a download, write the requested files, and print the table."""
    _check_class_outputs(args)
    with ExitStack() as stack:
        # Checks need no board, so there is one only if an option about games was given.
        settings = [setting.name for table in _SETTING_TABLES.values() for setting in table]
        is_game_given = cli.given(args, "game", "games", "opponent", "agent", "adapter", *settings)
        if is_game_given or not (args.check or args.checks):
            options = _options_and_agents(args, stack, [])[0]
        else:
            options = _options_without_board(args, stack, general_agents)
        marks = grade(
            args.folder, checks=_load_checks(args, stack), **options, **_class_options(args)
        )
        _write_and_print(marks, args)


def _run_tournament(args: argparse.Namespace) -> None:
    """Play a download's tournament, write the requested files, and print the standings."""
    _check_class_outputs(args)
    with ExitStack() as stack:
        options = _options_and_agents(args, stack, [])[0]
        _write_and_print(tournament(args.folder, **options, **_class_options(args)), args)


def _class_options(args: argparse.Namespace) -> dict[str, Any]:
    """Return the given options that only `grade` and `tournament` take, as keywords."""
    return cli.given(args, "agent", "layout", "shared", *_LIMITS)


def _load_checks(args: argparse.Namespace, stack: ExitStack) -> dict[str, Any] | None:
    """Return the checks that the options name, by the name of the student's function."""
    checks: dict[str, Any] = {}
    if args.checks:
        given = _load(args.checks, exercises, stack)
        if not isinstance(given, Mapping):
            raise ValueError(f"{args.checks} must be a dict of checks, by the name of a function")
        checks |= given
    for text in args.check:
        function, _, check = text.partition("=")
        if not check:
            raise ValueError(f"--check takes FUNCTION=CHECK, such as merge=check_merge, not {text}")
        if function in checks:
            raise ValueError(f"{function} has two checks: combine them into one")
        checks[function] = _load(check, exercises, stack)
    return checks if args.checks or args.check else None


def _write_and_print(marks: Marks | League, args: argparse.Namespace) -> None:
    """Write the files that were asked for, and print the table even if one of them fails."""
    filled = None
    try:
        if args.csv:
            marks.to_csv(_output_path(args.csv, marks.interrupted))
        if args.feedback:
            is_zip = args.feedback.lower().endswith(".zip")
            marks.write_feedback(_output_path(args.feedback, marks.interrupted and is_zip))
        if args.gradebook and not marks.interrupted:
            export, upload = args.gradebook
            with warnings.catch_warnings(action="ignore"):  # the summary says the same
                filled = marks.fill_gradebook(export, upload, args.column)
    finally:
        print(marks)
    if filled:
        print(f"\n{filled}")
    _save_plot_and_finish(marks, args.plot, marks.interrupted)


def _load_and_warn(text: str, built_in: ModuleType) -> NamedObject:
    """Load the object that an option names, and print any error that did not stop the loading."""
    named = NamedObject(text, built_in)
    for line in named.review:
        print(f"Review {text}: {line}", file=sys.stderr)
    return named


def _load(text: str, built_in: ModuleType, stack: ExitStack) -> Any:
    """Return what an option names. `stack` keeps its neighbouring files importable."""
    named = _load_and_warn(text, built_in)
    stack.enter_context(named.in_use())
    return named.value


def _options_and_agents(
    args: argparse.Namespace, stack: ExitStack, agents: list[str]
) -> tuple[dict[str, Any], dict[str, NamedObject]]:
    """Return the keywords that the commands share, with the board, and the loaded agents.

    `stack` keeps the files that were loaded importable.
    """
    if args.game and ":" in args.game:
        own = _load(args.game, general_agents, stack)  # first, as the other files may import it
        rules = getattr(own, "rules", own)  # it may be a Game
        built_in = general_agents
    else:
        game = _choose_game(args, agents)
        rules = game.module("board").Board
        built_in = game.module("agents")
    board = _make_board(rules, args)
    players = {text: _load_and_warn(text, built_in) for text in agents}
    return {"board": board, **_options_without_board(args, stack, built_in)}, players


def _options_without_board(
    args: argparse.Namespace, stack: ExitStack, built_in: ModuleType
) -> dict[str, Any]:
    """Return the keywords that the commands share, apart from the board."""
    options = cli.given(args, *_KEYWORDS) | {"n_jobs": args.jobs, "progress": sys.stderr.isatty()}
    for option in ("opponent", "adapter", "mark"):
        text = getattr(args, option, None)
        if text:
            options[option] = _load(text, built_in, stack)
    return options


def _foreign_settings(table: tuple[Setting, ...], args: argparse.Namespace) -> list[str]:
    """Return a complaint about each setting that was given, but is not in a game's `table`."""
    own = {setting.name for setting in table}
    return [
        f"{option_name(setting)} is a setting of {other.name}, not of this game"
        for other, settings in _SETTING_TABLES.items()
        for setting in settings
        if setting.name not in own and getattr(args, setting.name, None) is not None
    ]


def _choose_game(args: argparse.Namespace, agents: list[str]) -> BuiltInGame:
    """Return the built-in game that --game names, or the one that fits the other options best."""

    def mismatch(game: BuiltInGame) -> tuple[int, bool]:
        """Return a sort key that is lowest for the game that best fits the settings and agents."""
        is_named_by_agent = any(game.name in agent for agent in agents)
        return len(_foreign_settings(_SETTING_TABLES[game], args)), not is_named_by_agent

    games = [game for game in GAMES if not args.game or game.name == args.game.lower()]
    if games:
        return min(games, key=mismatch)
    names = ", ".join(game.name for game in GAMES)
    raise ValueError(f"unknown game {args.game!r}: give {names}, or FILE.py:NAME of your own rules")


def _make_board(rules: Any, args: argparse.Namespace) -> Any:
    """Return a board with the given settings. `rules` is a board, a class or a function."""
    table = getattr(rules, "setting_table", ()) if callable(rules) else ()
    complaints = _foreign_settings(table, args)
    if complaints:
        raise ValueError(complaints[0])
    settings = given_settings(args, [setting for setting in table if hasattr(args, setting.name)])
    try:
        return rules(**settings) if callable(rules) else rules
    except TypeError as error:
        raise ValueError(f"{args.game} makes no board: {error}") from None


def _check_writable(*paths: str | None) -> None:
    """Raise ValueError unless a file can be written at each path that is not None."""
    for path in filter(None, paths):
        if Path(path).is_dir() or not os.access(Path(path).parent, os.W_OK):
            raise ValueError(f"cannot write {path}: it must be a file in a writable folder")


def _check_outputs(args: argparse.Namespace) -> None:
    """Raise ValueError if the CSV file or the plot could not be written."""
    _check_writable(args.csv, args.plot)
    if args.plot and Path(args.plot).suffix.lower() not in (".png", ".svg", ".pdf"):
        raise ValueError(f"cannot write {args.plot}: end the name in .png, .svg or .pdf")


def _check_class_outputs(args: argparse.Namespace) -> None:
    """Refuse a wrong file or column now, and not after a whole class has played."""
    _check_outputs(args)
    export, upload = args.gradebook or (None, None)
    inputs = {Path(path).resolve() for path in (args.folder, export) if path}
    for output in filter(None, (args.csv, args.feedback)):
        if Path(output).is_file() and Path(output).resolve() in inputs:
            raise ValueError(f"cannot write {output}: it would replace a file that is to be read")
    if export:
        Gradebook(export, args.column)
        _check_writable(upload)
    elif args.column:
        raise ValueError("--column goes with --gradebook EXPORT UPLOAD")
    if args.feedback and args.feedback.lower().endswith(".zip"):
        _check_writable(args.feedback)
    elif args.feedback:
        Path(args.feedback).mkdir(parents=True, exist_ok=True)


def _output_path(name: str, interrupted: bool) -> Path:
    """Return the path to write to. An interrupted run's file never replaces an existing one."""
    path = Path(name)
    if interrupted and path.exists():
        path = path.with_stem(f"{path.stem}-unfinished")
        print(f"The results so far are in {path}", file=sys.stderr)
    return path


def _save_plot_and_finish(
    shown: Comparison | Results | League, plot: str | None, interrupted: bool
) -> None:
    """Save the plot if one was requested. Then raise KeyboardInterrupt if the run was cut short."""
    if plot and len(shown):
        import matplotlib.pyplot as plt

        plt.switch_backend("agg")
        shown.plot()
        plt.savefig(plot)
        plt.close()
    if interrupted:
        raise KeyboardInterrupt
