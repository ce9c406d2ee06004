"""A real JupyterLab, or a program's own page, on the loopback address and in headless Chromium."""

import ast
import base64
import io
import json
import os
import queue
import secrets
import shutil
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from pathlib import Path

import numpy as np
from PIL import Image

ROOT = Path(__file__).parents[2]
CANVAS = ".mplgames canvas, .jupyter-matplotlib-canvas-div > canvas:first-child"
PANEL = "jupyterapp.shell.currentWidget"
QUIET_CHROMIUM = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-first-run",
]
SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "extensionmanager-extension/plugin": {"enabled": False},
}
# Record the time of each input, and of each frame that reaches a figure's canvas.
SPY = """
window.seen = {inputs: [], frames: []};
for (const type of ["mousedown", "mouseup", "keydown"])
    addEventListener(type, event => seen.inputs.push(event.timeStamp), true);
for (const name of ["drawImage", "putImageData"]) {
    const usual = CanvasRenderingContext2D.prototype[name];
    CanvasRenderingContext2D.prototype[name] = function (...args) {
        usual.apply(this, args);
        if (this.painting || !this.canvas.closest(".jupyter-matplotlib, .mplgames")) return;
        this.painting = true;  // a frame may be painted in several parts
        queueMicrotask(() => {
            this.painting = false;
            seen.frames.push(performance.now());
            seen.onFrame?.(this);
        });
    };
}
"""
NO_DISPLAY = dict.fromkeys(["BROWSER", "DISPLAY", "WAYLAND_DISPLAY", "MPLBACKEND"])
PHONE = {"viewport": {"width": 390, "height": 760}, "has_touch": True, "is_mobile": True}
WAIT_FOR_QUIET = """async quiet => {
    const began = performance.now();
    const last = () => Math.max(began, ...seen.frames.slice(-1));
    while (performance.now() - last() < quiet && performance.now() - began < 20000)
        await new Promise(done => setTimeout(done, 20));
}"""


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def wait_until(condition, seconds=30, note=""):
    """Return the first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while True:
        value = condition()
        if value:
            return value
        assert time.monotonic() < deadline, f"timed out {note}"
        time.sleep(0.05)


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=QUIET_CHROMIUM
        )
        yield browser
        browser.close()


class Server(ExitStack):
    """A notebook server with throw-away settings in `folder`. Its files go in `root`."""

    def __init__(self, folder):
        super().__init__()
        self.folder = Path(folder)
        self.token = secrets.token_hex(16)
        self.port = free_port()
        self.root = self.folder / "root"
        self.root.mkdir()
        for name, values in SETTINGS.items():
            path = self.folder / f"config/lab/user-settings/@jupyterlab/{name}.jupyterlab-settings"
            path.parent.mkdir(parents=True)
            path.write_text(json.dumps(values))
        self.env = os.environ | {
            "JUPYTER_CONFIG_DIR": str(self.folder / "config"),
            "JUPYTER_DATA_DIR": str(self.folder / "data"),
            "JUPYTER_RUNTIME_DIR": str(self.folder / "runtime"),
            "JUPYTER_TOKEN": self.token,
            "IPYTHONDIR": str(self.folder / "ipython"),
            "XDG_CONFIG_HOME": str(self.folder / "config"),
            "XDG_STATE_HOME": str(self.folder / "data"),
            "MARIMO_SERVER_SKIP_UPDATE_CHECK": "1",
            "MPLGAMES_HOME": str(self.folder / "home"),
            "PYTHONPATH": str(ROOT),
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        }
        self.env.pop("MPLBACKEND", None)

    def start(self, module, *options):
        log = self.enter_context((self.folder / "server.log").open("w"))
        command = [sys.executable, "-m", module, *options]
        process = subprocess.Popen(command, env=self.env, cwd=self.root, stdout=log, stderr=log)
        self.enter_context(process)
        self.callback(process.terminate)
        wait_until(lambda: is_listening(self.port), 90)


class Lab(Server):
    """JupyterLab, which also serves Notebook 7 if that is installed, and a browser."""

    def __init__(self, folder, browser):
        super().__init__(folder)
        self.browser = browser
        self.count = 0  # of the notebooks that have been opened

    def __enter__(self):
        try:
            self.start(
                "jupyterlab",
                *("--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={self.port}"),
                "--LabApp.expose_app_in_browser=True",
                "--JupyterNotebookApp.expose_app_in_browser=True",
                "--LabApp.news_url=None",
                "--LabApp.extension_manager=readonly",
                "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
            )
        except BaseException:
            self.close()
            raise
        return self


class Classic(Server):
    """The classic Notebook 6, which keeps a widget in its output as Colab and VS Code do."""

    def __init__(self, folder, browser):
        super().__init__(folder)
        self.browser = browser
        self.count = 0  # of the notebooks that have been opened
        options = "--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={self.port}"
        self.start("notebook", *options)


class SlowLink(ExitStack):
    """A proxy to a port on the loopback address, which can delay bytes and counts them.

    Attributes
    ----------
    delay : float
        The seconds added to a round trip.
    rate : float
        Bytes per second, each way.
    downloaded : int
    """

    def __init__(self, port):
        super().__init__()
        self.delay = 0
        self.rate = float("inf")
        self.downloaded = 0
        self._target = port
        self._listener = self.enter_context(socket.create_server(("127.0.0.1", 0)))
        self.port = self._listener.getsockname()[1]
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        with suppress(OSError):
            while True:
                near = self.enter_context(self._listener.accept()[0])
                far = self.enter_context(socket.create_connection(("127.0.0.1", self._target)))
                for source, sink in [(near, far), (far, near)]:
                    sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    line = queue.SimpleQueue()
                    jobs = (self._read, (source, line, source is far)), (self._write, (line, sink))
                    for target, args in jobs:
                        threading.Thread(target=target, args=args, daemon=True).start()

    def _read(self, source, line, is_download):
        free_at = 0
        with suppress(OSError):
            while data := source.recv(16384):
                if is_download:
                    self.downloaded += len(data)
                free_at = max(free_at, time.monotonic()) + len(data) / self.rate
                line.put((free_at + self.delay / 2, data))
        line.put(None)

    def _write(self, line, sink):
        with suppress(OSError):
            for due, data in iter(line.get, None):
                time.sleep(max(due - time.monotonic(), 0))
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)


def write_notebook(path, source):
    """Write a notebook. `source` is a list of cells, or a file to copy."""
    import nbformat

    if isinstance(source, Path):
        document = nbformat.read(source, 4)
    else:
        document = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, source)])
    document.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(document, path)


class Figures:
    """Compares a browser's figures with Python's, given `ask`, `box`, `shown` and a `folder`."""

    def expect(self, expression, value, seconds=30):
        """Wait until an expression has a value."""
        with suppress(AssertionError):
            wait_until(lambda: self.ask(expression) == value, seconds)
            return
        answer = self.ask(expression)
        assert answer == value, f"{expression} is {answer}"

    def points(self, ax, places):
        """Return the places on the page of data coordinates. Both are given as Python code."""
        box = self.box()
        fractions = f"({ax}.transData - {ax}.figure.transFigure).transform({places}).tolist()"
        return [
            (box["x"] + across * box["width"], box["y"] + (1 - up) * box["height"])
            for across, up in self.ask(fractions)
        ]

    def point(self, ax, xy):
        return self.points(ax, f"[{xy}]")[0]

    def cell(self, row, col, game="game"):
        return self.point(f"{game}.ax", f"{game}.squares[{row}, {col}].xy")

    def button(self, label, game="game"):
        """Return the place on the page of one of a game's own buttons."""
        buttons = f"{game}._control.navigation.hits.widgets.buttons"
        boxes = f"[box for box, each in {buttons} if each.label == {label!r}]"
        [(left, top, right, bottom)] = wait_until(lambda: self.ask(boxes))
        box = self.box()
        return box["x"] + (left + right) / 2, box["y"] + (top + bottom) / 2

    def drawn(self, fig="game.fig"):
        """Return the pixels in a figure's buffer in Python."""
        file = self.folder / "drawn.npy"
        self.ask(f"__import__('numpy').save({str(file)!r}, {fig}.canvas.buffer_rgba())")
        return np.load(file)

    def stale_pixels(self, fig="game.fig"):
        """Count the pixels in which the browser differs from Python's buffer."""
        self.box()
        drawn, shown = self.drawn(fig), self.shown()
        if np.abs(np.subtract(shown.shape, drawn.shape)).max() > 2:
            return shown.size
        both = tuple(slice(min(sides)) for sides in zip(shown.shape, drawn.shape, strict=True))
        return int((shown[both] != drawn[both]).any(axis=-1).sum())

    def comes_right(self, fig="game.fig"):
        """Wait until the browser shows exactly the pixels in Python's buffer."""
        wait_until(lambda: self.stale_pixels(fig) == 0)


