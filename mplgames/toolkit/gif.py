"""Exporting a game as an animated GIF."""

import io
import os
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, cast

import numpy as np
from matplotlib.animation import AbstractMovieWriter
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from ..core.progress import progress_bar
from ..core.storage.files import FilePath, write_atomically
from ..core.validation import real_number, whole_number
from .control.replay import Replay
from .display.choose import unseen_axes

#: The writer holds every frame in memory until the end.
MOST_FRAMES = 1000


class GifWriter(AbstractMovieWriter):
    """A matplotlib animation writer whose frames share one palette.

    `~matplotlib.animation.PillowWriter` chooses a palette for each frame, after the progress bar
    is full. That is several times slower, and hardly a pixel stays the same from frame to frame.
    """

    def setup(self, fig: Figure, outfile: str | Path, dpi: float | None = None) -> None:
        """Begin a GIF."""
        super().setup(fig, outfile, dpi)
        self._samples: list[np.ndarray] = []
        self._pictures: list[Image.Image] = []

    def sample_colors(self) -> None:
        """Include the figure's present colours in the palette. Call this before any frame."""
        self._samples.append(self._pixels()[::3, ::3].copy())

    def grab_frame(self, **savefig_kwargs: Any) -> None:
        """Add the figure as it is now."""
        if not self._pictures:
            self._palette = Image.fromarray(np.vstack(self._samples)).convert("RGB").quantize()
        picture = Image.fromarray(self._pixels()).convert("RGB")
        self._pictures.append(picture.quantize(palette=self._palette, dither=Image.Dither.NONE))

    def _pixels(self) -> np.ndarray:
        canvas = cast(FigureCanvasAgg, self.fig.canvas)
        if self.fig.stale:  # otherwise the game has repainted what changed
            canvas.draw()
        return np.asarray(canvas.buffer_rgba())

    def finish(self) -> None:
        """Write the file. The last frame is held for a while before the GIF loops."""
        first, *rest = self._pictures
        file, pauses = io.BytesIO(), [1000 / self.fps] * len(rest) + [2000]
        first.save(
            file, "GIF", save_all=True, append_images=rest, duration=pauses, loop=0, optimize=False
        )
        write_atomically(self.outfile, file.getvalue())


def write_gif(
    path: FilePath,
    size: tuple[int, int],
    replay_in: Callable[[Axes], AbstractContextManager[Replay]],
    *,
    fps: float,
    max_frames: int,
    progress: bool,
) -> None:
    """Write the replay that `replay_in` opens, on a figure of this size that nobody sees."""
    fps = real_number("fps", fps, 0.1, 50)
    max_frames = whole_number("max_frames", max_frames, 2, MOST_FRAMES)
    if Path(path).suffix.lower() != ".gif":
        raise ValueError(f"the name of a GIF must end in .gif, not {os.fspath(path)!r}")
    ax = unseen_axes((size[0] / 100, size[1] / 100))
    writer = GifWriter(fps=fps)  # type: ignore[arg-type]
    with replay_in(ax) as replay, writer.saving(cast(Figure, ax.figure), Path(path), 100):
        for share in np.linspace(0, 1, 12):
            replay.scrub(share)
            writer.sample_colors()
        frames = min(replay.length + 1, max_frames)
        with progress_bar(frames, show=progress, desc="GIF", unit="frame") as bar:
            for share in np.linspace(0, 1, frames):
                replay.scrub(share)
                writer.grab_frame()
                bar.update()
