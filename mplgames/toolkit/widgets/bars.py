"""The bars around a board: the toolbar, the status bar and the footer.

Lengths here are in pixels at 100 dpi. Multiplying by `unit` converts them to real pixels.
"""

from functools import lru_cache

from ..draw.shapes import Box, Drawing, Picture, circle, place, rectangle, transformed
from ..draw.text import paragraph, text_with_placeholders
from ..draw.theme import Theme, ink_on, mix
from .buttons import DrawnWidgets, button_face, button_width, draw_button, draw_grid
from .layout import BUTTON_SIZE, TOUCH_BUTTON_SIZE, BarBoxes
from .values import Button, Message, Readout, Slider

NEW_GAME = Button("new_game", icon="restart")
SLIDER = Button("scrub")
#: Shown while the game lacks the keyboard focus. The footer draws it as a badge.
CLICK_TO_PLAY = Message("Click to play with the keys", "accent")
#: How far around its track a slider can be grabbed.
SLIDER_GRIP = 8
_READOUT_WIDTH = 96
_MIN_READOUT_WIDTH = 72
_READOUT_GAP = 6
_NEW_GAME_WIDTH = 44


@lru_cache(maxsize=64)
def width_needed(heading: str, tools: tuple[Button, ...], readouts: int, touch: bool) -> int:
    """Return the minimum width of the bars at which every label is legible."""
    menu = Button("", icon="menu", label="" if touch else heading)
    button_height = TOUCH_BUTTON_SIZE if touch else BUTTON_SIZE
    toolbar_width = sum(button_width(button, button_height) + 2 for button in (menu, *tools))
    readouts_per_side = (readouts + 1) // 2
    status_width = _NEW_GAME_WIDTH + 2 * (_MIN_READOUT_WIDTH + _READOUT_GAP) * readouts_per_side
    return max(toolbar_width, status_width)


@lru_cache(maxsize=128)
def toolbar(
    theme: Theme, frame: BarBoxes, menu: Button, tools: tuple[Button, ...], slider: Slider | None
) -> DrawnWidgets:
    """Draw the toolbar: the menu button on the left, the tools on the right, any slider between."""
    unit = frame.unit
    left, top, right, bottom = frame.toolbar
    parts = []
    for tool in reversed(tools):
        box = Box(right - button_width(tool, bottom - top, unit), top, right, bottom)
        parts.append(draw_button(theme, unit, box, tool, flat=True))
        right = box.left - round(2 * unit)
    if left + button_width(menu, bottom - top, unit) > right + 4 * unit:  # no room, as on a phone
        menu = menu._replace(label="")
    box = Box(left, top, min(left + button_width(menu, bottom - top, unit), right), bottom)
    if slider:
        track = Box(box.right + round(12 * unit), top, right - round(12 * unit), bottom)
        parts.append(_draw_slider(theme, unit, track, slider))
    return DrawnWidgets.of(draw_button(theme, unit, box, menu, flat=True), *parts)


def status_bar(
    theme: Theme, frame: BarBoxes, readouts: tuple[Readout, ...], face: Drawing
) -> DrawnWidgets:
    """Draw the status bar: a new-game button that shows `face`, with counters on both sides."""
    counters = (
        _draw_readout(theme, frame, readout, index, len(readouts))
        for index, readout in enumerate(readouts)
    )
    return DrawnWidgets.of(_new_game_button(theme, frame, face), *counters)


@lru_cache(maxsize=128)
def _new_game_button(theme: Theme, frame: BarBoxes, face: Drawing) -> DrawnWidgets:
    """Draw the square button in the middle of the status bar, with the glyph `face` on it."""
    header = frame.header
    side = header.height
    left = header.left + (header.width - side) // 2
    box = Box(left, header.top, left + side, header.bottom)
    background = button_face(theme, frame.unit, box, theme.panel if theme.bevel else theme.readout)
    glyph = transformed(face, side * 0.76, side / 2, side / 2)
    return DrawnWidgets.at(box, (*background, *glyph), NEW_GAME)


