"""The bars around a board: the toolbar, the status bar and the footer.

Lengths here are pixels at 100 dpi, and `unit` turns them into real pixels.
"""

from functools import lru_cache

from ..draw.shapes import Box, Drawing, Picture, circle, place, rectangle, transformed
from ..draw.text import any_text, paragraph
from ..draw.theme import Theme, ink_on, mix
from .buttons import DrawnWidgets, button_face, button_width, draw_button, draw_grid
from .layout import FINGER, TOOL, BarBoxes
from .values import Button, Message, Readout, Slider

NEW_GAME = Button("new_game", icon="restart")
SLIDER = Button("scrub")
#: The message while keys would not reach the game. The footer draws it as a badge.
CLICK_TO_PLAY = Message("Click to play with the keys", "accent")
#: How far around its track a slider can be grabbed.
SLIDER_GRIP = 8
_READOUT, _NARROWEST_READOUT, _FACE, _GAP = 96, 72, 44, 6


@lru_cache(maxsize=64)
def width_needed(heading: str, tools: tuple[Button, ...], readouts: int, touch: bool) -> int:
    """Return the least width at which every label on the bars is legible."""
    buttons = (Button("", icon="menu", label="" if touch else heading), *tools)
    toolbar_width = sum(button_width(each, FINGER if touch else TOOL) + 2 for each in buttons)
    status_width = _FACE + 2 * (_NARROWEST_READOUT + _GAP) * ((readouts + 1) // 2)
    return max(toolbar_width, status_width)


@lru_cache(maxsize=128)
def toolbar(
    theme: Theme, frame: BarBoxes, menu: Button, tools: tuple[Button, ...], slider: Slider | None
) -> DrawnWidgets:
    """Return the menu button on the left, the tools on the right, and any slider between."""
    unit, (left, top, right, bottom) = frame.unit, frame.toolbar
    parts = []
    for tool in reversed(tools):
        box = Box(right - button_width(tool, bottom - top, unit), top, right, bottom)
        parts.append(draw_button(theme, unit, box, tool, flat=True))
        right = box.left - round(2 * unit)
    if left + button_width(menu, bottom - top, unit) > right + 4 * unit:  # as on a phone
        menu = menu._replace(label="")
    box = Box(left, top, min(left + button_width(menu, bottom - top, unit), right), bottom)
    if slider:
        track = Box(box.right + round(12 * unit), top, right - round(12 * unit), bottom)
        parts.append(_slider(theme, unit, track, slider))
    return DrawnWidgets.of(draw_button(theme, unit, box, menu, flat=True), *parts)


def status_bar(
    theme: Theme, frame: BarBoxes, readouts: tuple[Readout, ...], face: Drawing
) -> DrawnWidgets:
    """Return the button for a new game, with half of the counters on each side."""
    counters = (_readout(theme, frame, each, i, len(readouts)) for i, each in enumerate(readouts))
    return DrawnWidgets.of(_face_button(theme, frame, face), *counters)


@lru_cache(maxsize=128)
def _face_button(theme: Theme, frame: BarBoxes, face: Drawing) -> DrawnWidgets:
    side, header = frame.header.height, frame.header
    left = header.left + (header.width - side) // 2
    box = Box(left, header.top, left + side, header.bottom)
    back = button_face(theme, frame.unit, box, theme.panel if theme.bevel else theme.readout)
    glyph = transformed(face, side * 0.76, side / 2, side / 2)
    return DrawnWidgets.at(box, (*back, *glyph), NEW_GAME)


@lru_cache(maxsize=256)
def _readout(theme: Theme, frame: BarBoxes, shown: Readout, index: int, count: int) -> DrawnWidgets:
    unit, header, per_side = frame.unit, frame.header, (count + 1) // 2
    gap, height, on_left = round(_GAP * unit), header.height, index < per_side
    width = min(round(_READOUT * unit), (header.width - height) // 2 // per_side - gap)
    step = width + gap
    left = header.left + index * step if on_left else header.right + gap - (count - index) * step
    plate = rectangle((0, 0, width, height), theme.readout, 0 if theme.bevel else 8 * unit)
    color = mix(theme.readout, theme.readout_text, 0.9 if theme.bevel else 0.7)
    caption = any_text(shown.caption, color, 9.5 * unit, width / 2, 11 * unit, fit=width)
    value = any_text(
        shown.value, theme.readout_text, 19 * unit, 0, 29 * unit, fit=width - 12 * unit
    )
    pictures = [
        place([plate, caption], left, header.top),
        place([value], left + width / 2, header.top),
    ]
    if shown.note and count <= 2:  # more counters leave no room beside them
        x, align = (left + width + 8 * unit, 0) if on_left else (left - 8 * unit, 1)
        note = any_text(shown.note, theme.good, 15 * unit, align=align, fit=58 * unit)
        pictures.append(place([note], x, header.top + height / 2))
    return DrawnWidgets(tuple(pictures))


@lru_cache(maxsize=64)
def footer(
    theme: Theme, frame: BarBoxes, message: Message, controls: tuple[Button, ...]
) -> DrawnWidgets:
    """Return buttons on the left, and beside them a message above its legend."""
    unit, (left, top, right, bottom) = frame.unit, frame.footer
    side, parts = max(round(40 * unit), frame.toolbar.height), []
    for control in controls:
        y, width = (top + bottom - side) // 2, button_width(control, side, unit)
        parts.append(draw_button(theme, unit, Box(left, y, left + width, y + side), control))
        left += width + round(5 * unit)
    if controls:
        left += round(6 * unit)
    if message.legend and left < right:
        bottom -= round(26 * unit)
        keys = legend(unit, (left + right) // 2, bottom, right - left, message.legend)
        parts.append(DrawnWidgets(keys))
    box = Box(left, top, right, bottom)
    if message.words == CLICK_TO_PLAY.words and not box.empty:
        parts.append(_badge(theme, unit, box, message.words))
    elif message.words and not box.empty:
        color = getattr(theme, message.tone)
        words = paragraph(message.words, color, 12.5 * unit, box.width, box.height)
        parts.append(DrawnWidgets.at(box, words))
    return DrawnWidgets.of(*parts)


@lru_cache(maxsize=32)
def keypad(theme: Theme, frame: BarBoxes, keys: tuple[Button, ...]) -> DrawnWidgets:
    """Return the keys under the board, for which `Needs.keys` made room."""
    return draw_grid(theme, frame.unit, frame.keypad, keys, frame.keypad_rows)


def _badge(theme: Theme, unit: float, room: Box, words: str) -> DrawnWidgets:
    """Return words that stand out like a lit button, in the middle of `room`. It is no button."""
    badge = Button("", label=words, lit=True)
    height = min(round(32 * unit), room.height - round(4 * unit))
    width = min(button_width(badge, round(40 * unit), unit), room.width)
    left = room.left + (room.width - width) // 2
    top = room.top + (room.height - height) // 2
    box = Box(left, top, left + width, top + height)
    return DrawnWidgets(draw_button(theme, unit, box, badge).pictures)


def legend(
    unit: float, x: int, top: float, room: float, keys: tuple[tuple[str, str], ...]
) -> tuple[Picture, ...]:
    """Return a row of colours with their meanings, centred on `x`."""
    step = min(54 * unit, room / max(len(keys), 1))
    width, pictures = round(step - 4 * unit), []
    for index, (color, label) in enumerate(keys):
        swatch = rectangle((0, 0, width, 20 * unit), color, 4 * unit)
        words = any_text(
            label, ink_on(color), 11 * unit, width / 2, 10 * unit, fit=width - 4 * unit
        )
        pictures.append(place([swatch, words], x + (index - len(keys) / 2) * step, top))
    return tuple(pictures)


def _slider(theme: Theme, unit: float, track: Box, slider: Slider) -> DrawnWidgets:
    x, y, half = track.width * slider.share, track.height / 2, 2.5 * unit
    marks = (track.width * share for share in slider.marks)
    groove = mix(theme.background, theme.text, 0.2)
    shapes = [
        rectangle((0, y - half, track.width, y + half), groove, half),
        rectangle((0, y - half, x, y + half), theme.accent, half),
        circle(x, y, 7 * unit, theme.accent),
        *(rectangle((m - unit, y - 9 * unit, m + unit, y + 9 * unit), theme.danger) for m in marks),
    ]
    grip = track.grown(round(SLIDER_GRIP * unit))
    return DrawnWidgets((place(shapes, track.left, track.top),), ((grip, SLIDER),))
