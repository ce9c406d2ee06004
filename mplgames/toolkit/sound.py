"""Short synthesised sound effects and looping music, mixed on the audio library's thread."""

import os
from collections import deque
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.storage.files import FilePath, Warn
from .cues import Cue

#: Frames of stereo sound, from -1 to 1.
Samples = NDArray[np.float32]

RATE = 44_100
MUSIC_VOLUME = 0.4
#: The most cues that play at once, so that a burst of moves does not get too loud.
MAX_CUES = 4


class Sound:
    """Plays cues and music, or stays silent if there is no audio device. Call `close` when done.

    Parameters
    ----------
    warn : callable
        Called with a message, before the constructor returns, if sound is unavailable.
    music : path, optional
        A WAV, FLAC, MP3 or Ogg Vorbis file to loop.

    Attributes
    ----------
    muted : bool
        Whether cues are dropped and the music is paused.
    """

    def __init__(self, warn: Warn, music: FilePath | None = None) -> None:
        if music is not None:
            music = Path(music).expanduser()
            if not os.path.isfile(music):
                raise ValueError(f"there is no music file {music}")
        self.muted = False
        self._device: Any = None
        # The music and each cue are iterators of samples, alternating left and right.
        self._music: Iterator[float] = iter(())
        self._cues: deque[Iterator[float]] = deque(maxlen=MAX_CUES)
        try:
            import miniaudio
        except ImportError:
            warn("No sound: it needs the miniaudio package (the 'sound' extra)")
            return
        if music is not None:
            track = _looped_samples(os.path.abspath(music))
            first = next(track, None)
            if first is None:
                raise ValueError(f"cannot play {music}: music must be WAV, FLAC, MP3 or Ogg Vorbis")
            self._music = chain([first], track)
        try:
            self._device = _start_device(self._stream())
        except miniaudio.MiniaudioError:
            warn("No sound: there is no audio device")

    def play(self, cue: Cue) -> None:
        """Start playing a cue, and return without waiting for it to end."""
        if not self.muted:
            self._cues.append(iter(synthesise(cue).ravel()))

    def close(self) -> None:
        """Stop all sound and release the audio device."""
        if self._device:
            self._device.close()

    def mix(self, frames: int) -> Samples:
        """Return the next frames of music and cues, summed. Only the audio thread calls this."""
        total = np.zeros(2 * frames, np.float32)
        if self.muted:
            self._cues.clear()
        else:
            for voice in (self._music, *self._cues):
                samples = np.fromiter(islice(voice, len(total)), np.float32)
                total[: len(samples)] += samples
        return total.clip(-1, 1).reshape(frames, 2)

    def _stream(self) -> Generator[bytes, int, None]:
        """Feed miniaudio: for each frame count that is sent in, yield that much audio as bytes."""
        frames = yield b""
        while True:
            frames = yield self.mix(frames).tobytes()


@lru_cache(maxsize=64)
def synthesise(cue: Cue) -> Samples:
    """Return a cue's stereo samples. Each note starts quickly and fades out without a click."""
    pitches, seconds = cue
    time = np.arange(round(seconds * RATE)) / RATE
    envelope = np.minimum(time / 0.003, 1) * (1 - time / seconds) ** 2
    notes = [np.sin(2 * np.pi * pitch * time) if pitch else _rumble(len(time)) for pitch in pitches]
    wave = 0.3 * np.concatenate([note * envelope for note in notes])
    return np.column_stack([wave, wave]).astype(np.float32)


def _rumble(frames: int) -> NDArray[np.float64]:
    """Return `frames` samples of low-pass filtered noise."""
    noise = np.convolve(np.random.default_rng(0).normal(size=frames), np.hanning(90), "same")
    return np.asarray(2 * noise / np.abs(noise).max())


def _looped_samples(path: str) -> Iterator[float]:
    """Yield a music file's samples in an endless loop. Stop if the file cannot be decoded."""
    import miniaudio

    has_sound = True
    with suppress(miniaudio.MiniaudioError, OSError):
        while has_sound:
            has_sound = False
            for chunk in miniaudio.stream_file(path, miniaudio.SampleFormat.FLOAT32, 2, RATE):
                has_sound = True
                yield from np.multiply(chunk, MUSIC_VOLUME)


def _start_device(stream: Generator[bytes, int, None]) -> Any:
    """Open an audio device, start it playing `stream`, and return the device."""
    import miniaudio

    # Leave out miniaudio's fallback, the null backend, which would only pretend to play.
    real = [backend for backend in miniaudio.Backend if backend is not miniaudio.Backend.NULL]
    with _quiet_stderr():
        device = miniaudio.PlaybackDevice(
            miniaudio.SampleFormat.FLOAT32, 2, RATE, buffersize_msec=30, backends=real
        )
    next(stream)
    device.start(stream)
    return device


@contextmanager
def _quiet_stderr() -> Iterator[None]:
    """Discard stderr meanwhile, to hide the errors that ALSA prints if there is no sound card."""
    try:
        original = os.dup(2)
    except OSError:  # a program with no console
        yield
        return
    try:
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(original, 2)
        os.close(original)
