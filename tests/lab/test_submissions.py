"""What students hand in gets the mark of the agent in it, or else no mark."""

import csv
import json
import multiprocessing
import re
import sys
from pathlib import Path

import numpy as np
import pytest

from mplgames import evaluate, game2048, grade, minesweeper
from mplgames.__main__ import main

ROOT = Path(__file__).parents[2]
TILES, GAMES = game2048.Board(3), 3
GREEDY = "from mplgames.game2048.agents import greedy\n"
PLAY = GREEDY + "def play(tiles): return greedy(tiles)\n"
DEMO = (
    "from mplgames import evaluate, game2048\nresults = evaluate(play, game2048.Board(), 10**8)\n"
)
#: Plays well only once a dict has been filled in.
TRAINED = GREEDY + "W = {}\ndef play(tiles): return greedy(tiles) if W else 'left'\n"
TUNE = "from mplgames import evaluate, game2048\nsmall = game2048.Board(2)\n"


def notebook(*cells):
    code = [{"cell_type": "code", "source": cell.splitlines(keepends=True)} for cell in cells]
    return json.dumps({"cells": [{"cell_type": "markdown", "source": "Words."}, *code]})


GREEDY_IN_THE_END = {
    "demo.py": PLAY + DEMO + "print(results)\nresults.plot()",
    "demo_in_main.py": PLAY + "def main():\n " + DEMO.replace("\n", "\n ") + "\nmain()",
    "demo_fails.py": PLAY + "input('Press Enter')\nraise SystemExit",
    "demo_in_helper/main.py": "from bot import play",
    "demo_in_helper/bot.py": PLAY + DEMO,
    "late_helper/agent.py": "def play(tiles):\n import bot\n return bot.play(tiles)",
    "late_helper/bot.py": PLAY + DEMO,
    "own_evaluate.py": TRAINED + "def evaluate(): W[0] = 1\nevaluate()",
    "tuned.py": TRAINED + TUNE + "for n in [1]:\n W[n] = evaluate(greedy, small, 2, n_jobs=2)",
    "tuned_inside.py": TRAINED + TUNE + "def fit(): W.update(a=evaluate(greedy, small, 1))\nfit()",
    "tuned_by_argument.py": TRAINED
    + TUNE
    + "def fit(w): w[0] = evaluate(greedy, small, 1)\nfit(W)",
    "tuned_by_alias.py": TRAINED + TUNE + "w = W\nw[0] = evaluate(greedy, small, 1)",
    "demo_calls_it.py": TRAINED + "W[0] = 1\nwhile True: print(play(input()))",
    "relative/agent.py": "from .logic import play",
    "relative/logic.py": PLAY,
    "source/src/agent.py": "from src.logic import play",
    "source/src/logic.py": "from .more import *",
    "source/src/more.py": PLAY,
    "shadow/agent.py": "from queue import play",
    "shadow/queue.py": PLAY,
    "shares.py": "import _tools\nfrom given import other as play\nopen('given.py').close()",
    "slow_import/agent.py": PLAY.replace("return", "import slow; return"),
    "slow_import/slow.py": "import time; time.sleep(2.2)",
    "cells.ipynb": notebook(
        "%matplotlib widget\n!pip install x\nfrom google.colab import drive",
        "def play(tiles): return 'left'",
        "def unfinished(:",
        "%%bash\nls",
        TRAINED,
        "%%time\nW[0] = 1",
        DEMO + "display(results)",
    ),
    "pasted.ipynb": notebook(TRAINED, "  W[0] = 1\n  W[1] = 1"),
    "profiled.ipynb": notebook(TRAINED, "%%prun\nW[0] = 1"),
    "copies_alike/agent.py": "from logic import play\nopen('part-1.txt').close()",
    "copies_alike/logic.py": PLAY,
    "copies_alike/logic (2).py": PLAY,
    "copies_alike/part-1.txt": "1",
    "copies_alike/part-2.txt": "2",
    "fetches.ipynb": notebook(TRAINED, "if not W:\n    !wget weights\n    W[0] = 1"),
    "runs/work.ipynb": notebook("%run logic.py", "def play(tiles): return greedy(tiles)"),
    "runs/logic.py": GREEDY,
    "writes.ipynb": notebook(
        "%%writefile bot.py\n" + GREEDY, "%%writefile -a bot.py\nplay = greedy"
    ),
    "exported.py": "# In[1]:\nget_ipython().run_line_magic('matplotlib', 'widget')\n"
    + TRAINED
    + "get_ipython().run_cell_magic('time', '', 'W[0] = 1\\n')\ndisplay(W)\n"
    + DEMO,
}
NO_MARK = {
    "copies.py": ("from demo import play", "No module named 'demo'"),
    "climbs.py": ("import sys; sys.path.append('..')\nfrom demo import play", "No module named"),
    "lucky.py": ("from model_answer import play", "No module named 'model_answer'"),
    "lacks.py": ("import not_installed\n" + PLAY, "No module named 'not_installed'"),
    "untrained.py": (TRAINED + "W.update(a=open('weights'))", "FileNotFoundError"),
    "mistyped.ipynb": (notebook(PLAY, "def play(tiles)\n return 0"), "SyntaxError"),
    "runs_nothing.ipynb": (notebook("%run logic.py", PLAY), "logic.py"),
    "damaged.ipynb": ("{", "JSONDecodeError"),
}


