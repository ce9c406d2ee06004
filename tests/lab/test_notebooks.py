"""A notebook gets the mark that it would get in a real kernel, followed by `evaluate`."""

import json
import os
import sys
from pathlib import Path

import pytest

from mplgames import evaluate, game2048, grade, minesweeper
from mplgames.__main__ import main

pytest.importorskip("IPython")

ROOT = Path(__file__).parents[2]
TILES, GAMES = game2048.Board(3), 3
START = """
import os, pickle
import matplotlib.pyplot as plt
import numpy as np
from mplgames import evaluate, game2048
from mplgames.game2048.agents import greedy
"""
AGENT = """
class Agent:
    trained = False
    def train(self):
        self.trained = True
        return [1, 2, 3]
    def act(self, tiles):
        return greedy(tiles) if self.trained else "left"
agent = Agent()
play = agent.act
"""
SAVES = "def save():\n    plt.plot([1])\n    np.save('w.npy', [1])\n    plt.show()\nsave()"
CLASS = {
    "plots_training": [AGENT, "plt.plot(agent.train());"],
    "untrained": [AGENT],
    "saves_and_plots": [AGENT, SAVES, "agent.trained = np.load('w.npy').any()"],
    "drive": [AGENT, "agent.train()\nnp.save('/content/drive/My Drive/w.npy', [1])"],
    "faulty_plot": [AGENT, "plt.plot([1, 2], agent.train())"],
    "fails_first": [AGENT, "import no_seaborn\nagent.train()"],
    "missing_library": ["import no_seaborn", AGENT, "agent.train()"],
    "syntax": [AGENT, "def unfinished(:", "agent.train()", "if 1:\nx"],
    "exits": [AGENT, "import sys; sys.exit()", "agent.train()"],
    "underscore": [AGENT, "6 * 7", "1;", "agent.trained = _ == 42 == Out[3]"],
    "cd": [
        "os.mkdir('sub')\n%cd sub",
        "%%writefile late.py\nREADY = True",
        "import late\ndef play(tiles): return greedy(tiles) if os.path.exists('late.py') else 0",
    ],
    "magics": [AGENT, "%matplotlib inline\n%load_ext autoreload\n%autoreload 2", "agent.act?"],
    "timed": [AGENT, "%%time\nhistory = agent.train()", "%time play = agent.act"],
    "captured": [AGENT, "%%capture\nagent.train()"],
    "timeit": [AGENT, "t = %timeit -o -n1 -r1 agent.train()\ndisplay(t.best)"],
    "unknown_magic": [AGENT, "%no_such_magic\nagent.train()"],
    "runs": [
        "%%writefile logic.py\nfrom mplgames.game2048.agents import *",
        "%run logic",
        "play = greedy",
    ],
    "pasted": [AGENT, "  x = 1\n  agent.train()"],
    "main_block": [AGENT, "if __name__ == '__main__':\n    agent.train()"],
    "pickles": [AGENT, "agent.train()\nplay = pickle.loads(pickle.dumps(agent)).act"],
    "awaits": [AGENT, "import asyncio\nawait asyncio.sleep(0)\nagent.train()"],
    "redefined": ["play = greedy", "def play(tiles): return 'up'"],
    "tuned": [AGENT, "agent.trained = evaluate(greedy, game2048.Board(2), 2).mean_score > 0"],
    "new_figure": [AGENT, "plt.subplot(projection='3d')", "plt.imshow([[1]])\nagent.train()"],
}


def notebook(*cells):
    code = [{"cell_type": "code", "source": cell.splitlines(keepends=True)} for cell in cells]
    return json.dumps({"cells": code})


def hand_in(folder, files):
    for name, source in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(source.encode())
    return folder


@pytest.fixture(scope="module")
def in_a_kernel(tmp_path_factory):
    """For each notebook, its scores in a real kernel and the numbers of the cells that failed."""
    manager = pytest.importorskip("jupyter_client.manager")
    home = tmp_path_factory.mktemp("ipython")
    environment = os.environ | {"IPYTHONDIR": str(home), "PYTHONPATH": str(ROOT)}
    environment.pop("MPLBACKEND", None)
    kernel, client = manager.start_new_kernel(env=environment)

    def run(code):
        reply = client.execute_interactive(code, output_hook=lambda message: None, timeout=120)
        return reply["content"]["status"] == "ok"

    found = {}
    try:
        for name, cells in CLASS.items():
            folder = tmp_path_factory.mktemp(name)
            run(f"import os; os.chdir({str(folder)!r}); get_ipython().reset()")
            run("get_ipython().execution_count = 1")
            failed = [number for number, cell in enumerate([START, *cells], 1) if not run(cell)]
            scores = f"evaluate(play, game2048.Board(3), {GAMES}).scores"
            assert run(f"np.savetxt({str(folder / 'scores')!r}, {scores}, '%d')")
            found[name] = list(map(int, (folder / "scores").read_text().split())), failed
    finally:
        client.stop_channels()
        kernel.shutdown_kernel(now=True)
    return found


