"""Building a game's scene from its hooks: the cells, the bars around them and any panel."""

from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from ...core.grid import Cell
from ..draw.cells import CellLayer, Cells, View
from ..draw.geometry import CellGeometry
from ..draw.scene import Scene, rings
from ..draw.shapes import Box, Picture, Shape
from ..draw.theme import Theme, mix
from ..draw.tiles import Look, TileGeometry
from ..input.bindings import key_for
from ..input.pointer import HitMap
from ..widgets import bars, margins
from ..widgets.buttons import DrawnWidgets
from ..widgets.layout import BarBoxes, LayoutNeeds, lay_out
from ..widgets.panels import draw_panel, panel_as_text
from ..widgets.values import Button, Message, Readout, keypad_buttons
from .controller import NO_RECORD, Controller
from .hook_calls import call_hook, call_tuple_hook, checked_codes

#: In a game with no cursor, a screen reader is given every cell if there are at most this many.
MAX_SPOKEN_CELLS = 36
#: A legend is shown only beside a message of one line that has fewer characters than this.
SHORT_MESSAGE_LENGTH = 50
#: The factor by which each press of a zoom button zooms.
BUTTON_ZOOM = 1.5
#: How far a panel that covers the board reaches past the cells, in the layout's units.
BOARD_PANEL_MARGIN = 7
# The codes of the mouse's cell layer. A cell that the mouse does not affect has 0.
_HOVERED = 1
_PRESSED = 2
_ZOOM_BUTTONS = (
    Button("zoom", (1 / BUTTON_ZOOM,), "zoom_out"),
    Button("zoom", (BUTTON_ZOOM,), "zoom_in"),
)


