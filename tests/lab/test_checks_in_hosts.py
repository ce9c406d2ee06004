"""`grade` with checks gives each function the verdict that it gets when it is checked directly."""

import json
from pathlib import Path

import numpy as np
import pytest

from mplgames import game2048, grade
from mplgames.lab.exercises import check, check_merge

MERGE = "from mplgames.game2048 import merge_line as merge\n"
DOUBLE = "def double(x): return 2 * x\n"


def check_double(function):
    return check(function, lambda x: x + x, [(1,), (5,)])


def asserts(function):
    assert function(2) == 4, "2 should give 4"


def hand_in(folder, files):
    for name, source in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(source)
    return folder


def test_a_check_may_assert_or_return_a_bool(tmp_path):
    files = {
        "ann.py": DOUBLE + "half = lambda x: x / 2\nsize = lambda: [1]",
        "bo.py": "double = abs\nhalf = lambda x: x / 0\nsize = lambda: None",
    }
    checks = {"double": asserts, "half": lambda f: f(4) == 2, "size": lambda f: len(f()) == 1}
    marks = grade(hand_in(tmp_path, files), checks=checks, n_jobs=1, progress=False)
    assert [row["mark"] for row in marks.rows.values()] == [100, 0]
    assert "2 should give 4" in marks.checks["bo"]["double"].explanation
    assert "half raised ZeroDivisionError" in marks.checks["bo"]["half"].explanation
    assert marks.rows["bo"]["review"].startswith("the check of size raised TypeError")


@pytest.mark.slow
def test_a_faulty_check_gives_no_mark(tmp_path):
    checks = {
        "pair": lambda f: (f(3) == 6, "should be 6"),
        "words": lambda f: "ok" if f(3) == 6 else "wrong",
        "number": lambda f: 1 if f(3) == 6 else 0.5,
        "generator": lambda f: (f(n) == 2 * n for n in range(5)),
        "no_file": lambda f: Path("cases.txt").read_text(),
        "late_error": lambda f: f(3) == 6 and 1 / 0,
        "falls_through": lambda f: True if f(3) == 6 else None,
        "array": lambda f: (np.array(f(3)) == 6).all(),
    }
    names = " = ".join(checks)
    files = {"right.py": f"{names} = lambda n: 2 * n", "wrong.py": f"{names} = lambda n: 1"}
    marks = grade(hand_in(tmp_path, files), checks=checks, n_jobs=1, progress=False)
    right, wrong = ([row[name] for name in checks] for row in marks.rows.values())
    assert right == [None] * 6 + [True, True]
    assert wrong == [None] * 5 + [False, None, False]
    assert [row["mark"] for row in marks.rows.values()] == [None, None]
    assert "pair returned (True, 'should be 6'), not a Report or a bool" in str(marks)
    assert "no_file raised FileNotFoundError" in marks.rows["right"]["review"]


@pytest.mark.slow
def test_a_crash_or_a_missing_function_costs_only_that_check(tmp_path):
    cells = [{"cell_type": "code", "source": each} for each in (MERGE, "1 / 0", DOUBLE)]
    wrong = "def double(x): return x * x\n"
    files = {
        "book.ipynb": json.dumps({"cells": cells}),
        "crashes.py": MERGE + "import os\ndef double(x): os._exit(1)",
        "missing.py": MERGE,
        "syntax.py": "def double(:",
        "wrong.py": MERGE + wrong,
    }
    checks = {"double": check_double, "merge": check_merge}
    marks = grade(hand_in(tmp_path, files), checks=checks, progress=False)
    assert [row["mark"] for row in marks.rows.values()] == [100, 50, 50, None, 50]
    assert [name for name, row in marks.rows.items() if row["review"]] == ["book"]
    assert "missing: did not define double" in str(marks)
    exec(wrong, names := {})
    assert marks.checks["wrong"]["double"].explanation == repr(check_double(names["double"]))
    assert "crashed" in marks.checks["crashes"]["double"].explanation


