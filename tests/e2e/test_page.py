"""The games on their own page, in Chromium."""

import json
from math import dist

import pytest
from browser import PHONE, ROOT, wait_until
from outside_samples import SHARED

from mplgames.game2048 import Board

MINESWEEPER, GAME2048 = ("-m", "mplgames.minesweeper"), ("-m", "mplgames.game2048")
MOVES = "[step.move for step in game().history.steps]"


def cell(tab, row, col):
    return tab.cell(row, col, "game()")


def test_the_page_of_a_game(page):
    tab = page(*MINESWEEPER, "--level=expert", "--seed=1")
    assert tab.page.title() == "Minesweeper"
    tab.page.keyboard.press("ArrowRight")  # with no click first
    spoken = tab.page.locator("[aria-live]")
    wait_until(lambda: "column" in spoken.text_content())
    tab.page.mouse.click(*cell(tab, 3, 3))
    tab.expect("game().elapsed > 0", True)

    tab.hide(True)
    tab.expect("game().history.clock.running", False)
    tab.hide(False)
    tab.expect("game().history.clock.running", True)
    tab.page.keyboard.press("F5")
    tab.page.goto("about:blank")
    tab.expect("game().history.clock.running", False)
    tab.page.goto(tab.address)
    tab.expect(f"game().history.clock.running, {MOVES}", [True, [["reveal", 3, 3]]])

    for turn, ratio in enumerate([1.1, 2, 0.67]):
        tab.zoom(ratio)
        tab.expect("round(game().fig.canvas.viewport.ratio, 2)", ratio)
        tab.comes_right("game().fig")
        tab.page.mouse.click(*cell(tab, 9, 12 + turn), button="right")
        tab.expect(f"{MOVES}[-1]", ["flag", 9, 12 + turn])


def test_wasd_by_place_and_no_shortcuts(page):
    tab = page(*GAME2048, "--seed=1", "--size=6")
    board = Board(6, seed=1)
    tab.page.keyboard.press("Meta+s")
    for key, code, way in [
        ("z", "KeyW", "up"),  # AZERTY
        ("q", "KeyA", "left"),
        ("o", "KeyS", "down"),  # Dvorak
        ("в", "KeyD", "right"),  # Russian
        ("8", "Numpad8", "up"),
    ]:
        for kind in ["keyDown", "keyUp"]:
            tab.devtools.send("Input.dispatchKeyEvent", {"type": kind, "key": key, "code": code})
        board.move(way)
    tab.expect("game().board.get_state()", board.get_state())


def test_webagg_for_those_who_ask(page):
    tab = page(*GAME2048, "--seed=1", "--backend=WebAgg", canvas="canvas.mpl-canvas")
    assert tab.page.locator("button").count() == 1  # the one that downloads a picture
    tab.page.wait_for_timeout(1000)
    tab.page.mouse.click(200, 300)
    for key in ["Meta+s", "ArrowLeft", "F5", "ArrowUp"]:
        tab.page.keyboard.press(key)
    tab.expect(MOVES, [["move", "left"], ["move", "up"]])


def test_minesweeper_on_a_phone(page):
    tab = page(*MINESWEEPER, "--level=expert", "--seed=1", scale=3, **PHONE)
    wait_until(lambda: tab.box()["width"] == 390)
    tab.comes_right("game().fig")
    limits = "game().ax.viewLim.bounds"
    tab.page.touchscreen.tap(*cell(tab, 8, 15))
    tab.expect(MOVES, [["reveal", 8, 15]])
    covered = tab.ask("np.argwhere(~game().board.clicked).tolist()")
    covered = min(covered, key=lambda each: dist(each, (8, 15)))
    tab.page.evaluate("addEventListener('touchstart', event => window.touch = event, true)")
    tab.touch("Start", cell(tab, *covered))
    tab.expect(f"{MOVES}[1:]", [["flag", *covered]])
    tab.touch("End")
    assert tab.page.evaluate("touch.defaultPrevented")  # or an iPad would select text

    width = tab.ask(f"{limits}[2]")
    tab.swipe([(170, 380), (220, 380)], [(120, 380), (270, 380)])
    tab.expect(f"{limits}[2] < {width * 0.55}", True)
    left = tab.ask(f"{limits}[0]")
    tab.swipe([(330, 380)], [(60, 380)])
    tab.expect(f"{limits}[0] > {left + 2}", True)
    assert tab.ask(f"len({MOVES})") == 2
    assert tab.page.evaluate("[scrollX, scrollY, visualViewport.scale]") == [0, 0, 1]


def test_a_finger_that_slides_over_a_small_board_opens_nothing(page):
    tab = page(*MINESWEEPER, "--seed=1", scale=2, **PHONE)
    wait_until(lambda: tab.box()["width"] == 390)
    tab.swipe([cell(tab, 6, 3)], [cell(tab, 1, 3)])
    tab.page.touchscreen.tap(*cell(tab, 4, 4))
    tab.expect(MOVES, [["reveal", 4, 4]])


