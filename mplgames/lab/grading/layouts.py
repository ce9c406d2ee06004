"""How each course system names the entries of a download, and detecting the system."""

import re
from collections import Counter, defaultdict
from typing import NamedTuple


class Layout(NamedTuple):
    """How one kind of download is arranged.

    Each pattern matches the whole name of a file or folder at the top of the download. It has the
    group "name", and may have "id", "file", "late", "attempt" and "prefix".
    """

    description: str
    patterns: tuple[str, ...] = ()
    own_files: tuple[str, ...] = ()  # what the system adds, which is no student's work


class Label(NamedTuple):
    """The fields in the name of a download's top-level file or folder, such as the student's ID."""

    name: str
    id: str = ""
    file: str = ""  # the name that the student gave it
    late: bool | None = None
    attempt: str = ""
    prefix: str = ""


_CANVAS_FILE = r"(?:\d+_(?=.)|(?=(?:text|link)\.html$))(?P<file>.+)"
#: A date such as 2026_10_03 or 03_10_2026 looks like Canvas's two numbers and a file.
_NO_DATE = r"(?!(?:20\d\d_\d\d?_\d\d?|\d\d?_\d\d?_20\d\d)(?!\d))"

#: A download that several patterns fit equally well follows the earliest, so Canvas's come last.
LAYOUTS = {
    "moodle": Layout(
        "a Moodle download",
        (r"(?P<prefix>(?P<name>.*)_(?P<id>\d+)_assignsubmission_[a-z]+)(?:_(?P<file>.*))?",),
    ),
    "blackboard": Layout(
        "a Blackboard download",
        (r"(?P<name>.+?)_attempt_(?P<attempt>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<file>.+))",),
    ),
    "brightspace": Layout(
        "a Brightspace download",
        (r"(?P<id>\d+)-\d+ - (?P<name>.+?) - (?P<attempt>[^-]*\d{4}.*?)(?: - (?P<file>.+))?",),
        own_files=("index.html",),
    ),
    "gradescope": Layout(
        "a Gradescope export",
        (r"(?P<name>submission_\d+)",),
        own_files=("submission_metadata.yml",),
    ),
    "canvas": Layout(
        "a Canvas download",
        (
            rf"(?P<late>LATE_)?(?P<name>anon)_(?P<id>[^_]+)_{_CANVAS_FILE}",
            rf"(?P<name>.*?)_(?P<late>LATE_)?{_NO_DATE}(?P<id>\d+)_{_CANVAS_FILE}",
        ),
    ),
    "names": Layout("a file or folder for each student"),
    "single": Layout("one student's work"),
}
SYSTEMS = [key for key, layout in LAYOUTS.items() if layout.patterns]

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_BRIGHTSPACE_TIME = re.compile(r"([a-z]{3})[a-z]* (\d+), (\d{4}) (\d\d?)(\d\d)\s([ap])m")


def labels_in(layout: str, tops: list[str]) -> dict[str, Label]:
    """Return the `Label` of each name in `tops` that matches one of the layout's patterns."""
    labels = {}
    for top in tops:
        for pattern in LAYOUTS[layout].patterns:
            match = re.fullmatch(pattern, top)
            if match:
                groups = match.groupdict("")
                late = bool(groups.pop("late")) if "late" in groups else None
                labels[top] = Label(late=late, **groups)
                break
    if layout == "canvas":
        return _without_shared_ids(labels)
    if layout == "blackboard":
        return _without_title(labels)
    return labels


def _without_shared_ids(labels: dict[str, Label]) -> dict[str, Label]:
    """Drop the labels whose number goes with several names, since such a number is no user's ID."""
    names = defaultdict(set)
    for label in labels.values():
        names[label.id].add(label.name)
    return {top: label for top, label in labels.items() if len(names[label.id]) == 1}


def _without_title(labels: dict[str, Label]) -> dict[str, Label]:
    """Shorten Blackboard's TITLE_USER names to USER. The title is the names' common prefix."""
    names = {top: label.name.split("_") for top, label in labels.items()}
    length = 0
    for words in zip(*(name[:-1] for name in names.values()), strict=False):
        if len(set(words)) > 1:
            break
        length += 1
    users = {top: "_".join(name[length:]) for top, name in names.items()}
    return {top: labels[top]._replace(name=user, id=user) for top, user in users.items()}


def choose_system(work: list[str]) -> str | None:
    """Return the system whose layout most of a download follows, or None if there is none.

    `work` names the scripts, notebooks, zips and folders at the top of the download.
    """
    found = {system: labels_in(system, work) for system in SYSTEMS}
    system = max(SYSTEMS, key=lambda name: len(found[name]))
    labels = found[system]
    if not labels:
        return None
    strays = [top for top in work if top not in labels]
    for other in SYSTEMS:
        foreign = [top for top in strays if top in found[other]]
        if foreign:
            raise ValueError(
                f"it mixes {LAYOUTS[system].description} ({next(iter(labels))}) with "
                f"{LAYOUTS[other].description} ({foreign[0]}): grade each by itself, or say which "
                f"it is with {_how_to_choose(system)}"
            )
    if len(labels) > len(strays):
        return system
    files_of_student = Counter((label.name, label.id) for label in labels.values())
    if len(labels) < len(strays) and max(files_of_student.values()) == 1:
        return None  # a few names fit by coincidence, and each has its own row either way
    raise ambiguous_layout_error(
        system, "names", f"{next(iter(labels))} fits the first, {strays[0]} does not"
    )


def attempt_time(attempt: str) -> tuple[int, ...] | None:
    """Return a key that sorts attempts by time, or None if the date is in an unknown form."""
    if re.fullmatch(r"\d{4}(-\d\d){5}", attempt):
        return tuple(map(int, attempt.split("-")))
    match = _BRIGHTSPACE_TIME.fullmatch(attempt.lower())
    if not match or match[1] not in _MONTHS:
        return None
    month, day, year, hour, minute, half = match.groups()
    hour_of_day = int(hour) % 12 + (12 if half == "p" else 0)
    return int(year), _MONTHS.index(month), int(day), hour_of_day, int(minute)


def _how_to_choose(layout: str) -> str:
    """Return how to choose a layout, in Python and on the command line."""
    return f'layout="{layout}" (--layout {layout})'


def ambiguous_layout_error(first: str, second: str, evidence: str) -> ValueError:
    """Return the error for a download that could follow either of two layouts."""
    return ValueError(
        f"it could be {LAYOUTS[first].description}, or {LAYOUTS[second].description}: {evidence}. "
        f"Choose with {_how_to_choose(first)} or {_how_to_choose(second)}"
    )
