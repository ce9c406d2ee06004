"""Sorting a download's files by student. One layout is chosen for the whole download."""

import re
import sys
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from ...core.storage.files import prefix_errors_with_path
from ...core.validation import one_of
from ..running.loading import seems_to_define
from ..running.safe_text import one_line
from .choice import USUAL_FILES, Assignment, is_code, plain_name
from .entries import Entry, is_zip, list_entries, read_texts, with_path
from .layouts import (
    LAYOUTS,
    SYSTEMS,
    Label,
    ambiguous_layout_error,
    attempt_time,
    choose_system,
    labels_in,
)
from .student import Student

#: A download's entries, grouped by their "top": the top-level file or folder that they are in.
Tops = dict[str, list[Entry]]

_IMPORT = re.compile(r"\bfrom +\.*(\w+)[\w.]* +import\b|(?<!\w )\bimport +(\w+(?:, *\w+)*)")


class Download(NamedTuple):
    """A download's students, the names of what is shared and what is skipped, and its layout."""

    students: list[Student]
    shared: list[str]
    skipped: list[str]
    layout: str

    def describe(self) -> str:
        """Return how the download was read, in a sentence."""
        sentence = f"Read as {LAYOUTS[self.layout].description}"
        if self.layout == "single":
            return sentence
        count = len(self.students)
        return f"{sentence}: {count:,} {'student' if count == 1 else 'students'}"


def read_download(
    path: Path, assignment: Assignment, shared: Iterable[Path], layout: str | None = None
) -> Download:
    """Sort a zip, a folder or one file by student. Nothing is unpacked yet, and no code runs."""
    if layout is not None:
        layout = one_of("layout", layout, LAYOUTS)
    if not (path.is_dir() or (path.is_file() and (is_zip(path.name) or is_code(path.name)))):
        raise ValueError(f"{path} is not a folder, a zip, a .py file or a notebook")
    shared_entries = [entry for source in shared for entry in _shared_entries(source)]
    try:
        title, tops = _read_top_level(path, layout)
    except zipfile.BadZipFile as error:
        raise ValueError(f"{path} cannot be read as a zip: {error}") from None

    work = []  # the tops that are submissions
    skipped = []
    helpers = []  # the tops that are the teacher's, and are shared
    for top, entries in tops.items():
        if not _could_be_work(top, entries):
            skipped.append(top)
        elif top != path.name and _is_shared(top, entries, assignment):
            helpers.append(top)
        else:
            work.append(top)
    with prefix_errors_with_path(path):
        layout = layout or _choose_layout(path, tops, work, assignment)
        labels = _label_submissions(layout, title, tops, work)
    if not labels:
        raise ValueError(f"{path} has no submissions: each is a .py file, notebook, zip or folder")

    # Data files are no work, but are shared like code if their names begin with an underscore.
    helpers += [top for top in skipped if top.startswith("_")]
    shared_entries += [entry for top in helpers if top not in labels for entry in tops[top]]
    explained = {*labels, *helpers, *LAYOUTS[layout].own_files}
    groups: dict[tuple[str, str], dict[str, Label]] = defaultdict(dict)
    for top, label in labels.items():
        groups[label.name, label.id][top] = label
    students = [_make_student(group, tops, assignment, shared_entries) for group in groups.values()]
    if layout == "gradescope":
        _name_from_metadata(students, tops.get(LAYOUTS[layout].own_files[0], []), assignment)
    _make_names_unique(students)
    return Download(
        students,
        shared=sorted({one_line(entry.parts[0]) for entry in shared_entries}),
        skipped=[one_line(top) for top in skipped if top not in explained],
        layout=layout,
    )


def _read_top_level(path: Path, layout: str | None) -> tuple[str, Tops]:
    """Return a download's title and its entries, without any folder that wraps all the rest."""
    if not (path.is_dir() or is_zip(path.name)):
        return _stem(path.name), {path.name: [Entry((path.name,), path)]}
    title = path.name if path.is_dir() else _stem(path.name)
    outer = tops = _group_by_top(list_entries(path))
    inner_title = title
    while len(tops) == 1 and not _has_system_names(tops):
        ((top, entries),) = tops.items()
        inside = [with_path(entry, entry.parts[1:]) for entry in entries if any(entry.parts[1:])]
        if not inside:
            break
        inner_title = top
        tops = _group_by_top(inside)
    # On disk, a lone folder is one student's, unless it holds a course system's download.
    if path.is_dir() and not _has_system_names(tops) and layout in (None, "names"):
        return title, outer
    return inner_title, tops


def _group_by_top(entries: list[Entry]) -> Tops:
    """Group entries by the first part of their paths, in alphabetical order."""
    tops: Tops = {}
    for entry in sorted(entries, key=lambda entry: entry.parts[0].casefold()):
        tops.setdefault(entry.parts[0], []).append(entry)
    return tops