@lru_cache(maxsize=256)
def _draw_readout(
    theme: Theme, frame: BarBoxes, readout: Readout, index: int, count: int
) -> DrawnWidgets:
    """Draw counter number `index` of `count`. The first half go on the left of the status bar."""
    unit = frame.unit
    header = frame.header
    height = header.height
    gap = round(_READOUT_GAP * unit)
    per_side = (count + 1) // 2
    on_left = index < per_side
    width = min(round(_READOUT_WIDTH * unit), (header.width - height) // 2 // per_side - gap)
    step = width + gap
    left = header.left + index * step if on_left else header.right + gap - (count - index) * step

    background = rectangle((0, 0, width, height), theme.readout, 0 if theme.bevel else 8 * unit)
    color = mix(theme.readout, theme.readout_text, 0.9 if theme.bevel else 0.7)
    caption = text_with_placeholders(
        readout.caption, color, 9.5 * unit, width / 2, 11 * unit, fit=width
    )
    value = text_with_placeholders(
        readout.value, theme.readout_text, 19 * unit, 0, 29 * unit, fit=width - 12 * unit
    )
    pictures = [
        place([background, caption], left, header.top),
        place([value], left + width / 2, header.top),
    ]
    if readout.note and count <= 2:  # more counters leave no room for a note
        x = left + width + 8 * unit if on_left else left - 8 * unit
        align = 0 if on_left else 1
        note = text_with_placeholders(
            readout.note, theme.good, 15 * unit, align=align, fit=58 * unit
        )
        pictures.append(place([note], x, header.top + height / 2))
    return DrawnWidgets(tuple(pictures))


@lru_cache(maxsize=64)
def footer(
    theme: Theme, frame: BarBoxes, message: Message, controls: tuple[Button, ...]
) -> DrawnWidgets:
    """Draw the footer: buttons on the left, and beside them a message above its legend."""
    unit = frame.unit
    left, top, right, bottom = frame.footer
    side = max(round(40 * unit), frame.toolbar.height)
    y = (top + bottom - side) // 2
    parts = []
    for control in controls:
        width = button_width(control, side, unit)
        parts.append(draw_button(theme, unit, Box(left, y, left + width, y + side), control))
        left += width + round(5 * unit)
    if controls:
        left += round(6 * unit)
    if message.legend and left < right:
        bottom -= round(26 * unit)
        swatches = legend(unit, (left + right) // 2, bottom, right - left, message.legend)
        parts.append(DrawnWidgets(swatches))
    box = Box(left, top, right, bottom)
    if message.words == CLICK_TO_PLAY.words and not box.empty:
        parts.append(_draw_badge(theme, unit, box, message.words))
    elif message.words and not box.empty:
        color = getattr(theme, message.tone)
        words = paragraph(message.words, color, 12.5 * unit, box.width, box.height)
        parts.append(DrawnWidgets.at(box, words))
    return DrawnWidgets.of(*parts)


@lru_cache(maxsize=32)
def keypad(theme: Theme, frame: BarBoxes, keys: tuple[Button, ...]) -> DrawnWidgets:
    """Draw the on-screen keypad under the board, in the space that `LayoutNeeds.keys` reserved."""
    return draw_grid(theme, frame.unit, frame.keypad, keys, frame.keypad_rows)


def _draw_badge(theme: Theme, unit: float, room: Box, words: str) -> DrawnWidgets:
    """Draw text that looks like a lit button but cannot be clicked, centred in `room`."""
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
    """Draw a swatch for each ``(colour, label)``, in a row centred on `x` and up to `room` wide."""
    step = min(54 * unit, room / max(len(keys), 1))
    width = round(step - 4 * unit)
    pictures = []
    for index, (color, label) in enumerate(keys):
        swatch = rectangle((0, 0, width, 20 * unit), color, 4 * unit)
        words = text_with_placeholders(
            label, ink_on(color), 11 * unit, width / 2, 10 * unit, fit=width - 4 * unit
        )
        pictures.append(place([swatch, words], x + (index - len(keys) / 2) * step, top))
    return tuple(pictures)


def _draw_slider(theme: Theme, unit: float, track: Box, slider: Slider) -> DrawnWidgets:
    """Draw the replay slider in `track`, with a knob and a mark at each mistake."""
    knob_x = track.width * slider.share
    y = track.height / 2
    radius = 2.5 * unit
    groove_color = mix(theme.background, theme.text, 0.2)
    shapes = [
        rectangle((0, y - radius, track.width, y + radius), groove_color, radius),
        rectangle((0, y - radius, knob_x, y + radius), theme.accent, radius),
        circle(knob_x, y, 7 * unit, theme.accent),
    ]
    for fraction in slider.marks:
        x = track.width * fraction
        shapes.append(rectangle((x - unit, y - 9 * unit, x + unit, y + 9 * unit), theme.danger))
    grip = track.grown(round(SLIDER_GRIP * unit))
    return DrawnWidgets((place(shapes, track.left, track.top),), ((grip, SLIDER),))