class Tab(Figures):
    """A browser's tab that shows figures. A subclass says how to `ask` the Python behind them."""

    def __init__(self, browser, folder, scale=1, canvas=CANVAS, **device):
        self.folder = Path(folder)
        self._canvas = canvas
        device = {"viewport": {"width": 1400, "height": 1000}} | device
        self.context = browser.new_context(device_scale_factor=scale, **device)
        self.context.add_init_script(SPY)
        self.page = self.context.new_page()

    @cached_property
    def devtools(self):
        return self.context.new_cdp_session(self.page)

    def settle(self, quiet=600):
        """Wait until no frame has arrived for `quiet` milliseconds."""
        self.page.evaluate(WAIT_FOR_QUIET, quiet)

    def canvas(self):
        return self.page.locator(self._canvas).last

    def box(self):
        """Scroll the last canvas into view, and return its bounding box on the page."""

        def find():
            self.canvas().evaluate("canvas => canvas.scrollIntoView({block: 'nearest'})")
            box = self.canvas().bounding_box()
            return box if box and box["width"] else None

        return wait_until(find)

    def touch(self, kind, *fingers):
        """Send a "Start", "Move" or "End" of a touch, with the place of each finger."""
        points = [{"x": x, "y": y, "id": i} for i, (x, y) in enumerate(fingers)]
        self.devtools.send(
            "Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points}
        )

    def swipe(self, starts, ends):
        self.touch("Start", *starts)
        for places in np.linspace(starts, ends, 6)[1:]:
            self.touch("Move", *places.tolist())
        self.touch("End")

    def zoom(self, ratio):
        """Do what the browser's zoom does: more pixels for each CSS pixel, and fewer of those."""
        size = {side: round(length / ratio) for side, length in self.page.viewport_size.items()}
        metrics = size | {"deviceScaleFactor": ratio, "mobile": False}
        self.devtools.send("Emulation.setDeviceMetricsOverride", metrics)

    def hide(self, hidden):
        """Say that the tab is hidden or shown. A headless browser never hides one."""
        self.page.evaluate(
            """value => {
                Object.defineProperty(document, "hidden", {value, configurable: true});
                document.dispatchEvent(new Event("visibilitychange"));
            }""",
            hidden,
        )

    def frames_after(self, action, quiet=200):
        """Call `action`, and return the milliseconds from its input to each frame that follows."""
        self.page.evaluate("seen.inputs.length = seen.frames.length = 0")
        action()
        self.page.wait_for_function("() => seen.frames.length")
        self.settle(quiet)
        seen = self.page.evaluate("({inputs: seen.inputs, frames: seen.frames})")
        return [frame - seen["inputs"][0] for frame in seen["frames"]]

    def shown(self):
        """Return the pixels of the last canvas in the browser."""
        return decode(self.canvas().evaluate("canvas => canvas.toDataURL()").split(",")[1])


