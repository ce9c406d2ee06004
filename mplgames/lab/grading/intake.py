"""From a download to a private folder for each student."""

import os
import re
import shutil
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ..running.errors import BadAgentError, one_line, summarise
from ..running.scripts import AgentFile
from .choice import (
    USUAL_FILES,
    check_versions,
    choose_file,
    gives,
    is_code,
    plain_name,
    write_cell_files,
)

#: The limits on what one student hands in, once it is unpacked.
MOST_MEGABYTES, MOST_FILES, MOST_FOLDERS_DEEP, MOST_ZIPS_DEEP = 500, 5000, 20, 3
#: The limit on the entries of any zip, those that are passed over included.
MOST_ENTRIES = 200_000

_CANVAS_FILE = r"(?:\d+_(?=.)|(?=(?:text|link)\.html$))(?P<file>.+)"
_LAYOUTS = (
    rf"(?P<late>LATE_)?(?P<name>anon)_(?P<id>[^_]+)_{_CANVAS_FILE}",
    r"(?P<name>.*)_(?P<id>\d+)_assignsubmission_[a-z]+(?:_(?P<file>.*))?",  # Moodle
    rf"(?P<name>.*?)_(?P<late>LATE_)?(?P<id>\d+)_{_CANVAS_FILE}",
)
#: What systems and tools leave behind, which is dropped without a word.
_LITTER = re.compile(
    r"__MACOSX|__pycache__|site-packages|\.ipynb_checkpoints|\.git|\.DS_Store|Thumbs\.db|\._.*"
)
_DOCUMENTS = (".pdf", ".docx", ".md", ".html", ".zip", "")


class HandedFile(NamedTuple):
    """A file, on disk or in a zip, and the parts of its path. A folder's last part is empty."""

    parts: tuple[str, ...]
    source: Path
    member: zipfile.ZipInfo | None = None
    fault: str = ""  # why it is passed over


@dataclass
class Student:
    """One student, and what they handed in. `unpack` fills in `file` and `passed_over`.

    `agent` is the name of the file to mark, if the teacher gave one, and of the function.
    """

    name: str
    agent: tuple[str, str]
    id: str = ""
    late: bool | None = None
    entries: list[HandedFile] = field(default_factory=list)
    shared: list[HandedFile] = field(default_factory=list)
    file: str = ""
    passed_over: list[str] = field(default_factory=list)

    def unpack(self, folder: Path) -> AgentFile:
        """Copy the student's and the shared files into a new folder, and return the agent."""
        try:
            files = self._copy(self.entries, folder, [], 0)
            for notebook in [each for each in files if each.suffix.lower() == ".ipynb"]:
                files += write_cell_files(notebook)
            visible = (
                each for each in files if "/." not in each.relative_to(folder.parent).as_posix()
            )
            code = [path for path in visible if is_code(path.name)]
            path, others = choose_file(code, *self.agent)
            self.file = path.relative_to(folder).as_posix()
            self.passed_over += [each.relative_to(folder).as_posix() for each in others]
            work = [each.parent for each in files if each.suffix.lower() not in _DOCUMENTS]
            top = Path(os.path.commonpath(work))
            check_versions(files)
            for each in files:  # so that `import logic` finds "logic (2).py"
                if not (plain := each.with_name(plain_name(each.name))).exists():
                    shutil.copyfile(each, plain)
            wanted = [each for each in self.shared if not top.joinpath(*each.parts).exists()]
            self._copy(wanted, top, [], MOST_ZIPS_DEEP + 1)
        except BadAgentError:
            raise
        except Exception as error:  # a damaged zip raises errors of many kinds
            problem = summarise(error).replace(f"{folder}{os.sep}", "")
            raise BadAgentError(f"its files cannot be read: {problem}") from None
        return AgentFile(path, self.agent[1], folder, top)

    def _copy(
        self, entries: list[HandedFile], folder: Path, sizes: list[int], depth: int
    ) -> list[Path]:
        """Return the files that were written. `sizes` gains theirs, and `depth` counts zips."""
        self.passed_over += [f"{'/'.join(e.parts)} ({e.fault})" for e in entries if e.fault]
        entries = [entry for entry in entries if entry.parts[-1] and not entry.fault]
        sizes += [e.member.file_size if e.member else e.source.stat().st_size for e in entries]
        if len(sizes) > MOST_FILES or sum(sizes) > MOST_MEGABYTES * 10**6:
            raise BadAgentError(
                f"it is over the limit of {MOST_FILES:,} files or {MOST_MEGABYTES} MB"
            )
        if any(len(entry.parts) > MOST_FOLDERS_DEEP + 1 for entry in entries):
            raise BadAgentError(f"it is over the limit of {MOST_FOLDERS_DEEP} folders deep")
        files = [folder.joinpath(*entry.parts) for entry in entries]
        with ExitStack() as stack:
            sources = {entry.source for entry in entries if entry.member}
            zips = {path: stack.enter_context(zipfile.ZipFile(path)) for path in sources}
            for entry, path in zip(entries, files, strict=True):
                if path.exists() and is_code(path.name):
                    raise BadAgentError(f"it has two files called {path.name}")
                path.parent.mkdir(parents=True, exist_ok=True)
                source = zips[entry.source].open(entry.member) if entry.member else None
                with source or entry.source.open("rb") as file, path.open("wb") as copy:
                    shutil.copyfileobj(file, copy)
        for path in [each for each in files if _is_zip(each.name) and depth <= MOST_ZIPS_DEEP]:
            inner = list_entries(path)
            if any(is_code(each.parts[-1]) or _is_zip(each.parts[-1]) for each in inner):
                if depth == MOST_ZIPS_DEEP:
                    raise BadAgentError(f"it is over the limit of {MOST_ZIPS_DEEP} zips deep")
                place = path.with_name(path.stem.replace(".", "_"))
                if {each.parts[0] for each in inner} == {place.name} and not place.exists():
                    place = place.parent  # it holds one folder, of its own name
                files += self._copy(inner, place, sizes, depth + 1)
        return files


