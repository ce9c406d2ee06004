"""Filling one column of a gradebook that was exported from Canvas or Moodle.

The file is edited as text, cell by cell, so that every other byte of it stays as it was.
"""

import re
import unicodedata
import warnings
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from math import isfinite
from typing import Any, NamedTuple

from ...core.storage.files import FilePath, prefix_errors_with_path, read_bytes, write_atomically
from ..running.safe_text import one_line
from .intake import Download
from .layouts import LAYOUTS
from .student import Student

MAX_MEGABYTES = 20
#: How many rows may come before the headings.
_MAX_TITLE_ROWS = 20
_SEPARATORS = ",;\t"
_EXPORTS = {"canvas": "Canvas's gradebook", "moodle": "Moodle's grading worksheet"}
#: The columns of Canvas's gradebook that say who a student is.
_STUDENT_COLUMNS = re.compile(
    r"student|lastname|firstname|id|sis .*|integration id|root account|section"
)
#: Moodle's "Participant 4411", in any language.
_PARTICIPANT = re.compile(r"(\D+)(\d+)")
_IN_BRACKETS = re.compile(r"(.*?) *[(（]([^()（）]+)[)）]")
_NUMBER = re.compile(r"-?\d+(?:([.,])\d+)?")


class _Cell(NamedTuple):
    """A cell's text, and its start and end in the file's text, including any quotes."""

    text: str
    start: int
    end: int


_Row = list[_Cell]


@dataclass(repr=False)
class FilledGradebook:
    """What `Marks.fill_gradebook` did. It prints as a summary, to read before you upload.

    Attributes
    ----------
    column : str
        The heading of the column.
    filled : list of str
        The submissions whose marks were written.
    to_review : list of str
        Those among them that have a line in the `review` column.
    no_mark : list of str
        Those that have no mark. Their cells were left alone.
    not_in_gradebook : list of str
        Those that have no row in the gradebook.
    no_submission : list of str
        The students in the gradebook who have nothing in the download.
    replaced : list of str
        The submissions whose cells held another mark.
    out_of_range : list of str
        Those whose marks are below 0 or above the column's maximum. Moodle ignores such marks.
    """

    column: str
    filled: list[str] = field(default_factory=list)
    to_review: list[str] = field(default_factory=list)
    no_mark: list[str] = field(default_factory=list)
    not_in_gradebook: list[str] = field(default_factory=list)
    no_submission: list[str] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)
    out_of_range: list[str] = field(default_factory=list)

    def __repr__(self) -> str:
        groups = {
            "Filled, but to be reviewed": self.to_review,
            "No mark, so left alone": self.no_mark,
            "Not in the gradebook": self.not_in_gradebook,
            "Not in the download": self.no_submission,
            "An earlier mark was replaced": self.replaced,
            "Below 0 or above the column's maximum": self.out_of_range,
        }
        count = f"{len(self.filled):,} {'mark' if len(self.filled) == 1 else 'marks'}"
        lines = [f"{heading}: {'; '.join(names)}" for heading, names in groups.items() if names]
        return "\n".join([f"Filled {count} into {self.column}", *lines])


