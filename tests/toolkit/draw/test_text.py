"""Wrapping text, and the characters that it can draw."""

import pytest

from mplgames.toolkit.draw.text import wrap


@pytest.mark.parametrize("width", [1, 6, 9, 14])
def test_a_sum_and_a_cell_stay_on_one_line(width):
    words = "With 1 at (3, 4) - and 8 more - that leaves 9 - 1 - 8 = 0, not 1 + 12 = 13."
    lines = wrap(words, width)
    assert len(lines) > 2 and " ".join(lines) == words
    for whole in ("(3, 4)", "9 - 1 - 8 = 0", "1 + 12 = 13"):
        assert any(whole in line for line in lines)
