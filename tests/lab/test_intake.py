"""From a download to one private folder for each student, with no code run."""

import io
import json
import zipfile

import pytest

from mplgames.lab.grading.choice import Assignment
from mplgames.lab.grading.intake import read_download
from mplgames.lab.running.errors import BadAgentError

PLAY = "def play(position): pass\n"
PLAY_IN_ANY_FILE = Assignment(agent_name="play")
NOTEBOOK = json.dumps({"cells": [{"cell_type": "code", "source": [PLAY]}]})


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


@pytest.fixture(params=["zip", "folder"])
def download(request, tmp_path):
    def download(files, agent=PLAY_IN_ANY_FILE, layout=None):
        (path := tmp_path / "download.zip").write_bytes(zipped(files))
        if request.param == "folder":
            with zipfile.ZipFile(path) as archive:
                archive.extractall(path := tmp_path / "download")
        return read_download(path, agent, [], layout)

    return download


def chosen(student, folder):
    try:
        student.unpack(folder)
    except BadAgentError as error:
        return str(error)
    return student.file


def rows(found, folder):
    return {
        each.name: (each.id, each.late, chosen(each, folder / str(number)))
        for number, each in enumerate(found.students)
    }


def test_canvas(download, tmp_path):
    found = download(
        {
            "leeann_11_901_agent-1.py": "from logic import play",
            "leeann_11_902_logic-1.py": PLAY,
            "leeann_12_903_my_2_3_bot.ipynb": NOTEBOOK,
            "ruizbo_LATE_13_904_project.zip": zipped({"project/agent.py": PLAY}),
            "_14_905_agent.py.txt": PLAY,
            "LATE_anon_a1B2c_906_agent (2).py": PLAY,
            "cy_15_text.html": "",
        }
    )
    assert rows(found, tmp_path) == {
        "14": ("14", False, "agent.py.txt"),
        "cy": ("15", False, "it has no .py file or notebook"),
        "anon": ("a1B2c", True, "agent (2).py"),
        "leeann (11)": ("11", False, "agent-1.py"),
        "leeann (12)": ("12", False, "my_2_3_bot.ipynb"),
        "ruizbo": ("13", True, "project/agent.py"),
    }
    assert (tmp_path / "3" / "logic.py").read_text() == PLAY


def test_moodle(download, tmp_path):
    found = download(
        {
            "Zoë O'Neil_7_assignsubmission_file/agent.py": PLAY,
            "Zoë O'Neil_7_assignsubmission_onlinetext/onlinetext.html": "",
            "Participant_8_assignsubmission_file_/bot.py": PLAY,
            "Participant_9_assignsubmission_file_hw_1_2_bot.py": PLAY,
            "Participant_9_assignsubmission_file_helpers.py": "",
        }
    )
    assert rows(found, tmp_path) == {
        "Participant (8)": ("8", None, "bot.py"),
        "Participant (9)": ("9", None, "hw_1_2_bot.py"),
        "Zoë O'Neil": ("7", None, "agent.py"),
    }


def test_whatever_has_no_row_is_named(download):
    names = ["ann.py", "ann.ipynb", "_bo.py", "cy/", "di.rar", ".eve.py", "__MACOSX/._ann.py"]
    found = download(dict.fromkeys(names, PLAY) | {"_tools.py": "", "_shared.py": PLAY})
    assert [student.name for student in found.students] == ["_bo", "ann", "cy"]
    assert (found.shared, found.skipped) == (["_shared.py", "_tools.py"], [".eve.py", "di.rar"])


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"main.py": PLAY, "old/agent.py": PLAY}, "main.py"),
        ({"agent.py": "from src.a import *", "src/a.py": PLAY, "baseline.py": PLAY}, "agent.py"),
        ({"agent.py": "def play(:", "old/agent.py": PLAY}, "agent.py"),
        ({"agent.py": "def Play(p): pass", "baseline.py": PLAY}, "agent.py"),
        ({"main.py": "from bot import *", "bot.py": PLAY, "other.py": PLAY}, "main.py"),
        ({"main.py": "import bot", "bot.py": PLAY, "old/bot.py": PLAY}, "bot.py"),
        ({"main.py": "if __name__ == '__main__':\n from b import play", "b.py": PLAY}, "b.py"),
        ({"test.py": "from bot import play", "bot.py": PLAY}, "bot.py"),
        ({"bot.py": "def play(:", "notes.py": ""}, "bot.py"),
        ({"hw.ipynb": NOTEBOOK, ".ipynb_checkpoints/a.ipynb": NOTEBOOK, "a.py": ""}, "hw.ipynb"),
        ({"bot.py": PLAY, "env/pyvenv.cfg": "", "env/lib/agent.py": PLAY}, "bot.py"),
        ({"bot.py": PLAY, ".history/bot_1.py": PLAY}, "bot.py"),
        ({"bot.py": PLAY, "model.zip": zipped({"weights": ""})}, "bot.py"),
        ({"baseline.py": PLAY, "src/agent.py": PLAY}, "both baseline.py and src/agent.py could"),
        ({"agent.py": PLAY, "agent (2).py": PLAY}, "could be meant"),
        ({"hw.ipynb": NOTEBOOK, "hw.py": "# In[1]:\n" + PLAY}, "hw.ipynb"),
        ({"hw.ipynb": NOTEBOOK, "hw.py": PLAY}, "could be meant"),
        ({"a.py": "", "b.py": ""}, "no file defines 'play'"),
        ({"project.zip": "not a zip"}, "its files cannot be read: BadZipFile"),
    ],
)
def test_the_rule_for_the_file(files, expected, download, tmp_path):
    found = download({"bo.py": ""} | {f"ann/{name}": text for name, text in files.items()})
    result = chosen(found.students[0], tmp_path / "private")
    assert result == expected or (" " in expected and expected in result)