class Gradebook:
    """A parsed export, and the column that is to be filled. A wrong file raises ValueError."""

    def __init__(self, path: FilePath, column: str | None) -> None:
        self._path = path
        with prefix_errors_with_path(path):
            # Bytes that are not UTF-8, as from Excel, are written back as they were.
            self._text = read_bytes(path, MAX_MEGABYTES).decode("utf-8", "surrogateescape")
            self._find_headings()
            self._find_students()
            self._column = self._find_column(column)

    def _find_headings(self) -> None:
        """Find the separator, the course system, the headings, the ID column and the data rows."""
        if "\0" in self._text:
            raise ValueError("this is not UTF-8 text: use the export as it was downloaded, as CSV")
        for separator in _SEPARATORS:
            rows = _split_csv(self._text, separator)
            for number, row in enumerate(rows[:_MAX_TITLE_ROWS]):
                headings = [_normalise_heading(cell.text) for cell in row]
                below = rows[number + 1 :]
                if "id" in headings[1:3] and len(headings) > 3:
                    self._system = "canvas"
                    self._id_column = headings.index("id")
                elif _is_worksheet(headings, below):
                    self._system = "moodle"
                    self._id_column = 0
                else:
                    continue
                self._separator = separator
                self._rows = below
                self._headings = [cell.text for cell in row]
                return
        raise ValueError(
            "this is neither Canvas's gradebook, which begins with the columns Student and ID, nor "
            "Moodle's grading worksheet, which begins with Identifier and comes from the "
            "assignment's own page"
        )

    def _find_students(self) -> None:
        """Find the students' rows, and Canvas's row of points. Blank rows are passed over."""
        self._students: list[_Row] = []
        self._points_row: _Row | None = None
        for row in self._rows:
            is_student = len(row) > self._id_column and self._student_id(row) != ""
            if len(row) == len(self._headings):
                if is_student:
                    self._students.append(row)
                elif not self._students and row[0].text:
                    self._points_row = row
            elif is_student or any(cell.text for cell in row[len(self._headings) :]):
                line = len(re.findall(r"\r\n?|\n", self._text[: row[0].start])) + 1
                counts = f"{len(row)} cells, but there are {len(self._headings)} headings"
                raise ValueError(f"line {line} has {counts}: export the file again")

    def _student_id(self, row: _Row) -> str:
        """Return the ID in a row, or "" if the row is not a student's."""
        pattern = r"()(\d+)" if self._system == "canvas" else _PARTICIPANT
        match = re.fullmatch(pattern, row[self._id_column].text)
        return match[2] if match else ""

    def _student_name(self, row: _Row) -> str:
        """Return a row's student as "name (ID)", for the summary."""
        if self._system == "canvas":
            name = ", ".join(cell.text for cell in row[: self._id_column])
            return one_line(f"{name} ({self._student_id(row)})")
        return one_line(f"{row[1].text} ({row[0].text})")

    def _find_column(self, column: str | None) -> int:
        """Return the index of the column to fill, or raise ValueError with the choices."""
        keys = dict(enumerate(map(_normalise_heading, self._headings)))
        if self._system == "canvas":
            choices = [
                index
                for index, key in keys.items()
                if index > self._id_column and key and not _STUDENT_COLUMNS.fullmatch(key)
                if not (self._points_row and _IN_BRACKETS.fullmatch(self._points_row[index].text))
            ]  # the points of a total are "(read only)"
        else:
            choices = [index for index, key in keys.items() if index > 0 and key]
        parts = {index: _IN_BRACKETS.fullmatch(keys[index]) for index in choices}

        if column is not None:
            wanted = _normalise_heading(str(column))
            found = [index for index in choices if keys[index] == wanted]
            found = found or [index for index, part in parts.items() if part and part[1] == wanted]
            problem = f"{'several columns are' if found else 'no column for marks is'} {column!r}"
        else:
            # In most languages "Last modified (grade)" ends in the heading of Moodle's column.
            endings = {part[2] for part in parts.values() if part and self._system == "moodle"}
            found = [index for index in choices if keys[index] in endings]
            problem = "say which column to fill"
        if len(found) == 1:
            return found[0]
        headings = ", ".join(repr(one_line(self._headings[index])) for index in choices)
        raise ValueError(f"{problem}: give column= (--column) as one of {headings}")

    def fill(
        self, upload: FilePath, download: Download | None, marks: Mapping[str, Any]
    ) -> FilledGradebook:
        """Write a copy of the export with `marks`, whose keys are the names in `download`."""
        with prefix_errors_with_path(self._path):
            if download is None or download.layout != self._system:
                source = LAYOUTS[download.layout].description if download else "a list of agents"
                raise ValueError(
                    f"this is {_EXPORTS[self._system]}, but the marks are for {source}, whose IDs "
                    f"do not match it. Grade {LAYOUTS[self._system].description}, or use to_csv"
                )
            rows_of = self._match_rows(download.students)
        report = FilledGradebook(one_line(self._headings[self._column]))
        decimal_sign = self._decimal_sign()
        edits: list[tuple[_Cell, str]] = []
        for name, rows in rows_of.items():
            text = _mark_text(marks.get(name), decimal_sign)
            if not rows:
                report.not_in_gradebook.append(name)
            elif not text:
                report.no_mark.append(name)
            else:
                report.filled.append(name)
                cells = [row[self._column] for row in rows]
                edits += [(cell, text) for cell in cells]
                if any(
                    cell.text and _number_or_text(cell.text) != _number_or_text(text)
                    for cell in cells
                ):
                    report.replaced.append(name)
                if not self._is_in_range(text, rows[0]):
                    report.out_of_range.append(name)
        matched = {row[0] for rows in rows_of.values() for row in rows}
        report.no_submission = [
            self._student_name(row) for row in self._students if row[0] not in matched
        ]

        write_atomically(upload, self._text_with_edits(edits).encode("utf-8", "surrogateescape"))
        if report.not_in_gradebook:
            names = "; ".join(report.not_in_gradebook)
            warnings.warn(f"the gradebook has no row for: {names}", stacklevel=3)
        return report

    def _match_rows(self, students: list[Student]) -> dict[str, list[_Row]]:
        """Return the gradebook's rows for each submission, by name. A team has several rows."""
        rows_by_id: dict[str, list[_Row]] = {}
        for row in self._students:
            rows_by_id.setdefault(self._student_id(row), []).append(row)
        rows_of = {student.name: rows_by_id.get(student.id, []) for student in students}
        if self._system == "moodle":
            rows_of = self._match_moodle_names(students, rows_of)
        # A row that two submissions could claim gets neither mark.
        claims = Counter(row[0] for rows in rows_of.values() for row in rows)
        rows_of = {
            name: [row for row in rows if claims[row[0]] == 1] for name, rows in rows_of.items()
        }
        if not any(rows_of.values()):
            example = f"{students[0].name} with the ID {students[0].id or 'missing'}"
            raise ValueError(
                f"it has none of the download's students, such as {example}. Is it of another "
                "course or assignment, or is only one of the two anonymous?"
            )
        return rows_of

    def _match_moodle_names(
        self, students: list[Student], by_id: dict[str, list[_Row]]
    ) -> dict[str, list[_Row]]:
        """Keep the matches by ID whose names agree, or match by team name if more fit that way.

        The names are needed because a team's number may also be a participant's number.
        """
        names = {student.name: _name_words(student.prefix.split("_")[0]) for student in students}
        is_blind = len(students) > 1 and len(set(names.values())) == 1
        best = {
            name: [row for row in rows if is_blind or _has_name(row, names[name])]
            for name, rows in by_id.items()
        }
        # In team work, one column has the names that the download has.
        for index in set(range(2, len(self._headings))) - {self._column}:
            members: dict[tuple[str, ...], list[_Row]] = {}
            for row in self._students:
                team = _name_words(row[index].text)
                if team:
                    members.setdefault(team, []).append(row)
            by_team = {name: members.get(words, []) for name, words in names.items()}
            if sum(map(bool, by_team.values())) >= max(sum(map(bool, best.values())), 1):
                best = by_team
        return best

    def _decimal_sign(self) -> str:
        """Return the decimal separator of the export's marks, or else a guess by delimiter."""
        texts = [cell.text for row in self._rows for cell in row[self._column :]]
        signs = Counter(text[-3] for text in texts if re.fullmatch(r"\d+[.,]\d\d", text))
        if signs:
            return signs.most_common(1)[0][0]
        return "," if self._separator == ";" else "."

    def _is_in_range(self, text: str, row: _Row) -> bool:
        """Return whether a mark is from 0 to the column's maximum. A mark in words always is."""
        if self._system == "canvas":
            beside = self._points_row[self._column :] if self._points_row else []
        else:
            beside = row[self._column + 1 :]  # "Maximum grade"
        mark = _number_or_text(text)
        maximum = _number_or_text(beside[0].text) if beside else ""
        if isinstance(mark, str):
            return True
        return mark >= 0 and (isinstance(maximum, str) or mark <= maximum)

    def _text_with_edits(self, edits: list[tuple[_Cell, str]]) -> str:
        """Return the export's text with these cells replaced, quoted where necessary."""
        pieces = []
        position = 0
        for cell, text in sorted(edits, key=lambda edit: edit[0].start):
            if self._text.startswith('"', cell.start) or self._separator in text or '"' in text:
                text = '"' + text.replace('"', '""') + '"'
            pieces += [self._text[position : cell.start], text]
            position = cell.end
        return "".join([*pieces, self._text[position:]])


