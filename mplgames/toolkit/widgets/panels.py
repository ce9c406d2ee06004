"""Drawing a `Panel`: the menu, help, settings, records, a pause or the end of a game."""

from functools import lru_cache
from math import ceil, inf
from typing import NamedTuple

import numpy as np

from ..draw.shapes import Box, Drawing, circle, lines, rectangle
from ..draw.text import LINE_HEIGHT, any_text, measure, paragraph, wrap
from ..draw.theme import Theme, faded, mix
from .buttons import DrawnWidgets, button_face, draw_button, draw_grid, keypad_rows
from .icons import icon
from .layout import FINGER
from .values import Button, Field, Panel

# Lengths are pixels at 100 dpi.
PAD, TITLE, ROW, ITEM, BUTTON, FONT = 18, 36, 20, 31, 38, 12.5
#: The heights of a chart and of an error, and the width of a field's value.
CHART, ERROR, VALUE = 64, 32, 96
#: On a touch screen, a field's title wraps if it is wider than this.
TITLE_ON_PHONE = 120
#: Where a panel is too tall, its rows close up to this share of their height before text shrinks.
TIGHTEST = 0.74
DISMISS = Button("dismiss")


class _Plan(NamedTuple):
    """Which parts of a panel are drawn, and how big. Lengths are pixels at 100 dpi."""

    panel: Panel
    touch: bool
    fields: range  #: The indices of the fields on this page. The last page may have room for more.
    columns: int = 1  #: The number of columns of the menu.

    @property
    def item(self) -> int:
        """The height of a field or of a row of the menu, with the space around it."""
        return FINGER + 4 if self.touch else ITEM

    @property
    def button(self) -> int:
        """The height of a button or of a key."""
        return FINGER if self.touch else BUTTON

    @property
    def stepper(self) -> int:
        """The width of a field's value with its two buttons."""
        return VALUE + 2 * (self.item - 4)

    @property
    def buttons(self) -> tuple[Button, ...]:
        """The panel's buttons and, if its fields take several pages, one that turns the page."""
        total = len(self.panel.fields)
        if len(self.fields) == total:
            return self.panel.buttons
        following = self.fields.stop if self.fields.stop < total else 0
        return *self.panel.buttons, Button("show_setting", (following,), label="More")

    @property
    def menu_rows(self) -> int:
        """The number of rows in each column of the menu."""
        return ceil(len(self.panel.menu) / self.columns)

    @property
    def key_rows(self) -> int:
        """The number of rows of the keypad."""
        return keypad_rows(len(self.panel.keypad), self.width - 2 * PAD)

    @property
    def width(self) -> float:
        """The width of the panel."""
        panel, buttons = self.panel, self.buttons
        first = _first_column(panel)
        items = [measure(button.label + key) * 13.5 for button, key in panel.menu]
        titles = [measure(field.title) * 13.5 for field in panel.fields]
        longest_title = TITLE_ON_PHONE if self.touch else inf
        widths = [
            measure(panel.title, True) * 19,
            *(first + 16 + measure(right) * FONT for _, right in panel.rows if right),
            *(measure(left) * FONT for left, right in panel.rows if not right),
            *(item + 80 if self.columns == 1 else (item + 24) * self.columns for item in items),
            *((measure(button.label, True) * 13 + 36) * len(buttons) for button in buttons),
            *(min(title, longest_title) + 24 + self.stepper for title in titles),
        ]
        return max(widths) + 2 * PAD

    @property
    def rows_height(self) -> int:
        """The height of the table, the fields and the menu, whose rows can close up."""
        return ROW * len(self.panel.rows) + self.item * (self.menu_rows + len(self.fields))

    @property
    def fixed_height(self) -> int:
        """The height of everything else."""
        panel = self.panel
        height = CHART * bool(panel.chart) + ERROR * bool(panel.fields)
        height += (self.button + 6) * self.key_rows + (self.button + 10) * bool(panel.buttons)
        return height + 2 * PAD + (TITLE if self.rows_height or height else 24)


def _plan(panel: Panel, touch: bool, width: float, height: float) -> _Plan:
    """Fit a panel in some room. For a finger, fields take pages and a menu takes two columns."""
    plan = _Plan(panel, touch, range(len(panel.fields)))
    excess = plan.fixed_height + plan.rows_height - height
    if not touch or excess <= 0:
        return plan
    if panel.fields:
        total = len(panel.fields)
        most = max(total - ceil(excess / plan.item), 1)
        per_page = ceil(total / ceil(total / most))  # pages of equal length
        selected = next((i for i, field in enumerate(panel.fields) if field.selected), 0)
        first = selected - selected % per_page
        return plan._replace(fields=range(first, first + per_page))
    two_columns = plan._replace(columns=2)
    return two_columns if two_columns.width <= width else plan


