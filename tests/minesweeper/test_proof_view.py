import io
from dataclasses import replace

import numpy as np
import pytest
from matplotlib.colors import to_hex
from matplotlib.patches import RegularPolygon
from PIL import Image
from playing import Player
from solver_oracles import all_layouts

from mplgames import Minesweeper
from mplgames.minesweeper import Board, Position, hint, probabilities, puzzles
from mplgames.toolkit.draw.tiles import Outline

PUZZLE = puzzles(1, difficulty=3, seed=1)[0]
STEPS = PUZZLE.hint.steps


def board_behind(position):
    """Return a board that shows a position, by laying mines wherever some layout allows."""
    mines = all_layouts(position)[0].reshape(position.shape)
    symbols = np.where(mines, "*", position.symbols())
    return Board.from_text("\n".join(map("".join, symbols)))


def in_a_game():
    player = Player(Minesweeper(board=board_behind(PUZZLE.position)))
    player.click("hint")
    return player


def in_a_puzzle():
    player = Player(PUZZLE.show())
    player.click("hint")
    return player


def on_the_analysis_board():
    player = Player(PUZZLE.position.edit())
    player.click("hint")
    return player


def in_a_review():
    game = Minesweeper(board=board_behind(PUZZLE.position))
    odds = probabilities(PUZZLE.position)
    game.reveal(*np.argwhere(game.board.mines & (odds < 1))[0])
    player = Player(game)
    player.keys("c", "c")
    return player


@pytest.mark.parametrize("how", ["keys", "buttons"])
@pytest.mark.parametrize("start", [in_a_game, in_a_puzzle, on_the_analysis_board, in_a_review])
def test_a_proof_is_stepped_through_alike_everywhere(start, how):
    player = start()
    game, claim = player.game, player.words
    go = player.keys if how == "keys" else player.click
    assert claim.endswith("to see why.") and PUZZLE.hint.cell in game.highlights()
    assert any(step.supposed for step in STEPS)
    for number, step in enumerate(STEPS, 1):
        if how == "buttons":
            player.move(">")
        go(">")
        assert player.words == f"{number}/{len(STEPS)}. {step.words}"
        rings = game.highlights()
        assert rings.keys() == step.outlines.keys()
        dashed = {cell for cell, ring in rings.items() if isinstance(ring, Outline) and ring.dashed}
        assert dashed == rings.keys() & step.supposed.keys()
        for cell, letter in step.labels.items():
            assert game.describe(*cell).endswith(f"marked {letter}")
        for words, cells in (("Proved", step.known), ("Supposed", step.supposed)):
            for cell, is_mine in cells.items():
                assert game.describe(*cell).startswith(f"{words} {'a mine' if is_mine else 'safe'}")
        assert player.stale_pixels() == 0
    player.keys(">", *"<" * len(STEPS))
    assert (player.words, game.proof_step) == (claim, None)


def test_what_is_supposed_looks_unlike_what_is_known():
    position = Position(np.full((1, 5), -1), 2)
    known, supposed = {(0, 0): True, (0, 1): False}, {(0, 2): True, (0, 3): False}
    step = replace(STEPS[0], outlines={}, labels={}, known=known, supposed=supposed)
    ax = position.plot(step=step)
    ax.figure.canvas.draw()
    colors = [to_hex(patch.get_facecolor()) for patch in ax.findobj(RegularPolygon)]
    assert len(set(colors)) == 4 and colors[2] == colors[3]


def test_a_move_ends_the_proof_and_a_new_hint_starts_at_its_claim():
    player = in_a_game()
    player.keys(">", "i")
    assert player.game.proof_step is None
    player.keys(">")
    player.click(PUZZLE.hint.cell)
    player.keys(">")
    assert (player.game.highlights(), player.game.controls()) == ({}, ())


def test_a_pause_hides_the_words_of_a_proof_too():
    game = Minesweeper(seed=3)
    player = Player(game)
    player.click((3, 3))
    player.keys("i", "p")
    assert (game.highlights(), game.controls()) == ({}, ())


@pytest.mark.parametrize("grid", ["square", "hex"])
def test_a_hint_is_a_strip_that_shows_only_its_part_of_a_large_board(grid):
    board = Board(rows=120, cols=120, mines=2400, seed=1, grid=grid)
    board.reveal(61, 61)
    with Image.open(io.BytesIO(hint(board.position)._repr_png_())) as picture:
        assert picture.width <= 1000
    with Image.open(io.BytesIO(PUZZLE.hint._repr_png_())) as strip:
        one = Image.open(io.BytesIO(PUZZLE.position._repr_png_()))
        assert strip.width * strip.height >= len(STEPS) * one.width * one.height


def test_a_hint_starts_at_its_claim_after_a_reviews_proof():
    player = in_a_review()
    player.keys(*">" * len(STEPS), "i")
    assert player.game.proof_step is None