def _split_csv(text: str, separator: str) -> list[_Row]:
    """Return the rows of CSV text. Unlike the csv module, this records where each cell is."""
    pattern = re.compile(
        rf'( *"(?P<quoted>(?:[^"]|"")*+)" *|[^{separator}\r\n]*)(?P<end>{separator}|\r\n?|\n|\Z)'
    )
    rows: list[_Row] = [[]]
    for match in pattern.finditer(text, 1 if text.startswith("\ufeff") else 0):
        value = match[1] if match["quoted"] is None else match["quoted"].replace('""', '"')
        rows[-1].append(_Cell(value.strip(), *match.span(1)))
        if not match["end"]:
            break
        if match["end"] != separator:
            rows.append([])
    return [row for row in rows if any(cell.text for cell in row)]


def _is_worksheet(headings: list[str], below: list[_Row]) -> bool:
    """Return whether these are the headings of Moodle's grading worksheet.

    A participant must follow them, and one heading must end in brackets. That heading is "Last
    modified (grade)", without which Moodle refuses the file.
    """
    return (
        len(headings) > 2
        and any(_IN_BRACKETS.fullmatch(heading) for heading in headings)
        and any(_PARTICIPANT.fullmatch(row[0].text) for row in below[:1])
    )


def _normalise_heading(heading: str) -> str:
    """Return a heading in the form for comparing: normalised Unicode, case and spaces."""
    return " ".join(unicodedata.normalize("NFC", heading).casefold().split())


