"""What surrounds the board: the toolbar, the status bar, the footer and the cell labels.

Lengths here are pixels at 100 dpi, and `unit` turns them into real pixels. The pieces are cached,
so that what has not changed is the very same stamp, and is not painted again.
"""

from functools import lru_cache
from typing import NamedTuple

from .lattice import Lattice
from .lettering import measure, paragraph, text
from .shapes import Box, Drawing, Picture, Stamp, bevelled, circle, placed, rectangle, stamp
from .theme import Theme, ink_on, mix
from .tiles import Mould
from .widgets import Button, Layer, Message, Readout, Touch, button_face, button_layer

MARGIN, TOOLBAR, HEADER, FOOTER, LABELS = 18, 44, 62, 66, 22
NARROWEST, LOWEST = 400, 400
NEW_GAME = Button("new_game")
SLIDER = Button("scrub")


class Frame(NamedTuple):
    """The boxes around a board."""

    unit: float
    toolbar: Box
    header: Box
    footer: Box


def size_around(width: float, height: float, labels: bool) -> tuple[float, float]:
    """Return the size of a game whose board has this size."""
    extra = LABELS * labels
    return max(width + 2 * MARGIN + extra, NARROWEST), height + TOOLBAR + HEADER + FOOTER + extra


def room_in(screen: Box, unit: float, labels: bool) -> Box:
    """Return the part of the screen that is left for the board."""
    side, extra = round(MARGIN * unit), round(LABELS * labels * unit)
    top, bottom = round((TOOLBAR + HEADER) * unit) + extra, screen.bottom - round(FOOTER * unit)
    return Box(side + extra, top, max(screen.right - side, side + extra + 1), max(bottom, top + 1))


def frame_around(view: Box, screen: Box, unit: float, labels: bool) -> Frame:
    """Return a frame that hugs the board, so that spare room ends up outside it."""
    extra, rim = round(LABELS * labels * unit), round(6 * unit)
    width = max(view.width + extra + 2 * rim, round((NARROWEST - 2 * MARGIN) * unit) + 2 * rim)
    left = (screen.width - width) // 2
    header = view.top - extra - round(HEADER * unit)

    def band(top: int, start: float, height: float) -> Box:
        top += round(start * unit)
        return Box(left, top, left + width, top + round(height * unit))

    return Frame(
        unit, band(header, 7 - TOOLBAR, 32), band(header, 3, 44), band(view.bottom, 10, FOOTER - 14)
    )


@lru_cache(maxsize=128)
def toolbar(
    theme: Theme, frame: Frame, menu: Button, tools: tuple[Button, ...], touch: Touch | None
) -> Layer:
    """Return the menu button on the left and the tools on the right."""
    unit, (left, top, right, bottom) = frame.unit, frame.toolbar
    step = bottom - top + round(2 * unit)
    layers = []
    for tool in reversed(tools):
        box = Box(right - (bottom - top), top, right, bottom)
        layers.append(button_layer(theme, unit, box, tool, touch, flat=True))
        right -= step
    wanted = round((measure(menu.label, True) * 13 + 42) * unit)
    box = Box(left, top, min(left + wanted, right), bottom)
    return Layer.of(button_layer(theme, unit, box, menu, touch, flat=True), *layers)


@lru_cache(maxsize=128)
def face_button(theme: Theme, frame: Frame, face: Drawing, down: bool | None) -> Layer:
    """Return the button in the middle of the status bar, which starts a new game."""
    side, header = frame.header.height, frame.header
    left = header.left + (header.width - side) // 2
    box = Box(left, header.top, left + side, header.bottom)
    back = button_face(theme, frame.unit, box, theme.panel if theme.bevel else theme.readout, down)
    picture = Picture((*back, *placed(face, side * 0.76, side / 2, side / 2)))
    return Layer((stamp(picture, left, header.top),), ((box, NEW_GAME),))


@lru_cache(maxsize=256)
def readout(theme: Theme, frame: Frame, shown: Readout, on_left: bool) -> Layer:
    """Return a counter at one end of the status bar."""
    unit, header = frame.unit, frame.header
    width, height = round(96 * unit), header.height
    left = header.left if on_left else header.right - width
    value = text(shown.value, theme.readout_text, 19 * unit, 0, 29 * unit, fit=width - 12 * unit)
    stamps = [
        stamp(_plate(theme, unit, width, height, shown.caption), left, header.top),
        stamp(Picture([value]), left + width / 2, header.top),
    ]
    if shown.note:
        x, align = (left + width + 8 * unit, 0) if on_left else (left - 8 * unit, 1)
        note = text(shown.note, theme.good, 15 * unit, align=align, fit=58 * unit)
        stamps.append(stamp(Picture([note]), x, header.top + height / 2))
    return Layer(tuple(stamps))


@lru_cache(maxsize=32)
def _plate(theme: Theme, unit: float, width: int, height: int, caption: str) -> Picture:
    plate = rectangle((0, 0, width, height), theme.readout, 0 if theme.bevel else 8 * unit)
    color = mix(theme.readout, theme.readout_text, 0.9 if theme.bevel else 0.7)
    return Picture([plate, text(caption, color, 9.5 * unit, width / 2, 11 * unit, fit=width)])


