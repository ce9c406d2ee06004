"""Workers play what the caller has now, and end with it."""

import importlib
import os
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from mplgames import evaluate, game2048, minesweeper

TILES = game2048.Board(2)


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Give a function that writes a module, and imports or reloads it."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    names = set()

    def write(name, source):
        (tmp_path / f"{name}.py").write_text(source)
        importlib.invalidate_caches()
        names.add(name)
        loaded = sys.modules.get(name)
        return importlib.reload(loaded) if loaded else importlib.import_module(name)

    yield write
    for name in names:
        del sys.modules[name]


def said(agent):
    """Return the answers of an agent that only ever makes illegal moves, on two workers."""
    return {reason.split("'")[1] for reason in evaluate(agent, TILES, 6, n_jobs=2).reasons}


def test_a_module_that_was_reloaded_or_assigned_to(write):
    assert said(write("bot", "def play(tiles): return 'old'").play) == {"old"}
    bot = write("bot", "MODEL = 'new'\ndef play(tiles): return MODEL")
    assert said(bot.play) == {"new"}
    bot.MODEL = "assigned"
    assert said(bot.play) == {"assigned"}


@pytest.mark.parametrize(
    "source",
    [
        "import store\ndef play(tiles): return store.MODEL",
        "def play(tiles):\n import store\n return store.MODEL",
        "from store import cached\ndef play(tiles): return cached(2)",
        "from store import Holder\nclass play(Holder): pass",
        "import store\ndef play(tiles): store.copy(); return store.COPY",
    ],
)
@pytest.mark.slow
def test_a_module_that_the_agent_uses(write, source):
    store = write(
        "store",
        "from functools import cache\nMODEL = COPY = 'on disk'\n"
        "@cache\ndef cached(depth): return cached(depth - 1) if depth else MODEL\n"
        "def copy():\n global COPY\n COPY = MODEL\n"
        "class Holder:\n def __call__(self, tiles): return MODEL\n",
    )
    agent = write("bot", source).play
    for store.MODEL in ("first", "second"):
        assert said(agent) == {store.MODEL}


def test_what_cannot_be_sent_is_played_here(write):
    bot = write("bot", "import _thread\nL = _thread.allocate_lock()\ndef play(t): return L and 'a'")
    with pytest.warns(UserWarning, match="one core.*lock"):
        assert said(bot.play) == {"a"}


def python(*words, folder):
    env = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    return subprocess.Popen([sys.executable, *words], cwd=folder, env=env)


@pytest.mark.slow
def test_workers_end_when_the_caller_is_killed(tmp_path):
    (tmp_path / "run.py").write_text(
        "import os, time, pathlib\nfrom mplgames import evaluate, game2048, minesweeper\n"
        "def stuck(tiles): pathlib.Path(f'{os.getpid()}.pid').touch(); time.sleep(99)\n"
        "evaluate(stuck, game2048.Board(), n_jobs=2, progress=False)"
    )
    deadline = time.monotonic() + 90
    with python("run.py", folder=tmp_path) as caller:
        while not (files := list(tmp_path.glob("*.pid"))) and time.monotonic() < deadline:
            time.sleep(0.05)
        worker, workers = psutil.Process(int(files[0].stem)), psutil.Process(caller.pid).children()
        caller.kill()

    def is_running(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    while any(map(is_running, [worker, *workers])):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_one_job_and_the_exercises_need_no_psutil_and_no_threads(tmp_path):
    program = (
        "import signal, sys, threading\nsys.modules['psutil'] = None\n"
        "def refuse(thread): raise RuntimeError('no threads')\n"
        "threading.Thread.start = refuse\nvars(signal).pop('setitimer', 0)\n"
        "from mplgames import evaluate, game2048, minesweeper, grade\n"
        "from mplgames.lab.exercises import check_merge\n"
        "assert evaluate(game2048.agents.greedy, game2048.Board(2), 3, n_jobs=1).mean_score\n"
        "check_merge(game2048.merge_line).assert_passed()"
    )
    assert python("-c", program, folder=tmp_path).wait() == 0


@pytest.mark.slow
def test_workers_follow_the_callers_folder_and_environment(tmp_path, monkeypatch):
    def agent(tiles):
        return Path("word").read_text() + os.environ["ENDING"]

    for word, ending in [("a", "1"), ("b", "1"), ("b", "2")]:
        (tmp_path / word).mkdir(exist_ok=True)
        (tmp_path / word / "word").write_text(word)
        monkeypatch.chdir(tmp_path / word)
        monkeypatch.setenv("ENDING", ending)
        assert said(agent) == {word + ending}


@pytest.mark.parametrize(
    ("built_in", "board"),
    [(minesweeper.agents.simple, minesweeper.Board()), (game2048.agents.random, TILES)],
)
@pytest.mark.slow
def test_a_built_in_agent_repeats_even_if_a_wrapper_drops_its_rng(built_in, board):
    runs = [evaluate(lambda seen: built_in(seen), board, 30, n_jobs=n).scores for n in (1, 1, 2)]
    assert runs[0].tolist() == runs[1].tolist() == runs[2].tolist()
    assert len(set(runs[0].tolist())) > 2
