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


class PatchGrid:
    """A 2-D array of `~matplotlib.patches.RegularPolygon`, each made when it is first used.

    Index it like a numpy array. A patch's face colour follows the game until you set your own.
    """

    def __init__(self, owner: Artist, scene: Scene, color_of: Callable[[int, int], str]) -> None:
        self.shape, self.hexagonal = scene.geometry.shape, scene.geometry.hexagonal
        self.made: dict[Cell, RegularPolygon] = {}
        #: The cells whose patch a user has made to look different. These are drawn one by one.
        self.restyled: set[Cell] = set()
        self._owner, self._gap, self._color_of = owner, scene.tiling.cut.gap, color_of
        self._given: dict[Cell, str] = {}
        self._indices = np.arange(prod(self.shape)).reshape(self.shape)
        self._is_our_change = False

    def __getitem__(self, key: Any) -> Any:
        chosen = self._indices[key]
        cells = [divmod(index, self.shape[1]) for index in np.ravel(chosen).tolist()]
        patches = np.array([self._patch(cell) for cell in cells], object).reshape(np.shape(chosen))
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
        return getattr(self._indices if name in ("size", "ndim") else self[:], name)

    def __repr__(self) -> str:
        return "<PatchGrid: {}x{} RegularPolygons>".format(*self.shape)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        for cell, patch in self.made.items():  # matplotlib does not pickle these
            patch.stale_callback = partial(self._changed, cell)

    def is_pickable(self, cell: Cell) -> bool:
        """Return whether a cell's patch is visible and has a picker."""
        patch = self.made.get(cell)
        return patch is None or (patch.get_visible() and patch.get_picker() not in (None, False))

    def ask_picker(self, cell: Cell, event: MouseEvent) -> dict[str, Any] | None:
        """Return the properties for a `PickEvent` on a cell, or None if its patch refuses."""
        patch = self.made.get(cell)
        if patch is None:  # nobody has asked for it yet, so it is as usual
            return {}
        if not self.is_pickable(cell):
            return None
        if callable(picker := patch.get_picker()):
            inside, properties = picker(patch, event)
            return dict(properties or {}) if inside else None
        # A patch of the usual shape takes the gap around it too, so that no click is lost there.
        is_usual = _outline(patch) == self._usual_outline(cell)
        return {} if is_usual or patch.contains(event)[0] else None

    def recolor_changed(self, cells: Cells, changed: np.ndarray) -> None:
        """Recolour the patches of those cells in view that have changed."""
        rows, cols = changed.nonzero()
        rows, cols = rows + cells.view[0].start, cols + cells.view[1].start
        for cell in self.made.keys() & zip(rows.tolist(), cols.tolist(), strict=True):
            self._recolor(cell, cells.look_at(*cell).color)

    def _recolor(self, cell: Cell, color: str) -> None:
        """Give a patch the game's colour, unless it has one of the user's."""
        patch, given = self.made[cell], self._given[cell]
        if color == given:
            return
        if cell in self.restyled and to_rgb(patch.get_facecolor()) != to_rgb(given):
            return
        self._is_our_change = True
        patch.set_facecolor(color)
        self._is_our_change, self._given[cell] = False, color

    def overhang(self, size: int) -> int:
        """Return how many pixels beyond its cell a restyled patch may paint, at a cell `size`."""
        patches = [self.made[cell] for cell in self.restyled]
        if not patches or (fig := self._owner.get_figure(root=True)) is None:
            return 0
        radius = max(patch.radius for patch in patches) * size
        return ceil(radius + max(patch.get_linewidth() for patch in patches) * fig.dpi / 72)

    def reset(self) -> None:
        """Undo all restyling. The patches stay the same objects."""
        for cell in list(self.restyled):
            patch, plain = self.made[cell], self._new_patch(cell)
            label, picker = patch.get_label(), patch.get_picker()
            patch.update_from(plain)
            patch.set(label=label, picker=picker)
            patch.xy, patch.radius, patch.orientation = plain.xy, plain.radius, plain.orientation
        self.restyled.clear()

    def _patch(self, cell: Cell) -> RegularPolygon:
        if cell in self.made:
            self._recolor(cell, self._color_of(*cell))  # it may have been out of view
        else:
            self._given[cell] = self._color_of(*cell)
            patch = self.made[cell] = self._new_patch(cell)
            patch.stale_callback = partial(self._changed, cell)
        return self.made[cell]

    def _usual_outline(self, cell: Cell) -> tuple[tuple[float, float], float, float]:
        """Return the centre, radius and orientation of a cell's patch."""
        radius = (1 - self._gap) / sqrt(3 if self.hexagonal else 2)
        return centre(*cell, self.hexagonal), radius, 0 if self.hexagonal else pi / 4

    def _new_patch(self, cell: Cell) -> RegularPolygon:
        xy, radius, orientation = self._usual_outline(cell)
        patch = RegularPolygon(
            xy,
            6 if self.hexagonal else 4,
            radius=radius,
            orientation=orientation,
            facecolor=self._given[cell],
            edgecolor="none",
            linewidth=1.5,
            antialiased=True,
            path_effects=[],
            sketch_params=None,
            picker=True,
        )
        if (ax := self._owner.axes) is not None and ax.figure is not None:
            patch.set_figure(ax.figure)
            patch.set_transform(ax.transData)
            patch.axes = ax  # last, since from here on any change would make the figure stale
        return patch

    def _changed(self, cell: Cell, patch: RegularPolygon, stale: bool) -> None:
        if self._is_our_change:
            return
        if cell in self.restyled or _style(patch) != _style(self._new_patch(cell)):
            self.restyled.add(cell)
            self._owner.stale = True


def _outline(patch: RegularPolygon) -> tuple[Any, ...]:
    return tuple(patch.xy), patch.radius, patch.orientation


def _style(patch: RegularPolygon) -> tuple[Any, ...]:
    """Return all that decides a patch's pixels."""
    names = ("facecolor", "edgecolor", "hatch", "visible", "path_effects", "sketch_params")
    values = (getattr(patch, f"get_{name}")() for name in names)
    return (*_outline(patch), id(patch.get_data_transform()), *values)
