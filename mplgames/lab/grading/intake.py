"""Sorting a download by student. One layout is decided for the whole of it."""

import re
import sys
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from ...core.storage.files import naming
from ...core.validation import one_of
from ..running.errors import one_line
from ..running.loading import seems_to_define
from .choice import USUAL_FILES, Assignment, is_code, plain_name
from .entries import HandedFile, is_zip, list_entries, moved, read_texts
from .layouts import (
    LAYOUTS,
    SYSTEMS,
    Label,
    attempt_time,
    choose_system,
    labels_in,
    two_readings,
)
from .student import Student

#: A download's entries, by the name of the file or folder at its top that they are in.
Tops = dict[str, list[HandedFile]]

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
    common = [entry for each in shared for entry in _shared_entries(each)]
    try:
        title, tops = _read_top(path, layout)
    except zipfile.BadZipFile as error:
        raise ValueError(f"{path} cannot be read as a zip: {error}") from None

    work, skipped, helpers = [], [], []
    for top, entries in tops.items():
        if not _could_be_work(top, entries):
            skipped.append(top)
        elif top != path.name and _is_shared(top, entries, assignment):
            helpers.append(top)
        else:
            work.append(top)
    with naming(path):
        layout = layout or _choose_layout(path, tops, work, assignment)
        labels = _label(layout, title, tops, work)
    if not labels:
        raise ValueError(f"{path} has no submissions: each is a .py file, notebook, zip or folder")

    # Data files are no work, but are shared like code if their names begin with an underscore.
    helpers += [top for top in skipped if top.startswith("_")]
    common += [entry for top in helpers if top not in labels for entry in tops[top]]
    explained = {*labels, *helpers, *LAYOUTS[layout].own_files}
    groups: dict[tuple[str, str], dict[str, Label]] = defaultdict(dict)
    for top, label in labels.items():
        groups[label.name, label.id][top] = label
    students = [_student(group, tops, assignment, common) for group in groups.values()]
    if layout == "gradescope":
        _name_from_metadata(students, tops.get(LAYOUTS[layout].own_files[0], []))
    _tell_apart(students)
    return Download(
        students,
        shared=sorted({one_line(entry.parts[0]) for entry in common}),
        skipped=[one_line(top) for top in skipped if top not in explained],
        layout=layout,
    )


def _read_top(path: Path, layout: str | None) -> tuple[str, Tops]:
    """Return a download's name and its entries, less any folder that only wraps the rest."""
    if not (path.is_dir() or is_zip(path.name)):
        return _stem(path.name), {path.name: [HandedFile((path.name,), path)]}
    title = path.name if path.is_dir() else _stem(path.name)
    outer = tops = _by_top(list_entries(path))
    inner_title = title
    while len(tops) == 1 and not _has_labels(tops):
        ((top, entries),) = tops.items()
        inside = [moved(entry, entry.parts[1:]) for entry in entries if any(entry.parts[1:])]
        if not inside:
            break
        inner_title, tops = top, _by_top(inside)
    # On disk, a lone folder is one student's, unless it holds a course system's download.
    if path.is_dir() and not _has_labels(tops) and layout in (None, "names"):
        return title, outer
    return inner_title, tops


def _by_top(entries: list[HandedFile]) -> Tops:
    tops: Tops = {}
    for entry in sorted(entries, key=lambda entry: entry.parts[0].casefold()):
        tops.setdefault(entry.parts[0], []).append(entry)
    return tops


def _has_labels(tops: Tops) -> bool:
    work = [top for top, entries in tops.items() if _could_be_work(top, entries)]
    return any(labels_in(system, work) for system in SYSTEMS)


def _stem(file_name: str) -> str:
    return re.sub(r"(\.py)?\.[^.]*$", "", file_name)


def _is_folder(entries: list[HandedFile]) -> bool:
    return len(entries[0].parts) > 1


def _could_be_work(top: str, entries: list[HandedFile]) -> bool:
    if top.startswith(".") or all(entry.fault for entry in entries):
        return False
    return _is_folder(entries) or is_code(top) or is_zip(top)


def _is_shared(top: str, entries: list[HandedFile], assignment: Assignment) -> bool:
    """Whether something is the teacher's: it begins with an underscore, and holds no agent."""
    return top.startswith("_") and (
        Path(top).stem == "_shared" or not _holds_agent(entries, assignment)
    )


def _code_in(entries: list[HandedFile]) -> list[str]:
    """Return the text of each script and notebook. A notebook's line breaks are unescaped."""
    files = [entry for entry in entries if is_code(entry.parts[-1]) and not entry.fault]
    return [text.replace("\\n", "\n") for text in read_texts(files)]


def _holds_agent(entries: list[HandedFile], assignment: Assignment) -> bool:
    if any(is_zip(entry.parts[-1]) for entry in entries):
        return True
    return any(
        seems_to_define(text, name) for text in _code_in(entries) for name in assignment.names
    )


