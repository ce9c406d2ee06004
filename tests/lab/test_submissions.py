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
#: Plays well only once a dict has been filled in.
TRAINED = GREEDY + "W = {}\ndef play(tiles): return greedy(tiles) if W else 'left'\n"
TUNE = "from mplgames import evaluate, game2048\nsmall = game2048.Board(2)\n"
#: What pickle writes for an instance of ``Net`` in a script that is run.
PICKLE = "c__main__\nNet\n)R."
LOADS = "import pickle\nclass Net: pass\ndef load(): return pickle.load(open('net.pkl', 'rb'))\n"

CLEAN = {
    "guarded.py": PLAY + "if __name__ == '__main__':\n while True: pass",
    "own_evaluate.py": TRAINED + "def evaluate(): W[0] = 1\nevaluate()",
    "tuned.py": TRAINED + TUNE + "for n in [1]:\n W[n] = evaluate(greedy, small, 2, n_jobs=2)",
    "plots.py": TRAINED
    + "import matplotlib\nmatplotlib.use('TkAgg')\nimport matplotlib.pyplot as plt\n"
    + "plt.plot(W.setdefault(0, [1]))\nplt.show()",
    "pickled/agent.py": LOADS + TRAINED + "W[0] = load()",
    "pickled/net.pkl": PICKLE,
    "pickled_in_helper/agent.py": "import model\n" + PLAY,
    "pickled_in_helper/model.py": LOADS + "net = load()",
    "pickled_in_helper/net.pkl": PICKLE,
    "passed_on/main.py": "from bot import play",
    "passed_on/bot.py": PLAY,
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
    "copies_alike/agent.py": "from logic import play\nopen('part-1.txt').close()",
    "copies_alike/logic.py": PLAY,
    "copies_alike/logic (2).py": PLAY,
    "copies_alike/part-1.txt": "1",
    "copies_alike/part-2.txt": "2",
}
TO_REVIEW = {
    "asks.py": (PLAY + "input('Press Enter')", "asks.py stopped at line 3: EOFError"),
    "exits.py": (PLAY + "raise SystemExit", "exits.py stopped at line 3: SystemExit"),
}
NO_MARK = {
    "copies.py": ("from guarded import play", "No module named 'guarded'"),
    "climbs.py": ("import sys; sys.path.append('..')\nfrom guarded import play", "No module named"),
    "lucky.py": ("from model_answer import play", "No module named 'model_answer'"),
    "lacks.py": ("import not_installed\n" + PLAY, "No module named 'not_installed'"),
    "unfinished.py": (PLAY + "def more(:", "SyntaxError"),
    "damaged.ipynb": ("{", "JSONDecodeError"),
}


def hand_in(folder, files):
    for name, source in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(source.encode())
    return folder


def student(file_name):
    return Path(Path(file_name).parts[0]).stem


@pytest.fixture(scope="module")
def marks(tmp_path_factory):
    files = CLEAN | {name: source for name, (source, _) in (TO_REVIEW | NO_MARK).items()}
    desk = hand_in(tmp_path_factory.mktemp("desk"), {"model_answer.py": PLAY})
    hand_in(desk, {"given.py": GREEDY + "other = greedy", "class/_tools.py": "best = 0"})
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(desk)
        patch.syspath_prepend(desk)
        folder = hand_in(desk / "class", files)
        return grade(folder, TILES, GAMES, shared="given.py", move_timeout=1, progress=False)


@pytest.mark.slow
@pytest.mark.parametrize("name", sorted(set(map(student, CLEAN))))
def test_clean_work_gets_its_mark_and_no_note(marks, name):
    expected = evaluate(game2048.agents.greedy, TILES, GAMES).mean_score
    row = marks.rows[name]
    assert (row["first_reason"], row["review"], row["mark"]) == ("", "", expected)


@pytest.mark.slow
@pytest.mark.parametrize("file_name", TO_REVIEW)
def test_a_script_that_stops_once_the_agent_exists_is_marked_as_it_stands(marks, file_name):
    row = marks.rows[student(file_name)]
    assert row["mark"] == evaluate(game2048.agents.greedy, TILES, GAMES).mean_score
    assert row["review"].startswith(TO_REVIEW[file_name][1])
    assert row["review"] in str(marks)