def decode(png):
    """Return the RGBA pixels of a PNG file in base 64."""
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(png))).convert("RGBA"))


class Program:
    """A Python program with a figure, in which `ask` evaluates expressions through `probe.py`."""

    def __init__(self, *arguments, **variables):
        env = os.environ | {"PYTHONPATH": str(ROOT)} | variables
        env = {name: value for name, value in env.items() if value is not None}
        command = [sys.executable, str(ROOT / "tests" / "support" / "probe.py"), *arguments]
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        self.process = subprocess.Popen(command, env=env, text=True, **pipes)

    def read(self, start):
        """Skip to the next line of output that begins with `start`, and return the rest of it."""
        while not (line := self.process.stdout.readline()).startswith(start):
            assert line, self.process.stderr.read()
        return line.removeprefix(start)

    def ask(self, expression):
        print(expression, file=self.process.stdin, flush=True)
        reply = json.loads(self.read("answer "))
        if "error" in reply:
            raise RuntimeError(reply["error"])
        return reply["value"]

    def close(self):
        """End the program, and return what it wrote to standard error."""
        self.process.kill()
        with self.process:
            return self.process.stderr.read()


class Page(Tab):
    """A program's own page. `arguments` are Python's."""

    def __init__(self, browser, folder, *arguments, **device):
        super().__init__(browser, folder, **device)
        self.program = Program(*arguments, **NO_DISPLAY)
        self.ask = self.program.ask
        self.address = self.program.read("Open ").split()[0]
        self.page.goto(self.address)
        self.box()

    def close(self):
        self.context.close()
        return self.program.close()


class Kernel(ExitStack):
    """A connection of our own to a kernel of the server in `folder`."""

    def __init__(self, folder, kernel_id):
        from jupyter_client import BlockingKernelClient

        super().__init__()
        self.client = BlockingKernelClient()
        self.client.load_connection_file(str(folder / "runtime" / f"kernel-{kernel_id}.json"))
        self.client.start_channels(iopub=False, stdin=False, hb=False, control=False)
        self.callback(self.client.stop_channels)

    def ask(self, expression, after=""):
        """Run the statements `after` in the kernel, and return an expression's JSON value."""
        query = {"answer": f"__import__('json').dumps(({expression}))"}
        reply = self.client.execute(
            after, silent=True, reply=True, timeout=90, user_expressions=query
        )["content"]
        reply = reply["user_expressions"]["answer"] if reply["status"] == "ok" else reply
        assert reply["status"] == "ok", f"{reply['ename']}: {reply['evalue']}"
        return json.loads(ast.literal_eval(reply["data"]["text/plain"]))


