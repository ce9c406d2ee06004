"""Drag ordinary figures in real JupyterLab, on our canvas, on ipympl and on jupyter_rfb.

    pip install jupyter_rfb simplejpeg
    python benchmarks/dragging.py [--figures line image] [--ratios 2] [--slow-link]

The pointer moves 60 times a second, with the pan tool on unless the figure has another use for a
drag. "Rest" is the time from the release until the browser shows the final, exact picture.
"""

import argparse
import math
import runpy
import statistics
import sys
import tempfile
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path

browser = runpy.run_path(str(Path(__file__).parent.parent / "tests" / "support" / "browser.py"))

PAN = "; fig.canvas.toolbar.pan()"
#: Each is code that fills `fig`, and the place where a drag begins, as fractions of the canvas.
FIGURES = {
    "line": ("fig.add_subplot().plot(rng.normal(size=500).cumsum())" + PAN, (0.5, 0.5)),
    "scatter": ("fig.add_subplot().scatter(*rng.normal(size=(2, 5000)), s=8)" + PAN, (0.5, 0.5)),
    "image": ("fig.add_subplot().imshow(rng.random((500, 500)))" + PAN, (0.5, 0.5)),
    "pcolormesh": ("fig.add_subplot().pcolormesh(x, y, z)" + PAN, (0.5, 0.5)),
    "surface": ("fig.add_subplot(projection='3d').plot_surface(x, y, z, cmap='magma')", (0.5, 0.5)),
    "slider": (
        "lines = [ax.plot(t, np.sin(t))[0] for ax in fig.subplots(3, 3).flat]\n"
        "slider = Slider(fig.add_axes((0.2, 0.01, 0.6, 0.04)), 'phase', 0, 10)\n"
        "slider.on_changed(lambda at: [line.set_ydata(np.sin(t + at)) for line in lines])",
        (0.5, 0.97),
    ),
    "slow-code": (  # with a handler that takes 150 ms
        "fig.canvas.mpl_connect('motion_notify_event', lambda event: time.sleep(0.15))\n"
        "fig.add_subplot().plot(t, np.sin(t))" + PAN,
        (0.5, 0.5),
    ),
    "animation": (
        "[line] = fig.add_subplot().plot(t, np.sin(t))\n"
        "step = lambda i: line.set_ydata(np.sin(t + i / 10))\n"
        "animation = FuncAnimation(fig, step, interval=10, cache_frame_data=False)",
        None,
    ),
}
SETUP = """
import time, numpy as np, matplotlib.pyplot as plt
from matplotlib.animation import FuncAnimation
from matplotlib.widgets import Slider
t = np.linspace(-6, 6, 200)
x, y = np.meshgrid(t, t)
z = np.sin(x) * np.cos(y) + x / 9
new_figure = plt.figure
"""
#: An Agg canvas that jupyter_rfb shows, with as little as possible between the two.
ON_RFB = """
import asyncio, jupyter_rfb
from matplotlib.backend_bases import MouseEvent, NavigationToolbar2, TimerBase
from matplotlib.backends.backend_agg import FigureCanvasAgg

class Timer(TimerBase):
    handle = None
    def _timer_start(self):
        self._timer_stop()
        self.handle = asyncio.get_running_loop().call_later(self.interval / 1000, self.ring)
    def _timer_stop(self):
        if self.handle:
            self.handle.cancel()
    def ring(self):
        self._timer_start()
        self._on_timer()

class Buffer(jupyter_rfb.RemoteFrameBuffer):
    names = dict(
        pointer_down="button_press", pointer_move="motion_notify", pointer_up="button_release"
    )
    def get_frame(self):
        self.canvas.draw()
        return np.asarray(self.canvas.buffer_rgba())
    def handle_event(self, event):
        if name := self.names.get(event["type"]):
            place = event["x"] * ratio, (480 - event["y"]) * ratio
            held = {"buttons": event["buttons"]} if name == "motion_notify" else {"button": 1}
            fired = MouseEvent(f"{name}_event", self.canvas, *place, **held)
            self.canvas.callbacks.process(fired.name, fired)

def new_figure():
    buffer = Buffer(css_width="640px", css_height="480px")
    canvas = buffer.canvas = FigureCanvasAgg(plt.Figure(dpi=100 * ratio))
    canvas.draw_idle, canvas._timer_cls = buffer.request_draw, Timer
    NavigationToolbar2(canvas)
    display(buffer)
    return canvas.figure
"""
PEERS = {
    "mplgames": "import matplotlib; matplotlib.use('module://mplgames.web')" + SETUP,
    "ipympl": "%matplotlib widget" + SETUP,
    "jupyter_rfb": SETUP + ON_RFB,
}
SHOW = "plt.close('all'); rng = np.random.default_rng(1); fig = new_figure(); exec(code)"
RFB_IMAGE = ".renderview-wrapper img"
# jupyter_rfb's frames are images that load. A frame may change nothing, so those after the release
# are kept, to find the first that shows the final picture.
WATCH = """() => {
    document.addEventListener("load", ({target}) => {
        if (!target.matches?.(".renderview-wrapper img")) return;
        seen.frames.push(performance.now());
        seen.late.push([performance.now(), [seen.late.length]]);
    }, true);
    Object.assign(seen, {late: [], drag: []});
    seen.onFrame = context => {
        if (seen.drag.length < 2) return;
        const {data} = context.getImageData(0, 0, context.canvas.width, context.canvas.height);
        seen.late.push([seen.frames.at(-1), new Int32Array(data.buffer)]);
    };
}"""
# The page moves the pointer itself, since Playwright waits for each move and so falls short of 60.
CIRCLE = """async ([x, y, seconds]) => {
    const target = document.elementFromPoint(x, y), began = performance.now();
    const fire = (name, turn, buttons) => {
        const [clientX, clientY] = [x + 60 * Math.sin(turn), y + 30 * (Math.cos(turn) - 1)];
        const details = {clientX, clientY, buttons, bubbles: true, cancelable: true};
        const pointer = {...details, pointerId: 1, pointerType: "mouse"};
        target.dispatchEvent(new PointerEvent("pointer" + name, pointer));
        target.dispatchEvent(new MouseEvent("mouse" + name, details));
    };
    for (let turn = 0; turn < 6; fire("move", turn, 1)) {
        await new Promise(requestAnimationFrame);
        turn = 6 * (performance.now() - began) / (1000 * seconds);
    }
    seen.drag.push(began, performance.now());
    fire("up", 6, 0);
}"""
RESULT = """() => {
    const [pressed, released] = seen.drag, last = seen.late.at(-1)?.[1];
    const rested = seen.late.find(([, pixels]) => pixels.every((each, i) => each === last[i]));
    const frames = seen.frames.filter(time => pressed < time && time < released).length;
    return [1000 * frames / (released - pressed), Math.max(0, (rested?.[0] ?? 0) - released)];
}"""
FORGET = "seen.drag.length = seen.frames.length = seen.late.length = 0"


