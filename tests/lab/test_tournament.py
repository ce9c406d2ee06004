"""A tournament's games are those that `evaluate` would play, whatever the others do."""

import os
import signal
import subprocess
import sys
import threading
import time
from itertools import combinations

import psutil
import pytest

from mplgames import evaluate, game2048, tournament
from mplgames.core import agents
from mplgames.core.rules import Rules, move


class Nim(Rules):
    shape, to_move, pile = (1, 1), 0, 14
    actions = (("take", 1), ("take", 2), ("take", 3))

    @property
    def status(self):
        return "playing" if self.pile else "won" if self.to_move == 1 else "lost"

    @move
    def take(self, count):
        if not 1 <= count <= min(3, self.pile):
            raise ValueError("too many")
        self.pile, self.to_move = self.pile - count, 1 - self.to_move


def perfect(board):
    return "take", board.pile % 4 or 1


def timid(board):
    return "take", 1


PLAYERS = {"perfect": perfect, "timid": timid, "lucky": agents.random}
SOURCES = {
    "perfect": "def play(board): return 'take', board.pile % 4 or 1",
    "timid": "def play(board): return 'take', 1",
    "lucky": "from mplgames.core.agents import random as play",
}


def hand_in(folder, sources):
    """Write scripts that each note in the file "loads" when they are loaded."""
    (folder / "class").mkdir()
    for name, source in sources.items():
        note = f"print({name!r}, file=open({str(folder / 'loads')!r}, 'a'), flush=True)\n"
        (folder / "class" / f"{name}.py").write_text(note + source)
    return folder / "class"


def games_of(results):
    return [game._replace(seconds=0) for game in results]


def assert_as_under_evaluate(league, names):
    for name, other in combinations(names, 2):
        expected = evaluate(PLAYERS[name], Nim(), 6, opponent=PLAYERS[other])
        assert games_of(league[name, other]) == games_of(expected)
        assert league[other, name].won.tolist() == (~expected.won).tolist()
        assert league[other, name].history(3).board.pile == 0


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
def test_workers_choose_different_names_for_their_sockets():
    program = """if True:
        import multiprocessing, tempfile
        from mplgames.lab.running.referee import start_workers

        for _ in range(2):
            with start_workers(1, multiprocessing.get_context("fork")) as workers:
                print(workers.submit(tempfile.mktemp).result())
    """
    first, second = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert first != second


def test_agents_play_as_under_evaluate():
    before = set(psutil.Process().children(recursive=True))
    assert_as_under_evaluate(tournament(PLAYERS, Nim(), 6, progress=False), PLAYERS)
    assert set(psutil.Process().children(recursive=True)) <= before


@pytest.mark.slow
def test_a_crash_or_a_hang_costs_only_its_own_games_and_the_rest_load_once(tmp_path):
    bad = {
        "crashes": "import os\ndef play(board): os._exit(1)",
        "hangs": "def play(board):\n while True: pass",
        "broken": "1 / 0",
    }
    folder = hand_in(tmp_path, SOURCES | bad)
    league = tournament(folder, Nim(), 6, n_jobs=2, move_timeout=0.3, progress=False)
    assert_as_under_evaluate(league, sorted(SOURCES))
    for name in SOURCES:
        assert (league[name, "crashes"].wins, league[name, "hangs"].wins) == (6, 6)
        assert (tmp_path / "loads").read_text().split().count(name) == 1
        reasons = [reason.partition(":")[0] for reason in league["hangs", name].reasons]
        assert reasons == ["timeout"] * 5 + ["not played"]
    assert (league.marks["broken"], len(league)) == (None, 5 * 4)


@pytest.mark.slow
def test_names_change_no_mark():
    def hangs_in_long_games(board):
        while board.pile < 6:
            pass
        return "take", 1

    def quits(board):
        return "take", 1 if board.pile > 12 else 9

    others = {"kim": quits, "pat": hangs_in_long_games}
    options = {"openings": 0, "move_timeout": 0.2, "progress": False}
    first = tournament({"timid": timid} | others, Nim(), 6, **options)
    last = tournament(others | {"timid": timid}, Nim(), 6, **options)
    assert first.marks == last.marks == {"timid": 100, "pat": 50, "kim": 0}


@pytest.mark.slow
def test_an_agent_that_remembers_gets_the_same_games_on_any_number_of_cores(tmp_path):
    counts = (
        "n = 0\ndef play(board):\n global n\n n += 1\n return 'take', min(board.pile, 1 + n % 3)"
    )
    folder = hand_in(tmp_path, SOURCES | {"a": counts, "m": counts})
    one, three = (tournament(folder, Nim(), 2, n_jobs=jobs, progress=False) for jobs in (1, 3))
    assert [*map(games_of, one.values())] == [*map(games_of, three.values())]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("setting", "value"),
    [("round_robin.SPARE_MEGABYTES", 10**9), ("referee_pool.START_METHOD", "spawn")],
)
def test_short_of_memory_or_without_fork(tmp_path, monkeypatch, setting, value):
    monkeypatch.setattr(f"mplgames.lab.running.{setting}", value)
    league = tournament(hand_in(tmp_path, SOURCES), Nim(), 6, n_jobs=1, progress=False)
    assert_as_under_evaluate(league, sorted(SOURCES))
    loads = len((tmp_path / "loads").read_text().split())
    assert loads == 3 if value == "spawn" else loads > 3


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
def test_ctrl_c_keeps_the_finished_pairs_and_leaves_no_process(tmp_path):
    stuck = f"def play(board):\n open({str(tmp_path / 'stuck')!r}, 'w')\n while True: pass"
    folder = hand_in(tmp_path, {"a": SOURCES["timid"], "b": SOURCES["timid"], "c": stuck})
    started = []

    def interrupt():
        deadline = time.monotonic() + 60
        while not (tmp_path / "stuck").exists() and time.monotonic() < deadline:
            time.sleep(0.05)
        time.sleep(0.3)
        started.extend(set(psutil.Process().children(recursive=True)) - before)
        os.kill(os.getpid(), signal.SIGINT)

    before = set(psutil.Process().children(recursive=True))
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        threading.Thread(target=interrupt, daemon=True).start()
        league = tournament(folder, Nim(), 2, move_timeout=60, progress=False)
    finally:
        signal.signal(signal.SIGINT, handler)
    assert (league.interrupted, list(league)) == (True, [("a", "b"), ("b", "a")])
    assert started
    assert not [process for process in started if process.is_running()]


@pytest.mark.slow
def test_an_error_in_the_rules_stops_the_tournament():
    class Broken(Nim):
        def take(self, count):
            self.to_move = 2

    with pytest.raises(ValueError, match="to_move must be 0 or 1"):
        tournament([timid, perfect], Broken(), openings=0, progress=False)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"games": 3}, "must be even"),
        ({"players": [timid]}, "two players"),
        ({"players": [timid, 3]}, "a function or a class"),
        ({"board": game2048.Board()}, "a game for one"),
        ({"move_timeout": 0}, "move_timeout must be"),
    ],
)
def test_bad_input(change, cause):
    with pytest.raises(ValueError, match=cause):
        tournament(**{"players": PLAYERS, "board": Nim()} | change)