def _name_words(name: str) -> tuple[str, ...]:
    """Return a name's words, without the case, accents and signs that a file's name may lose."""
    letters = unicodedata.normalize("NFKD", name.replace("_", " ")).casefold()
    return tuple(
        "".join(letter for letter in letters if letter.isalnum() or letter.isspace()).split()
    )


def _has_name(row: _Row, name: tuple[str, ...]) -> bool:
    """Return whether a worksheet's row contains a word of `name`.

    Under blind marking, that word is "Participant".
    """
    identifier = row[0].text.rstrip("0123456789")
    return not set(name).isdisjoint(_name_words(f"{identifier} {row[1].text}"))


def _number_or_text(text: str) -> float | str:
    """Return a cell's text as a float if it is a number, or else unchanged."""
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else text


def _mark_text(mark: Any, decimal_sign: str) -> str:
    """Return a mark as it goes into a cell, or "" if there is none."""
    if mark is None:
        return ""
    if isinstance(mark, str):  # a letter, or a word of a scale, which must not become a formula
        text = one_line(mark)
        return (
            f"'{text}" if text.startswith(tuple("=+-@")) and _number_or_text(text) == text else text
        )
    try:
        number = float(mark)
    except (TypeError, ValueError):
        raise ValueError(f"a mark must be a number or text, not {mark!r:.60}") from None
    return f"{number:.2f}".replace(".", decimal_sign) if isfinite(number) else ""
