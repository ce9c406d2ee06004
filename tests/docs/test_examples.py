import runpy

import matplotlib.pyplot as plt
import numpy as np
import pytest
from browser import ROOT
from matplotlib.backend_bases import MouseEvent
from matplotlib.colors import to_hex
from playing import Player

from mplgames import load

pytestmark = pytest.mark.filterwarnings("ignore:FigureCanvasAgg is non-interactive")


def run(name):
    return runpy.run_path(ROOT / "examples" / f"{name}.py", run_name="__main__")


@pytest.mark.parametrize(("name", "centre"), [("polygon_click", (0, 0)), ("polygon_pick", (3, 0))])
def test_a_click_recolours_the_polygon(name, centre):
    ax = run(name)["ax"]
    canvas = ax.figure.canvas
    canvas.draw()
    for xy, color in [(np.add(centre, (0.5, 0.65)) * (1, 1.4), "steelblue"), (centre, "tomato")]:
        event = MouseEvent("button_press_event", canvas, *ax.transData.transform(xy), 1)
        canvas.callbacks.process(event.name, event)
        assert to_hex(ax.patches[0].get_facecolor()) == to_hex(color)


@pytest.mark.slow
def test_the_dashboard_plots_the_score():
    names = run("dashboard")
    game = names["game2048"]
    for _ in range(6):
        game.move(game.board.legal_moves[0])
    game.new_game()
    game.undo()
    game.undo()
    assert (len(names["line"].get_ydata()), names["line"].get_ydata()[-1]) == (6, game.board.score)


def test_the_custom_theme_shows():
    canvas = run("custom_theme")["fig"].canvas
    canvas.draw()
    assert (np.asarray(canvas.buffer_rgba()) == (0x8F, 0xC6, 0x5C, 255)).all(axis=-1).mean() > 0.1


@pytest.mark.slow
def test_the_worksheet_has_two_pages(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run("worksheet")
    assert b"/Count 2" in (tmp_path / "worksheet.pdf").read_bytes()
    assert not plt.get_fignums()


def test_lights_out_gets_undo_saves_records_and_themes_in_sixty_lines(tmp_path):
    assert len((ROOT / "examples" / "lights_out.py").read_text().splitlines()) <= 60
    game = run("lights_out")["game"]
    player, start = Player(game), game.board.lit.copy()
    player.click((0, 0))
    assert np.argwhere(game.board.lit != start).tolist() == [[0, 0], [0, 1], [1, 0]]
    game.save(tmp_path / "lights.json")
    loaded = load(tmp_path / "lights.json")
    Player(loaded).keys("u", "t")
    assert np.array_equal(loaded.board.lit, start)

    for first_row in np.ndindex(*[2] * 5):  # a solution follows from its first row
        trial, presses = game.board.copy(), [(0, col) for col in np.flatnonzero(first_row)]
        for cell in presses:
            trial.flip(*cell)
        for row, col in np.ndindex(4, 5):
            if trial.lit[row, col]:
                presses.append((row + 1, col))
                trial.flip(row + 1, col)
        if trial.over:
            break
    for cell in presses:
        player.click(cell)
    assert (game.board.status, game.recorder.summary().won, player.stale_pixels()) == ("won", 1, 0)
