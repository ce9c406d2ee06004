import csv
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path
from textwrap import dedent

import psutil
import pytest
from matplotlib.figure import Figure

from mplgames import evaluate, game2048, grade
from mplgames.__main__ import main
from mplgames.core.rules import Rules, move
from mplgames.minesweeper import Board, agents

ROOT = Path(__file__).parents[2]
GAMES = 6
TILES = game2048.Board(2)
SIMPLE = "from mplgames.minesweeper.agents import simple as play\n"
GREEDY = "from mplgames.game2048.agents import greedy as play\n"
#: Starts a process that is in no group of ours, and notes its id in the file PID_FILE.
CHILD = """
import os, subprocess, sys
def start_child():
    command = [sys.executable, "-c", "import time; time.sleep(60)"]
    with open(os.environ["PID_FILE"], "a") as file:
        print(subprocess.Popen(command, start_new_session=True).pid, os.getpid(), file=file)
"""


def in_some_games(statement):
    """Return an agent that runs `statement` if the corner is blank, and else plays as `simple`."""
    return (
        "import ctypes, os, sys\nfrom mplgames.minesweeper import agents\n"
        "def play(position, rng):\n"
        f"    if position.numbers[0, 0] == 0:\n        {statement}\n"
        "    return agents.simple(position, rng=rng)\n"
    )


WELL_BEHAVED = {
    "plain.py": SIMPLE,
    "windows.PY": "\ufeff" + SIMPLE.replace("\n", "\r\n"),
    "random.py": SIMPLE,
    "00123.py": SIMPLE,
    "=Zoë &amp; $x_$.py": SIMPLE + "print('chatter ' * 1000)",
    "ann/agent.py": "from helpers import play",
    "ann/helpers.py": SIMPLE,
    "bo/week 3/mine.py": "import helpers\nplay = helpers.other\nopen('data.txt').close()",
    "bo/week 3/helpers.py": SIMPLE.replace("play", "other"),
    "bo/week 3/data.txt": "",
    "bo/venv/pyvenv.cfg": "",
    "bo/venv/agent.py": "def play(position): pass",
    "classy.py": """
        from mplgames.minesweeper import agents
        class play:
            def __init__(self): self.opened = 0
            def __call__(self, position, rng):
                self.opened += len(position.newly_open)
                assert self.opened == (~position.covered).sum()
                return agents.simple(position, rng=rng)
    """,
    "searching.py": """
        import gc
        from mplgames.core.rules import Rules
        from mplgames.lab.running.schedule import Schedule
        from mplgames.minesweeper import agents
        def play(position, rng):
            gc.unfreeze()
            if position.covered.all():
                assert not [each for each in gc.get_objects() if type(each) is Schedule or issubclass(type(each), Rules)]
            return agents.simple(position, rng=rng)
    """,  # noqa: E501
    "parent.py": CHILD + SIMPLE + "start_child()",
}
SEGFAULT = "crashed: Segmentation fault" if os.name == "posix" else "access violation"
#: These forfeit some games, and play the rest as `simple` does.
NOW_AND_THEN = {
    "raises": (in_some_games("raise KeyError('<i>')"), "raised KeyError: '<i>' (in play, line 5)"),
    "exits": (in_some_games("sys.exit(0)"), "raised SystemExit: 0"),
    "interrupts": (in_some_games("raise KeyboardInterrupt"), "raised KeyboardInterrupt"),
    "vanishes": (CHILD + in_some_games("start_child(); os._exit(0)"), "exited with status 0"),
    "segfault": (in_some_games("ctypes.string_at(0)"), SEGFAULT),
    "object": (in_some_games("return object()"), "illegal move <object"),
    "off_board": (in_some_games("return 9, 9"), "illegal move (9, 9): cell is off"),
}
NEVER_PLAY = {
    "syntax.py": ("def play(:", "SyntaxError"),
    "quits.py": ("import sys; sys.exit(0)", "SystemExit"),
    "aborts.py": ("import os; os._exit(0)", "exited with status 0"),
    "asks.py": ("input()", "EOFError"),
    "misnamed.py": ("def Play(position): pass", "no function or class 'play'"),
    "two_arguments.py": ("def play(position, size): pass", "takes one argument"),
    "empty/notes.txt": ("", "no .py file"),
    "twice/a.py": ("def play(position): pass", "both a.py and b.py"),
    "twice/b.py": ("def play(position): pass", "both a.py and b.py"),
}


