"""`tournament`: everyone against everyone, in a game for two."""

import os
from collections.abc import Callable, Iterable, Mapping
from math import comb
from typing import Any

from ...core.agents import Agent
from ...core.progress import progress_bar
from ...core.rules import Rules
from ...core.storage.files import FilePath
from ...core.validation import boolean
from ..evaluation import named_agents, worker_count
from ..results.results import Results
from ..running.contestant import Adapter, check_agent
from ..running.jobs import Job, Limits
from ..running.outcome import Outcome
from ..running.pickling import PickledValue, UnsendableError
from ..running.schedule import Schedule
from .choice import Assignment
from .league import League
from .submissions import check_functions, modules_to_preload, read_submissions, split_agent


def tournament(
    players: FilePath | Iterable[Agent] | Mapping[str, Agent],
    board: Rules | Iterable[Rules],
    games: int | None = None,
    *,
    agent: str = "play",
    adapter: Adapter | None = None,
    mark: Callable[[Any], Any] | None = None,
    shared: FilePath | Iterable[FilePath] = (),
    layout: str | None = None,
    openings: int | None = None,
    seed: int = 0,
    n_jobs: int | None = -1,
    move_timeout: float | None = 5,
    game_timeout: float | None = 120,
    import_timeout: float | None = 300,
    memory_limit: float | None = 1000,
    output_limit: float | None = 10,
    max_moves: int = 100_000,
    progress: bool = True,
) -> League:
    """Have everyone play everyone in a game for two, from both sides of the same openings.

    Each player has its own process, so a crash or an endless loop costs only that player's games.
    A submission that cannot be loaded plays no games. Ctrl+C returns the pairs that have finished.

    Parameters
    ----------
    players : path, dict or list
        A download, as for `grade`. Or the agents, or the agents by name.
    board : Rules or list of Rules
        A board of a game for two. Each board of a list is played from both sides.
    games : int, optional
        How many games each pair plays: an even number, by default 10.
    mark : callable, optional
        Given a player's row of the standings, it returns the mark. By default that is the
        percentage won, with a draw as half.
    agent, adapter, shared, layout
        As for `grade`. They apply to a download.
    openings, seed, max_moves, progress
        As for `evaluate`.
    n_jobs : int
        How many pairs play at once, or -1 for one on each core. It does not change the results.
    move_timeout, game_timeout, import_timeout, memory_limit, output_limit
        Each player's limits, as for `grade`.
    """
    schedule = Schedule.for_tournament(board, games, seed, max_moves, openings)
    limits = Limits(move_timeout, game_timeout, import_timeout, memory_limit, output_limit)
    job = Job(None, range(schedule.games), limits.validated(), skips_hopeless_games=True)
    check_functions(adapter=adapter, mark=mark)
    workers = worker_count(n_jobs)
    progress = boolean("progress", progress)
    if isinstance(players, str | os.PathLike):
        file_name, name = split_agent(agent)
        download = read_submissions(players, Assignment(file_name, name), shared, layout, schedule)
        job = job._replace(agent_name=name, adapter=PickledValue(adapter))
        jobs = {student.name: job._replace(agent=student) for student in download.students}
    else:
        if adapter is not None:
            raise ValueError("an adapter is for a download: pass agents that are ready to play")
        download = None
        agents = named_agents(players)
        jobs = {name: job._replace(agent=_pickle_agent(name, agents[name])) for name in agents}
    if len(jobs) < 2:
        raise ValueError(f"a tournament needs two players or more, but has only {next(iter(jobs))}")
    outcomes, results, finished = _play_all_pairs(
        jobs, schedule, workers, modules_to_preload(download), progress
    )
    return League(download, outcomes, results, mark, interrupted=not finished)


def _pickle_agent(name: str, agent: Agent) -> PickledValue:
    """Check an agent, and pickle it for a host. Raise ValueError if either step fails."""
    check_agent(agent)
    try:
        return PickledValue(agent)
    except UnsendableError as error:
        raise UnsendableError(f"{name} cannot be sent to a process of its own: {error}") from None


def _play_all_pairs(
    jobs: dict[str, Job], schedule: Schedule, workers: int, preload: tuple[str, ...], progress: bool
) -> tuple[dict[str, Outcome], dict[tuple[str, str], Results], bool]:
    """Run a tournament. Return each player's outcome, each pair's results, and if it finished."""
    # Imported late, as JupyterLite has no processes.
    from ..running.round_robin import Loaded, Match, play_round_robin

    names = list(jobs)
    outcomes: dict[str, Outcome] = {}
    results: dict[tuple[str, str], Results] = {}

    def receive(report: Loaded | Match) -> None:
        """Store a report from the referee, and update the progress bar."""
        if isinstance(report, Loaded):
            outcomes[names[report.number]] = report.outcome
            bar.update(1)
            if len(outcomes) == len(names):
                loaded = sum(outcome.ran for outcome in outcomes.values())
                bar.unit = "game"
                bar.set_description("playing", refresh=False)
                bar.reset(comb(loaded, 2) * schedule.games)
        else:
            first, second = (names[number] for number in report.pair)
            results[first, second] = Results(first, schedule, [report.chunks[0]])
            results[second, first] = Results(second, schedule, [report.chunks[1]])
            bar.update(schedule.games)

    options = {"desc": "loading", "unit": "player", "delay": 0.5, "leave": False}
    with progress_bar(len(names), show=progress, **options) as bar:
        finished = play_round_robin(list(jobs.values()), schedule, workers, preload, receive)
    pairs = [(first, second) for first in names for second in names if (first, second) in results]
    return (
        {name: outcomes[name] for name in names if name in outcomes},
        {pair: results[pair] for pair in pairs},
        finished,
    )
