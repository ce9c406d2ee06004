"""Wrapping text, and the characters that it can draw."""

import pytest

from mplgames.toolkit import text
from mplgames.toolkit.draw.text import SOME_SYMBOLS, text_with_placeholders, wrap
from mplgames.toolkit.widgets.icons import icon


@pytest.mark.parametrize("width", [1, 6, 9, 14])
def test_a_sum_and_a_cell_stay_on_one_line(width):
    words = "With 1 at (3, 4) - and 8 more - that leaves 9 - 1 - 8 = 0, not 1 + 12 = 13."
    lines = wrap(words, width)
    assert len(lines) > 2 and " ".join(lines) == words
    for whole in ("(3, 4)", "9 - 1 - 8 = 0", "1 + 12 = 13"):
        assert any(whole in line for line in lines)


@pytest.mark.parametrize("draw", [text, icon])
@pytest.mark.parametrize(("words", "name"), [("💣", "bomb"), ("a 🚩", "flag"), ("日", "65e5")])
def test_a_character_that_the_font_lacks_is_refused_by_name(draw, words, name):
    with pytest.raises(ValueError, match=f"cannot draw '{words[-1]}' .*{name}.*DejaVu Sans"):
        draw(words, "red", 1)


@pytest.mark.parametrize("bold", [True, False])
def test_the_symbols_that_are_suggested_are_drawn(bold):
    stand_in = text_with_placeholders("💣", "red", bold=bold).path.vertices.tolist()
    for symbol in [*SOME_SYMBOLS.split(), "é", "Ж", "❤\ufe0f"]:
        assert text(symbol, "red", bold=bold).path.vertices.tolist() not in ([], stand_in)