class Notebook(Tab):
    """A notebook open in its own tab: in JupyterLab or, if `classic`, in Notebook 7."""

    kernel = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"
    is_ready = f"{kernel}?.connectionStatus == 'connected'"

    def __init__(self, lab, source, scale=1, port=None, classic=False, **device):
        super().__init__(lab.browser, lab.folder, scale, **device)
        lab.count += 1
        self.path = lab.root / f"notebook{lab.count}.ipynb"
        write_notebook(self.path, source)
        app = "notebooks" if classic else f"lab/workspaces/{self.path.stem}/tree"
        address = f"http://127.0.0.1:{port or lab.port}/{app}"
        self.address = f"{address}/{self.path.name}?token={lab.token}"
        self.client = None
        self.open()

    def open(self):
        """Load the page, or load it again."""
        self.page.goto(self.address)
        self.connect()
        self.page.evaluate("window.jupyterapp?.shell.collapseLeft()")
        self.page.wait_for_timeout(500)

    def connect(self):
        """Wait for the notebook's kernel, and make `ask` go to it."""
        self.page.wait_for_function(f"() => {self.is_ready}", timeout=120_000)
        if self.client:
            self.client.stop_channels()
        self._kernel = Kernel(self.folder, self.page.evaluate(f"{self.kernel}.id"))
        self.client = self._kernel.client
        self.ask("None")

    def close(self):
        if not self.page.is_closed():
            self.client.stop_channels()
            self.page.evaluate(f"{PANEL}.sessionContext.shutdown()")
            self.context.close()

    def start(self, index):
        """Begin to run one cell."""
        cells = f"{PANEL}.content"
        self.page.evaluate(f"{cells}.deselectAll(); {cells}.activeCellIndex = {index}")
        self.page.evaluate("void (window.ran = jupyterapp.commands.execute('notebook:run-cell'))")

    def run(self, index, quiet=300):
        """Run one cell and return its outputs."""
        self.start(index)
        self.page.evaluate("async () => { await ran }")
        self.settle(quiet)
        outputs = self.outputs(index)
        errors = ["\n".join(each["traceback"]) for each in outputs if "traceback" in each]
        assert not errors, errors[0]
        return outputs

    def outputs(self, index):
        return self.page.evaluate(f"{PANEL}.content.model.cells.get({index}).toJSON().outputs")

    def area(self, index):
        return self.page.locator(".jp-CodeCell").nth(index).locator(".jp-Cell-outputArea")

    def save(self):
        """Save the notebook, and return what the file holds."""
        import nbformat

        self.page.evaluate(f"{PANEL}.context.save()")
        return nbformat.read(self.path, 4)

    def save_by_keys(self):
        """Press Ctrl+S, and return what the file then holds."""
        import nbformat

        before = self.path.stat().st_mtime_ns
        self.page.keyboard.press("Control+s")
        wait_until(lambda: self.path.stat().st_mtime_ns != before, note="Ctrl+S")
        wait_until(lambda: self.path.read_bytes().endswith(b"\n}\n"))
        return nbformat.read(self.path, 4)

    def ask(self, expression, after=""):
        return self._kernel.ask(expression, after)


class ClassicNotebook(Notebook):
    """A notebook open in Notebook 6."""

    kernel = "window.Jupyter?.notebook?.kernel"
    is_ready = f"{kernel}?.is_connected() && {kernel}.widget_manager"

    def __init__(self, server, source, **device):
        super().__init__(server, source, classic=True, **device)
        self.page.on("dialog", lambda dialog: dialog.accept())

    def close(self):
        self.client.stop_channels()
        self.context.close()

    def start(self, index):
        self.page.evaluate(
            """index => {
                const cell = Jupyter.notebook.get_cell(index);
                window.ran = new Promise(end => cell.events.one("finished_execute.CodeCell", end));
                cell.execute();
            }""",
            index,
        )

    def outputs(self, index):
        return self.page.evaluate(f"Jupyter.notebook.get_cell({index}).output_area.toJSON()")

    def area(self, index):
        return self.page.locator(".code_cell").nth(index).locator(".output")

    def save(self):
        import nbformat

        self.page.evaluate("Jupyter.notebook.save_notebook().then(() => null)")
        return nbformat.read(self.path, 4)


def pictures(outputs):
    """Return the pixels of each picture in a cell's outputs."""
    files = [each.get("data", {}).get("image/png") for each in outputs]
    return [decode(file) for file in files if file]


def holds_the_game(book, outputs, fig="game.fig"):
    """Return whether outputs have one picture, which is what ``savefig`` makes of the figure."""
    file = book.folder / "savefig.png"
    book.ask(f"{fig}.savefig({str(file)!r}, dpi={fig}.dpi)")
    return np.array_equal(pictures(outputs), [np.asarray(Image.open(file))])
