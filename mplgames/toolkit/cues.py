"""Sounds as plain values. `sound` plays them."""

from typing import NamedTuple


class Cue(NamedTuple):
    """A few notes in turn.

    Attributes
    ----------
    pitches : tuple of float
        In hertz. A pitch of 0 is a rumble.
    seconds : float
        How long each lasts.
    """

    pitches: tuple[float, ...]
    seconds: float


MOVE = Cue((660,), 0.05)  #: A short blip.
WIN = Cue((523, 659, 784, 1047), 0.14)  #: Four rising notes.
LOSS = Cue((0,), 0.6)  #: A rumble.