@pytest.mark.slow
@pytest.mark.parametrize("file_name", NO_MARK)
def test_what_cannot_be_loaded_has_no_mark(marks, file_name):
    row = marks.rows[student(file_name)]
    assert (row["mark"], row["file"]) == (None, file_name)
    assert NO_MARK[file_name][1] in row["first_reason"]
    assert row["first_reason"] in str(marks)


@pytest.mark.slow
def test_loading_is_never_cut_short_and_then_marked(tmp_path):
    train = "def train():\n while True:\n  try: W[0] = 1\n  except BaseException: pass\n"
    cells = [{"cell_type": "code", "source": each} for each in (PLAY, "sum(range(10**15))")]
    files = {"zoë.py": TRAINED + train + "train()", "bo.ipynb": json.dumps({"cells": cells})}
    marks = grade(hand_in(tmp_path, files), TILES, 1, import_timeout=2, progress=False)
    assert [row["mark"] for row in marks.rows.values()] == [None, None]
    assert "cell 2 of bo.ipynb was still running after 2 s" in marks.rows["bo"]["first_reason"]
    assert "line 8 of zoë.py was still running after 2 s" in marks.rows["zoë"]["first_reason"]
    assert "in train" in marks.details["zoë"]


def test_after_a_crash_a_submission_is_loaded_from_fresh_files(tmp_path):
    crashes = "import os\nos.mkdir('weights')\ndef play(tiles): os._exit(3)"
    marks = grade(hand_in(tmp_path, {"ann.py": crashes}), TILES, 2, progress=False)
    assert marks["ann"].reasons == ["crashed: its process exited with status 3"] * 2


def test_torch_is_seeded_as_it_is_imported(tmp_path):
    torch = "seeds = []\nmanual_seed = seeds.append\nget_rng_state = list"
    files = {"ann/torch.py": torch, "ann/agent.py": "import torch\nassert torch.seeds\n" + PLAY}
    assert grade(hand_in(tmp_path, files), TILES, 1, progress=False)["ann"].forfeits == []


@pytest.mark.parametrize("jobs", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_the_command_loads_a_pickle_that_names_main_during_a_game(
    tmp_path, monkeypatch, capsys, jobs
):
    agent = LOADS + GREEDY + "def play(tiles): return load() and greedy(tiles)"
    monkeypatch.chdir(hand_in(tmp_path, {"bot.py": agent, "net.pkl": PICKLE}))
    real_main = sys.modules["__main__"]
    main(f"evaluate bot.py:play --size 2 --games 2 --jobs {jobs}".split())
    assert capsys.readouterr().out.split()[-2:] == ["forfeits", "0"]
    assert sys.modules["__main__"] is real_main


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


@pytest.mark.slow
def test_the_manuals_adapter_for_cs50(tmp_path):
    recipe = re.search("def cs50.*?return play", (ROOT / "docs/grading.md").read_text(), re.DOTALL)
    exec(recipe[0], names := {})
    runner = "import pygame\nfrom minesweeper import MinesweeperAI"
    hand_in(tmp_path, {"ann/minesweeper.py": CS50, "ann/runner.py": runner})
    board = minesweeper.Board("beginner")
    marks = grade(tmp_path, board, 8, agent="MinesweeperAI", adapter=names["cs50"], progress=False)
    expected = evaluate(lambda position: np.argwhere(position.covered)[0], board, 8)
    assert (marks["ann"].scores.tolist(), marks["ann"].forfeits) == (expected.scores.tolist(), [])


@pytest.mark.slow
def test_an_error_in_the_adapter_is_charged_to_no_student(tmp_path):
    def adapter(function):
        if function.__doc__ == "outer":
            return function.no_such_attribute
        if function.__doc__ == "nothing":
            return None
        return lambda tiles: tiles.typo if function.__doc__ == "inner" else function(tiles)

    kinds = ["inner", "nothing", "outer", "student"]
    files = {f"{kind}.py": f"def play(tiles):\n {kind!r}\n 1 / 0" for kind in kinds}
    marks = grade(hand_in(tmp_path, files), TILES, 1, adapter=adapter, progress=False)
    assert [row["mark"] for row in marks.rows.values()] == [None, None, None, 0]
    for kind in kinds[:3]:
        assert marks.rows[kind]["first_reason"].startswith("the teacher's adapter failed")
    assert "adapter failed: AttributeError" in marks.rows["inner"]["review"]
    assert marks.rows["student"]["first_reason"].startswith("raised ZeroDivisionError")
