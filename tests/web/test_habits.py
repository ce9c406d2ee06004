"""What matplotlib's users expect of any canvas: blitting, copies, keys and the wheel."""

import copy
import pickle

import matplotlib
import numpy as np
import pytest
from matplotlib._pylab_helpers import Gcf
from matplotlib.animation import FuncAnimation
from viewer import STATE, Viewer

from mplgames.web.canvas import WebManager
from mplgames.web.frames import FrameStream


@pytest.fixture
def canvas():
    canvas = Viewer()
    WebManager(canvas, 1)
    canvas.figure.add_axes((0, 0, 1, 1), xlim=(0, 200), ylim=(0, 100))  # a unit is a pixel
    canvas.draw()
    yield canvas
    canvas.loop.close()


def test_a_blitted_animation_leaves_no_curve_behind_when_a_pan_waits(canvas, monkeypatch):
    [ax] = canvas.figure.axes
    line = ax.axhline(10, color="red", linewidth=3)

    def step(frame):
        line.set_ydata([20 + 10 * frame] * 2)
        return [line]

    animation = FuncAnimation(canvas.figure, step, frames=7, blit=True)
    canvas.draw()
    animation._step()
    with monkeypatch.context() as slow_link:
        slow_link.setattr(FrameStream, "ready", False)
        ax.set_xlim(50, 250)
        canvas.draw_idle()
        canvas.send()
        animation._step()
    canvas.send()
    animation._step()
    is_red = (canvas.picture[:, 100] == [255, 0, 0, 255]).all(axis=1)
    heights = 100 - np.flatnonzero(is_red)
    assert [heights.min(), heights.max()] == pytest.approx([40, 40], abs=3)


@pytest.mark.parametrize("ratio", [1, 1.25, 2, 2.625, 3])
def test_a_figure_that_is_shrunk_fills_whole_pixels_of_the_screen(canvas, ratio):
    canvas.figure.axes[0].set_axis_off()
    for room in [51, 77, 100, 133, 199]:
        canvas.send(state=STATE | {"width": room, "ratio": ratio})
        assert canvas.picture.shape[1] == int(room * ratio)
    canvas.send(state=STATE | {"height": 77, "ratio": ratio})
    assert canvas.picture.shape[0] == int(77 * ratio)


@pytest.mark.parametrize("copier", [copy.deepcopy, lambda fig: pickle.loads(pickle.dumps(fig))])
def test_a_figure_can_be_copied(canvas, copier):
    canvas.figure.axes[0].plot([3, 1, 2])
    canvas.send(state=STATE | {"ratio": 2})
    twin = copier(canvas.figure)
    assert (twin.axes[0].lines[0].get_ydata().tolist(), twin.dpi) == ([3, 1, 2], 100)
    twin.canvas.mpl_connect("draw_event", lambda event: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        twin.draw_without_rendering()


@pytest.mark.parametrize("in_notebook", [True, False])
def test_q_closes_a_page_but_not_a_notebooks_figure(canvas, monkeypatch, in_notebook):
    monkeypatch.setattr("mplgames.web.canvas.in_notebook", lambda: in_notebook)
    Gcf._set_new_active_manager(canvas.manager)
    canvas.send({"type": "keydown", "key": "q"}, {"type": "keydown", "key": "p"})
    expected = (False, "PAN") if in_notebook else (True, "NONE")
    assert (canvas.closed, canvas.toolbar.mode.name) == expected
    Gcf.destroy(canvas.manager)


def test_ctrl_wheel_zooms_where_matplotlib_does(canvas):
    zooms = matplotlib.__version_info__ >= (3, 11)
    [ax] = canvas.figure.axes
    wheel = {"type": "wheel", "x": 0.5, "y": 0.5, "step": 1}
    canvas.send(wheel | {"modifiers": []}, wheel | {"modifiers": ["ctrl"]})
    assert canvas.told["zooms"] == zooms
    assert ax.get_xlim() == pytest.approx((15, 185) if zooms else (0, 200))


def test_the_toolbar_goes_at_once(canvas):
    canvas.toolbar_visible = False
    assert canvas.told["toolbar"] is None
