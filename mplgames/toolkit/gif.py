"""Exporting a game as an animated GIF."""

import io
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from matplotlib.animation import AbstractMovieWriter
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image
from tqdm import tqdm

from ..core.storage.files import write_atomically
from ..core.validation import real_number, whole_number
from .replay import Replay

if TYPE_CHECKING:
    from .game import Game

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
        """Let the figure, as it is now, have a say in the palette. Do so before any frame."""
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
    game: "Game[Any]", path: str | os.PathLike[str], fps: float, max_frames: int, progress: bool
) -> None:
    """Do the work of `Game.save_gif`, on a figure that nobody sees."""
    fps = real_number("fps", fps, 0.1, 50)
    max_frames = whole_number("max_frames", max_frames, 2, MOST_FRAMES)
    if Path(path).suffix.lower() != ".gif":
        raise ValueError(f"the name of a GIF must end in .gif, not {os.fspath(path)!r}")
    width, height = game.screen.natural_size()
    fig = Figure((width / 100, height / 100), 100)
    fig.set_layout_engine("none")
    FigureCanvasAgg(fig)
    ax = fig.add_axes((0, 0, 1, 1))
    twin = type(game)(board=game.board.copy(), ax=ax, theme=game.theme, labels=game.labels)
    twin.screen.camera.zoom = 0
    replay = twin.replayer = Replay(twin, game.session.history)
    moves = np.linspace(0, replay.length, min(replay.length + 1, max_frames)).round().astype(int)
    writer = GifWriter(fps=fps)  # type: ignore[arg-type]
    with writer.saving(fig, Path(path), 100):
        for share in np.linspace(0, 1, 12):
            replay.scrub(share)
            writer.sample_colors()
        for cursor in tqdm(moves.tolist(), "GIF", unit="frame", disable=not progress):
            replay.seek(cursor)
            writer.grab_frame()
    twin.close()