def _has_system_names(tops: Tops) -> bool:
    """Return whether any submission is named as a course system such as Canvas names them."""
    work = [top for top, entries in tops.items() if _could_be_work(top, entries)]
    return any(labels_in(system, work) for system in SYSTEMS)


def _stem(file_name: str) -> str:
    """Return a file's name without its suffix. ".py.txt" counts as one suffix."""
    return re.sub(r"(\.py)?\.[^.]*$", "", file_name)


def _is_folder(entries: list[Entry]) -> bool:
    """Return whether the top that has these entries is a folder."""
    return len(entries[0].parts) > 1


def _could_be_work(top: str, entries: list[Entry]) -> bool:
    """Return whether a top is a folder, a zip or code, and is neither hidden nor unreadable."""
    if top.startswith(".") or all(entry.fault for entry in entries):
        return False
    return _is_folder(entries) or is_code(top) or is_zip(top)


def _is_shared(top: str, entries: list[Entry], assignment: Assignment) -> bool:
    """Return whether a top is the teacher's: it begins with an underscore, and holds no agent."""
    return top.startswith("_") and (
        Path(top).stem == "_shared" or not _seems_to_hold_agent(entries, assignment)
    )


def _read_code(entries: list[Entry]) -> list[str]:
    """Return the text of each script and notebook. A notebook's line breaks are unescaped."""
    files = [entry for entry in entries if is_code(entry.parts[-1]) and not entry.fault]
    return [text.replace("\\n", "\n") for text in read_texts(files)]


def _seems_to_hold_agent(entries: list[Entry], assignment: Assignment) -> bool:
    """Return whether entries have a zip, or code that seems to define a required function."""
    if any(is_zip(entry.parts[-1]) for entry in entries):
        return True
    return any(
        seems_to_define(text, name) for text in _read_code(entries) for name in assignment.names
    )


def _choose_layout(path: Path, tops: Tops, work: list[str], assignment: Assignment) -> str:
    """Return the layout of a download, or raise ValueError if two readings remain."""
    system = choose_system(work)
    if system == "canvas":
        _check_canvas_merges(tops, assignment)
    if system:
        return system
    if not path.is_dir() and not is_zip(path.name):
        return "single"
    usual = [top for top in work if _is_usual_name(top, assignment)]
    if not usual:
        return "names"

    # With agent.py or main.py at its top, it may be a project, whose files import each other.
    imports = _import_graph({top: tops[top] for top in work})
    main = usual[0]
    project = {main} | {top for top in work if main in imports[top]}
    to_visit = list(project)
    while to_visit:  # add whatever the project imports, directly or not
        imported = imports[to_visit.pop()] - project
        project |= imported
        to_visit += imported
    is_project = len(project) > 1
    others = [top for top in work if top not in project]
    if path.is_dir():
        return "single" if is_project and not others else "names"
    rivals = [
        top
        for top in others
        if top.lower().endswith(".ipynb") or _seems_to_hold_agent(tops[top], assignment)
    ]
    if is_project:  # which may have loose scripts, and old copies in folders
        doubts = [top for top in rivals if not _is_folder(tops[top])]
    elif len(rivals) > 1:
        return "names"
    else:
        doubts = rivals or [top for top in others if top not in usual and _read_code(tops[top])]
    if doubts:
        raise ambiguous_layout_error(
            "single", "names", f"it has both {main} and {doubts[0]} at its top"
        )
    return "single"


def _is_usual_name(top: str, assignment: Assignment) -> bool:
    """Return whether a file has a name that any student might use, such as agent.py."""
    return plain_name(top).lower() in {*USUAL_FILES, assignment.file_name.lower()}


def _import_graph(tops: Tops) -> dict[str, set[str]]:
    """Return, for each top, the other tops that its code seems to import."""
    tops_of_module = defaultdict(list)
    for top in tops:
        tops_of_module[plain_name(top).removesuffix(".py")].append(top)
    imports = {}
    for top, entries in tops.items():
        statements = _IMPORT.findall("\n".join(_read_code(entries)))
        modules = {word for groups in statements for word in re.findall(r"\w+", " ".join(groups))}
        modules -= sys.stdlib_module_names
        modules -= {plain_name(part).removesuffix(".py") for each in entries for part in each.parts}
        imports[top] = {other for module in modules for other in tops_of_module[module]}
    return imports


def _check_canvas_merges(tops: Tops, assignment: Assignment) -> None:
    """Raise ValueError if names such as lab_3_1_ann.py and lab_3_2_bo.py would be merged."""
    labels = labels_in("canvas", list(tops))
    is_one_student = len({label.id for label in labels.values()}) == 1
    groups = defaultdict(list)
    for top, label in labels.items():
        # Canvas gives each file a number of its own, so no two names begin alike.
        groups["" if is_one_student else top.removesuffix(label.file)].append(top)
    for group in groups.values():
        if len(group) == 1 or any(_is_usual_name(labels[top].file, assignment) for top in group):
            continue
        agents = [top for top in group if _seems_to_hold_agent(tops[top], assignment)]
        if len(agents) > 1:
            evidence = f"{agents[0]} and {agents[1]} would be one student's"
            raise ambiguous_layout_error("canvas", "names", evidence)


