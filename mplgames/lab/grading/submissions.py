"""Finding each student's agent in a folder of submissions."""

import os
import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from ..agent_files import AgentFile
from ..errors import BadAgentError, one_line

#: Where several files of one submission define the agent, one of these is meant.
USUAL_FILES = ("agent.py", "main.py")
_MOST_BYTES_SEARCHED = 10**6


class Submissions(NamedTuple):
    """The files and folders to grade by their students' names, and the names of the rest."""

    paths: dict[str, Path]
    skipped: list[str]


def find_submissions(folder: Path) -> Submissions:
    """Return each .py file and each folder in `folder`, unless its name begins with . or _."""
    if not folder.is_dir():
        raise ValueError(f"{folder} is not a folder: give the one that holds the submissions")
    entries = sorted(filter(_is_visible, folder.iterdir()), key=lambda path: path.name.casefold())
    found = [path for path in entries if os.path.isdir(path) or _is_python(path)]
    if not found:
        raise ValueError(f"{folder} has no submissions: each is a .py file or a folder")
    short = {path: one_line(path.name if os.path.isdir(path) else path.stem) for path in found}
    uses = Counter(name.casefold() for name in short.values())
    paths: dict[str, Path] = {}
    for number, path in enumerate(found, 1):
        name = short[path] if uses[short[path].casefold()] == 1 else one_line(path.name)
        is_taken = name.casefold() in map(str.casefold, paths)
        paths[f"{name} ({number})" if is_taken else name] = path
    return Submissions(paths, [one_line(path.name) for path in entries if path not in short])


def find_agent(submission: Path, file_name: str, name: str) -> AgentFile:
    """Return the agent of one submission, without running any of its code.

    In a folder it is in the file called `file_name`, or if that is empty, in the one that defines
    `name`. Files nearest the top come first.
    """
    if not os.path.isdir(submission):
        return AgentFile(submission, name, owns_folder=False)
    files = _python_files(submission)
    if file_name:
        files = [path for path in files if path.name.lower() == file_name.lower()]
    if not files:
        raise BadAgentError(f"the folder has no {file_name or '.py file'}")
    if not file_name and len(files) > 1:
        files = _files_that_define(name, files)
    if len(files) > 1 and len(files[0].parts) == len(files[1].parts):
        first, second = (path.relative_to(submission) for path in files[:2])
        raise BadAgentError(f"both {first} and {second} define {name!r}: keep one, as agent.py")
    return AgentFile(files[0], name)


def _files_that_define(name: str, files: list[Path]) -> list[Path]:
    # Read as text and not parsed, so that a file with a syntax error is found, and then reported.
    defines = re.compile(rf"^((def|class) +{name}\b|{name} *[:=])", re.MULTILINE)
    imports = re.compile(rf"^from .* import .*\b{name}\b", re.MULTILINE)
    for usual in USUAL_FILES:
        named = {path: _source(path) for path in files if path.name.lower() == usual}
        if found := [
            path for path, text in named.items() if defines.search(text) or imports.search(text)
        ]:
            return found
    if found := [path for path in files if defines.search(_source(path))]:
        return found
    raise BadAgentError(f"no file in the folder defines {name!r}")


def _python_files(folder: Path) -> list[Path]:
    files = []
    for parent, folders, names in os.walk(folder):
        if "pyvenv.cfg" in names:  # a virtual environment that was handed in by mistake
            folders.clear()
            continue
        folders[:] = [name for name in folders if _is_visible(Path(name))]
        paths = (Path(parent, name) for name in names if not name.startswith("."))
        files += [path for path in paths if _is_python(path) and os.path.isfile(path)]
    return sorted(files, key=lambda path: (len(path.parts), path))


def _source(path: Path) -> str:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return file.read(_MOST_BYTES_SEARCHED)


def _is_visible(path: Path) -> bool:
    return not path.name.startswith((".", "_"))


def _is_python(path: Path) -> bool:
    return path.suffix.lower() == ".py"
