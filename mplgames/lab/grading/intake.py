"""Sorting a download by student."""

import re
import zipfile
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from ..running.errors import one_line
from .choice import USUAL_FILES, gives, is_code, plain_name
from .entries import HandedFile, is_zip, list_entries, moved
from .student import Student

_CANVAS_FILE = r"(?:\d+_(?=.)|(?=(?:text|link)\.html$))(?P<file>.+)"
_LAYOUTS = (
    rf"(?P<late>LATE_)?(?P<name>anon)_(?P<id>[^_]+)_{_CANVAS_FILE}",
    r"(?P<name>.*)_(?P<id>\d+)_assignsubmission_[a-z]+(?:_(?P<file>.*))?",  # Moodle
    rf"(?P<name>.*?)_(?P<late>LATE_)?(?P<id>\d+)_{_CANVAS_FILE}",
)


class Download(NamedTuple):
    """The students in a download by name, and the names of what is shared and what is skipped."""

    students: list[Student]
    shared: list[str]
    skipped: list[str]


def read_download(path: Path, agent: tuple[str, str], shared: Iterable[Path]) -> Download:
    """Sort a zip, a folder or one file by student. Nothing is unpacked yet, and no code runs."""
    if not (path.is_dir() or (path.is_file() and (is_zip(path.name) or is_code(path.name)))):
        raise ValueError(f"{path} is not a folder, a zip, a .py file or a notebook")
    try:
        entries = _top_entries(path, agent[0])
    except zipfile.BadZipFile as error:
        raise ValueError(f"{path} cannot be read as a zip: {error}") from None
    tops: dict[str, list[HandedFile]] = {}
    for entry in sorted(entries, key=lambda entry: entry.parts[0].casefold()):
        tops.setdefault(entry.parts[0], []).append(entry)

    common = [entry for each in shared for entry in _shared_entries(each)]
    students: dict[tuple[str, str], Student] = {}
    skipped = []
    for top, group in tops.items():
        is_folder = len(group[0].parts) > 1
        found = _match_layout(top)
        name, student_id = re.sub(r"(\.py)?\.[^.]*$", "", top) if not is_folder else top, ""
        if found:
            name, student_id = found["name"], found["id"]
        elif top.startswith(".") or all(entry.fault for entry in group):
            skipped.append(top)
            continue
        elif path.name != top and top.startswith("_") and not _is_a_students(group, agent[1]):
            common += group
            continue
        elif not (is_folder or is_code(top) or is_zip(top)):
            skipped.append(top)
            continue
        key = ("", student_id) if student_id else (name, "")
        student = students.setdefault(key, Student(name, agent, student_id, shared=common))
        if found and "late" in found.re.groupindex:
            student.late = bool(student.late or found["late"])
        first = (found["file"],) if found and found["file"] else () if is_folder else (top,)
        student.entries += [moved(entry, (*first, *entry.parts[1:])) for entry in group]
    if not students:
        raise ValueError(f"{path} has no submissions: each is a .py file, notebook, zip or folder")
    _tell_apart(list(students.values()))
    names = sorted({one_line(entry.parts[0]) for entry in common})
    return Download(list(students.values()), names, list(map(one_line, skipped)))


def _top_entries(path: Path, file_name: str) -> list[HandedFile]:
    """Return a download's entries, each of whose paths begins with a student's file or folder."""
    as_one = [HandedFile((path.name,), path)]
    if path.is_dir() or not is_zip(path.name):
        return list_entries(path) if path.is_dir() else as_one
    entries = list_entries(path)
    while not any(map(_match_layout, tops := {entry.parts[0] for entry in entries})):
        if {*map(plain_name, tops)} & {*USUAL_FILES, file_name or "agent.py"}:
            return as_one
        if len(tops) != 1 or any(len(entry.parts) == 1 for entry in entries):
            break
        # A folder that was zipped whole.
        as_one, entries = entries, [moved(e, e.parts[1:]) for e in entries if e.parts[1]]
    return entries


def _match_layout(name: str) -> re.Match[str] | None:
    return next(filter(None, (re.fullmatch(layout, name) for layout in _LAYOUTS)), None)


def _shared_entries(path: Path) -> list[HandedFile]:
    if not path.exists():
        raise ValueError(f"there is no {path} to share")
    if path.is_file():
        return [HandedFile((path.name,), path)]
    return [moved(entry, (path.name, *entry.parts)) for entry in list_entries(path)]


def _is_a_students(group: list[HandedFile], name: str) -> bool:
    """Whether something that begins with an underscore holds an agent, and so is not shared."""
    for entry in group if Path(group[0].parts[0]).stem != "_shared" else ():
        if is_zip(entry.parts[-1]):
            return True
        if is_code(entry.parts[-1]) and not entry.fault:
            file = (
                zipfile.Path(entry.source, entry.member.filename) if entry.member else entry.source
            )
            with file.open("rb") as stream:
                if gives(stream.read(10**7).decode(errors="replace"), name):
                    return True
    return False


def _tell_apart(students: list[Student]) -> None:
    """Give each student a name that no other has, in any letter case."""
    for student in students:
        student.name = one_line(student.name, 80) or student.id
    uses = Counter(student.name.casefold() for student in students)
    for number, student in enumerate(students, 1):
        if uses[student.name.casefold()] > 1:
            student.name += f" ({student.id or number})"