@pytest.fixture(scope="module")
def marks(tmp_path_factory):
    """The class's marks. Each hands in twice: the notebook, and Jupyter's export of it."""
    nbformat, nbconvert = pytest.importorskip("nbformat"), pytest.importorskip("nbconvert")
    exporter, files = nbconvert.PythonExporter(), {}
    for name, cells in CLASS.items():
        book = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, [START, *cells])))
        files[f"{name}.ipynb"] = nbformat.writes(book)
        files[f"{name}_exported.py"] = exporter.from_notebook_node(book)[0].replace("\n", "\r\n")
    folder = hand_in(tmp_path_factory.mktemp("class"), files)
    return grade(folder, TILES, GAMES, progress=False)


@pytest.mark.slow
@pytest.mark.parametrize("name", CLASS)
def test_a_notebook_and_its_export_do_as_in_a_real_kernel(marks, in_a_kernel, name):
    scores, failed = in_a_kernel[name]
    assert marks[name].scores.tolist() == scores
    review = marks.rows[name]["review"]
    assert [n for n in range(1, 9) if f"cell {n} of {name}.ipynb failed" in review] == failed
    assert bool(review) == bool(failed)
    assert marks[f"{name}_exported"].scores.tolist() == scores
    assert marks.rows[f"{name}_exported"]["review"].count(" failed: ") == len(failed)


@pytest.mark.slow
def test_the_oracle_tells_trained_from_untrained(in_a_kernel):
    greedy = evaluate(game2048.agents.greedy, TILES, GAMES).scores.tolist()
    assert in_a_kernel["underscore"][0] == greedy != in_a_kernel["untrained"][0]


COLAB = f'''# -*- coding: utf-8 -*-
"""Untitled0.ipynb

Automatically generated by Colab.
"""

!pip install mplgames
from google.colab import drive
{START}{AGENT}
# grade: skip
while True: pass

if __name__ == "__main__":
    agent.train()
'''
LOST = "# Commented out IPython magic to ensure Python compatibility.\n# %%time\n# agent.train()\n"


@pytest.mark.slow
def test_where_grading_differs_from_a_kernel(tmp_path):
    touch = f"touch {tmp_path}/touched"
    commands = [f"!{touch}", f"x = !{touch}", f"%%bash\n{touch}", f"%%script sh\n{touch}"]
    commands += [f"%sx {touch}", f"%mkdir {tmp_path}/touched", "%conda install x"]
    commands += [f"%pip freeze > {tmp_path}/touched", "%matplotlib qt", "%matplotlib widget"]
    window = "import matplotlib\nmatplotlib.use('TkAgg')\nplt.plot([1])\nplt.show()"
    files = {
        "commands.ipynb": notebook(START, *commands, window, "play = greedy"),
        "skips.ipynb": notebook(
            START, "play = greedy", "# grade: skip\nplay = 1", "#Grade:skip\n("
        ),
        "writes.ipynb": notebook(
            f"%%writefile bot.py\n{START}", "%%writefile -a bot.py\nplay=greedy"
        ),
        "cells.py": f"# %%\n{START}\n# %%\n# grade: skip\n1 / 0\n# %%\ndisplay(play := greedy)",
        "colab.py": COLAB,
        "lost.py": COLAB.replace("from google.colab import drive", "") + LOST,
        "hidden.ipynb": notebook(START, "play = greedy", "%%capture\n1 / 0"),
        "grades.ipynb": notebook(
            START, "play = greedy", "from mplgames import grade\ngrade('.', game2048.Board())"
        ),
        "mistyped.ipynb": notebook("def play(tiles)\n return 0"),
    }
    marks = grade(hand_in(tmp_path / "class", files), TILES, GAMES, progress=False)
    rows = dict(marks.rows)
    assert "cell 1 of mistyped.ipynb failed: SyntaxError" in rows.pop("mistyped")["first_reason"]
    expected = evaluate(game2048.agents.greedy, TILES, GAMES).mean_score
    assert {name: row["mark"] for name, row in rows.items()} == dict.fromkeys(rows, expected)
    reviews = {name: row["review"] for name, row in rows.items() if row["review"]}
    assert reviews.pop("colab").startswith("the cell at line 8 of colab.py failed: ModuleNotFound")
    assert "Colab exported it as comments" in reviews.pop("lost")
    assert "cell 3 of hidden.ipynb failed: ZeroDivisionError" in reviews.pop("hidden")
    assert "# grade: skip" in reviews.pop("grades")
    assert reviews.pop("commands").startswith("cell 2 of commands.ipynb has a shell command")
    assert reviews == {}
    assert not (tmp_path / "touched").exists()


