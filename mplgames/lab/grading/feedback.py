"""The parts of a student's page of feedback, as HTML. They reveal neither seed nor mines."""

import base64
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from html import escape
from pprint import pformat

from ...core.rules import Rules
from ..results.results import Results

_PAGE = """<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{name}</title>
<style>
body {{ font: 16px/1.5 system-ui, sans-serif; max-width: 46em; margin: 2em auto; padding: 0 1em }}
table {{ border-collapse: collapse; margin-bottom: 1em }}
th, td {{ padding: 0.15em 1.5em 0.15em 0; border-bottom: 1px solid #ddd; vertical-align: top }}
th {{ font-weight: normal }}
tr:first-child th {{ font-weight: bold }}
h2 {{ font-size: 1.2em; margin-top: 1.5em }}
pre {{ background: #f4f4f4; padding: 1em; overflow-x: auto; font-size: 14px }}
img {{ max-width: 100% }}
footer {{ margin-top: 2em; padding-top: 0.5em; border-top: 1px solid #ddd; color: #555 }}
</style>
<h1>{name}</h1>
{body}
</html>
"""
_HOW_A_SCRIPT_RUNS = (
    'A script is imported, so the code under <code>if __name__ == "__main__":</code> does not run. '
    "Only a script that was exported from a notebook runs as a notebook does."
)
_HOW_A_NOTEBOOK_RUNS = (
    "Your notebook ran from top to bottom, apart from shell commands, <code>%pip</code>, "
    "<code>%conda</code> and any cell whose first line is <code># grade: skip</code>."
)


def page(name: str, parts: Iterable[str]) -> bytes:
    """Return a whole page, given the HTML of its parts."""
    return _PAGE.format(name=escape(name), body="\n".join(parts)).encode(errors="replace")


def section(heading: str, lines: Iterable[str], details: str = "") -> Iterator[str]:
    """Yield a heading, a paragraph for each line, and any preformatted details."""
    yield f"<h2>{escape(heading)}</h2>"
    for line in lines:
        yield f"<p>{escape(line)}</p>"
    if details:
        tag = "pre" if "\n" in details else "p"  # one long line should wrap
        yield f"<{tag}>{escape(details)}</{tag}>"


def first_forfeit(results: Results | None) -> Iterator[str]:
    """Yield HTML with the reason, the traceback and the position of an agent's first forfeit."""
    if results is None or not results.forfeits:
        yield "<p>Your agent played every game to its end.</p>"
        return
    first = results.forfeits[0]
    yield from section("What first went wrong", [first.reason], results.details)
    with suppress(ValueError):  # rules that cannot be replayed
        picture = _picture(results.history(first.game).board)
        yield f"<p>It was game {first.game}, in this position:</p>\n{picture}"


def how_it_ran(files: str) -> str:
    """Return a footer with the rules by which these files were loaded. Commas separate them."""
    rules = {
        _HOW_A_NOTEBOOK_RUNS if suffix == "ipynb" else _HOW_A_SCRIPT_RUNS
        for suffix in re.findall(r"\.(ipynb|py|txt)(?:, |$)", files.lower())
    }
    return f"<footer>{' '.join(sorted(rules))}</footer>"


def _picture(board: Rules) -> str:
    """Return HTML that shows a board: an embedded image, or text if it cannot be drawn."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6, 4))
    try:
        board.plot(ax=figure.add_axes((0, 0, 1, 1)))
    except ValueError:  # rules that no figure shows, or a board too large for one
        text = pformat(board.get_state()) if str(board) == object.__repr__(board) else str(board)
        return f"<pre>{escape(text[:10_000])}</pre>"
    image = io.BytesIO()
    figure.savefig(image, format="png", bbox_inches="tight")
    data = base64.b64encode(image.getvalue()).decode()
    return f'<img alt="The board" src="data:image/png;base64,{data}">'