@lru_cache(maxsize=64)
def footer(
    theme: Theme,
    frame: Frame,
    message: Message,
    controls: tuple[Button, ...],
    slider: float | None,
    touch: Touch | None,
) -> Layer:
    """Return buttons on the left, and beside them a message, perhaps under a slider."""
    unit, (left, top, right, bottom) = frame.unit, frame.footer
    side, layers = round(40 * unit), []
    for control in controls:
        y = (top + bottom - side) // 2
        layers.append(
            button_layer(theme, unit, Box(left, y, left + side, y + side), control, touch)
        )
        left += side + round(5 * unit)
    left += round(6 * unit) * bool(controls)
    if slider is not None:
        track = Box(left + round(6 * unit), top, right - round(12 * unit), top + round(30 * unit))
        layers.append(_slider(theme, unit, track, slider))
        top = track.bottom
    if message.legend:
        bottom -= round(26 * unit)
        layers.append(_legend(unit, (left + right) // 2, bottom, right - left, message.legend))
    if message.words and left < right and top < bottom:
        color = getattr(theme, message.tone)
        words = paragraph(message.words, color, 12.5 * unit, right - left, bottom - top)
        layers.append(Layer((stamp(Picture(words), left, top),)))
    return Layer.of(*layers)


def invitation(theme: Theme, unit: float, view: Box) -> Layer:
    """Return a badge for the middle of a board that keys do not reach yet. It is no button."""
    x, y = (view.left + view.right) // 2, (view.top + view.bottom) // 2
    across, down = round(62 * unit), round(17 * unit)
    box = Box(x - across, y - down, x + across, y + down)
    badge = Button("", label="Click to play", lit=True)
    return Layer(button_layer(theme, unit, box, badge, None).stamps)


def _legend(unit: float, x: int, top: int, room: int, keys: tuple[tuple[str, str], ...]) -> Layer:
    step, shapes = min(54 * unit, room / len(keys)), []
    for i, (color, label) in enumerate(keys):
        left, width = (i - len(keys) / 2) * step, step - 4 * unit
        shapes.append(rectangle((left, 0, left + width, 20 * unit), color, 4 * unit))
        shapes.append(text(label, ink_on(color), 11 * unit, left + width / 2, 10 * unit, fit=width))
    return Layer((stamp(Picture(shapes), x, top),))


def _slider(theme: Theme, unit: float, track: Box, share: float) -> Layer:
    x, y, half = track.width * share, track.height * 0.6, 2.5 * unit
    picture = Picture(
        [
            rectangle(
                (0, y - half, track.width, y + half), mix(theme.background, theme.text, 0.2), half
            ),
            rectangle((0, y - half, x, y + half), theme.accent, half),
            circle(x, y, 8 * unit, theme.accent),
        ]
    )
    return Layer(
        (stamp(picture, track.left, track.top),), ((track.grown(round(8 * unit)), SLIDER),)
    )


@lru_cache(maxsize=16)
def surround(
    theme: Theme, lattice: Lattice, mould: Mould, unit: float, labels: bool
) -> tuple[Stamp, ...]:
    """Return what lies under and around the cells: their tray, scroll marks and labels."""
    view, whole = lattice.view, lattice.whole
    rim = max(round(4 * unit), min(mould.gap // 2, round(7 * unit)))
    sides = (-rim, -rim, view.width + rim, view.height + rim)
    if theme.bevel:
        dark, light = mix(theme.background, "black", 0.38), mix(theme.background, "white", 0.9)
        shapes = [*bevelled(sides, theme.tray, dark, light, round(4 * unit))]
    else:
        radius = min(rim + mould.width * mould.cut.rounding, 3 * rim)
        shapes = [rectangle(sides, theme.tray, radius)]

    def thumb(start: int, length: int, total: int) -> tuple[float, float]:
        return start * length / total, (start + length) * length / total

    if view.width < whole.width:
        low, high = thumb(view.left - whole.left, view.width, whole.width)
        shapes.append(rectangle((low, view.height + 1, high, sides[3]), theme.accent, rim))
    if view.height < whole.height:
        low, high = thumb(view.top - whole.top, view.height, whole.height)
        shapes.append(rectangle((view.width + 1, low, sides[2], high), theme.accent, rim))
    tray = stamp(Picture(shapes), view.left, view.top)
    return (tray, *(_labels(theme, lattice, unit, rim) if labels else ()))


def _labels(theme: Theme, lattice: Lattice, unit: float, rim: int) -> list[Stamp]:
    rows, cols = lattice.visible
    size, view = 11 * unit, lattice.view
    needed = measure(str(max(lattice.shape) - 1)) * size * 1.15
    every = next((n for n in (1, 2, 5, 10, 20, 50) if n * lattice.pitch >= needed), 100)

    def label(number: int, x: float, y: float, align: float) -> Stamp:
        return stamp(Picture([text(str(number), theme.muted, size, align=align, bold=False)]), x, y)

    xs = {c: lattice.box(0, c).left + lattice.size / 2 for c in range(cols.start, cols.stop)}
    ys = {r: lattice.box(r, 0).top + lattice.cell_height / 2 for r in range(rows.start, rows.stop)}
    above, beside = view.top - rim - 10 * unit, view.left - rim - 5 * unit
    return [
        *(
            label(c, x, above, 0.5)
            for c, x in xs.items()
            if c % every == 0 and view.holds(x, view.top)
        ),
        *(
            label(r, beside, y, 1)
            for r, y in ys.items()
            if r % every == 0 and view.holds(view.left, y)
        ),
    ]
