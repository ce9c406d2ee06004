"""Putting a game's scene together: its cells, the bars around them and any panel."""

from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import Any

import numpy as np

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
from ..widgets.layout import BarBoxes, Needs, lay_out
from ..widgets.panels import draw_panel, in_words
from ..widgets.values import Button, Message, Readout, keypad_buttons
from .checks import call_for_many, call_for_one, checked_codes
from .controller import NO_RECORD, Controller

_HOVERED, _PRESSED = 1, 2
_ZOOM_BUTTONS = Button("zoom", (1 / 1.5,), "zoom_out"), Button("zoom", (1.5,), "zoom_in")
#: A game that has no cursor has its whole board read out, if it has at most this many cells.
MOST_CELLS_SPOKEN = 36


class Composer:
    """Turns a game and its controller into scenes, and into words for a screen reader.

    It only reads them. The `Presenter` tells the controller which scene is on the screen.
    """

    def __init__(self, control: Controller[Any]) -> None:
        self._control, self._game = control, control.game

    def color_of(self, row: int, col: int) -> str:
        """Return the present colour of a cell."""
        return self._cells(np.s_[row : row + 1, col : col + 1]).look_at(row, col).color

    def needs(self) -> Needs:
        """Return what the game asks of its layout."""
        readouts = call_for_many(Readout, self._game.readouts)
        return self._needs(self._edge_labels(), self._tools(), len(readouts))

    def message(self, live: bool) -> Message:
        """Return the words under the board: the most pressing, and any word on the record."""
        message = self._most_pressing_message(live)
        control = self._control
        is_own_game = control.driver.history.id == control.session.history.id
        if control.says_no_record and is_own_game and not control.driver.history.board.over:
            separator = " · " if message.legend and message.words else "\n"
            return message._replace(words=f"{message.words}{separator}{NO_RECORD}".strip())
        return message

    def _most_pressing_message(self, live: bool) -> Message:
        control, annotator = self._control, self._control.annotator
        if control.notice:
            return control.notice
        message = control.driver.message() or (live and self._prompt())
        message = message or call_for_one(Message, self._game.message)
        if annotator.annotation and annotator.is_busy and not message.words:
            return Message(f"Working out {annotator.annotation.name}…")
        # A legend leaves room for one short line.
        if (annotated := annotator.shown) and len(message.words) < 50:
            is_free = annotated.legend and not message.legend and "\n" not in message.words
            if is_free and not control.driver.hides_board:
                return Message(message.words or annotated.caption, message.tone, annotated.legend)
        return message

    def spoken(self) -> list[str]:
        """Return what a screen reader should know: the message, and a panel or the cursor."""
        game, cursor = self._game, self._control.viewpoint.cursor
        sentences, (rows, cols) = [self.message(live=False).words], game.shown.shape
        if panel := self._control.panel():
            row = self._control.chosen_row
            sentences += [in_words(panel), panel.error, row.label if row else ""]
        elif cursor:
            words, place = game.describe(*cursor), "row {}, column {}.".format(*cursor)
            sentences.append(f"{words}, {place}" if words else place)
        elif game.swipes and rows * cols <= MOST_CELLS_SPOKEN and game.describe(0, 0):
            cells = [[str(game.describe(row, col)) for col in range(cols)] for row in range(rows)]
            sentences.append(". ".join(", ".join(line) for line in cells) + ".")
        return sentences

    def compose(self, screen: Box, scale: float, live: bool) -> tuple[Scene, HitMap]:
        """Return the present scene and its hit map. If not `live`, it has no animation."""
        game, control, theme = self._game, self._control, self._game.theme
        labels, tools = self._edge_labels(), self._tools()
        readouts = call_for_many(Readout, game.readouts)
        needs = self._needs(labels, tools, len(readouts))
        layout = lay_out(needs, control.viewpoint.camera, screen, scale)
        geometry, frame = layout.geometry, layout.frame
        tiling = TileGeometry.of(geometry, game.cut._replace(bevel=theme.bevel))
        moving = control.animation.frame() if control.animation and live else None

        cells, marks = None, []
        if moving:
            cells = Cells(geometry.visible, moving[0][geometry.visible], control.look, {})
            marks = [each.place(geometry, tiling, control.look(each.code)) for each in moving[1]]
        elif not control.driver.hides_board:
            cells = self._cells(geometry.visible)
        if cells and (lines := call_for_one(Mapping, game.borders)):
            marks += margins.borders(theme, geometry, lines)
        if cells and not moving:
            marks += self._outlines(geometry, tiling)

        widgets, panel = self._bars(frame, tools, readouts, live), control.panel()
        if panel and not (moving and panel.on_board):
            area = geometry.view.grown(round(7 * frame.unit)) if panel.on_board else screen
            card = draw_panel(theme, frame.unit, area, panel, screen, needs.touch)
            card = card.under_mouse(theme, frame.unit, control.pointer.button_state)
            widgets = DrawnWidgets.of(widgets, card)

        if control.driver.hides_board:  # a game's own labels are clues, so a pause hides them too
            labels = margins.EdgeLabels()
        under = margins.tray_and_labels(theme, geometry, tiling, frame.unit, labels)
        over, animated = (*marks, *widgets.pictures), bool(moving)
        covered = tuple(box for box, _ in widgets.buttons)
        scene = Scene(
            theme.background, under, geometry, tiling, cells, over, animated, theme.tray, covered
        )
        return scene, HitMap(layout, widgets)

    def _needs(self, labels: margins.EdgeLabels, tools: tuple[Button, ...], readouts: int) -> Needs:
        game, touch = self._game, self._control.display().touch_screen
        width = bars.width_needed(call_for_one(str, game.heading), tools, readouts, touch)
        room, keys = margins.margins_for(labels), len(self._keypad())
        shape, sizes = game.shown.shape, (*game.cell_sizes,)
        return Needs(shape, game.hexagonal, sizes, room, width, touch, keys)

    def _edge_labels(self) -> margins.EdgeLabels:
        own = call_for_one(Mapping, self._game.edge_labels)
        return margins.EdgeLabels.of(own, self._game.shown.shape, self._control.options["labels"])

    # The bars

    def _bars(
        self, frame: BarBoxes, tools: tuple[Button, ...], readouts: tuple[Readout, ...], live: bool
    ) -> DrawnWidgets:
        game, control, theme = self._game, self._control, self._game.theme
        state = None if control.opened else control.pointer.button_state
        tools, slider = control.driver.toolbar() or (tools, None)
        menu = Button("open_panel", ("menu",), "menu", "" if slider else game.heading())
        return DrawnWidgets.of(
            bars.toolbar(theme, frame, menu, tools, slider),
            bars.status_bar(theme, frame, readouts, call_for_many(Shape, game.face)),
            bars.keypad(theme, frame, self._keypad()),
            bars.footer(theme, frame, self.message(live), self._controls()),
        ).under_mouse(theme, frame.unit, state)

    def _tools(self) -> tuple[Button, ...]:
        return (
            *call_for_many(Button, self._game.tools),
            Button("undo", icon="undo", enabled=self._control.session.can_undo),
            Button("redo", icon="redo", enabled=self._control.session.can_redo),
            Button("open_panel", ("how_to_play",), "help"),
        )

    def _keypad(self) -> tuple[Button, ...]:
        display, characters = self._control.display(), self._game.keypad
        is_wanted = self._control.takes_typing and (display.touch_screen or display.uses_touch)
        return keypad_buttons(characters) if characters and is_wanted else ()

    def _controls(self) -> tuple[Button, ...]:
        game, control = self._game, self._control
        controls = control.driver.controls(call_for_many(Button, game.controls))
        # Buttons that stay go first, so that those which come and go cannot push them aside.
        if control.driver.can_review and game.reviewer():
            controls = Button("next_mistake", icon="review"), *controls
        # A phone has pinching, and needs the room for its message.
        if control.viewpoint.is_zoomable and not (controls and control.display().touch_screen):
            controls = *_ZOOM_BUTTONS, *controls
        return controls

    def _prompt(self) -> Message | None:
        """Return what the button under the mouse does, or how to get the keys."""
        game, control = self._game, self._control
        if (state := control.pointer.button_state) and not control.panel():
            key, label = key_for(game.bindings, state.button)
            if label:
                return Message(f"{label} ({key})")
        if game.needs_keys and control.display().lacks_keys:
            return bars.CLICK_TO_PLAY
        return None

    # The board

    def _cells(self, view: View) -> Cells:
        """Return the cells in a view, under the layers of an annotation and of the mouse."""
        game, control = self._game, self._control
        codes, layers = checked_codes(game.codes, game.shown, view), {}
        if annotated := control.annotator.shown:
            layers["values"] = annotated.layer.within(view)
        if mouse := self._mouse_layer(view, codes.shape):
            layers["mouse"] = mouse
        return Cells(view, codes, control.look, layers)

    def _outlines(self, geometry: CellGeometry, tiling: TileGeometry) -> list[Picture]:
        theme, driver = self._game.theme, self._control.driver
        outlines = dict(call_for_one(Mapping, self._game.highlights))
        if (remark := driver.remark) and not remark.proof:
            outlines |= {cell: getattr(theme, tone) for cell, tone in remark.outlines.items()}
        marks = rings(outlines, geometry, tiling)
        if (cursor := self._control.viewpoint.cursor) and driver.accepts_moves:
            marks += rings({cursor: theme.text}, geometry, tiling, inner=cursor in outlines)
        return marks

    def _mouse_layer(self, view: View, shape: tuple[int, ...]) -> CellLayer | None:
        """Return a layer with the cells in view that the game shows as pressed or hovered."""
        control, pointer = self._control, self._control.pointer
        hovered = pointer.hovered and control.display().shows_hover and (pointer.hovered, None)
        target = pointer.pressed or hovered
        if not (target and control.driver.accepts_moves) or self._game.shown.over:
            return None
        (cell, button), (rows, cols), effects = target, view, np.zeros(shape, np.int8)
        for row, col in call_for_many(Iterable, self._game.preview, *cell, button):
            if rows.start <= row < rows.stop and cols.start <= col < cols.stop:
                effects[row - rows.start, col - cols.start] = _PRESSED if button else _HOVERED
        return CellLayer(effects, _mouse_look(self._game.theme)) if effects.any() else None


class Presenter:
    """Gives a game's artist its scenes, and tells the controller what is on the screen."""

    def __init__(self, control: Controller[Any], composer: Composer) -> None:
        self._control = control
        self._composer = composer

    def scene(self, screen: Box, scale: float, live: bool) -> Scene:
        """Return the scene to draw. One that is not `live` is for a file."""
        control = self._control
        if not live:
            control.prepare_file()
            return self._composer.compose(screen, scale, live)[0]
        was_zoomable = control.viewpoint.is_zoomable
        scene, hits = self._composer.compose(screen, scale, live)
        control.note_scene(hits, scene.animated)
        if control.viewpoint.is_zoomable != was_zoomable:  # hooks have read the old value
            return self.scene(screen, scale, live)
        return scene

    def color_of(self, row: int, col: int) -> str:
        """Return the present colour of a cell."""
        return self._composer.color_of(row, col)


@lru_cache(maxsize=8)
def _mouse_look(theme: Theme) -> Callable[[int, Look], Look]:
    def look(effect: int, below: Look) -> Look:
        if effect == _PRESSED:
            return Look(mix(below.color, theme.opened, 0.7), below.glyph)
        return below._replace(color=mix(below.color, "white", 0.25))

    return look
