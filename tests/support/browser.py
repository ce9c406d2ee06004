"""A real JupyterLab on the loopback address, driven in headless Chromium."""

import ast
import base64
import io
import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np
from PIL import Image

ROOT = Path(__file__).parents[2]
CANVAS = ".jupyter-matplotlib-canvas-div"
PANEL = "jupyterapp.shell.currentWidget"
QUIET_CHROMIUM = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]
SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "extensionmanager-extension/plugin": {"enabled": False},
}
# Note the time of each input, and of each frame that reaches a figure's canvas.
SPY = """
window.seen = {inputs: [], frames: []};
for (const type of ["mousedown", "keydown"])
    addEventListener(type, event => seen.inputs.push(event.timeStamp), true);
const drawImage = CanvasRenderingContext2D.prototype.drawImage;
CanvasRenderingContext2D.prototype.drawImage = function (...args) {
    drawImage.apply(this, args);
    if (this.canvas.closest(".jupyter-matplotlib")) seen.frames.push(performance.now());
};
"""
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


def wait_until(condition, seconds=30):
    """Return the first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)
    return value


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=QUIET_CHROMIUM
        )
        yield browser
        browser.close()


class Lab(ExitStack):
    """A server with throw-away settings in `folder`, and a browser."""

    def __init__(self, folder):
        super().__init__()
        self.folder, self.token, self.port = Path(folder), secrets.token_hex(16), free_port()
        self.count = 0

    def __enter__(self):
        (self.folder / "root").mkdir()
        for name, values in SETTINGS.items():
            path = self.folder / f"config/lab/user-settings/@jupyterlab/{name}.jupyterlab-settings"
            path.parent.mkdir(parents=True)
            path.write_text(json.dumps(values))
        folders = {"CONFIG": "config", "DATA": "data", "RUNTIME": "runtime"}
        env = os.environ | {
            f"JUPYTER_{key}_DIR": str(self.folder / f) for key, f in folders.items()
        }
        env |= {
            "JUPYTER_TOKEN": self.token,
            "IPYTHONDIR": str(self.folder / "ipython"),
            "MPLGAMES_HOME": str(self.folder / "home"),
            "PYTHONPATH": str(ROOT),
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        }
        env.pop("MPLBACKEND", None)
        options = [
            *("--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={self.port}"),
            f"--ServerApp.root_dir={self.folder / 'root'}",
            "--LabApp.expose_app_in_browser=True",
            "--LabApp.news_url=None",
            "--LabApp.extension_manager=readonly",
            "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        ]
        log = self.enter_context((self.folder / "server.log").open("w"))
        command = [sys.executable, "-m", "jupyterlab", *options]
        server = self.enter_context(subprocess.Popen(command, env=env, stdout=log, stderr=log))
        self.callback(server.terminate)
        try:
            self.browser = self.enter_context(chromium())
            wait_until(self._listening, 90)
        except BaseException:
            self.close()
            raise
        return self

    def _listening(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


class Notebook:
    """A notebook open in its own tab. `source` is a list of cells, or a file to copy."""

    def __init__(self, lab, source, scale=1):
        import nbformat
        from jupyter_client import BlockingKernelClient

        lab.count += 1
        self.path = lab.folder / "root" / f"notebook{lab.count}.ipynb"
        if isinstance(source, Path):
            document = nbformat.read(source, 4)
        else:
            document = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, source)])
        document.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
        nbformat.write(document, self.path)

        self.context = lab.browser.new_context(
            viewport={"width": 1400, "height": 1000}, device_scale_factor=scale
        )
        self.context.add_init_script(SPY)
        self.page = self.context.new_page()
        address = f"http://127.0.0.1:{lab.port}/lab/workspaces/{self.path.stem}"
        self.page.goto(f"{address}/tree/{self.path.name}?token={lab.token}")
        kernel = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"
        self.page.wait_for_function(f"{kernel}?.connectionStatus == 'connected'", timeout=120_000)
        self.client = BlockingKernelClient()
        name = f"kernel-{self.page.evaluate(kernel + '.id')}.json"
        self.client.load_connection_file(str(lab.folder / "runtime" / name))
        self.client.start_channels(iopub=False, stdin=False, hb=False, control=False)
        self.ask("None")
        self.page.evaluate("jupyterapp.shell.collapseLeft()")
        self.page.wait_for_timeout(500)

    def close(self):
        self.client.stop_channels()
        self.page.evaluate(f"{PANEL}.sessionContext.shutdown()")
        self.context.close()

    def run(self, index):
        """Run one cell and return its outputs."""
        cells = f"{PANEL}.content"
        self.page.evaluate(f"{cells}.deselectAll(); {cells}.activeCellIndex = {index}")
        self.page.evaluate("async () => { await jupyterapp.commands.execute('notebook:run-cell') }")
        self.settle(700)
        return self.outputs(index)

    def outputs(self, index):
        return self.page.evaluate(f"{PANEL}.content.model.cells.get({index}).toJSON().outputs")

    def ask(self, expression, after=""):
        """Run the statements `after` in the kernel, and return an expression's JSON value."""
        query = {"answer": f"__import__('json').dumps(({expression}))"}
        reply = self.client.execute(
            after, silent=True, reply=True, timeout=90, user_expressions=query
        )["content"]
        reply = reply["user_expressions"]["answer"] if reply["status"] == "ok" else reply
        assert reply["status"] == "ok", f"{reply['ename']}: {reply['evalue']}"
        return json.loads(ast.literal_eval(reply["data"]["text/plain"]))

    def settle(self, quiet=600):
        """Wait until no frame has arrived for `quiet` milliseconds."""
        self.page.evaluate(WAIT_FOR_QUIET, quiet)

    def canvas(self):
        return self.page.locator(CANVAS).last

    def point(self, ax, xy):
        """Return the place on the page of data coordinates. Both are given as kernel code."""
        across, up = self.ask(
            f"({ax}.transData - {ax}.figure.transFigure).transform({xy}).tolist()"
        )
        self.canvas().scroll_into_view_if_needed()
        box = self.canvas().bounding_box()
        return box["x"] + across * box["width"], box["y"] + (1 - up) * box["height"]

    def cell(self, row, col, game="game"):
        return self.point(f"{game}.ax", f"{game}.squares[{row}, {col}].xy")

    def frames_after(self, action, quiet=200):
        """Call `action`, and return the milliseconds from its input to each frame that follows."""
        self.page.evaluate("seen.inputs.length = seen.frames.length = 0")
        action()
        self.page.wait_for_function("seen.frames.length")
        self.settle(quiet)
        seen = self.page.evaluate("seen")
        return [frame - seen["inputs"][0] for frame in seen["frames"]]

    def stale_pixels(self, fig="game.fig"):
        """Count the pixels in which the browser differs from the kernel's buffer."""
        file = self.path.with_suffix(".npy")
        self.ask("None", f"__import__('numpy').save({str(file)!r}, {fig}.canvas.buffer_rgba())")
        url = self.canvas().evaluate("div => div.querySelector('canvas').toDataURL()")
        shown = np.asarray(Image.open(io.BytesIO(base64.b64decode(url.split(",")[1]))))
        drawn = np.load(file)
        if np.abs(np.subtract(shown.shape, drawn.shape)).max() > 2:
            return shown.size
        both = tuple(slice(min(sides)) for sides in zip(shown.shape, drawn.shape, strict=True))
        return int((shown[both] != drawn[both]).any(axis=-1).sum())
