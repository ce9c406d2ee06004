"""The mouse's intents, with no figure."""

from functools import partial

import pytest

from mplgames.toolkit import Button
from mplgames.toolkit.draw.geometry import Camera
from mplgames.toolkit.draw.shapes import Box
from mplgames.toolkit.input.pointer import ActionIntent, CellIntent, HitMap, Pointer
from mplgames.toolkit.input_values import Mouse
from mplgames.toolkit.widgets.buttons import DrawnWidgets
from mplgames.toolkit.widgets.layout import LayoutNeeds, lay_out

A, B, C, OFF = (40, 40), (40, 41), (40, 44), None
click, drag = partial(CellIntent, "click"), partial(CellIntent, "drag")


def play(script, side=50, widgets=(), **options):
    """Return the intents of steps such as ``("press", "left", cell)``."""
    needs = LayoutNeeds((side, side), False, (20, 45), Box(0, 0, 0, 0), 0)
    layout = lay_out(needs, Camera(centre=(40 / side,) * 2), Box(0, 0, 1200, 1200), 1.0)
    pointer, hits, intents = Pointer(**options), HitMap(layout, DrawnWidgets((), widgets)), []
    for kind, button, cell in script:
        box = layout.geometry.box(*cell) if cell else Box(0, 0, 4, 4)
        mouse = Mouse((box.left + box.right) // 2, (box.top + box.bottom) // 2, cell, button)
        intents += getattr(pointer, kind)(mouse, hits)
    return intents


def down(button, cell):
    return "press", button, cell


def up(button, cell):
    return "release", button, cell


@pytest.mark.parametrize(
    ("script", "meant"),
    [
        ([down("left", A), up("left", C)], [click(C, "left")]),
        ([down("left", A), up("left", OFF)], []),
        ([down("left", OFF), up("left", A)], []),
        ([down("left", A), ("move", "", OFF), up("left", B)], [click(B, "left")]),
        ([down("right", A), up("right", B)], [click(A, "right")]),
        ([down("left", A), down("right", A), up("right", B), up("left", C)], [click(B, "middle")]),
        (
            [down("right", A), *[down("left", B), up("left", B)] * 2, up("right", C)],
            [click(A, "right"), click(B, "middle"), click(B, "middle")],
        ),
        ([down("left", A), up("left", A)] * 2, [click(A, "left"), click(A, "left", double=True)]),
        # A release that was lost, and a Mac's Option-click, whose release names another button.
        ([down("left", A), down("left", B), up("left", B)], [click(B, "left")]),
        (
            [down("middle", A), up("left", A), down("right", B)],
            [click(A, "middle"), click(B, "right")],
        ),
    ],
)
def test_clicks(script, meant):
    assert play(script) == meant


def test_a_zoomed_board_pans_on_a_long_drag_but_not_on_a_slip():
    assert play([down("left", A), up("left", B)], side=255) == [click(B, "left")]
    assert play([down("left", A), up("left", C)], side=255) == [ActionIntent("pan_by", (80, 0))]


@pytest.mark.parametrize("button", ["left", "right"])
def test_a_drag_names_each_cell_once_however_fast_it_is(button):
    stroke = [down(button, A), ("move", "", B), ("move", "", B), up(button, C)]
    assert play(stroke, drags=True) == [drag((40, col), button, start=A) for col in range(40, 45)]
    assert play([down(button, A), up(button, A)], drags=True) == [click(A, button)]


def test_a_swipe_steers_once():
    script = [down("left", A), ("move", "", C), up("left", (45, 44))]
    assert play(script, swipes=True) == [ActionIntent("steer", ("right",))]


@pytest.mark.parametrize(
    ("enabled", "end", "acts"), [(True, OFF, 2), (True, A, 0), (False, OFF, 0)]
)
def test_a_button_acts_each_time_that_it_is_released_on(enabled, end, acts):
    widgets = ((Box(0, 0, 4, 4), Button("undo", enabled=enabled)),)
    assert (
        play([down("left", OFF), up("left", end)] * 2, widgets=widgets)
        == [ActionIntent("undo")] * acts
    )