def hand_in(folder, files):
    for name, source in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(source, "utf-8")
    return folder


def student(file_name):
    return Path(Path(file_name).parts[0]).stem


@pytest.fixture(scope="module")
def marks(tmp_path_factory):
    files = GREEDY_IN_THE_END | {name: source for name, (source, _) in NO_MARK.items()}
    desk = hand_in(tmp_path_factory.mktemp("desk"), {"model_answer.py": PLAY})
    hand_in(desk, {"given.py": GREEDY + "other = greedy", "class/_tools.py": "best = 0"})
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(desk)
        patch.syspath_prepend(desk)
        folder = hand_in(desk / "class", files)
        return grade(folder, TILES, GAMES, shared="given.py", move_timeout=1, progress=False)


@pytest.mark.parametrize("name", sorted(set(map(student, GREEDY_IN_THE_END))))
def test_the_agent_gets_its_mark(marks, name):
    expected = evaluate(game2048.agents.greedy, TILES, GAMES).mean_score
    assert (marks.rows[name]["first_reason"], marks.rows[name]["mark"]) == ("", expected)


@pytest.mark.parametrize("file_name", NO_MARK)
def test_what_cannot_be_loaded_has_no_mark(marks, file_name):
    row = marks.rows[student(file_name)]
    assert (row["mark"], row["file"]) == (None, file_name)
    assert NO_MARK[file_name][1] in row["first_reason"]
    assert row["first_reason"] in str(marks)


def test_statements_that_failed_are_named(marks):
    assert "No module named 'google" in marks.rows["cells"]["notes"]
    assert "in cell 4 of cells.ipynb" in marks.rows["cells"]["notes"]
    assert marks.rows["relative"]["notes"] == ""


def test_every_demo_that_was_skipped_is_named(marks, tmp_path):
    assert marks.rows["demo"]["notes"] == "skipped demos in lines 4, 5, 6 of demo.py"
    assert marks.rows["demo_in_helper"]["notes"] == "skipped demos in line 4 of bot.py"
    assert marks.rows["late_helper"]["notes"].endswith("; skipped demos in line 4 of bot.py")
    assert marks.rows["cells"]["notes"].endswith("skipped demos in cells 2, 5, 8 of cells.ipynb")
    assert marks.rows["exported"]["notes"] == "skipped demos in lines 2, 7, 9 of exported.py"
    assert marks.rows["fetches"]["notes"] == "skipped demos in cell 3 of fetches.ipynb"
    writes = "open('tuned', 'w').write(str(evaluate(greedy, small, 1)))\n"
    reads = "import os\ndef play(tiles): return greedy(tiles) if os.path.exists('tuned') else 0"
    hand_in(tmp_path, {"ann.py": GREEDY + TUNE + writes + reads})
    assert "ann: skipped demos in line 4 of ann.py" in str(grade(tmp_path, TILES, 1))


