"""`evaluate` and `compare`: many seeded games, shared out among workers."""

import inspect
import warnings
from collections.abc import Iterable, Iterator, Mapping
from reprlib import repr as brief
from typing import Any

from ..core.rules import Rules
from ..core.validation import boolean, real_number, whole_number
from .comparison import Comparison
from .referee import Agent, Referee, Round
from .results import Results

#: The work in one task: enough to dwarf the cost of sending it, too little to miss after Ctrl+C.
ROUND_SECONDS = 0.25
MAX_ROUND = 2000


def evaluate(
    agent: Agent,
    board: Rules,
    games: int = 100,
    *,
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
        a `numpy.random.Generator` seeded for that game.
    board : Rules
        A board of any game. Only its class and settings are used.
    games : int
        How many games to play.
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
    _check_can_play(agent, board)
    games = whole_number("games", games, 1)
    if n_jobs is not None and whole_number("n_jobs", n_jobs, -1024, 1024) == 0:
        raise ValueError("n_jobs cannot be 0: use 1 for one process, or -1 for one on each core")
    if move_timeout is not None:
        move_timeout = real_number("move_timeout", move_timeout, 0.001, 1e6)
    seed, max_moves = whole_number("seed", seed, 0), whole_number("max_moves", max_moves, 1)
    referee = Referee(agent, type(board), board.settings, seed, move_timeout, max_moves)
    name = _name_of(agent) if name is None else str(name)
    rounds = _play(referee, games, n_jobs, name if boolean("progress", progress) else None)
    return Results(name, board.fresh(seed), rounds, games)


def compare(
    agents: Iterable[Agent] | Mapping[str, Agent], board: Rules, games: int = 100, **options: Any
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
        _check_can_play(agent, board)  # refuse a bad one before the others have played
    results = {}
    for name, agent in named.items():
        results[name] = evaluate(agent, board, games, name=name, **options)
        if results[name].interrupted:
            break
    return Comparison(results)


class Dealer:
    """Deals out the games' numbers in rounds, sized by how long games have been taking."""

    def __init__(self, games: int, workers: int) -> None:
        self._games, self._workers, self._size = games, workers, 1

    def __iter__(self) -> Iterator[range]:
        dealt = 0
        while dealt < self._games:
            # Smaller towards the end, so that the workers finish together.
            size = max(1, min(self._size, (self._games - dealt) // (2 * self._workers)))
            yield range(dealt, dealt + size)
            dealt += size

    def learn_from(self, done: Round) -> None:
        """Adjust the size of the rounds to come. A few quick games may be luck, so grow slowly."""
        fitting = int(len(done.rows) * ROUND_SECONDS / max(done.duration, 1e-6))
        self._size = min(fitting, 4 * len(done.rows), MAX_ROUND)


def _play(referee: Referee, games: int, n_jobs: int | None, title: str | None) -> list[Round]:
    from joblib import Parallel, delayed, effective_n_jobs
    from tqdm.auto import tqdm

    # Workers share an agent's large arrays through a file, and "c" lets them write to their own.
    parallel = Parallel(n_jobs, return_as="generator_unordered", batch_size=1, mmap_mode="c")
    dealer = Dealer(games, effective_n_jobs(n_jobs))
    rounds: list[Round] = []
    with tqdm(
        total=games, desc=title, unit="game", delay=0.5, leave=False, disable=not title
    ) as bar:
        finished = None
        try:
            finished = parallel(delayed(referee.play_round)(numbers) for numbers in dealer)
            for done in finished:
                rounds.append(done)
                if done.interrupted:
                    break
                dealer.learn_from(done)
                bar.update(len(done.rows))
        except KeyboardInterrupt:
            pass
        finally:
            if finished is not None:
                with warnings.catch_warnings(action="ignore"):  # that tasks were cancelled
                    finished.close()
    return rounds


def _check_can_play(agent: Any, board: Any) -> None:
    if not isinstance(board, Rules):
        raise ValueError(f"board must be a Board, such as Board('expert'), not {brief(board)}")
    if not callable(agent):
        raise ValueError(f"an agent is a function, not {brief(agent)}")
    signature = inspect.signature(agent)
    try:
        signature.bind(None, **({"rng": None} if "rng" in signature.parameters else {}))
    except TypeError as error:
        message = f"an agent takes one argument, what the player sees: {_name_of(agent)}: {error}"
        raise ValueError(message) from None


def _name_of(agent: Any) -> str:
    function = getattr(agent, "func", agent)  # see through functools.partial
    return str(getattr(function, "__name__", type(function).__name__))


def _by_name(agents: Iterable[Agent] | Mapping[str, Agent]) -> dict[str, Agent]:
    if isinstance(agents, Mapping):
        return {str(name): agent for name, agent in agents.items()}
    named: dict[str, Agent] = {}
    for number, agent in enumerate(agents, 1):
        name = _name_of(agent)
        named[f"{name} ({number})" if name in named else name] = agent
    return named
