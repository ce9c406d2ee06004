"""Marks go into the teacher's own export, and nothing else in it changes."""

import csv
import io
import random
import zipfile

import pytest

from mplgames import grade
from mplgames.lab.grading.choice import Assignment
from mplgames.lab.grading.intake import read_download
from mplgames.lab.grading.marks import Marks
from mplgames.lab.running.checking import Verdict
from mplgames.lab.running.outcome import Outcome

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz (1233),Agents (1234),Current Score
,,,,,,Manual Posting,
    Points Possible,,,,,10.00,100.00,(read only)
"Lee, Ann",101,00042,ann,A,9.00,{},90.00
"Ruiz, Bo ""B"" Zoë",102,103,=bo,A,EX,{},
"Ng, Cy",103,101,cy,A,,12.00,12.00
"Oz, Di",104,,di,A,,,
"""
CANVAS_CLASS = {"leeann_101_1_a.py": 62.5, "ruizbo_LATE_102_2_a.py": 0, "ngcy_103_3_a.py": None}
MOODLE = """\
\ufeffIdentifier,"Full name",Status,Grade,"Maximum grade","Last modified (grade)",Comments
"Participant 4411","Zoë O'Neil",Submitted,{},100.00,-,"Two
lines, kept"
"Participant 4412","Bo Ruiz",Submitted,{},100.00,-,
"Participant 4413","Bo Ruiz","No submission",,100.00,-,
"""
GERMAN = """\
ID,"Vollständiger Name",Bewertung,Bestwertung,"Zuletzt geändert (Abgabe)",\
"Zuletzt geändert (Bewertung)"
Teilnehmer/in4411,"Zoë O'Neil",{},"100,00",-,-
Teilnehmer/in4412,"Bo Ruiz",{},"100,00",-,-
"""


def moodle(*people):
    return {f"{name}_{number}_assignsubmission_file/a.py": mark for name, number, mark in people}


MOODLE_CLASS = moodle(("Zoe ONeil", 4411, 62.5), ("Bo Ruiz", 4412, 0))


@pytest.fixture
def marks_of(tmp_path):
    def marks_of(files):
        """Return the marks of a download. With None for a mark, the file could not be loaded."""
        with zipfile.ZipFile(tmp_path / "download.zip", "w") as archive:
            for name in files:
                archive.writestr(name, "")
        download = read_download(tmp_path / "download.zip", Assignment(check_names=("f",)), [])
        outcomes, marks = [], []
        for student in download.students:
            mark = files[student.entries[0].member.filename]
            error = "cannot import" if mark is None else ""
            outcomes.append(Outcome(student, load_error=error, checks={"f": Verdict(True, "")}))
            marks += [] if error else [mark]
        return Marks(download, outcomes, None, lambda passed: marks.pop(0), ["f"])

    return marks_of


@pytest.fixture
def fill(marks_of, tmp_path):
    def fill(files, export, column=None, encoding="utf-8"):
        (tmp_path / "export.csv").write_bytes(export.encode(encoding))
        report = marks_of(files).fill_gradebook(
            tmp_path / "export.csv", tmp_path / "upload.csv", column=column
        )
        assert (tmp_path / "export.csv").read_bytes() == export.encode(encoding)
        return (tmp_path / "upload.csv").read_bytes().decode(encoding), report

    return fill


def test_canvas_and_who_is_on_only_one_side(fill):
    files = CANVAS_CLASS | {"eve_105_4_a.py": 50}
    with pytest.warns(UserWarning, match="no row for: eve"):
        upload, report = fill(files, CANVAS.format("", "7.00"), "Agents (1234)")
    assert upload == CANVAS.format("62.50", "0.00")
    assert str(report).splitlines() == [
        "Filled 2 marks into Agents (1234)",
        "No mark, so left alone: ngcy",
        "Not in the gradebook: eve",
        "Not in the download: Oz, Di (104)",
        "An earlier mark was replaced: ruizbo",
    ]


@pytest.mark.parametrize(
    ("change", "encoding"),
    [
        (lambda text: text.replace("\n", "\r\n"), "utf-8-sig"),
        (lambda text: text.replace("\n", "\r"), "cp1252"),
        (lambda text: text.rstrip(), "utf-8"),
        (lambda text: "Marks for 2026\n\n" + text.replace("\n", "\n\n"), "utf-8"),
        (lambda text: text.replace("Student,ID", "student, id "), "utf-8"),
        (lambda text: text.replace(",", ";").replace(".", ","), "utf-8"),
        (lambda text: text.replace(",", ";"), "utf-8"),
        (lambda text: text.replace(",", "\t"), "utf-8"),
    ],
)
def test_every_other_byte_stays_however_the_file_was_saved(fill, change, encoding):
    upload, _ = fill(CANVAS_CLASS, change(CANVAS.format("", "")), " agents", encoding)
    assert upload == change(CANVAS.format("62.50", "0.00"))


def test_canvas_with_names_in_two_columns_and_the_marks_in_the_last(fill):
    export = "LastName,FirstName,ID,Section,Agents (1234)\nLee,Ann,101,A,"
    assert fill({"leeann_101_1_a.py": 7}, export, "Agents")[0] == export + "7.00"


def test_the_csv_module_sees_one_column_change(fill):
    rng = random.Random(1)
    for _ in range(20):
        rows = [["Student", "ID", "Section", "A (1)", "B (2)"]]
        for number in range(101, 105):
            texts = ["".join(rng.choices('ab ,;"\r\né', k=rng.randrange(6))) for _ in range(3)]
            rows.append([texts[0], str(number), texts[1], "", texts[2]])
        text = io.StringIO()
        csv.writer(text, quoting=rng.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL])).writerows(rows)
        upload, _ = fill(CANVAS_CLASS, text.getvalue(), "A (1)")
        rows[1][3], rows[2][3] = "62.50", "0.00"
        assert list(csv.reader(io.StringIO(upload, newline=""))) == rows


def test_moodle_in_english_and_german(fill):
    upload, report = fill(MOODLE_CLASS, MOODLE.format("", ""))
    assert upload == MOODLE.format("62.50", "0.00")
    assert report.no_submission == ["Bo Ruiz (Participant 4413)"]
    assert fill(MOODLE_CLASS, GERMAN.format("", ""))[0] == GERMAN.format('"62,50"', '"0,00"')


def test_moodle_asks_for_a_column_that_it_cannot_find(fill):
    export = MOODLE.replace("Grade,", "Cijfer,")
    with pytest.raises(ValueError, match=r"say which column.*'Cijfer'"):
        fill(MOODLE_CLASS, export.format("", ""))
    assert fill(MOODLE_CLASS, export.format("", ""), "Cijfer")[0] == export.format("62.50", "0.00")


def test_blind_marking(fill):
    export = "Identifier,Status,Grade,Last modified (grade)\nParticipant 8,,{},\nParticipant 9,,{},"
    files = moodle(("Participant", 9, 1), ("Participant", 8, 2))
    assert fill(files, export.format("", ""))[0] == export.format("2.00", "1.00")


def test_a_team_is_found_by_its_name_since_its_number_may_be_someone_elses(fill):
    export = (
        "Identifier,Full name,Group,Grade,Last modified (grade)\n"
        "Participant 1,Ann Lee,Team B,{},\nParticipant 2,Bo Ruiz,Team A,{},\n"
        "Participant 3,Cy Ng,Team B,{},\n"
    )
    files = moodle(("Team A", 1, 10), ("Team B", 2, 20))
    assert fill(files, export.format("", "", ""))[0] == export.format("20.00", "10.00", "20.00")


def test_a_number_with_another_name_credits_nobody(fill):
    files = moodle(("Zoe ONeil", 4411, 62.5), ("Team A", 4412, 9))
    with pytest.warns(UserWarning, match="Team A"):
        assert fill(files, MOODLE.format("", ""))[0] == MOODLE.format("62.50", "")


@pytest.mark.parametrize(
    ("mark", "cell", "is_out_of_range"),
    [
        ("B+", "B+", False),
        ("=1+1", "'=1+1", False),
        ('good, "very"', '"good, ""very"""', False),
        (float("nan"), "", False),
        (100, "100.00", False),
        (1234.567, "1234.57", True),
        (-3, "-3.00", True),
    ],
)
def test_marks_of_other_kinds(fill, mark, cell, is_out_of_range):
    for files, export, column in [
        ({"leeann_101_1_a.py": mark}, CANVAS, "Agents"),
        (moodle(("Zoë O'Neil", 4411, mark)), MOODLE, None),
    ]:
        upload, report = fill(files, export.format("", ""), column)
        assert (upload, bool(report.out_of_range)) == (export.format(cell, ""), is_out_of_range)