BETTER = "def play(position): return 0, 0\n"
EXPORT = "# In[1]:\nget_ipython().run_line_magic('matplotlib', 'inline')\n# In[2]:\n"


def notebook(*cells):
    return json.dumps({"cells": [{"cell_type": "code", "source": cell} for cell in cells]})


@pytest.mark.parametrize(
    ("files", "rival"),
    [
        ({"agent.py": BETTER, "solution.ipynb": NOTEBOOK}, "solution.ipynb"),
        ({"agent.py": PLAY, "final/agent.py": BETTER}, "final/agent.py"),
        ({"agent.py": PLAY, "backup/agent.py": "# a copy\n" + PLAY}, ""),
        ({"agent.py": "import search\n" + PLAY, "search.py": BETTER}, ""),
        ({"agent.py": PLAY, "hw.ipynb": notebook("%%writefile agent.py\n" + PLAY)}, ""),
        ({"agent.py": PLAY, "hw.ipynb": notebook("%%writefile agent.py\n" + BETTER)}, "hw.ipynb"),
        ({"hw.ipynb": notebook("%matplotlib inline", PLAY), "hw.py": EXPORT + PLAY}, ""),
        ({"hw.ipynb": notebook("%matplotlib inline", PLAY), "hw.py": EXPORT + BETTER}, "hw.py"),
    ],
)
def test_only_a_different_agent_needs_a_review(files, rival, download, tmp_path):
    found = download({f"ann/{name}": text for name, text in files.items()} | {"bo.py": ""})
    ann = found.students[0]
    marked = next(iter(files))
    assert chosen(ann, tmp_path / "private") == marked
    assert ann.review == ([f"{marked} was marked, but {rival} also defines play"] if rival else [])
    assert ann.passed_over == []


def files_of(found):
    return {
        each.name: sorted("/".join(entry.parts) for entry in each.entries if entry.parts[-1])
        for each in found.students
    }


def test_blackboard_takes_the_last_attempt_and_no_receipt(download):
    def entry(user, day, ending):
        return f"Lab_3_2_agents_{user}_attempt_2026-10-{day}-14-22-09{ending}"

    names = [
        *(entry("ann_lee", "03", ending) for ending in (".txt", "_agent.py", "_old.py")),
        *(entry("ann_lee", "11", ending) for ending in (".txt", "_my_bot.py")),
        *(entry("20417", "03", ending) for ending in (".txt", "_agent.py", "_logic.py")),
        entry("cy", "04", ".txt"),
    ]
    found = download(dict.fromkeys(names, PLAY))
    assert (found.layout, found.skipped) == ("blackboard", [])
    assert files_of(found) == {
        "20417": ["agent.py", "logic.py"],
        "ann_lee": ["my_bot.py"],
        "cy": [],
    }
    assert found.students[1].passed_over == ["the attempt of 2026-10-03-14-22-09"]


