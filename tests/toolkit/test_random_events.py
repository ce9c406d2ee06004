"""Random input must raise nothing and leave no wrong pixel. MPLGAMES_EVENTS makes a longer run."""

import gc
import io
import os
import runpy
import sys

import numpy as np
import pytest
from browser import ROOT
from playing import Player

from mplgames import Game2048, Minesweeper

EVENTS = int(os.environ.get("MPLGAMES_EVENTS", 500))


def example(name, kind, **options):
    """Create the game class called `kind` from the example script `name`."""
    names = runpy.run_path(ROOT / "examples" / f"{name}.py")
    return names[kind](**options)


def first_free_column(board):
    return "drop", np.flatnonzero(board.discs[0] == 0)[0]


GAMES = {
    "square": lambda: Minesweeper(seed=1, question_marks=True),
    "hex torus": lambda: Minesweeper(seed=1, grid="hex", wrap=True, labels=True, theme="classic"),
    "zoomed": lambda: Minesweeper(rows=60, cols=90, mines=400, seed=1, labels=True),
    "2048": lambda: Game2048(seed=1, target=32),
    "unseeded": lambda: Minesweeper(mines=3),  # which sets records, and so has games to open
    "opponent": lambda: example("connect_four", "ConnectFourGame", opponent=first_free_column),
    "real time": lambda: example("snake", "SnakeGame", seed=1),
    "typing": lambda: example("sudoku", "SudokuGame", seed=1, theme="dark"),
    "dragging": lambda: example("nonogram", "NonogramGame", seed=1, labels=True),
    "simulation": lambda: example("life", "LifeGame", size=60, seed=1),
    "touch": lambda: example("sudoku", "SudokuGame", seed=1),
}


def random_event(player, timers, rng, keys):
    """Send the game one input or API call, chosen at random by weight."""
    game = player.game
    where = rng.uniform(-5, game.fig.bbox.size + 5)
    button = int(rng.choice([1, 1, 1, 2, 3]))

    def restyle():
        cell = tuple(rng.integers(game.board.shape).tolist())
        game.squares[cell].set(facecolor="gold", edgecolor="navy", linewidth=rng.uniform(0, 5))
        game.fig.canvas.draw()

    def resize():
        game.fig.set_size_inches(rng.uniform(0.3, 8, 2))
        game.fig.set_dpi(rng.choice([72, 100, 150]))
        game.fig.canvas.draw_idle()

    def save():
        game.fig.savefig(io.BytesIO(), format=rng.choice(["png", "svg", "pdf"]), dpi=60)
        game.fig.canvas.draw_idle()

    def annotate():
        salt = rng.integers(9)
        values = [None, lambda seen: np.indices(game.shown.shape).sum(axis=0) % (salt + 2)]
        game.annotate(values[rng.integers(2)])

    def click_a_button():
        hits = game._control.navigation.hits
        if not hits:  # the game is hidden behind the analysis board
            return
        boxes = [box for box, _ in hits.widgets.buttons][-14:]
        box = boxes[rng.integers(len(boxes))]
        player.click(np.array([box.left + 2, game.fig.bbox.y1 - box.top - 2]))

    events = {
        click_a_button: 120,
        annotate: 5,
        lambda: player.click(where, button): 250,
        lambda: player.press(where, button, dblclick=rng.random() < 0.1): 50,
        lambda: player.release(where, button): 50,
        lambda: player.move(where): 100,
        lambda: player.drag(where, *rng.uniform(-90, 90, 2)): 60,
        lambda: player.scroll(where, rng.choice([-1, 1])): 30,
        lambda: player.keys(rng.choice(keys)): 150,
        lambda: player.keys(rng.choice(["up", "down", "left", "right", "escape"])): 150,
        lambda: timers.wait(rng.exponential(0.08)): 100,
        player.leave: 10,
        game.undo: 20,
        restyle: 5,
        resize: 4,
        save: 3,
    }
    weights = np.array(list(events.values()))
    rng.choice(list(events), p=weights / weights.sum())()


def blocks_in_use():
    """Count allocations, leaving out those of caches that have a limit."""
    for name, module in list(sys.modules.items()):
        for value in vars(module).values() if name.startswith("mplgames") else ():
            if hasattr(type(value), "cache_info") and value.cache_info().maxsize:
                value.cache_clear()
    gc.collect()
    return sys.getallocatedblocks()


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=() if name == "2048" else pytest.mark.slow) for name in GAMES]
)
def test_random_events(name, timers, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # where the menu saves games
    monkeypatch.setattr("mplgames.toolkit.display.base.Display.uses_touch", name == "touch")
    seeds = iter(range(10**9))
    monkeypatch.setattr("mplgames.core.rules.fresh_seed", lambda: next(seeds))
    game = GAMES[name]()
    rng = np.random.default_rng(len(name))
    player = Player(game)
    blocks = []
    keys = [key for binding in game.bindings for key in binding.keys.split()[:1]]
    if name == "zoomed":
        keys = [key for key in keys if key not in "123eg."]
    keys += ["q", "ctrl+k", "7", "backspace", "enter"]
    for kind in ("png", "svg", "pdf"):  # so that imports do not count as growth
        game.fig.savefig(io.BytesIO(), format=kind)
    player.keys("i", "v", "c", "escape")
    for count in range(EVENTS):
        random_event(player, timers, rng, keys)
        own = game._control.session.history
        assert game.history.id == own.id or not own.clock.running, "a hidden game's clock runs"
        if rng.random() < 0.15:
            assert player.stale_pixels() == 0, f"after event {count}"
        if count + 1 in (EVENTS // 2, EVENTS):
            blocks.append(blocks_in_use())
    # The number of stored games is limited. This bound allows for their history and no more.
    assert blocks[1] - blocks[0] < 20_000
