"""Ordinary figures with no browser: the toolbar, the wheel, drags, JPEG frames and bad messages."""

import io
from base64 import b64decode
from functools import partial
from math import inf, nan

import numpy as np
import pytest
from matplotlib.widgets import RectangleSelector, TextBox
from PIL import Image
from viewer import STATE, Viewer

from mplgames.web import events
from mplgames.web.canvas import WebManager


@pytest.fixture
def canvas():
    canvas = Viewer()
    WebManager(canvas, 1)
    canvas.figure.add_axes((0, 0, 1, 1), xlim=(0, 200), ylim=(0, 100))  # a unit is a pixel
    canvas.draw()
    yield canvas
    canvas.loop.close()


@pytest.fixture
def ax(canvas):
    return canvas.figure.axes[0]


def mouse(kind, x, y, time=0):
    place = {"x": (x + 0.5) / 200, "y": (100 - y + 0.5) / 100, "time": time}
    return {"type": f"mouse{kind}", "button": 0, "buttons": int(kind != "up"), "clicks": 1} | place


def press(canvas, name):
    canvas.send({"type": "toolbar", "name": name})


def limits(ax):
    return pytest.approx([*ax.get_xlim(), *ax.get_ylim()])


def test_zoom_shows_a_rubber_band_and_history_returns(canvas, ax):
    assert canvas.told["toolbar"]["disabled"] == ["back", "forward"]
    press(canvas, "zoom")
    canvas.send(mouse("down", 20, 10), mouse("move", 120, 60))
    controls = canvas.told
    assert controls["cursor"] == "crosshair"
    assert controls["toolbar"]["band"] == pytest.approx([0.1, 0.4, 0.5, 0.5])
    canvas.send(mouse("up", 120, 60))
    toolbar = canvas.told["toolbar"]
    assert (toolbar["tool"], toolbar["band"], toolbar["disabled"]) == ("zoom", None, ["forward"])
    assert limits(ax) == [20, 120, 10, 60]
    press(canvas, "back")
    assert limits(ax) == [0, 200, 0, 100]
    assert canvas.is_right()


def test_a_tool_that_code_turns_on_shows(canvas):
    canvas.toolbar.pan()
    canvas.send()
    assert canvas.told["toolbar"]["tool"] == "pan"
    canvas.toolbar_visible = False
    canvas.send()
    assert canvas.told["toolbar"] is None


def test_a_figure_with_nothing_to_pan_has_no_toolbar(canvas, ax):
    ax.set_navigate(False)
    canvas.draw()
    assert canvas.told["toolbar"] is None


def test_a_download_is_the_saved_figure_for_the_tab_that_asked(canvas):
    canvas.send(state=STATE | {"ratio": 2})
    canvas.send({"type": "keydown", "key": "s"}, serial=77)
    name, content = canvas.latest("download")
    assert (name, canvas.latest("to")) == ("Figure_1.png", 77)
    assert Image.open(io.BytesIO(b64decode(content))).size == (200, 100)
    assert canvas.is_right()


def test_a_resize_handler_may_draw(canvas, ax, capsys):
    box, sizes = TextBox(ax, "name"), []  # which draws whenever the figure is resized
    canvas.mpl_connect("resize_event", lambda event: sizes.append(event.width))
    canvas.send(state=STATE | {"ratio": 2})
    assert (box.text, len(sizes), capsys.readouterr().err) == ("", 1, "")
    assert canvas.picture.shape[:2] == (200, 400)


def spread_fingers(canvas):
    """Pinch from 40 pixels wide around x = 60 to 80 wide around x = 100."""
    canvas.finger("down", 40)
    canvas.finger("down", 80, finger=1)
    canvas.finger("move", 140, finger=1)
    canvas.finger("move", 60)
    canvas.finger("up", 60)
    canvas.finger("up", 140, finger=1)


def test_a_pinch_keeps_the_data_under_the_fingers(canvas, ax):
    canvas.mpl_disconnect(canvas.scroll_id)
    twin = ax.twinx()
    twin.set(yscale="log", ylim=(1, 10_000))
    spread_fingers(canvas)
    assert (limits(ax), limits(twin)) == ([10, 110, 25, 75], [10, 110, 10, 1000])
    press(canvas, "home")
    assert limits(ax) == [0, 200, 0, 100]


def test_a_pinch_is_the_wheel_for_a_handler_unless_a_tool_is_on(canvas, ax):
    spread_fingers(canvas)
    assert (limits(ax), canvas.log[0][0]) == ([0, 200, 0, 100], "scroll")
    press(canvas, "pan")
    spread_fingers(canvas)
    assert limits(ax) == [10, 110, 25, 75]


def test_a_pinch_zooms_a_3d_plot_on_its_middle(canvas, ax):
    ax.remove()
    ax = canvas.figure.add_axes((-0.2, 0, 1, 1), projection="3d", zlim=(0, 8))
    press(canvas, "pan")
    spread_fingers(canvas)
    assert ax.get_zlim() == pytest.approx((2, 6))


