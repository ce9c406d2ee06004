"""The web backend's canvas, together with a stand-in for the browser."""

import asyncio
import io
import threading
import zlib

import numpy as np
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox
from PIL import Image

from mplgames.web import WebCanvas

STATE = {
    "visible": True,
    "focused": False,
    "width": None,
    "height": None,
    "ratio": 1,
    "touch": False,
}


class Viewer(WebCanvas):
    """A canvas that also decodes its own frames into `picture`, as a browser would."""

    def __init__(self, inches=(2, 1)):
        self.headers = []
        self.log = []  # the mouse events that have been fired
        self.arrived = threading.Event()
        self.told = {}  # the settings, as the browser knows them
        super().__init__(Figure(inches, dpi=100), asyncio.new_event_loop())
        for name in ["button_press", "button_release", "motion_notify"]:
            self.mpl_connect(f"{name}_event", self.log_event)
        self.scroll_id = self.mpl_connect("scroll_event", self.log_event)
        self.send(state=STATE, lost=True)

    def log_event(self, event):
        self.log.append((event.name.split("_")[-2], event.step or event.button, event.x, event.y))

    def _transmit(self, header, data):
        if "size" in header:
            self.picture = np.zeros((*header["size"][::-1], 4), np.uint8)
        if "jpeg" in header:
            self.picture = np.array(Image.open(io.BytesIO(data)).convert("RGBA"))
        elif data:
            pixels = self.picture.reshape(-1, 4)
            at = 0
            for gap, length, color in np.frombuffer(zlib.decompress(data), "<i4").reshape(3, -1).T:
                at += gap + length
                pixels[at - length : at] = list(color.tobytes())
        self.told |= header.get("settings", {})
        self.headers.append(header)
        self.arrived.set()

    def send(self, *events, **more):
        """Send Python a message of input events, which acknowledges every frame so far."""
        painted = self.headers[-1]["number"] if self.headers else 0
        self.receive({"painted": painted, "events": events} | more)

    def finger(self, kind, x, y=50, finger=0, time=0):
        """Send a finger's "down", "move" or "up" event, at a pixel of the default figure."""
        place = {"x": (x + 0.5) / 200, "y": (100 - y + 0.5) / 100, "time": time}
        self.send({"type": f"pointer{kind}", "finger": finger, "first": finger == 0} | place)

    def latest(self, name):
        """Return a header field from the last frame that had it."""
        return [header[name] for header in self.headers if name in header][-1]

    def turn(self, seconds=0.02):
        """Run the event loop for a while."""
        self.loop.run_until_complete(asyncio.sleep(seconds))

    def scribble(self, rng):
        """Fill a random square of the buffer with noise, and blit it."""
        left, top = rng.integers([190, 90])
        part = np.asarray(self.buffer_rgba())[top : top + 10, left : left + 10]
        part[:] = rng.integers(2, size=part.shape) * 255
        self.blit(Bbox.from_bounds(left, 90 - top, 10, 10))

    def is_right(self):
        """Return whether the browser's picture equals Python's buffer."""
        return np.array_equal(self.picture, self.buffer_rgba())
