"""Scripts that call ``plt.show()`` on a page, with a bare socket in the browser's place."""

import json
import signal
from contextlib import closing

import psutil
import pytest
from browser import NO_DISPLAY, Program, wait_until
from viewer import STATE

from mplgames.core.storage.journal import resume
from mplgames.game2048 import Board

pytestmark = pytest.mark.slow

SETUP = """import sys, time, matplotlib
matplotlib.use("module://mplgames.web")
import matplotlib.pyplot as plt
"""
KEY = {"type": "keydown", "key": "a"}


@pytest.fixture
def run(tmp_path):
    programs = []

    def run(code):
        (tmp_path / "script.py").write_text(SETUP + code)
        programs.append(Program(str(tmp_path / "script.py"), **NO_DISPLAY))
        return programs[-1]

    yield run
    assert [each.close() for each in programs] == [""]


def connect(program):
    """Open the socket of the next address that a program prints."""
    websocket = pytest.importorskip("websocket")
    address = program.read("Open ").split()[0].replace("http", "ws").replace("/?", "/socket?")
    socket = websocket.create_connection(address, timeout=60, http_no_proxy=["127.0.0.1"])
    send(socket, state=STATE, lost=True)
    return closing(socket)


def send(socket, *events, **more):
    socket.send(json.dumps({"painted": 0, "events": events} | more))


def wait_for(socket, name):
    while True:
        header = json.loads(socket.recv().partition(b"\n")[0])
        if name in header:
            return header[name]


def test_each_show_leaves_pyplot_with_no_figures(run):
    program = run("""
for number in range(3):
    plt.plot([0, number])
    print("lines", len(plt.gca().lines), flush=True)
    plt.show()
print("left", plt.get_fignums(), flush=True)""")
    for _ in range(3):
        assert program.read("lines ") == "1\n"
        with connect(program) as socket:
            send(socket, close=True)
            assert wait_for(socket, "closed")
    assert program.read("left ") == "[]\n"
    assert program.process.wait(30) == 0


def test_a_figure_made_in_interactive_mode_is_shown_at_once(run):
    program = run("""
plt.ion()
fig = plt.figure()
while plt.get_fignums():
    fig.canvas.draw()
    fig.canvas.flush_events()
    time.sleep(0.05)""")
    with connect(program) as socket:
        assert wait_for(socket, "size") == [640, 480]
        send(socket, close=True)
        assert program.process.wait(30) == 0


def test_a_page_goes_on_to_a_figure_that_has_no_page(run):
    program = run("plt.figure(); plt.figure('second'); plt.show()")
    with connect(program) as socket:
        line = program.read("Open ")
        assert 'to see "second"' in line
        send(socket, close=True)
        assert line.split()[0].endswith(wait_for(socket, "next"))


def test_a_figure_that_was_never_shown_does_not_hold_up_the_program(run):
    program = run("""
plt.gcf().canvas.mpl_connect("key_press_event", lambda event: plt.figure())
plt.show()""")
    with connect(program) as socket:
        send(socket, KEY, close=True)
        assert program.process.wait(30) == 0


@pytest.mark.parametrize("wait", ["plt.show()", "plt.pause(600)"])
@pytest.mark.parametrize("seconds", [0, 600])
def test_ctrl_c_stops_the_program_quietly_even_during_a_handler(run, wait, seconds):
    program = run(f"""
def handler(event):
    print("handling", flush=True)
    time.sleep({seconds})
plt.gcf().canvas.mpl_connect("key_press_event", handler)
{wait}
sys.exit("went on")""")
    with connect(program) as socket:
        send(socket, KEY)
        send(socket, KEY)
        program.read("handling")
        # Python itself can miss a signal that arrives just before it goes to sleep.
        wait_until(lambda: psutil.Process(program.process.pid).status() == psutil.STATUS_SLEEPING)
        program.process.send_signal(signal.SIGINT)
        assert program.process.wait(30) == 130


def test_a_program_may_catch_ctrl_c_and_a_handler_may_exit(run):
    program = run("""
plt.gcf().canvas.mpl_connect("key_press_event", lambda event: print("ready", flush=True))
try:
    plt.show()
except KeyboardInterrupt:
    print("left", plt.get_fignums(), flush=True)
assert sys.excepthook is sys.__excepthook__
plt.gcf().canvas.mpl_connect("key_press_event", lambda event: sys.exit(7))
plt.show()""")
    with connect(program) as socket:
        send(socket, KEY)
        program.read("ready")
        program.process.send_signal(signal.SIGINT)
        assert program.read("left ") == "[]\n"
    with connect(program) as socket:
        send(socket, KEY)
        assert program.process.wait(30) == 7


@pytest.mark.parametrize(("ending", "status"), [("close", 0), ("ctrl+c", 130)])
def test_the_command_keeps_its_game_however_the_page_ends(ending, status):
    program = Program("-m", "mplgames.game2048", **NO_DISPLAY)
    try:
        with connect(program) as socket:
            send(socket, *({"type": "keydown", "key": key} for key in ["left", "up", "right"]))
            wait_until(lambda: program.ask("game().board.turn"))
            state = program.ask("game().board.get_state()")
            if ending == "close":
                send(socket, close=True)
            else:
                program.process.send_signal(signal.SIGINT)
            assert program.process.wait(30) == status
    finally:
        assert program.close() == ""
    assert resume(Board()).board.get_state() == state