def hand_in(folder, files):
    for name, source in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(dedent(source).encode())
    return folder


def student(file_name):
    return Path(Path(file_name).parts[0]).stem


def still_running(folder):
    pids = [int(pid) for file in folder.glob("*.pids") for pid in file.read_text().split()]
    assert pids
    return [pid for pid in pids if psutil.pid_exists(pid)]


def outcomes(results):
    return [game._replace(seconds=0) for game in results]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    files = WELL_BEHAVED | {name: source for name, (source, _) in NEVER_PLAY.items()}
    files |= {f"{name}.py": source for name, (source, _) in NOW_AND_THEN.items()}
    files |= {"notes.txt": "", "_shared.py": "", ".DS_Store": ""}
    return hand_in(tmp_path_factory.mktemp("class"), files)


@pytest.fixture(scope="module")
def marks(folder):
    before = set(psutil.Process().children(recursive=True))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PID_FILE", str(folder / ".pids"))
        marks = grade(folder, Board(), GAMES, seed=4, n_jobs=2, progress=False)
    assert set(psutil.Process().children(recursive=True)) <= before
    return marks


@pytest.fixture(scope="module")
def simple():
    return evaluate(agents.simple, Board(), GAMES, seed=4)


@pytest.mark.slow
@pytest.mark.parametrize("name", sorted(set(map(student, WELL_BEHAVED))))
def test_a_well_behaved_submission_does_as_under_evaluate(marks, simple, name):
    assert outcomes(marks[name]) == outcomes(simple)


@pytest.mark.slow
@pytest.mark.parametrize("name", NOW_AND_THEN)
def test_a_failure_costs_only_its_own_game(marks, simple, name):
    results = marks[name]
    assert 0 < len(results.forfeits) < len(results) == GAMES
    for forfeit in results.forfeits:
        assert NOW_AND_THEN[name][1] in forfeit.reason
        assert forfeit.position.numbers[0, 0] == 0
    for game, expected in zip(outcomes(results), outcomes(simple), strict=True):
        assert game.forfeit or game == expected


@pytest.mark.slow
@pytest.mark.parametrize("file_name", NEVER_PLAY)
def test_a_submission_that_cannot_be_imported_forfeits_every_game(marks, file_name):
    results = marks[student(file_name)]
    assert (results.win_rate, len(results.forfeits)) == (0, GAMES)
    was_run = not file_name.startswith(("empty/", "twice/"))
    assert results.reasons[0].startswith("cannot import") == was_run
    assert NEVER_PLAY[file_name][1] in results.reasons[0]
    assert marks.rows[student(file_name)]["mark"] is None


@pytest.mark.slow
def test_nothing_is_left_behind(marks, folder):
    assert still_running(folder) == []
    assert not list(folder.rglob("__pycache__"))


@pytest.mark.slow
def test_marks_print_plot_and_load(marks, simple):
    names = {*map(student, [*WELL_BEHAVED, *NEVER_PLAY]), *NOW_AND_THEN}
    assert set(marks) == names
    lines = str(marks).splitlines()
    table = {line.split("   ")[0]: line.split()[1:3] for line in lines[1 : len(names) + 1]}
    assert table["ann"] == [f"{100 * simple.win_rate:.2f}", f"{simple.win_rate:.1%}"]
    assert table["syntax"] == ["none", "-"]
    assert all(marks[name].forfeits[0].reason in str(marks) for name in NOW_AND_THEN)
    assert lines[-2:] == [
        "Shared with every submission: _shared.py",
        "Skipped, as no submission: notes.txt",
    ]
    assert "Zoë &amp;amp;" in marks._repr_html_()
    ax = marks.plot(Figure().add_subplot())
    ax.figure.draw_without_rendering()
    marked = [name for name, row in marks.rows.items() if row["mark"] is not None]
    assert [label.get_text() for label in ax.get_yticklabels()] == marked
    assert len(ax.patches) == len(marked) < len(names)
    pytest.importorskip("pandas")
    rows = marks.to_pandas().set_index("submission")
    assert set(rows.index) == names
    assert rows.win_rate["ann"] == simple.win_rate
    assert (rows.win_rate_low["ann"], rows.win_rate_high["ann"]) == simple.win_rate_interval
    assert list(rows.win_rate.dropna().index) == marked
    assert (rows.forfeits["syntax"], "SyntaxError" in rows.first_reason["syntax"]) == (GAMES, True)


