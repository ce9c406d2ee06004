"""Where cells, keypads and panels go, on boards of awkward shapes."""

from itertools import combinations

import pytest

from mplgames.toolkit import Button, Panel, Theme
from mplgames.toolkit.draw.geometry import Camera
from mplgames.toolkit.draw.shapes import Box
from mplgames.toolkit.widgets import bars, panels
from mplgames.toolkit.widgets.buttons import ButtonState
from mplgames.toolkit.widgets.layout import LayoutNeeds, lay_out, natural_size, size_within
from mplgames.toolkit.widgets.values import Field

KEYS = tuple(Button("type", (each,), label=each) for each in "1234567890.")
CLOSE = (Button("dismiss", label="Close"),)


def laid_out(shape, cell_sizes=(20, 45), width=2000, **options):
    needs = LayoutNeeds(shape, False, cell_sizes, Box(0, 0, 0, 0), 300, **options)
    screen = Box(0, 0, *size_within(needs, width, 800))
    return lay_out(needs, Camera(), screen, 1), screen, needs


@pytest.mark.parametrize("shape", [(30, 30), (100, 100), (240, 240), (255, 255), (20, 255)])
def test_a_big_board_starts_whole_if_its_game_allows_small_cells(shape):
    layout, screen, needs = laid_out(shape, (2, 72))
    assert not layout.geometry.cropped
    assert screen.width - layout.geometry.view.width < 50  # the figure hugs it
    assert screen[2:] == natural_size(needs)


def test_a_board_that_needs_large_cells_starts_zoomed_in():
    assert laid_out((100, 100))[0].geometry.size == 20
    assert laid_out((100, 100), width=390, touch=True)[0].geometry.size == 32
    assert not laid_out((100, 100), (2, 72), width=390, touch=True)[0].geometry.cropped


@pytest.mark.parametrize("width", [320, 390, 2000])
def test_a_keypad_fits_a_finger_and_covers_nothing(width):
    layout, screen, _ = laid_out((9, 9), width=width, touch=True, keys=len(KEYS))
    boxes, buttons = zip(*bars.keypad(Theme(), layout.frame, KEYS).buttons, strict=True)
    assert buttons == KEYS
    assert min(min(box.width, box.height) for box in boxes) >= 36
    others = layout.geometry.view, layout.frame.footer
    assert not any(a.touches(b) for a, b in combinations((*boxes, *others), 2))
    assert all(box & screen == box for box in (*boxes, *others))


@pytest.mark.parametrize("shape", [(3, 10), (16, 2), (2, 16), (1, 1)])
@pytest.mark.parametrize(
    "panel",
    [
        Panel("Paused", buttons=CLOSE, on_board=True),
        Panel("Menu", menu=((Button("a", label="Retry this board"), "R"),) * 14),
        Panel("Keys", (("Arrows, WASD, HJKL", "Move the cursor"),) * 25),
        Panel("Settings", fields=(Field("Rows", "3"),) * 11, buttons=CLOSE),
    ],
    ids=lambda panel: panel.title,
)
def test_a_panel_stays_legible_and_on_the_screen(shape, panel, monkeypatch):
    sizes, usual = [], panels.text_with_placeholders
    monkeypatch.setattr(
        panels, "text_with_placeholders", lambda *a, **k: sizes.append(a[2]) or usual(*a, **k)
    )
    layout, screen, _ = laid_out(shape)
    area = layout.geometry.view if panel.on_board else screen
    drawn = panels.draw_panel(Theme(), layout.frame.unit, area, panel, screen)
    assert min(sizes) >= 11
    assert all(box & screen == box for box, _ in drawn.buttons)


@pytest.mark.parametrize("theme", ["light", "classic"])
def test_only_an_enabled_button_is_tinted_under_the_mouse(theme):
    theme, (layout, screen, _) = Theme.named(theme), laid_out((9, 9))
    panel = Panel("Paused", buttons=(*CLOSE, Button("undo", label="Undo", enabled=False)))
    drawn = panels.draw_panel(theme, layout.frame.unit, screen, panel, screen)
    assert len(drawn.buttons) == 4  # the veil and the card take clicks too
    for box, button in drawn.buttons:
        tinted = drawn.under_mouse(theme, layout.frame.unit, ButtonState(button, down=True))
        tints = tinted.pictures[len(drawn.pictures) :]
        assert [each.box for each in tints] == ([box] if button in CLOSE else [])