class Download(NamedTuple):
    """The students in a download by name, and the names of what is shared and what is skipped."""

    students: list[Student]
    shared: list[str]
    skipped: list[str]


def read_download(path: Path, agent: tuple[str, str], shared: Iterable[Path]) -> Download:
    """Sort a zip, a folder or one file by student. Nothing is unpacked yet, and no code runs."""
    if not (path.is_dir() or (path.is_file() and (_is_zip(path.name) or is_code(path.name)))):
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
        elif not (is_folder or is_code(top) or _is_zip(top)):
            skipped.append(top)
            continue
        key = ("", student_id) if student_id else (name, "")
        student = students.setdefault(key, Student(name, agent, student_id, shared=common))
        if found and "late" in found.re.groupindex:
            student.late = bool(student.late or found["late"])
        first = (found["file"],) if found and found["file"] else () if is_folder else (top,)
        student.entries += [_moved(entry, (*first, *entry.parts[1:])) for entry in group]
    if not students:
        raise ValueError(f"{path} has no submissions: each is a .py file, notebook, zip or folder")
    _tell_apart(list(students.values()))
    names = sorted({one_line(entry.parts[0]) for entry in common})
    return Download(list(students.values()), names, list(map(one_line, skipped)))


def _top_entries(path: Path, file_name: str) -> list[HandedFile]:
    """Return a download's entries, each of whose paths begins with a student's file or folder."""
    as_one = [HandedFile((path.name,), path)]
    if path.is_dir() or not _is_zip(path.name):
        return list_entries(path) if path.is_dir() else as_one
    entries = list_entries(path)
    while not any(map(_match_layout, tops := {entry.parts[0] for entry in entries})):
        if {*map(plain_name, tops)} & {*USUAL_FILES, file_name or "agent.py"}:
            return as_one
        if len(tops) != 1 or any(len(entry.parts) == 1 for entry in entries):
            break
        # A folder that was zipped whole.
        as_one, entries = entries, [_moved(e, e.parts[1:]) for e in entries if e.parts[1]]
    return entries


def _match_layout(name: str) -> re.Match[str] | None:
    return next(filter(None, (re.fullmatch(layout, name) for layout in _LAYOUTS)), None)


def _shared_entries(path: Path) -> list[HandedFile]:
    if not path.exists():
        raise ValueError(f"there is no {path} to share")
    if path.is_file():
        return [HandedFile((path.name,), path)]
    return [_moved(entry, (path.name, *entry.parts)) for entry in list_entries(path)]


def _is_a_students(group: list[HandedFile], name: str) -> bool:
    """Whether something that begins with an underscore holds an agent, and so is not shared."""
    for entry in group if Path(group[0].parts[0]).stem != "_shared" else ():
        if _is_zip(entry.parts[-1]):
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


def list_entries(path: Path) -> list[HandedFile]:
    """Return what a folder or a zip holds, less litter. A virtual environment is one entry."""
    if path.is_dir():
        entries = list(_walk(path, ()))
    else:
        with zipfile.ZipFile(path) as archive:
            members = archive.infolist()
        if len(members) > MOST_ENTRIES:
            raise BadAgentError(f"{path.name} is over the limit of {MOST_ENTRIES:,} entries")
        entries = []
        for member in members:
            parts = re.split(r"[/\\]+", re.sub(r"^(\./)+(?=.)", "", member.filename))
            entries.append(_moved(HandedFile((), path, member), tuple(parts)))
    venvs = {entry.parts[:-1] for entry in entries if entry.parts[-1] == "pyvenv.cfg"} - {()}
    return [
        HandedFile((*venv, ""), path, fault="a virtual environment") for venv in sorted(venvs)
    ] + [
        entry
        for entry in entries
        if not any(map(_LITTER.fullmatch, entry.parts))
        and not any(entry.parts[:length] in venvs for length in range(min(len(entry.parts), 30)))
    ]


def _walk(folder: Path, parts: tuple[str, ...]) -> Iterator[HandedFile]:
    try:
        paths = sorted(folder.iterdir())
    except OSError as error:
        yield HandedFile((*parts, ""), folder, fault=str(error.strerror))
        return
    if parts and folder / "pyvenv.cfg" in paths:
        paths = [folder / "pyvenv.cfg"]
    for path in paths:
        here = (*parts, path.name)
        if (parts and path.is_symlink()) or not (path.is_dir() or path.is_file()):
            yield HandedFile(here, path, fault="a link")
        elif path.is_file() or len(parts) > MOST_FOLDERS_DEEP + 1:
            yield HandedFile(here, path)
        elif not _LITTER.fullmatch(path.name):
            yield HandedFile((*here, ""), path)
            yield from _walk(path, here)


def _moved(entry: HandedFile, parts: tuple[str, ...]) -> HandedFile:
    """Return an entry under another path, which must not lead out of the student's folder."""
    leaves = any(part == ".." or re.match(r"[A-Za-z]:", part) for part in parts) or "" in parts[:-1]
    return entry._replace(parts=parts, fault="it leads outside" if leaves else entry.fault)


def _is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")