def _label_submissions(layout: str, title: str, tops: Tops, work: list[str]) -> dict[str, Label]:
    """Return the `Label` of each submission. One that does not fit the layout goes by its name."""
    if layout == "single":
        return {top: Label(title, file=top) for top in tops}
    labels = labels_in(layout, list(tops))
    if layout in SYSTEMS and not labels:
        raise ValueError(f"nothing in it is named as in {LAYOUTS[layout].description}")
    names = {top: top if _is_folder(tops[top]) else _stem(top) for top in work if top not in labels}
    uses = Counter(names.values())
    for top, name in names.items():
        # ann.py and ann.ipynb are both Ann's, but agent.py and agent.ipynb may be anyone's.
        if uses[name] > 1 and plain_name(f"{name}.py").lower() in USUAL_FILES:
            name = top
        labels[top] = Label(name, file="" if _is_folder(tops[top]) else top)
    return {top: labels[top] for top in tops if top in labels}


def _make_student(
    labels: dict[str, Label], tops: Tops, assignment: Assignment, shared: list[Entry]
) -> Student:
    """Return the `Student` who submitted these tops, with the files of their last attempt."""
    first = next(iter(labels.values()))
    student = Student(first.name, assignment, first.id, shared=shared, prefix=first.prefix)
    if first.late is not None:
        student.late = any(label.late for label in labels.values())
    attempts: dict[str, list[Entry]] = defaultdict(list)
    for top, label in labels.items():
        for entry in tops[top]:
            parts = entry.parts[1:]
            if label.file:
                parts = (label.file, *parts)
            if parts:  # a file with no name of its own is a receipt
                attempts[label.attempt].append(with_path(entry, parts))

    with_code = [
        attempt
        for attempt, entries in attempts.items()
        if any(is_code(entry.parts[-1]) or is_zip(entry.parts[-1]) for entry in entries)
    ]
    times = {attempt: attempt_time(attempt) for attempt in with_code}
    if len(with_code) > 1 and None in times.values():
        # Their order is unknown. Side by side they get no mark, and the reason names them.
        for attempt in with_code:
            student.entries += [
                with_path(each, (attempt, *each.parts)) for each in attempts[attempt]
            ]
    elif with_code:
        last = max(with_code, key=lambda attempt: times[attempt] or ())
        student.entries = attempts[last]
        student.passed_over = [f"the attempt of {each}" for each in with_code if each != last]
    else:
        student.entries = next(iter(attempts.values()), [])
    return student


def _name_from_metadata(
    students: list[Student], metadata: list[Entry], assignment: Assignment
) -> None:
    """Give Gradescope's numbered submissions their authors' names and IDs.

    A submission that is listed but has no folder is added to `students`, with no files.
    """
    if not metadata:
        return
    try:
        import yaml
    except ImportError:
        raise ValueError("reading Gradescope's names needs PyYAML: pip install pyyaml") from None
    try:
        (text,) = read_texts(metadata, megabytes=200)
        submissions = yaml.load(text, yaml.BaseLoader)  # which makes only strings, lists and dicts
        present = {student.name for student in students}
        students += [Student(name, assignment) for name in submissions if name not in present]
        for student in students:
            people = submissions.get(student.name, {}).get(":submitters")
            if people:
                student.name = ", ".join(person[":name"] for person in people)
                student.member_ids = [person.get(":sid", "") for person in people]
                student.id = " ".join(student.member_ids).strip()
    except (yaml.YAMLError, AttributeError, LookupError, TypeError) as error:
        problem = f"{metadata[0].parts[-1]} cannot be read: {one_line(str(error))}"
        raise ValueError(f"{problem}. Remove it to grade by number") from None


def _shared_entries(path: Path) -> list[Entry]:
    """Return the entries of a file or folder that the teacher shares with every submission."""
    if not path.exists():
        raise ValueError(f"there is no {path} to share")
    if path.is_file():
        return [Entry((path.name,), path)]
    return [with_path(entry, (path.name, *entry.parts)) for entry in list_entries(path)]


def _make_names_unique(students: list[Student]) -> None:
    """Add an ID or a number to each name that several students have, in any letter case."""
    for student in students:
        student.name = one_line(student.name, 80) or student.id
    uses = Counter(student.name.casefold() for student in students)
    taken = set(uses)
    for number, student in enumerate(students, 1):
        if uses[student.name.casefold()] > 1:
            # A bare number would look like a student's ID.
            student.name += f" ({one_line(student.id, 40)})" if student.id else f" #{number}"
            while student.name.casefold() in taken:
                student.name += f" #{number}"
            taken.add(student.name.casefold())
