"""WebKitGTK and Firefox in windows on a virtual screen, with xdotool's mouse and keys.

Playwright needs builds of its own. So each browser's own driver loads pages and runs scripts.
"""

import json
import os
import signal
import subprocess
from contextlib import ExitStack, closing
from http.client import HTTPConnection

from browser import CANVAS, Figures, decode, free_port, is_listening, wait_until

QUIET_FIREFOX = {
    "app.normandy.enabled": False,
    "app.shield.optoutstudies.enabled": False,
    "app.update.enabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "extensions.update.enabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "nimbus.rollouts.enabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "toolkit.telemetry.enabled": False,
}
LEFT, RIGHT, WHEEL_UP = 1, 3, 4  # as X11 numbers the buttons
WIDTH, HEIGHT = 1300, 1000


class Engine(ExitStack, Figures):
    """A browser with one tab. Set `ask` to a function that evaluates Python behind that tab."""

    def __init__(self, display, folder):
        super().__init__()
        self.folder = folder
        self._env = os.environ | {"DISPLAY": display, "HOME": str(folder), "NO_AT_BRIDGE": "1"}
        self._corner = None  # of the page, on the screen

    def __enter__(self):
        try:
            self._launch()
        except BaseException:
            self.close()
            raise
        return self

    def _start(self, command, **variables):
        """Start a program, which is stopped at the end together with its children."""
        log = self.enter_context((self.folder / "browser.log").open("w"))
        process = subprocess.Popen(
            command, env=self._env | variables, stdout=log, stderr=log, start_new_session=True
        )
        self.enter_context(process)
        self.callback(os.killpg, process.pid, signal.SIGKILL)

    def open(self, address):
        self._navigate(address)
        if self._corner is None:
            self._find_corner()

    def wait_for_address(self, address):
        """Wait until the page has gone to another address by itself."""

        def has_arrived():
            try:
                return self.evaluate("location.href") == address
            except AssertionError:  # the driver fails a script whose page unloads meanwhile
                return False

        wait_until(has_arrived, note=address)

    def _find_corner(self):
        """Learn where the page lies on the screen, from a mouse event."""
        self.evaluate("addEventListener('mousemove', e => window.at = [e.clientX, e.clientY])")

        def move():
            self.xdotool("mousemove", 10, 300, "mousemove", 20, 300, "sleep", 0.2)
            return self.evaluate("window.at")

        wait_until(move)
        x, y = move()
        self._corner = 20 - x, 300 - y

    def evaluate(self, expression):
        """Return the JSON value of a JavaScript expression."""
        return json.loads(self._run(f"JSON.stringify(({expression}) ?? null)"))

    def xdotool(self, *words):
        subprocess.run(["xdotool", *map(str, words)], env=self._env, check=True)

    def move(self, x, y):
        left, top = self._corner
        self.xdotool("mousemove", round(left + x), round(top + y), "sleep", 0.03)

    def click(self, place, button=LEFT):
        self.move(*place)
        self.xdotool("click", button)

    def drag(self, start, end):
        self.move(*start)
        self.xdotool("mousedown", LEFT)
        self.move((start[0] + end[0]) / 2, (start[1] + end[1]) / 2)
        self.move(*end)
        self.xdotool("mouseup", LEFT)

    def box(self, selector=CANVAS):
        """Return the place of the last element that matches, once it has stopped moving."""
        find = f"""(element => {{
            element?.scrollIntoView({{block: "nearest"}});
            return element?.getBoundingClientRect();
        }})({_last(selector)})"""
        boxes = [None]

        def has_settled():
            boxes.append(self.evaluate(find))
            return boxes[-1] and boxes[-1]["width"] and boxes[-1] == boxes[-2]

        wait_until(has_settled, note=selector)
        return boxes[-1]

    def middle(self, selector):
        box = self.box(selector)
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def shown(self):
        return decode(self.evaluate(f"{_last(CANVAS)}.toDataURL()").split(",")[1])


def _last(selector):
    return f"[...document.querySelectorAll({json.dumps(selector)})].at(-1)"


class WebKit(Engine):
    """Safari's engine in GTK's MiniBrowser, through WebDriver."""

    program = "WebKitWebDriver"

    def _launch(self):
        self._port = free_port()
        self._start([self.program, f"--port={self._port}"], WEBKIT_DISABLE_COMPOSITING_MODE="1")
        wait_until(lambda: is_listening(self._port))
        self._session = "/session"
        self._session += "/" + self._call("", capabilities={})["sessionId"]
        self._call("/window/rect", x=0, y=0, width=WIDTH, height=HEIGHT)

    def _call(self, path, **body):
        with closing(HTTPConnection("127.0.0.1", self._port, timeout=90)) as connection:
            connection.request("POST", self._session + path, json.dumps(body))
            response = connection.getresponse()
            value = json.load(response)["value"]
        assert response.status == 200, value
        return value

    def _navigate(self, address):
        self._call("/url", url=address)

    def _run(self, expression):
        return self._call("/execute/sync", script=f"return {expression}", args=[])


class Firefox(Engine):
    """Firefox, through WebDriver BiDi."""

    program = "firefox-esr"

    def _launch(self):
        from websocket import create_connection

        prefs = [f"user_pref({json.dumps(k)}, {json.dumps(v)});" for k, v in QUIET_FIREFOX.items()]
        (self.folder / "user.js").write_text("\n".join(prefs))
        port = free_port()
        options = ["--no-remote", "--profile", self.folder, f"--remote-debugging-port={port}"]
        size = ["--width", str(WIDTH), "--height", str(HEIGHT)]
        # Without this variable, Firefox ignores the dummy server for its settings.
        self._start([self.program, *options, *size], MOZ_REMOTE_SETTINGS_DEVTOOLS="1")
        log = self.folder / "browser.log"
        wait_until(lambda: "BiDi listening" in log.read_text(), 90)
        address = f"ws://127.0.0.1:{port}/session"
        self._socket = create_connection(address, timeout=90, suppress_origin=True)
        self.callback(self._socket.shutdown)
        self._call("session.new", capabilities={})
        self._tab = self._call("browsingContext.create", type="tab")["context"]

    def _call(self, method, **params):
        self._socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        reply = json.loads(self._socket.recv())
        assert reply["type"] == "success", reply
        return reply["result"]

    def _navigate(self, address):
        self._call("browsingContext.navigate", context=self._tab, url=address, wait="complete")

    def _run(self, expression):
        target = {"context": self._tab}
        reply = self._call(
            "script.evaluate", expression=expression, target=target, awaitPromise=False
        )
        assert reply["type"] == "success", reply
        return reply["result"]["value"]