@pytest.mark.slow
def test_names_stay_text_in_a_spreadsheet(marks, simple, tmp_path):
    marks.to_csv(tmp_path / "marks.csv")
    with open(tmp_path / "marks.csv", encoding="utf-8-sig", newline="") as file:
        rows = {row["submission"]: row for row in csv.DictReader(file)}
    assert {"'=Zoë &amp; $x_$", "'00123", "ann"} <= set(rows)
    assert list(rows["ann"])[:5] == ["submission", "student_id", "late", "file", "mark"]
    assert float(rows["ann"]["win_rate"]) == round(simple.win_rate, 4)
    assert (rows["ann"]["file"], rows["syntax"]["mark"]) == ("agent.py", "")
    assert float(rows["ann"]["mark"]) == round(100 * simple.win_rate, 2)


@pytest.mark.slow
def test_a_submission_that_never_ran_has_no_figures_in_the_spreadsheet(marks, tmp_path):
    marks.to_csv(tmp_path / "marks.csv")
    with open(tmp_path / "marks.csv", encoding="utf-8-sig", newline="") as file:
        rows = {row["submission"]: row for row in csv.DictReader(file)}
    filled = [column for column, cell in rows["syntax"].items() if cell]
    assert filled == [
        "submission",
        "file",
        "games",
        "forfeits",
        "first_reason",
        "opponent_forfeits",
    ]
    assert (rows["ann"]["games"], rows["ann"]["forfeits"]) == (str(GAMES), "0")


@pytest.mark.slow
def test_feedback_has_the_traceback_and_the_position(marks, folder, tmp_path):
    marks.write_feedback(tmp_path / "feedback")
    pages = {page.stem: page.read_text("utf-8") for page in (tmp_path / "feedback").iterdir()}
    assert set(pages) == set(marks)
    assert "raise KeyError(&#x27;&lt;i&gt;&#x27;)" in pages["raises"]
    assert "data:image/png" in pages["raises"]
    assert ("win rate" in pages["raises"], "win rate" in pages["syntax"]) == (True, False)
    assert re.search("line 5,? in play", pages["segfault"])
    assert "def play(:" in pages["syntax"]
    assert not any(str(folder) in page or "<i>" in page for page in pages.values())


@pytest.mark.parametrize(
    ("source", "limit", "reason"),
    [
        ("while True: pass", {"import_timeout": 0.3}, "cannot import: timeout"),
        (
            "import time\ndef play(tiles):\n while True:\n  try: time.sleep(9)\n  except: pass",
            {"move_timeout": 0.05},
            "timeout: no answer within 0.05 s",
        ),
        ("def play(tiles): sum(range(10**15))", {"move_timeout": 0.05}, "timeout: no answer"),
        (
            "import time\ndef play(tiles): time.sleep(0.02); return 0",
            {"game_timeout": 0.01},
            "timeout: the game took",
        ),
        (
            "import time\ndef play(tiles): hoard = b'x' * 300_000_000; time.sleep(9)",
            {"memory_limit": 200},
            "out of memory",
        ),
        (
            "import os\ndef play(tiles):\n while True: os.write(2, b'x' * 999)",
            {},
            "too much output",
        ),
    ],
    ids=["import", "bare except", "C code", "game", "memory", "output"],
)
def test_limits(source, limit, reason, tmp_path, capfd):
    marks = grade(hand_in(tmp_path, {"bad.py": source}), TILES, 1, progress=False, **limit)
    assert marks["bad"].reasons[0].startswith(reason)
    assert capfd.readouterr() == ("", "")


