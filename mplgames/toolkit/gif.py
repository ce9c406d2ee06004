"""Exporting a game as an animated GIF."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.animation import PillowWriter
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from tqdm import tqdm

from ..core.checks import real_number, whole_number
from .replay import Replay

if TYPE_CHECKING:
    from .game import Game

#: The writer holds every frame in memory until the end.
MOST_FRAMES = 1000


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
    writer = PillowWriter(fps=fps)  # type: ignore[arg-type]
    with writer.saving(fig, Path(path), 100):
        # The end is held for a second before the GIF loops.
        frames = [*moves.tolist(), *[replay.length] * round(fps)]
        for cursor in tqdm(frames, "GIF", unit="frame", disable=not progress):
            replay.seek(cursor)
            writer.grab_frame()
    twin.close()