def _choose_layout(path: Path, tops: Tops, work: list[str], assignment: Assignment) -> str:
    """Return the layout of a download, or raise ValueError if two readings remain."""
    system = choose_system(work)
    if system == "canvas":
        _check_canvas(tops, assignment)
    if system:
        return system
    if not path.is_dir() and not is_zip(path.name):
        return "single"
    usual = [top for top in work if _is_usual(top, assignment)]
    if not usual:
        return "names"

    # With agent.py or main.py at its top, it may be a project, whose files import each other.
    imports = _imports({top: tops[top] for top in work})
    main = usual[0]
    project = {main} | {top for top in work if main in imports[top]}
    while imported := set().union(*(imports[top] for top in project)) - project:
        project |= imported
    is_project = len(project) > 1
    others = [top for top in work if top not in project]
    if path.is_dir():
        return "single" if is_project and not others else "names"
    rivals = [
        top
        for top in others
        if top.lower().endswith(".ipynb") or _holds_agent(tops[top], assignment)
    ]
    if is_project:  # which may have loose scripts, and old copies in folders
        doubts = [top for top in rivals if not _is_folder(tops[top])]
    elif len(rivals) > 1:
        return "names"
    else:
        doubts = rivals or [top for top in others if top not in usual and _code_in(tops[top])]
    if doubts:
        raise two_readings("single", "names", f"it has both {main} and {doubts[0]} at its top")
    return "single"


def _is_usual(top: str, assignment: Assignment) -> bool:
    """Whether a file has a name that any student might give it."""
    return plain_name(top).lower() in {*USUAL_FILES, assignment.file_name.lower()}


def _imports(tops: Tops) -> dict[str, set[str]]:
    """Return, for each file or folder at the top, the others that its code seems to import."""
    tops_of_module = defaultdict(list)
    for top in tops:
        tops_of_module[plain_name(top).removesuffix(".py")].append(top)
    imports = {}
    for top, entries in tops.items():
        statements = _IMPORT.findall("\n".join(_code_in(entries)))
        modules = {word for groups in statements for word in re.findall(r"\w+", " ".join(groups))}
        modules -= sys.stdlib_module_names
        modules -= {plain_name(part).removesuffix(".py") for each in entries for part in each.parts}
        imports[top] = {other for module in modules for other in tops_of_module[module]}
    return imports


def _check_canvas(tops: Tops, assignment: Assignment) -> None:
    """Raise ValueError if names such as lab_3_1_ann.py and lab_3_2_bo.py would be merged."""
    labels = labels_in("canvas", list(tops))
    is_one_student = len({label.id for label in labels.values()}) == 1
    groups = defaultdict(list)
    for top, label in labels.items():
        # Canvas gives each file a number of its own, so no two names begin alike.
        groups["" if is_one_student else top.removesuffix(label.file)].append(top)
    for group in groups.values():
        if len(group) == 1 or any(_is_usual(labels[top].file, assignment) for top in group):
            continue
        agents = [top for top in group if _holds_agent(tops[top], assignment)]
        if len(agents) > 1:
            evidence = f"{agents[0]} and {agents[1]} would be one student's"
            raise two_readings("canvas", "names", evidence)


def _label(layout: str, title: str, tops: Tops, work: list[str]) -> dict[str, Label]:
    """Return whose each submission is. Work that does not follow the layout goes by its name."""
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


def _student(
    labels: dict[str, Label], tops: Tops, assignment: Assignment, shared: list[HandedFile]
) -> Student:
    """Return the student who handed in the files and folders of these labels."""
    first = next(iter(labels.values()))
    student = Student(first.name, assignment, first.id, shared=shared, prefix=first.prefix)
    if first.late is not None:
        student.late = any(label.late for label in labels.values())
    attempts: dict[str, list[HandedFile]] = defaultdict(list)
    for top, label in labels.items():
        for entry in tops[top]:
            # A file with no name of its own is a receipt.
            if parts := ((label.file,) if label.file else ()) + entry.parts[1:]:
                attempts[label.attempt].append(moved(entry, parts))

    with_code = [
        attempt
        for attempt, entries in attempts.items()
        if any(is_code(entry.parts[-1]) or is_zip(entry.parts[-1]) for entry in entries)
    ]
    times = {attempt: time for attempt in with_code if (time := attempt_time(attempt))}
    if len(with_code) > 1 and len(times) < len(with_code):
        # Their order is unknown. Side by side they get no mark, and the reason names them.
        for attempt in with_code:
            student.entries += [moved(each, (attempt, *each.parts)) for each in attempts[attempt]]
    elif with_code:
        last = max(with_code, key=lambda attempt: times.get(attempt, ()))
        student.entries = attempts[last]
        student.passed_over = [f"the attempt of {each}" for each in with_code if each != last]
    else:
        student.entries = next(iter(attempts.values()), [])
    return student


def _name_from_metadata(students: list[Student], metadata: list[HandedFile]) -> None:
    """Give Gradescope's numbered submissions the names and IDs of those who handed them in."""
    if not metadata:
        return
    try:
        import yaml
    except ImportError:
        raise ValueError("reading Gradescope's names needs PyYAML: pip install pyyaml") from None
    try:
        (text,) = read_texts(metadata, megabytes=200)
        submissions = yaml.load(text, yaml.BaseLoader)  # which makes only strings, lists and dicts
        for student in students:
            if people := submissions.get(student.name, {}).get(":submitters"):
                student.name = ", ".join(person[":name"] for person in people)
                student.id = " ".join(person.get(":sid", "") for person in people).strip()
    except (yaml.YAMLError, AttributeError, LookupError, TypeError) as error:
        problem = f"{metadata[0].parts[-1]} cannot be read: {one_line(str(error))}"
        raise ValueError(f"{problem}. Remove it to grade by number") from None


def _shared_entries(path: Path) -> list[HandedFile]:
    if not path.exists():
        raise ValueError(f"there is no {path} to share")
    if path.is_file():
        return [HandedFile((path.name,), path)]
    return [moved(entry, (path.name, *entry.parts)) for entry in list_entries(path)]


def _tell_apart(students: list[Student]) -> None:
    """Give each student a name that no other has, in any letter case."""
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
