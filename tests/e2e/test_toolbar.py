"""The toolbar, the wheel and drags on ordinary figures, in Chromium."""

import pytest
from browser import PHONE, wait_until
from PIL import Image

BACKEND = "import matplotlib; matplotlib.use('module://mplgames.web')"
FIGURE = """
import time, numpy as np, matplotlib.pyplot as plt
fig, ax = plt.subplots(figsize=(6, 4))
ax.imshow(np.random.default_rng(1).random((400, 400)), extent=(0, 10, 0, 10), aspect="auto")
view = lambda: [round(each) for each in ax.axis()]
log = []
"""


@pytest.fixture
def serve(page, tmp_path):
    """Return a function that opens the figure as a page, with some more code before `show`."""

    def serve(more="", **device):
        (tmp_path / "image.py").write_text("\n".join([BACKEND, FIGURE, more, "plt.show()"]))
        return page(str(tmp_path / "image.py"), **device)

    return serve


def button(tab, name):
    return tab.page.locator(f".mplgames button[name={name}]")


def drag(tab, start, end):
    start, end = tab.points("ax", [start, end])
    tab.page.mouse.move(*start)
    tab.page.mouse.down()
    tab.page.mouse.move(*end, steps=6)


def use_every_tool(tab):
    tab.page.mouse.move(*tab.point("ax", (2.55, 7.55)))
    tab.page.locator(".mplgames-message", has_text="(x, y) = (2.5").wait_for()
    assert button(tab, "back").is_disabled()

    button(tab, "zoom").click()
    drag(tab, (2, 3), (6, 7))
    left, top = tab.point("ax", (2, 7))
    right, bottom = tab.point("ax", (6, 3))
    box = {"x": left, "y": top, "width": right - left, "height": bottom - top}
    wait_until(
        lambda: tab.page.locator(".mplgames-band").bounding_box() == pytest.approx(box, abs=2)
    )
    assert tab.canvas().evaluate("canvas => canvas.style.cursor") == "crosshair"
    tab.page.mouse.up()
    tab.expect("view()", [2, 6, 3, 7])

    tab.page.keyboard.press("h")
    tab.page.keyboard.press("p")
    tab.expect("view(), fig.canvas.toolbar.mode.name", [[0, 10, 0, 10], "PAN"])
    drag(tab, (5, 5), (6, 5))
    tab.expect("view()", [-1, 9, 0, 10])
    tab.comes_right("fig")  # with the button still down
    tab.page.mouse.up()
    button(tab, "back").click()
    tab.expect("view()", [0, 10, 0, 10])

    with tab.page.expect_download() as download:
        button(tab, "save_figure").click()
    assert download.value.suggested_filename == "Figure_1.png"
    with Image.open(download.value.path()) as image:
        assert image.size == (600, 400)
    tab.comes_right("fig")


def test_the_toolbar_on_a_page_with_a_second_tab_that_talks_nonsense(serve):
    tab = serve(scale=2)
    other, downloads = tab.context.new_page(), []
    other.on("download", downloads.append)
    other.goto(tab.address)
    other.evaluate("""async () => {
        const socket = new WebSocket(`ws://${location.host}/socket${location.search}`);
        await new Promise(done => socket.onopen = done);
        for (const text of ["{", "[]", '{"painted": 1, "events": [], "state": {"ratio": NaN}}'])
            socket.send(text);
    }""")
    tab.page.bring_to_front()
    use_every_tool(tab)
    assert downloads == []


def test_the_toolbar_and_the_wheel_in_a_notebook(notebook):
    book = notebook(BACKEND, FIGURE, "\n" * 80)
    book.run(1)
    use_every_tool(book)

    def top():
        return book.canvas().bounding_box()["y"]

    book.page.mouse.move(*book.point("ax", (5, 5)))
    before = top()
    book.page.mouse.wheel(0, 50)
    wait_until(lambda: top() == before - 50)
    book.canvas().blur()
    book.ask("0", after="fig.canvas.mpl_connect('scroll_event', lambda e: log.append(e.step))")
    book.ask("fig.canvas.tell(announce='Ready')")  # which arrives after the news of the handler
    book.page.locator("[aria-live]", has_text="Ready").wait_for(state="attached")
    book.page.mouse.wheel(0, 50)
    book.expect("log", [-1])
    assert top() == before - 50

    book.ask("0", after="fig.canvas.toolbar_visible = False")
    button(book, "home").wait_for(state="hidden")


