"""`grade`: every submission in a download, on the same games or the same checks."""

from collections.abc import Iterable, Mapping

from ...core.agents import Agent
from ...core.progress import progress_bar
from ...core.rules import Rules
from ...core.storage.files import FilePath
from ...core.validation import boolean
from ..evaluation import worker_count
from ..running.checking import Check
from ..running.contestant import Adapter
from ..running.jobs import Job, Limits
from ..running.pickling import PickledValue
from ..running.schedule import Schedule
from .choice import Assignment
from .marks import Marker, Marks
from .submissions import check_functions, modules_to_preload, read_submissions, split_agent


def grade(
    folder: FilePath,
    board: Rules | Iterable[Rules] | None = None,
    games: int | None = None,
    *,
    checks: Mapping[str, Check] | None = None,
    agent: str = "play",
    adapter: Adapter | None = None,
    mark: Marker | None = None,
    shared: FilePath | Iterable[FilePath] = (),
    layout: str | None = None,
    opponent: Agent | None = None,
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
) -> Marks:
    """Run every student's work in its own process, and mark it on the same games or checks.

    A notebook runs from top to bottom in IPython, apart from cells that begin with
    ``# grade: skip``, and goes on past a cell that fails. A script is imported.

    Whatever a submission does, it gets a row and the run continues. Ctrl+C returns the rows that
    are finished. This is no sandbox: submissions run with your rights.

    Parameters
    ----------
    folder : path
        A download from a learning platform; a zip or a folder with a script, notebook, zip or
        folder for each student; or one student's file.
    board, games, opponent, openings, seed, max_moves, progress
        As for `evaluate`. With `checks`, no board is needed.
    checks : dict, optional
        For the name of each function that students wrote, the check to give it to. A check
        returns a `Report` or a bool, or else fails by raising AssertionError.
    agent : str
        The name of the function or class that each student wrote. With ``"file.py:name"``, it is
        looked for in that file.
    adapter : callable, optional
        Given that function or class before each game, it returns the agent.
    mark : callable, optional
        Given a submission's `Results`, it returns the mark. By default that is the mean score in a
        game for one with points, or else the percentage won, with a draw as half. With `checks`,
        the default is the percentage passed. With no board, `mark` is given a dict that says
        whether each check was passed.
    shared : path or list of paths
        Files or folders of yours that every submission can import and open.
    layout : str, optional
        How the download is arranged: "canvas", "moodle", "blackboard", "brightspace",
        "gradescope", "names" (a file or folder for each student) or "single" (one student's
        work). It is needed only if the download can be read in two ways.
    n_jobs : int
        How many submissions play at once, or -1 for one on each core.
    move_timeout, game_timeout, import_timeout : float or None
        The seconds that a submission has for one answer, for all those of a game or for one
        check, and to load.
    memory_limit : float or None
        The megabytes that a submission's processes may hold together.
    output_limit : float or None
        The megabytes that it may print in one game.
    """
    from ..running.referee_pool import run_jobs  # late, as JupyterLite has no processes

    check_names = _check_names(checks)
    file_name, name = split_agent(agent)
    if board is not None:
        schedule = Schedule.from_arguments(board, games, seed, max_moves, opponent, openings)
    elif not check_names:
        raise ValueError("give a board to play on, or checks, as in checks={'merge': check_merge}")
    elif any(option is not None for option in (games, opponent, openings, adapter)):
        raise ValueError("games, opponent, openings and adapter need a board to play on")
    else:
        schedule = None
        name = ""
    check_functions(adapter=adapter, mark=mark)
    limits = Limits(move_timeout, game_timeout, import_timeout, memory_limit, output_limit)
    workers = worker_count(n_jobs)
    progress = boolean("progress", progress)
    job = Job(
        agent=None,
        numbers=range(schedule.games if schedule else 0),
        limits=limits.validated(),
        agent_name=name,
        adapter=PickledValue(adapter),
        checks=PickledValue(dict(checks or {})),
        check_names=check_names,
        skips_hopeless_games=True,
    )
    assignment = Assignment(file_name, name, check_names)
    download = read_submissions(folder, assignment, shared, layout, schedule)

    jobs = [job._replace(agent=student) for student in download.students]
    total = len(jobs) * (len(job.numbers) + len(check_names))
    unit = "game" if schedule else "check"
    with progress_bar(total, show=progress, unit=unit, delay=0.5, leave=False) as bar:
        preload = modules_to_preload(download)
        # The teacher's opponent has no limits, or its slow move would give the student a win.
        outcomes = run_jobs(jobs, schedule, opponent, Limits(), workers, bar.update, preload)
    return Marks(download, outcomes, schedule, mark, list(check_names))


def _check_names(checks: object) -> tuple[str, ...]:
    """Return the names of the functions that are checked, or raise ValueError."""
    if checks is None:
        return ()
    if not isinstance(checks, Mapping) or not checks:
        raise ValueError(f"checks must be a dict like {{'merge': check_merge}}, not {checks!r:.60}")
    for name, check in checks.items():
        if not isinstance(name, str) or not name.isidentifier():
            raise ValueError(f"a key of checks must name a student's function, not {name!r:.60}")
        if not callable(check):
            raise ValueError(f"the check of {name} must be a function, not {check!r:.60}")
    return tuple(checks)