def test_lesson_5_with_a_play_added_as_a_notebook_and_as_a_script(tmp_path):
    cells = json.loads(next(ROOT.glob("notebooks/5-*.ipynb")).read_bytes())["cells"]
    code = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    code.append("def play(position):\n    return calculating(position)")
    script = "".join(f"# In[ ]:\n{cell}\n" for cell in code)
    hand_in(tmp_path, {"ann.ipynb": notebook(*code), "bo.py": script})
    marks = grade(tmp_path, minesweeper.Board(), 10, progress=False)
    expected = evaluate(minesweeper.agents.safest, minesweeper.Board(), 10)
    for name, results in marks.items():
        assert results.scores.tolist() == expected.scores.tolist()
        assert re.fullmatch(r"skipped demos in \w+ [\d, ]+ of \S+", marks.rows[name]["notes"])


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
def test_memory_that_processes_share_is_counted_once(tmp_path):
    pool = "import multiprocessing, time\npool = multiprocessing.get_context('fork').Pool(24)\n"
    hand_in(tmp_path, {"ann.py": pool + "time.sleep(0.3)\n" + PLAY})
    assert grade(tmp_path, TILES, 1, memory_limit=400, progress=False)["ann"].forfeits == []


GAME = """
import enum
from mplgames.core.rules import Rules, move
class Call(enum.Enum):
    HIGH = 2
class Bidding(Rules):
    shape, to_move, bids, best = (1, 1), 0, (), Call.HIGH
    actions = [("bid", 1), ("bid", 2)]
    @property
    def status(self):
        return ("drawn", "won", "lost")[self.bids[0] - self.bids[1]] if self.bids[1:] else "playing"
    @move
    def bid(self, number):
        self.bids, self.to_move = (*self.bids, number), 1 - self.to_move
"""
TEACHER = """
def flaky(board): return 0 if board.bids else None
def wrap(bidder):
    instance = bidder()
    return lambda board: ("bid", instance.choose(board))
def out_of_three(results): return 3 * results.wins / results.losses if results.draws else 10 / 3
"""
BIDDER = """
from bidding import Call
class Bidder:
    asked = False
    def choose(self, board):
        assert not self.asked
        self.asked = True
        return {}
"""


def test_the_command_takes_a_game_an_opponent_an_adapter_and_a_mark(tmp_path, monkeypatch):
    files = {
        "bidding.py": GAME,
        "teacher.py": TEACHER,
        "class/ann_LATE_7_1_a.py": BIDDER.format("2 if board.best is Call.HIGH else 1"),
        "class/bo_8_2_a.py": BIDDER.format(1),
    }
    monkeypatch.chdir(hand_in(tmp_path, files))
    line = (
        "grade class --game bidding.py:Bidding --opponent teacher:flaky --openings 0 --games 4 "
        "--agent Bidder --adapter teacher.py:wrap --mark teacher.py:out_of_three --csv marks.csv"
    )
    main(line.split())
    ann, bo = csv.DictReader(Path("marks.csv").read_text().splitlines())
    assert list(ann.values())[:5] == ["ann", "7", "True", "a.py", "3.33"]
    assert (ann["wins"], ann["opponent_forfeits"]) == ("4", "2")
    assert (bo["mark"], bo["draws"], "ZeroDivisionError" in bo["notes"]) == ("", "2", True)
    assert not {"bidding", "teacher"} & set(sys.modules)


CS50 = """
class MinesweeperAI:
    def __init__(self, height=8, width=8):
        self.cells = [(row, col) for row in range(height) for col in range(width)]
    def add_knowledge(self, cell, count):
        assert type(count) is int
        self.cells.remove(cell)
    def make_safe_move(self):
        return None
    def make_random_move(self):
        return self.cells[0]
"""


def test_the_manuals_adapter_for_cs50(tmp_path):
    recipe = re.search("def cs50.*?return play", (ROOT / "docs/grading.md").read_text(), re.DOTALL)
    exec(recipe[0], names := {})
    runner = "import pygame\nfrom minesweeper import MinesweeperAI"
    hand_in(tmp_path, {"ann/minesweeper.py": CS50, "ann/runner.py": runner})
    board = minesweeper.Board("beginner")
    marks = grade(tmp_path, board, 8, agent="MinesweeperAI", adapter=names["cs50"], progress=False)
    expected = evaluate(lambda position: np.argwhere(position.covered)[0], board, 8)
    assert (marks["ann"].scores.tolist(), marks["ann"].forfeits) == (expected.scores.tolist(), [])
