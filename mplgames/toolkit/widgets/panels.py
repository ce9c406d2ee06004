"""Drawing a `Panel`: the menu, help, settings, records, a pause or the end of a game."""

from functools import lru_cache
from math import ceil, inf
from typing import NamedTuple

import numpy as np

from ..draw.shapes import Box, Drawing, circle, lines, rectangle
from ..draw.text import LINE_HEIGHT, measure, paragraph, text_with_placeholders, wrap
from ..draw.theme import Theme, faded, mix
from .buttons import DrawnWidgets, button_face, draw_button, draw_grid, keypad_rows
from .icons import icon
from .layout import TOUCH_BUTTON_SIZE
from .values import Button, Field, Panel

# Lengths are in pixels at 100 dpi.
PADDING = 18
TITLE_HEIGHT = 36
ROW_HEIGHT = 20  #: A row of the table.
ITEM_HEIGHT = 31  #: A field, or a row of the menu.
BUTTON_HEIGHT = 38
CHART_HEIGHT = 64
ERROR_HEIGHT = 32
VALUE_WIDTH = 96  #: The value of a field.
FONT_SIZE = 12.5
ITEM_FONT_SIZE = 13.5
TITLE_FONT_SIZE = 19
#: On a touch screen, a field's title wraps if it is wider than this.
MAX_TOUCH_TITLE_WIDTH = 120
#: If a panel is too tall, its rows shrink to this fraction of their height before the text does.
MIN_ROW_SPACING = 0.74
DISMISS = Button("dismiss")


class _PanelLayout(NamedTuple):
    """The sizes of a panel's parts, and which fields are shown. Lengths are at 100 dpi."""

    panel: Panel
    touch: bool
    fields: range  #: The indices of the fields on this page. The last page may have room for more.
    columns: int = 1  #: The number of columns of the menu.

    @property
    def item_height(self) -> int:
        """The height of a field or of a row of the menu, with the space around it."""
        return TOUCH_BUTTON_SIZE + 4 if self.touch else ITEM_HEIGHT

    @property
    def button_height(self) -> int:
        """The height of a button or of a key."""
        return TOUCH_BUTTON_SIZE if self.touch else BUTTON_HEIGHT

    @property
    def stepper_width(self) -> int:
        """The width of a field's value with its two buttons."""
        return VALUE_WIDTH + 2 * (self.item_height - 4)

    @property
    def buttons(self) -> tuple[Button, ...]:
        """The panel's buttons and, if its fields take several pages, one that turns the page."""
        total = len(self.panel.fields)
        if len(self.fields) == total:
            return self.panel.buttons
        next_page_start = self.fields.stop if self.fields.stop < total else 0
        return *self.panel.buttons, Button("show_setting", (next_page_start,), label="More")

    @property
    def menu_rows(self) -> int:
        """The number of rows in each column of the menu."""
        return ceil(len(self.panel.menu) / self.columns)

    @property
    def keypad_row_count(self) -> int:
        """The number of rows of the keypad."""
        return keypad_rows(len(self.panel.keypad), self.width - 2 * PADDING)

    @property
    def width(self) -> float:
        """The width of the panel, which is that of its widest part plus the padding."""
        panel = self.panel
        widths = [measure(panel.title, bold=True) * TITLE_FONT_SIZE]
        first_column = _first_column_width(panel)
        for left, right in panel.rows:
            if right:
                widths.append(first_column + 16 + measure(right) * FONT_SIZE)
            else:
                widths.append(measure(left) * FONT_SIZE)
        for button, key in panel.menu:
            item = measure(button.label + key) * ITEM_FONT_SIZE
            widths.append(item + 80 if self.columns == 1 else (item + 24) * self.columns)
        buttons = self.buttons
        for button in buttons:  # all buttons are as wide as the widest
            widths.append((measure(button.label, bold=True) * 13 + 36) * len(buttons))
        max_title = MAX_TOUCH_TITLE_WIDTH if self.touch else inf
        for field in panel.fields:
            title = min(measure(field.title) * ITEM_FONT_SIZE, max_title)
            widths.append(title + 24 + self.stepper_width)
        return max(widths) + 2 * PADDING

    @property
    def rows_height(self) -> int:
        """The height of the parts that can be squeezed: the table, the fields and the menu."""
        return ROW_HEIGHT * len(self.panel.rows) + self.item_height * (
            self.menu_rows + len(self.fields)
        )

    @property
    def fixed_height(self) -> int:
        """The height of the parts that cannot be squeezed: title, chart, error and buttons."""
        height = (self.button_height + 6) * self.keypad_row_count
        if self.panel.chart:
            height += CHART_HEIGHT
        if self.panel.fields:
            height += ERROR_HEIGHT
        if self.panel.buttons:
            height += self.button_height + 10
        has_body = self.rows_height or height
        return height + 2 * PADDING + (TITLE_HEIGHT if has_body else 24)