@pytest.mark.parametrize("handler", [print, lambda event: None, partial(lambda a, event: None, 1)])
def test_only_a_handler_of_the_users_takes_the_wheel(canvas, ax, handler):
    canvas.mpl_disconnect(canvas.scroll_id)
    selector = RectangleSelector(ax)
    canvas.send()
    assert (selector.active, canvas.told["scrolls"]) == (True, False)
    connection = canvas.mpl_connect("scroll_event", handler)
    canvas.send()
    assert canvas.told["scrolls"]
    canvas.mpl_disconnect(connection)
    canvas.send()
    assert not canvas.told["scrolls"]


@pytest.mark.parametrize(("seconds", "count"), [(0.001, 60), (0.02, 20), (0.15, 5)])
def test_moves_are_merged_only_as_far_as_the_handlers_need(canvas, monkeypatch, seconds, count):
    moves = []
    monkeypatch.setattr(events, "perf_counter", lambda: seconds * len(moves))
    canvas.mpl_connect("motion_notify_event", lambda event: moves.append((event.x, event.guiEvent)))
    canvas.send(*(mouse("move", x, 50, time=(x or -0.5) / 60) for x in range(60)))
    assert len(moves) == pytest.approx(count, abs=1)
    path = [each for x, raw in moves for each, _ in [*raw["skipped"], (x, 50)]]
    assert path == list(range(60))


def test_a_double_tap_need_not_be_exact(canvas):
    doubles = []
    canvas.mpl_connect("button_press_event", lambda event: doubles.append(event.dblclick))
    for x, time in [(20, 0), (35, 0.2), (35, 0.4), (90, 0.6), (90, 2)]:
        canvas.finger("down", x, time=time)
        canvas.finger("up", x, time=time)
    assert doubles == [False, True, False, False, False]


@pytest.mark.parametrize("ending", ["release", "rest"])
def test_a_noisy_image_moves_as_jpeg_and_ends_exact(canvas, ax, ending):
    ax.imshow(np.random.default_rng(1).random((100, 200)), aspect="auto")
    press(canvas, "pan")
    canvas.draw()
    canvas.send(mouse("down", 50, 50), mouse("move", 55, 53))
    assert (canvas.headers[-1].get("jpeg"), canvas.is_right()) == (True, False)
    assert np.abs(canvas.picture - np.asarray(canvas.buffer_rgba(), float)).mean() < 30
    before = len(canvas.headers)
    canvas.send(mouse("move", 55, 53))  # which changes nothing, and does not end the drag
    assert len(canvas.headers) == before
    if ending == "release":
        canvas.send(mouse("up", 55, 53))
    else:
        for _ in range(200):
            canvas.send()
            canvas.turn()
            if canvas.is_right():
                break
    assert canvas.is_right()


@pytest.mark.parametrize("kind", ["line", "transparent"])
def test_other_pictures_are_exact_in_motion(canvas, ax, kind):
    if kind == "line":
        ax.plot([0, 200], [0, 100])
    else:
        ax.imshow(np.random.default_rng(1).random((100, 200, 4)), aspect="auto")
        ax.set_facecolor("none")
        canvas.figure.set_facecolor("none")
    press(canvas, "pan")
    canvas.send(mouse("down", 50, 50), mouse("move", 55, 53))
    assert canvas.is_right()


BAD_VALUES = [None, "x", nan, inf, -1, 0, 1e300, [], [[]], {}]
GOOD = {"painted": 0, "waited": 0, "serial": 1, "reply": True, "state": STATE, "events": []}
WHEEL = mouse("move", 5, 5) | {"type": "wheel", "step": 1, "modifiers": []}


def spoiled(good):
    yield from BAD_VALUES
    for name in good:
        yield {key: value for key, value in good.items() if key != name}
        yield from (good | {name: value} for value in BAD_VALUES)


def test_no_malformed_message_stops_the_pictures(canvas):
    messages = [*spoiled(GOOD), *(GOOD | {"state": each} for each in spoiled(STATE))]
    for event in [mouse("move", 5, 5), WHEEL, {"type": "toolbar", "name": "home"}]:
        messages += [GOOD | {"events": [each]} for each in spoiled(event)]
    canvas.figure.axes[0].set_axis_off()
    canvas.mpl_connect("button_press_event", lambda event: canvas.scribble(rng))
    rng = np.random.default_rng(1)
    for message in messages:
        canvas.receive(message)
        if "report_state" in canvas.headers[-1] or canvas.viewport != (inf, inf, 1, False):
            canvas.send(state=STATE)  # a tab that says that it is hidden or small is believed
        before = len(canvas.headers)
        canvas.send(mouse("down", 9, 9), mouse("up", 9, 9))
        assert (canvas.watched, len(canvas.headers) > before) == (True, True), message
        assert canvas.is_right()