def test_brightspace_orders_attempts_by_time_and_keeps_namesakes_apart(download):
    names = [
        "397063-2557369 - Ann Lee-Ng - Sep 24, 2026 926 PM/first.py",
        "397063-2557369 - Ann Lee-Ng - Oct 2, 2026 1226 PM/second.py",
        "397063-2557369 - Ann Lee-Ng - Oct 2, 2026 126 PM/third.py",
        "397063-2557369 - Ann Lee-Ng - Oct 3, 2026 1005 AM/report.pdf",
        "397064-2557369 - Ann Lee-Ng - Sep 24, 2026 926 PM/agent.py",
        "397065-2557369 - Bo - 24 sept. 2026 2126/agent.py",
        "397065-2557369 - Bo - 2 oct. 2026 0900/agent.py",
        "index.html",
    ]
    found = download(dict.fromkeys(names, PLAY))
    assert (found.layout, found.skipped) == ("brightspace", [])
    assert files_of(found) == {
        "Ann Lee-Ng (397063)": ["third.py"],
        "Ann Lee-Ng (397064)": ["agent.py"],
        "Bo": ["2 oct. 2026 0900/agent.py", "24 sept. 2026 2126/agent.py"],
    }


def test_gradescope_takes_names_from_its_metadata(download):
    pytest.importorskip("yaml")
    metadata = (
        "---\nsubmission_101:\n  :submitters:\n  - :name: Zoë Lee\n    :sid: '007'\n"
        "  :created_at: 2026-10-03 14:22:09.000000000 Z\n"
        "submission_102:\n  :submitters:\n  - :name: Bo\n    :sid:\n  - :name: 'No'\n"
    )
    files = {f"submission_{number}/agent.py": PLAY for number in (101, 102, 103)}
    files["submission_metadata.yml"] = metadata
    found = download({f"assignment_55_export/{name}": text for name, text in files.items()})
    assert (found.layout, found.skipped) == ("gradescope", [])
    people = [(each.name, each.id) for each in found.students]
    assert people == [("Zoë Lee", "007"), ("Bo, No", ""), ("submission_103", "")]


@pytest.mark.parametrize(
    "names",
    [
        ["ann_2026_10_03.py", "bo_2026_10_04.py"],
        ["ann_2025_10_03.py", "bo_2026_11_04.py"],
        ["ann_03_10_2026.py", "bo_04_10_2026.py"],
        ["ann_3_1_agent.py", "bo_3_1_agent.py"],
        ["ann.py", "bo.py", "cy_1_2_final.py"],
        ["agent.py", "ann.ipynb", "bo.ipynb", "cy.ipynb"],
        ["agent.py", "agent(1).py", "agent(2).py", "agent.ipynb"],
        ["Ann.py", "ann.ipynb", "ann (1).py", "ann (2).py"],
    ],
)
def test_names_that_only_look_like_a_layout_each_get_a_row(download, names):
    found = download({name: NOTEBOOK if name.endswith("ipynb") else PLAY for name in names})
    assert found.describe() == f"Read as a file or folder for each student: {len(names)} students"
    assert sorted(files_of(found).values()) == sorted([name] for name in names)
    assert len({name.casefold() for name in files_of(found)}) == len(names)
    assert not any(student.id for student in found.students)


def test_a_file_added_to_a_canvas_download_gets_a_row_of_its_own(download):
    names = ["ann_1_11_agent.py", "ann_1_12_logic.py", "bo_2_13_agent.py", "cy_2026_10_03.py"]
    found = download(dict.fromkeys(names, PLAY))
    assert found.describe() == "Read as a Canvas download: 3 students"
    assert [(each.name, each.id) for each in found.students][1:] == [
        ("bo", "2"),
        ("cy_2026_10_03", ""),
    ]


@pytest.mark.parametrize(
    ("names", "students"),
    [
        (["lab_3_1_ann.py", "lab_3_2_bo.py"], {"canvas": 1, "names": 2}),
        (["cs_1_1_ann.py", "cs_1_1_bo.py", "cs_2_1_cy.py"], {"canvas": 2, "names": 3}),
        (["agent.py", "bo_1_2_a.py"], {"canvas": 2, "names": 2}),
        (["ann_1_2_a.py", "Bo_3_assignsubmission_file/a.py"], {"moodle": 2}),
    ],
)
def test_two_readings_are_refused_until_one_is_chosen(download, names, students):
    files = dict.fromkeys(names, PLAY)
    with pytest.raises(ValueError) as refusal:
        download(files)
    for layout, count in students.items():
        assert f'layout="{layout}" (--layout {layout})' in str(refusal.value)
        assert len(download(files, layout=layout).students) == count


