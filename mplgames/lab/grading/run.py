"""`grade`: every submission in a download, on the same games."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ...core.agents import Agent
from ...core.progress import progress_bar
from ...core.rules import Rules
from ...core.storage.files import FilePath
from ...core.validation import boolean, real_number
from ..evaluation import worker_count
from ..running.contestant import Adapter
from ..running.parcel import Parcel, own_modules
from ..running.schedule import Schedule
from .choice import is_code
from .intake import read_download
from .marks import Marker, Marks


def grade(
    folder: FilePath,
    board: Rules | Iterable[Rules],
    games: int | None = None,
    *,
    agent: str = "play",
    adapter: Adapter | None = None,
    mark: Marker | None = None,
    shared: FilePath | Iterable[FilePath] = (),
    opponent: Agent | None = None,
    openings: int | None = None,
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
    """Have every student's agent play the same games, each in its own process, and mark them.

    Whatever a submission does, it gets a row and the rest go on. Ctrl+C returns the rows that are
    finished. This is no sandbox: submissions run with your rights.

    Parameters
    ----------
    folder : path
        A download from Canvas or Moodle; a zip or a folder with a script, notebook, zip or folder
        for each student; or one student's file.
    board, games, opponent, openings, seed, max_moves, progress
        As for `evaluate`.
    agent : str
        The name of the function or class that each student wrote. With ``"file.py:name"``, it is
        looked for in that file.
    adapter : callable, optional
        Given that function or class before each game, it returns the agent.
    mark : callable, optional
        Given a submission's `Results`, it returns the mark. By default that is the mean score in a
        game for one with points, or else the percentage won, with a draw as half.
    shared : path or list of paths
        Files or folders of yours that every submission can import and open.
    n_jobs : int
        How many submissions play at once, or -1 for one on each core.
    move_timeout, game_timeout, import_timeout : float or None
        The seconds that a submission has for one answer, for all those of a game, and to load.
    memory_limit : float or None
        The megabytes that a submission's processes may hold together.
    output_limit : float or None
        The megabytes that it may print in one game.
    """
    from ..running.host import Job, Limits  # here, as JupyterLite has no processes
    from ..running.referee import play_jobs

    schedule = Schedule.checked(board, games, seed, max_moves, opponent, openings)
    file_name, _, name = agent.rpartition(":") if isinstance(agent, str) else ("", "", "")
    if not name.isidentifier():
        raise ValueError(f"agent must be the name of a function or a class, not {agent!r:.60}")
    if file_name and not is_code(file_name):
        file_name += ".py"
    for option, function in {"adapter": adapter, "mark": mark}.items():
        if function is not None and not callable(function):
            raise ValueError(f"{option} must be a function, not {function!r:.60}")
    limits = Limits(move_timeout, game_timeout, import_timeout, memory_limit, output_limit)
    limits = Limits(*map(_checked_limit, limits._fields, limits))
    workers, progress = worker_count(n_jobs), boolean("progress", progress)
    given = [shared] if isinstance(shared, str | os.PathLike) else list(shared)
    paths = [Path(each).expanduser().resolve() for each in [folder, *given]]
    download = read_download(
        paths[0], (file_name, name), paths[1:] + _game_files(schedule.template)
    )

    parcel = Parcel(adapter)
    jobs = [Job(each, range(schedule.games), limits, parcel) for each in download.students]
    total = len(jobs) * schedule.games
    with progress_bar(total, show=progress, unit="game", delay=0.5, leave=False) as bar:
        # The teacher's own agent has no limits, or a slow move of its own would hand out a win.
        outcomes = play_jobs(jobs, schedule, opponent, Limits(), workers, bar.update)
    return Marks(download, outcomes, schedule, mark)


def _checked_limit(name: str, value: Any) -> float | None:
    return None if value is None else real_number(name, value, 0.001, 1e6)


def _game_files(board: Rules) -> list[Path]:
    """Return the teacher's files that define the game, which students may import as well."""
    modules = own_modules()
    names = {rules.__module__ for rules in type(board).__mro__} & modules.keys()
    return sorted(Path(str(modules[name].__file__)) for name in names if "." not in name)