def drag(book, start, seconds, quiet):
    """Drag in a small circle. Return the frames a second, and the milliseconds to rest."""
    box, mouse = book.box(), book.page.mouse
    x, y = box["x"] + start[0] * box["width"], box["y"] + start[1] * box["height"]
    for away in (20, 10, 0):  # as a hand would, which lets a canvas learn how slow its link is
        mouse.move(x + away, y)
        book.settle(150)
    book.page.evaluate(FORGET)
    mouse.down()
    book.page.evaluate(CIRCLE, [x, y, seconds])
    book.settle(quiet)
    book.ask("None")  # which waits behind any backlog of moves
    book.settle(400)
    result = book.page.evaluate(RESULT)
    mouse.up()
    return result


def watch_animation(book, seconds):
    book.page.evaluate(FORGET)
    book.page.wait_for_timeout(1000 * seconds)
    rate = book.page.evaluate("seen.frames.length") / seconds
    book.ask("None", after="animation.pause()")
    return rate, math.nan


def measure(lab, link, peer, ratio, args):
    """Yield each figure's name, its frames a second and its rest, as medians of the drags."""
    cells = [f"import sys; sys.path += {sys.path[1:]}\nratio = {ratio}\n{PEERS[peer]}", SHOW]
    with closing(browser["Notebook"](lab, cells, scale=ratio, port=link and link.port)) as book:
        if peer == "jupyter_rfb":
            book.canvas = lambda: book.page.locator(RFB_IMAGE).last
        book.page.evaluate(WATCH)
        book.run(0, quiet=0)
        for name in args.figures:
            code, start = FIGURES[name]
            book.ask("None", after=f"code = {code!r}")
            book.run(1, quiet=700 if start else 0)
            book.box()
            quiet = 700
            if link:
                book.page.wait_for_timeout(4000)  # until the notebook has its first picture
                link.delay, link.rate = 0.1, 2e6 / 8
                quiet = 9000 * ratio if name == "image" else 2000
            if start:
                runs = [drag(book, start, args.seconds, quiet) for _ in range(args.drags)]
            else:
                runs = [watch_animation(book, args.seconds * args.drags)]
            if link:
                link.delay, link.rate = 0, math.inf
            yield name, [statistics.median(each) for each in zip(*runs, strict=True)]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--figures", nargs="+", choices=FIGURES, default=list(FIGURES))
    parser.add_argument("--peers", nargs="+", choices=PEERS, default=[*filter(find_spec, PEERS)])
    parser.add_argument("--ratios", type=int, nargs="+", default=[1, 2], help="pixel ratios")
    parser.add_argument("--seconds", type=float, default=2, help="of each drag")
    parser.add_argument("--drags", type=int, default=2, help="of each figure")
    parser.add_argument("--slow-link", action="store_true", help="of 100 ms and 2 Mbit/s")
    args = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        browser["chromium"]() as chromium,
        browser["Lab"](folder, chromium) as lab,
        browser["SlowLink"](lab.port) as link,
    ):
        for ratio in args.ratios:
            ours = {}
            for peer in args.peers:
                for name, (rate, rest) in measure(lab, args.slow_link and link, peer, ratio, args):
                    line = f"ratio {ratio}  {name:11}{peer:12}{rate:5.1f} frames/s"
                    line += "" if math.isnan(rest) else f", rest {rest:4.0f} ms"
                    if peer == "mplgames":
                        ours[name] = rate
                    elif name in ours and rate:
                        line += f"; ours is {ours[name] / rate:.2f}x"
                    print(line, flush=True)


if __name__ == "__main__":
    main()
