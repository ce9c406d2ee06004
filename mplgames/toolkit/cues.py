"""Sound effects, described as plain data. The `sound` module plays them."""

from typing import NamedTuple


class Cue(NamedTuple):
    """A sound effect: a few notes, played one after another.

    Attributes
    ----------
    pitches : tuple of float
        The frequency of each note, in hertz. A pitch of 0 is a rumble.
    seconds : float
        How long each note lasts.
    """

    pitches: tuple[float, ...]
    seconds: float


MOVE = Cue((660,), 0.05)  #: A short blip.
WIN = Cue((523, 659, 784, 1047), 0.14)  #: Four rising notes.
LOSS = Cue((0,), 0.6)  #: A rumble.
