"""A figure as a page, served to this computer alone, at an address that holds a secret."""

import asyncio
import json
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from string import Template
from typing import Any

import matplotlib
from matplotlib.backend_bases import FigureManagerBase
from matplotlib.figure import Figure
from tornado.httpserver import HTTPServer
from tornado.netutil import bind_sockets
from tornado.web import Application, HTTPError, RequestHandler
from tornado.websocket import WebSocketClosedError, WebSocketHandler

from . import matplotlib_private
from .canvas import WebCanvas, WebManager, script
from .loop import LoopRunner, quiet_interrupt

# The script removes the alert. It stays, and shows after a moment, where the script cannot run.
_PAGE = Template("""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title></title>
<style>
html, body { height: 100%; margin: 0; overflow: hidden; }
header { height: 28px; display: flex; justify-content: flex-end; }
header button { padding: 0 12px; border: 0; background: none; color: inherit; opacity: 0.7;
  font: 13px system-ui; cursor: pointer; user-select: none; -webkit-user-select: none; }
header button:hover { background: #8883; opacity: 1; }
main { height: calc(100% - 28px); display: grid; place-content: center; }
[role=alert] { position: fixed; top: 0; right: 0; bottom: 0; left: 0; display: grid;
  place-content: center; padding: 2em; background: rgba(0, 0, 0, 0.75); color: white;
  font: 18px system-ui; text-align: center; animation: appear 0.3s step-end; }
@keyframes appear { from { opacity: 0; } }
</style>
<header><button title="Close the figure, and let the program go on">Close figure</button></header>
<main></main>
<div role="alert">This browser is too old for a live figure, or has JavaScript turned off.</div>
<script type="module" nonce="$nonce">$script</script>
""")


class Server:
    """Serves every `PageCanvas`. There is one: see `server`."""

    def __init__(self) -> None:
        self.canvases: dict[str, PageCanvas] = {}  # by their tokens
        #: The pages whose figure has been closed. The last is sent on to the next figure.
        self.idle_pages: list[WebSocketHandler] = []
        self._sockets = bind_sockets(0, "127.0.0.1")
        self.port: int = self._sockets[0].getsockname()[1]
        try:
            self.loop = asyncio.get_running_loop()
        except RuntimeError:
            self.loop = asyncio.SelectorEventLoop()
        self.runner = LoopRunner(self.loop)
        self.loop.call_soon(self._listen)

    def shown_canvases(self) -> "list[PageCanvas]":
        """Return the open canvases whose address has been printed."""
        return [canvas for canvas in self.canvases.values() if canvas.is_announced]

    def redirect_idle_pages(self) -> None:
        """Send each page whose figure was closed to a shown figure that has no page."""
        for canvas in self.shown_canvases():
            if self.idle_pages and not canvas.has_page:
                canvas.has_page = True
                # The address has no host or port, since the browser may use a forwarded port.
                _send([self.idle_pages.pop()], {"next": f"/?token={canvas.token}"})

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
    """Serve until every figure on show is closed. Ctrl+C closes them, and stops the program."""
    if server().loop.is_running():
        return
    with quiet_interrupt():
        try:
            while server().shown_canvases():
                server().redirect_idle_pages()
                server().runner.run(0.2)  # Ctrl+C is noticed only when the loop wakes
        finally:
            for canvas in server().shown_canvases():
                canvas.close_figure()


class PageManager(WebManager):
    """Shows a figure by printing its address."""

    canvas: "PageCanvas"

    def __init__(self, canvas: "PageCanvas", num: int | str) -> None:
        super().__init__(canvas, num)
        if matplotlib.is_interactive():  # after plt.ion(), a window opens at once too
            self.show()

    def show(self) -> None:
        """Print the page's address, the first time, and send a page that is free there."""
        canvas = self.canvas
        if canvas.is_announced:
            return
        canvas.is_announced = True
        advice = "Close the figure there to go on, or press Ctrl+C here to stop."
        title = self.get_window_title()
        print(f'Open {canvas.address} in a browser to see "{title}". {advice}', flush=True)
        server().redirect_idle_pages()

    def destroy(self) -> None:
        """Close the canvas, and part the figure from it as a window does."""
        super().destroy()
        FigureManagerBase.destroy(self)


class PageCanvas(WebCanvas):
    """A canvas on a page of its own, at its `address`."""

    manager_class = PageManager
    is_announced = False  #: Whether the address has been printed.
    has_page = False  #: Whether a browser has the page open, or has been sent there.
    _is_shown = False

    def __init__(self, figure: Figure | None = None) -> None:
        self.token = secrets.token_hex(16)
        self.address = f"http://127.0.0.1:{server().port}/?token={self.token}"
        self.sockets: set[WebSocketHandler] = set()
        super().__init__(figure, server().loop)
        server().canvases[self.token] = self

    def flush_events(self) -> None:
        """Act on the events that have arrived."""
        server().runner.run(0.001)

    def start_event_loop(self, timeout: float = 0) -> None:
        """Act on events for a while, as ``plt.pause`` and ``ginput`` ask."""
        with quiet_interrupt():
            super().start_event_loop(timeout)

    def close_figure(self) -> None:
        """Do what a window's close button does: close the figure, and take it from pyplot."""
        if self.manager is not None:
            matplotlib_private.destroy_manager(self.manager)
        self.close()

    def close(self) -> None:
        """Close the figure, which its page then says."""
        if self.closed:
            return
        del server().canvases[self.token]
        server().idle_pages += self.sockets
        _send(list(self.sockets), {"closed": True})
        self.stop_event_loop()
        super().close()
        self.flush_events()

    def _take_message(self, message: dict[str, Any]) -> None:
        super()._take_message(message)
        if message.get("close"):
            self.close_figure()

    @contextmanager
    def _callback(self) -> Iterator[None]:
        with server().runner.handler(), super()._callback():
            yield

    def _transmit(self, header: dict[str, Any], data: bytes) -> None:
        _send(list(self.sockets), header, data)


def _send(sockets: list[WebSocketHandler], header: dict[str, Any], data: bytes = b"") -> None:
    """Send one message from any thread: the header, a line break, and the buffer."""
    message = json.dumps(header).encode() + b"\n" + data

    def write() -> None:
        for socket in sockets:
            with suppress(WebSocketClosedError):
                written = socket.write_message(message, binary=True)
                written.add_done_callback(asyncio.Future.exception)  # the page may close meanwhile

    server().loop.call_soon_threadsafe(write)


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
        self.write(_PAGE.substitute(nonce=nonce, script=script("page.js")))

    def write_error(self, status_code: int, **details: Any) -> None:
        self.write("No open figure has this address. Open the one that the program printed last.")


class _Socket(WebSocketHandler):
    """Tornado refuses a socket that is opened by a page from another origin."""

    def prepare(self) -> None:
        self._canvas = _canvas_for(self)

    def open(self, *args: str, **kwargs: str) -> None:
        self.set_nodelay(True)
        self._canvas.sockets.add(self)
        self._canvas._is_shown = True
        self._canvas.has_page = True

    def on_message(self, message: str | bytes) -> None:
        if server().runner.held:  # the program is stopping, and must start no other handler
            return
        with suppress(ValueError):  # one that is not JSON is ignored
            self._canvas.receive(json.loads(message))

    def on_close(self) -> None:
        if self in server().idle_pages:
            server().idle_pages.remove(self)
        self._canvas.sockets.discard(self)
        self._canvas._is_shown = bool(self._canvas.sockets)
        self._canvas.has_page = bool(self._canvas.sockets)
        self._canvas.lose_browser()
