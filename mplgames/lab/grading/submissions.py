"""The steps that `grade` and `tournament` share: checking options, and reading the download."""

import os
from collections.abc import Iterable
from contextlib import suppress
from copy import deepcopy
from pathlib import Path
from tempfile import TemporaryDirectory

from ...core.storage.files import FilePath
from ..running.errors import BadAgentError
from ..running.imports import user_modules
from ..running.loading import has_ipython, require_ipython
from ..running.notebook_cells import is_notebook
from ..running.schedule import Schedule
from .choice import Assignment, is_code
from .intake import Download, read_download
from .student import Student

_FOR_NOTEBOOKS = ("mplgames.lab.running.shell", "matplotlib.pyplot")


def split_agent(agent: object) -> tuple[str, str]:
    """Split ``"file.py:name"`` or ``"name"`` into a file name, which may be "", and the name."""
    text = agent if isinstance(agent, str) else ""
    file_name, _, name = text.rpartition(":")
    if not name.isidentifier():
        raise ValueError(f"agent must be the name of a function or a class, not {agent!r:.60}")
    if file_name and not is_code(file_name):
        file_name += ".py"
    return file_name, name


def check_functions(**options: object) -> None:
    """Raise ValueError unless each option is a function or None."""
    for option, function in options.items():
        if function is not None and not callable(function):
            raise ValueError(f"{option} must be a function, not {function!r:.60}")


def read_submissions(
    folder: FilePath,
    assignment: Assignment,
    shared: FilePath | Iterable[FilePath],
    layout: str | None,
    schedule: Schedule | None,
) -> Download:
    """Sort a download by student. Refuse it if it has notebooks and there is no IPython."""
    given = [shared] if isinstance(shared, str | os.PathLike) else list(shared)
    path = Path(folder).expanduser().resolve()
    shared_paths = [Path(name).expanduser().resolve() for name in given]
    download = read_download(path, assignment, shared_paths + _game_files(schedule), layout)
    if not has_ipython() and any(map(_runs_a_notebook, download.students)):
        require_ipython()
    return download


def modules_to_preload(download: Download | None) -> tuple[str, ...]:
    """Return the slow modules that are best imported once for the whole class."""
    students = download.students if download else []
    names = (entry.parts[-1].lower() for student in students for entry in student.entries)
    has_notebooks = any(name.endswith(".ipynb") for name in names)
    return _FOR_NOTEBOOKS if has_notebooks and has_ipython() else ()


def _runs_a_notebook(student: Student) -> bool:
    """Unpack a student's work, and return whether a file that would be marked is a notebook."""
    with TemporaryDirectory(prefix="mplgames-") as folder, suppress(BadAgentError):
        files = deepcopy(student).unpack(Path(folder, "submission"))
        return any(is_notebook(file.path) for file in files.values())
    return False


def _game_files(schedule: Schedule | None) -> list[Path]:
    """Return the teacher's files that define the game, which students may import as well."""
    if schedule is None:
        return []
    modules = user_modules()
    names = {rules.__module__ for rules in type(schedule.template).__mro__} & modules.keys()
    return sorted(Path(str(modules[name].__file__)) for name in names if "." not in name)
