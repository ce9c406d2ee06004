"""A board's cells as real patches, which users can pick and restyle."""

from collections.abc import Callable, Iterator
from functools import partial
from math import ceil, pi, prod, sqrt
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backend_bases import MouseEvent
from matplotlib.colors import to_rgb
from matplotlib.patches import RegularPolygon

from ...core.grid import Cell, centre
from ..draw.cells import Cells
from ..draw.scene import Scene

_POINTS_PER_INCH = 72


class PatchGrid:
    """A 2-D array of `~matplotlib.patches.RegularPolygon`, each made when it is first used.

    Index it like a numpy array. A patch's face colour follows the game until you set your own.
    """

    def __init__(self, owner: Artist, scene: Scene, color_of: Callable[[int, int], str]) -> None:
        self.shape = scene.geometry.shape
        self.hexagonal = scene.geometry.hexagonal
        #: The patches that have been created so far.
        self.made: dict[Cell, RegularPolygon] = {}
        #: The cells whose patch a user has restyled. These are drawn one by one.
        self.restyled: set[Cell] = set()
        self._owner = owner
        self._gap = scene.tiling.cut.gap
        self._color_of = color_of
        self._game_colors: dict[Cell, str] = {}  # the colour that the game last gave each patch
        self._indices = np.arange(prod(self.shape)).reshape(self.shape)
        self._is_recoloring = False

    def __getitem__(self, key: Any) -> Any:
        chosen = self._indices[key]
        cells = [divmod(index, self.shape[1]) for index in np.ravel(chosen).tolist()]
        patches = np.array([self._get_patch(cell) for cell in cells], object).reshape(
            np.shape(chosen)
        )
        return patches[()]  # for one cell, the patch itself and not an array

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.asarray(self[:])

    def __len__(self) -> int:
        return self.shape[0]

    def __iter__(self) -> Iterator[np.ndarray]:
        return (self[row] for row in range(len(self)))

    def __getattr__(self, name: str) -> Any:
        if name not in ("flat", "flatten", "ravel", "tolist", "T", "size", "ndim", "dtype"):
            raise AttributeError(f"squares has no attribute {name!r}: try np.asarray(squares)")
        if name in ("size", "ndim"):  # these need no patch to be created
            return getattr(self._indices, name)
        return getattr(self[:], name)

    def __repr__(self) -> str:
        return "<PatchGrid: {}x{} RegularPolygons>".format(*self.shape)

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        for cell, patch in self.made.items():  # matplotlib does not pickle stale callbacks
            patch.stale_callback = partial(self._on_patch_changed, cell)

    def is_pickable(self, cell: Cell) -> bool:
        """Return whether a cell's patch is visible and has a picker."""
        patch = self.made.get(cell)
        return patch is None or (patch.get_visible() and patch.get_picker() not in (None, False))

    def ask_picker(self, cell: Cell, event: MouseEvent) -> dict[str, Any] | None:
        """Run a cell's picker. Return the properties for a `PickEvent`, or None for a miss."""
        patch = self.made.get(cell)
        if patch is None:  # it has not been created yet, so it has the default picker
            return {}
        if not self.is_pickable(cell):
            return None
        picker = patch.get_picker()
        if callable(picker):
            inside, properties = picker(patch, event)
            return dict(properties or {}) if inside else None
        # A patch of the default shape is also picked in the gap around it, so no click is lost.
        is_default = _outline(patch) == self._default_outline(cell)
        return {} if is_default or patch.contains(event)[0] else None

    def recolor_changed(self, cells: Cells, changed: np.ndarray) -> None:
        """Recolour the existing patches of the visible `cells` where the mask `changed` is True."""
        rows, cols = changed.nonzero()
        rows = rows + cells.view[0].start
        cols = cols + cells.view[1].start
        for cell in self.made.keys() & zip(rows.tolist(), cols.tolist(), strict=True):
            self._recolor(cell, cells.look_at(*cell).color)

    def _recolor(self, cell: Cell, color: str) -> None:
        """Set a patch's face colour to the game's `color`, unless the user has set another."""
        patch = self.made[cell]
        game_color = self._game_colors[cell]
        if color == game_color:
            return
        if cell in self.restyled and to_rgb(patch.get_facecolor()) != to_rgb(game_color):
            return
        self._is_recoloring = True
        patch.set_facecolor(color)
        self._is_recoloring = False
        self._game_colors[cell] = color

    def overhang(self, size: int) -> int:
        """Return how many pixels beyond its cell a restyled patch may paint, at a cell `size`."""
        patches = [self.made[cell] for cell in self.restyled]
        if not patches:
            return 0
        fig = self._owner.get_figure(root=True)
        if fig is None:
            return 0
        radius = max(patch.radius for patch in patches) * size
        line_points = max(patch.get_linewidth() for patch in patches)
        return ceil(radius + line_points * fig.dpi / _POINTS_PER_INCH)

    def reset(self) -> None:
        """Undo all restyling. The patches stay the same objects."""
        for cell in list(self.restyled):
            patch = self.made[cell]
            plain = self._new_patch(cell)
            label = patch.get_label()
            picker = patch.get_picker()
            patch.update_from(plain)
            patch.set(label=label, picker=picker)
            patch.xy = plain.xy
            patch.radius = plain.radius
            patch.orientation = plain.orientation
        self.restyled.clear()

    def _get_patch(self, cell: Cell) -> RegularPolygon:
        """Return a cell's patch with its colour up to date, creating the patch on first use."""
        if cell in self.made:
            self._recolor(cell, self._color_of(*cell))  # it may have been out of view
        else:
            self._game_colors[cell] = self._color_of(*cell)
            patch = self._new_patch(cell)
            self.made[cell] = patch
            patch.stale_callback = partial(self._on_patch_changed, cell)
        return self.made[cell]

    def _default_outline(self, cell: Cell) -> tuple[tuple[float, float], float, float]:
        """Return the centre, radius and orientation of a cell's patch before any restyling."""
        radius = (1 - self._gap) / sqrt(3 if self.hexagonal else 2)
        orientation = 0 if self.hexagonal else pi / 4
        return centre(*cell, self.hexagonal), radius, orientation

    def _new_patch(self, cell: Cell) -> RegularPolygon:
        """Create a `RegularPolygon` for a cell, in the default style."""
        xy, radius, orientation = self._default_outline(cell)
        patch = RegularPolygon(
            xy,
            6 if self.hexagonal else 4,
            radius=radius,
            orientation=orientation,
            facecolor=self._game_colors[cell],
            edgecolor="none",
            linewidth=1.5,
            antialiased=True,
            path_effects=[],
            sketch_params=None,
            picker=True,
        )
        ax = self._owner.axes
        if ax is not None and ax.figure is not None:
            patch.set_figure(ax.figure)
            patch.set_transform(ax.transData)
            patch.axes = ax  # last, since from here on any change would make the figure stale
        return patch

    def _on_patch_changed(self, cell: Cell, patch: RegularPolygon, stale: bool) -> None:
        """Mark a cell as restyled if the user has changed how its patch looks."""
        if self._is_recoloring:
            return
        if cell in self.restyled or _style(patch) != _style(self._new_patch(cell)):
            self.restyled.add(cell)
            self._owner.stale = True


def _outline(patch: RegularPolygon) -> tuple[Any, ...]:
    """Return a patch's centre, radius and orientation."""
    return tuple(patch.xy), patch.radius, patch.orientation


def _style(patch: RegularPolygon) -> tuple[Any, ...]:
    """Return a tuple of the properties that decide how a patch looks, for comparison."""
    names = ("facecolor", "edgecolor", "hatch", "visible", "path_effects", "sketch_params")
    values = (getattr(patch, f"get_{name}")() for name in names)
    return (*_outline(patch), id(patch.get_data_transform()), *values)