@pytest.mark.slow
def test_checks_beside_games_and_a_check_that_never_ends(tmp_path):
    source = "from mplgames.game2048.agents import greedy as play\ndef double(x):\n while 1: pass"
    hand_in(tmp_path, {"ann.py": MERGE + source})
    checks = {"double": asserts, "merge": lambda merge: merge((2, 2))[1] == 4}
    marks = grade(tmp_path, game2048.Board(2), 2, checks=checks, game_timeout=0.5, progress=False)
    assert (marks.rows["ann"]["mark"], len(marks["ann"])) == (50, 2)
    assert "timeout" in marks.checks["ann"]["double"].explanation


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "give a board"),
        ({"checks": [check_merge]}, "must be a dict"),
        ({"checks": {"my merge": check_merge}}, "must name a student's function"),
        ({"checks": {"merge": True}}, "must be a function"),
        ({"checks": {"merge": check_merge}, "games": 3}, "need a board"),
    ],
)
def test_bad_input(tmp_path, options, cause):
    with pytest.raises(ValueError, match=cause):
        grade(tmp_path, **options)


@pytest.mark.slow
def test_an_agent_that_always_hangs_costs_no_check(tmp_path):
    hand_in(tmp_path, {"ann.py": DOUBLE + "def play(tiles):\n while True: pass"})
    options = {"checks": {"double": asserts}, "move_timeout": 0.1, "progress": False}
    marks = grade(tmp_path, game2048.Board(2), 6, **options)
    assert marks["ann"].reasons[5].startswith("not played")
    assert marks.rows["ann"]["mark"] == 100


@pytest.mark.slow
@pytest.mark.parametrize("board", [None, game2048.Board(2)])
def test_each_function_is_found_in_the_file_that_has_it(tmp_path, board):
    play = "from mplgames.game2048.agents import greedy as play\n"
    triple = "def triple(x): return 3 * x\n"
    moves_away = "import os; os.mkdir('sub'); os.chdir('sub'); open('here', 'w').close()\n"
    moves_away += "def triple(x): return os.path.exists('here') and 3 * x"
    files = {
        "beside/agent.py": play,
        "beside/exercises.py": DOUBLE + triple,
        "demo/main.py": "from q1 import double\nprint(double(2))\n" + play,
        "demo/q1.py": DOUBLE,
        "demo/q2.ipynb": json.dumps({"cells": [{"cell_type": "code", "source": moves_away}]}),
        "half/agent.py": play,
        "half/q1.py": DOUBLE,
        "split/double.py": DOUBLE,
        "split/triple.py": triple,
        "twice/agent.py": play + DOUBLE + triple,
        "twice/final.py": DOUBLE,
    }
    checks = {"double": asserts, "triple": lambda f: f(2) == 6}
    marks = grade(hand_in(tmp_path, files), board, checks=checks, progress=False)
    assert [row["mark"] for row in marks.rows.values()] == [100, 100, 50, 100, 100]
    assert marks.rows["demo"]["file"] == "main.py, q2.ipynb"
    reviews = {name: row["review"] for name, row in marks.rows.items() if row["review"]}
    if board:
        assert "has no function or class 'play'" in reviews.pop("split")
        assert [name for name in marks if marks[name].forfeits] == ["split"]
    assert reviews == {"twice": "agent.py was marked, but final.py also defines double"}


@pytest.mark.slow
def test_a_broken_file_costs_only_its_own_checks(tmp_path):
    broken = "1 / 0\ndef triple(x): return 3 * x"
    files = {
        "ann/q1.py": DOUBLE,
        "ann/q2.py": broken,
        "bo/q1.py": "def double(:",
        "bo/q2.py": broken,
    }
    checks = {"double": asserts, "triple": lambda f: f(2) == 6}
    ann, bo = grade(hand_in(tmp_path, files), checks=checks, progress=False).rows.values()
    assert (ann["mark"], bo["mark"]) == (50, None)
    assert ann["review"].startswith("q2.py could not be imported: ZeroDivisionError")
    assert "q1.py could not be imported: SyntaxError" in bo["first_reason"]