class Composer:
    """Builds scenes, and text for a screen reader, from a game and its controller.

    Composing changes no state. The `Presenter` reports to the controller what is on the screen.
    Several methods take `live`, which is True for the screen and False for a saved file.
    """

    def __init__(self, control: Controller[Any]) -> None:
        self._control = control
        self._game = control.game

    def color_of(self, row: int, col: int) -> str:
        """Return the current colour of a cell."""
        view = np.s_[row : row + 1, col : col + 1]
        return self._cells_in(view).look_at(row, col).color

    def needs(self) -> LayoutNeeds:
        """Return the game's layout requirements, such as its shape and the width of its bars."""
        readouts = call_tuple_hook(Readout, self._game.readouts)
        return self._layout_needs(self._edge_labels(), self._toolbar_buttons(), len(readouts))

    def message(self, live: bool) -> Message:
        """Return the message under the board, with "This game now sets no record" if it is due."""
        message = self._main_message(live)
        control = self._control
        history = control.driver.history
        is_players_game = history.id == control.session.history.id
        if control.shows_no_record and is_players_game and not history.board.over:
            separator = " · " if message.legend and message.words else "\n"
            return message._replace(words=f"{message.words}{separator}{NO_RECORD}".strip())
        return message

    def _main_message(self, live: bool) -> Message:
        """Return the most urgent message to show under the board.

        The order is advice, a notice, the driver's message, a prompt, and the game's message.
        The annotation's legend is attached if there is room for it.
        """
        control = self._control
        if live and control.advice:
            return control.advice
        if control.notice:
            return control.notice
        message = control.driver.message()
        if message is None and live:
            message = self._input_prompt()
        if message is None:
            message = call_hook(Message, self._game.message)

        annotator = control.annotator
        if annotator.annotation and annotator.is_busy and not message.words:
            return Message(f"Working out {annotator.annotation.name}…")
        annotated = annotator.result
        if annotated and annotated.legend and not control.driver.hides_board:
            is_short = len(message.words) < SHORT_MESSAGE_LENGTH and "\n" not in message.words
            if is_short and not message.legend:
                return Message(message.words or annotated.caption, message.tone, annotated.legend)
        return message

    def spoken(self) -> list[str]:
        """Return sentences for a screen reader: the message, and the panel, cursor or board."""
        game = self._game
        message = self._control.advice or self.message(live=False)
        sentences = [message.words]
        panel = self._control.panel()
        cursor = self._control.navigation.cursor
        rows, cols = game.shown.shape
        if panel:
            selected = self._control.selected_row
            sentences += [panel_as_text(panel), panel.error, selected.label if selected else ""]
        elif cursor:
            row, col = cursor
            description = game.describe(row, col)
            position = f"row {row}, column {col}."
            sentences.append(f"{description}, {position}" if description else position)
        elif game.swipes and rows * cols <= MAX_SPOKEN_CELLS and game.describe(0, 0):
            lines = [
                ", ".join(str(game.describe(row, col)) for col in range(cols))
                for row in range(rows)
            ]
            sentences.append(". ".join(lines) + ".")
        return sentences

    def compose(self, screen: Box, scale: float, live: bool) -> tuple[Scene, HitMap]:
        """Return the current scene, laid out in the box `screen`, and its hit map.

        A scene that is not `live` shows no animation.
        """
        game = self._game
        control = self._control
        theme = game.theme

        labels = self._edge_labels()
        tools = self._toolbar_buttons()
        readouts = call_tuple_hook(Readout, game.readouts)
        needs = self._layout_needs(labels, tools, len(readouts))
        layout = lay_out(needs, control.navigation.camera, screen, scale)
        geometry = layout.geometry
        unit = layout.frame.unit
        tiling = TileGeometry.of(geometry, game.cut._replace(bevel=theme.bevel))

        # The cells, and the sprites, borders and outlines that are drawn over them.
        animation_frame = control.animation.frame() if control.animation and live else None
        is_animated = animation_frame is not None
        cells = None
        marks = []
        if animation_frame is not None:
            codes, sprites = animation_frame
            cells = Cells(geometry.visible, codes[geometry.visible], control.look, {})
            marks = [
                sprite.place(geometry, tiling, control.look(sprite.code)) for sprite in sprites
            ]
        elif not control.driver.hides_board:
            cells = self._cells_in(geometry.visible)
        if cells:
            borders = call_hook(Mapping, game.borders)
            if borders:
                marks += margins.borders(theme, geometry, borders)
            if not is_animated:
                marks += self._cell_outlines(geometry, tiling)

        # The bars and the panel. A panel that covers the board waits for an animation to end.
        widgets = self._draw_bars(layout.frame, tools, readouts, live)
        panel = control.panel()
        if panel and not (is_animated and panel.on_board):
            margin = round(BOARD_PANEL_MARGIN * unit)
            area = geometry.view.grown(margin) if panel.on_board else screen
            drawn_panel = draw_panel(theme, unit, area, panel, screen, needs.touch)
            drawn_panel = drawn_panel.under_mouse(theme, unit, control.pointer.button_state)
            widgets = DrawnWidgets.of(widgets, drawn_panel)

        if control.driver.hides_board:  # a game's edge labels are clues, so a pause hides them too
            labels = margins.EdgeLabels()
        scene = Scene(
            background=theme.background,
            under=margins.tray_and_labels(theme, geometry, tiling, unit, labels),
            geometry=geometry,
            tiling=tiling,
            cells=cells,
            over=(*marks, *widgets.pictures),
            animated=is_animated,
            tray=theme.tray,
            covered=tuple(box for box, _ in widgets.buttons),
        )
        return scene, HitMap(layout, widgets)

    def _layout_needs(
        self, labels: margins.EdgeLabels, tools: tuple[Button, ...], readout_count: int
    ) -> LayoutNeeds:
        """Return the layout requirements for these edge labels, toolbar buttons and readouts."""
        game = self._game
        touch = self._control.display().touch_screen
        heading = call_hook(str, game.heading)
        bar_width = bars.width_needed(heading, tools, readout_count, touch)
        label_margins = margins.margins_for(labels)
        key_count = len(self._keypad_buttons())
        sizes = (*game.cell_sizes,)  # a tuple even if the game gave a list
        shape = game.shown.shape
        return LayoutNeeds(shape, game.hexagonal, sizes, label_margins, bar_width, touch, key_count)

    def _edge_labels(self) -> margins.EdgeLabels:
        """Return the game's edge labels, and the row and column numbers if that option is on."""
        game_labels = call_hook(Mapping, self._game.edge_labels)
        shows_numbers = self._control.options["labels"]
        return margins.EdgeLabels.of(game_labels, self._game.shown.shape, shows_numbers)

    # The bars

    def _draw_bars(
        self, frame: BarBoxes, tools: tuple[Button, ...], readouts: tuple[Readout, ...], live: bool
    ) -> DrawnWidgets:
        """Return the pictures and buttons of the toolbar, status bar, keypad and footer."""
        game = self._game
        control = self._control
        theme = game.theme
        slider = None
        driver_toolbar = control.driver.toolbar()
        if driver_toolbar:
            tools, slider = driver_toolbar
        menu = Button("open_panel", ("menu",), "menu", "" if slider else game.heading())
        widgets = DrawnWidgets.of(
            bars.toolbar(theme, frame, menu, tools, slider),
            bars.status_bar(theme, frame, readouts, call_tuple_hook(Shape, game.face)),
            bars.keypad(theme, frame, self._keypad_buttons()),
            bars.footer(theme, frame, self.message(live), self._footer_buttons()),
        )
        button_state = None if control.opened_panel else control.pointer.button_state
        return widgets.under_mouse(theme, frame.unit, button_state)

    def _toolbar_buttons(self) -> tuple[Button, ...]:
        """Return the game's toolbar buttons, followed by undo, redo and help."""
        return (
            *call_tuple_hook(Button, self._game.tools),
            Button("undo", icon="undo", enabled=self._control.session.can_undo),
            Button("redo", icon="redo", enabled=self._control.session.can_redo),
            Button("open_panel", ("how_to_play",), "help"),
        )

    def _keypad_buttons(self) -> tuple[Button, ...]:
        """Return the on-screen keypad, which only a game that takes typing has, and on touch."""
        display = self._control.display()
        is_touch = display.touch_screen or display.uses_touch
        if self._game.keypad and self._control.takes_typing and is_touch:
            return keypad_buttons(self._game.keypad)
        return ()

    def _footer_buttons(self) -> tuple[Button, ...]:
        """Return the buttons under the board: zoom, review, and the driver's or the game's."""
        control = self._control
        buttons = control.driver.controls(call_tuple_hook(Button, self._game.controls))
        # Permanent buttons go first, so that they stay in place when others appear or disappear.
        if control.driver.can_review and self._game.reviewer():
            buttons = (Button("next_mistake", icon="review"), *buttons)
        # A phone zooms by pinching, and needs the space for its message.
        if control.navigation.is_zoomable and not (buttons and control.display().touch_screen):
            buttons = (*_ZOOM_BUTTONS, *buttons)
        return buttons

    def _input_prompt(self) -> Message | None:
        """Return the tooltip of the hovered button, or "Click to play" if keys would not arrive."""
        control = self._control
        button_state = control.pointer.button_state
        if button_state and not control.panel():
            key, label = key_for(self._game.bindings, button_state.button)
            if label:
                return Message(f"{label} ({key})")
        if self._game.needs_keys and control.display().lacks_keys:
            return bars.CLICK_TO_PLAY
        return None

    # The board

    def _cells_in(self, view: View) -> Cells:
        """Return the cells in `view`, with layers for the annotation and the mouse's highlight."""
        control = self._control
        codes = checked_codes(self._game.codes, self._game.shown, view)
        layers = {}
        annotated = control.annotator.result
        if annotated:
            layers["values"] = annotated.layer.within(view)
        mouse_layer = self._mouse_layer(view, codes.shape)
        if mouse_layer:
            layers["mouse"] = mouse_layer
        return Cells(view, codes, control.look, layers)

    def _cell_outlines(self, geometry: CellGeometry, tiling: TileGeometry) -> list[Picture]:
        """Return outlines for the game's highlights, a review's cells and the keyboard cursor."""
        theme = self._game.theme
        driver = self._control.driver
        outlines = dict(call_hook(Mapping, self._game.highlights))
        remark = driver.remark
        if remark and not remark.proof:
            outlines |= {cell: getattr(theme, tone) for cell, tone in remark.outlines.items()}
        marks = rings(outlines, geometry, tiling)
        cursor = self._control.navigation.cursor
        if cursor and driver.accepts_moves:
            marks += rings({cursor: theme.text}, geometry, tiling, inner=cursor in outlines)
        return marks

    def _mouse_target(self) -> tuple[Cell, str | None] | None:
        """Return the pressed cell and the button, or else the hovered cell and None, if any."""
        pointer = self._control.pointer
        if pointer.pressed:
            return pointer.pressed
        if pointer.hovered and self._control.display().shows_hover:
            return pointer.hovered, None
        return None

    def _mouse_layer(self, view: View, shape: tuple[int, ...]) -> CellLayer | None:
        """Return a layer that marks the cells in `view` from the game's `preview` hook, if any."""
        target = self._mouse_target()
        if target is None or not self._control.driver.accepts_moves or self._game.shown.over:
            return None
        cell, button = target
        rows, cols = view
        effects = np.zeros(shape, np.int8)
        for row, col in call_tuple_hook(Iterable, self._game.preview, *cell, button):
            if rows.start <= row < rows.stop and cols.start <= col < cols.stop:
                effects[row - rows.start, col - cols.start] = _PRESSED if button else _HOVERED
        if not effects.any():
            return None
        return CellLayer(effects, _mouse_look_function(self._game.theme))