def test_a_hopeless_agent_does_not_hold_up_the_class(tmp_path):
    hand_in(tmp_path, {"loops.py": "def play(tiles):\n while True: pass"})
    marks = grade(tmp_path, TILES, 1000, move_timeout=0.02, progress=False)
    assert [reason[:7] for reason in marks["loops"].reasons] == ["timeout"] * 5 + ["not pla"] * 995
    assert 'File "loops.py", line 2' in marks.details["loops"]


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
def test_the_rest_go_on_when_a_submission_stops_its_process_group(tmp_path):
    hand_in(tmp_path, {"a.py": "import os; os.killpg(0, 9)", "b.py": GREEDY})
    marks = grade(tmp_path, TILES, 2, n_jobs=1, progress=False)
    assert [len(results.forfeits) for results in marks.values()] == [2, 0]


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
@pytest.mark.parametrize("n_jobs", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_the_rest_go_on_when_a_submission_stops_the_process_that_started_it(tmp_path, n_jobs):
    stops = "import os, time\ndef play(tiles): os.kill(os.getppid(), 9); time.sleep(5)"
    hand_in(tmp_path, {"a.py": stops, "b.py": GREEDY, "c.py": GREEDY})
    marks = grade(tmp_path, TILES, 2, n_jobs=n_jobs, progress=False)
    assert [len(results.forfeits) for results in marks.values()] == [2, 0, 0]
    assert (marks.rows["a"]["mark"], marks["a"].reasons[0][:7]) == (None, "crashed")


@pytest.mark.slow
def test_hosts_need_neither_fork_nor_alarms(tmp_path, monkeypatch):
    monkeypatch.setattr("mplgames.lab.running.referee_pool.START_METHOD", "spawn")
    loops = "import signal; vars(signal).pop('setitimer', 0)\ndef play(tiles):\n while True: pass"
    hand_in(tmp_path, {"good.py": GREEDY, "loops.py": loops})
    marks = grade(tmp_path, TILES, 2, move_timeout=0.3, progress=False)
    assert outcomes(marks["good"]) == outcomes(evaluate(game2048.agents.greedy, TILES, 2))
    assert "line 3, in play" in marks.details["loops"]


def test_a_game_for_two_from_a_notebook_can_be_graded(tmp_path):
    class LastWord(Rules):
        shape, to_move = (1, 1), 0
        status = property(lambda self: "lost" if self.turn == 2 else "playing")

        @move
        def speak(self):
            self.to_move = 1 - self.to_move

    hand_in(tmp_path, {"one/bot.py": "def choose(board): return ['speak']", "one/z.py": ""})
    marks = grade(tmp_path, LastWord(), 4, agent="bot:choose", opponent=lambda board: ["speak"])
    assert marks["one"].won.tolist() == [False, True, False, True]


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
@pytest.mark.slow
def test_stopping_the_command_keeps_finished_rows_and_leaves_no_process(stop, tmp_path):
    stuck = CHILD + "start_child()\nwhile True: pass"
    folder = hand_in(tmp_path / "class", {"a.py": GREEDY, "b.py": stuck, "c.py": GREEDY})
    words = f"-m mplgames grade {folder} --size 3 --games 3 --jobs 1 --csv {tmp_path}/marks.csv"
    with subprocess.Popen(
        [sys.executable, *words.split()],
        cwd=ROOT,
        env=os.environ | {"TMPDIR": str(tmp_path), "PID_FILE": str(folder / ".pids")},
        stdout=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as command:
        wait_for(lambda: any(file.read_text() for file in folder.glob("*.pids")))
        command.send_signal(getattr(signal, stop))
        output = command.communicate(timeout=30)[0]
    wait_for(lambda: not still_running(folder))
    if stop == "SIGINT":
        assert command.returncode == 130
        assert [line.split()[0] for line in output.splitlines()[1:]] == [
            "a",
            "Read",
            "Interrupted:",
        ]
        assert len((tmp_path / "marks.csv").read_text().splitlines()) == 2


def wait_for(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_the_command_writes_its_files(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(hand_in(tmp_path, {"class/ann.py": GREEDY.replace("play", "choose")}))
    options = "--game 2048 --games 2 --agent choose --csv a.csv --plot a.png --feedback pages"
    main(["grade", "class", *options.split()])
    mean = evaluate(game2048.agents.greedy, game2048.Board(), 2).mean_score
    assert capsys.readouterr().out.splitlines()[1].split()[:2] == ["ann", f"{mean:,.2f}"]
    assert all(Path(name).exists() for name in ("a.csv", "a.png", "pages/ann.html"))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"folder": "nowhere"}, "not a folder"),
        ({}, "no submissions"),
        ({"agent": agents.simple}, "the name of a function"),
        ({"memory_limit": -1}, "memory_limit must be"),
        ({"board": "expert"}, "must be a Board"),
    ],
)
def test_bad_input(change, cause, tmp_path):
    with pytest.raises(ValueError, match=cause):
        grade(**{"folder": tmp_path, "board": Board()} | change)
