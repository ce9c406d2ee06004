"""`grade`: every submission in a folder, on the same games."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from joblib import effective_n_jobs

from ...core.agents import Agent
from ...core.progress import progress_bar
from ...core.rules import Rules
from ...core.validation import boolean, real_number
from ..contestant import check_agent
from ..errors import BadAgentError, ForfeitError, one_line
from ..processes.messages import Limits
from ..processes.pool import Job, Opponent, play_jobs
from ..results import Results
from ..schedule import Schedule
from ..workers import checked_jobs
from .marks import Marks
from .submissions import find_agent, find_submissions


def grade(
    folder: str | os.PathLike[str],
    board: Rules | Iterable[Rules],
    games: int | None = None,
    *,
    agent: str = "play",
    opponent: Agent | None = None,
    seed: int = 0,
    n_jobs: int | None = -1,
    move_timeout: float | None = 5,
    game_timeout: float | None = 120,
    import_timeout: float | None = 30,
    memory_limit: float | None = 1000,
    output_limit: float | None = 10,
    max_moves: int = 100_000,
    progress: bool = True,
) -> Marks:
    """Have every submission in a folder play the same games, each in its own process.

    Whatever a submission does, it gets a row and the rest go on. Ctrl+C returns the rows that are
    finished. This is no sandbox: submissions run with your rights.

    Parameters
    ----------
    folder : path
        It holds a ``.py`` file or a folder for each student.
    board, games, opponent, seed, max_moves, progress
        As for `evaluate`.
    agent : str
        The name of the function or class that each student wrote. With ``"file.py:name"``, it is
        looked for in that file of a student's folder.
    n_jobs : int
        How many submissions play at once, or -1 for one on each core.
    move_timeout, game_timeout, import_timeout : float or None
        The seconds that a submission has for one answer, for all those of a game, and to load.
    memory_limit : float or None
        The megabytes that a submission's processes may hold together.
    output_limit : float or None
        The megabytes that it may print in one game.
    """
    schedule = Schedule.checked(board, games, seed, max_moves, opponent)
    file_name, _, name = agent.rpartition(":") if isinstance(agent, str) else ("", "", "")
    if not name.isidentifier():
        raise ValueError(f"agent must be the name of a function or a class, not {agent!r:.60}")
    if file_name and not file_name.lower().endswith(".py"):
        file_name += ".py"
    if opponent is not None:
        check_agent(opponent)
    limits = _checked_limits(
        move_timeout=move_timeout,
        game_timeout=game_timeout,
        import_timeout=import_timeout,
        memory_limit=memory_limit,
        output_limit=output_limit,
    )
    workers, progress = effective_n_jobs(checked_jobs(n_jobs)), boolean("progress", progress)
    paths, skipped = find_submissions(Path(folder).expanduser().absolute())

    jobs = []
    for path in paths.values():
        try:
            jobs.append(Job(find_agent(path, file_name, name), schedule, gives_up=True))
        except (BadAgentError, OSError) as error:
            jobs.append(Job(ForfeitError(one_line(f"cannot import: {error}")), schedule))
    # The teacher's own agent has no limits, or a slow move of its own would hand out a win.
    other = None if opponent is None else Opponent(opponent, Limits())
    total = len(jobs) * len(schedule.numbers)
    with progress_bar(total, show=progress, unit="game", delay=0.5, leave=False) as bar:
        outcomes = play_jobs(jobs, other, limits, workers, bar.update)

    results, details, names = {}, {}, list(paths)
    for place, outcome in outcomes.items():
        results[names[place]] = Results(names[place], schedule, [outcome.chunk])
        details[names[place]] = outcome.details.replace(f"{paths[names[place]].parent}{os.sep}", "")
    return Marks(results, details, skipped, unfinished=len(paths) - len(results))


def _checked_limits(**limits: Any) -> Limits:
    for name, value in limits.items():
        if value is not None:
            limits[name] = real_number(name, value, 0.001, 1e6)
    return Limits(**limits)