def _fit_panel(panel: Panel, touch: bool, width: float, height: float) -> _PanelLayout:
    """Return the layout of a panel for a space of `width` by `height`.

    A touch screen's rows must stay large. So if the panel is too tall there, its fields are split
    into pages, or its menu into two columns.
    """
    layout = _PanelLayout(panel, touch, range(len(panel.fields)))
    excess = layout.fixed_height + layout.rows_height - height
    if not touch or excess <= 0:
        return layout
    if panel.fields:
        total = len(panel.fields)
        most_per_page = max(total - ceil(excess / layout.item_height), 1)
        per_page = ceil(total / ceil(total / most_per_page))  # pages of equal length
        selected = next((i for i, field in enumerate(panel.fields) if field.selected), 0)
        first = selected - selected % per_page
        return layout._replace(fields=range(first, first + per_page))
    two_columns = layout._replace(columns=2)
    return two_columns if two_columns.width <= width else layout


@lru_cache(maxsize=32)
def draw_panel(
    theme: Theme, unit: float, area: Box, panel: Panel, screen: Box, touch: bool = False
) -> DrawnWidgets:
    """Draw a panel in the middle of `area`, and dim the rest of that area.

    The panel may be larger than `area`, but stays on the `screen`. With `touch`, everything that
    can be tapped is big enough for a finger.
    """
    layout = _fit_panel(panel, touch, screen.width / unit - 12, screen.height / unit - 12)
    width = layout.width
    rows_height = layout.rows_height
    fixed_height = layout.fixed_height

    # To fit the screen, first squeeze the rows together, and then shrink everything.
    min_height = fixed_height + MIN_ROW_SPACING * rows_height
    unit = min(unit, screen.width / (width + 12), screen.height / (min_height + 12))
    spacing = min((screen.height / unit - fixed_height - 12) / rows_height, 1) if rows_height else 1
    height = fixed_height + spacing * rows_height
    item_height = layout.item_height * spacing
    inner_width = width - 2 * PADDING
    left = _centred_start(width * unit, area.left, area.right, screen.right, 6 * unit)
    top = _centred_start(height * unit, area.top, area.bottom, screen.bottom, 6 * unit)

    def screen_box(x: float, y: float, across: float, down: float) -> Box:
        """Convert a position and size within the panel, at 100 dpi, to a box on the screen."""
        return Box(
            left + round(x * unit),
            top + round(y * unit),
            left + round((x + across) * unit),
            top + round((y + down) * unit),
        )

    # A click closes a panel, unless the panel asks a question. A click that just misses a field
    # must not discard the player's changes.
    card = screen_box(0, 0, width, height)
    click_closes = not (panel.on_board and len(panel.buttons) > 1)
    on_card = DISMISS._replace(enabled=click_closes and not panel.fields)
    backdrop = rectangle((0, 0, area.width, area.height), faded(theme.background, 0.6))
    row_height = ROW_HEIGHT * spacing
    table = _draw_table(theme, unit, panel, card.width, _first_column_width(panel), row_height)
    parts = [
        DrawnWidgets.at(area, [backdrop], DISMISS._replace(enabled=click_closes)),
        DrawnWidgets.at(card, _draw_card(theme, unit, card) + table, on_card),
    ]

    # The other parts follow from top to bottom.
    y = PADDING + TITLE_HEIGHT + row_height * len(panel.rows)
    if panel.chart:
        box = screen_box(PADDING, y + 6, inner_width, CHART_HEIGHT - 14)
        parts.append(_draw_chart(theme, unit, box, panel.chart))
        y += CHART_HEIGHT

    for index in layout.fields:
        if index < len(panel.fields):
            box = screen_box(PADDING, y + 2, inner_width, item_height - 4)
            field = panel.fields[index]
            parts.append(_draw_field(theme, unit, box, layout.stepper_width, field, index))
        y += item_height
    if panel.fields:
        box = screen_box(PADDING, y + 4, inner_width, ERROR_HEIGHT)
        error = paragraph(panel.error, theme.danger, FONT_SIZE * unit, box.width, box.height)
        parts.append(DrawnWidgets.at(box, error))
        y += ERROR_HEIGHT

    keypad_height = (layout.button_height + 6) * layout.keypad_row_count
    box = screen_box(PADDING, y + 6, inner_width, keypad_height - 6)
    parts.append(draw_grid(theme, unit, box, panel.keypad, layout.keypad_row_count))
    y += keypad_height

    column_width = (width - PADDING) / layout.columns
    for index, (button, key) in enumerate(panel.menu):
        column, row = divmod(index, layout.menu_rows)
        x = PADDING / 2 + column * column_width
        box = screen_box(x, y + row * item_height, column_width, item_height)
        parts.append(_draw_menu_item(theme, unit, box, button, key))
    y += item_height * layout.menu_rows

    box = screen_box(PADDING, y + 10, inner_width, layout.button_height)
    parts.append(draw_grid(theme, unit, box, layout.buttons, 1))
    return DrawnWidgets.of(*parts)