def test_the_game_keeps_the_keys(page):
    tab = page(*GAME2048, "--seed=1", "--size=6")
    keys = tab.page.keyboard
    keys.press("Escape")
    keys.press("ArrowLeft")
    tab.page.mouse.click(3, 3)
    keys.press("ArrowUp")
    keys.press(",")
    tab.expect("game()._control.panel is not None", True)
    tab.comes_right("game().fig")
    for key in ["Tab", "Tab", "Escape", "ArrowRight"]:
        keys.press(key)
    tab.expect(MOVES, [["move", "left"], ["move", "up"], ["move", "right"]])
    assert tab.ask("game().fig.canvas.focused")
    assert not tab.page.get_by_role("toolbar").is_visible()


def test_copy_id_reaches_the_browsers_clipboard(page):
    tab = page(*MINESWEEPER, "--seed=1", permissions=["clipboard-read", "clipboard-write"])
    tab.ask("game().reveal(3, 3) and None")
    tab.page.keyboard.press("m")
    tab.page.mouse.click(*tab.button("Share or save", "game()"))
    tab.page.mouse.click(*tab.button("Copy ID", "game()"))
    board_id = tab.ask("game().board_id()")
    wait_until(lambda: tab.page.evaluate("navigator.clipboard.readText()") == board_id)
    tab.page.locator("[aria-live]", has_text="on the clipboard").wait_for(state="attached")


def test_ctrl_s_saves_the_analysis_board(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tab = page(*MINESWEEPER, "--seed=1")
    tab.ask("game().reveal(3, 3) and None")
    tab.page.keyboard.press("q")
    tab.page.keyboard.press("Control+s")  # before the page has heard of the board's own keys
    wait_until((tmp_path / "position.mine").exists)


def test_q_does_not_end_the_dashboard(page, tmp_path):
    script = tmp_path / "dashboard.py"
    backend = "import matplotlib; matplotlib.use('module://mplgames.web')\n"
    script.write_text(backend + (ROOT / "examples" / "dashboard.py").read_text())
    tab = page(str(script))
    tab.page.keyboard.press("q")  # before either game has the keys
    tab.page.mouse.click(*tab.cell(1, 1, "game2048"))
    tab.page.mouse.move(*tab.point("plot", (5, 20)))
    tab.page.keyboard.type("qwasd")
    tab.expect("game2048.board.turn > 1, plt.get_fignums()", [True, [1]])


def test_a_stylus_plays(page):
    tab = page(*MINESWEEPER, "--level=expert", "--seed=1")

    def pen(kind, x, y):
        event = {"type": kind, "x": x, "y": y, "button": "left", "clickCount": 1}
        tab.devtools.send("Input.dispatchMouseEvent", event | {"pointerType": "pen"})

    # A tablet sends no mouse events for a stylus.
    tab.page.evaluate("""for (const type of ["mousedown", "mouseup"])
        addEventListener(type, event => event.stopPropagation(), true)""")
    place = cell(tab, 8, 15)
    pen("mousePressed", *place)
    pen("mouseReleased", *place)
    tab.expect(MOVES, [["reveal", 8, 15]])
    covered = tab.ask("np.argwhere(~game().board.clicked)[0].tolist()")
    pen("mousePressed", *cell(tab, *covered))
    tab.expect(f"{MOVES}[1:], game().fig.canvas.uses_touch", [[["flag", *covered]], True])


def act_out(tab, events):
    """Send a hand's events as the mouse. `x` is None off the board."""
    names, bits, held = {1: "left", 2: "middle", 3: "right"}, {1: 1, 2: 4, 3: 2}, set()
    types = {"press": "mousePressed", "release": "mouseReleased", "move": "mouseMoved"}
    points = tab.points("game().ax", [[x or 0, y or 0] for *_, x, y in events])

    def send(kind, button, x, y):
        if kind != "move":
            (held.add if kind == "press" else held.discard)(button)
        name = names.get(button or min(held, default=0), "none")
        event = {"type": types[kind], "x": x, "y": y, "button": name, "clickCount": 1}
        tab.devtools.send("Input.dispatchMouseEvent", event | {"buttons": sum(map(bits.get, held))})

    for (_, kind, button, x, _), point in zip(events, points, strict=True):
        send(kind, button, *((2, 2) if x is None else point))
    for button in list(held):
        send("release", button, 2, 2)


@pytest.mark.outside_samples("hands")
def test_games_that_people_won(page):
    tab = page(*MINESWEEPER)
    for path in sorted((SHARED / "hands").glob("*.json")):
        hand = json.loads(path.read_text())
        picture = "\n".join(hand["mines"])
        tab.ask(f"game().new_game(type(game().board).from_text({picture!r}))")
        tab.comes_right("game().fig")
        act_out(tab, hand["events"])
        tab.expect(f"{path.name!r}, game().board.status", [path.name, "won"])
