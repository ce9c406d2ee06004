import gc
import sys
import threading
import wave

import matplotlib.pyplot as plt
import numpy as np
import pytest

from mplgames import Game2048
from mplgames.game2048.view import MERGE_CUE
from mplgames.minesweeper.view import FLAG_CUE
from mplgames.toolkit.cues import LOSS, MOVE, WIN
from mplgames.toolkit.sound import MUSIC_VOLUME, RATE, Sound, synthesise

CUES = [MOVE, WIN, LOSS, FLAG_CUE, MERGE_CUE]

miniaudio = pytest.importorskip("miniaudio")


@pytest.fixture
def use_backend(monkeypatch):
    """Make miniaudio open one given backend, so that no test reaches a real loudspeaker."""
    real, devices = miniaudio.PlaybackDevice, []

    def use(backend):
        def open_device(*args, backends, **kwargs):
            assert miniaudio.Backend.NULL not in backends
            devices.append(real(*args, backends=[backend], **kwargs))
            return devices[-1]

        monkeypatch.setattr(miniaudio, "PlaybackDevice", open_device)
        return devices

    return use


@pytest.fixture
def unplugged(use_backend):
    """Make a Sound with no device, so that only the test asks it for frames."""
    use_backend(miniaudio.Backend.WEBAUDIO)
    return lambda music=None: Sound(lambda warning: None, music)


def track(path, samples):
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes(np.asarray(samples, "<i2").tobytes())
    return path


@pytest.mark.parametrize("cue", CUES)
def test_cues_are_short_audible_and_free_of_clicks(cue):
    samples = synthesise(cue)
    assert len(samples) < RATE
    assert 0.1 < np.abs(samples).max() < 1
    assert np.abs(samples[[0, -1]]).max() < 1e-3


def test_a_cue_has_its_pitch():
    samples = synthesise(MOVE)[:, 0]
    assert np.abs(np.fft.rfft(samples, RATE)).argmax() == pytest.approx(660, abs=2)


def test_cues_overlap_and_end(unplugged):
    sound = unplugged()
    sound.play(WIN)
    sound.play(MOVE)
    expected = np.zeros((RATE, 2))
    for cue in (WIN, MOVE):
        expected[: len(synthesise(cue))] += synthesise(cue)
    assert np.allclose(np.concatenate([sound.mix(441) for _ in range(100)]), expected, atol=1e-6)


def test_a_burst_stays_in_range_and_mute_is_silent(unplugged):
    sound = unplugged()
    for _ in range(50):
        sound.play(LOSS)
    assert 0 < np.abs(sound.mix(5000)).max() <= 1
    sound.muted = True
    assert not sound.mix(5000).any()


def test_music_loops_without_a_gap(tmp_path, unplugged):
    ramp = np.arange(1500) * 10
    sound = unplugged(track(tmp_path / "a.wav", ramp))
    heard = np.concatenate([sound.mix(900) for _ in range(5)])[:, 0]
    assert np.allclose(heard, np.tile(ramp, 3) / 32768 * MUSIC_VOLUME, atol=1e-4)


def test_bad_music(tmp_path):
    (tmp_path / "text.mp3").write_text("not music")
    for path in (tmp_path / "text.mp3", track(tmp_path / "empty.wav", []), tmp_path / "missing"):
        with pytest.raises(ValueError, match=path.name):
            Sound(pytest.fail, music=path)


def test_a_device_pulls_the_cue_on_its_own_thread(use_backend, monkeypatch):
    devices, mix = use_backend(miniaudio.Backend.NULL), Sound.mix
    heard, threads = threading.Event(), set()

    def listen(sound, frames):
        threads.add(threading.get_ident())
        samples = mix(sound, frames)
        if samples.any():
            heard.set()
        return samples

    monkeypatch.setattr(Sound, "mix", listen)
    sound = Sound(pytest.fail)
    sound.play(WIN)
    assert heard.wait(10)
    assert threading.get_ident() not in threads
    sound.close()
    sound.close()
    assert not devices[0].running


@pytest.mark.parametrize("lacking", ["device", "miniaudio"])
def test_one_message_and_silence(use_backend, monkeypatch, capfd, lacking):
    use_backend(miniaudio.Backend.WEBAUDIO)
    if lacking == "miniaudio":
        monkeypatch.setitem(sys.modules, "miniaudio", None)
    warnings = []
    sound = Sound(warnings.append)
    for cue in CUES:
        sound.play(cue)
    sound.close()
    assert [lacking in text for text in warnings] == [True]
    assert capfd.readouterr() == ("", "")


def test_a_game_that_is_dropped_lets_go_of_the_device(use_backend):
    devices = use_backend(miniaudio.Backend.NULL)
    Game2048(sound=True)
    assert devices[0].running
    plt.close("all")
    gc.collect()
    assert not devices[0].running