@pytest.mark.slow
def test_only_shell_commands_that_could_matter_need_a_review(tmp_path):
    harmless = [
        "%pip install mplgames",
        "%conda install x",
        "!pip install -q 'numpy>=2' > /dev/null",
        "!{sys.executable} -m pip install x | tail -1",
        "_ = !pip install x",
        "%%capture\n!apt-get update && apt-get install x",
        "%%bash\n# set up\npip install x",
        "!jupyter nbconvert --to pdf hw.ipynb",
        "%ls\n!nvidia-smi\n!python --version",
    ]
    named = {
        "!python train.py": "python train.py",
        "!pip install x && cp a b": "cp a b",
        "%mkdir plots": "mkdir plots",
        "!echo 1 > weights": "echo 1 > weights",
        "files = !ls": "ls",
        "%%capture\n!unzip w.zip": "unzip w.zip",
        "%%bash\nmake": "%%bash make",
        "%%script python\nls": "%%script python ls",
    }
    agent = "play = lambda tiles: 'left'"
    files = {f"{number}.ipynb": notebook(cell, agent) for number, cell in enumerate(named)}
    files["clean.ipynb"] = notebook(*harmless, agent)
    marks = grade(hand_in(tmp_path, files), TILES, 1, progress=False)
    assert marks.rows["clean"]["review"] == ""
    for number, command in enumerate(named.values()):
        review = marks.rows[str(number)]["review"]
        assert review.startswith(f"cell 1 of {number}.ipynb has a shell command that was not run")
        assert review.endswith(command)


@pytest.mark.parametrize("jobs", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_the_evaluate_command_follows_the_same_rule(tmp_path, monkeypatch, capsys, jobs):
    files = {
        "ann/a.ipynb": notebook(START, *CLASS["cd"], "print('chatter')\n1 / 0"),
        "bo/b.ipynb": notebook(START, *CLASS["plots_training"], "# grade: skip\nplay = 1"),
    }
    monkeypatch.chdir(hand_in(tmp_path, files))
    real_main = sys.modules["__main__"]
    agents = "ann/a.ipynb:play bo/b.ipynb:play greedy"
    main(f"evaluate {agents} --size 3 --games 3 --jobs {jobs}".split())
    output, errors = capsys.readouterr()
    assert len({line.split()[1] for line in output.splitlines()[1:4]}) == 1
    assert "chatter" not in output
    assert "cell 5 of a.ipynb failed: ZeroDivisionError" in errors
    assert (Path.cwd(), sys.modules["__main__"]) == (tmp_path, real_main)
    assert sys.modules["IPython"].get_ipython() is None


@pytest.mark.parametrize("file", [{"bo.ipynb": notebook("play = 1")}, {"bo.py": "# In[1]:\n"}])
def test_without_ipython_a_download_with_notebooks_is_refused(tmp_path, monkeypatch, file):
    monkeypatch.setitem(sys.modules, "IPython", None)
    with pytest.raises(ValueError, match="pip install ipython"):
        grade(hand_in(tmp_path, {"ann.py": "play = 1"} | file), TILES)


@pytest.mark.slow
def test_lesson_5_needs_no_review(tmp_path):
    cells = json.loads(next(ROOT.glob("notebooks/5-*.ipynb")).read_bytes())["cells"]
    code = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    script = "".join(f"# In[ ]:\n{cell}\n" for cell in code)
    hand_in(tmp_path, {"ann.ipynb": notebook(*code), "bo.py": script})
    marks = grade(tmp_path, minesweeper.Board(), 10, agent="calculating", progress=False)
    expected = evaluate(minesweeper.agents.safest, minesweeper.Board(), 10)
    for name, results in marks.items():
        assert results.scores.tolist() == expected.scores.tolist()
        assert (marks.rows[name]["review"], marks.rows[name]["notes"]) == ("", "")
