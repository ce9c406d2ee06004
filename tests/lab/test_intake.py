"""From a download to one private folder for each student, with no code run."""

import io
import json
import zipfile

import pytest

from mplgames.lab.grading.intake import read_download
from mplgames.lab.running.errors import BadAgentError

PLAY = "def play(position): pass\n"
NOTEBOOK = json.dumps({"cells": [{"cell_type": "code", "source": [PLAY]}]})


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


@pytest.fixture(params=["zip", "folder"])
def download(request, tmp_path):
    def download(files, agent=("", "play")):
        (path := tmp_path / "download.zip").write_bytes(zipped(files))
        if request.param == "folder":
            with zipfile.ZipFile(path) as archive:
                archive.extractall(path := tmp_path / "download")
        return read_download(path, agent, [])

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
        ({"a.py": "", "b.py": ""}, "no file defines 'play'"),
        ({"project.zip": "not a zip"}, "its files cannot be read: BadZipFile"),
    ],
)
def test_the_rule_for_the_file(files, expected, download, tmp_path):
    found = download({"bo.py": ""} | {f"ann/{name}": text for name, text in files.items()})
    result = chosen(found.students[0], tmp_path / "private")
    assert result == expected or (" " in expected and expected in result)


def test_a_zipped_folder_is_a_class_and_a_zipped_project_is_one_student(tmp_path):
    for files, names in [
        (["top/ann.py", "top/bo.py"], ["ann", "bo"]),
        (["top/agent.py", "top/bo.py"], ["top"]),
        (["agent.py", "bo.py"], ["work"]),
        (["agent.py", "bo_1_2_a.py"], ["agent", "bo"]),
    ]:
        (tmp_path / "work.zip").write_bytes(zipped(dict.fromkeys(files, PLAY)))
        found = read_download(tmp_path / "work.zip", ("", "play"), [])
        assert [student.name for student in found.students] == names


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
    monkeypatch.setattr("mplgames.lab.grading.student.MOST_MEGABYTES", 1)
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
