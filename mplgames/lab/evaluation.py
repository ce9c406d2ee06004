"""`evaluate` and `compare`: many seeded games, for one agent or several."""

from collections.abc import Iterable, Iterator, Mapping
from reprlib import repr as brief
from typing import Any

from ..core.agents import Agent, name_of
from ..core.progress import progress_bar
from ..core.rules import Rules
from ..core.validation import boolean, real_number
from .results.comparison import Comparison
from .results.results import Results
from .running.contestant import check_agent
from .running.schedule import Schedule
from .running.workers import Match, play_match


def evaluate(
    agent: Agent,
    board: Rules | Iterable[Rules],
    games: int | None = None,
    *,
    opponent: Agent | None = None,
    openings: int | None = None,
    seed: int = 0,
    n_jobs: int | None = None,
    move_timeout: float | None = None,
    max_moves: int = 100_000,
    progress: bool = True,
    name: str | None = None,
) -> Results:
    """Have an agent play many games, and return how it did.

    An agent that raises, answers with an illegal move or one that changes nothing, or runs out of
    time, forfeits that game. Ctrl+C returns the games that have finished.

    Parameters
    ----------
    agent : callable
        Given what a player sees, it returns a move. If it has an ``rng`` keyword, it is also given
        a `numpy.random.Generator` seeded for that game, and with a ``legal_moves`` keyword, the
        board's. A class gives a new instance for each game, and
        an instance begins each game as it is now.
    board : Rules or list of Rules
        A board of any game, which gives the settings. One that was made from a picture, a file or
        tiles also gives the start. A list gives exactly these games, each as it stands.
    games : int, optional
        How many games to play. By default 100, or one on each board of a list.
    opponent : callable, optional
        The other agent, in a game for two. They take turns to begin.
    openings : int, optional
        How many random moves begin a game for two. Each opening is played from both sides. By
        default 2, or none if the rules have no `actions` or the boards were handed in.
    seed : int
        Decides the games. A longer run with the same seed begins with the same ones.
    n_jobs : int, optional
        How many processes play, or -1 for one on each core. By default one, unless
        `joblib.parallel_config` says otherwise. It does not change the results.
    move_timeout : float, optional
        The seconds that the agent has for each answer.
    max_moves : int
        The most answers in one game, for games that an agent could keep up for ever.
    progress : bool
        Show a progress bar if the run takes more than a moment.
    name : str, optional
        What tables and plots call the agent. By default, the name of the function.

    Examples
    --------
    >>> from mplgames.minesweeper import Board, agents
    >>> len(evaluate(agents.simple, Board("beginner"), games=20))
    20
    """
    schedule = Schedule.checked(board, games, seed, max_moves, opponent, openings)
    check_agent(agent)
    if opponent is not None:
        check_agent(opponent)
    if move_timeout is not None:
        move_timeout = real_number("move_timeout", move_timeout, 0.001, 1e6)
    progress = boolean("progress", progress)
    name = name_of(agent) if name is None else str(name)
    with progress_bar(
        schedule.games, show=progress, desc=name, unit="game", delay=0.5, leave=False
    ) as bar:
        chunks = play_match(Match(schedule, agent, opponent, move_timeout), n_jobs, bar.update)
    return Results(name, schedule, chunks)


def compare(
    agents: Iterable[Agent] | Mapping[str, Agent],
    board: Rules | Iterable[Rules],
    games: int | None = None,
    **options: Any,
) -> Comparison:
    """Have several agents play the same games.

    Parameters
    ----------
    agents : list or dict
        The agents, or the agents by name.
    board, games, **options
        As for `evaluate`.
    """
    if not isinstance(agents, Iterable) or not (named := _by_name(agents)):
        raise ValueError(f"agents must be a list or a dict of functions, not {brief(agents)}")
    for agent in named.values():
        check_agent(agent)  # refuse a bad one before the others have played
    if isinstance(board, Iterator):  # each agent needs them all
        board = list(board)
    results = {}
    for name, agent in named.items():
        results[name] = evaluate(agent, board, games, name=name, **options)
        if results[name].interrupted:
            break
    return Comparison(results)


def _by_name(agents: Iterable[Any]) -> dict[str, Any]:
    if isinstance(agents, Mapping):
        return {str(name): agent for name, agent in agents.items()}
    named: dict[str, Agent] = {}
    for number, agent in enumerate(agents, 1):
        name = name_of(agent)
        named[f"{name} ({number})" if name in named else name] = agent
    return named
