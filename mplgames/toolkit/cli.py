"""The command line that every game shares."""

import argparse
import sys
from collections.abc import Callable, Sequence
from contextlib import closing
from typing import TYPE_CHECKING, Any, NoReturn

from ..core.history import Event, History
from ..core.rules import Rules
from ..core.rules import new_board as new_board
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
        """Parse `argv` or ``sys.argv``, and call `command`. Bad input exits with one line."""
        try:
            command(self.parse_args(argv))
        except ValueError as error:
            self.error(str(error))
        except BrokenPipeError:
            sys.exit(1)
        except OSError as error:
            self.error(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        except KeyboardInterrupt:
            sys.exit(130)  # the shell's status for SIGINT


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
    """Add the command-line options for a game's appearance, sound and backend."""
    add_settings(parser.add_argument_group("appearance and sound"), FIGURE_OPTIONS)
    add_backend_options(parser)


def add_backend_options(parser: argparse.ArgumentParser) -> None:
    """Add ``--backend``, ``--browser`` and ``--snapshot``, for `choose_backend` and `present`."""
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
    """Return the values of the named command-line options, omitting those that are None."""
    values = {name: getattr(args, name) for name in names}
    return {name: value for name, value in values.items() if value is not None}


def figure_options(args: argparse.Namespace) -> dict[str, Any]:
    """Return the figure's options that the command line gave, as keywords for a `Game`."""
    return given_settings(args, FIGURE_OPTIONS)


def play(
    view: "type[Game[Any]]",
    board: Rules,
    args: argparse.Namespace,
    *,
    on_start: Callable[[Any], object] | None = None,
    **options: Any,
) -> None:
    """Play a board from the command line, or resume an unfinished game with its settings.

    Build the board with `new_board`, so that its seed also decides any use of `random`.
    If the parser has the options of `add_settings` and none was given, go back to the settings that
    were last played. A seed, a given board and a snapshot depend on nothing that is remembered.
    `on_start` is called with the game before a person plays it: not for a snapshot or autoplay.
    """
    from ..core.storage.journal import Journal, resume

    agent = None
    if args.autoplay:
        agents = view.agents()
        agent = agents[one_of("agent", args.autoplay, agents)]
    choose_backend(args.backend, drawing_only=bool(args.snapshot))
    uses_last_played = not (board.known or args.snapshot)
    if uses_last_played:
        board, remembered = _restore_last_played(board, args)
        options = remembered | options
    options |= figure_options(args)

    person_plays = not (args.snapshot or agent)
    warnings: list[str] = []
    resumed = None
    if person_plays and not (args.new or board.known):
        player = options.get("player") if options.get("opponent") else None
        # Resume it paused, or the clock would run while the figure is being created.
        resumed = resume(board, warnings.append, player=player, paused=True)
    session = resumed or Session(History.of(board))
    with closing(view(board=session, **options)) as game:
        for warning in warnings:
            game.warn(warning)
        if resumed:
            game.say(_resume_message(game, has_warnings=bool(warnings)))
        if person_plays:
            journal = Journal(session, game.warn)
            clock_timer = game.fig.canvas.new_timer(1000, [(journal.write_clock, (), {})])
            if game.timed:
                clock_timer.start()
        if person_plays and uses_last_played:
            _save_settings_on_change(game, session)
        if person_plays and on_start:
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


def _restore_last_played(board: Rules, args: argparse.Namespace) -> tuple[Rules, dict[str, Any]]:
    """Return a board with the settings that were last played, and the last figure options.

    If the command line gave any setting, the board is returned unchanged.
    """
    from .draw.theme import THEMES

    settings, stored = recall(type(board))
    table = board.setting_table
    # A setting that the parser lacks counts as given, since a script may set it in its own way.
    none_given = all(getattr(args, setting.name, "") is None for setting in table)
    if settings and table and none_given:
        board = new_board(type(board), **settings)
    options: dict[str, Any] = {switch.name: stored.get(switch.name) is True for switch in SWITCHES}
    if stored.get("theme") in THEMES:
        options["theme"] = stored["theme"]
    return board, options


def _save_settings_on_change(game: "Game[Any]", session: Session[Any]) -> None:
    """Store the settings and options now and after each change, so that they survive a kill."""
    from .draw.theme import THEMES

    is_saved = False

    def save_settings(game: "Game[Any]") -> None:
        """Store the board's settings, the theme's name and the boolean options."""
        nonlocal is_saved
        name = next((name for name, theme in THEMES.items() if theme is game.theme), "light")
        switches = {switch.name: getattr(game.ui, switch.name) for switch in SWITCHES}
        is_saved = remember(game.board, {"theme": name, **switches})

    def on_session_event(event: Event) -> None:
        """Save when another game begins, or try again if the last write failed."""
        if event is Event.SWITCH or not is_saved:
            save_settings(game)

    save_settings(game)
    game.on("options", save_settings)
    session.observers.append(on_session_event)


def show_game(game: "Game[Any]", snapshot: str | None) -> None:
    """Save a picture of the whole board to `snapshot`, or else show the game until it closes."""
    if snapshot:
        game.zoom(0)
    present(game.fig, snapshot)