@pytest.mark.parametrize(
    ("files", "export", "column", "cause"),
    [
        (CANVAS_CLASS, CANVAS, None, r"one of 'Quiz \(1233\)', 'Agents \(1234\)'$"),
        (CANVAS_CLASS, CANVAS, "Agents (999)", "no column for marks"),
        (CANVAS_CLASS, CANVAS, "ID", "no column for marks"),
        (CANVAS_CLASS, CANVAS, "Current Score", "no column for marks"),
        (CANVAS_CLASS, CANVAS.replace("Quiz", "Agents"), "Agents", "several columns"),
        (CANVAS_CLASS, CANVAS.replace('"Ng, Cy"', "Ng, Cy"), "Agents", "line 6 has 9 cells"),
        (moodle(("Ann Lee", 101, 5)), CANVAS, "Agents", "marks are for a Moodle download"),
        ({"ann_4411_1_a.py": 5}, MOODLE, None, "marks are for a Canvas download"),
        ({"101.py": 5}, CANVAS, "Agents", "whose IDs do not match"),
        ({"anon_a1B2c_1_a.py": 5}, CANVAS, "Agents", "anonymous"),
        (MOODLE_CLASS, "First name,Last name,ID number,Agents\nBo,Ruiz,4412,", "Agents", "neither"),
        (MOODLE_CLASS, "", None, "neither"),
    ],
)
def test_a_wrong_file_or_column_writes_nothing(fill, tmp_path, files, export, column, cause):
    with pytest.raises(ValueError, match=cause):
        fill(files, export, column)
    assert not (tmp_path / "upload.csv").exists()