def panel_as_text(panel: Panel) -> str:
    """Return the contents of a panel as plain text, for a screen reader."""
    # A row with one column may be part of a sentence that was wrapped.
    parts = [f"{left} {right}." if right else left for left, right in panel.rows if left]
    parts += [f"{button.label} {key}".strip() + "." for button, key in panel.menu]
    parts += [f"{field.title} {field.value}." for field in panel.fields if field.selected]
    return " ".join([f"{panel.title}.", *parts])


def _centred_start(length: float, start: int, stop: int, screen: int, margin: float) -> int:
    """Return where to start something `length` long, to centre it between `start` and `stop`.

    The result keeps it at least `margin` from both ends of a screen that is `screen` long.
    """
    return round(max(min((start + stop - length) / 2, screen - margin - length), margin))


def _first_column_width(panel: Panel) -> float:
    """Return the width of the first column of a panel's table."""
    widths = (measure(left, bold=True) * FONT_SIZE for left, right in panel.rows if right)
    return max(widths, default=0)


def _draw_card(theme: Theme, unit: float, box: Box) -> Drawing:
    """Draw a panel's background: bevelled, or rounded with a soft shadow."""
    if theme.bevel:
        return button_face(theme, unit, box, theme.panel)
    shadows = []
    for spread in (6 * unit, 3 * unit, unit):
        sides = (-spread, -spread / 2, box.width + spread, box.height + spread * 1.5)
        shadows.append(rectangle(sides, faded("black", 0.045), 12 * unit + spread))
    return *shadows, rectangle((0, 0, box.width, box.height), theme.panel, 12 * unit)


