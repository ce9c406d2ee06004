"""Exporting the moves of a game as an animated GIF, or as a matplotlib animation."""

import io
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

import matplotlib
import numpy as np
from matplotlib.animation import AbstractMovieWriter, FuncAnimation
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from ..core.progress import progress_bar
from ..core.storage.files import FilePath, write_atomically
from ..core.validation import real_number, whole_number
from .control.replay import Replay
from .display.choose import offscreen_axes

#: The most frames in a GIF, whose writer holds every frame in memory until the end.
MAX_GIF_FRAMES = 1000
DPI = 100
#: How long the last frame of a GIF stays before the GIF loops.
LAST_FRAME_MILLISECONDS = 2000
#: A GIF's palette is chosen from this many positions, spread over the game.
PALETTE_SAMPLES = 12

#: A function that starts a replay of a game in the given Axes.
StartReplay = Callable[[Axes], Replay]


class GameAnimation(FuncAnimation):
    """An animation that a notebook shows as a player, with no change to rcParams."""

    def to_jshtml(self, *args: Any, **options: Any) -> str:
        """Return a player as HTML. `matplotlib.animation.Animation.to_jshtml` has the options."""
        # With the default video codec, matplotlib would trim even these PNG frames to an even size.
        with matplotlib.rc_context({"animation.codec": "png"}):
            return super().to_jshtml(*args, **options)

    def _repr_html_(self) -> str:
        """Return the HTML player that Jupyter shows for this animation."""
        return self.to_jshtml()


class GifWriter(AbstractMovieWriter):
    """A matplotlib animation writer whose frames share one palette.

    `~matplotlib.animation.PillowWriter` chooses a palette for each frame, after the progress bar
    is full. That is several times slower, and changes almost every pixel from frame to frame.
    """

    def setup(self, fig: Figure, outfile: str | Path, dpi: float | None = None) -> None:
        """Start a new GIF with no frames."""
        super().setup(fig, outfile, dpi)
        self._samples: list[np.ndarray] = []
        self._pictures: list[Image.Image] = []

    def sample_colors(self) -> None:
        """Add the figure's current colours to the palette. Call this before `grab_frame`."""
        self._samples.append(self._current_pixels()[::3, ::3].copy())

    def grab_frame(self, **savefig_kwargs: Any) -> None:
        """Add the figure's current image as the next frame."""
        if not self._pictures:
            self._palette = Image.fromarray(np.vstack(self._samples)).convert("RGB").quantize()
        picture = Image.fromarray(self._current_pixels()).convert("RGB")
        self._pictures.append(picture.quantize(palette=self._palette, dither=Image.Dither.NONE))

    def _current_pixels(self) -> np.ndarray:
        """Return the figure's RGBA pixels, after redrawing the figure if it is stale."""
        canvas = cast(FigureCanvasAgg, self.fig.canvas)
        if self.fig.stale:  # otherwise the game has repainted what changed
            canvas.draw()
        return np.asarray(canvas.buffer_rgba())

    def finish(self) -> None:
        """Write the file. The last frame is held for a while before the GIF loops."""
        first, *rest = self._pictures
        file = io.BytesIO()
        durations = [1000 / self.fps] * len(rest) + [LAST_FRAME_MILLISECONDS]
        first.save(
            file,
            "GIF",
            save_all=True,
            append_images=rest,
            duration=durations,
            loop=0,
            optimize=False,
        )
        write_atomically(self.outfile, file.getvalue())


def make_animation(
    size: tuple[int, int], start_replay: StartReplay, *, fps: float, max_frames: int | None
) -> GameAnimation:
    """Return an animation of a replay, on an off-screen figure of this size in pixels."""
    fps = real_number("fps", fps, 0.1, 50)
    if max_frames is not None:
        max_frames = whole_number("max_frames", max_frames, 2)
    fig, replay = _replay_off_screen(size, start_replay)
    frames = _move_counts_to_show(replay, max_frames)
    return GameAnimation(fig, replay.seek, frames, interval=1000 / fps, repeat=False)


def write_gif(
    path: FilePath,
    size: tuple[int, int],
    start_replay: StartReplay,
    *,
    fps: float,
    max_frames: int,
    progress: bool,
) -> None:
    """Write a GIF of a replay, drawn on an off-screen figure of this size in pixels."""
    fps = real_number("fps", fps, 0.1, 50)
    max_frames = whole_number("max_frames", max_frames, 2, MAX_GIF_FRAMES)
    if Path(path).suffix.lower() != ".gif":
        raise ValueError(f"the name of a GIF must end in .gif, not {os.fspath(path)!r}")
    fig, replay = _replay_off_screen(size, start_replay)
    frames = _move_counts_to_show(replay, max_frames)
    writer = GifWriter(fps=fps)  # type: ignore[arg-type]
    with writer.saving(fig, Path(path), DPI):
        for fraction in np.linspace(0, 1, PALETTE_SAMPLES):
            replay.scrub(fraction)
            writer.sample_colors()
        with progress_bar(len(frames), show=progress, desc="GIF", unit="frame") as bar:
            for move_count in frames:
                replay.seek(move_count)
                writer.grab_frame()
                bar.update()


def _replay_off_screen(size: tuple[int, int], start_replay: StartReplay) -> tuple[Figure, Replay]:
    """Make an off-screen figure of `size` pixels, start a replay in it, and return both."""
    width, height = size
    ax = offscreen_axes((width / DPI, height / DPI))
    return cast(Figure, ax.figure), start_replay(ax)


def _move_counts_to_show(replay: Replay, max_frames: int | None) -> list[int]:
    """Return how many moves have been made in each frame, spaced evenly from none to all."""
    frame_count = replay.length + 1
    if max_frames is not None:
        frame_count = min(frame_count, max_frames)
    return [round(count) for count in np.linspace(0, replay.length, frame_count).tolist()]
