"""Drawing a `Panel`: the menu, key help, records, pause and end-of-game cards."""

from functools import lru_cache

from .icons import icon
from .lettering import measure, text
from .shapes import Box, Picture, Shape, Stamp, placed, rectangle, stamp
from .theme import Theme, faded, mix
from .widgets import Button, Layer, Panel, Touch, button_face, button_layer

PAD, TITLE, ROW, ITEM, BUTTON, FONT = 18, 36, 20, 31, 38, 12.5
DISMISS = Button("dismiss")


@lru_cache(maxsize=32)
def panel_layer(theme: Theme, unit: float, area: Box, panel: Panel, touch: Touch | None) -> Layer:
    """Return a panel in the middle of a veiled area, shrunk if it would not fit."""
    width, height, _ = _size(panel)
    unit *= min(1, area.width / (width + 12) / unit, area.height / (height + 12) / unit)
    left = area.left + round((area.width - width * unit) / 2)
    top = area.top + round((area.height - height * unit) / 2)

    def box(x: float, y: float, across: float, down: float) -> Box:
        sides = (x, y, x + across, y + down)
        return Box(
            *(at + round(side * unit) for at, side in zip((left, top) * 2, sides, strict=True))
        )

    # A click beside a panel closes it, unless the panel asks a question.
    closes = not (panel.on_board and len(panel.buttons) > 1)
    backdrop = DISMISS if closes else DISMISS._replace(enabled=False)
    layers = [Layer(_card(theme, unit, area, box(0, 0, width, height), panel), ((area, backdrop),))]
    y = PAD + TITLE + ROW * len(panel.rows)
    for button, key in panel.menu:
        down = touch.down if touch and touch.button == button else None
        layers.append(_item(theme, unit, box(PAD / 2, y, width - PAD, ITEM), button, key, down))
        y += ITEM
    for i, button in enumerate(panel.buttons):
        step = (width - 2 * PAD + 8) / len(panel.buttons)
        place = box(PAD + i * step, y + 10, step - 8, BUTTON)
        layers.append(button_layer(theme, unit, place, button, touch))
    return Layer.of(*layers)


def _size(panel: Panel) -> tuple[float, float, float]:
    """Return a panel's width and height, and the width of its table's first column."""
    table = [row for row in panel.rows if row[1]]
    first = max((measure(left, True) * FONT for left, _ in table), default=0)
    widths = [
        measure(panel.title, True) * 19,
        *(first + 16 + measure(right) * FONT for _, right in table),
        *(measure(left) * FONT for left, right in panel.rows if not right),
        *(measure(button.label + key) * 13.5 + 80 for button, key in panel.menu),
        *((measure(button.label, True) * 13 + 36) * len(panel.buttons) for button in panel.buttons),
    ]
    rows = ROW * len(panel.rows) + ITEM * len(panel.menu) + (BUTTON + 10) * bool(panel.buttons)
    return max(widths) + 2 * PAD, 2 * PAD + (TITLE + rows if rows else 24), first


@lru_cache(maxsize=16)
def _card(theme: Theme, unit: float, area: Box, box: Box, panel: Panel) -> tuple[Stamp, ...]:
    veil = rectangle((0, 0, area.width, area.height), faded(theme.background, 0.6))
    sides, middle = (0, 0, box.width, box.height), box.width / 2
    shapes: list[Shape] = []
    if theme.bevel:
        shapes += button_face(theme, unit, box, theme.panel, None)
    else:
        for spread in (6 * unit, 3 * unit, unit):
            shadow = (-spread, -spread / 2, box.width + spread, box.height + spread * 1.5)
            shapes.append(rectangle(shadow, faded("black", 0.045), 12 * unit + spread))
        shapes.append(rectangle(sides, theme.panel, 12 * unit))
    shapes.append(text(panel.title, theme.text, 19 * unit, middle, (PAD + 12) * unit))
    split, size = (PAD + _size(panel)[2]) * unit, FONT * unit
    for i, (left, right) in enumerate(panel.rows):
        y = (PAD + TITLE + ROW * (i + 0.5)) * unit
        if right:
            shapes.append(text(left, theme.accent, size, split, y, align=1))
            shapes.append(text(right, theme.text, size, split + 16 * unit, y, align=0, bold=False))
        else:
            shapes.append(text(left, theme.muted, size, middle, y, bold=False))
    return stamp(Picture([veil]), area.left, area.top), stamp(Picture(shapes), box.left, box.top)


@lru_cache(maxsize=128)
def _item(
    theme: Theme, unit: float, box: Box, button: Button, key: str, down: bool | None
) -> Layer:
    y = box.height / 2
    ink = theme.text if button.enabled else mix(theme.panel, theme.text, 0.35)
    shapes = [
        *(
            ()
            if down is None or not button.enabled
            else button_face(theme, unit, box, theme.panel, down)
        ),
        *(placed(icon("tick", theme.accent), 16 * unit, 16 * unit, y) if button.lit else ()),
        text(button.label, ink, 13.5 * unit, 32 * unit, y, align=0, bold=False),
        text(key, theme.muted, 12 * unit, box.width - 12 * unit, y, align=1, bold=False),
    ]
    return Layer((stamp(Picture(shapes), box.left, box.top),), ((box, button),))