def test_moodles_number_cannot_pass_for_a_users_id_in_the_csv(marks_of, tmp_path):
    marks_of(MOODLE_CLASS).to_csv(tmp_path / "marks.csv")
    rows = csv.DictReader((tmp_path / "marks.csv").read_text().splitlines())
    assert [row["student_id"] for row in rows] == ["Participant 4412", "Participant 4411"]


def test_a_zip_of_feedback_is_named_as_moodle_reads_it(marks_of, tmp_path):
    files = moodle(("Bo Ruiz", 7, 10), ("Bo Ruiz", 8, 20))
    marks = marks_of(files | {"Zoë_9_assignsubmission_file_my_bot.py": 30})
    marks.write_feedback(tmp_path / "feedback.zip")
    with zipfile.ZipFile(tmp_path / "feedback.zip") as archive:
        pages = {name: archive.read(name).decode() for name in archive.namelist()}
    for (name, page), number, mark in zip(pages.items(), "789", (10, 20, 30), strict=True):
        # Moodle cuts a name into the person, the participant, two words for a plugin, and a file.
        assert name.split("_", 4)[1:] == [number, "assignsubmission", "file", "feedback.html"]
        assert f">{mark}</td>" in page


def test_the_summary_names_marks_that_need_a_review(marks_of, tmp_path):
    marks = marks_of(CANVAS_CLASS)
    marks.rows["ruizbo"]["review"] = "cell 1 failed"
    (tmp_path / "export.csv").write_text(CANVAS.format("", ""), "utf-8")
    report = marks.fill_gradebook(tmp_path / "export.csv", tmp_path / "upload.csv", "Agents")
    assert str(report).splitlines()[1] == "Filled, but to be reviewed: ruizbo"


@pytest.mark.slow
def test_everyone_in_gradescopes_metadata_has_a_line_in_the_csv(tmp_path):
    pytest.importorskip("yaml")
    metadata = (
        "submission_1:\n  :submitters:\n  - {':name': Ann, ':sid': 14}\n"
        "  - {':name': Bo, ':sid': 15}\n"
        "submission_2:\n  :submitters:\n  - {':name': Cy, ':sid': 16}\n"
    )
    with zipfile.ZipFile(tmp_path / "download.zip", "w") as archive:
        archive.writestr("submission_1/agent.py", "f = 1")
        archive.writestr("submission_metadata.yml", metadata)
    marks = grade(tmp_path / "download.zip", checks={"f": bool}, progress=False)
    marks.to_csv(tmp_path / "marks.csv")
    rows = csv.DictReader((tmp_path / "marks.csv").read_text().splitlines())
    found = [(row["student_id"], row["mark"]) for row in rows]
    assert found == [("14", "100.0"), ("15", "100.0"), ("16", "")]
