"""The web backend on ordinary figures, as a page and as a widget."""

from importlib.metadata import entry_points

import pytest
from browser import CANVAS, PHONE, wait_until

NAME = (
    "mplgames"
    if entry_points(name="mplgames", group="matplotlib.backend")
    else "module://mplgames.web"
)
FIGURE = """
import matplotlib.pyplot as plt
fig, ax = plt.subplots(figsize=(6, 4), num="<b>Dots</b>", clear=True)
ax.set(xlim=(0, 10), ylim=(0, 10))
log = []
def press(event):
    log.append(["press", event.button, round(event.xdata), round(event.ydata)])
    ax.plot(event.xdata, event.ydata, "o")
    fig.canvas.draw_idle()
fig.canvas.mpl_disconnect(fig.canvas.manager.key_press_handler_id)
fig.canvas.mpl_connect("button_press_event", press)
fig.canvas.mpl_connect("button_release_event", lambda e: log.append(["release", bool(e.inaxes)]))
fig.canvas.mpl_connect("key_press_event", lambda event: log.append(event.key));
"""


@pytest.fixture
def script(tmp_path):
    path = tmp_path / "dots.py"
    path.write_text(f"import matplotlib\nmatplotlib.use({NAME!r})\n{FIGURE}\nplt.show()")
    return str(path)


def test_a_page_at_any_zoom(page, script):
    tab = page(script)
    mouse = tab.page.mouse
    assert tab.page.title() == "<b>Dots</b>"
    for ratio, pixels in [(1, 600), (1.5, 900), (3, 1228)]:  # the last shrinks to fit the toolbar
        tab.zoom(ratio)
        wait_until(lambda: abs(tab.shown().shape[1] - pixels) < 5)  # noqa: B023
        mouse.click(*tab.point("ax", (2, 7)), button="right")
        tab.expect("log", [["press", 3, 2, 7], ["release", True]])
        tab.ask("log.clear()")
        tab.comes_right("fig")

    tab.zoom(1)
    wait_until(lambda: tab.shown().shape[1] == 600)
    mouse.move(*tab.point("ax", (5, 5)))
    mouse.down()
    mouse.move(3, 3)
    mouse.up()
    for key in ["a", "Shift+A", "ArrowLeft", "Control+c", "F2", "Escape", "b"]:
        tab.page.keyboard.press(key)
    keys = ["a", "shift", "A", "left", "control", "ctrl+c", "f2", "escape", "b"]
    tab.expect("log, fig.canvas.focused", [[["press", 1, 5, 5], ["release", False], *keys], True])

    tab.ask("fig.canvas.tell(announce='<i>Hello</i>')")
    tab.page.locator("[aria-live]", has_text="<i>Hello</i>").wait_for(state="attached")
    tab.hide(True)
    tab.expect("fig.canvas.watched", False)
    tab.page.reload()
    tab.comes_right("fig")
    tab.program.process.kill()
    assert "has stopped" in tab.page.get_by_role("alert").inner_text()


def test_a_page_on_a_phone(page, script):
    tab = page(script, scale=3, **PHONE)
    wait_until(lambda: abs(tab.shown().shape[1] - 3 * 390) < 3)
    tab.page.touchscreen.tap(*tab.point("ax", (3, 4)))
    tab.touch("Start", tab.point("ax", (6, 6)))
    tab.expect(
        "log", [["press", 1, 3, 4], ["release", True], ["press", 3, 6, 6], ["release", True]]
    )
    tab.touch("End")
    tab.comes_right("fig")
    assert tab.ask("len(log)") == 4


def test_a_widget_shows_prints_errors_and_running_cells(notebook):
    book = notebook(
        f"%matplotlib {NAME}\nimport pathlib, time",
        FIGURE,
        "fig.canvas.mpl_connect('button_press_event', lambda event: print('<b>hi</b>') or 1 / 0);",
        "for color in ['red', 'green', 'blue'] * 4:\n"
        "    fig.set_facecolor(color)\n"
        "    fig.canvas.draw()\n"
        "while not pathlib.Path('seen').exists():\n"
        "    time.sleep(0.05)",
        "ax.set_title('Changed by a cell');",
    )
    book.run(1)
    book.run(2)
    book.page.mouse.click(*book.point("ax", (2, 7)))
    book.page.keyboard.type("dd")
    book.expect("log", [["press", 1, 2, 7], ["release", True], "d", "d"])
    book.comes_right("fig")
    words = book.area(1).inner_text()
    assert ("<b>hi</b>" in words, "ZeroDivisionError" in words) == (True, True)

    book.start(3)
    wait_until(lambda: book.shown()[0, 0].tolist() == [0, 0, 255, 255])
    book.path.with_name("seen").touch()
    before = book.drawn("fig")
    book.run(4)
    wait_until(lambda: (book.shown() != before).any())

    book.save()
    book.open()  # with the same kernel
    book.page.mouse.click(*book.point("ax", (8, 1)))
    book.expect("log[-2]", ["press", 1, 8, 1])
    book.comes_right("fig")
    book.ask("plt.close(fig)")
    wait_until(lambda: not book.page.locator(CANVAS).count())
    assert book.area(1).locator("img").is_visible()


def test_later_cells_and_handlers_change_what_is_shown(notebook):
    book = notebook(
        f"%matplotlib {NAME}\nimport ipywidgets, matplotlib.pyplot as plt\n"
        "fig, ax = plt.subplots(figsize=(4, 2))\n"
        "def click(event):\n"
        "    plt.close(fig) if plt.fignum_exists('made') else plt.figure('made', (2, 1))\n"
        "fig.canvas.mpl_connect('button_press_event', click)\n"
        "fig.canvas.mpl_connect('close_event', lambda event: print('<b>bye</b>'));",
        "fig.canvas.toolbar_visible = False",
        "fig.canvas.layout.width = '200px'",
        "fig.canvas.layout = ipywidgets.Layout(display='none')",
        "fig.canvas.layout.display = None",
    )
    canvases, buttons = book.area(0).locator(CANVAS), book.area(0).locator("button:visible")
    wait_until(lambda: "widget-view" not in str(book.outputs(0)) and buttons.count())
    book.run(1, quiet=0)
    wait_until(lambda: not buttons.count())
    book.run(2, quiet=0)
    wait_until(lambda: book.shown().shape[1] == 200)
    book.run(3, quiet=0)
    canvases.wait_for(state="hidden")
    book.run(4, quiet=0)
    wait_until(lambda: book.shown().shape[1] == 400)

    canvases.click()
    wait_until(lambda: canvases.count() == 2)
    canvases.first.click()
    book.area(0).get_by_text("<b>bye</b>").wait_for()
    wait_until(lambda: canvases.count() == 1)


def test_two_games_as_guests_in_a_widget(notebook):
    book = notebook(
        f"%matplotlib {NAME}\nimport matplotlib.pyplot as plt\n"
        "from mplgames import Game2048, Minesweeper\n"
        "fig, (left, right) = plt.subplots(1, 2, figsize=(14, 6))\n"
        "mines, game = Minesweeper(ax=left, seed=3), Game2048(6, ax=right, seed=4)\ngame"
    )
    wait_until(lambda: book.box()["width"] < 1300)  # drawn smaller, to fit
    book.comes_right()
    assert book.page.locator(CANVAS).count() == 1
    book.page.mouse.click(*book.cell(1, 1))
    book.page.keyboard.type("wdsa")
    book.page.mouse.click(*book.cell(3, 3, "mines"))
    book.page.keyboard.type("l")
    book.expect("mines.board.turn, game.board.turn, left.get_yscale()", [1, 4, "linear"])
    book.comes_right()