class Presenter:
    """Supplies a game's artist with scenes, and reports each scene on screen to the controller."""

    def __init__(self, control: Controller[Any], composer: Composer) -> None:
        self._control = control
        self._composer = composer

    def scene(self, screen: Box, scale: float, live: bool) -> Scene:
        """Return the scene to draw: on the screen if `live`, and otherwise in a file."""
        control = self._control
        if not live:
            control.prepare_for_savefig()
            scene, _ = self._composer.compose(screen, scale, live)
            return scene
        control.prepare_for_screen()
        was_zoomable = control.navigation.is_zoomable
        scene, hits = self._composer.compose(screen, scale, live)
        control.on_scene_shown(hits, scene.animated)
        if control.navigation.is_zoomable != was_zoomable:
            # The hooks read the old value of `ui.zoomable`, so compose again.
            return self.scene(screen, scale, live)
        return scene

    def color_of(self, row: int, col: int) -> str:
        """Return the current colour of a cell."""
        return self._composer.color_of(row, col)


@lru_cache(maxsize=8)
def _mouse_look_function(theme: Theme) -> Callable[[int, Look], Look]:
    """Return a function that restyles a cell as pressed or hovered, cached for each theme."""

    def restyle(effect: int, below: Look) -> Look:
        """Return the look `below` flattened if `effect` is `_PRESSED`, and otherwise lightened."""
        if effect == _PRESSED:
            return Look(mix(below.color, theme.opened, 0.7), below.glyph)
        return below._replace(color=mix(below.color, "white", 0.25))

    return restyle
