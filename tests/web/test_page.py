"""Who may open a figure's page."""

from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from matplotlib.figure import Figure

from mplgames.web.page import PageCanvas

UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}


@pytest.fixture
def canvas():
    canvas = PageCanvas(Figure())
    yield canvas
    canvas.close()


def status(canvas, path, headers=()):
    def fetch():
        connection = HTTPConnection(urlsplit(canvas.address).netloc, timeout=30)
        connection.request("GET", path, headers=dict(headers))
        code = connection.getresponse().status
        connection.close()
        return code

    return canvas.loop.run_until_complete(canvas.loop.run_in_executor(None, fetch))


def test_only_the_printed_address_opens_the_page(canvas):
    address = urlsplit(canvas.address)
    paths = [f"/?{address.query}", "/", "/?token=wrong", "/?token=%C3%A9"]
    assert address.hostname == "127.0.0.1"
    assert [status(canvas, path) for path in paths] == [200, 403, 403, 403]


def test_the_socket_needs_the_token_and_the_pages_own_origin(canvas):
    address = urlsplit(canvas.address)
    own, other = ({"Origin": f"http://{host}"} for host in (address.netloc, "127.0.0.1:1"))
    assert status(canvas, f"/socket?{address.query}", UPGRADE | own) == 101
    assert status(canvas, f"/socket?{address.query}", UPGRADE | other) == 403
    assert status(canvas, "/socket", UPGRADE | own) == 403