def _draw_table(
    theme: Theme, unit: float, panel: Panel, width: int, first_column: float, row_height: float
) -> Drawing:
    """Draw a panel's title and its rows of text."""
    title_y = (PADDING + 12) * unit
    shapes = [
        text_with_placeholders(panel.title, theme.text, TITLE_FONT_SIZE * unit, width / 2, title_y)
    ]
    split = (PADDING + first_column) * unit  # the right edge of the first column
    size = FONT_SIZE * unit
    for i, (left, right) in enumerate(panel.rows):
        y = (PADDING + TITLE_HEIGHT + row_height * (i + 0.5)) * unit
        if right:
            shapes.append(text_with_placeholders(left, theme.accent, size, split, y, align=1))
            shapes.append(
                text_with_placeholders(
                    right, theme.text, size, split + 16 * unit, y, align=0, bold=False
                )
            )
        else:
            shapes.append(text_with_placeholders(left, theme.muted, size, width / 2, y, bold=False))
    return tuple(shapes)


def _draw_menu_item(theme: Theme, unit: float, box: Box, button: Button, key: str) -> DrawnWidgets:
    """Draw a row of a menu: a tick if the item is on, its label and its keyboard shortcut."""
    y = box.height / 2
    ink = theme.text if button.enabled else mix(theme.panel, theme.text, 0.35)
    tick = icon("tick", theme.accent, 16 * unit, 16 * unit, y) if button.lit else ()
    label = text_with_placeholders(
        button.label, ink, ITEM_FONT_SIZE * unit, 32 * unit, y, align=0, bold=False
    )
    shortcut = text_with_placeholders(
        key, theme.muted, 12 * unit, box.width - 12 * unit, y, align=1, bold=False
    )
    return DrawnWidgets.at(box, (*tick, label, shortcut), button)


def _draw_field(
    theme: Theme, unit: float, box: Box, stepper_width: int, field: Field, index: int
) -> DrawnWidgets:
    """Draw one setting: its title on the left, and its value between minus and plus buttons."""
    side = box.height
    left = box.right - round(stepper_width * unit)
    value = Button("select_setting", (index,), label=field.value or " ", lit=field.selected)
    buttons = {
        box._replace(left=left, right=left + side): Button("step_setting", (index, -1), "−"),
        box._replace(left=left + side + 2, right=box.right - side - 2): value,
        box._replace(left=box.right - side): Button("step_setting", (index, 1), "+"),
    }
    size = ITEM_FONT_SIZE * unit
    room = left - box.left - 8 * unit
    rows = wrap(field.title, room / size)
    title = []
    for number, row in enumerate(rows):
        y = side / 2 + (number - (len(rows) - 1) / 2) * size * LINE_HEIGHT
        title.append(
            text_with_placeholders(row, theme.text, size, 0, y, align=0, bold=False, fit=room)
        )
    drawn = (draw_button(theme, unit, button_box, button) for button_box, button in buttons.items())
    return DrawnWidgets.of(DrawnWidgets.at(box, title), *drawn)


def _draw_chart(theme: Theme, unit: float, box: Box, values: tuple[float, ...]) -> DrawnWidgets:
    """Draw a small line chart of `values`, labelled with the highest and the lowest."""
    low, high = min(values), max(values)
    inset = 7 * unit
    value_at_y = {inset: high, box.height - inset: low}
    number_format = ",.0f" if high >= 100 else ".3g"
    labels = {y: format(value, number_format) for y, value in value_at_y.items()}
    left = max(map(measure, labels.values())) * 10 * unit + 2 * inset
    xs = np.linspace(left, box.width - inset, len(values))
    ys = np.interp(values, (low, high), (box.height - inset, inset))
    shapes = [
        rectangle((0, 0, box.width, box.height), mix(theme.panel, theme.text, 0.06), 6 * unit),
        *(
            text_with_placeholders(
                words, theme.muted, 10 * unit, left - inset, y, align=1, bold=False
            )
            for y, words in labels.items()
        ),
        lines([np.column_stack([xs, ys])], theme.accent, 1.5 * unit),
        circle(xs[-1], ys[-1], 3 * unit, theme.accent),
    ]
    return DrawnWidgets.at(box, shapes)
