"""The canvas with no browser: messages in, frames out."""

import numpy as np
import pytest
from viewer import STATE, Viewer

from mplgames.web import frames


@pytest.fixture
def canvas():
    canvas = Viewer()
    yield canvas
    canvas.loop.close()


def test_frames_merge_while_the_browser_is_behind(canvas, monkeypatch):
    monkeypatch.setattr(frames, "HAS_THREADS", False)
    rng = np.random.default_rng(1)
    for burst in rng.integers(1, 80, 30):
        canvas.send()
        before = len(canvas.headers)
        for _ in range(burst):
            canvas.scribble(rng)
        assert len(canvas.headers) - before <= frames.ON_FAST_LINK.max_frames
        canvas.send()
        assert canvas.is_right()


def test_the_last_change_arrives_though_the_event_loop_is_held_up(canvas):
    rng = np.random.default_rng(2)
    for _ in range(50):
        canvas.scribble(rng)
    while not canvas.is_right():
        assert canvas.arrived.wait(20)
        canvas.arrived.clear()


def test_a_draw_that_changes_nothing_sends_nothing(canvas):
    before = len(canvas.headers)
    canvas.draw()
    assert len(canvas.headers) == before


def test_savefig_does_not_reach_the_browser(canvas, tmp_path):
    canvas.figure.text(0.5, 0.5, "x")
    canvas.figure.savefig(tmp_path / "small.png", dpi=30)
    canvas.blit()
    assert {each["size"] for each in canvas.headers if "size" in each} == {(200, 100)}
    assert canvas.is_right()


@pytest.mark.parametrize(
    ("room", "shape"),
    [({"ratio": 2}, (200, 400)), ({"ratio": 1.25}, (125, 250)), ({"width": 100}, (50, 100))],
)
def test_the_picture_fits_the_room_at_the_screens_resolution(canvas, room, shape):
    canvas.send(state=STATE | room)
    assert canvas.picture.shape[:2] == shape
    canvas.send(state=STATE)
    assert canvas.picture.shape[:2] == (100, 200)


def test_timers_wait_while_nobody_watches(canvas):
    rung = []
    timer = canvas.new_timer(1, [(rung.append, (1,), {})])
    timer.single_shot = True
    canvas.send(state=STATE | {"visible": False})
    timer.start()
    canvas.turn()
    assert rung == []
    canvas.send(state=STATE)
    for _ in range(3):
        canvas.turn()
    assert rung == [1]
    timer.start()
    timer.stop()
    canvas.turn()
    assert rung == [1]


def test_a_browser_that_stops_answering_is_not_watching(monkeypatch):
    monkeypatch.setattr(frames, "ACK_TIMEOUT", 0.01)
    canvas = Viewer()
    for _ in range(200):
        canvas.turn(0.005)
        if not canvas.watched:
            break
    assert (canvas.watched, canvas.headers[-1]["report_state"]) == (False, True)
    canvas.changes.connect("change", lambda: canvas.log.append("woken"))
    canvas.turn(0.1)  # the request for its state goes unanswered too
    assert canvas.log == []
    canvas.loop.close()


def test_a_failing_callback_is_reported_once_and_stops_no_other(canvas, capsys):
    canvas.mpl_connect("button_press_event", lambda event: 1 / 0)
    for _ in range(3):
        canvas.finger("down", 10)
        canvas.finger("up", 10)
    assert (len(canvas.log), capsys.readouterr().err.count("ZeroDivisionError")) == (6, 1)


def test_a_shaky_tap_clicks_where_it_began(canvas):
    canvas.finger("down", 20)
    canvas.finger("move", 25)
    canvas.finger("up", 27)
    assert canvas.log == [("press", 1, 20, 50), ("release", 1, 20, 50)]


def test_a_finger_that_rests_first_still_swipes(canvas):
    canvas.finger("down", 20)
    canvas.send({"type": "longpress"})
    canvas.finger("up", 90)
    assert canvas.log[2:] == [("press", 1, 20, 50), ("notify", 1, 90, 50), ("release", 1, 90, 50)]


def test_a_long_press_is_a_right_click_and_nothing_more(canvas):
    canvas.finger("down", 20)
    canvas.send({"type": "longpress"})
    canvas.finger("move", 24)
    canvas.finger("up", 25)
    assert canvas.log == [("press", 3, 20, 50), ("release", 3, 20, 50)]


def test_a_slow_swipe_is_a_drag(canvas):
    canvas.finger("down", 20)
    canvas.finger("move", 60)
    canvas.send({"type": "longpress"})
    canvas.finger("up", 90)
    moves = [("notify", 1, 60, 50), ("notify", 1, 90, 50)]
    assert canvas.log == [("press", 1, 20, 50), *moves, ("release", 1, 90, 50)]


def test_a_pinch_turns_the_wheel_at_its_middle_and_never_clicks(canvas):
    canvas.finger("down", 50)
    canvas.finger("down", 100, finger=1)
    canvas.finger("move", 120, finger=1)  # 1.4 times as wide is two steps of 1.15
    canvas.finger("up", 120, finger=1)
    canvas.finger("up", 50)
    assert canvas.log == [("scroll", 1, 85, 50)] * 2


def test_a_link_that_turns_slow_is_never_left_waiting_for_a_lazy_answer(canvas, monkeypatch):
    monkeypatch.setattr(frames, "HAS_THREADS", False)
    rng = np.random.default_rng(3)
    for _ in range(12):
        canvas.scribble(rng)
    monkeypatch.setattr(frames, "SLOW", -1)
    canvas.scribble(rng)
    assert canvas.headers[-1]["answer"] == "now"
