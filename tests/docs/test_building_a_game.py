"""What the manual tells a game's author is true."""

import dataclasses
import inspect
import os
import re
import subprocess
import sys

import numpy as np
import pytest
from browser import ROOT

from mplgames import toolkit
from mplgames.toolkit import Game, Theme

PAGE = (ROOT / "docs" / "building-a-game.md").read_text("utf-8")
TUTORIAL = (ROOT / "docs" / "tutorials" / "build.md").read_text("utf-8")
RULES, FIGURE, _ = re.findall(r"^```python\n(.*?)^```", TUTORIAL, re.M | re.S)


def names_after(lead):
    """Return the quoted names from some words to the end of their sentence."""
    return set(re.findall(r"`(\w+)`", PAGE.split(lead)[1].split(".")[0]))


@pytest.mark.parametrize(
    "name", ["Look", "text", "circle", "rectangle", "polygon", "lines", "mix", "ink_on"]
)
def test_the_table_gives_each_shapes_arguments(name):
    parameters = inspect.signature(getattr(toolkit, name)).parameters.values()
    plain = inspect.Signature([each.replace(annotation=each.empty) for each in parameters])
    assert f"| `{name}{plain}` |" in PAGE


def test_the_themes_colours_are_listed():
    colours = {field.name for field in dataclasses.fields(Theme)} - {"bevel"}
    assert names_after("one of the `theme`'s:") == colours


def test_the_reserved_names_are_those_that_a_subclass_is_refused():
    def is_refused(name, value):
        try:
            type("Mine", (Game,), {name: value})
        except ValueError as error:
            return "clashes" in str(error)
        return False

    public = [name for name in dir(Game) if not name.startswith("_") and name != "theme"]
    reserved = {name for name in public if is_refused(name, ())}
    state = {name for name in reserved if is_refused(name, lambda self: None)}
    assert names_after("**The game's state**") == state
    assert names_after("**Methods**") == reserved - state


@pytest.mark.parametrize("seed", [1235, 1387])
def test_the_sliding_puzzle_never_starts_solved(seed):
    names = {}
    exec(RULES, names)
    board = names["Sliding"](seed)
    assert not board.over

    # With this seed, one shuffle alone does end where it began.
    exec(re.sub(r"while self.status == \"won\":", "if True:", RULES), names)
    assert np.array_equal(names["Sliding"](seed).tiles, names["SOLVED"])


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_with_no_display_the_tutorial_says_how_to_play():
    unset = ("DISPLAY", "WAYLAND_DISPLAY", "MPLBACKEND")
    env = {name: value for name, value in os.environ.items() if name not in unset}
    command = [sys.executable, "-c", RULES + FIGURE]
    done = subprocess.run(command, env=env, capture_output=True, text=True, check=True)
    assert "no display" in done.stderr and "module://mplgames.web" in done.stderr