@lru_cache(maxsize=32)
def draw_panel(
    theme: Theme, unit: float, area: Box, panel: Panel, screen: Box, touch: bool = False
) -> DrawnWidgets:
    """Return a panel in the middle of a veiled `area`. It may reach beyond that, on the screen.

    With `touch`, everything that can be tapped is big enough for a finger.
    """
    plan = _plan(panel, touch, screen.width / unit - 12, screen.height / unit - 12)
    width, rows, fixed = plan.width, plan.rows_height, plan.fixed_height
    unit = min(unit, screen.width / (width + 12), screen.height / (fixed + TIGHTEST * rows + 12))
    spacing = min((screen.height / unit - fixed - 12) / rows, 1) if rows else 1
    height = fixed + spacing * rows
    item = plan.item * spacing
    inner = width - 2 * PAD
    left = _centred(width * unit, area.left, area.right, screen.right, 6 * unit)
    top = _centred(height * unit, area.top, area.bottom, screen.bottom, 6 * unit)

    def box(x: float, y: float, across: float, down: float) -> Box:
        xs, ys = (x, x + across), (y, y + down)
        (x0, x1), (y0, y1) = ([round(side * unit) for side in sides] for sides in (xs, ys))
        return Box(left + x0, top + y0, left + x1, top + y1)

    card = box(0, 0, width, height)
    # A click closes a panel, unless it asks a question. A near miss must not throw away fields.
    closes = not (panel.on_board and len(panel.buttons) > 1)
    on_card = DISMISS._replace(enabled=closes and not panel.fields)
    veil = rectangle((0, 0, area.width, area.height), faded(theme.background, 0.6))
    table = _table(theme, unit, panel, card.width, _first_column(panel), ROW * spacing)
    parts = [
        DrawnWidgets.at(area, [veil], DISMISS._replace(enabled=closes)),
        DrawnWidgets.at(card, _card(theme, unit, card) + table, on_card),
    ]
    y = PAD + TITLE + ROW * spacing * len(panel.rows)
    if panel.chart:
        parts.append(_chart(theme, unit, box(PAD, y + 6, inner, CHART - 14), panel.chart))
        y += CHART
    for index in plan.fields:
        if index < len(panel.fields):
            row = box(PAD, y + 2, inner, item - 4)
            parts.append(_field(theme, unit, row, plan.stepper, panel.fields[index], index))
        y += item
    if panel.fields:
        spot = box(PAD, y + 4, inner, ERROR)
        error = paragraph(panel.error, theme.danger, FONT * unit, spot.width, spot.height)
        parts.append(DrawnWidgets.at(spot, error))
        y += ERROR
    keypad_height = (plan.button + 6) * plan.key_rows
    keys = box(PAD, y + 6, inner, keypad_height - 6)
    parts.append(draw_grid(theme, unit, keys, panel.keypad, plan.key_rows))
    y += keypad_height
    column_width = (width - PAD) / plan.columns
    for index, (button, key) in enumerate(panel.menu):
        column, place = divmod(index, plan.menu_rows)
        row = box(PAD / 2 + column * column_width, y + place * item, column_width, item)
        parts.append(_item(theme, unit, row, button, key))
    y += item * plan.menu_rows
    parts.append(draw_grid(theme, unit, box(PAD, y + 10, inner, plan.button), plan.buttons, 1))
    return DrawnWidgets.of(*parts)


def in_words(panel: Panel) -> str:
    """Return what a panel says, for a screen reader."""
    # A row with one column may be part of a sentence that was wrapped.
    parts = [f"{left} {right}." if right else left for left, right in panel.rows if left]
    parts += [f"{button.label} {key}".strip() + "." for button, key in panel.menu]
    parts += [f"{field.title} {field.value}." for field in panel.fields if field.selected]
    return " ".join([f"{panel.title}.", *parts])


def _centred(length: float, start: int, stop: int, screen: int, margin: float) -> int:
    """Return where a length begins: midway from `start` to `stop`, but kept on the screen."""
    return round(max(min((start + stop - length) / 2, screen - margin - length), margin))


