"""Putting a game's scene together: its cells, the bars around them and any panel."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from ...core.grid import Cell
from ...core.session import Session
from ..draw.cells import CellLayer, Cells, View
from ..draw.geometry import CellGeometry
from ..draw.scene import Scene, rings
from ..draw.shapes import Box, PlacedPicture
from ..draw.theme import Theme, mix
from ..draw.tiles import Look, TileGeometry
from ..hooks import GameHooks
from ..input.intents import HitMap
from ..widgets import bars, margins
from ..widgets.buttons import DrawnWidgets
from ..widgets.layout import Frame, Needs, lay_out
from ..widgets.panels import draw_panel
from ..widgets.values import Button, Message, Panel
from . import menus
from .autoplay import Autoplay
from .settings_form import SettingsForm
from .state import Surface, UiState

_HOVERED, _PRESSED = 1, 2


class Composer:
    """Reads a game and the state of its interface, and changes neither."""

    def __init__(
        self, game: GameHooks[Any], session: Session[Any], ui: UiState, surface: Surface
    ) -> None:
        self._game, self._session, self._ui, self._surface = game, session, ui, surface

    @property
    def hides_board(self) -> bool:
        """Whether a pause hides the cells. In real time, the player must see where to go on."""
        return self._session.history.paused and not (self._ui.replay or self._game.tick_seconds)

    def panel(self) -> Panel | None:
        """Return the panel that is on top."""
        ui = self._ui
        if isinstance(ui.panel, SettingsForm):
            return ui.panel.panel()
        if ui.panel or ui.replay:
            return ui.panel
        if self.hides_board:
            return menus.PAUSED
        return None if ui.overlay_closed else self._game.overlay()

    def needs(self) -> Needs:
        """Return what the game asks of its layout."""
        game = self._game
        return self._needs(self._edge_labels(), self._tools(), len(game.readouts()))

    def cells(self, view: View) -> Cells:
        """Return the cells in a view, under the layers of an annotation and of the mouse."""
        game, ui = self._game, self._ui
        codes, layers = np.array(game.codes(game.shown, view)), {}
        if annotated := ui.annotator.shown(ui.theme):
            layers["values"] = annotated.within(view)
        if under_mouse := self._under_mouse(view):
            effects = np.zeros(codes.shape, np.int8)
            for (row, col), effect in under_mouse.items():
                effects[row - view[0].start, col - view[1].start] = effect
            layers["mouse"] = CellLayer(effects, _mouse_look(ui.theme))
        return Cells(view, codes, ui.look, layers)

    def scene(self, screen: Box, scale: float, live: bool) -> tuple[Scene, HitMap]:
        """Return the present scene. One that is not `live` is for a file, and has no animation."""
        game, ui, theme = self._game, self._ui, self._ui.theme
        labels, tools, readouts = self._edge_labels(), self._tools(), game.readouts()
        layout = lay_out(self._needs(labels, tools, len(readouts)), ui.camera, screen, scale)
        geometry, frame = layout.geometry, layout.frame
        tiling = TileGeometry.of(geometry, game.cut._replace(bevel=theme.bevel))
        moving = ui.animation.frame() if ui.animation and live else None

        cells, marks = None, []
        if moving:
            cells = Cells(geometry.visible, moving[0][geometry.visible], ui.look, {})
            marks = [each.place(geometry, tiling, ui.look(each.code)) for each in moving[1]]
        elif not self.hides_board:
            cells = self.cells(geometry.visible)
        if cells and (lines := game.borders()):
            marks += margins.borders(theme, geometry, lines)
        if cells and not moving:
            marks += self._outlines(geometry, tiling)

        state, panel = None if ui.panel else ui.pointer.button_state, self.panel()
        widgets = DrawnWidgets.of(
            self._toolbar(frame, tools),
            bars.status_bar(theme, frame, readouts, game.face(), state),
            bars.footer(theme, frame, self.message(live), self._controls(), state),
        )
        if panel and not (moving and panel.on_board):
            area = geometry.view.grown(round(7 * frame.unit)) if panel.on_board else screen
            card = draw_panel(theme, frame.unit, area, panel, ui.pointer.button_state)
            widgets = DrawnWidgets.of(widgets, card)
        elif live and self.waits_for_keys:
            widgets = DrawnWidgets.of(widgets, bars.invitation(theme, frame.unit, geometry.view))

        under = margins.surround(theme, geometry, tiling, frame.unit, labels)
        over = (*marks, *widgets.pictures)
        scene = Scene(theme.background, under, geometry, tiling, cells, over, bool(moving))
        return scene, HitMap(layout, widgets)

    @property
    def waits_for_keys(self) -> bool:
        """Whether a game that is played with the keys has yet to be clicked, and to begin."""
        has_begun = self._game.history.cursor or isinstance(self._ui.driver, Autoplay)
        return self._game.needs_keys and self._surface.lacks_keys and not has_begun

    def message(self, live: bool) -> Message:
        """Return the words under the board: the most pressing of all that have something to say."""
        game, ui = self._game, self._ui
        if ui.notice:
            return ui.notice
        message = ui.driver.message() or (live and self._prompt()) or game.message()
        if ui.annotator.is_busy and not message.words:
            return Message(f"Working out {ui.annotator.name}…")
        # A legend leaves room for one short line.
        if (annotated := ui.annotator.shown(ui.theme)) and len(message.words) < 50:
            is_free = annotated.legend and not message.legend and "\n" not in message.words
            if is_free and not self.hides_board:
                return Message(message.words or annotated.caption, message.tone, annotated.legend)
        return message

    def _prompt(self) -> Message | None:
        """Return what the button under the mouse does, or how to get the keys."""
        game = self._game
        if (state := self._ui.pointer.button_state) and not self.panel():
            key, label = menus.key_for(game, state.button)
            if label:
                return Message(f"{label} ({key})")
        if game.needs_keys and self._surface.lacks_keys:
            return Message("Click to play with the keys", "accent")
        return None

    def _needs(self, labels: margins.EdgeLabels, tools: tuple[Button, ...], readouts: int) -> Needs:
        game, touch = self._game, self._surface.is_touched
        width = bars.width_needed(game.heading(), tools, readouts, touch)
        room = margins.margins_for(labels)
        return Needs(game.shown.shape, game.hexagonal, (*game.cell_sizes,), room, width, touch)

    def _edge_labels(self) -> margins.EdgeLabels:
        game = self._game
        return margins.EdgeLabels.of(game.edge_labels(), game.shown.shape, self._ui.labels)

    def _tools(self) -> tuple[Button, ...]:
        return (
            *self._game.tools(),
            Button("undo", icon="undo", enabled=self._session.can_undo),
            Button("redo", icon="redo", enabled=self._session.can_redo),
            Button("open_panel", ("help",), "help"),
        )

    def _toolbar(self, frame: Frame, tools: tuple[Button, ...]) -> DrawnWidgets:
        ui, replay = self._ui, self._ui.replay
        state = None if ui.panel else ui.pointer.button_state
        menu = Button("open_panel", ("menu",), "menu", "" if replay else self._game.heading())
        if replay:
            return bars.toolbar(ui.theme, frame, menu, replay.tools(), replay.slider(), state)
        return bars.toolbar(ui.theme, frame, menu, tools, None, state)

    def _controls(self) -> tuple[Button, ...]:
        game, ui = self._game, self._ui
        controls = ui.driver.controls()
        if controls is None:
            controls = game.controls()
        is_finished = game.shown.over and game.history.cursor > 0
        if (ui.replay or is_finished) and game.reviewer():
            return (*controls, Button("next_mistake", icon="review"))
        return tuple(controls)

    def _outlines(self, geometry: CellGeometry, tiling: TileGeometry) -> list[PlacedPicture]:
        ui = self._ui
        outlines = dict(self._game.highlights())
        if ui.replay and (remark := ui.replay.remark):
            outlines |= {cell: getattr(ui.theme, tone) for cell, tone in remark.outlines.items()}
        cursor = (
            {ui.cursor: ui.theme.text} if ui.cursor and ui.cursor_shows and not ui.replay else {}
        )
        return [
            *rings(outlines, geometry, tiling),
            *rings(cursor, geometry, tiling, inner=ui.cursor in outlines),
        ]

    def _under_mouse(self, view: View) -> dict[Cell, int]:
        """Return the cells in view that the game shows as pressed or hovered."""
        game, pointer = self._game, self._ui.pointer
        hovered = pointer.hovered and self._surface.shows_hover and (pointer.hovered, None)
        if not (target := pointer.pressed or hovered) or self._ui.replay or game.shown.over:
            return {}
        (row, col), button = target
        rows, cols = view
        return {
            (row, col): _PRESSED if button else _HOVERED
            for row, col in game.preview(row, col, button)
            if rows.start <= row < rows.stop and cols.start <= col < cols.stop
        }


@lru_cache(maxsize=8)
def _mouse_look(theme: Theme) -> Callable[[int, Look], Look]:
    def look(effect: int, below: Look) -> Look:
        if effect == _PRESSED:
            return Look(mix(below.color, theme.opened, 0.7), below.glyph)
        return below._replace(color=mix(below.color, "white", 0.25))

    return look
