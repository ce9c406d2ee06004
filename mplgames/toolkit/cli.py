"""The command line that every game shares."""

import argparse
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import closing
from typing import TYPE_CHECKING, Any, NoReturn, cast

from ..core.rules import Rules
from ..core.validation import one_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from .game import Game


class Parser(argparse.ArgumentParser):
    """An argument parser whose errors are one line, with exit status 2."""

    def error(self, message: str) -> NoReturn:
        """Print the message and exit."""
        self.exit(2, f"{self.prog}: error: {' '.join(message.split())}\n")

    def run(
        self, command: Callable[[argparse.Namespace], None], argv: Sequence[str] | None
    ) -> None:
        """Parse the arguments and run a command, turning bad input into one line."""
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
    add("--sound", action="store_true", help="play sounds (needs the sound extra)")
    add("--music", metavar="FILE", help="loop a track")
    add_figure_options(parser)
    return parser


def add_figure_options(parser: argparse.ArgumentParser) -> None:
    """Add the options on how a game looks and where it shows."""
    add = parser.add_argument_group("appearance").add_argument
    add("--theme", default="light", help="light, dark or classic")
    add("--labels", action="store_true", help="number the rows and columns")
    add_backend_options(parser)


def add_backend_options(parser: argparse.ArgumentParser) -> None:
    """Add the options for `choose_backend` and `present`."""
    add = parser.add_argument_group("display").add_argument
    add("--backend", help="a matplotlib backend, such as TkAgg, QtAgg or WebAgg")
    add("--snapshot", metavar="FILE", help="write a picture (PNG, SVG or PDF) and exit")


def given(args: argparse.Namespace, *names: str) -> dict[str, Any]:
    """Return those of the named options that were given, so that the rules supply the defaults."""
    return {name: value for name in names if (value := getattr(args, name)) is not None}


def play(view: "type[Game[Any]]", board: Rules, args: argparse.Namespace, **options: Any) -> None:
    """Play a board from the command line, or pick up an unfinished game like it."""
    from ..core.storage.journal import Journal, resume

    agent = args.autoplay and view.agents()[one_of("agent", args.autoplay, view.agents())]
    choose_backend(args.backend, drawing_only=bool(args.snapshot))
    kept = not (args.snapshot or agent)
    afresh = args.new or board.known
    resumed = resume(board) if kept and not afresh else None
    options |= {
        "theme": args.theme,
        "labels": args.labels,
        "sound": args.sound,
        "music": args.music,
    }
    game = view(board=resumed or board, **options)
    with closing(game):
        if kept:
            Journal(game.session, game.warn)
        if resumed:
            game.session.history.paused = game.timed and game.session.history.clock.running
            game.say("Here is your unfinished game. Press N for a new one.")
        if agent:
            pilot = game.autoplay(agent)
            if args.snapshot:
                pilot.finish()
        show_game(game, args.snapshot)


def show_game(game: "Game[Any]", snapshot: str | None) -> None:
    """Write a picture of the whole board, or else show the game until it is closed."""
    if snapshot:
        game.zoom(0)
    present(game.fig, snapshot)


def choose_backend(named: str | None, drawing_only: bool) -> None:
    """Use the backend that was asked for, or else a window, or else a page on this computer."""
    named = named or os.environ.get("MPLBACKEND")
    import matplotlib.pyplot as plt
    from matplotlib.backends.registry import backend_registry

    try:
        if drawing_only or named:
            plt.switch_backend("agg" if drawing_only else str(named))
        name, framework = backend_registry.resolve_backend(plt.get_backend())
    except (ImportError, RuntimeError) as error:
        raise ValueError(f"cannot use the backend {named}: {error}") from None
    if framework is None and not drawing_only:
        if named:
            raise ValueError(f"the {name} backend has no window: use --snapshot FILE for a picture")
        plt.switch_backend("webagg")


def present(fig: "Figure", snapshot: str | None) -> None:
    """Write a figure to the `snapshot` file, or else show it until it is closed."""
    import matplotlib.pyplot as plt

    if snapshot:
        fig.savefig(snapshot, dpi=100)
    elif plt.get_backend().lower() == "webagg":
        from matplotlib.backends.backend_webagg import WebAggApplication
        from matplotlib.backends.backend_webagg_core import NavigationToolbar2WebAgg

        if not any(ax.get_navigate() for ax in fig.axes):  # nothing to pan or zoom
            toolbar = cast(Any, NavigationToolbar2WebAgg)
            toolbar.toolitems = [item for item in toolbar.toolitems if item[3] == "download"]
        server: Any = WebAggApplication
        server.initialize(address="127.0.0.1")
        print(f"Open http://127.0.0.1:{server.port}/{fig.number} in a browser", flush=True)
        server.start()
    else:
        plt.show(block=True)