@pytest.mark.parametrize(
    ("layout", "cause"), [("sakai", "unknown layout"), ("moodle", "nothing in it is named as in")]
)
def test_a_layout_that_cannot_be_used(download, layout, cause):
    with pytest.raises(ValueError, match=cause):
        download({"ann.py": PLAY}, layout=layout)


@pytest.mark.parametrize(
    ("files", "names"),
    [
        ({"top/ann.py": PLAY, "top/bo.py": PLAY}, ["ann", "bo"]),
        ({"top/agent.py": "from bot import play", "top/bot.py": PLAY}, ["top"]),
        ({"agent.py": PLAY, "data/weights.txt": ""}, ["work"]),
        ({"agent.py": PLAY, "run_1_50_log.txt": "", "run_2_50_log.txt": ""}, ["work"]),
        ({"agent.py": PLAY, "main.py": "import os, agent", "old/agent.py": PLAY}, ["work"]),
        ({"agent.py": PLAY, "tests/test_it.py": "from agent import play"}, ["work"]),
        ({"agent.py": f"import random\n{PLAY}", "random.py": PLAY}, None),
        ({"agent.py": PLAY, "bo.py": "def Play(position): pass"}, None),
        ({"agent.py": PLAY, "agent(1).py": PLAY}, None),
        (dict.fromkeys(["agent.py", "bo.py"], f"import kit\n{PLAY}") | {"kit.py": ""}, None),
        ({"agent.py": PLAY, "main.py": "import agent", "ann.py": PLAY, "bo.py": PLAY}, None),
    ],
)
def test_a_zipped_folder_is_a_class_and_a_zipped_project_is_one_student(tmp_path, files, names):
    (path := tmp_path / "work.zip").write_bytes(zipped(files))
    if names is None:
        with pytest.raises(ValueError, match=r"--layout single.*--layout names"):
            read_download(path, PLAY_IN_ANY_FILE, [])
        (student,) = read_download(path, PLAY_IN_ANY_FILE, [], "single").students
        assert len(student.entries) == len(files)
    else:
        assert list(files_of(read_download(path, PLAY_IN_ANY_FILE, []))) == names


def nested(depth):
    return zipped({"in.zip": nested(depth - 1)} if depth > 1 else {"agent.py": PLAY})


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (nested(3), "ann/in/in/agent.py"),
        (nested(4), "limit of 3 zips deep"),
        (zipped({"a/" * 30 + "agent.py": PLAY}), "limit of 20 folders deep"),
        (zipped({f"{number}.py": "" for number in range(5001)}), "limit of 5,000 files"),
        (zipped({"agent.py": PLAY, "zeros": bytes(2 * 10**6)}), "or 1 MB"),
    ],
    ids=["zips", "too many zips", "folders", "files", "size"],
)
def test_limits_on_archives(content, expected, download, tmp_path, monkeypatch):
    monkeypatch.setattr("mplgames.lab.grading.student.MAX_MEGABYTES", 1)
    assert expected in chosen(download({"ann.zip": content}).students[0], tmp_path / "private")
    assert not list(tmp_path.rglob("zeros"))


def test_nothing_is_written_outside_the_private_folder(download, tmp_path):
    outside = ["../../out.py", f"{tmp_path.as_posix()}/out.py", "..\\..\\out.py", "C:/out.py"]
    inner = zipped(dict.fromkeys([*outside, "agent.py"], PLAY))
    (student,) = download({"ann.zip": inner}).students
    assert chosen(student, tmp_path / "private") == "ann/agent.py"
    assert not list(tmp_path.rglob("out.py"))
    assert len(student.passed_over) == len(outside)


@pytest.mark.parametrize(
    ("use", "old", "new"),
    [
        ("import logic", "logic.py", "logic-1.py"),
        ("from logic import x", "logic-1.py", "logic-2.py"),
        ("open('weights.txt')", "weights.txt", "weights (2).txt"),
    ],
)
def test_two_versions_of_a_file_in_use_get_no_mark(download, tmp_path, use, old, new):
    files = {"ann/agent.py": f"{use}\n{PLAY}", f"ann/{old}": "x = 1", f"ann/{new}": "x = 2"}
    reason = rows(download(files), tmp_path)["ann"][2]
    assert old in reason and new in reason and "could be meant" in reason


def test_namesakes_with_no_id_get_numbers_that_look_like_none(download):
    found = download({"Bo.ipynb": NOTEBOOK, "bo.py": PLAY})
    assert [student.name for student in found.students] == ["Bo #1", "bo #2"]
