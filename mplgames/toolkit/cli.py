"""The command line that every game shares."""

import argparse
import sys
from collections.abc import Callable, Sequence
from contextlib import closing
from typing import TYPE_CHECKING, Any, NoReturn

from ..core.history import Event, History
from ..core.rules import Rules, with_seeded_start
from ..core.session import Session
from ..core.settings import add_settings as add_settings
from ..core.settings import given_settings as given_settings
from ..core.storage.last_played import recall, remember
from ..core.validation import one_of
from .control.options import FIGURE_OPTIONS, SWITCHES
from .display.command_line import PAGE
from .display.command_line import choose_backend as choose_backend
from .display.command_line import present as present

if TYPE_CHECKING:
    from .game import Game


class Parser(argparse.ArgumentParser):
    """An argument parser whose errors are one line, with exit status 2."""

    def error(self, message: str) -> NoReturn:
        """Print the message and exit."""
        self.exit(2, f"{self.prog}: error: {' '.join(message.split())}\n")

    def run(
        self, command: Callable[[argparse.Namespace], None], argv: Sequence[str] | None = None
    ) -> None:
        """Parse `argv`, or else ``sys.argv``, and run a command. Bad input gets one line."""
        try:
            command(self.parse_args(argv))
        except ValueError as error:
            self.error(str(error))
        except BrokenPipeError:
            sys.exit(1)
        except OSError as error:
            self.error(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        except KeyboardInterrupt:
            sys.exit(130)


def game_parser(prog: str | None = None, description: str | None = None) -> Parser:
    """Return a parser with the options of every game. Add the game's own, then call `play`."""
    parser = Parser(prog=prog, description=description)
    add = parser.add_argument_group("every game").add_argument
    add("--seed", type=int, help="play the game that this number stands for")
    add("--new", action="store_true", help="start afresh, instead of resuming an unfinished game")
    add(
        "--autoplay",
        nargs="?",
        const="best",
        metavar="AGENT",
        help="watch an agent (default: best)",
    )
    add_figure_options(parser)
    return parser


def add_figure_options(parser: argparse.ArgumentParser) -> None:
    """Add the options on how a game looks and where it shows."""
    add_settings(parser.add_argument_group("appearance and sound"), FIGURE_OPTIONS)
    add_backend_options(parser)


def add_backend_options(parser: argparse.ArgumentParser) -> None:
    """Add the options for `choose_backend` and `present`."""
    add = parser.add_argument_group("display").add_argument
    add("--backend", help="a matplotlib backend, such as TkAgg, QtAgg or WebAgg")
    add(
        "--browser",
        action="store_const",
        dest="backend",
        const=PAGE,
        help="play in a browser, on a page served to this computer alone",
    )
    add("--snapshot", metavar="FILE", help="write a picture (PNG, SVG or PDF) and exit")


def given(args: argparse.Namespace, *names: str) -> dict[str, Any]:
    """Return those of the named options that were given."""
    return {name: value for name in names if (value := getattr(args, name)) is not None}


def figure_options(args: argparse.Namespace) -> dict[str, Any]:
    """Return the options of the figure that were given, as keywords for a `Game`."""
    return given_settings(args, FIGURE_OPTIONS)


def play(
    view: "type[Game[Any]]",
    board: Rules,
    args: argparse.Namespace,
    *,
    on_start: Callable[[Any], object] | None = None,
    **options: Any,
) -> None:
    """Play a board from the command line, or pick up an unfinished game like it.

    If the parser has the options of `add_settings` and none was given, go back to the settings that
    were last played. A seed, a given board and a snapshot depend on nothing that is remembered.
    `on_start` is called with the game before a person plays it: not for a snapshot or autoplay.
    """
    from ..core.storage.journal import Journal, resume

    agent = args.autoplay and view.agents()[one_of("agent", args.autoplay, view.agents())]
    choose_backend(args.backend, drawing_only=bool(args.snapshot))
    if remembers := not (board.known or args.snapshot):
        board, remembered = _as_last_played(board, args)
        options = remembered | options
    board = with_seeded_start(board)
    options |= figure_options(args)
    kept = not (args.snapshot or agent)
    warnings: list[str] = []
    resumed = None
    if kept and not (args.new or board.known):
        # Paused, or the clock would run while the figure is made.
        player = options.get("player") if options.get("opponent") else None
        resumed = resume(board, warnings.append, player=player, paused=True)
    session = resumed or Session(History.of(board))
    with closing(view(board=session, **options)) as game:
        for warning in warnings:
            game.warn(warning)
        if resumed:
            game.say(_resume_message(game, has_warnings=bool(warnings)))
        if kept:
            journal = Journal(session, game.warn)
            each_second = game.fig.canvas.new_timer(1000, [(journal.write_clock, (), {})])
            if game.timed:
                each_second.start()
        if kept and remembers:
            _keep_remembering(game, session)
        if kept and on_start:
            on_start(game)
        if agent:
            autoplay = game.autoplay(agent)
            if args.snapshot:
                autoplay.finish()
        show_game(game, args.snapshot)


def _resume_message(game: "Game[Any]", has_warnings: bool) -> str:
    """Return the message that greets the player in a resumed game."""
    message = "Here is your unfinished game. New game (N) starts another."
    help_used = game.history.help_used
    if help_used and game.keeps_records:
        message += f"\nIt sets no record, because it used {help_used}."
    if has_warnings:
        message += "\nAnother game could not be resumed: see the terminal."
    return message


def _as_last_played(board: Rules, args: argparse.Namespace) -> tuple[Rules, dict[str, Any]]:
    """Return a board with the last settings, unless any were given, and the last appearance."""
    from .draw.theme import THEMES

    settings, stored = recall(type(board))
    table = board.setting_table
    # A script with options of its own may have taken its settings from those.
    if settings and table and all(getattr(args, each.name, "") is None for each in table):
        board = type(board)(**settings)
    options = {each.name: stored.get(each.name) is True for each in SWITCHES}
    return board, options | ({"theme": stored["theme"]} if stored.get("theme") in THEMES else {})


def _keep_remembering(game: "Game[Any]", session: Session[Any]) -> None:
    """Write the settings and the options now and at each change, since a kill gives no notice."""
    from .draw.theme import THEMES

    is_saved = False

    def save_settings(game: "Game[Any]") -> None:
        """Store the board's settings, the theme's name and the boolean options."""
        nonlocal is_saved
        name = next((name for name, theme in THEMES.items() if theme is game.theme), "light")
        switches = {each.name: getattr(game.ui, each.name) for each in SWITCHES}
        is_saved = remember(game.board, {"theme": name, **switches})

    def on_session_event(event: Event) -> None:
        """Save when another game begins, or try again if the last write failed."""
        if event is Event.SWITCH or not is_saved:
            save_settings(game)

    save_settings(game)
    game.on("options", save_settings)
    session.observers.append(on_session_event)


def show_game(game: "Game[Any]", snapshot: str | None) -> None:
    """Write a picture of the whole board, or else show the game until it is closed."""
    if snapshot:
        game.zoom(0)
    present(game.fig, snapshot)