def test_a_slow_handler_builds_no_backlog(serve):
    tab = serve()
    handler = "lambda event: log.append(event.x) or time.sleep(0.15)"
    tab.ask(f"fig.canvas.mpl_connect('motion_notify_event', {handler})")
    box = tab.box()
    tab.page.mouse.move(box["x"] + 100, box["y"] + 200)
    tab.page.mouse.down()
    tab.canvas().evaluate("""async canvas => {
        const {x, y} = canvas.getBoundingClientRect();
        for (let step = 101; step <= 200; step++) {
            const details = {clientX: x + step + 0.5, clientY: y + 200, buttons: 1};
            canvas.dispatchEvent(new MouseEvent("mousemove", details));
            await new Promise(done => setTimeout(done, 10));
        }
    }""")
    tab.expect("log[-1:]", [200])
    assert tab.ask("len(log)") < 50


def test_ginput_on_a_page(serve):
    tab = serve("log += fig.ginput(1, timeout=60)")
    tab.page.mouse.click(*tab.point("ax", (2, 7)))
    tab.expect("np.round(log).tolist()", [[2, 7]])


def test_fingers_pan_and_pinch(serve):
    tab = serve(scale=2, **PHONE)
    wait_until(lambda: tab.box()["width"] == 390)
    starts, ends = (tab.points("ax", each) for each in ([(4, 5), (6, 5)], [(2.5, 5), (7.5, 5)]))
    tab.swipe(starts, ends)
    tab.expect("view()", [3, 7, 3, 7])
    button(tab, "pan").tap()
    tab.swipe([tab.point("ax", (6, 5))], [tab.point("ax", (4, 5))])
    tab.expect("view()", [5, 9, 3, 7])
    tab.comes_right("fig")


def test_closing_one_of_two_pages_leaves_the_program_running(serve):
    tab = serve("other = plt.figure()")
    other_page = tab.context.new_page()
    other_page.goto(tab.ask("other.canvas.address"))
    tab.expect("other.canvas.watched", True)
    tab.page.bring_to_front()
    tab.page.keyboard.press("q")
    assert "This figure is closed" in tab.page.get_by_role("alert").inner_text()
    tab.expect("plt.get_fignums()", [2])
    tab.page.reload()
    assert "No open figure" in tab.page.inner_text("body")

    tab.page.goto(tab.ask("other.canvas.address"))
    tab.box()
    tab.page.get_by_role("button", name="Close figure").click()
    tab.page.get_by_text("The program has stopped").wait_for()
    assert tab.program.process.wait(30) == 0


def test_a_closed_page_goes_on_to_the_other_figure(serve):
    tab = serve("other = plt.figure()")
    address = tab.ask("other.canvas.address")
    tab.page.get_by_role("button", name="Close figure").click()
    tab.page.wait_for_url(address)
    tab.comes_right("other")


NARROW = """
fig.set_size_inches(2.5, 2)
ax.format_coord = lambda x, y: "longitude 12.345678, latitude 45.678901, depth 1234.5 m"
"""
IS_WHOLE = """message => new Promise(done => new IntersectionObserver(([seen]) => done(
    seen.intersectionRatio > 0.99 && message.clientHeight < 20 &&
    message.scrollWidth <= message.clientWidth)).observe(message))"""


def shows_whole_coordinates(tab):
    tab.page.mouse.move(*tab.point("ax", (5, 5)))
    return tab.page.locator(".mplgames-message", has_text="depth").evaluate(IS_WHOLE)


def test_coordinates_run_on_past_a_narrow_figure(serve, notebook):
    assert shows_whole_coordinates(serve(NARROW))
    assert shows_whole_coordinates(notebook(f"{BACKEND}\n{FIGURE}\n{NARROW}"))


def test_a_shrunken_figure_has_one_pixel_for_each_of_the_screens(notebook):
    book = notebook(f"{BACKEND}\n{FIGURE}\nfig.set_size_inches(20, 2)", scale=2)
    wait_until(lambda: book.shown().shape[1] == 2 * book.box()["width"] < 2800)
