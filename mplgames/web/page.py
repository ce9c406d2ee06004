"""A figure as a web page, served only to this computer, at an address with a secret token."""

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
from .canvas import WebCanvas, WebManager, bundle_scripts
from .loop import LoopRunner, quiet_interrupt

# The script removes the alert. If the script cannot run, the alert appears after a moment.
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
    """The HTTP server for every `PageCanvas`. `server` returns the only instance."""

    def __init__(self) -> None:
        self.canvases: dict[str, PageCanvas] = {}  # keyed by token
        #: The sockets of the pages whose figure has been closed. See `redirect_idle_pages`.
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
        return [canvas for canvas in self.canvases.values() if canvas.address_was_printed]

    def redirect_idle_pages(self) -> None:
        """Send each page whose figure was closed to a shown figure that has no page."""
        for canvas in self.shown_canvases():
            if self.idle_pages and not canvas.has_page:
                canvas.has_page = True
                # The address has no host or port, since the browser may use a forwarded port.
                _send_to_sockets([self.idle_pages.pop()], {"next": f"/?token={canvas.token}"})

    def _listen(self) -> None:
        """Start accepting connections for pages and their WebSockets."""
        routes: Any = [("/", _PageHandler), ("/socket", _SocketHandler)]
        # The default log would print each refused address.
        application = Application(routes, log_function=lambda handler: None)
        HTTPServer(application).add_sockets(self._sockets)


@cache
def server() -> Server:
    """Return the server, which starts when it is first needed."""
    return Server()


def serve() -> None:
    """Serve until every shown figure is closed. Ctrl+C closes the figures and stops the script."""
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
    """A figure manager that shows a figure by printing the address of its page."""

    canvas: "PageCanvas"

    def __init__(self, canvas: "PageCanvas", num: int | str) -> None:
        super().__init__(canvas, num)
        if matplotlib.is_interactive():  # after plt.ion(), a window opens at once too
            self.show()

    def show(self) -> None:
        """Print the page's address, once, and redirect an idle page to that address."""
        canvas = self.canvas
        if canvas.address_was_printed:
            return
        canvas.address_was_printed = True
        advice = "Close the figure there to go on, or press Ctrl+C here to stop."
        if matplotlib.is_interactive():  # the program goes on at once
            advice = "Press Ctrl+C here to stop."
        title = self.get_window_title()
        print(f'Open {canvas.address} in a browser to see "{title}". {advice}', flush=True)
        server().redirect_idle_pages()

    def destroy(self) -> None:
        """Close the canvas, and detach the figure from it, as a window's manager does."""
        super().destroy()
        FigureManagerBase.destroy(self)


class PageCanvas(WebCanvas):
    """A canvas that is shown on a web page of its own, whose URL is `address`."""

    manager_class = PageManager
    address_was_printed = False
    has_page = False  #: Whether a browser has the page open, or has been sent there.
    is_displayed = False

    def __init__(self, figure: Figure | None = None) -> None:
        self.token = secrets.token_hex(16)
        self.address = f"http://127.0.0.1:{server().port}/?token={self.token}"
        self.sockets: set[WebSocketHandler] = set()
        super().__init__(figure, server().loop)
        server().canvases[self.token] = self

    def flush_events(self) -> None:
        """Handle the events that have arrived, and send the frames that are waiting."""
        server().runner.run(0.001)

    def start_event_loop(self, timeout: float = 0) -> None:
        """Handle events for a while. ``plt.pause`` and ``ginput`` call this."""
        with quiet_interrupt():
            super().start_event_loop(timeout)

    def close_figure(self) -> None:
        """Close the figure and remove it from pyplot, as a window's close button does."""
        if self.manager is not None:
            matplotlib_private.destroy_manager(self.manager)
        self.close()

    def close(self) -> None:
        """Close the canvas, and make its pages say that the figure is closed."""
        if self.closed:
            return
        del server().canvases[self.token]
        server().idle_pages += self.sockets
        _send_to_sockets(list(self.sockets), {"closed": True})
        self.stop_event_loop()
        super().close()
        self.flush_events()

    def _handle_browser_message(self, message: dict[str, Any]) -> None:
        """Process a message, and close the figure if the page's close button was pressed."""
        super()._handle_browser_message(message)
        if message.get("close"):
            self.close_figure()

    @contextmanager
    def _as_callback(self) -> Iterator[None]:
        """Run a block as a callback that Ctrl+C can interrupt."""
        with server().runner.running_user_code(), super()._as_callback():
            yield

    def _transmit(self, header: dict[str, Any], data: bytes) -> None:
        """Send one frame to every page that shows this figure."""
        _send_to_sockets(list(self.sockets), header, data)


def _send_to_sockets(
    sockets: list[WebSocketHandler], header: dict[str, Any], data: bytes = b""
) -> None:
    """Send a JSON header, a line break and a buffer as one message. Any thread may call this."""
    message = json.dumps(header).encode() + b"\n" + data

    def write_to_each_socket() -> None:
        for socket in sockets:
            with suppress(WebSocketClosedError):
                written = socket.write_message(message, binary=True)
                written.add_done_callback(asyncio.Future.exception)  # the page may close meanwhile

    server().loop.call_soon_threadsafe(write_to_each_socket)


def _canvas_for_request(handler: RequestHandler) -> PageCanvas:
    """Return the canvas whose token is in a request's URL, or refuse the request with a 403."""
    given = handler.get_query_argument("token", "").encode()
    for token, canvas in server().canvases.items():
        if secrets.compare_digest(given, token.encode()):
            return canvas
    raise HTTPError(403)


class _PageHandler(RequestHandler):
    """Serves the HTML of a figure's page."""

    def get(self) -> None:
        """Send the page, if the request has an open figure's token."""
        _canvas_for_request(self)
        nonce = secrets.token_urlsafe()
        policy = f"script-src 'nonce-{nonce}'; frame-ancestors 'none'"
        self.set_header("Content-Security-Policy", policy)
        self.set_header("Cache-Control", "no-store")
        self.write(_PAGE.substitute(nonce=nonce, script=bundle_scripts("page.js")))

    def write_error(self, status_code: int, **details: Any) -> None:
        """Explain that the address belongs to no open figure."""
        self.write("No open figure has this address. Open the one that the program printed last.")


class _SocketHandler(WebSocketHandler):
    """The WebSocket between a page and its canvas. Tornado refuses pages from other origins."""

    def prepare(self) -> None:
        """Look up the canvas by its token, or refuse the connection."""
        self._canvas = _canvas_for_request(self)

    def open(self, *args: str, **kwargs: str) -> None:
        """Start sending the canvas's frames to this page."""
        self.set_nodelay(True)
        self._canvas.sockets.add(self)
        self._canvas.is_displayed = True
        self._canvas.has_page = True

    def on_message(self, message: str | bytes) -> None:
        """Pass a JSON message from the page to the canvas."""
        if server().runner.deferred_exception:  # the program is stopping, so run no more handlers
            return
        with suppress(ValueError):  # a message that is not JSON is ignored
            self._canvas.receive(json.loads(message))

    def on_close(self) -> None:
        """Stop sending frames to this page, which has disconnected."""
        if self in server().idle_pages:
            server().idle_pages.remove(self)
        self._canvas.sockets.discard(self)
        self._canvas.is_displayed = bool(self._canvas.sockets)
        self._canvas.has_page = bool(self._canvas.sockets)
        self._canvas.mark_unwatched()