def _first_column(panel: Panel) -> float:
    """Return the width of the first column of a panel's table."""
    return max((measure(left, True) * FONT for left, right in panel.rows if right), default=0)


def _card(theme: Theme, unit: float, box: Box) -> Drawing:
    """Return a panel's background: a slab, or a card with a soft shadow."""
    if theme.bevel:
        return button_face(theme, unit, box, theme.panel)
    shadows = []
    for spread in (6 * unit, 3 * unit, unit):
        sides = (-spread, -spread / 2, box.width + spread, box.height + spread * 1.5)
        shadows.append(rectangle(sides, faded("black", 0.045), 12 * unit + spread))
    return *shadows, rectangle((0, 0, box.width, box.height), theme.panel, 12 * unit)


def _table(
    theme: Theme, unit: float, panel: Panel, width: int, first_column: float, row_height: float
) -> Drawing:
    """Return a panel's title and its rows of text."""
    shapes = [any_text(panel.title, theme.text, 19 * unit, width / 2, (PAD + 12) * unit)]
    split, size = (PAD + first_column) * unit, FONT * unit
    for i, (left, right) in enumerate(panel.rows):
        y = (PAD + TITLE + row_height * (i + 0.5)) * unit
        if right:
            shapes.append(any_text(left, theme.accent, size, split, y, align=1))
            shapes.append(
                any_text(right, theme.text, size, split + 16 * unit, y, align=0, bold=False)
            )
        else:
            shapes.append(any_text(left, theme.muted, size, width / 2, y, bold=False))
    return tuple(shapes)


def _item(theme: Theme, unit: float, box: Box, button: Button, key: str) -> DrawnWidgets:
    """Return a row of a menu: a tick if it is on, its label and its key."""
    y, ink = box.height / 2, theme.text if button.enabled else mix(theme.panel, theme.text, 0.35)
    tick = icon("tick", theme.accent, 16 * unit, 16 * unit, y) if button.lit else ()
    label = any_text(button.label, ink, 13.5 * unit, 32 * unit, y, align=0, bold=False)
    shortcut = any_text(key, theme.muted, 12 * unit, box.width - 12 * unit, y, align=1, bold=False)
    return DrawnWidgets.at(box, (*tick, label, shortcut), button)


def _field(
    theme: Theme, unit: float, box: Box, stepper: int, field: Field, index: int
) -> DrawnWidgets:
    """Return a setting's title, then its value between two buttons, which are `stepper` wide."""
    side, left = box.height, box.right - round(stepper * unit)
    value = Button("select_setting", (index,), label=field.value or " ", lit=field.selected)
    buttons = {
        box._replace(left=left, right=left + side): Button("step_setting", (index, -1), "−"),
        box._replace(left=left + side + 2, right=box.right - side - 2): value,
        box._replace(left=box.right - side): Button("step_setting", (index, 1), "+"),
    }
    size, room = 13.5 * unit, left - box.left - 8 * unit
    rows = wrap(field.title, room / size)
    title = []
    for number, row in enumerate(rows):
        y = side / 2 + (number - (len(rows) - 1) / 2) * size * LINE_HEIGHT
        title.append(any_text(row, theme.text, size, 0, y, align=0, bold=False, fit=room))
    drawn = (draw_button(theme, unit, spot, button) for spot, button in buttons.items())
    return DrawnWidgets.of(DrawnWidgets.at(box, title), *drawn)


def _chart(theme: Theme, unit: float, box: Box, values: tuple[float, ...]) -> DrawnWidgets:
    """Return values as a line from left to right, with the highest and lowest written beside it."""
    low, high, inset = min(values), max(values), 7 * unit
    ends = {inset: high, box.height - inset: low}
    labels = {y: f"{value:,.0f}" if high >= 100 else f"{value:.3g}" for y, value in ends.items()}
    left = max(map(measure, labels.values())) * 10 * unit + 2 * inset
    xs = np.linspace(left, box.width - inset, len(values))
    ys = np.interp(values, (low, high), (box.height - inset, inset))
    shapes = [
        rectangle((0, 0, box.width, box.height), mix(theme.panel, theme.text, 0.06), 6 * unit),
        *(
            any_text(words, theme.muted, 10 * unit, left - inset, y, align=1, bold=False)
            for y, words in labels.items()
        ),
        lines([np.column_stack([xs, ys])], theme.accent, 1.5 * unit),
        circle(xs[-1], ys[-1], 3 * unit, theme.accent),
    ]
    return DrawnWidgets.at(box, shapes)
