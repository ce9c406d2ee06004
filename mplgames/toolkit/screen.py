"""Putting a game's scene together: its cells, the chrome around them and any panel."""

from functools import lru_cache
from time import perf_counter
from typing import TYPE_CHECKING, Any

import numpy as np

from . import backends, cards, chrome
from .animation import Animation
from .lattice import Camera, Lattice, extent
from .panels import panel_layer
from .scene import Scene
from .shapes import Box, Stamp, stamp
from .tiles import Mould, ring
from .widgets import Button, Layer, Message, Panel

if TYPE_CHECKING:
    from .game import Game

#: A new figure's board is kept within the first size where its cells allow, and always the second.
SNUG, LARGEST = (840, 448), (1100, 560)
#: A notebook encodes every pixel of every frame, so its boards are kept smaller.
SNUG_IN_NOTEBOOK = (600, 384)


class Screen:
    """What is on show besides the board, and the director of a game's `Stage`.

    Attributes
    ----------
    camera : Camera
    animation : Animation or None
    opened : Panel or None
        The menu, help or records, if one is open.
    overlay_closed : bool
        Whether the player has closed the game's own panel since the board last changed.
    notice : Message or None
        What the game was last told to say.
    layer : Layer
        The chrome of the latest scene, with its buttons.
    unit : float
        How many pixels the chrome now has for each that it has in a new figure at 100 dpi.
    """

    def __init__(self, game: "Game[Any]") -> None:
        self._game = game
        self.camera = Camera()
        self.animation: Animation | None = None
        self.opened: Panel | None = None
        self.overlay_closed = False
        self.layer = Layer()
        self.unit = 1.0
        self.notice: Message | None = None
        self._keep_until = 0.0
        self._laid_out: tuple[Any, tuple[float, Lattice, chrome.Frame]] | None = None
        self.forget_looks()

    def forget_looks(self) -> None:
        """Ask the game again what each code looks like, as after a change of theme."""
        self._look = lru_cache(maxsize=1024)(self._game.look)

    def say(self, message: Message, at_least: float = 0) -> None:
        """Show a message until the board changes, and for `at_least` some seconds."""
        self.notice, self._keep_until = message, perf_counter() + at_least

    def clear(self) -> None:
        """Drop what was about the board as it used to be."""
        self.animation = self.opened = None
        self.overlay_closed = False
        if perf_counter() >= self._keep_until:
            self.notice = None

    def panel(self) -> Panel | None:
        """Return the panel that is on top."""
        game = self._game
        if self.opened or game.replayer:
            return self.opened
        if game.session.history.paused:
            return cards.PAUSED
        return None if self.overlay_closed else game.overlay()

    def natural_size(self, in_notebook: bool = False) -> tuple[int, int]:
        """Return the size of a new figure, in pixels at 100 dpi."""
        game = self._game
        across, down = extent(game.shown.shape, game.hexagonal)
        smallest, largest = game.cell_sizes
        snug = SNUG_IN_NOTEBOOK if in_notebook else SNUG
        size = round(min(max(min(snug[0] / across, snug[1] / down), smallest), largest))
        size -= size % 2 * game.hexagonal
        width, height = min(size * across, LARGEST[0]), min(size * down, LARGEST[1])
        width, height = chrome.size_around(width, height, game.labels)
        return round(width) + 2, round(height) + 2  # spare, lest rounding cost every cell a pixel

    def color_of(self, row: int, col: int) -> str:
        """Return the present colour of a cell."""
        view = slice(row, row + 1), slice(col, col + 1)
        return self._look(np.asarray(self._game.codes(self._game.shown, view)).item()).color

    def compose(self, screen: Box, scale: float, live: bool) -> Scene:
        """Return the present scene. One that is not `live` is for a file, and has no animation."""
        game, theme = self._game, self._game.theme
        unit, lattice, frame = self._layout(screen, scale)
        mould = Mould.of(lattice, game.cut._replace(bevel=theme.bevel))
        panel = self.panel()
        moving = self.animation.frame() if self.animation and live else None
        layer = self._chrome(frame, live)
        if panel and not (moving and panel.on_board):
            area = lattice.view.grown(round(7 * unit)) if panel.on_board else screen
            layer = Layer.of(layer, panel_layer(theme, unit, area, panel, game.pointer.touch))
        elif live and self._lacks_keys() and not (game.history.cursor or game.pilot):
            layer = Layer.of(layer, chrome.invitation(theme, unit, lattice.view))
        if live:
            self.unit, self.layer = unit, layer
            self.animation = self.animation if moving else None

        codes, marks = None, []
        if moving:
            codes = moving[0][lattice.visible]
            marks = [each.stamp(lattice, mould, self._look(each.code)) for each in moving[1]]
        elif not game.session.history.paused:
            codes = np.array(game.codes(game.shown, lattice.visible))
            marks = self._rings(lattice, mould)
        under = chrome.surround(theme, lattice, mould, unit, game.labels)
        over = (*marks, *layer.stamps)
        return Scene(theme.background, under, lattice, mould, codes, self._look, over, bool(moving))

    def _layout(self, screen: Box, scale: float) -> tuple[float, Lattice, chrome.Frame]:
        game, camera = self._game, self.camera
        shape = game.shown.shape
        key = (screen, scale, shape, game.hexagonal, game.labels, camera.zoom, camera.centre)
        if self._laid_out is None or self._laid_out[0] != key:
            # The chrome grows a little with a large window, and shrinks only when it has to.
            width, height = self.natural_size()
            roomy = min(screen.width / width, screen.height / height, 1.5 * scale)
            tight = min(screen.width / chrome.NARROWEST, screen.height / chrome.LOWEST)
            unit = max(min(max(roomy, scale), tight), 0.1)
            room = chrome.room_in(screen, unit, game.labels)
            lattice = camera.lattice(shape, game.hexagonal, room, scale)
            frame = chrome.frame_around(lattice.view, screen, unit, game.labels)
            self._laid_out = key, (unit, lattice, frame)
        return self._laid_out[1]

    def _rings(self, lattice: Lattice, mould: Mould) -> list[Stamp]:
        game = self._game
        cursor = {game.commands.cursor: game.theme.text} if game.commands.cursor else {}
        return [
            stamp(ring(mould, color), box.left, box.top)
            for cell, color in (game.highlights() | cursor).items()
            if (box := lattice.box(*cell)) & lattice.view == box
        ]

    def _chrome(self, frame: chrome.Frame, live: bool) -> Layer:
        game, theme = self._game, self._game.theme
        session, driver = game.session, game.replayer or game.pilot
        touch = None if self.opened else game.pointer.touch
        menu = Button("open_panel", ("menu",), "menu", game.heading())
        tools = (
            *game.tools(),
            Button("undo", icon="undo", enabled=session.can_undo),
            Button("redo", icon="redo", enabled=session.can_redo),
            Button("open_panel", ("help",), "help"),
        )
        left, right = game.readouts()
        face_down = touch.down if touch and touch.button == chrome.NEW_GAME else None
        replay = game.replayer
        slider = replay.history.cursor / max(replay.length, 1) if replay else None
        controls = driver.controls() if driver else game.controls()
        return Layer.of(
            chrome.toolbar(theme, frame, menu, tools, touch),
            chrome.readout(theme, frame, left, True),
            chrome.face_button(theme, frame, game.face(), face_down),
            chrome.readout(theme, frame, right, False),
            chrome.footer(theme, frame, self._message(live), controls, slider, touch),
        )

    def _lacks_keys(self) -> bool:
        game = self._game
        return game.needs_keys and not game.host.has_keys and backends.takes_input(game.fig.canvas)

    def _message(self, live: bool) -> Message:
        game = self._game
        if driver := game.replayer or (not self.notice and game.pilot):
            return driver.message()
        if self.notice:
            return self.notice
        if live and (touch := game.pointer.touch) and not self.panel():
            key, label = cards.key_for(game, touch.button)
            if label:
                return Message(f"{label} ({key})")
        if live and self._lacks_keys():
            return Message("Click to play with the keys", "accent")
        return game.message()
