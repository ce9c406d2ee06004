"""A figure as a page, served to this computer alone, at an address that holds a secret."""

import asyncio
import json
import secrets
from contextlib import suppress
from functools import cache
from typing import Any

from matplotlib.figure import Figure
from tornado.httpserver import HTTPServer
from tornado.netutil import bind_sockets
from tornado.web import Application, HTTPError, RequestHandler
from tornado.websocket import WebSocketClosedError, WebSocketHandler

from .canvas import WebCanvas, WebManager, script

_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title></title>
<body style="margin: 0; height: 100dvh; display: grid; place-content: center; overflow: hidden">
<script type="module" nonce="{nonce}">{script}</script>
"""


class Server:
    """Serves every `PageCanvas`. There is one: see `server`."""

    def __init__(self) -> None:
        self.canvases: dict[str, PageCanvas] = {}  # by their tokens
        self._sockets = bind_sockets(0, "127.0.0.1")
        self.port: int = self._sockets[0].getsockname()[1]
        try:
            self.loop = asyncio.get_running_loop()
        except RuntimeError:
            self.loop = asyncio.SelectorEventLoop()
        self.loop.call_soon(self._listen)

    def run(self, seconds: float) -> None:
        """Serve for a while, unless the event loop is running anyway."""
        if not self.loop.is_running():
            self.loop.run_until_complete(asyncio.sleep(seconds))

    def _listen(self) -> None:
        routes: Any = [("/", _Page), ("/socket", _Socket)]
        # The default log would print each refused address.
        application = Application(routes, log_function=lambda handler: None)
        HTTPServer(application).add_sockets(self._sockets)


@cache
def server() -> Server:
    """Return the server, which starts when it is first needed."""
    return Server()


def serve() -> None:
    """Serve until every figure is closed, or until Ctrl+C."""
    with suppress(KeyboardInterrupt):
        while server().canvases and not server().loop.is_running():
            server().run(0.2)  # on Windows, Ctrl+C is noticed only when the loop wakes


class PageManager(WebManager):
    """Shows a figure by printing its address."""

    canvas: "PageCanvas"
    _shown = False

    def show(self) -> None:
        """Print the page's address, the first time."""
        if not self._shown:
            self._shown = True
            print(f"Open {self.canvas.address} in a browser. Ctrl+C here stops it.", flush=True)


class PageCanvas(WebCanvas):
    """A canvas on a page of its own, at its `address`."""

    manager_class = PageManager
    _is_shown = False

    def __init__(self, figure: Figure | None = None) -> None:
        self._token = secrets.token_hex(16)
        self.address = f"http://127.0.0.1:{server().port}/?token={self._token}"
        self.sockets: set[WebSocketHandler] = set()
        super().__init__(figure, server().loop)
        server().canvases[self._token] = self

    def flush_events(self) -> None:
        """Act on the events that have arrived."""
        server().run(0.001)

    def close(self) -> None:
        """Close the figure, which its page then says."""
        super().close()
        self.stop_event_loop()
        server().canvases.pop(self._token, None)
        for socket in list(self.sockets):
            self.loop.call_soon_threadsafe(socket.close)
        server().run(0.001)

    def _transmit(self, header: dict[str, Any], data: bytes) -> None:
        # One message: the header, a line break, and the buffer.
        self.loop.call_soon_threadsafe(self._write, json.dumps(header).encode() + b"\n" + data)

    def _write(self, message: bytes) -> None:
        for socket in self.sockets:
            with suppress(WebSocketClosedError):
                written = socket.write_message(message, binary=True)
                written.add_done_callback(asyncio.Future.exception)  # the page may close meanwhile


def _canvas_for(handler: RequestHandler) -> PageCanvas:
    """Return the canvas whose token a request gives."""
    given = handler.get_query_argument("token", "").encode()
    for token, canvas in server().canvases.items():
        if secrets.compare_digest(given, token.encode()):
            return canvas
    raise HTTPError(403)


class _Page(RequestHandler):
    def get(self) -> None:
        _canvas_for(self)
        nonce = secrets.token_urlsafe()
        policy = f"script-src 'nonce-{nonce}'; frame-ancestors 'none'"
        self.set_header("Content-Security-Policy", policy)
        self.set_header("Cache-Control", "no-store")
        self.write(_PAGE.format(nonce=nonce, script=script("page.js")))


class _Socket(WebSocketHandler):
    """Tornado refuses a socket that is opened by a page from another origin."""

    def prepare(self) -> None:
        self._canvas = _canvas_for(self)

    def open(self, *args: str, **kwargs: str) -> None:
        self.set_nodelay(True)
        self._canvas.sockets.add(self)
        self._canvas._is_shown = True

    def on_message(self, message: str | bytes) -> None:
        with suppress(ValueError):  # one that is not JSON is ignored
            self._canvas.receive(json.loads(message))

    def on_close(self) -> None:
        self._canvas.sockets.discard(self)
        self._canvas._is_shown = bool(self._canvas.sockets)
        self._canvas.lose_browser()
