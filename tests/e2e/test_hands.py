"""Two fingers on a phone, and hurried keys, in Chromium."""

from browser import PHONE, ROOT, wait_until

LIFE = f"""
import runpy
import matplotlib.pyplot as plt

plt.switch_backend("module://mplgames.web")
life = runpy.run_path({str(ROOT / "examples" / "life.py")!r})["LifeGame"](100)
plt.show()
"""


def test_two_fingers_zoom_and_pan_life_and_draw_nothing(page, tmp_path):
    (tmp_path / "big_life.py").write_text(LIFE)
    tab = page(str(tmp_path / "big_life.py"), scale=2, **PHONE)
    wait_until(lambda: tab.box()["width"] == 390)
    limits = "game().ax.viewLim.bounds"
    width = tab.ask(f"{limits}[2]")
    middle = tab.box()["y"] + 280
    tab.swipe([(175, middle), (215, middle)], [(75, middle), (315, middle)])
    tab.expect(f"{limits}[2] < {width * 0.4}", True)
    left = tab.ask(f"{limits}[0]")
    tab.swipe([(220, middle), (340, middle)], [(40, middle), (160, middle)])
    tab.expect(f"{limits}[0] > {left + 5}", True)
    assert tab.ask("game().board.turn") == 0
    tab.comes_right("game().fig")


def test_ctrl_s_right_after_q_saves_the_position(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tab = page("-m", "mplgames.minesweeper", "--seed=1")
    tab.comes_right("game().fig")
    tab.page.keyboard.press("q")
    tab.page.keyboard.press("Control+s")
    wait_until((tmp_path / "position.mine").exists)
